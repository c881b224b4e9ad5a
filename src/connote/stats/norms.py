"""The debiased squared length of an estimated vector, and its interval."""

import math
from collections.abc import Sequence
from functools import reduce
from statistics import NormalDist

import numpy as np

from connote.stats import ways
from connote.stats.estimates import Scored
from connote.stats.interval import Interval

# From so many numbers, the scores' products are most of the work, and float32 halves it.
_MANY_SCORES = 5_000


def debiased_square(parts: Sequence[Scored]) -> float:
    """|b|^2 - tr V, where b is the parts end to end. They must have the same clusters."""
    raw = sum(part.value @ part.value for part in parts)
    return float(raw - ways.unbiased_variance(noise_by_way(parts)))


def noise_by_way(parts: Sequence[Scored]) -> np.ndarray:
    return reduce(np.add, [part.way_noises for part in parts])


def joint_squares(parts: Sequence[Scored]) -> np.ndarray:
    return reduce(np.add, [part.squares for part in parts])


def squared_norm(parts: Sequence[Scored], conf_level: float) -> Interval:
    """`debiased_square`, with the sizes t that a z test would not reject.

    At size t the variance is 4 max(t, 0) u'Vu + 2 T, so the interval stays honest near zero,
    where a variance taken at the estimate does not. With two ways of clustering, V has the shape
    that the noisier way gives it. Replicate encoders add the variance between their own sizes.
    """
    every_way = [part.scores for part in parts]
    noises = noise_by_way(parts)
    noisier = ways.noisier(noises)
    rows = parts[0].way_rows[noisier]
    scale = float(ways.cautious_variance(noises) / noises[noisier]) if noises[noisier] > 0 else 1.0
    scores = [own[rows] for own in every_way]
    along = reduce(np.add, [own @ part.value for own, part in zip(scores, parts, strict=True)])

    raw = float(sum(part.value @ part.value for part in parts))
    estimate = raw - float(ways.unbiased_variance(noises))
    at_zero = 2 * scale**2 * _pair_squares(scores, joint_squares(parts)[rows])
    if (count := parts[0].n_replicates) > 1:
        of_each = count * sum(np.sum(part.value.reshape(count, -1) ** 2, axis=1) for part in parts)
        at_zero += (1 + 1 / count) * np.var(of_each, ddof=1)
    slope = 4 * scale * float(along @ along) / raw if raw > 0 else 0.0

    z = NormalDist().inv_cdf((1 + conf_level) / 2)
    reach = z * math.sqrt(at_zero)
    limits = [t for t in (estimate - reach, estimate + reach) if t <= 0]
    middle = estimate + z**2 * slope / 2
    if (square := middle**2 - estimate**2 + reach**2) >= 0:
        limits += [t for t in (middle - math.sqrt(square), middle + math.sqrt(square)) if t >= 0]
    std_error = math.sqrt(slope * max(estimate, 0) + at_zero)
    return Interval(estimate, std_error, min(limits, default=0.0), max(limits, default=0.0))


def _pair_squares(scores: Sequence[np.ndarray], squares: np.ndarray) -> float:
    """T: the sum of (s_g's_h)^2 over pairs of different clusters, with the parts end to end."""
    # A factor's level rests on few clusters, and the others add nothing.
    if 2 * np.count_nonzero(squares) <= len(squares):
        scores = [own[squares > 0] for own in scores]
    n_clusters, dim = scores[0].shape
    kind = np.float32 if len(scores) * n_clusters * dim >= _MANY_SCORES else float
    unit = math.sqrt(squares.max()) or 1.0  # or a product could leave float32's range
    joined = np.empty((n_clusters, len(scores) * dim), kind)
    for first, own in zip(range(0, joined.shape[1], dim), scores, strict=True):
        np.multiply(own, 1 / unit, out=joined[:, first : first + dim], casting="same_kind")
    gram = joined @ joined.T if n_clusters < joined.shape[1] else joined.T @ joined
    return max(float(np.vecdot(gram, gram).sum(dtype=float) * unit**4 - squares @ squares), 0)
