import csv
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote as cn
from tests.validate.simulated import CHOICE, word_lists


def pairs_of(key):
    triads = key[key["kind"] == "triad"]
    first = triads["target"] == 1
    return triads.assign(
        ours=triads["word_1"].where(first, triads["word_2"]),
        theirs=triads["word_2"].where(first, triads["word_1"]),
    )


@given(st.integers(2, 6), st.integers(0, 2), st.integers(1, 8), st.integers(0, 99))
def test_pairs_are_dealt_evenly_with_sides_balanced(n, shared, per_cue, seed):
    ours, theirs = word_lists(2, n, shared)
    key = cn.turing_test(ours, theirs, sheets=12, per_cue=per_cue, seed=seed).key
    dealt = pairs_of(key)
    for cue, rows in dealt.groupby("cue"):
        counts = rows.value_counts(["ours", "theirs"])
        possible = {(a, b) for a in ours[cue] for b in theirs[cue] if a != b}
        assert set(counts.index) <= possible
        assert len(counts) == min(len(possible), len(rows))
        assert counts.max() - counts.min() <= 1
    assert not dealt.duplicated(["sheet", "ours", "theirs"]).any()
    assert ((2 * dealt["target"] - 3).groupby(dealt["sheet"]).sum().abs() <= 1).all()
    assert key["item"].is_unique


def places_of_sheets(shown):
    """For each word, how unevenly it falls on the odd and the even sheets."""
    return (shown["sheet"] % 2 - 0.5).groupby(shown["word"]).mean().abs()


def company_of_checks(shown):
    """For each word, how often it is set against a word that some check shows."""
    jumbled = shown["other"].str.fullmatch("[qxzjkvw]{7}")
    return shown["other"].isin(shown["word"][jumbled]).groupby(shown["word"]).sum()


@pytest.mark.parametrize("clue", [places_of_sheets, company_of_checks])
def test_the_sheets_do_not_betray_the_models_words(clue):
    hits = []
    for number in range(12):
        lists = [
            {f"{cue}{number}": own for cue, own in s.items()} for s in word_lists(10, shared=0)
        ]
        key = cn.turing_test(*lists, checks=1, sheets=10).key
        shown = pd.concat(
            key.assign(word=key[f"word_{a}"], other=key[f"word_{b}"]) for a, b in ("12", "21")
        )
        pairs, scores = pairs_of(key), clue(shown.reset_index())
        hits += list(np.sign(pairs["ours"].map(scores) - pairs["theirs"].map(scores)) / 2 + 0.5)
    assert np.mean(hits) == pytest.approx(0.5, abs=0.1)


def test_a_test_of_the_same_shape_and_seed_has_another_key():
    ours, theirs = word_lists()
    keys = (cn.turing_test(*sides).key for sides in [(ours, theirs), (theirs, ours)])
    assert np.equal(*(key["target"] for key in keys)).mean() < 0.6


def test_the_seed_fixes_the_test():
    first, again, other = (cn.turing_test(*word_lists(), seed=seed).key for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first, again)
    assert not set(first["item"]) & set(other["item"])


def test_a_model_offers_its_nearest_words_in_a_form_that_does_not_betray_it():
    words = ["Tax", "tax", "Income_Tax", "LEVY", "levy", "duty", "cat"]
    angles = np.arange(len(words)) / 5
    vectors = cn.Vectors(words, np.column_stack([np.cos(angles), np.sin(angles)]))
    test = cn.turing_test(vectors, {"tax": ["levy", "money", "irs"]}, n=3)
    ours = test.lists[test.lists["source"] == "model"]
    assert list(ours["word"]) == ["income tax", "levy", "duty"]
    assert list(ours["shared"]) == [False, True, False]


def test_two_models(toy):
    other = cn.Vectors(toy.vectors.words, np.random.default_rng(1).normal(size=(62, 8)))
    test = cn.turing_test(toy.vectors, other, ["tax"], names=["a", "b"])
    for name, model in (("a", toy.vectors), ("b", other)):
        own = test.lists[test.lists["source"] == name]
        assert list(own["word"]) == list(model.neighbors("tax")["word"])
    with pytest.raises(cn.ConnoteError, match="need cues"):
        cn.turing_test(toy.vectors, other)


