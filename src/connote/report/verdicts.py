"""What a result allows one to say. Commands, plots and the page all take their verdicts here."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from connote.model.coefficients import Coefficient
from connote.model.fit import Fit
from connote.model.printing import p_text
from connote.model.regression import FEW_DEGREES
from connote.report.wording import (
    compared_levels,
    in_words,
    percent,
    quoted,
    signed,
    term_names,
)

LEVEL = 0.05
"""For scans and tests of change. A regression's level follows from its `conf_level`."""
_MAX_NAMED = 12


def discoveries(scan: pd.DataFrame) -> pd.Series:
    """Which of a scan's words pass at the false discovery rate."""
    return scan["q_value"] <= LEVEL


def scan_verdict(scan: pd.DataFrame) -> str:
    return f"{discoveries(scan).sum():,} of {len(scan):,} words differ at q <= {LEVEL}"


@dataclass(frozen=True)
class Finding:
    """`verdict` is a few words, and `text` gives the grounds. `is_clear` says the test rejects."""

    term: str
    verdict: str
    text: str
    is_clear: bool = False


def findings(fit: Fit, beside: pd.DataFrame) -> list[Finding]:
    """One for each term of the formula. `beside` is the fit's table with its yardstick."""
    yardstick = beside[beside["role"] == "yardstick"].dropna(subset="estimate")
    highest = yardstick.groupby("term")[["estimate", "conf_high"]].max().add_prefix("yardstick_")
    table = fit.tidy().assign(df=fit.degrees_of_freedom()["df"]).join(highest, on="term")
    p_values = fit.joint_tests().set_index("term")["p_value"]
    return [
        _TermEvidence(fit, term, table.iloc[columns], yardstick).finding(p_values[term])
        for term, columns in fit._layout.covariates.terms.items()
    ]


