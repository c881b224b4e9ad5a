"""The one least-squares core: vector outcomes, clustered errors, any linear estimate."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from connote.runtime.parallel import lazy
from connote.stats import ways
from connote.stats.cluster_rows import SATURATED, ClusterRows
from connote.stats.design import Design
from connote.stats.influence import FittedEstimate, Influence
from connote.stats.rotation import level_means
from connote.stats.units import Outcomes, is_constant_within

Vcov = Literal["CR2", "CR1"]
_LONE_SHARE = 1e-12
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
        self.rows = self._rows(design.clusters)
        self.solution = self.rows.basis.T @ self.rows.residuals
        self.rows.subtract(self.solution)

    @lazy
    def is_exact(self) -> bool:
        """Whether the residuals are no more than the rounding of float32 outcomes."""
        squares = np.vdot(self.rows.residuals, self.rows.residuals)
        return bool(squares <= 1e-13 * np.vdot(self.solution, self.solution))

    def estimate(
        self, contrast: np.ndarray, *, two_way: bool = False, lone_share: float = _LONE_SHARE
    ) -> FittedEstimate:
        """One linear function of the fit: a coefficient, a group's mean or a prediction.

        Args:
            two_way: Cluster by period too, unless the estimate rests on one period.
            lone_share: So much of its variance may come from rows whose noise cannot be seen.
        """
        return self._estimate(contrast, lambda rows: rows.basis @ contrast, two_way, lone_share)

    def combination(self, weights: np.ndarray, two_way: bool) -> FittedEstimate:
        """A weighted sum of the coefficients. In a wide design, these share most of their work."""
        used = weights.nonzero()[0]
        contrast = weights[used] @ self.design.coefficients[used]
        return self._estimate(contrast, lambda rows: weights[used] @ rows.influences[used], two_way)

    def combinations(self, weights: np.ndarray, two_way: bool) -> list[FittedEstimate] | None:
        """One for each row of weights, by period only if all can be. None if some cannot be had."""
        if not self.design.is_estimable(weights).all():
            return None
        estimates = [self.combination(each, two_way) for each in weights]
        if two_way and not all(estimate.is_two_way for estimate in estimates):
            return self.combinations(weights, two_way=False)
        return estimates

    def _estimate(
        self,
        contrast: np.ndarray,
        influence_of: Callable[[ClusterRows], np.ndarray],
        two_way: bool,
        lone_share: float = _LONE_SHARE,
    ) -> FittedEstimate:
        by_way = [Influence(self.rows, influence_of(self.rows))]
        if two_way and self.periods is not None:
            by_period = Influence(self._period_rows, influence_of(self._period_rows))
            if by_period.unseen_share <= _PERIOD_LONE_SHARE:
                by_way += [by_period, Influence(self._cell_rows, influence_of(self._cell_rows))]
        value, n_replicates = contrast @ self.solution, self.outcomes.n_replicates
        return FittedEstimate(value, contrast, by_way, lone_share, n_replicates)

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

    @lazy
    def effect_offsets(self) -> np.ndarray:
        """How far each level of the absorbed effect lies from the mean."""
        design = self.design
        assert design.absorbed is not None
        means, totals = level_means(self.outcomes, design.weights, design.absorbed)
        return means - totals @ means / totals.sum()

    def _rows(self, codes: np.ndarray, saturated: float = SATURATED) -> ClusterRows:
        levels = self.design.absorbed
        # A nested effect is orthogonal to the covariates in each cluster, and so can be ignored.
        is_crossed = levels is not None and not is_constant_within(codes, levels)
        offsets = self.effect_offsets if is_crossed else None
        return ClusterRows(self.design, self.outcomes, codes, offsets, self.counts, saturated)

    @lazy
    def _period_rows(self) -> ClusterRows:
        assert self.periods is not None
        rows = self._rows(ways.period_codes(self.periods), _PERIOD_SATURATED)
        return rows.subtract(self.solution)

    @lazy
    def _cell_rows(self) -> ClusterRows:
        assert self.periods is not None
        rows = self._rows(ways.cell_codes(self.design.clusters, self.periods))
        return rows.subtract(self.solution)
