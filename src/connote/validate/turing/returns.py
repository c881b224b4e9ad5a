"""Finding the answer sheets among whatever raters sent back."""

import glob
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from connote.errors import ConnoteError
from connote.files.atomic import as_path, existing_file
from connote.validate.turing.building import PAGE
from connote.validate.word_tables import is_path, text_table

MAX_UNZIPPED_BYTES = 200_000_000
# A file of these kinds that cannot be read is more likely a spoiled sheet than a stray note.
_SHEET_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers", ".zip")


class Returned(NamedTuple):
    """`name` is a file's path, through its zip if it has one, or a frame's number."""

    name: str
    table: pd.DataFrame


def returned_sheets(answers: Any, key_source: Any) -> tuple[list[Returned], list[str]]:
    """Each frame, and each file once, from files, folders, zips and globs; and notes on others."""
    several = isinstance(answers, Iterable) and not (
        is_path(answers) or isinstance(answers, dict) or hasattr(answers, "columns")
    )
    seen = {as_path(key_source).resolve()} if is_path(key_source) else set()
    sheets: list[Returned] = []
    strays = []
    for entry in answers if several else [answers]:
        if not is_path(entry):
            sheets.append(Returned(f"table {len(sheets) + 1}", _table(entry)))
            continue
        for name, file in _opened(as_path(entry), seen):
            try:
                sheets.append(Returned(name, _table(file)))
            except ConnoteError as error:
                if file == as_path(entry) or file.suffix.lower() in _SHEET_ENDINGS:
                    raise ConnoteError(str(error).replace(str(file), name)) from error
                strays.append(name)
    notes = [f"Not answer sheets, and so passed over: {', '.join(strays)}."] if strays else []
    if not sheets:
        advice = "No answers came. Give the raters' files, or the folder that has them."
        raise ConnoteError(" ".join([advice, *notes]))
    return sheets, notes


def _table(source: Any) -> pd.DataFrame:
    return text_table(source, "item", what="an answer sheet")


def _opened(path: Path, seen: set[Path]) -> Iterator[tuple[str, Path]]:
    """The name of each file that is not yet `seen`, and where to read it."""
    for file in _files(path):
        if file.resolve() not in seen:
            seen.add(file.resolve())
            yield from _unzipped(file) if file.suffix.lower() == ".zip" else [(str(file), file)]


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        found = list(path.rglob("*"))
    elif not path.exists() and re.search(r"[*?[]", str(path)):
        found = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    else:
        return [existing_file(path)]
    if not (files := sorted(filter(_could_be_sheet, filter(Path.is_file, found)))):
        raise ConnoteError(f"There are no answer sheets in {path}.")
    return files


def _could_be_sheet(file: Path) -> bool:
    """Office, macOS and Windows leave lock and index files beside the real ones."""
    return not file.name.startswith(("~$", ".")) and file.name not in (PAGE, "desktop.ini")


def _unzipped(file: Path) -> Iterator[tuple[str, Path]]:
    try:
        with zipfile.ZipFile(file) as zipped, tempfile.TemporaryDirectory() as folder:
            if sum(member.file_size for member in zipped.infolist()) > MAX_UNZIPPED_BYTES:
                raise ConnoteError(
                    f"{file} holds over {MAX_UNZIPPED_BYTES:,} bytes, far more than answers take. "
                    "Unzip it, and keep only the sheets."
                )
            for member in zipped.infolist():
                if not member.is_dir() and _could_be_sheet(Path(member.filename)):
                    yield f"{file}/{member.filename}", Path(zipped.extract(member, folder))
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise ConnoteError(f"Cannot open {file} ({error}). Unzip it yourself.") from error
