"""The checks that every way of training makes before and during the long work."""

import numbers
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import psutil

from connote.errors import ConnoteError

MAX_WINDOW = 1_000
MAX_EPOCHS = 100_000
_USABLE_MEMORY = 0.8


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
    if needed > _USABLE_MEMORY * total:
        raise ConnoteError(
            f"{what} would take about {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{total / 1e9:,.1f} GB. {advice}"
        )


def check_model_fits(words: int, dim: int, matrices: int, other_bytes: float = 0) -> None:
    what = f"A model of {words:,} words in {dim:,} dimensions"
    check_memory(4 * matrices * words * dim + other_bytes, what, "Lower dim or raise min_count.")


def check_converging(value: float, limit: float, learning_rate: float) -> None:
    """Refuse to go on once a loss or a length has passed its limit, or is NaN."""
    if not value <= limit:
        raise ConnoteError(
            f"Training diverged at learning_rate={learning_rate:g}: the fit got worse instead of "
            f"better. Try learning_rate={learning_rate / 5:.2g} or less."
        )


def check_any_pairs(pairs: int, advice: str) -> None:
    if not pairs:
        raise ConnoteError(
            "No two words are left within a window of each other, so there is nothing to learn "
            f"from. {advice}"
        )


@contextmanager
def naming_errors(where: str) -> Iterator[None]:
    """Say which of many models an error belongs to."""
    try:
        yield
    except ConnoteError as error:
        raise ConnoteError(f"{where}: {error}") from error
