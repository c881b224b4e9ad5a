"""A corpus's arrays, and changes to them that never need a corpus-sized temporary."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from connote.runtime.jit import kernel, read_only
from connote.text.storage import BLOCK, Spool, batches, offsets_of, slices, spooled

GAP = -1


class Tokens(NamedTuple):
    """Word ids, and the offsets of documents and of sentences. No sentence is empty."""

    ids: np.ndarray
    offsets: np.ndarray
    sentences: np.ndarray

    def runs(self) -> "Iterator[Tokens]":
        """Runs of whole documents, each with offsets that start from 0."""
        for first, last in batches(self.offsets, BLOCK):
            start, stop = self.offsets[first], self.offsets[last]
            low, high = np.searchsorted(self.sentences, [start, stop])
            offsets, sentences = self.offsets[first : last + 1], self.sentences[low : high + 1]
            yield Tokens(self.ids[start:stop], offsets - start, sentences - start)

    def rewrite(self, change: "Callable[[Tokens], Tokens]") -> "Tokens":
        """Apply `change` to one run at a time."""
        writer = TokenWriter()
        for run in self.runs():
            writer.append(change(run))
        return writer.finish()

    def renumber(self, new_ids: np.ndarray) -> "Tokens":
        """Replace id i by `new_ids[i]`. Gaps stay."""
        return self._replace(ids=np.append(new_ids, GAP).astype(np.int32).take(self.ids))

    def keep(self, kept: np.ndarray) -> "Tokens":
        """Only the positions marked True, closed up."""
        positions = np.flatnonzero(kept)
        offsets = np.searchsorted(positions, self.offsets)
        sentences = np.searchsorted(positions, self.sentences)
        return Tokens(self.ids[positions], offsets, sentences)

    def take(self, rows: np.ndarray) -> "Tokens":
        """These documents, in this order."""
        starts, stops = self.offsets[rows], self.offsets[rows + 1]
        offsets = offsets_of(stops - starts)
        first, last = (np.searchsorted(self.sentences, edge) for edge in (starts, stops))
        sentences = Spool(np.int64)
        for low, high in batches(offsets, BLOCK):
            old = np.concatenate([*slices(self.sentences, first[low:high], last[low:high])])
            shifts = offsets[low:high] - starts[low:high]
            sentences.append(old + np.repeat(shifts, last[low:high] - first[low:high]))
        sentences.append(offsets[-1:])
        return Tokens(
            spooled(slices(self.ids, starts, stops), np.int32), offsets, sentences.finish()
        )


class TokenWriter:
    """Lays runs of documents end to end."""

    def __init__(self) -> None:
        self._ids = Spool(np.int32)
        self._offsets = Spool(np.int64)
        self._sentences = Spool(np.int64)

    def append(self, part: Tokens) -> None:
        """Add documents. `sentences` may repeat, and need not include the documents' starts."""
        starts = np.sort(np.concatenate([part.offsets, part.sentences]), kind="stable")
        self._sentences.append(starts[:-1][np.diff(starts) > 0] + self._ids.size)
        self._offsets.append(part.offsets[:-1] + self._ids.size)
        self._ids.append(part.ids)

    def finish(self) -> Tokens:
        self._offsets.append([self._ids.size])
        self._sentences.append([self._ids.size])
        return Tokens(self._ids.finish(), self._offsets.finish(), self._sentences.finish())


def documents_at(offsets: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return np.searchsorted(offsets, positions, "right") - 1


def count_words(ids: np.ndarray, n_words: int) -> np.ndarray:
    counts = np.zeros(n_words + 1, np.int64)
    _count(read_only(ids), counts)
    return counts[:-1]


def positions_of(ids: np.ndarray, wanted: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Where the words marked in `wanted` occur."""
    found = np.empty(counts[wanted].sum(), np.int64)
    return found[: _positions_of(read_only(ids), np.append(False, wanted), found)]


@kernel()
def _count(ids: np.ndarray, counts: np.ndarray) -> None:
    for word in ids:
        counts[word] += 1  # a gap lands in the spare last cell


@kernel()
def _positions_of(ids: np.ndarray, wanted: np.ndarray, found: np.ndarray) -> int:
    n = 0
    for position in range(len(ids)):
        if wanted[np.uint32(ids[position] + 1)]:
            if n == len(found):
                break
            found[n] = position
            n += 1
    return n
