"""Scoring a Turing test: from connote's sheets, or from judgements gathered elsewhere."""

import textwrap
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_count, check_share, listing, warn
from connote.model.printing import aligned_text
from connote.stats.shares import Choices, relative_performance
from connote.validate.associations import ranked_lists
from connote.validate.turing.answers import read_answers, read_key
from connote.validate.turing.design import CueLists
from connote.validate.word_tables import ALL, as_shown, text_table

Overlap = Literal["exact", "published"]
_JUDGED = ["rater", "cue", "candidate_word", "baseline_word", "won"]
_TRUTH = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}


class TuringResult:
    """How a candidate fared against a baseline. Print it for a summary.

    Attributes:
        judgements: Those that count: `rater, cue, candidate_word, baseline_word, won`.
        raters: `rater, answered, blank, checks_passed, checks_failed, kept`.
        notes: What was left out, and cautions.
    """

    def __init__(
        self,
        judged: pd.DataFrame,
        raters: pd.DataFrame,
        names: tuple[str, str],
        notes: list[str],
        overlap: Overlap,
        conf_level: float,
    ) -> None:
        check_choice("overlap", overlap, Overlap)
        check_share("conf_level", conf_level)
        if judged["rater"].nunique() == 1:
            notes = [*notes, "With one rater, the intervals describe that person, not people."]
        self.judgements = judged[_JUDGED].reset_index(drop=True)
        self.raters, self.notes = raters, notes
        self._names, self._overlap, self._conf_level = names, overlap, conf_level
        self._table = _performance_table(judged, overlap, conf_level)
        for note in notes:
            warn(note)

    def tidy(self) -> pd.DataFrame:
        """One row a cue, then "(all)" for their mean.

        Returns:
            Columns `candidate, baseline, cue, estimate, std_error, conf_low, conf_high, win_share,
                overlap, n_judgements, n_raters`. `estimate` is relative performance, from 0 to 2
                with parity at 1. `win_share` is how often the candidate's word was chosen, and
                `overlap` the share of pairs that count as ties.
        """
        table = self._table.copy()
        table.insert(0, "candidate", self._names[0])
        table.insert(1, "baseline", self._names[1])
        return table

    def __repr__(self) -> str:
        table, two_places = self._table, "{:.2f}".format
        intervals = map("[{:.2f}, {:.2f}]".format, table["conf_low"], table["conf_high"])
        printed = {
            "cue": table["cue"],
            "estimate": table["estimate"].map(two_places),
            f"{self._conf_level * 100:g}% interval": list(intervals),
            **{name: table[name].map(two_places) for name in ("win_share", "overlap")},
            **{name: table[name].map("{:,}".format) for name in ("n_judgements", "n_raters")},
        }
        legend = (
            f"estimate: relative performance from 0 to 2, with the {self._overlap} overlap "
            "adjustment. 1 is parity; above it, raters preferred the candidate."
        )
        title = "Turing test of {} against {}".format(*self._names)
        body = aligned_text(pd.DataFrame(printed), ["cue"])
        return f"{title}\n\n{body}\n\n{textwrap.fill(legend, 100)}"


def _performance_table(judged: pd.DataFrame, overlap: Overlap, conf_level: float) -> pd.DataFrame:
    """`judged` also holds the sizes of each cue's lists, and how many words they share."""
    by_cue = judged.groupby("cue", sort=False)
    sizes = by_cue[["n_candidate", "n_baseline", "n_shared"]].first().astype(float)
    ours, theirs, shared = sizes.to_numpy().T
    overlaps = shared / (ours * theirs) if overlap == "exact" else (shared / ours) ** 2
    choices = Choices(
        won=judged["won"].to_numpy(float),
        rater=judged["rater"].factorize()[0],
        cue=by_cue.ngroup().to_numpy(),
        pair=judged.groupby(["cue", "candidate_word", "baseline_word"]).ngroup().to_numpy(),
    )
    table = pd.DataFrame(
        relative_performance(choices, overlaps, ours * theirs - shared, conf_level)
    )
    table.insert(0, "cue", [*sizes.index, ALL])
    win_shares = by_cue["won"].mean()
    return table.assign(
        win_share=[*win_shares, win_shares.mean()],
        overlap=[*overlaps, overlaps.mean()],
        n_judgements=[*by_cue.size(), len(judged)],
        n_raters=[*by_cue["rater"].nunique(), judged["rater"].nunique()],
    )


def score_turing(
    answers: Any,
    key: Any,
    *,
    overlap: Overlap = "exact",
    max_failed: int = 0,
    conf_level: float = 0.95,
) -> TuringResult:
    """Score raters' answers to a `turing_test`.

    Args:
        answers: Filled sheets and files saved by the rating page: a folder, a zip, a glob, a
            file, a frame, or a list of these. Each is one rater's, unless it has a column `rater`.
            One that was sent twice counts once.
        key: The key's file, or the test itself.
        overlap: How identical pairs, which are never shown, count as ties: by their "exact" share
            of all pairs, or by Rodriguez and Spirling's "published" formula, which is larger.
        max_failed: Leave out raters who fail more attention checks than this.
        conf_level: The level of the intervals, between 0 and 1.

    Example:
        >>> cn.score_turing("answers", "key.csv").tidy()  # doctest: +SKIP
    """
    check_count("max_failed", max_failed, minimum=0)
    items = read_key(key)
    given, notes = read_answers(answers, items, key)
    given = given.join(items, on="item")
    answered, is_check = given["choice"].notna(), given["kind"] == "check"
    won = given["choice"] == given["target"]
    counts = {
        "answered": answered & ~is_check,
        "blank": ~answered & ~is_check,
        "checks_passed": is_check & won,
        "checks_failed": is_check & answered & ~won,
    }
    raters = pd.DataFrame(counts).groupby(given["rater"], sort=False).sum()
    raters["kept"] = (raters["checks_failed"] <= max_failed) & (raters["answered"] > 0)
    _check_any_kept(raters)

    first = given["target"] == 1
    judged = given.assign(
        candidate_word=given["word_1"].where(first, given["word_2"]),
        baseline_word=given["word_2"].where(first, given["word_1"]),
        won=won,
    )[counts["answered"] & given["rater"].map(raters["kept"])]
    judged = judged.sort_values("cue_order", kind="stable")
    notes += _rater_notes(raters, (items["kind"] == "check").any())
    cues = items["cue"][items["kind"] == "triad"]
    if len(unjudged := cues[~cues.isin(judged["cue"])].unique()):
        notes.append(f"No one answered for the cues {listing(unjudged)}, so they are left out.")
    names = (items["candidate"].iloc[0], items["baseline"].iloc[0])
    return TuringResult(judged, raters.reset_index(), names, notes, overlap, conf_level)


