"""Commands that trace meaning over time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import connote
from connote.cli.options import (
    Background,
    ConfLevel,
    CorpusOptions,
    Debias,
    ModelOptions,
    Neighbors,
    Own,
    PeriodText,
    Reps,
    ScanOptions,
    Target,
    check_poles,
    count_option,
    flag,
    own_if_asked,
    split,
    text_option,
    word_option,
)
from connote.cli.output import Output, table_text
from connote.errors import ConnoteError

if TYPE_CHECKING:
    import pandas as pd

    from connote import Corpus, Trend
    from connote.encode.encoder import Encoder


@dataclass
class TimeOptions:
    period: PeriodText = None

    def arguments(self, source: CorpusOptions) -> dict[str, Any]:
        from connote.model.periods import typed_period

        return {
            "period": typed_period(self.period),
            "dayfirst": source.dayfirst,
        }

    def prepare(
        self,
        source: CorpusOptions,
        model: ModelOptions,
        pattern: Any,
        columns: list[str],
        moments: list[Any],
        controls: str | None = None,
    ) -> "tuple[Corpus, Encoder]":
        """The corpus and its encoder. Times that cannot be read are refused before training."""
        from connote.methods.change.ranking import required_time
        from connote.methods.regression import check_question
        from connote.model.formula import RightSide
        from connote.model.periods import Periods, typed_period
        from connote.model.uses import columns_of_uses

        corpus, period = source.read(), typed_period(self.period)
        check_question(corpus, pattern, None, columns)
        if controls is not None:
            RightSide(controls, columns_of_uses(corpus), controls=True)
        # A word can be followed in the documents' order, but the whole vocabulary cannot.
        if time := corpus.time if pattern is not None else required_time(corpus):
            periods = Periods.of(corpus.meta[time], period, source.dayfirst)
            periods.check_several()
            for moment in filter(None, moments):
                periods.locate(moment)
        return corpus, model.alc(corpus, source.threads)


@dataclass
class SeriesOptions:
    base: Annotated[
        str | None, text_option("Trace drift from this time (default: the first).", "TIME")
    ] = None
    words: Annotated[str | None, text_option("Or similarity to these.", "WORDS|FILE")] = None
    positive: Annotated[str | None, text_option("Or position between this", "WORDS|FILE")] = None
    negative: Annotated[str | None, text_option("and this pole.", "WORDS|FILE")] = None
    pairs: Annotated[str | None, text_option("Or on an axis of antonyms.", "FILE")] = None
    distance: Annotated[bool, flag("--distance", "Or the distance between --by groups.")] = False
    a: Annotated[str | None, text_option("Measure from this group", "LEVEL", "--a", "-a")] = None
    b: Annotated[str | None, text_option("to this one.", "LEVEL", "--b", "-b")] = None

    def chosen(self) -> str | None:
        """The kind of series that was asked for, if any."""
        kinds = {
            "--base": self.base,
            "--words": self.words,
            "an axis": self.positive or self.negative or self.pairs,
            "--distance": self.distance or self.a or self.b,
        }
        named = [kind for kind, value in kinds.items() if value]
        if len(named) > 1:
            raise ConnoteError(f"Choose one series, not {' and '.join(named)}.")
        if named == ["an axis"]:
            check_poles("An axis", self.positive, self.negative, self.pairs)
        return named[0] if named else None

    def read(self, trend: "Trend", **options: Any) -> "pd.DataFrame":
        kind = self.chosen()
        if kind == "--words":
            return trend.similarity(word_option(self.words) or [], **options)
        if kind == "an axis":
            high, low = word_option(self.positive), word_option(self.negative)
            axis = connote.axis(
                trend._groups.uses._word_vectors, self.pairs, positive=high, negative=low
            )
            return trend.project(axis, **options)
        if kind == "--distance":
            return trend.distance(self.a, self.b, **options)
        return trend.drift(self.base, **options)


@dataclass
class ChangeTestOptions:
    at: Annotated[
        str | None, text_option("Test for a jump here; several switch on and off.", "TIMES")
    ] = None
    span: Annotated[int | None, count_option("Periods on each side of --at (up to 3).")] = None
    breaks: Annotated[
        int | None, count_option("Or search for so many (1 in a table, 3 in words).")
    ] = None
    reps: Reps = 999

    @property
    def dates(self) -> list[str]:
        return split([self.at]) if self.at else []

    def check(self, show: str) -> None:
        if show not in ("series", "test") and (self.at or self.span or self.breaks):
            raise ConnoteError(f"--show {show} gives no test, so it takes no --at or --breaks.")
        if self.at and self.breaks:
            raise ConnoteError("--at names the dates, and --breaks searches for them. Choose one.")
        if self.span and not self.at:
            raise ConnoteError("--span is for an event. Name its date with --at.")

    def arguments(self, in_words: bool) -> dict[str, Any]:
        if self.at:
            return {"at": self.dates, "span": self.span, "reps": self.reps}
        return {"breaks": self.breaks or (3 if in_words else 1), "reps": self.reps}


def trend(
    target: Target,
    source: CorpusOptions,
    when: TimeOptions,
    series: SeriesOptions,
    testing: ChangeTestOptions,
    model: ModelOptions,
    out: Output,
    by: Annotated[list[str] | None, text_option("Give each group a series.", "COLUMNS")] = None,
    controls: Annotated[
        str | None, text_option('Hold these fixed, as in "gdp | country".', "FORMULA")
    ] = None,
    own: Own = False,
    background: Background = None,
    rolling: Annotated[int, count_option("Pool this many periods around each.")] = 1,
    show: Annotated[
        Literal["series", "test", "neighbors", "ranks", "network", "groups"] | None,
        Option(help="The table to give: by default the series, or with --at the test."),
    ] = None,
    n: Neighbors = 10,
    debias: Debias = True,
    conf_level: ConfLevel = 0.95,
) -> None:
    """Trace a word's meaning over time, and find breaks.

    \b
    connote trend freedom speeches.csv --time year --period 20 --cluster doc_id --words slavery
    connote trend empire debates.csv --time date --by country --distance --cluster speaker
    connote trend terrorism debates.csv --time year --cluster country --at 2001
    connote trend . debate.csv --time turn --cluster doc_id --show test
    """
    from connote.model.target import parse_target
    from connote.report.change_verdicts import change_lines

    pattern = parse_target(target)
    columns, kind = split(by or []), series.chosen()
    show = show or ("test" if testing.at or testing.breaks else "series")
    testing.check(show)
    if kind == "--distance" and not columns:
        raise ConnoteError("A distance needs groups. Name their column with --by.")
    if kind and show not in ("series", "test") and (show, kind) != ("ranks", "--words"):
        raise ConnoteError(f"--show {show} gives no series, so it has no use for {kind}.")
    moments, other_text = [series.base, *testing.dates], source.read_background(background)
    corpus, alc = when.prepare(source, model, pattern, columns, moments, controls)
    uses, times = alc.embed(corpus, pattern, background=other_text), when.arguments(source)
    found = connote.trend(uses, by=columns, controls=controls, rolling=rolling, **times)
    found, heading = own_if_asked(found, own)
    options: dict[str, Any] = {"debias": debias, "conf_level": conf_level}

    def test() -> "pd.DataFrame":
        tested = series.read(found, **options) if kind else None
        return found.test(tested, seed=model.seed, **testing.arguments(out.is_readable))

    tables: dict[str, Callable[[], pd.DataFrame]] = {
        "series": lambda: series.read(found, **options),
        "test": test,
        "neighbors": lambda: found.neighbors(n, **options),
        "ranks": lambda: found.ranks(n, words=word_option(series.words), debias=debias),
        "network": lambda: found.network(n, debias=debias),
        "groups": found.groups,
    }
    table = tables[show]()
    if show == "test":
        out.show(table, heading + change_lines(table, found.by))
    elif show == "series" and out.is_readable:
        try:
            verdicts = change_lines(test(), found.by)
        except ConnoteError as error:
            verdicts = f"Not tested. {error}"
        out.show(table, f"{heading}{table_text(table)}\n\n{verdicts}")
    else:
        out.show(table, heading + table_text(table) if heading else None)


def changed(
    source: CorpusOptions,
    chosen: ScanOptions,
    when: TimeOptions,
    model: ModelOptions,
    out: Output,
    at: Annotated[
        str | None, text_option("Where the later time starts; by default, halfway.", "TIME")
    ] = None,
) -> None:
    """Rank the words whose meaning changed most.

    \b
    connote changed speeches.csv --time year --at 1945 --cluster president_full
    """
    from connote.report.change_verdicts import changed_answers

    corpus, alc = when.prepare(source, model, None, [], [at])
    table = connote.changed_words(
        corpus,
        alc,
        at=at,
        describe=chosen.n,
        threads=source.threads,
        **chosen.arguments(),
        **when.arguments(source),
    )
    brief = table[["word", "own", "percentile", "estimate", "words_before", "words_after"]]
    out.show(table, table_text(brief.head(chosen.n)), changed_answers(table))
