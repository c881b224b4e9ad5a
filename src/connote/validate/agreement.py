"""How far models agree with each other, and with people's associations."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_count, check_share, listing, warn
from connote.stats.replicates import mean_interval
from connote.stats.sums import row_dots
from connote.validate.associations import Lists
from connote.validate.cues import (
    Associates,
    Cues,
    choose_cues,
    common_cues,
    human_lists,
    read_associates,
    shared_words,
    typed_rows,
)
from connote.validate.word_tables import ALL
from connote.vectors.space import vocabulary_of
from connote.vectors.vectors import Vectors, check_vectors

Method = Literal["pearson", "spearman", "kendall"]
_COSINES_AT_ONCE = 1 << 24


def query_correlation(
    a: Vectors,
    b: Vectors,
    cues: Cues = 100,
    *,
    method: Method = "pearson",
    conf_level: float = 0.95,
    seed: int = 0,
) -> pd.DataFrame:
    """For each cue, correlate two models' cosines over all the words that they share.

    Args:
        a: One model.
        b: The other.
        cues: Words, or how many of the shared words to draw at random.
        method: "pearson", or by rank "spearman" or "kendall".
        conf_level: The level of the interval, between 0 and 1.
        seed: Fixes the draw of cues.

    Returns:
        Columns `cue, estimate, std_error, conf_low, conf_high, n_words`. The last row, "(all)", is
            the mean over cues, and alone has an interval.

    Example:
        >>> recent = cn.train_word2vec(corpus.subset(year=range(2000, 2010)))
        >>> cn.query_correlation(recent, vectors, ["freedom", "taxes"])
    """
    check_choice("method", method, Method)
    check_share("conf_level", conf_level)
    models = _several_models([a, b])
    words, rows = shared_words(models)
    chosen = choose_cues(cues, words, seed, vocabulary_of(a).stem)
    values = mean_correlations(models, rows, chosen, method)
    return _by_cue(chosen, values, conf_level).assign(n_words=len(words))


def neighbor_overlap(
    a: Any,
    b: Any,
    cues: Cues | None = None,
    *,
    n: int = 10,
    conf_level: float = 0.95,
    seed: int = 0,
) -> pd.DataFrame:
    """Jaccard overlap of each cue's top `n` words: those in both lists over those in either.

    Args:
        a: A model or word lists, in any form that `turing_test` takes.
        b: The same.
        cues: Words, or how many to draw. By default those of the lists, or else 100 at random.
        n: The number of words compared for each cue.
        conf_level: The level of the interval, between 0 and 1.
        seed: Fixes the draw of cues.

    Returns:
        Columns `cue, estimate, std_error, conf_low, conf_high`. The last row, "(all)", is the mean.

    Example:
        >>> cn.neighbor_overlap(vectors, {"taxes": ["money", "income", "irs"]}, n=3)
    """
    check_share("conf_level", conf_level)
    sources = [read_associates(a), read_associates(b)]
    chosen = common_cues(sources, cues, n, seed)
    return _by_cue(chosen, mean_overlaps(sources, chosen, n), conf_level)


def stability(
    models: Iterable[Vectors],
    cues: Cues = 100,
    *,
    n: int = 10,
    conf_level: float = 0.95,
    seed: int = 0,
) -> pd.DataFrame:
    """How alike several models are, as the mean over all pairs of them.

    Args:
        models: Such as `train_replicates(corpus)` gives: one setting with different seeds.
        cues: Words, or how many of the shared words to draw at random.
        n: The number of neighbours compared.
        conf_level: The level of the interval, between 0 and 1.
        seed: Fixes the draw of cues.

    Returns:
        Columns `measure, cue, estimate, std_error, conf_low, conf_high`, for "correlation" (as in
            `query_correlation`) and "overlap" (as in `neighbor_overlap`). Each ends with "(all)".

    Example:
        >>> recent = corpus.subset(year=range(2000, 2010))
        >>> cn.stability(cn.train_replicates(recent, reps=3), ["freedom", "taxes"])
    """
    check_count("n", n)
    check_share("conf_level", conf_level)
    listed = _several_models(models)
    words, rows = shared_words(listed)
    chosen = choose_cues(cues, words, seed, vocabulary_of(listed[0]).stem)
    measures = {
        "correlation": mean_correlations(listed, rows, chosen),
        "overlap": mean_overlaps([read_associates(model) for model in listed], chosen, n),
    }
    tables = {name: _by_cue(chosen, values, conf_level) for name, values in measures.items()}
    return pd.concat(tables, names=["measure"]).reset_index(level=0).reset_index(drop=True)


def log_rank_deviation(
    vectors: Vectors, associations: Any, *, conf_level: float = 0.95
) -> pd.DataFrame:
    """How far down a model ranks the words that people associate with a cue. Lower is better.

    It is the mean of ln((model's rank - people's rank)^2 + 1). The model ranks its whole
    vocabulary, the cue first, so compare only models whose vocabularies are alike in size.

    Args:
        vectors: The model.
        associations: Anything that `tally_associations` takes. Every word given is used.
        conf_level: The level of the interval, between 0 and 1.

    Returns:
        Columns `cue, estimate, std_error, conf_low, conf_high` and `coverage`, the share of
            people's words that the model has. The last row, "(all)", is the mean over cues.
    """
    check_vectors(vectors)
    check_share("conf_level", conf_level)
    lists = human_lists(associations)
    values, coverage = rank_deviations(vectors, lists)
    unscored = [cue for cue, value in zip(lists, values, strict=True) if np.isnan(value)]
    if len(unscored) == len(lists):
        raise ConnoteError(
            f"The model has none of the cues ({listing(lists, 5)}) together with any of its "
            "associates. Check that they have the same language and stemming."
        )
    if unscored:
        warn(f"No estimate for {listing(unscored)}: the model lacks the cue or all its associates.")
    return _by_cue(list(lists), values, conf_level).assign(coverage=[*coverage, coverage.mean()])


def average_models(models: Iterable[Vectors]) -> Vectors:
    """Vectors whose cosines are the means of several models' cosines, for their shared words.

    Separately trained vectors cannot be averaged, as each model has its own axes. These set the
    models' unit vectors side by side, so they have as many dimensions as all the models together.

    Args:
        models: Two or more, such as `train_replicates(corpus)` gives.
    """
    listed = _several_models(models)
    words, rows = shared_words(listed)
    scale = np.float32(len(listed) ** 0.5)
    parts = [m.matrix[at] / (m.norms[at, None] * scale) for m, at in zip(listed, rows, strict=True)]
    return Vectors(words, np.hstack(parts), info={"averaged_models": len(listed)}, copy=False)


def rank_deviations(vectors: Vectors, lists: Lists) -> tuple[np.ndarray, np.ndarray]:
    """Each cue's log rank deviation, and the share of its words that could be ranked."""
    values, coverage = np.full(len(lists), np.nan), np.zeros(len(lists))
    cue_rows = typed_rows(vectors, lists)
    words = list(lists.values())
    for batch in _batches(np.flatnonzero(cue_rows >= 0), len(vectors)):
        for at, cosines in zip(batch, cosines_with_all(vectors, cue_rows[batch]), strict=True):
            rows = typed_rows(vectors, words[at])
            human_ranks = np.flatnonzero(rows >= 0)
            if len(human_ranks):
                model_ranks = np.searchsorted(np.sort(-cosines), -cosines[rows[human_ranks]])
                values[at] = np.log1p((model_ranks - human_ranks).astype(float) ** 2).mean()
                coverage[at] = len(human_ranks) / len(rows)
    return values, coverage


