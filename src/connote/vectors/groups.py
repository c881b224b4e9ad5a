"""Groups of words that lie close together: k-means, and trees."""

import numbers
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_count
from connote.stats.sums import row_dots
from connote.vectors.maps import MAX_SEED, chosen_points
from connote.vectors.space import unit_length
from connote.vectors.vectors import Vectors
from connote.words.lookup import Words

Linkage = Literal["average", "complete", "single", "ward"]
_MANY_WORDS = 10_000
MAX_TREE_WORDS = 20_000  # all distances are held at once: 1.6 GB for this many


def word_clusters(
    vectors: Vectors, words: Words | None = None, *, k: int, seed: int = 0
) -> pd.DataFrame:
    """k-means clusters of words' unit vectors: `cluster, word, estimate`.

    Cluster 1 is the largest, and each lists its most typical words first: `estimate` is the cosine
    with the cluster's centre.

    Args:
        vectors: The space.
        words: The words to group; by default, all.
        k: The number of clusters.
        seed: Fixes the starts. The best of ten is kept; above 10,000 words there is one.
    """
    from sklearn.cluster import KMeans

    check_count("seed", seed, minimum=0, maximum=MAX_SEED)
    known, points = chosen_points(vectors, words, default=None)
    n_distinct = len({hash(point.tobytes()) for point in points})
    check_count("k", k, maximum=n_distinct)
    starts = 10 if len(known) <= _MANY_WORDS else 1
    labels = KMeans(k, n_init=starts, random_state=seed).fit_predict(points)
    return _cluster_table(known, points, labels)


@dataclass(frozen=True, eq=False)
class WordTree:
    """A hierarchy of words. Make one with `word_tree`.

    Attributes:
        words: The leaves, in the order that `linkage` numbers them.
        linkage: SciPy's linkage matrix, as its `dendrogram` takes it.
        method: How the distance between two groups was measured.
    """

    words: list[str]
    linkage: np.ndarray
    method: Linkage
    _points: np.ndarray = field(repr=False)

    def __repr__(self) -> str:
        return f"<WordTree: {len(self.words):,} words, {self.method} linkage>"

    def cut(self, k: int | None = None, *, height: float | None = None) -> pd.DataFrame:
        """The tree as clusters, as from `word_clusters`: `cluster, word, estimate`.

        Args:
            k: The number of clusters. There are fewer only if merges tie.
            height: In place of `k`, join all that are no further apart than this.
        """
        from scipy.cluster.hierarchy import fcluster

        if height is None:
            check_count("k", k, maximum=len(self.words))
            labels = fcluster(self.linkage, k, "maxclust")
        elif k is None and isinstance(height, numbers.Real) and height >= 0:
            labels = fcluster(self.linkage, height, "distance")
        else:
            raise ConnoteError("Give either k, or a height of 0 or more, such as height=0.6.")
        return _cluster_table(self.words, self._points, labels)


def word_tree(
    vectors: Vectors, words: Words | None = None, *, method: Linkage = "average"
) -> WordTree:
    """Cluster words hierarchically.

    Args:
        vectors: The space.
        words: The words to group; by default, the first 300.
        method: "average", "complete" or "single" linkage on 1 - cosine; or "ward", on the
            Euclidean distance between unit vectors.

    Example:
        >>> cn.word_tree(vectors, ["wheat", "corn", "iron", "steel", "coal"]).cut(2)
    """
    from scipy.cluster.hierarchy import linkage

    check_choice("method", method, Linkage)
    known, points = chosen_points(vectors, words, most=MAX_TREE_WORDS)
    distances = _cosine_distances(points)
    if method == "ward":
        np.sqrt(2 * distances, out=distances)
    return WordTree(known, linkage(distances, method), method, points)


def _cosine_distances(points: np.ndarray, step: int = 256) -> np.ndarray:
    """As SciPy's `pdist`, but through matrix products, which are many times faster."""
    distances, done = np.empty(len(points) * (len(points) - 1) // 2), 0
    for start in range(0, len(points), step):
        for row, cosines in enumerate(points[start : start + step] @ points[start:].T):
            later = cosines[row + 1 :]
            distances[done : done + len(later)] = 1 - later
            done += len(later)
    return distances.clip(0, 2, out=distances)


def _cluster_table(words: list[str], points: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    labels, _ = pd.factorize(labels)
    ranks = np.argsort(np.argsort(-np.bincount(labels), kind="stable")) + 1
    centres = pd.DataFrame(points, copy=False).groupby(labels).sum().to_numpy()
    cosines = row_dots(points, unit_length(centres)[labels])
    table = pd.DataFrame({"cluster": ranks[labels], "word": words, "estimate": cosines})
    return table.sort_values(["cluster", "estimate"], ascending=[True, False], ignore_index=True)
