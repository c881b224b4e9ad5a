"""Adding up the word vectors in context windows: the one loop behind every ALC vector."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from connote.model.embedder import Windows
from connote.runtime.jit import kernel
from connote.runtime.parallel import run_jobs
from connote.text.corpus import Corpus
from connote.text.storage import read_only
from connote.vectors.space import rows_for_text
from connote.vectors.vectors import Vectors

Pooling = Literal["mean", "sum"]
_USES_A_BATCH = 2_048
_AT_ONCE = 6
_AHEAD = 32


@dataclass(frozen=True)
class ContextVectors:
    """A matrix of word vectors, and the row in it of each word of one corpus (-1 for none)."""

    matrix: np.ndarray
    rows: np.ndarray

    @classmethod
    def matching(cls, corpus: Corpus, vectors: Vectors) -> "ContextVectors":
        rows = rows_for_text(vectors, corpus.words)
        # A zero vector says nothing, and must not make an empty context look like an observation.
        rows[vectors.norms[rows] == 0] = -1
        return cls(vectors.matrix, rows)

    def coverage(self, corpus: Corpus) -> float:
        """The share of that corpus's tokens that have a vector."""
        return float(corpus.counts[self.rows >= 0].sum() / max(corpus.n_tokens, 1))

    def pool(
        self, ids: np.ndarray, windows: Windows, slots: np.ndarray, n_slots: int, pooling: Pooling
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each slot's total of its windows' means or sums, and each window's known words."""
        totals = np.zeros((n_slots, self.matrix.shape[1]))
        known = np.empty(len(windows), np.int64)
        edges = (windows.low, windows.start, windows.stop, windows.high)
        arrays = (ids, self.rows, self.matrix, *edges, np.asarray(slots, np.int64))
        inputs = (read_only(np.ascontiguousarray(array)) for array in arrays)
        found = np.zeros((windows.high - windows.low).max(initial=0) + _AT_ONCE, np.uint32)
        _pool(*inputs, pooling == "mean", totals, known, found)
        return totals, known

    def averages(
        self, ids: np.ndarray, windows: Windows, slots: np.ndarray, n_slots: int, pooling: Pooling
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each slot's total over its contexts, and what divides it into an average context.

        That is the number of known context words for mean pooling, and of windows for sums.
        """
        totals, known = self.pool(ids, windows, slots, n_slots, "sum")
        counted = known if pooling == "mean" else np.ones(len(known))
        return totals, np.bincount(slots, counted, n_slots) * totals.any(axis=1)


def pool_each(
    context: ContextVectors, ids: np.ndarray, windows: Windows, pooling: Pooling
) -> tuple[np.ndarray, np.ndarray]:
    """A float32 row for each window that holds a known word, and which windows those are."""
    matrix = np.empty((len(windows), context.matrix.shape[1]), np.float32)

    def pool_batch(start: int) -> tuple[np.ndarray, np.ndarray]:
        batch = windows[start : start + _USES_A_BATCH]
        totals, known = context.pool(ids, batch, np.arange(len(batch)), len(batch), pooling)
        return totals.astype(np.float32), known > 0

    starts, has_context, filled = range(0, len(windows), _USES_A_BATCH), [np.empty(0, bool)], 0
    for rows, known in run_jobs(pool_batch, starts, threads=None if len(starts) > 1 else 1):
        count = int(known.sum())
        matrix[filled : filled + count] = rows if count == len(rows) else rows[known]
        has_context.append(known)
        filled += count
    return matrix[:filled], np.concatenate(has_context)


@kernel(fastmath={"contract"})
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
    known: np.ndarray,
    found: np.ndarray,
) -> None:
    for i in range(len(start)):
        if i % _AHEAD == 0:
            # One word's uses lie far apart, and waiting for each one's ids would take most of the
            # time. Reading many at once overlaps the waits; the values are overwritten below.
            for later in range(i, min(i + _AHEAD, len(start))):
                if low[later] < high[later]:
                    known[later] = ids[low[later]] + ids[high[later] - 1]
        count = 0
        for position in range(low[i], high[i]):
            word = ids[position]
            row = rows[word] if word >= 0 and not start[i] <= position < stop[i] else -1
            found[count] = max(row, 0)
            count += row >= 0
        known[i] = count
        scale, slot = 1.0 / count if average and count else 1.0, np.uint64(slots[i])
        # Six rows are summed in float32 registers, and only their sum goes to the float64 total.
        # Those past `count` are left from earlier windows, and get no weight.
        for first in range(0, count, _AT_ONCE):
            a, b, c = found[first], found[first + 1], found[first + 2]
            d, e, f = found[first + 3], found[first + 4], found[first + 5]
            left = count - first
            has_b, has_c, has_d = np.float32(left > 1), np.float32(left > 2), np.float32(left > 3)
            has_e, has_f = np.float32(left > 4), np.float32(left > 5)
            for k in range(matrix.shape[1]):
                three = matrix[a, k] + has_b * matrix[b, k] + has_c * matrix[c, k]
                six = three + has_d * matrix[d, k] + has_e * matrix[e, k] + has_f * matrix[f, k]
                totals[slot, k] += scale * six
