"""Read the words and matrix in another tool's file, whichever format it has."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from connote.errors import ConnoteError, listing, warn
from connote.files.streams import open_bytes
from connote.runtime.progress import progress
from connote.vectors.formats.layout import START_BYTES, Block, Layout, VectorFile, sniff
from connote.vectors.formats.rmatrix import is_r_data, read_r_matrix
from connote.vectors.formats.text import text_blocks

Rows = tuple[list[str], np.ndarray]
_QUOTED = re.compile(rb'\A"(.+)"\Z')
_CHUNK_BYTES = 1 << 20


def read_parts(
    path: Path,
    n: int | None,
    encoding: str = "utf-8",
    member: str | None = None,
    threads: int | None = None,
) -> Iterator[Rows]:
    """The first `n` words and their vectors, or all, some at a time."""
    _check_encoding(encoding)
    with open_bytes(path, member) as stream:
        file = VectorFile(path, stream)
        if is_r_data(file.start):
            yield _r_rows(path, member, n)
            return
        if file.cut and b"\n" not in file.start:
            raise ConnoteError(f"{path} is cut short before line 1 ends. Download it again.")
        layout = sniff(path, file.start)
        # One more than the header promises shows whether it told the truth.
        limit = min(n or sys.maxsize, (layout.n_words or sys.maxsize) + 1)
        if layout.binary:
            blocks = _binary_blocks(file, layout, limit)
        else:
            blocks = text_blocks(file, layout, limit, threads)
        yield from _decoded(path, _counted(file, blocks, layout, n), encoding)


def _check_encoding(encoding: str) -> None:
    try:
        keeps_ascii = b"a 1\n".decode(encoding) == "a 1\n"
    except (LookupError, TypeError, ValueError):
        keeps_ascii = False
    if not keeps_ascii:
        raise ConnoteError(
            f"encoding is {encoding!r}, but must extend ASCII, like 'utf-8' or 'cp1252'."
        )


def _r_rows(file: Path, member: str | None, n: int | None) -> Rows:
    matrix, names = read_r_matrix(file, member)
    if names is None:
        raise ConnoteError(
            f"The matrix in {file} has no row names, but vectors need their words as row names. "
            "If it is an ALC transform, use read_alc."
        )
    return names[:n], matrix[:n]


def _binary_blocks(file: VectorFile, layout: Layout, limit: int) -> Iterator[Block]:
    """Up to `limit` words of word2vec binary: each word, a space, then little-endian float32."""
    data, done = file.start[layout.offset :], 0
    while True:
        words, values, used = _records(data, 4 * layout.dim, limit - done)
        matrix = np.frombuffer(b"".join(values), "<f4").reshape(-1, layout.dim)
        first = layout.first_line + done
        yield Block(words, matrix, range(first, first + len(words)))
        done += len(words)
        if done == limit:
            return
        rest, more = data[used:], file.read(_CHUNK_BYTES)
        if not more and not rest.strip():
            return
        if not more or len(rest) > START_BYTES:
            raise ConnoteError(
                f"{file.path} is cut short or damaged at word {done + 1:,} of the "
                f"{layout.n_words:,} that its header promises. Download or copy it again."
            )
        data = rest + more


def _records(data: bytes, size: int, limit: int) -> tuple[list[bytes], list[memoryview], int]:
    words, values, view, at = [], [], memoryview(data), 0
    last_start = len(data) - size
    for _ in range(limit):
        start = data.find(b" ", at) + 1
        if not 0 < start <= last_start:
            break
        # Google's tool ends each record with a line feed; gensim and wordVectors do not.
        words.append(data[at : start - 1].lstrip(b"\n"))
        at = start + size
        values.append(view[start:at])
    return words, values, at


def _counted(
    file: VectorFile, blocks: Iterable[Block], layout: Layout, n: int | None
) -> Iterator[Block]:
    """Pass blocks on, holding the file to the number of words that its header promises."""
    promised, done, line = layout.n_words, 0, layout.first_line - 1
    total = min(filter(None, (promised, n)), default=None)
    with progress(label="Reading vectors", total=total, unit="words") as bar:
        for block in blocks:
            done += len(block.words)
            if block.words:
                line = block.lines[-1]
            if promised and done > promised:
                raise ConnoteError(
                    f"{file.path} goes on at line {line:,}, past the {promised:,} words that its "
                    "header promises. Correct the header."
                )
            bar.update(len(block.words))
            yield block
    if promised and total and done < total:
        raise ConnoteError(
            f"{file.path} is cut short: it ends at line {line:,}, after {done:,} of the "
            f"{promised:,} words that its header promises. Download it again, or correct it."
        )
    # The last line may have lost some digits, even if it still has all its numbers.
    if file.cut and (n is None or done < n):
        raise ConnoteError(
            f"{file.path} is cut short: it ends at line {line:,}. Download it again."
        )


def _decoded(file: Path, blocks: Iterable[Block], encoding: str) -> Iterator[Rows]:
    """A word that cannot be decoded keeps its bytes as escapes, so that it stays distinct."""
    escaped: dict[int, str] = {}
    for block in _unquoted(blocks):
        try:
            words = [word.decode(encoding) for word in block.words]
        except UnicodeDecodeError:
            words = [word.decode(encoding, "backslashreplace") for word in block.words]
            for line, raw, word in zip(block.lines, block.words, words, strict=True):
                if word != raw.decode(encoding, "ignore"):
                    escaped[line] = word
        yield words, block.matrix
    if escaped:
        warn(
            f"{len(escaped):,} words in {file} are not {encoding} (the first on line "
            f"{min(escaped):,}), and keep their bytes as escapes: {listing(escaped.values(), 3)}. "
            "If the file has another encoding, name it, such as encoding='cp1252'."
        )


def _unquoted(blocks: Iterable[Block]) -> Iterator[Block]:
    """R's write.table quotes every word. Quotes around only some words belong to them."""
    quoted = None
    for block in blocks:
        if quoted is None and block.words:
            quoted = len(block.words) > 1 and all(map(_QUOTED.fullmatch, block.words))
        if quoted:
            words = [_QUOTED.sub(rb"\1", word).replace(b'\\"', b'"') for word in block.words]
            block = block._replace(words=words)
        yield block
