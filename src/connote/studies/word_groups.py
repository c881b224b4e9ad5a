"""Groups of words that lie close together: k-means, and trees."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from connote.errors import check_choice, check_count
from connote.studies.word_maps import MAX_SEED, chosen_points
from connote.vectors.lookup import Words
from connote.vectors.poles import units
from connote.vectors.vectors import Vectors

Linkage = Literal["average", "complete", "single", "ward"]
MAX_TREE_WORDS = 20_000  # all distances are held at once: 1.6 GB for this many


def word_clusters(
    vectors: Vectors, words: Words | None = None, *, k: int, seed: int = 0
) -> pd.DataFrame:
    """k-means clusters of these words' unit vectors, by default the first 300 words'.

    Gives `cluster, word, estimate`. Cluster 1 is the largest, and each lists its most typical
    words first: `estimate` is the cosine with the cluster's centre.
    """
    from sklearn.cluster import KMeans

    check_count("seed", seed, minimum=0, maximum=MAX_SEED)
    known, points = chosen_points(vectors, words)
    check_count("k", k, maximum=len(np.unique(points, axis=0)))
    labels = KMeans(k, n_init=10, random_state=seed).fit_predict(points)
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

    def cut(self, k: int) -> pd.DataFrame:
        """The tree as `k` clusters (fewer only if merges tie), in `word_clusters`' form."""
        from scipy.cluster.hierarchy import fcluster

        check_count("k", k, maximum=len(self.words))
        return _cluster_table(self.words, self._points, fcluster(self.linkage, k, "maxclust"))


def word_tree(
    vectors: Vectors, words: Words | None = None, *, method: Linkage = "average"
) -> WordTree:
    """Cluster these words hierarchically, by default the first 300.

    Distance is 1 - cosine; for "ward", which needs it, the Euclidean one between unit vectors.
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
    numbers = np.argsort(np.argsort(-np.bincount(labels), kind="stable")) + 1
    centres = np.zeros((len(numbers), points.shape[1]))
    np.add.at(centres, labels, points)
    cosines = np.einsum("ij,ij->i", points, units(centres)[labels])
    table = pd.DataFrame({"cluster": numbers[labels], "word": words, "estimate": cosines})
    return table.sort_values(["cluster", "estimate"], ascending=[True, False], ignore_index=True)
