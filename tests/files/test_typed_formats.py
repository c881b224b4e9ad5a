"""A format that has types keeps them. The files in from_r/ are written by from_r/make.R."""

import datetime
import json
import time
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import connote as cn
from connote.files.rframes import _in_zone
from connote.model.clusters import default_cluster
from tests.files.cells import cells

pytestmark = pytest.mark.filterwarnings("error::connote.ConnoteWarning")
FROM_R = Path(__file__).parent / "from_r"
IDS = [2**62 + 1, 2**62 + 2, None]
SURVEY = {
    "text": ["Un café", "Důchod", "Tax"],
    "party": ["Other (2)", "Left", "Other (3)"],
    "sex": ["Woman", "Man", "Woman"],
    "age": [41, None, 57],
    "income": [None, 2.375, None],
    "day": [datetime.datetime(1599, 12, 31), datetime.datetime(2020, 1, 31), None],
}


def test_spss():
    table = cn.read_table(FROM_R / "survey.sav")
    assert cells(table) == SURVEY
    assert list(table["party"].cat.categories) == ["Left", "Other (2)", "Other (3)"]


def test_r():
    with pytest.warns(cn.ConnoteWarning, match="Left out 'tags'"):
        table = cn.read_table(FROM_R / "survey.rds")
    new_year = [pd.Timestamp("2010-01-01 00:30"), pd.Timestamp("2011-01-01")]
    assert cells(table) == SURVEY | {
        "tokyo": [*(moment.tz_localize("Asia/Tokyo") for moment in new_year), None],
        "clock": [*new_year, None],
        "never": [None, pd.Timestamp("1970-01-01"), None],
    }
    assert list(table["tokyo"].dt.year[:2]) == [2010, 2011]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="this system's time zone cannot be set")
def test_r_times_without_a_zone_are_shown_as_r_shows_them():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1")
        time.tzset()
        shown = _in_zone(pd.Series(pd.to_datetime(["2009-12-31 23:00"])), "")
    time.tzset()
    assert shown[0] == pd.Timestamp("2010-01-01")


@pytest.mark.parametrize("name", ["matrix.rds", "matrix_frame.rds"])
def test_r_matrices(name):
    vectors = cn.read_vectors(FROM_R / name)
    assert list(vectors.words) == ["café", "NA"]
    assert vectors.matrix.tolist() == [[0.25, 0.75, 1.25], [0.5, 1, 1.5]]


@pytest.mark.parametrize("name", ["sentences.rds", "tokens.rds"])
def test_sentences_are_clustered_by_their_document(name):
    meta = cn.read_corpus(FROM_R / name).meta
    assert list(meta[default_cluster(meta, None, ())]) == list("aabbcc")
    assert list(meta["party"]) == list("RRLLRR")
    twice = cn.Corpus.concat([cn.read_corpus(FROM_R / name)] * 2)
    assert twice.meta["parent_doc_id"].nunique() == 6


