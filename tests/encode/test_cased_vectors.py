"""A corpus's words find vectors that are spelled with other capitals or optional marks."""

import numpy as np
import pytest

import connote as cn
from connote.encode.pooling import ContextVectors
from tests.text.reference import corpus_of


@pytest.mark.parametrize(
    ("keep_case", "expected"),
    [
        (False, ["Regierung", "SPD", "essen", "die", "می\u200cخواهم", "don’t", None]),
        (True, ["Regierung", "SPD", "Essen", "die", "می\u200cخواهم", "don’t", None]),
    ],
)
def test_a_word_takes_its_own_vector_or_else_the_commonest_spellings(keep_case, expected):
    words = ["Essen", "Regierung", "die", "SPD", "REGIERUNG", "essen", "می\u200cخواهم", "don’t"]
    corpus = corpus_of("Regierung SPD Essen Die می\u200cخواهم don't nie", keep_case=keep_case)
    rows = ContextVectors.matching(corpus, cn.Vectors(words, np.eye(8))).rows
    assert [words[row] if row >= 0 else None for row in rows] == expected


@pytest.fixture(scope="module")
def capitalised(toy):
    return cn.Vectors([word.title() for word in toy.vectors.words], toy.vectors.matrix)


def test_capitalised_vectors_give_the_same_uses(toy, capitalised):
    own, other = (
        cn.fit_alc(toy.corpus, vectors).embed(toy.corpus, "tax")
        for vectors in (toy.vectors, capitalised)
    )
    np.testing.assert_array_equal(own.matrix, other.matrix)


def test_capitalised_vectors_give_the_same_scale(toy, capitalised):
    corpus = corpus_of(*map(" ".join, toy.lists))
    own, other = (
        cn.scale_documents(corpus, vectors, positive=["w1", "w2"], negative=["w3", "tax"])
        for vectors in (toy.vectors, capitalised)
    )
    np.testing.assert_allclose(own.scores, other.scores)
    assert other.coverage == own.coverage


def test_coverage_is_reported_however_high(toy):
    tokens = [token for tokens in toy.lists for token in tokens]
    share = 1 - tokens.count("unknown") / len(tokens)
    uses = toy.alc.embed(toy.corpus, "tax")
    assert uses.coverage == pytest.approx(share)
    assert f"cover {share:.1%}" in repr(uses)
    assert f"cover {share:.1%}" in str(uses.regress("party"))
