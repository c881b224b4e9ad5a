"""The lines of a series, as arrays that can be tested, and the table of what was found in them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.files.tables import as_frame
from connote.model.tables import beside
from connote.model.times import read_times
from connote.stats.breaks import MIN_PERIODS, period_sizes, varies

RESULTS = [
    *("period", "p_value", "statistic", "before", "after", "autocorrelation", "n_periods"),
    *("dates", "note"),
]
_TOO_FEW = f"fewer than {MIN_PERIODS} periods with a value"


class Line(NamedTuple):
    """The periods that have a value, in order, with their numbers or vectors and their sizes."""

    periods: pd.Series
    values: np.ndarray
    sizes: np.ndarray

    @property
    def fault(self) -> str:
        """Why it cannot be tested, if it cannot."""
        if len(self.values) < MIN_PERIODS:
            return _TOO_FEW
        return "" if varies(self.values) else "the same in every period"

    def means(self, before: np.ndarray, after: np.ndarray) -> dict[str, float]:
        """As columns. A vector has no one mean to report."""
        return {"before": before[0], "after": after[0]} if self.values.ndim == 1 else {}


class Lines(NamedTuple):
    """A line for each row of `labels`."""

    labels: pd.DataFrame
    lines: list[Line]


class Change(NamedTuple):
    """A break or an event in a line: its `results`, and the periods that were compared."""

    results: dict[str, Any]
    before: pd.Series | None = None
    after: pd.Series | None = None


def lines_of(series: Any) -> Lines:
    """From a table with `period` and `estimate`; the columns between those tell its lines apart."""
    table = as_frame(series)
    names = list(table.columns)
    if "period" not in names or "estimate" not in names:
        raise ConnoteError(
            f"A series needs the columns 'period' and 'estimate', but this has {listing(names)}. "
            "Pass a table such as trend.similarity(words)."
        )
    if table["estimate"].dtype.kind not in "iuf":
        raise ConnoteError("The series' estimate must hold only numbers.")
    if table["period"].dtype.kind == "O" and not getattr(table["period"].dtype, "ordered", False):
        table = table.assign(period=read_times(table["period"], None))  # as text, 10 precedes 9
    keys = names[names.index("period") + 1 : names.index("estimate")]
    line = np.zeros(len(table), int)
    if keys:
        line = table.groupby(keys, sort=False, dropna=False, observed=True).ngroup().to_numpy()
    parts = [part for _, part in table.groupby(line)]
    labels = table[keys][~pd.Index(line).duplicated()]
    return Lines(labels, list(map(_line, parts)))


def tested(lines: Lines, test: Callable[[Line], list[Change]]) -> tuple[pd.DataFrame, list[Change]]:
    """One row for each change that `test` gives, or for a line that cannot be tested."""
    numbers, changes = [], []
    for number, line in enumerate(lines.lines):
        for change in [Change({"note": line.fault})] if line.fault else test(line):
            blanks = {"n_periods": len(line.values), "dates": "", "note": ""}
            changes.append(change._replace(results=blanks | change.results))
            numbers.append(number)
    table = pd.DataFrame([change.results for change in changes], columns=RESULTS)
    failed = table[table["p_value"].isna()]
    if len(failed) == len(table) and set(failed["note"]) <= {_TOO_FEW}:
        raise ConnoteError(
            f"A test for change needs {MIN_PERIODS} or more periods with a value, but there are "
            f"{max(table['n_periods'], default=0)}. Use shorter periods, or compare the few that "
            "there are with drift() or a regression."
        )
    if table["period"].dtype.kind == "f" and not (table["period"].dropna() % 1).any():
        table["period"] = table["period"].astype("Int64")
    return beside(lines.labels.iloc[numbers], table, keep="right"), changes


def report_untested(table: pd.DataFrame) -> None:
    if count := table["p_value"].isna().sum():
        warn(f"{count:,} of {len(table):,} lines could not be tested; `note` says why.")


def _line(rows: pd.DataFrame) -> Line:
    rows = rows.dropna(subset="period").sort_values("period")
    if rows["period"].duplicated().any():
        raise ConnoteError(
            "The series has several rows for one period and line. Put the columns that tell "
            "lines apart between 'period' and 'estimate'."
        )
    usable = np.isfinite(rows["estimate"].astype(float))
    if "std_error" in rows:  # a drift's base is zero by definition, not by measurement
        usable &= (rows["std_error"] != 0) | (rows["estimate"] != 0)
    rows = rows[usable]
    if "n_clusters" in rows and "n_uses" in rows:
        rows = rows.assign(n_clusters=period_sizes(rows["n_clusters"], rows["n_uses"]))
    counts = rows.filter(["n_clusters"] if "n_clusters" in rows else ["n_uses_a", "n_uses_b"])
    inverse = (1 / counts.clip(lower=1)).sum(axis=1) if counts.shape[1] else np.ones(len(rows))
    return Line(rows["period"], rows["estimate"].to_numpy(float), 1 / np.asarray(inverse, float))
