"""Word lists and antonym pairs. A row is a header only if it names its columns as such."""

import re
import unicodedata
from pathlib import Path

from connote.errors import ConnoteError, listing, warn
from connote.files.atomic import PathLike, existing_file
from connote.files.columns import plain_name
from connote.files.delimited import ragged_rows
from connote.files.formats import READERS, sheet_rows
from connote.files.rows import ReadOptions, Row, reach
from connote.files.streams import SPREADSHEETS, format_of
from connote.files.tables import read_table
from connote.files.values import GUARDED_FORMULA

_NOUN = r"(?:(?:stop_?|target_|seed_)?word|term|token|feature|target)"
_WORD_HEADER = re.compile(_NOUN + "s?").fullmatch
_PAIR_HEADER = re.compile(
    rf"(?:{_NOUN}|pole|side)_?[12ab]|[vx][12]|antonyms?"
    r"|(?:first|second|left|right|positive|negative|pos|neg|high|low)_(?:word|pole)"
).fullmatch
_DOUBTFUL_PAIRS = ({"positive", "negative"}, {"pos", "neg"}, {"left", "right"}, {"first", "second"})
_is_comment = re.compile(r"#(\s|$)|```").match
_is_number = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?").fullmatch


def read_words(path: PathLike, *, encoding: str | None = None) -> list[str]:
    """Read words or phrases: one a line, or between commas, or a table's column named `word`.

    Args:
        path: A text file, or any table that `read_table` reads.
        encoding: Of a text file, such as "cp1250", if that cannot be told.

    Returns:
        The words as written, in the file's order.

    Example:
        >>> cn.write_table({"word": ["tax", "free trade"]}, "words.csv")
        >>> cn.read_words("words.csv")
    """
    file = existing_file(path)
    rows = _without_title(file, filled_rows(file, encoding))
    header = [plain_name(cell) for cell in rows[0][1]]
    named = [at for at, name in enumerate(header) if _WORD_HEADER(name)]
    if header in (["x"], ["", "x"]) and format_of(file) != ".txt":  # as R writes a vector
        named = [len(header) - 1]
    # In a bare list, "word" is a word like any other.
    if named and (len(header) == 1 or len(rows) > 1) and (len(header) > 1 or _is_table(file)):
        if len(header) == 1 and header[0] not in ("word", "words", "x"):
            warn(f"Read {header[0]!r} in {file} as a header. If it is a word, put `word` above it.")
        words = [cell for _, row in rows[1:] for cell in row[named[0] : named[0] + 1]]
        if len(header) > 1 and words[-1:] == ["Total"]:
            warn(f"Read the last row of {file}, 'Total', as a word. If it is a sum, delete it.")
    else:
        _check_is_list(file, [row for _, row in rows])
        words = [cell for _, row in rows for cell in row if len(row) == 1 or not _is_number(cell)]
    if not any(words):
        raise ConnoteError(f"{file} holds no words. Write one word a line.")
    return [word for word in words if word]


