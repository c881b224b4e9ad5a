"""Read word2vec binary: each word, a space, then its vector as little-endian float32."""

from collections.abc import Iterator

import numpy as np

from connote.errors import ConnoteError
from connote.vectors.formats.layout import Block, Layout
from connote.vectors.formats.source import START_BYTES, Source

_CHUNK_BYTES = 1 << 20


def binary_blocks(source: Source, layout: Layout, limit: int) -> Iterator[Block]:
    """Up to `limit` words."""
    data, done = source.start[layout.offset :], 0
    while True:
        words, values, used = _records(data, 4 * layout.dim, limit - done)
        matrix = np.frombuffer(b"".join(values), "<f4").reshape(-1, layout.dim)
        first = layout.first_line + done
        yield Block(words, matrix, range(first, first + len(words)))
        done += len(words)
        if done == limit:
            return
        rest, more = data[used:], source.read(_CHUNK_BYTES)
        if not more and not rest.strip():
            return
        if not more or len(rest) > START_BYTES:
            raise ConnoteError(
                f"{source.file} is cut short or damaged at word {done + 1:,} of the "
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
