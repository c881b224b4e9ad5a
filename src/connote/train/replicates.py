"""Sets of retrained models: other seeds, resamples of the documents, or other settings.

`Replicates` says how to train any member of a set. A grid has one for each setting, and period
models have one for each period. `stats.replicates` has the interval for what is read from them.
"""

import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from connote.errors import ConnoteError, check_choice, check_column, check_count, listing
from connote.runtime.parallel import thread_count
from connote.text.corpus import Corpus
from connote.train.checks import MAX_WINDOW, check_memory
from connote.train.cooccurrence import Cooccurrences
from connote.train.glove import COUNTING_OPTIONS, counts_for, train_glove
from connote.train.schedule import run_trainings
from connote.train.vocabulary import MIN_COUNT, check_trainable, choose_vocabulary, document_weights
from connote.train.weights import choose_dim
from connote.train.word2vec import train_word2vec
from connote.vectors.vectors import Vectors

Algorithm = Literal["skipgram", "cbow", "glove"]

ALGORITHMS: tuple[Algorithm, ...] = ("skipgram", "glove")
WINDOWS = (2, 6, 12)
DIMS = (50, 100, 300)
MAX_GRID_MODELS = 10_000
_SET_BY_THE_GRID = ("algorithm", "window", "dim", "seed", "threads", "start")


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

    Example:
        >>> recent = corpus.subset(year=range(2000, 2010))
        >>> models = cn.train_replicates(recent, reps=3, resample=True)
        >>> cn.stability(models, ["freedom", "taxes"])
    """
    check_count("reps", reps, maximum=1_000_000)
    if statistic is not None and not callable(statistic):
        raise ConnoteError(f"statistic is {statistic!r}, but must be a function of the vectors.")
    plan = plan_replicates(corpus, resample, algorithm, weights, start, seed, **settings)
    # Models that are kept add up; the others exist only while they train.
    at_once = 1 if client is not None else min(reps, thread_count(threads))
    _check_models_fit(plan, reps if statistic is None else at_once)
    train = partial(_train_replicate, _prepared(plan, threads), statistic)
    return run_trainings(train, range(reps), "models", threads, client)


@dataclass(frozen=True, eq=False, repr=False)
class Replicates:
    """A set of models, of which any one can be trained alone. Make one with `Replicates.plan`.

    Its attributes are the checked arguments of `train_replicates`.

    Example:
        >>> recent = corpus.subset(year=range(2000, 2010))
        >>> third = cn.Replicates.plan(recent, resample=True, epochs=5).train(2)
    """

    corpus: Corpus
    resample: bool | str
    algorithm: Algorithm
    weights: np.ndarray | None
    start: Vectors | None
    seed: int
    settings: dict[str, Any]
    _counts: Cooccurrences | None = None  # GloVe's, where every replicate can use the same

    @classmethod
    def plan(cls, corpus: Corpus, *, threads: int | None = None, **options: Any) -> "Replicates":
        """Check a set's arguments, and train nothing yet.

        Args:
            corpus: The text.
            threads: Cores for GloVe's counting; all by default.
            **options: `resample`, `algorithm`, `weights`, `start`, `seed` and the trainer's
                settings, as for `train_replicates`.
        """
        return _prepared(plan_replicates(corpus, **options), threads)

    def train(self, rep: int, *, threads: int | None = None) -> Vectors:
        """The model that `train_replicates` would give at one place in its list.

        Args:
            rep: The replicate's number, counted from 0.
            threads: Cores to use; all by default.
        """
        check_count("rep", rep, minimum=0)
        random = np.random.default_rng([self.seed, rep])
        seed = int(random.integers(1 << 31))
        options: dict[str, Any] = dict(self.settings, start=self.start, seed=seed, threads=threads)
        if self._counts is not None:
            rest = {name: value for name, value in options.items() if name not in COUNTING_OPTIONS}
            return train_glove(self._counts, **rest)
        weights = self._draw_weights(random)
        if self.algorithm == "glove":
            return train_glove(self.corpus, weights=weights, **options)
        return train_word2vec(self.corpus, algorithm=self.algorithm, weights=weights, **options)

    def __repr__(self) -> str:
        return f"<Replicates: {self.algorithm}, resample={self.resample!r}, seed={self.seed}>"

    def _draw_weights(self, random: np.random.Generator) -> np.ndarray | None:
        """A resample is a weighting: each document counts as often as its unit was drawn."""
        if self.resample is False:
            return self.weights
        units = _resampling_units(self.corpus, self.resample, self.weights)
        count = units.max() + 1
        # The spare last entry, never drawn, serves the documents in no unit.
        times = np.bincount(random.integers(count, size=count), minlength=count + 1)[units]
        return times if self.weights is None else times * self.weights


def plan_replicates(
    corpus: Corpus,
    resample: bool | str = False,
    algorithm: Algorithm = "skipgram",
    weights: Any = None,
    start: Vectors | None = None,
    seed: int = 0,
    **settings: Any,
) -> Replicates:
    """Check a set's arguments. This is quick, so many sets can be planned before any is trained."""
    check_trainable(corpus)
    check_choice("algorithm", algorithm, Algorithm)
    check_count("seed", seed, minimum=0)
    known = _settings_of(algorithm)
    if unknown := [name for name in settings if name not in known]:
        raise ConnoteError(
            f"{algorithm} has no setting {listing(unknown)}. Its settings are {listing(known, 20)}."
        )
    choose_dim(settings.get("dim"), start)
    weights = document_weights(corpus, weights)
    if resample is not False:
        _resampling_units(corpus, resample, weights)
    return Replicates(corpus, resample, algorithm, weights, start, seed, settings)


