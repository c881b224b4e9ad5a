"""Every pair of a factor's levels, as differences between a fit's coefficients."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing
from connote.model.coefficients import Coefficient
from connote.model.regression import Regression
from connote.stats.influence import FittedEstimate
from connote.stats.sign_form import Testable
from connote.stats.sign_test import SignTest

MAX_LEVELS = 60
# The draws must be enough for an adjusted p-value to come out as small as this.
_SMALLEST_NEEDED = 0.01


class Pair(NamedTuple):
    """Level `a` less level `b`.

    Attributes:
        coefficient: What it would be with `b` as the reference level.
        weights: On the fit's coefficients.
    """

    coefficient: Coefficient
    a: Any
    b: Any
    weights: np.ndarray


class Pairs:
    """The pairs of one term of a regression; by default, its first with several coefficients."""

    def __init__(self, regression: Regression, term: str | None) -> None:
        self._regression = regression
        covariates = regression.layout.covariates
        self.term = _chosen_term(regression, term)
        columns = covariates.terms[self.term]
        self.two_way = all(regression.two_way[column] for column in columns)
        coefficients = [covariates.coefficients[column] for column in columns]
        place = _factor_place(coefficients)
        if place is None:
            raise ConnoteError(
                f"{self.term!r} has no pairs of groups to compare. That needs a factor with a "
                "reference level, alone or times a number or a column of two values."
            )

        identity, first = np.eye(len(regression.names)), coefficients[0]
        levels = [
            (each.parts[place].level, identity[column])
            for each, column in zip(coefficients, columns, strict=True)
        ]
        if (reference := first.parts[place].reference) is not None:
            levels.insert(0, (reference, np.zeros(len(identity))))
        if len(levels) > MAX_LEVELS:
            raise ConnoteError(
                f"{self.term!r} has {len(levels):,} levels, but all pairs can be tested for at "
                f"most {MAX_LEVELS}. Merge some, or read the joint test."
            )
        self.pairs = []
        for (b, of_b), (a, of_a) in itertools.combinations(levels, 2):
            parts = list(first.parts)
            parts[place] = replace(parts[place], level=a, reference=b)
            coefficient = Coefficient(f"{self.term}[{a} - {b}]", self.term, tuple(parts))
            self.pairs.append(Pair(coefficient, a, b, of_a - of_b))

    def estimate(self, pair: Pair) -> FittedEstimate:
        return self._regression.model.combination(pair.weights, self.two_way)

    def p_value(self, estimate: Testable) -> float:
        if self._has_enough_draws or estimate.rests_on_one_cluster:
            return self._regression.p_value(estimate)
        return SignTest([estimate]).saddlepoint_p()

    @property
    def method(self) -> str:
        how = "in a saddlepoint approximation"
        if self._has_enough_draws:
            how = f"with {self._regression.inference.reps:,} draws"
        return (
            f"The p-values come from a wild cluster bootstrap {how}. Those of the pairs are "
            "adjusted for their number by Holm's rule, and the intervals are not."
        )

    @property
    def _has_enough_draws(self) -> bool:
        return len(self.pairs) / (1 + self._regression.inference.reps) <= _SMALLEST_NEEDED

    def table(self, infer: Callable[[Pair, FittedEstimate], dict[str, Any]]) -> pd.DataFrame:
        """One row a pair: `term`, `a`, `b`, `df`, what `infer` gives, and `p_adjusted`."""
        rows = []
        for pair in self.pairs:
            estimate = self.estimate(pair)
            df = np.nan if estimate.rests_on_one_cluster else estimate.satterthwaite_df()
            keys = {"term": self.term, "a": pair.a, "b": pair.b, "df": df}
            rows.append({"p_value": np.nan} | infer(pair, estimate) | keys)
        table = pd.DataFrame(rows)
        return table.assign(p_adjusted=holm(table["p_value"]))


def holm(p_values: pd.Series) -> pd.Series:
    """Holm's adjustment, for as many tests as have a p-value."""
    ordered = p_values.dropna().sort_values()
    adjusted = (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1)
    return adjusted.reindex(p_values.index)


def _chosen_term(regression: Regression, term: str | None) -> str:
    covariates = regression.layout.covariates
    of_term = {
        name: [covariates.coefficients[column] for column in columns]
        for name, columns in covariates.terms.items()
    }
    if term is None:
        factors = [name for name in of_term if _factor_place(of_term[name]) is not None]
        several = (name for name in factors if len(of_term[name]) > 1)
        return next(several, (factors or list(of_term))[0])
    for name, coefficients in of_term.items():
        if coefficients[0].is_of_term(term):
            return name
    raise ConnoteError(f"The fit has no term {term!r}. Its terms are {listing(of_term)}.")


def _factor_place(coefficients: list[Coefficient]) -> int | None:
    """Which of their parts runs through a factor's levels, if the other parts stay the same."""
    if len({len(each.parts) for each in coefficients}) > 1:
        return None
    by_place = list(zip(*(each.parts for each in coefficients), strict=True))
    varying = [place for place, parts in enumerate(by_place) if len(set(parts)) > 1]
    if len(varying) > 1:
        return None
    for place in varying or range(len(by_place)):
        part = by_place[place][0]
        # Under a coding such as Sum, which has a detail, a coefficient is no level's own.
        if part.level is not None and not part.detail:
            return place
    return None
