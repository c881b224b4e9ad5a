"""Which files a path means, and how plain text files become documents."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.files.atomic import as_path, existing_file
from connote.files.columns import as_text, find_column, plain_name
from connote.files.delimited import choose_dialect, head_lines, parse_head
from connote.files.formats import READERS, read_batches
from connote.files.rows import BATCH_CHARACTERS, Batch, ReadOptions, find_header, names_column
from connote.files.streams import format_of, inner_path, open_text

_PLAIN = (".txt", ".text", ".md", "")
_PLAIN_ENDING = r"(?i)\.(txt|text|md)(\.(gz|bz2|xz|zst|zip))?$"
_FILE_KEYS = ("doc_id", "file", "filename", "file_name", "path")


class CorpusFiles:
    """The files behind a path, a glob, a folder or a list of them."""

    def __init__(self, path: Any, options: ReadOptions) -> None:
        listed = list(path) if isinstance(path, list | tuple) else [path]
        self.paths = list(dict.fromkeys(file for entry in listed for file in _expand(entry)))
        if not self.paths:
            raise ConnoteError("The list of files is empty. Give a file, a folder or a glob.")
        self.is_one_file = len(listed) == 1 and as_path(listed[0]).is_file()
        self._options, self._text = options, str(options.wanted)
        self._root = Path(os.path.commonpath([os.path.abspath(f.parent) for f in self.paths]))  # noqa: PTH100

    def is_plain(self) -> bool:
        """Whether this is running text. Excel and R also give tables the ending .txt."""
        if any(format_of(file) not in _PLAIN for file in self.paths):
            return False
        if self.is_one_file and (self._text != "text" or self._options.separator):
            return False
        with open_text(self.paths[0], self._options.encoding) as stream:
            head = head_lines(stream)
        rows = parse_head(head, choose_dialect(head, self._options))
        at = find_header(rows, self._text)
        header = rows[at] if rows else []
        widths = {len(row) for row in rows[at:] if row}
        if (
            len(header) > 1
            and len(widths) == 1
            and len(rows) > 2
            and "\t".join(header) + "\n" in head
        ):
            return not all(0 < len(name) < 40 for name in header[1:]) or not header[0].strip()
        return not (
            names_column(header, self._text) and len(header) > 1 and len(widths) <= 2 and at < 5
        )

    def batches(
        self, *, plain: bool, paragraphs: bool | None, file_column: str | None
    ) -> Iterator[Batch]:
        if plain and not self.is_one_file:
            yield from self._batched(self._whole_files(file_column))
            return
        for file in self.paths:
            if plain:
                texts = _lines_or_paragraphs(file, self._options.encoding, paragraphs)
                batches = self._batched({self._text: text} for text in texts)
            else:
                batches = read_batches(file, self._options)
            for batch in batches:
                try:
                    find_column(self._text, batch.table.columns)
                except ConnoteError as error:
                    raise ConnoteError(
                        f"{file}: {error} Name the texts' column with text=."
                    ) from None
                if file_column is not None:
                    if file_column in batch.table:
                        raise ConnoteError(
                            f"{file} has a column {file_column!r} already. Choose another name."
                        )
                    batch.table[file_column] = self._name(file)
                yield batch

    def _name(self, file: Path) -> str:
        return Path(os.path.relpath(inner_path(file).with_suffix(""), self._root)).as_posix()

    def _whole_files(self, file_column: str | None) -> Iterator[dict[str, str]]:
        nested = len({file.parent for file in self.paths}) > 1
        for file in self.paths:
            name = self._name(file)
            record = {"doc_id": name} | ({file_column: name} if file_column else {})
            record |= {"folder": name.rpartition("/")[0] or "."} if nested else {}
            with open_text(file, self._options.encoding) as stream:
                yield record | {self._text: stream.read()}

    def _batched(self, records: Iterable[dict[str, str]]) -> Iterator[Batch]:
        pending, size = [], 0
        for record in records:
            pending.append(record)
            size += len(record[self._text]) + 200
            if size >= BATCH_CHARACTERS:
                yield Batch(pd.DataFrame(pending))
                pending, size = [], 0
        if pending:
            yield Batch(pd.DataFrame(pending))


def with_file_names_as_ids(table: pd.DataFrame, on: str | None, doc_ids: pd.Series) -> pd.DataFrame:
    """A folder's metadata, with its column of file names made into `doc_id`."""
    usual = [name for key in _FILE_KEYS for name in table if plain_name(name) == key]
    key = find_column(on, table.columns) if on else [*usual, *table.columns][0]
    names = as_text(table[key]).str.replace("\\", "/")
    names = names.str.replace(_PLAIN_ENDING, "", regex=True).str.removeprefix("./")
    bare = doc_ids.str.rpartition("/")[2]
    if bare.is_unique:  # then the table need not say which folder a file is in
        full = dict(zip(bare, doc_ids, strict=True))
        names = names.map(lambda name: full.get(name.rpartition("/")[2], name), na_action="ignore")
    others = table.drop(columns=key).rename(columns={"doc_id": "source_doc_id"})
    return others.assign(doc_id=names)


