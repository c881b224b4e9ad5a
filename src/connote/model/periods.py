"""Cutting a column of years, dates or turn numbers into periods."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.files.columns import find_column
from connote.files.dates import parse_dates
from connote.model.levels import find_level
from connote.model.times import as_years, automatic_unit, is_year, read_times

Unit = Literal["century", "decade", "year", "quarter", "month", "week", "day"]
Period = Unit | int | float | Sequence[Any] | None
"""A calendar unit, a width (in years, for dates), or the edges between periods."""

MAX_PERIODS = 50_000
_YEARS = {"century": 100, "decade": 10, "year": 1}
_FREQUENCIES = {"quarter": "Q", "month": "M", "week": "W", "day": "D"}


@dataclass(frozen=True)
class Periods:
    """Consecutive periods, and the one that each row of a column falls in.

    Attributes:
        starts: Each period's first year, number or day; or an ordered category.
        labels: Each period as text, such as "1950-1959".
        edges: The starts and then the last end, on the scale of `times`.
        times: Each row's number, date or category code.
    """

    name: str
    starts: pd.Index
    labels: list[str]
    edges: pd.Index
    times: pd.Series
    dayfirst: bool | None = None

    @classmethod
    def of(
        cls, column: pd.Series, period: Period = None, dayfirst: bool | None = None
    ) -> "Periods":
        """Periods that span the column. They include their start and exclude their end."""
        name, period = str(column.name), _checked(period)
        if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered and period is None:
            levels = pd.CategoricalIndex(column.cat.categories, dtype=column.dtype)
            codes = column.cat.codes.where(column.notna())
            return cls(name, levels, list(map(str, levels)), pd.RangeIndex(len(levels) + 1), codes)
        times = read_times(column, dayfirst)
        if times.isna().all():
            raise ConnoteError(f"The column {name!r} is empty, so it makes no periods.")
        if times.dtype.kind == "M":
            period = automatic_unit(times) if period is None else period
            if isinstance(period, str) and period in _FREQUENCIES:
                return cls(name, *_calendar(times, period), times, dayfirst)
            if isinstance(period, list) and not all(map(is_year, period)):
                edges = pd.Index(parse_dates(pd.Series(period, name="period"), dayfirst=dayfirst))
                return cls(name, *_between_dates(edges), times, dayfirst)
            times = as_years(times)
            period = period if isinstance(period, list | str) else _whole_years(period)
        return cls(name, *_numbered(times, period), times, dayfirst)

    @classmethod
    def of_documents(
        cls, meta: pd.DataFrame, time: str, period: Period, dayfirst: bool | None
    ) -> "Periods":
        """Two or more periods from a corpus's metadata. Documents in none of them are reported."""
        periods = cls.of(meta[find_column(time, meta.columns)], period, dayfirst)
        periods.check_several()
        if (lost := int(np.sum(periods.codes < 0))) == len(meta):
            raise ConnoteError(f"No document's {periods.name} lies within the edges in period.")
        if lost:
            warn(f"Dropped {lost:,} documents whose {periods.name} is missing or in no period.")
        return periods

    @classmethod
    def starting_at(cls, starts: list[Any]) -> "Periods":
        """Periods from each of these times to the next. The last two are equally long."""
        times = read_times(pd.Series(starts, name="period"), None)
        if times.nunique() < max(len(times), 2):
            raise ConnoteError(f"Two or more different times are needed, not [{listing(starts)}].")
        edges = times.sort_values().tolist()
        return cls.of(times, [*edges, edges[-1] + (edges[-1] - edges[-2])])

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def codes(self) -> np.ndarray:
        """Each row's period, or -1 if it has no time or lies outside the edges."""
        codes = self.edges.searchsorted(self.times, side="right") - 1
        return np.where(self.times.notna() & (codes < len(self)), codes, -1)

    def codes_of(self, column: pd.Series) -> np.ndarray:
        """Likewise for other rows, such as the documents around some uses."""
        if isinstance(self.starts, pd.CategoricalIndex):
            return pd.Index(self.starts.astype(object)).get_indexer(column.astype(object))
        times = read_times(column, self.dayfirst)
        if self.times.dtype.kind != "M":
            times = as_years(times) if times.dtype.kind == "M" else times
        elif times.dtype.kind != "M":
            return np.full(len(column), -1)
        return replace(self, times=times).codes

    def check_several(self) -> None:
        if len(self) < 2:
            raise ConnoteError(
                f"{self.name} makes only one period, {self.labels[0]}, and change needs two or "
                "more. Choose a shorter period."
            )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"period": self.starts, "label": self.labels})

    def locate(self, moment: Any) -> int:
        """The period that a label names, or that a year, number or date falls in."""
        if isinstance(self.starts, pd.CategoricalIndex):
            return self.starts.get_loc(find_level(moment, list(self.starts), self.name))
        if isinstance(moment, str) and moment in self.labels:
            return self.labels.index(moment)
        time = self.on_scale(moment)
        if not self.edges[0] <= time < self.edges[-1]:
            raise ConnoteError(
                f"{moment} lies in no period: they run from {self.labels[0]} to {self.labels[-1]}."
            )
        return int(self.edges.searchsorted(time, side="right")) - 1

    def on_scale(self, moment: Any) -> Any:
        """A year, number or date, made comparable with `times`."""
        if pd.api.types.is_list_like(moment) or not any(map(str.isdigit, str(moment))):
            raise ConnoteError(f"One year, number or date was needed, but {moment!r} came.")
        given = pd.Series([moment], name="time")
        if self.times.dtype.kind == "M":
            return parse_dates(given, dayfirst=self.dayfirst).iloc[0]
        time = read_times(given, self.dayfirst)
        return (as_years(time) if time.dtype.kind == "M" else time).iloc[0]


