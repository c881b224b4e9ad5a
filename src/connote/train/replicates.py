"""Many models from one corpus: different seeds, or resamples of its documents."""

import inspect
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from connote.errors import ConnoteError, check_choice, check_column, check_count, listing
from connote.runtime.parallel import run_jobs, thread_count
from connote.runtime.progress import progress
from connote.text.corpus import Corpus
from connote.train.checks import check_memory
from connote.train.cooccurrence import Cooccurrences
from connote.train.glove import COUNTING_OPTIONS, counts_for, train_glove
from connote.train.schedule import abandoned
from connote.train.vocabulary import MIN_COUNT, check_trainable, choose_vocabulary, document_weights
from connote.train.weights import choose_dim
from connote.train.word2vec import train_word2vec
from connote.vectors.vectors import Vectors

Algorithm = Literal["skipgram", "cbow", "glove"]


def train_replicates(
    corpus: Corpus,
    *,
    reps: int = 10,
    resample: bool | str = False,
    statistic: Callable[[Vectors], Any] | None = None,
    algorithm: Algorithm = "skipgram",
    weights: Any = None,
    start: Vectors | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Any = None,
    **settings: Any,
) -> list[Any]:
    """Train many models, one on each core at a time.

    Replicate i depends only on `seed` and i, not on `reps`, `threads` or `client`.

    Args:
        corpus: The text.
        reps: The number of models.
        resample: False varies only the seed. True also draws documents with replacement, and a
            column's name draws whole groups of documents, such as speakers.
        statistic: Applied to each model as soon as it is made, so that only its result is kept.
            A word can be missing from a resample's model.
        algorithm: "skipgram", "cbow" or "glove".
        weights: How many times each document counts. Documents of weight 0 are never drawn.
        start: Vectors that every replicate continues from.
        seed: Fixes every replicate's seed and resample.
        threads: Cores to use; all by default.
        client: A `distributed.Client`, to train on its workers instead.
        **settings: Passed to `train_word2vec` or `train_glove`.

    Returns:
        Each replicate's statistic, or without one its `Vectors`.
    """
    check_count("reps", reps, maximum=1_000_000)
    if statistic is not None and not callable(statistic):
        raise ConnoteError(f"statistic is {statistic!r}, but must be a function of the vectors.")
    design = Replicates.plan(
        corpus,
        resample=resample,
        algorithm=algorithm,
        weights=weights,
        start=start,
        seed=seed,
        threads=threads,
        **settings,
    )
    # Models that are kept add up; the others exist only while they train.
    at_once = 1 if client is not None else min(reps, thread_count(threads))
    _check_models_fit(corpus, design, reps if statistic is None else at_once)
    results = design.run(range(reps), statistic, threads=threads, client=client)
    return list(progress(results, label="Replicates", total=reps, unit="models"))


@dataclass(frozen=True)
class Replicates:
    """A checked design, from which any one replicate can be trained.

    Attributes:
        source: The corpus, or its counts where GloVe can use the same ones every time.
        units: For each document, the number of the unit that is resampled, or -1 for none.
    """

    source: Corpus | Cooccurrences
    algorithm: Algorithm
    units: np.ndarray | None
    weights: np.ndarray | None
    start: Vectors | None
    seed: int
    settings: dict[str, Any]

    @classmethod
    def plan(
        cls,
        corpus: Corpus,
        *,
        resample: bool | str = False,
        algorithm: Algorithm = "skipgram",
        weights: Any = None,
        start: Vectors | None = None,
        seed: int = 0,
        threads: int | None = None,
        **settings: Any,
    ) -> "Replicates":
        """Takes the arguments of `train_replicates`."""
        check_trainable(corpus)
        check_choice("algorithm", algorithm, Algorithm)
        check_count("seed", seed, minimum=0)
        _check_settings(algorithm, settings)
        dim, weights = choose_dim(settings.get("dim"), start), document_weights(corpus, weights)
        units = _units(corpus, resample, weights)
        if algorithm != "glove" or units is not None:
            corpus = corpus._replace(texts=None)  # which would otherwise travel to every worker
            return cls(corpus, algorithm, units, weights, start, seed, settings)
        options = {name: settings.pop(name, None) for name in COUNTING_OPTIONS}
        counts = counts_for(corpus, options | {"weights": weights}, dim, start, threads)
        return cls(counts, algorithm, None, None, start, seed, settings)

    def train(self, rep: int, *, threads: int | None = None) -> Vectors:
        """The model of replicate number `rep`, counted from 0."""
        random = np.random.default_rng([self.seed, rep])
        options: dict[str, Any] = dict(self.settings, start=self.start, threads=threads)
        options.update(seed=int(random.integers(1 << 31)), weights=self._draw_weights(random))
        if self.algorithm == "glove":
            return train_glove(self.source, **options)
        assert isinstance(self.source, Corpus)
        return train_word2vec(self.source, algorithm=self.algorithm, **options)

    def run(
        self,
        reps: range,
        statistic: Callable[[Vectors], Any] | None = None,
        *,
        threads: int | None = None,
        client: Any = None,
    ) -> Iterator[Any]:
        """Each replicate's statistic or model, in order, with few of them in memory at once."""
        return run_trainings(_replicate, reps, self, statistic, threads=threads, client=client)

    def _draw_weights(self, random: np.random.Generator) -> np.ndarray | None:
        if self.units is None:
            return self.weights
        count = self.units.max() + 1
        times = np.bincount(random.integers(count, size=count), minlength=count + 1)[self.units]
        return times if self.weights is None else times * self.weights


