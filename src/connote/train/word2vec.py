"""Skip-gram and CBOW with negative sampling: their settings, and a model's start and finish."""

from typing import Any, Literal

import numpy as np

from connote.errors import check_choice, check_count
from connote.runtime.lanes import aligned_zeros, padded
from connote.runtime.parallel import thread_count
from connote.text.corpus import Corpus
from connote.train import checks
from connote.train.schedule import Crew
from connote.train.vocabulary import MIN_COUNT, choose_vocabulary
from connote.train.weights import choose_dim, fill_uniform, finish, record, shared_rows, unpadded
from connote.train.windows import WindowStream
from connote.train.word2vec_runs import CbowRun, LockFreeCbowRun, Run, SkipgramRun
from connote.vectors.vectors import Vectors

Algorithm = Literal["skipgram", "cbow"]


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
        repeatable: False lets CBOW train on more than two threads and in a third of the memory, at
            the price of results that vary from run to run. Skip-gram is always repeatable.

    Returns:
        Vectors in order of falling count. `info` holds the settings and each epoch's loss.

    Example:
        >>> vectors = cn.train_word2vec(corpus.subset(year=range(2000, 2010)), dim=50, window=6)
        >>> vectors.neighbors("taxes", n=5)
    """
    check_choice("algorithm", algorithm, Algorithm)
    checks.check_flag("repeatable", repeatable)
    run_type = _run_type(algorithm, repeatable)
    learning_rate = run_type.DEFAULT_RATE if learning_rate is None else learning_rate
    dim, threads = choose_dim(dim, start), thread_count(threads)
    check_count("window", window, maximum=checks.MAX_WINDOW)
    check_count("negative", negative, maximum=1_000)
    check_count("seed", seed, minimum=0)
    checks.check_number("subsample", subsample, 1, zero=True)
    checks.check_number("learning_rate", learning_rate, 100)
    checks.check_flag("sentences", sentences)
    vocabulary = choose_vocabulary(corpus, min_count, weights, start or ())
    epochs = default_epochs(vocabulary.counts.sum()) if epochs is None else epochs
    check_count("epochs", epochs, maximum=checks.MAX_EPOCHS)
    # Input and output vectors; after a warm start, the result is a copy that holds both sets.
    n_words = len(vocabulary.words) + 2 * len(start or ())
    checks.check_model_fits(n_words, dim, matrices=2 * run_type.MODELS_HELD)

    random = np.random.default_rng(seed)
    inputs, outputs = _starting_weights(vocabulary.words, dim, run_type.SPREAD, start, random)
    stream = WindowStream(corpus, vocabulary, int(window), subsample, sentences, seed)
    rule = (int(negative), float(learning_rate), epochs)
    run = run_type(inputs, outputs, vocabulary.counts, stream, *rule, random)
    with Crew(threads) as crew:
        loss = run.train(crew)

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


def _run_type(algorithm: Algorithm, repeatable: bool) -> type[Run]:
    if algorithm == "skipgram":
        return SkipgramRun
    return CbowRun if repeatable else LockFreeCbowRun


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
