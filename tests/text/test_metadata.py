import pandas as pd
import pytest

import connote as cn

pytestmark = pytest.mark.filterwarnings("error::connote.ConnoteWarning")


def corpus_with(merge_labels=True, **columns):
    return cn.Corpus.from_frame(pd.DataFrame(columns).assign(text="a"), merge_labels=merge_labels)


@pytest.mark.parametrize(
    "other", ["sinn féin", " Sinn Féin", "Sinn\u00a0 Féin", "Sinn Fe\u0301in", "Sinn Féin."]
)
def test_labels_take_their_commonest_spelling(other):
    with pytest.warns(cn.ConnoteWarning, match="'party'"):
        corpus = corpus_with(party=[other, "Sinn Féin", "Sinn Féin", "FF", None, " "])
    assert list(corpus.meta["party"].fillna("?")) == [*["Sinn Féin"] * 3, "FF", "?", "?"]


def test_one_short_note_covers_all_columns():
    with pytest.warns(cn.ConnoteWarning) as notes:
        corpus_with(party=["R", "r "], state=["Ohio", "OHIO"], name=["O'Neil", "O’Neil"])
    [note] = notes
    assert "'party', 'state', 'name'" in str(note.message)
    assert len(str(note.message)) < 160


def test_a_factor_keeps_its_order():
    levels = pd.Categorical(["low", "high", "High", "high"], ["low", "high", "High"], ordered=True)
    with pytest.warns(cn.ConnoteWarning):
        merged = corpus_with(level=levels).meta["level"]
    assert (list(merged.cat.categories), merged.cat.ordered) == (["low", "high"], True)


def test_labels_kept_apart_stay_apart():
    corpus = corpus_with(merge_labels=False, grade=["a", "A"]).with_meta(year=2000)
    assert list(corpus.meta["grade"]) == ["a", "A"]


def test_ids_are_not_labels():
    ids = [f"{letter}{number}" for letter in "aA" for number in range(60)]
    assert list(corpus_with(video=ids).meta["video"]) == ids


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("user", ["aB3x", "Ab3X", "q7Rt", "aB3x"]),
        ("video", ["dQwW", "DqWw", "abcd", "efgh", "ijkl"]),
        ("channel", ["abc1", "ABC1", "abc1"]),
        ("author_id", ["abc", "ABC", "abc."]),
        ("userId", ["abc", "ABC"]),
    ],
)
def test_ids_keep_their_case_however_few(name, ids):
    corpus = corpus_with(**{name: ids})
    assert list(corpus.meta[name]) == ids
    with pytest.warns(cn.ConnoteWarning, match="no row"):
        joined = corpus.with_meta({name: ids[:1], "n": [1]}, on=name)
    assert list(joined.meta["n"] == 1) == [value == ids[0] for value in ids]


@pytest.mark.parametrize("name", ["president", "candidate", "paid"])
def test_names_with_inner_capitals_are_labels(name):
    with pytest.warns(cn.ConnoteWarning, match="Merged"):
        corpus = corpus_with(**{name: ["AfD", "AfD", "AFD", "SPD"]})
    assert list(corpus.meta[name]) == ["AfD", "AfD", "AfD", "SPD"]


def test_long_ids_survive_the_gaps_that_joining_leaves():
    ids = [2**60 + 1, 2**60 + 2]
    with pytest.warns(cn.ConnoteWarning, match="no row"):
        joined = corpus_with(n=[1, 2, 3]).with_meta({"n": [1, 2], "author": ids}, on="n")
    both = corpus_with(author=ids) + corpus_with(n=[1])
    given = cn.Corpus.from_frame({"text": list("abc"), "author": [*ids, None]})
    for corpus in (joined, both, given):
        assert list(corpus.meta["author"].dropna()) == ids


def test_days_in_a_time_zone_are_selected_and_joined_as_written():
    corpus = corpus_with(day=pd.date_range("2020-01-01", periods=2, tz="Asia/Tokyo"))
    assert list(corpus.subset(day="2020-01-02").meta["doc_id"]) == [2]
    joined = corpus.with_meta({"day": ["2020-01-02", "2020-01-01"], "n": [2, 1]}, on="day")
    assert list(joined.meta["n"]) == [1, 2]


def test_join_matches_keys_however_they_were_saved(tmp_path):
    corpus = corpus_with(name=["Ann", "Bo", "Ann"], term=[1.0, 1.0, 2.0])
    (tmp_path / "m.csv").write_text("Name;Term;age\nann ;2;41\nBO;1;50\nann;1;37\nCy;1;9\n")
    joined = corpus.with_meta(tmp_path / "m.csv", on=["name", "term"], cluster="name")
    assert (list(joined.meta["age"]), joined.cluster) == ([37, 50, 41], "name")
    assert "age" not in corpus.meta


def test_join_on_days():
    table = {"day": pd.to_datetime(["2020-01-02", "2020-01-01"]), "polls": [2, 1]}
    joined = corpus_with(day=["2020-01-01", "2020-01-02"]).with_meta(table, on="day")
    assert list(joined.meta["polls"]) == [1, 2]


def test_unmatched_documents_stay_and_are_counted():
    table = {"name": ["Bo", None], "age": [50, 1]}
    with pytest.warns(cn.ConnoteWarning, match="2 of 3 documents have no row"):
        joined = corpus_with(name=["Ann", "Bo", None]).with_meta(table, on="name")
    assert list(joined.meta["age"].fillna(0)) == [0, 50, 0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"name": ["Ann", "Ann"], "x": [1, 2]}, "several rows for 'ann'"),
        ({"name": ["Cy"], "x": [1]}, "No 'name' matches"),
        ({"name": ["Ann"], "age": [1]}, "Both tables have 'age'"),
        ({"who": ["Ann"]}, "no column 'name'"),
    ],
)
def test_bad_joins(table, message):
    with pytest.raises(cn.ConnoteError, match=message):
        corpus_with(name=["Ann"], age=[3]).with_meta(table, on="name")


def test_new_columns_go_by_position():
    corpus = corpus_with(x=[1, 2])
    assert list(corpus.with_meta(y=pd.Series([5, 6], index=[1, 0])).meta["y"]) == [5, 6]
    with pytest.raises(cn.ConnoteError, match="3 values, but there are 2"):
        corpus.with_meta(y=[1, 2, 3])
