"""Open a file as bytes or as text, whatever its compression and encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from connote.errors import ConnoteError, listing, warn

SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
# Encodings that can be told apart from a few words. Any other must be named by the user.
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_ENCODINGS = [*_UNICODE, "cp1252", "cp1251", "cp932", "gb18030"]
_SAMPLE_BYTES = 200_000


def _open_zstd(stream: IO[bytes]) -> IO[bytes]:
    import pyarrow as pa

    return io.BufferedReader(pa.input_stream(stream, compression="zstd"))


_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": _open_zstd,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}


@contextmanager
def open_bytes(file: Path, member: str | None = None) -> Iterator[IO[bytes]]:
    """Compression is told by content, not by name. `member` picks one of a zip's files."""
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(file.open("rb"))
            start = stream.peek(16)
            if start.startswith(b"PK\x03\x04") and file.suffix.lower() not in SPREADSHEETS:
                zipped = stack.enter_context(zipfile.ZipFile(stream))
                yield stack.enter_context(_open_member(file, zipped, member))
            elif member is not None:
                raise ConnoteError(f"member is {member!r}, but {file} is not a zip file.")
            elif magic := next(filter(start.startswith, _OPENERS), None):
                yield stack.enter_context(_OPENERS[magic](stream))
            else:
                yield stream
    except PermissionError as error:
        raise ConnoteError(f"You do not have permission to read {file}.") from error
    except (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
        raise ConnoteError(
            f"{file} is cut short or damaged ({error}). Download or copy it again."
        ) from error


def _members(zipped: zipfile.ZipFile) -> list[str]:
    """Without folders, and the hidden companions that macOS adds."""
    return [n for n in zipped.namelist() if n[-1:] != "/" and not Path(n).name.startswith(".")]


def _open_member(file: Path, zipped: zipfile.ZipFile, member: str | None) -> IO[bytes]:
    names = _members(zipped)
    if member is None and len(names) == 1:
        member = names[0]
    if member not in names:
        raise ConnoteError(
            f"{file} holds {listing(names) or 'nothing'}. Unzip it or, for word vectors, name "
            "one with member=."
        )
    try:
        return zipped.open(member)
    except RuntimeError as error:  # a password, or a compression that Python lacks
        raise ConnoteError(f"Cannot open {member} in {file} ({error}). Unzip it first.") from error


def inner_path(file: Path) -> Path:
    """The name under any compression: `a.csv` for `a.csv.gz`, or for a zip that holds `a.csv`."""
    if file.suffix.lower() == ".zip" and zipfile.is_zipfile(file):
        with open_bytes(file) as member:
            return file.with_name(Path(member.name).name)
    return file.with_suffix("") if file.suffix.lower() in COMPRESSED else file


def format_of(file: Path) -> str:
    return inner_path(file).suffix.lower()


@contextmanager
def open_text(file: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """Every kind of line end is read as a newline."""
    try:
        name = codecs.lookup(encoding or _encoding_of(file)).name
        "".encode(name)
        name = name.replace("ascii", "utf-8")
    except (LookupError, TypeError):
        raise ConnoteError(f'encoding is {encoding!r}, but must be a name like "cp1250".') from None
    if not encoding and not name.startswith("utf"):
        warn(
            f"Text that is not Unicode was read as {name}. If its letters look wrong, name its "
            'encoding, as in encoding="cp1250".'
        )
    with open_bytes(file) as stream:
        try:
            yield io.TextIOWrapper(stream, "utf-8-sig" if name == "utf-8" else name)
        except UnicodeError as error:
            raise ConnoteError(
                f"{file} is not {name} text throughout ({error}). Save it as UTF-8, or name its "
                'encoding, as in encoding="cp1252".'
            ) from error


def _encoding_of(file: Path) -> str:
    import chardet

    with open_bytes(file) as stream:
        sample = stream.read(_SAMPLE_BYTES)
    found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"
