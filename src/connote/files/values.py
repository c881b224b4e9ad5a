"""Give columns of text their types: numbers, dates, booleans and missing values."""

import re
from decimal import Decimal
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, listing, warn
from connote.files.columns import TEXT, plain_name
from connote.files.dates import AmbiguousDatesError, looks_like_dates, parse_dates
from connote.files.rows import Number, ReadOptions

# These mean "missing" among numbers, dates and booleans. Among labels they are labels.
# Alternatives stand in brackets, since the `fullmatch` of pandas 2.2 anchors only the outer two.
_NO_VALUE = r"(?i:na|n/a|n\.a\.|nan|nat|null|none|<na>|[-.?–—]|#n/a|#[a-z/0]+[!?])"
_GROUPING = " \u00a0\u202f'’"
_NUMBER = {
    mark: rf"[-+−]?(?:(?:(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{other}{_GROUPING}][0-9]{{3}})+)"
    rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?|[Ii]nf)"
    for mark, other in (".,", ",.")
}
# Months and sections are counted so, and among them 2020.1 is not 2020.10.
_CODE = r"[1-9][0-9]*(?:\.[0-9]+)?"
_SAMPLE = 1000
GUARDED_FORMULA = r"^'('*[=+\-@\t\r])"


def with_types(
    table: pd.DataFrame, options: ReadOptions, *, bare_na: bool, semicolons: bool
) -> pd.DataFrame:
    """Type each column by all of its values, so that one reading holds for the whole of it."""
    if options.decimal is not None:
        check_choice("decimal", options.decimal, Literal[".", ","])
    columns = {name: _Column(table[name], options.markers) for name in table}
    certain = {column.marks[0] for column in columns.values() if len(column.marks) == 1}
    labelled_na = [
        name for name, c in columns.items() if c.has_na and not c.marks and not c.is_dates
    ]
    if bare_na and options.missing is None and labelled_na:
        _settle_na(columns, labelled_na)
    typed = {
        name: column.typed(options, certain, semicolons)
        for name, column in columns.items()
        if not (re.fullmatch(r"unnamed_\d+", name) and column.values.empty)
    }
    return pd.DataFrame(typed, index=pd.RangeIndex(len(table)), copy=False)


def check_unambiguous(column: pd.Series) -> None:
    """Refuse, once an analysis uses them, numbers or dates that reading had to leave as text."""
    if not isinstance(column.dtype, pd.StringDtype):
        return
    distinct = column.drop_duplicates()
    if not re.search(r"\d", "".join(distinct.dropna().tolist())):
        return  # plain labels, which every regression meets
    cells = _Column(distinct, [])
    if len(cells.marks) == 2:
        cells.mark(None, set(), semicolons=True)
    elif cells.is_dates:
        try:
            parse_dates(cells.values.rename(column.name))
        except AmbiguousDatesError:
            raise
        except ConnoteError:
            return  # labels, as reading said


def _settle_na(columns: "dict[str, _Column]", names: list[str]) -> None:
    """NA is a label (a party, Namibia) unless the file shows that it writes missing values so."""
    others = [column for name, column in columns.items() if name not in names]
    has_blanks = any(c.has_blanks and len(c.values) for c in columns.values())
    if any(column.has_na for column in others) and not has_blanks:
        for name in names:
            columns[name].absent |= columns[name].is_na
        warn(
            f"NA in {listing(names)} was read as missing, as it is in the file's numbers. "
            "If it is a label, pass missing=[]."
        )
    elif unsure := [name for name in names if not columns[name].has_blanks]:
        warn(
            f"NA in {listing(unsure)} was kept as a label. If it marks missing values, pass "
            'missing="NA"; if not, missing=[] silences this.'
        )


