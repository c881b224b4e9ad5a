"""Open a file as bytes or as text, whatever its compression and encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from connote.errors import ConnoteError, listing, warn

SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
MAX_LINE = 1 << 28
_READ_BYTES = 1 << 16
_ZIPPED_FORMATS = (*SPREADSHEETS, ".docx")
_SIGNATURES = {b"PAR1": ".parquet", b"ARROW1": ".feather", b'{"': ".jsonl", b'[{"': ".json"}
# The encoding is judged on the first blocks that are not ASCII, among the first 64 MB.
_BLOCK_BYTES, _BLOCKS_SEARCHED, _BLOCKS_JUDGED = 4096, 16_384, 48
# Below this confidence chardet's first choice is often wrong; see docs/benchmarks/files.md.
_CONFIDENT, _NEARLY_AS_LIKELY = 0.1, 0.75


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
            if start.startswith(b"PK\x03\x04") and file.suffix.lower() not in _ZIPPED_FORMATS:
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


def read_content(file: Path) -> io.BytesIO:
    with open_bytes(file) as stream:
        return io.BytesIO(stream.read())


@contextmanager
def parsing(file: Path, kind: str) -> Iterator[None]:
    """Parsers of binary formats meet damage with errors of every type."""
    try:
        yield
    except (ConnoteError, MemoryError, ImportError, Warning):
        raise
    except Exception as error:
        raise ConnoteError(
            f"{file} is damaged or is not {kind} file ({str(error).strip()[:200]}). "
            "Copy or save it again."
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


def ending_of(file: Path) -> str:
    """Nothing for `Roe v. Wade` or `H.R.1234`, whose stops are part of the name."""
    return file.suffix if re.fullmatch(r"\.[A-Za-z][A-Za-z0-9_]*", file.suffix) else ""


def format_of(file: Path) -> str:
    """The name's ending. A file without one, such as a pipe's copy, may say what it is itself."""
    if (ending := ending_of(inner_path(file))) or not file.is_file():
        return ending.lower()
    if zipfile.is_zipfile(file):
        return ".zip"
    with open_bytes(file) as stream:
        start = stream.read(8)
    return next((kind for mark, kind in _SIGNATURES.items() if start.startswith(mark)), "")


@contextmanager
def open_text(file: Path, encoding: str | None = None) -> Iterator[Iterator[str]]:
    """The file's lines. Every kind of line end is read as a newline."""
    name, errors = codec(encoding or _encoding_of(file))
    with (
        open_bytes(file) as stream,
        io.TextIOWrapper(stream, name, errors) as text,
        decoding(file, name, by_line=True),
    ):
        # Each read hands the GIL to the tokenising threads, which is slow if done every 8 kB.
        text._CHUNK_SIZE = _READ_BYTES  # type: ignore[attr-defined]
        is_compressed = not isinstance(getattr(stream, "raw", None), io.FileIO)
        yield _lines(file, text) if is_compressed else text


@contextmanager
def decoding(file: Path, name: str, *, by_line: bool = False) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        name = name.removesuffix("-sig")
        near = error.object[max(0, error.start - 20) : error.end + 20].decode(name, "replace")
        place = f"line {_first_bad_line(file, name):,}" if by_line else repr(near)
        raise ConnoteError(
            f"{file} is not {name} text throughout: see {place}. If a few bytes are damaged, pass "
            f'encoding="{name}:replace". If it is all in another encoding, name that one.'
        ) from error
    except UnicodeError as error:
        raise ConnoteError(f"{file} is not {name} text ({error}). Name its encoding.") from error


def _lines(file: Path, text: IO[str]) -> Iterator[str]:
    """A line that is longer than its whole file can only have come from compression."""
    limit = max(MAX_LINE, file.stat().st_size + 1)
    for line in iter(partial(text.readline, limit), ""):
        if len(line) == limit:
            raise ConnoteError(
                f"{file} expands to a line of over {MAX_LINE:,} characters. If that is meant, "
                "unpack the file first."
            )
        yield line


def _first_bad_line(file: Path, name: str) -> int:
    """The first line that loses something when bytes that do not fit are ignored."""
    with open_text(file, f"{name}:replace") as marked, open_text(file, f"{name}:ignore") as cut:
        return next((n for n, line in enumerate(marked, 1) if line != next(cut, "")), 1)


def codec(encoding: str) -> tuple[str, str]:
    """An encoding and what to do with bytes that do not fit, written as in PYTHONIOENCODING."""
    try:
        name, _, errors = encoding.partition(":")
        name = {"ascii": "utf-8-sig", "utf-8": "utf-8-sig"}.get(codecs.lookup(name).name, name)
        "".encode(name)  # refuses codecs that are not for text, such as base64
    except (LookupError, AttributeError):
        name = errors = ""
    if not name or errors not in ("", "replace", "ignore"):
        raise ConnoteError(
            f'encoding is {encoding!r}, but must be a name like "cp1250" or "utf-8:replace".'
        )
    return name, errors or "strict"


def _encoding_of(file: Path) -> str:
    with open_bytes(file) as stream:
        start = stream.read(_BLOCK_BYTES)
        blocks = chain([start], iter(partial(stream.read, _BLOCK_BYTES), b""))
        telling = (block for block in islice(blocks, _BLOCKS_SEARCHED) if not block.isascii())
        sample = b"".join(islice(telling, _BLOCKS_JUDGED)) or start
    return detect_encoding(sample, lambda: f"Line {_first_bad_line(file, 'utf-8'):,} of {file}")


def detect_encoding(sample: bytes, place: Callable[[], str]) -> str:
    """chardet's answer, or an error if it is unsure. `place` says where such text starts."""
    # chardet rules UTF-8 out for one stray byte, which would garble every other accent.
    as_utf8 = sample.decode("utf-8", "ignore")
    n_letters = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    n_stray = len(sample) - len(as_utf8.encode())
    if n_letters >= n_stray and (n_letters or not re.search(b"[\0\x1b]", sample)):
        return "utf-8"

    import chardet

    found = chardet.detect_all(
        sample, ignore_threshold=True, compat_names=False, prefer_superset=True
    )
    scores = {guess["encoding"] or "utf-8": guess["confidence"] for guess in reversed(found)}
    best = found[0]["encoding"] or "utf-8"
    if scores[best] < _CONFIDENT and best != "utf-8":
        if scores.get("cp1252", 0) < _NEARLY_AS_LIKELY * scores[best]:
            raise ConnoteError(
                f"{place()} is not UTF-8, and there is too little such text to tell its encoding. "
                'Name it: encoding="cp1252" is Western European Windows, "cp1250" Central '
                'European and "mac-roman" an old Mac.'
            )
        best = "cp1252"
    if not best.startswith(("utf", "ascii")):
        warn(
            f"Text that is not Unicode was read as {best}. If its letters look wrong, name its "
            'encoding, as in encoding="cp1250".'
        )
    return best
