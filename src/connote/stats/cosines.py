"""Cosines of estimated vectors, freed of the shrinkage that noise causes, with intervals."""

import numpy as np

from connote.stats import ways
from connote.stats.estimates import Estimate, WeightedSum
from connote.stats.interval import MISSING, Interval
from connote.stats.jackknife import Jackknifed, aligned, linear, squared_length
from connote.stats.norms import squared_norm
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
    top_var, bottom_var = top.variance(), bottom.variance()
    covariance, t2 = top.covariance(bottom), top.critical_value(conf_level) ** 2
    margin = bottom.full**2 - t2 * bottom_var
    unstable = (np.abs(bottom.full) < MIN_DENOMINATOR) | (margin <= 0)
    denominator, margin = (np.where(unstable, np.nan, part) for part in (bottom.full, margin))
    value = top.full / denominator
    variance = np.maximum(top_var - 2 * value * covariance + value**2 * bottom_var, 0)
    middle = (top.full * denominator - t2 * covariance) / margin
    reach = np.sqrt(np.maximum(middle**2 - (top.full**2 - t2 * top_var) / margin, 0))
    return Interval(value, np.sqrt(variance) / np.abs(denominator), middle - reach, middle + reach)


def inner_product(first: Estimate, second: Estimate, debias: bool) -> Jackknifed:
    """Of two estimates, less the noise that shared clusters give them in common."""
    one, other = aligned(linear(first), linear(second))
    product, left_out = one.full @ other.full, row_dots(one.left_out, other.left_out)
    if debias:
        common, common_left_out = _common_noise(first, second, one.clusters)
        product, left_out = product - common, left_out - common_left_out
    return one.with_values(product, left_out)


def cosine_distance(first: Estimate, second: Estimate, debias: bool) -> Jackknifed:
    """1 - cosine between two estimates."""
    product = inner_product(first, second, debias)
    one, other = aligned(squared_length(first, debias), squared_length(second, debias))
    return one.with_values(
        1 - product.full / (_root(one.full) * _root(other.full)),
        1 - product.left_out / (_root(one.left_out) * _root(other.left_out)),
    )


def squared_distance(first: Estimate, second: Estimate, conf_level: float) -> Interval:
    """The debiased squared Euclidean distance, on the scale of a regression's `estimate`."""
    if first.rests_on_one_cluster or second.rests_on_one_cluster:
        return MISSING
    return squared_norm([WeightedSum([1, -1], [first, second])], conf_level)


def plain_squared_distance(first: Estimate, second: Estimate) -> Jackknifed:
    gap = difference(linear(first), linear(second))
    return gap.with_values(gap.full @ gap.full, row_dots(gap.left_out, gap.left_out))


def clipped(interval: Interval, low: float, high: float) -> Interval:
    """Clip last: clipping the left-out values first makes small groups' intervals too short."""
    estimate, std_error, conf_low, conf_high = interval
    estimate, conf_low, conf_high = (np.clip(x, low, high) for x in (estimate, conf_low, conf_high))
    return Interval(estimate, std_error, conf_low, conf_high)


def _common_noise(first: Estimate, second: Estimate, codes: np.ndarray) -> tuple[float, np.ndarray]:
    """The trace of their covariance, and that without each of the clusters in `codes`."""
    shared, mine, theirs = np.intersect1d(first.clusters, second.clusters, True, True)
    places, products = codes.searchsorted(shared), np.zeros(len(codes))
    products[places] = row_dots(first.scores[mine], second.scores[theirs])
    common = float(ways.net(ways.way_sums(products, codes)))
    left_out = np.full(len(codes), common)
    count = int(places.searchsorted(ways.way_rows(codes)[ways.CLUSTER].stop))
    if count > 2:
        own = row_dots(first.shifts[mine[:count]], second.shifts[theirs[:count]])
        left_out[places[:count]] = (common - own) * count / (count - 2)
    return common, left_out


def _root(square: np.ndarray) -> np.ndarray:
    return np.sqrt(np.where(square > 0, square, np.nan))
