"""Exact nearest neighbours by cosine."""

import math
import threading
from typing import Any

import numpy as np

from connote.runtime.parallel import run_jobs, thread_count
from connote.vectors.queries import Queries
from connote.vectors.single_query import search_once
from connote.vectors.space import Space

_QUERIES_AT_ONCE = 1024
_SCORES_AT_ONCE = 1 << 20
_FIRST_BLOCK = 1 << 14
_BLOCKS_A_CORE = 16
_ONE_LONG_SEARCH = threading.Lock()  # BLAS's thread count belongs to the whole process
_FEW_NEIGHBORS = 100

Hits = tuple[np.ndarray, np.ndarray, np.ndarray]  # query, place in the pool, cosine


def neighbor_columns(
    vectors: Space, queries: Queries, n: int, pool: np.ndarray | None, keep_query: bool
) -> dict[str, Any]:
    """`query, rank, word, estimate`, among the rows in `pool` or all."""
    left_out = [[]] * len(queries.labels) if keep_query else queries.rows
    found, cosines = nearest(vectors, queries.matrix, n + max(map(len, left_out)), pool)
    labels, words, estimates = [], [], []
    ranks: list[int] = []
    for label, own, rows, near in zip(queries.labels, left_out, found, cosines, strict=True):
        hits = zip(rows.tolist(), near.tolist(), strict=True)
        kept = [(row, cosine) for row, cosine in hits if row not in own][:n]
        labels += [label] * len(kept)
        ranks += range(1, len(kept) + 1)
        words += [vectors.words[row] for row, _ in kept]
        estimates += [cosine for _, cosine in kept]
    return {
        "query": labels,
        "rank": np.array(ranks, np.int64),
        "word": words,
        "estimate": np.array(estimates),
    }


def nearest(
    vectors: Space, queries: np.ndarray, n: int, candidates: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's `n` nearest rows (int32) and their cosines (float64), best first.

    `queries` is one vector a row, of any length; `candidates` are the rows to search among. Words
    whose vector is zero are nobody's neighbour, and there are fewer than `n` columns if fewer words
    remain. A query that is zero or not finite gets rows of -1 and cosines of NaN.
    """
    queries = np.array(queries, np.float64, copy=None, ndmin=2)
    is_small = len(queries) == 1 and candidates is None and n <= _FEW_NEIGHBORS
    if is_small and 0 < (length := math.hypot(*queries[0].tolist())) < math.inf:
        rows, cosines = search_once(vectors, queries[0] / length, n)
        return rows[None], cosines[None]
    pool = None if candidates is None else np.unique(candidates)
    if pool is not None:
        pool = pool[vectors.norms[pool] > 0]
    n = min(n, int(np.count_nonzero(vectors.norms > 0)) if pool is None else len(pool))
    rows = np.full((len(queries), n), -1, np.int32)
    cosines = np.full((len(queries), n), np.nan)
    lengths = np.linalg.norm(queries, axis=1)
    usable = np.flatnonzero(np.isfinite(lengths) & (lengths > 0))
    if n == 0:
        return rows, cosines
    for start in range(0, len(usable), _QUERIES_AT_ONCE):
        batch = usable[start : start + _QUERIES_AT_ONCE]
        units = (queries[batch] / lengths[batch, None]).astype(np.float32)
        _, places, scores = _search(vectors, pool, units, n)
        rows[batch] = (places if pool is None else pool[places]).reshape(-1, n)
        cosines[batch] = scores.reshape(-1, n).clip(-1, 1)
    return rows, cosines


def _search(vectors: Space, pool: np.ndarray | None, units: np.ndarray, n: int) -> Hits:
    """A long search gives each core a run of blocks, since BLAS would share only the products."""
    size = max(_SCORES_AT_ONCE // len(units), n)
    size = size if pool is None else min(size, max(_FIRST_BLOCK, n))
    starts = range(0, len(vectors if pool is None else pool), size)
    if len(starts) < 2 * _BLOCKS_A_CORE:
        return _scan(starts, vectors, pool, units, n)
    from threadpoolctl import threadpool_limits

    cores = min(thread_count(None), len(starts) // _BLOCKS_A_CORE)
    runs = [starts[len(starts) * i // cores : len(starts) * (i + 1) // cores] for i in range(cores)]
    with _ONE_LONG_SEARCH, threadpool_limits(1, "blas"):
        return _best(list(run_jobs(_scan, runs, vectors, pool, units, n)), len(units), n)


def _scan(
    starts: range, vectors: Space, pool: np.ndarray | None, units: np.ndarray, n: int
) -> Hits:
    """Score the words block by block, keeping only those that beat a query's n-th best so far.

    After the first block few do, so the matrix product is most of the work.
    """
    hits: list[Hits] = []
    for start in starts:
        span = slice(start, start + starts.step)
        scores = _cosines(vectors, span if pool is None else pool[span], units)
        if not hits:
            floor = np.partition(scores[: max(_FIRST_BLOCK, n)], -n, axis=0)[-n]
        found = np.flatnonzero(scores >= floor)
        places, query = np.divmod(found, len(units))
        hits.append((query, places + start, scores.ravel()[found]))
        if start == starts[-1] or sum(len(part[0]) for part in hits) > 2 * n * len(units):
            hits = [_best(hits, len(units), n)]
            floor = hits[0][2][n - 1 :: n]
    return hits[0]


def _cosines(vectors: Space, rows: slice | np.ndarray, units: np.ndarray) -> np.ndarray:
    """Words by queries. Divides whichever of the block and the result is smaller."""
    block, norms = vectors.matrix[rows], vectors.norms[rows]
    zeros = np.flatnonzero(norms == 0)
    divisor = (np.where(norms > 0, norms, 1) if len(zeros) else norms)[:, None]
    if len(units) > block.shape[1]:
        scores = (block / divisor) @ units.T
    else:
        scores = block @ units.T
        scores /= divisor
    scores[zeros] = -np.inf
    return scores


def _best(hits: list[Hits], n_queries: int, n: int) -> Hits:
    """Each query's top `n`, sorted by query and then by cosine; ties go to the earlier word."""
    query, places, scores = (np.concatenate(column) for column in zip(*hits, strict=True))
    order = np.lexsort((-scores, query))
    first = np.searchsorted(query[order], np.arange(n_queries))
    top = order[(first[:, None] + np.arange(n)).ravel()]
    return query[top], places[top], scores[top]