def _expand(entry: Any) -> list[Path]:
    path = as_path(entry)
    if path.is_dir():
        return _in_folder(path)
    if path.exists() or not re.search(r"[*?[]", str(path)):
        return [existing_file(path)]
    matches = map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    if not (files := _in_order(match for match in matches if match.is_file())):
        raise ConnoteError(f"No file matches {path}. Check the folder and the ending.")
    return files


def _in_order(files: Iterable[Path]) -> list[Path]:
    """part2 before part10, without the lock files that Office leaves beside open documents."""

    def key(file: Path) -> tuple[str, Path]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix()), file

    return sorted((file for file in files if not file.name.startswith("~$")), key=key)


def _in_folder(folder: Path) -> list[Path]:
    """The text files at any depth; failing those, the tables."""
    files = _in_order(
        file
        for file in folder.rglob("*")
        if file.is_file() and not any(p[0] == "." for p in file.relative_to(folder).parts)
    )
    kinds = {file: "?" if file.suffix == ".zip" else format_of(file) for file in files}
    for wanted in ((".txt", ".text"), READERS, _PLAIN):
        if chosen := [file for file in files if kinds[file] in wanted]:
            break
    else:
        raise ConnoteError(f"{folder} holds no .txt files and no tables.")
    tables = [file for file in files if kinds[file] in READERS and kinds[file] not in wanted]
    left_out = [
        f.name for f in files if kinds[f] not in wanted and [f] != tables and f.name[0] != "_"
    ]
    if left_out:
        warn(f"Read {len(chosen):,} files in {folder}, and left out {listing(left_out, 5)}.")
    return chosen


def _lines_or_paragraphs(
    file: Path, encoding: str | None, paragraphs: bool | None
) -> Iterator[str]:
    with open_text(file, encoding) as stream:
        head = head_lines(stream)
        if paragraphs is None and (paragraphs := _is_wrapped(head)):
            warn(
                f"The lines of {file} look wrapped, so each paragraph is a document. "
                "For one document a line, pass paragraphs=False."
            )
        for blank, lines in groupby(chain(head, stream), str.isspace):
            if not blank:
                yield from ["".join(lines)] if paragraphs else lines  # noqa: B031


def _is_wrapped(lines: list[str]) -> bool:
    """Whether blank lines part the text, and most other lines break mid-sentence at a margin."""
    runs = [list(run) for blank, run in groupby(lines, str.isspace) if not blank]
    inner = [line.rstrip() for run in runs for line in run[:-1]]
    broken = sum(50 <= len(line) <= 100 and line[-1] not in '.!?"”' for line in inner)
    return len(runs) > 2 and len(inner) < 50 * len(runs) and broken > 0.7 * len(inner)
