"""Searching each line of a series for breaks."""

from typing import Any

import pandas as pd

from connote.errors import check_count
from connote.methods.change.lines import Change, Line, Lines, lines_of, report_untested, tested
from connote.stats.breaks import several_shifts


def find_break(series: Any, *, breaks: int = 1, reps: int = 999, seed: int = 0) -> pd.DataFrame:
    """Test whether each line of a series is constant, and date its likeliest break.

    Steady drift rejects too, so a small `p_value` means "not constant" and no more.

    Args:
        series: A table from a `Trend` or `PeriodModels`, or any with `period` and `estimate`. The
            columns between those two tell its lines apart.
        breaks: How many to look for in a line, likeliest first. A later `p_value` asks whether the
            line is constant between the earlier breaks.
        reps: Bootstrap draws behind each p-value.
        seed: Fixes those draws.

    Returns:
        One row a line, or a break. `period` is the first after the break, and `before` and `after`
        are the line's mean on each side, up to the next break.
    """
    return search(lines_of(series), breaks, reps, seed)[0]


def search(lines: Lines, most: int, reps: int, seed: int) -> tuple[pd.DataFrame, list[Change]]:
    check_count("breaks", most)
    check_draws(reps, seed)
    table, changes = tested(lines, lambda line: _breaks(line, most, reps, seed))
    report_untested(table)
    return table, changes


def check_draws(reps: int, seed: int) -> None:
    check_count("reps", reps, maximum=1_000_000)
    check_count("seed", seed, minimum=0)


def _breaks(line: Line, most: int, reps: int, seed: int) -> list[Change]:
    periods, changes = line.periods, []
    for shift in several_shifts(line.values, line.sizes, most, reps, seed):
        results = {
            "period": periods.iloc[shift.position],
            "p_value": shift.p_value,
            "statistic": shift.statistic,
            "autocorrelation": shift.autocorrelation,
            **line.means(shift.before, shift.after),
        }
        sides = slice(shift.start, shift.position), slice(shift.position, shift.stop)
        changes.append(Change(results, *(periods.iloc[side] for side in sides)))
    return changes
