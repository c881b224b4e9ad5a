"""Levels, terms and numbers as a reader would name them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from connote.errors import ConnoteError, listing
from connote.model.fit import Fit
from connote.model.printing import level_text as level_text
from connote.model.printing import number
from connote.model.score_fit import ScoreFit


class Comparison(NamedTuple):
    """A coefficient that sets one level of a column against its base."""

    column: str
    level: str
    base: str


def signed(value: float) -> str:
    """With a true minus sign."""
    return number(value).replace("-", "−")


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def period_texts(periods: Iterable[object]) -> list[str]:
    """Periods' starts, without the day if every one is the first of a month."""
    texts = [level_text(period) for period in periods]
    monthly = all(re.fullmatch(r"\d{4}-\d\d-01", text) for text in texts)
    return [text[:7] for text in texts] if monthly else texts


def quoted(target: str) -> str:
    """A target as a formula has it, fit for a sentence."""
    return "whole documents" if target == "." else "“" + target.strip('"') + "”"


def outcome_name(fit: Fit | ScoreFit) -> str:
    """Our tables of scores call theirs `estimate`, which would not tell a reader what it is."""
    if isinstance(fit, Fit):
        return fit.target
    plain = {"estimate": "score", "scale(estimate)": "score, in standard deviations"}
    return plain.get(fit.target, fit.target)


def in_words(items: Iterable[str], most: int = 6) -> str:
    """`a, b and c`."""
    items = list(items)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def compared_levels(fit: Fit | ScoreFit) -> dict[str, Comparison]:
    """The coefficients that set one level against a base, by their names."""
    return {
        coefficient.name: Comparison(part.variable, *map(level_text, (part.level, part.reference)))
        for coefficient in fit._layout.covariates.coefficients
        for part in coefficient.parts
        if len(coefficient.parts) == 1 and part.column is not None and part.reference is not None
    }


def term_names(fit: Fit | ScoreFit) -> dict[str, str]:
    """A reader's name for each coefficient, such as `party: Republican vs Democratic`."""
    return {each.name: each.label for each in fit._layout.covariates.coefficients}


def slope_names(fit: Fit | ScoreFit) -> list[str]:
    """The coefficients that have a covariate's own unit, as `year` and `party[T.R]:year` do."""
    coefficients = fit._layout.covariates.coefficients
    return [each.name for each in coefficients if any(part.level is None for part in each.parts)]


def check_term_labels(labels: Iterable[str], terms: list[str]) -> None:
    if unknown := [term for term in labels if term not in terms]:
        raise ConnoteError(f"labels names {listing(unknown)}, but the terms are {listing(terms)}.")
