"""What a result allows one to say. Commands, plots and the page all take their verdicts here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from connote.errors import ConnoteError
from connote.methods.yardstick import beside_yardstick
from connote.model.answers import Answer, share_text
from connote.model.coefficients import Coefficient
from connote.model.fit import Fit
from connote.model.own_fit import NO_SHARED_SHIFT
from connote.model.printing import UNUSUAL, p_text
from connote.model.reference import TOO_FEW_WORDS
from connote.model.regression import FEW_DEGREES
from connote.model.summary import answer_lines
from connote.model.uses import Uses
from connote.report.wording import (
    compared_levels,
    in_words,
    percent,
    quoted,
    signed,
)

LEVEL = 0.05
"""For scans and tests of change. A regression's level follows from its `conf_level`."""
_MAX_NAMED = 12
_MAX_TESTED_LEVELS = 24


def unusual_words(scan: pd.DataFrame) -> pd.Series:
    """Which of a scan's words differ, at the false discovery rate, and have an unusual own part."""
    return pd.Series([a.differs and a.is_unusual for a in _scan_answers(scan)], scan.index, bool)


def scan_verdict(scan: pd.DataFrame) -> str:
    answers = [answer for answer in _scan_answers(scan) if answer.differs]
    text = f"{len(answers):,} of {len(scan):,} words differ at q <= {LEVEL}."
    if scan["own"].isna().all():
        return f"{text} There is no own difference: {scan['note'].mode()[0]}."
    if not answers:
        return f"{text} So the order may be chance."
    if pd.notna(shared := pd.Series([answer.shared for answer in answers]).median()):
        text += (
            f" {share_text(shared)} of a typical one's difference is shared by the whole language."
        )
    if scan["percentile"].isna().all():
        return f"{text} There are no percentiles: {TOO_FEW_WORDS}."
    return (
        f"{text} The rest is unusual for {sum(answer.is_unusual for answer in answers):,} of them: "
        f"at percentile {UNUSUAL} or above among words of like frequency, as one word in twenty is."
    )


def _scan_answers(scan: pd.DataFrame) -> list[Answer]:
    rows = scan.reindex(columns=["estimate", "q_value", "own", "own_p_value", "percentile"])
    return [Answer(*row) for row in rows.assign(n_words=0, alpha=LEVEL).itertuples(index=False)]


@dataclass(frozen=True)
class Finding:
    """`verdict` is a few words, and `text` gives the grounds. `is_clear` says the test rejects."""

    term: str
    verdict: str
    text: str
    is_clear: bool = False


def findings(fit: Fit, beside: pd.DataFrame) -> list[Finding]:
    """One for each term of the formula. `beside` is the fit's table from `beside_yardstick`."""
    is_target = beside["role"] == "target"
    table = beside[is_target].assign(df=fit.degrees_of_freedom()["df"])
    others, ranked = beside[~is_target], bool(table["percentile"].notna().any())
    table["is_unusual"] = [answer.is_unusual for answer in fit._answers(ranked)]
    answers = fit._term_answers(ranked)
    return [
        _TermEvidence(fit, term, table.iloc[columns]).finding(answers[term], others)
        for term, columns in fit._layout.covariates.terms.items()
    ]


def verdict_table(fit: Fit, ranked: bool) -> pd.DataFrame:
    """`tidy`, with each coefficient's percentile and its verdict."""
    table = beside_yardstick(fit, ranked)[[*fit.tidy(), "percentile", "n_words", "note"]]
    return table.assign(verdict=[answer.verdict for answer in fit._answers(ranked)])


def group_verdicts(uses: Uses, columns: Sequence[str], within: Sequence[str] = ()) -> list[str]:
    """Whether the groups behind a reading differ: a line for each column, from one regression.

    They are compared `within` each combination of some further columns.
    """
    if not columns:
        return []
    if (uses.meta[list(columns)].nunique() > _MAX_TESTED_LEVELS).any():
        return [f"With over {_MAX_TESTED_LEVELS} groups, `regress` says whether they differ."]
    formula = " + ".join(f"C(`{column}`)" for column in columns)
    if within:
        formula += " | " + "^".join(f"`{column}`" for column in within)
    try:
        fit = uses.regress(formula)
    except ConnoteError as error:
        return [f"Whether the groups differ could not be tested. {error}"]
    return fit_verdicts(fit)


def fit_verdicts(fit: Fit, ranked: bool = True) -> list[str]:
    """A line for each term, and the reason if own differences or percentiles are missing."""
    lines = answer_lines(fit._layout, fit._term_answers(ranked))
    return [*lines, *_missing(beside_yardstick(fit, ranked).dropna(subset="estimate"))]


def _missing(rows: pd.DataFrame) -> list[str]:
    """Why no row has an own difference, or none a percentile."""
    lacking = "own difference" if rows["own"].isna().all() else "percentile"
    reasons = rows["note"][(rows["note"] != "") & rows["percentile"].isna().all()]
    return [f"There is no {lacking}: {why}." for why in reasons.unique() if why != NO_SHARED_SHIFT]


