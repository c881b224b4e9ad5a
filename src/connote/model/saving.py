"""Uses as an archive, with what ties them to their corpus. docs/formats.md lists the members."""

import hashlib
import zlib
from dataclasses import asdict, astuple
from typing import Any

import numpy as np

from connote.files.archive import save_archive
from connote.files.atomic import PathLike
from connote.files.writing import with_one_type_a_column
from connote.model.use_table import UseTable
from connote.text.corpus import Corpus
from connote.text.storage import blocks
from connote.vectors.vectors import vector_parts


def save_uses(uses: UseTable, path: PathLike) -> None:
    about: dict[str, Any] = {"cluster": uses.cluster, "time": uses.time, "dropped": uses.dropped}
    parts = {"uses.npy": uses.matrix, "meta.parquet": with_one_type_a_column(uses.meta)}
    if (origin := uses._origin) is not None:
        about["target"], about["corpus"] = origin.target, fingerprint(origin.corpus)
        options = asdict(origin.embedder.options)
        about["options"] = {name: np.asarray(value).item() for name, value in options.items()}
        parts |= {"windows.npy": np.stack(astuple(origin.windows)), **origin.embedder.parts()}
        if origin.left_out is not None:
            parts["left_out.npy"] = origin.left_out
    elif uses.vectors is not None:
        parts |= vector_parts(uses.vectors)
    save_archive(path, "Uses", {"uses.json": about, **parts})


def fingerprint(corpus: Corpus) -> dict[str, Any]:
    """Equal for the same words in the same documents and sentences, whatever the words' ids."""
    spellings = [zlib.crc32(word.encode(errors="replace")) for word in corpus.words]
    of_id, digest = np.array([*spellings, 0], "<u4"), hashlib.sha256()
    for ids in blocks(corpus.ids):
        digest.update(of_id[ids].data)
    for bounds in (corpus.offsets, corpus.boundaries(sentences=True)):
        digest.update(np.ascontiguousarray(bounds, "<i8").data)
    return {"documents": len(corpus), "tokens": corpus.n_tokens, "sha256": digest.hexdigest()}
