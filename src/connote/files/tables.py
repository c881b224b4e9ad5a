"""One typed table, from a frame of any kind or from files."""

from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

from connote.errors import ConnoteError, listing
from connote.files.atomic import PathLike, as_path
from connote.files.columns import as_text, from_arrow, holds_long_ids, plain_name
from connote.files.dates import parse_dates
from connote.files.folders import files_at, is_table, names_one_file, with_partitions
from connote.files.formats import read_batches
from connote.files.rows import Batch, ReadOptions
from connote.files.values import with_types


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
            frame = pd.DataFrame({name: _unrounded(cells) for name, cells in frame.items()})
        except ValueError as error:
            raise ConnoteError(f"These columns do not make a table: {error}.") from error
    elif isinstance(frame, pa.Table | pa.RecordBatch):
        frame = from_arrow(frame)
    elif hasattr(frame, "collect_schema") and hasattr(frame, "to_arrow"):
        frame = from_arrow(frame.to_arrow())
    elif not isinstance(frame, pd.DataFrame) and hasattr(frame, "to_pandas"):
        frame = frame.to_pandas()
    if not isinstance(frame, pd.DataFrame):
        raise ConnoteError(
            f"A pandas or polars frame was needed, but a {type(frame).__name__} came."
        )
    frame = frame.rename(columns=str)
    if repeated := list(frame.columns[frame.columns.duplicated()]):
        raise ConnoteError(f"Several columns are named {listing(repeated)}. Rename all but one.")
    for name, column in frame.items():
        if column.dtype == object and pd.api.types.infer_dtype(column) == "date":
            days = np.array(column.where(column.notna(), None).tolist(), "datetime64[D]")
            frame[name] = days.astype("datetime64[s]")
    return frame


def _unrounded(cells: Any) -> Any:
    if isinstance(cells, list) and pd.api.types.infer_dtype(cells) == "integer":
        return (
            pd.array(cells)
            if None in cells and max(filter(None, cells), default=0) > 2**53
            else cells
        )
    return cells


def read_table(
    path: PathLike, *, column: str | None = None, **options: Unpack[TableOptions]
) -> pd.DataFrame:
    """Read CSV, TSV, Excel, JSON, Parquet, Feather, Stata, SPSS or R data, compressed or not.

    Args:
        path: The file, or a folder or glob of files to put one below another. The ending names
            the format; an unknown one is read as delimited text.
        column: One that the table has, which helps to find its header row and its sheet.
        **options: Those below, for what the file leaves open.

    Other Parameters:
        encoding (str): Such as "cp1250", if that cannot be told. "utf-8:replace" reads past
            damaged bytes.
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
    for name in options.keys() - (known := TableOptions.__annotations__):
        raise ConnoteError(f"There is no option {name!r}. The options are {listing(known)}.")
    read_options = ReadOptions(column, **options)
    files = files_at(as_path(path))
    if as_path(path).is_dir():
        files = [file for file in files if is_table(file)]
        if not files:
            raise ConnoteError(f"{path} is a folder that holds no tables. Name a file.")
    several = not names_one_file(as_path(path))
    batches = [
        with_partitions(batch, file) if several else batch
        for file in files
        for batch in read_batches(file, read_options)
    ]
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
        untyped.update(map(plain_name, batch.untyped))
        tables.append(table)
    whole = stack_tables([table for table in tables if len(table)] or tables)
    typed = with_types(
        whole[[name for name in whole if plain_name(name) in untyped]],
        options,
        bare_na=any(batch.bare_na for batch in batches),
        semicolons=any(batch.semicolons for batch in batches),
    )
    columns = {
        name: typed[name] if name in typed else _without(whole[name], options.markers)
        for name in whole
        if name in typed or plain_name(name) not in untyped
    }
    return pd.DataFrame(columns, index=whole.index)


def stack_tables(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """One below another. A column that is text in some becomes text: 2020 and "2020" are one."""
    whole = pd.concat(tables, ignore_index=True)
    types = [dict(table.dtypes) for table in tables]
    for name, dtype in whole.dtypes.items():
        if str(dtype) != "object" and all(str(own.get(name)) == str(dtype) for own in types):
            continue
        parts = [table[name] if name in table else pd.Series(index=table.index) for table in tables]
        filled = [part.dropna() for part in parts if part.notna().any()]
        kinds = {_kind(part) for part in filled}
        if any(map(holds_long_ids, filled)) and whole[name].dtype.kind not in "iu":
            pieces = [part.astype("Int64") if kinds == {"i"} else as_text(part) for part in parts]
            whole[name] = pd.concat(pieces, ignore_index=True)
        elif kinds == {"M"} and whole[name].dtype == object:  # in several time zones
            whole[name] = pd.concat(map(parse_dates, parts), ignore_index=True)
        elif "text" in kinds and len(kinds) > 1:
            whole[name] = as_text(whole[name])
    return whole


def _kind(column: pd.Series) -> str:
    return "text" if pd.api.types.is_string_dtype(column) else column.dtype.kind


def _without(column: pd.Series, markers: list[str]) -> pd.Series:
    if not markers or pd.api.types.infer_dtype(column) == "mixed":
        return column
    column = column.convert_dtypes() if holds_long_ids(column) else column
    column = column.mask(as_text(column).isin(markers))
    return column.cat.remove_unused_categories() if column.dtype == "category" else column
