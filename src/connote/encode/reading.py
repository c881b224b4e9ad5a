"""Transforms from files: connote's own, or a bare matrix joined to its vectors."""

import math
import re
from pathlib import Path

import numpy as np

from connote.encode.alc import ALC
from connote.encode.pooling import Pooling
from connote.errors import ConnoteError
from connote.files.archive import is_archive, open_archive
from connote.files.atomic import PathLike, existing_file
from connote.files.delimited import ragged_rows
from connote.files.streams import format_of, open_bytes
from connote.vectors.formats.rmatrix import read_r_matrix
from connote.vectors.vectors import Vectors, centered, check_vectors, vectors_from

_WORDS_COMPARED = 2_000
_MAX_BYTES = 1 << 28
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
Line = tuple[int, list[str]]


def read_alc(
    path: PathLike,
    vectors: Vectors | None = None,
    *,
    window: int | None = None,
    pooling: Pooling | None = None,
) -> ALC:
    """Open a saved ALC, or read a matrix A, for which y = A u, and join it to its `vectors`.

    Args:
        path: A file from `ALC.save`, or a bare matrix: Khodak's .bin, R's .rds or .rda, or text.
        vectors: Those that a bare matrix was made for.
        window: Positions on each side; by default the saved one, or else 6.
        pooling: "mean" or "sum"; by default the saved one, or else "mean".
    """
    file = existing_file(path)
    if vectors is not None:
        check_vectors(vectors)
    given = {"window": window, "pooling": pooling}
    settings: dict = {name: value for name, value in given.items() if value is not None}
    if is_archive(file):
        with open_archive(file, "ALC") as archive:
            own, matrix = vectors_from(archive), archive.array("alc.npy")
            about = archive.json("alc.json")
            saved = ALC(own, matrix, **about | settings)
        if any(about[name] != value for name, value in settings.items()):
            saved.info.pop("recovery", None)  # it was measured under the saved settings
        if vectors is not None:
            saved.vectors = _in_space_of(own, vectors, file)
        return saved
    if vectors is None:
        raise ConnoteError(
            f"{file} holds only a matrix. Give the vectors that it was made for too: "
            "read_alc(path, vectors), or --vectors in the command."
        )
    return ALC(vectors, _read_matrix(file), info={"file": file.name}, **settings)


def _in_space_of(own: Vectors, given: Vectors, file: Path) -> Vectors:
    """A subset of the same vectors, or a copy rounded in a text file, still belongs.

    So do the vectors as they were before `fit_alc` centred them; they are centred likewise.
    """
    shared = [word for word in given.words if word in own][:_WORDS_COMPARED]
    if own.dim == given.dim and shared:
        gaps, allowed = given[shared] - own[shared], 0.01 * np.linalg.norm(own[shared])
        if np.linalg.norm(gaps) <= allowed:
            return given
        mean = np.array(own.info.get("center", 0.0))
        if np.linalg.norm((gaps - mean)[given[shared].any(axis=1)]) <= allowed:
            return centered(given, mean)
    raise ConnoteError(
        f"The transform in {file} was fitted on other vectors ({len(own):,} words, {own.dim} "
        f"dimensions) than these ({len(given):,} words, {given.dim} dimensions). Leave the vectors "
        "out to use those saved with it, or fit a new transform."
    )


def _read_matrix(file: Path) -> np.ndarray:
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
    lines = [
        (number, [cell.strip("\"'") for text in row for cell in text.split()])
        for number, row in ragged_rows(file, None)
    ]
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
    cells = row[1:] if has_names else row
    wrong = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
    if wrong or len(row) != width:
        problem = f"holds {wrong[0][:30]!r}" if wrong else f"has {len(row)} of {width} cells"
        raise ConnoteError(
            f"Line {number:,} of {file} {problem}, but a transform is a full matrix of numbers. "
            "Save or copy it again."
        )
    return [float(cell.replace(",", ".")) for cell in cells]
