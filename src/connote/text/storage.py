"""Arrays that move to memory-mapped temporary files once they are large."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import IO, Any

import numpy as np

from connote.errors import ConnoteError

SPILL_BYTES = 256 << 20
BLOCK = 1 << 22
_FIRST_ROOM = 1 << 17


class Spool:
    """An array built by appending."""

    def __init__(self, dtype: Any) -> None:
        self._held = np.empty(0, dtype)
        self._file: IO[bytes] | None = None
        self.size = 0

    def append(self, values: Any) -> None:
        values = np.ascontiguousarray(values, self._held.dtype)
        start, self.size = self.size, self.size + len(values)
        most_held = SPILL_BYTES // values.itemsize
        if self.size > most_held:
            self._spill(self._held[:start], values)
            return
        if self.size > len(self._held):
            # Room that is not yet filled takes no memory, whereas moving a large array would.
            room = _FIRST_ROOM if self.size <= _FIRST_ROOM else most_held
            earlier, self._held = self._held[:start], np.empty(room, values.dtype)
            self._held[:start] = earlier
        self._held[start : self.size] = values

    def _spill(self, *parts: np.ndarray) -> None:
        try:
            # The file has no name, so it goes when the array does, even if the process is killed.
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._file.writelines(part.data for part in parts)
            self._file.flush()
        except OSError as error:
            raise ConnoteError(
                f"Cannot keep this large corpus in {tempfile.gettempdir()}: {error.strerror}. "
                "Set the environment variable TMPDIR to a folder on a disk with more room."
            ) from error
        self._held = np.empty(0, self._held.dtype)

    def finish(self) -> np.ndarray:
        if self._file is None:
            self._held.resize(self.size, refcheck=False)  # no view of it has been given out
            return self._held
        with self._file:
            return np.asarray(np.memmap(self._file, self._held.dtype, "r", shape=self.size))


def spooled(parts: Iterable[np.ndarray], dtype: Any) -> np.ndarray:
    spool = Spool(dtype)
    for part in parts:
        spool.append(part)
    return spool.finish()


def offsets_of(lengths: Any) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def blocks(array: np.ndarray) -> Iterator[np.ndarray]:
    return (array[start : start + BLOCK] for start in range(0, len(array), BLOCK))


def batches(offsets: np.ndarray, size: int) -> Iterator[tuple[int, int]]:
    """Ranges of whole items, first and one past the last, that each span about `size`."""
    cuts = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size))
    return pairwise(np.unique([0, *cuts, len(offsets) - 1]).tolist())


def slices(array: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> Iterator[np.ndarray]:
    """The values of each `array[start:stop]` in turn, in pieces of bounded size."""
    lengths = stops - starts
    for first, last in batches(offsets_of(lengths), BLOCK):
        begin, end, sizes = starts[first:last], stops[first:last], lengths[first:last]
        if np.array_equal(begin[1:], end[:-1]):  # they adjoin
            yield array[begin[0] : end[-1]]
        elif sizes.mean() > 64:
            yield np.concatenate([array[a:b] for a, b in zip(begin, end, strict=True)])
        else:  # short slices are quicker to gather by index
            yield array[np.repeat(end - np.cumsum(sizes), sizes) + np.arange(sizes.sum())]


@dataclass(frozen=True)
class Texts:
    """Documents as written: ranges of one UTF-8 buffer, which subsets share."""

    data: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    @classmethod
    def end_to_end(cls, data: np.ndarray, offsets: np.ndarray) -> "Texts":
        return cls(data, offsets[:-1], offsets[1:])

    @classmethod
    def concat(cls, parts: "list[Texts]") -> "Texts":
        pieces = (piece for part in parts for piece in slices(part.data, part.starts, part.stops))
        lengths = np.concatenate([part.stops - part.starts for part in parts])
        return cls.end_to_end(spooled(pieces, np.uint8), offsets_of(lengths))

    def __getitem__(self, document: int) -> str:
        return str(self.data[self.starts[document] : self.stops[document]].data, "utf-8", "replace")

    def take(self, rows: np.ndarray) -> "Texts":
        return Texts(self.data, self.starts[rows], self.stops[rows])

    def compact(self) -> "Texts":
        """The same texts, without the bytes of documents that a subset left out."""
        _, distinct = np.unique(self.starts, return_index=True)
        bytes_in_use = (self.stops - self.starts)[distinct].sum()
        return self if bytes_in_use == len(self.data) else Texts.concat([self])

    def __reduce__(self) -> tuple[Any, ...]:
        own = self.compact()
        return Texts, (own.data, own.starts, own.stops)
