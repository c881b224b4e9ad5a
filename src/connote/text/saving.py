"""A corpus as plain parts, and those as an archive of arrays that opens memory-mapped."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from connote.files.archive import open_archive, save_archive
from connote.files.atomic import PathLike
from connote.files.writing import with_one_type_a_column
from connote.text.metadata import Cluster, Time
from connote.text.storage import Texts
from connote.text.tokenizer import GIVEN, Tokenizer
from connote.text.tokens import GAP, Tokens

# Damage to the text can only garble a passage, which is not worth reading gigabytes to rule out.
_VERIFIED_TEXT_BYTES = 1 << 30


class Parts(NamedTuple):
    """All that a corpus holds, under the names of its constructor's arguments."""

    ids: np.ndarray
    offsets: np.ndarray
    sentences: np.ndarray
    words: Sequence[str]
    counts: np.ndarray
    meta: pd.DataFrame
    tokenizer: Tokenizer
    cluster: Cluster = None
    time: Time = None
    texts: Texts | None = None
    n_dropped: int = 0
    phrases: pd.DataFrame | None = None


def save_parts(parts: Parts, path: PathLike) -> None:
    parts = _without_unused_words(parts)
    members: dict[str, Any] = {
        "corpus.json": {
            "settings": parts.tokenizer.settings,
            "cluster": parts.cluster,
            "time": parts.time,
            "n_dropped": parts.n_dropped,
        },
        "words.json": list(parts.words),
        "meta.parquet": with_one_type_a_column(parts.meta),
        "ids.npy": parts.ids,
        "offsets.npy": parts.offsets,
        "sentences.npy": parts.sentences,
        "counts.npy": parts.counts,
    }
    if parts.texts is not None:
        texts = parts.texts.compact()
        members["text.npy"] = texts.data
        members["text_spans.npy"] = np.stack([texts.starts, texts.stops])
    if parts.phrases is not None:
        members["phrases.parquet"] = parts.phrases
    save_archive(path, "Corpus", members)


def _without_unused_words(parts: Parts) -> Parts:
    """A subset that is shared must not give away words of the documents that it left out."""
    used = parts.counts > 0
    if used.all():
        return parts
    new_ids = np.cumsum(used) - 1
    tokens = Tokens(parts.ids, parts.offsets, parts.sentences)
    tokens = tokens.rewrite(lambda run: run.renumber(new_ids))
    words, phrases = list(compress(parts.words, used)), parts.phrases
    if phrases is not None:
        phrases = phrases[phrases["phrase"].isin(words)]
    counts = parts.counts[used]
    return parts._replace(**tokens._asdict(), words=words, counts=counts, phrases=phrases)


def open_parts(path: PathLike) -> Parts:
    with open_archive(path, "Corpus") as archive:
        about = archive.json("corpus.json")
        texts = None
        if "text.npy" in archive:
            starts, stops = archive.array("text_spans.npy")
            data = archive.array("text.npy", verify=stops.max() <= _VERIFIED_TEXT_BYTES)
            texts = Texts(data, starts, stops)
        parts = Parts(
            ids=archive.array("ids.npy"),
            offsets=archive.array("offsets.npy"),
            sentences=archive.array("sentences.npy"),
            words=archive.json("words.json"),
            counts=archive.array("counts.npy"),
            meta=archive.table("meta.parquet"),
            tokenizer=_tokenizer(about["settings"], archive.manifest["format_version"]),
            cluster=about["cluster"],
            time=about.get("time"),
            texts=texts,
            n_dropped=about["n_dropped"],
            phrases=archive.table("phrases.parquet") if "phrases.parquet" in archive else None,
        )
        if not _fit_together(parts):
            raise ValueError("its arrays do not fit together")
        return parts


def _tokenizer(settings: dict[str, Any], format_version: int) -> Tokenizer:
    """A corpus keeps the rules for words that it was made with. Given tokens follow none."""
    if format_version == 1 and settings["tokenizer"] != GIVEN:
        settings = settings | {"rules": 1}
    return Tokenizer.from_settings(settings)


def _fit_together(parts: Parts) -> bool:
    """Kernels trust these arrays as indices, so a file that another program wrote is checked."""
    ids = parts.ids
    return (
        ids.dtype == np.int32
        and ids.ndim == 1
        and ids.min(initial=GAP) >= GAP
        and ids.max(initial=GAP) < len(parts.words)
        and len(parts.counts) == len(parts.words)
        and len(parts.offsets) == len(parts.meta) + 1
        and _are_offsets(parts.offsets, len(ids))
        and _are_offsets(parts.sentences, len(ids))
    )


def _are_offsets(offsets: np.ndarray, length: int) -> bool:
    """Whether they run from 0 to `length` without falling."""
    if offsets.dtype != np.int64 or offsets.ndim != 1 or len(offsets) == 0:
        return False
    return bool(offsets[0] == 0 and offsets[-1] == length and np.all(offsets[1:] >= offsets[:-1]))