class _TermEvidence:
    """The coefficients of one term, those of them that could be estimated, and the yardstick's."""

    def __init__(self, fit: Fit, term: str, rows: pd.DataFrame, yardstick: pd.DataFrame) -> None:
        self.fit, self.term, self.all_rows = fit, term, rows
        self.rows = rows.dropna(subset="estimate")
        self.yardstick = yardstick[yardstick["term"].isin(self.rows["term"])]
        self.level = round(1 - fit._inference.conf_level, 12)
        self.compared = compared_levels(fit)
        self.is_single = len(rows) == 1
        covariates = fit._layout.covariates
        self.first = covariates.coefficients[covariates.terms[term][0]]

    def finding(self, p_value: float) -> Finding:
        name = self.first.term_label
        if self.rows.empty or pd.isna(p_value):
            why = "It rests on one cluster, so a real difference cannot be told from chance."
            return Finding(name, "cannot be tested", why)
        is_clear = bool(p_value <= self.level)
        sizes = self._one_coefficient(p_value) if self.is_single else self._joint_test(p_value)
        verdict, reading = self._against_yardstick() if is_clear else self._unclear()
        text = " ".join(filter(None, [sizes, reading, *self._cautions()]))
        return Finding(name, verdict, text, is_clear)

    def _one_coefficient(self, p_value: float) -> str:
        row, first = self.rows.iloc[0], self.first
        if row["term"] in self.compared:
            _, level, base = self.compared[row["term"]]
            lead = f"The squared distance between “{level}” and “{base}” is"
        elif first.unit and len(first.parts) == 1:
            lead = f"The change in meaning {first.unit} has a squared length of"
        else:
            lead = f"The coefficient of {first.label} has a squared length of"
        text = f"{lead} {signed(row['estimate'])} ({self._interval(row)}; {self._p(p_value)})."
        if (row["conf_low"] > 0) != (p_value <= self.level):
            text += " The test and the interval disagree, so the evidence is borderline."
        return text

    def _joint_test(self, p_value: float) -> str:
        text = f"A joint test of its coefficients gives {self._p(p_value)}."
        if self.rows["term"].isin(list(self.compared)).all():
            best = self.rows.loc[self.rows["conf_low"].idxmax()]
            _, level, base = self.compared[best["term"]]
            differing = self.rows["term"][self.rows["p_value"] <= self.level]
            names = in_words((f"“{self.compared[term].level}”" for term in differing), _MAX_NAMED)
            verb = "differs" if len(differing) == 1 else "differ"
            text += (
                f" Taken one at a time, {len(differing)} of {len(self.rows)} groups {verb} from "
                f"the reference group, “{base}”, at p ≤ {self.level:g}, with no adjustment for the "
                f"number of tests{': ' if names else ''}{names}."
            )
            if p_value <= self.level and best["conf_low"] > 0:
                text += (
                    f" The interval that starts highest is for “{level}”: a squared distance of "
                    f"{signed(best['estimate'])} ({self._interval(best)})."
                )
        return text

    def _unclear(self) -> tuple[str, str]:
        text = "Chance alone could give this, which does not show that there is no difference"
        if not self.is_single:
            return "no clear difference", f"{text}."
        row = self.rows.iloc[0]
        if row["conf_high"] > 0:
            text += f": one as large as {signed(row['conf_high'])} would fit these texts too"
        if row["estimate"] < 0:
            text += ". The estimate is negative because noise is subtracted; read it as about zero"
        return "no clear difference", f"{text}."

    def _against_yardstick(self) -> tuple[str, str]:
        if self.yardstick.empty:
            return "a difference", (
                "Chance is an unlikely cause. There are no function words to set beside it, so "
                "it may be a difference of style."
            )
        rows, words = self.rows, in_words(map(quoted, self.yardstick["target"].unique()))
        above = rows["estimate"] > rows["yardstick_estimate"]
        clearly = rows["conf_low"] > rows["yardstick_conf_high"]
        if self.is_single:
            text = f"The same regression on {words} gives {_span(self.yardstick['estimate'])}"
        else:
            rejects = rows["p_value"] <= self.level
            count, clearly = (above & rejects).sum(), clearly & rejects
            text = (
                f"For {count} of {len(rows)} coefficients, p ≤ {self.level:g} and "
                f"the estimate is larger than in the same regression on {words}"
            )
        if clearly.any():
            names = term_names(self.fit)
            names |= {term: f"“{sides.level}”" for term, sides in self.compared.items()}
            some = in_words([names[term] for term in rows["term"][clearly]], _MAX_NAMED)
            which = "" if self.is_single else f"for {some}, "
            extent = "" if clearly.all() else "in part "
            return f"a difference, {extent}larger than function words show", (
                f"{text}; {which}the whole interval lies above the function words'."
            )
        if above.any():
            return "a difference, not clearly larger than function words show", (
                f"{text}. The intervals overlap, so style alone might account for it."
            )
        return "a difference, but no larger than function words show", (
            f"{text}. Words with little meaning of their own move about as far, so this may be a "
            "difference of style or subject and not of meaning."
        )

    def _cautions(self) -> Iterable[str]:
        if lost := len(self.all_rows) - len(self.rows):
            verb = "rests" if lost == 1 else "rest"
            yield f"{lost} more {verb} on one cluster, and cannot be tested."
        if (self.rows["df"] <= FEW_DEGREES).any():
            some = "it" if self.is_single else "some of it"
            yield f"Few clusters lie behind {some}, so tests are weak and intervals rough."
        own = _variables(self.first)
        if any(own < _variables(other) for other in self.fit._layout.covariates.coefficients):
            yield (
                "This term is also in an interaction, so all this holds only at the other "
                "covariate's base level, or where that is zero."
            )

    def _interval(self, row: Any) -> str:
        share = percent(self.fit._inference.conf_level)
        return f"{share} interval {signed(row['conf_low'])} to {signed(row['conf_high'])}"

    def _p(self, p_value: float) -> str:
        reps = self.fit._inference.reps
        if p_value * (reps + 1) < 1.5:
            return f"p = {p_text(p_value)}, the least that {reps:,} draws can give"
        return f"p = {p_text(p_value)}"


def _variables(coefficient: Coefficient) -> set[str]:
    return {part.variable for part in coefficient.parts}


def _span(values: pd.Series) -> str:
    return " to ".join(dict.fromkeys([signed(values.min()), signed(values.max())]))
