"""The page's section on time: a slider through the periods, the break, and neighbours' ranks."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.files.columns import find_column
from connote.methods.change.trend import Trend, trend
from connote.model.periods import Period, Periods
from connote.model.printing import counted
from connote.report import plot
from connote.report.change_verdicts import ChangeVerdict
from connote.report.page.groups import GroupSection
from connote.report.page.parts import (
    Card,
    PageContext,
    Picture,
    own_beside_total,
    own_or_reason,
    picture,
)
from connote.report.page.passages import LabelledUses
from connote.report.plot.inputs import is_continuous
from connote.report.plot.style import RULE
from connote.stats.breaks import MIN_PERIODS
from connote.text import metadata

Time = str | Literal[False] | None
MAX_PERIODS = 100
_USES_A_PERIOD = 30
_CLUSTERS_A_PERIOD = 4
_FEW_PERIODS = 20
_MAX_COLUMNS = 3
_MAX_LISTED = 2_500  # words in all the slider's lists, which bounds the page's size
_MAX_RANKED = 24


@dataclass(frozen=True)
class SliderStop:
    """One period: a card for all texts, then any for the groups."""

    label: str
    n_uses: int
    cards: list[Card]


@dataclass
class TimeSection:
    column: str
    stops: list[SliderStop]
    finding: str = ""
    is_tested: bool = False
    is_ranked: bool = False
    notes: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)


def time_column(meta: pd.DataFrame, time: Time, period: Period) -> str | None:
    """The column named or, by default, one that holds dates or is called date or year."""
    if time is False:
        return None
    if time is not None:
        column = find_column(time, meta.columns)
        choose_period(meta[column], period)
        return column
    while (name := metadata.time_column(None, meta)) is not None:
        try:
            choose_period(meta[name], period)
        except ConnoteError:
            meta = meta.drop(columns=name)
        else:
            return name
    if period is not None:
        raise ConnoteError(f"Found no column that period={period!r} could cut. Name it with time.")
    return None


def choose_period(times: pd.Series, period: Period, clusters: np.ndarray | None = None) -> Period:
    """The period asked for, or else the shortest round one that leaves each enough text."""
    if period is None:
        cells = pd.DataFrame({"time": times, "cluster": clusters}).drop_duplicates()
        for place, (candidate, periods) in enumerate(_round_periods(times, cells["time"])):
            if place and len(periods) < MIN_PERIODS:  # a test matters more than narrow bands
                break
            period, sizes = candidate, cells.groupby(periods.codes)["cluster"].nunique()
            if sizes.median() >= _CLUSTERS_A_PERIOD:
                break
    periods = Periods.of(times.drop_duplicates(), period)
    periods.check_several()
    if len(periods) > MAX_PERIODS:
        raise ConnoteError(
            f"{times.name} makes {len(periods):,} periods, but a report holds {MAX_PERIODS}. "
            "Choose a longer period."
        )
    return period


def time_section(
    page: PageContext, column: str, period: Period, groups: GroupSection
) -> TimeSection:
    fit = page.fit
    times = fit.uses.meta[column]
    shown = choose_period(times, period, fit._layout.clustering.codes)
    options: dict[str, Any] = {"period": shown, "weights": fit._inference.weights}
    uses = fit.uses
    whole = trend(uses, column, **options)
    labels, sizes = list(whole.periods["label"]), whole._groups.counts["n_uses"]
    cards = page.cards(whole, ["All texts"] * len(labels), labels)
    stops = [
        SliderStop(label, size, [card])
        for label, size, card in zip(labels, sizes, cards, strict=True)
    ]
    n_groups = len(groups.labels.cat.categories)
    has_room = n_groups <= _MAX_COLUMNS and len(labels) * (n_groups + 1) * page.n <= _MAX_LISTED
    # Groups that are themselves stretches of time would leave one card empty and repeat the other.
    share_times = (groups.labels.groupby(times, observed=True).nunique() > 1).any()
    if has_room and share_times and not groups.is_cut:
        name = "group"
        while name in uses.meta:  # it must not replace a cluster or time of that name
            name += "_"
        by_group = trend(uses.assign(**{name: groups.labels}), column, by=name, **options)
        _add_group_cards(page, stops, by_group, name)

    section = TimeSection(column, stops)
    if lost := len(uses) - int(sizes.sum()):
        section.notes.append(f"Left out: {counted(lost, 'use')} in no period, or with no cluster.")
    section.notes += page.added_uses(whole)
    tested = whole
    if period is None:  # intervals need long periods, but the test needs many
        shortest, _ = next(_round_periods(times, times.drop_duplicates()), (shown, None))
        if shortest != shown:
            tested = trend(uses, column, period=shortest, weights=options["weights"])
            section.notes.append(
                "The test uses shorter periods than the lists do, since it needs many."
            )
    _add_break(page, section, tested, whole)
    _add_ranks(page, section, whole)
    return section


def _add_group_cards(
    page: PageContext, stops: list[SliderStop], by_group: Trend, column: str
) -> None:
    stop_at = dict(zip(by_group.periods["period"], stops, strict=True))
    own = [stop_at[start] for start in by_group.labels["period"]]
    titles = list(by_group.labels[column])
    headings = [f"{title}, {stop.label}" for title, stop in zip(titles, own, strict=True)]
    for stop, card in zip(own, page.cards(by_group, titles, headings), strict=True):
        stop.cards.append(card)


def _add_break(page: PageContext, section: TimeSection, tested: Trend, whole: Trend) -> None:
    n_periods = int(np.count_nonzero(tested._groups.counts["n_uses"]))
    if n_periods < MIN_PERIODS:
        section.finding = f"Change was not tested: that takes {MIN_PERIODS} periods with uses."
        return
    inference = page.fit._inference
    tests = tested.test(reps=inference.reps, seed=inference.seed, percentile=page.is_ranked)
    [test] = tests.to_dict("records")
    verdict = ChangeVerdict.of(test)
    if verdict.is_clear:
        labels = tested.periods.set_index("period")["label"]
        verdict = replace(verdict, start=labels.loc[test["period"]])
        _add_series(page, section, tested, whole, tests)
    elif verdict.is_tested and n_periods < _FEW_PERIODS:
        weak = (
            f"That is no evidence of stability. With only {n_periods} periods, a lasting change is "
            "hard to tell from slow wandering, so this test can miss a difference that a "
            "regression finds."
        )
        section.notes.insert(0, weak)
    section.finding, section.is_tested = verdict.paragraph(), True
    section.is_ranked = verdict.is_clear and pd.notna(verdict.percentile)


def _add_series(
    page: PageContext, section: TimeSection, tested: Trend, whole: Trend, tests: pd.DataFrame
) -> None:
    """The words behind the break: the word's own series, with the totals beside them."""
    own, _ = own_or_reason(whole)  # the finding gives the reason
    start = tests["period"][0]
    try:
        sides = (own_or_reason(tested)[0] or tested).split(start)
        moved = page.contrast(sides, "before", "after", 2 * page.n)
        words = list(moved["word"].iloc[[0, -1]].unique())
        table = whole.similarity(words, conf_level=page.conf_level)
        owns = None if own is None else own.similarity(words, conf_level=page.conf_level)
    except ConnoteError:  # no period has two clusters, as the slider's cards say
        return
    before, after = sides._groups.members
    entries = page.passages.link(
        words, LabelledUses("Before the break", before), LabelledUses("After the break", after)
    )
    caption = "The neighbours that fell and rose most at the break"
    if owns is None:
        ax = plot.series(table, tests)
    else:
        ax = plot.series(own_beside_total(owns, table.assign(conf_low=np.nan, conf_high=np.nan)))
        caption += ", without the shift that all words share; the bands are for those lines"
        if is_continuous(table["period"], least=2):
            caption = caption.replace("the break", "the break (the vertical line)")
            panels: list[Any] = ax.child_axes or [ax]
            for panel in panels:
                panel.axvline(start, **RULE)
    caption += (
        ". They were picked for that, so most words moved less. A gap is a period that cannot be "
        "estimated."
    )
    section.pictures.append(picture("series", ax, caption, entries))


