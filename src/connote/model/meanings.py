"""Labelled vectors with their uncertainty, and the ways to read them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_share, listing, warn
from connote.model import comparisons, passages
from connote.model.candidates import Directions, Lexicon, word_vectors
from connote.model.clusters import Clustering
from connote.model.readings import (
    ALL_NOISE,
    NO_INTERVAL,
    Columns,
    axis_direction,
    cosine_columns,
    product_columns,
    why_missing,
)
from connote.model.tables import beside, stacked
from connote.stats.least_squares import Estimate
from connote.vectors.axes import Axis
from connote.words.lookup import Words, unit_rows

if TYPE_CHECKING:
    from connote.model.uses import Uses

SentimentMeasure = Literal["cosine", "inner"]


class Meanings:
    """A target's vector for each group (`uses.by`) or covariate profile (`fit.predict`).

    Every table starts with the grouping columns. With `debias`, a cosine divides by the length
    that the vector would have without noise, so that small and large groups can be compared.
    """

    def __init__(
        self,
        uses: Uses,
        labels: pd.DataFrame,
        members: Sequence[np.ndarray],
        estimates: Sequence[Estimate | None],
        clustering: Clustering,
    ) -> None:
        """For each row of `labels`: the rows of its own uses, and its estimate if it has one."""
        self.uses, self.labels, self.clustering = uses, labels, clustering
        self.members, self.estimates = members, estimates

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        table = self.groups().to_string(index=False, max_rows=30)
        return f"Meanings, {self.clustering}\n{table}"

    @cached_property
    def matrix(self) -> np.ndarray:
        """One vector a group; missing for a group without uses."""
        missing = np.full(self.uses.matrix.shape[1], np.nan)
        return np.array([missing if each is None else each.value for each in self.estimates])

    def groups(self) -> pd.DataFrame:
        """Each group's `n_uses`, `n_clusters` and, if it cannot be estimated, a `note` on why."""
        notes = pd.DataFrame({"note": map(why_missing, self.estimates)})
        return beside(self.labels, beside(self.counts, notes), keep="right")

    def neighbors(
        self,
        n: int = 10,
        *,
        debias: bool = True,
        candidates: Words | None = None,
        seen_only: bool = False,
        min_count: int | None = None,
        stem: str | None = None,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Each group's nearest words.

        They can be limited to `candidates`, to words seen in the target's contexts, or to words
        that the corpus has `min_count` times. `stem` names a Snowball language to group words by.
        """
        lexicon = Lexicon(self.uses, stem)
        pool = lexicon.pool(candidates, self.all_members if seen_only else None, min_count)
        nearest = lexicon.nearest(self.matrix, n, pool)
        blocks = self._cosines(nearest, debias, conf_level)
        for block, (words, _) in zip(blocks, nearest, strict=True):
            block["rank"] = np.arange(1, len(words) + 1) if words else None
        return self._table(blocks).astype({"rank": "Int64"})

    def similarity(
        self,
        words: Words,
        *,
        debias: bool = True,
        stem: str | None = None,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Each group's cosine with each of these words."""
        directions = Lexicon(self.uses, stem).directions(words)
        return self._table(self._cosines([directions] * len(self), debias, conf_level))

    def project(self, axis: Axis, *, debias: bool = True, conf_level: float = 0.95) -> pd.DataFrame:
        """Each group's cosine with an axis, whose name fills the `word` column."""
        direction = axis_direction(axis, self.uses)[None]
        return self._table(
            self._cosines([([axis.name], direction)] * len(self), debias, conf_level)
        )

    def sentiment(
        self,
        positive: Words,
        negative: Words | None = None,
        *,
        measure: SentimentMeasure = "cosine",
        debias: bool = True,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Mean similarity to the positive words, less mean similarity to the negative ones."""
        check_choice("measure", measure, SentimentMeasure)
        check_share("conf_level", conf_level)
        vectors = word_vectors(self.uses)

        def pole(words: Words, name: str) -> np.ndarray:
            rows = vectors.rows(vectors.known(words, name))
            each = unit_rows(vectors, rows) if measure == "cosine" else vectors.matrix[rows]
            return each.mean(axis=0, dtype=float)

        direction = pole(positive, "positive words")
        if negative is not None:
            direction -= pole(negative, "negative words")
        directions = ["sentiment"], direction[None]
        if measure == "cosine":
            limit = float(np.linalg.norm(direction))
            return self._table(self._cosines([directions] * len(self), debias, conf_level, limit))
        return self._table(
            [product_columns(each, directions, conf_level) for each in self.estimates]
        )

    def contrast(
        self,
        a: Any,
        b: Any,
        *,
        measure: comparisons.ContrastMeasure = "difference",
        words: Words | None = None,
        n: int = 10,
        column: str | None = None,
        debias: bool = True,
        candidates: Words | None = None,
        seen_only: bool = False,
        min_count: int | None = None,
        stem: str | None = None,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """How much nearer each word is to group `a` than to group `b`, with a test.

        Without `words`, it takes both groups' `n` neighbours. With further grouping columns, the
        two are compared within each level of those. `column` says which one holds `a` and `b`.
        """
        lexicon = Lexicon(self.uses, stem)
        if words is None:
            pool = lexicon.pool(candidates, self.all_members if seen_only else None, min_count)
            chosen = lexicon.nearest(self.matrix, n, pool)
        else:
            chosen = [lexicon.directions(words)] * len(self)
        return comparisons.contrast(self, (a, b), column, chosen, measure, debias, conf_level)

    def distances(
        self,
        a: Any = None,
        b: Any = None,
        *,
        measure: comparisons.DistanceMeasure = "cosine",
        column: str | None = None,
        debias: bool = True,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Distances between the levels of one grouping column, within each level of the others.

        By default all pairs; with `a`, from that level to each; with `a` and `b`, just those.
        """
        return comparisons.distances(self, (a, b), column, measure, debias, conf_level)

    def passages(
        self,
        n: int = 5,
        *,
        measure: passages.PassageMeasure = "nearest",
        among: passages.Among = "own",
        window: int | None = None,
    ) -> pd.DataFrame:
        """The uses nearest to each group's vector, or most typical of its uses, as written."""
        return passages.best(self, n, measure, among, window)

    @cached_property
    def counts(self) -> pd.DataFrame:
        clusters = [len(np.unique(self.clustering.codes[rows])) for rows in self.members]
        return pd.DataFrame({"n_uses": map(len, self.members), "n_clusters": clusters})

    @cached_property
    def all_members(self) -> np.ndarray:
        used = np.zeros(len(self.uses), bool)
        for rows in self.members:
            used[rows] = True
        return np.flatnonzero(used)

    def report_missing(self, groups: Sequence[int], debias: bool) -> None:
        """Name the groups that have no estimate or interval. If none has an estimate, refuse."""
        reasons = {group: why_missing(self.estimates[group]) for group in groups}
        unusable = {
            group: reason
            for group, reason in reasons.items()
            if reason and (debias or reason not in (ALL_NOISE, NO_INTERVAL))
        }
        names = (
            f"{', '.join(map(str, self.labels.iloc[group])) or 'all uses'} ({reason})"
            for group, reason in unusable.items()
        )
        if debias and not {"", NO_INTERVAL} & set(reasons.values()):
            raise ConnoteError(
                f"No group can be estimated ({self.clustering}): {listing(names, 5)}. A group "
                "needs two or more clusters: merge groups or cluster at a finer level. "
                "debias=False gives plain cosines, without intervals."
            )
        if unusable:
            warn(f"Some values are missing for {listing(names, 5)}; groups() lists them all.")

    def _cosines(
        self, directions: Sequence[Directions], debias: bool, conf_level: float, limit: float = 1
    ) -> list[Columns]:
        check_share("conf_level", conf_level)
        self.report_missing(range(len(self)), debias)
        return [
            cosine_columns(estimate, own, debias, conf_level, limit)
            for estimate, own in zip(self.estimates, directions, strict=True)
        ]

    def _table(self, blocks: list[Columns]) -> pd.DataFrame:
        counts = self.counts.to_dict("records")
        return stacked(self.labels, [a | b for a, b in zip(blocks, counts, strict=True)])
