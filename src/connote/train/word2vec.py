"""Skip-gram and CBOW with negative sampling."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Literal

import numpy as np

from connote.errors import ConnoteError, check_choice, check_count
from connote.runtime.parallel import thread_count
from connote.text.corpus import Corpus
from connote.train import model
from connote.train.lanes import aligned_zeros, padded
from connote.train.schedule import Crew, reporting
from connote.train.vocabulary import Vocabulary, choose_vocabulary
from connote.train.windows import WindowStream, pairs_by_tile
from connote.train.word2vec_kernels import train_pairs, train_windows
from connote.vectors.vectors import Vectors

Algorithm = Literal["skipgram", "cbow"]

_LEARNING_RATES = {"skipgram": 0.025, "cbow": 0.05}
_LAST_RATE_SHARE = 0.004
_NOISE_POWER = 0.75
_NOISE_ENTRIES_PER_WORD = 16
_PAIRS_PER_TILE = 8_192
_CBOW_BATCH = 32_768
_INIT = 1.0


def train_word2vec(
    corpus: Corpus,
    *,
    algorithm: Algorithm = "skipgram",
    dim: int | None = None,
    window: int = 5,
    min_count: int = 5,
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
        learning_rate: The first step size, which falls linearly to near 0.
        sentences: Whether windows stop at sentence ends.
        weights: How many times each document counts: a column's name, or one number a document.
        start: Vectors to continue from. Their words that this corpus lacks are kept unchanged.
        seed: Fixes every random choice.
        threads: Cores to use; all by default.
        repeatable: False lets CBOW use several threads, at the price of results that vary from
            run to run. Skip-gram is always repeatable, and uses several threads anyway.

    Returns:
        Vectors in order of falling count. `info` holds the settings and each epoch's loss.
    """
    check_choice("algorithm", algorithm, Algorithm)
    learning_rate = _LEARNING_RATES[algorithm] if learning_rate is None else learning_rate
    dim, threads = model.choose_dim(dim, start), thread_count(threads)
    check_count("window", window, maximum=model.MAX_WINDOW)
    check_count("negative", negative, maximum=1_000)
    check_count("seed", seed, minimum=0)
    model.check_number("subsample", subsample, 1, zero=True)
    model.check_number("learning_rate", learning_rate, 1)
    model.check_flag("sentences", sentences)
    model.check_flag("repeatable", repeatable)
    vocabulary = choose_vocabulary(corpus, min_count, weights, start or ())
    epochs = default_epochs(vocabulary.counts.sum()) if epochs is None else epochs
    check_count("epochs", epochs, maximum=model.MAX_EPOCHS)
    model.check_model_fits(len(vocabulary.words) + len(start or ()), dim, matrices=4)

    random = np.random.default_rng(seed)
    inputs, outputs = _starting_weights(vocabulary.words, dim, start, random)
    stream = WindowStream(corpus, vocabulary, int(window), subsample, sentences)
    fit = _Fit(inputs, outputs, vocabulary, stream, int(negative), learning_rate, epochs, random)
    loss = fit.run(algorithm, 1 if algorithm == "cbow" and repeatable else threads)

    settings = {
        "dim": dim,
        "window": window,
        "min_count": min_count,
        "epochs": epochs,
        "negative": negative,
        "subsample": subsample,
        "learning_rate": learning_rate,
        "sentences": sentences,
        "weighted": weights is not None,
        "seed": seed,
        "repeatable": repeatable or algorithm == "skipgram",
    }
    info = model.record(algorithm, settings, vocabulary.size, loss, start)
    state = {"output": outputs[:, :dim]}
    return model.finish(vocabulary.words, inputs[:, :dim], state, info, start, _state_of(start))


def default_epochs(tokens: float) -> int:
    return int(np.clip(round(12 * (1e6 / tokens) ** 0.25), 3, 30))


def _state_of(start: Vectors | None) -> dict[str, np.ndarray]:
    """The output weights to resume from: zero, unless word2vec made these vectors."""
    if start is None:
        return {}
    return {"output": start.state.get("output", np.broadcast_to(np.float32(0), start.matrix.shape))}


