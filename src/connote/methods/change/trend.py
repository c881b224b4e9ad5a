"""A target's meaning in each period, and the series that can be read from it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count
from connote.files.columns import find_column
from connote.methods.change.breaks import break_table, find_break, telling_words
from connote.methods.change.neighbors import edge_list, rank_table
from connote.methods.change.panel import Cells
from connote.model.candidates import Lexicon, word_vectors
from connote.model.clusters import Cluster, Clustering
from connote.model.comparisons import DistanceMeasure
from connote.model.grouping import group_means
from connote.model.meanings import Meanings
from connote.model.periods import Period
from connote.model.uses import Uses, check_uses
from connote.stats.norms import Interval
from connote.stats.units import Weighting
from connote.vectors.axes import Axis
from connote.words.lookup import Words

_SIDES = pd.DataFrame({"side": pd.Categorical(["before", "after"], ["before", "after"], True)})


def trend(
    uses: Uses,
    time: str | None = None,
    *,
    period: Period = None,
    by: str | Sequence[str] | None = None,
    rolling: int = 1,
    cluster: Cluster = None,
    weights: Weighting = "unit",
    dayfirst: bool | None = None,
) -> "Trend":
    """Follow a target through time.

    Args:
        uses: From `alc.embed(corpus, target)`; the target "." follows whole documents.
        time: A column of years, dates or numbers such as turns, or an ordered categorical. Without
            one, the documents' order is the time.
        period: "century", "decade", "year", "quarter", "month", "week" or "day"; a width, such as
            5 years or turns; or edges, such as `[1946, 1990, 2025]`. By default each number is a
            period, and dates go by year, month or day as their span suggests.
        by: Columns whose groups each get their own series.
        rolling: Pool this many periods, centred on each. Tests use the periods unpooled.
        cluster: The column that groups dependent documents, if not the corpus's own.
        weights: What counts equally within a period: each "unit", "use" or "cluster".
        dayfirst: Whether 01/02/2024 is in February, if no date in the column settles it.
    """
    check_uses(uses)
    check_count("rolling", rolling)
    named = by if isinstance(by, list | tuple) else [] if by is None else [by]
    columns = list(dict.fromkeys(find_column(name, uses.meta.columns) for name in named))
    clustering = uses.clustering(cluster)
    cells = Cells.of(uses, time, period, dayfirst, columns, clustering)
    if rolling >= len(cells.periods):
        raise ConnoteError(
            f"rolling is {rolling:,}, but must be less than the {len(cells.periods):,} periods."
        )
    return Trend(uses, cells, rolling, clustering, weights)


class Trend:
    """A target's vector in each period and group. Make one with `trend`.

    Every series has `period` (its start), the `by` columns, `word`, an estimate with its interval,
    and counts. A period that cannot be estimated keeps its row. `**options` go to the method of
    `Meanings` that has the same name.

    Attributes:
        periods: Each `period` with its `label`.
        meanings: The same vectors as `Meanings`, for passages and contrasts.
        time, by, target: What was followed.
    """

    def __init__(
        self, uses: Uses, cells: Cells, rolling: int, clustering: Clustering, weights: Weighting
    ) -> None:
        self._uses, self._cells, self._rolling = uses, cells, rolling
        self._clustering, self._weights = clustering, weights
        self.periods, self.time = cells.periods.table(), cells.periods.name
        typed = uses.origin.target.strip('"') if uses.origin else "target"
        self.target = "documents" if typed == "." else typed
        self.meanings = self._pooled(rolling)
        self.by = list(cells.groups.columns)

    def __repr__(self) -> str:
        labels = self._cells.periods.labels
        span = f"{len(labels):,} periods of {self.time}, {labels[0]} to {labels[-1]}"
        table = self.groups().to_string(index=False, max_rows=30)
        return f"Trend of {self.target}: {span}, {self._clustering}\n{table}"

    def groups(self) -> pd.DataFrame:
        """Each period's `n_uses`, `n_clusters` and, if it cannot be estimated, a `note` on why."""
        return self.meanings.groups()

    def similarity(self, words: Words, **options: Any) -> pd.DataFrame:
        """The target's cosine with each of these words, whose own vectors stay fixed."""
        return self.meanings.similarity(words, **options)

    def project(self, axis: Axis, **options: Any) -> pd.DataFrame:
        """The target's position on an axis."""
        return self.meanings.project(axis, **options)

    def sentiment(
        self, positive: Words, negative: Words | None = None, **options: Any
    ) -> pd.DataFrame:
        """Mean similarity to the positive words, less mean similarity to the negative ones."""
        return self.meanings.sentiment(positive, negative, **options)

    def drift(
        self,
        base: Any = None,
        *,
        measure: DistanceMeasure = "cosine",
        debias: bool = True,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Each period's distance from the one that holds `base`, a year, number or date.

        By default the base is the first period that every group, or most, can be estimated in.
        """
        periods, groups = self._cells.periods, self.groups()
        usable = groups["note"].eq("") if debias else groups["n_uses"] > 0
        usable = usable.to_numpy().reshape(len(periods), -1)
        first = int(usable.sum(axis=1).argmax()) if base is None else periods.locate(base)
        if usable.any() and not usable[first].any():
            raise ConnoteError(
                f"The base period {periods.labels[first]} cannot be estimated: "
                f"{groups['note'][first * usable.shape[1]]}. groups() shows which periods can."
            )
        found = self.meanings.distances(
            periods.starts[first],
            column="period",
            measure=measure,
            debias=debias,
            conf_level=conf_level,
        )
        # distances() goes group by group, and leaves the base out.
        values = found[list(Interval._fields)].to_numpy().reshape(usable.shape[1], -1, 4)
        values = np.insert(values, first, np.where(usable[first], 0, np.nan)[:, None], axis=1)
        table = pd.DataFrame(values.swapaxes(0, 1).reshape(-1, 4), columns=Interval._fields)
        table.insert(0, "word", f"drift from {periods.labels[first]}")
        return self.meanings.labels.join([table, self.meanings.counts])

    def distance(self, a: Any = None, b: Any = None, **options: Any) -> pd.DataFrame:
        """The distance between groups of the first `by` column, within each period.

        By default between all pairs; with `a`, from that group to each; with `b` too, just those.
        """
        if not self.by:
            raise ConnoteError('A distance needs groups. Make the trend with by="COLUMN".')
        table = self.meanings.distances(a, b, **{"column": self.by[0], **options})
        table.insert(
            table.columns.get_loc("a"), "word", [*map("{} vs {}".format, table.a, table.b)]
        )
        return table.drop(columns=["a", "b"])

    def test(self, series: Any = None, *, reps: int = 999, seed: int = 0) -> pd.DataFrame:
        """Is it constant? Gives `find_break`'s table, with `words_before` and `words_after`.

        Args:
            series: One of this trend's series. By default the whole vector is tested, so that a
                change in any direction counts.
            reps: Bootstrap draws behind each p-value.
            seed: Fixes those draws.
        """
        if series is None:
            table = self._test_vectors(reps, seed)
        elif self._rolling > 1:
            raise ConnoteError(
                "A rolling series cannot be tested, since its periods share their uses. Call "
                "test() without a series, or make the trend without rolling."
            )
        else:
            table = find_break(series, reps=reps, seed=seed)
        words = [self._words_around(row) for row in table.to_dict("records")]
        return table.join(pd.DataFrame(words, columns=["words_before", "words_after"]))

    def split(self, at: Any) -> Meanings:
        """The meanings on each `side`: "before" the period that holds `at`, and "after" its start.

        Periods are the clusters here, as they are in `test`.
        """
        return self._split(self._cells, at)

    def neighbors(self, n: int = 10, **options: Any) -> pd.DataFrame:
        """Each period's nearest words, with their `rank`."""
        return self.meanings.neighbors(n, **options)

    def ranks(
        self,
        n: int = 5,
        *,
        words: Words | None = None,
        candidates: Words | None = None,
        min_count: int | None = None,
        debias: bool = True,
    ) -> pd.DataFrame:
        """The `rank` in every period of each word that is ever among the `n` nearest.

        `words` names the words instead. `candidates` and `min_count` limit those that compete.
        """
        lexicon = Lexicon(self._uses, None)
        pool = lexicon.pool(candidates, None, min_count)
        if words is None:
            nearest = lexicon.nearest(self.meanings.matrix, n, pool)
            words = [word for found, _ in nearest for word in found]
        known = word_vectors(self._uses).known(words)
        table = self.similarity(known, debias=debias).join(rank_table(self.meanings, known, pool))
        return table[[*table.columns[: len(self.by) + 2], "estimate", "rank", "n_uses"]]

    def network(self, n: int = 10, *, links: int = 2, **options: Any) -> pd.DataFrame:
        """Each period's neighbours as an edge list: `source`, `target`, `estimate` and `kind`.

        A "neighbor" edge joins the target to one of its `n` neighbours. "between" edges join each
        of those to the `links` others that are most like it.
        """
        check_count("n", n, maximum=1_000)
        if options.get("stem"):
            raise ConnoteError("A network joins words, not stems. Leave stem out.")
        return edge_list(self.meanings, self.neighbors(n + 1, **options), self.target, n, links)

    def _pooled(self, rolling: int) -> Meanings:
        first = np.arange(len(self.periods)) - rolling // 2
        labels, members = self._cells.spans(self.periods[["period"]], first, first + rolling)
        return group_means(self._uses, labels, members, self._clustering, self._weights)

    def _test_vectors(self, reps: int, seed: int) -> pd.DataFrame:
        meanings = self.meanings if self._rolling == 1 else self._pooled(1)
        sizes = meanings.counts["n_clusters"].to_numpy()
        cells = np.arange(len(meanings)).reshape(len(self.periods), -1).T
        used = (own[sizes[own] > 0] for own in cells)
        lines = ((meanings.labels["period"][u], meanings.matrix[u], sizes[u]) for u in used)
        return break_table(self._cells.groups.assign(word=self.target), lines, reps, seed)

    def _split(self, cells: Cells, at: Any) -> Meanings:
        periods = cells.periods
        if (first := periods.locate(at)) == 0:
            raise ConnoteError(f"No period comes before {periods.labels[0]}. Split at a later one.")
        spans = cells.spans(_SIDES, np.array([0, first]), np.array([first, len(periods)]))
        return group_means(self._uses, *spans, Clustering("period", cells.period, periods.starts))

    def _words_around(self, found: dict[Any, Any]) -> tuple[str, str]:
        groups = self._cells.groups
        own = np.ones(len(groups), bool)
        for column in found.keys() & set(self.by):
            own &= np.asarray(groups[column] == found[column])
        if pd.isna(found["period"]) or not own.any():
            return "", ""
        rows = np.concatenate([self._cells.members[group] for group in np.flatnonzero(own)])
        rows = rows[np.argsort(self._cells.period[rows], kind="stable")]
        line = replace(self._cells, groups=pd.DataFrame(index=range(1)), members=[rows])
        return telling_words(self._split(line, found["period"]))