def _check_any_kept(raters: pd.DataFrame) -> None:
    if not raters["answered"].any():
        raise ConnoteError("The sheets hold no answers. Raters type 1 or 2 in the last column.")
    if not raters["kept"].any():
        raise ConnoteError(
            f"Every rater ({listing(raters.index[raters['answered'] > 0], 5)}) failed attention "
            "checks. Was the column of answers sorted on its own? To keep them, raise max_failed."
        )


def _rater_notes(raters: pd.DataFrame, has_checks: bool) -> list[str]:
    kept, empty = raters["kept"], raters["answered"] == 0
    unchecked = has_checks & (raters["checks_passed"] + raters["checks_failed"] == 0)
    cases = {
        "Left out for failing attention checks": ~kept & ~empty,
        "Left out for having no answers": empty,
        "Only partly filled in, and counted as far as they go": kept & (raters["blank"] > 0),
        "Kept, though they answered no attention check": kept & unchecked,
    }
    return [f"{case}: {listing(raters.index[who], 5)}." for case, who in cases.items() if who.any()]


def score_judgements(
    judgements: Any,
    lists: Any,
    candidate: str,
    baseline: str = "human",
    *,
    overlap: Overlap = "exact",
    conf_level: float = 0.95,
) -> TuringResult:
    """Score judgements that were gathered without connote, laid out as Rodriguez and Spirling's.

    Pairs of identical words are set aside, since the overlap adjustment counts them already.

    Args:
        judgements: A file or frame of `cue, left_source, right_source, left_word, right_word,
            left_choice` (true or false) and, if known, `rater`. Dots can stand for the underscores.
        lists: The words that the pairs were drawn from: a table of `source, cue, rank, word`, or
            a dict such as `{"human": {"soccer": ["goal", ...]}, ...}`.
        candidate: The source under test.
        baseline: The source that it is measured against. Rows with other sources are passed over.
        overlap: "exact" or "published", as for `score_turing`.
        conf_level: The level of the intervals, between 0 and 1.
    """
    columns = ["cue", "left_source", "right_source", "left_word", "right_word", "left_choice"]
    table = text_table(judgements, *columns, what="a table of judgements")
    sources = pd.concat([table["left_source"], table["right_source"]]).unique()
    on_left = (table["left_source"] == candidate) & (table["right_source"] == baseline)
    on_right = (table["left_source"] == baseline) & (table["right_source"] == candidate)
    left, right = table["left_word"].map(as_shown), table["right_word"].map(as_shown)
    chose_left = table["left_choice"].str.lower().str.removesuffix(".0").map(_TRUTH)
    bad = table["left_choice"][chose_left.isna() & ~table["left_choice"].isin(["", "NA"])]
    if len(bad):
        raise ConnoteError(f"left_choice holds {listing(bad.unique(), 3)}. Use true or false.")
    compared = (on_left | on_right) & (candidate != baseline)
    judged = pd.DataFrame(
        {
            "rater": table.get("rater", table.index + 1),
            "cue": table["cue"].map(as_shown),
            "candidate_word": left.where(on_left, right),
            "baseline_word": right.where(on_left, left),
            "won": chose_left == on_left,
        }
    )[compared & chose_left.notna() & (left != right)]
    if judged.empty:
        raise ConnoteError(
            f"No judgement sets different words from {candidate!r} and {baseline!r} against each "
            f"other. The table's sources are {listing(sources)}."
        )
    notes = [] if "rater" in table else ["With no column `rater`, each row counts as one person."]
    if blank := (compared & chose_left.isna()).sum():
        notes.append(f"Left out {blank:,} rows with no choice.")
    raters = judged.groupby("rater", sort=False).size().rename("answered").reset_index()
    raters = raters.assign(blank=0, checks_passed=0, checks_failed=0, kept=True)
    names = (candidate, baseline)
    judged = _with_sizes(judged, lists, names)
    return TuringResult(judged, raters, names, notes, overlap, conf_level)


def _with_sizes(judged: pd.DataFrame, lists: Any, names: tuple[str, str]) -> pd.DataFrame:
    ours, theirs = (ranked_lists(lists, name) for name in names)
    cues = [cue for cue in ours if cue in theirs]
    if len(lacking := np.setdiff1d(judged["cue"].unique(), cues)):
        raise ConnoteError(f"The lists lack the cues {listing(lacking)}, for one source or both.")
    sizes = pd.DataFrame([{"cue": c, **CueLists(c, ours[c], theirs[c]).sizes()} for c in cues])
    return sizes.merge(judged, on="cue")
