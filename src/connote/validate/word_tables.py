"""Tables of words, whose cells must stay text: "1984", "true" and "NA" are words here."""

import os
import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing
from connote.files.atomic import existing_file
from connote.files.columns import plain_name
from connote.files.formats import read_batches
from connote.files.rows import ReadOptions
from connote.files.tables import as_frame
from connote.files.values import GUARDED_FORMULA

ALL = "(all)"  # labels the last row of a result, which covers the others


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def text_table(source: Any, *required: str, what: str) -> pd.DataFrame:
    """A file or frame as stripped text, with "" for no value and plainly spelled column names."""
    if is_path(source):
        batches = read_batches(existing_file(source), ReadOptions(required[0]))
        table = pd.concat(batch.table for batch in batches)
    else:
        table = as_frame(source)
    names = [plain_name(str(name).replace(".", " ")) for name in table.columns]
    where = source if is_path(source) else "The table"
    if absent := [name for name in required if name not in names]:
        raise ConnoteError(
            f"{where} has no column {listing(absent)}, so it cannot be {what}. Its columns are "
            f"{listing(names, 20)}."
        )
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ConnoteError(f"{where} has several columns named {listing(repeated)}. Rename some.")
    cells = table.to_numpy(object, copy=True)
    cells[pd.isna(cells)] = ""
    return pd.DataFrame(np.frompyfunc(_text, 1, 1)(cells), columns=names, dtype=object)


def _text(cell: object) -> str:
    text = str(cell).strip()
    return re.sub(GUARDED_FORMULA, r"\1", text) if text[:1] == "'" else text


def as_shown(word: str) -> str:
    """A word as raters see it. Capitals or underscores would betray which list it came from."""
    plain = unicodedata.normalize("NFKC", word).replace("_", " ").replace("’", "'")
    return " ".join(plain.lower().split())
