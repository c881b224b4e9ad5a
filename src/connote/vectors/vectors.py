"""An immutable float32 matrix and its words."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np


class Vectors:
    """Word vectors.

    Attributes:
        words: The words, by row.
        matrix: Read-only float32, words by dimensions.
        info: Plain JSON data on where they came from, such as training settings.
        state: Further arrays, one row a word, that training can resume from.
    """

    def __init__(
        self,
        words: Sequence[str],
        matrix: np.ndarray,
        *,
        info: Mapping[str, Any] | None = None,
        state: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        self.words = list(words)
        self.matrix = np.ascontiguousarray(matrix, dtype=np.float32).view()
        self.matrix.flags.writeable = False
        self.info = dict(info or {})
        self.state = dict(state or {})

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self._row_of

    def __getitem__(self, word: str) -> np.ndarray:
        return self.matrix[self._row_of[word]]

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    @cached_property
    def norms(self) -> np.ndarray:
        """The length of each row."""
        return np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix))

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """Each word's row as int32, or -1 where it has none."""
        return np.fromiter((self._row_of.get(word, -1) for word in words), np.int32)