class _TermEvidence:
    """The coefficients of one term, and those of them that could be estimated."""

    def __init__(self, fit: Fit, term: str, rows: pd.DataFrame) -> None:
        self.fit, self.all_rows = fit, rows
        self.rows = rows.dropna(subset="estimate")
        self.level = round(1 - fit._inference.conf_level, 12)
        self.compared = compared_levels(fit)
        self.is_single = len(rows) == 1
        covariates = fit._layout.covariates
        self.first = covariates.coefficients[covariates.terms[term][0]]

    def finding(self, answer: Answer, comparison_words: pd.DataFrame) -> Finding:
        name, p_value = self.first.term_label, answer.p_value
        if self.rows.empty or pd.isna(p_value):
            why = "It rests on one cluster, so a real difference cannot be told from chance."
            return Finding(name, answer.verdict, why)
        sentences = [
            self._one_coefficient(p_value) if self.is_single else self._joint_test(p_value)
        ]
        if not answer.differs:
            sentences.append(self._unclear())
        sentences += answer.own_sentences()
        if answer.differs:
            sentences += [*self._levels(answer), *_missing(self.rows)]
            if pd.isna(answer.own):
                sentences.append("So all the groups' words may differ as much.")
        sentences += [*self._beside(comparison_words), *self._cautions()]
        return Finding(name, answer.verdict, " ".join(sentences), answer.differs)

    def _one_coefficient(self, p_value: float) -> str:
        row, first = self.rows.iloc[0], self.first
        if row["term"] in self.compared:
            _, level, base = self.compared[row["term"]]
            lead = f"The squared distance between “{level}” and “{base}” is"
        elif first.is_condition:
            lead = f"The squared distance between the uses with {first.label} and the rest is"
        elif first.unit and len(first.parts) == 1:
            lead = f"The change in meaning {first.unit} has a squared length of"
        else:
            lead = f"The coefficient of {first.label} has a squared length of"
        text = f"{lead} {signed(row['estimate'])} ({self._interval(row)}; {self._p(p_value)})."
        if (row["conf_low"] > 0) != (p_value <= self.level):
            text += " The test and the interval disagree, so the evidence is borderline."
        return text

    def _joint_test(self, p_value: float) -> str:
        found = "finds a difference" if p_value <= self.level else "finds no clear difference"
        return f"One test of all its coefficients {found} ({self._p(p_value)})."

    def _levels(self, answer: Answer) -> Iterable[str]:
        """Which groups lie behind a factor's difference."""
        rows = self.rows
        if self.is_single or not rows["term"].isin(list(self.compared)).all():
            return
        best = rows.loc[rows["conf_low"].idxmax()]
        _, level, base = self.compared[best["term"]]
        differing = rows["term"][rows["p_value"] <= self.level]
        verb, names = "differs" if len(differing) == 1 else "differ", self._named(differing)
        yield (
            f"Taken one at a time, {len(differing)} of {len(rows)} groups {verb} from the "
            f"reference group, “{base}”, at p ≤ {self.level:g}, with no adjustment for the number "
            f"of tests{': ' if names else ''}{names}."
        )
        if best["conf_low"] > 0:
            yield (
                f"The clearest difference is that of “{level}”: a squared distance of "
                f"{signed(best['estimate'])} ({self._interval(best)})."
            )
        if answer.is_unusual and (names := self._named(rows["term"][rows["is_unusual"]])):
            yield f"The own difference is unusual for {names}."

    def _named(self, terms: Iterable[str]) -> str:
        return in_words((f"“{self.compared[term].level}”" for term in terms), _MAX_NAMED)

    def _unclear(self) -> str:
        text = "Chance alone could give this, which does not show that there is no difference"
        if not self.is_single:
            return f"{text}."
        row = self.rows.iloc[0]
        if row["conf_high"] > 0:
            text += f": one as large as {signed(row['conf_high'])} would fit these texts too"
        if row["estimate"] < 0:
            text += ". The estimate is negative because noise is subtracted; read it as about zero"
        return f"{text}."

    def _beside(self, comparison_words: pd.DataFrame) -> Iterable[str]:
        """The user's words inform a reader, but the verdict does not rest on so few."""
        rows = comparison_words[comparison_words["term"].isin(self.rows["term"])]
        if len(rows := rows.dropna(subset="estimate")) and self.is_single:
            words = in_words(map(quoted, rows["target"]))
            own = f", and {_span(rows['own'])} as own" if rows["own"].count() else ""
            yield f"The same regression on {words} gives {_span(rows['estimate'])} in all{own}."

    def _cautions(self) -> Iterable[str]:
        if lost := len(self.all_rows) - len(self.rows):
            verb = "rests" if lost == 1 else "rest"
            yield f"{lost} more {verb} on one cluster, and cannot be tested."
        if len(weak := self.rows["term"][self.rows["df"] <= FEW_DEGREES]):
            some = "it" if len(weak) == len(self.rows) else "some of it"
            if len(weak) < len(self.rows) and weak.isin(list(self.compared)).all():
                some = self._named(weak)
            yield f"Few clusters lie behind {some}, so tests there are weak and intervals rough."
        layout = self.fit._layout
        if not layout.clustering.persistent.isdisjoint(
            layout.covariates.term_columns[self.first.term]
        ):
            yield "This term changes slowly with time, so steady drift alone could give this."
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
