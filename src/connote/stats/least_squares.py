"""The one least-squares core: vector outcomes, clustered errors, any linear estimate."""

from functools import cached_property
from typing import Literal

import numpy as np

from connote.stats import ways
from connote.stats.design import Design
from connote.stats.estimates import Estimate
from connote.stats.rotation import Rotation, level_means
from connote.stats.sums import group_sums, row_dots
from connote.stats.units import Outcomes, is_constant_within

Vcov = Literal["CR2", "CR1"]
SATURATED = 1 - 1e-9
_ROWS_A_BATCH = 2_048
# A period that gives nearly all of some part of an estimate cannot show how periods vary.
_PERIOD_SATURATED = 0.9
_PERIOD_LONE_SHARE = 0.05


class LeastSquares:
    """A fit. Its residuals are kept by cluster and, once an estimate asks, by period and cell."""

    def __init__(
        self,
        design: Design,
        outcomes: Outcomes,
        periods: np.ndarray | None = None,
        counts: np.ndarray | None = None,
    ) -> None:
        """`periods` holds each unit's second cluster. CR2 is the default; passing `counts`, each
        unit's observations, asks for CR1."""
        self.design, self.outcomes, self.periods, self.counts = design, outcomes, periods, counts
        self.rows = ClusterRows(self, design.clusters)
        self.solution = self.rows.basis.T @ self.rows.residuals
        self.rows.subtract(self.solution)

    @property
    def is_exact(self) -> bool:
        """Whether the residuals are no more than the rounding of float32 outcomes."""
        squares = np.vdot(self.rows.residuals, self.rows.residuals)
        return bool(squares <= 1e-13 * np.vdot(self.solution, self.solution))

    def estimate(
        self, contrast: np.ndarray, *, two_way: bool = False, lone_share: float = 1e-12
    ) -> "FittedEstimate":
        """One linear function of the fit: a coefficient, a group's mean or a prediction.

        Args:
            two_way: Cluster by period too, unless the estimate rests on one period.
            lone_share: So much of its variance may come from rows whose noise cannot be seen.
        """
        parts = [_Influence(self.rows, contrast)]
        if two_way and self.periods is not None:
            by_period = _Influence(self._period_rows, contrast)
            if by_period.unseen_share <= _PERIOD_LONE_SHARE:
                parts += [by_period, _Influence(self._cell_rows, contrast)]
        estimate = FittedEstimate(contrast @ self.solution, parts, lone_share)
        estimate.n_replicates = self.outcomes.n_replicates
        return estimate

    def estimates(self, contrasts: np.ndarray, two_way: bool) -> list[Estimate]:
        """Several estimates that are clustered alike: by period only if they all can be."""
        estimates: list[Estimate] = [self.estimate(each, two_way=two_way) for each in contrasts]
        if two_way and not all(estimate.is_two_way for estimate in estimates):
            return self.estimates(contrasts, two_way=False)
        return estimates

    def testable(self, contrasts: np.ndarray) -> np.ndarray:
        """Orthonormal contrasts that span these, less any direction that rests on one cluster.

        A joint test of them does not depend on a factor's reference level.
        """
        directions = np.linalg.qr(contrasts.T)[0]
        alone = self.rows.basis[self.rows.inflation == 0] @ directions
        if len(alone) == 0:
            return directions.T
        shares, rotation = np.linalg.eigh(alone.T @ alone)
        return (directions @ rotation[:, shares < 1e-12]).T

    @cached_property
    def effect_offsets(self) -> np.ndarray:
        """How far each level of the absorbed effect lies from the mean."""
        design = self.design
        assert design.absorbed is not None
        means = level_means(self.outcomes, design.weights, design.absorbed)
        return means - np.average(means, 0, np.bincount(design.absorbed, design.weights))

    @cached_property
    def _period_rows(self) -> "ClusterRows":
        assert self.periods is not None
        rows = ClusterRows(self, ways.period_codes(self.periods), _PERIOD_SATURATED)
        return rows.subtract(self.solution)

    @cached_property
    def _cell_rows(self) -> "ClusterRows":
        assert self.periods is not None
        rows = ClusterRows(self, ways.cell_codes(self.design.clusters, self.periods))
        return rows.subtract(self.solution)


