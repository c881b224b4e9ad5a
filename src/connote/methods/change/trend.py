"""A target's meaning in each period, and the series that can be read from it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_count, check_share, listing, warn
from connote.files.columns import find_column
from connote.methods.change.breaks import search
from connote.methods.change.events import Dates, jump_table, rank_jumps
from connote.methods.change.lines import Change, Line, Lines, lines_of
from connote.methods.change.neighbors import edge_list, rank_table
from connote.methods.change.own_sizes import COLUMNS, Move, OwnSizes
from connote.methods.change.panel import Panel
from connote.methods.change.period_means import PeriodMeans
from connote.methods.change.words import telling_words
from connote.model import comparisons
from connote.model.clusters import Cluster, Clustering
from connote.model.comparisons import DistanceMeasure
from connote.model.formula import RightSide
from connote.model.groups import Gap, Groups, group_means
from connote.model.meanings import Meanings
from connote.model.neighbors import Candidates
from connote.model.periods import Period
from connote.model.uses import Uses, check_uses
from connote.stats.breaks import period_sizes
from connote.stats.interval import MISSING, Interval
from connote.stats.units import Weighting
from connote.words.lookup import Words

_SIDES = pd.DataFrame({"side": pd.Categorical(["before", "after"], ["before", "after"], True)})


def trend(
    uses: Uses,
    time: str | None = None,
    *,
    period: Period = None,
    by: str | Sequence[str] | None = None,
    controls: str | None = None,
    rolling: int = 1,
    cluster: Cluster = None,
    weights: Weighting = "unit",
    dayfirst: bool | None = None,
) -> "Trend":
    """Follow a target through time.

    Args:
        uses: From `alc.embed(corpus, target)`; the target "." follows whole documents.
        time: A column of years, dates or numbers such as turns, or an ordered categorical. By
            default, the one that the corpus names as its `time`, or else the documents' order.
        period: "century", "decade", "year", "quarter", "month", "week" or "day"; a width, such as
            5 years or turns; or edges, such as `[1946, 1990, 2025]`. By default each number is a
            period, and dates go by year, month or day as their span suggests.
        by: Columns whose groups each get their own series.
        controls: A formula's right side, such as `"log(gdp)"`, `"| country"` or both. Each line is
            then what it would be if their mix were the same in every period.
        rolling: Pool this many periods, centred on each. Tests use the periods unpooled.
        cluster: The column that groups dependent documents, if not the corpus's own.
        weights: What counts equally within a period: each "unit", "use" or "cluster".
        dayfirst: Whether 01/02/2024 is in February, if no date in the column settles it.

    Example:
        >>> uses = alc.embed(corpus, "energy", cluster="doc_id")
        >>> cn.trend(uses, "year", period=25).similarity(["oil", "zeal"])
    """
    check_uses(uses)
    check_count("rolling", rolling)
    named = by if isinstance(by, list | tuple) else [] if by is None else [by]
    columns = list(dict.fromkeys(find_column(name, uses.meta.columns) for name in named))
    check_choice("weights", weights, Weighting)
    right = None if controls is None else RightSide(controls, uses.meta.columns, controls=True)
    held = right.columns if right else []
    time = (uses.time or None) if time is None else time
    if time is None and uses._origin and uses._origin.background:
        raise ConnoteError("A background needs a time that both corpora have. Name its column.")
    dated = [] if time is None else [find_column(time, uses.meta.columns)]
    clustering = uses._clustering(cluster, [*dated, *columns])
    panel = Panel.of(uses, time, period, dayfirst, columns, clustering, held)
    if rolling >= len(panel.periods):
        raise ConnoteError(
            f"rolling is {rolling:,}, but must be less than the {len(panel.periods):,} periods."
        )
    return Trend(PeriodMeans(uses, panel, clustering, weights, right), rolling)


class Trend(Meanings):
    """`Meanings` for each period and group, with readings of change. Make one with `trend`.

    Every table starts with `period` (its start) and the `by` columns. A reading such as
    `similarity` is a series, which `test` and `plot.series` take.

    Attributes:
        periods: Each `period` with its `label`.
        time, by, target: What was followed.
    """

    def __init__(self, means: PeriodMeans, rolling: int) -> None:
        super().__init__(groups := means.pooled(rolling))
        self._means, self._own_sizes, self._rolling = means, OwnSizes(means), rolling
        self._panel = panel = means.panel
        self.periods, self.time = panel.periods.table(), panel.periods.name
        self.by = list(panel.groups.columns)
        origin = groups.uses._origin
        if origin is None:
            self.target = "target"
        else:
            self.target = "documents" if origin.is_whole_documents else origin.target.strip('"')

    def drift(
        self,
        base: Any = None,
        *,
        measure: DistanceMeasure = "cosine",
        debias: bool = True,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """The series of each period's distance from a base period.

        Args:
            base: A year, number or date. By default, the first period that every group, or most,
                can be estimated in.
            measure, debias, conf_level: As for `distances`. The base's "pairwise" distance from
                itself is its spread.
        """
        check_choice("measure", measure, DistanceMeasure)
        check_share("conf_level", conf_level)
        periods, width = self._panel.periods, len(self._panel.groups)
        groups = comparisons.measurable(self._groups, measure)
        usable = np.array(
            [gap is Gap.NONE if debias else gap is not Gap.NO_USES for gap in groups.gaps]
        )
        usable = usable.reshape(len(periods), width)
        first = int(usable.sum(axis=1).argmax()) if base is None else periods.locate(base)
        if usable.any() and not usable[first].any():
            raise ConnoteError(
                f"The base period {periods.labels[first]} cannot be estimated: "
                f"{groups.gaps[first * width]}. groups() shows which periods can."
            )
        if len(lost := np.flatnonzero(usable.any(axis=0) & ~usable[first])):
            names = (", ".join(map(str, self._panel.groups.iloc[line])) for line in lost)
            warn(
                f"The whole line is lost for {listing(names, 5)}, since the base period "
                f"{periods.labels[first]} cannot be estimated there. Choose another base."
            )
        blocks = []
        for period, line in np.ndindex(usable.shape):
            if period == first and measure != "pairwise":
                interval = Interval(0.0, 0.0, 0.0, 0.0) if usable[first, line] else MISSING
            else:
                pair = groups.present([first * width + line, period * width + line])
                interval = comparisons.distance(pair, measure, debias, conf_level)
            blocks.append({"word": f"drift from {periods.labels[first]}", **interval._asdict()})
        measured = np.delete(np.array([b["estimate"] for b in blocks]).reshape(-1, width), first, 0)
        comparisons.check_estimated(groups, measured, range(len(groups)), debias)
        return self._reading(blocks, measure).frame()

    def distance(self, a: Any = None, b: Any = None, **options: Any) -> pd.DataFrame:
        """The series of distances between groups of the first `by` column.

        Args:
            a, b, **options: As for `distances`.
        """
        if not self.by:
            raise ConnoteError('A distance needs groups. Make the trend with by="COLUMN".')
        table = self.distances(a, b, **{"column": self.by[0], **options})
        pairs = [f"{one} vs {other}" for one, other in zip(table["a"], table["b"], strict=True)]
        table.insert(table.columns.get_loc("a"), "word", pairs)
        return table.drop(columns=["a", "b"])

    def test(
        self,
        series: Any = None,
        *,
        at: Any = None,
        span: int | None = None,
        breaks: int = 1,
        percentile: bool = True,
        reps: int = 999,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Is it constant? Or, with `at`, did it jump at a known date more than at others?

        Args:
            series: One of this trend's series. By default the whole vector is tested, so that a
                change in any direction counts.
            at: The year, number or date of an event; its period counts as after it. A list of
                them is a policy that switches on and off in turn.
            span: How many periods on each side of an event are compared; by default up to three.
            breaks: Without `at`, how many breaks to look for, as for `find_break`.
            percentile: False saves the time that tracing about 200 reference words takes.
            reps: Random draws behind each p-value. One date needs none.
            seed: Fixes those draws.

        Returns:
            `find_break`'s table; for an event, `dates` names its periods and `statistic` is its
            squared jump over the median at other dates. Then the `size` of the whole vector's
            move, the part that is the word's `own`, its `percentile` among `n_words` of like
            frequency, and an `own_note` on why any is missing. Last, `words_before` and
            `words_after`.
        """
        if at is None and span is not None:
            raise ConnoteError("span is for an event. Name its date with at=.")
        if at is not None and breaks != 1:
            raise ConnoteError("at= names the dates, and breaks= searches for them. Choose one.")
        if at is None:
            table, changes = search(self._lines(series), breaks, reps, seed)
        else:
            dates = Dates.of(self._panel.periods, at, span)
            table, changes = rank_jumps(self._lines(series), dates, reps, seed)
        is_searched = at is None and series is None
        rows = [
            self._describe(change, groups, is_searched, percentile)
            for change, groups in zip(changes, self._groups_tested(table), strict=True)
        ]
        return table.join(pd.DataFrame(rows, columns=[*COLUMNS, "words_before", "words_after"]))

    def jumps(self, at: Any, series: Any = None, *, span: int | None = None) -> pd.DataFrame:
        """The jump at every date, among which `test` ranks an event's.

        Args:
            at, series, span: As for `test`.

        Returns:
            `period`, the `by` columns, `word`, `estimate` (the squared jump over its median) and
            `is_event`.
        """
        return jump_table(self._lines(series), Dates.of(self._panel.periods, at, span))

    def split(self, at: Any) -> Meanings:
        """The meanings on each `side`: "before" the period that holds `at`, and "after" its start.

        Periods are the clusters here, as they are in `test`.
        """
        periods = self._panel.periods
        if (first := periods.locate(at)) == 0:
            raise ConnoteError(f"No period comes before {periods.labels[0]}. Split at a later one.")
        spans = self._panel.spans(_SIDES, np.array([0, first]), np.array([first, len(periods)]))
        return _Sides(self._by_period(*spans), lambda: self.own().split(at))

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

        Args:
            n: How near a word must come, once.
            words: The words to follow instead.
            candidates, min_count: Limit the words that compete, as for `neighbors`.
            debias: As for `neighbors`.

        Returns:
            `period`, the `by` columns, `word`, `estimate`, `rank` and `n_uses`.
        """
        choice = Candidates(self._groups.uses, None)
        pool = choice.pool(candidates, None, min_count)
        if words is None:
            words = [word for found, _ in choice.nearest(self.matrix, n, pool) for word in found]
        known = choice.directions(words)[0]
        table = self.similarity(known, debias=debias).join(rank_table(self._groups, known, pool))
        return table[["period", *self.by, "word", "estimate", "rank", "n_uses"]]

    def network(
        self,
        n: int = 10,
        *,
        links: int = 2,
        debias: bool = True,
        candidates: Words | None = None,
        seen_only: bool = False,
        min_count: int | None = None,
    ) -> pd.DataFrame:
        """Each period's neighbours as an edge list: `source`, `target`, `estimate` and `kind`.

        Args:
            n: Edges of the kind "neighbor" join the target to this many words.
            links: Edges of the kind "between" join each of those to this many most like it.
            debias, candidates, seen_only, min_count: As for `neighbors`.
        """
        check_count("n", n, maximum=1_000)
        nearest = self._cosines(
            self._nearest(n + 1, candidates, seen_only, min_count), debias, 0.95
        )
        return edge_list(self._groups.uses._word_vectors, nearest, self.target, n, links)

    def _title(self) -> str:
        labels = self._panel.periods.labels
        span = f"{len(labels):,} periods of {self.time}, {labels[0]} to {labels[-1]}"
        controls = self._means.controls
        return f"Trend of {self.target}: {span}" + (f", given {controls.text}" if controls else "")

    @property
    def _is_own(self) -> bool:
        return self._groups.removed is not None

    def _lines(self, series: Any) -> Lines:
        if series is not None and self._rolling > 1:
            raise ConnoteError(
                "A rolling series cannot be tested, since its periods share their uses. Call "
                "test() without a series, or make the trend without rolling."
            )
        if series is not None:
            return lines_of(series)
        groups = self._means.owns if self._is_own else self._means.totals
        counts, lines = groups.counts[["n_clusters", "n_uses"]].to_numpy(), []
        for cells in np.arange(len(groups)).reshape(len(self.periods), -1).T:
            used = cells[np.isfinite(groups.matrix[cells, 0])]
            sizes = period_sizes(*counts[used].T)
            lines.append(Line(groups.labels["period"][used], groups.matrix[used], sizes))
        return Lines(self._panel.groups.assign(word=self.target), lines)

    def _groups_tested(self, table: pd.DataFrame) -> Iterator[np.ndarray]:
        """For each row, the groups behind it: one, or several for a distance between them."""
        groups = self._panel.groups
        for row in table.to_dict("records"):
            own = np.ones(len(groups), bool)
            for column in row.keys() & set(self.by):
                own &= np.asarray(groups[column] == row[column])
            yield np.flatnonzero(own)

    def _by_period(self, labels: pd.DataFrame, members: list[np.ndarray]) -> Groups:
        by_period = Clustering("period", self._panel.period, self._panel.periods.starts)
        groups = group_means(self._means.shifted_uses(self._is_own), labels, members, by_period)
        # These uses have lost the shared shift already.
        return replace(groups, removed=np.zeros_like(groups.matrix)) if self._is_own else groups

    def _describe(
        self, change: Change, groups: np.ndarray, is_searched: bool, ranked: bool
    ) -> dict[str, Any]:
        """The sizes of a change in these groups, and the words on each side of it."""
        found: dict[str, Any] = {
            "n_words": 0,
            "own_note": "",
            "words_before": "",
            "words_after": "",
        }
        if change.before is None or len(groups) == 0:
            return found
        panel = self._panel
        sides = 1 * panel.periods.starts.isin(change.after) - panel.periods.starts.isin(
            change.before
        )
        rows = np.concatenate([panel.members[group] for group in groups])
        members = [rows[sides[panel.period[rows]] == side] for side in (-1, 1)]
        words = telling_words(Meanings(self._by_period(_SIDES, members)))
        found["words_before"], found["words_after"] = words
        if len(groups) > 1:
            return found | {"own_note": "it is measured for one group's line, not between groups"}
        move = Move(int(groups[0]), sides, is_searched, self._is_own)
        return found | self._own_sizes.measure(move, ranked)


class _Sides(Meanings):
    """A trend, split in two. Its shared shift is found over all the periods."""

    def __init__(self, groups: Groups, own: Callable[[], Any]) -> None:
        super().__init__(groups)
        self._own = own

    def own(self) -> "_Sides":
        return self._own()
