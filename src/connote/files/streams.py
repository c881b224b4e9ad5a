"""Open a file as bytes or as text, whatever its compression and encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from connote.errors import ConnoteError

# Encodings that can be told apart from a few words. Any other must be named by the user.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251", "cp932"]
_SAMPLE_BYTES = 4096
_SEARCHED_BLOCKS = 256


def _zip_member(file: Path) -> zipfile.ZipInfo:
    try:
        with zipfile.ZipFile(file) as archive:
            members = [m for m in archive.infolist() if not re.search(r"__MACOSX|/$", m.filename)]
    except zipfile.BadZipFile as error:
        raise ConnoteError(f"{file} is damaged ({error}). Copy or save it again.") from error
    if len(members) != 1:
        raise ConnoteError(f"{file} holds {len(members):,} files. Unzip it and give the folder.")
    return members[0]


_OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: io.BufferedReader(pa.input_stream(file, compression="zstd")),
    ".zip": lambda file: zipfile.ZipFile(file).open(_zip_member(file)),  # noqa: SIM115
}


def inner_path(file: Path) -> Path:
    """The name under any compression: `a.csv` for `a.csv.gz`."""
    if file.suffix.lower() == ".zip":
        return file.with_name(Path(_zip_member(file).filename).name)
    return file.with_suffix("") if file.suffix.lower() in _OPENERS else file


def format_of(file: Path) -> str:
    return inner_path(file).suffix.lower()


@contextmanager
def open_bytes(file: Path) -> Iterator[IO[bytes]]:
    opener = _OPENERS.get(file.suffix.lower(), lambda path: path.open("rb"))
    try:
        with opener(file) as stream:
            yield stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise ConnoteError(f"Cannot read {file}: {error}. Copy or save it again.") from error


@contextmanager
def open_text(file: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """Every kind of line end is read as a newline."""
    try:
        name = codecs.lookup(encoding or _encoding_of(file)).name
        "".encode(name)
    except (LookupError, TypeError):
        raise ConnoteError(f'encoding is {encoding!r}, but must be a name like "cp1250".') from None
    with open_bytes(file) as stream:
        try:
            yield io.TextIOWrapper(stream, "utf-8-sig" if name == "utf-8" else name)
        except UnicodeError as error:
            raise ConnoteError(
                f"{file} is not {name} text throughout ({error}). Save it as UTF-8, or name its "
                'encoding, as in encoding="cp1252".'
            ) from error


def _encoding_of(file: Path) -> str:
    sample = _telling_bytes(file)
    if not sample:
        return "utf-8"
    import chardet

    found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"


def _telling_bytes(file: Path) -> bytes:
    """The first stretch that is not plain ASCII, which may lie far into an English corpus."""
    with open_bytes(file) as stream:
        for _ in range(_SEARCHED_BLOCKS):
            if not (block := stream.read(1 << 18)):
                break
            if not block.isascii() or b"\0" in block[:2]:
                first = len(block) - len(block.lstrip(bytes(range(1, 128))))
                return (block[max(0, first - 100) :] + stream.read(_SAMPLE_BYTES))[:_SAMPLE_BYTES]
    return b""
