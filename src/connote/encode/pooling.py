"""Adding up the word vectors in context windows: the one loop behind every ALC vector."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from connote.model.embedder import Windows
from connote.runtime.jit import kernel, read_only
from connote.runtime.lanes import (
    LINE,
    Code,
    Matrix,
    Numbers,
    Total,
    aligned_zeros,
    padded,
    prefetch,
    vector_code,
)
from connote.runtime.parallel import run_jobs
from connote.text.corpus import Corpus
from connote.vectors.space import rows_for_text
from connote.vectors.vectors import Vectors

Pooling = Literal["mean", "sum"]
_USES_A_BATCH = 2_048
_ROWS_A_PRODUCT = 8_192
# At most so many rows are summed in float32 registers; only their sum goes to the float64 total.
_ROWS_A_SUM = 64
_VECTORS_AT_ONCE = 8
_WINDOWS_AHEAD = 12
_LINES_AHEAD = 7  # of each row, on being listed


class Pooled(NamedTuple):
    """For each slot: the total of its windows' means or sums, how many known words they hold,
    and how many of them hold one."""

    totals: np.ndarray
    n_words: np.ndarray
    n_windows: np.ndarray


@dataclass(frozen=True)
class ContextVectors:
    """A matrix of word vectors, and the row in it of each word of one corpus (-1 for none).

    Columns past `dim` are padding.
    """

    matrix: np.ndarray
    rows: np.ndarray
    dim: int

    @classmethod
    def matching(cls, corpus: Corpus, vectors: Vectors) -> "ContextVectors":
        rows = rows_for_text(vectors, corpus.words)
        # A zero vector says nothing, and must not make an empty context look like an observation.
        rows[vectors.norms[rows] == 0] = -1
        return cls(vectors.matrix, rows, vectors.dim)

    def coverage(self, corpus: Corpus) -> float:
        """The share of that corpus's tokens that have a vector."""
        return float(corpus.counts[self.rows >= 0].sum() / max(corpus.n_tokens, 1))

    def transformed(self, transform: np.ndarray) -> "ContextVectors":
        """The corpus's words alone, each multiplied by a transform."""
        used, rows = np.unique(np.append(self.rows, -1), return_inverse=True)
        used, right = used[1:], transform.T.astype(np.float32)
        matrix = aligned_zeros(len(used), padded(self.dim))
        for first in range(0, len(used), _ROWS_A_PRODUCT):
            batch = slice(first, first + _ROWS_A_PRODUCT)
            matrix[batch, : self.dim] = self.matrix[used[batch], : self.dim] @ right
        return ContextVectors(matrix, rows[:-1] - 1, self.dim)

    def pool(
        self, ids: np.ndarray, windows: Windows, slots: np.ndarray, n_slots: int, pooling: Pooling
    ) -> Pooled:
        pooled = Pooled(np.zeros((n_slots, self.dim)), np.zeros(n_slots), np.zeros(n_slots))
        lacking = LINE - self.matrix.shape[1]  # a row must fill a vector register
        matrix = np.pad(self.matrix, [(0, 0), (0, lacking)]) if lacking > 0 else self.matrix
        edges = windows.low, windows.start, windows.stop, windows.high
        arrays = map(np.ascontiguousarray, (ids, self._rows_after_gap, matrix, *edges, slots))
        _pool(*map(read_only, arrays), pooling == "mean", *pooled)
        return pooled

    @cached_property
    def _rows_after_gap(self) -> np.ndarray:
        """Entry `id + 1` is that word's row, so that a gap needs no test."""
        return np.append(-1, self.rows).astype(np.int32)

    def averages(
        self, ids: np.ndarray, windows: Windows, slots: np.ndarray, n_slots: int, pooling: Pooling
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each slot's total over its contexts, and what divides it into an average context.

        That is the number of known context words for mean pooling, and of windows for sums.
        """
        totals, n_words, _ = self.pool(ids, windows, slots, n_slots, "sum")
        divisors = n_words if pooling == "mean" else np.bincount(slots, minlength=n_slots)
        return totals, divisors * totals.any(axis=1)


def pool_each(
    context: ContextVectors, ids: np.ndarray, windows: Windows, pooling: Pooling
) -> tuple[np.ndarray, np.ndarray]:
    """A float32 row for each window that holds a known word, and which windows those are."""
    matrix = np.empty((len(windows), context.dim), np.float32)

    def pool_batch(start: int) -> tuple[np.ndarray, np.ndarray]:
        batch = windows[start : start + _USES_A_BATCH]
        totals, known, _ = context.pool(ids, batch, np.arange(len(batch)), len(batch), pooling)
        return totals.astype(np.float32), known > 0

    starts, has_context, filled = range(0, len(windows), _USES_A_BATCH), [np.empty(0, bool)], 0
    for rows, known in run_jobs(pool_batch, starts, threads=None if len(starts) > 1 else 1):
        count = int(known.sum())
        matrix[filled : filled + count] = rows if count == len(rows) else rows[known]
        has_context.append(known)
        filled += count
    return matrix[:filled], np.concatenate(has_context)


@kernel()
def _pool(
    ids: np.ndarray,
    rows: np.ndarray,
    matrix: np.ndarray,
    low: np.ndarray,
    start: np.ndarray,
    stop: np.ndarray,
    high: np.ndarray,
    slots: np.ndarray,
    average: bool,
    totals: np.ndarray,
    n_words: np.ndarray,
    n_windows: np.ndarray,
) -> None:
    """Rows are listed, with their weights, until there are enough or the slot changes."""
    longest = 0
    for i in range(len(start)):
        longest = max(longest, high[i] - low[i])
    listed, n_listed = np.empty(max(_ROWS_A_SUM, longest), np.uint32), 0
    weights, partial = np.empty(len(listed), np.float32), np.empty((1, matrix.shape[1]), np.float32)
    numbers, width = matrix.reshape(-1), matrix.shape[1]
    # Unsigned indices spare numba's check for negative ones.
    for i in range(len(start)):
        later = min(i + _WINDOWS_AHEAD, len(start) - 1)  # one word's uses lie far apart
        prefetch(ids, low[later])
        prefetch(ids, high[later] - 1)
        first = n_listed
        for begin, end in ((low[i], start[i]), (stop[i], high[i])):
            for position in range(np.uint64(begin), np.uint64(end)):
                row = rows[np.uint32(ids[position] + 1)]
                if row >= 0:
                    listed[np.uint64(n_listed)] = row
                    n_listed += 1
                    for line in range(_LINES_AHEAD):
                        prefetch(numbers, row * width + line * LINE)
        slot, count = slots[i], n_listed - first
        weight = np.float32(1) / np.float32(count if average else 1)
        for place in range(np.uint64(first), np.uint64(n_listed)):
            weights[place] = weight
        n_words[slot] += count
        n_windows[slot] += count > 0
        goes_on = i + 1 < len(start) and slots[i + 1] == slot
        if not goes_on or n_listed + high[i + 1] - low[i + 1] > _ROWS_A_SUM:
            for done in range(0, n_listed, _ROWS_A_SUM):
                size = min(n_listed - done, _ROWS_A_SUM)
                _sum_rows(matrix, listed[done:], weights[done:], size, partial)
                for k in range(totals.shape[1]):
                    totals[slot, k] += partial[0, k]
            n_listed = 0


@vector_code
def _sum_rows(
    code: Code, matrix: Matrix, rows: Numbers, weights: Numbers, count: Any, into: Matrix
) -> None:
    for columns in code.blocks(matrix.width, _VECTORS_AT_ONCE):
        sums = [Total(code) for _ in columns]
        for i in code.range(count):
            row, weight = matrix[rows[i]], code.spread(weights[i])
            for total, column in zip(sums, columns, strict=True):
                total.add(row[column] * weight)
        for total, column in zip(sums, columns, strict=True):
            into.first[column] = total.lanes
