"""Column names as users type them, and values as they would write them."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_column, listing

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)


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
    codes, levels = column.factorize()
    texts = [str(int(x) if isinstance(x, float) and x.is_integer() else x).strip() for x in levels]
    texts = [text.removesuffix(" 00:00:00") for text in texts]
    return pd.Series(np.array([*texts, None], object)[codes], column.index, TEXT, column.name)