def test_a_speaker_still_outranks_the_parent_document():
    meta = pd.DataFrame({"doc_id": range(80), "parent_doc_id": np.arange(80) // 2})
    assert default_cluster(meta.assign(title=meta["parent_doc_id"]), None, ()) == "parent_doc_id"
    with pytest.raises(cn.ConnoteError, match=r'speaker \(10 levels\)\..*"parent_doc_id" if'):
        default_cluster(meta.assign(speaker=np.arange(80) // 8), None, ())


def test_quanteda_tokens_keep_their_gaps_and_take_the_options_for_words(tmp_path):
    def start(**options):
        cn.read_corpus(FROM_R / "tokens.rds", **options).save(tmp_path / "saved")
        corpus = cn.read_corpus(tmp_path / "saved")
        return [None if word < 0 else corpus.words[word] for word in corpus.ids[:5]]

    assert start() == ["cut", None, "tax", "tax", "hurts"]
    assert start(keep_case=True, stopwords=["hurts"]) == ["Cut", None, "tax", "Tax", None]
    assert start(min_count=2) == [None, None, "tax", "tax", None]
    with pytest.raises(cn.ConnoteError, match="split already"):
        start(tokenizer=str.split)


def test_stata_periods_and_gaps(tmp_path):
    days = pd.to_datetime(["2020-04-01", None])
    table = pd.DataFrame({"day": days, "month": days, "quarter": days, "n": pd.array([1, None])})
    kinds = {"day": "td", "month": "tm", "quarter": "tq"}
    table.to_stata(tmp_path / "t.dta", write_index=False, convert_dates=kinds, version=118)
    assert cells(cn.read_table(tmp_path / "t.dta")) == cells(table)


@pytest.mark.parametrize("ending", ["parquet", "feather", "arrow", "jsonl"])
def test_long_ids_with_gaps(tmp_path, ending):
    frame = pl.DataFrame({"text": list("abc"), "id": IDS, "n": [1, None, 3]})
    writer = {"feather": "ipc", "arrow": "ipc_stream", "jsonl": "ndjson"}.get(ending, ending)
    getattr(frame, f"write_{writer}")(tmp_path / f"t.{ending}")
    cn.read_corpus(tmp_path / f"t.{ending}", missing=-99).save(tmp_path / "saved")
    for corpus in (cn.read_corpus(tmp_path / "saved"), cn.Corpus.from_frame(frame)):
        assert cells(corpus.meta[["id", "n"]]) == {"id": IDS, "n": [1, None, 3]}
        assert corpus.meta["n"].dtype == float


def test_stored_numbers_are_never_ambiguous(tmp_path, read):
    rows = [["score", "share", "mixed"], [2.375, "1,5", 1.125], [1.125, "2,5", "2,5"]]
    expected = {"score": [2.375, 1.125], "share": [1.5, 2.5], "mixed": [1.125, 2.5]}
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    records = json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]])
    for decimal in (None, ","):
        assert cells(cn.read_table(tmp_path / "t.xlsx", decimal=decimal)) == expected
        assert read(records, "t.json", decimal=decimal) == expected


def test_partitions(tmp_path):
    table = {"text": list("abc"), "party": ["A/B c", "L", None], "year": [2019, 2020, 2020]}
    pq.write_to_dataset(pa.table(table), tmp_path, partition_cols=["party", "year"])
    (tmp_path / "_SUCCESS").touch()
    assert cells(cn.read_table(tmp_path)) == table
    meta = cn.read_corpus(tmp_path / "**" / "*.parquet").meta
    assert cells(meta) == {"doc_id": [1, 2, 3], "party": table["party"], "year": table["year"]}


def test_files_that_type_a_column_differently(tmp_path):
    for name, zone, ids in (("a", "Asia/Tokyo", IDS[:2]), ("b", "UTC", [0.5, None])):
        table = {"id": ids, "at": pd.date_range("2020-01-01", periods=2, tz=zone)}
        cn.write_table(table, tmp_path / f"{name}.parquet")
    table = cn.read_table(tmp_path)
    assert (table["id"].nunique(), list(table["at"].dt.day)) == (3, [1, 2, 1, 2])


def test_odd_columns_stop_nothing(tmp_path):
    odd = {
        "list": pa.array([[1, 2], None]),
        "record": pa.array([{"a": [1]}, {"a": None}]),
        "map": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8())),
        "bytes": pa.array([b"\xff", b"a"]),
        "decimal": pa.array([Decimal("1.50"), None]),
        "clock": pa.array([datetime.time(9), None]),
        "span": pa.array([datetime.timedelta(1), None]),
        "far": pa.array([datetime.date(9999, 12, 31), datetime.date(1, 1, 1)]),
        "nothing": pa.nulls(2),
    }
    for name in ("a", "b"):
        pq.write_table(pa.table({"text": ["tax a", "tax b"], **odd}), tmp_path / f"{name}.parquet")
    corpus = cn.read_corpus(tmp_path, missing="?")
    assert (list(corpus.meta)[1:], corpus.meta["decimal"][0]) == (list(odd), 1.5)
    assert default_cluster(corpus.meta, None, ()) == "doc_id"
    corpus.save(tmp_path / "saved")
    assert len(cn.read_corpus(tmp_path / "saved")) == 4
