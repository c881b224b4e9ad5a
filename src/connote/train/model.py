"""What word2vec and GloVe share: checks, starting weights, and the record of a fit."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
import psutil

import connote
from connote.errors import ConnoteError, check_count, check_type
from connote.vectors.vectors import Vectors

DEFAULT_DIM = 100
MAX_WINDOW = 1_000
MAX_EPOCHS = 100_000
_ROWS_AT_ONCE = 1_024


def check_number(name: str, value: Any, maximum: float, *, zero: bool = False) -> None:
    """Refuse anything but a number above 0 (or 0 itself, if allowed), up to `maximum`."""
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not real or not 0 <= value <= maximum or (value == 0 and not zero):
        span = f"from 0 to {maximum:,g}" if zero else f"above 0 and at most {maximum:,g}"
        raise ConnoteError(f"{name} is {value!r}, but must be a number {span}.")


def check_flag(name: str, value: object) -> None:
    if not isinstance(value, bool | np.bool_):
        raise ConnoteError(f"{name} is {value!r}, but must be True or False.")


def check_memory(needed: float, what: str, advice: str) -> None:
    total = psutil.virtual_memory().total
    if needed > 0.8 * total:
        raise ConnoteError(
            f"{what} would take about {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{total / 1e9:,.1f} GB. {advice}"
        )


def check_model_fits(words: int, dim: int, matrices: int) -> None:
    what = f"A model of {words:,} words in {dim:,} dimensions"
    check_memory(4.0 * matrices * words * (dim + 16), what, "Lower dim or raise min_count.")


def check_converging(loss: float, limit: float, learning_rate: float) -> None:
    if not loss <= limit:
        raise ConnoteError(
            f"Training diverged at learning_rate={learning_rate:g}: the loss rose to {loss:.3g}. "
            f"Try learning_rate={learning_rate / 5:.2g} or less."
        )


def choose_dim(dim: int | None, start: Vectors | None) -> int:
    """The dimension asked for, which a warm start fixes."""
    if dim is not None:
        check_count("dim", dim)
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
    algorithm: str,
    settings: Mapping[str, Any],
    size: Mapping[str, Any],
    loss: list[float],
    start: Vectors | None,
) -> dict[str, Any]:
    """How a model was made, as plain JSON data."""
    plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in settings.items()}
    origin = (
        None if start is None else {"words": len(start), "algorithm": start.info.get("algorithm")}
    )
    return {
        "algorithm": algorithm,
        "settings": plain,
        "corpus": dict(size),
        "start": origin,
        "loss": loss,
        "connote": connote.__version__,
    }


def finish(
    words: list[str],
    matrix: np.ndarray,
    state: dict[str, np.ndarray],
    info: dict[str, Any],
    start: Vectors | None,
    start_state: Mapping[str, np.ndarray],
) -> Vectors:
    """The trained words, then those that only `start` has, unchanged."""
    size = float(np.einsum("ij,ij->i", matrix, matrix).max())
    check_converging(
        size if math.isfinite(size) else math.nan, math.inf, info["settings"]["learning_rate"]
    )
    if start is not None:
        carried = np.setdiff1d(np.arange(len(start)), start.rows(words))
        words = words + [start.words[row] for row in carried.tolist()]
        matrix = np.concatenate([matrix, start.matrix[carried]])
        state = {
            name: np.concatenate([part, start_state[name][carried]]) for name, part in state.items()
        }
    state = {name: np.ascontiguousarray(part) for name, part in state.items()}
    return Vectors(words, matrix, info=info, state=state)
