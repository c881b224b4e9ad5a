"""Training a set of replicate encoders."""

from functools import partial
from typing import Any

from connote.encode.fitting import fit_alc
from connote.encode.replicate_encoders import MAX_REPLICATES, ReplicateEncoders
from connote.errors import check_count
from connote.text.corpus import Corpus
from connote.train.replicates import train_replicates


def train_encoders(
    corpus: Corpus, reps: int = 5, window: int = 6, **options: Any
) -> ReplicateEncoders:
    """Train vectors and fit their transform several times, each from another seed.

    Use the result in place of one `ALC`, and intervals cover the chance in training too.

    Args:
        corpus: The text.
        reps: The number of encoders, from 2 to 100. Analyses take about that many times as long.
        window: Positions on each side that count as context, as for `fit_alc`.
        **options: As for `train_replicates`, such as `algorithm`, `dim`, `seed` and `threads`.

    Example:
        >>> recent = corpus.subset(period="since 1945")
        >>> encoders = cn.train_encoders(recent, reps=2, dim=20, epochs=2)
        >>> cn.regress("energy ~ party", recent, encoders).tidy()
    """
    check_count("reps", reps, minimum=2, maximum=MAX_REPLICATES)
    fit = partial(fit_alc, corpus, window=window, threads=options.get("threads"))
    return ReplicateEncoders(map(fit, train_replicates(corpus, reps=reps, **options)))
