"""How the files behind a path become a corpus's rows."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.files.atomic import as_path
from connote.files.columns import TEXT, as_text, find_column, plain_name
from connote.files.delimited import choose_dialect, head_lines, parse_head
from connote.files.documents import DOCUMENTS, read_document
from connote.files.folders import (
    files_at,
    format_in_folder,
    is_table,
    names_one_file,
    with_partitions,
)
from connote.files.formats import read_batches
from connote.files.rows import Batch, ReadOptions, find_header, names_column, tables_from_records
from connote.files.streams import ending_of, format_of, inner_path, open_text

_NAMED_DOCUMENTS = (".txt", ".text", *DOCUMENTS)
_DOCUMENTS = (*_NAMED_DOCUMENTS, ".md", "")
_DOCUMENT_ENDING = r"(?i)\.(txt|text|md|pdf|docx)(\.(gz|bz2|xz|zst|zip))?$"
_FILE_KEYS = ("doc_id", "file", "filename", "file_name", "path")


class CorpusFiles:
    """The files behind a path, a glob, a folder or a list of them.

    `meta` is the table to be joined, which may lie in a folder among the documents.
    """

    def __init__(self, path: Any, options: ReadOptions, meta: Any = None) -> None:
        self._options, self._text = options, str(options.wanted)
        self._has_meta = meta is not None
        self._meta = as_path(meta).resolve() if isinstance(meta, str | os.PathLike) else None
        listed = list(map(as_path, path if isinstance(path, list | tuple) else [path]))
        found = (self._in_folder(entry) if entry.is_dir() else files_at(entry) for entry in listed)
        self.paths = list(dict.fromkeys(chain.from_iterable(found)))
        if not self.paths:
            raise ConnoteError("The list of files is empty. Give a file, a folder or a glob.")
        self.is_one_file = len(listed) == 1 and names_one_file(listed[0])
        self._root = Path(os.path.commonpath([os.path.abspath(f.parent) for f in self.paths]))  # noqa: PTH100

    def _in_folder(self, folder: Path) -> list[Path]:
        """The documents; failing those, the tables; failing those, files that could be text."""
        files = files_at(folder)
        kinds = {file: format_in_folder(file) for file in files}
        tables = [file for file in files if is_table(file) and file.resolve() != self._meta]
        if any(kind in _NAMED_DOCUMENTS for kind in kinds.values()):
            chosen = _one_of_each([f for f in files if kinds[f] in (*_NAMED_DOCUMENTS, "")])
            if tables and not self._has_meta and self._has_texts(tables[0]):
                raise ConnoteError(
                    f"{folder} holds both documents, such as {chosen[0].name}, and a table of "
                    f"texts, {tables[0].name}. Name the table, or give a glob such as "
                    f"'{folder / '*'}{ending_of(chosen[0])}'."
                )
        else:
            chosen = [file for file in files if kinds[file] in _DOCUMENTS]
            chosen = tables if tables and (not chosen or self._has_texts(tables[0])) else chosen
        if not chosen:
            raise ConnoteError(f"{folder} holds no text, PDF or Word files and no tables.")
        read = set(chosen)
        if left_out := [f.name for f in files if f not in read and f.resolve() != self._meta]:
            warn(f"Read {len(chosen):,} files in {folder}, and left out {listing(left_out, 5)}.")
        return chosen

    def _has_texts(self, table: Path) -> bool:
        with suppress(ConnoteError):
            return names_column(list(next(read_batches(table, self._options)).table), self._text)
        return False

    def is_plain(self) -> bool:
        """Whether this is running text. Excel and R also give tables the ending .txt."""
        if any(format_of(file) not in _DOCUMENTS for file in self.paths):
            return False
        if format_of(self.paths[0]) in DOCUMENTS:
            return True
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
        if plain and (not self.is_one_file or format_of(self.paths[0]) in DOCUMENTS):
            yield from map(Batch, tables_from_records(self._whole_files(file_column), TEXT))
            return
        batches: Iterator[Batch]
        for file in self.paths:
            if plain:
                texts = _lines_or_paragraphs(file, self._options.encoding, paragraphs)
                batches = map(Batch, tables_from_records(({self._text: t} for t in texts), TEXT))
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
                yield batch if self.is_one_file else with_partitions(batch, file)

    def _name(self, file: Path) -> str:
        return Path(os.path.relpath(_without_ending(file), self._root)).as_posix()

    def _whole_files(self, file_column: str | None) -> Iterator[dict[str, str]]:
        nested = len({file.parent for file in self.paths}) > 1
        for file in self.paths:
            name = self._name(file)
            record = {"doc_id": name} | ({file_column: name} if file_column else {})
            record |= {"folder": name.rpartition("/")[0] or "."} if nested else {}
            yield record | {self._text: read_document(file, self._options.encoding)}


def _without_ending(file: Path) -> str:
    inner = inner_path(file)
    return str(inner).removesuffix(ending_of(inner))


def _one_of_each(documents: list[Path]) -> list[Path]:
    """Text that was extracted from a PDF often lies beside it, and must not count twice."""
    kept: dict[str, Path] = {}
    for file in sorted(documents, key=lambda file: format_of(file) in DOCUMENTS):
        kept.setdefault(_without_ending(file), file)
    return [file for file in documents if kept[_without_ending(file)] == file]


def with_file_names_as_ids(table: pd.DataFrame, on: str | None, doc_ids: pd.Series) -> pd.DataFrame:
    """A folder's metadata, with its column of file names made into `doc_id`."""
    usual = [name for key in _FILE_KEYS for name in table if plain_name(name) == key]
    key = find_column(on, table.columns) if on else [*usual, *table.columns][0]
    names = as_text(table[key]).str.replace("\\", "/")
    names = names.str.replace(_DOCUMENT_ENDING, "", regex=True).str.removeprefix("./")
    bare = doc_ids.str.rpartition("/")[2]
    if bare.is_unique:  # then the table need not say which folder a file is in
        full = dict(zip(bare, doc_ids, strict=True))
        names = names.map(lambda name: full.get(name.rpartition("/")[2], name), na_action="ignore")
    others = table.drop(columns=key).rename(columns={"doc_id": "source_doc_id"})
    return others.assign(doc_id=names)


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
