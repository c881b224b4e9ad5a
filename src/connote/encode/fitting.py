"""Fitting the transform: the matrix A that best turns a word's average context into its vector."""

import numbers
from typing import Any, Literal

import numpy as np

from connote.encode.alc import ALC
from connote.encode.pooling import ContextVectors, Pooling
from connote.encode.recovery import FEWEST_WORDS, commonest, share_found, split_half, warn_if_weak
from connote.encode.word_contexts import average_contexts
from connote.errors import ConnoteError, check_choice, check_count
from connote.model.embedder import MAX_WINDOW
from connote.stats.cluster_rows import inflation
from connote.stats.sums import row_cosines
from connote.text.corpus import Corpus, check_corpus
from connote.vectors.vectors import Vectors, centered, check_vectors

_SINGULAR = 1e-13
_WORDS_A_BATCH = 8_192
_WORTH_CENTERING = 1.25  # times as many words found
_LEAST_FOUND = 10  # words; below this, which fit finds more is mostly chance


def fit_alc(
    corpus: Corpus,
    vectors: Vectors,
    window: int = 6,
    *,
    weighting: Literal["log"] | int = "log",
    min_count: int = 1,
    ridge: float = 0.0,
    center: bool | None = None,
    pooling: Pooling = "mean",
    sentences: bool = False,
    threads: int | None = None,
    client: Any = None,
) -> ALC:
    """Fit the à la carte transform on a corpus.

    Args:
        corpus: The text.
        vectors: Word vectors, trained on this corpus or elsewhere.
        window: Positions on each side that count as context.
        weighting: "log" weights a word by the log of its count. A number gives equal weight to
            the words seen at least that often, and none to the rest.
        min_count: Leave out words seen less often than this.
        ridge: Penalise A's squared entries by this share of the contexts' mean eigenvalue.
        center: Whether to subtract the mean of the corpus's words from all vectors, so that the
            result's `vectors` are a shifted copy. By default, only if that finds a quarter more
            words, as it often does with pretrained vectors. False is conText's fit.
        pooling: Whether a context is the "mean" of its vectors, as in conText, or Khodak's "sum".
        sentences: Stop windows at the ends of sentences.
        threads: Cores to use; all by default.
        client: A Dask client to run on, in place of local threads.

    Example:
        >>> cn.fit_alc(corpus, vectors).recovery
    """
    check_corpus(corpus)
    check_vectors(vectors)
    check_count("window", window, maximum=MAX_WINDOW)
    check_count("min_count", min_count)
    check_choice("pooling", pooling, Pooling)
    if weighting != "log":
        check_count('weighting (if not "log")', weighting)
    if not isinstance(ridge, numbers.Real) or not 0 <= ridge < np.inf:
        raise ConnoteError(f"ridge is {ridge!r}, but must be a number of 0 or more, such as 0.001.")
    if not isinstance(center, bool | np.bool_ | None):
        raise ConnoteError(f"center is {center!r}, but must be True, False or None.")

    context = ContextVectors.matching(corpus, vectors)
    threshold = max(min_count, 2 if weighting == "log" else int(weighting))
    wanted = np.flatnonzero((context.rows >= 0) & (corpus.counts >= threshold))
    _check_enough(len(wanted), vectors.dim, threshold, ridge)

    def averaged(context: ContextVectors, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        text = (corpus.ids, corpus.boundaries(sentences))
        return average_contexts(*text, context, wanted, window, pooling, threads, client)

    words, contexts = averaged(context, wanted)
    _check_enough(len(words), vectors.dim, threshold, ridge)
    weights = np.log(corpus.counts[words]) if weighting == "log" else np.ones(len(words))
    targets, checked = vectors.matrix[context.rows[words]], commonest(corpus.counts[words])
    matrix, recovery = _solve(contexts, targets, weights, float(ridge), checked)

    # From little text, every induced vector is near the mean, and so near the function words.
    needed = _WORTH_CENTERING * recovery["found"]
    if center or (center is None and len(words) >= FEWEST_WORDS and needed < 1):
        mean = weights @ targets / weights.sum()
        if pooling == "mean":
            contexts -= mean
        else:
            _, contexts = averaged(
                ContextVectors(centered(vectors, mean).matrix, context.rows, vectors.dim), words
            )
        other = _solve(contexts, targets - mean, weights, float(ridge), checked)
        if center := bool(center or other[1]["found"] >= max(needed, _LEAST_FOUND / len(checked))):
            (matrix, recovery), vectors = other, centered(vectors, mean)

    recovery["split_half"] = split_half(corpus)
    warn_if_weak(recovery, corpus.n_tokens, len(words))
    info = {
        "weighting": weighting if weighting == "log" else int(weighting),
        "min_count": int(min_count),
        "ridge": float(ridge),
        "center": bool(center),
        "n_tokens": corpus.n_tokens,
        "n_words": len(words),
        "recovery": recovery,
    }
    return ALC(vectors, matrix, window=window, pooling=pooling, sentences=sentences, info=info)


def _check_enough(n_words: int, dim: int, threshold: int, ridge: float) -> None:
    if n_words < 2:
        raise ConnoteError(
            f"Only {n_words} of the corpus's words have a vector, a context and {threshold:,} or "
            "more uses. Check that the vectors match the corpus's language, case and stemming."
        )
    if n_words <= dim and not ridge:
        raise ConnoteError(
            f"The transform is rank-deficient: {dim} dimensions need more than {dim} words, but "
            f"only {n_words:,} have a vector and {threshold:,} or more uses. Use more text, a "
            "lower threshold, fewer dimensions, a ready-made transform (read_alc), or ridge=0.001."
        )


def _solve(
    contexts: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    ridge: float,
    checked: np.ndarray,
) -> tuple[np.ndarray, dict[str, float]]:
    """Weighted least squares, and how well it recovers all the words and the `checked` ones."""
    dim = contexts.shape[1]
    batches = [slice(at, at + _WORDS_A_BATCH) for at in range(0, len(weights), _WORDS_A_BATCH)]
    gram, cross = np.zeros((dim, dim)), np.zeros((dim, dim))
    for rows in batches:
        weighted = contexts[rows].T * weights[rows]
        gram += weighted @ contexts[rows]
        cross += weighted @ targets[rows].astype(float)
    values, directions = np.linalg.eigh(gram)
    values += ridge * values.mean()
    if values[0] <= _SINGULAR * values[-1]:
        rank = np.sum(values > _SINGULAR * values[-1])
        raise ConnoteError(
            f"The transform is rank-deficient: the words' contexts span only {rank} of {dim} "
            "dimensions. Use more varied text, vectors with no components removed, or ridge=0.001."
        )
    whitening = directions / np.sqrt(values)
    solution = whitening @ (whitening.T @ cross)

    def guesses(rows: slice | np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        fitted = contexts[rows] @ solution
        leverage = weights[rows] * np.sum((contexts[rows] @ whitening) ** 2, axis=1)
        # Exactly what a fit without this word would predict for it, up to a positive factor.
        held_out = (fitted - leverage[:, None] * targets[rows]) * (inflation(leverage) > 0)[:, None]
        return held_out, fitted, contexts[rows]

    totals = np.zeros(3)
    for rows in batches:
        truth = targets[rows].astype(float)
        totals += [row_cosines(guess, truth).sum() for guess in guesses(rows)]
    means = (totals / len(weights)).tolist()
    recovery = dict(zip(("held_out", "in_sample", "untransformed"), means, strict=True))
    return solution.T, recovery | {"found": share_found(guesses(checked)[0], targets[checked])}
