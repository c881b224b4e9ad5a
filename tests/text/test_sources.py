import gzip
import io
import os
import subprocess
import sys
import threading

import docx
import pytest
from matplotlib.figure import Figure

import connote as cn
from tests.text.reference import stretches

pytestmark = pytest.mark.filterwarnings("error::connote.ConnoteWarning")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def test_a_folder_of_texts_with_a_table(tmp_path):
    files = {
        "s10.txt": "Ten,\nlines",
        "s2.txt.gz": gzip.compress(b"two"),
        "old/s1.TXT": "Één".encode("utf-16"),
        ".DS_Store": b"\0\1",
        "meta.csv": "File,party\ns10.txt,R\ns1.txt,G\ns2,D\n",
    }
    write(tmp_path, files)
    corpus = cn.read_corpus(tmp_path, meta=tmp_path / "meta.csv", cluster="party")
    assert stretches(corpus) == [["één"], ["two"], ["ten", "lines"]]
    assert corpus.meta.to_dict("list") == {
        "doc_id": ["old/s1", "s2", "s10"],
        "folder": ["old", ".", "."],
        "party": ["G", "D", "R"],
    }


def test_numbered_files_join_a_column_of_numbers(tmp_path):
    write(tmp_path, {"1.txt": "a", "2.txt": "b"})
    corpus = cn.read_corpus(tmp_path, meta={"party": ["R", "D"], "id": [2.0, 1.0]}, on="id")
    assert list(corpus.meta["party"]) == ["D", "R"]


def test_files_that_a_folder_leaves_out_are_named(tmp_path):
    write(tmp_path, {"a.txt": "a", "b.rtf": "x"})
    with pytest.warns(cn.ConnoteWarning, match=r"left out 'b\.rtf'"):
        assert len(cn.read_corpus(tmp_path)) == 1


@pytest.mark.parametrize("about", ["README.txt", "readme.md", "README", "LICENSE.txt"])
def test_what_is_said_about_a_folder_is_no_document(tmp_path, about):
    write(tmp_path, {f"a/{about}": "About", "a/t.csv": "text\nx\ny\n"})
    write(tmp_path, {f"b/{about}": "About", "b/1.txt": "x", "b/2.txt": "y"})
    assert [stretches(cn.read_corpus(tmp_path / name)) for name in "ab"] == [[["x"], ["y"]]] * 2


def test_a_table_of_texts_is_not_passed_over_for_notes(tmp_path):
    write(tmp_path, {"notes.txt": "About", "speeches.csv": "party,text\nD,x\n"})
    with pytest.raises(cn.ConnoteError, match=r"both .*notes\.txt.*speeches\.csv"):
        cn.read_corpus(tmp_path)


@pytest.mark.parametrize("other", ["Brown v. Board.txt", "Brown v. Board"])
def test_a_stop_in_a_name_starts_no_ending(tmp_path, other):
    write(tmp_path, {"Roe v. Wade": "a", "Roe v. Doe": "b", "H.R.1234": "c", other: "d"})
    names = ["Brown v. Board", "H.R.1234", "Roe v. Doe", "Roe v. Wade"]
    for path in (tmp_path, tmp_path / "*"):
        corpus = cn.read_corpus(path, meta={"file": names, "n": range(4)})
        assert corpus.meta.to_dict("list") == {"doc_id": names, "n": [0, 1, 2, 3]}


def test_pdf_and_word_files(tmp_path):
    page = Figure()
    page.text(0.1, 0.5, "Cut the govern-\nment café")
    page.savefig(tmp_path / "a.pdf")
    page.savefig(tmp_path / "c.pdf")
    letter = docx.Document()
    paragraph = letter.add_paragraph("Fund\tthe sch")
    inserted = docx.oxml.OxmlElement("w:ins")
    inserted.append(paragraph.add_run("ools")._r)
    paragraph._p.append(inserted)
    letter.add_table(1, 1).cell(0, 0).text = "now"
    letter.save(tmp_path / "b.docx")
    write(tmp_path, {"c.txt": "extracted"})
    with pytest.warns(cn.ConnoteWarning, match=r"left out 'c\.pdf'"):
        corpus = cn.read_corpus(tmp_path, meta={"file": ["a.pdf", "b.docx", "c"], "n": [1, 2, 3]})
    assert stretches(corpus) == [
        ["cut", "the", "government", "café"],
        ["fund", "the", "schools", "now"],
        ["extracted"],
    ]
    assert list(corpus.meta["n"]) == [1, 2, 3]
    assert len(cn.read_corpus(tmp_path / "a.pdf")) == 1


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
@pytest.mark.parametrize(
    "content",
    [
        "".join(f"w{n}\n" for n in range(30_000)).encode(),
        gzip.compress(("n,text\n" + "".join(f"1,w{n}\n" for n in range(30_000))).encode()),
        "".join(f'{{"text": "w{n}"}}\n' for n in range(30_000)).encode(),
    ],
    ids=["lines", "csv.gz", "jsonl"],
)
def test_piped_input_is_read_whole(tmp_path, monkeypatch, content):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    for source in (pipe, "-"):
        assert list(cn.read_corpus(source).words) == [f"w{n}" for n in range(30_000)]


