"""Read GloVe and word2vec text: on each line a word, then its numbers."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from connote.errors import ConnoteError
from connote.runtime.parallel import run_jobs
from connote.vectors.formats.layout import START_BYTES, Block, Layout, is_number, shown

# Starting numba costs about as much as parsing this many bytes without it.
KERNEL_BYTES = 40 << 20
_CHUNK_BYTES = 1 << 21
_LARGEST = 1e15  # so that squared lengths stay within float32
_INTEGER = re.compile(rb"\d+")


def text_blocks(
    file: Path, start: bytes, stream: IO[bytes], layout: Layout, limit: int, threads: int | None
) -> Iterator[Block]:
    """Up to `limit` words. `start` is what has been read of `stream` already."""
    chunks = _whole_lines(file, start[layout.offset :], stream)
    large = min(file.stat().st_size, limit * layout.dim * 9) > KERNEL_BYTES
    line, done = layout.first_line, 0
    while not large and done < limit and (chunk := next(chunks, None)):
        lines = chunk.split(b"\n")[:-1]
        block = _plain_block(file, lines, line, layout.dim, limit - done)
        yield block
        line, done = line + len(lines), done + len(block.words)
        # A compressed file shows its size only as it is read.
        large = stream.tell() > KERNEL_BYTES
    if not large or done == limit:
        return
    for chunk, matrix, spans, n_lines in run_jobs(_scan, chunks, layout.dim, threads=threads):
        block = _scanned_block(file, chunk, matrix, spans[: limit - done], line)
        yield block
        line, done = line + n_lines, done + len(block.words)
        if done == limit:
            return


def _whole_lines(file: Path, start: bytes, stream: IO[bytes]) -> Iterator[bytes]:
    """Chunks that each end with a line feed."""
    rest = b""
    for data in chain([start], iter(lambda: stream.read(_CHUNK_BYTES), b"")):
        end = data.rfind(b"\n") + 1
        if end:
            yield b"".join((rest, memoryview(data)[:end]))
        rest = data[end:] if end else rest + data
        if len(rest) > START_BYTES:
            raise ConnoteError(f"{file} has a line of over {START_BYTES >> 20} MB: it is damaged.")
    if rest:
        yield rest + b"\n"


def _plain_block(file: Path, lines: list[bytes], first: int, dim: int, limit: int) -> Block:
    numbered = [(number, line) for number, line in enumerate(lines, first) if line.strip()][:limit]
    parsed = [parse_line(file, line, number, dim) for number, line in numbered]
    matrix = np.array([values for _, values in parsed], np.float32).reshape(-1, dim)
    return Block([word for word, _ in parsed], matrix, [number for number, _ in numbered])


def _scan(chunk: bytes, dim: int) -> tuple[bytes, np.ndarray, np.ndarray, int]:
    from connote.vectors.formats.text_kernel import scan_lines

    return chunk, *scan_lines(chunk, dim)


def _scanned_block(
    file: Path, chunk: bytes, matrix: np.ndarray, spans: np.ndarray, first: int
) -> Block:
    """Finish the kernel's work: it leaves each line that is not plain to `parse_line`."""
    starts, ends, lines, plain = spans.T
    lines = (lines + first).tolist()
    words = [chunk[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    for row in np.flatnonzero(plain == 0):
        words[row], matrix[row] = parse_line(file, words[row], lines[row], matrix.shape[1])
    return Block(words, matrix[: len(words)], lines)


def parse_line(file: Path, line: bytes, number: int, dim: int) -> tuple[bytes, list[float]]:
    """The last `dim` fields are the vector, and all before them is the word, spaces included."""
    word, *fields = line.strip().rsplit(None, dim)
    try:
        values = list(map(float, fields))
    except ValueError:
        values = []
    sound = len(values) == dim and sum(map(abs, values)) < _LARGEST
    if not sound or line.count(b"_") > word.count(b"_") or _ends_in_value(word, fields[0]):
        raise ConnoteError(f"Line {number:,} of {file} {_fault(line, dim)}")
    return word, values


def _ends_in_value(word: bytes, first_value: bytes) -> bool:
    """Whether a word with spaces is more likely a word and one number too many.

    In `route 66 0.12 0.5` the whole number stands out from the decimals, and belongs to the word.
    """
    *before, last = word.split()
    if not before or not is_number(last) or last.isalpha():
        return False
    return not _INTEGER.fullmatch(last) or b"." not in first_value


def _fault(line: bytes, dim: int) -> str:
    word, *fields = line.split()
    if len(fields) >= dim:
        for field in fields[-dim:]:
            if not is_number(field) or not abs(float(field)) < _LARGEST / dim:
                return f"holds {shown(field)} where an ordinary number was needed. Fix the line."
    cause = "The file is cut short or damaged" if len(fields) < dim else "The file is damaged"
    return (
        f"has {len(fields):,} values after {shown(word)}, but {dim:,} were needed. "
        f"{cause}: fix the line, or download it again."
    )
