"""Vectors or ratings in a table with one row a word."""

from __future__ import annotations

import re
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
