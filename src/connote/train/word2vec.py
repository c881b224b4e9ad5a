"""Skip-gram and CBOW with negative sampling, and how their epochs are cut into tasks."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from connote.errors import check_choice, check_count
from connote.runtime.lanes import LINE, aligned_zeros, padded
from connote.runtime.parallel import run_jobs, thread_count
from connote.text.corpus import Corpus
from connote.train import checks
from connote.train.schedule import Crew, reporting
from connote.train.vocabulary import MIN_COUNT, choose_vocabulary
from connote.train.weights import choose_dim, fill_uniform, finish, record, shared_rows, unpadded
from connote.train.windows import WindowStream, pairs_by_tile
from connote.train.word2vec_kernels import SHARED, train_pairs, train_windows
from connote.vectors.vectors import Vectors

Algorithm = Literal["skipgram", "cbow"]

_LAST_RATE_SHARE = 0.004
_NOISE_POWER = 0.75
_NOISE_ENTRIES_PER_WORD = 16
_PAIRS_PER_TILE = 8_192
_CBOW_BATCH = 32_768


def train_word2vec(
    corpus: Corpus,
    *,
    algorithm: Algorithm = "skipgram",
    dim: int | None = None,
    window: int = 5,
    min_count: int = MIN_COUNT,
    epochs: int | None = None,
    negative: int = 5,
    subsample: float = 1e-3,
    learning_rate: float | None = None,
    sentences: bool = False,
    weights: Any = None,
    start: Vectors | None = None,
    seed: int = 0,
    threads: int | None = None,
    repeatable: bool = True,
) -> Vectors:
    """Train word2vec vectors. The same seed gives the same vectors at any number of threads.

    Args:
        corpus: The text. Documents can have any length.
        algorithm: "skipgram" or "cbow".
        dim: The length of each vector: 100, or that of `start`.
        window: The most words on each side; each use draws its reach from 1 to this.
        min_count: Rarer words are left out, unless `start` has them.
        epochs: Passes over the corpus. By default, more for a small corpus.
        negative: Noise words for each example.
        subsample: Words with more than about this share of the text are thinned; 0 keeps all.
        learning_rate: The first step size, which falls linearly to near 0. By default 0.03 for
            skip-gram and 0.05 for CBOW.
        sentences: Whether windows stop at sentence ends.
        weights: How many times each document counts: a column's name, or one number a document.
        start: Vectors to continue from. Their words that this corpus lacks are kept unchanged.
        seed: Fixes every random choice.
        threads: Cores to use; all by default.
        repeatable: False lets CBOW train on several threads, at the price of results that vary from
            run to run. Skip-gram is always repeatable, and uses several threads anyway.

    Returns:
        Vectors in order of falling count. `info` holds the settings and each epoch's loss.

    Example:
        >>> vectors = cn.train_word2vec(corpus.subset(year=range(2000, 2010)), dim=50, window=6)
        >>> vectors.neighbors("taxes", n=5)
    """
    check_choice("algorithm", algorithm, Algorithm)
    run_type = SkipgramRun if algorithm == "skipgram" else CbowRun
    learning_rate = run_type.DEFAULT_RATE if learning_rate is None else learning_rate
    dim, threads = choose_dim(dim, start), thread_count(threads)
    check_count("window", window, maximum=checks.MAX_WINDOW)
    check_count("negative", negative, maximum=1_000)
    check_count("seed", seed, minimum=0)
    checks.check_number("subsample", subsample, 1, zero=True)
    checks.check_number("learning_rate", learning_rate, 100)
    checks.check_flag("sentences", sentences)
    checks.check_flag("repeatable", repeatable)
    vocabulary = choose_vocabulary(corpus, min_count, weights, start or ())
    epochs = default_epochs(vocabulary.counts.sum()) if epochs is None else epochs
    check_count("epochs", epochs, maximum=checks.MAX_EPOCHS)
    # Input and output vectors; after a warm start, the result is a copy that holds both sets.
    checks.check_model_fits(len(vocabulary.words) + 2 * len(start or ()), dim, matrices=2)

    random = np.random.default_rng(seed)
    inputs, outputs = _starting_weights(vocabulary.words, dim, run_type.SPREAD, start, random)
    stream = WindowStream(corpus, vocabulary, int(window), subsample, sentences, seed)
    rule = (int(negative), float(learning_rate), epochs, repeatable)
    run = run_type(inputs, outputs, vocabulary.counts, stream, *rule, random)
    loss = run.train(threads)

    settings = vocabulary.settings | {
        "dim": dim,
        "window": window,
        "epochs": epochs,
        "negative": negative,
        "subsample": subsample,
        "learning_rate": learning_rate,
        "sentences": sentences,
        "seed": seed,
        "repeatable": repeatable or algorithm == "skipgram",
    }
    info = record(algorithm, settings, vocabulary.size, loss)
    state = {"output": unpadded(outputs, dim)}
    return finish(vocabulary.words, unpadded(inputs, dim), state, info, start, _state_of(start))


def default_epochs(tokens: float) -> int:
    return int(np.clip(round(12 * (1e6 / tokens) ** 0.25), 3, 30))


def _state_of(start: Vectors | None) -> dict[str, np.ndarray]:
    """The output weights to resume from: zero, unless word2vec made these vectors."""
    if start is None:
        return {}
    return {"output": start.state.get("output", np.broadcast_to(np.float32(0), start.matrix.shape))}


def _starting_weights(
    words: list[str], dim: int, spread: float, start: Vectors | None, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    inputs, outputs = (aligned_zeros(len(words), padded(dim)) for _ in range(2))
    fill_uniform(inputs[:, :dim], spread / dim, random)
    if start is not None:
        ours, theirs = shared_rows(words, start)
        inputs[ours, :dim] = start.matrix[theirs]
        outputs[ours, :dim] = _state_of(start)["output"][theirs]
    return inputs, outputs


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
        tokens, all_examples = self.counts.sum(), 0
        losses: list[float] = []
        with Crew(threads) as crew, reporting("Training", tokens * self.epochs, "words") as report:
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

    def train(self, threads: int) -> list[float]:
        """Words lie in scattered rows meanwhile, which changes no result.

        A core fetches the rows beside those it uses, so common words side by side would keep
        passing between cores.
        """
        self.row_of = np.random.default_rng(0).permutation(len(self.inputs)).astype(np.int32)
        for matrix in (self.inputs, self.outputs):
            _reorder(matrix, np.argsort(self.row_of))
        losses = super().train(threads)
        for matrix in (self.inputs, self.outputs):
            _reorder(matrix, self.row_of)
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
                noise = [self.row_of[self._noise(own)] for own in dealt]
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


def _reorder(matrix: np.ndarray, order: np.ndarray) -> None:
    """In place, a few columns at a time, so as not to hold a second matrix."""
    for first in range(0, matrix.shape[1], LINE):
        matrix[:, first : first + LINE] = matrix[order, first : first + LINE]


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
