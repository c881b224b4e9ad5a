"""A whole analysis of real text, from nothing."""

from typing import Annotated

import connote
from connote.cli.options import text_option
from connote.cli.output import printable, table_text, wrapped

_TARGETS = ("energy", "freedom")
_FORMULA = "party + period"


def demo(
    output: Annotated[
        str | None,
        text_option("By default energy-report.html, numbered if taken.", "FILE", "--output", "-o"),
    ] = None,
) -> None:
    """See a whole analysis of the State of the Union.

    It trains vectors, asks whether two words' meanings differ by party or have changed since 1945,
    and writes a report on one of them. It needs no network.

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
    fits = [connote.regress(f"{target} ~ {_FORMULA}", corpus, alc) for target in _TARGETS]
    for fit in fits:
        table = fit.tidy().join(fit.yardstick()["percentile"])
        print(f"\n{fit.formula}, clustered by president\n")
        print(
            table_text(table[["term", "estimate", "p_value", "own", "own_p_value", "percentile"]])
        )
        print(f"\n{wrapped(fit.summary(percentiles=True).answers)}")
    print(
        "\nestimate is the squared distance between the groups' meanings, less what noise adds.\n"
        "own is what is left without the shift that all words share. From percentile 95 it is "
        f"unusual.\n\nWhat is particular to {_TARGETS[0]!r}: its nearest words, without that shift"
    )
    nearest = fits[0].uses.by("period").own().neighbors(8)
    for period, words in nearest.groupby("period")["word"]:
        print(f"  {period}: {', '.join(words)}")

    file = connote.write_report(fits[0], output, by="period")
    print(printable(f"\nWrote {file}. Open it in a web browser to explore {_TARGETS[0]!r}."))
