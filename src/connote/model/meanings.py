"""Labelled vectors with their uncertainty, and the ways to read them."""

import copy
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from connote.errors import check_choice, check_share
from connote.model import comparisons
from connote.model.comparisons import ContrastMeasure, DistanceMeasure
from connote.model.groups import Groups
from connote.model.neighbors import Candidates, Directions
from connote.model.passages import Among, PassageMeasure, best_passages
from connote.model.tables import Columns, Reading, beside
from connote.stats.cosines import clipped, cosines
from connote.stats.interval import MISSING
from connote.stats.jackknife import linear
from connote.vectors.axes import Axis, pole_difference
from connote.words.lookup import Words

SentimentMeasure = Literal["cosine", "inner"]


class Meanings:
    """A target's vector for each group (`uses.by`), profile (`fit.predict`) or period (`trend`).

    Every table starts with the grouping columns. A *reading* then has `word`, `estimate`,
    `std_error`, `conf_low`, `conf_high`, `n_uses` and `n_clusters`. A group that cannot be
    estimated keeps its row.

    Attributes:
        labels: One row a group.

    Example:
        >>> periods = alc.embed(corpus, "energy").by("period")
        >>> periods.contrast("since 1945", "before 1945", n=5)
    """

    def __init__(self, groups: Groups) -> None:
        self._groups, self.labels = groups, groups.labels

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        table = self.groups().to_string(index=False, max_rows=30)
        groups, crossing = self._groups, self._groups.clustering.crossing
        less = "" if groups.removed is None else ", less the shift that all words share"
        is_timed = any(estimate.is_two_way for estimate in groups.present(range(len(self))))
        by_time = f" and {crossing}" if is_timed and not groups.clustering.is_named_crossing else ""
        return f"{self._title()}{less}, {groups.clustering}{by_time}\n{table}"

    @property
    def matrix(self) -> np.ndarray:
        """One vector for each row of `labels`; missing for a group without uses."""
        return self._groups.matrix

    def groups(self) -> pd.DataFrame:
        """Each group's `n_uses`, `n_clusters` and, if it cannot be estimated, a `note` on why."""
        counts = self._groups.counts.assign(note=[gap.value for gap in self._groups.gaps])
        return beside(self.labels, counts, keep="right")

    def own(self) -> Self:
        """The same, less the shift that all of these groups' words share. Every reading works.

        Groups and eras differ in all their language, and any word's contexts carry that. What is
        left is particular to the word; a change of sense along the shared shift is removed with it.

        Example:
            >>> periods = alc.embed(corpus, "interest").by("period")
            >>> periods.own().contrast("since 1945", "before 1945", n=5)
        """
        own = copy.copy(self)
        own._groups = self._groups.own()
        return own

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
        """Each group's nearest words, as a reading with their `rank`.

        With replicate encoders, `share` is the part of them that would list the word too.

        Args:
            n: How many for each group.
            debias: Divide by the length that a group's vector would have without noise, so that
                small and large groups can be compared. False gives plain cosines.
            candidates: Choose among these words only.
            seen_only: Choose only words seen in the target's contexts.
            min_count: Choose only words that the corpus has this often. Without `candidates`, the
                default is 20 in a million tokens, from 1 to 100; 0 allows every word with a vector.
            stem: A Snowball language, for one row a stem, scored by the mean of its words.
            conf_level: The level of the intervals.
        """
        choice, pool = self._candidates(candidates, seen_only, min_count, stem)
        nearest = choice.nearest(self.matrix, n, pool)
        reading = self._neighbors(nearest, debias, conf_level)
        if self._groups.uses._n_replicates > 1:
            shares = choice.replicate_shares(self.matrix, nearest, pool)
            for block, own in zip(reading.blocks, shares, strict=True):
                block["share"] = own
        return reading.frame().astype({"rank": "Int64"})

    def similarity(
        self,
        words: Words,
        *,
        debias: bool = True,
        stem: str | None = None,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Each group's cosine with each word, as a reading.

        Args:
            words: A word, a list or a file of them.
            debias, stem, conf_level: As for `neighbors`.
        """
        directions = Candidates(self._groups.uses, stem).directions(words)
        return self._cosines([directions] * len(self), debias, conf_level).frame()

    def project(self, axis: Axis, *, debias: bool = True, conf_level: float = 0.95) -> pd.DataFrame:
        """Each group's cosine with an axis, as a reading whose `word` is the axis's name.

        Args:
            axis: From `connote.axis`, built on the uses' vectors.
            debias, conf_level: As for `neighbors`.
        """
        direction = self._groups.uses._direction(axis)[None]
        return self._cosines([([axis.name], direction)] * len(self), debias, conf_level).frame()

    def sentiment(
        self,
        positive: Words,
        negative: Words | None = None,
        *,
        measure: SentimentMeasure = "cosine",
        debias: bool = True,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Mean similarity to the positive words, less that to the negative ones, as a reading.

        Args:
            positive, negative: Word lists, as `Vectors.known` takes; see `valence_poles`.
            measure: Similarity as the "cosine", or the "inner" product.
            debias, conf_level: As for `neighbors`.
        """
        check_choice("measure", measure, SentimentMeasure)
        vectors = self._groups.uses._word_vectors
        direction = pole_difference(vectors, positive, negative, normalize=measure == "cosine")
        if measure == "inner":
            return self._products({"word": ["sentiment"]}, direction[None], conf_level).frame()
        directions = [(["sentiment"], direction[None])] * len(self)
        limit = float(np.linalg.norm(direction))
        return self._cosines(directions, debias, conf_level, limit).frame()

    def contrast(
        self,
        a: Any,
        b: Any,
        *,
        measure: ContrastMeasure = "difference",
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
        """How much nearer each word is to one group than to another, with a test.

        With further grouping columns, the two are compared within each level of those.

        Args:
            a, b: The two groups.
            measure: The "difference" of their cosines, a's less b's, or their "ratio".
            words: The words to compare on; by default, both groups' `n` neighbours.
            column: The grouping column that holds `a` and `b`, if several could.
            n, debias, candidates, seen_only, min_count, stem, conf_level: As for `neighbors`.

        Returns:
            `word`, `estimate`, `std_error`, `conf_low`, `conf_high`, `p_value`, `p_adjusted`
            (for the number of rows, by Bonferroni's rule; judge words by this one), `cosine_a`,
            `cosine_b`, `n_uses_a`, `n_uses_b`, and what was compared: `a`, `b` and `measure`.
        """
        if words is None:
            chosen = self._nearest(n, candidates, seen_only, min_count, stem)
        else:
            chosen = [Candidates(self._groups.uses, stem).directions(words)] * len(self)
        return comparisons.contrast(
            self._groups, (a, b), column, chosen, measure, debias, conf_level
        ).frame()

    def distances(
        self,
        a: Any = None,
        b: Any = None,
        *,
        measure: DistanceMeasure = "cosine",
        column: str | None = None,
        debias: bool = True,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Distances between the levels of one grouping column, within each level of the others.

        Args:
            a, b: By default all pairs; with `a`, from that level to each; with both, just those.
            measure: The "cosine" distance, or the "squared" one, which is a regression's scale.
                "pairwise" is the mean cosine distance between a use from each group; set it beside
                `spread`, which is what it would be if the groups were alike.
            column: The grouping column to compare, if several could be.
            debias, conf_level: As for `neighbors`.

        Returns:
            `a`, `b`, `estimate`, `std_error`, `conf_low`, `conf_high`, `n_uses_a`, `n_uses_b`.
        """
        return comparisons.distances(
            self._groups, (a, b), column, measure, debias, conf_level
        ).frame()

    def spread(self, *, debias: bool = True, conf_level: float = 0.95) -> pd.DataFrame:
        """How varied each group's uses are: the mean cosine distance between two of them.

        Args:
            debias: Count only pairs from different clusters. False counts all, even a use with
                itself, so that small groups seem less varied.
            conf_level: The level of the intervals.

        Returns:
            The groups, `word` ("spread"), `estimate`, `std_error`, `conf_low`, `conf_high`,
            `n_uses` and `n_clusters`.

        Example:
            >>> alc.embed(corpus, "power").by("party").spread()
        """
        check_share("conf_level", conf_level)
        groups, blocks = comparisons.measurable(self._groups, "pairwise"), []
        groups.report_gaps(range(len(self)), debias)
        for group in range(len(self)):
            pair = groups.present([group, group])
            interval = comparisons.distance(pair, "pairwise", debias, conf_level)
            blocks.append({"word": "spread", **interval._asdict()})
        return self._reading(blocks, "pairwise").frame()

    def passages(
        self,
        n: int = 5,
        *,
        measure: PassageMeasure = "nearest",
        among: Among = "own",
        window: int | None = None,
    ) -> pd.DataFrame:
        """The uses that best stand for each group, as written.

        Args:
            n: How many for each group.
            measure: Those "nearest" to the group's vector, or most "typical" of its uses.
            among: Search the group's "own" uses, or "all".
            window: Words to show on each side; by default, those that were embedded.

        Returns:
            `rank`, `estimate`, the row of the `use`, `before`, `match`, `after`, and its metadata.
        """
        return best_passages(self._groups, n, measure, among, window)

    def _title(self) -> str:
        return "Meanings"

    def _nearest(
        self,
        n: int,
        candidates: Words | None = None,
        seen_only: bool = False,
        min_count: int | None = None,
        stem: str | None = None,
    ) -> list[Directions]:
        choice, pool = self._candidates(candidates, seen_only, min_count, stem)
        return choice.nearest(self.matrix, n, pool)

    def _candidates(
        self, candidates: Words | None, seen_only: bool, min_count: int | None, stem: str | None
    ) -> tuple[Candidates, np.ndarray | None]:
        choice = Candidates(self._groups.uses, stem)
        seen_in = self._groups.all_members if seen_only else None
        return choice, choice.pool(candidates, seen_in, min_count)

    def _neighbors(self, nearest: list[Directions], debias: bool, conf_level: float) -> Reading:
        reading = self._cosines(nearest, debias, conf_level)
        for block, (words, _) in zip(reading.blocks, nearest, strict=True):
            counts = {name: block.pop(name) for name in ("n_uses", "n_clusters")}
            block.update(rank=np.arange(1, len(words) + 1) if words else None, **counts)
        return reading

    def _cosines(
        self, directions: Sequence[Directions], debias: bool, conf_level: float, limit: float = 1
    ) -> Reading:
        """Each group's cosines with its own directions. With none, it has one empty row."""
        check_share("conf_level", conf_level)
        self._groups.report_gaps(range(len(self)), debias)
        blocks = []
        for estimate, (words, matrix) in zip(self._groups.estimates, directions, strict=True):
            interval = MISSING
            if estimate is not None and words:
                interval = cosines(estimate, matrix, debias).interval(conf_level)
            block: Columns = {"word": words if words else [None]}
            blocks.append(block | clipped(interval, -limit, limit)._asdict())
        return self._reading(blocks, "cosine")

    def _products(
        self,
        names: Columns,
        directions: np.ndarray | None,
        conf_level: float,
        limits: tuple[float, float] = (-np.inf, np.inf),
    ) -> Reading:
        """Plain inner products, or the vectors' own coordinates. Noise does not bias them."""
        check_share("conf_level", conf_level)
        blocks = []
        for estimate in self._groups.estimates:
            interval = MISSING
            if estimate is not None:
                interval = linear(estimate, directions).interval(conf_level)
            blocks.append({**names, **clipped(interval, *limits)._asdict()})
        return self._reading(blocks, "inner")

    def _reading(self, blocks: list[Columns], measure: str) -> Reading:
        counts = self._groups.counts.to_dict("records")
        blocks = [block | own for block, own in zip(blocks, counts, strict=True)]
        return Reading(self.labels, blocks, measure, notes=self._groups.gaps)
