"""Levels, terms and numbers as a reader would name them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from connote.errors import ConnoteError, listing
from connote.model.fit import Fit
from connote.model.printing import number

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_LEVEL = re.compile(r"(.+?)\[(?:T\.)?(.*?)\](?::|$)|([^:]+)(?::|$)", re.DOTALL)
_WRAPPED_FACTOR = re.compile(r"C\(\s*`?([^,()`]+)`?.*\)")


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


def level_text(value: object) -> str:
    """A group's value on one line, without the zeros of `2019.0` or `2019-03-31 00:00:00`."""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.6g}"
    return _UNPRINTABLE.sub(" ", str(value)).strip().removesuffix(" 00:00:00")


def period_texts(periods: Iterable[object]) -> list[str]:
    """Periods' starts, without the day if every one is the first of a month."""
    texts = [level_text(period) for period in periods]
    monthly = all(re.fullmatch(r"\d{4}-\d\d-01", text) for text in texts)
    return [text[:7] for text in texts] if monthly else texts


def quoted(target: str) -> str:
    """A target as a formula has it, fit for a sentence."""
    return "whole documents" if target == "." else "“" + target.strip('"') + "”"


def in_words(items: Iterable[str], most: int = 6) -> str:
    """`a, b and c`."""
    items = list(items)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def term_text(term: str) -> str:
    """`party[T.R]:year` as `party: R × year`."""
    parts = (
        plain or f"{_column(factor)}: {level}" for factor, level, plain in _LEVEL.findall(term)
    )
    return " × ".join(parts) or term


def compared_levels(fit: Fit) -> dict[str, Comparison]:
    """The coefficients that set one level against a base, by their names."""
    covariates = fit._layout.covariates
    compared = {}
    for factor, columns in covariates.terms.items():
        name = _column(factor)
        if name not in covariates.categorical:
            continue
        terms = {covariates.names[column] for column in columns}
        levels = {f"{factor}[T.{level}]": level for level in covariates.frame[name].unique()}
        left_out = levels.keys() - terms
        if terms < levels.keys() and len(left_out) == 1:
            base = level_text(levels[left_out.pop()])
            for term in terms:
                compared[term] = Comparison(name, level_text(levels[term]), base)
    return compared


def term_names(fit: Fit) -> dict[str, str]:
    """A reader's name for each coefficient, such as `party: Republican vs Democratic`."""
    names = {term: term_text(term) for term in fit._layout.covariates.names}
    for term, (column, level, base) in compared_levels(fit).items():
        names[term] = f"{column}: {level} vs {base}"
    return names


def check_term_labels(labels: Iterable[str], terms: list[str]) -> None:
    if unknown := [term for term in labels if term not in terms]:
        raise ConnoteError(f"labels names {listing(unknown)}, but the terms are {listing(terms)}.")


def _column(factor: str) -> str:
    wrapped = _WRAPPED_FACTOR.fullmatch(factor)
    return wrapped[1] if wrapped else factor.strip("`")
