from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import connote as cn
from connote.train import cooccurrence
from tests.train.texts import plain_counts, topical

documents = st.lists(st.sampled_from([*"abcdefghijkl", None]), max_size=25)


@given(
    weighted=st.lists(st.tuples(documents, st.sampled_from([0, 0.3, 1, 1e6])), min_size=1),
    window=st.integers(1, 30),
    by_distance=st.booleans(),
    min_count=st.integers(0, 3),
    segment=st.sampled_from([7, 30, 1 << 27]),
)
def test_counts_equal_a_plain_count(weighted, window, by_distance, min_count, segment):
    lists, weights = zip(("abc" * 3, 1), *weighted, strict=True)
    corpus = cn.Corpus.from_tokens([list(tokens) for tokens in lists])
    assume(len(corpus) == len(lists))
    with patch.object(cooccurrence, "_SEGMENT", segment):
        counts = cn.count_cooccurrences(
            corpus,
            window=window,
            min_count=min_count,
            distance_weights=by_distance,
            weights=weights,
            threads=1,
        )
    expected = plain_counts(lists, counts.words, window, by_distance, weights)
    np.testing.assert_allclose(counts.to_sparse().toarray(), expected, rtol=1e-5)
    assert counts.n_cells == np.count_nonzero(expected)


@pytest.mark.parametrize("segment", [9_000, 1 << 27])
def test_many_words_and_threads(segment, monkeypatch):
    monkeypatch.setattr(cooccurrence, "_SEGMENT", segment)
    corpus = topical(n_words=2_000, n_documents=200, length=400)
    lists = [[corpus.words[i] for i in ids] for ids in corpus.ids.reshape(200, -1)]
    one, three = (cn.count_cooccurrences(corpus, min_count=35, threads=n) for n in (1, 3))
    assert (one.to_sparse() != three.to_sparse()).nnz == 0
    np.testing.assert_allclose(one.to_sparse().toarray(), plain_counts(lists, one.words, 6), 1e-6)


def test_words_come_by_falling_count_then_spelling():
    counts = cn.count_cooccurrences(cn.Corpus.from_tokens([list("dcbbaeee")]), min_count=1)
    assert counts.words == list("ebacd")
    assert repr(counts) == "<Cooccurrences: 5 words, 22 cells, window 6>"


def test_windows_can_stop_at_sentence_ends():
    frame = pd.DataFrame({"text": ["Cats chase mice. Dogs chase cats.", "Mice flee! Cats nap."]})
    counts = cn.count_cooccurrences(
        cn.Corpus.from_frame(frame), min_count=1, sentences=True, weights=[1, 3]
    )
    lists = [s.split() for s in ("cats chase mice", "dogs chase cats", "mice flee", "cats nap")]
    expected = plain_counts(lists, counts.words, 6, weights=[1, 1, 3, 3])
    np.testing.assert_allclose(counts.to_sparse().toarray(), expected)


def test_a_vanishing_weight_counts_as_zero():
    corpus = cn.Corpus.from_tokens([list("abab"), list("acac") * 50])
    counts = cn.count_cooccurrences(corpus, min_count=0, weights=[1, 5e-324])
    assert counts.words == ["a", "b"]
