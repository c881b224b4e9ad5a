"""Exact nearest neighbours by cosine."""

import threading
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from connote.runtime.parallel import run_jobs, thread_count
from connote.vectors.queries import Queries
from connote.vectors.space import Space

_QUERIES_AT_ONCE = 1024
_SCORES_AT_ONCE = 1 << 20
_FIRST_BLOCK = 1 << 14
_BLOCKS_A_CORE = 16
_ONE_LONG_SEARCH = threading.Lock()  # BLAS's thread count belongs to the whole process
_FEW_NEIGHBORS = 100
_FLOAT32_SLACK = 1e-4
# A sketch is made once searches have taken about as long as making it, and loading numba, will.
_SEARCHES_BEFORE_SKETCH, _VALUES_BEFORE_SKETCH = 30, 4_000_000_000
_searches: WeakKeyDictionary[Space, int] = WeakKeyDictionary()
_sketches: WeakKeyDictionary[Space, Any] = WeakKeyDictionary()

Hits = tuple[np.ndarray, np.ndarray, np.ndarray]  # query, place in the pool, cosine


def neighbor_columns(
    vectors: Space, queries: Queries, n: int, pool: np.ndarray | None, keep_query: bool
) -> dict[str, Any]:
    """`query, rank, word, estimate`, among the rows in `pool` or all."""
    left_out = [] if keep_query else queries.rows
    rows, cosines = nearest(vectors, queries.matrix, n + max(map(len, left_out), default=0), pool)
    keep = np.ones(rows.shape, bool)
    for number, own in enumerate(left_out):
        for row in own:
            keep[number] &= rows[number] != row
    rank = keep.cumsum(axis=1)
    keep &= rank <= n
    return {
        "query": [queries.labels[number] for number in keep.nonzero()[0].tolist()],
        "rank": rank[keep],
        "word": [vectors.words[row] for row in rows[keep].tolist()],
        "estimate": cosines[keep],
    }


def nearest(
    vectors: Space, queries: np.ndarray, n: int, candidates: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's `n` nearest rows (int32) and their cosines (float64), best first.

    `queries` is one vector a row, of any length; `candidates` are the rows to search among. Words
    whose vector is zero are nobody's neighbour, and there are fewer than `n` columns if fewer words
    remain. A query that is zero or not finite gets rows of -1 and cosines of NaN.
    """
    queries = np.atleast_2d(np.asarray(queries, np.float64))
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
    if len(queries) == len(usable) == 1 and pool is None and n <= _FEW_NEIGHBORS:
        rows[0], cosines[0] = _search_once(vectors, queries[0] / lengths[0], n)
        return rows, cosines
    for start in range(0, len(usable), _QUERIES_AT_ONCE):
        batch = usable[start : start + _QUERIES_AT_ONCE]
        units = (queries[batch] / lengths[batch, None]).astype(np.float32)
        _, places, scores = _search(vectors, pool, units, n)
        rows[batch] = (places if pool is None else pool[places]).reshape(-1, n)
        cosines[batch] = scores.reshape(-1, n).clip(-1, 1)
    return rows, cosines


def _search_once(vectors: Space, unit: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Exact cosines for the words that rough ones cannot rule out, whichever kind those are."""
    rough, slack = _rough_cosines(vectors, unit.astype(np.float32))
    sample = rough[:: max(len(rough) // max(_FIRST_BLOCK, n), 1)]
    rows = np.flatnonzero(rough >= np.partition(sample, -n)[-n] - 2 * slack)
    rows = rows[vectors.norms[rows] > 0]
    exact = np.einsum("ij,j->i", vectors.matrix[rows], unit) / vectors.norms[rows]
    top = np.argsort(-exact, kind="stable")[:n]
    return rows[top], exact[top].clip(-1, 1)


def _rough_cosines(vectors: Space, unit: np.ndarray) -> tuple[np.ndarray, float]:
    """One query waits only for memory, so vectors that are searched often get a smaller copy."""
    count = _searches[vectors] = _searches.get(vectors, 0) + 1
    if count < max(_SEARCHES_BEFORE_SKETCH, _VALUES_BEFORE_SKETCH / vectors.matrix.size):
        return _cosines(vectors, slice(None), unit[None])[:, 0], _FLOAT32_SLACK
    if vectors not in _sketches:
        from connote.vectors.sketch import Sketch

        _sketches[vectors] = Sketch(vectors)
    return _sketches[vectors].cosines(unit), _sketches[vectors].slack + _FLOAT32_SLACK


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
