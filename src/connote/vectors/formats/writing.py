"""Write vectors in other tools' formats, compressed as the file's name says."""

import bz2
import gzip
import lzma
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
import orjson

from connote.errors import ConnoteError, ConnoteWarning, check_choice, listing
from connote.files.atomic import PathLike, as_path, replacing
from connote.runtime.progress import progress
from connote.vectors.formats.rows import read_parts

Format = Literal["connote", "word2vec", "binary", "glove"]
_BY_SUFFIX: dict[str, Format] = {".txt": "word2vec", ".vec": "word2vec", ".bin": "binary"}
_NOT_WRITTEN = re.compile(r"\.(csv|tsv|parquet|xlsx|rds|rda|rdata|npy|json|zst)")
_WRITERS: dict[str, Callable[[IO[bytes]], Any]] = {
    # With no name or time in the header, the same vectors give the same file.
    ".gz": lambda stream: gzip.GzipFile("", "wb", 6, stream, mtime=0),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
}
_UNWRITABLE = re.compile(r"[ \t\n\r\v\f\ud800-\udfff]|\A\Z")
_VALUES_AT_ONCE = 1 << 21
_WORDS_READ_BACK = 100


def chosen_format(path: PathLike, format: Format | None) -> Format:
    """The format asked for, or the one that the name implies."""
    target = as_path(path)
    name = Path(target.name.lower())
    compressed = name.suffix in (*_WRITERS, ".zip")
    suffix = (name.with_suffix("") if compressed else name).suffix
    if format is None and _NOT_WRITTEN.fullmatch(suffix):
        raise ConnoteError(
            f"Vectors are not written as {suffix}. End the name with .connote, with .txt or .vec "
            "for word2vec text, or with .bin for word2vec binary. For a table, use to_frame()."
        )
    format = _BY_SUFFIX.get(suffix, "connote") if format is None else format
    check_choice("format", format, Format)
    if compressed and format == "connote":
        raise ConnoteError(
            f"connote's own format is memory-mapped, so {target.name} cannot be compressed. "
            f"End the name with .connote, or with .bin{name.suffix} for word2vec binary."
        )
    return format


def write_rows(target: Path, words: list[str], matrix: np.ndarray, format: Format) -> None:
    if unwritable := [word for word in words if _UNWRITABLE.search(word)]:
        raise ConnoteError(
            f"Other tools could not read {listing(unwritable)} back: their formats hold no words "
            "that are empty or have spaces, line ends or broken characters. Join phrases with _, "
            "or save to a .connote file, which holds any word."
        )
    encode = _binary if format == "binary" else _text
    step = max(1, _VALUES_AT_ONCE // matrix.shape[1])
    with replacing(target) as draft:
        with _created(draft, target.name) as stream:
            if format != "glove":
                stream.write(b"%d %d\n" % matrix.shape)
            for start in progress(range(0, len(words), step), label="Writing vectors"):
                stream.write(encode(words[start : start + step], matrix[start : start + step]))
        _check_start(words, draft, format)


@contextmanager
def _created(file: Path, name: str) -> Iterator[IO[bytes]]:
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


def _binary(words: list[str], matrix: np.ndarray) -> bytes:
    rows = zip(words, matrix.astype("<f4", copy=False), strict=True)
    return b"".join(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in rows)


def _text(words: list[str], matrix: np.ndarray) -> bytes:
    """orjson prints each float32 in the fewest digits that read back to the same value."""
    lines = []
    for word, row in zip(words, np.ascontiguousarray(matrix), strict=True):
        values = orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]  # without the brackets
        lines.append(b"%b %b\n" % (word.encode(), values.replace(b",", b" ")))
    return b"".join(lines)


def _check_start(words: list[str], draft: Path, format: Format) -> None:
    """These formats do not name themselves, so odd first words could pass for another format."""
    try:
        with warnings.catch_warnings(action="ignore", category=ConnoteWarning):
            back = [word for part, _ in read_parts(draft, _WORDS_READ_BACK) for word in part]
        same = back == words[:_WORDS_READ_BACK]
    except ConnoteError:
        same = False
    if not same:
        raise ConnoteError(
            f"These vectors would not read back rightly from the {format} format, so nothing was "
            "written. Save them to a .connote file."
        )
