"""Did a series jump at given dates more than it does at others?

Slow drift makes any two long stretches differ, so only the periods next to a date are compared, and
the yardstick is the same comparison at the series' other dates. No model of the noise is needed.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from connote.stats.breaks import period_weights
from connote.stats.sums import row_dots

_CELLS_A_BATCH = 2_000_000


class Event(NamedTuple):
    """`statistic` is the squared jump over its median elsewhere; `least_p` what ranks can reach."""

    statistic: float
    p_value: float
    least_p: float
    before: np.ndarray
    after: np.ndarray


class Jumps:
    """A series' mean over `span` periods from each date, less its mean over those before.

    A date is the position of the first period after it.
    """

    def __init__(self, series: np.ndarray, sizes: np.ndarray, span: int) -> None:
        series, self._span = np.asarray(series, float).reshape(len(series), -1), span
        weights = period_weights(series, sizes)
        totals = _window_sums(weights, span)[:, None]
        self._means = _window_sums(weights[:, None] * series, span) / totals
        spreads = np.sqrt(1 / totals[span:] + 1 / totals[:-span])
        self._jumps = (self._means[span:] - self._means[:-span]) / spreads
        self.dates = np.arange(span, len(series) - span + 1)

    def relative_sizes(self) -> np.ndarray:
        """The squared jump at each of `dates`, over the median."""
        return _over_median(squares := self._squares(self.dates[:, None]), squares)

    def test(self, dates: np.ndarray, reps: int, seed: int) -> Event:
        """Rank the jump among those at other dates.

        Several dates, sorted and `span` or more apart, switch on and off in turn. Their jumps are
        added with alternating signs, and ranked among `reps` random sets of as many dates.
        """
        if len(dates) == 1:
            others = self.dates[self.dates != dates[0], None]
        else:
            others = self._random_dates(len(dates), reps, np.random.default_rng(seed))
        step = max(1, _CELLS_A_BATCH // (len(dates) * self._means.shape[1]))
        batches = (others[start : start + step] for start in range(0, len(others), step))
        own, rest = self._squares(dates[None])[0], np.concatenate(list(map(self._squares, batches)))
        p_value = (1 + np.sum(rest >= own * (1 - 1e-9))) / (1 + len(rest))
        least_p = (1 + (others == dates).all(axis=1).sum()) / (1 + len(rest))
        off, on = (self._means[starts].mean(axis=0) for starts in side_starts(dates, self._span))
        return Event(float(_over_median(own, rest)), p_value, least_p, off, on)

    def _squares(self, dates: np.ndarray) -> np.ndarray:
        """For each row of dates: the summed jump's square, over what its overlaps would give."""
        count = dates.shape[1]
        total = (-1.0) ** np.arange(count) @ self._jumps[dates - self._span]
        gaps = np.diff(dates).clip(max=2 * self._span)
        return row_dots(total, total) / (count - 2 * self._correlations[gaps].sum(axis=1))

    @cached_property
    def _correlations(self) -> np.ndarray:
        """Of two jumps, by the gap between them; zero once their windows share no period."""
        jumps, found = self._jumps, np.zeros(2 * self._span + 1)
        for gap in range(self._span, 2 * self._span):
            found[gap] = np.vdot(jumps[gap:], jumps[:-gap])
        # Beyond a half, which only steady drift gives, a sum's variance could be negative.
        return np.clip(found / (np.vdot(jumps, jumps) or 1), -0.5, 0.5)

    def _random_dates(self, count: int, reps: int, random: np.random.Generator) -> np.ndarray:
        """Every set of dates that are `span` or more apart is equally likely."""
        gaps = (self._span - 1) * np.arange(count)
        free = len(self.dates) - gaps[-1]
        drawn = [np.sort(random.choice(free, count, replace=False)) for _ in range(reps)]
        return self._span + gaps + np.array(drawn)


def side_starts(dates: np.ndarray, span: int) -> tuple[np.ndarray, np.ndarray]:
    """Where the window on the "off" side of each date starts, and that on its "on" side."""
    switches_on = np.arange(dates.shape[-1]) % 2 == 0
    return dates - span * switches_on, dates - span * ~switches_on


def _window_sums(rows: np.ndarray, span: int) -> np.ndarray:
    running = np.insert(rows.cumsum(axis=0), 0, 0, axis=0)
    return running[span:] - running[:-span]


def _over_median(squares: np.ndarray, others: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        return squares / np.median(others)
