"""Reopened uses give what the first ones gave, and refuse another corpus."""

import sys

import numpy as np
import pandas as pd
import pytest

import connote as cn
from connote.encode.transformer.network import running


def results(uses):
    groups, fit = uses.by("party"), uses.regress("party", reps=99)
    return [uses.passages(), groups.neighbors(3), groups.own().distances(), fit.tidy()]


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(one, other, check_dtype=False, check_categorical=False)


def test_alc_uses_with_their_options_subset_and_columns(toy, tmp_path):
    uses = toy.alc.embed(toy.corpus, "w5", 3, keep_target=True).subset(region=["north", "west"])
    uses = uses.assign(early=uses.meta["year"] < 2003)
    uses.save(tmp_path / "uses")
    opened = cn.read_uses(tmp_path / "uses", toy.corpus)
    assert_same(results(opened), results(uses))
    assert (repr(opened), opened.cluster) == (repr(uses), "speaker")


def test_a_transformers_uses_open_without_the_model(toy, tiny_model, tmp_path, monkeypatch):
    uses = cn.read_transformer(tiny_model, window=6, sample=2_000).embed(toy.corpus, "w5")
    expected = results(uses)
    uses.save(tmp_path / "uses")
    running.cache_clear()
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "transformers", None)
        opened = cn.read_uses(tmp_path / "uses", toy.corpus)
        assert_same(results(opened), expected)
    assert_same(*([each.regress("party").yardstick()] for each in (opened, uses)))


def test_the_corpus_may_have_been_saved_which_renumbers_a_subsets_words(toy, tmp_path):
    texts = {"text": ["only here", "w1 tax w2", "w3 w4 tax"], "mixed": [1, "a", 2]}
    corpus = cn.Corpus.from_frame(texts).take([1, 2])
    toy.alc.embed(corpus, "tax").save(tmp_path / "uses")
    corpus.save(tmp_path / "corpus")
    opened = cn.read_uses(tmp_path / "uses", cn.read_corpus(tmp_path / "corpus"))
    assert opened.passages()["before"].tolist() == ["w1", "w3 w4"]
    assert cn.read_uses(tmp_path / "uses", corpus).meta["mixed"].tolist() == ["a", 2]


def test_another_corpus_or_none_is_refused(toy, tmp_path):
    toy.alc.embed(toy.corpus, "tax").save(tmp_path / "uses")
    with pytest.raises(cn.ConnoteError, match=r"Give it too: read_uses\(path, corpus\)"):
        cn.read_uses(tmp_path / "uses")
    changed = [["w1" if word == "w2" else word for word in tokens] for tokens in toy.lists]
    with pytest.raises(cn.ConnoteError, match="has other words or another order"):
        cn.read_uses(tmp_path / "uses", cn.Corpus.from_tokens(changed))
    (tmp_path / "short").write_bytes((tmp_path / "uses").read_bytes()[:-900])
    with pytest.raises(cn.ConnoteError, match="damaged"):
        cn.read_uses(tmp_path / "short", toy.corpus)


def test_uses_from_an_array_keep_their_word_vectors(toy, tmp_path):
    meta = {"party": ["D", "R", "D"], "when": [1, 2, 3]}
    uses = cn.Uses.from_array(np.eye(3, 8), meta, vectors=toy.vectors, cluster=False, time="when")
    uses.save(tmp_path / "uses")
    opened = cn.read_uses(tmp_path / "uses")
    np.testing.assert_array_equal(opened.matrix, uses.matrix)
    assert (opened.vectors.words, opened.cluster, opened.time) == (toy.vectors.words, False, "when")
