"""A whole analysis of real text, from nothing."""

import connote
from connote.cli.output import table_text

_TARGETS = ("freedom", "government", "tax*")
_FORMULA = "party + period"


def demo() -> None:
    """Ask whether the parties mean different things, in the State of the Union addresses.

    It trains vectors, fits the transform and regresses three words. It needs no network.
    """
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
        nearest = alc.embed(corpus, target).by("party").neighbors(8, min_count=30)
        for party, words in nearest.groupby("party")["word"]:
            print(f"  {party}: {', '.join(words)}")