def test_a_cue_that_one_side_lacks_is_named(toy):
    with pytest.warns(cn.ConnoteWarning, match="'zebra', which 'model' lacks"):
        test = cn.turing_test(toy.vectors, {"tax": ["a", "b"], "zebra": ["c", "d"]})
    assert set(test.key["cue"]) == {"tax"}


def test_nothing_that_raters_get_names_a_source_or_a_check(tmp_path):
    test = cn.turing_test(*word_lists(), names=["secretmodel", "secretpeople"], sheets=3)
    test.save(tmp_path / "raters", tmp_path / "key.csv")
    files = sorted((tmp_path / "raters").iterdir())
    assert [file.name for file in files] == ["rate.html", *(f"sheet-0{n}.csv" for n in "123")]
    for file in files:
        assert not re.search("secret|target|triad|check", file.read_text("utf-8"))
    assert list(pd.read_csv(files[1]).columns) == ["item", "cue", "word_1", "word_2", CHOICE]


def test_formulas_stay_text_in_sheet_and_key(tmp_path):
    test = cn.turing_test({"-x": ["=1+1", "@sum"]}, {"-x": ["+2", "größe"]}, sheets=1)
    test.save(tmp_path / "raters", tmp_path / "key.csv", separator=";")
    for file, mark in ((tmp_path / "raters" / "sheet-01.csv", ";"), (tmp_path / "key.csv", ",")):
        assert file.read_bytes().startswith(b"\xef\xbb\xbf")
        rows = csv.reader(file.read_text("utf-8-sig").splitlines(), delimiter=mark)
        cells = {cell for row in rows for cell in row}
        assert {"'=1+1", "'@sum", "'+2", "'-x", "größe"} <= cells
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_saving_never_destroys_answers_or_another_key(tmp_path):
    folder, key = tmp_path / "raters", tmp_path / "key.csv"
    test = cn.turing_test(*word_lists(), sheets=2)
    test.save(folder, key)
    test.save(folder, key)
    before = key.read_bytes()
    with pytest.raises(cn.ConnoteError, match=r"would replace .*key\.csv"):
        cn.turing_test(*word_lists(), seed=1).save(tmp_path / "other", key)
    assert key.read_bytes() == before
    assert not (tmp_path / "other").exists()

    test.sheet(2).assign(**{CHOICE: 1}).to_csv(folder / "sheet-02.csv", index=False)
    with pytest.raises(cn.ConnoteError, match="sheet-02"):
        test.save(folder, key)
    assert (pd.read_csv(folder / "sheet-02.csv")[CHOICE] == 1).all()
    with pytest.raises(cn.ConnoteError, match="goes to raters"):
        test.save(folder, folder / "inside" / "key.csv")


def test_own_attention_checks():
    key = cn.turing_test(*word_lists(), sheets=1, checks=[("coffee", "cup", "volcano")]).key
    [check] = key[key["kind"] == "check"].to_dict("records")
    assert (check["cue"], check[f"word_{check['target']}"]) == ("coffee", "cup")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cues": ["unheard"]}, "None of the cues"),
        ({"n": 1}, "no two different words"),
        ({"checks": [("a", "b")]}, "A check is a cue"),
        ({"checks": -1}, "checks is -1"),
        ({"names": ["a", "a"]}, "two different names"),
        ({"sheets": 10_000, "per_cue": 100}, "past the limit"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.turing_test(*word_lists(), **options)


def test_a_table_of_neighbours_is_a_side_and_a_list_of_models_is_not(toy):
    table = toy.vectors.neighbors(["tax", "the"], candidates=toy.vectors.words[:12], n=3)
    test = cn.turing_test(table, {"tax": ["a", "b"], "the": ["c", "d"]})
    assert list(test.lists.query("source == 'candidate'")["word"]) == list(table["word"])
    with pytest.raises(cn.ConnoteError, match="average_models"):
        cn.turing_test([toy.vectors] * 2, table)
