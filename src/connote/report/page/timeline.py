"""The page's section on time: a slider through the periods, the break, and neighbours' ranks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.files.columns import find_column, plain_name
from connote.methods.change.trend import Trend, trend
from connote.model.periods import Period, Periods
from connote.model.printing import p_text
from connote.report import plot
from connote.report.page.cards import Card, Reader, counted
from connote.report.page.figures import Picture, picture
from connote.report.page.groups import Groups
from connote.report.page.passages import Source
from connote.stats.breaks import MIN_PERIODS

Time = str | Literal[False] | None
MAX_PERIODS = 100
_USES_A_PERIOD = 30
_CLUSTERS_A_PERIOD = 4
_MAX_COLUMNS = 3
_MAX_LISTED = 2_500  # words in all the slider's lists, which bounds the page's size
_MAX_RANKED = 24


@dataclass(frozen=True)
class Frame:
    """One stop of the slider."""

    label: str
    n_uses: int
    cards: list[Card]


@dataclass
class Timeline:
    column: str
    frames: list[Frame]
    finding: str = ""
    is_tested: bool = False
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
    dates = [name for name in meta if plain_name(name) == "date" or meta[name].dtype.kind == "M"]
    for name in [*dates, *(name for name in meta if plain_name(name) == "year")]:
        try:
            choose_period(meta[name], period)
        except ConnoteError:
            continue
        return name
    if period is not None:
        raise ConnoteError(f"Found no column that period={period!r} could cut. Name it with time.")
    return None


def choose_period(times: pd.Series, period: Period, clusters: np.ndarray | None = None) -> Period:
    """The period asked for, or else the shortest round one that leaves each enough text."""
    if period is None:
        most = np.clip(times.count() // _USES_A_PERIOD, 5, 24)
        cells = pd.DataFrame({"time": times, "cluster": clusters}).drop_duplicates()
        for place, (candidate, periods) in enumerate(_round_periods(cells["time"], most)):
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


def time_section(reader: Reader, column: str, period: Period, groups: Groups) -> Timeline:
    fit = reader.fit
    times = fit.uses.meta[column]
    period = choose_period(times, period, fit._layout.clustering.codes)
    options: dict[str, Any] = {"period": period, "weights": fit._inference.weights}
    uses = reader.uses(when=times, group=groups.labels)
    whole = trend(uses, "when", **options)
    labels = list(whole.periods["label"])
    columns = [reader.cards(whole, ["All texts"] * len(labels), labels)]
    names = list(groups.labels.cat.categories)
    fits = len(names) <= _MAX_COLUMNS and len(labels) * (len(names) + 1) * reader.n <= _MAX_LISTED
    if fits and len(names) > 1 and not groups.is_cut and groups.column != column:
        split = trend(uses, "when", by="group", **options)
        titles, step = list(split.labels["group"]), len(split) // len(labels)
        sources = [f"{title}, {labels[place // step]}" for place, title in enumerate(titles)]
        cards = reader.cards(split, titles, sources)
        columns += [cards[first::step] for first in range(step)]
    sizes = whole._groups.counts["n_uses"]
    stops = zip(labels, sizes, zip(*columns, strict=True), strict=True)
    section = Timeline(column, [Frame(label, size, list(cards)) for label, size, cards in stops])
    if lost := len(uses) - int(sizes.sum()):
        section.notes.append(f"Left out: {counted(lost, 'use')} in no period, or with no cluster.")
    _add_break(reader, section, whole, labels)
    _add_ranks(reader, section, whole)
    return section


def _add_break(reader: Reader, section: Timeline, whole: Trend, labels: list[str]) -> None:
    inference = reader.fit._inference
    if sum(frame.n_uses > 0 for frame in section.frames) < MIN_PERIODS:
        section.finding = f"Change was not tested: that takes {MIN_PERIODS} periods with uses."
        return
    tests = whole.test(reps=inference.reps, seed=inference.seed)
    test, section.is_tested = tests.iloc[0], True
    if pd.isna(test["p_value"]):
        section.finding = f"Change could not be tested: {test['note']}."
    elif test["p_value"] > 0.05:
        section.finding = (
            f"A test finds no clear change (p = {p_text(test['p_value'])}): the differences "
            "between periods could be chance."
        )
    else:
        first = labels[list(whole.periods["period"]).index(test["period"])]
        section.finding = (
            f"The meaning is not constant (p = {p_text(test['p_value'])}). If it changed once, "
            f"the likeliest break is at the start of {first}. Steady drift would give the same "
            "result, and so would a change of style or speakers that moves every word."
        )
        _add_series(reader, section, whole, tests)


def _add_series(reader: Reader, section: Timeline, whole: Trend, tests: pd.DataFrame) -> None:
    sides = whole.split(tests["period"][0])
    try:
        moved = sides.contrast("before", "after", n=2 * reader.n, **reader.options)
        words = list(moved["word"].iloc[[0, -1]].unique())
        table = whole.similarity(words, conf_level=reader.fit._inference.conf_level)
    except ConnoteError:  # no period has two clusters, as the slider's cards say
        return
    sources = map(Source, ["Before the break", "After the break"], sides._groups.members)
    entries = dict(zip(words, reader.passages.link(words, *sources), strict=True))
    caption = (
        "The neighbours that fell and rose most at the break. They were picked for that, so most "
        "words moved less. A gap is a period that cannot be estimated."
    )
    section.pictures.append(picture("series", plot.series(table, tests), caption, entries))


def _add_ranks(reader: Reader, section: Timeline, whole: Trend) -> None:
    scores: dict[str, float] = {}
    for frame in section.frames:
        for rank, row in enumerate(frame.cards[0].words, 1):
            weight = min(1, frame.n_uses / _USES_A_PERIOD)
            scores[row["word"]] = scores.get(row["word"], 0) + weight / rank
    words = sorted(scores, key=lambda word: -scores[word])[:_MAX_RANKED]
    table = whole.ranks(words=words, min_count=reader.min_count, debias=False)
    source = Source("All periods", whole._groups.all_members)
    entries = dict(zip(words, reader.passages.link(words, source), strict=True))
    caption = (
        "The words that are most often near, with their rank in each period. A blank cell is a "
        "period without uses."
    )
    section.pictures.append(picture("ranks", plot.ranks(table), caption, entries))


def _round_periods(times: pd.Series, most: int) -> Iterator[tuple[Period, Periods]]:
    """Ever longer periods, from the first that makes no more than `most`."""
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
