"""Commands that compare groups' use of words."""

import warnings
from typing import Annotated, Literal

from typer import Argument, Option

import connote
from connote.cli.options import (
    CorpusOptions,
    Formula,
    InferenceOptions,
    MinCount,
    ModelOptions,
    NeighborOptions,
    Neighbors,
    PeriodText,
    ScanOptions,
    Target,
    count_option,
    embedded,
    flag,
    is_false,
    prepare,
    split,
    text_option,
    word_option,
)
from connote.cli.output import Output, printable, table_text
from connote.errors import ConnoteError, warn


def regress(
    formula: Formula,
    settings: InferenceOptions,
    source: CorpusOptions,
    model: ModelOptions,
    out: Output,
) -> None:
    """Test whether a word's meaning differs between groups.

    \b
    connote regress "immigration ~ party" speeches.csv --text speech --cluster speaker
    connote regress "immigr* ~ party | year" speeches.csv --cluster speaker --format json
    """
    from connote.model.fit import Fit
    from connote.model.target import split_formula

    inference = settings.checked(model.seed)
    pattern, right = split_formula(formula)
    corpus, alc = prepare(source, model, pattern, formula=right)
    with warnings.catch_warnings(record=True) as caught:
        fit = Fit(alc.embed(corpus, pattern), right, None, inference)
    out.show(fit.tidy(), str(fit))
    for note in (str(warning.message) for warning in caught):
        if not (out.is_readable and note in fit.notes):  # the summary holds these already
            warn(note)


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
) -> None:
    """List each group's nearest words or passages.

    \b
    connote neighbors immigration speeches.csv --by party --cluster speaker
    connote neighbors "border security" speeches.csv --by party --cluster speaker --passages
    """
    columns = split(by or [])
    meanings = embedded(target, source, model, *columns).by(*columns)
    if passages:
        table = meanings.passages(chosen.n)
        brief = table[[*meanings.labels, "estimate", "doc_id", "before", "match", "after"]]
        out.show(table, table_text(brief))
    else:
        out.show(meanings.neighbors(**chosen.arguments()))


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
) -> None:
    """Say which words set two groups' meanings apart.

    \b
    connote contrast immigration speeches.csv --by party -a R -b D --cluster speaker
    connote contrast tax speeches.csv --by party,year --words cut,fair --cluster speaker
    """
    from connote.model.levels import two_levels

    columns = split(by)
    if not columns:
        raise ConnoteError("--by is empty. Name the column that holds the two groups.")
    meanings = embedded(target, source, model, *columns).by(*columns)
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
    out.show(table, f"a is {first} and b is {second}\n\n{table_text(brief)}")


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
    out.show(table, f"{scan_verdict(table)}\n\n{table_text(table.head(chosen.n))}")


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
        str | None, text_option("Function words to compare with; or false.", "WORDS|FILE")
    ] = None,
    passages: Annotated[int, count_option("Passages behind each word; 0 quotes no text.")] = 3,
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

    fit = Fit(model.alc(corpus, source.threads).embed(corpus, pattern), right, None, inference)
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
    print(printable(f"Wrote {file}. Open it in a web browser.{quotes}"))
