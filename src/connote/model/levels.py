"""Finding the group that a user names."""

from collections.abc import Sequence
from typing import Any

from connote.errors import ConnoteError, listing, suggestion


def matching_levels(value: Any, levels: Sequence[Any]) -> list[Any]:
    """Levels equal to the value or, as a command line gives it, written the same way."""
    if not isinstance(value, str) and hasattr(value, "__len__"):
        return []
    return [level for level in levels if level == value] or [
        level for level in levels if str(value) in (str(level), _without_zeros(level))
    ]


def find_level(value: Any, levels: Sequence[Any], column: str) -> Any:
    if found := matching_levels(value, levels):
        return found[0]
    raise ConnoteError(
        f"{column} has no level {value!r} among these uses. Its levels are {listing(levels, 30)}."
        + suggestion(str(value), map(str, levels))
    )


def _without_zeros(level: Any) -> str:
    return str(level).removesuffix(".0").removesuffix(" 00:00:00")
