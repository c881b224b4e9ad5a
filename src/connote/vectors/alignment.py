"""Rotating one model onto another, so that a word can be compared with itself across them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import polar

from connote.errors import ConnoteError
from connote.stats.sums import row_cosines, row_dots
from connote.vectors.space import has_direction, unit_vectors
from connote.vectors.vectors import Vectors, check_vectors
from connote.words.lookup import Words

_FOLDS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Alignment:
    """One model in the coordinates of another. Make one with `align`.

    Attributes:
        vectors: The rotated model, with all its words. Cosines within it are unchanged.
        base: The model that it was rotated onto.
        rotation: The orthogonal matrix, applied on the right.
        n_words: How many shared words it was fitted on.
        fit: Their mean cosine with themselves across the two models, once centred, each under a
            rotation fitted without it. It is 1 for a rotated copy, and near 0 for unrelated models.
    """

    vectors: Vectors
    base: Vectors
    rotation: np.ndarray
    n_words: int
    fit: float

    def __repr__(self) -> str:
        return f"<Alignment on {self.n_words:,} words: mean held-out cosine {self.fit:.2f}>"

    def drift(self, words: Words | None = None) -> pd.DataFrame:
        """Each word's cosine distance from itself, largest first: `word, estimate`.

        Rare words' vectors are noisy, and so seem to move most.

        Args:
            words: A word list; by default, every word that both models have.
        """
        shared = _shared_words(self.vectors, self.base, words)
        distances = 1 - row_dots(
            unit_vectors(self.vectors, shared), unit_vectors(self.base, shared)
        )
        table = pd.DataFrame({"word": shared, "estimate": distances})
        return table.sort_values("estimate", ascending=False, kind="stable", ignore_index=True)


def align(vectors: Vectors, base: Vectors, *, anchors: Words | None = None) -> Alignment:
    """Find the rotation that best carries `vectors` onto `base` (orthogonal Procrustes).

    Args:
        vectors: The model to rotate.
        base: The model whose coordinates it takes, with as many dimensions.
        anchors: Words whose meaning is taken to be stable; by default, all that both models have.

    Example:
        >>> early = cn.train_word2vec(corpus.subset(year=range(1900, 1910)))
        >>> late = cn.train_word2vec(corpus.subset(year=range(2000, 2010)))
        >>> cn.align(late, early).drift().head()
    """
    check_vectors(vectors)
    check_vectors(base)
    if vectors.dim != base.dim:
        raise ConnoteError(
            f"The models have {vectors.dim} and {base.dim} dimensions, and cannot be aligned. "
            "Train both with the same dim."
        )
    shared = _shared_words(vectors, base, anchors)
    if len(shared) < vectors.dim:
        raise ConnoteError(
            f"Aligning {vectors.dim} dimensions needs as many shared words, but there are only "
            f"{len(shared):,}. Use more anchors, more text or fewer dimensions."
        )
    own, other = unit_vectors(vectors, shared), unit_vectors(base, shared)
    products = own.T @ other
    rotation, fit = _rotation(products), _held_out_fit(own, other, products)
    matrix = vectors.matrix @ rotation.astype(np.float32)
    rotated = Vectors(vectors.words, matrix, info={**vectors.info, "fit": fit}, copy=False)
    return Alignment(rotated, base, rotation, len(shared), fit)


def _rotation(products: np.ndarray) -> np.ndarray:
    """Procrustes from the cross-products alone, so that leaving out a fold is a subtraction."""
    return polar(products)[0]


def _held_out_fit(own: np.ndarray, other: np.ndarray, products: np.ndarray) -> float:
    """Centred, since any two models agree on the direction that all their words share."""
    first, second = (rows - rows.mean(axis=0) for rows in (own, other))
    agreement = 0.0
    for start in range(_FOLDS):
        fold = slice(start, None, _FOLDS)
        rotation = _rotation(products - own[fold].T @ other[fold])
        agreement += row_cosines(first[fold] @ rotation, second[fold]).sum()
    return float(agreement / len(own))


def _shared_words(vectors: Vectors, base: Vectors, words: Words | None) -> list[str]:
    listed = vectors.words if words is None else base.known(vectors.known(words))
    usable = has_direction(vectors, vectors.rows(listed)) & has_direction(base, base.rows(listed))
    if not usable.any():
        raise ConnoteError(
            "The models share no words, so they cannot be compared. Check that both have the same "
            "language, letter case and stemming."
        )
    return [listed[row] for row in np.flatnonzero(usable).tolist()]
