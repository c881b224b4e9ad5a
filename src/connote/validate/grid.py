"""Every combination of algorithm, window and dimensions, trained on one corpus."""

import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from connote.errors import ConnoteError, check_choice, check_count, listing
from connote.runtime.progress import progress
from connote.text.corpus import Corpus
from connote.train.checks import MAX_WINDOW
from connote.train.glove import train_glove
from connote.train.replicates import Algorithm, Replicates, run_trainings
from connote.train.vocabulary import check_corpus
from connote.train.word2vec import train_word2vec
from connote.vectors.vectors import Vectors

ALGORITHMS: tuple[Algorithm, ...] = ("skipgram", "glove")
WINDOWS = (2, 6, 12)
DIMS = (50, 100, 300)
MAX_MODELS = 10_000
_SET_BY_THE_GRID = ("corpus", "algorithm", "window", "dim", "seed", "threads", "start")


class Setting(NamedTuple):
    algorithm: Any
    window: int
    dim: int


@dataclass(frozen=True)
class Grid:
    """Checked settings, each to be trained from `seeds` different starts."""

    corpus: Corpus
    settings: list[Setting]
    seeds: int
    seed: int
    training: dict[str, Any]

    @classmethod
    def plan(
        cls,
        corpus: Corpus,
        algorithms: Iterable[Algorithm] | Algorithm,
        windows: Iterable[int] | int,
        dims: Iterable[int] | int,
        seeds: int,
        seed: int,
        training: Mapping[str, Any] | None,
    ) -> "Grid":
        check_corpus(corpus)
        check_count("seeds", seeds)
        check_count("seed", seed, minimum=0)
        levels = [
            _levels("algorithms", algorithms, lambda name, one: check_choice(name, one, Algorithm)),
            _levels("windows", windows, lambda name, one: check_count(name, one, 1, MAX_WINDOW)),
            _levels("dims", dims, check_count),
        ]
        if (count := len(levels[0]) * len(levels[1]) * len(levels[2]) * seeds) > MAX_MODELS:
            raise ConnoteError(f"These are {count:,} models, past the limit of {MAX_MODELS:,}.")
        settings = list(itertools.starmap(Setting, itertools.product(*levels)))
        return cls(corpus, settings, seeds, seed, _checked_training(training, levels[0]))

    def models(self, setting: Setting, threads: int) -> Iterator[Vectors]:
        """What `train_replicates` gives for this setting, one at a time."""
        known = _options_of(setting.algorithm)
        options = {name: value for name, value in self.training.items() if name in known}
        design = Replicates.plan(
            self.corpus, seed=self.seed, threads=threads, **setting._asdict(), **options
        )
        return (design.train(rep, threads=threads) for rep in range(self.seeds))

    def run(
        self, function: Callable[..., Any], question: Any, threads: int | None, client: Any
    ) -> list[Any]:
        """`function(setting, grid, question, threads)` for each setting, in order."""
        jobs = self.settings
        results = run_trainings(function, jobs, self, question, threads=threads, client=client)
        # The jobs fill the cores, and sums split over more threads could differ in the last digit.
        with threadpool_limits(1, "blas"):
            return list(progress(results, label="Models", total=len(jobs), unit="settings"))


def _levels(name: str, values: Any, check: Callable[[str, Any], None]) -> list[Any]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    if not (listed := list(values) if several else [values]):
        raise ConnoteError(f"{name} is empty. Give at least one.")
    for value in listed:
        check(f"One of the {name}", value)
    return list(dict.fromkeys(listed))


def _options_of(algorithm: str) -> list[str]:
    trainer = train_glove if algorithm == "glove" else train_word2vec
    return [name for name in inspect.signature(trainer).parameters if name not in _SET_BY_THE_GRID]


def _checked_training(training: Any, algorithms: list[str]) -> dict[str, Any]:
    if not isinstance(training, Mapping | None):
        raise ConnoteError(f'training is {training!r}, but must be a dict, as in {{"epochs": 5}}.')
    known = list(dict.fromkeys(name for one in algorithms for name in _options_of(one)))
    if unknown := [name for name in training or {} if name not in known]:
        raise ConnoteError(f"training cannot set {listing(unknown)}, only {listing(known, 20)}.")
    return dict(training or {})
