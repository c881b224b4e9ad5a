"""A corpus as an archive of arrays, which opens memory-mapped."""

from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from connote.files.archive import open_archive, save_archive
from connote.files.atomic import PathLike
from connote.files.tables import with_one_type_a_column
from connote.text.storage import Texts
from connote.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from connote.text.corpus import Corpus

# Damage to the text can only garble a passage, which is not worth reading gigabytes to rule out.
_VERIFIED_TEXT_BYTES = 1 << 30


def save_corpus(corpus: "Corpus", path: PathLike) -> None:
    corpus = _without_unused_words(corpus)
    parts: dict[str, Any] = {
        "corpus.json": {
            "settings": corpus.tokenizer.settings,
            "cluster": corpus.cluster,
            "n_dropped": corpus.n_dropped,
        },
        "words.json": list(corpus.words),
        "meta.parquet": with_one_type_a_column(corpus.meta),
        "ids.npy": corpus.ids,
        "offsets.npy": corpus.offsets,
        "sentences.npy": corpus.sentences,
        "counts.npy": corpus.counts,
    }
    if corpus.texts is not None:
        texts = corpus.texts.compact()
        parts |= {"text.npy": texts.data, "text_spans.npy": np.stack([texts.starts, texts.stops])}
    if corpus.phrases is not None:
        parts["phrases.parquet"] = corpus.phrases
    save_archive(path, "Corpus", parts)


def _without_unused_words(corpus: "Corpus") -> "Corpus":
    """A subset that is shared must not give away words of the documents that it left out."""
    used = corpus.counts > 0
    if used.all():
        return corpus
    tokens = corpus.tokens.rewrite(lambda part: part.renumber(np.cumsum(used) - 1))
    words, phrases = list(compress(corpus.words, used)), corpus.phrases
    if phrases is not None:
        phrases = phrases[phrases["phrase"].isin(words)]
    return corpus._replace(**tokens._asdict(), words=words, phrases=phrases)


def open_parts(path: PathLike) -> dict[str, Any]:
    """The arguments that make the saved `Corpus` again."""
    with open_archive(path, "Corpus") as archive:
        about = archive.json("corpus.json")
        parts: dict[str, Any] = {
            name: archive.array(f"{name}.npy") for name in ("ids", "offsets", "sentences", "counts")
        }
        parts |= {
            "words": archive.json("words.json"),
            "meta": archive.table("meta.parquet"),
            "tokenizer": Tokenizer.from_settings(about["settings"]),
            "cluster": about["cluster"],
            "n_dropped": about["n_dropped"],
        }
        if "text.npy" in archive:
            starts, stops = archive.array("text_spans.npy")
            data = archive.array("text.npy", verify=stops.max() <= _VERIFIED_TEXT_BYTES)
            parts["texts"] = Texts(data, starts, stops)
        if "phrases.parquet" in archive:
            parts["phrases"] = archive.table("phrases.parquet")
        _check_fit(parts)
        return parts


def _check_fit(parts: dict[str, Any]) -> None:
    """Kernels trust these arrays as indices, so a file that another program wrote is checked."""
    ids, n_words = parts["ids"], len(parts["words"])
    fits = (
        ids.dtype == np.int32
        and ids.ndim == 1
        and -1 <= ids.min(initial=-1) <= ids.max(initial=-1) < n_words == len(parts["counts"])
        and len(parts["offsets"]) == len(parts["meta"]) + 1
        and all(
            edges.dtype == np.int64
            and edges[:1].tolist() + edges[-1:].tolist() == [0, len(ids)]
            and (edges[1:] >= edges[:-1]).all()
            for edges in (parts["offsets"], parts["sentences"])
        )
    )
    if not fits:
        raise ValueError("its arrays do not fit together")
