"""Commands that run the Turing test."""

from typing import Annotated, Literal

from typer import Argument, Option

import connote
from connote.cli.options import (
    ConfLevel,
    Seed,
    count_option,
    flag,
    given,
    split,
    text_option,
    word_option,
)
from connote.cli.output import Output, printable

HELP = (
    "Test a model against people.\n\n"
    "`tally` their associations, `build` sheets and a page for raters, then `score` the answers."
)


def tally(
    responses: Annotated[str, Argument(help="A table of cue and word, or word1, word2, ...")],
    out: Output,
    n: Annotated[int, count_option("Words to keep for each cue.", "--n", "-n")] = 10,
) -> None:
    """Rank people's associations by how many gave them.

    \b
    connote turing tally responses.csv -o human.csv
    """
    out.show(connote.tally_associations(responses, n))


def build(
    candidate: Annotated[str, Argument(help="Word vectors, or a table of word lists.")],
    baseline: Annotated[str, Argument(help="People's associations, or a second model.")],
    folder: Annotated[str, text_option("For the raters' page and sheets.", "FOLDER")],
    key: Annotated[str, text_option("For the key: a .csv outside that folder.", "FILE")],
    cues: Annotated[str | None, text_option("By default, the lists' own.", "WORDS|FILE")] = None,
    n: Annotated[int, count_option("Words from each side for a cue.", "--n", "-n")] = 10,
    sheets: Annotated[int, count_option("Different sheets; one a rater is best.")] = 20,
    per_cue: Annotated[int, count_option("Triads for each cue on a sheet.")] = 5,
    checks: Annotated[int, count_option("Attention checks on a sheet.")] = 3,
    names: Annotated[str | None, text_option("What to call the two sides.", "A,B")] = None,
    question: Annotated[str | None, text_option("What the page asks.", "TEXT")] = None,
    separator: Annotated[Literal[",", ";"], Option(help="Between the sheets' cells.")] = ",",
    seed: Seed = 0,
) -> None:
    """Write blinded sheets and a rating page, and their key apart.

    \b
    connote turing build glove.txt responses.csv --folder raters --key key.csv
    connote turing build a.vec b.vec --cues freedom,taxes --folder raters --key key.csv
    connote turing build lists.csv:glove lists.csv:human --folder raters --key key.csv
    """
    test = connote.turing_test(
        candidate,
        baseline,
        word_option(cues),
        n=n,
        sheets=sheets,
        per_cue=per_cue,
        checks=checks,
        names=None if names is None else split(names),
        seed=seed,
    )
    test.save(folder, key, separator=separator, **given(question=question))
    advice = f"Send each rater rate.html, or one sheet, from {folder}. Keep {key} to yourself."
    print(printable(f"{test}\n{advice}"))


def score(
    answers: Annotated[list[str], Argument(help="The raters' files, or their folder.")],
    key: Annotated[str, text_option("The key that `build` wrote.", "FILE")],
    out: Output,
    overlap: Annotated[
        Literal["exact", "published"], Option(help="How shared words count as ties.")
    ] = "exact",
    max_failed: Annotated[int, count_option("Attention checks that a rater may fail.")] = 0,
    raters: Annotated[bool, flag("--raters", "Show each rater's counts, not the result.")] = False,
    conf_level: ConfLevel = 0.95,
) -> None:
    """Give relative performance, by cue and overall.

    \b
    connote turing score answers/ --key key.csv
    connote turing score anna.csv bo.xlsx --key key.csv --overlap published -o result.csv
    """
    result = connote.score_turing(
        answers, key, overlap=overlap, max_failed=max_failed, conf_level=conf_level
    )
    if raters:
        out.show(result.raters)
    else:
        out.show(result.tidy(), str(result))
