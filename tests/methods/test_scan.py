import numpy as np
import pandas as pd
import pytest
from scipy import stats

import connote as cn
from connote.model import word_fits


@pytest.fixture(scope="module")
def table(toy):
    return cn.scan("party", toy.corpus, toy.alc)


@pytest.mark.parametrize("formula", ["party", "party + score", "party | year"])
def test_each_row_is_that_words_regression(toy, formula):
    rows = cn.scan(formula, toy.corpus, toy.alc, words=["tax", "the", "w40"]).set_index("word")
    for word, row in rows.iterrows():
        fit = cn.regress(f"{word} ~ {formula}", toy.corpus, toy.alc, reps=9_999)
        expected = fit.tidy().iloc[0]
        # A scan absorbs a fixed effect that cuts across clusters, so its noise is not quite CR2's.
        slack = (expected["raw"] - expected["estimate"]) * (0.02 if "|" in formula else 1e-4)
        assert row["distance"] == pytest.approx(expected["estimate"], abs=slack)
        assert row["p_value"] == pytest.approx(expected["p_value"], abs=0.06)
        assert (row["n_uses"], row["n_clusters"]) == (fit.n_uses, fit.n_clusters)


def test_planted_word_leads_and_the_function_word_is_no_discovery(table):
    assert table["word"][0] == "tax"
    assert table["q_value"][0] < 0.01 < 0.1 < table.set_index("word")["q_value"]["the"]


def test_q_values_are_scipys(table):
    tested = table.dropna(subset="p_value")
    np.testing.assert_allclose(tested["q_value"], stats.false_discovery_control(tested["p_value"]))


def test_size_does_not_depend_on_the_vectors_scale(toy, table):
    longer = cn.scan("party", toy.corpus, cn.ALC(toy.vectors, 7 * toy.alc.matrix))
    np.testing.assert_allclose(longer["estimate"], table["estimate"], atol=1e-6)


def test_a_factors_distance_is_the_mean_over_pairs_of_levels(toy):
    pairs = toy.alc.embed(toy.corpus, "tax").by("region").distances(measure="squared")
    row = cn.scan("region", toy.corpus, toy.alc, words=["tax"]).iloc[0]
    assert row["distance"] == pytest.approx(pairs["estimate"].mean(), rel=1e-4)


def test_a_cluster_gives_the_same_table(toy, table, client):
    pd.testing.assert_frame_equal(cn.scan("party", toy.corpus, toy.alc, client=client), table)


@pytest.mark.parametrize("threads", [1, 5])
@pytest.mark.parametrize(("small_fit", "max_waiting"), [(0, 0), (190, 500), (10**6, 0)])
def test_neither_threads_nor_turns_change_the_table(
    toy, table, monkeypatch, threads, small_fit, max_waiting
):
    monkeypatch.setattr(word_fits, "_SMALL_FIT", small_fit)
    monkeypatch.setattr(word_fits, "_MAX_WAITING", max_waiting)
    found = cn.scan("party", toy.corpus, toy.alc, threads=threads)
    pd.testing.assert_frame_equal(found, table, check_exact=True)


def test_a_word_of_one_group_keeps_its_row_with_the_reason(toy):
    own = zip(toy.lists, toy.corpus.meta["party"], strict=True)
    lists = [[*tokens, "slogan"] if party == "R" else tokens for tokens, party in own]
    corpus = cn.Corpus.from_tokens(lists, toy.corpus.meta, cluster="speaker")
    with pytest.warns(cn.ConnoteWarning, match="1 of 2 words could not be tested"):
        table = cn.scan("party", corpus, toy.alc, words=["slogan", "tax"])
    assert table["word"].tolist() == ["tax", "slogan"]
    assert table["note"][1] == "used by one group only"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cluster": False}, "needs clusters"),
        ({"cluster": "party"}, "No word could be tested"),
        ({"term": "year"}, "no term 'year'"),
        ({"words": ["taxx"]}, "None of the words has a use"),
        ({"min_count": 10**6}, "Lower min_count"),
    ],
)
def test_bad_input(toy, options, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.scan("party", toy.corpus, toy.alc, **options)
