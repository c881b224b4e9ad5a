"""Which covariates vary by time, so that a period's texts share more than their label."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.model.clusters import Clustering, Crossing, Grain, level_codes
from connote.model.times import read_times
from connote.stats.sums import group_sums
from connote.stats.units import combined_codes, compacted, is_constant_within

MIN_PERIODS = 4
# With fewer than this, flipping signs by period can never give a p-value under 0.05.
_ENOUGH_PERIODS = 6
# A covariate that is not constant in periods varies by time if their means vary this many times
# more than chance gives. Below that, clustering by period would add a few percent to the noise.
_CLEAR_RATIO = 4
_PROBES = 4


def with_time(
    clustering: Clustering, meta: pd.DataFrame, time: str | None, codes: Mapping[str, np.ndarray]
) -> Clustering:
    """The clustering, crossed with periods if any of the columns with these level `codes` varies
    by time. It takes the coarsest periods that such a column needs and that are enough."""
    if time is None or clustering.column in (None, time) or not codes:
        return clustering
    crossings = list(_crossings(meta[time]))
    usable = (clustering.codes >= 0) & (crossings[-1].codes < len(crossings[-1].labels))
    for own in codes.values():
        usable &= own >= 0
    rows = np.flatnonzero(usable)
    if len(rows) == 0 or not _is_shared(crossings[0], clustering, rows):
        return clustering

    needed: dict[str, Crossing] = {}
    for name, own in codes.items():
        column = _Column(meta[name], own, clustering.codes, crossings[-1].codes, rows)
        crossing = column.needed(crossings)
        if crossing and _is_shared(crossing, clustering, rows):
            needed[name] = crossing
            if column.is_persistent(crossing):
                clustering = replace(clustering, persistent=clustering.persistent | {name})
    if clustering.is_named_crossing or not needed:
        return clustering
    enough = [each for each in needed.values() if _count(each.codes[rows]) >= MIN_PERIODS]
    coarsest = min(enough, key=lambda crossing: len(crossing.labels), default=None)
    return replace(clustering, crossing=coarsest, timed=frozenset(needed))


def crossing_like(crossing: Crossing, meta: pd.DataFrame) -> Crossing:
    """The same kind of periods, for other rows."""
    if crossing.grain is None:
        return Crossing.of(crossing.column, *level_codes(meta[crossing.column]))
    crossings = list(_crossings(meta[crossing.column]))
    return next((each for each in crossings if each.grain == crossing.grain), crossings[-1])


def _crossings(column: pd.Series) -> Iterator[Crossing]:
    """Years, months and days for dates. Otherwise each value is a period."""
    codes, values = level_codes(column)
    try:
        times = read_times(pd.Series(values, name=column.name), None)
    except ConnoteError:  # as for 01/02/2020, which still names one day
        times = pd.Series(values)
    if times.dtype.kind != "M":
        yield Crossing.of(column.name, codes, values)
        return
    key = np.zeros(len(times))
    for grain in get_args(Grain):
        key = 100 * key + getattr(times.dt, grain).to_numpy(float, na_value=np.nan)
        period_of_value, labels = level_codes(pd.Series(key))
        yield Crossing.of(column.name, np.append(period_of_value, -1)[codes], labels, grain)


def _is_shared(crossing: Crossing, clustering: Clustering, rows: np.ndarray) -> bool:
    """Whether any period has several clusters. Years can, even where no day has."""
    return not is_constant_within(clustering.codes[rows], crossing.codes[rows])


def _count(codes: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


class _Column:
    """A covariate among some rows, and how it follows time."""

    def __init__(
        self,
        values: pd.Series,
        codes: np.ndarray,
        clusters: np.ndarray,
        finest: np.ndarray,
        rows: np.ndarray,
    ) -> None:
        self._values, self._codes, self._rows = values, codes, rows
        self._clusters, self._finest = clusters, finest

    def needed(self, crossings: list[Crossing]) -> Crossing | None:
        """The coarsest periods that it varies by and that are enough, or else the finest."""
        rows, codes = self._rows, self._codes[self._rows]
        if _count(codes) < 2:
            return None
        fitting = [each for each in crossings if is_constant_within(codes, each.codes[rows])]
        if not fitting:
            fitting = self._with_period_part(crossings)
        enough = (each for each in fitting if _count(each.codes[rows]) >= _ENOUGH_PERIODS)
        return next(enough, fitting[-1] if fitting else None)

    def is_persistent(self, crossing: Crossing) -> bool:
        """Whether its means in consecutive periods correlate above one half (von Neumann)."""
        periods = compacted(crossing.codes[self._rows])[1]
        means = _means(self._numbers(self._rows), periods)
        return bool(np.sum(np.diff(means, axis=0) ** 2) < np.sum((means - means.mean(axis=0)) ** 2))

    def _with_period_part(self, crossings: list[Crossing]) -> list[Crossing]:
        rows = self._rows
        lasting = not is_constant_within(self._finest[rows], self._clusters[rows])
        if lasting and is_constant_within(self._codes[rows], self._clusters[rows]):
            return []  # it describes the clusters
        key = combined_codes(each[rows] for each in (self._clusters, self._finest, self._codes))
        rows = rows[np.unique(key, return_index=True)[1]]
        numbers, clusters = self._numbers(rows), compacted(self._clusters[rows])[1]
        spare = len(rows)
        if lasting:
            numbers, spare = numbers - _means(numbers, clusters)[clusters], spare - clusters.max()
        return [
            each
            for each in crossings
            if _variance_ratio(numbers, compacted(each.codes[rows])[1], spare) > _CLEAR_RATIO
        ]

    def _numbers(self, rows: np.ndarray) -> np.ndarray:
        """Amounts as their ranks, and a factor as a few fixed random scores of its levels."""
        codes = self._codes[rows]
        if self._values.dtype.kind in "iufM":
            return codes[:, None].astype(float)
        return np.random.default_rng(0).normal(size=(codes.max() + 1, _PROBES))[codes]


def _means(numbers: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sizes = np.bincount(groups)
    return group_sums(np.ones(len(groups)), numbers, groups, len(sizes)) / sizes[:, None]


def _variance_ratio(numbers: np.ndarray, periods: np.ndarray, n_free: int) -> float:
    """The F statistic for differences between the periods' means."""
    fitted, count = _means(numbers, periods)[periods], int(periods.max()) + 1
    between, within = np.sum((fitted - numbers.mean(axis=0)) ** 2), np.sum((numbers - fitted) ** 2)
    if count < 2 or n_free <= count or between == 0:
        return 0.0
    return between / (count - 1) * (n_free - count) / max(within, 1e-12 * between)
