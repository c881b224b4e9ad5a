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
    arrays = {"vectors.npy": vectors.matrix, "vectors/norms.npy": vectors.norms}
    return {"vectors.json": about, **arrays, **state}


def vectors_from(archive: Archive) -> Vectors:
    """The vectors in an open archive, memory-mapped. Saved lengths leave the matrix on disk."""
    from connote.vectors.vectors import Vectors

    about = archive.json("vectors.json")
    state = {name: archive.array(f"vectors/state{i}.npy") for i, name in enumerate(about["state"])}
    matrix = archive.array("vectors.npy")
    norms = archive.array("vectors/norms.npy") if "vectors/norms.npy" in archive else None
    return Vectors(about["words"], matrix, info=about["info"], state=state, copy=False, norms=norms)
