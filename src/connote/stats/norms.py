"""The debiased squared length of an estimated vector, and its interval."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from connote.stats.sums import row_dots


class Interval(NamedTuple):
    """The four columns that every reading reports."""

    estimate: np.ndarray | float
    std_error: np.ndarray | float
    conf_low: np.ndarray | float
    conf_high: np.ndarray | float


MISSING = Interval(np.nan, np.nan, np.nan, np.nan)


def squared_norm(value: np.ndarray, scores: np.ndarray, conf_level: float) -> Interval:
    """|b|^2 - tr V, with the sizes t that a z test would not reject.

    At size t the variance is 4 max(t, 0) u'Vu + 2 T, so the interval stays honest near zero,
    where a variance taken at the estimate does not.
    """
    raw, own = value @ value, row_dots(scores, scores)
    estimate = raw - own.sum()
    gram = scores @ scores.T if len(scores) < len(value) else scores.T @ scores
    at_zero = 2 * max(np.vdot(gram, gram) - own @ own, 0)
    slope = 4 * np.sum((scores @ value) ** 2) / raw if raw > 0 else 0.0

    z = NormalDist().inv_cdf((1 + conf_level) / 2)
    limits = [t for t in estimate + z * np.sqrt(at_zero) * np.array([-1, 1]) if t <= 0]
    middle = estimate + z**2 * slope / 2
    if (square := middle**2 - estimate**2 + z**2 * at_zero) >= 0:
        limits += [t for t in middle + np.sqrt(square) * np.array([-1, 1]) if t >= 0]
    std_error = np.sqrt(slope * max(estimate, 0) + at_zero)
    return Interval(estimate, std_error, min(limits, default=0.0), max(limits, default=0.0))
