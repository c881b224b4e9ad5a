"""The one least-squares core: vector outcomes, clustered errors, any linear estimate."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal

import numpy as np

from connote.stats.design import Design
from connote.stats.sums import row_dots, weighted_sums
from connote.stats.units import run_starts

Vcov = Literal["CR2", "CR1"]
Outcomes = Callable[[np.ndarray], np.ndarray]
"""Gives the float64 vectors of the units that it is asked for."""
_SATURATED = 1 - 1e-9
_UNITS_A_BATCH = 8_192


class LeastSquares:
    """A fit, kept as rows whose hat matrix is diagonal inside every cluster.

    Each cluster's units are rotated onto the singular vectors of its part of the design. That
    leaves it at most one row a column, and turns every power of (I - H_gg) into a number a row.

    Attributes:
        basis, residuals: The rotated rows of the design and of the residuals.
        cluster: Each row's cluster, numbered from 0.
        cluster_codes: The caller's code for each of those numbers.
        inflation: 1 / (1 - leverage), or 0 for a row that the design fits exactly.
        adjustment: The factor that makes a row's score unbiased: CR2's, or CR1's.
    """

    def __init__(
        self,
        design: Design,
        outcomes: Outcomes,
        cluster_sizes: np.ndarray | None = None,
    ) -> None:
        """CR2 is the default. Passing `cluster_sizes`, each one's observations, asks for CR1."""
        self.design, self.cluster_sizes = design, cluster_sizes
        starts = run_starts(design.clusters)
        self.cluster_codes = design.clusters[starts]
        self.n_clusters = len(starts)
        self._fill_rows(starts, outcomes)

        self.solution = self.basis.T @ self.residuals
        for start in range(0, len(self.basis), _UNITS_A_BATCH):
            rows = slice(start, start + _UNITS_A_BATCH)
            self.residuals[rows] -= self.basis[rows] @ self.solution

        self.leverage = row_dots(self.basis, self.basis)
        self.inflation = inflation(self.leverage)
        if cluster_sizes is None:
            self.adjustment = np.sqrt(self.inflation)
        else:
            factor = cr1_factor(self.n_clusters, cluster_sizes.sum(), self.basis.shape[1])
            self.adjustment = np.full(len(self.basis), np.sqrt(factor))

    def _fill_rows(self, starts: np.ndarray, outcomes: Outcomes) -> None:
        design, width = self.design, self.design.basis.shape[1]
        sizes = np.diff(starts, append=len(design.clusters))
        ranks = np.minimum(sizes, width)
        first_row = np.cumsum(ranks) - ranks
        self.cluster = np.repeat(np.arange(len(starts)), ranks)
        self.basis = np.empty((len(self.cluster), width))
        self.residuals = np.empty((len(self.cluster), outcomes(starts[:1]).shape[1]))
        for size, clusters in _batches_of_equal_size(sizes):
            units = starts[clusters, None] + np.arange(size)
            basis, roots = design.basis[units], design.root_weights[units, None]
            values = outcomes(units.ravel()).reshape(*units.shape, -1)
            if size == 1:
                values = values * roots
            else:
                left, singular, right = np.linalg.svd(basis, full_matrices=False)
                basis, values = singular[..., None] * right, (left * roots).mT @ values
            rows = first_row[clusters, None] + np.arange(basis.shape[1])
            self.basis[rows], self.residuals[rows] = basis, values

    @property
    def is_exact(self) -> bool:
        """Whether the residuals are no more than the rounding of float32 outcomes."""
        squares = np.vdot(self.residuals, self.residuals)
        return bool(squares <= 1e-13 * np.vdot(self.solution, self.solution))

    def by_cluster(self, weights: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        """Each cluster's sum of `weights[i] * matrix[i]` over its rows."""
        return weighted_sums(weights[:, None], matrix, self.cluster, self.n_clusters)[:, 0]

    def estimate(self, contrast: np.ndarray, lone_share: float = 1e-12) -> "Estimate":
        """Up to `lone_share` of its variance may come from rows whose noise cannot be seen."""
        return Estimate(self, contrast, lone_share)


class Estimate:
    """One linear function of a fit: a coefficient, a group's mean or a prediction.

    Attributes:
        value: The estimated vector.
        influence: Each row's weight in it.
    """

    def __init__(self, fit: LeastSquares, contrast: np.ndarray, lone_share: float) -> None:
        self.fit, self._lone_share = fit, lone_share
        self.value = contrast @ fit.solution
        self.influence = fit.basis @ contrast

    @cached_property
    def rests_on_one_cluster(self) -> bool:
        """Whether some cluster is the only source of part of it, so that its noise is unknown."""
        alone = self.influence[self.fit.inflation == 0]
        return bool(alone @ alone > self._lone_share * (self.influence @ self.influence))

    @cached_property
    def scores(self) -> np.ndarray:
        """One vector a cluster; the sum of their outer products estimates the variance V."""
        return self.fit.by_cluster(self.influence * self.fit.adjustment, self.fit.residuals)

    @cached_property
    def noise(self) -> float:
        """tr V: how much noise adds to the squared length."""
        return np.nan if self.rests_on_one_cluster else float(np.vdot(self.scores, self.scores))

    @cached_property
    def shifts(self) -> np.ndarray:
        """What the value loses when each cluster is deleted."""
        return self.fit.by_cluster(self.influence * self.fit.inflation, self.fit.residuals)

    @cached_property
    def cluster_variances(self) -> np.ndarray:
        """Each cluster's part of the variance, were all units equally noisy and independent."""
        return np.bincount(self.fit.cluster, self.influence**2)

    def satterthwaite_df(self) -> float:
        fit = self.fit
        adjusted = self.influence * np.sqrt(fit.inflation)
        overlap = fit.by_cluster(adjusted, fit.basis)
        own = row_dots(overlap, overlap)
        diagonal = np.bincount(fit.cluster, adjusted**2) - own
        off_diagonal = np.sum((overlap.T @ overlap) ** 2) - own @ own
        return float(diagonal.sum() ** 2 / (diagonal @ diagonal + off_diagonal))


def inflation(leverage: np.ndarray) -> np.ndarray:
    """The pseudo-inverse of 1 - leverage."""
    return np.divide(1, 1 - leverage, out=np.zeros_like(leverage), where=leverage < _SATURATED)


def cr1_factor(
    n_clusters: int, n_observations: int | np.ndarray, n_columns: int | np.ndarray
) -> np.ndarray:
    """Stata's small-sample factor."""
    spare = np.maximum(n_observations - n_columns, 1)
    return n_clusters / max(n_clusters - 1, 1) * (n_observations - 1) / spare


def _batches_of_equal_size(sizes: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(sizes, kind="stable")
    for clusters in np.split(order, run_starts(sizes[order])[1:]):
        size = int(sizes[clusters[0]])
        step = max(1, _UNITS_A_BATCH // size)
        for start in range(0, len(clusters), step):
            yield size, clusters[start : start + step]
