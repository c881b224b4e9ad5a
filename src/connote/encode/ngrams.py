"""Document vectors from n-grams (Khodak et al. 2018)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from connote.encode.alc_embedder import ALCEmbedder
from connote.encode.pooling import pool_each
from connote.encode.word_contexts import sorted_positions
from connote.errors import check_count
from connote.model.embedder import Windows
from connote.model.uses import Uses
from connote.runtime.parallel import run_jobs
from connote.runtime.progress import progress
from connote.text.corpus import Corpus
from connote.text.tokens import count_words

_NGRAMS_A_BATCH = 50_000


def embed_ngrams(embedder: ALCEmbedder, n: int, source: ALCEmbedder) -> Uses:
    """Block k is the sum of the unit vectors of a document's k-grams, over k.

    Single words keep their own vectors. Longer k-grams that `source` lacks add nothing.
    """
    check_count("n", n, maximum=5)
    corpus = embedder.corpus
    words = replace(embedder.context, matrix=_unit(embedder.vectors.matrix))
    starts, stops = corpus.offsets[:-1], corpus.offsets[1:]
    unigrams, known = pool_each(words, corpus.ids, Windows.whole(starts, stops), "sum")
    blocks = [
        _ngram_block(corpus, source, length, own, theirs)[known] / length
        for length, own, theirs in _ngrams(corpus, source.corpus, n)
    ]
    dropped = {"no known word": int(np.sum(~known))}
    meta = corpus.meta[known].reset_index(drop=True)
    return Uses(np.hstack([unigrams, *blocks]), meta, None, corpus.cluster, dropped)


class _Places(NamedTuple):
    """N-gram i starts at `positions[firsts[i]:firsts[i + 1]]`."""

    positions: np.ndarray
    firsts: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, n_codes: int) -> "_Places":
        counts = count_words(codes, n_codes)
        return cls(sorted_positions(codes, counts, np.arange(n_codes)), np.r_[0, counts.cumsum()])

    def run(self, first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions of a run of n-grams, and where each one's begin among them."""
        firsts = self.firsts[first : last + 1]
        return self.positions[firsts[0] : firsts[-1]], firsts - firsts[0]


def _ngrams(corpus: Corpus, source: Corpus, n: int) -> Iterator[tuple[int, _Places, _Places]]:
    """For each length from 2, where the corpus's n-grams lie in it and in the source."""
    texts = [(corpus.ids, corpus.offsets)]
    if source is not corpus:
        id_in_corpus = np.array([*(corpus.index.get(w, -1) for w in source.words), -1], np.int32)
        texts.append((id_in_corpus[source.ids], source.offsets))
    codes = [ids for ids, _ in texts]
    for length in range(2, n + 1):
        codes, n_codes = _extended(codes, texts, length, len(corpus.words))
        places = [_Places.of(own, n_codes) for own in codes]
        yield length, places[0], places[-1]


def _extended(
    codes: list[np.ndarray], texts: list[tuple[np.ndarray, np.ndarray]], length: int, n_words: int
) -> tuple[list[np.ndarray], int]:
    """Number each shorter n-gram with its next word; -1 where a gap or a document's end comes."""
    longer, known = [], None
    for shorter, (ids, offsets) in zip(codes, texts, strict=True):
        following = np.concatenate([ids, np.full(length - 1, -1, np.int32)])
        following[offsets] = -1
        following = following[length - 1 :]
        broken = (shorter < 0) | (following < 0)
        keys = shorter * np.int64(n_words)
        keys += following
        keys[broken] = -1
        if known is None:
            keys, distinct = pd.factorize(keys)
            known = pd.Index(distinct)
        else:
            keys = known.get_indexer(keys)
        keys[broken] = -1
        longer.append(keys.astype(np.int32))
    return longer, len(distinct)


def _ngram_block(
    corpus: Corpus, source: ALCEmbedder, length: int, own: _Places, theirs: _Places
) -> np.ndarray:
    """Vectors are made for a batch of n-grams at a time: all at once would not fit in memory."""
    right = source.transform.matrix.T.astype(np.float32)

    def part(first: int) -> np.ndarray:
        start, firsts = theirs.run(first, first + _NGRAMS_A_BATCH)
        size = len(firsts) - 1
        windows = source.around(start, start + length)
        slots = np.repeat(np.arange(size), np.diff(firsts))
        sums = source.context.pool(source.corpus.ids, windows, slots, size, "sum").totals
        start, firsts = own.run(first, first + _NGRAMS_A_BATCH)
        documents = corpus.documents_at(start)
        uses = (np.ones(len(start), np.float32), documents, firsts)
        return sparse.csc_array(uses, (len(corpus), size)) @ _unit(sums.astype(np.float32) @ right)

    batches = range(0, len(own.firsts) - 1, _NGRAMS_A_BATCH)
    parts = progress(run_jobs(part, batches), label=f"Embedding {length}-grams", total=len(batches))
    with threadpool_limits(1):
        return sum(parts, np.zeros((len(corpus), source.vectors.dim), np.float32))


def _unit(matrix: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)
