"""An estimate from one fit, as each row's weight in it."""

from typing import Any

import numpy as np

from connote.runtime.jit import kernel
from connote.stats import ways
from connote.stats.cluster_rows import ClusterRows
from connote.stats.estimates import Estimate
from connote.stats.sums import add_to_groups, group_sums, row_dots, side_by_side


class Influence:
    """Each row's `weights` in an estimate, under one clustering.

    Attributes:
        variances: Each cluster's sum of squared weights.
        unseen_share: The share of those that lies in rows whose noise cannot be seen.
        memo: What the tests of the estimate and of its own part have in common.
    """

    def __init__(self, rows: ClusterRows, weights: np.ndarray) -> None:
        self.rows, self.weights, self.variances = rows, weights, np.zeros(len(rows.codes))
        self.unseen_share = _add_squares(weights, rows.inflation, rows.cluster, self.variances)
        self.memo: dict[bytes, Any] = {}

    @property
    def gains(self) -> np.ndarray:
        return np.bincount(self.rows.cluster, self.weights**2 * self.rows.inflation)

    def satterthwaite_df(self) -> float:
        rows, places = self.rows, counted_places(self.variances)
        adjusted = self.weights * np.sqrt(rows.inflation)
        overlap = group_sums(adjusted, rows.basis, places[rows.cluster], places[-1] + 1)
        own = row_dots(overlap, overlap)
        diagonal = np.bincount(rows.cluster, self.weights**2 * (rows.inflation > 0))
        gram = overlap.T @ overlap if len(overlap) > overlap.shape[1] else overlap @ overlap.T
        return float(diagonal.sum() ** 2 / (diagonal @ diagonal + np.vdot(gram, gram) - own @ own))


class FittedEstimate(Estimate):
    """An estimate from one fit.

    Attributes:
        contrast: What it is, in the design's basis.
        by_way: Its influence under each way of clustering.
    """

    def __init__(
        self,
        value: np.ndarray,
        contrast: np.ndarray,
        by_way: list[Influence],
        lone_share: float,
        n_replicates: int,
    ) -> None:
        super().__init__(value, side_by_side([each.rows.codes for each in by_way]), n_replicates)
        self.contrast, self.by_way = contrast, by_way
        self.rests_on_one_cluster = by_way[ways.CLUSTER].unseen_share > lone_share

    def satterthwaite_df(self) -> float:
        """Of the clusters or the periods, whichever has fewer."""
        return min(self.satterthwaite_dfs())

    def satterthwaite_dfs(self) -> list[float]:
        return [each.satterthwaite_df() for each in self.by_way[: ways.CELL]]

    def _array(self, name: str) -> np.ndarray:
        if name in ("variances", "gains"):
            return side_by_side([getattr(each, name) for each in self.by_way])
        sums = np.zeros((len(self.clusters), len(self.value)))
        for influence, own in zip(self.by_way, self.way_rows, strict=True):
            rows = influence.rows
            weights = influence.weights * (rows.adjustment if name == "scores" else rows.inflation)
            add_to_groups(weights, rows.residuals, rows.cluster, sums[own])
        return sums


def counted_places(variances: np.ndarray) -> np.ndarray:
    """Each cluster's place among those with any influence. The others add nothing to theirs."""
    return np.maximum(np.cumsum(variances > 0) - 1, 0)


@kernel()
def _add_squares(
    weights: np.ndarray, inflation: np.ndarray, cluster: np.ndarray, variances: np.ndarray
) -> float:
    """Fill in `variances`, and give the unseen share."""
    largest = unseen = total = 0.0
    for weight in weights:
        largest = max(largest, abs(weight))
    for i in range(len(weights)):
        # A factor's level rests on few rows. Making the rest exactly zero lets sums skip them.
        if abs(weights[i]) < 1e-12 * largest:
            weights[i] = 0
        variances[cluster[i]] += weights[i] ** 2
        unseen += weights[i] ** 2 * (inflation[i] == 0)
        total += weights[i] ** 2
    return unseen / total
