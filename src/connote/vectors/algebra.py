"""Reshape a whole space: rescale it, or keep, drop or stretch some of its directions."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from connote.errors import ConnoteError, check_count
from connote.vectors.queries import resolve
from connote.vectors.spans import ROUNDING, basis_of

if TYPE_CHECKING:
    from connote.vectors.vectors import Vectors
    from connote.words.lookup import Words

_VALUES_AT_ONCE = 1 << 20


def subset(vectors: Vectors, words: Words | None, n: int | None) -> Vectors:
    if (words is None) == (n is None):
        raise ConnoteError("Give either words, or n for the first n words.")
    if words is not None:
        rows = vectors.rows(vectors.known(words))
    else:
        check_count("n", n)
        rows = np.arange(len(vectors))[:n]
    kept = [vectors.words[row] for row in rows.tolist()]
    state = {name: array[rows] for name, array in vectors.state.items()}
    return type(vectors)(kept, vectors.matrix[rows], info=vectors.info, state=state, copy=False)


def normalize(vectors: Vectors) -> Vectors:
    matrix = vectors.matrix / np.where(vectors.norms > 0, vectors.norms, 1)[:, None]
    return _derived(vectors, matrix, "normalize")


def project(vectors: Vectors, directions: Any) -> Vectors:
    basis, label = _basis(vectors, directions)
    return _mapped(vectors, lambda rows: rows @ basis.T @ basis, f"project {label}")


def stretch(vectors: Vectors, directions: Any, factor: float) -> Vectors:
    if not isinstance(factor, numbers.Real) or not math.isfinite(factor):
        raise ConnoteError(f"factor is {factor!r}, but must be a number, such as 2.")
    basis, label = _basis(vectors, directions)
    step = f"stretch {label} by {factor}" if factor else f"reject {label}"
    return _mapped(vectors, lambda rows: rows + (factor - 1) * (rows @ basis.T) @ basis, step)


def remove_components(vectors: Vectors, n: int | None) -> Vectors:
    n = max(1, round(vectors.dim / 100)) if n is None else n
    check_count("n", n, minimum=0, maximum=vectors.dim - 1)
    mean = vectors.matrix.mean(axis=0, dtype=np.float64)
    scatter = np.zeros((vectors.dim, vectors.dim))
    for span in _blocks(vectors):
        centred = vectors.matrix[span] - mean
        scatter += centred.T @ centred
    top = np.linalg.eigh(scatter).eigenvectors[:, vectors.dim - n :]
    return _mapped(
        vectors, lambda rows: rows - mean - (rows - mean) @ top @ top.T, f"remove {n} components"
    )


def _basis(vectors: Vectors, directions: Any) -> tuple[np.ndarray, str]:
    queries = resolve(vectors, directions)
    return basis_of(queries.matrix), ", ".join(queries.labels)


def _blocks(vectors: Vectors) -> Iterator[slice]:
    size = max(1, _VALUES_AT_ONCE // vectors.dim)
    return (slice(start, start + size) for start in range(0, len(vectors), size))


def _mapped(vectors: Vectors, change: Callable[[np.ndarray], np.ndarray], step: str) -> Vectors:
    matrix = np.empty_like(vectors.matrix)
    for span in _blocks(vectors):
        rows = change(vectors.matrix[span].astype(np.float64))
        # A word wholly removed leaves rounding error, which would pose as a direction.
        rows[np.linalg.norm(rows, axis=1) < ROUNDING * vectors.norms[span]] = 0
        matrix[span] = rows
    return _derived(vectors, matrix, step)


def _derived(vectors: Vectors, matrix: np.ndarray, step: str) -> Vectors:
    """The record of changes grows. Training state goes, since it fits only the old space."""
    info = {**vectors.info, "changes": [*vectors.info.get("changes", ()), step]}
    return type(vectors)(vectors.words, matrix, info=info, copy=False)