def test_tables_by_glob_are_typed_together(tmp_path):
    files = {
        "p1.csv": "day,text\n01/02/2020,a\n",
        "p10.csv": "Text;Day;extra\nc;13/02/2020;x\n",
        "p2.csv": "day,text\n03/02/2020,b\n",
    }
    write(tmp_path, files)
    corpus = cn.read_corpus(tmp_path / "p*.csv", file_column="file")
    assert stretches(corpus) == [["a"], ["b"], ["c"]]
    assert list(corpus.meta["day"].dt.day) == [1, 3, 13]
    assert list(corpus.meta["file"]) == ["p1", "p2", "p10"]
    assert list(corpus.meta["extra"].isna()) == [True, True, False]


def test_a_column_that_is_numbers_in_one_file_and_text_in_another(tmp_path):
    cn.write_table({"year": [2020], "text": ["a"]}, tmp_path / "a.parquet")
    cn.write_table({"year": ["2020"], "text": ["b"]}, tmp_path / "b.parquet")
    assert cn.read_corpus(tmp_path).meta["year"].nunique() == 1


def test_one_text_file_has_a_document_a_line_or_paragraph(tmp_path):
    write(tmp_path, {"a.txt": 'One, two\n"three\n\nfour\n'})
    assert stretches(cn.read_corpus(tmp_path / "a.txt")) == [["one", "two"], ["three"], ["four"]]
    assert len(cn.read_corpus(tmp_path / "a.txt", paragraphs=True)) == 2


def test_a_wrapped_book_is_read_by_paragraph(tmp_path):
    write(tmp_path, {"book.txt": (("word " * 14 + "\n") * 3 + "end.\n\n") * 5})
    with pytest.warns(cn.ConnoteWarning, match="wrapped"):
        assert len(cn.read_corpus(tmp_path / "book.txt")) == 5


def test_a_table_that_is_named_txt(tmp_path):
    write(tmp_path, {"excel.txt": "party\ttext\nD\ta b\nR\tc\n".encode("utf-16")})
    assert list(cn.read_corpus(tmp_path / "excel.txt").meta["party"]) == ["D", "R"]
    write(tmp_path, {"commas.txt": "party,speech\nD,a b\n"})
    with pytest.raises(cn.ConnoteError, match="Did you mean 'speech'"):
        cn.read_corpus(tmp_path / "commas.txt", text="speach")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("speech.csv", r"Did you mean 'speeches\.csv'"),
        ("*.tsv", "No file matches"),
        ("speeches.csv", r"speeches\.csv: There is no column 'text'.*'party', 'speech'"),
        ("a.doc", "does not read"),
        ("a.docx", "not a Word file"),
        ("a.pdf", "not a PDF file"),
        ("pictures", "no text, PDF or Word files and no tables"),
        ("empty.csv", "is empty"),
        ("header.csv", "no text"),
    ],
)
def test_bad_sources(tmp_path, path, message):
    files = {"a.docx": "x", "pictures/a.png": "x", "empty.csv": "", "header.csv": "a,text\n"}
    write(tmp_path, {"speeches.csv": "party,speech\nD,a\n", "a.doc": "x", "a.pdf": "x", **files})
    with pytest.raises(cn.ConnoteError, match=message):
        cn.read_corpus(tmp_path / path)


def test_a_small_csv_imports_only_what_it_needs(tmp_path):
    write(tmp_path, {"a.csv": "party,text\nD,a b\n"})
    code = "import connote, sys; connote.read_corpus(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.csv"], text=True)
    unneeded = {"polars", "formulaic", "matplotlib", "sklearn", "rdata", "python_calamine"}
    unneeded |= {"Stemmer", "distributed", "pyarrow.parquet", "connote.model"}
    assert not unneeded & set(loaded.split())
