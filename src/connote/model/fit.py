"""An embedding regression."""

import copy
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from connote.errors import listing
from connote.model import reference, summary
from connote.model.answers import Answer
from connote.model.clusters import Cluster
from connote.model.formula import RightSide
from connote.model.language import NoBackgroundError
from connote.model.layout import Layout
from connote.model.meanings import Meanings
from connote.model.own_fit import OwnFit
from connote.model.pairs import Pair, Pairs, holm
from connote.model.prediction import predict
from connote.model.printing import Summary
from connote.model.regression import Inference, Regression
from connote.model.use_table import UseTable, drop_sentences
from connote.model.word_fits import mean_length
from connote.stats import jackknife
from connote.stats.influence import FittedEstimate
from connote.stats.interval import MISSING, Interval
from connote.stats.norms import squared_norm
from connote.stats.sign_form import Testable

AnyUses = TypeVar("AnyUses", bound=UseTable)
_COLUMNS = [
    *("term", "estimate", "raw", "std_error", "conf_low", "conf_high", "p_value"),
    *("own", "own_low", "own_high", "own_p_value"),
]
_PAIR_COLUMNS = [
    *("term", "a", "b", "estimate", "std_error", "conf_low", "conf_high", "p_value", "p_adjusted"),
    *("own", "own_low", "own_high", "own_p_value", "own_p_adjusted"),
]
# Printing a fit works out its percentiles if that takes no more than about a second.
_QUICK_REFERENCE_USES = 4_000_000
_QUICK_COEFFICIENTS = 8


