"""Error types, and the checks and phrases that error messages share."""

import difflib
import importlib
import inspect
import numbers
import warnings
from collections.abc import Collection, Iterable
from types import ModuleType
from typing import Any, get_args


class ConnoteError(Exception):
    """Root of every error that a user's input can cause."""


class ConnoteWarning(UserWarning):
    """Root of every warning that connote gives."""


def warn(message: str, category: type[ConnoteWarning] = ConnoteWarning) -> None:
    """Warn at the user's own line, however deep in the package the cause was found."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("connote."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def listing(items: Iterable[object], limit: int = 12) -> str:
    """Quote the first items for a message: `'a', 'b' and 3 more`."""
    items = list(items)
    shown = ", ".join(_quoted(item) for item in items[:limit])
    if len(items) > limit:
        return f"{shown} and {len(items) - limit:,} more"
    return shown


def _quoted(item: object) -> str:
    return repr(str(item)[:60]) if isinstance(item, str) else str(item)


def suggestion(word: str, known: Iterable[str]) -> str:
    """` Did you mean 'x'?` with its leading space, or nothing if no spelling is close."""
    lower = word.lower()
    # difflib is slow on a large vocabulary; a typo seldom changes both ends or the length by much.
    likely = [
        other
        for other in known
        if abs(len(other) - len(word)) <= 3
        and (other[:1].lower() == lower[:1] or other[-2:].lower() == lower[-2:])
    ]
    close = [other for other in likely if other.lower() == lower]
    close = close or difflib.get_close_matches(word, likely[:20_000], n=3, cutoff=0.7)
    return f" Did you mean {listing(close)}?" if close else ""


def check_column(name: object, columns: Collection[Any]) -> None:
    """Refuse a column name that the table lacks, listing those it has."""
    if not any(name == column for column in columns):
        raise ConnoteError(
            f"There is no column {name!r}. The columns are {listing(columns, 40)}."
            + suggestion(str(name), map(str, columns))
        )


def check_choice(name: str, value: object, options: Any) -> None:
    """Refuse a value outside the `Literal` type `options`."""
    if value not in get_args(options):
        raise ConnoteError(f"{name} is {value!r}, but must be one of {listing(get_args(options))}.")


def check_count(name: str, value: object, minimum: int = 1, maximum: int | None = None) -> None:
    """Refuse anything but a whole number in the given range."""
    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    number: Any = value
    if not whole or number < minimum or (maximum is not None and number > maximum):
        span = f"of {minimum:,} or more" if maximum is None else f"from {minimum:,} to {maximum:,}"
        raise ConnoteError(f"{name} is {value!r}, but must be a whole number {span}.")


def check_share(name: str, value: object) -> None:
    """Refuse anything but a number strictly between 0 and 1, such as a confidence level."""
    if not isinstance(value, numbers.Real) or not 0 < float(value) < 1:
        raise ConnoteError(f"{name} is {value!r}, but must be a number between 0 and 1.")


def check_type(name: str, value: object, expected: type, hint: str) -> None:
    """Refuse an argument of the wrong kind; `hint` says how to make the right one."""
    if not isinstance(value, expected):
        article = "an" if expected.__name__[0] in "AEIO" else "a"
        kind = f"{article} {expected.__name__}"
        raise ConnoteError(f"{name} must be {kind} object, not {type(value).__name__}. {hint}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ConnoteError(
            f"This needs the package {module!r}, which is not installed. "
            f'In connote\'s folder, run: pip install ".[{extra}]"'
        ) from error
