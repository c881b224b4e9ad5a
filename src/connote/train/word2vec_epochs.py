"""How an epoch of skip-gram or CBOW is cut into tasks for the kernels."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import ClassVar, NamedTuple

import numpy as np

from connote.runtime.lanes import aligned_zeros
from connote.runtime.parallel import run_jobs
from connote.train.checks import check_any_pairs, check_converging
from connote.train.pairs import pairs_by_tile
from connote.train.schedule import Crew, reporting
from connote.train.windows import WindowStream
from connote.train.word2vec_kernels import SHARED, train_pairs, train_windows

_LAST_RATE_SHARE = 0.004
_NOISE_POWER = 0.75
_NOISE_ENTRIES_PER_WORD = 16
_PAIRS_PER_TILE = 6_144
_CBOW_BATCH = 32_768


class Step(NamedTuple):
    """Some training done: its summed loss, its examples, and its share of an epoch."""

    loss: float
    examples: int
    share: float


@dataclass
class Run(ABC):
    """One run of training, which changes `inputs` and `outputs` in place."""

    DEFAULT_RATE: ClassVar[float]
    SPREAD: ClassVar[float]  # input weights start within plus and minus this, over the dimension

    inputs: np.ndarray
    outputs: np.ndarray
    counts: np.ndarray
    stream: WindowStream
    negative: int
    learning_rate: float
    epochs: int
    repeatable: bool
    random: np.random.Generator

    def train(self, threads: int) -> list[float]:
        """Train, and give each epoch's mean loss for an example."""
        untrained = (1 + self.negative) * math.log(2)
        tokens, ever = self.counts.sum(), 0
        losses: list[float] = []
        with Crew(threads) as crew, reporting("Training", tokens * self.epochs, "words") as report:
            for epoch in range(self.epochs):
                loss, examples = 0.0, 0
                for step in self._epoch(epoch, crew):
                    loss, examples = loss + step.loss, examples + step.examples
                    check_converging(loss, 3 * untrained * examples, self.learning_rate)
                    report(tokens * step.share)
                # In a tiny corpus, subsampling can leave an epoch with nothing.
                losses.append(loss / examples if examples else [untrained, *losses][-1])
                ever += examples
        check_any_pairs(ever, "Use longer documents, a lower min_count or subsample=0.")
        return losses

    @abstractmethod
    def _epoch(self, epoch: int, crew: Crew) -> Iterator[Step]: ...

    def _rate(self, epochs_done: float) -> float:
        return self.learning_rate * (1 - (1 - _LAST_RATE_SHARE) * epochs_done / self.epochs)

    def _noise(self, words: np.ndarray) -> np.ndarray:
        """A table to draw negatives from. Each word's number of entries is rounded without bias."""
        ends = np.cumsum(self.counts[words] ** _NOISE_POWER)
        size = _NOISE_ENTRIES_PER_WORD * len(words) + 1024
        ends = (ends * size / ends[-1:] + self.random.random()).astype(np.int64)
        return np.repeat(words.astype(np.int32), np.diff(ends, prepend=0))


class _Pool(NamedTuple):
    """Pairs sorted by tile, with every random choice that training on them needs."""

    pairs: np.ndarray
    starts: list[int]
    noise: list[np.ndarray]
    draws: list[int]
    share: float


class SkipgramRun(Run):
    """Trains pools of pairs tile by tile, so that threads never meet.

    A pair's negatives come from its centre's block. Words are dealt into blocks afresh as training
    goes, so over time each word is a negative for each pair as often as in plain skip-gram.
    """

    DEFAULT_RATE = 0.03
    SPREAD = 1.0

    def _epoch(self, epoch: int, crew: Crew) -> Iterator[Step]:
        pools, done = self._pools(epoch), float(epoch)
        pool = next(pools, None)
        while pool is not None:
            train = partial(self._train_tile, pool, self._rate(done + pool.share / 2))
            loss, following = crew.run_tiles(train, len(pool.noise), partial(next, pools, None))
            yield Step(loss, pool.starts[-1], pool.share)
            pool, done = following, done + pool.share

    def _pools(self, epoch: int) -> Iterator[_Pool]:
        words = len(self.inputs)
        blocks = 1 if words < 1_000 else 8 if words < 50_000 else 16
        pool_pairs = _PAIRS_PER_TILE * max(blocks, 4) ** 2
        # Dealing takes time in proportion to the vocabulary, so a large one is dealt less often.
        pools_per_deal = 1 + words * _NOISE_ENTRIES_PER_WORD // pool_pairs
        batches = self.stream.batches(pool_pairs // (self.stream.window + 1), epoch)
        for number, (windows, share) in enumerate(batches):
            if number % pools_per_deal == 0:
                block_of = self.random.integers(blocks, size=words, dtype=np.uint8)
                noise = [self._noise(np.flatnonzero(block_of == j)) for j in range(blocks)]
            pairs, starts = pairs_by_tile(windows, block_of, blocks)
            draws = self.random.integers(1 << 32, size=blocks * blocks).tolist()
            yield _Pool(pairs, starts.tolist(), noise, draws, share)

    def _train_tile(self, pool: _Pool, rate: float, i: int, j: int) -> float:
        tile = i * len(pool.noise) + j
        pairs = pool.pairs[pool.starts[tile] : pool.starts[tile + 1]]
        if not len(pairs):
            return 0.0
        rule = (pool.noise[j], self.negative, rate, pool.draws[tile])
        return train_pairs(self.inputs, self.outputs, pairs, *rule)


class CbowRun(Run):
    """Trains batches of windows in turn or, if it need not be repeatable, at once without locks.

    A window reads words of every block, so tiles cannot keep threads apart here.
    """

    DEFAULT_RATE = 0.05
    SPREAD = 4.0  # CBOW averages its inputs, and is slow to start from smaller ones

    def _epoch(self, epoch: int, crew: Crew) -> Iterator[Step]:
        batches, done = self.stream.batches(_CBOW_BATCH, epoch), float(epoch)
        noise = self._noise(np.arange(len(self.inputs)))

        def train_batch(windows: np.ndarray, share: float, rate: float, draw: int) -> Step:
            means, steps = (aligned_zeros(SHARED, self.inputs.shape[1]) for _ in range(2))
            scratch = (means, steps, np.zeros((SHARED, 2), np.int32))
            rule = (noise, self.negative, rate, draw)
            loss, examples = train_windows(self.inputs, self.outputs, windows, *rule, scratch)
            return Step(loss, examples, share)

        def jobs() -> Iterator[tuple[np.ndarray, float, float, int]]:
            nonlocal done
            for windows, share in batches:
                draw = int(self.random.integers(1 << 32))
                yield windows, share, self._rate(done + share / 2), draw
                done += share

        if self.repeatable:
            return starmap(train_batch, crew.ahead(jobs()))
        return run_jobs(lambda job: train_batch(*job), jobs(), threads=crew.threads)
