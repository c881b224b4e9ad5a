"""A square matrix as others save it: Khodak's .bin, R's .rds, or rows of text."""

import math
import re
from pathlib import Path

import numpy as np

from connote.errors import ConnoteError
from connote.files.streams import format_of, open_bytes, open_text
from connote.vectors.rmatrix import read_r_matrix

_MAX_BYTES = 1 << 28
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
Line = tuple[int, list[str]]


def read_matrix(file: Path) -> np.ndarray:
    with open_bytes(file) as stream:
        content = stream.read(_MAX_BYTES + 1) if file.stat().st_size <= _MAX_BYTES else None
    if content is None or len(content) > _MAX_BYTES:
        raise ConnoteError(f"{file} is over 256 MB, too large for a transform. Is it the vectors?")
    if format_of(file) in (".rds", ".rda", ".rdata"):
        return read_r_matrix(file)[0]
    if format_of(file) != ".bin":
        return _read_rows(file)
    dim = math.isqrt(len(content) // 4)
    if dim == 0 or 4 * dim * dim != len(content):
        raise ConnoteError(
            f"{file} has {len(content):,} bytes, which is not a square matrix of 4-byte floats. "
            "It may be cut short, or hold vectors rather than a transform."
        )
    return np.frombuffer(content, "<f4").reshape(dim, dim)


def _read_rows(file: Path) -> np.ndarray:
    """Titles, a header and a column of row names or numbers are passed over."""
    with open_text(file) as stream:
        texts = list(stream)
    # Where semicolons or tabs part the cells, a comma is a decimal mark.
    marks = ";\t|" if any(mark in max(texts, key=len, default="") for mark in ";\t|") else ", "
    cut = re.compile(rf"[{marks}]").split
    cells = ([cell.strip().strip("\"'").strip() for cell in cut(text)] for text in texts)
    lines = [(number, list(filter(None, row))) for number, row in enumerate(cells, 1)]
    numeric = [at for at, (_, row) in enumerate(lines) if _holds_values(row)]
    if not numeric:
        raise ConnoteError(f"{file} holds no rows of numbers, but a transform was needed.")
    body = [line for line in lines[numeric[0] : numeric[-1] + 1] if line[1]]
    first_cells = [row[0] for _, row in body]
    has_names = _counts_up(first_cells) or not any(map(_NUMBER.fullmatch, first_cells))
    width = max(len(row) for _, row in body)
    return np.array([_values(file, line, width, has_names) for line in body])


def _holds_values(row: list[str]) -> bool:
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in row)
    return numbers > max(1, len(row) / 2) and not _counts_up(row)


def _counts_up(cells: list[str]) -> bool:
    """Whether these are the numbers that pandas and R give to rows and columns."""
    return len(cells) > 2 and any(
        cells == [str(first + step) for step in range(len(cells))] for first in (0, 1)
    )


def _values(file: Path, line: Line, width: int, has_names: bool) -> list[float]:
    number, row = line
    wrong = [cell for cell in row[has_names:] if not _NUMBER.fullmatch(cell)]
    if wrong or len(row) != width:
        problem = f"holds {wrong[0][:30]!r}" if wrong else f"has {len(row)} of {width} cells"
        raise ConnoteError(
            f"Line {number:,} of {file} {problem}, but a transform is a full matrix of numbers. "
            "Save or copy it again."
        )
    return [float(cell.replace(",", ".")) for cell in row[has_names:]]
