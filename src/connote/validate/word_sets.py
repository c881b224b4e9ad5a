"""Reading the standard sets of rated word pairs and of analogies."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.files.atomic import existing_file
from connote.files.columns import plain_name
from connote.files.tables import as_frame
from connote.files.wordlists import filled_rows
from connote.validate.word_tables import as_shown, is_path

Rows = list[tuple[int, list[str]]]
_RATING_HEADER = re.compile(r"rating|score|sim(?:ilarity)?|simlex.*|human.*|mean|gold").fullmatch
_WORD_HEADER = re.compile(r"word_?[1-4a-d]").fullmatch
_SECTION_HEADERS = ("section", "category", "relation", "type")
_MOST_TITLE_ROWS = 3


def rated_pairs(source: Any) -> pd.DataFrame:
    """`a, b, rating`, from rows of two words and a number, with or without a header."""
    rows, name = _source_rows(source)
    first = _first_pair(rows, name)
    above = rows[first - 1][1] if first else []
    header = [plain_name(cell) for cell in above] if len(above) > 2 else []
    if header and not _names_words(above) and not any(map(_RATING_HEADER, header)):
        warn(f"Read {listing(above, 5)} in {name} as a header, since it holds no rating.")
    columns = _rating_columns(header, rows[first][1], name)
    pairs, unrated = [], []
    for line, row in _without_notes(rows[first:], name):
        a, b, rating = (row[at] if at < len(row) else "" for at in columns)
        if a and b and rating.lower() in ("", "na", "nan"):
            unrated.append(f"{a}, {b}")
        elif a and b and len(row) <= max(len(header), 3) and (value := _number(rating)) is not None:
            pairs.append((a, b, value))
        else:
            raise ConnoteError(
                f"Line {line:,} of {name} holds {listing(row, 5)}, but two words and a rating were "
                "needed. If there are more columns, add a header: word1, word2, rating."
            )
    if unrated:
        warn(f"Left out {listing(unrated, 3)} in {name}, for want of a rating.")
    return pd.DataFrame(pairs, columns=["a", "b", "rating"])


def _first_pair(rows: Rows, name: str) -> int:
    """Where the pairs start: below a header, or else at the first row that ends in a number."""
    for at, (_, row) in enumerate(rows[: _MOST_TITLE_ROWS + 2]):
        if _names_words(row) and at + 1 < len(rows):
            return at + 1
        if any(_number(cell) is not None for cell in row[2:]):
            return at
    raise ConnoteError(
        f"{name} starts with {listing(rows[0][1] if rows else [], 5) or 'nothing'}, but each row "
        "needs two words and a rating, as in tiger,cat,7.35."
    )


def _names_words(row: list[str]) -> bool:
    return sum(bool(_WORD_HEADER(plain_name(cell))) for cell in row) == 2


def _rating_columns(header: list[str], first: list[str], name: str) -> list[int]:
    words = [at for at, cell in enumerate(header) if _WORD_HEADER(cell)]
    if len(words) != 2:
        words = [0, 1] if header[:1] != [""] else [1, 2]  # R and pandas number the rows
    named = [at for at, cell in enumerate(header) if _RATING_HEADER(cell)]
    numeric = [at for at in range(max(words) + 1, len(first)) if _number(first[at]) is not None]
    if header and not named and len(numeric) > 1:
        raise ConnoteError(
            f"{name} has several columns of numbers among {listing(header)}. Head the one to use "
            "with `rating`."
        )
    return [*words, (named or numeric or [2])[0]]


def analogy_questions(source: Any) -> pd.DataFrame:
    """`section, a, b, c, d`, from rows of four words. A line `: name` starts a section."""
    rows, name = _source_rows(source)
    questions: list[tuple[str, ...]] = []
    titles: list[str] = []
    section, columns, section_column, width = "", [0, 1, 2, 3], None, 4
    for line, row in _without_notes(rows, name):
        # Only a row above the first question can be a header.
        names = [] if questions else [plain_name(cell) for cell in row]
        words = [at for at, n in enumerate(names) if _WORD_HEADER(n) or n in ("a", "b", "c", "d")]
        if row[0].startswith(":"):
            section = " ".join(row)[1:].strip()
        elif len(words) == 4:
            columns, width = sorted(words, key=lambda at: names[at]), len(row)
            section_column = next((names.index(n) for n in _SECTION_HEADERS if n in names), None)
        elif max(columns) < len(row) <= width and all(row[at] for at in columns):
            own = section
            if section_column is not None:
                own = as_shown(row[section_column]) if section_column < len(row) else ""
            questions.append((own, *(row[at] for at in columns)))
        elif not questions and not section and len(titles) < _MOST_TITLE_ROWS:
            titles.append(" ".join(row))
        else:
            raise ConnoteError(
                f"Line {line:,} of {name} holds {listing(row, 6)}, but four words were needed, as "
                "in: man king woman queen."
            )
    if not questions:
        raise ConnoteError(f"{name} holds no analogies. Write four words a line.")
    if titles:
        warn(f"Read {listing(titles)} in {name} as a title, not as an analogy.")
    return pd.DataFrame(questions, columns=["section", "a", "b", "c", "d"])


def _source_rows(source: Any) -> tuple[Rows, str]:
    """Numbered rows of text from a file, a frame or a list, and what to call it in messages."""
    if is_path(source):
        rows = filled_rows(existing_file(source))
        return [(line, _cells(row)) for line, row in rows], str(source)
    if isinstance(source, dict) or hasattr(source, "columns"):
        table = as_frame(source).astype("string").fillna("")
        numbered = all(name.isdigit() for name in table.columns)
        source = ([] if numbered else [list(table.columns)]) + table.to_numpy().tolist()
    if not isinstance(source, Iterable):
        raise ConnoteError(f"A file, a table or a list was needed, but {source!r:.60} came.")
    rows = [
        (line, _cells(list(map(str, np.atleast_1d(np.array(row, object))))))
        for line, row in enumerate(source, 1)
    ]
    return [(line, row) for line, row in rows if row], "the list"


def _cells(row: list[str]) -> list[str]:
    """Where nothing else parts the cells, spaces do."""
    return row[0].split() if len(row) == 1 else row


def _without_notes(rows: Rows, name: str) -> Rows:
    """Leave out a last line that a blank line sets apart, and that is not shaped like the rest."""
    if len(rows) < 3:
        return rows
    (line_above, above), (line, last) = rows[-2:]
    if line > line_above + 1 and len(last) != len(above):
        warn(f"Read {' '.join(last)!r:.80} at the end of {name} as a note.")
        return rows[:-1]
    return rows


def _number(cell: str) -> float | None:
    try:
        value = float(as_shown(cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
