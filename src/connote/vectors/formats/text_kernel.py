"""The compiled parser for the plain lines of a large text file."""

import numpy as np

from connote.runtime.jit import kernel

_POWERS = 10.0 ** np.arange(64)
_LINE_FEED, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _SMALL_E = b"\n +-.0e"
_MAX_DIGITS = 60
_LARGEST = 1e9
_ONE = np.uint64(1)  # unsigned positions spare numba its check for negative indices


def scan_lines(chunk: bytes, dim: int) -> tuple[np.ndarray, np.ndarray, int]:
    """Parse a chunk that ends with a line feed: its vectors, their spans, and its line count.

    Each line that is not blank has a span: start, end, line index, and whether it was plain. A
    plain line's span covers its word. Any other's covers the whole line, and its vector is unset.
    """
    data = np.frombuffer(chunk, np.uint8)
    # A sound line has two bytes or more for each field, so more rows than this follow a bad line.
    room = min(int(np.count_nonzero(data == _LINE_FEED)), len(chunk) // (2 * dim + 2) + 1)
    matrix, spans = np.empty((room, dim), np.float32), np.empty((room, 4), np.int64)
    rows, lines = _scan(data, matrix, spans, _POWERS)
    return matrix, spans[:rows], lines


@kernel()
def _scan(
    data: np.ndarray, matrix: np.ndarray, spans: np.ndarray, powers: np.ndarray
) -> tuple[int, int]:
    at, row, line = np.uint64(0), 0, 0
    while at < len(data) and row < len(matrix):
        while _is_blank(data[at]):
            at += _ONE
        if data[at] != _LINE_FEED:
            spans[row, 0] = at
            while data[at] != _LINE_FEED and not _is_blank(data[at]):
                at += _ONE
            word_end = at
            at, plain = _numbers(data, at, matrix[row], powers)
            while data[at] != _LINE_FEED:
                plain &= _is_blank(data[at])
                at += _ONE
            spans[row, 1] = word_end if plain else at
            spans[row, 2] = line
            spans[row, 3] = plain
            row += 1
        at += _ONE
        line += 1
    return row, line


@kernel(inline="always")
def _is_blank(byte: int) -> bool:
    """White space as `bytes.split` has it, bar the line feed."""
    return byte == _SPACE or (9 <= byte <= 13 and byte != _LINE_FEED)


@kernel()
def _numbers(
    data: np.ndarray, at: np.uint64, vector: np.ndarray, powers: np.ndarray
) -> tuple[np.uint64, bool]:
    """Fill `vector` from decimals. Stops at anything unusual, and never passes a line feed."""
    for column in range(len(vector)):
        if not _is_blank(data[at]):
            return at, False
        at += _ONE
        while _is_blank(data[at]):
            at += _ONE
        negative = data[at] == _MINUS
        at += np.uint64(negative)
        start, digits, decimals = at, 0.0, 0
        while _ZERO <= data[at] <= _ZERO + 9:
            digits = digits * 10 + (data[at] - _ZERO)
            at += _ONE
        if at == start:
            return at, False
        if data[at] == _POINT:
            at += _ONE
            while _ZERO <= data[at] <= _ZERO + 9:
                digits = digits * 10 + (data[at] - _ZERO)
                decimals += 1
                at += _ONE
        if data[at] | 32 == _SMALL_E:
            at, exponent = _exponent(data, at + _ONE)
            decimals -= exponent
        if abs(decimals) > _MAX_DIGITS:
            return at, False
        value = digits / powers[decimals] if decimals >= 0 else digits * powers[-decimals]
        if value > _LARGEST:
            return at, False
        vector[column] = value * (1 - 2 * negative)
    return at, True


@kernel()
def _exponent(data: np.ndarray, at: np.uint64) -> tuple[np.uint64, int]:
    """The signed number after an `e`; a huge one if there is none."""
    sign = -1 if data[at] == _MINUS else 1
    at += np.uint64(data[at] == _MINUS or data[at] == _PLUS)
    start, exponent = at, 0
    while _ZERO <= data[at] <= _ZERO + 9:
        exponent = min(exponent * 10 + int(data[at] - _ZERO), 1 << 40)
        at += _ONE
    return at, sign * exponent if at > start else 1 << 40
