"""The unit of analysis: one cluster at one combination of covariates."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from connote.stats.sums import run_means

Weighting = Literal["unit", "use", "cluster"]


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


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))


def unit_weights(sizes: np.ndarray, cluster_sizes: np.ndarray, weighting: Weighting) -> np.ndarray:
    """Weights that count each unit, each use or each whole cluster equally.

    `sizes` counts each unit's uses, and `cluster_sizes` those of the cluster that it is in.
    """
    return sizes / {"unit": sizes, "use": 1, "cluster": cluster_sizes}[weighting]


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
        self._starts = run_starts(key[order])
        self.sizes = np.diff(self._starts, append=len(rows))
        self.first = self.rows[self._starts]
        self.clusters = clusters[self.first]

    def __len__(self) -> int:
        return len(self.first)

    def means(self, matrix: np.ndarray, units: np.ndarray) -> np.ndarray:
        starts = self._starts[units]
        return run_means(matrix, self.rows, starts, starts + self.sizes[units])
