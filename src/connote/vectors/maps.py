"""Words laid out in few dimensions: principal components and t-SNE."""

import numbers
from dataclasses import dataclass

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count
from connote.vectors.space import NO_LENGTH, unit_vectors
from connote.vectors.vectors import Vectors, check_vectors
from connote.words.lookup import Words

DEFAULT_WORDS = 300
MAX_TSNE_WORDS = 50_000
MAX_SEED = 2**32 - 1  # scikit-learn's


def chosen_points(
    vectors: Vectors,
    words: Words | None,
    *,
    normalize: bool = True,
    default: int | None = DEFAULT_WORDS,
    most: int | None = None,
) -> tuple[list[str], np.ndarray]:
    """The words and their vectors. If none are given, the first `default` that are not zero."""
    check_vectors(vectors)
    if words is None:
        words = [vectors.words[row] for row in np.flatnonzero(vectors.norms)[:default]]
    known = vectors.known(words)
    if most is not None and len(known) > most:
        raise ConnoteError(f"{len(known):,} words came, but this takes {most:,} at most.")
    points = unit_vectors(vectors, known) if normalize else vectors[known].astype(float)
    if np.ptp(points, axis=0).max() < NO_LENGTH:
        raise ConnoteError("Two or more words with different vectors are needed.")
    return known, points


@dataclass(frozen=True, eq=False)
class WordComponents:
    """Principal components of some words. Make them with `word_pca`.

    Attributes:
        scores: `word, PC1, PC2, ...`
        variance: `component, variance, share, cumulative`
        loadings: `dimension, PC1, PC2, ...`, with dimensions counted from 1.
    """

    scores: pd.DataFrame
    variance: pd.DataFrame
    loadings: pd.DataFrame

    def __repr__(self) -> str:
        table = self.variance.to_string(index=False, float_format="{:.3f}".format)
        return f"Principal components of {len(self.scores):,} words\n{table}"


def word_pca(
    vectors: Vectors,
    words: Words | None = None,
    *,
    n: int = 2,
    normalize: bool = True,
    standardize: bool = False,
) -> WordComponents:
    """The principal components of some words.

    Args:
        vectors: The space.
        words: The words to map; by default, the first 300.
        n: The number of components.
        normalize: Scale each word's vector to length 1 first, so that distances follow cosines.
        standardize: Scale each dimension to variance 1, as R's `prcomp(scale. = TRUE)` does.

    Example:
        >>> cn.plot.word_map(cn.word_pca(vectors, ["wheat", "corn", "iron", "steel", "coal"]))
    """
    from sklearn.decomposition import PCA

    known, points = chosen_points(vectors, words, normalize=normalize)
    check_count("n", n, maximum=min(points.shape))
    if standardize:
        spread = points.std(axis=0, ddof=1)
        points /= np.where(spread > NO_LENGTH, spread, 1)
    fit = PCA(n, svd_solver="full").fit(points)
    names, share = [f"PC{i + 1}" for i in range(n)], fit.explained_variance_ratio_
    scores = pd.DataFrame(fit.transform(points), pd.Index(known, name="word"), names)
    dimensions = pd.RangeIndex(1, vectors.dim + 1, name="dimension")
    variance = {"variance": fit.explained_variance_, "share": share, "cumulative": share.cumsum()}
    return WordComponents(
        scores.reset_index(),
        pd.DataFrame({"component": names, **variance}),
        pd.DataFrame(fit.components_.T, dimensions, names).reset_index(),
    )


def word_tsne(
    vectors: Vectors, words: Words | None = None, *, perplexity: float | None = None, seed: int = 0
) -> pd.DataFrame:
    """A t-SNE map of some words: `word, x, y`.

    Args:
        vectors: The space.
        words: The words to map; by default, the first 300.
        perplexity: About how many neighbours each word keeps close: 30, or a third of a short list.
        seed: Fixes the map.
    """
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    check_count("seed", seed, minimum=0, maximum=MAX_SEED)
    known, points = chosen_points(vectors, words, most=MAX_TSNE_WORDS)
    perplexity = min(30, max(1, (len(known) - 1) / 3)) if perplexity is None else perplexity
    if not isinstance(perplexity, numbers.Real) or not 0 < perplexity < len(known):
        raise ConnoteError(
            f"perplexity is {perplexity!r}, but must be above 0 and below {len(known):,}, the "
            "number of words."
        )
    start = "pca" if vectors.dim > 1 else "random"
    with threadpool_limits(1):  # sums in parallel would make the map depend on the core count
        x, y = TSNE(perplexity=perplexity, init=start, random_state=seed).fit_transform(points).T
    return pd.DataFrame({"word": known, "x": x.astype(float), "y": y.astype(float)})