def read_pairs(path: PathLike, *, encoding: str | None = None) -> list[tuple[str, str]]:
    """Read pairs, such as antonyms: two words a line, or a table's columns `word1` and `word2`.

    Args:
        path: A table, or a text file with a comma, semicolon, tab or space between the two.
        encoding: Of a text file, such as "cp1250", if that cannot be told.

    Returns:
        The pairs as written, in the file's order.

    Example:
        >>> cn.write_table({"word1": ["rich", "wealth"], "word2": ["poor", "poverty"]}, "pairs.csv")
        >>> cn.read_pairs("pairs.csv")
    """
    file = existing_file(path)
    rows = _without_title(file, filled_rows(file, encoding))
    if all(len(row) == 1 for _, row in rows):
        rows = [(line, re.sub(r" [-–—:/] ", " ", row[0]).split()) for line, row in rows]
    if all(len(row) == 3 and (row[0].isdigit() or not row[0]) for _, row in rows):  # row numbers
        rows = [(line, row[1:]) for line, row in rows]
    first = [plain_name(cell) for cell in rows[0][1]]
    named = [at for at, name in enumerate(first) if _PAIR_HEADER(name)]
    if len(named) == 1:  # as in word,antonym
        named = [at for at, name in enumerate(first) if at in named or _WORD_HEADER(name)]
    if len(named) == 2:
        if all(re.search("[12]$", first[at]) for at in named):
            named.sort(key=lambda at: first[at][-1])
        rows = [(line, [row[at] for at in named if at < len(row)]) for line, row in rows[1:]]
    elif named or set(first) in _DOUBTFUL_PAIRS or all(n.endswith("_word") for n in first):
        warn(
            f"The first row of {file}, {listing(rows[0][1])}, was read as a pair. If it is a "
            "header, delete it or change it to word1,word2."
        )
    for line, row in rows:
        if len(row) != 2 or not all(row):
            raise ConnoteError(
                f"Line {line:,} of {file} holds {listing(row)}, but a pair of two words was "
                "needed. In a wider table, head their columns word1 and word2."
            )
    if not rows:
        raise ConnoteError(f"{file} holds no pairs. Write one a line, as in rich,poor.")
    return [(first_word, second_word) for _, (first_word, second_word) in rows]


def _is_table(file: Path) -> bool:
    return format_of(file) in READERS


def filled_rows(file: Path, encoding: str | None = None) -> list[tuple[int, Row]]:
    """The filled rows, with their line numbers. A line that starts with "# " is a comment."""
    reader = READERS.get(format_of(file), READERS[".csv"])
    if format_of(file) in SPREADSHEETS:
        numbered = list(enumerate(sheet_rows(file, ReadOptions()), 1))
    elif reader is READERS[".csv"]:
        numbered = ragged_rows(file, encoding)
    else:
        table = read_table(file, column="word", encoding=encoding).astype("string").fillna("")
        numbered = list(enumerate([list(table.columns), *table.to_numpy().tolist()], 1))
    rows = [(line, [_clean(cell) for cell in row[: reach(row)]]) for line, row in numbered]
    rows = [(line, row) for line, row in rows if any(row) and not _is_comment(row[0])]
    if not rows:
        raise ConnoteError(f"{file} is empty, but a list of words was needed.")
    return rows


def _clean(cell: str) -> str:
    visible = cell.replace("\u200b", "").replace("\ufeff", "").strip()
    return re.sub(GUARDED_FORMULA, r"\1", unicodedata.normalize("NFC", visible))


def _without_title(file: Path, rows: list[tuple[int, Row]]) -> list[tuple[int, Row]]:
    """Leave out up to three opening lines of prose that a blank line or a header sets apart."""
    for at, (line, row) in enumerate(rows[1:4], 1):
        above = [" ".join(cells) for _, cells in rows[:at]]
        names = [plain_name(cell) for cell in row]
        is_header = any(_WORD_HEADER(name) or _PAIR_HEADER(name) for name in names)
        longest = max(len(" ".join(cells).split()) for _, cells in rows[at:])
        narrower = all(len(cells) == 1 < len(row) for _, cells in rows[:at])
        prose = all(len(text.split()) > longest or text.endswith(":") for text in above[:1])
        is_apart = line > rows[at - 1][0] + 1
        if ((is_header or is_apart) and (prose or narrower)) or (
            is_header and is_apart and _is_table(file)
        ):
            warn(f"Read {listing(above)} in {file} as a title, not as words.")
            return rows[at:]
    return rows


def _check_is_list(file: Path, rows: list[Row]) -> None:
    """Several columns may be words throughout, or words with their labels: only the user knows."""
    if len(rows) > 2 and len({len(row) for row in rows}) == 1:
        columns = [column for column in zip(*rows, strict=True) if any(column)]
        if sum(not all(map(_is_number, column)) for column in columns) > 1:
            raise ConnoteError(
                f"{file} has several columns, starting {listing(rows[0])}. Head the one that "
                "holds the words with `word`, or write one word a line."
            )
