"""Intervals for shares: of independent trials, and of raters' choices between pairs of words."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from connote.stats.interval import Interval


def wilson(share: Any, n: Any, conf_level: float, df: float = np.inf) -> tuple[Any, Any]:
    """Wilson's interval for a share of `n`, which stays between 0 and 1. `df` makes it a t's."""
    extra = special.stdtrit(df, (1 + conf_level) / 2) ** 2 / n
    middle, reach = share + extra / 2, np.sqrt(extra * share * (1 - share) + extra**2 / 4)
    return (middle - reach) / (1 + extra), (middle + reach) / (1 + extra)


class Choices(NamedTuple):
    """Raters' choices, one entry each. Cues and pairs are numbered from 0, with no number unused.

    Attributes:
        won: 1 if the candidate's word was chosen, and 0 if not.
        pair: The two words shown. No two cues have a pair in common.
    """

    won: np.ndarray
    rater: np.ndarray
    cue: np.ndarray
    pair: np.ndarray


def relative_performance(
    choices: Choices, overlaps: np.ndarray, n_pairs: np.ndarray, conf_level: float
) -> list[Interval]:
    """1 + (1 - overlap) (2 win_share - 1) for each cue, and then its mean over the cues.

    Args:
        overlaps: Each cue's share of pairs that are never shown, and count as ties.
        n_pairs: How many different pairs each cue could show.
    """
    won, rater, cue, _ = choices
    sizes = np.bincount(cue)
    residuals = won - (np.bincount(cue, won) / sizes)[cue]
    from_pairs = _variance_from_pairs(choices, residuals, n_pairs)
    rows_of_cue = np.split(np.argsort(cue, kind="stable"), np.cumsum(sizes)[:-1])
    intervals = []
    for rows in [*rows_of_cue, np.arange(len(won))]:
        own = cue[rows]
        equal = 1 / (len(np.unique(own)) * sizes[own])  # so that cues weigh equally
        untied = equal * (1 - overlaps[own])
        room = untied.sum()
        weights = untied / room if room > 0 else equal
        extra = (weights**2 * sizes[own]) @ from_pairs[own]
        share = _clustered_share(
            won[rows], residuals[rows], weights, rater[rows], extra, conf_level
        )
        points = np.array([share.estimate, share.conf_low, share.conf_high])
        estimate, low, high = 1 + room * (2 * points - 1)
        intervals.append(Interval(estimate, 2 * room * share.std_error, low, high))
    return intervals


def _clustered_share(
    won: np.ndarray,
    residuals: np.ndarray,
    weights: np.ndarray,
    raters: np.ndarray,
    extra_variance: float,
    conf_level: float,
) -> Interval:
    """Wilson's interval, at the number of independent choices that would be as precise."""
    share = float(np.clip(weights @ won, 0, 1))
    spread = share * (1 - share)
    by_rater = np.bincount(np.unique(raters, return_inverse=True)[1], weights * residuals)
    n_raters = len(by_rater)
    # Never claim more precision than independent choices would give.
    variance = spread * (weights @ weights)
    size, df = len(won), np.inf
    if n_raters > 1:
        variance = max(variance, by_rater @ by_rater * n_raters / (n_raters - 1))
        size, df = n_raters, n_raters - 1
    variance += extra_variance
    if spread > 1e-12:  # unanimous choices show no variance, so they count once for each rater
        size = spread / variance
    low, high = wilson(share, size, conf_level, df)
    return Interval(share, variance**0.5, low, high)


def _variance_from_pairs(
    choices: Choices, residuals: np.ndarray, n_pairs: np.ndarray
) -> np.ndarray:
    """What each cue's win share owes to the luck of the deal, beyond what shows between raters.

    Raters who share a sheet agree about its pairs, and that says nothing of the pairs left out.
    The term is zero if each rater has different pairs, or all pairs are judged equally often.
    """
    _, _, cue, pair = choices
    sizes, times_judged = np.bincount(cue), np.bincount(pair)
    couples = times_judged @ (times_judged - 1)
    if not couples:
        return np.zeros(len(sizes))
    totals = np.bincount(pair, residuals)
    covariance = (totals @ totals - residuals @ residuals) / couples
    concentration = np.bincount(cue, times_judged[pair]) / sizes**2
    # Residuals are taken from the cue's own mean, which absorbs part of each pair's effect.
    kept = 1 - np.average(concentration, weights=sizes)
    between_pairs = np.clip(covariance / kept, 0, 0.25) if kept > 0 else 0.25
    return between_pairs * np.maximum(concentration - 1 / n_pairs - 1 / sizes, 0)
