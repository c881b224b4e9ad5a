"""Whatever a user may give for a point or direction, turned into labelled vectors."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from connote.errors import ConnoteError, listing
from connote.vectors.arithmetic import evaluate
from connote.words.lookup import names_file, spelling, word_list

if TYPE_CHECKING:
    from connote.vectors.vectors import Vectors

# Arithmetic that cancels leaves rounding error, which would pose as a direction.
_NO_LENGTH = 1e-12


class Queries(NamedTuple):
    labels: list[str]
    matrix: np.ndarray
    rows: list[list[int]]  # of the words that each query names

    def unit(self) -> np.ndarray:
        return self.matrix / np.linalg.norm(self.matrix, axis=1, keepdims=True)


def resolve(vectors: Vectors, query: Any, normalize: bool = True) -> Queries:
    """Read a word, arithmetic, a vector or an axis; or a list, matrix, dict or file of them."""
    labelled = _labelled(vectors, query)
    if not labelled:
        raise ConnoteError("The list of queries is empty. Give at least one word.")
    # Name all unknown words at once, and not just the first.
    words = (item for _, item in labelled if isinstance(item, str) and item.isalpha())
    vectors.require([spelling(vectors, word) for word in words])
    points = [_point(vectors, item, normalize) for _, item in labelled]
    labels = [label for label, _ in labelled]
    matrix = np.array([point for point, _ in points])
    with np.errstate(over="ignore"):
        lengths = np.linalg.norm(matrix, axis=1)
    if len(bad := np.flatnonzero(~np.isfinite(lengths) | (lengths < _NO_LENGTH))):
        raise ConnoteError(
            f"The query {listing(labels[i] for i in bad)} comes to zero or holds values that are "
            "not finite, so it has no direction."
        )
    return Queries(labels, matrix, [rows for _, rows in points])


def _labelled(vectors: Vectors, query: Any) -> list[tuple[str, Any]]:
    if isinstance(query, Mapping):
        return [(str(label), item) for label, item in query.items()]
    if names_file(query, vectors) or "word" in getattr(query, "columns", ()):
        query = word_list(query, vectors)
    elif hasattr(query, "columns"):
        query = np.asarray(query)
    single = isinstance(query, str) or not isinstance(query, Iterable) or np.isscalar(query)
    items = [query] if single else list(query)
    if not single and items and isinstance(items[0], numbers.Real):
        items = [items]
    return [
        (str(item) if isinstance(item, str) else getattr(item, "name", f"vector {number}"), item)
        for number, item in enumerate(items, 1)
    ]


def _point(vectors: Vectors, item: Any, normalize: bool) -> tuple[np.ndarray, list[int]]:
    if isinstance(item, str):
        return evaluate(vectors, item, normalize)
    try:
        point = np.asarray(getattr(item, "direction", item), np.float64)
    except (TypeError, ValueError):
        point = np.empty(())
    if point.shape != (vectors.dim,):
        came = f"an array of shape {point.shape}" if point.ndim else f"{item!r:.60}"
        raise ConnoteError(
            f"A query must be a word, arithmetic on words, an axis or {vectors.dim} numbers, but "
            f"{came} came. For the mean of several words, use vectors.mean(words)."
        )
    return point, []
