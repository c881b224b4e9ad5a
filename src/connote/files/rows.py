"""From rows of text cells to tables: which row is the header, and what the other rows must be."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.files.columns import TEXT, as_text, plain_name

HEAD_ROWS = 60
BATCH_CHARACTERS = 4 << 20
Row = list[str]
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")  # as left where a post was cut inside an emoji


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. `wanted` is a column known to be in it, which marks the header."""

    wanted: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quoted: bool | None = None
    sheet: str | None = None
    decimal: str | None = None
    dayfirst: bool | None = None
    missing: Sequence[str | float] | str | float | None = None

    @property
    def markers(self) -> list[str]:
        """The values that the user says are missing, as text."""
        several = pd.api.types.is_list_like(self.missing)
        return list(as_text(pd.Series(self.missing if several else [self.missing])).dropna())


@dataclass(frozen=True)
class Batch:
    """Some rows of a file, and what their spelling says about their values."""

    table: pd.DataFrame
    untyped: Collection[str] = ()  # the columns of text that are still to be typed
    bare_na: bool = False  # NA could be a label or a missing value
    semicolons: bool = False  # as written where the comma is the decimal mark
    tokenised: bool = False  # the texts are lists of tokens


class Number(str):
    """A cell that its file stores as a number, so that its point is surely a decimal point."""


def as_cell(value: object) -> str:
    """A value from a format in which each cell has its own type."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Number(value) if value == value else ""
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    text = "" if value is None else str(value)
    return text if text.isascii() else _HALF_A_CHARACTER.sub("\ufffd", text)


def reach(row: Row) -> int:
    """The number of cells up to the last that is filled."""
    return next((i + 1 for i in reversed(range(len(row))) if row[i].strip()), 0)


def names_column(row: Row, wanted: str | None) -> bool:
    return wanted is not None and any(
        len(cell) < 200 and plain_name(cell) == plain_name(wanted) for cell in row
    )


def find_header(head: list[Row], wanted: str | None) -> int:
    """The first row that spans the table, or that names `wanted`. Titles and notes are narrower."""
    reaches = [reach(row) for row in head]
    if not any(reaches):
        return 0
    _, usual = max((count, size) for size, count in Counter(filter(None, reaches)).items())
    first = next(i for i, size in enumerate(reaches) if size >= usual)
    named = [
        i
        for i, row in enumerate(head)
        # Further down, a cell could equal `wanted` by chance.
        if (i <= first or not reaches[i - 1] or reaches[i] > max(reaches[:i]))
        and names_column(row, wanted)
    ]
    return max(named, key=lambda i: reaches[i] > 1, default=first)


def tables_from_rows(
    file: Path, rows: Iterable[tuple[int, Row]], wanted: str | None, dtype: Any = TEXT
) -> Iterator[pd.DataFrame]:
    """Tables of text from rows with their line numbers. Empty rows are passed over."""
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS))
    if not any(reach(row) for _, row in head):
        raise ConnoteError(f"{file} is empty, but a table with a header row was needed.")
    at = find_header([row for _, row in head], wanted)
    names = distinct_names(file, head[at][1])
    if above := [row[0] for _, row in head[:at] if reach(row) > 2 or reach(row) >= len(names) > 1]:
        warn(
            f"The header of {file} is on line {head[at][0]}; "
            f"rows above it ({listing(above, 3)}) were left out."
        )
    pending: list[str] = []  # cells, since the garbage collector would keep searching rows
    size = 0
    for row in _fitted(file, chain(head[at + 1 :], rows), head[at][1]):
        if size >= BATCH_CHARACTERS:
            yield _as_table(pending, names, dtype)
            pending, size = [], 0
        pending += row
        size += len("".join(row)) + 50 * len(row)
    yield _as_table(pending, names, dtype)


def tables_from_records(records: Iterable[dict[str, str]], dtype: Any) -> Iterator[pd.DataFrame]:
    pending, size = [], 0
    for record in records:
        pending.append(record)
        size += sum(map(len, record.values())) + 100 * len(record)
        if size >= BATCH_CHARACTERS:
            yield pd.DataFrame(pending, dtype=dtype)
            pending, size = [], 0
    if pending:
        yield pd.DataFrame(pending, dtype=dtype)


def _as_table(cells: list[str], names: list[str], dtype: Any) -> pd.DataFrame:
    columns = {name: cells[at :: len(names)] for at, name in enumerate(names)}
    return pd.DataFrame(columns, dtype=dtype)


def distinct_names(file: Path, header: Row) -> list[str]:
    """Columns that share a name all lose it, so that an analysis cannot get the wrong one."""
    names = [cell.strip() or f"unnamed_{number}" for number, cell in enumerate(header, 1)]
    while repeated := {name: n for name, n in Counter(names).items() if n > 1}:
        warn(
            f"{file} has several columns named {listing(repeated)}, so each has its position "
            "added to its name. If that is a row of data, add a header row above it."
        )
        names = [f"{name}_{n}" if name in repeated else name for n, name in enumerate(names, 1)]
    return names


def _fitted(file: Path, rows: Iterable[tuple[int, Row]], header: Row) -> Iterator[Row]:
    """Rows as wide as the header. Notes of one cell may end the file; other misfits are errors."""
    width, named = len(header), reach(header)
    notes: list[tuple[int, Row]] = []
    for line, row in rows:
        # Files that were pasted together repeat their header.
        if not any(map(str.strip, row)) or (row == header and named > 1):
            continue
        if len(row) == 1 < named:
            notes.append((line, row))
            continue
        if notes or (len(row) != width and (len(row) < named or reach(row) > width)):
            line, row = notes[0] if notes else (line, row)
            raise ConnoteError(
                f"Line {line:,} of {file} has {len(row)} cells, but the header has {named}: "
                f"{listing(row, 4)}. A text that holds the separator or a line break must be in "
                "double quotes; if it is, pass quoted=True."
            )
        yield row if len(row) == width else [*row, *[""] * width][:width]
    if notes:
        warn(
            f"Left out the end of {file}, which is no row of the table: "
            f"{listing(n[0] for _, n in notes)}."
        )
