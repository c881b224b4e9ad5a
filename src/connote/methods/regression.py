"""Embedding regression in one call."""

from collections.abc import Sequence

from connote.encode.encoder import Encoder
from connote.encode.replicate_encoders import as_encoder
from connote.files.columns import find_column
from connote.model.clusters import Cluster, chosen_cluster
from connote.model.fit import Fit
from connote.model.formula import RightSide
from connote.model.regression import Inference, IntervalKind
from connote.model.target import split_formula
from connote.model.uses import Uses, columns_of_uses
from connote.stats.least_squares import Vcov
from connote.stats.units import Weighting
from connote.text.corpus import Corpus, check_corpus
from connote.text.patterns import Pattern, find


def regress(
    formula: str,
    corpus: Corpus,
    alc: Encoder,
    *,
    window: int | None = None,
    cluster: Cluster = None,
    background: Corpus | None = None,
    weights: Weighting = "cluster",
    vcov: Vcov = "CR2",
    interval: IntervalKind = "inverted",
    reps: int = 999,
    conf_level: float = 0.95,
    seed: int = 0,
    full_windows: bool = False,
    keep_target: bool = False,
    transform: bool = True,
) -> Fit[Uses]:
    """Embed each use of the formula's target, and regress the vectors on its covariates.

    Args:
        formula: Such as `"immigration ~ party + gender"` or `"immigr* ~ bs(year, df=4) | speaker"`.
        corpus: The text and its metadata.
        alc: The encoder, from `fit_alc` or `read_alc`.
        window: Positions on each side that count as context; by default, the encoder's own.
        cluster: The column that groups dependent documents, "doc_id", a list of two columns, or
            False for none. Terms that vary by time are clustered by the corpus's time too.
        background: Other text with the same columns, to stand for the groups' language at large.
            It is needed if `corpus` was collected by searching for the target.
        weights: What counts equally: each whole "cluster", each "use", or each "unit" (a cluster
            at one combination of covariates).
        vcov: How noise is estimated: "CR2", or conText's "CR1".
        interval: An "inverted" z test, or the delete-one-cluster "jackknife".
        reps: Draws of the wild cluster bootstrap behind each p-value.
        conf_level: The level of the intervals.
        seed: Fixes the draws.
        full_windows, keep_target, transform: As for `ALC.embed`.

    Example:
        >>> cn.regress("energy ~ party + period", corpus, alc).tidy()
    """
    check_corpus(corpus)
    alc = as_encoder(alc)
    inference = Inference(weights, vcov, interval, reps, conf_level, seed)
    pattern, right = split_formula(formula)
    uses = alc.embed(
        corpus,
        pattern,
        window,
        cluster=cluster,
        background=background,
        full_windows=full_windows,
        keep_target=keep_target,
        transform=transform,
    )
    return Fit(uses, right, None, inference)


def check_question(
    corpus: Corpus, pattern: Pattern | None, formula: str | None, columns: Sequence[str] = ()
) -> None:
    """Raise now what would otherwise be raised only after vectors had been trained or read."""
    known = columns_of_uses(corpus)
    covariates = [find_column(column, known) for column in columns]
    if formula is not None:
        covariates += RightSide(formula, known).covariates.values()
    if pattern is not None:
        find(corpus, pattern)
    chosen_cluster(corpus, None, covariates)