def mean_overlaps(sources: Sequence[Associates], cues: Sequence[str], n: int) -> np.ndarray:
    """Each cue's Jaccard overlap, averaged over all pairs of sources."""
    tops = [list(map(set, source.top(cues, n))) for source in sources]
    overlaps = [
        [len(a & b) / max(1, len(a | b)) for a, b in zip(first, second, strict=True)]
        for first, second in combinations(tops, 2)
    ]
    return np.mean(overlaps, axis=0)


def mean_correlations(
    models: Sequence[Vectors],
    rows: Sequence[np.ndarray],
    cues: Sequence[str],
    method: Method = "pearson",
) -> np.ndarray:
    """Each cue's correlation over the shared `rows`, averaged over all pairs of models."""
    values, count = [], len(models)
    for batch in _batches(np.array(cues, object), max(map(len, models))):
        profiles = (
            cosines_with_all(model, model.rows(batch)).take(shared, axis=1)
            for model, shared in zip(models, rows, strict=True)
        )
        if method == "kendall":
            from scipy.stats import kendalltau

            values.append([kendalltau(a, b).statistic for a, b in zip(*profiles, strict=True)])
            continue
        if method == "spearman":
            from scipy.stats import rankdata

            profiles = (rankdata(profile, axis=1) for profile in profiles)
        # The square of a sum of unit vectors holds every pair's product, so no pair is formed.
        total: Any = sum(map(standardized, profiles))
        values.append((row_dots(total, total) - count) / (count * (count - 1)))
    return np.concatenate(values).clip(-1, 1)


def cosines_with_all(vectors: Vectors, rows: np.ndarray, n: int | None = None) -> np.ndarray:
    """These rows by all words, or the first `n`. A zero vector gets -2, and so comes last."""
    norms = vectors.norms[:n]
    products = (vectors.matrix[rows] / vectors.norms[rows, None]) @ vectors.matrix[:n].T
    products /= np.where(norms > 0, norms, 1)
    products[:, norms == 0] = -2
    return products


def standardized(profiles: np.ndarray) -> np.ndarray:
    """Rows with mean 0 and length 1, whose dot products are correlations."""
    centred = profiles - profiles.mean(axis=1, dtype=np.float64, keepdims=True)
    with np.errstate(invalid="ignore"):
        centred /= np.sqrt(row_dots(centred, centred))[:, None]
    return centred


def _batches(items: np.ndarray, n_words: int) -> list[np.ndarray]:
    size = max(1, _COSINES_AT_ONCE // n_words)
    return [items[start : start + size] for start in range(0, len(items), size)]


def _several_models(models: Any) -> list[Vectors]:
    is_list = isinstance(models, Iterable) and not isinstance(models, Vectors)
    listed = list(models) if is_list else []
    if len(listed) < 2:
        raise ConnoteError(
            "A list of two or more models was needed. Get one from train_replicates(corpus)."
        )
    for model in listed:
        check_vectors(model)
    return listed


def _by_cue(cues: Sequence[str], values: np.ndarray, conf_level: float) -> pd.DataFrame:
    """One row a cue, then their mean with an interval that treats the cues as a sample."""
    overall = {"cue": ALL, **mean_interval(values, conf_level)._asdict()}
    each = pd.DataFrame({"cue": cues, "estimate": values})
    return pd.concat([each, pd.DataFrame([overall])], ignore_index=True)
