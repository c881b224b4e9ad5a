"""Where uses lie in a corpus, and which positions count as their context."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from connote.runtime.jit import kernel
from connote.text.corpus import Corpus


@dataclass(frozen=True)
class Windows:
    """Use i is `[start, stop)`, and its context is the rest of `[low, high)`."""

    low: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    high: np.ndarray

    @classmethod
    def around(cls, start: np.ndarray, stop: np.ndarray, bounds: np.ndarray, window: int) -> Self:
        """Reach `window` positions to each side, but not past `bounds`."""
        following = np.searchsorted(bounds, start, side="right")
        low, end = np.maximum(start - window, bounds[following - 1]), bounds[following]
        crossing = np.flatnonzero(stop > end)  # a phrase can run on into the next sentence
        end[crossing] = bounds[np.searchsorted(bounds, stop[crossing])]
        return cls(low, start, stop, np.minimum(end, stop + window))

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: np.ndarray | slice) -> "Windows":
        return Windows(self.low[rows], self.start[rows], self.stop[rows], self.high[rows])

    def with_target(self) -> "Windows":
        """The same reach, with the use itself counted as context."""
        return replace(self, stop=self.start)


@dataclass(frozen=True)
class Origin:
    """The corpus that uses came from, their places in it, and how they were embedded.

    Attributes:
        alc: The ALC that embedded them.
        vector_rows: The row in the vectors for each word of the corpus, or -1.
        is_complete: False once the user has taken a subset of the uses.
    """

    corpus: Corpus
    alc: Any
    windows: Windows
    vector_rows: np.ndarray
    target: str
    window: int
    keeps_target: bool
    transformed: bool
    is_complete: bool = True

    def context_counts(self, rows: np.ndarray) -> np.ndarray:
        """How often each word of the corpus occurs in these uses' contexts."""
        windows = self.windows[rows].with_target() if self.keeps_target else self.windows[rows]
        counts = np.zeros(len(self.corpus.words), np.int64)
        _count(self.corpus.ids, windows.low, windows.start, counts)
        _count(self.corpus.ids, windows.stop, windows.high, counts)
        return counts


@kernel()
def _count(ids: np.ndarray, starts: np.ndarray, stops: np.ndarray, counts: np.ndarray) -> None:
    for i in range(len(starts)):
        for position in range(starts[i], stops[i]):
            if ids[position] >= 0:
                counts[ids[position]] += 1
