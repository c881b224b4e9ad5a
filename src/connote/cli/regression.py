"""Commands that compare groups' use of words."""

import warnings
from typing import Annotated, Literal

from typer import Argument, Option

import connote
from connote.cli.options import (
    Background,
    CorpusOptions,
    Formula,
    InferenceOptions,
    MinCount,
    ModelOptions,
    NeighborOptions,
    Neighbors,
    Own,
    PeriodText,
    ScanOptions,
    Target,
    count_option,
    embedded,
    flag,
    is_false,
    own_if_asked,
    prepare,
    split,
    text_option,
    word_option,
)
from connote.cli.output import Output, printable, table_text, wrapped
from connote.errors import ConnoteError


def regress(
    formula: Formula,
    settings: InferenceOptions,
    source: CorpusOptions,
    model: ModelOptions,
    out: Output,
    background: Background = None,
    percentiles: Annotated[bool, Option(help="Rank among words of like frequency.")] = True,
) -> None:
    """Test whether a word's meaning differs between groups.

    \b
    connote regress "immigration ~ party" speeches.csv --text speech --cluster speaker
    connote regress "immigr* ~ party | year" speeches.csv --cluster speaker --format json
    """
    from connote.model.fit import Fit
    from connote.model.target import split_formula
    from connote.report.verdicts import verdict_table

    inference = settings.checked(model.seed)
    pattern, right = split_formula(formula)
    other_text = source.read_background(background)
    corpus, alc = prepare(source, model, pattern, formula=right)
    with warnings.catch_warnings(record=True) as caught:
        fit = Fit(alc.embed(corpus, pattern, background=other_text), right, None, inference)
    if out.paper_file:
        connote.write_fit_table(fit, out.paper_file, percentiles=percentiles)
    else:
        summary = str(fit.summary(percentiles)) if out.is_readable else None
        out.show(verdict_table(fit, percentiles), summary)
    out.repeat_warnings(caught, fit.notes)


def neighbors(
    target: Target,
    chosen: NeighborOptions,
    source: CorpusOptions,
    model: ModelOptions,
    out: Output,
    by: Annotated[
        list[str] | None, text_option("The columns that make the groups.", "COLUMNS")
    ] = None,
    passages: Annotated[bool, flag("--passages", "Show nearest passages, not words.")] = False,
    own: Own = False,
    background: Background = None,
) -> None:
    """List each group's nearest words or passages.

    \b
    connote neighbors immigration speeches.csv --by party --cluster speaker
    connote neighbors "border security" speeches.csv --by party --cluster speaker --passages
    """
    from connote.report.verdicts import group_verdicts

    columns = split(by or [])
    if not columns and (own or background):
        raise ConnoteError("--own and --background are for comparing groups. Name them with --by.")
    uses = embedded(target, source, model, *columns, background=background)
    meanings, heading = own_if_asked(uses.by(*columns), own)
    if passages:
        table = meanings.passages(chosen.n)
        brief = table[[*meanings.labels, "estimate", "doc_id", "before", "match", "after"]]
    else:
        table = brief = meanings.neighbors(**chosen.arguments())
    out.show(table, heading + table_text(brief), group_verdicts(uses, list(meanings.labels)))


def contrast(
    target: Target,
    chosen: NeighborOptions,
    source: CorpusOptions,
    model: ModelOptions,
    out: Output,
    by: Annotated[
        list[str], text_option("The column compared, then any to repeat within.", "COLUMNS")
    ],
    a: Annotated[
        str | None, text_option("The first group, if there are over two.", "LEVEL", "--a", "-a")
    ] = None,
    b: Annotated[
        str | None, text_option("The group that it is compared with.", "LEVEL", "--b", "-b")
    ] = None,
    measure: Annotated[
        Literal["difference", "ratio"], Option(help="Of the two groups' cosines.")
    ] = "difference",
    words: Annotated[
        str | None, text_option("By default, both groups' neighbours.", "WORDS|FILE")
    ] = None,
    own: Own = False,
    background: Background = None,
) -> None:
    """Say which words set two groups' meanings apart.

    \b
    connote contrast immigration speeches.csv --by party -a R -b D --cluster speaker --own
    connote contrast tax speeches.csv --by party,year --words cut,fair --cluster speaker
    """
    from connote.model.levels import two_levels
    from connote.report.verdicts import group_verdicts

    columns = split(by)
    if not columns:
        raise ConnoteError("--by is empty. Name the column that holds the two groups.")
    uses = embedded(target, source, model, *columns, background=background)
    meanings, heading = own_if_asked(uses.by(*columns), own)
    first, second = two_levels(meanings.labels.iloc[:, 0], a, b)
    table = meanings.contrast(
        first,
        second,
        column=columns[0],
        measure=measure,
        words=word_option(words),
        **chosen.arguments(),
    )
    brief = table.drop(columns=["a", "b", "measure"])
    column, *within = meanings.labels
    pair = uses.subset(uses.meta[column].isin([first, second]))
    readable = f"{heading}a is {first} and b is {second}. Judge words by p_adjusted.\n\n"
    out.show(table, readable + table_text(brief), group_verdicts(pair, [column], within))