class _Column:
    """A column's distinct cells, and the decimal `marks` under which all of them are numbers."""

    def __init__(self, cells: pd.Series, markers: list[str]) -> None:
        self.name, self.codes = cells.name, None
        levels = cells.where(cells.notna(), "").reset_index(drop=True)
        if not levels[:_SAMPLE].is_unique:  # ids gain nothing from this, and are many
            self.codes, distinct = pd.factorize(levels.array)
            levels = pd.Series(distinct, dtype=levels.dtype)
        self.levels = levels.astype(TEXT)
        stripped = self.levels.str.strip()
        if stripped.str.contains("[０-９]").any():
            stripped = stripped.str.normalize("NFKC")
        self.absent, self.is_na = stripped.isin(["", *markers]), stripped == "NA"
        self.has_blanks, self.has_na = (stripped == "").any(), self.is_na.any()
        self.values = stripped[~self.absent & ~stripped.str.fullmatch(_NO_VALUE)]
        self.stored = pd.Series(False, self.values.index)
        if levels.dtype == object:
            self.stored[:] = [isinstance(cell, Number) for cell in levels[self.values.index]]
        numeric = {mark: self.values.str.fullmatch(_NUMBER[mark]) | self.stored for mark in ".,"}
        self.marks = [mark for mark in ".," if len(self.values) and numeric[mark].all()]
        self.is_number = max(numeric.values(), key=lambda fits: fits.sum())
        self.is_dates = looks_like_dates(self.values)

    def typed(self, options: ReadOptions, certain: set[str], semicolons: bool) -> Any:
        values = None
        try:
            if self.marks:
                values = self._numbers(self.mark(options.decimal, certain, semicolons))
                self._report_serial_days(values)
            elif self.is_dates:
                values = self._dates(options.dayfirst)
            elif len(self.values) and self.values.str.fullmatch("(?i:true|false)").all():
                values = (self.values.str.lower() == "true").astype("boolean")
                values = values.astype(bool) if len(values) == len(self.levels) else values
            elif self.is_number.mean() >= 0.5:
                self._report_strays()
        except AmbiguousDatesError:
            pass  # an analysis that uses the column says so
        except ConnoteError as error:
            warn(f"{error} Until then the column is read as labels.")
        values = (self._labels() if values is None else values).reindex(self.levels.index).array
        return values if self.codes is None else values.take(self.codes)

    def _report_serial_days(self, numbers: pd.Series | None) -> None:
        named = "date" in plain_name(self.name).split("_")
        if named and numbers is not None and numbers.between(10_000, 60_000).all():
            warn(
                f"The column {self.name!r} holds numbers such as {numbers.iloc[0]}, and was read "
                "so. If they are a spreadsheet's counts of days, format them there as dates."
            )

    def _report_strays(self) -> None:
        strays = self.values[~self.is_number]
        if not strays.str.isdigit().any():  # codes such as 007 are labels
            warn(
                f"The column {self.name!r} holds numbers but also {listing(strays.unique(), 3)}, "
                "so it was read as labels. Correct those cells, or list them in missing=."
            )

    def _labels(self) -> pd.Series:
        labels = self.levels.mask(self.absent) if self.absent.any() else self.levels
        # `write_table` guards every formula, so beside a bare one an apostrophe is the user's own.
        if labels.str.startswith("'").any() and not labels.str.match(r"[=+\-@\t\r]").any():
            return labels.str.replace(GUARDED_FORMULA, r"\1", regex=True)
        return labels

    def mark(self, given: str | None, certain: set[str], semicolons: bool) -> str:
        if len(self.marks) == 1 or given:
            return given if given in self.marks else self.marks[0]
        written = self.values[~self.stored]
        commas, points = (written[written.str.contains(m, regex=False)] for m in ",.")
        if len(commas) and len(certain) == 1:
            return next(iter(certain))
        if len(commas) or (len(points) and ("," in certain or (semicolons and not certain))):
            raise ConnoteError(
                f"The column {self.name!r} holds {[*commas, *points][0]!r}, which is ambiguous: "
                'the mark could set off decimals or thousands. Read it with decimal="," or '
                'decimal=".".'
            )
        return "."

    def _numbers(self, mark: str) -> pd.Series | None:
        """None for long ids, which a float would round."""
        digits = self.values.str.replace(f"[{_GROUPING}{'.,'.replace(mark, '')}]", "", regex=True)
        digits = digits.str.replace(",", ".").str.replace("−", "-").str.removeprefix("+")
        digits = digits.mask(self.stored, self.values)
        digits = digits.str.replace(r"([0-9])\.0*$", r"\1", regex=True)  # a year saved as 2010.0
        whole, complete = digits.str.fullmatch("-?[0-9]+"), len(digits) == len(self.levels)
        longest = digits[whole].str.len().max() if whole.any() else 0
        if whole.all() and longest <= 18 and complete:
            return digits.astype(np.int64)
        if longest > 15 and whole.all() and self.stored.all():
            ids = [int(text) for text in digits]
            fit = min(ids) >= -(2**63) and max(ids) < 2**63
            return pd.Series(ids, digits.index, "Int64") if fit else None
        if longest > 15:
            return None
        numbers = digits.astype(np.float64)
        alike = digits[numbers.duplicated(keep=False)].drop_duplicates()
        if len(set(map(Decimal, alike))) > numbers[alike.index].nunique():
            return None
        if digits.str.fullmatch(_CODE).all():
            self._check_distinct(numbers[alike.index], "which as numbers are one")
        return numbers

    def _dates(self, dayfirst: bool | None) -> pd.Series:
        dates = parse_dates(self.values.rename(self.name), dayfirst=dayfirst)
        self._check_distinct(dates[~self.values.duplicated()], "which as dates are one")
        return dates

    def _check_distinct(self, typed: pd.Series, why: str) -> None:
        if len(repeated := typed[typed.duplicated()]):
            first, second = self.values[typed.index[typed == repeated.iloc[0]][:2]]
            raise ConnoteError(
                f"The column {self.name!r} holds {first!r} and {second!r}, {why}. If they mean "
                "the same, write them alike."
            )
