"""A fit's design and residuals under one clustering."""

import numpy as np

from connote.runtime.parallel import lazy
from connote.stats.design import Design
from connote.stats.rotation import Rotation
from connote.stats.units import Outcomes

SATURATED = 1 - 1e-9
_ROWS_A_BATCH = 2_048


class ClusterRows:
    """A fit under one clustering, rotated so that every power of (I - H_gg) is a number a row.

    Attributes:
        basis, residuals: The rotated rows of the design and of the residuals.
        cluster: Each row's cluster, as a place in `codes`.
        basis_leverage: The part of `leverage` that is not the absorbed effect's.
        inflation: 1 / (1 - leverage), or 0 for a row that the design fits exactly.
        adjustment: The factor that makes a row's score unbiased: CR2's, or CR1's.
        cluster_sizes: Under CR1, each cluster's observations.
        is_rough: Whether an absorbed effect that cuts across clusters leaves some leverage too
            uncertain to go on.
    """

    def __init__(
        self,
        design: Design,
        outcomes: Outcomes,
        codes: np.ndarray,
        offsets: np.ndarray | None,
        counts: np.ndarray | None,
        saturated: float,
    ) -> None:
        """`offsets` are those of an absorbed effect that cuts across clusters. `counts`, each
        unit's observations, asks for CR1."""
        rotation = Rotation(design.basis, codes)
        self.codes, self.cluster, self.basis = rotation.codes, rotation.cluster, rotation.basis
        self.leverage = self.basis_leverage = rotation.leverage
        self.residuals = rotation.apply(outcomes, design.root_weights, design.absorbed, offsets)
        self._coefficients, n_columns, self.is_rough = design.coefficients, len(design.mean), False
        if offsets is not None:
            assert design.absorbed is not None
            of_effect = rotation.leverage_of_effect(design.absorbed, design.weights)
            of_covariates = self.leverage - self.basis[:, 0] ** 2
            self.leverage = of_effect + of_covariates
            self.is_rough = bool((of_covariates > (1 - of_effect) / 2 + 1e-9).any())
            n_columns += len(offsets) - 1

        self.inflation = inflation(self.leverage, saturated)
        self.adjustment, self.cluster_sizes = np.sqrt(self.inflation), None
        if counts is not None:
            self.cluster_sizes = np.bincount(self.codes.searchsorted(codes), counts)
            factor = cr1_factor(len(self.codes), counts.sum(), n_columns)
            self.adjustment = np.full(len(self.basis), np.sqrt(factor))

    def subtract(self, solution: np.ndarray) -> "ClusterRows":
        """Turn the rotated outcomes into residuals."""
        for start in range(0, len(self.basis), _ROWS_A_BATCH):
            rows = slice(start, start + _ROWS_A_BATCH)
            self.residuals[rows] -= self.basis[rows] @ solution
        return self

    @lazy
    def residual_products(self) -> np.ndarray:
        return self.residuals @ self.residuals.T

    @lazy
    def influences(self) -> np.ndarray:
        """Coefficients by rows: each row's weight in each coefficient."""
        return self._coefficients @ self.basis.T


def cr1_factor(
    n_clusters: int, n_observations: float | np.ndarray, n_columns: int | np.ndarray
) -> np.ndarray:
    """Stata's small-sample factor."""
    spare = np.maximum(n_observations - n_columns, 1)
    return n_clusters / max(n_clusters - 1, 1) * (n_observations - 1) / spare


def inflation(leverage: np.ndarray, saturated: float = SATURATED) -> np.ndarray:
    """The pseudo-inverse of 1 - leverage."""
    return (leverage < saturated) / (1 - np.minimum(leverage, saturated))
