"""Checks on what a plot is given."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from connote.errors import ConnoteError, listing
from connote.files.tables import as_frame


def table_of(result: Any, columns: Sequence[str], source: str) -> pd.DataFrame:
    """The result as a table with these columns; `source` is the call that makes such a table."""
    result = result.tidy() if hasattr(result, "tidy") else result
    if not hasattr(result, "columns"):
        raise ConnoteError(f"This plot takes what {source} gives, not {type(result).__name__}.")
    table = as_frame(result).reset_index(drop=True)
    if absent := [name for name in columns if name not in table]:
        raise ConnoteError(
            f"This plot takes what {source} gives, but the table has no {listing(absent)}."
        )
    if table.empty:
        raise ConnoteError("The table has no rows, so there is nothing to plot.")
    return table


def leading_columns(table: pd.DataFrame, *own: str) -> list[str]:
    """The grouping columns: those before the first of the result's `own`."""
    names = list(table.columns)
    return names[: min(names.index(name) for name in own if name in names)]


def is_continuous(column: pd.Series, least: int = 3) -> bool:
    """Whether the column belongs on a number line or a time line."""
    kinds = pd.api.types
    numeric = kinds.is_numeric_dtype(column) and not kinds.is_bool_dtype(column)
    return (numeric or kinds.is_datetime64_any_dtype(column)) and column.nunique() >= least


def check_size(count: int, most: int, things: str) -> None:
    if count > most:
        raise ConnoteError(
            f"{count:,} {things} came, but this figure can show {most:,}. Use fewer."
        )
