"""The search for one query, which waits for memory and for Python, not for arithmetic."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from connote.vectors.space import Space

_FLOAT32_SLACK = 1e-4
_WORDS_A_GROUP = 32
# A sketch is made once searches have taken about as long as making it, and loading numba, will.
_SEARCHES_BEFORE_SKETCH, _VALUES_BEFORE_SKETCH = 30, 4_000_000_000


class _RoughCosines:
    """What the searches of one set of vectors share. Those searched often get a smaller copy."""

    def __init__(self, vectors: Space) -> None:
        self.zeros = np.flatnonzero(vectors.norms == 0)
        self.divisors = np.where(vectors.norms > 0, vectors.norms, 1)
        self.slack = _FLOAT32_SLACK
        self.sketch: Any = None
        self._n_searches = 0

    def __call__(self, vectors: Space, unit: np.ndarray) -> np.ndarray:
        """Each word's cosine to within `slack`, or minus infinity for a vector of zeros."""
        self._n_searches += 1
        due = max(_SEARCHES_BEFORE_SKETCH, _VALUES_BEFORE_SKETCH / vectors.matrix.size)
        if self.sketch is None and self._n_searches >= due:
            from connote.vectors.sketch import Sketch

            sketch = Sketch(vectors)
            self.slack, self.sketch = _FLOAT32_SLACK + sketch.slack, sketch
        if self.sketch is None:
            cosines = vectors.matrix @ unit
            cosines /= self.divisors
        else:
            cosines = self.sketch.cosines(unit)
        cosines[self.zeros] = -np.inf
        return cosines


_rough_cosines: WeakKeyDictionary[Space, _RoughCosines] = WeakKeyDictionary()


def search_once(vectors: Space, unit: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The `n` nearest rows and their cosines, exact for all that rough ones cannot rule out."""
    if (rough_cosines := _rough_cosines.get(vectors)) is None:
        rough_cosines = _rough_cosines[vectors] = _RoughCosines(vectors)
    rough = rough_cosines(vectors, unit.astype(np.float32))
    floor = max(_reached_by(rough, n), -1) - 2 * rough_cosines.slack
    [rows] = (rough >= floor).nonzero()
    exact = np.vecdot(vectors.matrix.take(rows, axis=0), unit) / vectors.norms[rows]
    top = (-exact).argsort(kind="stable")[:n]
    return rows[top].astype(np.int32), exact[top].clip(-1, 1)


def _reached_by(values: np.ndarray, n: int) -> float:
    """A value just short of the n-th largest: that among the largest of each group."""
    n_groups = len(values) // _WORDS_A_GROUP
    if not 0 < n <= n_groups:
        return -np.inf
    largest = values[: n_groups * _WORDS_A_GROUP].reshape(-1, n_groups).max(axis=0)
    largest.partition(-n)
    return float(largest[-n])
