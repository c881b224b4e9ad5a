"""t intervals from repeated values: the results of retrained models, or a sample's."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from connote.stats.interval import Interval


def replicate_interval(
    draws: ArrayLike,
    conf_level: float,
    limits: tuple[float, float] = (-np.inf, np.inf),
    fewest: float = 1,
) -> tuple[Interval, np.ndarray]:
    """What another training would give, and how many replicates have each quantity.

    Each replicate is a draw of the result itself, so the spread is not divided by root n.

    Args:
        draws: A row for each replicate and a column for each quantity; NaN where one lacks it.
        limits: The range that the quantity can take, to which the ends are clipped.
        fewest: A quantity that fewer replicates have is missing.
    """
    mean, deviation, n = _moments(draws)
    mean, deviation = (np.where(n >= fewest, part, np.nan) for part in (mean, deviation))
    reach = special.stdtrit(n - 1, (1 + conf_level) / 2) * deviation
    low, high = np.clip([mean - reach, mean + reach], *limits)
    return Interval(mean, deviation, low, high), n


def excess_interval(
    observed: np.ndarray, placebos: ArrayLike, replicates: ArrayLike, conf_level: float
) -> tuple[Interval, np.ndarray]:
    """What `observed` has beyond the mean of its placebos, and that mean.

    If nothing changed, it is one more placebo, and this is their prediction interval. A real
    change can vary more than they do, so its resampled `replicates` may widen the interval.
    """
    noise, spread, n = _moments(placebos)
    with np.errstate(invalid="ignore", divide="ignore"):
        std_error = np.sqrt(np.fmax(spread, _moments(replicates)[1]) ** 2 + spread**2 / n)
    estimate, reach = observed - noise, special.stdtrit(n - 1, (1 + conf_level) / 2) * std_error
    return Interval(estimate, std_error, estimate - reach, estimate + reach), noise


def mean_interval(values: ArrayLike, conf_level: float = 0.95) -> Interval:
    """The mean of a sample, with its standard error. Missing values are left out."""
    mean, deviation, n = _moments(values)
    std_error = deviation / np.sqrt(n)
    reach = special.stdtrit(n - 1, (1 + conf_level) / 2) * std_error
    return Interval(mean, std_error, mean - reach, mean + reach)


def _moments(values: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mean, standard deviation and count down the rows. NumPy's own warn where few are known."""
    values = np.asarray(values, np.float64)
    n = np.sum(~np.isnan(values), axis=0)
    with np.errstate(invalid="ignore"):
        mean = np.nansum(values, axis=0) / n
        variance = np.nansum((values - mean) ** 2, axis=0) / np.maximum(n - 1, 0)
    return mean, np.sqrt(variance), n
