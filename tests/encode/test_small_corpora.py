"""The checks that shuffled text fails, and centring."""

import numpy as np
import pandas as pd
import pytest

import connote as cn
from connote.encode.recovery import NOISE, THIN, split_half
from tests.toy import WORDS

pytestmark = pytest.mark.filterwarnings("ignore:Two halves")


@pytest.fixture(scope="module")
def small(sotu_corpus):
    return sotu_corpus.subset(year=range(1993, 2005))


@pytest.fixture(scope="module")
def centered(small, sotu_vectors):
    return cn.fit_alc(small, sotu_vectors, center=True)


def shuffled(corpus, within_documents=False):
    parts = np.split(corpus.ids, corpus.offsets[1:-1] if within_documents else [])
    ids = np.concatenate([np.random.default_rng(0).permutation(part) for part in parts])
    return corpus._replace(ids=ids, texts=None)


@pytest.mark.parametrize("within_documents", [False, True])
def test_shuffled_text_fails_even_with_vectors_that_learnt_it(small, within_documents):
    noise = shuffled(small, within_documents)
    with pytest.warns(cn.ConnoteWarning, match="are noise"):
        alc = cn.fit_alc(noise, cn.train_word2vec(noise, dim=32, epochs=5), center=False)
    assert abs(alc.recovery["split_half"]) < 0.05 and alc.recovery["held_out"] > 0.8


def test_agreement_grows_with_the_text(small, sotu_corpus):
    assert NOISE < split_half(small) < THIN < split_half(sotu_corpus)


@pytest.mark.parametrize("tokens", [["a"], ["a", "b"] * 2, ["a"] * 50, [None] * 20 + ["a"]])
def test_next_to_no_text_is_noise(tokens):
    assert split_half(cn.Corpus.from_tokens([tokens])) < NOISE


def test_vectors_that_do_not_suit_the_text_fail(sotu_corpus, sotu_vectors):
    mixed = cn.Vectors(
        sotu_vectors.words, np.random.default_rng(0).permutation(sotu_vectors.matrix)
    )
    with pytest.warns(cn.ConnoteWarning, match="do not suit"):
        assert cn.fit_alc(sotu_corpus, mixed).recovery["found"] < 0.05


def test_a_corpus_with_its_own_vectors_passes_and_keeps_them(sotu_alc, sotu_vectors):
    assert sotu_alc.recovery["found"] > 0.9 and sotu_alc.vectors is sotu_vectors


@pytest.mark.parametrize("pooling", ["mean", "sum"])
def test_centring_equals_a_plain_fit_to_centred_vectors(toy, pooling):
    weights = np.log([toy.corpus.counts[toy.corpus.index[word]] for word in toy.vectors])
    matrix = toy.vectors.matrix - np.average(toy.vectors.matrix, axis=0, weights=weights)
    plain = cn.fit_alc(toy.corpus, cn.Vectors(toy.vectors.words, matrix), pooling=pooling)
    alc = cn.fit_alc(toy.corpus, toy.vectors, center=True, pooling=pooling)
    np.testing.assert_allclose(alc.vectors.matrix, matrix, atol=1e-6)
    np.testing.assert_allclose(alc.matrix, plain.matrix, rtol=1e-3, atol=1e-3)


def test_a_word_with_a_zero_vector_stays_unknown(toy):
    vectors = cn.Vectors([*WORDS, "unknown"], np.vstack([toy.vectors[WORDS], np.zeros(8)]))
    assert not cn.fit_alc(toy.corpus, vectors, center=True).vectors["unknown"].any()


def test_a_centred_transform_takes_back_its_vectors_in_either_state(
    centered, sotu_vectors, tmp_path
):
    centered.save(tmp_path / "alc")
    for vectors in (None, sotu_vectors, centered.vectors):
        opened = cn.read_alc(tmp_path / "alc", vectors)
        np.testing.assert_allclose(opened.vectors.matrix, centered.vectors.matrix, atol=1e-6)


def test_an_axis_from_before_centring_is_rebuilt(centered, small, sotu_vectors):
    means = centered.embed(small, "security").by()
    before, after = (cn.axis(own, [("war", "peace")]) for own in (sotu_vectors, centered.vectors))
    pd.testing.assert_frame_equal(means.project(before), means.project(after))
    other = cn.Vectors(sotu_vectors.words, sotu_vectors.matrix[:, ::-1])
    with pytest.raises(cn.ConnoteError, match="built on other vectors"):
        means.project(cn.axis(other, [("war", "peace")]))


def test_pretrained_vectors_give_topical_neighbours_by_default(data, glove):
    corpus = cn.read_corpus(data / "corpora" / "dail_budgets_2008_2012.parquet", cluster=False)
    commonest = {corpus.words[word] for word in np.argsort(-corpus.counts)[:100]}

    def share_of_commonest(**options):
        alc = cn.fit_alc(corpus, glove, **options)
        induced = alc.induce(corpus, ["health", "banks", "welfare", "minister", "jobs", "cuts"])
        return alc.vectors.neighbors(induced.matrix)["word"].isin(commonest).mean()

    assert share_of_commonest() < 0.1 < 0.25 < share_of_commonest(center=False)


def test_center_is_a_flag(toy):
    with pytest.raises(cn.ConnoteError, match="center is 'yes'"):
        cn.fit_alc(toy.corpus, toy.vectors, center="yes")
