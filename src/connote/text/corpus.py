"""Documents as one flat array of word ids, with their metadata."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

GAP = -1


class Corpus:
    """Tokenised documents.

    Attributes:
        ids: Read-only int32, one for each position; `GAP` holds a position and is no word.
        offsets: Read-only int64; document d is `ids[offsets[d]:offsets[d + 1]]`.
        words: The vocabulary, by id.
        counts: How often each word occurs. A subset's vocabulary can hold words with count 0.
        meta: One row a document, always with `doc_id`.
        cluster: The column that groups dependent documents, `False` for none, or `None` if unsaid.
    """

    def __init__(
        self,
        ids: np.ndarray,
        offsets: np.ndarray,
        words: Sequence[str],
        meta: pd.DataFrame,
        cluster: str | Literal[False] | None = None,
    ) -> None:
        ids.flags.writeable = offsets.flags.writeable = False
        self.ids, self.offsets, self.words = ids, offsets, words
        self.meta, self.cluster = meta, cluster
        self.counts = np.bincount(ids[ids != GAP], minlength=len(words))

    @classmethod
    def from_tokens(
        cls,
        lists: Iterable[Sequence[str | None]],
        meta: pd.DataFrame | None = None,
        cluster: str | Literal[False] | None = None,
    ) -> "Corpus":
        """Take tokens as given. `None` is a gap."""
        lists = list(lists)
        ids, words = pd.factorize(np.array([t for tokens in lists for t in tokens], dtype=object))
        offsets = np.cumsum([0, *map(len, lists)])
        meta = pd.DataFrame(index=range(len(lists))) if meta is None else meta
        meta = meta.reset_index(drop=True)
        if "doc_id" not in meta:
            meta.insert(0, "doc_id", np.arange(1, len(lists) + 1))
        return cls(ids.astype(np.int32), offsets, list(words), meta, cluster)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def n_tokens(self) -> int:
        """The number of words, gaps not counted."""
        return int(self.counts.sum())

    def boundaries(self, sentences: bool = False) -> np.ndarray:
        """Offsets of the stretches that a window may not leave: documents, or sentences."""
        return self.offsets