class Fit(Generic[AnyUses]):
    """A regression of uses on covariates. `regress` makes one; print it for a summary.

    Attributes:
        formula: The whole formula.
        target: Its left side.
        uses: The uses that were regressed, with the fit's clusters and background.
        n_uses, n_units, n_clusters: What the fit rests on.
        dropped: How many uses were left out, by reason.
    """

    def __init__(self, uses: AnyUses, formula: str, cluster: Cluster, inference: Inference) -> None:
        self.uses, self._inference = uses, inference
        right = RightSide(formula, uses.meta.columns)
        self.target = uses._origin.target if uses._origin else "."
        self.formula = f"{self.target} ~ {right.text}"
        clustering = uses._clustering(cluster, right.covariates.values())
        if uses.cluster != clustering.as_given:  # so that readings of `uses` are clustered alike
            self.uses = copy.copy(uses)
            self.uses.cluster = clustering.as_given
        self._layout = Layout(uses.meta, right, clustering, uses._time)
        self._regression = Regression(uses.matrix, self._layout, inference, uses._n_replicates)
        self._model, self._names = self._regression.model, self._regression.names

        self.n_uses, self.n_units = len(self._layout.units.rows), self._layout.n_units
        self.n_clusters = len(self._model.rows.codes)
        self.dropped = {**uses.dropped, **self._layout.dropped}

    @property
    def notes(self) -> list[str]:
        """Sentences on drops, cautions, how terms were clustered and any missing own values."""
        clustering = summary.clustering_lines(self._layout, self._regression.two_way_terms)
        notes = [*drop_sentences(self.dropped), *self._regression.cautions, *clustering]
        labels = {each.name: each.label for each in self._layout.covariates.coefficients}
        for note, rows in self._table[self._table["own_note"] != ""].groupby("own_note"):
            named = listing([labels[term] for term in rows["term"]], 5)
            terms = "" if len(rows) == len(self._table) else f" for {named}"
            opening = "No own difference" if rows["own"].isna().all() else "Own equals the total"
            notes.append(f"{opening}{terms}: {note}.")
        return notes

    def tidy(self) -> pd.DataFrame:
        """The size and test of each coefficient: in all, and less what the whole language shares.

        Returns:
            One row a coefficient, named in `term`. `estimate` is its squared norm less what noise
            adds, with `std_error`, `conf_low`, `conf_high` and `p_value`; `raw` is the plain one.
            `own` is the same for the word's own difference, with `own_low`, `own_high` and
            `own_p_value`. These are missing where there is no background, and `notes` says why.
        """
        return self._table[_COLUMNS].copy()

    def yardstick(self) -> pd.DataFrame:
        """Where each own difference stands among those of about 200 words of like frequency.

        Returns:
            One row a coefficient: `term`, `own`, its `size` as a share of the word's squared
            length, the `percentile` (0-100) of that among `n_words` reference words, and a `note`
            on why it is missing. A word drawn at random passes 95 one time in twenty. With a
            transformer, every `size` comes from at most its `max_uses` uses.

        Example:
            >>> cn.regress("energy ~ period", corpus, alc).yardstick()
        """
        return self._yardstick.copy()

    def reference_words(self) -> pd.DataFrame:
        """The words behind `yardstick`, largest first.

        Returns:
            For each `term`, each `word` that could be measured, its `n_uses` and its `size`.
        """
        own = self._checked_own()
        tables = [
            own.word_table().assign(size=sizes).dropna().sort_values("size", ascending=False)
            for sizes in own.word_sizes.T
        ]
        table = pd.concat(tables, keys=self._names, names=["term", None])
        return table.reset_index("term").reset_index(drop=True)

    def summary(self, percentiles: bool | None = None) -> Summary:
        """What printing the fit shows: its sample, coefficients, answers in words, and notes.

        Args:
            percentiles: Whether to work out `yardstick`; by default, if that is quick.
        """
        inference, layout = self._inference, self._layout
        table = self._table.assign(df=self._regression.degrees_of_freedom)
        has_own = bool(table["own"].notna().any())
        ranked = has_own and (self._is_quick_to_rank if percentiles is None else percentiles)
        answers = self._answers(ranked)
        tables = [summary.coefficient_table(table, inference.conf_level)]
        legend = [
            f"estimate: the coefficient's squared norm, less what noise adds ({inference.vcov}); "
            f"near 0 means no difference. p_value: wild cluster bootstrap, {inference.reps:,} "
            "draws."
        ]
        if has_own:
            tables.append(summary.own_table(table, answers, inference.conf_level))
            legend.append("own: the same, less the shift that all words share.")
            if not ranked:
                legend.append("yardstick() says whether that is unusual for a word like this.")
            elif reference.TOO_FEW_WORDS in set(self._yardstick["note"]):
                legend.append(f"A percentile is missing where {reference.TOO_FEW_WORDS}.")
        return Summary(
            f"Embedding regression: {self.formula}",
            summary.sample_lines(layout, inference.weights) + summary.coverage_lines(self.uses),
            tables,
            [*summary.joint_test_lines(self._joint_tests), *self.notes, " ".join(legend)],
            summary.answer_lines(layout, self._term_answers(ranked)),
        )

    def coef(self) -> pd.DataFrame:
        """The coefficient vectors: one row a term, the intercept first."""
        design = self._model.design
        intercept = design.prediction(np.zeros(len(self._names)))
        values = np.vstack([intercept, design.coefficients]) @ self._model.solution
        return pd.DataFrame(values, pd.Index(["Intercept", *self._names], name="term"))

    def degrees_of_freedom(self) -> pd.DataFrame:
        """`term` and its Satterthwaite `df`: about how many clusters, or periods, it rests on."""
        return pd.DataFrame({"term": self._names, "df": self._regression.degrees_of_freedom})

    def joint_tests(self) -> pd.DataFrame:
        """One test for each `term` of the formula: the `p_value` of all its `n_coefficients`."""
        return self._joint_tests.copy()

    def pairwise(self, term: str | None = None) -> pd.DataFrame:
        """Compare each of a factor's groups with each other, allowing for how many pairs there are.

        Args:
            term: A factor, such as `"region"`, or its interaction with a number or a column of two
                values, such as `"region:post"`. By default, the first with three or more groups.

        Returns:
            One row a pair: `term`, the groups `a` and `b`, what `tidy` would give for a with b as
            the reference level, and `p_adjusted` and `own_p_adjusted`, by Holm's rule. The
            intervals are not adjusted.

        Example:
            >>> cn.regress("energy ~ party", corpus, alc).pairwise("party")
        """
        return self._pairwise(Pairs(self._regression, term))[_PAIR_COLUMNS]

    def leave_one_out(self) -> pd.DataFrame:
        """Each `estimate` without each cluster in turn: one row a cluster, one column a term."""
        values = {
            name: jackknife.exact_squared_norms(self._regression.coefficient(column))
            for column, name in enumerate(self._names)
        }
        clustering = self._layout.clustering
        clusters = clustering.labels[self._model.rows.codes].rename(clustering.column)
        return pd.DataFrame({name: own[: len(clusters)] for name, own in values.items()}, clusters)

    def predict(self, at: Mapping[str, Any]) -> Meanings:
        """The target's vector at chosen values of the covariates.

        Args:
            at: For each covariate, a value or a list of them; every combination is predicted.
                Other numbers are held at their means, and other factors at their shares.

        Example:
            >>> fit = cn.regress("energy ~ party + year", corpus, alc)
            >>> fit.predict({"year": [1900, 2000]}).neighbors(5)
        """
        return Meanings(predict(self.uses, self._layout, self._model, at, self._checked_own))

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @property
    def _joint_tests(self) -> pd.DataFrame:
        return self._regression.joint_tests

    @cached_property
    def _own(self) -> OwnFit | str:
        """The background, or the reason that there is none."""
        inference, two_way = self._inference, self._regression.two_way
        try:
            return OwnFit(self.uses, self._layout, two_way, inference.weights, inference.vcov)
        except NoBackgroundError as error:
            return error.reason

    def _checked_own(self) -> OwnFit:
        if isinstance(self._own, str):
            raise NoBackgroundError(self._own)
        return self._own

    @cached_property
    def _table(self) -> pd.DataFrame:
        table = pd.DataFrame(map(self._infer, range(len(self._names))))
        return table.reindex(columns=[*_COLUMNS, "own_note"])

    def _infer(self, column: int) -> dict[str, Any]:
        regression = self._regression
        weights, two_way = np.eye(1, len(self._names), column)[0], regression.two_way[column]
        row = self._sizes(regression.coefficient(column), weights, two_way, regression.p_value)
        return {"term": self._names[column], **row}

    def _pairwise(self, pairs: Pairs) -> pd.DataFrame:
        def infer(pair: Pair, estimate: FittedEstimate) -> dict[str, Any]:
            return self._sizes(estimate, pair.weights, pairs.two_way, pairs.p_value)

        table = pairs.table(infer).reindex(columns=[*_PAIR_COLUMNS, "df"])
        return table.assign(own_p_adjusted=holm(table["own_p_value"]))

    def _sizes(
        self,
        estimate: FittedEstimate,
        weights: np.ndarray,
        two_way: bool,
        p_value: Callable[[Testable], float],
    ) -> dict[str, Any]:
        """The total and the own size of the estimate that has these weights on the coefficients."""
        row = {"raw": estimate.value @ estimate.value, "own_note": ""}
        if estimate.rests_on_one_cluster:
            return row | MISSING._asdict()
        row |= {**self._size(estimate)._asdict(), "p_value": p_value(estimate)}
        if isinstance(self._own, str):
            return row | {"own_note": self._own}
        own, row["own_note"] = self._own.combination(weights, two_way, estimate)
        if own is None:
            return row
        size, _, low, high = squared_norm([own], self._inference.conf_level)
        return row | {"own": size, "own_low": low, "own_high": high, "own_p_value": p_value(own)}

    def _size(self, estimate: FittedEstimate) -> Interval:
        if self._inference.interval == "inverted":
            return squared_norm([estimate], self._inference.conf_level)
        size = estimate.value @ estimate.value - estimate.noise
        left_out = jackknife.exact_squared_norms(estimate)
        equal = np.ones(len(left_out))
        exact = jackknife.Jackknifed(size, left_out, estimate.clusters, equal)
        return exact.interval(self._inference.conf_level)

    @property
    def _is_quick_to_rank(self) -> bool:
        if "_yardstick" in vars(self):
            return True
        if self._checked_own().is_slow_to_encode:
            return False
        is_narrow = len(self._names) <= _QUICK_COEFFICIENTS
        return is_narrow and self._checked_own().n_reference_uses <= _QUICK_REFERENCE_USES

    @cached_property
    def _yardstick(self) -> pd.DataFrame:
        length, rows, sampled = mean_length(self._model), [], None
        if not isinstance(self._own, str):
            sampled = self._own.sampled_sizes(self.uses, self._layout)
        for column, (term, own, note) in enumerate(self._table[["term", "own", "own_note"]].values):
            size, percentile, n_words = own / length if length > 0 else np.nan, np.nan, 0
            if np.isnan(own):
                note = note or "it rests on one cluster"
            elif np.isnan(size):
                note = "the word's mean is no longer than its noise"
            elif sampled is not None and np.isnan(sampled[column]):
                size, note = np.nan, reference.TOO_FEW_SAMPLED
            else:
                size = size if sampled is None else sampled[column]
                others = self._checked_own().word_sizes[:, column]
                percentile, n_words = reference.percentile(size, others)
                note = reference.TOO_FEW_WORDS if np.isnan(percentile) else ""
            rows.append((term, own, size, percentile, n_words, note))
        return pd.DataFrame(rows, columns=["term", "own", "size", "percentile", "n_words", "note"])

    def _answers(self, ranked: bool = True) -> list[Answer]:
        """One for each coefficient; `ranked` works out the percentiles."""
        table = self._table[["estimate", "p_value", "own", "own_p_value"]]
        if ranked:
            table = table.join(self._yardstick[["percentile", "n_words"]])
        else:
            table = table.assign(percentile=np.nan, n_words=0)
        alpha = round(1 - self._inference.conf_level, 12)
        return [Answer(*row) for row in table.assign(alpha=alpha).itertuples(index=False)]

    def _term_answers(self, ranked: bool = True) -> dict[str, Answer]:
        """One for each term of the formula, from all its coefficients."""
        answers, found = self._answers(ranked), {}
        for term, columns in self._layout.covariates.terms.items():
            parts = [answers[column] for column in columns]
            if len(parts) == 1:
                found[term] = parts[0]
                continue
            rank = np.nan, 0
            if not np.isnan([part.percentile for part in parts]).all():
                sizes = self._yardstick["size"].to_numpy()[columns]
                rank = reference.joint_percentile(sizes, self._checked_own().word_sizes[:, columns])
            p_value = self._joint_tests.set_index("term")["p_value"][term]
            found[term] = Answer.together(parts, p_value, *rank)
        return found
