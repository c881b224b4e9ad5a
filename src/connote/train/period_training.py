"""A model for each period, by Rodman's (2020) four designs, with bootstrap replicates."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
import psutil

from connote.errors import ConnoteError, check_choice, check_count, check_share, warn
from connote.files.columns import find_column
from connote.model.clusters import Cluster, chosen_cluster
from connote.model.periods import Period, Periods
from connote.text.corpus import Corpus, check_corpus
from connote.train.checks import naming_errors
from connote.train.period_models import SHARING_COORDINATES, Chain, PeriodModels, aligned_chain
from connote.train.placebos import shuffled_periods
from connote.train.replicates import Replicates, plan_replicates
from connote.train.schedule import run_trainings
from connote.train.vocabulary import MIN_COUNT
from connote.train.weights import choose_dim
from connote.vectors.vectors import Vectors
from connote.words.lookup import Vocabulary, Words

Design = Literal["chronological", "naive", "overlapping", "aligned"]
_Plans = dict[str, Replicates | None]  # by each period's label; None where there is no text
_INDEX_BYTES_A_WORD = 100
_MAX_BASELINE_GAP = 0.2
_MOST_PLACEBOS = 10  # more would narrow the intervals of drift by under a fifth


def train_periods(
    corpus: Corpus,
    time: str,
    *,
    period: Period = None,
    design: Design = "chronological",
    reps: int = 20,
    keep: Words | None = None,
    overlap: float = 0.1,
    cluster: Cluster = None,
    dayfirst: bool | None = None,
    start: Vectors | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Any = None,
    **settings: Any,
) -> PeriodModels:
    """Train a model for each period, and again on resamples of its documents.

    Args:
        corpus: The text.
        time: The column of years, numbers or dates.
        period: A unit such as "decade" or "month", a width, or a list of edges, as for `trend`.
        design: "chronological" trains on all the text, and then on each period in turn, continuing
            from the last. "naive" trains each period alone. "overlapping" adds the nearest
            documents of the periods on either side. "aligned" trains each alone, and rotates it
            onto the one before.
        reps: Bootstrap replicates of the whole sequence of models; 0 gives no intervals. Up to 10
            more are trained with the periods shuffled, as the yardstick for `drift`.
        keep: The only words whose vectors the replicates keep, to save memory: any word list.
        overlap: The share of each neighbouring period's documents that "overlapping" adds.
        cluster: The column whose groups of documents are resampled, if not the corpus's own; False
            resamples single documents.
        dayfirst: Whether dates such as 01/02/2020 have the day first, where that is unclear.
        start: Vectors to start from. "chronological" then skips training on all the text.
        seed: Fixes every model and resample, at any number of threads.
        threads: Cores to use; all by default.
        client: A `distributed.Client`, to train on its workers instead.
        **settings: `algorithm`, and the settings of `train_word2vec` or `train_glove`.

    Example:
        >>> recent = corpus.subset(year=range(1990, 2010))
        >>> models = cn.train_periods(recent, "year", period="decade", reps=3, epochs=3)
        >>> models.similarity("security", ["social", "homeland"])
    """
    check_corpus(corpus)
    check_choice("design", design, Design)
    check_count("reps", reps, minimum=0, maximum=100_000)
    check_count("seed", seed, minimum=0)
    check_share("overlap", overlap)
    if reps == 1:
        raise ConnoteError("reps is 1, but an interval needs 2 or more. Give 0 for no intervals.")
    if "resample" in settings or not isinstance(settings.get("weights", ""), str):
        raise ConnoteError("Name what is resampled with cluster=, and give weights= as a column.")
    if design == "chronological" and settings.get("algorithm") == "glove":
        raise ConnoteError(
            "GloVe ignores pairs of words that never meet, so a chronological model would keep "
            'associations that have ended. Use design="aligned", or word2vec.'
        )
    periods = Periods.of_documents(corpus.meta, time, period, dayfirst)
    rows = _documents(periods, overlap if design == "overlapping" else 0)
    parts = _parts(corpus, rows)
    resample = _resampled(corpus, cluster) if reps else False
    vocabulary = Vocabulary(corpus.index, stem=corpus._tokenizer.stem)
    kept = None if keep is None else vocabulary.known(keep)
    plans = _plans(periods.labels, parts, resample, np.random.default_rng(seed), settings)
    n_placebos = min(reps, _MOST_PLACEBOS) if design in SHARING_COORDINATES else 0
    _check_replicates_fit(parts, design, reps + n_placebos, kept, start, settings)

    if design == "chronological" and start is None:
        start = plan_replicates(corpus, seed=seed, **settings).train(0, threads=threads)
    bare = corpus._replace(texts=None)
    shuffle = partial(_placebo_plans, bare, periods.labels, rows, resample, seed, settings)
    train = partial(_train_chain, plans, shuffle, reps, design, start, kept)
    models, *others = run_trainings(train, range(1 + reps + n_placebos), "chains", threads, client)
    counts = [_word_counts(part) for part in parts]
    trained = PeriodModels(periods, design, models, others[:reps], counts, kept, others[reps:])
    _check_comparable(trained.periods)
    return trained


def _parts(corpus: Corpus, rows: list[np.ndarray]) -> list[Corpus | None]:
    return [corpus.take(own) if len(own) else None for own in rows]


def _plans(
    labels: list[str],
    parts: list[Corpus | None],
    resample: bool | str,
    random: np.random.Generator,
    settings: dict[str, Any],
) -> _Plans:
    seeds = random.integers(1 << 31, size=len(parts)).tolist()
    plans: _Plans = dict.fromkeys(labels)
    for label, part, seed in zip(labels, parts, seeds, strict=True):
        if part is not None:
            with naming_errors(f"In the period {label}"):
                plans[label] = plan_replicates(part, resample, seed=seed, **settings)
    return plans


def _placebo_plans(
    corpus: Corpus,
    labels: list[str],
    rows: list[np.ndarray],
    resample: bool | str,
    seed: int,
    settings: dict[str, Any],
    number: int,
) -> _Plans:
    random = np.random.default_rng([seed, number])
    parts = _parts(corpus, shuffled_periods(corpus, rows, resample, random))
    return _plans(labels, parts, False, random, settings)


def _train_chain(
    plans: _Plans,
    shuffle: Callable[[int], _Plans],
    reps: int,
    design: Design,
    start: Vectors | None,
    kept: list[str] | None,
    rep: int,
    threads: int,
) -> Chain:
    """One replicate of every period. Number 0 is not resampled, and keeps all its words.

    Those past `reps` are placebos.
    """
    if rep > reps:
        plans = shuffle(rep - reps)
    models = _train_in_turn(plans, design, start, rep, threads)
    if design == "aligned":
        models = aligned_chain(models, list(plans))
    if rep == 0 or kept is None:
        return list(models)
    return [_only(model, kept) if model else None for model in models]


def _train_in_turn(
    plans: _Plans, design: Design, start: Vectors | None, rep: int, threads: int
) -> Iterator[Vectors | None]:
    """A chronological replicate continues from its own last model, with all its resamples."""
    for label, plan in plans.items():
        if plan is None:
            yield None
            continue
        plan = replace(plan, start=start, resample=plan.resample if rep else False)
        with naming_errors(f"In the period {label}"):
            model = plan.train(rep, threads=threads)
        if design == "chronological":
            start = model
        # A word that this period never uses has only an older vector, which would mislead.
        trained = len(model) - (model.info["start"] or {}).get("untrained_words", 0)
        yield Vectors(model.words[:trained], model.matrix[:trained], info=model.info)


def _check_replicates_fit(
    parts: list[Corpus | None],
    design: Design,
    reps: int,
    kept: list[str] | None,
    start: Vectors | None,
    settings: dict[str, Any],
) -> None:
    min_count = settings.get("min_count", MIN_COUNT)
    check_count("min_count", min_count, minimum=0)
    least = 1 if design == "chronological" else max(min_count, 1)
    sizes = [np.sum(part.counts >= least) for part in parts if part is not None]
    n_words = int(sum(sizes)) if kept is None else len(kept) * len(sizes)
    size = reps * n_words * (4 * choose_dim(settings.get("dim"), start) + _INDEX_BYTES_A_WORD)
    if size > psutil.virtual_memory().total / 2:
        raise ConnoteError(
            f"{reps:,} replicates of these models would take {size / 1e9:,.1f} GB, over half "
            "this machine's memory. Name the words that you will ask about with keep=[...]."
        )


def _check_comparable(periods: pd.DataFrame) -> None:
    low, high = periods.loc[periods["baseline"].idxmin()], periods.loc[periods["baseline"].idxmax()]
    if high["baseline"] - low["baseline"] > _MAX_BASELINE_GAP:
        warn(
            f"Two random words have a cosine of {high['baseline']:.2f} in {high['label']} but "
            f"{low['baseline']:.2f} in {low['label']}, so series will partly track how much text "
            "each period has. Use periods of more equal size, more epochs, or trend()."
        )


def _only(model: Vectors, words: list[str]) -> Vectors | None:
    known = [word for word in words if word in model]
    return model.subset(known) if known else None


def _documents(periods: Periods, overlap: float) -> list[np.ndarray]:
    """Each period's documents in order of time, with a share of its neighbours' on each side."""
    codes, times = periods.codes, periods.times.to_numpy()
    dated = np.flatnonzero(codes >= 0)
    order = dated[np.argsort(times[dated], kind="stable")]
    sizes = np.bincount(codes[dated], minlength=len(periods))
    ends = np.cumsum(sizes)
    lent = np.ceil(np.round(sizes * overlap, 9)).astype(int)
    from_before, from_after = np.append(0, lent[:-1]), np.append(lent[1:], 0)
    spans = zip(sizes, ends - sizes - from_before, ends + from_after, strict=True)
    return [order[first:stop] if size else order[:0] for size, first, stop in spans]


def _resampled(corpus: Corpus, cluster: Cluster) -> bool | str:
    cluster = chosen_cluster(corpus, cluster)
    return True if cluster is False else find_column(cluster, corpus.meta)


def _word_counts(part: Corpus | None) -> pd.Series:
    if part is None:
        return pd.Series(dtype=int)
    used = np.flatnonzero(part.counts)
    return pd.Series(part.counts[used], [part.words[word] for word in used.tolist()])
