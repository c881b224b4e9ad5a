"""Vectors, ratings or neighbours in a table with one row a word."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from connote.errors import ConnoteError, listing

if TYPE_CHECKING:
    import pandas as pd

# A first column with no name, as pandas and R write before the data.
_ROW_NUMBERS = re.compile(r"(?i)unnamed(: 0|_1)|").fullmatch


def by_word(table: pd.DataFrame) -> pd.DataFrame:
    """Indexed by a column `word`, or else by text in the index, or else by its first text."""
    names = [name for name in table if str(name).strip().lower() == "word"]
    if not names and table.index.inferred_type != "string":
        names = [name for name, dtype in table.dtypes.items() if dtype.kind == "O"]
    if names:
        table = table.astype({names[0]: object}).set_index(names[0])
    return table.drop(columns=[name for name in table.columns[:1] if _ROW_NUMBERS(str(name))])


def frame_rows(frame: Any) -> tuple[list[str], np.ndarray]:
    """A table's words and its matrix."""
    from connote.files.tables import as_frame

    table = by_word(as_frame(frame))
    if table.index.hasnans:
        raise ConnoteError(
            f"Row {table.index.isna().argmax() + 1:,} has no word. If pandas took 'NA' or 'null' "
            "for a missing value, read the file with keep_default_na=False."
        )
    others = [name for name, dtype in table.dtypes.items() if dtype.kind not in "fiu"]
    if others or table.index.inferred_type != "string":
        fault = f"{listing(others)} hold other things" if others else "this one has no words"
        raise ConnoteError(
            f"The table needs one column of words and the rest numbers, but {fault}."
        )
    return table.index.tolist(), table.to_numpy(np.float32, na_value=np.nan)


def frame_of(**columns: list[str] | np.ndarray) -> pd.DataFrame:
    """A table of lists of words and arrays of numbers, all of one length."""
    return _frame_maker(*columns)(list(columns.values()))


@cache
def _frame_maker(*names: str) -> Callable[[list[Any]], pd.DataFrame]:
    """pandas' own constructor takes longer than a search of small vectors, so this skips it."""
    import pandas as pd  # late, since loading it takes longer than reading most vector files
    import pyarrow as pa

    if pd.__version__.startswith("2."):
        return lambda columns: pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)
    from pandas.api.internals import create_dataframe_from_blocks

    header, text = pd.Index(names), pd.StringDtype("pyarrow", na_value=np.nan)
    places = list(np.arange(len(names))[:, None])

    def block(column: Any) -> Any:
        if isinstance(column, np.ndarray):
            return column[None]
        return pd.arrays.ArrowStringArray(pa.array(column, pa.large_string()), dtype=text)

    def make(columns: list[Any]) -> pd.DataFrame:
        blocks = list(zip(map(block, columns), places, strict=True))
        rows = pd.RangeIndex.from_range(range(len(columns[0])))
        return create_dataframe_from_blocks(blocks, rows, header.view())

    return make
