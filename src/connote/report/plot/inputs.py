"""What a plot may know of the table that it is given.

Users filter, sort, join and save these tables, so a plot relies only on their documented columns:
first the grouping columns, then what was measured, then `estimate`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from connote.errors import ConnoteError, listing
from connote.files.tables import as_frame
from connote.report.wording import level_text

# What `pd.read_csv` calls the row numbers that `to_csv` writes.
_SAVED_INDEX = "Unnamed: 0"


class Measured(NamedTuple):
    """What a table's estimates are.

    Attributes:
        groups: Its grouping columns.
        items: For each row, the word, pair of groups or sense that was measured.
        title: The name of the scale.
    """

    groups: list[str]
    items: pd.Series
    title: str


def table_of(result: Any, columns: Sequence[str], source: str) -> pd.DataFrame:
    """The result as a table with these columns; `source` is the call that makes such a table."""
    result = result.tidy() if hasattr(result, "tidy") else result
    if not hasattr(result, "columns"):
        raise ConnoteError(f"This plot takes what {source} gives, not {type(result).__name__}.")
    table = as_frame(result).reset_index(drop=True).drop(columns=_SAVED_INDEX, errors="ignore")
    if absent := [name for name in columns if name not in table]:
        raise ConnoteError(
            f"This plot takes what {source} gives, but the table has no {listing(absent)}."
        )
    if table.empty:
        raise ConnoteError("The table has no rows, so there is nothing to plot.")
    return table


def grouping_columns(table: pd.DataFrame, *own: str) -> list[str]:
    """The columns before the first of the result's `own`."""
    names = list(table.columns)
    return names[: min(names.index(name) for name in own if name in names)]


def measured(table: pd.DataFrame) -> Measured:
    """Read a table of cosines, distances or shares."""
    leading = grouping_columns(table, "estimate")
    if leading[-2:] == ["a", "b"]:
        pairs = row_labels(table, ["a"]) + " – " + row_labels(table, ["b"])
        return Measured(leading[:-2], pairs, _distance_title(pairs))
    if leading[-1:] == ["sense"]:
        return Measured(leading[:-1], "Sense " + row_labels(table, ["sense"]), "Share of uses")

    words = row_labels(table_of(table, ["word"], "similarity"), ["word"])
    groups, one_word = grouping_columns(table, "word", "rank"), words.nunique() == 1
    if "n_uses_a" in table:  # only a comparison counts two sides
        title = _distance_title(words)
    elif words.str.startswith("drift from ").all():
        title = words[0].replace("drift", "Distance", 1) if one_word else "Drift"
    elif set(words) == {"spread"} and "rank" not in table:
        title = "Spread"
    elif set(words) == {"sentiment"}:
        title = "Sentiment"
    else:
        title = f"Cosine similarity with “{words[0]}”" if one_word else "Cosine similarity"
    return Measured(groups, words, title)


def row_labels(table: pd.DataFrame, columns: list[str]) -> pd.Series:
    """One label a row from these columns' values; empty if there are no columns."""
    rows = table[columns].to_numpy(object)
    return pd.Series([", ".join(map(level_text, row)) for row in rows], table.index, dtype=object)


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


def _distance_title(pairs: pd.Series) -> str:
    return f"Distance, {pairs[0]}" if pairs.nunique() == 1 else "Distance"
