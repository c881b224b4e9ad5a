import csv
import gzip
import io
import shutil
import subprocess
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote as cn
from connote.files.writing import to_csv_text
from tests.files.cells import cells

pytestmark = pytest.mark.filterwarnings("error::connote.ConnoteWarning")


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("F|F|F", ["F", "F", "F"]),
        ("TRUE|false|", [True, False, None]),
        ("1|n/a|#DIV/0!|.", [1, None, None, None]),
        ("None|null|Green", ["None", "null", "Green"]),
        ("007|010|123", ["007", "010", "123"]),
        ("1234567890123456789|1", ["1234567890123456789", "1"]),
        ("1,5|−2|1.234,5", [1.5, -2, 1234.5]),
        ("1,234.5|1e3|1 000", [1234.5, 1000, 1000]),
        ("0.5|0.50|1e0|1", [0.5, 0.5, 1, 1]),
        ("9007199254740993|9007199254740992|", ["9007199254740993", "9007199254740992", None]),
        ("906000000000000001|9.07e+17", ["906000000000000001", "9.07e+17"]),
        ("0.1|0.1000000000000000001", ["0.1", "0.1000000000000000001"]),
        ("'=a|=a", ["'=a", "=a"]),
        ("Wed Oct 10 20:19:24 +0000 2018", [pd.Timestamp("2018-10-10 20:19:24")]),
        ("1/13/2020 1:05 PM", [pd.Timestamp("2020-01-13 13:05")]),
        ("1/13/2020\u00a01:05\u202fPM", [pd.Timestamp("2020-01-13 13:05")]),
        ("2020-01-31 9:30|soon", ["2020-01-31 9:30", "soon"]),
        ("１２|3", [12, 3]),
        ("0,125|1,250", [0.125, 1.25]),
        ("3. März 2020|1st of May 2020", pd.to_datetime(["2020-03-03", "2020-05-01"]).tolist()),
        ("2020-01-31T09:30:00Z|", [pd.Timestamp("2020-01-31 09:30"), None]),
    ],
)
def test_values(read, written, values):
    assert read("n\tx\n" + "".join(f"1\t{cell}\n" for cell in written.split("|")))["x"] == values


def test_whole_numbers_stay_whole(read):
    assert [str(year) for year in read("year\n2010.0\n2011.0\n")["year"]] == ["2010", "2011"]


def test_ambiguous_numbers_and_dates_stay_text_and_can_be_settled(read):
    numbers, dates = "n;x\n1;1,250\n2;3\n", "n,x\n1,01/02/2024\n"
    with pytest.warns(cn.ConnoteWarning, match=r"'x' holds '1,250'.*decimal="):
        assert read(numbers)["x"] == ["1,250", "3"]
    assert [read(numbers, decimal=mark)["x"][0] for mark in ",."] == [1.25, 1250]
    assert read(dates)["x"] == ["01/02/2024"]
    assert [read(dates, dayfirst=first)["x"][0].month for first in (True, False)] == [2, 1]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("1|2|about 3", "also 'about 3'"),
        ("13/01/2020|01/13/2020", "one way"),
        ("13/01/20|14/01/20", "century"),
        ("2020.1|2020.10|2020.2", "'2020.1' and '2020.10'"),
        ("2020-01-01T09:00+01:00|2020-01-01T09:00Z", "as dates are one"),
        ("2020-13-01|2020-02-01", "no day of the calendar"),
        ("2020-02-30|2020-02-01", "no day of the calendar"),
    ],
)
def test_columns_that_fall_back_to_labels_say_so(read, written, message):
    with pytest.warns(cn.ConnoteWarning, match=message):
        assert read("x\n" + written.replace("|", "\n"))["x"] == written.split("|")


def test_a_spreadsheets_counts_of_days_are_pointed_out(read):
    with pytest.warns(cn.ConnoteWarning, match="'Date' .* 43538.*counts of days"):
        assert read("Date,votes\n43538,43538\n") == {"Date": [43538], "votes": [43538]}


def test_columns_of_one_name_all_lose_it(read):
    with pytest.warns(cn.ConnoteWarning, match="several columns named 'x'"):
        assert read("x,n,x\na,1,b\n") == {"x_1": ["a"], "n": [1], "x_3": ["b"]}


def test_a_party_called_na(read):
    as_r_writes = '"party","n"\n"NA",1\nNA,2\n"D",NA\n'
    assert read(as_r_writes) == {"party": ["NA", None, "D"], "n": [1, 2, None]}
    assert read("party,n\nNA,1\n,2\n")["party"] == ["NA", None]
    with pytest.warns(cn.ConnoteWarning, match="kept as a label"):
        assert read("party,n\nNA,1\nD,2\n")["party"] == ["NA", "D"]
    with pytest.warns(cn.ConnoteWarning, match="read as missing"):
        assert read("party,n\nNA,1\nD,NA\nD,2\n")["party"] == [None, "D", "D"]
    assert read("party,n\nNA,1\nD,-99\n", missing=["NA", -99]) == {
        "party": [None, "D"],
        "n": [1, None],
    }