def trained_words(plan: Replicates) -> list[str]:
    """The words of a model trained without resampling."""
    min_count = plan.settings.get("min_count")
    min_count = MIN_COUNT if min_count is None else min_count
    return choose_vocabulary(plan.corpus, min_count, plan.weights, plan.start or ()).words


def _prepared(plan: Replicates, threads: int | None) -> Replicates:
    """Ready for many trainings: with the counts that they share, and no text as written to ship."""
    plan = replace(plan, corpus=plan.corpus._replace(texts=None))
    if plan.algorithm != "glove" or plan.resample is not False:
        return plan
    options = {name: plan.settings.get(name) for name in COUNTING_OPTIONS}
    options["weights"] = plan.weights
    dim = choose_dim(plan.settings.get("dim"), plan.start)
    return replace(plan, _counts=counts_for(plan.corpus, options, dim, plan.start, threads))


def _train_replicate(
    plan: Replicates, statistic: Callable[[Vectors], Any] | None, rep: int, threads: int
) -> Any:
    vectors = plan.train(rep, threads=threads)
    return vectors if statistic is None else statistic(vectors)


def _settings_of(algorithm: Algorithm) -> list[str]:
    trainer = train_glove if algorithm == "glove" else train_word2vec
    return [name for name in inspect.signature(trainer).parameters if name != "corpus"]


def _check_models_fit(plan: Replicates, models: int) -> None:
    size = max(len(trained_words(plan)), len(plan.start or ()))
    dim = choose_dim(plan.settings.get("dim"), plan.start)
    check_memory(
        8 * size * dim * models,
        f"{models:,} models of {size:,} words in {dim:,} dimensions",
        "Give a statistic, so that only its results are kept, or lower threads or dim.",
    )


def _resampling_units(
    corpus: Corpus, resample: bool | str, weights: np.ndarray | None
) -> np.ndarray:
    """For each document, the number of the unit that it is drawn with; -1 if it is never drawn."""
    usable = np.diff(corpus.offsets) > 0
    if weights is not None:
        usable &= weights > 0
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


class Setting(NamedTuple):
    """One combination in a grid. Pretrained vectors have their name in place of an algorithm."""

    algorithm: str
    window: int
    dim: int


def plan_grid(
    corpus: Corpus,
    algorithms: Iterable[Algorithm] | Algorithm,
    windows: Iterable[int] | int,
    dims: Iterable[int] | int,
    seeds: int,
    seed: int,
    training: Mapping[str, Any] | None,
) -> dict[Setting, Replicates]:
    """A set for every combination. Each algorithm takes the settings in `training` that it has."""
    check_count("seeds", seeds)
    algorithms = _levels("algorithms", algorithms, partial(check_choice, options=Algorithm))
    windows = _levels("windows", windows, partial(check_count, maximum=MAX_WINDOW))
    dims = _levels("dims", dims, check_count)
    if (count := len(algorithms) * len(windows) * len(dims) * seeds) > MAX_GRID_MODELS:
        raise ConnoteError(f"These are {count:,} models, past the limit of {MAX_GRID_MODELS:,}.")
    training = _checked_training(training, algorithms)
    grid = {}
    for algorithm in algorithms:
        own = {name: training[name] for name in _settings_of(algorithm) if name in training}
        plan = plan_replicates(corpus, algorithm=algorithm, seed=seed, **own)
        for window, dim in itertools.product(windows, dims):
            settings = plan.settings | {"window": window, "dim": dim}
            grid[Setting(algorithm, window, dim)] = replace(plan, settings=settings)
    return grid


Measure = Callable[[Setting, Iterator[Vectors], int], Any]
"""Reads a result from a setting's models, which are trained as it asks, on so many threads."""


def run_grid(
    grid: dict[Setting, Replicates], seeds: int, measure: Measure, threads: int | None, client: Any
) -> list[Any]:
    """Each setting's measure over its first `seeds` replicates, in order."""
    train = partial(_train_setting, grid, seeds, measure)
    # The jobs fill the cores, and sums split over more threads could differ in the last digit.
    with threadpool_limits(1, "blas"):
        return run_trainings(train, list(grid), "settings", threads, client)


def _train_setting(
    grid: dict[Setting, Replicates], seeds: int, measure: Measure, setting: Setting, threads: int
) -> Any:
    plan = _prepared(grid[setting], threads)
    return measure(setting, (plan.train(rep, threads=threads) for rep in range(seeds)), threads)


def _levels(name: str, values: Any, check: Callable[[str, Any], None]) -> list[Any]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    listed = list(values) if several else [values]
    if not listed:
        raise ConnoteError(f"{name} is empty. Give at least one.")
    for value in listed:
        check(f"One of the {name}", value)
    return list(dict.fromkeys(listed))


def _checked_training(training: Any, algorithms: list[Algorithm]) -> dict[str, Any]:
    if not isinstance(training, Mapping | None):
        raise ConnoteError(f'training is {training!r}, but must be a dict, as in {{"epochs": 5}}.')
    names = dict.fromkeys(name for algorithm in algorithms for name in _settings_of(algorithm))
    known = [name for name in names if name not in _SET_BY_THE_GRID]
    if unknown := [name for name in training or {} if name not in known]:
        raise ConnoteError(f"training cannot set {listing(unknown)}, only {listing(known, 20)}.")
    return dict(training or {})
