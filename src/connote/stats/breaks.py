"""Is a series of numbers or vectors constant, and if not, where does it most likely shift?"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from connote.runtime.jit import kernel
from connote.stats.persistence import autocorrelations, whitened_squares
from connote.stats.sums import row_dots

MIN_PERIODS = 8
_TRIM = 0.15
# A period's variance is proportional to 1 / size + floor; floors are multiples of 1 / median size.
_FLOORS = np.geomspace(1e-2, 1e3, 16)


class Shift(NamedTuple):
    """A shift in the mean. `position` is the first period after it.

    `before` is the mean from `start` up to it, and `after` from it up to `stop`.
    """

    position: int
    statistic: float
    p_value: float
    autocorrelation: float
    before: np.ndarray
    after: np.ndarray
    start: int
    stop: int


def likeliest_shift(series: np.ndarray, sizes: np.ndarray, reps: int, seed: int) -> Shift:
    """Sup-F over the middle 70% of periods, calibrated by flipping the signs of AR(1) innovations.

    A short series cannot show how persistent it is. So each draw has its own autocorrelation, from
    the posterior, and is set against the series on the scale of that one's innovations.

    Args:
        series: One row a period, for at least `MIN_PERIODS`. It must vary.
        sizes: The observations behind each row. Thin periods count less, if they are noisier.
    """
    series = np.asarray(series, float).reshape(len(series), -1)
    count, weights = len(series), period_weights(series, sizes)
    roots, scaled = np.sqrt(weights), _fewest_columns(_scaled(series, weights))
    position, explained = _best_split(scaled, roots, _trim(count))

    sides = roots[:, None] * np.eye(2)[(np.arange(count) >= position).astype(int)]
    residuals = scaled - sides @ (sides.T @ scaled / (weights @ (sides > 0))[:, None])
    if (left := np.vdot(residuals, residuals)) <= 1e-12 * explained:
        residuals[:], left = 0, 0
    phis = autocorrelations(residuals, sides, reps)
    noises = whitened_squares(residuals, phis) / explained
    random, drawn, exceeding = np.random.default_rng(seed), np.empty_like(scaled), 0
    for phi, noise in zip(phis, noises, strict=True):
        _redraw(scaled, roots, np.where(random.random(count) < 0.5, -1.0, 1.0), phi, drawn)
        split, gain = _best_split(drawn, roots, _trim(count))
        exceeding += _innovations_left(drawn, roots, split, phi) <= gain * (noise + 1e-12)

    statistic = (count - 2) * explained / left if left else np.inf
    before, after = _side_means(series, weights, 0, position, count)
    p_value = (1 + exceeding) / (1 + reps)
    return Shift(position, statistic, p_value, float(np.median(phis)), before, after, 0, count)


def several_shifts(
    series: np.ndarray, sizes: np.ndarray, most: int, reps: int, seed: int
) -> list[Shift]:
    """The likeliest shift, and then in turn the largest in the stretches that are left.

    Each is tested in its stretch. Its p-value is multiplied by the number of stretches searched,
    and is no less than those before it. The shifts come in the order in which they were found.
    """
    series = np.asarray(series, float).reshape(len(series), -1)
    found, weights = [likeliest_shift(series, sizes, reps, seed)], period_weights(series, sizes)
    while len(found) < most:
        stretches = [
            slice(start, stop)
            for start, stop in pairwise(_edges(found, len(series)))
            if stop - start >= MIN_PERIODS and varies(series[start:stop])
        ]
        if not stretches:
            break
        best = max(stretches, key=lambda rows: best_split(series[rows], weights[rows])[1])
        shift = likeliest_shift(series[best], sizes[best], reps, seed)
        p_value = float(np.clip(shift.p_value * len(stretches), found[-1].p_value, 1))
        found.append(shift._replace(position=best.start + shift.position, p_value=p_value))
    return found if len(found) == 1 else _dated_again(found, series, weights)


def best_split(series: np.ndarray, weights: np.ndarray) -> tuple[int, float]:
    """The first period after the split that explains most of the series, and how much that is."""
    return _best_split(_scaled(series, weights), np.sqrt(weights), _trim(len(series)))


def period_sizes(n_clusters: np.ndarray, n_uses: np.ndarray) -> np.ndarray:
    """What a period's precision follows: its clusters or, if most have only one, its uses."""
    return np.asarray(
        n_clusters if len(n_clusters) and np.median(n_clusters) > 1 else n_uses, float
    )