def scan(
    formula: Annotated[str, Argument(help='The term to test, then controls: "party + year".')],
    source: CorpusOptions,
    chosen: ScanOptions,
    model: ModelOptions,
    out: Output,
) -> None:
    """Rank all words by how differently groups use them.

    \b
    connote scan party speeches.csv --cluster speaker
    connote scan "party + year" speeches.csv --cluster speaker -o scan.csv
    """
    from connote.report.verdicts import scan_verdict

    corpus, alc = prepare(source, model, formula=formula)
    table = connote.scan(formula, corpus, alc, threads=source.threads, **chosen.arguments())
    brief = table.drop(columns=["std_error", "conf_low", "conf_high", "p_value", "distance"])
    out.show(table, table_text(brief.head(chosen.n)), [scan_verdict(table)])


def report(
    formula: Formula,
    settings: InferenceOptions,
    source: CorpusOptions,
    model: ModelOptions,
    output: Annotated[
        str | None,
        text_option("By default WORD-report.html, numbered if taken.", "FILE", "--output", "-o"),
    ] = None,
    by: Annotated[
        str | None, text_option("Whose words to list; by default, the formula's first.", "COLUMN")
    ] = None,
    period: PeriodText = None,
    n: Neighbors = 10,
    min_count: MinCount = None,
    yardstick: Annotated[
        str | None, text_option("Comparison words; or false, for no percentiles.", "WORDS|FILE")
    ] = None,
    passages: Annotated[int, count_option("Passages behind each word; 0 quotes no text.")] = 3,
    background: Background = None,
) -> None:
    """Write a page about a word for co-authors to open.

    It is one HTML file, with the regression in plain words, figures, each group's words, a slider
    through time, and passages from the corpus.

    \b
    connote report "immigration ~ party" speeches.csv --cluster speaker
    connote report "immigr* ~ party + year" speeches.csv --cluster speaker --period 5 -o page.html
    """
    from connote.methods.regression import check_question
    from connote.model.fit import Fit
    from connote.model.periods import typed_period
    from connote.model.target import split_formula
    from connote.report.page.timeline import time_column
    from connote.report.page.writing import check_options
    from connote.report.verdicts import fit_verdicts
    from connote.words.lookup import word_list

    inference = settings.checked(model.seed)
    check_options(output, n, min_count, passages)
    pattern, right = split_formula(formula)
    corpus, length = source.read(), typed_period(period)
    check_question(corpus, pattern, right, [by] if by else [])
    time_column(corpus.meta, corpus.time, length)
    words: bool | list[str] = True
    if is_false(yardstick):
        words = False
    elif yardstick is not None:
        words = word_list(word_option(yardstick) or [], corpus.index)
    other_text = source.read_background(background)

    uses = model.alc(corpus, source.threads).embed(corpus, pattern, background=other_text)
    fit = Fit(uses, right, None, inference)
    file = connote.write_report(
        fit,
        output,
        by=by,
        time=corpus.time,
        period=length,
        n=n,
        min_count=min_count,
        yardstick=words,
        passages=passages,
    )
    quotes = " It quotes the corpus, so share it with care." if passages else ""
    answers = fit_verdicts(fit, ranked=words is not False)
    print(printable(f"{wrapped(answers)}\n\nWrote {file}. Open it in a web browser.{quotes}"))
