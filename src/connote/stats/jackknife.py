"""Delete-one-cluster values and intervals, by updating the fit and never by refitting."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from connote.runtime.jit import kernel
from connote.stats import ways
from connote.stats.cluster_rows import SATURATED, cr1_factor
from connote.stats.estimates import Estimate
from connote.stats.influence import FittedEstimate
from connote.stats.interval import Interval
from connote.stats.units import run_starts

# The exact update holds a matrix with this many rows and columns.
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
    def df(self) -> float | np.ndarray:
        """G - 1, where G counts clusters of unequal influence as fewer; or that of the periods.

        With replicate encoders, Welch's compromise between that and their own.
        """
        of_sample = max(ways.effective_count(self.variances, self.clusters) - 1, 1.0)
        if (count := len(self.clusters[ways.replicate_rows(self.clusters)])) == 0:
            return of_sample
        share = self._training_variance() / np.maximum(self.variance(), np.finfo(float).tiny)
        return 1 / ((1 - share) ** 2 / of_sample + share**2 / (count - 1))

    def variance(self) -> np.ndarray:
        sampling = ways.cautious_variance(list(map(self._variance, ways.way_rows(self.clusters))))
        return sampling + self._training_variance()

    def covariance(self, other: "Jackknifed") -> np.ndarray:
        """From the variance of the difference, so that the two always agree."""
        gap = self.with_values(self.full - other.full, self.left_out - other.left_out)
        return (self.variance() + other.variance() - gap.variance()) / 2

    def _variance(self, rows: slice) -> np.ndarray:
        # A prediction for one party does not rest on the other's clusters: they are not counted.
        values = self.left_out[rows][self.variances[rows] > 1e-20 * self.variances.sum()]
        return values.var(axis=0) * (len(values) - 1)

    def _training_variance(self) -> np.ndarray | float:
        """Rubin's rule: (1 + 1/R) times the variance between R encoders' own values."""
        values = self.left_out[ways.replicate_rows(self.clusters)]
        return values.var(axis=0) * (len(values) ** 2 - 1) if len(values) else 0.0

    def critical_value(self, conf_level: float) -> np.ndarray:
        return special.stdtrit(self.df, (1 + conf_level) / 2)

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
    clusters = ways.union([statistic.clusters for statistic in statistics])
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
    if (count := estimate.n_replicates) == 1:
        return Jackknifed(full, left_out, estimate.clusters, estimate.variances)
    # Without each encoder in turn. A direction loses that block too, so it is rescaled alike.
    scale = np.sqrt(count / (count - 1))
    without = scale * np.repeat(1 - np.eye(count), len(estimate.value) // count, axis=1)
    without *= estimate.value
    if directions is not None:
        without = scale * without @ directions.T
    codes = np.concatenate([estimate.clusters, ways.replicate_codes(count)])
    variances = np.concatenate([estimate.variances, np.zeros(count)])
    return Jackknifed(full, np.vstack([left_out, without]), codes, variances)


def squared_length(estimate: Estimate, debias: bool) -> Jackknifed:
    along = linear(estimate, estimate.value[None])
    full, left_out = along.full[0], along.left_out[:, 0]
    # |b - s|^2 = 2 (b - s)'b - |b|^2 + |s|^2, which needs no vector for each cluster.
    by_cluster = left_out[: len(estimate.clusters)]
    by_cluster += by_cluster - full + estimate.shift_squares
    if debias:
        noise = np.full(len(left_out), estimate.noise)
        noise[: len(estimate.clusters)] = _noise_left_out(estimate)
        full, left_out = full - estimate.noise, left_out - noise
    return along.with_values(full, left_out)


def exact_squared_norms(estimate: FittedEstimate) -> np.ndarray:
    """The debiased squared norm without each cluster, with every other score updated.

    Exact for CR1, and for CR2 where covariates do not vary inside clusters. Large fits, in which
    one cluster barely moves the others' scores, and those clustered two ways take the closed form.
    """
    if len(estimate.by_way[ways.CLUSTER].weights) > _MAX_EXACT_ROWS or estimate.is_two_way:
        return squared_length(estimate, debias=True).left_out[: len(estimate.clusters)]
    plain = squared_length(estimate, debias=False).left_out[: len(estimate.clusters)]
    return plain - _updated_noise(estimate)


def _noise_left_out(estimate: Estimate) -> np.ndarray:
    """tr V without each cluster, in a closed form that is exact for an equally weighted mean.

    With two ways, it changes by the share that the left-out row's own way does.
    """
    shares, lost = np.ones(len(estimate.clusters)), estimate.shift_squares
    for rows in estimate.way_rows:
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
    influence = estimate.by_way[ways.CLUSTER]
    rows = influence.rows
    edges = np.append(run_starts(rows.cluster), len(rows.cluster))
    arrays = rows.basis.T.copy(), rows.residual_products, rows.leverage, rows.inflation
    is_cr2 = rows.cluster_sizes is None
    noise = _noise_without_each(influence.weights, *arrays, edges, is_cr2)
    if rows.cluster_sizes is None:
        return noise
    columns = rows.basis.shape[1] - np.bincount(rows.cluster, rows.inflation == 0)
    observations = rows.cluster_sizes.sum() - rows.cluster_sizes
    return noise * cr1_factor(len(rows.codes) - 1, observations, columns)


@kernel(fastmath={"contract", "reassoc"})
def _noise_without_each(
    influence: np.ndarray,
    columns: np.ndarray,
    products: np.ndarray,
    leverage: np.ndarray,
    inflation: np.ndarray,
    edges: np.ndarray,
    is_cr2: bool,
) -> np.ndarray:
    n_rows, n_clusters, most = len(influence), len(edges) - 1, np.diff(edges).max()
    noise, spill = np.zeros(n_clusters), np.empty((most, n_rows))
    weights, raised = np.empty(n_rows), np.empty(n_rows)
    moved, crossed = np.empty((most, n_clusters)), np.empty((most, n_clusters))
    cluster = np.repeat(np.arange(n_clusters), np.diff(edges))
    # Every pair of rows that share a cluster, and the product of their residuals.
    pairs = [(i, k) for i in range(n_rows) for k in range(edges[cluster[i]], i + 1)]
    pair_products = np.array([products[i, k] * (1 if i == k else 2) for i, k in pairs])
    for g in range(n_clusters):
        first, count = edges[g], edges[g + 1] - edges[g]
        for i in range(n_rows):
            weights[i], raised[i] = influence[i], leverage[i]
        for j in range(count):
            hat, own = spill[j], first + j
            hat[:] = 0
            for column in columns:
                value = column[own]
                for i in range(n_rows):
                    hat[i] += value * column[i]
            factor, own_influence = inflation[own], influence[own]
            for i in range(n_rows):
                raised[i] += factor * hat[i] ** 2
                hat[i] *= factor
                weights[i] += hat[i] * own_influence
        if is_cr2:
            for i in range(n_rows):
                weights[i] *= 1 / np.sqrt(1 - raised[i]) if raised[i] < SATURATED else 0.0
        weights[first : first + count] = 0

        total = 0.0
        for place, (i, k) in enumerate(pairs):
            total += weights[i] * weights[k] * pair_products[place]
        moved[:count], crossed[:count] = 0, 0
        for j in range(count):
            for i in range(n_rows):
                moved[j, cluster[i]] += weights[i] * spill[j, i]
                crossed[j, cluster[i]] += weights[i] * products[first + j, i]
        for j in range(count):
            for h in range(n_clusters):
                total += 2 * moved[j, h] * crossed[j, h]
            for k in range(count):
                product = products[first + j, first + k]
                for h in range(n_clusters):
                    total += product * moved[j, h] * moved[k, h]
        noise[g] = total
    return noise
