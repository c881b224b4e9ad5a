"""Adding up the word vectors in context windows: the one loop behind every ALC vector."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from connote.model.contexts import Windows
from connote.runtime.jit import kernel
from connote.runtime.lanes import prefetch
from connote.text.corpus import Corpus
from connote.text.storage import read_only
from connote.vectors.vectors import Vectors

Pooling = Literal["mean", "sum"]
MAX_WINDOW = 10_000
_AT_ONCE = 6
_AHEAD = 8


@dataclass(frozen=True)
class ContextVectors:
    """A matrix of word vectors, and the row in it of each word of one corpus (-1 for none)."""

    matrix: np.ndarray
    rows: np.ndarray

    @classmethod
    def matching(cls, corpus: Corpus, vectors: Vectors) -> "ContextVectors":
        """A word without a vector takes its lower-case form's, so a cased corpus loses nothing."""
        rows = vectors.rows(corpus.words)
        unknown = np.flatnonzero(rows < 0)
        rows[unknown] = vectors.rows(corpus.words[word].lower() for word in unknown.tolist())
        # A zero vector says nothing, and must not make an empty context look like an observation.
        rows[vectors.norms[rows] == 0] = -1
        return cls(vectors.matrix, rows)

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


@kernel(fastmath={"contract"}, _nrt=False)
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
        # One word's uses lie far apart, so waiting for their ids would take most of the time.
        later = min(i + _AHEAD, len(start) - 1)
        prefetch(ids, low[later])
        prefetch(ids, high[later])
        count = 0
        for position in range(low[i], high[i]):
            word = ids[position]
            row = rows[word] if word >= 0 and not start[i] <= position < stop[i] else -1
            found[count] = max(row, 0)
            count += row >= 0
        known[i] = count
        scale = 1.0 / count if average and count else 1.0
        for first in range(0, count, _AT_ONCE):
            _add_six(matrix, found[first:], count - first, scale, totals[slots[i]])


@kernel(fastmath={"contract"}, inline="always")
def _add_six(
    matrix: np.ndarray, rows: np.ndarray, count: int, scale: float, total: np.ndarray
) -> None:
    """Rows are summed in float32 registers, and only their sum goes to the float64 total.

    Those past `count` are left from earlier windows, and get no weight.
    """
    a, b, c, d, e, f = rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]
    has_b, has_c, has_d = np.float32(count > 1), np.float32(count > 2), np.float32(count > 3)
    has_e, has_f = np.float32(count > 4), np.float32(count > 5)
    for k in range(matrix.shape[1]):
        three = matrix[a, k] + has_b * matrix[b, k] + has_c * matrix[c, k]
        six = three + has_d * matrix[d, k] + has_e * matrix[e, k] + has_f * matrix[f, k]
        total[k] += scale * six
