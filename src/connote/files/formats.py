"""A reader for each kind of table file. Each yields batches of rows."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa

from connote.errors import ConnoteError, listing, warn
from connote.files.columns import from_arrow, plain_name
from connote.files.delimited import read_delimited
from connote.files.labelled import partly_labelled, read_stata_or_spss
from connote.files.rows import (
    BATCH_CHARACTERS,
    HEAD_ROWS,
    Batch,
    ReadOptions,
    Row,
    as_cell,
    names_column,
    reach,
    tables_from_records,
    tables_from_rows,
)
from connote.files.streams import SPREADSHEETS, format_of, open_text, parsing, read_content

Table = TypeVar("Table")
_EXCEL_CELL = 32_767
_NOT_TABLES = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".htm", ".xml", ".pkl", ".tar")


def read_batches(file: Path, options: ReadOptions) -> Iterator[Batch]:
    if format_of(file) in _NOT_TABLES:
        raise ConnoteError(
            f"{file} is in a format that connote does not read as a table. It reads "
            f"{listing(READERS, 30)}, and for corpora also plain text, '.pdf' and '.docx'. "
            "Convert the file to one of these."
        )
    return READERS.get(format_of(file), read_delimited)(file, options)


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


def sheet_rows(file: Path, options: ReadOptions) -> list[Row]:
    from python_calamine import CalamineWorkbook

    with parsing(file, "an Excel"):
        book = CalamineWorkbook.from_filelike(read_content(file))
        merges = format_of(file) != ".ods"  # calamine cannot see them there
        sheets = {name: _sheet_cells(book, name, merges) for name in book.sheet_names}
    filled = {name: rows for name, rows in sheets.items() if any(map(reach, rows))}
    return _choose(file, filled, options, lambda rows: rows[:HEAD_ROWS])


def _sheet_cells(book: Any, name: str, merges: bool) -> list[Row]:
    """A cell that is merged down a column holds its value in each of those rows."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    except TypeError:  # earlier versions of calamine always load them
        sheet = book.get_sheet_by_name(name)
    rows = [list(map(as_cell, row)) for row in sheet.to_python()]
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
    for table in tables_from_rows(file, enumerate(rows, 1), options.wanted, object):
        yield Batch(table, list(table), bare_na=True)


def _seekable(file: Path) -> Any:
    """The file itself, to be read in pieces, unless it is compressed."""
    return str(file) if file.suffix.lower() == format_of(file) else read_content(file)


def _read_parquet(file: Path, options: ReadOptions) -> Iterator[Batch]:
    import pyarrow.parquet as pq

    with (
        parsing(file, "a Parquet"),
        pq.ParquetFile(_seekable(file), buffer_size=1 << 20, pre_buffer=False) as parquet,
    ):
        about = parquet.metadata
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        # Repeated texts are stored once, so the file can understate a row's size.
        n_rows = min(max(1, BATCH_CHARACTERS * about.num_rows // max(1, size)), 16384)
        batches = parquet.iter_batches(n_rows, use_threads=False)
        for batch in batches if about.num_rows else [parquet.read()]:
            yield Batch(from_arrow(batch))


def _read_feather(file: Path, options: ReadOptions) -> Iterator[Batch]:
    with parsing(file, "a Feather"):
        try:
            reader = pa.ipc.open_file(_seekable(file))
            batches = map(reader.get_batch, range(reader.num_record_batches))
        except pa.ArrowInvalid:  # Hugging Face's .arrow files are streams
            batches = reader = pa.ipc.open_stream(_seekable(file))
        for batch in chain([next(batches, reader.schema.empty_table())], batches):
            yield Batch(from_arrow(batch))


def _read_r(file: Path, options: ReadOptions) -> Iterator[Batch]:
    from connote.files.rframes import RObject, as_table

    with parsing(file, "an R data"):
        saved = RObject.all_in(file, read_content(file).getvalue(), options.encoding)
        found = {name: (as_table(file, item, options), item) for name, item in saved.items()}
    tables: dict[str, Any] = {name: pair for name, pair in found.items() if pair[0] is not None}
    table, item = _choose(file, tables, options, lambda pair: [list(pair[0])])
    yield Batch(table, partly_labelled(table), tokenised="tokens" in item.classes)


def _read_json(file: Path, options: ReadOptions) -> Iterator[Batch]:
    def cells(record: dict[str, Any]) -> dict[str, str]:
        return {as_cell(key).strip(): as_cell(value) for key, value in record.items()}

    table = None
    with open_text(file, options.encoding) as stream:
        for table in tables_from_records(map(cells, _records(file, stream)), object):
            yield Batch(table, list(table))
    if table is None:
        raise ConnoteError(f"{file} is empty, but JSON records were needed.")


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
    **dict.fromkeys((".feather", ".arrow"), _read_feather),
    **dict.fromkeys((".rds", ".rda", ".rdata"), _read_r),
    **dict.fromkeys((".dta", ".sav", ".zsav"), read_stata_or_spss),
}
