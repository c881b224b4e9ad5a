"""Vectors in connote's own format, alone or inside another saved object."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from connote.files.archive import Archive

if TYPE_CHECKING:
    from connote.vectors.vectors import Vectors

Format = Literal["connote", "word2vec", "binary", "glove"]


def vector_parts(vectors: Vectors) -> dict[str, Any]:
    """The parts for `save_archive`. Their names all start with `vectors`."""
    about = {"words": vectors.words, "info": vectors.info, "state": list(vectors.state)}
    state = {f"vectors/state{i}.npy": array for i, array in enumerate(vectors.state.values())}
    return {"vectors.json": about, "vectors.npy": vectors.matrix, **state}


def vectors_from(archive: Archive) -> Vectors:
    """The vectors in an open archive, memory-mapped."""
    from connote.vectors.vectors import Vectors

    about = archive.json("vectors.json")
    state = {name: archive.array(f"vectors/state{i}.npy") for i, name in enumerate(about["state"])}
    matrix = archive.array("vectors.npy")
    return Vectors(about["words"], matrix, info=about["info"], state=state, copy=False)
