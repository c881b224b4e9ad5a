"""How word2vec's epochs are cut into tasks for threads."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from typing import ClassVar, NamedTuple

import numpy as np

from connote.runtime.lanes import aligned_zeros
from connote.runtime.parallel import run_jobs
from connote.train import checks
from connote.train.schedule import Crew, reporting
from connote.train.windows import Batch, WindowStream, pairs_by_tile
from connote.train.word2vec_kernels import RUN, merge_changes, train_pairs, train_windows
from connote.train.word2vec_update import SHARED

_LAST_RATE_SHARE = 0.004
_NOISE_POWER = 0.75
_NOISE_ENTRIES_PER_WORD = 16
_PAIRS_PER_TILE = 8_192
_SWAPS_AT_ONCE = 64
_CBOW_BATCH = 32_768
_ALWAYS_MERGED = 1_024  # the commonest words, whose copies are merged after every batch
_MAX_OVERSHOOT = 0.6  # training diverges from about 2.5
_SETTLING_USES = 100  # of a word in a batch, which bring it about half-way to rest

_Model = tuple[np.ndarray, np.ndarray]  # inputs and outputs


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
    MODELS_HELD: ClassVar[int] = 1

    inputs: np.ndarray
    outputs: np.ndarray
    counts: np.ndarray
    stream: WindowStream
    negative: int
    learning_rate: float
    epochs: int
    random: np.random.Generator

    def train(self, crew: Crew) -> list[float]:
        """Train, and give each epoch's mean loss for an example."""
        untrained = (1 + self.negative) * math.log(2)
        tokens, all_examples = self.counts.sum(), 0
        losses: list[float] = []
        with reporting("Training", tokens * self.epochs, "words") as report:
            for epoch in range(self.epochs):
                loss, examples = 0.0, 0
                for step in self._epoch(epoch, crew):
                    loss, examples = loss + step.loss, examples + step.examples
                    checks.check_converging(loss, 3 * untrained * examples, self.learning_rate)
                    report(tokens * step.share)
                if examples:
                    losses.append(loss / examples)
                else:  # in a tiny corpus, subsampling can leave an epoch with nothing
                    losses.append(losses[-1] if losses else untrained)
                all_examples += examples
        checks.check_any_pairs(
            all_examples, "Use longer documents, a lower min_count or subsample=0."
        )
        return losses

    @abstractmethod
    def _epoch(self, epoch: int, crew: Crew) -> Iterator[Step]: ...

    def _rate(self, epochs_done: float) -> float:
        return self.learning_rate * (1 - (1 - _LAST_RATE_SHARE) * epochs_done / self.epochs)

    @cached_property
    def _noise_shares(self) -> np.ndarray:
        return self.counts**_NOISE_POWER

    def _noise(self, words: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """A table of `rows` to draw negatives from. A word's entries are rounded without bias."""
        ends = np.cumsum(self._noise_shares[words])
        size = _NOISE_ENTRIES_PER_WORD * len(words) + 1024
        ends = (ends * size / ends[-1:] + self.random.random()).astype(np.int64)
        return np.repeat(rows, np.diff(ends, prepend=0))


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

    def train(self, crew: Crew) -> list[float]:
        """Words lie in scattered rows meanwhile, which changes no result.

        A core fetches the rows beside those it uses, so common words side by side would keep
        passing between cores.
        """
        self.row_of = np.arange(len(self.inputs), dtype=np.int32)
        swaps = np.random.default_rng(0).permutation(len(self.inputs) // 2 * 2).reshape(-1, 2)
        _swap_rows(swaps, self.row_of)
        swap, matrices = partial(_swap_rows, swaps), (self.inputs, self.outputs)
        crew.map_all(swap, matrices)
        losses = super().train(crew)
        crew.map_all(swap, matrices)
        return losses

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
        blocks = 8 if words < 50_000 else 16
        if words < 1_000:
            blocks = 1
        pool_pairs = _PAIRS_PER_TILE * max(blocks, 4) ** 2
        # Dealing takes time in proportion to the vocabulary, so a large one is dealt less often.
        pools_per_deal = 1 + words * _NOISE_ENTRIES_PER_WORD // pool_pairs
        batches = self.stream.batches(pool_pairs // (self.stream.window + 1), epoch)
        for number, (windows, share) in enumerate(batches):
            if number % pools_per_deal == 0:
                block_of = self.random.integers(blocks, size=words, dtype=np.uint8)
                dealt = (np.flatnonzero(block_of == j) for j in range(blocks))
                noise = [self._noise(own, self.row_of[own]) for own in dealt]
            pairs, starts = pairs_by_tile(windows, block_of, blocks, self.row_of)
            draws = self.random.integers(1 << 32, size=blocks * blocks).tolist()
            yield _Pool(pairs, starts.tolist(), noise, draws, share)

    def _train_tile(self, pool: _Pool, rate: float, i: int, j: int) -> float:
        tile = i * len(pool.noise) + j
        pairs = pool.pairs[pool.starts[tile] : pool.starts[tile + 1]]
        if not len(pairs):
            return 0.0
        rule = (pool.noise[j], self.negative, rate, pool.draws[tile])
        return train_pairs(self.inputs, self.outputs, pairs, *rule)


def _swap_rows(swaps: np.ndarray, matrix: np.ndarray) -> None:
    """A few at a time, so as not to hold a second matrix."""
    for first in range(0, len(swaps), _SWAPS_AT_ONCE):
        part = swaps[first : first + _SWAPS_AT_ONCE]
        matrix[part] = matrix[part[:, ::-1]]


class _WindowRun(Run):
    """What the two ways of training CBOW share."""

    DEFAULT_RATE = 0.05
    SPREAD = 4.0  # CBOW averages its inputs, and is slow to start from smaller ones

    def _whole_noise(self) -> np.ndarray:
        words = np.arange(len(self.inputs), dtype=np.int32)
        return self._noise(words, words)

    def _train_batch(
        self, model: _Model, batch: Batch, noise: np.ndarray, rate: float, draw: int
    ) -> Step:
        rule = (noise, self.negative, rate, draw)
        return Step(*train_windows(*model, batch.windows, self._run, *rule), batch.share)

    @cached_property
    def _run(self) -> int:
        """A run's windows move the words that they share by the sum of their steps. With wide
        windows, few distinct words or a high rate, that overshoots, so they go one by one."""
        window = self.stream.window
        shared = min(window, RUN) + RUN * SHARED * window * self.stream.repeat_chance
        return RUN if self.learning_rate * shared < _MAX_OVERSHOOT else 1


class CbowRun(_WindowRun):
    """Trains two copies of the model on two halves of the text, and keeps merging their changes.

    A window reads words of every block, so tiles cannot keep threads apart here. A rare word's two
    changes are added. Each copy brings a common word to about the same place, so adding would
    overshoot, and its changes are averaged.
    """

    MODELS_HELD = 3

    def train(self, crew: Crew) -> list[float]:
        self.copies = crew.map_all(_copied, [(self.inputs, self.outputs)] * 2)
        uses = self.counts / self.counts.sum() * self.stream.batch_size(_CBOW_BATCH, parts=2)
        self.merge_weights = (0.5 + 0.5 / (1 + uses / _SETTLING_USES)).astype(np.float32)
        self.rounds = count(1)
        losses = super().train(crew)
        self._merge(len(self.inputs), crew)
        return losses

    def _epoch(self, epoch: int, crew: Crew) -> Iterator[Step]:
        halves = [self.stream.batches(_CBOW_BATCH, epoch, half, parts=2) for half in range(2)]
        noise, done = self._whole_noise(), float(epoch)

        def train_half(half: int) -> Step:
            if (batch := next(halves[half], None)) is None:
                return Step(0.0, 0, 0.0)
            rate = self._rate(min(done + batch.share, epoch + 1))
            return self._train_batch(self.copies[half], batch, noise, rate, draws[half])

        while True:
            draws = self.random.integers(1 << 32, size=2).tolist()
            steps = crew.map_all(train_half, range(2))
            if not (share := sum(step.share for step in steps)):
                return
            yield from steps
            done += share
            # Every second round merges twice as many words, every fourth four times, and so on.
            number = next(self.rounds)
            self._merge(_ALWAYS_MERGED * (number & -number), crew)

    def _merge(self, words: int, crew: Crew) -> None:
        sides = list(zip((self.inputs, self.outputs), *self.copies, strict=True))
        crew.map_all(lambda side: merge_changes(*side, self.merge_weights[:words]), sides)


def _copied(model: _Model) -> _Model:
    inputs, outputs = (aligned_zeros(*matrix.shape) for matrix in model)
    inputs[:], outputs[:] = model
    return inputs, outputs


class LockFreeCbowRun(_WindowRun):
    """Trains batches of windows at once on one model, in whatever order the threads reach it."""

    def _epoch(self, epoch: int, crew: Crew) -> Iterator[Step]:
        def jobs() -> Iterator[tuple[Batch, np.ndarray, float, int]]:
            noise, done = self._whole_noise(), float(epoch)
            for batch in self.stream.batches(_CBOW_BATCH, epoch):
                draw = int(self.random.integers(1 << 32))
                yield batch, noise, self._rate(done + batch.share / 2), draw
                done += batch.share

        train = partial(self._train_batch, (self.inputs, self.outputs))
        return run_jobs(lambda job: train(*job), jobs(), threads=crew.threads)
