"""The vectors of the sampled words that have been encoded so far, so that none is encoded twice."""

from dataclasses import dataclass, field

import numpy as np

from connote.stats.sums import group_sums

_ROWS_AT_ONCE = 4_096
_LARGEST = float(np.finfo(np.float16).max)


@dataclass
class Store:
    """Parts that each hold rising positions and a float16 row for each. Zeros mean no vector."""

    dim: int
    parts: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)

    def lacking(self, positions: np.ndarray) -> np.ndarray:
        """Those of these positions that are not here, rising and once each."""
        positions = np.unique(positions)
        for held, _ in self.parts:
            positions = positions[_rows_in(held, positions) < 0]
        return positions

    def sums(self, positions: np.ndarray, groups: np.ndarray, n: int) -> tuple[np.ndarray, ...]:
        """For each of `n` groups, the total of its positions' vectors, and how many have one."""
        totals, sizes = np.zeros((n, self.dim)), np.zeros(n)
        for held, matrix in self.parts:
            rows = _rows_in(held, positions)
            here = np.flatnonzero(rows >= 0)
            for first in range(0, len(here), _ROWS_AT_ONCE):
                some = here[first : first + _ROWS_AT_ONCE]
                vectors = matrix[rows[some]].astype(np.float32)
                present, slots = np.unique(groups[some], return_inverse=True)
                ones = np.ones(len(some))
                totals[present] += group_sums(ones, vectors, slots, len(present))
                sizes[present] += np.bincount(slots, vectors.any(axis=1))
        return totals, sizes


def halved(vectors: np.ndarray) -> np.ndarray:
    return np.clip(vectors, -_LARGEST, _LARGEST).astype(np.float16)


def _rows_in(held: np.ndarray, positions: np.ndarray) -> np.ndarray:
    rows = held.searchsorted(positions)
    return np.where(held.take(rows, mode="clip") == positions, rows, -1)
