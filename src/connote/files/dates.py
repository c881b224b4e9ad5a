"""Dates as people write them, read one way for a whole column."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from connote.errors import ConnoteError, check_choice
from connote.files.columns import as_text

# English, German, Spanish and French. strptime's own names would depend on the locale.
_MONTH_NAMES = (
    "january januar enero janvier, february februar febrero février, march märz marzo mars mrz, "
    "april abril avril, may mai mayo, june juni junio juin, july juli julio juillet, "
    "august agosto août, september septiembre septembre, october oktober octubre octobre, "
    "november noviembre novembre, december dezember diciembre décembre"
)
_MONTHS = {
    name[:length]: f"m{number}"
    for number, names in enumerate(_MONTH_NAMES.split(","), 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
# Arrow searches for this, and there \s and \d would stand for ASCII alone.
_SPACE, _DIGIT = r"[\s\pZ]", r"\p{Nd}"
_CLOCK = (
    rf"(?:T|{_SPACE})(?P<clock>{_DIGIT}{{1,2}}:{_DIGIT}{{2}}(?::{_DIGIT}{{2}}(?:\.{_DIGIT}+)?)?"
    rf"(?:{_SPACE}?[AaPp][Mm])?){_SPACE}?(?:Z|UTC|GMT)?(?:[+-][{_DIGIT}:]+)?"
)
_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:de|of)\b|[-/.,年月日]"
)
_WHOLE_DAY = re.compile(r"\d{4} m?\d\d? \d\d?|(?:m?\d\d? \d\d?|\d\d? m\d\d?) \d\d(?:\d\d)?")
_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?) (\d\d?) \d{4}")
_FORMATS = ("%Y %m %d", "%d m%m %Y", "m%m %d %Y", "%Y m%m %d", "m%m %Y", "%Y %m", "%Y")


class AmbiguousDatesError(ConnoteError):
    """The day or the month could come first."""


def looks_like_dates(texts: pd.Series) -> bool:
    """Whether every one of these strings is written as a day, a month and a year."""
    for part in (texts[:1], texts):  # the first settles it for most columns
        if part.empty or part.str.len().max() > 60 or part.str.fullmatch("[0-9, ]*").any():
            return False
        if not all(_WHOLE_DAY.fullmatch(_fields(day)) for day in _days(part)[1]):
            return False
    return True


def _days(texts: pd.Series | pd.Index) -> tuple[np.ndarray, pd.Index]:
    """Each text's number among the distinct days, and those days as written."""
    days = pc.replace_substring_regex(pa.array(texts, pa.large_string()), _CLOCK, " ")
    return pc.utf8_trim_whitespace(days).to_pandas().factorize()


def _fields(day: str) -> str:
    """`3rd of May, 2020` as `3 m5 2020`."""
    day = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1 \2 \3", day.lower())
    words = re.findall(r"\d+|[^\d\s]+", _FILLER.sub(" ", day))
    return " ".join(_MONTHS.get(word, word) for word in words)


def parse_dates(column: Any, *, dayfirst: bool | None = None) -> pd.Series:
    """A column as datetimes. A year or a month becomes its first day; time zones are left off.

    If no value settles whether 01/02/2024 has the day or the month first, `dayfirst` must.
    """
    column = pd.Series(column)
    if column.dtype.kind == "M":
        if zone := getattr(getattr(column.dtype, "pyarrow_dtype", column.dtype), "tz", None):
            column = column.astype(pd.DatetimeTZDtype("us", zone)).dt.tz_localize(None)
        return column.astype("datetime64[us]")
    check_choice("dayfirst", dayfirst, Literal[True, False, None])
    where = "The column" if column.name is None else f"The column {column.name!r}"
    written = as_text(column)
    codes, texts = written.mask(written.isin(["", "NA"])).factorize()
    day_codes, days = _days(texts)
    if dayfirst is None:
        dayfirst = _day_comes_first(days, where)
    dates = np.array([_day(day, dayfirst, where) for day in days], "datetime64[us]")[day_codes]
    dates = np.append(dates + _times_of_day(texts, where), np.datetime64("NaT", "us"))
    return pd.Series(dates[codes], column.index, name=column.name)


def _day_comes_first(days: pd.Index, where: str) -> bool:
    found = ((day, _DAY_OR_MONTH_FIRST.fullmatch(_fields(day))) for day in days)
    numbers = {day: (int(match[1]), int(match[2])) for day, match in found if match}
    day_first = next((day for day, (first, _) in numbers.items() if first > 12), None)
    month_first = next((day for day, (_, second) in numbers.items() if second > 12), None)
    if day_first and month_first:
        raise ConnoteError(
            f"{where} holds both {day_first!r}, with the day first, and {month_first!r}, with "
            "the month first. Write all the dates one way."
        )
    if day_first or month_first:
        return bool(day_first)
    for day, (first, second) in numbers.items():
        # Nobody who writes 01.02.2024 with dots puts the month first.
        if "." not in day and first != second:
            raise AmbiguousDatesError(
                f"{where} holds {day!r}, which is ambiguous: the day or the month could come "
                "first. Read it with dayfirst=True or dayfirst=False, or write dates like "
                "2024-01-31."
            )
    return True


def _day(text: str, dayfirst: bool, where: str) -> datetime:
    fields = _fields(text)
    for shape in (*_FORMATS, "%d %m %Y" if dayfirst else "%m %d %Y"):
        with suppress(ValueError):
            return datetime.strptime(fields, shape)
    if not _WHOLE_DAY.fullmatch(fields):
        problem = "which is no date. Write it like 2024-01-31"
    elif not re.search(r"\d{4}", fields):
        problem = "whose century is not stated. Write years with four digits"
    else:
        problem = "which is no day of the calendar. Correct it"
    raise ConnoteError(f"{where} holds {text!r}, {problem}.")


def _times_of_day(texts: pd.Index, where: str) -> np.ndarray:
    found = pc.extract_regex(pa.array(texts, pa.large_string()), _CLOCK)
    codes, clocks = pc.struct_field(found, "clock").fill_null("00:00").to_pandas().factorize()
    dated = [f"1970-01-01 {clock}" for clock in clocks.to_numpy(object)]
    times = pd.to_datetime(dated, format="mixed", errors="coerce")[codes]
    if times.hasnans:
        raise ConnoteError(f"{where} holds {texts[times.isna()][0]!r}, which is no time of day.")
    return times.to_numpy("datetime64[us]") - np.datetime64(0, "us")
