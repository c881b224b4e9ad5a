"""Fits, fits of scores and the rows of `regress_many`, all in the one shape that a table needs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing
from connote.files.tables import as_frame
from connote.model.description import DESCRIPTIONS, described, fixed_effects, method_sentences
from connote.model.fit import Fit
from connote.model.pairs import Pairs
from connote.model.score_fit import ScoreFit
from connote.report.wording import outcome_name

AnyFit = Fit | ScoreFit
Fits: TypeAlias = AnyFit | Iterable[AnyFit] | Mapping[str, AnyFit] | pd.DataFrame
_OF_MANY = ["target", "role", "term", "estimate", "own", "percentile", *DESCRIPTIONS, "method"]


@dataclass(frozen=True)
class Result:
    """One regression.

    Attributes:
        rows: Those of `tidy` or `pairwise`, with `DESCRIPTIONS` and the counts.
        controls: The terms that are not shown.
        method: Sentences for the note.
    """

    name: str
    rows: pd.DataFrame
    controls: list[str]
    method: list[str]
    effects: str = ""
    mean: float = np.nan

    @property
    def is_score(self) -> bool:
        return "own" not in self.rows


@dataclass(frozen=True)
class Choices:
    """What to show, as `fit_table` is told."""

    labels: Mapping[str, str]
    keep: list[str] | None
    pairwise: str | None
    percentiles: bool


def of_fits(fits: Any, choices: Choices) -> list[Result]:
    named = _named(fits)
    coefficients = [each for fit in named.values() for each in fit._layout.covariates.coefficients]
    variables = [part.variable for each in coefficients for part in each.parts]
    for fit in named.values():
        variables += [*fit._layout.right.columns, *fit._layout.clustering.columns]
    _check_known("labels", choices.labels, [*(each.name for each in coefficients), *variables])
    unknown = [
        typed
        for typed in choices.keep or []
        if not any(each.name == typed or each.is_of_term(typed) for each in coefficients)
    ]
    _check_known("keep", unknown, [each.term for each in coefficients])
    return [_of_fit(name, fit, choices) for name, fit in named.items()]


def of_many(table: Any, choices: Choices) -> list[Result]:
    """One for each target."""
    table = as_frame(table)
    if absent := [name for name in _OF_MANY if name not in table]:
        raise ConnoteError(
            f"A table must come from regress_many, but this one has no {listing(absent, 5)}. "
            "Give that, or the fits themselves."
        )
    if choices.pairwise is not None:
        raise ConnoteError("pairwise= needs the fits themselves. Make them with regress.")
    _check_known("labels", choices.labels, table["term"])
    _check_known("keep", choices.keep or [], [*table["term_label"], *table["term"]])
    if not choices.percentiles:
        table = table.assign(percentile=np.nan)
    results = []
    for (target, role), rows in table.groupby(["target", "role"], sort=False, dropna=False):
        keep = choices.keep or rows["term"]
        is_kept = rows["term"].isin(keep) | rows["term_label"].isin(keep)
        shown = rows.drop(columns=["target", "method"])
        name = f"{target} (comparison)" if role == "yardstick" else str(target)
        results.append(Result(name, *_chosen(shown, is_kept, choices), [rows["method"].iloc[0]]))
    if not results:
        raise ConnoteError("The table has no rows. Give one or more targets' results.")
    return results


def _named(fits: Any) -> dict[str, AnyFit]:
    if isinstance(fits, Mapping):
        given = list(fits.values())
    else:
        given = list(fits) if isinstance(fits, Iterable) else [fits]
    if not given:
        raise ConnoteError("fits is empty. Give one or more; make them with regress.")
    for fit in given:
        if not isinstance(fit, Fit | ScoreFit):
            raise ConnoteError(
                f"Each fit must come from regress or regress_scores, but a {type(fit).__name__} "
                "came. Give fits, or the table from regress_many."
            )
    if isinstance(fits, Mapping):
        return {str(name): fit for name, fit in fits.items()}
    return {f"({place}) {outcome_name(fit)}": fit for place, fit in enumerate(given, 1)}


def _check_known(argument: str, typed: Iterable[str], known: Iterable[str]) -> None:
    known = list(dict.fromkeys(known))
    if unknown := [name for name in typed if name not in known]:
        raise ConnoteError(
            f"{argument} names {listing(unknown)}, but the terms are {listing(known)}."
        )


def _of_fit(name: str, fit: AnyFit, choices: Choices) -> Result:
    regression, keep = fit._regression, choices.keep
    method = method_sentences(regression, isinstance(fit, ScoreFit), choices.labels)
    effects = fixed_effects(regression, choices.labels)
    rows = described(regression, names=choices.labels)
    if choices.pairwise is None:
        rows = fit.tidy().drop(columns="df", errors="ignore").join(rows)
        if isinstance(fit, Fit) and choices.percentiles:
            rows = rows.join(fit.yardstick()[["percentile", "n_words", "note"]])
        is_kept = [
            keep is None or any(each.name == typed or each.is_of_term(typed) for typed in keep)
            for each in regression.layout.covariates.coefficients
        ]
        rows, controls = _chosen(rows, np.array(is_kept), choices)
    else:
        pairs = Pairs(regression, choices.pairwise)
        about = described(regression, [pair.coefficient for pair in pairs.pairs], choices.labels)
        controls = [term for term in rows["term_label"].unique() if term != about["term_label"][0]]
        rows = fit._pairwise(pairs).join(about.drop(columns="df"))
        method[1] = pairs.method
    if isinstance(fit, Fit):
        rows = rows.assign(n_uses=fit.n_uses, n_clusters=fit.n_clusters)
        return Result(name, rows, controls, method, effects)
    rows = rows.assign(n_rows=fit.n_rows, n_clusters=fit.n_clusters)
    return Result(name, rows, controls, method, effects, fit.mean)


def _chosen(rows: pd.DataFrame, is_kept: Any, choices: Choices) -> tuple[pd.DataFrame, list[str]]:
    """The rows to show, under the user's labels, and the terms that are left out."""
    labels = [choices.labels.get(*pair) for pair in zip(rows["term"], rows["label"], strict=True)]
    terms = [choices.labels.get(term, term) for term in rows["term"]]
    # A label that the user wrote says it all, so no heading is made for its term.
    levels = rows["level"].mask(rows["label"] != labels, "")
    kept = rows.assign(term=terms, label=labels, level=levels)[is_kept]
    left_out = rows["term_label"][~rows["term_label"].isin(kept["term_label"])]
    if kept.empty:
        raise ConnoteError(f"keep leaves nothing of the fit with {listing(left_out.unique())}.")
    return kept, list(left_out.unique())
