"""How far a series of vectors moves between two sets of periods, less what noise adds."""

import numpy as np

from connote.stats.own import Following
from connote.stats.sums import row_dots


def step_size(series: np.ndarray, weights: np.ndarray, sides: np.ndarray) -> float:
    """The squared distance between the means of the periods whose side is -1 and 1."""
    before, after = weights * (sides < 0), weights * (sides > 0)
    if not (before.any() and after.any()):
        return np.nan
    gap = (after / after.sum() - before / before.sum()) @ series
    return float(gap @ gap - _noise(series, weights, sides) * (1 / before.sum() + 1 / after.sum()))


def squared_length(series: np.ndarray, weights: np.ndarray, sides: np.ndarray) -> float:
    """Of the series' mean, which puts words on one scale."""
    mean = np.average(series, 0, weights)
    return float(mean @ mean - _noise(series, weights, sides) / weights.sum())


def own_series(
    series: np.ndarray, background: np.ndarray, sizes: np.ndarray, leak: float
) -> np.ndarray:
    """The values that `less_shared` gives, without their errors."""
    roots = np.sqrt(sizes / sizes.sum())[:, None]
    b, d = ((each - np.average(each, 0, sizes)) * roots for each in (series, background))
    following = Following(b, d, leak)
    return series - following.slope * following.rest / roots


def _noise(series: np.ndarray, weights: np.ndarray, sides: np.ndarray) -> float:
    """Of a period with weight 1, from the steps between periods that do not change sides."""
    steps, is_quiet = np.diff(series, axis=0), sides[1:] * sides[:-1] >= 0
    squares = row_dots(steps, steps) / (1 / weights[1:] + 1 / weights[:-1])
    return squares[is_quiet].mean() if is_quiet.any() else np.nan
