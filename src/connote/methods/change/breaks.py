"""Testing each line of a table of series for a break, and naming what changed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, listing, warn
from connote.files.tables import as_frame
from connote.model.groups import Groups
from connote.model.meanings import Meanings
from connote.model.tables import beside
from connote.model.times import read_times
from connote.stats.breaks import MIN_PERIODS, likeliest_shift

_RESULTS = ["period", "p_value", "statistic", "before", "after", "autocorrelation", "n_periods"]
_TOO_FEW = f"fewer than {MIN_PERIODS} periods with a value"
_CONTEXT_WORDS = 500
_POOL = 50
_SHOWN = 6

Line = tuple[pd.Series, np.ndarray, np.ndarray]  # periods, values and sizes


def find_break(series: Any, *, reps: int = 999, seed: int = 0) -> pd.DataFrame:
    """Test whether each line of a series is constant, and date its likeliest break.

    Steady drift rejects too, so a small `p_value` means "not constant" and no more.

    Args:
        series: A table from a `Trend` or `PeriodModels`, or any with `period` and `estimate`. The
            columns between those two tell its lines apart.
        reps: Bootstrap draws behind each p-value.
        seed: Fixes those draws.

    Returns:
        One row a line. `period` is the first after the break, and `before` and `after` are the
        line's mean on each side of it.
    """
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
        line = table.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
    parts = [part for _, part in table.groupby(line)]
    labels = table[keys][~pd.Index(line).duplicated()]
    return break_table(labels, map(_line, parts), reps, seed)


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
    counts = rows.filter(["n_clusters"] if "n_clusters" in rows else ["n_uses_a", "n_uses_b"])
    inverse = (1 / counts.clip(lower=1)).sum(axis=1) if counts.shape[1] else np.ones(len(rows))
    return rows["period"], rows["estimate"].to_numpy(float), 1 / np.asarray(inverse, float)


def break_table(labels: pd.DataFrame, lines: Iterator[Line], reps: int, seed: int) -> pd.DataFrame:
    """A row of results beside each row of `labels`."""
    check_count("reps", reps, maximum=1_000_000)
    check_count("seed", seed, minimum=0)
    table = pd.DataFrame([_test(line, reps, seed) for line in lines], columns=[*_RESULTS, "note"])
    failed = table[table["p_value"].isna()]
    if len(failed) == len(table) and set(failed["note"]) <= {_TOO_FEW}:
        raise ConnoteError(
            f"A test for a break needs {MIN_PERIODS} or more periods with a value, but there are "
            f"{max(table['n_periods'], default=0)}. Use shorter periods, or compare the few that "
            "there are with drift() or a regression."
        )
    if len(failed):
        warn(f"{len(failed):,} of {len(table):,} lines could not be tested; `note` says why.")
    if table["period"].dtype.kind == "f" and not (table["period"].dropna() % 1).any():
        table["period"] = table["period"].astype("Int64")
    return beside(labels, table, keep="right")


def _test(line: Line, reps: int, seed: int) -> dict[str, Any]:
    periods, values, sizes = line
    if len(values) < MIN_PERIODS:
        return {"n_periods": len(values), "note": _TOO_FEW}
    if np.ptp(values, axis=0).max() <= 1e-6 * np.abs(values).max():
        return {"n_periods": len(values), "note": "the same in every period"}
    shift = likeliest_shift(values, sizes, reps, seed)
    before, after = (shift.before[0], shift.after[0]) if values.ndim == 1 else (np.nan, np.nan)
    found = {"period": periods.iloc[shift.position], "n_periods": len(values), "note": ""}
    return shift._asdict() | found | {"before": before, "after": after}


def telling_words(sides: Meanings) -> tuple[str, str]:
    """Of two groups' neighbours, those that most favour the first, and the second, as text."""
    if sides._groups.uses.vectors is None or any(sides._groups.gaps):
        return "", ""
    candidates = _common_context(sides._groups)
    table = sides.contrast(*sides.labels.iloc[:, 0], n=_POOL, candidates=candidates)
    first, second = table[table["estimate"] > 0], table[table["estimate"] < 0][::-1]
    return ", ".join(first["word"][:_SHOWN]), ", ".join(second["word"][:_SHOWN])


def _common_context(sides: Groups) -> list[str] | None:
    """The commonest words around the uses. Rare words would lead the contrast, and say little."""
    if (origin := sides.uses._origin) is None:
        return None
    counts = origin.context_counts(sides.all_members) * (origin.embedder.vector_rows >= 0)
    commonest = np.argsort(-counts, kind="stable")[: min(_CONTEXT_WORDS, np.count_nonzero(counts))]
    words = origin.embedder.vectors.words
    return [words[row] for row in origin.embedder.vector_rows[commonest]]
