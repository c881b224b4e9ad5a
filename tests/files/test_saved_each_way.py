"""One corpus, saved as people save it, must end in one regression."""

import bz2
import csv
import gzip
import lzma
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
import rdata

import connote as cn

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")


@pytest.fixture(scope="module")
def table(toy):
    meta = toy.corpus.meta
    return pd.DataFrame(
        {
            "speaker": "Señor " + meta["speaker"],
            "party": meta["party"].replace({"D": "Fianna Fáil", "R": "NA"}),
            "gender": "F",
            "score": meta["score"],
            "date": pd.to_datetime(meta["year"].astype(str) + "-02-03")
            + pd.to_timedelta(meta.index % 5 * 5, "D"),
            "text": ['“Well”, he said; "don’t" | ' + " ".join(words) for words in toy.lists],
        }
    )


def result(corpus, toy):
    days = corpus.meta[next(name for name in corpus.meta if name.lower() == "date")]
    corpus = corpus.with_meta(day=pd.to_datetime(days).dt.day_of_year)
    tidy = cn.regress("tax ~ party + score + day", corpus, toy.alc, reps=19).tidy()
    return tidy.assign(term=tidy["term"].str.lower())


def text(change=str, encoding="utf-8", **options):
    def save(table, path):
        path.write_bytes(change(table.to_csv(index=False, **options)).encode(encoding))

    return save


def changed(change, **options):
    return lambda table, path: text(**options)(change(table), path)


def compressed(compress):
    return lambda table, path: path.write_bytes(compress(table.to_csv(index=False).encode()))


def zipped(table, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/speeches.jsonl", table.to_json(**JSON, lines=True))
        archive.writestr("__MACOSX/data/._speeches.jsonl", "\0")


def workbook(table, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Collected in 2020"]}).to_excel(book, sheet_name="Notes")
        table.to_excel(book, sheet_name="Data", startrow=3, startcol=1, index=False)
        book.sheets["Data"]["B1"] = "Speeches, 2000-2005"


def for_r(table):
    return table.assign(date=table["date"].astype(str)).astype(
        dict.fromkeys(["speaker", "party", "gender", "date", "text"], object)
    )


def folder(table, path):
    path.mkdir()
    for number, speech in enumerate(table["text"]):
        (path / f"{number}.txt").write_text(speech, encoding="utf-8")
    table.drop(columns="text").to_csv(path / "meta.csv", index_label="file")


def parts(table, path):
    table[:50].to_csv(path.with_name("part1.csv"), index=False)
    table[50:].to_csv(path.with_name("part2.csv"), index=False, sep=";")


JSON = {"orient": "records", "date_format": "iso"}
WAYS = {
    "plain.csv": text(),
    "semicolons.csv": text(sep=";"),
    "decimal commas.csv": text(sep=";", decimal=","),
    "quoted decimal commas.csv": text(decimal=","),
    "tabs.tsv": text(sep="\t"),
    "unquoted tabs.tsv": text(sep="\t", quoting=csv.QUOTE_NONE, quotechar="\1"),
    "pipes.dat": text(sep="|"),
    "all quoted.csv": text(quoting=csv.QUOTE_ALL),
    "backslashes.csv": text(quoting=csv.QUOTE_NONNUMERIC, doublequote=False, escapechar="\\"),
    "mark.csv": text(encoding="utf-8-sig"),
    "unicode text.txt": text(encoding="utf-16", sep="\t", lineterminator="\r\n"),
    "big endian.csv": text(encoding="utf-16-be"),
    "windows.CSV": text(encoding="cp1252", lineterminator="\r\n"),
    "old mac.csv": text(lineterminator="\r"),
    "sep line.csv": text(lambda rows: "sep=;\n" + rows, sep=";"),
    "line breaks.csv": text(lambda rows: rows.replace(" tax ", "\r\n\ntax\n")),
    "20 MB field.csv": text(lambda rows: rows.replace("Well", "Well" + "." * 20_000_000, 1)),
    "empty rows.csv": text(lambda rows: rows.replace("\n", "\n\n,,,,,\n", 9) + " \n\n"),
    "pasted.csv": text(lambda rows: rows + rows[: rows.index("\n")]),
    "title.csv": text(lambda rows: "Speeches, 2000-2005\nSource: us\n\n" + rows),
    "padded title.csv": text(lambda rows: "Speeches,,,,,\n,,,,,\n" + rows + "Source: us,,,,,\n"),
    "header case.csv": changed(lambda table: table.rename(columns=lambda n: n.title() + " ")),
    "label case.csv": text(lambda rows: rows.replace(",Fianna Fáil,", ",FIANNA FÁIL ,", 3)),
    "decomposed.csv": text(lambda rows: rows.replace("ñ", "n\u0303", 30)),
    "day first.csv": text(date_format="%d/%m/%Y"),
    "month first.csv": text(date_format="%m/%d/%Y %H:%M"),
    "dotted.csv": text(date_format="%d.%m.%Y"),
    "month name.csv": text(date_format="%B %d, %Y"),
    "stata date.csv": text(date_format="%d%b%Y"),
    "a.csv.gz": compressed(gzip.compress),
    "unpacked by the browser.csv.gz": text(),
    "a.csv.bz2": compressed(bz2.compress),
    "a.csv.xz": compressed(lzma.compress),
    "a.csv.zst": compressed(lambda content: pa.compress(content, "zstd", asbytes=True)),
    "a.zip": zipped,
    "a.xlsx": workbook,
    "a.jsonl": lambda table, path: table.to_json(path, **JSON, lines=True),
    "a.json": lambda table, path: table.to_json(path, **JSON, indent=2),
    "a.parquet": lambda table, path: table.to_parquet(path),
    "a.dta": lambda table, path: table.to_stata(path, version=118, convert_strl=["text"]),
    "a.rds": lambda table, path: rdata.write_rds(path, for_r(table)),
    "a.rda": lambda table, path: rdata.write_rda(path, {"speeches": for_r(table), "n": 1.0}),
    "folder": folder,
    "part*.csv": parts,
}


@pytest.fixture(scope="module")
def expected(table, toy):
    return result(cn.Corpus.from_frame(table, cluster="speaker"), toy)


@pytest.mark.parametrize("name", WAYS)
def test_the_same_regression(table, toy, expected, tmp_path, name):
    WAYS[name](table, tmp_path / name)
    meta = tmp_path / name / "meta.csv" if name == "folder" else None
    corpus = cn.read_corpus(tmp_path / name, cluster="speaker", meta=meta)
    assert corpus.meta[corpus.cluster].nunique() == 24
    pd.testing.assert_frame_equal(result(corpus, toy), expected, rtol=1e-9)
