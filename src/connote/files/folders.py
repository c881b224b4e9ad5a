"""Which files a path, a folder or a glob means."""

import glob
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from connote.errors import ConnoteError
from connote.files.atomic import existing_file
from connote.files.formats import READERS
from connote.files.rows import Batch
from connote.files.streams import format_of

# What is said about a folder's files, and what Spark and Parquet leave among them.
_BESIDE_THE_DATA = re.compile(
    r"(?i)(read_?me|licen[cs]e|copying)(\.(txt|md|pdf|docx))?|_success|_(common_)?metadata"
)


def files_at(path: Path) -> list[Path]:
    """The file, the files that match, or those at any depth in the folder."""
    if path.is_dir():
        return _in_order(
            file
            for file in path.rglob("*")
            if not any(part.startswith(".") for part in file.relative_to(path).parts)
            and not _BESIDE_THE_DATA.fullmatch(file.name)
        )
    if names_one_file(path):
        return [existing_file(path)]
    if not (files := _in_order(map(Path, glob.glob(str(path), recursive=True)))):  # noqa: PTH207
        raise ConnoteError(f"No file matches {path}. Check the folder and the ending.")
    return files


def names_one_file(path: Path) -> bool:
    return not path.is_dir() if path.exists() else not re.search(r"[*?[]", str(path))


def _in_order(paths: Iterable[Path]) -> list[Path]:
    """part2 before part10, without the lock files that Office leaves beside open documents."""

    def key(file: Path) -> tuple[str, Path]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix()), file

    return sorted((p for p in paths if p.is_file() and not p.name.startswith("~$")), key=key)


def format_in_folder(file: Path) -> str:
    """A zip among other files is an archive of them as often as not, so it is not opened."""
    return ".zip" if file.suffix.lower() == ".zip" else format_of(file)


def is_table(file: Path) -> bool:
    return format_in_folder(file) in READERS


def with_partitions(batch: Batch, file: Path) -> Batch:
    """Spark, Arrow and DuckDB move columns into the names of folders, as in `year=2019/`."""
    parts = (re.fullmatch(r"([^=]+)=(.*)", part) for part in file.parent.parts)
    values = {unquote(part[1]): unquote(part[2]) for part in parts if part}
    new = {
        name: "" if value == "__HIVE_DEFAULT_PARTITION__" else value
        for name, value in values.items()
        if name not in batch.table
    }
    if not new:
        return batch
    return replace(batch, table=batch.table.assign(**new), untyped=[*batch.untyped, *new])
