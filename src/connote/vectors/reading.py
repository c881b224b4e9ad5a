"""Read word vectors from a file of any supported format."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from connote.errors import check_count, listing, warn
from connote.files.archive import is_archive, open_archive
from connote.files.atomic import PathLike, existing_file
from connote.vectors.formats.rows import Rows, read_parts
from connote.vectors.vectors import Vectors, vectors_from
from connote.words.lookup import Vocabulary, Words, screen, word_list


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
        words: Keep only this word list's, in the file's order.
        encoding: Of the words in a text or binary file.
        member: Which file to read from a zip that holds several.
        threads: For parsing large text files; by default, one for each core.

    Example:
        >>> vectors.save("vectors.txt")
        >>> cn.read_vectors("vectors.txt", n=5_000)
    """
    file = existing_file(path)
    if n is not None:
        check_count("n", n)
    entries = None if words is None else word_list(words)
    if not is_archive(file):
        parts = read_parts(file, n, encoding, member, threads)
        return Vectors(*_joined(file, parts, entries), info={"source": file.name}, copy=False)
    with open_archive(file, "Vectors", "ALC") as archive:
        saved = vectors_from(archive)
    if n is None and entries is None:
        return saved
    first = Vectors(saved.words[:n], saved.matrix[:n], info=saved.info, copy=False)
    if entries is None:
        return first
    wanted = set(first.known(entries))
    return first.subset([word for word in first if word in wanted])


def _joined(file: Path, parts: Iterable[Rows], entries: list[str] | None) -> Rows:
    """Join the parts, keeping a repeated word's first vector. Memory follows what is kept."""
    may_be_wanted = None if entries is None else screen(entries)
    seen: dict[str, None] = {}
    kept, repeated = [], []
    values = bytearray()  # grows in place, where joining arrays would need twice the memory
    for words, matrix in parts:
        rows = []
        for row, word in enumerate(words):
            if may_be_wanted is None or may_be_wanted(word):
                if word in seen:
                    repeated.append(word)
                else:
                    rows.append(row)
                    kept.append(word)
            seen[word] = None
        if rows:
            new = matrix if len(rows) == len(matrix) else matrix[rows]
            values += np.ascontiguousarray(new, np.float32).data
    if repeated:
        warn(f"{file} repeats {listing(dict.fromkeys(repeated))}. Kept the first vector of each.")
    matrix = np.frombuffer(values, np.float32).reshape(len(kept), -1 if kept else 0)
    if entries is None:
        return kept, matrix
    wanted = set(Vocabulary(list(seen)).known(entries))
    return [word for word in kept if word in wanted], matrix[[word in wanted for word in kept]]
