"""Transforms from files: connote's own, or a bare matrix joined to its vectors."""

from pathlib import Path

import numpy as np

from connote.encode.alc import ALC
from connote.encode.matrix_files import read_matrix
from connote.encode.pooling import Pooling
from connote.errors import ConnoteError
from connote.files.archive import is_archive, open_archive
from connote.files.atomic import PathLike, existing_file
from connote.vectors.saving import vectors_from
from connote.vectors.vectors import Vectors, check_vectors

_WORDS_COMPARED = 2_000


def read_alc(
    path: PathLike,
    vectors: Vectors | None = None,
    *,
    window: int | None = None,
    pooling: Pooling | None = None,
) -> ALC:
    """Open a saved ALC, or read a matrix A, for which y = A u, and join it to its `vectors`.

    A bare matrix does not record its `window` or `pooling`: they default to 6 and "mean".
    """
    file = existing_file(path)
    if vectors is not None:
        check_vectors(vectors)
    given = {"window": window, "pooling": pooling}
    settings: dict = {name: value for name, value in given.items() if value is not None}
    if is_archive(file):
        with open_archive(file, "ALC") as archive:
            own, matrix = vectors_from(archive), archive.array("alc.npy")
            saved = ALC(own, matrix, **archive.json("alc.json") | settings)
        if vectors is not None:
            _check_same(own, vectors, file)
            saved.vectors = vectors
        return saved
    if vectors is None:
        raise ConnoteError(
            f"{file} holds only a matrix. Give the vectors that it was made for too: "
            "read_alc(path, vectors), or --vectors in the command."
        )
    return ALC(vectors, read_matrix(file), info={"file": file.name}, **settings)


def _check_same(own: Vectors, given: Vectors, file: Path) -> None:
    """A subset of the same vectors, or a copy rounded in a text file, still belongs."""
    shared = [word for word in given.words if word in own][:_WORDS_COMPARED]
    if own.dim == given.dim and shared:
        gap = np.linalg.norm(own[shared] - given[shared])
        if gap <= 0.01 * np.linalg.norm(own[shared]):
            return
    raise ConnoteError(
        f"The transform in {file} was fitted on other vectors ({len(own):,} words, {own.dim} "
        f"dimensions) than these ({len(given):,} words, {given.dim} dimensions). Leave the vectors "
        "out to use those saved with it, or fit a new transform."
    )
