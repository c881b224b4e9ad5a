"""Read GloVe and word2vec text: on each line a word, then its numbers."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from connote.errors import ConnoteError
from connote.runtime.parallel import run_jobs
from connote.vectors.formats.layout import START_BYTES, Block, Layout, VectorFile, is_number, shown

# Starting numba costs about as much as parsing this many bytes without it.
KERNEL_BYTES = 24 << 20
_BYTES_A_NUMBER = 9
_CHUNK_BYTES = 1 << 21
_LARGEST = float(np.finfo(np.float32).max)


def text_blocks(
    file: VectorFile, layout: Layout, limit: int, threads: int | None
) -> Iterator[Block]:
    """Up to `limit` words."""
    chunks = _whole_lines(file, file.start[layout.offset :])
    large = min(file.size, limit * layout.dim * _BYTES_A_NUMBER) > KERNEL_BYTES
    if large:
        scans = run_jobs(_scan, chunks, layout.dim, threads=threads)
    else:
        scans = (_split(chunk, layout.dim) for chunk in chunks)
    line, done = layout.first_line, 0
    for chunk, matrix, spans, n_lines in scans:
        block = _finished(file.path, chunk, matrix, spans[: limit - done], line)
        yield block
        line, done = line + n_lines, done + len(block.words)
        if done == limit:
            return


def _whole_lines(file: VectorFile, start: bytes) -> Iterator[bytes]:
    """Chunks that each end with a line feed."""
    rest, old_mac = b"", b"\n" not in start
    for data in chain([start], iter(lambda: file.read(_CHUNK_BYTES), b"")):
        data = data.replace(b"\r", b"\n") if old_mac and b"\n" not in data else data
        end = data.rfind(b"\n") + 1
        if end:
            yield b"".join((rest, memoryview(data)[:end]))
        rest = data[end:] if end else rest + data
        if len(rest) > START_BYTES:
            raise ConnoteError(
                f"{file.path} has a line of over {START_BYTES >> 20} MB: it is damaged."
            )
    if rest:
        yield rest + b"\n"


def _split(chunk: bytes, dim: int) -> tuple[bytes, np.ndarray, np.ndarray, int]:
    """As `scan_lines`, but leaving every line to `parse_line`."""
    spans, start = [], 0
    lines = chunk.split(b"\n")[:-1]
    for index, line in enumerate(lines):
        if line.strip():
            spans.append((start, start + len(line), index, False))
        start += len(line) + 1
    matrix = np.empty((min(len(spans), len(chunk) // (2 * dim)), dim), np.float32)
    return chunk, matrix, np.array(spans, np.int64).reshape(-1, 4), len(lines)


def _scan(chunk: bytes, dim: int) -> tuple[bytes, np.ndarray, np.ndarray, int]:
    from connote.vectors.formats.text_kernel import scan_lines

    return chunk, *scan_lines(chunk, dim)


def _finished(file: Path, chunk: bytes, matrix: np.ndarray, spans: np.ndarray, first: int) -> Block:
    """Cut out the words, and parse the lines that the scan left."""
    starts, ends, lines, plain = spans.T
    lines = (lines + first).tolist()
    words = [chunk[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    for row in np.flatnonzero(plain == 0).tolist():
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
    if not sound or line.count(b"_") > word.count(b"_") or _holds_values(word, fields[0]):
        raise ConnoteError(f"Line {number:,} of {file} {_fault(line, dim)}")
    return word, values


def _holds_values(word: bytes, first_value: bytes) -> bool:
    """Whether a word with spaces is more likely a word and some numbers too many.

    In `route 66 0.12 0.5` the whole number stands out from the decimals, and belongs to the word.
    """
    numbers = [part for part in word.split()[1:] if is_number(part) and not part.isalpha()]
    stands_out = b"".join(numbers).isdigit() and not first_value.lstrip(b"+-").isdigit()
    return bool(numbers) and not stands_out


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
