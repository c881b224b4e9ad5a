"""The words whose meaning changed most."""

from typing import Any

import numpy as np
import pandas as pd

from connote.encode.encoder import Encoder
from connote.encode.replicate_encoders import as_encoder
from connote.errors import ConnoteError, check_count
from connote.files.columns import find_column
from connote.methods.change.words import telling_words
from connote.methods.scan import scan
from connote.model.clusters import Cluster, chosen_cluster
from connote.model.periods import Period, Periods
from connote.text.corpus import Corpus, check_corpus
from connote.text.metadata import time_column
from connote.text.patterns import Verbatim


def changed_words(
    corpus: Corpus,
    alc: Encoder,
    time: str | None = None,
    *,
    period: Period = None,
    at: Any = None,
    describe: int = 30,
    cluster: Cluster = None,
    dayfirst: bool | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Rank the vocabulary by each word's own move between an earlier and a later time.

    Args:
        corpus, alc: As for `regress`.
        time: The column of years or dates; by default the corpus's. It is the second cluster,
            unless the corpus has `time=False`.
        period, dayfirst: As for `trend`. With edges, documents outside them are left out.
        at: The later time starts with the period that holds this year, number or date. By default
            it is the period that divides the text most evenly.
        describe: How many of the leading words get `words_before` and `words_after`.
        cluster: The column that groups dependent documents, if not the corpus's own.
        **options: Passed to `scan`: `words`, `n_words`, `min_count`, `window` and so on.

    Returns:
        `scan`'s table, with `own`, its `percentile` and the total `estimate`. It adds the first
        later `period`, and the neighbours that tell the two times apart, less the shared shift.

    Example:
        >>> cn.changed_words(corpus, alc, "year", at=1945, n_words=100, describe=3).head(3)
    """
    check_corpus(corpus)
    alc = as_encoder(alc)
    check_count("describe", describe, minimum=0)
    time = required_time(corpus) if time is None else time
    if corpus.time is not False:
        corpus = corpus._replace(time=find_column(time, corpus.meta.columns))
    periods = Periods.of_documents(corpus.meta, time, period, dayfirst)
    codes = periods.codes
    tokens = np.bincount(codes + 1, np.diff(corpus.offsets), len(periods) + 1)[1:].cumsum()
    first = 1 + np.abs(2 * tokens[:-1] - tokens[-1]).argmin() if at is None else periods.locate(at)
    if first == 0 or not 0 < tokens[first - 1] < tokens[-1]:
        raise ConnoteError(
            f"All the text lies on one side of the start of {periods.labels[first]}, so there is "
            "nothing to compare. Choose another time with at=."
        )
    cluster = chosen_cluster(corpus, cluster)
    side = "side" + "_" * max(len(str(name)) for name in corpus.meta)  # unlike any column's name
    dated = corpus._replace(meta=corpus.meta.assign(**{side: (codes >= first).astype(int)}))
    dated = dated if (codes >= 0).all() else dated.subset(codes >= 0)
    table = scan(side, dated, alc, cluster=cluster, **options)

    words = [("", "")] * len(table)
    for row, word in table["word"][:describe][table["p_value"].notna()].items():
        uses = alc.embed(dated, Verbatim(word), options.get("window"), cluster=cluster)
        sides = uses.by(side)
        words[row] = telling_words(sides if np.isnan(table["own"][row]) else sides.own())
    table.insert(1, "period", periods.starts[first])
    return table.join(pd.DataFrame(words, columns=["words_before", "words_after"]))


def required_time(corpus: Corpus) -> str:
    if (time := time_column(corpus.time, corpus.meta)) is None:
        raise ConnoteError("Name the column of years or dates with time= (--time in the command).")
    return time
