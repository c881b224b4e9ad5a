"""Delete-one-cluster values and intervals, by updating the fit and never by refitting."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from connote.stats import ways
from connote.stats.estimates import Estimate
from connote.stats.least_squares import FittedEstimate, cr1_factor, inflation
from connote.stats.norms import Interval
from connote.stats.sums import row_dots

# The exact update holds several matrices with this many rows and columns.
_MAX_EXACT_ROWS = 2_500


@dataclass(frozen=True)
class Jackknifed:
    """Statistics from all the data (`full`), and without each cluster in turn (`left_out`).

    Attributes:
        clusters: Sorted codes of the clusters that matter, one for each row of `left_out`. With
            two ways of clustering, periods and cells are left out too; see `ways`.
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
        """G - 1, where G counts clusters of unequal influence as fewer; or that of the periods."""
        return max(ways.effective_count(self.variances, self.clusters) - 1, 1.0)

    def variance(self) -> np.ndarray:
        return ways.cautious_variance(list(map(self._variance, ways.way_rows(self.clusters))))

    def covariance(self, other: "Jackknifed") -> np.ndarray:
        """From the variance of the difference, so that the two always agree."""
        gap = self.with_values(self.full - other.full, self.left_out - other.left_out)
        return (self.variance() + other.variance() - gap.variance()) / 2

    def _variance(self, rows: slice) -> np.ndarray:
        # A prediction for one party does not rest on the other's clusters: they are not counted.
        values = self.left_out[rows][self.variances[rows] > 1e-20 * self.variances.sum()]
        return values.var(axis=0) * (len(values) - 1)

    def critical_value(self, conf_level: float) -> float:
        return float(special.stdtrit(self.df, (1 + conf_level) / 2))

    def interval(self, conf_level: float) -> Interval:
        std_error = np.sqrt(self.variance())
        reach = self.critical_value(conf_level) * std_error
        return Interval(self.full, std_error, self.full - reach, self.full + reach)

    def p_value(self) -> np.ndarray:
        """The two-sided t test of zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return 2 * special.stdtr(self.df, -np.abs(self.full) / np.sqrt(self.variance()))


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
    return Jackknifed(full, left_out, estimate.clusters, estimate.variances)


def squared_length(estimate: Estimate, debias: bool) -> Jackknifed:
    vector = linear(estimate)
    full, left_out = vector.full @ vector.full, row_dots(vector.left_out, vector.left_out)
    if debias:
        full, left_out = full - estimate.noise, left_out - _noise_left_out(estimate)
    return vector.with_values(full, left_out)


def exact_squared_norms(estimate: FittedEstimate) -> np.ndarray:
    """The debiased squared norm without each cluster, with every other score updated.

    Exact for CR1, and for CR2 where covariates do not vary inside clusters. Large fits, in which
    one cluster barely moves the others' scores, and those clustered two ways take the closed form.
    """
    if len(estimate.influence) > _MAX_EXACT_ROWS or estimate.is_two_way:
        return squared_length(estimate, debias=True).left_out
    return squared_length(estimate, debias=False).left_out - _updated_noise(estimate)


def _noise_left_out(estimate: Estimate) -> np.ndarray:
    """tr V without each cluster, in a closed form that is exact for an equally weighted mean.

    With two ways, it changes by the share that the left-out row's own way does.
    """
    shares, lost = np.ones(len(estimate.clusters)), row_dots(estimate.shifts, estimate.shifts)
    for rows in ways.way_rows(estimate.clusters):
        noise, variance = estimate.squares[rows].sum(), estimate.variances[rows].sum()
        if noise > 0:
            gained, remaining = estimate.gains[rows], np.maximum(1 - lost[rows] / noise, 0)
            # With almost nothing left to estimate the noise from, keep the whole's noise per unit.
            per_variance = np.full(len(gained), 1 / variance)
            np.divide(remaining, variance - gained, out=per_variance, where=gained < 0.9 * variance)
            shares[rows] = per_variance * (variance + gained)
    return estimate.noise * shares


def _updated_noise(estimate: FittedEstimate) -> np.ndarray:
    """Deleting cluster g adds H_ij x_j / (1 - h_j), over its rows j, to row i's influence and
    residual. The sum of squared scores then needs only inner products of residuals."""
    fit, own = estimate.rows, estimate.rows.cluster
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
        influence *= np.sqrt(cr1_factor(len(fit.codes) - 1, observations, columns))[:, None]

    within = sparse.csr_array(gram * (own[:, None] == own))
    moved = (influence[own] * spill) @ member.T
    overlap = (influence[own] * gram) @ member.T
    unmoved = row_dots(influence @ within, influence)
    return unmoved + member @ row_dots(moved, 2 * overlap + within @ moved)
