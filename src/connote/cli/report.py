"""The command that writes a page to explore."""

from typing import Annotated

import connote
from connote.cli.options import (
    CorpusOptions,
    Formula,
    InferenceOptions,
    MinCount,
    ModelOptions,
    Neighbors,
    count_option,
    is_false,
    text_option,
    word_option,
)
from connote.cli.output import printable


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
    time: Annotated[
        str | None, text_option("For the slider: by default date or year; or false.", "COLUMN")
    ] = None,
    period: Annotated[
        str | None,
        text_option("decade, year, month, day...; a width: 5; or edges: 1946,1990,2025.", "PERIOD"),
    ] = None,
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
    from connote.report.page.timeline import Time, time_column
    from connote.report.page.writing import check_options
    from connote.words.lookup import word_list

    inference = settings.checked(model.seed)
    check_options(output, n, min_count, passages)
    pattern, right = split_formula(formula)
    when: Time = False if is_false(time) else time
    corpus, length = source.read(), typed_period(period)
    check_question(corpus, pattern, right, [by] if by else [])
    time_column(corpus.meta, when, length)
    words: bool | list[str] = yardstick is None
    if yardstick is not None and not is_false(yardstick):
        words = word_list(word_option(yardstick) or [], corpus.index)

    fit = Fit(model.alc(corpus, source.threads).embed(corpus, pattern), right, None, inference)
    file = connote.write_report(
        fit,
        output,
        by=by,
        time=when,
        period=length,
        n=n,
        min_count=min_count,
        yardstick=words,
        passages=passages,
    )
    quotes = " It quotes the corpus, so share it with care." * (passages > 0)
    print(printable(f"Wrote {file}. Open it in a web browser.{quotes}"))


COMMANDS = (report,)
