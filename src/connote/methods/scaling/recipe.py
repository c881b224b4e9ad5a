"""What a scale is made of, and the formula that turns cosines into scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.text.corpus import Corpus
from connote.vectors.poles import units
from connote.vectors.vectors import Vectors

Method = Literal["ratio", "axis"]


@dataclass(frozen=True, eq=False)
class Recipe:
    """`poles` lists `pole, word, kept`. A given `direction` stands in for their difference."""

    vectors: Vectors
    poles: pd.DataFrame
    direction: np.ndarray | None
    method: Method
    normalize: bool
    smoothing: float | None
    frequencies: Corpus

    def counts(self, words: Sequence[str]) -> np.ndarray:
        if words is self.frequencies.words:
            return self.frequencies.counts
        index = self.frequencies.index
        ids = np.fromiter((index.get(word, -1) for word in words), np.int64, len(words))
        return np.where(ids >= 0, self.frequencies.counts[ids], 0)

    def weighted(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's row (-1 if its vector is absent or zero) and what to multiply it by."""
        rows = self.vectors.rows(words)
        norms = self.vectors.norms[rows].astype(np.float64)
        rows[norms == 0] = -1
        weights = np.ones(len(words))
        if self.smoothing is not None:
            shares = self.counts(words) / max(1, self.frequencies.n_tokens)
            weights = self.smoothing / (self.smoothing + shares)
        return rows, weights / np.where(norms > 0, norms, 1) if self.normalize else weights

    def directions(self) -> np.ndarray:
        """Unit rows: the positive pole, the negative pole, and the axis between them."""
        high, low = self._pole("positive"), self._pole("negative")
        between = high - low if self.direction is None else self.direction
        directions = units(np.array([high, low, between]))
        if np.isnan(directions).any():
            raise ConnoteError("The poles' vectors cancel out. Choose other words for them.")
        return directions

    def _pole(self, name: str) -> np.ndarray:
        words = self.poles["word"][(self.poles["pole"] == name) & self.poles["kept"]]
        rows, weights = self.weighted(list(words))
        return weights @ self.vectors.matrix[rows] / len(rows)

    def scores(self, cosines: np.ndarray) -> np.ndarray:
        if self.method == "axis":
            return cosines[:, 2].copy()
        below = 1 + cosines[:, 1]
        return (1 + cosines[:, 0]) / np.where(below > 0, below, np.nan)

    def shares(self, parts: np.ndarray) -> np.ndarray:
        """Split a score's distance from neutral among the vectors that sum to the document's."""
        cosines = parts @ self.directions().T / np.linalg.norm(parts.sum(axis=0))
        if self.method == "axis":
            return cosines[:, 2]
        return (cosines[:, 0] - cosines[:, 1]) / (1 + cosines[:, 1].sum())

    @property
    def neutral(self) -> float:
        return 1.0 if self.method == "ratio" else 0.0
