"""Testing each line of a series for a jump at dates that the user names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, listing, warn
from connote.methods.change.breaks import check_draws
from connote.methods.change.lines import Change, Line, Lines, report_untested, tested
from connote.model.periods import Periods
from connote.model.printing import counted
from connote.model.tables import stacked
from connote.stats.events import Jumps, side_starts

_SPAN = 3
# Among fewer dates, not even the largest jump has a p-value of 0.05.
_ENOUGH_DATES = 20


@dataclass(frozen=True)
class Dates:
    """The periods that hold the user's dates, in order, and the `span` if the user gave one."""

    starts: pd.Index
    labels: list[str]
    span: int | None

    @classmethod
    def of(cls, periods: Periods, at: Any, span: int | None) -> "Dates":
        if span is not None:
            check_count("span", span)
        moments = list(at) if pd.api.types.is_list_like(at) else [at]
        places = sorted(map(periods.locate, moments))
        if not places or len(set(places)) < len(places):
            raise ConnoteError(
                f"at is [{listing(moments)}], but needs one or more dates, each in a period of its "
                "own. Use shorter periods, or leave one out."
            )
        return cls(periods.starts[places], [periods.labels[place] for place in places], span)

    def positions(self, line: Line) -> np.ndarray:
        """The first period with a value from each date on."""
        return np.array([(line.periods < start).sum() for start in self.starts])

    def spells(self, line: Line) -> np.ndarray:
        """The numbers of periods that the dates cut a line into."""
        return np.diff([0, *self.positions(line), len(line.values)])

    def span_in(self, line: Line) -> int:
        """By default three periods; less if that leaves too few dates, or passes half a spell."""
        if self.span is not None:
            return self.span
        if len(self.starts) > 1:
            first, *inner, last = self.spells(line)
            return int(np.clip(min(first, min(inner) // 2, last), 1, _SPAN))
        return _SPAN if len(line.values) + 1 - 2 * _SPAN >= _ENOUGH_DATES else _SPAN - 1

    def fault(self, line: Line) -> str:
        spells, span = self.spells(line), self.span_in(line)
        if spells[short := int(spells.argmin())] >= span:
            return ""
        if short == 0:
            place = f"before {self.labels[0]}"
        elif short == len(self.starts):
            place = f"from {self.labels[-1]} on"
        else:
            place = f"between {self.labels[short - 1]} and {self.labels[short]}"
        return f"{counted(spells[short], 'period')} with a value {place}, and the test needs {span}"


def rank_jumps(
    lines: Lines, dates: Dates, reps: int, seed: int
) -> tuple[pd.DataFrame, list[Change]]:
    check_draws(reps, seed)
    table, changes = tested(lines, lambda line: [_event(line, dates, reps, seed)])
    faults = [dates.fault(line) for line in lines.lines if not line.fault]
    if faults and all(faults):
        raise ConnoteError(
            f"A date is too near the end of the series, or another date: it leaves {faults[0]}. "
            "Use shorter periods, or compare fewer on each side with span=."
        )
    report_untested(table)
    for note in table["note"][table["p_value"].notna() & (table["note"] != "")][:1]:
        warn(f"This test cannot detect a jump: {note}. Use shorter periods.")
    return table, changes


def jump_table(lines: Lines, dates: Dates) -> pd.DataFrame:
    """The relative size of the jump at every date of each line that can be tested."""
    numbers, blocks = [], []
    for number, line in enumerate(lines.lines):
        if not (line.fault or dates.fault(line)):
            jumps = Jumps(line.values, line.sizes, dates.span_in(line))
            numbers.append(number)
            blocks.append(
                {
                    "period": line.periods.iloc[jumps.dates].to_numpy(),
                    "estimate": jumps.relative_sizes(),
                    "is_event": np.isin(jumps.dates, dates.positions(line)),
                }
            )
    if not blocks:
        raise ConnoteError("No line can be tested at these dates; test(at=) says why.")
    table = stacked(lines.labels.iloc[numbers], blocks)
    return table[["period", *table.columns.drop("period")]]


def _event(line: Line, dates: Dates, reps: int, seed: int) -> Change:
    named = {"period": dates.starts[0], "dates": ", ".join(dates.labels)}
    if fault := dates.fault(line):
        return Change({**named, "note": fault})
    positions, span = dates.positions(line), dates.span_in(line)
    event = Jumps(line.values, line.sizes, span).test(positions, reps, seed)
    results = {**named, "p_value": event.p_value, "statistic": event.statistic}
    if event.least_p > 1 / _ENOUGH_DATES:
        results["note"] = f"so few other dates that p cannot fall below {event.least_p:.2f}"
    windows = (
        np.unique(starts[:, None] + np.arange(span)) for starts in side_starts(positions, span)
    )
    sides = (line.periods.iloc[window] for window in windows)
    return Change(results | line.means(event.before, event.after), *sides)