def typed_period(text: str | None) -> Any:
    """A period as a command line gives it: a unit, a width, or edges with commas between them."""
    if text is None:
        return None
    items = [item.strip() for item in text.split(",")]
    try:
        parsed = pd.to_numeric(items).tolist()
    except ValueError:
        parsed = [item.lower() for item in items]
    return parsed if len(parsed) > 1 else parsed[0]


def _checked(period: Any) -> Any:
    if period is None or (isinstance(period, str) and period in get_args(Unit)):
        return period
    if isinstance(period, numbers.Real) and not isinstance(period, bool):
        if 0 < float(period) < np.inf:
            return period
    elif pd.api.types.is_list_like(period) and len(edges := list(period)) > 1:
        return edges
    raise ConnoteError(
        f"period is {period!r}, but must be one of {listing(get_args(Unit))}, a width such as 5, "
        "or two or more edges such as [1946, 1990, 2025]."
    )


def _whole_years(width: Any) -> Any:
    if width % 1:
        raise ConnoteError(
            f'period is {width}, but dates need whole years, or a unit such as "quarter".'
        )
    return width


def _calendar(dates: pd.Series, unit: str) -> tuple[pd.Index, list[str], pd.Index]:
    first, last = (pd.Period(date, _FREQUENCIES[unit]) for date in (dates.min(), dates.max()))
    _check_count(last.ordinal - first.ordinal + 1, dates)
    spans = pd.period_range(first, last + 1)
    edges = spans.start_time.as_unit("us")
    return edges[:-1], list(map(str, spans[:-1])), edges


def _between_dates(edges: pd.Index) -> tuple[pd.Index, list[str], pd.Index]:
    _check_rising(edges)
    lasts = edges[1:] - pd.Timedelta(seconds=1)
    labels = [f"{first.date()}/{last.date()}" for first, last in zip(edges, lasts, strict=False)]
    return edges[:-1], labels, edges


def _numbered(times: pd.Series, period: Any) -> tuple[pd.Index, list[str], pd.Index]:
    if isinstance(period, list):
        edges = pd.to_numeric(pd.Series(period, dtype=object), errors="coerce").to_numpy(float)
        _check_rising(pd.Index(edges))
    else:
        edges = _even_edges(times, period)
    if not (edges % 1).any():
        edges = edges.astype(np.int64)
        spans = zip(edges[:-1], edges[1:] - 1, strict=True)
        labels = [str(a) if a == b or period is None else f"{a}-{b}" for a, b in spans]
    else:
        labels = [f"{a:g} to {b:g}" for a, b in pairwise(edges)]
    return pd.Index(edges[:-1]), labels, pd.Index(edges)


def _even_edges(times: pd.Series, period: Any) -> np.ndarray:
    low, high = times.min(), times.max()
    if isinstance(period, str) and (period not in _YEARS or high >= 10_000):
        raise ConnoteError(
            f"period={period!r} needs dates, but the column {times.name!r} holds numbers such as "
            f"{high:.10g}. Name a column of dates, or give a width such as period=5."
        )
    if period is None:
        steps = times.dropna().unique() - low
        if (steps % 1).any() or high - low > 2**53:
            raise ConnoteError(
                f"The column {times.name!r} holds numbers that are not all whole. Say how wide a "
                "period is, as in period=1."
            )
        # Values such as 2008, 2012 and 2016 are consecutive, with no empty periods between them.
        width, origin = max(int(np.gcd.reduce(steps.astype(np.int64))), 1), low
    else:
        width = _YEARS.get(period, period)
        grain = width if isinstance(period, str) or width % 1 else 1
        origin = np.floor(round(low / grain, 9)) * grain
    count = np.floor(round((high - origin) / width, 9)) + 1
    _check_count(count, times)
    return np.round(origin + width * np.arange(count + 1.0), 9)


def _check_rising(edges: pd.Index) -> None:
    usable = not edges.hasnans and (edges.dtype.kind == "M" or np.isfinite(edges).all())
    if not (usable and edges.is_monotonic_increasing and edges.is_unique):
        raise ConnoteError(
            "The edges in period must rise, and be numbers or dates as the column is, as in "
            f"[1946, 1990, 2025]. They were read as {listing(edges)}."
        )


def _check_count(count: float, times: pd.Series) -> None:
    if count > MAX_PERIODS:
        raise ConnoteError(
            f"The column {times.name!r} runs from {times.min()} to {times.max()}, which makes "
            f"{count:,.0f} periods; the most is {MAX_PERIODS:,}. Choose a longer period, and check "
            "the column for mistyped values."
        )
