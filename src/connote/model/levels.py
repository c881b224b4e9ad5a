"""Finding the group that a user names."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from connote.errors import ConnoteError, listing, suggestion
from connote.files.columns import find_column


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
        f"{column} has no level {value!r}. Its levels are {listing(levels, 30)}."
        + suggestion(str(value), map(str, levels))
    )


def _without_zeros(level: Any) -> str:
    return str(level).removesuffix(".0").removesuffix(" 00:00:00")


def two_levels(column: pd.Series, a: Any, b: Any) -> tuple[Any, Any]:
    """The two groups to compare. Of a column with two levels, neither need be named."""
    levels = column.drop_duplicates().sort_values().tolist()
    a, b = (None if each is None else find_level(each, levels, column.name) for each in (a, b))
    others = [level for level in levels if level not in (a, b)]
    if (a is None or b is None) and len(levels) != 2:
        raise ConnoteError(
            f"{column.name} has the levels {listing(levels, 30)}. Name the two to compare."
        )
    return others[-1] if a is None else a, others[0] if b is None else b


def typed_conditions(typed: Iterable[tuple[str, str]], meta: pd.DataFrame) -> dict[str, list[Any]]:
    """Columns' own values for values typed as text, with commas between them."""
    conditions: dict[str, list[Any]] = {}
    for name, text in typed:
        column = find_column(name, meta.columns)
        levels = meta[column].dropna().drop_duplicates().tolist()
        values = [text] if matching_levels(text, levels) else map(str.strip, text.split(","))
        conditions.setdefault(column, []).extend(find_level(v, levels, column) for v in values)
    return conditions
