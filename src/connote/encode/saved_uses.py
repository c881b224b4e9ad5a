"""Open saved uses, and join them to their corpus and encoder again."""

from typing import Any

import numpy as np
import pandas as pd

from connote.encode.alc import ALC
from connote.encode.transformer.embedder import TransformerEmbedder
from connote.encode.transformer.encoder import Transformer
from connote.encode.transformer.model import Model
from connote.errors import ConnoteError
from connote.files.archive import Archive, open_archive
from connote.files.atomic import PathLike
from connote.model.embedder import Embedder, Origin, Windows
from connote.model.saving import fingerprint
from connote.model.uses import Uses
from connote.text.corpus import Corpus, check_corpus
from connote.vectors.vectors import vectors_from


def read_uses(path: PathLike, corpus: Corpus | None = None) -> Uses:
    """Open what `Uses.save` wrote. All that could be done with the uses can be done again.

    Args:
        path: The file.
        corpus: The corpus that they were found in, saved or read again with the same options.
            Uses that came from an array have none.

    Example:
        >>> alc.embed(corpus, "energy").save("energy.uses")
        >>> cn.read_uses("energy.uses", corpus).by("party").passages(2)
    """
    if corpus is not None:
        check_corpus(corpus)
    with open_archive(path, "Uses") as archive:
        about, matrix = archive.json("uses.json"), archive.array("uses.npy")
        meta, origin, vectors = archive.table("meta.parquet"), None, None
        if matrix.ndim != 2 or len(matrix) != len(meta):
            raise ValueError("its arrays do not fit together")
        if "corpus" in about:
            origin = _origin(archive, about, _checked(corpus, about["corpus"], path), len(matrix))
            meta = _typed_like(meta, origin.corpus.meta.take(origin.documents))
        elif "vectors.json" in archive:
            vectors = vectors_from(archive)
        uses = Uses(matrix, meta, vectors, about["cluster"], {}, origin)
        uses.time, uses.dropped = about["time"], about["dropped"]
        return uses


def _checked(corpus: Corpus | None, saved: dict[str, Any], path: PathLike) -> Corpus:
    theirs = f"a corpus of {saved['documents']:,} documents and {saved['tokens']:,} tokens"
    if corpus is None:
        raise ConnoteError(
            f"The uses in {path} belong to {theirs}. Give it too: read_uses(path, corpus)."
        )
    if fingerprint(corpus) != saved:
        raise ConnoteError(
            f"The uses in {path} belong to {theirs}. This one, of {len(corpus):,} and "
            f"{corpus.n_tokens:,}, has other words or another order. Read the same texts with the "
            "same options, or embed the target again."
        )
    return corpus


def _origin(archive: Archive, about: dict[str, Any], corpus: Corpus, n_uses: int) -> Origin:
    edges = archive.array("windows.npy")
    in_order = edges.shape == (4, n_uses) and np.all(np.diff(edges, axis=0) >= 0)
    if not in_order or edges.min() < 0 or edges.max() > len(corpus.ids):
        raise ValueError("its uses do not lie in the corpus")
    left_out = np.array(archive.array("left_out.npy")) if "left_out.npy" in archive else None
    embedder = _embedder(archive, corpus, about["options"])
    return Origin(embedder, Windows(*np.array(edges)), about["target"], left_out)


def _embedder(archive: Archive, corpus: Corpus, options: dict[str, Any]) -> Embedder:
    if "alc.json" in archive:
        alc = ALC(vectors_from(archive), archive.array("alc.npy"), **archive.json("alc.json"))
        return alc._embedder(corpus, **options)
    model = Model.from_settings(archive.json("transformer.json")["model"])
    embedder = Transformer(model, options["window"])._embedder(corpus, **options)
    assert isinstance(embedder, TransformerEmbedder)
    embedder.restore(archive)
    return embedder


def _typed_like(meta: pd.DataFrame, documents: pd.DataFrame) -> pd.DataFrame:
    """Parquet changes some types, which would hide that a column is still the documents' own."""
    documents = documents.reset_index(drop=True)
    for name in meta.columns.intersection(documents.columns):
        own, saved = documents[name], meta[name]
        if not own.equals(saved) and own.astype("string").equals(saved.astype("string")):
            meta[name] = own
    return meta