def _replicate(
    rep: int, design: Replicates, statistic: Callable[[Vectors], Any] | None, threads: int
) -> Any:
    vectors = design.train(rep, threads=threads)
    return vectors if statistic is None else statistic(vectors)


def run_trainings(
    function: Callable[..., Any],
    jobs: Sequence[Any],
    *shared: Any,
    threads: int | None = None,
    client: Any = None,
) -> Iterator[Any]:
    """Yield `function(job, *shared, its_threads)` for each job, in order.

    The jobs share the cores and show no progress bars of their own, and Ctrl-C stops their models.
    """
    if client is not None:
        yield from run_jobs(_watched, jobs, function, shared, None, 1, client=client)
        return
    cores, stop = thread_count(threads), threading.Event()
    each = max(1, cores // max(1, len(jobs)))
    results = run_jobs(_watched, jobs, function, shared, stop, each, threads=cores)
    # This thread only waits, so that on Ctrl-C it is free to call off the models under way.
    with ThreadPoolExecutor(1) as runner:
        try:
            for _ in jobs:
                yield runner.submit(next, results).result()
        finally:
            stop.set()


def _watched(
    job: Any,
    function: Callable[..., Any],
    shared: tuple[Any, ...],
    stop: threading.Event | None,
    threads: int,
) -> Any:
    token = abandoned.set(stop or threading.Event())
    try:
        return function(job, *shared, threads)
    finally:
        abandoned.reset(token)


def _check_models_fit(corpus: Corpus, design: Replicates, models: int) -> None:
    if isinstance(design.source, Cooccurrences):
        words = design.source.words
    else:
        min_count = design.settings.get("min_count")
        min_count = MIN_COUNT if min_count is None else min_count
        words = choose_vocabulary(corpus, min_count, design.weights, design.start or ()).words
    size = max(len(words), len(design.start or ()))
    dim = choose_dim(design.settings.get("dim"), design.start)
    check_memory(
        8 * size * dim * models,
        f"{models:,} models of {size:,} words in {dim:,} dimensions",
        "Give a statistic, so that only its results are kept, or lower threads or dim.",
    )


def _check_settings(algorithm: Algorithm, settings: dict[str, Any]) -> None:
    trainer = train_glove if algorithm == "glove" else train_word2vec
    known = list(inspect.signature(trainer).parameters)[1:]
    if unknown := [name for name in settings if name not in known]:
        raise ConnoteError(
            f"{algorithm} has no setting {listing(unknown)}. Its settings are {listing(known, 20)}."
        )


def _units(corpus: Corpus, resample: bool | str, weights: np.ndarray | None) -> np.ndarray | None:
    if resample is False:
        return None
    usable = np.diff(corpus.offsets) * (1 if weights is None else weights) > 0
    units = np.full(len(corpus), -1)
    if resample is True:
        units[usable] = np.arange(usable.sum())
    else:
        check_column(resample, corpus.meta.columns)
        units[usable] = corpus.meta[resample][usable].factorize()[0]
        if missing := (units[usable] < 0).sum():
            raise ConnoteError(
                f"{resample!r} is missing for {missing:,} documents, so they cannot be resampled "
                "with a group. Fill it in, or leave those documents out."
            )
    if units.max() < 1:
        raise ConnoteError(
            "Resampling needs two or more documents or groups, but there is only one. Split the "
            "text into more documents, or use resample=False."
        )
    return units
