"""The restricted wild cluster bootstrap of |b|^2 / tr V, as one quadratic form in the signs."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from connote.runtime.jit import kernel
from connote.stats import ways
from connote.stats.estimates import Scored
from connote.stats.sums import group_sums, row_dots
from connote.stats.units import compacted

MAX_SIGNS = 128
_REPS_A_BATCH = 4_096
# From so many, a way of clustering that seems the less noisy cannot be hiding much.
_MANY_CLUSTERS = 24


class SignTest:
    """A test that some estimates, from one fit and with the same clusters, are all zero.

    Each cluster stands as one row of a small regression, whose residual is its score. Flipping the
    restricted residuals by signs v gives a statistic at least as large as the observed one exactly
    when `v @ form @ v >= 0`, so no replicate refits. Where covariates are constant within clusters,
    this is the usual bootstrap exactly.

    With two ways of clustering, signs are flipped in the noisier, against the whole noise. If the
    other has few clusters, it is tried too, and the larger p-value stands.
    """

    def __init__(self, parts: Iterable[Scored], max_signs: int = MAX_SIGNS) -> None:
        """`parts` is gone through twice, and may make its items anew to save memory."""
        values, contrasts, variances, squares = [], [], 0, 0
        for part in parts:
            by_way = ways.way_rows(codes := part.clusters)
            values.append(part.value)
            contrasts.append(part.overlap[by_way[ways.CLUSTER]].sum(axis=0))
            variances, squares = variances + part.variances, squares + part.squares
        noises = ways.way_sums(np.asarray(squares), codes)
        noise = float(ways.cautious_variance(noises))
        self.statistic = float(np.sum(np.square(values))) / noise if noise > 0 else np.nan
        self.forms: list[np.ndarray] = []
        if np.isnan(self.statistic):
            return
        # What the estimates add to the fit, in its basis: a restricted fit leaves it unexplained.
        basis = np.array(contrasts)
        tested = np.linalg.solve(basis @ basis.T, basis).T @ np.array(values)
        for way, rows in enumerate(by_way[: ways.CELL]):
            own = np.asarray(variances)[rows]
            if way != ways.noisier(noises) and own.sum() ** 2 / (own @ own) >= _MANY_CLUSTERS:
                continue
            signs = _sign_of_cluster(own, max_signs)
            regressions = (_ClusterRegression.of(part, rows, signs) for part in parts)
            self.forms.append(_form(regressions, tested, self.statistic, noise))

    def bootstrap_p(self, reps: int, seed: int) -> float:
        p_values = []
        for form in self.forms:
            # Signs that all agree reproduce the sample, and must count despite rounding.
            least = min(form.sum(), 0) - 1e-9 * np.abs(form).sum()
            draws = _draws(len(form), reps, seed)
            count = sum(int(np.sum(row_dots(signs @ form, signs) >= least)) for signs in draws)
            p_values.append((1 + count) / (1 + reps))
        return max(p_values, default=np.nan)

    def saddlepoint_p(self) -> float:
        """The same tail without simulation, however small, taking the signs as normal.

        Off the diagonal, normal signs keep the first three moments and give a heavier tail.
        """
        p_values = []
        for form in self.forms:
            weights = np.linalg.eigvalsh(form - np.diag(np.diag(form)))
            tail = _chi_square_mixture_tail(weights, min(form.sum(), 0) - np.trace(form))
            p_values.append(max(tail, 0.5 ** (len(form) - 1)))
        return max(p_values, default=np.nan)


class _ClusterRegression(NamedTuple):
    """One estimate as a regression with a row for each sign.

    Attributes:
        influence: Each row's weight in the estimate.
        noise_form: For outcomes y, the estimate's tr V is the trace of `y.T @ noise_form @ y`.
    """

    influence: np.ndarray
    design: np.ndarray
    residuals: np.ndarray
    noise_form: np.ndarray

    @classmethod
    def of(cls, part: Scored, rows: slice, signs: np.ndarray) -> "_ClusterRegression":
        variances, overlap, count = part.variances[rows], part.overlap[rows], signs.max() + 1
        influence = np.sqrt(np.bincount(signs, variances))
        inverse = 1 / np.maximum(influence, 1e-12 * influence.max())
        design = group_sums(inverse[signs], overlap, signs, count)
        leverage = row_dots(overlap, overlap) / np.maximum(variances, 1e-24 * variances.max())
        unadjusted = np.sqrt(np.maximum(1 - leverage, 0)) * (variances > 0)
        residuals = group_sums(unadjusted * inverse[signs], part.scores[rows], signs, count)
        residuals -= np.outer(influence, influence @ residuals / (influence @ influence))

        residual_maker = np.eye(count) - design @ design.T
        left = row_dots(residual_maker, residual_maker)
        adjusted = np.where(left > 1e-9, influence**2, 0) / np.maximum(left, 1e-9)
        return cls(influence, design, residuals, (residual_maker * adjusted) @ residual_maker)


def _form(
    regressions: Iterable[_ClusterRegression], tested: np.ndarray, statistic: float, noise: float
) -> np.ndarray:
    """|b|^2 - statistic * tr V of a replicate, with residuals scaled to have the given noise."""
    of_residuals = of_both = of_tested = np.zeros(())
    own_noise = 0.0
    for influence, design, residuals, noise_form in regressions:
        weights = np.outer(influence, influence) - statistic * noise_form
        restored, products = design @ tested, residuals @ residuals.T
        own_noise += np.vdot(noise_form, products)
        of_residuals = of_residuals + weights * products
        of_both = of_both + weights * (residuals @ restored.T)
        of_tested = of_tested + weights * (restored @ restored.T)
    scale = noise / own_noise if own_noise > 0 else 0.0
    return scale * of_residuals + np.sqrt(scale) * (of_both + of_both.T) + of_tested


def _draws(n_signs: int, reps: int, seed: int) -> Iterator[np.ndarray]:
    for done in range(0, reps, _REPS_A_BATCH):
        yield _signs(seed, done, min(_REPS_A_BATCH, reps - done), n_signs)


@lru_cache(maxsize=4)
def _signs(seed: int, done: int, count: int, n_signs: int) -> np.ndarray:
    """Kept, since each of a fit's coefficients takes the same."""
    return (
        np.random.default_rng([seed, done]).integers(2, size=(count, n_signs), dtype=bool) * 2.0 - 1
    )


