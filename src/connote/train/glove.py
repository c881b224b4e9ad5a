"""GloVe: vectors whose dot products fit the logarithms of co-occurrence counts."""

import math
from typing import Any

import numpy as np

from connote.errors import ConnoteError, check_count, listing
from connote.runtime.lanes import LINE, aligned_zeros, padded
from connote.runtime.parallel import thread_count
from connote.text.corpus import Corpus
from connote.train import checks
from connote.train.cooccurrence import Cooccurrences, count_vocabulary
from connote.train.glove_kernel import BIAS, BIAS_SQUARES, fit_counts
from connote.train.schedule import Crew, reporting
from connote.train.vocabulary import MIN_COUNT, choose_vocabulary
from connote.train.weights import choose_dim, fill_uniform, finish, record, shared_rows
from connote.vectors.vectors import Vectors

COUNTING_OPTIONS = ("window", "min_count", "distance_weights", "sentences", "weights")
_MATRICES = 5  # word and context vectors, their AdaGrad sums, and the result
_WORST_LOSS = 1e3  # the square of any count's logarithm is below this


def train_glove(
    corpus: Corpus | Cooccurrences,
    *,
    dim: int | None = None,
    window: int | None = None,
    min_count: int | None = None,
    epochs: int = 25,
    x_max: float | None = None,
    power: float = 0.75,
    learning_rate: float = 0.05,
    tolerance: float = 0.001,
    distance_weights: bool | None = None,
    sentences: bool | None = None,
    weights: Any = None,
    start: Vectors | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Vectors:
    """Train GloVe vectors. The same seed gives the same vectors at any number of threads.

    Args:
        corpus: The text, or the result of `count_cooccurrences`, which fixes `window`,
            `min_count`, `distance_weights`, `sentences` and `weights`.
        dim: The length of each vector: 100, or that of `start`.
        window: The furthest distance that counts; 6 by default.
        min_count: Rarer words are left out, unless `start` has them; 5 by default.
        epochs: The most passes over the counts.
        x_max: The count from which a cell has full weight. By default it grows with the corpus.
        power: Below `x_max`, a cell's weight is (count / x_max) to this power.
        learning_rate: AdaGrad's first step size.
        tolerance: Stop once an epoch lowers the loss by less than this share; 0 never stops early.
        distance_weights: Whether a pair at distance d counts 1/d (the default) or 1.
        sentences: Whether windows stop at sentence ends; not by default.
        weights: How many times each document counts: a column's name, or one number a document.
        start: Vectors to continue from. Their words that this corpus lacks are kept unchanged.
        seed: Fixes every random choice.
        threads: Cores to use; all by default.

    Returns:
        The sum of each word's word and context vectors, in order of falling count. `info` holds
        the settings and each epoch's loss, and `state["context"]` the context vectors.

    Example:
        >>> vectors = cn.train_glove(corpus.subset(year=range(2000, 2010)), dim=50)
        >>> vectors.save("glove.connote")
    """
    dim, threads = choose_dim(dim, start), thread_count(threads)
    check_count("epochs", epochs, maximum=checks.MAX_EPOCHS)
    check_count("seed", seed, minimum=0)
    checks.check_number("x_max", 1 if x_max is None else x_max, 1e12)
    checks.check_number("power", power, 1, zero=True)
    checks.check_number("learning_rate", learning_rate, 100)
    checks.check_number("tolerance", tolerance, 1, zero=True)
    given = (window, min_count, distance_weights, sentences, weights)
    options = dict(zip(COUNTING_OPTIONS, given, strict=True))
    counts = counts_for(corpus, options, dim, start, threads)
    size = counts.info["corpus"]
    x_max = default_x_max(size["weighted_tokens"]) if x_max is None else x_max

    random = np.random.default_rng(seed)
    start_state = _state_of(start)
    words, contexts = _starting_weights(counts.words, dim, start, start_state, random)
    rule = (float(x_max), float(power), float(learning_rate))
    loss = _train(words, contexts, counts, rule, epochs, tolerance, random, threads)

    settings = counts.info["settings"] | {
        "dim": dim,
        "epochs": epochs,
        "x_max": x_max,
        "power": power,
        "learning_rate": learning_rate,
        "tolerance": tolerance,
        "seed": seed,
    }
    vocabulary, biases = counts.words, np.column_stack([words[:, BIAS], contexts[:, BIAS]])
    del counts  # makes room for the result
    matrix = words[:, :dim] + contexts[:, :dim]
    del words
    state = {"context": contexts[:, :dim], "biases": biases}
    info = record("glove", settings, size, loss)
    return finish(vocabulary, matrix, state, info, start, start_state)


def default_x_max(tokens: float) -> int:
    """10 up to ten million tokens, rising to 100 at a billion."""
    return round(min(max(math.sqrt(tokens / 1e5), 10), 100))


def counts_for(
    corpus: Corpus | Cooccurrences,
    options: dict[str, Any],
    dim: int,
    start: Vectors | None,
    threads: int | None,
) -> Cooccurrences:
    """The counts to train on, made only once it is known that their model will fit in memory."""
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(corpus, Cooccurrences):
        if options:
            raise ConnoteError(
                f"These counts are already made, so {listing(options)} cannot change. Give the "
                "option to count_cooccurrences, or train on the corpus itself."
            )
        counts = corpus
    else:
        vocabulary = choose_vocabulary(
            corpus, options.pop("min_count", MIN_COUNT), options.pop("weights", None), start or ()
        )
        checks.check_model_fits(len(vocabulary.words), dim, _MATRICES)
        counts = count_vocabulary(corpus, vocabulary, threads=threads, **options)
    checks.check_model_fits(len(counts.words) + len(start or ()), dim, _MATRICES, counts.nbytes)
    checks.check_any_pairs(counts.n_cells, "Use longer documents or a lower min_count.")
    return counts


def _train(
    words: np.ndarray,
    contexts: np.ndarray,
    counts: Cooccurrences,
    rule: tuple[float, float, float],
    epochs: int,
    tolerance: float,
    random: np.random.Generator,
    threads: int,
) -> list[float]:
    """Each epoch's mean loss for a cell."""

    # One order for all epochs: a new one would make the loss jump, and stop training by chance.
    rows, columns = (random.permutation(len(counts._bands)).tolist() for _ in range(2))

    def train_tile(i: int, j: int) -> float:
        pairs, values, starts = counts._bands[rows[i]]
        tile = slice(starts[columns[j]], starts[columns[j] + 1])
        return fit_counts(words, contexts, pairs[tile], values[tile], *rule)

    losses: list[float] = []
    with Crew(threads) as crew, reporting("Training", epochs, "epochs") as report:
        for _ in range(epochs):
            loss = crew.run_tiles(train_tile, len(rows))[0] / counts.n_cells
            checks.check_converging(loss, 2 * losses[0] if losses else _WORST_LOSS, rule[-1])
            losses.append(loss)
            report(1)
            if len(losses) > 1 and abs(losses[-2] - loss) < tolerance * loss:
                break
    return losses


def _state_of(start: Vectors | None) -> dict[str, np.ndarray]:
    """What to resume from. Vectors from elsewhere are split evenly into word and context."""
    if start is None:
        return {}
    if {"context", "biases"} <= start.state.keys():
        return dict(start.state)
    return {"context": start.matrix / 2, "biases": np.zeros((len(start), 2), np.float32)}


def _starting_weights(
    vocabulary: list[str],
    dim: int,
    start: Vectors | None,
    state: dict[str, np.ndarray],
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    width = padded(dim)
    words, contexts = (aligned_zeros(len(vocabulary), 2 * width + LINE) for _ in range(2))
    for matrix in (words, contexts):
        fill_uniform(matrix[:, :dim], 0.5 / dim, random)
        matrix[:, width : 2 * width] = matrix[:, BIAS_SQUARES] = 1.0
    if start is not None:
        ours, theirs = shared_rows(vocabulary, start)
        contexts[ours, :dim] = state["context"][theirs]
        words[ours, :dim] = start.matrix[theirs] - contexts[ours, :dim]
        words[ours, BIAS], contexts[ours, BIAS] = state["biases"][theirs].T
    return words, contexts
