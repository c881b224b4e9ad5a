"""Give columns of text their types: numbers, dates, booleans and missing values."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, listing, warn
from connote.files.columns import TEXT
from connote.files.dates import AmbiguousDatesError, looks_like_dates, parse_dates
from connote.files.rows import ReadOptions

# These mean "missing" among numbers, dates and booleans. Among labels they are labels.
_NO_VALUE = r"(?i)na|n/a|n\.a\.|nan|nat|null|none|<na>|[-.?–—]|#n/a|#[a-z/0]+[!?]"
_GROUPING = " \u00a0\u202f'’"
_NUMBER = {
    mark: rf"[-+−]?(?:(?:(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{other}{_GROUPING}][0-9]{{3}})+)"
    rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?|[Ii]nf)"
    for mark, other in (".,", ",.")
}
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
        self.levels = cells.astype(TEXT).fillna("").reset_index(drop=True)
        if not self.levels[:_SAMPLE].is_unique:  # ids gain nothing from this, and are many
            self.codes, levels = pd.factorize(self.levels)
            self.levels = pd.Series(levels)
        stripped = self.levels.str.strip()
        if stripped.str.contains("[０-９]").any():
            stripped = stripped.str.normalize("NFKC")
        self.absent, self.is_na = stripped.isin(["", *markers]), stripped == "NA"
        self.has_blanks, self.has_na = (stripped == "").any(), self.is_na.any()
        self.values = stripped[~self.absent & ~stripped.str.fullmatch(_NO_VALUE)]
        numeric = {mark: self.values.str.fullmatch(_NUMBER[mark]) for mark in ".,"}
        self.marks = [mark for mark in ".," if len(self.values) and numeric[mark].all()]
        self.is_number = max(numeric.values(), key=lambda fits: fits.sum())
        self.is_dates = len(self.values) > 0 and looks_like_dates(self.values)

    def typed(self, options: ReadOptions, certain: set[str], semicolons: bool) -> Any:
        values = None
        if self.marks:
            values = self._numbers(self._mark(options.decimal, certain, semicolons))
        elif self.is_dates:
            values = self._dates(options.dayfirst)
        elif len(self.values) and self.values.str.fullmatch("(?i)true|false").all():
            values = (self.values.str.lower() == "true").astype("boolean")
            values = values.astype(bool) if len(values) == len(self.levels) else values
        elif self.is_number.mean() >= 0.5:
            self._report_strays()
        values = (self._labels() if values is None else values).reindex(self.levels.index).array
        return values if self.codes is None else values.take(self.codes)

    def _report_strays(self) -> None:
        strays = self.values[~self.is_number]
        if not strays.str.isdigit().any():  # codes such as 007 are labels
            warn(
                f"The column {self.name!r} holds numbers but also {listing(strays.unique(), 3)}, "
                "so it was read as labels. Correct those cells, or list them in missing=."
            )

    def _labels(self) -> pd.Series:
        labels = self.levels.mask(self.absent) if self.absent.any() else self.levels
        guarded = labels.str.startswith("'").any()
        return labels.str.replace(GUARDED_FORMULA, r"\1", regex=True) if guarded else labels

    def _mark(self, given: str | None, certain: set[str], semicolons: bool) -> str:
        if len(self.marks) == 1 or given:
            return given if given in self.marks else self.marks[0]
        commas, points = (self.values[self.values.str.contains(m, regex=False)] for m in ",.")
        if len(commas) and len(certain) == 1:
            return next(iter(certain))
        if len(commas) or (len(points) and ("," in certain or (semicolons and not certain))):
            raise ConnoteError(
                f"The column {self.name!r} holds {[*commas, *points][0]!r}, which is ambiguous: "
                'the mark could set off decimals or thousands. Pass decimal="," or decimal=".".'
            )
        return "."

    def _numbers(self, mark: str) -> pd.Series | None:
        """None for long ids, which a float would round."""
        digits = self.values.str.replace(f"[{_GROUPING}{'.,'.replace(mark, '')}+]", "", regex=True)
        digits = digits.str.replace(",", ".").str.replace("−", "-")
        if not digits.str.fullmatch(r"-?[0-9]+(?:\.0*)?").all():
            return digits.astype(np.float64)
        digits = digits.str.replace(r"\.0*", "", regex=True)  # a year that was saved as 2010.0
        longest, complete = digits.str.len().max(), len(digits) == len(self.levels)
        if longest > (18 if complete else 15):
            return None
        return digits.astype(np.int64 if complete else np.float64)

    def _dates(self, dayfirst: bool | None) -> pd.Series | None:
        try:
            return parse_dates(self.values.rename(self.name), dayfirst=dayfirst)
        except AmbiguousDatesError:
            raise
        except ConnoteError as error:
            warn(f"{error} Until then the column is read as labels.")
            return None