class ClusterRows:
    """A fit under one clustering, rotated so that every power of (I - H_gg) is a number a row.

    Attributes:
        basis, residuals: The rotated rows of the design and of the residuals.
        cluster: Each row's cluster, as a place in `codes`.
        inflation: 1 / (1 - leverage), or 0 for a row that the design fits exactly.
        adjustment: The factor that makes a row's score unbiased: CR2's, or CR1's.
        cluster_sizes: Under CR1, each cluster's observations.
        is_rough: Whether an absorbed effect that cuts across clusters leaves some leverage too
            uncertain to go on.
    """

    def __init__(self, fit: LeastSquares, codes: np.ndarray, saturated: float = SATURATED) -> None:
        design, levels = fit.design, fit.design.absorbed
        rotation = Rotation(design.basis, codes)
        self.codes, self.cluster = rotation.codes, rotation.cluster
        self.basis = rotation.apply(Outcomes.of_means(design.basis), np.ones(len(codes)))
        self.leverage, self.is_rough = row_dots(self.basis, self.basis), False
        n_columns = self.basis.shape[1]
        # A nested effect is orthogonal to the covariates in each cluster, and so can be ignored.
        if levels is None or is_constant_within(codes, levels):
            self.residuals = rotation.apply(fit.outcomes, design.root_weights)
        else:
            offsets = fit.effect_offsets
            self.residuals = rotation.apply(fit.outcomes, design.root_weights, levels, offsets)
            of_effect = rotation.leverage_of_effect(levels, design.weights)
            of_covariates = self.leverage - self.basis[:, 0] ** 2
            self.leverage = of_effect + of_covariates
            self.is_rough = bool(np.any(of_covariates > (1 - of_effect) / 2 + 1e-9))
            n_columns += len(offsets) - 1

        self.inflation = inflation(self.leverage, saturated)
        self.adjustment, self.cluster_sizes = np.sqrt(self.inflation), None
        if fit.counts is not None:
            self.cluster_sizes = np.bincount(self.codes.searchsorted(codes), fit.counts)
            factor = cr1_factor(len(self.codes), fit.counts.sum(), n_columns)
            self.adjustment = np.full(len(self.basis), np.sqrt(factor))

    def subtract(self, solution: np.ndarray) -> "ClusterRows":
        """Turn the rotated outcomes into residuals."""
        for start in range(0, len(self.basis), _ROWS_A_BATCH):
            rows = slice(start, start + _ROWS_A_BATCH)
            self.residuals[rows] -= self.basis[rows] @ solution
        return self

    @cached_property
    def residual_products(self) -> np.ndarray:
        return self.residuals @ self.residuals.T

    def by_cluster(self, weights: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        """Each cluster's sum of `weights[i] * matrix[i]` over its rows."""
        return group_sums(weights, matrix, self.cluster, len(self.codes))


class _Influence:
    """Each row's `weights` in an estimate, under one clustering."""

    def __init__(self, rows: ClusterRows, contrast: np.ndarray) -> None:
        self.rows, self.weights = rows, rows.basis @ contrast
        # A factor's level rests on few rows. Making the rest exactly zero lets sums skip them.
        sizes = np.abs(self.weights)
        self.weights[sizes < 1e-12 * sizes.max()] = 0
        alone = self.weights[rows.inflation == 0]
        self.unseen_share = alone @ alone / (self.weights @ self.weights)

    def scores(self) -> np.ndarray:
        return self.rows.by_cluster(self.weights * self.rows.adjustment, self.rows.residuals)

    def shifts(self) -> np.ndarray:
        return self.rows.by_cluster(self.weights * self.rows.inflation, self.rows.residuals)

    def overlap(self) -> np.ndarray:
        return self.rows.by_cluster(self.weights, self.rows.basis)

    def variances(self) -> np.ndarray:
        return np.bincount(self.rows.cluster, self.weights**2)

    def gains(self) -> np.ndarray:
        return np.bincount(self.rows.cluster, self.weights**2 * self.rows.inflation)

    def satterthwaite_df(self) -> float:
        rows = self.rows
        adjusted = self.weights * np.sqrt(rows.inflation)
        overlap = rows.by_cluster(adjusted, rows.basis)
        own = row_dots(overlap, overlap)
        diagonal = np.bincount(rows.cluster, self.weights**2 * (rows.inflation > 0))
        gram = overlap.T @ overlap if len(overlap) > overlap.shape[1] else overlap @ overlap.T
        return float(diagonal.sum() ** 2 / (diagonal @ diagonal + np.vdot(gram, gram) - own @ own))


class FittedEstimate(Estimate):
    """An estimate from one fit.

    Attributes:
        rows, influence: The fit's rows by cluster, and each one's weight in the estimate.
    """

    def __init__(self, value: np.ndarray, parts: list[_Influence], lone_share: float) -> None:
        self.value, self._parts = value, parts
        self.rows, self.influence = parts[0].rows, parts[0].weights
        self.clusters = np.concatenate([part.rows.codes for part in parts])
        self.rests_on_one_cluster = bool(parts[0].unseen_share > lone_share)

    def satterthwaite_df(self) -> float:
        """Of the clusters or the periods, whichever has fewer."""
        return min(self.satterthwaite_dfs())

    def satterthwaite_dfs(self) -> list[float]:
        return [part.satterthwaite_df() for part in self._parts[: ways.CELL]]

    def _array(self, name: str) -> np.ndarray:
        arrays = [getattr(part, name)() for part in self._parts]
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def cr1_factor(
    n_clusters: int, n_observations: float | np.ndarray, n_columns: int | np.ndarray
) -> np.ndarray:
    """Stata's small-sample factor."""
    spare = np.maximum(n_observations - n_columns, 1)
    return n_clusters / max(n_clusters - 1, 1) * (n_observations - 1) / spare


def inflation(leverage: np.ndarray, saturated: float = SATURATED) -> np.ndarray:
    """The pseudo-inverse of 1 - leverage."""
    return np.divide(1, 1 - leverage, out=np.zeros(len(leverage)), where=leverage < saturated)
