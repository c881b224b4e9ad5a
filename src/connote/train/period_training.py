"""A model for each period, by Rodman's (2020) four designs, with bootstrap replicates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import psutil

from connote.errors import ConnoteError, check_choice, check_count, check_share, warn
from connote.files.columns import find_column
from connote.model.clusters import Cluster, chosen_cluster
from connote.model.periods import Period, Periods
from connote.runtime.progress import progress
from connote.text.corpus import Corpus, check_corpus
from connote.train.period_models import Chain, PeriodModels, aligned_chain, naming_period
from connote.train.replicates import Replicates, run_trainings
from connote.train.vocabulary import MIN_COUNT
from connote.train.weights import choose_dim
from connote.vectors.vectors import Vectors
from connote.words.lookup import Words, report_unknown, word_list

Design = Literal["chronological", "naive", "overlapping", "aligned"]
_INDEX_BYTES_A_WORD = 100
_MAX_BASELINE_GAP = 0.2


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
        time, period, dayfirst: As for `trend`.
        design: "chronological" trains on all the text, and then on each period in turn, continuing
            from the last. "naive" trains each period alone. "overlapping" adds the nearest
            documents of the periods on either side. "aligned" trains each alone, and rotates it
            onto the one before.
        reps: Bootstrap replicates of the whole sequence of models; 0 gives no intervals.
        keep: The only words whose vectors the replicates keep, to save memory.
        overlap: The share of each neighbouring period's documents that "overlapping" adds.
        cluster: The column whose groups of documents are resampled, if not the corpus's own.
        start: Vectors to start from. "chronological" then skips training on all the text.
        seed: Fixes every model and resample, at any number of threads.
        threads: Cores to use; all by default.
        client: A `distributed.Client`, to train on its workers instead.
        **settings: `algorithm`, and the settings of `train_word2vec` or `train_glove`.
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
    parts = [corpus.take(own) if len(own) else None for own in rows]
    resample = _resampled(corpus, cluster) if reps else False
    kept = None if keep is None else _kept_words(corpus, keep)
    chains = _Chains(parts, periods.labels, design, resample, kept, start, seed, settings)
    chains.check(reps)

    if design == "chronological" and start is None:
        whole = Replicates.plan(corpus, seed=seed, threads=threads, **settings)
        chains = replace(chains, start=whole.train(0, threads=threads))
    runs = run_trainings(_train_chain, range(reps + 1), chains, threads=threads, client=client)
    models, *replicates = progress(runs, label="Training periods", total=reps + 1, unit="chains")
    counts = [_word_counts(part) for part in parts]
    trained = PeriodModels(periods, design, models, replicates, counts, kept)
    _check_comparable(trained.periods)
    return trained


@dataclass(frozen=True)
class _Chains:
    """All that a worker needs to train one sequence of models. Number 0 is not resampled."""

    parts: list[Corpus | None]
    labels: list[str]
    design: Design
    resample: bool | str
    keep: list[str] | None
    start: Vectors | None
    seed: int
    settings: dict[str, Any]

    def check(self, reps: int) -> None:
        """Refuse now what would otherwise fail after much training."""
        n_words, least = 0, self.settings.get("min_count", MIN_COUNT)
        check_count("min_count", least, minimum=0)
        for label, part in zip(self.labels, self.parts, strict=True):
            if part is not None and reps:
                with naming_period(label):
                    Replicates.plan(part, resample=self.resample, **self.settings)
                trained = part.counts >= (1 if self.design == "chronological" else max(least, 1))
                n_words += int(trained.sum()) if self.keep is None else len(self.keep)
        dim = choose_dim(self.settings.get("dim"), self.start)
        size = reps * n_words * (4 * dim + _INDEX_BYTES_A_WORD)
        if size > psutil.virtual_memory().total / 2:
            raise ConnoteError(
                f"{reps:,} replicates of these models would take {size / 1e9:,.1f} GB, over half "
                "this machine's memory. Name the words that you will ask about with keep=[...]."
            )

    def models(self, rep: int, threads: int | None) -> Iterator[Vectors | None]:
        """Each replicate continues from its own last model, so it carries all its resamples."""
        start, resample = self.start, self.resample if rep else False
        seeds = np.random.default_rng(self.seed).integers(1 << 31, size=len(self.parts)).tolist()
        for label, part, seed in zip(self.labels, self.parts, seeds, strict=True):
            if part is None:
                yield None
                continue
            with naming_period(label):
                plan = Replicates.plan(
                    part,
                    resample=resample,
                    start=start,
                    seed=seed,
                    threads=threads,
                    **self.settings,
                )
                model = plan.train(rep, threads=threads)
            if self.design == "chronological":
                start = model
            # A word that this period never uses has only an older vector, which would mislead.
            trained = len(model) - (model.info["start"] or {}).get("untrained_words", 0)
            yield Vectors(model.words[:trained], model.matrix[:trained], info=model.info)


def _train_chain(rep: int, chains: _Chains, threads: int | None) -> Chain:
    models = chains.models(rep, threads)
    if chains.design == "aligned":
        models = aligned_chain(models, chains.labels)
    if rep == 0 or chains.keep is None:
        return list(models)
    return [model and _only(model, chains.keep) for model in models]


def _check_comparable(periods: pd.DataFrame) -> None:
    low, high = (periods.loc[row] for row in periods["baseline"].agg(["idxmin", "idxmax"]))
    if high["baseline"] - low["baseline"] > _MAX_BASELINE_GAP:
        warn(
            f"Two random words have a cosine of {high['baseline']:.2f} in {high['label']} but "
            f"{low['baseline']:.2f} in {low['label']}, so series will partly track how much text "
            "each period has. Use periods of more equal size, more epochs, or trend()."
        )


def _kept_words(corpus: Corpus, keep: Words) -> list[str]:
    given = word_list(keep, corpus.index, "keep")
    words = [w if w in corpus.index else corpus.normalize(w.lower()) for w in given]
    report_unknown([w for w in words if w not in corpus.index], len(words), corpus.words, "words")
    return words


def _only(model: Vectors, words: list[str]) -> Vectors | None:
    known = [word for word in words if word in model]
    return model.subset(known) if known else None


def _documents(periods: Periods, overlap: float) -> list[np.ndarray]:
    """Each period's documents in order of time, with a share of its neighbours' on each side."""
    codes, times = periods.codes, periods.times.to_numpy()
    dated = np.flatnonzero(codes >= 0)
    order = dated[np.argsort(times[dated], kind="stable")]
    sizes = np.bincount(codes[dated], minlength=len(periods))
    ends, lent = np.cumsum(sizes), np.pad(np.ceil(np.round(sizes * overlap, 9)).astype(int), 1)
    spans = zip(sizes, ends - sizes - lent[:-2], ends + lent[2:], strict=True)
    return [order[first:stop] if size else order[:0] for size, first, stop in spans]


def _resampled(corpus: Corpus, cluster: Cluster) -> bool | str:
    cluster = chosen_cluster(corpus, cluster)
    return True if cluster is False else find_column(cluster, corpus.meta)


def _word_counts(part: Corpus | None) -> pd.Series:
    if part is None:
        return pd.Series(dtype=int)
    used = np.flatnonzero(part.counts)
    return pd.Series(part.counts[used], [part.words[word] for word in used.tolist()])
