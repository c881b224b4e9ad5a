"""Cosines of estimated vectors, freed of the shrinkage that noise causes, with intervals."""

import numpy as np

from connote.stats.jackknife import Jackknifed, aligned, linear, squared_length
from connote.stats.least_squares import Estimate
from connote.stats.norms import MISSING, Interval, squared_norm
from connote.stats.sums import row_dots

MIN_DENOMINATOR = 0.05


def cosines(estimate: Estimate, directions: np.ndarray, debias: bool) -> Jackknifed:
    """Inner products with `directions` over the estimate's length. Not yet clipped."""
    products, square = linear(estimate, directions), squared_length(estimate, debias)
    return products.with_values(
        products.full / _root(square.full), products.left_out / _root(square.left_out)[:, None]
    )


def difference(first: Jackknifed, second: Jackknifed) -> Jackknifed:
    first, second = aligned(first, second)
    return first.with_values(first.full - second.full, first.left_out - second.left_out)


def ratio(top: Jackknifed, bottom: Jackknifed, conf_level: float) -> Interval:
    """Fieller's interval, which excludes 1 exactly when the difference's excludes 0.

    There is no ratio where the denominator is small, or cannot be told from zero.
    """
    top, bottom = aligned(top, bottom)
    top_var, bottom_var = top.covariance(top), bottom.covariance(bottom)
    covariance, t2 = top.covariance(bottom), top.critical_value(conf_level) ** 2
    margin = bottom.full**2 - t2 * bottom_var
    unstable = (np.abs(bottom.full) < MIN_DENOMINATOR) | (margin <= 0)
    denominator, margin = (np.where(unstable, np.nan, part) for part in (bottom.full, margin))
    value = top.full / denominator
    variance = np.maximum(top_var - 2 * value * covariance + value**2 * bottom_var, 0)
    middle = (top.full * denominator - t2 * covariance) / margin
    reach = np.sqrt(np.maximum(middle**2 - (top.full**2 - t2 * top_var) / margin, 0))
    return Interval(value, np.sqrt(variance) / np.abs(denominator), middle - reach, middle + reach)


def cosine_distance(first: Estimate, second: Estimate, debias: bool) -> Jackknifed:
    """1 - cosine between two estimates, less the noise that shared clusters give them in common."""
    one, other, *squares = aligned(
        linear(first), linear(second), *(squared_length(side, debias) for side in (first, second))
    )
    product, left_out = one.full @ other.full, row_dots(one.left_out, other.left_out)
    if debias:
        shared, mine, theirs = _shared_clusters(first, second)
        common = np.vdot(first.scores[mine], second.scores[theirs])
        product, left_out = product - common, left_out - common
        if len(shared) > 2:
            own = row_dots(first.shifts[mine], second.shifts[theirs])
            remaining = (common - own) * len(shared) / (len(shared) - 2)
            left_out[np.searchsorted(one.clusters, shared)] += common - remaining
    return one.with_values(
        1 - product / (_root(squares[0].full) * _root(squares[1].full)),
        1 - left_out / (_root(squares[0].left_out) * _root(squares[1].left_out)),
    )


def squared_distance(first: Estimate, second: Estimate, conf_level: float) -> Interval:
    """The debiased squared Euclidean distance, on the scale of a regression's `estimate`."""
    if first.rests_on_one_cluster or second.rests_on_one_cluster:
        return MISSING
    _, mine, theirs = _shared_clusters(first, second)
    scores = np.vstack([first.scores, -np.delete(second.scores, theirs, axis=0)])
    scores[mine] -= second.scores[theirs]
    return squared_norm(first.value - second.value, scores, conf_level)


def plain_squared_distance(first: Estimate, second: Estimate) -> Jackknifed:
    gap = difference(linear(first), linear(second))
    return gap.with_values(gap.full @ gap.full, row_dots(gap.left_out, gap.left_out))


def clipped(interval: Interval, low: float, high: float) -> Interval:
    """Clip last: clipping the left-out values first makes small groups' intervals too short."""
    estimate, std_error, conf_low, conf_high = interval
    estimate, conf_low, conf_high = (np.clip(x, low, high) for x in (estimate, conf_low, conf_high))
    return Interval(estimate, std_error, conf_low, conf_high)


def _shared_clusters(first: Estimate, second: Estimate) -> tuple[np.ndarray, ...]:
    codes = first.fit.cluster_codes, second.fit.cluster_codes
    return np.intersect1d(*codes, assume_unique=True, return_indices=True)


def _root(square: np.ndarray) -> np.ndarray:
    return np.sqrt(np.where(square > 0, square, np.nan))
