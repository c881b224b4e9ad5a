import gzip
import subprocess
import sys

import pytest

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
    write(tmp_path, {"a.txt": "a", "b.pdf": "%PDF"})
    with pytest.warns(cn.ConnoteWarning, match=r"left out 'b\.pdf'"):
        assert len(cn.read_corpus(tmp_path)) == 1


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
        ("a.docx", "does not read"),
        ("pictures", r"no \.txt files and no tables"),
        ("empty.csv", "is empty"),
        ("header.csv", "no text"),
    ],
)
def test_bad_sources(tmp_path, path, message):
    files = {"a.docx": "x", "pictures/a.png": "x", "empty.csv": "", "header.csv": "a,text\n"}
    write(tmp_path, {"speeches.csv": "party,speech\nD,a\n", **files})
    with pytest.raises(cn.ConnoteError, match=message):
        cn.read_corpus(tmp_path / path)


def test_a_small_csv_imports_only_what_it_needs(tmp_path):
    write(tmp_path, {"a.csv": "party,text\nD,a b\n"})
    code = "import connote, sys; connote.read_corpus(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.csv"], text=True)
    unneeded = {"polars", "formulaic", "matplotlib", "sklearn", "rdata", "python_calamine"}
    unneeded |= {"Stemmer", "distributed", "pyarrow.parquet", "connote.model"}
    assert not unneeded & set(loaded.split())
