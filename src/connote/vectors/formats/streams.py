"""A file's bytes, whether or not it is compressed."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from connote.errors import ConnoteError, listing

_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_WRITERS: dict[str, Callable[[IO[bytes]], Any]] = {
    # With no name or time in the header, the same vectors give the same file.
    ".gz": lambda stream: gzip.GzipFile("", "wb", 6, stream, mtime=0),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
}
COMPRESSED_SUFFIXES = (*_WRITERS, ".zip")


@contextmanager
def created(file: Path, name: str) -> Iterator[IO[bytes]]:
    """Open for writing, compressed as the end of `name` says."""
    suffix = Path(name).suffix.lower()
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(file.open("wb"))
        if suffix == ".zip":
            zipped = stack.enter_context(zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED))
            stream = stack.enter_context(zipped.open(Path(name).stem, "w", force_zip64=True))
        elif suffix in _WRITERS:
            stream = stack.enter_context(_WRITERS[suffix](stream))
        yield stream


@contextmanager
def opened(file: Path, member: str | None = None) -> Iterator[IO[bytes]]:
    """Open for reading, told by content and not by name. `member` picks a file inside a zip."""
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(file.open("rb"))
            start = stream.peek(16)
            if start.startswith(b"PK\x03\x04"):
                zipped = stack.enter_context(zipfile.ZipFile(stream))
                yield stack.enter_context(_zip_member(file, zipped, member))
            elif member is not None:
                raise ConnoteError(f"member is {member!r}, but {file} is not a zip file.")
            elif magic := next((magic for magic in _OPENERS if start.startswith(magic)), None):
                yield stack.enter_context(_OPENERS[magic](stream))
            else:
                yield stream
    except (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
        raise ConnoteError(
            f"{file} is cut short or damaged ({error}). Download or copy it again."
        ) from error


def _zip_member(file: Path, zipped: zipfile.ZipFile, member: str | None) -> IO[bytes]:
    # macOS adds hidden companions to the files that it zips.
    names = [
        name
        for name in zipped.namelist()
        if not name.endswith("/") and not Path(name).name.startswith(".")
    ]
    if member is None and len(names) == 1:
        member = names[0]
    if member not in names:
        raise ConnoteError(
            f"{file} holds {listing(names) or 'nothing'}. Name one with member=, or unzip it."
        )
    try:
        return zipped.open(member)
    except RuntimeError as error:  # a password, or a compression that Python lacks
        raise ConnoteError(f"Cannot open {member} in {file} ({error}). Unzip it first.") from error
