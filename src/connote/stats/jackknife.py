"""Delete-one-cluster values and intervals, by updating the fit and never by refitting."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from connote.stats.least_squares import Estimate, cr1_factor, inflation
from connote.stats.norms import Interval
from connote.stats.sums import row_dots

# The exact update holds several matrices with this many rows and columns.
_MAX_EXACT_ROWS = 2_500


@dataclass(frozen=True)
class Jackknifed:
    """Statistics from all the data (`full`), and without each cluster in turn (`left_out`).

    Attributes:
        clusters: Sorted codes of the clusters that matter, one for each row of `left_out`.
        variances: Their influence, which sets the degrees of freedom.
    """

    full: np.ndarray
    left_out: np.ndarray
    clusters: np.ndarray
    variances: np.ndarray

    def with_values(self, full: np.ndarray, left_out: np.ndarray) -> "Jackknifed":
        return Jackknifed(full, left_out, self.clusters, self.variances)

    @property
    def df(self) -> float:
        """G - 1, where G counts clusters of unequal influence as fewer."""
        return max(self.variances.sum() ** 2 / (self.variances @ self.variances) - 1, 1.0)

    def covariance(self, other: "Jackknifed") -> np.ndarray:
        # A prediction for one party does not rest on the other's clusters: they are not counted.
        counted = self.variances > 1e-20 * self.variances.sum()
        mine, theirs = (side.left_out[counted] for side in (self, other))
        mine, theirs = mine - mine.mean(axis=0), theirs - theirs.mean(axis=0)
        return (mine * theirs).sum(axis=0) * (len(mine) - 1) / len(mine)

    def critical_value(self, conf_level: float) -> float:
        return float(special.stdtrit(self.df, (1 + conf_level) / 2))

    def interval(self, conf_level: float) -> Interval:
        std_error = np.sqrt(self.covariance(self))
        reach = self.critical_value(conf_level) * std_error
        return Interval(self.full, std_error, self.full - reach, self.full + reach)

    def p_value(self) -> np.ndarray:
        """The two-sided t test of zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return 2 * special.stdtr(self.df, -np.abs(self.full) / np.sqrt(self.covariance(self)))


def aligned(*statistics: Jackknifed) -> list[Jackknifed]:
    """The statistics over all their clusters, so that a cluster leaves each of them at once."""
    clusters = np.unique(np.concatenate([statistic.clusters for statistic in statistics]))
    variances, widened = np.zeros(len(clusters)), []
    for statistic in statistics:
        rows = np.searchsorted(clusters, statistic.clusters)
        variances[rows] += statistic.variances
        left_out = np.full((len(clusters), *np.shape(statistic.full)), statistic.full)
        left_out[rows] = statistic.left_out
        widened.append(Jackknifed(statistic.full, left_out, clusters, variances))
    return widened


def linear(estimate: Estimate, directions: np.ndarray | None = None) -> Jackknifed:
    """The estimate's inner product with each direction, or the estimate itself."""
    full, shifts = estimate.value, estimate.shifts
    if directions is not None:
        full, shifts = directions @ full, shifts @ directions.T
    left_out = full - (shifts * np.nan if estimate.rests_on_one_cluster else shifts)
    return Jackknifed(full, left_out, estimate.fit.cluster_codes, estimate.cluster_variances)


def squared_length(estimate: Estimate, debias: bool) -> Jackknifed:
    vector = linear(estimate)
    full, left_out = vector.full @ vector.full, row_dots(vector.left_out, vector.left_out)
    if debias:
        full, left_out = full - estimate.noise, left_out - _noise_left_out(estimate)
    return vector.with_values(full, left_out)


def exact_squared_norms(estimate: Estimate) -> np.ndarray:
    """The debiased squared norm without each cluster, with every other score updated.

    Exact for CR1, and for CR2 where covariates do not vary inside clusters. Large fits, in which
    one cluster barely moves the others' scores, take the closed form.
    """
    if len(estimate.fit.basis) > _MAX_EXACT_ROWS:
        return squared_length(estimate, debias=True).left_out
    return squared_length(estimate, debias=False).left_out - _updated_noise(estimate)


def _noise_left_out(estimate: Estimate) -> np.ndarray:
    """tr V without each cluster, in a closed form that is exact for an equally weighted mean."""
    fit, variance = estimate.fit, estimate.cluster_variances.sum()
    gained = np.bincount(fit.cluster, estimate.influence**2 * fit.inflation)
    remaining = np.maximum(estimate.noise - row_dots(estimate.shifts, estimate.shifts), 0)
    # With almost nothing left to estimate the noise from, keep the full sample's noise per unit.
    per_variance = np.full(fit.n_clusters, estimate.noise / variance)
    np.divide(remaining, variance - gained, out=per_variance, where=gained < 0.9 * variance)
    return per_variance * (variance + gained)


def _updated_noise(estimate: Estimate) -> np.ndarray:
    """Deleting cluster g adds H_ij x_j / (1 - h_j), over its rows j, to row i's influence and
    residual. The sum of squared scores then needs only inner products of residuals."""
    fit, own = estimate.fit, estimate.fit.cluster
    member = sparse.csr_array((np.ones(len(own)), (own, np.arange(len(own)))))
    hat, gram = fit.basis @ fit.basis.T, fit.residuals @ fit.residuals.T
    spill = hat * fit.inflation[:, None]

    influence = estimate.influence + member @ (spill * estimate.influence[:, None])
    influence[own, np.arange(len(own))] = 0
    if fit.cluster_sizes is None:
        influence *= np.sqrt(inflation(fit.leverage + member @ (spill * hat)))
    else:
        columns = fit.basis.shape[1] - np.bincount(own, fit.inflation == 0)
        observations = fit.cluster_sizes.sum() - fit.cluster_sizes
        influence *= np.sqrt(cr1_factor(fit.n_clusters - 1, observations, columns))[:, None]

    within = sparse.csr_array(gram * (own[:, None] == own))
    moved = (influence[own] * spill) @ member.T
    overlap = (influence[own] * gram) @ member.T
    unmoved = row_dots(influence @ within, influence)
    return unmoved + member @ row_dots(moved, 2 * overlap + within @ moved)
