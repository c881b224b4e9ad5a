"""The words, or stems, that can be a meaning's neighbours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count
from connote.model.use_table import UseTable
from connote.text.corpus import Corpus
from connote.vectors.search import nearest
from connote.vectors.space import unit_rows
from connote.vectors.vectors import Vectors
from connote.words.lookup import Words, word_list
from connote.words.spelling import stem_language

Directions = tuple[list[str], np.ndarray]


class Candidates:
    """Words as unit vectors or, given a Snowball language, stems as the mean of their words'.

    A meaning's inner product with such a mean is its mean similarity to the stem's words.
    """

    def __init__(self, uses: UseTable, stem: str | None) -> None:
        self._uses, self._vectors = uses, uses._word_vectors
        self._stemmer = _stemmer(stem) if stem else None
        if self._stemmer is not None:
            stems = np.array(self._stemmer.stemWords(list(self._vectors.words)), object)
            self._stem_of, self._stems = pd.factorize(stems)
            self._stem_means = self._means_by_stem()

    def directions(self, words: Words) -> Directions:
        """The chosen words. Those without vectors are reported."""
        if self._stemmer is None:
            known = self._vectors.known(words)
            return known, unit_rows(self._vectors, self._vectors.rows(known))
        wanted = self._stemmer.stemWords(word_list(words, self._vectors))
        known = self._stem_means.known(wanted, "stems")
        return known, self._stem_means[known].astype(float)

    def pool(
        self, candidates: Words | None, seen_in: np.ndarray | None, min_count: int | None
    ) -> np.ndarray | None:
        """The rows of the vectors that pass every filter, or None for all of them."""
        vectors, origin, pools = self._vectors, self._uses._origin, []
        if min_count is not None:
            check_count("min_count", min_count, minimum=0)
        elif candidates is None and origin is not None:
            min_count = default_min_count(origin.corpus)
        if candidates is not None:
            pools.append(vectors.rows(vectors.known(candidates, "candidates")))
        if seen_in is not None or min_count:
            if origin is None:
                raise ConnoteError("seen_only and min_count need uses that come from a corpus.")
            if seen_in is not None:
                pools.append(origin.embedder.vector_rows[origin.context_counts(seen_in) > 0])
            if min_count:
                pools.append(origin.embedder.vector_rows[origin.corpus.counts >= min_count])
        if not pools:
            return None
        rows = np.flatnonzero(vectors.norms > 0)
        for pool in pools:
            rows = np.intersect1d(rows, pool)
        if len(rows) == 0:
            raise ConnoteError("No word passes candidates, seen_only and min_count. Loosen them.")
        return rows

    def nearest(self, points: np.ndarray, n: int, pool: np.ndarray | None) -> list[Directions]:
        """Each point's `n` best; none for a point that is missing."""
        check_count("n", n)
        if self._stemmer is None:
            found = [rows[rows >= 0] for rows in nearest(self._vectors, points, n, pool)[0]]
            words = self._vectors.words
            return [([words[r] for r in rows], unit_rows(self._vectors, rows)) for rows in found]
        stems = np.unique(self._stem_of if pool is None else self._stem_of[pool])
        means, best = self._stem_means.matrix[stems], []
        for point in points.astype(np.float32):
            count = n if np.isfinite(point).all() else 0
            top = np.argsort(-(means @ point), kind="stable")[:count]
            best.append((self._stems[stems[top]].tolist(), means[top].astype(float)))
        return best

    def replicate_shares(
        self, points: np.ndarray, found: Sequence[Directions], pool: np.ndarray | None
    ) -> list[np.ndarray]:
        """For each point's words, the share of replicate encoders that would list it too."""
        rows = np.flatnonzero(self._vectors.norms) if pool is None else pool
        if self._stemmer is None:
            every = unit_rows(self._vectors, rows)
        else:
            every = self._stem_means.matrix[np.unique(self._stem_of[rows])]
        blocks, shares = (self._uses._n_replicates, -1), []
        for point, (words, matrix) in zip(points, found, strict=True):
            if not words:
                shares.append(np.array([np.nan]))
                continue
            of_all, of_found = (
                np.einsum("wrd,rd->wr", each.reshape(len(each), *blocks), point.reshape(blocks))
                for each in (every, matrix)
            )
            last_listed = np.sort(of_all, axis=0)[-len(words)]
            shares.append(np.mean(of_found >= last_listed - 1e-6 * np.abs(last_listed), axis=1))
        return shares

    def _means_by_stem(self) -> Vectors:
        from scipy import sparse

        vectors, sizes = self._vectors, np.bincount(self._stem_of)
        scale = 1 / (np.where(vectors.norms > 0, vectors.norms, 1) * sizes[self._stem_of])
        averaging = sparse.csr_array((scale.astype(np.float32), (self._stem_of, range(len(scale)))))
        return Vectors(self._stems.tolist(), averaging @ vectors.matrix, copy=False)


def default_min_count(corpus: Corpus) -> int:
    """A rare word's vector is mostly its few contexts, so it would lead lists and say little."""
    return int(np.clip(corpus.n_tokens // 50_000, 1, 100))


def union(lists: Sequence[Directions]) -> Directions:
    merged = {word: row for words, rows in lists for word, row in zip(words, rows, strict=True)}
    return list(merged), np.array(list(merged.values())).reshape(len(merged), lists[0][1].shape[1])


def _stemmer(language: str) -> Any:
    import Stemmer

    return Stemmer.Stemmer(stem_language(language))
