"""Numbering distinct strings without making a Python object of each, which would take longer."""

import numpy as np
import pyarrow as pa

from connote.runtime.jit import kernel, read_only

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


class Spellings:
    """Numbers UTF-8 strings in order of first appearance. It grows past `expected` if it must."""

    def __init__(self, expected: int) -> None:
        # A table that stays in the processor's cache is quicker, so it starts small.
        self._slots = np.zeros(2 << max(32, expected).bit_length(), np.int32)
        self._bytes, self._ends = np.empty(0, np.uint8), np.zeros(len(self._slots), np.int64)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def number(self, data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """The id of each `data[start:stop]`. These must not overlap."""
        ids, done = np.empty(len(starts), np.int32), 0
        while True:
            self._make_room(len(data))
            strings = map(read_only, (data, starts[done:], stops[done:]))
            table = self._slots, self._bytes, self._ends, self._count
            n_numbered, self._count = _number(*strings, *table, ids[done:])
            done += n_numbered
            if done == len(starts):
                return ids
            self._enlarge()

    def array(self, first: int = 0) -> pa.Array:
        """The strings from id `first` on, not copied."""
        ends = self._ends[first : self._count + 1]
        buffers = pa.py_buffer(ends), pa.py_buffer(self._bytes[: ends[-1]])
        return pa.LargeStringArray.from_buffers(len(ends) - 1, *buffers)

    def _make_room(self, n_bytes: int) -> None:
        used = self._ends[self._count]
        if used + n_bytes > len(self._bytes):
            earlier, self._bytes = self._bytes, np.empty(2 * used + n_bytes, np.uint8)
            self._bytes[:used] = earlier[:used]

    def _enlarge(self) -> None:
        larger, ends = Spellings(2 * self._count), self._ends[: self._count + 1]
        larger.number(self._bytes, ends[:-1], ends[1:])
        self._slots, self._bytes, self._ends = larger._slots, larger._bytes, larger._ends


def number_spans(
    data: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> tuple[np.ndarray, pa.Array]:
    """An id for each word of a text, in order of first appearance, and each id's spelling."""
    spellings = Spellings(len(starts) // 6)
    return spellings.number(data, starts, stops), spellings.array()


def as_list(strings: pa.Array) -> list[str]:
    """Several times as quick as `to_pylist`."""
    return strings.to_numpy(zero_copy_only=False).tolist()


@kernel(inline="always")
def _eight_bytes(data: np.ndarray, at: np.uint64, left: np.uint64) -> np.uint64:
    """The next eight bytes as one number, or the `left` that remain if those are fewer."""
    value, eight = np.uint64(0), np.uint64(8)
    if at + eight > np.uint64(len(data)):
        for i in range(left):
            value |= np.uint64(data[at + i]) << eight * i
        return value
    for byte in range(8):  # compiles to one load, so that no jump depends on a word's length
        value |= np.uint64(data[at + np.uint64(byte)]) << np.uint64(8 * byte)
    return value & ~np.uint64(0) >> eight * (eight - min(left, eight))


@kernel(_nrt=False)
def _number(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    slots: np.ndarray,
    spellings: np.ndarray,
    ends: np.ndarray,
    n_types: int,
    ids: np.ndarray,
) -> tuple[int, int]:
    """Open addressing by a hash, until half the slots are full. Each holds an id plus one.

    Returns how many strings were numbered, and how many distinct ones there now are.
    """
    mask, one, eight = np.uint64(len(slots) - 1), np.uint64(1), np.uint64(8)
    for token in range(len(starts)):
        start, length = np.uint64(starts[token]), np.uint64(stops[token] - starts[token])
        code, i = length, np.uint64(0)
        while i < length:
            code = (code ^ _eight_bytes(data, start + i, length - i)) * _MIXER
            code, i = code ^ code >> np.uint64(32), i + eight
        slot = code * _MIXER >> np.uint64(32) & mask
        while slots[slot]:
            known = np.uint64(ends[slots[slot] - 1])
            if np.uint64(ends[slots[slot]]) - known == length:
                i = np.uint64(0)
                while i < length:
                    own = _eight_bytes(data, start + i, length - i)
                    if own != _eight_bytes(spellings, known + i, length - i):
                        break
                    i += eight
                if i >= length:
                    break
            slot = (slot + one) & mask
        if not slots[slot]:
            if 2 * n_types >= len(slots):
                return token, n_types
            free = np.uint64(ends[n_types])
            for byte in range(length):
                spellings[free + byte] = data[start + byte]
            n_types += 1
            ends[n_types], slots[slot] = free + length, n_types
        ids[token] = slots[slot] - 1
    return len(starts), n_types
