"""Tables in and out."""

import re
from typing import Any

import pandas as pd

from connote.errors import ConnoteError, listing
from connote.files.atomic import PathLike, existing_file, write_text

_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")


def as_frame(frame: Any) -> pd.DataFrame:
    """A pandas frame with distinct text names, from pandas, polars, Arrow or a dict of columns."""
    if hasattr(frame, "collect_schema") and hasattr(frame, "collect"):
        frame = frame.collect()
    if isinstance(frame, dict):
        try:
            frame = pd.DataFrame(frame)
        except ValueError as error:
            raise ConnoteError(f"These columns do not make a table: {error}.") from error
    elif not isinstance(frame, pd.DataFrame) and hasattr(frame, "to_pandas"):
        frame = frame.to_pandas()
    if not isinstance(frame, pd.DataFrame):
        raise ConnoteError(
            f"A pandas or polars frame was needed, but a {type(frame).__name__} came."
        )
    frame = frame.rename(columns=str)
    if repeated := list(frame.columns[frame.columns.duplicated()]):
        raise ConnoteError(f"Several columns are named {listing(repeated)}. Rename all but one.")
    return frame


def read_table(path: PathLike) -> pd.DataFrame:
    file = existing_file(path)
    return pd.read_parquet(file) if file.suffix == ".parquet" else pd.read_csv(file)


def to_csv_text(frame: pd.DataFrame) -> str:
    def guard(cell: Any) -> Any:
        return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell

    return frame.astype(object).map(guard).rename(columns=guard).to_csv(index=False)


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    write_text(path, to_csv_text(frame))
