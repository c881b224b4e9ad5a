"""Reading never makes distinct cells equal, and what is ambiguous stops only what uses it."""

import csv
import json
import re
from fractions import Fraction
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import connote as cn
from connote.model.times import read_times

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")


def few(*parts):
    """Cells from so few parts that near twins are common."""
    return st.tuples(*map(st.sampled_from, parts)).map("".join)


KINDS = [
    few(["", "-", "+"], ["0", "1", "01", "2020"], ["", ".", ".0", ".1", ".10", ".100"]),
    few(["1", "12"], ["", ",", ".", " ", "'"], ["000", "250", "25"], ["", ",5", ".5"]),
    few(["90600000000000000", "900719925474099", "0.100000000000000000"], "123", ["", ".0"]),
    few(["1", "2", "10"], "eE", ["1", "2", "17", "400", "401", "-400"]),
    few(["2020-01-02", "2020/1/2", "2 Jan 2020"], ["", " 00:00", "T00:00Z", "T00:00+01:00"]),
    few(["2020-01-02 10:00:00.000000"], ["", "1", "2"]),
    few(["01", "1", "13"], "/.", ["02", "2"], ["/2020", ".2020"]),
    few(["", "'", "''"], "=-@", "ab"),
    few(["true", "TRUE", "false", "T", "1", "0"]),
    st.text("aA1 .-é", min_size=1, max_size=3),
]
COLUMNS = st.one_of(st.lists(kind, min_size=2, max_size=5) for kind in KINDS)


def exact_values(cell):
    """What a cell could be as a number, under either decimal mark, with no rounding."""
    bare = re.sub("[ ']", "", cell)
    readings = (bare.replace(",", ""), bare.replace(".", "").replace(",", "."))
    return {
        Fraction(x) for x in readings if re.fullmatch(r"[-+]?[\d]+\.?\d*([eE]-?\d+)?|-?\.\d+", x)
    }


def may_be_one(first, second):
    if first.strip() == second.strip() or exact_values(first) & exact_values(second):
        return True
    return first.lower() == second.lower() == "true"


@settings(max_examples=300)
@given(COLUMNS, COLUMNS, st.sampled_from(["csv", "tsv", "jsonl"]))
@example(["906000000000000001", "906000000000000002", "9.07e+17"], ["1", "2"], "csv")
def test_typing_never_merges_cells(tmp_path_factory, column, neighbour, ending):
    path = tmp_path_factory.getbasetemp() / f"distinct.{ending}"
    rows = [{"x": x, "y": neighbour[n % len(neighbour)], "n": "a"} for n, x in enumerate(column)]
    with path.open("w", encoding="utf-8", newline="") as file:
        if ending == "jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            writer = csv.DictWriter(file, list(rows[0]), delimiter="," if ending == "csv" else "\t")
            writer.writeheader()
            writer.writerows(rows)
    read = list(zip(column, cn.read_table(path)["x"], strict=True))
    assert all(cell.strip() in ("", ".", "-") for cell, value in read if pd.isna(value))
    for (first, a), (second, b) in combinations(read, 2):
        assert pd.isna(a) or pd.isna(b) or a != b or may_be_one(first, second)


@given(st.lists(few("aA", "bB", "12", ["", "."]), min_size=2, max_size=8))
def test_merging_labels_never_merges_codes(ids):
    assert list(cn.Corpus.from_frame({"user": ids, "text": "a"}).meta["user"]) == ids


@pytest.fixture
def uses_with(toy, tmp_path):
    def uses_with(values, **options):
        texts = [" ".join(toy.corpus.words[n : n + 3]) + " tax" for n in range(len(values) * 4)]
        cn.write_table({"x": values * 4, "text": texts}, tmp_path / "t.csv")
        return toy.alc.embed(cn.read_corpus(tmp_path / "t.csv", **options), "tax")

    return uses_with


@pytest.mark.parametrize(
    ("values", "option"),
    [
        (["01/02/2024", "03/04/2024", "05/06/2024"], {"dayfirst": True}),
        (["1,250", "2,500", "3,125"], {"decimal": ","}),
    ],
)
def test_an_ambiguous_column_stops_the_formula_that_uses_it(uses_with, values, option):
    with pytest.raises(cn.ConnoteError, match=f"ambiguous.*{next(iter(option))}="):
        uses_with(values).regress("x")
    assert list(uses_with(values, **option).regress("x").tidy()["term"]) == ["x"]


def test_month_codes_are_months_in_a_trend(uses_with):
    months = uses_with(["2020.1", "2020.10", "2020.2"]).meta["x"]
    assert set(read_times(months, None).dt.month) == {1, 10, 2}
