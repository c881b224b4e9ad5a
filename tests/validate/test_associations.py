from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote as cn

PEOPLE = [["Goal", "ball", "team"], ["ball.", "goal", "goal"], ["ball", "soccer", "kick off"]]
EXPECTED = [("ball", 3), ("goal", 2), ("kick off", 1), ("team", 1)]


def counted(table):
    return list(zip(table["word"], table["mentions"], strict=True))


@pytest.mark.parametrize(
    "responses",
    [
        {"Soccer": PEOPLE},
        pd.DataFrame([["soccer", *own] for own in PEOPLE], columns=["Cue", "R1", "R2", "R3"]),
        {"cue": ["soccer"] * 3, "response": ["; ".join(own) for own in PEOPLE]},
        pd.DataFrame(
            [(at, "soccer", word) for at, own in enumerate(PEOPLE) for word in own],
            columns=["rater", "cue", "word"],
        ),
        pd.DataFrame(
            [(at, "soccer", w, r) for at, own in enumerate(PEOPLE) for r, w in enumerate(own)],
            columns=["rater", "cue", "word", "rank"],
        ),
    ],
    ids=["nested", "wide", "one cell", "long", "long with ranks"],
)
def test_every_layout_gives_the_same_tally(responses):
    table = cn.tally_associations(responses)
    assert list(table.columns) == ["cue", "rank", "word", "mentions"]
    assert set(table["cue"]) == {"soccer"}
    assert counted(table)[:2] == EXPECTED[:2]
    assert sorted(counted(table)) == EXPECTED
    assert list(table["rank"]) == [1, 2, 3, 4]


@given(st.lists(st.lists(st.sampled_from("abcdefg"), min_size=1), min_size=1))
def test_mentions_are_numbers_of_people(people):
    table = cn.tally_associations({"cue": people}, n=None)
    assert dict(counted(table)) == Counter(word for own in people for word in set(own))
    assert table["mentions"].is_monotonic_decreasing


def test_ties_go_to_the_word_thought_of_earlier():
    table = cn.tally_associations({"x": [["p", "q", "late"], ["early", "p", "q"]]}, n=3)
    assert list(table["word"]) == ["p", "q", "early"]


def test_a_ranked_list_keeps_its_order_and_a_tally_reads_back(tmp_path):
    assert list(cn.tally_associations({"x": ["z", "a", "m"]})["word"]) == ["z", "a", "m"]
    table = cn.tally_associations({"soccer": PEOPLE, "art": [["paint"]]})
    table.sort_values(["cue", "word"], ascending=False).to_csv(tmp_path / "t.csv", index=False)
    pd.testing.assert_frame_equal(cn.tally_associations(tmp_path / "t.csv"), table)


def test_words_that_look_like_values_stay_words(tmp_path):
    (tmp_path / "t.csv").write_text("cue;word\n1984;007\n1984;TRUE\n1984;1.50\n1984;'=1+1\n")
    table = cn.tally_associations(tmp_path / "t.csv")
    assert list(table["word"]) == ["007", "true", "1.50", "=1+1"]
    assert set(table["cue"]) == {"1984"}


@pytest.mark.parametrize(
    ("responses", "message"),
    [
        (pd.DataFrame({"prompt": ["a"], "word": ["b"]}), "no column 'cue'"),
        (pd.DataFrame({"cue": ["a"], "thing": ["b"]}), "no column of words"),
        ({"cue": ["a", ""], "word": ["b", "c"]}, "rows with no cue"),
        ({"cue": ["a"], "word": [None]}, "no associations"),
        ({"cue": ["a"], "word": ["b"], "rank": ["first"]}, "whole number"),
        ({"human": {"a": ["b"]}, "glove": {"a": ["c"]}}, "Choose one"),
        ({"a": "b"}, "list of words"),
        (3, "frame was needed"),
    ],
)
def test_bad_associations_name_their_cause(responses, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.tally_associations(responses)


def test_a_spreadsheet_with_a_column_for_each_side(tmp_path):
    (tmp_path / "t.csv").write_text("cue,Human,model\nsoccer,team,goal\nsoccer,goal,pitch\n")
    test = cn.turing_test(f"{tmp_path}/t.csv:model", f"{tmp_path}/t.csv:Human")
    assert list(test.lists["word"]) == ["goal", "pitch", "team", "goal"]
    assert list(test.lists["source"].unique()) == ["model", "Human"]
