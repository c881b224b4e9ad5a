"""The unit of analysis: one cluster at one combination of covariates."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from connote.runtime.jit import kernel

Weighting = Literal["unit", "use", "cluster"]


class Outcomes(NamedTuple):
    """Unit u's vector is the sum of `matrix[rows[edges[u]:edges[u + 1]]]`, over `sizes[u]`.

    With `n_replicates`, a vector is that many encoders' vectors end to end.
    """

    matrix: np.ndarray
    rows: np.ndarray
    edges: np.ndarray
    sizes: np.ndarray
    n_replicates: int = 1

    @classmethod
    def of_means(cls, means: np.ndarray, n_replicates: int = 1) -> "Outcomes":
        """One row a unit."""
        edges = np.arange(len(means) + 1)
        return cls(means, edges[:-1], edges, np.ones(len(means)), n_replicates)


def combined_codes(columns: Iterable[np.ndarray]) -> np.ndarray:
    """One integer for each row that sorts and compares as the row's non-negative codes do."""
    key, *rest = columns
    key = key.astype(np.int64)
    for codes in rest:
        size = int(codes.max(initial=0)) + 1
        if int(key.max(initial=0)) * size >= 2**62:
            key = np.unique(key, return_inverse=True)[1]
        key = key * size + codes
    return key


@kernel()
def compacted(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse, in linear time for small non-negative codes."""
    largest = -1
    for code in codes:
        assert code >= 0
        largest = max(largest, code)
    place, n_present = np.zeros(largest + 1, np.int64), 0
    for code in codes:
        place[code] = 1
    present = np.empty(min(len(place), len(codes)) + 1, np.int64)
    for code in range(len(place)):
        present[n_present] = code
        n_present, place[code] = n_present + place[code], n_present
    inverse = np.empty(len(codes), np.int64)
    for i, code in enumerate(codes):
        inverse[i] = place[code]
    return present[:n_present], inverse


def is_constant_within(values: np.ndarray, groups: np.ndarray) -> bool:
    """Whether rows of one group, a small non-negative code, all have the same value."""
    value_of_group = np.empty((groups.max() + 1, *values.shape[1:]), values.dtype)
    value_of_group[groups] = values
    return bool((value_of_group[groups] == values).all())


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))


class Units:
    """Some rows of a matrix, gathered into units and ordered by cluster.

    Attributes:
        first: One matrix row from each unit, to look its covariates up by.
        sizes: The number of rows in each unit.
        clusters: Each unit's cluster code.
    """

    def __init__(self, rows: np.ndarray, clusters: np.ndarray, *covariates: np.ndarray) -> None:
        """`clusters` and `covariates` hold a code for every row of the matrix, used or not."""
        key = combined_codes(codes[rows] for codes in (clusters, *covariates))
        order = np.argsort(key, kind="stable")
        self.rows = rows[order]
        self._edges = np.append(run_starts(key[order]), len(rows))
        self.sizes = np.diff(self._edges)
        self.first = self.rows[self._edges[:-1]]
        self.clusters = clusters[self.first]

    def __len__(self) -> int:
        return len(self.first)

    def of_rows(self, n_rows: int) -> np.ndarray:
        """Each row's unit, or -1 if it is in none."""
        unit = np.full(n_rows, -1)
        unit[self.rows] = np.repeat(np.arange(len(self)), self.sizes)
        return unit

    def outcomes(
        self, matrix: np.ndarray, counts: np.ndarray | None = None, n_replicates: int = 1
    ) -> Outcomes:
        """The units' means. With `counts`, each row of the matrix is a total of so many vectors."""
        sizes = self.sizes
        if counts is not None:
            sizes = np.add.reduceat(counts[self.rows], self._edges[:-1])
        return Outcomes(matrix, self.rows, self._edges, sizes.astype(float), n_replicates)
