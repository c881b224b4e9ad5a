"""CSV and TSV, read strictly: a stray quote must not swallow rows unnoticed."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, Literal

from connote.errors import ConnoteError, check_choice
from connote.files.rows import (
    HEAD_ROWS,
    Batch,
    ReadOptions,
    Row,
    find_header,
    names_column,
    reach,
    tables_from_rows,
)
from connote.files.streams import MAX_LINE, open_text

SEPARATORS = ",\t;|"
_HEAD_CHARACTERS = 1 << 20
Dialect = dict[str, Any]


def read_delimited(file: Path, options: ReadOptions) -> Iterator[Batch]:
    with open_text(file, options.encoding) as stream:
        head = head_lines(stream)
        dialect = choose_dialect(head, options)
        rows = parse_head(head, dialect)
        mark = dialect["delimiter"]
        if _lacks_heading_of_row_names(rows) and head[0] == _all_quoted(rows[0], mark):
            head[0], rows[0] = f'""{mark}{head[0]}', ["", *rows[0]]
        # R quotes every string, so where it wrote the header, a bare NA is a missing value.
        from_r = bool(rows) and _all_quoted(rows[find_header(rows, options.wanted)], mark) in head
        body = numbered_rows(file, chain(head, stream), dialect, blank_bare_na=from_r)
        for table in tables_from_rows(file, body, options.wanted):
            yield Batch(table, list(table), not from_r, mark == ";")


def ragged_rows(file: Path, encoding: str | None) -> list[tuple[int, Row]]:
    """The numbered rows of a file that need have no header, nor rows of one length."""
    with open_text(file, encoding) as stream:
        head = head_lines(stream)
        lines = [line.rstrip() + "\n" for line in chain(head, stream)]
    marks = "".join(mark for mark in SEPARATORS if any(mark in line for line in lines))
    quoted = all(line.count('"') % 2 == 0 for line in lines)  # a stop list can hold a lone quote
    dialect = choose_dialect(lines[: len(head)], ReadOptions(quoted=quoted), marks or ",")
    return list(numbered_rows(file, lines, dialect))


def _all_quoted(row: Row, separator: str) -> str:
    return separator.join(f'"{cell}"' for cell in row) + "\n"


def _lacks_heading_of_row_names(rows: list[Row]) -> bool:
    """As in files from R's write.table. A title above two columns has one cell too few as well."""
    return len(rows) > 1 and {len(row) - 1 for row in rows[1:] if row} == {len(rows[0])} != {1}


def head_lines(stream: Iterator[str]) -> list[str]:
    """The first lines, with Excel's `sep=;` line made blank."""
    lines, size = [], 0
    while size < _HEAD_CHARACTERS and (line := next(stream, "")):
        lines.append(line)
        size += len(line)
    if lines and re.fullmatch(r'"?sep=.?"?\s*', lines[0]):
        lines[0] = "\n"
    return lines


def choose_dialect(head: list[str], options: ReadOptions, marks: str = SEPARATORS) -> Dialect:
    """The separator and quoting under which the header and the rows below it fit best."""
    given = {"\\t": "\t", "tab": "\t"}.get(options.separator or "", options.separator)
    if given is not None and (not isinstance(given, str) or len(given) != 1 or given in '"\n\r'):
        raise ConnoteError(f'separator is {given!r}, but must be one character, such as ";".')
    check_choice("quoted", options.quoted, Literal[True, False, None])
    text = "\n" + "".join(head)
    candidates = [
        {"delimiter": mark, **quoting}
        for mark in given or marks
        for quoting in _quotings(text, mark, options.quoted)
    ]
    return max(candidates, key=lambda dialect: _fit(head, dialect, options.wanted))


def _quotings(text: str, separator: str, quoted: bool | None) -> list[Dialect]:
    """The likeliest first. R's write.table escapes a quote with a backslash."""
    with_quotes: list[Dialect] = [{}, {"escapechar": "\\"}] if '\\"' in text else [{}]
    without: list[Dialect] = [{"quoting": csv.QUOTE_NONE}]
    if quoted is not None or separator not in "\t|":
        return without if quoted is False else with_quotes
    # Files with tabs or bars often have no quoting, and there a text may open with a quote.
    return with_quotes + without if '\n"' in text or separator + '"' in text else without


def _fit(head: list[str], dialect: Dialect, wanted: str | None) -> tuple[Any, ...]:
    rows = parse_head(head, dialect)
    at = find_header(rows, wanted)
    header, body = rows[at] if rows else [], [row for row in rows[at + 1 :] if reach(row)]
    fitting = sum(reach(row) <= len(header) and len(row) >= reach(header) for row in body)
    sound = not _is_misquoted(head, dialect)
    share = fitting / max(1, len(body))
    return (
        names_column(header, wanted),
        reach(header) > 1,
        sound,
        -at if share == 1 else -HEAD_ROWS,
        share,
        len(rows),
        reach(header) > 1 and dialect["delimiter"] != ",",  # in a tie, it may be a decimal mark
    )


def _reader(lines: Iterable[str], dialect: Dialect) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    return csv.reader(lines, strict=True, skipinitialspace=dialect["delimiter"] != " ", **dialect)


def parse_head(head: list[str], dialect: Dialect) -> list[Row]:
    rows: list[Row] = []
    with suppress(csv.Error):
        rows.extend(islice(_reader(head, dialect), HEAD_ROWS))
    return rows


def _is_misquoted(head: list[str], dialect: Dialect) -> bool:
    """Whether these lines cannot be parsed. The head of a long file may well end inside quotes."""
    if not any('"' in line for line in head):
        return False
    try:
        sum(1 for _ in _reader(head, dialect))
    except csv.Error as error:
        return "end of data" not in str(error) or sum(map(len, head)) < _HEAD_CHARACTERS
    return False


def numbered_rows(
    file: Path, lines: Iterable[str], dialect: Dialect, *, blank_bare_na: bool = False
) -> Iterator[tuple[int, Row]]:
    """Each row, with the line on which it starts."""
    lines, again = tee(lines) if blank_bare_na else (lines, iter(()))
    reader, start = _reader(lines, dialect), 1
    try:
        for row in reader:
            record = blank_bare_na and list(islice(again, reader.line_num + 1 - start))
            yield start, _blank_bare_na(row, record, dialect) if record and "NA" in row else row
            start = reader.line_num + 1
    except csv.Error as error:
        raise ConnoteError(
            f"The row that starts on line {start:,} of {file} has a stray or unclosed quote "
            f'({error}). Inside a quoted text, write a quote twice: "he said ""no""". If quotes in '
            "this file are ordinary characters, pass quoted=False. If it was cut short, copy it "
            "again."
        ) from error


def _blank_bare_na(row: Row, record: list[str], dialect: Dialect) -> Row:
    """The csv module hides which cells were quoted, so parse again with the quoted NAs changed."""
    probe = next(_reader((line.replace('"NA"', '"na"') for line in record), dialect))
    return ["" if seen == "NA" else cell for cell, seen in zip(row, probe, strict=True)]
