"""Column names as users type them, and values that stay what they were."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from connote.errors import ConnoteError, check_column, listing

if pd.__version__.startswith("2.2."):
    TEXT = pd.StringDtype("pyarrow_numpy")  # its name for the same type
else:
    TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
PARENT = "parent_doc_id"  # the column that says which document a sentence was cut from


def find_column(name: object, columns: Collection[Any]) -> Any:
    """The column that `name` means: itself, or the one that differs only in case or spacing."""
    if isinstance(name, str) and name not in list(columns):
        alike = [column for column in columns if plain_name(column) == plain_name(name)]
        if len(alike) == 1:
            return alike[0]
        if alike:
            raise ConnoteError(f"{name!r} could be any of the columns {listing(alike)}. Say which.")
    check_column(name, columns)
    return name


def plain_name(name: object) -> str:
    """`Doc ID `, `doc-id` and `doc_id` are one name."""
    return "_".join(str(name).casefold().replace("-", " ").split())


def as_text(column: pd.Series) -> pd.Series:
    """Values as trimmed text, with 7.0 written as 7 and a day without its midnight."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.astype(TEXT).str.strip()
    codes, levels = column.factorize()
    texts = [str(int(x) if isinstance(x, float) and x.is_integer() else x).strip() for x in levels]
    if pd.api.types.infer_dtype(levels) != "string":
        texts = [re.sub(r" 00:00:00([+-][\d:]+)?$", "", text) for text in texts]
    return pd.Series(np.array([*texts, None], object)[codes], column.index, TEXT, column.name)


def holds_long_ids(column: pd.Series) -> bool:
    """Whether some are whole numbers that a float would round."""
    return column.dtype.kind in "iu" and not column.dropna().between(-(2**53), 2**53).all()


def from_arrow(rows: pa.Table | pa.RecordBatch) -> pd.DataFrame:
    """Whole numbers with gaps become floats, as is usual in pandas, unless that rounds them."""
    nullable = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    table = rows.to_pandas(date_as_object=False, use_threads=False, types_mapper=nullable.get)
    table = table.reset_index(drop=table.index.names == [None])
    for at, (_, column) in enumerate(list(table.items())):
        if column.dtype == object and pd.api.types.infer_dtype(column) == "decimal":
            numbers = column.astype(float)
            exact = numbers.nunique() == column.nunique() and not (numbers.abs() > 2**53).any()
            table.isetitem(at, numbers if exact else as_text(column))
        elif column.dtype in nullable.values() and not (column.hasnans and holds_long_ids(column)):
            table.isetitem(at, column.astype(float if column.hasnans else column.dtype.numpy_dtype))
    return table
