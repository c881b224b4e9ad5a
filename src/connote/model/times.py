"""A column of times as numbers or dates, however it was typed."""

import numbers
import re
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing
from connote.files.dates import parse_dates
from connote.stats.breaks import MIN_PERIODS


def read_times(column: pd.Series, dayfirst: bool | None) -> pd.Series:
    """The column as floats, or else as dates."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.start_time
    if column.dtype.kind == "M":
        return parse_dates(column)
    plain = column if column.dtype.kind in "iuf" else column.astype(str).where(column.notna())
    values = pd.to_numeric(plain, errors="coerce").astype(float)
    # As text, 2020.1 and 2020.10 are January and October.
    if values.count() < column.count() or _as_months(plain, values):
        if not plain.str.contains(r"\d", na=False).any():
            raise ConnoteError(
                f"The column {column.name!r} holds {listing(plain.dropna().unique(), 3)}, and no "
                "date or number. Name a column of years or dates, or make an ordered categorical."
            )
        return parse_dates(plain, dayfirst=dayfirst)
    values = values.where(np.isfinite(values))
    written = [f"{value:.10g}" for value in values.dropna().unique()[:1_000]]
    for shape, scale, day in ((r"\d\d", 1, 0), ("", 100, 1)):  # 20240131 and 202401 are dates
        date = re.compile(r"(1[5-9]|20)\d\d(0[1-9]|1[0-2])" + shape)
        if written and all(map(date.fullmatch, written)):
            return parse_dates(values * scale + day)
    return values


def _as_months(written: pd.Series, numbers: pd.Series) -> bool:
    merged = written.dtype.kind == "O" and numbers.nunique() < written.nunique()
    return merged and written.dropna().str.fullmatch(r"\d{4}\.\d\d?").all()


def is_year(value: Any) -> bool:
    return isinstance(value, numbers.Real) and 0 < float(value) < 10_000


def as_years(dates: pd.Series) -> pd.Series:
    """Years with a fraction, which keeps the dates in order."""
    return dates.dt.year + (dates.dt.day_of_year - 1) / 366


def automatic_unit(dates: pd.Series) -> str:
    """The longest unit that gives enough periods to test, but none finer than the dates are."""
    present = dates.dropna()
    months = 12 * present.dt.year + present.dt.month
    firsts = bool((present.dt.day == 1).all())
    if np.ptp(present.dt.year) + 1 >= MIN_PERIODS or (firsts and (months % 12 == 1).all()):
        return "year"
    return "month" if firsts or np.ptp(months) + 1 >= MIN_PERIODS else "day"
