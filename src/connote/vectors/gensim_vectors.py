"""To and from gensim's KeyedVectors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from connote.errors import ConnoteError, import_extra

if TYPE_CHECKING:
    from connote.vectors.vectors import Vectors


def to_gensim(vectors: Vectors) -> Any:
    keyed = import_extra("gensim.models", "gensim").KeyedVectors(vectors.dim)
    keyed.add_vectors(list(vectors.words), vectors.matrix)
    return keyed


def gensim_rows(model: Any) -> tuple[list[str], np.ndarray]:
    """The words and matrix of KeyedVectors, or of a trained model that holds some."""
    keyed = getattr(model, "wv", model)
    if not hasattr(keyed, "index_to_key"):
        raise ConnoteError(
            f"gensim's KeyedVectors or a trained gensim model was needed, but a "
            f"{type(model).__name__} came. To read a file, use read_vectors."
        )
    # gensim leaves None in the slots that it reserved for a file's repeated words.
    rows = [row for row, key in enumerate(keyed.index_to_key) if key is not None]
    return [str(keyed.index_to_key[row]) for row in rows], keyed.vectors[rows]