def _sign_of_cluster(variances: np.ndarray, max_signs: int) -> np.ndarray:
    """Which sign flips each cluster.

    Past `max_signs`, clusters share signs in bundles of equal influence. The test stays valid,
    since a bundle is as symmetric under the null as its members, and the form stays small.
    """
    counted = variances > 0  # the others add nothing, and can take any sign
    if np.count_nonzero(counted) <= max_signs:
        return np.maximum(np.cumsum(counted) - 1, 0)
    shares = np.round(variances / variances.sum(), 14)
    order = np.argsort(shares, kind="stable")
    bundles = np.empty(len(shares), np.int64)
    bundles[order] = (np.cumsum(shares[order]) - shares[order] / 2) * max_signs
    return compacted(bundles)[1]


@kernel()
def _chi_square_mixture_tail(weights: np.ndarray, x: float) -> float:
    """P(sum of weights * chi-square(1) >= x) for weights that sum to 0 (Barndorff-Nielsen)."""
    scale = np.abs(weights).max()
    if scale == 0:
        return 1.0
    weights, x = weights / scale, x / scale
    low, high = 0.5 / weights.min(), 0.5 / weights.max()
    for _ in range(48):  # the saddlepoint, by bisection between the two poles
        point, mean = (low + high) / 2, 0.0
        for weight in weights:
            mean += weight / (1 - 2 * point * weight)
        low, high = (point, high) if mean < x else (low, point)
    if abs(point) < 1e-5:  # at the mean the formula is 0 / 0, and this is its limit
        z = 8 * np.sum(weights**3) / (2 * np.sum(weights**2)) ** 1.5 / 6
    else:
        root = np.sign(point) * np.sqrt(2 * point * x + np.sum(np.log1p(-2 * point * weights)))
        wald = point * np.sqrt(2 * np.sum((weights / (1 - 2 * point * weights)) ** 2))
        z = root + np.log(wald / root) / root
    return math.erfc(z / math.sqrt(2)) / 2
