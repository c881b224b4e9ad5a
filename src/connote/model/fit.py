"""An embedding regression."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_count, check_share, listing, warn
from connote.model.clusters import Cluster, level_codes
from connote.model.drops import complete_rows, sentences
from connote.model.formula import Covariates, RightSide
from connote.model.meanings import Meanings
from connote.model.prediction import predict
from connote.model.summary import Summary
from connote.stats import jackknife
from connote.stats.design import Design
from connote.stats.least_squares import Estimate, LeastSquares, Vcov
from connote.stats.norms import MISSING, Interval, squared_norm
from connote.stats.sign_test import SignTest
from connote.stats.units import Units, Weighting, combined_codes, unit_weights

if TYPE_CHECKING:
    from connote.model.uses import Uses

IntervalKind = Literal["inverted", "jackknife"]
_COLUMNS = ["term", "estimate", "raw", "std_error", "conf_low", "conf_high", "p_value"]
FEW_DEGREES = 4 + 1e-6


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


class Fit:
    """A regression of uses on covariates. Print it for a summary.

    Attributes:
        formula: The whole formula, with its target.
        n_uses, n_units, n_clusters: What the fit rests on.
        dropped: How many uses were left out, by reason.
        notes: Drops and cautions, as sentences.
    """

    def __init__(self, uses: Uses, formula: str, cluster: Cluster, inference: Inference) -> None:
        self.uses, self.inference = uses, inference
        self.right = RightSide(formula, uses.meta.columns)
        self.target = uses.origin.target if uses.origin else "."
        self.formula = f"{self.target} ~ {self.right.text}"
        self.clustering = uses.clustering(cluster)

        codes = {column: level_codes(uses.meta[column])[0] for column in self.right.columns}
        rows, dropped = complete_rows({str(self.clustering.column): self.clustering.codes, **codes})
        self.units = Units(rows, self.clustering.codes, *codes.values())
        self.covariates = Covariates(self.right, uses.meta[list(codes)].iloc[self.units.first])
        self.model = self._solve(codes)

        self.n_uses, self.n_units = len(rows), len(self.units)
        self.n_clusters = self.model.n_clusters
        self.dropped = {**uses.dropped, **dropped}
        self._table = pd.DataFrame(map(self._infer, range(len(self.covariates.names))))
        self.notes = sentences(self.dropped) + self._cautions()

    def tidy(self) -> pd.DataFrame:
        """One row a coefficient: `estimate` is its debiased squared norm, `raw` the plain one."""
        return self._table[_COLUMNS].copy()

    def summary(self) -> Summary:
        return Summary(self)

    def coef(self) -> pd.DataFrame:
        """The coefficient vectors: one row a term, the intercept first."""
        design = self.model.design
        intercept = design.prediction(np.zeros(len(self.covariates.names)))
        values = np.vstack([intercept, design.coefficients]) @ self.model.solution
        return pd.DataFrame(values, pd.Index(["Intercept", *self.covariates.names], name="term"))

    def degrees_of_freedom(self) -> pd.DataFrame:
        """Each coefficient's Satterthwaite `df`: about how many clusters it really rests on."""
        return self._table[["term", "df"]].copy()

    def joint_tests(self) -> pd.DataFrame:
        """One test for each term of the formula, of all its coefficients at once."""
        return self._joint_tests.copy()

    def leave_one_out(self) -> pd.DataFrame:
        """Each `estimate` without each cluster in turn: one row a cluster, one column a term."""
        values = {
            name: jackknife.exact_squared_norms(self._coefficient(column))
            for column, name in enumerate(self.covariates.names)
        }
        clusters = self.clustering.labels[self.model.cluster_codes]
        return pd.DataFrame(values, clusters.rename(self.clustering.column))

    def predict(self, at: Mapping[str, Any]) -> Meanings:
        """The target's vector at each combination of these values, the rest at their means."""
        return predict(self, at)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def _solve(self, codes: Mapping[str, np.ndarray]) -> LeastSquares:
        units, inference = self.units, self.inference
        cluster_sizes = np.bincount(units.clusters, units.sizes)
        design = Design(
            units.clusters,
            unit_weights(units.sizes, cluster_sizes[units.clusters], inference.weights),
            self.covariates.matrix,
            self.covariates.names,
            effects=[
                combined_codes(codes[column][units.first] for column in effect)
                for effect in self.right.effects
            ],
        )
        for_cr1 = cluster_sizes[cluster_sizes > 0] if inference.vcov == "CR1" else None
        return LeastSquares(design, partial(units.means, self.uses.matrix), for_cr1)

    def _coefficient(self, column: int) -> Estimate:
        return self.model.estimate(self.model.design.coefficients[column])

    def _test(self, columns: list[int]) -> tuple[int, float]:
        test = SignTest(self.model, self.model.design.coefficients[columns])
        return test.n_contrasts, test.bootstrap_p(self.inference.reps, self.inference.seed)

    def _infer(self, column: int) -> dict[str, Any]:
        estimate = self._coefficient(column)
        row = {"term": self.covariates.names[column], "raw": estimate.value @ estimate.value}
        if estimate.rests_on_one_cluster:
            return {**row, **MISSING._asdict(), "p_value": np.nan, "df": np.nan}
        inferred = {"p_value": self._test([column])[1], "df": estimate.satterthwaite_df()}
        return {**row, **self._size(estimate)._asdict(), **inferred}

    def _size(self, estimate: Estimate) -> Interval:
        if self.inference.interval == "inverted":
            return squared_norm(estimate.value, estimate.scores, self.inference.conf_level)
        size = jackknife.squared_length(estimate, debias=True)
        left_out = jackknife.exact_squared_norms(estimate)
        equal = np.ones(len(left_out))
        exact = jackknife.Jackknifed(size.full, left_out, size.clusters, equal)
        return exact.interval(self.inference.conf_level)

    @cached_property
    def _joint_tests(self) -> pd.DataFrame:
        rows = []
        for term, columns in self.covariates.terms.items():
            if len(columns) > 1:
                rows.append((term, *self._test(columns)))
            else:
                p_value = self._table["p_value"][columns[0]]
                rows.append((term, int(not np.isnan(p_value)), p_value))
        return pd.DataFrame(rows, columns=["term", "n_coefficients", "p_value"])

    def _cautions(self) -> list[str]:
        table, cautions = self._table, []
        alone = table["term"][table["estimate"].isna()]
        if len(alone) == len(table):
            raise ConnoteError(
                f"Too few clusters: {listing(alone)} rests on one cluster ({self.n_clusters:,} in "
                f"all, {self.clustering}), so its variance cannot be estimated. Each group needs "
                "two or more. Merge groups, add text, or cluster at a finer level."
            )
        if self.model.is_exact:
            raise ConnoteError(
                "These uses do not vary beyond the covariates, so nothing can be tested. "
                "Check the corpus for repeated texts."
            )
        if len(alone):
            cautions.append(
                f"No inference for {listing(alone)}: it rests on one cluster, so its variance "
                "cannot be estimated."
            )
        if len(weak := table["term"][table["df"] <= FEW_DEGREES]):
            cautions.append(
                f"Few clusters lie behind {listing(weak)} (4 or fewer degrees of freedom): "
                "the test has little power, and the interval is rough."
            )
        for caution in cautions:
            warn(caution)
        return cautions
