"""A reader for each kind of table file. Each yields batches of rows."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.files.columns import as_text, plain_name
from connote.files.delimited import read_delimited
from connote.files.rows import (
    BATCH_CHARACTERS,
    HEAD_ROWS,
    Batch,
    ReadOptions,
    Row,
    names_column,
    reach,
    tables_from_rows,
)
from connote.files.streams import SPREADSHEETS, format_of, open_bytes, open_text
from connote.files.values import with_types

Table = TypeVar("Table")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")  # as left where a post was cut inside an emoji
_EXCEL_CELL = 32_767
_NOT_TABLES = (".pdf", ".doc", ".docx", ".rtf", ".html", ".htm", ".xml", ".sav", ".pkl", ".tar")


def read_batches(file: Path, options: ReadOptions) -> Iterator[Batch]:
    if format_of(file) in _NOT_TABLES:
        raise ConnoteError(
            f"{file} is in a format that connote does not read. It reads {listing(READERS, 20)} "
            "and plain text. Convert the file to one of these."
        )
    return READERS.get(format_of(file), read_delimited)(file, options)


@contextmanager
def _parsing(file: Path, kind: str) -> Iterator[None]:
    """Parsers of binary formats meet damage with errors of every type."""
    try:
        yield
    except (ConnoteError, MemoryError, ImportError, Warning):
        raise
    except Exception as error:
        raise ConnoteError(
            f"{file} is damaged or is not {kind} file ({str(error).strip()[:200]}). "
            "Copy or save it again."
        ) from error


def _content(file: Path) -> io.BytesIO:
    with open_bytes(file) as stream:
        return io.BytesIO(stream.read())


def _choose(
    file: Path, tables: Mapping[str, Table], options: ReadOptions, head: Callable[[Table], Any]
) -> Table:
    """The sheet or R object that was named, or the only one that could be meant."""
    if options.sheet is not None:
        names = [name for name in tables if plain_name(name) == plain_name(options.sheet)]
    else:
        names = [n for n in tables if any(names_column(r, options.wanted) for r in head(tables[n]))]
        names = names or list(tables)
    if not tables:
        raise ConnoteError(f"{file} holds no table, data frame or corpus.")
    if len(names) != 1:
        raise ConnoteError(f"{file} holds {listing(names or tables)}. Name one with sheet=.")
    return tables[names[0]]


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    text = "" if value is None else str(value)
    return text if text.isascii() else _HALF_A_CHARACTER.sub("\ufffd", text)


def sheet_rows(file: Path, options: ReadOptions) -> list[Row]:
    from python_calamine import CalamineWorkbook

    with _parsing(file, "an Excel"):
        book = CalamineWorkbook.from_filelike(_content(file))
        merges = format_of(file) != ".ods"  # calamine cannot see them there
        sheets = {
            name: _sheet_cells(book.get_sheet_by_name(name, load_merged_cells=merges), merges)
            for name in book.sheet_names
        }
    filled = {name: rows for name, rows in sheets.items() if any(map(reach, rows))}
    return _choose(file, filled, options, lambda rows: rows[:HEAD_ROWS])


def _sheet_cells(sheet: Any, merges: bool) -> list[Row]:
    """A cell that is merged down a column holds its value in each of those rows."""
    rows = [list(map(_cell_text, row)) for row in sheet.to_python()]
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges if merges else []:
        if 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _read_spreadsheet(file: Path, options: ReadOptions) -> Iterator[Batch]:
    rows = sheet_rows(file, options)
    if n_full := sum(len(cell) == _EXCEL_CELL for row in rows for cell in row):
        warn(
            f"{n_full:,} cells of {file} are at Excel's limit of {_EXCEL_CELL:,} characters, so "
            "their texts were probably cut short. Read them from the original source."
        )
    for table in tables_from_rows(file, enumerate(rows, 1), options.wanted):
        yield Batch(table, untyped=True, bare_na=True)


def _read_parquet(file: Path, options: ReadOptions) -> Iterator[Batch]:
    import pyarrow.parquet as pq

    source = file if file.suffix.lower() == format_of(file) else _content(file)
    with (
        _parsing(file, "a Parquet"),
        pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False) as parquet,
    ):
        about = parquet.metadata
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        # Repeated texts are stored once, so the file can understate a row's size.
        n_rows = min(max(1, BATCH_CHARACTERS * about.num_rows // max(1, size)), 16384)
        batches = parquet.iter_batches(n_rows, use_threads=False)
        for batch in batches if about.num_rows else [parquet.read()]:
            table = batch.to_pandas(date_as_object=False, use_threads=False)
            yield Batch(table.reset_index(drop=table.index.names == [None]))


def _read_stata(file: Path, options: ReadOptions) -> Iterator[Batch]:
    with _parsing(file, "a Stata"):
        try:
            table = pd.read_stata(_content(file), order_categoricals=False, preserve_dtypes=False)
        except ValueError as error:
            if not (repeated := re.search(r"labels for column (\S+) are not unique", str(error))):
                raise
            raise ConnoteError(
                f"In {file}, two values of {repeated[1]!r} have the same label. In Stata, make "
                "that variable text with decode, or drop it."
            ) from error
    for name in table:
        column = table[name]
        if column.dtype == "category" and column.cat.categories.inferred_type != "string":
            # Only some values have labels, as with 99 for "refused" among ages.
            texts = as_text(column).to_frame()
            table[name] = with_types(texts, options, bare_na=False, semicolons=False)[name]
        elif column.dtype.kind == "O":
            table[name] = column.mask(column == "")  # Stata's missing string
    yield Batch(table)


def _read_r(file: Path, options: ReadOptions) -> Iterator[Batch]:
    from connote.files.rframes import read_r_tables

    with _parsing(file, "an R data"):
        tables = read_r_tables(_content(file).getvalue(), format_of(file), options.wanted or "text")
    yield Batch(_choose(file, tables, options, lambda table: [list(table.columns)]))


def _read_json(file: Path, options: ReadOptions) -> Iterator[Batch]:
    pending: list[dict[str, str]] = []
    size = 0
    with open_text(file, options.encoding) as stream:
        for record in _records(file, stream):
            if size >= BATCH_CHARACTERS:
                yield Batch(pd.DataFrame(pending, dtype=object), untyped=True)
                pending, size = [], 0
            pending.append(
                {_cell_text(key).strip(): _cell_text(value) for key, value in record.items()}
            )
            size += sum(map(len, pending[-1].values())) + 100 * len(record)
    if not pending:
        raise ConnoteError(f"{file} is empty, but JSON records were needed.")
    yield Batch(pd.DataFrame(pending, dtype=object), untyped=True)


def _records(file: Path, stream: Iterable[str]) -> Iterator[dict[str, Any]]:
    """One record a line, or one list of records."""
    lines = ((number, line) for number, line in enumerate(stream, 1) if not line.isspace())
    for number, line in lines:
        is_list = line.lstrip().startswith("[")
        try:
            parsed = json.loads("".join(chain([line], stream)) if is_list else line, strict=False)
        except (ValueError, RecursionError) as error:
            if isinstance(error, UnicodeError):
                raise
            at = number + (getattr(error, "lineno", 1) - 1) * is_list
            raise ConnoteError(
                f"Line {at:,} of {file} is not valid JSON ({getattr(error, 'msg', error)}). "
                "Give one record a line, or one list of records."
            ) from error
        for record in parsed if is_list else [parsed]:
            if not isinstance(record, dict):
                raise ConnoteError(
                    f"Line {number:,} of {file} holds {listing([record], 1)[:60]}, but a record "
                    'such as {"text": "..."} was needed.'
                )
            if record and all(isinstance(value, list | dict) for value in record.values()):
                raise ConnoteError(
                    f"Line {number:,} of {file} holds whole columns or nested data, but records "
                    'such as {"text": "..."} were needed. In pandas, save with orient="records".'
                )
            yield record


READERS: dict[str, Callable[[Path, ReadOptions], Iterator[Batch]]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), read_delimited),
    **dict.fromkeys(SPREADSHEETS, _read_spreadsheet),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), _read_json),
    **dict.fromkeys((".parquet", ".pq"), _read_parquet),
    **dict.fromkeys((".rds", ".rda", ".rdata"), _read_r),
    ".dta": _read_stata,
}
