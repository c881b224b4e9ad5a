"""Adding up the word vectors in context windows: the one loop behind every ALC vector."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from connote.model.contexts import Windows
from connote.runtime.jit import kernel
from connote.text.corpus import Corpus
from connote.vectors.vectors import Vectors

Pooling = Literal["mean", "sum"]
MAX_WINDOW = 10_000
# float32 sums are twice as fast; handing them on this often keeps long documents exact enough.
_FLOAT32_RUN = 32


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
        inputs = map(_read_only, (ids, self.rows, self.matrix, *edges, np.asarray(slots, np.int64)))
        _pool(*inputs, pooling == "mean", totals, known)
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


def _read_only(array: np.ndarray) -> np.ndarray:
    """One array type for the kernel, whatever came, so that it compiles once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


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
    known: np.ndarray,
) -> None:
    dim = matrix.shape[1]
    run = np.zeros(dim, np.float32)
    for i in range(len(start)):
        count = 0
        for position in range(low[i], high[i]):
            if not start[i] <= position < stop[i] and ids[position] >= 0:
                count += rows[ids[position]] >= 0
        known[i] = count
        scale = 1.0 / count if average and count else 1.0
        added = 0
        for position in range(low[i], high[i]):
            if start[i] <= position < stop[i] or ids[position] < 0 or rows[ids[position]] < 0:
                continue
            row = rows[ids[position]]
            for d in range(dim):
                run[d] += matrix[row, d]
            added += 1
            if added == count or added % _FLOAT32_RUN == 0:
                slot = slots[i]
                for d in range(dim):
                    totals[slot, d] += scale * run[d]
                    run[d] = 0
