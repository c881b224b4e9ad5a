"""Tables in and out."""

import json
import re
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing
from connote.files.atomic import PathLike, as_path, existing_file, replacing, write_text
from connote.files.columns import as_text, plain_name
from connote.files.formats import READERS, read_batches
from connote.files.rows import Batch, ReadOptions
from connote.files.streams import COMPRESSED
from connote.files.values import with_types

# A spreadsheet runs a cell that starts so. An apostrophe in front makes it text.
_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")


class TableOptions(TypedDict, total=False):
    """What to say about a file that leaves something open."""

    encoding: str | None
    separator: str | None
    quoted: bool | None
    sheet: str | None
    decimal: str | None
    dayfirst: bool | None
    missing: Sequence[str | float] | str | float | None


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


def read_table(
    path: PathLike, *, column: str | None = None, **options: Unpack[TableOptions]
) -> pd.DataFrame:
    """Read CSV, TSV, Excel, JSON Lines, Parquet, Stata or R data, compressed or not.

    Args:
        path: The file. Its ending names the format; an unknown one is read as delimited text.
        column: One that the table has, which helps to find its header row and its sheet.
        **options: Those below, for what the file leaves open.

    Other Parameters:
        encoding (str): Such as "cp1250". UTF-8, UTF-16 and a few others are recognised.
        separator (str): One character, or "tab". By default, the one under which the rows fit.
        quoted (bool): Whether double quotes enclose cells.
        sheet (str): The sheet, or the R object, to read.
        decimal (str): The decimal mark, "." or ",".
        dayfirst (bool): Whether 01/02/2024 is the first of February.
        missing (list): Further values that mean missing, such as ["NA", -99].

    Returns:
        A pandas frame, in which numbers, dates and booleans have their types.

    Example:
        >>> cn.read_table("speeches.csv", missing=["unknown"]).head()
    """
    read_options = ReadOptions(column, **options)
    batches = list(read_batches(existing_file(path), read_options))
    return stack_batches(batches, read_options)


def stack_batches(batches: list[Batch], options: ReadOptions) -> pd.DataFrame:
    """One typed table. Columns whose names differ between batches only in case are one column."""
    spellings: dict[str, str] = {}
    untyped: set[str] = set()
    tables = []
    for batch in batches:
        table = as_frame(batch.table)
        known = {name: spellings.get(plain_name(name), name) for name in table}
        table = table.rename(columns={old: new for old, new in known.items() if new not in table})
        spellings = {plain_name(name): name for name in table} | spellings
        untyped.update(table.columns if batch.untyped else [])
        tables.append(table)
    whole = stack_tables([table for table in tables if len(table)] or tables)
    typed = with_types(
        whole[[name for name in whole if name in untyped]],
        options,
        bare_na=any(batch.bare_na for batch in batches),
        semicolons=any(batch.semicolons for batch in batches),
    )
    columns = {
        name: typed[name] if name in typed else _without(whole[name], options.markers)
        for name in whole
        if name in typed or name not in untyped
    }
    return pd.DataFrame(columns, index=whole.index)


def stack_tables(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """One below another. A column that is text in some becomes text: 2020 and "2020" are one."""
    whole = pd.concat(tables, ignore_index=True)
    for name in whole.columns[whole.dtypes == np.dtype(object)]:
        if pd.api.types.infer_dtype(whole[name]).startswith("mixed"):
            parts = [table[name].dropna() for table in tables if name in table]
            if any(len(part) and pd.api.types.is_string_dtype(part) for part in parts):
                whole[name] = as_text(whole[name])
    return whole


def _without(column: pd.Series, markers: list[str]) -> pd.Series:
    if not markers or pd.api.types.infer_dtype(column) == "mixed":
        return column
    column = column.mask(as_text(column).isin(markers))
    return column.cat.remove_unused_categories() if column.dtype == "category" else column


def to_csv_text(frame: pd.DataFrame, *, separator: str = ",") -> str:
    """CSV in which no text is a spreadsheet formula. `read_table` gives the text back."""

    def guard(cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        # The csv module can leave a lone carriage return unquoted, where it would start a row.
        return _FORMULA.sub("'", re.sub("\r\n?", "\n", cell))

    table = frame.rename(columns=guard)
    for at, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            table.isetitem(at, table.iloc[:, at].astype(object).map(guard))
    return table.to_csv(index=False, sep=separator, lineterminator="\n")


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
    if suffix == ".parquet":
        with replacing(path) as draft:
            with_one_type_a_column(table).to_parquet(draft, index=False)
    elif suffix in (".json", ".jsonl"):
        lines = _json_records(table)
        text = "\n".join(lines) if suffix == ".jsonl" else "[" + ",\n".join(lines) + "]"
        write_text(path, text + "\n")
    elif suffix in (".csv", ".tsv") or suffix not in [*READERS, *COMPRESSED]:
        text = to_csv_text(table, separator="\t" if suffix == ".tsv" else ",")
        # Without the mark, Excel garbles accents.
        write_text(path, text, "utf-8" if text.isascii() else "utf-8-sig")
    else:
        raise ConnoteError(f"Cannot write {path}. Use .csv, .tsv, .parquet, .json or .jsonl.")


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
