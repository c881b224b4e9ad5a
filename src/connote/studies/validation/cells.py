"""Tables of words, whose cells must stay text: "1984", "true" and "NA" are words here."""

import os
import re
import unicodedata
from typing import Any

import pandas as pd

from connote.errors import ConnoteError, listing
from connote.files.atomic import existing_file
from connote.files.columns import plain_name
from connote.files.formats import read_batches
from connote.files.rows import ReadOptions
from connote.files.tables import as_frame
from connote.files.values import GUARDED_FORMULA


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def text_table(source: Any, *required: str, what: str) -> pd.DataFrame:
    """A file or frame as stripped text, with "" for no value and plainly spelled column names."""
    if is_path(source):
        batches = read_batches(existing_file(source), ReadOptions(required[0]))
        table = pd.concat([batch.table for batch in batches], ignore_index=True)
    else:
        table = source
    table = as_frame(as_frame(table).rename(columns=lambda n: plain_name(n.replace(".", " "))))
    if absent := [name for name in required if name not in table]:
        raise ConnoteError(
            f"{source if is_path(source) else 'The table'} has no column {listing(absent)}, so it "
            f"cannot be {what}. Its columns are {listing(table.columns, 20)}."
        )
    return pd.DataFrame({name: _texts(column) for name, column in table.items()}, dtype=object)


def _texts(column: pd.Series) -> Any:
    codes, levels = pd.factorize(column.astype("string").fillna(""))
    clean = [re.sub(GUARDED_FORMULA, r"\1", level.strip()) for level in levels]
    return pd.Series(clean, dtype=object).to_numpy()[codes]


def shown(word: str) -> str:
    """A word as raters see it. Capitals or underscores would betray which list it came from."""
    plain = unicodedata.normalize("NFC", word).replace("_", " ").replace("’", "'")
    return " ".join(plain.lower().split())
