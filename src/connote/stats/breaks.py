"""Is a series of numbers or vectors constant, and if not, where does it most likely shift?"""

import math
from typing import NamedTuple

import numpy as np

from connote.runtime.jit import kernel
from connote.stats.sums import row_dots

MIN_PERIODS = 8
_TRIM = 0.15
_MAX_AUTOCORRELATION = 0.95
# Fitting the best break to a short series makes its residuals alternate, and believing that doubles
# false alarms. So a negative autocorrelation is shrunk, as if by this many uncorrelated periods.
_DOUBT = 80
# A period's variance is proportional to 1 / size + floor; floors are multiples of 1 / median size.
_FLOORS = np.geomspace(1e-2, 1e3, 16)


class Shift(NamedTuple):
    """The best single shift in the mean. `position` is the first period after it."""

    position: int
    statistic: float
    p_value: float
    autocorrelation: float
    before: np.ndarray
    after: np.ndarray


def likeliest_shift(series: np.ndarray, sizes: np.ndarray, reps: int, seed: int) -> Shift:
    """Sup-F over the middle 70% of periods, calibrated by flipping the signs of AR(1) innovations.

    Args:
        series: One row a period, for at least `MIN_PERIODS`. It must vary.
        sizes: The observations behind each row. Thin periods count less, if they are noisier.
    """
    series = np.asarray(series, float).reshape(len(series), -1)
    count, trim = len(series), max(2, math.floor(_TRIM * len(series)))
    weights = _weights(series, sizes)
    roots = np.sqrt(weights)
    scaled = _fewest_columns((series - np.average(series, 0, weights)) * roots[:, None])
    position, share = _best_split(scaled, np.ones(count), 0.0, roots, trim)

    residuals = _around_shift(scaled / roots[:, None], weights, position) * roots[:, None]
    phi = _autocorrelation(residuals)
    innovations = scaled.copy()
    innovations[1:] -= phi * scaled[:-1]
    random, exceeding = np.random.default_rng(seed), 0
    for _ in range(reps):
        signs = np.where(random.random(count) < 0.5, -1.0, 1.0)
        exceeding += _best_split(innovations, signs, phi, roots, trim)[1] >= share * (1 - 1e-9)

    statistic = (count - 2) * share / (1 - share) if share < 1 - 1e-12 else np.inf
    sides = slice(position), slice(position, None)
    before, after = (np.average(series[side], 0, weights[side]) for side in sides)
    return Shift(position, statistic, (1 + exceeding) / (1 + reps), phi, before, after)


def _weights(series: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Inverse variances, under the floor with the highest restricted likelihood of no change."""

    def likelihood(weights: np.ndarray) -> float:
        residuals = series - np.average(series, 0, weights)
        squares = weights @ row_dots(residuals, residuals)
        return np.log(weights).sum() - np.log(weights.sum()) - (len(series) - 1) * np.log(squares)

    return max(1 / (np.median(sizes) / sizes + _FLOORS[:, None]), key=likelihood)


def _fewest_columns(rows: np.ndarray) -> np.ndarray:
    """Rows with the same inner products, and no more columns than rows."""
    if rows.shape[1] <= len(rows):
        return np.ascontiguousarray(rows)
    return np.ascontiguousarray(np.transpose(np.linalg.qr(rows.T, mode="r")))


def _around_shift(series: np.ndarray, weights: np.ndarray, position: int) -> np.ndarray:
    sides = slice(position), slice(position, None)
    return np.vstack([series[side] - np.average(series[side], 0, weights[side]) for side in sides])


def _autocorrelation(residuals: np.ndarray) -> float:
    """One coefficient for all columns, raised by the bias that fitting two means causes."""
    squares = np.vdot(residuals[:-1], residuals[:-1])
    phi = np.vdot(residuals[1:], residuals[:-1]) / squares if squares > 0 else 0.0
    phi += 2 * (1 + 2 * phi) / len(residuals)
    if phi < 0:
        phi *= len(residuals) / (len(residuals) + _DOUBT)
    return float(np.clip(phi, -_MAX_AUTOCORRELATION, _MAX_AUTOCORRELATION))


@kernel(fastmath=True)
def _best_split(
    innovations: np.ndarray, signs: np.ndarray, phi: float, roots: np.ndarray, trim: int
) -> tuple[int, float]:
    """Rebuild the scaled series; find the split that explains the largest share of its squares."""
    count, width = innovations.shape
    value, total = np.zeros(width), np.zeros(width)
    squares = weight = 0.0
    for t in range(count):
        weight += roots[t] ** 2
        for d in range(width):
            value[d] = phi * value[d] + signs[t] * innovations[t, d]
            total[d] += roots[t] * value[d]
            squares += value[d] ** 2
    for d in range(width):
        squares -= total[d] ** 2 / weight

    value, running = np.zeros(width), np.zeros(width)
    position, best, early = trim, 0.0, 0.0
    for t in range(count - trim):
        early += roots[t] ** 2
        gap = 0.0
        for d in range(width):
            value[d] = phi * value[d] + signs[t] * innovations[t, d]
            running[d] += roots[t] * (value[d] - roots[t] * total[d] / weight)
            gap += running[d] ** 2
        explained = gap * weight / (early * (weight - early))
        if t + 1 >= trim and explained > best:
            position, best = t + 1, explained
    return position, best / squares if squares > 0 else 0.0