def period_weights(series: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Inverse variances, under the floor that best fits the steps between periods.

    Steps show the noise, and are hardly moved by a break or by drift.
    """
    steps = np.diff(series, axis=0)
    squares = row_dots(steps, steps)
    variances = np.median(sizes) / sizes + _FLOORS[:, None]
    pairs = variances[:, 1:] + variances[:, :-1]
    misfit = np.log(pairs).mean(axis=1) + np.log((squares / pairs).sum(axis=1))
    return 1 / variances[misfit.argmin()]


def varies(series: np.ndarray) -> bool:
    """By more than the rounding of float32 vectors."""
    return bool(np.ptp(series, axis=0).max() > 1e-6 * np.abs(series).max())


def _dated_again(found: list[Shift], series: np.ndarray, weights: np.ndarray) -> list[Shift]:
    """Each shift dated between its neighbours, since those that were not yet known pulled at it."""
    found = list(found)

    def neighbors(shift: Shift) -> tuple[int, int]:
        edges = _edges(found, len(series))
        place = edges.index(shift.position)
        return edges[place - 1], edges[place + 1]

    for number, shift in enumerate(found):
        start, stop = neighbors(shift)
        position = best_split(series[start:stop], weights[start:stop])[0]
        found[number] = shift._replace(position=start + position)
    for number, shift in enumerate(found):
        start, stop = neighbors(shift)
        before, after = _side_means(series, weights, start, shift.position, stop)
        found[number] = shift._replace(before=before, after=after, start=start, stop=stop)
    return found


def _edges(found: list[Shift], count: int) -> list[int]:
    return sorted([0, *(shift.position for shift in found), count])


def _side_means(series: np.ndarray, weights: np.ndarray, *edges: int) -> list[np.ndarray]:
    return [np.average(series[a:b], 0, weights[a:b]) for a, b in pairwise(edges)]


def _trim(count: int) -> int:
    return max(2, math.floor(_TRIM * count))


def _scaled(series: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Deviations from the mean, made equally noisy."""
    deviations = series - np.average(series, 0, weights)
    return np.ascontiguousarray(deviations * np.sqrt(weights)[:, None])


def _fewest_columns(rows: np.ndarray) -> np.ndarray:
    """Rows with the same inner products, and no more columns than rows."""
    if rows.shape[1] <= len(rows):
        return rows
    return np.ascontiguousarray(np.transpose(np.linalg.qr(rows.T, mode="r")))


@kernel(fastmath=True)
def _redraw(
    scaled: np.ndarray, roots: np.ndarray, signs: np.ndarray, phi: float, drawn: np.ndarray
) -> None:
    """Fill `drawn` with the series that has these signs on its innovations.

    A shock persists at its own size, however thin the period that it came in.
    """
    count, width = scaled.shape
    for d in range(width):
        drawn[0, d] = signs[0] * scaled[0, d]
    for t in range(1, count):
        carried = phi * roots[t] / roots[t - 1]
        for d in range(width):
            innovation = scaled[t, d] - carried * scaled[t - 1, d]
            drawn[t, d] = carried * drawn[t - 1, d] + signs[t] * innovation


@kernel(fastmath=True)
def _best_split(scaled: np.ndarray, roots: np.ndarray, trim: int) -> tuple[int, float]:
    """The split that explains most of a scaled series' squares, and how much that is."""
    count, width = scaled.shape
    total, running, weight = np.zeros(width), np.zeros(width), 0.0
    for t in range(count):
        weight += roots[t] ** 2
        for d in range(width):
            total[d] += roots[t] * scaled[t, d]
    position, best, early = trim, 0.0, 0.0
    for t in range(count - trim):
        early += roots[t] ** 2
        gap = 0.0
        for d in range(width):
            running[d] += roots[t] * (scaled[t, d] - roots[t] / weight * total[d])
            gap += running[d] ** 2
        explained = gap * weight / (early * (weight - early))
        if t + 1 >= trim and explained > best:
            position, best = t + 1, explained
    return position, best


@kernel(fastmath=True)
def _innovations_left(scaled: np.ndarray, roots: np.ndarray, position: int, phi: float) -> float:
    """The sum of squared innovations around the means on each side of `position`."""
    count, width = scaled.shape
    last, squares = np.zeros(width), 0.0
    for start, stop in ((0, position), (position, count)):
        mean, weight = np.zeros(width), np.sum(roots[start:stop] ** 2)
        for t in range(start, stop):
            for d in range(width):
                mean[d] += roots[t] / weight * scaled[t, d]
        for t in range(start, stop):
            factor = 1.0 if t else 1 - phi**2
            for d in range(width):
                residual = scaled[t, d] - roots[t] * mean[d]
                squares += factor * (residual - phi * last[d]) ** 2
                last[d] = residual
    return squares