def _starting_weights(
    words: list[str], dim: int, start: Vectors | None, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    inputs, outputs = (aligned_zeros(len(words), padded(dim)) for _ in range(2))
    model.fill_uniform(inputs[:, :dim], _INIT / dim, random)
    if start is not None:
        ours, theirs = model.shared_rows(words, start)
        inputs[ours, :dim] = start.matrix[theirs]
        outputs[ours, :dim] = _state_of(start)["output"][theirs]
    return inputs, outputs


def noise_table(
    words: np.ndarray, chances: np.ndarray, random: np.random.Generator, size: int
) -> np.ndarray:
    """About `size` entries, each word's in proportion to its chance, rounded without bias."""
    ends = np.cumsum(chances)
    ends = (ends * (size / ends[-1]) + random.random()).astype(np.int64)
    return np.repeat(words.astype(np.int32), np.diff(ends, prepend=0))


def _blocks(words):
    return 1 if words < 1024 else 8 if words < 50_000 else 16


@dataclass
class _Fit:
    """One run of training, which changes `inputs` and `outputs` in place."""

    inputs: np.ndarray
    outputs: np.ndarray
    vocabulary: Vocabulary
    stream: WindowStream
    negative: int
    learning_rate: float
    epochs: int
    random: np.random.Generator

    def run(self, algorithm: Algorithm, threads: int) -> list[float]:
        """Train, and give each epoch's mean loss for an example."""
        train_epoch = self._skipgram_epoch if algorithm == "skipgram" else self._cbow_epoch
        untrained = (1 + self.negative) * math.log(2)
        tokens, losses = self.vocabulary.counts.sum(), []
        with Crew(threads) as crew, reporting("Training", tokens * self.epochs, "words") as report:
            for epoch in range(self.epochs):
                total, examples = 0.0, 0
                for loss, count, share in train_epoch(epoch, crew):
                    total, examples = total + loss, examples + count
                    model.check_converging(
                        total / max(examples, 1), 3 * untrained, self.learning_rate
                    )
                    report(tokens * share)
                if not examples:
                    raise ConnoteError(
                        "No two words were left within a window of each other, so there is nothing "
                        "to learn from. Use longer documents, a lower min_count or subsample=0."
                    )
                losses.append(total / examples)
        return losses

    def _rate(self, epochs_done: float) -> float:
        return self.learning_rate * (1 - (1 - _LAST_RATE_SHARE) * epochs_done / self.epochs)

    def _noise(self, words: np.ndarray) -> np.ndarray:
        chances = self.vocabulary.counts[words] ** _NOISE_POWER
        return noise_table(words, chances, self.random, _NOISE_ENTRIES_PER_WORD * len(words) + 1024)

    def _skipgram_epoch(self, epoch: int, crew: Crew) -> Iterator[tuple[float, int, float]]:
        blocks, done = _blocks(len(self.inputs)), float(epoch)
        pools = self._pools(blocks)
        pool = next(pools)
        while pool is not None:
            pairs, starts, noise, draws, shifts, share = pool
            train = partial(
                self._train_tile, pairs, starts, noise, draws, self._rate(done + share / 2)
            )
            loss, pool = crew.run_tiles(train, shifts, meanwhile=partial(next, pools, None))
            done += share
            yield loss, starts[-1], share

    def _pools(self, blocks: int) -> Iterator[Any]:
        words = len(self.inputs)
        size = _PAIRS_PER_TILE * max(blocks * blocks, 16) // (self.stream.window + 1)
        for number, (windows, share) in enumerate(self.stream.batches(size, self.random)):
            if number % (1 + words // (256 * blocks * blocks)) == 0:
                block_of = self.random.integers(blocks, size=words, dtype=np.uint8)
                noise = [self._noise(np.flatnonzero(block_of == j)) for j in range(blocks)]
            pairs, starts = pairs_by_tile(windows, block_of, blocks)
            draws = self.random.integers(1 << 32, size=blocks * blocks).tolist()
            yield (
                pairs,
                starts.tolist(),
                noise,
                draws,
                self.random.permutation(blocks).tolist(),
                share,
            )

    def _train_tile(self, pairs, starts, noise, draws, rate, i: int, j: int) -> float:
        tile = i * len(noise) + j
        if starts[tile] == starts[tile + 1]:
            return 0.0
        pairs = pairs[starts[tile] : starts[tile + 1]]
        return train_pairs(
            self.inputs, self.outputs, pairs, noise[j], self.negative, rate, draws[tile]
        )

    def _cbow_epoch(self, epoch: int, crew: Crew) -> Iterator[tuple[float, int, float]]:
        batches, done = self.stream.batches(_CBOW_BATCH, self.random), float(epoch)
        noise = self._noise(np.arange(len(self.inputs)))
        while some := list(islice(batches, 2 * (crew.helpers + 1))):
            tasks = []
            for windows, share in some:
                scratch = aligned_zeros(2, self.inputs.shape[1])
                step = (self.negative, self._rate(done + share / 2), self.random.integers(1 << 32))
                tasks.append(
                    partial(
                        train_windows, self.inputs, self.outputs, windows, noise, *step, scratch
                    )
                )
                done += share
            for (loss, count), (_, share) in zip(
                crew.run(tasks, [()] * len(tasks)), some, strict=True
            ):
                yield loss, count, share