def _add_ranks(page: PageContext, section: TimeSection, whole: Trend) -> None:
    scores: dict[str, float] = {}
    for stop in section.stops:
        weight = min(1, stop.n_uses / _USES_A_PERIOD)
        for rank, listed in enumerate(stop.cards[0].words, 1):
            scores[listed.word] = scores.get(listed.word, 0) + weight / rank
    words = sorted(scores, key=lambda word: -scores[word])[:_MAX_RANKED]
    table = whole.ranks(words=words, min_count=page.min_count, debias=False)
    entries = page.passages.link(words, LabelledUses("All periods", whole._groups.all_members))
    caption = (
        "The words that are most often near, with their rank in each period. Darker is nearer, "
        "and ranks past 30 have a shade but no number."
    )
    if not all(stop.n_uses for stop in section.stops):
        caption += " A white column is a period without uses."
    section.pictures.append(picture("ranks", plot.ranks(table), caption, entries))


def _round_periods(of_uses: pd.Series, times: pd.Series) -> Iterator[tuple[Period, Periods]]:
    """Ever longer periods of `times`, from the first that are few enough for so many uses."""
    most = np.clip(of_uses.count() // _USES_A_PERIOD, 5, 24)
    widths = (step * 10**power for power in range(-3, 13) for step in (1, 2, 5))
    candidates: list[Period] = [None, "week", "month", "quarter", *widths]
    for candidate in candidates:
        try:
            periods = Periods.of(times, candidate)
        except ConnoteError:  # such as months, for a column of years
            continue
        if len(periods) <= most:
            most = len(periods) - 1
            yield candidate, periods
