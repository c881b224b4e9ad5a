"""Dates as people write them, read one way for a whole column."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice
from connote.files.columns import as_text

_TIME = (
    r"(?:(?:T|,?\s+)(?P<time>\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?:\s*[AaPp][Mm])?)"
    r"\s*(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?"
)
_SHAPES = {
    "iso": r"(?P<year>\d{4})(?:[-/.]|年)(?P<month>\d\d?)(?:[-/.]|月)(?P<day>\d\d?)日?",
    "numeric": r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)[-/.] ?(?P<year>\d{4}|\d\d)",
    "day_name": r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?[-./ ]*(?:de |of )?"
    r"(?P<name>[^\W\d]{3,})[-.,/ ]*(?:de )?(?P<year>\d{4}|\d\d)",
    "name_day": r"(?P<name>[^\W\d]{3,})[-. ]+"
    r"(?P<day>\d\d?)(?:st|nd|rd|th)?[-, ]+(?P<year>\d{4})",
}
_PARTIAL_SHAPES = {
    "compact": r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    "year_month": r"(?P<year>\d{4})(?:[-/](?P<month>\d\d?))?",
    "name_year": r"(?P<name>[^\W\d]{3,})[-., ]+(?P<year>\d{4})",
}
_WEEKDAY = r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?"
_FULL = [re.compile(_WEEKDAY + shape + _TIME) for shape in _SHAPES.values()]
_ANY = _FULL + [re.compile(shape) for shape in _PARTIAL_SHAPES.values()]
# English, German, Spanish and French.
_MONTH_NAMES = (
    "january januar enero janvier",
    "february februar febrero février",
    "march märz marzo mars mrz",
    "april abril avril",
    "may mai mayo",
    "june juni junio juin",
    "july juli julio juillet",
    "august agosto août",
    "september septiembre septembre",
    "october oktober octubre octobre",
    "november noviembre novembre",
    "december dezember diciembre décembre",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}


class AmbiguousDatesError(ConnoteError):
    """The day or the month could come first."""


def looks_like_dates(values: Any) -> bool:
    """Whether every one of these strings is written as a day, a month and a year."""
    return all(_match(value, _FULL) for value in values)


def _match(text: str, shapes: list[re.Pattern[str]]) -> dict[str, str]:
    for shape in shapes:
        if match := shape.fullmatch(text):
            parts = {name: part for name, part in match.groupdict().items() if part}
            if parts.get("name", "may").lower() in _MONTHS:
                return {**parts, "text": text}
    return {}


def parse_dates(column: Any, *, dayfirst: bool | None = None) -> pd.Series:
    """A column as datetimes. A year or a month becomes its first day; time zones are left off.

    If no value settles whether 01/02/2024 has the day or the month first, `dayfirst` must.
    """
    column = pd.Series(column)
    if column.dtype.kind == "M":
        has_zone = getattr(getattr(column.dtype, "pyarrow_dtype", column.dtype), "tz", None)
        local = column.dt.tz_localize(None) if has_zone else column
        return local.astype("datetime64[us]")
    codes, texts = pd.factorize(as_text(column))
    where = "The column" if column.name is None else f"The column {column.name!r}"
    parts = [_parts(text, where) for text in texts]
    check_choice("dayfirst", dayfirst, Literal[True, False, None])
    if dayfirst is None:
        dayfirst = _day_comes_first([part for part in parts if "first" in part], where)
    dates = [_date(part, dayfirst, where) for part in parts]
    values = np.array([*dates, None], "datetime64[us]")[codes]
    return pd.Series(values, column.index, name=column.name)


def _parts(text: str, where: str) -> dict[str, str]:
    if text in ("", "NA"):
        return {}
    if not (parts := _match(text, _ANY)):
        raise ConnoteError(f"{where} holds {text!r}, which is no date. Write it like 2024-01-31.")
    if len(parts["year"]) == 2:
        raise ConnoteError(
            f"{where} holds {text!r}, whose century is not stated. Write years with four digits."
        )
    return parts


def _day_comes_first(parts: list[dict[str, str]], where: str) -> bool:
    day_first = next((part["text"] for part in parts if int(part["first"]) > 12), None)
    month_first = next((part["text"] for part in parts if int(part["second"]) > 12), None)
    if day_first and month_first:
        raise ConnoteError(
            f"{where} holds both {day_first!r}, with the day first, and {month_first!r}, with "
            "the month first. Write all the dates one way."
        )
    if day_first or month_first:
        return bool(day_first)
    for part in parts:
        # Nobody who writes 01.02.2024 with dots puts the month first.
        if part["mark"] != "." and int(part["first"]) != int(part["second"]):
            raise AmbiguousDatesError(
                f"{where} holds {part['text']!r}, which is ambiguous: the day or the month could "
                "come first. Pass dayfirst=True or dayfirst=False, or write dates like 2024-01-31."
            )
    return True


def _date(parts: dict[str, str], dayfirst: bool, where: str) -> np.datetime64 | None:
    if not parts:
        return None
    day, month = parts.get("day", "1"), parts.get("month", "1")
    if "first" in parts:
        day, month = (parts["first"], parts["second"])[:: 1 if dayfirst else -1]
    try:
        number = _MONTHS[parts["name"].lower()] if "name" in parts else int(month)
        date = f"{parts['year']}-{number:02}-{int(day):02}"
        time = parts.get("time", "00:00")
        if time[2] == ":" and time[-1].isdigit():
            return np.datetime64(f"{date}T{time}", "us")
        return pd.Timestamp(f"{date} {time}").to_datetime64()
    except ValueError:
        raise ConnoteError(
            f"{where} holds {parts['text']!r}, which is no day of the calendar. Correct it."
        ) from None