def test_missing_values_can_be_named_in_a_typed_file(tmp_path):
    cn.write_table({"n": [1.0, -99.0], "x": ["?", "a"]}, tmp_path / "t.parquet")
    table = cn.read_table(tmp_path / "t.parquet", missing=["-99", "?"])
    assert cells(table) == {"n": [1, None], "x": [None, "a"]}


def test_a_legacy_encoding_is_found_far_into_a_file_and_named(read):
    content = ("n,x\n" + "1,plain\n" * 20_000 + "2,the café’s menu\n").encode("cp1252")
    with pytest.warns(cn.ConnoteWarning, match="read as cp1252"):
        assert read(content)["x"][-1] == "the café’s menu"
    assert read("x\nŁódź\n".encode("cp1250"), encoding="cp1250") == {"x": ["Łódź"]}


def test_a_utf8_letter_that_the_sample_cuts_in_two(read):
    for start in ("x\n", "xy\n", "xyz\n"):
        assert read(start + "平和平和平和平和\n" * 10_000)[start.strip()][-1] == "平和平和平和平和"


@given(st.text(st.characters(min_codepoint=0xA0, categories=["L", "P", "S"]), min_size=1))
def test_utf8_is_never_taken_for_another_encoding(tmp_path_factory, label):
    path = tmp_path_factory.getbasetemp() / "utf8.csv"
    path.write_text("n,x\n" + f"1,a{label}\n" * 150, encoding="utf-8")
    assert cn.read_table(path)["x"][0] == f"a{label}"


@pytest.mark.parametrize("separator", ["\t", "|"])
@pytest.mark.parametrize("n_plain", [0, 60_000])
def test_quotes_in_an_unquoted_file_swallow_no_rows(read, separator, n_plain):
    texts = ["some plain words here"] * n_plain + ['"No, he said', "fine", 'and left"', "last"]
    assert read("".join(f"n{separator}{text}\n" for text in ["x", *texts]))["x"] == texts


def test_quoting_can_be_stated(read):
    late = "n\tx\n" + "1\tsome plain words here\n" * 60_000 + '2\t"two\nlines"\n3\tlast\n'
    with pytest.raises(cn.ConnoteError, match="quoted=True"):
        read(late)
    assert read(late, quoted=True)["x"][-2] == "two\nlines"
    assert read('n;x\n1;"No," he said\n', quoted=False)["x"] == ['"No," he said']


def test_half_an_emoji_in_json(read):
    assert read(r'{"x": "cut \ud83d"}', "t.jsonl") == {"x": ["cut \ufffd"]}


def test_merged_cells_fill_their_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, "party", "n"], [None, "D", 1], [None, None, 2], [None, None, 3]]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "t.xlsx")
    assert cells(cn.read_table(tmp_path / "t.xlsx"))["party"] == ["D", "D", None]


def test_texts_that_excel_cut_short_are_pointed_out(tmp_path):
    pd.DataFrame({"text": ["a" * 32_767, "b"]}).to_excel(tmp_path / "t.xlsx")
    with pytest.warns(cn.ConnoteWarning, match="cut short"):
        cn.read_table(tmp_path / "t.xlsx")


