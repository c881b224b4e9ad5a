from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote as cn
from connote.train.vocabulary import choose_vocabulary
from connote.train.windows import PIECE, WindowStream, keep_chances, pairs_by_tile
from tests.train.texts import plain_counts, topical


def tiled(windows, block_of, blocks):
    return pairs_by_tile(windows, block_of, blocks, np.arange(len(block_of), dtype=np.int32))


def pair_counts(corpus, window=1, epochs=1, subsample=0, sentences=False, weights=None, least=0):
    """The words, and how often each (context, centre) pair comes in an epoch."""
    vocabulary = choose_vocabulary(corpus, least, weights)
    stream = WindowStream(corpus, vocabulary, window, subsample, sentences, seed=0)
    counts = np.zeros((len(vocabulary.words),) * 2)
    for epoch in range(epochs):
        batches = list(stream.batches(500, epoch))
        assert sum(share for _, share in batches) == pytest.approx(1)
        for windows, _ in batches:
            pairs, _ = tiled(windows, np.zeros(len(counts), np.uint8), 1)
            np.add.at(counts, tuple(pairs.T), 1)
    return vocabulary.words, counts / epochs


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, 2, 5, PIECE, PIECE + 1, 2_500]), st.integers(0, 4)),
        max_size=8,
    )
)
def test_every_pair_comes_as_often_as_its_weight_says(shapes):
    random = np.random.default_rng(0)
    lengths, weights = zip(*shapes, (30, 1), (0, 1), strict=True)
    lists = [random.choice([*"abcdefg", None], length).tolist() for length in lengths]
    words, counts = pair_counts(cn.Corpus.from_tokens(lists), weights=weights)
    np.testing.assert_array_equal(counts, plain_counts(lists, words, 1, weights=weights))


@pytest.mark.parametrize("n_documents", [1, 2, 7])
def test_the_parts_of_an_epoch_make_up_the_whole(n_documents):
    corpus = topical(n_documents=n_documents)
    stream = WindowStream(corpus, choose_vocabulary(corpus, 1, None), 3, 0.01, False, 0)
    halves = [batch for half in range(2) for batch in stream.batches(100, 1, half, parts=2)]
    ours, whole = ([b.windows for b in batches] for batches in (halves, stream.batches(100, 1)))
    np.testing.assert_array_equal(np.concatenate(ours), np.concatenate(whole))
    assert sum(batch.share for batch in halves) == pytest.approx(1)


def test_fractional_weights_hold_on_average():
    corpus = cn.Corpus.from_tokens([list("ab"), list("cd"), list("ef")])
    words, counts = pair_counts(corpus, epochs=200, weights=[0.1, 2.5, 0.75])
    found = [counts[words.index(a), words.index(b)] for a, b in ("ab", "cd", "ef")]
    assert found == pytest.approx([0.1, 2.5, 0.75], abs=0.02)


def test_reach_is_uniform_up_to_the_window():
    words, counts = pair_counts(cn.Corpus.from_tokens([list("abcdefg")] * 500), window=5, epochs=8)
    assert words == list("abcdefg")
    assert counts[1:, 0] / 500 == pytest.approx([1, 0.8, 0.6, 0.4, 0.2, 0], abs=0.02)


def test_windows_can_stop_at_sentence_ends():
    corpus = cn.Corpus.from_frame(pd.DataFrame({"text": ["Aa bb cc. Dd ee. " * 400, "Bb aa."]}))
    words, counts = pair_counts(corpus, sentences=True)
    lists = [["aa", "bb", "cc"], ["dd", "ee"], ["bb", "aa"]]
    np.testing.assert_array_equal(counts, plain_counts(lists, words, 1, weights=[400, 400, 1]))


def test_rare_words_are_closed_up_and_gaps_are_not():
    lists = [["a", "rare", "b"], ["a", None, "b"]]
    assert pair_counts(cn.Corpus.from_tokens(lists), least=2)[1].tolist() == [[0, 1], [1, 0]]


def test_subsampling_keeps_what_gensim_keeps():
    models = pytest.importorskip("gensim.models")
    tokens = [f"w{rank}" for rank in np.random.default_rng(0).zipf(1.5, 60_000) % 40]
    model = models.Word2Vec(min_count=1, vector_size=1, sample=0.01)
    model.build_vocab([tokens])
    words, counts = pair_counts(cn.Corpus.from_tokens([tokens]), subsample=0.01, epochs=5)
    theirs = [model.wv.get_vecattr(word, "sample_int") / 2**32 for word in words]
    uses = np.array(list(map(Counter(tokens).get, words)))
    assert keep_chances(uses, 0.01) == pytest.approx(theirs)
    assert counts.sum(0) / 2 / uses == pytest.approx(theirs, rel=0.03)


def test_pairs_lie_in_their_tiles():
    corpus = topical(n_documents=20)
    vocabulary = choose_vocabulary(corpus, 1, None)
    windows, _ = next(WindowStream(corpus, vocabulary, 4, 0, False, 0).batches(1_000, 0))
    block_of = np.random.default_rng(0).integers(4, size=len(vocabulary.words), dtype=np.uint8)
    pairs, starts = tiled(windows, block_of, 4)
    tiles = pairs[:, 0] % 4 * 4 + block_of[pairs[:, 1]]
    assert len(pairs) == windows[:, 1:].sum()
    np.testing.assert_array_equal(tiles, np.repeat(np.arange(16), np.diff(starts)))
