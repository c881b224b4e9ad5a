"""What a test for change allows one to say, for the command, the plots and the page alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from connote.model.printing import level_text, p_text
from connote.report.verdicts import LEVEL


@dataclass(frozen=True)
class ChangeVerdict:
    """A test for a break, in words of three lengths.

    Attributes:
        start: The first period after the likeliest break.
        note: Why there was no test, if `p_value` is missing.
    """

    p_value: float
    start: str
    note: str

    @classmethod
    def of(cls, test: Mapping[Any, Any]) -> "ChangeVerdict":
        """From a row of `Trend.test` or `find_break`."""
        return cls(test["p_value"], level_text(test["period"]), test.get("note", ""))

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
        if not self.is_clear:
            return f"{subject}no clear change {self._p}"
        return f"{subject}not constant {self._p}, break at {self.start}"

    def line(self) -> str:
        """For a terminal, after the name of what was tested."""
        if not self.is_tested:
            return f"not tested ({self.note})."
        if not self.is_clear:
            return f"no evidence of change {self._p}."
        return f"not constant {self._p}; the likeliest break is at the start of {self.start}."

    def paragraph(self) -> str:
        """For the page."""
        if not self.is_tested:
            return f"Change could not be tested: {self.note}."
        if not self.is_clear:
            return (
                f"A test finds no clear change {self._p}: the differences between periods could "
                "be chance."
            )
        return (
            f"The meaning is not constant {self._p}. If it changed once, the likeliest break is "
            f"at the start of {self.start}. Steady drift would give the same result, and so would "
            "a change of style or speakers that moves every word."
        )

    @property
    def _p(self) -> str:
        return f"(p = {p_text(self.p_value)})"


def change_lines(tests: pd.DataFrame, by: list[str]) -> str:
    """A verdict for each row of `Trend.test`, with the words on each side of a clear break."""
    lines = []
    for test in tests.to_dict("records"):
        name = ", ".join(str(test[column]) for column in [*by, "word"] if column in test)
        verdict = ChangeVerdict.of(test)
        lines.append(f"{name}: {verdict.line()}")
        for side in ("before", "after"):
            if verdict.is_clear and test[f"words_{side}"]:
                lines.append(f"  {side}: {test[f'words_{side}']}")
    return "\n".join(lines)
