"""Document vectors from n-grams (Khodak et al. 2018)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from connote.alc.embedding import pool_each
from connote.alc.pooling import ContextVectors
from connote.errors import check_count
from connote.model.contexts import Windows
from connote.model.uses import Uses
from connote.runtime.progress import progress
from connote.text.corpus import Corpus

if TYPE_CHECKING:
    from connote.alc.transform import ALC

_NGRAMS_A_BATCH = 50_000


def embed_ngrams(alc: ALC, corpus: Corpus, n: int, source: Corpus) -> Uses:
    """Block k is the sum of the unit vectors of a document's k-grams, over k.

    Single words keep their own vectors. Longer k-grams that `source` lacks add nothing.
    """
    check_count("n", n, maximum=5)
    words = ContextVectors(_unit(alc.vectors.matrix), alc.context_vectors(corpus).rows)
    starts, stops = corpus.offsets[:-1], corpus.offsets[1:]
    unigrams, known = pool_each(words, corpus.ids, Windows(starts, starts, starts, stops), "sum")
    alc.context_vectors(source)
    blocks = [
        _ngram_block(alc, corpus, source, length, own, theirs)[known] / length
        for length, own, theirs in _ngram_codes(corpus, source, n)
    ]
    dropped = {"no known word": int(np.sum(~known))}
    meta = corpus.meta[known].reset_index(drop=True)
    return Uses(np.hstack([unigrams, *blocks]), meta, None, corpus.cluster, dropped)


def _ngram_codes(
    corpus: Corpus, source: Corpus, n: int
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """For each length from 2, the code of the n-gram at each position of both corpora, or -1."""
    id_in_corpus = np.array([*(corpus.index.get(word, -1) for word in source.words), -1])
    ids = [corpus.ids.astype(np.int64), id_in_corpus[source.ids]]
    codes = ids
    for length in range(2, n + 1):
        keys = [
            _extended(code, own, length, text.offsets, len(corpus.words))
            for code, own, text in zip(codes, ids, (corpus, source), strict=True)
        ]
        types = pd.Index(pd.unique(keys[0][keys[0] >= 0]))
        codes = [types.get_indexer(key) for key in keys]
        yield length, codes[0], codes[1]


def _extended(
    codes: np.ndarray, ids: np.ndarray, length: int, offsets: np.ndarray, n_words: int
) -> np.ndarray:
    """A key for each shorter n-gram with its next word, unless a gap or a document's end comes."""
    following = ids.copy()
    following[offsets[offsets < len(ids)]] = -1
    following = np.concatenate([following, np.full(length - 1, -1)])[length - 1 :]
    return np.where((codes >= 0) & (following >= 0), codes * n_words + following, -1)


def _ngram_block(
    alc: ALC, corpus: Corpus, source: Corpus, length: int, own: np.ndarray, theirs: np.ndarray
) -> np.ndarray:
    """Vectors are made for a batch of n-grams at a time: all at once would not fit in memory."""
    context, bounds = alc.context_vectors(source), source.boundaries(alc.sentences)
    here = np.flatnonzero(own >= 0)
    documents = np.searchsorted(corpus.offsets, here, "right") - 1
    shape = len(corpus), own.max(initial=-1) + 1
    counts = sparse.csc_array((np.ones(len(here), np.float32), (documents, own[here])), shape)
    order = np.argsort(theirs, kind="stable")
    ordered, right = theirs[order], alc.matrix.T.astype(np.float32)
    block = np.zeros((len(corpus), alc.vectors.dim), np.float32)
    for first in progress(range(0, shape[1], _NGRAMS_A_BATCH), label=f"Embedding {length}-grams"):
        last = min(first + _NGRAMS_A_BATCH, shape[1])
        start = order[slice(*np.searchsorted(ordered, [first, last]))]
        windows = Windows.around(start, start + length, bounds, alc.window)
        sums, _ = context.pool(source.ids, windows, theirs[start] - first, last - first, "sum")
        block += counts[:, first:last] @ _unit(sums.astype(np.float32) @ right)
    return block


def _unit(matrix: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)
