"""Read word vectors from a file of any supported format."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from connote.errors import ConnoteError, check_count, listing, warn
from connote.files.archive import is_archive, open_archive
from connote.files.atomic import PathLike, existing_file
from connote.files.streams import open_bytes
from connote.runtime.progress import progress
from connote.vectors.formats.binary import binary_blocks
from connote.vectors.formats.layout import Block, Layout, sniff
from connote.vectors.formats.source import Source
from connote.vectors.formats.text import text_blocks
from connote.vectors.rmatrix import is_r_data, read_r_matrix
from connote.vectors.saving import vectors_from
from connote.vectors.vectors import Vectors
from connote.words.lookup import Words, report_unknown, word_list

Rows = tuple[list[str], np.ndarray]
_QUOTED = re.compile(rb'\A"(.+)"\Z')


def read_vectors(
    path: PathLike,
    *,
    n: int | None = None,
    words: Words | None = None,
    encoding: str = "utf-8",
    member: str | None = None,
    threads: int | None = None,
) -> Vectors:
    """Read GloVe, word2vec (text or binary), fastText .vec, R's .rds or .rda, or saved vectors.

    The format, and any compression (gz, bz2, xz, zip), are told from the content.

    Args:
        path: The file.
        n: Read only the first `n` words; most files list the commonest first.
        words: Keep only these, in the file's order.
        encoding: Of the words in a text or binary file.
        member: Which file to read from a zip that holds several.
        threads: For parsing large text files; by default, one for each core.
    """
    file = existing_file(path)
    if n is not None:
        check_count("n", n)
    _check_encoding(encoding)
    wanted = None if words is None else list(dict.fromkeys(word_list(words)))
    if is_archive(file):
        with open_archive(file, "Vectors", "ALC") as archive:
            saved = vectors_from(archive)
        if n is None and wanted is None:
            return saved
        return _gather(file, [(saved.words[:n], saved.matrix[:n])], wanted, saved.info)
    with open_bytes(file, member) as stream:
        source = Source(file, stream)
        if is_r_data(source.start):
            return _gather(file, [_r_rows(file, member, n)], wanted)
        if source.cut and b"\n" not in source.start:
            raise ConnoteError(f"{file} is cut short before line 1 ends. Download it again.")
        layout = sniff(file, source.start)
        # One more than the header promises shows whether it told the truth.
        limit = min(n or sys.maxsize, (layout.n_words or sys.maxsize) + 1)
        if layout.binary:
            blocks = binary_blocks(source, layout, limit)
        else:
            blocks = text_blocks(source, layout, limit, threads)
        return _gather(file, _decoded(file, _counted(source, blocks, layout, n), encoding), wanted)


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


def _counted(
    source: Source, blocks: Iterable[Block], layout: Layout, n: int | None
) -> Iterator[Block]:
    """Pass blocks on, holding the file to the number of words that its header promises."""
    file = source.file
    promised, done, line = layout.n_words, 0, layout.first_line - 1
    total = min(filter(None, (promised, n)), default=None)
    with progress(label="Reading vectors", total=total, unit="words") as bar:
        for block in blocks:
            done, line = done + len(block.words), block.lines[-1] if block.words else line
            if promised and done > promised:
                raise ConnoteError(
                    f"{file} goes on at line {line:,}, past the {promised:,} words that its header "
                    "promises. Correct the header."
                )
            bar.update(len(block.words))
            yield block
    if promised and total and done < total:
        raise ConnoteError(
            f"{file} is cut short: it ends at line {line:,}, after {done:,} of the {promised:,} "
            "words that its header promises. Download it again, or correct the header."
        )
    # The last line may have lost some digits, even if it still has all its numbers.
    if source.cut and (n is None or done < n):
        raise ConnoteError(f"{file} is cut short: it ends at line {line:,}. Download it again.")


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


def _gather(
    file: Path, parts: Iterable[Rows], wanted: list[str] | None, info: dict | None = None
) -> Vectors:
    """Join the parts, keeping a repeated word's first vector. Memory follows what is kept."""
    keep = None if wanted is None else set(wanted)
    seen: dict[str, None] = {}
    repeated: list[str] = []
    values = bytearray()  # grows in place, where joining arrays would need twice the memory
    for words, matrix in parts:
        rows = []
        for row, word in enumerate(words):
            if keep is None or word in keep:
                repeated.append(word) if word in seen else rows.append(row)
            seen[word] = None
        if rows:
            kept = matrix if len(rows) == len(matrix) else matrix[rows]
            values += np.ascontiguousarray(kept, np.float32).data
    if repeated:
        warn(f"{file} repeats {listing(dict.fromkeys(repeated))}. Kept the first vector of each.")
    if wanted is not None:
        report_unknown([word for word in wanted if word not in seen], len(wanted), seen, "words")
    words = [word for word in seen if keep is None or word in keep]
    matrix = np.frombuffer(values, np.float32).reshape(len(words), -1 if words else 0)
    return Vectors(words, matrix, info=info or {"source": file.name}, copy=False)
