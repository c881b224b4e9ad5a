"""A whole analysis of real text, from nothing."""

from typing import Annotated

import connote
from connote.cli.options import text_option
from connote.cli.output import printable, table_text

_TARGETS = ("freedom", "government", "tax*")
_FORMULA = "party + period"
_MIN_COUNT = 30


def demo(
    output: Annotated[
        str | None,
        text_option("By default freedom-report.html, numbered if taken.", "FILE", "--output", "-o"),
    ] = None,
) -> None:
    """See a whole analysis of the State of the Union.

    It trains vectors, asks whether the parties mean different things by three words, and writes a
    report on one of them. It needs no network.

    \b
    connote demo
    connote demo -o demo.html
    """
    from connote.report.page.writing import check_name

    check_name(output)
    corpus = connote.Corpus.from_frame(connote.state_of_the_union(), cluster="president_full")
    print(
        f"{len(corpus)} State of the Union addresses by Democratic and Republican presidents, "
        f"{corpus.n_tokens:,} words.\nTraining vectors and fitting the transform...",
        flush=True,
    )
    alc = connote.fit_alc(corpus, connote.train_word2vec(corpus))
    table = connote.regress_many(_TARGETS, _FORMULA, corpus, alc, yardstick=["also"])
    print(f"\nword ~ {_FORMULA}, clustered by president_full\n")
    print(table_text(table.drop(columns=["raw", "std_error"])))
    print(
        "\nestimate is the squared distance between the groups' meanings, less what noise adds.\n"
        "The yardstick is a function word: its estimates show how far style alone moves a word.\n"
    )
    for target in _TARGETS:
        print(f"Nearest to {target}")
        nearest = alc.embed(corpus, target).by("party").neighbors(8, min_count=_MIN_COUNT)
        for party, words in nearest.groupby("party")["word"]:
            print(f"  {party}: {', '.join(words)}")

    fit = connote.regress(f"{_TARGETS[0]} ~ {_FORMULA}", corpus, alc)
    file = connote.write_report(fit, output, min_count=_MIN_COUNT)
    print(printable(f"\nWrote {file}. Open it in a web browser to explore {_TARGETS[0]!r}."))
