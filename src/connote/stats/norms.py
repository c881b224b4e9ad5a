"""The debiased squared length of an estimated vector, and its interval."""

import math
from collections.abc import Sequence
from functools import reduce
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from connote.stats import ways
from connote.stats.estimates import Scored


class Interval(NamedTuple):
    """The four columns that every reading reports."""

    estimate: np.ndarray | float
    std_error: np.ndarray | float
    conf_low: np.ndarray | float
    conf_high: np.ndarray | float


MISSING = Interval(np.nan, np.nan, np.nan, np.nan)


def debiased_square(parts: Sequence[Scored]) -> float:
    """|b|^2 - tr V, where b is the parts end to end. They must have the same clusters."""
    raw = sum(part.value @ part.value for part in parts)
    return float(raw - ways.unbiased_variance(noise_by_way(parts)))


def joint_squares(parts: Sequence[Scored]) -> np.ndarray:
    return reduce(np.add, (part.squares for part in parts))


def noise_by_way(parts: Sequence[Scored]) -> list[np.ndarray]:
    return ways.way_sums(joint_squares(parts), parts[0].clusters)


def squared_norm(parts: Sequence[Scored], conf_level: float) -> Interval:
    """`debiased_square`, with the sizes t that a z test would not reject.

    At size t the variance is 4 max(t, 0) u'Vu + 2 T, so the interval stays honest near zero,
    where a variance taken at the estimate does not. With two ways of clustering, V has the shape
    that the noisier way gives it. Replicate encoders add the variance between their own sizes.
    """
    noises = noise_by_way(parts)
    noisier = ways.noisier(noises)
    rows = ways.way_rows(parts[0].clusters)[noisier]
    scale = ways.cautious_variance(noises) / noises[noisier] if noises[noisier] > 0 else 1.0
    value = np.concatenate([part.value for part in parts])
    scores = [part.scores[rows] for part in parts]
    joined = np.hstack(scores) if len(parts) > 1 else scores[0]
    own = joint_squares(parts)[rows]

    raw = value @ value
    estimate = raw - float(ways.unbiased_variance(noises))
    gram = joined @ joined.T if len(joined) < len(value) else joined.T @ joined
    at_zero = 2 * scale**2 * max(np.vdot(gram, gram) - own @ own, 0)
    if (count := parts[0].n_replicates) > 1:
        of_each = count * sum(np.sum(part.value.reshape(count, -1) ** 2, axis=1) for part in parts)
        at_zero += (1 + 1 / count) * np.var(of_each, ddof=1)
    slope = 4 * scale * np.sum((joined @ value) ** 2) / raw if raw > 0 else 0.0

    z = NormalDist().inv_cdf((1 + conf_level) / 2)
    reach = z * math.sqrt(at_zero)
    limits = [t for t in (estimate - reach, estimate + reach) if t <= 0]
    middle = estimate + z**2 * slope / 2
    if (square := middle**2 - estimate**2 + reach**2) >= 0:
        limits += [t for t in (middle - math.sqrt(square), middle + math.sqrt(square)) if t >= 0]
    std_error = np.sqrt(slope * max(estimate, 0) + at_zero)
    return Interval(estimate, std_error, min(limits, default=0.0), max(limits, default=0.0))
