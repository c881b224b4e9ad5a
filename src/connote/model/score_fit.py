"""A regression of one number, whose coefficients therefore have signs."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from connote.model import summary
from connote.model.layout import Layout
from connote.model.pairs import Pair, Pairs
from connote.model.printing import Summary, interval_text, number, p_text
from connote.model.regression import Inference, Regression
from connote.model.use_table import drop_sentences
from connote.stats import ways
from connote.stats.influence import FittedEstimate

_NUMBERS = ["estimate", "std_error", "conf_low", "conf_high", "p_value"]


class ScoreFit:
    """A regression of a score on covariates. `regress_scores` makes one; print it for a summary.

    Attributes:
        formula: The whole formula.
        target: Its left side.
        mean: The score's mean, under the fit's weights.
        n_rows, n_clusters: What the fit rests on.
        dropped: How many rows were left out, by reason.
    """

    def __init__(
        self,
        target: str,
        scores: np.ndarray,
        layout: Layout,
        inference: Inference,
        dropped: dict[str, int],
    ) -> None:
        self.target, self.formula = target, f"{target} ~ {layout.right.text}"
        self._layout, self._inference = layout, inference
        # Scores far from zero would otherwise look as if only rounding made them vary.
        center = scores[layout.units.rows].mean()
        self._regression = Regression((scores - center)[:, None], layout, inference)
        self._model, self._names = self._regression.model, self._regression.names
        mean = float(center + self._model.design.mean @ self._model.solution[:, 0])
        self.mean = 0.0 if abs(mean) < 1e-12 * np.nanmax(np.abs(scores)) else mean
        self.n_rows, self.n_clusters = len(layout.units.rows), len(self._model.rows.codes)
        self.dropped = {**dropped, **layout.dropped}

    @property
    def notes(self) -> list[str]:
        """Sentences on drops, cautions and how terms were clustered."""
        clustering = summary.clustering_lines(self._layout, self._regression.two_way_terms)
        return [*drop_sentences(self.dropped, "row"), *self._regression.cautions, *clustering]

    def tidy(self) -> pd.DataFrame:
        """Each coefficient but the intercept, in the score's own unit.

        Returns:
            `term`, the signed `estimate`, its clustered `std_error`, `conf_low` and `conf_high`
            from a t distribution with `df` Satterthwaite degrees of freedom, and the `p_value` of
            a wild cluster bootstrap.
        """
        return self._table.copy()

    def coef(self) -> pd.Series:
        """The coefficients by term, the intercept first. Fixed effects are averaged into it."""
        design = self._model.design
        from_mean = design.prediction(np.zeros(len(self._names))) - design.mean
        values = np.vstack([from_mean, design.coefficients]) @ self._model.solution[:, 0]
        values[0] += self.mean
        return pd.Series(
            values, pd.Index(["Intercept", *self._names], name="term"), name="estimate"
        )

    def joint_tests(self) -> pd.DataFrame:
        """One test for each `term` of the formula: the `p_value` of all its `n_coefficients`."""
        return self._regression.joint_tests.copy()

    def pairwise(self, term: str | None = None) -> pd.DataFrame:
        """Compare each of a factor's groups with each other, allowing for how many pairs there are.

        Args:
            term: A factor, such as `"region"`, or its interaction with a number or a column of two
                values, such as `"region:post"`. By default, the first with three or more groups.

        Returns:
            One row a pair: `term`, the groups `a` and `b`, the columns of `tidy` for a less b, and
            `p_adjusted`, by Holm's rule. The intervals are not adjusted.

        Example:
            >>> lengths = speeches.assign(length=speeches["text"].str.len())
            >>> fit = cn.regress_scores("length ~ party", lengths, cluster="president_full")
            >>> fit.pairwise("party")
        """
        table = self._pairwise(Pairs(self._regression, term))
        return table[["term", "a", "b", *_NUMBERS, "p_adjusted", "df"]]

    def summary(self) -> Summary:
        """What printing the fit shows: its sample, coefficients and notes."""
        inference, table = self._inference, self._table
        intervals = map(interval_text, table["conf_low"], table["conf_high"])
        shown = {
            "term": table["term"],
            "estimate": table["estimate"].map(number),
            f"{inference.conf_level * 100:g}% interval": list(intervals),
            "std_error": table["std_error"].map(number),
            "p_value": table["p_value"].map(p_text),
            "df": table["df"].map(lambda df: "" if pd.isna(df) else f"{df:.1f}"),
        }
        legend = (
            f"std_error: {inference.vcov}. interval: t, with df degrees of freedom. p_value: wild "
            f"cluster bootstrap, {inference.reps:,} draws."
        )
        sample = summary.sample_lines(self._layout, inference.weights, "row")
        return Summary(
            f"Regression of scores: {self.formula}",
            [*sample, f"Mean of {self.target}: {number(self.mean)}"],
            [pd.DataFrame(shown)],
            [*summary.joint_test_lines(self._regression.joint_tests), *self.notes, legend],
        )

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @cached_property
    def _table(self) -> pd.DataFrame:
        regression, rows = self._regression, []
        for column, name in enumerate(self._names):
            estimate = regression.coefficient(column)
            rows.append({"term": name, "p_value": regression.p_value(estimate)})
            rows[-1] |= self._interval(estimate)
        return pd.DataFrame(rows).reindex(columns=["term", *_NUMBERS, "df"])

    def _pairwise(self, pairs: Pairs) -> pd.DataFrame:
        def infer(_: Pair, estimate: FittedEstimate) -> dict[str, Any]:
            return self._interval(estimate) | {"p_value": pairs.p_value(estimate)}

        return pairs.table(infer)

    def _interval(self, estimate: FittedEstimate) -> dict[str, float]:
        value, std_error, df = float(estimate.value[0]), np.nan, np.nan
        if not estimate.rests_on_one_cluster:
            variance = ways.cautious_variance(estimate.way_noises)
            std_error, df = float(np.sqrt(variance)), estimate.satterthwaite_df()
        reach = std_error * stdtrit(df, (1 + self._inference.conf_level) / 2)
        limits = {"conf_low": value - reach, "conf_high": value + reach}
        return {"estimate": value, "std_error": std_error, **limits, "df": df}
