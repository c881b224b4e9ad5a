"""An embedding regression."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_count, check_share, listing, warn
from connote.model import summary
from connote.model.clusters import Cluster
from connote.model.formula import RightSide
from connote.model.layout import Layout
from connote.model.meanings import Meanings
from connote.model.prediction import predict
from connote.model.printing import Summary
from connote.model.use_table import UseTable, drop_sentences
from connote.stats import jackknife
from connote.stats.least_squares import Estimate, Vcov
from connote.stats.norms import MISSING, Interval, squared_norm
from connote.stats.sign_test import SignTest
from connote.stats.units import Weighting

AnyUses = TypeVar("AnyUses", bound=UseTable)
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


class Fit(Generic[AnyUses]):
    """A regression of uses on covariates. `regress` makes one; print it for a summary.

    Attributes:
        formula: The whole formula.
        target: Its left side.
        uses: The uses that were regressed.
        n_uses, n_units, n_clusters: What the fit rests on.
        dropped: How many uses were left out, by reason.
        notes: Drops and cautions, as sentences.
    """

    def __init__(self, uses: AnyUses, formula: str, cluster: Cluster, inference: Inference) -> None:
        self.uses, self._inference = uses, inference
        right = RightSide(formula, uses.meta.columns)
        self.target = uses._origin.target if uses._origin else "."
        self.formula = f"{self.target} ~ {right.text}"
        self._layout = Layout(uses.meta, right, uses._clustering(cluster))
        units, self._names = self._layout.units, self._layout.covariates.names
        self._model = self._layout.table.solve(
            partial(units.means, uses.matrix), units.sizes, inference.weights, inference.vcov
        )

        self.n_uses, self.n_units = len(units.rows), len(units)
        self.n_clusters = self._model.n_clusters
        self.dropped = {**uses.dropped, **self._layout.dropped}
        self._table = pd.DataFrame(map(self._infer, range(len(self._names))))
        self.notes = drop_sentences(self.dropped) + self._cautions()

    def tidy(self) -> pd.DataFrame:
        """The size and test of each coefficient.

        Returns:
            One row a coefficient, named in `term`. `estimate` is its squared norm less what noise
            adds, with `std_error`, `conf_low`, `conf_high` and `p_value`; `raw` is the plain one.
        """
        return self._table[_COLUMNS].copy()

    def summary(self) -> Summary:
        """What printing the fit shows: its sample, coefficients, joint tests and notes."""
        inference = self._inference
        legend = (
            f"estimate: the coefficient's squared norm, less what noise adds ({inference.vcov}); "
            f"near 0 means no difference. p_value: wild cluster bootstrap, {inference.reps:,} "
            "draws."
        )
        return Summary(
            f"Embedding regression: {self.formula}",
            summary.sample_lines(self._layout, inference.weights),
            summary.coefficient_table(self._table, inference.conf_level),
            [*summary.joint_test_lines(self._joint_tests), *self.notes, legend],
        )

    def coef(self) -> pd.DataFrame:
        """The coefficient vectors: one row a term, the intercept first."""
        design = self._model.design
        intercept = design.prediction(np.zeros(len(self._names)))
        values = np.vstack([intercept, design.coefficients]) @ self._model.solution
        return pd.DataFrame(values, pd.Index(["Intercept", *self._names], name="term"))

    def degrees_of_freedom(self) -> pd.DataFrame:
        """`term` and its Satterthwaite `df`: about how many clusters it really rests on."""
        return self._table[["term", "df"]].copy()

    def joint_tests(self) -> pd.DataFrame:
        """One test for each `term` of the formula: the `p_value` of all its `n_coefficients`."""
        return self._joint_tests.copy()

    def leave_one_out(self) -> pd.DataFrame:
        """Each `estimate` without each cluster in turn: one row a cluster, one column a term."""
        values = {
            name: jackknife.exact_squared_norms(self._coefficient(column))
            for column, name in enumerate(self._names)
        }
        clustering = self._layout.clustering
        clusters = clustering.labels[self._model.cluster_codes]
        return pd.DataFrame(values, clusters.rename(clustering.column))

    def predict(self, at: Mapping[str, Any]) -> Meanings:
        """The target's vector at chosen values of the covariates.

        Args:
            at: For each covariate, a value or a list of them; every combination is predicted.
                Other numbers are held at their means, and other factors at their shares.

        Example:
            >>> fit = cn.regress("energy ~ party + year", corpus, alc)
            >>> fit.predict({"year": [1900, 2000]}).neighbors(5)
        """
        return Meanings(predict(self.uses, self._layout, self._model, at))

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def _coefficient(self, column: int) -> Estimate:
        return self._model.estimate(self._model.design.coefficients[column])

    def _test(self, columns: list[int]) -> tuple[int, float]:
        test = SignTest(self._model, self._model.design.coefficients[columns])
        return test.n_contrasts, test.bootstrap_p(self._inference.reps, self._inference.seed)

    def _infer(self, column: int) -> dict[str, Any]:
        estimate = self._coefficient(column)
        row = {"term": self._names[column], "raw": estimate.value @ estimate.value}
        if estimate.rests_on_one_cluster:
            return {**row, **MISSING._asdict(), "p_value": np.nan, "df": np.nan}
        inferred = {"p_value": self._test([column])[1], "df": estimate.satterthwaite_df()}
        return {**row, **self._size(estimate)._asdict(), **inferred}

    def _size(self, estimate: Estimate) -> Interval:
        if self._inference.interval == "inverted":
            return squared_norm(estimate.value, estimate.scores, self._inference.conf_level)
        size = jackknife.squared_length(estimate, debias=True)
        left_out = jackknife.exact_squared_norms(estimate)
        equal = np.ones(len(left_out))
        exact = jackknife.Jackknifed(size.full, left_out, size.clusters, equal)
        return exact.interval(self._inference.conf_level)

    @cached_property
    def _joint_tests(self) -> pd.DataFrame:
        rows = []
        for term, columns in self._layout.covariates.terms.items():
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
                f"all, {self._layout.clustering}), so its variance cannot be estimated. Each group "
                "needs two or more. Merge groups, add text, or cluster at a finer level."
            )
        if self._model.is_exact:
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
