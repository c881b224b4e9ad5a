"""Write vectors for connote or for other tools."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson

from connote.errors import ConnoteError, ConnoteWarning, check_choice, listing
from connote.files.archive import save_archive
from connote.files.atomic import PathLike, as_path, replacing
from connote.runtime.progress import progress
from connote.vectors.formats.compress import COMPRESSED_SUFFIXES, created
from connote.vectors.reading import read_vectors
from connote.vectors.saving import Format, vector_parts
from connote.vectors.vectors import Vectors

_BY_SUFFIX: dict[str, Format] = {".txt": "word2vec", ".vec": "word2vec", ".bin": "binary"}
_NOT_WRITTEN = (
    ".csv",
    ".tsv",
    ".parquet",
    ".xlsx",
    ".rds",
    ".rda",
    ".rdata",
    ".npy",
    ".json",
    ".zst",
)
_UNWRITABLE = re.compile(r"[ \t\n\r\v\f\ud800-\udfff]|\A\Z")
_VALUES_AT_ONCE = 1 << 21
_WORDS_READ_BACK = 100


def write_vectors(vectors: Vectors, path: PathLike, format: Format | None) -> None:
    target, format = as_path(path), chosen_format(path, format)
    if format == "connote":
        save_archive(target, "Vectors", vector_parts(vectors))
        return
    if unwritable := [word for word in vectors.words if _UNWRITABLE.search(word)]:
        raise ConnoteError(
            f"Other tools could not read {listing(unwritable)} back: their formats hold no words "
            "that are empty or have spaces, line ends or broken characters. Join phrases with _, "
            "or save to a .connote file, which holds any word."
        )
    with replacing(target) as draft:
        with created(draft, target.name) as stream:
            if format != "glove":
                stream.write(b"%d %d\n" % vectors.matrix.shape)
            for words, matrix in _batches(vectors):
                stream.write((_binary if format == "binary" else _text)(words, matrix))
        _check_start(vectors, draft, format)


def chosen_format(path: PathLike, format: Format | None) -> Format:
    """The format asked for, or the one that the name implies."""
    target = as_path(path)
    name = Path(target.name.lower())
    compressed = name.suffix in COMPRESSED_SUFFIXES
    suffix = (name.with_suffix("") if compressed else name).suffix
    if format is None and suffix in _NOT_WRITTEN:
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


def _batches(vectors: Vectors) -> Iterator[tuple[list[str], np.ndarray]]:
    size = max(1, _VALUES_AT_ONCE // vectors.dim)
    for start in progress(range(0, len(vectors), size), label="Writing vectors"):
        yield vectors.words[start : start + size], vectors.matrix[start : start + size]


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


def _check_start(vectors: Vectors, draft: Path, format: Format) -> None:
    """These formats do not name themselves, so odd first words could pass for another format."""
    try:
        with warnings.catch_warnings(action="ignore", category=ConnoteWarning):
            back = read_vectors(draft, n=_WORDS_READ_BACK)
        same = back.words == vectors.words[:_WORDS_READ_BACK]
    except ConnoteError:
        same = False
    if not same:
        raise ConnoteError(
            f"These vectors would not read back rightly from the {format} format, so nothing was "
            "written. Save them to a .connote file."
        )
