"""The small files in ../shared/cases, each of which stands for a kind of misreading."""

import pytest

import connote as cn
from connote.model.clusters import chosen_cluster
from tests.files.cells import cells

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")


@pytest.fixture
def cases(data):
    return data.parent / "cases"


@pytest.mark.parametrize(
    ("name", "column", "values"),
    [
        *[(f"labelled.{end}", "party", ["Left", "Centre", "Right"]) for end in ("rds", "sav")],
        *[(f"labelled.{end}", "age", [41, None, 57]) for end in ("rds", "sav")],
        ("quanteda_tokens.rds", "party", ["R", "L", "R"]),
        ("month_codes.csv", "month", ["2020.1", "2020.10", "2020.2", "2020.11"]),
        ("cased_ids.csv", "user", ["aB3x", "Ab3X", "q7Rt", "aB3x"]),
        ("three_decimals.jsonl", "score", [2.375, 1.125]),
        ("unused_date.csv", "party", ["R", "L", "R", "L"]),
        ("with_readme", "party", ["R", "L", "R", "L"]),
    ],
)
def test_columns(cases, name, column, values):
    assert cells(cn.read_corpus(cases / name).meta)[column] == values


@pytest.mark.parametrize(("name", "day"), [("berlin_dates.rds", "01-01"), ("posixlt.rds", "03-01")])
def test_dates(cases, name, day):
    dates = cn.read_corpus(cases / name).meta["date"].dt.strftime("%Y-%m-%d")
    assert list(dates) == [f"{year}-{day}" for year in (2010, 2011, 2012)]


@pytest.mark.parametrize(("name", "n_ids"), [("long_ids.parquet", 3), ("rounded_ids.csv", 4)])
def test_ids(cases, name, n_ids):
    assert cn.read_corpus(cases / name).meta["author"].nunique() == n_ids


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("windows_r.rds", {"flüchtlinge"}),
        ("stata13.dta", {"café", "důchodech"}),
        ("polish_cp1250.csv", {"społeczeństwo"}),
        ("greek_cp1253.csv", {"κυβέρνηση"}),
    ],
)
def test_words(cases, name, words):
    assert words <= set(cn.read_corpus(cases / name).words)


def test_the_rest(cases):
    sentences = cn.read_corpus(cases / "reshaped_corpus.rds")
    assert (len(sentences), sentences.meta[chosen_cluster(sentences)].nunique()) == (6, 3)
    assert list(cn.read_corpus(cases / "quanteda_tokens.rds").ids).count(-1) == 2
    parts = cn.read_corpus(cases / "partitioned").meta
    assert set(zip(parts["party"], parts["year"], strict=True)) == {("L", 2019), ("R", 2020)}
    assert len(cn.read_pairs(cases / "first_pair.csv")) == 3
    with pytest.raises(cn.ConnoteError, match=r"stray_byte\.csv .* line 3"):
        cn.read_corpus(cases / "stray_byte.csv")
    assert "präsident" in cn.read_corpus(cases / "stray_byte.csv", encoding="utf-8:replace").words
