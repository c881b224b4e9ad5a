"""Least squares under a formula, with its tests and cautions: what every kind of fit shares."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_count, check_share, listing, warn
from connote.model.layout import Layout
from connote.stats import ways
from connote.stats.influence import FittedEstimate
from connote.stats.least_squares import Vcov
from connote.stats.sign_form import Testable
from connote.stats.sign_test import SignTest
from connote.stats.units import Weighting

IntervalKind = Literal["inverted", "jackknife"]
FEW_DEGREES = 4 + 1e-6
# Counting clusters by their influence is quick, and with this many the degrees are never few.
_PLENTY_OF_CLUSTERS = 16


@dataclass(frozen=True)
class Inference:
    weights: Weighting
    vcov: Vcov
    interval: IntervalKind
    reps: int
    conf_level: float
    seed: int

    def __post_init__(self) -> None:
        check_choice("weights", self.weights, Weighting)
        check_choice("vcov", self.vcov, Vcov)
        check_choice("interval", self.interval, IntervalKind)
        check_count("reps", self.reps, maximum=10_000_000)
        check_share("conf_level", self.conf_level)
        check_count("seed", self.seed, minimum=0)


class Regression:
    """The rows of a matrix, regressed as a layout says.

    Attributes:
        two_way: For each coefficient, whether it is clustered by time too.
        cautions: Sentences, which were given as warnings too.
    """

    def __init__(
        self, matrix: np.ndarray, layout: Layout, inference: Inference, n_replicates: int = 1
    ) -> None:
        self.layout, self.inference, self.names = layout, inference, layout.covariates.names
        outcomes = layout.units.outcomes(matrix, n_replicates=n_replicates)
        self.model = layout.table.solve(outcomes, inference.weights, inference.vcov)
        self.model.design.check(self.names)
        of_term = {term: layout.is_two_way(term) for term in layout.covariates.terms}
        self.two_way = [of_term[each.term] for each in layout.covariates.coefficients]
        self.cautions = self._check()

    def coefficient(self, column: int) -> FittedEstimate:
        """Made anew at each call: a wide design's coefficients are too many to keep."""
        return self.model.combination(np.eye(1, len(self.names), column)[0], self.two_way[column])

    def p_value(self, estimate: Testable) -> float:
        if estimate.rests_on_one_cluster:
            return np.nan
        return SignTest([estimate]).bootstrap_p(self.inference.reps, self.inference.seed)

    @property
    def two_way_terms(self) -> list[str]:
        terms = self.layout.covariates.terms
        return [term for term in terms if any(self.two_way[column] for column in terms[term])]

    @cached_property
    def degrees_of_freedom(self) -> list[float]:
        estimates = map(self.coefficient, range(len(self.names)))
        return [np.nan if e.rests_on_one_cluster else e.satterthwaite_df() for e in estimates]

    @cached_property
    def joint_tests(self) -> pd.DataFrame:
        rows = []
        for term, columns in self.layout.covariates.terms.items():
            contrasts = self.model.testable(self.model.design.coefficients[columns])
            p_value = np.nan
            if len(contrasts):
                two_way = all(self.two_way[column] for column in columns)
                test = SignTest(_Estimates(self, contrasts, two_way))
                p_value = test.bootstrap_p(self.inference.reps, self.inference.seed)
            rows.append((term, len(contrasts), p_value))
        return pd.DataFrame(rows, columns=["term", "n_coefficients", "p_value"])

    def _check(self) -> list[str]:
        """Refuse what cannot be tested, and warn of what can barely be."""
        alone, weak, few_periods = [], [], []
        for column, each in enumerate(self.layout.covariates.coefficients):
            name, estimate = each.label, self.coefficient(column)
            self.two_way[column] = estimate.is_two_way  # not if it rests on one period
            if estimate.rests_on_one_cluster:
                alone.append(name)
            elif ways.effective_count(estimate.variances, estimate.clusters) < _PLENTY_OF_CLUSTERS:
                by_cluster, *by_period = estimate.satterthwaite_dfs()
                if by_cluster <= FEW_DEGREES:
                    weak.append(name)
                elif by_period and by_period[0] <= FEW_DEGREES:
                    few_periods.append(name)
        if len(alone) == len(self.names):
            raise ConnoteError(
                f"Too few clusters: {listing(alone)} rests on one cluster "
                f"({len(self.model.rows.codes):,} in all, {self.layout.clustering}), so its "
                "variance cannot be estimated. Each group needs two or more. Merge groups, add "
                "text, or cluster at a finer level."
            )
        if self.model.is_exact:
            raise ConnoteError(
                "These uses do not vary beyond the covariates, so nothing can be tested. "
                "Check the corpus for repeated texts."
            )
        cautions = []
        if absorbed := self.layout.absorbed_terms:
            cautions.append(
                f"Left out {listing(absorbed)}, which the fixed effects absorb; the interaction "
                "stays."
            )
        if alone:
            cautions.append(
                f"No inference for {listing(alone)}: it rests on one cluster, so its variance "
                "cannot be estimated."
            )
        for what, names in (("clusters", weak), ("periods", few_periods)):
            if names:
                cautions.append(
                    f"Few {what} lie behind {listing(names)} (4 or fewer degrees of freedom): "
                    "the test has little power, and the interval is rough."
                )
        for caution in cautions[bool(absorbed) :]:
            warn(caution)
        return cautions


class _Estimates:
    """Estimates of some contrasts, made anew each time that they are gone through."""

    def __init__(self, regression: Regression, contrasts: np.ndarray, two_way: bool) -> None:
        self._model, self._contrasts = regression.model, contrasts
        self._two_way = two_way and all(estimate.is_two_way for estimate in self._each(True))

    def __iter__(self) -> Iterator[FittedEstimate]:
        return self._each(self._two_way)

    def _each(self, two_way: bool) -> Iterator[FittedEstimate]:
        return (self._model.estimate(contrast, two_way=two_way) for contrast in self._contrasts)
