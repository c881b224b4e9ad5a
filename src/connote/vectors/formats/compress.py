"""Write a file compressed as its name says."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

_WRITERS: dict[str, Callable[[IO[bytes]], Any]] = {
    # With no name or time in the header, the same vectors give the same file.
    ".gz": lambda stream: gzip.GzipFile("", "wb", 6, stream, mtime=0),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
}
COMPRESSED_SUFFIXES = (*_WRITERS, ".zip")


@contextmanager
def created(file: Path, name: str) -> Iterator[IO[bytes]]:
    """Open `file`, a draft, for writing what will be called `name`."""
    suffix = Path(name).suffix.lower()
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(file.open("wb"))
        if suffix == ".zip":
            zipped = stack.enter_context(zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED))
            stream = stack.enter_context(zipped.open(Path(name).stem, "w", force_zip64=True))
        elif suffix in _WRITERS:
            stream = stack.enter_context(_WRITERS[suffix](stream))
        yield stream
