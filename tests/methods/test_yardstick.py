import pandas as pd
import pytest

import connote as cn
from connote.methods.yardstick import beside_yardstick


def test_each_target_has_its_own_regressions_rows(toy):
    table = cn.regress_many(["tax", ["w1", "w2"]], "party", toy.corpus, toy.alc, yardstick=["the"])
    assert table["target"].tolist() == ["tax", "[w1, w2]", "the"]
    assert table["role"].tolist() == ["target", "target", "yardstick"]
    alone = cn.regress("tax ~ party", toy.corpus, toy.alc).tidy()
    pd.testing.assert_frame_equal(table[alone.columns][:1], alone)


def test_by_default_targets_get_percentiles_and_no_other_word_is_shown(toy):
    table = cn.regress_many(["w40", "w41"], "party", toy.corpus, toy.alc)
    assert table["target"].tolist() == ["w40", "w41"]
    alone = cn.regress("w41 ~ party", toy.corpus, toy.alc).yardstick()
    assert table["percentile"][1] == alone["percentile"][0]
    spared = cn.regress_many("w40", "party", toy.corpus, toy.alc, yardstick=False)
    assert list(spared) == list(table) and spared["percentile"].isna().all()


def test_comparison_words_are_refused_for_an_array(toy):
    uses = toy.alc.embed(toy.corpus, "tax")
    fit = cn.Uses.from_array(uses.matrix, uses.meta, cluster="speaker").regress("party")
    with pytest.raises(cn.ConnoteError, match="come from an array"):
        beside_yardstick(fit, ["the"])


def test_the_yardstick_keeps_to_the_targets_documents(toy):
    early = toy.corpus.meta["year"] < 2003
    lists = [
        [*tokens, "w1", "rare"] if has else tokens
        for tokens, has in zip(toy.lists, early, strict=True)
    ]
    corpus = cn.Corpus.from_tokens(lists, toy.corpus.meta, cluster="speaker")
    table = cn.regress_many("rare", "party", corpus, toy.alc, yardstick=["the"])
    alone = cn.regress("the ~ party", corpus.subset(early), toy.alc).tidy()
    pd.testing.assert_frame_equal(table[alone.columns][1:].reset_index(drop=True), alone)


def test_an_error_names_its_target(toy):
    with pytest.raises(cn.ConnoteError, match="For taxx: "):
        cn.regress_many(["tax", "taxx"], "party", toy.corpus, toy.alc)


def test_the_yardstick_is_embedded_as_the_target_is(toy):
    uses = toy.alc.embed(toy.corpus, "tax", full_windows=True)
    table = beside_yardstick(uses.regress("party"), ["w30"])
    expected = cn.regress("w30 ~ party", toy.corpus, toy.alc, full_windows=True)
    assert table["n_uses"][1] == expected.n_uses < toy.corpus.counts[toy.corpus.index["w30"]]
