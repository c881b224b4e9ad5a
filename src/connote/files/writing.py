"""Tables as files that other programs read."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.files.atomic import PathLike, as_path, replacing
from connote.files.formats import READERS
from connote.files.streams import COMPRESSED
from connote.files.tables import as_frame

# A spreadsheet runs a cell that starts so. An apostrophe in front makes it text.
_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")
_WRITTEN = (".csv", ".tsv", ".parquet", ".json", ".jsonl")
_WRITTEN_AT_ONCE = 2 << 20  # bytes of a table


def to_csv_text(frame: pd.DataFrame, *, separator: str = ",", header: bool = True) -> str:
    """CSV in which no text is a spreadsheet formula. `read_table` gives the text back."""

    def guard(cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        # The csv module can leave a lone carriage return unquoted, where it would start a row.
        return _FORMULA.sub("'", re.sub("\r\n?", "\n", cell))

    table = frame.rename(columns=guard)
    for at, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU":
            table.isetitem(at, table.iloc[:, at].astype(object).map(guard))
    return table.to_csv(index=False, header=header, sep=separator, lineterminator="\n")


def write_table(frame: Any, path: PathLike) -> None:
    """Write CSV, TSV, Parquet, JSON or JSON Lines, as the name's ending says.

    In CSV and TSV, text that a spreadsheet would run as a formula gets an apostrophe in front,
    which `read_table` takes off again.

    Args:
        frame: A pandas or polars frame, or a dict of columns. Its index is not written.
        path: The file: .csv, .tsv, .parquet, .json or .jsonl. An unknown ending gives CSV.

    Example:
        >>> cn.write_table(vectors.neighbors("tariff"), "neighbors.csv")
    """
    table, suffix = as_frame(frame), as_path(path).suffix.lower()
    if suffix in [*READERS, *COMPRESSED] and suffix not in _WRITTEN:
        raise ConnoteError(f"Cannot write {path}. Use {', '.join(_WRITTEN)}.")
    with replacing(path) as draft:
        if suffix == ".parquet":
            with_one_type_a_column(table).to_parquet(draft, index=False)
            return
        as_json = suffix in (".json", ".jsonl")
        # Without a byte order mark, Excel garbles accents.
        encoding = "utf-8" if as_json or _is_ascii(table) else "utf-8-sig"
        with draft.open("w", encoding=encoding, newline="") as file:
            file.writelines((_json_pieces if as_json else _csv_pieces)(table, suffix))


def _slices(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Some rows at a time, so that the file is never whole in memory."""
    size = table.memory_usage(index=False, deep=True).sum() + 50 * table.size
    n_rows = max(1, _WRITTEN_AT_ONCE * len(table) // max(1, size))
    return (table.iloc[start : start + n_rows] for start in range(0, len(table), n_rows))


def _is_ascii(table: pd.DataFrame) -> bool:
    texts = table.loc[:, [dtype.kind in "OU" for dtype in table.dtypes]]
    cells = chain.from_iterable(rows.to_numpy(object).flat for rows in _slices(texts))
    return all(str(cell).isascii() for cell in chain(table.columns, cells))


def _csv_pieces(table: pd.DataFrame, suffix: str) -> Iterator[str]:
    separator = "\t" if suffix == ".tsv" else ","
    yield to_csv_text(table.iloc[:0], separator=separator)
    # pandas would write midnight in some slices and leave it off in others.
    dates = [name for name in table if table[name].dtype.kind == "M"]
    timed = [name for name in dates if (table[name].dt.normalize() < table[name]).any()]
    for rows in _slices(table):
        rows = rows.assign(**{name: rows[name].map(str, na_action="ignore") for name in timed})
        yield to_csv_text(rows, separator=separator, header=False)


def _json_pieces(table: pd.DataFrame, suffix: str) -> Iterator[str]:
    start, between, end = ("[", ",\n", "]\n") if suffix == ".json" else ("", "\n", "\n")
    yield start
    for number, rows in enumerate(_slices(table)):
        yield (between if number else "") + between.join(_json_records(rows))
    yield end


def _json_records(table: pd.DataFrame) -> list[str]:
    """pandas' own writer rounds to 15 decimals. JSON has no NaN or infinity: they become null."""

    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)

    cells = table.astype(object)
    records = cells.mask(table.isna() | table.isin([np.inf, -np.inf]), None).to_dict("records")
    return [json.dumps(record, ensure_ascii=False, default=plain) for record in records]


def with_one_type_a_column(table: pd.DataFrame) -> pd.DataFrame:
    """Parquet cannot hold a column that mixes types, so such a column becomes text."""
    table = table.copy(deep=False)
    for name in table.columns:
        column = table[name]
        values = getattr(column.dtype, "categories", column)
        if column.dtype.kind == "O" and pd.api.types.infer_dtype(values).startswith("mixed"):
            table[name] = column.astype(object).map(str, na_action="ignore")
    return table