def test_two_likely_sheets_need_a_name(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name in ("House", "Senate"):
            pd.DataFrame({"x": [name]}).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(cn.ConnoteError, match=r"'House', 'Senate'.*sheet="):
        cn.read_table(tmp_path / "t.xlsx")
    assert cells(cn.read_table(tmp_path / "t.xlsx", sheet="senate")) == {"x": ["Senate"]}


def test_stata_value_labels(tmp_path):
    table = pd.DataFrame({"party": [2, 1, 3], "age": [30, 99, 41], "name": ["a", "", "c"]})
    labels = {"party": {1: "D", 2: "R", 3: "G"}, "age": {99: "refused"}}
    table.to_stata(tmp_path / "t.dta", write_index=False, value_labels=labels)
    with pytest.warns(cn.ConnoteWarning, match="'age'.*'refused'"):
        read = cells(cn.read_table(tmp_path / "t.dta"))
    assert read == {
        "party": ["R", "D", "G"],
        "age": ["30", "refused", "41"],
        "name": ["a", None, "c"],
    }
    assert cells(cn.read_table(tmp_path / "t.dta", missing="refused"))["age"] == [30, None, 41]
    assert cells(cn.read_table(tmp_path / "t.dta", missing=99))["age"] == [30, None, 41]
    table.to_stata(tmp_path / "t.dta", value_labels={"party": {1: "D", 2: "D", 3: "G"}})
    assert cells(cn.read_table(tmp_path / "t.dta"))["party"] == ["D (2)", "D (1)", "G"]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is absent")
def test_files_that_r_wrote(tmp_path):
    code = r"""
        d <- data.frame(party = factor(c("NA", NA, "D"), c("NA", "D")), n = c(1L, NA, 3L),
            x = c(0.5, 1.5, NA), ok = c(TRUE, NA, FALSE), day = as.Date("2020-01-31") + 0:2,
            id = 1:3, text = c("say \"no\", ok", "two\nlines", NA))
        saveRDS(d, "d.rds"); save(d, file = "d.RData", compress = "xz")
        write.csv(d, "d.csv"); write.csv2(d, "d2.csv", row.names = FALSE)
        write.table(d, "d.tsv", sep = "\t")
    """
    subprocess.run(["Rscript", "-"], input=code, text=True, cwd=tmp_path, check=True)
    expected = {
        "party": ["NA", None, "D"],
        "n": [1, None, 3],
        "x": [0.5, 1.5, None],
        "ok": [True, None, False],
        "day": list(pd.date_range("2020-01-31", periods=3)),
        "id": [1, 2, 3],
        "text": ['say "no", ok', "two\nlines", None],
    }
    for name in ("d.rds", "d.RData", "d.csv", "d2.csv", "d.tsv"):
        assert cells(cn.read_table(tmp_path / name)[list(expected)]) == expected, name


@pytest.mark.parametrize("name", ["corpus_df.rds", "cr_sample_corpus.rda"])
def test_a_data_frame_and_a_quanteda_corpus_equal_their_csv(data, name):
    expected, corpus = (cn.read_corpus(data / "context" / n) for n in ("corpus.csv", name))
    assert np.array_equal(corpus.ids, expected.ids)
    assert cells(corpus.meta) == cells(expected.meta)


def zip_of_two():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("a.csv", "x\n1\n")
        archive.writestr("b.csv", "x\n1\n")
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", 'n,x\n1,a\n2,"open\n3,b\n4,c\n', "line 3 .* unclosed quote"),
        ("t.csv", 'n,x\n1,"a "b" c"\n2,d\n', "line 2 .* stray"),
        ("t.csv", "n,x\n1,a\n2,b, c\n3,d\n", "Line 3 .* has 3 cells, but the header has 2"),
        ("t.csv", "n,x\n1,a\nbroken line\n3,d\n", "Line 3"),
        ("t.csv", "x\né\n".encode() + b"a\n" * 120_000 + b"\xe9\n", "not utf-8 text throughout"),
        ("t.csv.gz", gzip.compress(b"x\n" + b"1\n" * 999)[:-12], "cut short"),
        ("t.zip", zip_of_two(), r"'a\.csv', 'b\.csv'"),
        ("t.zip", zip_of_two()[:50], "cut short"),
        ("t.jsonl", '{"x": 1}\n{"x": \n', "Line 2 .* not valid JSON"),
        ("t.json", "[1, 2]", "a record"),
        ("t.json", '{"text": {"0": "a", "1": "b"}}', 'orient="records"'),
        *[
            (f"t.{kind}", "x\n1\n", "damaged")
            for kind in ("xlsx", "parquet", "dta", "rds", "sav", "feather")
        ],
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_files(read, name, content, message):
    with pytest.raises(cn.ConnoteError, match=message):
        read(content, name)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json", ".jsonl", ".parquet"])
def test_what_is_written_reads_back(tmp_path, suffix):
    table = {
        "word": ["=1+1", "'-a" if "sv" in suffix else "-a", 'é,\t"x"\ny', None],
        "n": [-1, 2, 3, 4],
        "x": [0.1, -1.25e-20, None, 1 / 3],
    }
    cn.write_table(table, tmp_path / f"t{suffix}")
    assert cells(cn.read_table(tmp_path / f"t{suffix}")) == table


@given(st.text("=+-@\t\r\n',\" a", max_size=6))
def test_no_written_cell_is_a_formula(label):
    written = to_csv_text(pd.DataFrame({label: pd.Categorical([label]), "n": 1}))
    rows = list(csv.reader(io.StringIO(written, newline="")))
    assert [len(row) for row in rows] == [2, 2]
    assert not any(row[0].startswith(tuple("=+-@\t\r")) for row in rows)


@pytest.mark.parametrize("suffix", [".csv", ".json", ".jsonl"])
def test_a_table_is_written_in_pieces(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("connote.files.writing._WRITTEN_AT_ONCE", 50_000)
    table = pd.DataFrame({"text": ["word " * 2000] * 399 + ["é"], "at": pd.Timestamp("2020-01-01")})
    table.loc[399, "at"] = pd.Timestamp("2020-01-01 09:30")
    tracemalloc.start()
    cn.write_table(table, tmp_path / f"t{suffix}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / f"t{suffix}").stat().st_size / 4
    assert cells(cn.read_table(tmp_path / f"t{suffix}")) == cells(table)
    assert (tmp_path / f"t{suffix}").read_bytes().startswith(b"\xef") == (suffix == ".csv")


def test_a_format_that_cannot_be_written(tmp_path):
    with pytest.raises(cn.ConnoteError, match=r"Use \.csv"):
        cn.write_table({"x": [1]}, tmp_path / "t.xlsx")
