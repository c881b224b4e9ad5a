"""What a test for change allows one to say, for the command, the plots and the page alike."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from connote.model.answers import share_text
from connote.model.printing import UNUSUAL, level_text, p_text, percentile_text
from connote.report.verdicts import LEVEL, scan_verdict

_SIZES = ("size", "own", "percentile", "n_words")


@dataclass(frozen=True)
class ChangeVerdict:
    """A test for a break or an event, in words of three lengths.

    Attributes:
        start: The first period after the likeliest break.
        note: Why there was no test, if `p_value` is missing, or why it could detect nothing.
        dates: The periods of an event; empty if a break was searched for.
        size, own, percentile, n_words, own_note: As `Trend.test` gives them.
    """

    p_value: float
    start: str
    note: str
    dates: str = ""
    size: float = np.nan
    own: float = np.nan
    percentile: float = np.nan
    n_words: int = 0
    own_note: str = ""

    @classmethod
    def of(cls, test: Mapping[Any, Any]) -> "ChangeVerdict":
        """From a row of `Trend.test` or `find_break`."""
        texts: dict[str, Any] = {
            name: _text(test.get(name)) for name in ("note", "dates", "own_note")
        }
        sizes = {name: test[name] for name in _SIZES if name in test}
        return cls(test["p_value"], level_text(test["period"]), **texts, **sizes)

    @property
    def is_tested(self) -> bool:
        return not pd.isna(self.p_value)

    @property
    def is_clear(self) -> bool:
        return self.is_tested and bool(self.p_value <= LEVEL)

    def heading(self, of_whole_vector: bool) -> str:
        """For a figure's panel."""
        if not self.is_tested:
            return "not tested"
        subject = "whole meaning: " if of_whole_vector else ""
        if self.dates:
            return subject + self._event()
        if not self.is_clear:
            return f"{subject}no clear change {self._p}"
        return f"{subject}not constant {self._p}, break at {self.start}"

    def line(self) -> str:
        """For a terminal, after the name of what was tested."""
        if not self.is_tested:
            return f"not tested ({self.note})."
        if self.dates:
            return f"{self._event()}."
        if not self.is_clear:
            return f"no evidence of change {self._p}."
        return f"not constant {self._p}; the likeliest break is at the start of {self.start}."

    def further_line(self) -> str:
        """Likewise, for a break that was found after the first."""
        doubt = "" if self.is_clear else ", which could be chance or drift"
        return f"the next likeliest is {self.start} {self._p}{doubt}."

    def paragraph(self) -> str:
        """For the page."""
        if not self.is_tested:
            return f"Change could not be tested: {self.note}."
        if not self.is_clear:
            return (
                f"A test finds no clear change {self._p}: the differences between periods could "
                "be chance."
            )
        shared = ", and so would a change of style or speakers that moves every word"
        return (
            f"The meaning is not constant {self._p}. If it changed once, the likeliest break is "
            f"at the start of {self.start}. Steady drift would give the same result"
            f"{shared if np.isnan(self.percentile) else ''}. {self.standing()}"
        ).strip()

    def standing(self) -> str:
        """How much of the move all words share, and whether the rest is unusual."""
        if np.isnan(self.own):
            return f"What is the word's own is not known: {self.own_note}." * bool(self.own_note)
        sentences = []
        if self.size > 0:
            shared = np.clip(1 - self.own / self.size, 0, 1)
            sentences.append(f"{share_text(shared)} of the move is shared by the whole language.")
        if not np.isnan(self.percentile):
            verdict = "unusual" if self.percentile >= UNUSUAL else "not unusual"
            sentences.append(
                f"The word's own move is {verdict}: larger than that of "
                f"{percentile_text(self.percentile)}% of {self.n_words} words of like frequency."
            )
        elif self.own_note:
            sentences.append(f"It has no percentile: {self.own_note}.")
        return " ".join(sentences)

    def _event(self) -> str:
        if self.note:
            return f"a jump at {self.dates} cannot be judged: {self.note}"
        if self.is_clear:
            return f"a larger jump at {self.dates} than at other dates {self._p}"
        return f"no unusual jump at {self.dates} {self._p}"

    @property
    def _p(self) -> str:
        return f"(p = {p_text(self.p_value)})"


def change_lines(tests: pd.DataFrame, by: list[str]) -> str:
    """A verdict for each row of `Trend.test`, with the words on each side of a clear break."""
    lines, keys = [], [column for column in [*by, "word"] if column in tests]
    for values, rows in tests.groupby(keys, sort=False, dropna=False, observed=True):
        name, (first, *further) = ", ".join(map(str, values)), rows.to_dict("records")
        verdict = ChangeVerdict.of(first)
        lines.append(f"{name}: {verdict.line()}")
        if verdict.is_clear:
            lines += _details(first)
            for test in further:
                lines += [f"{name}: {ChangeVerdict.of(test).further_line()}", *_details(test)]
    return "\n".join(lines)


def changed_answers(table: pd.DataFrame) -> list[str]:
    """What the table of `changed_words` says as a whole."""
    start = level_text(table["period"].iloc[0])
    return [f"The time from {start} on, against that before: {scan_verdict(table)}"]


def _details(test: Mapping[Any, Any]) -> list[str]:
    sides = (side for side in ("before", "after") if test[f"words_{side}"])
    standing = ChangeVerdict.of(test).standing()
    if standing and pd.notna(test["before"]):  # the line is a series, named after another word
        standing = f"For the target's whole meaning: {standing[0].lower()}{standing[1:]}"
    texts = [standing, *(f"{s}: {test[f'words_{s}']}" for s in sides)]
    return [
        textwrap.fill(text, 100, initial_indent="  ", subsequent_indent="  ")
        for text in texts
        if text
    ]


def _text(value: Any) -> str:
    """A table that was saved and read again has missing values for its empty texts."""
    return "" if pd.isna(value) else level_text(value)
