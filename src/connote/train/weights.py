"""A model's weights before and after training: random or warm starts, and the finished vectors."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import connote
from connote.errors import ConnoteError, check_count, check_type
from connote.stats.sums import row_dots
from connote.train.checks import check_converging
from connote.vectors.vectors import Vectors

DEFAULT_DIM = 100
_ROWS_AT_ONCE = 1_024
_LARGEST_SQUARED_LENGTH = 1e12


def choose_dim(dim: int | None, start: Vectors | None) -> int:
    """The dimension asked for, which a warm start fixes."""
    if dim is not None:
        check_count("dim", dim, maximum=1_000_000)
    if start is None:
        return int(dim or DEFAULT_DIM)
    check_type("start", start, Vectors, "Pass an earlier model, or use read_vectors.")
    if dim not in (None, start.dim):
        raise ConnoteError(f"dim is {dim}, but start has {start.dim} dimensions. Leave dim out.")
    return start.dim


def fill_uniform(matrix: np.ndarray, limit: float, random: np.random.Generator) -> None:
    for first in range(0, len(matrix), _ROWS_AT_ONCE):
        part = matrix[first : first + _ROWS_AT_ONCE]
        part[:] = (random.random(part.shape, np.float32) - 0.5) * (2 * limit)


def unpadded(matrix: np.ndarray, dim: int) -> np.ndarray:
    """The first `dim` columns, closed up in the matrix's own memory."""
    closed = matrix.reshape(-1)[: len(matrix) * dim].reshape(-1, dim)
    for first in range(0, len(matrix), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        closed[rows] = matrix[rows, :dim].copy()
    return closed


def shared_rows(words: list[str], start: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the words that `start` has: among `words`, and in `start`."""
    theirs = start.rows(words)
    ours = np.flatnonzero(theirs >= 0)
    if not len(ours):
        raise ConnoteError(
            "start has none of the corpus's words, so it cannot start this model. Check that both "
            "have the same language, letter case and stemming."
        )
    return ours, theirs[ours]


def record(
    algorithm: str, settings: Mapping[str, Any], size: Mapping[str, Any], loss: list[float]
) -> dict[str, Any]:
    """How a model was made, as plain JSON data."""
    return {
        "algorithm": algorithm,
        "settings": {name: np.asarray(value).item() for name, value in settings.items()},
        "corpus": dict(size),
        "loss": loss,
        "connote": connote.__version__,
    }


def finish(
    words: list[str],
    matrix: np.ndarray,
    state: Mapping[str, np.ndarray],
    info: dict[str, Any],
    start: Vectors | None,
    start_state: Mapping[str, np.ndarray],
) -> Vectors:
    """The trained words, then those that only `start` has, unchanged."""
    for part in (matrix, *state.values()):
        longest = row_dots(part, part).max()
        check_converging(longest, _LARGEST_SQUARED_LENGTH, info["settings"]["learning_rate"])
    origin = None
    if start is not None:
        carried = np.setdiff1d(np.arange(len(start)), start.rows(words))
        origin = {"algorithm": start.info.get("algorithm"), "untrained_words": len(carried)}
        words = words + [start.words[row] for row in carried.tolist()]
        matrix = np.concatenate([matrix, start.matrix[carried]])
        state = {name: np.concatenate([state[name], start_state[name][carried]]) for name in state}
    state = {name: np.ascontiguousarray(part) for name, part in state.items()}
    matrix = np.ascontiguousarray(matrix)
    return Vectors(words, matrix, info={**info, "start": origin}, state=state, copy=False)
