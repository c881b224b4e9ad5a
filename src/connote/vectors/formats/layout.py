"""An open vector file, and its layout as told from its first bytes."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from connote.errors import ConnoteError

MAX_WORDS = 100_000_000
MAX_DIM = 100_000
START_BYTES = 1 << 22  # holds a whole line of the widest file

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(\r?\n|\r|\Z)")
_LINE_END = re.compile(rb"[\r\n]+")
_TABLE_ROW = re.compile(rb"\d[,;]-?\d")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FASTTEXT_STARTS = (793712314).to_bytes(4, "little")
_SAMPLE_LINES = 25
_USUAL_COMPRESSION = 3


class VectorFile:
    """Compressed data that is cut short ends like a plain file, so that errors can name the line.

    Attributes:
        size: About how many bytes the file holds once unpacked.
        cut: Whether reading has met such an end.
    """

    def __init__(self, file: Path, stream: Any) -> None:
        self.path, self._stream, self.cut = file, stream, False
        plain = isinstance(getattr(stream, "raw", None), io.FileIO)
        self.size = file.stat().st_size * (1 if plain else _USUAL_COMPRESSION)
        self.start = self.read(START_BYTES)

    def read(self, size: int) -> bytes:
        parts = []
        try:
            while size and not self.cut and (part := self._stream.read1(size)):
                parts.append(part)
                size -= len(part)
        except EOFError:
            self.cut = True
        return b"".join(parts)


class Layout(NamedTuple):
    dim: int
    n_words: int | None  # as the header promises
    binary: bool
    offset: int  # the bytes before the first word
    first_line: int


class Block(NamedTuple):
    """Some consecutive words of a file, still as bytes, with their vectors."""

    words: list[bytes]
    matrix: np.ndarray
    lines: Sequence[int]  # where each word stands


def sniff(file: Path, start: bytes) -> Layout:
    offset = len(_BYTE_ORDER_MARK) if start.startswith(_BYTE_ORDER_MARK) else 0
    header = _HEADER.match(start, offset)
    if not header:
        _refuse_other_formats(file, start)
        return Layout(_usual_dim(file, start[offset:]), None, False, offset, 1)
    count, dim = int(header[1]), int(header[2])
    if not (0 < count <= MAX_WORDS and 0 < dim <= MAX_DIM):
        raise ConnoteError(
            f"The header on line 1 of {file} promises {count:,} words of {dim:,} dimensions, but "
            f"from 1 to {MAX_WORDS:,} words of up to {MAX_DIM:,} dimensions can be read."
        )
    binary = _is_binary(start[header.end() :], dim)
    return Layout(dim, count, binary, header.end(), len(header[0].splitlines()) + 1)


def is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return b"_" not in field  # which Python alone allows


def _trailing_numbers(line: bytes) -> int:
    """How many numbers end a line, leaving one field for the word."""
    fields = line.split()[:0:-1]
    return next((i for i, field in enumerate(fields) if not is_number(field)), len(fields))


def _usual_dim(file: Path, text: bytes) -> int:
    """The commonest width of the first lines, so that one odd word or line does not set it."""
    lines = _LINE_END.split(text.lstrip(), _SAMPLE_LINES)[:_SAMPLE_LINES]
    widths = Counter(width for line in lines if (width := _trailing_numbers(line)))
    if not widths and _TABLE_ROW.search(b"\n".join(lines[1:])):
        raise ConnoteError(
            f"{file} has commas or semicolons where spaces and decimal points were needed. Read it "
            "with pandas.read_csv(..., keep_default_na=False) and pass that to Vectors.from_frame."
        )
    if not widths:
        raise ConnoteError(
            f"{file} does not hold word vectors: each line should be a word and its numbers, "
            f"separated by spaces, but line 1 is {shown(lines[0]) if lines[0] else 'empty'}."
        )
    return widths.most_common(1)[0][0]


def _is_binary(body: bytes, dim: int) -> bool:
    if _trailing_numbers(_LINE_END.split(body.lstrip(), 1)[0]) >= dim:
        return False
    first_vector = body.partition(b" ")[2][: 4 * dim]
    return bool(_CONTROL.search(body, 0, 1 << 12)) or not first_vector.partition(b"\n")[0].isascii()


def _refuse_other_formats(file: Path, start: bytes) -> None:
    # Early fastText models have no magic number: they open with twelve small integer settings.
    early_fasttext = len(start) > 48 and all(start[i + 3] == 0 for i in range(0, 48, 4))
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        what = "is UTF-16 text. Save it as UTF-8"
    elif start.startswith(_FASTTEXT_STARTS) or (early_fasttext and any(start[:4])):
        what = "is a native fastText model. Read the .vec file that comes with it"
    elif re.match(rb"\x80[\x02-\x05]", start):
        what = (
            "is a pickle, as gensim's save() writes, and opening one can run code. If you trust "
            "it, load it with gensim and pass the result to Vectors.from_gensim"
        )
    elif start.startswith(b"version https://git-lfs"):
        what = "is a Git LFS pointer, not the vectors. Run: git lfs pull"
    elif b"\0" in start[:1024]:
        what = (
            "is not a vector file that connote reads (GloVe or word2vec text, word2vec binary, "
            "fastText .vec, R's .rds or .rda). If it is an ALC transform, use read_alc"
        )
    else:
        return
    raise ConnoteError(f"{file} {what}.")


def shown(field: bytes) -> str:
    """The start of some bytes, quoted for a message."""
    return repr(field[:40].decode(errors="replace").strip())
