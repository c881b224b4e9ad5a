"""Which words are trained, in what order, and how much each document counts."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

import numpy as np

from connote.errors import ConnoteError, check_column, check_count
from connote.text.corpus import Corpus, check_corpus

MIN_COUNT = 5
_CHUNK = 1 << 16
_MOST_TOKENS = 1e13
_LEAST_WEIGHT = 1e-20  # counts are float32, and a smaller one could round to 0


@dataclass(frozen=True)
class Vocabulary:
    """The words to train, by falling count and then by spelling.

    Attributes:
        counts: Each word's weighted count.
        rows: The row of each of the corpus's ids, or -1. One more entry, -1, serves gaps.
        weights: Each document's weight, if any were given.
        size: The corpus's size and stemmer, as a model records them.
        settings: How the words were chosen, as a model records it.
    """

    words: list[str]
    counts: np.ndarray
    rows: np.ndarray
    weights: np.ndarray | None
    size: dict[str, Any]
    settings: dict[str, Any]


def check_trainable(corpus: Corpus) -> None:
    check_corpus(corpus)
    if corpus.n_tokens == 0:
        raise ConnoteError(
            f"The corpus has no words in its {len(corpus):,} documents, so there is nothing to "
            "train on. Check the text column and any subsetting."
        )


def choose_vocabulary(
    corpus: Corpus, min_count: int, weights: Any, known: Container[str] = ()
) -> Vocabulary:
    """The words used `min_count` times or more, and the `known` words that are used at all."""
    check_trainable(corpus)
    check_count("min_count", min_count, minimum=0)
    weights = document_weights(corpus, weights)
    counts = corpus.counts if weights is None else _weighted_counts(corpus, weights)
    chosen = (counts >= min_count) & (counts > 0)
    if known:
        rare = np.flatnonzero((counts > 0) & ~chosen)
        chosen[rare] = [corpus.words[i] in known for i in rare.tolist()]
    if chosen.sum() < 2:
        found = "Only one word is" if chosen.any() else "No word is"
        raise ConnoteError(
            f"{found} used min_count={min_count:,} times or more, and training needs two. The "
            f"commonest word's count is {counts.max():,g}. Lower min_count or add text."
        )
    ids = np.array(sorted(np.flatnonzero(chosen).tolist(), key=corpus.words.__getitem__))
    ids = ids[np.argsort(-counts[ids], kind="stable")]
    rows = np.full(len(counts) + 1, -1, np.int32)
    rows[ids] = np.arange(len(ids))
    size = {
        "documents": len(corpus),
        "tokens": int(corpus.n_tokens),
        "weighted_tokens": float(counts.sum()),
        "trained_words": len(ids),
        "stem": corpus.settings["stem"],
    }
    words = [corpus.words[i] for i in ids.tolist()]
    settings = {"min_count": int(min_count), "weighted": weights is not None}
    return Vocabulary(words, counts[ids].astype(np.float64), rows, weights, size, settings)


def document_weights(corpus: Corpus, weights: Any) -> np.ndarray | None:
    """A column's name or a sequence as one checked float64 for each document."""
    if weights is None:
        return None
    if isinstance(weights, str):
        check_column(weights, corpus.meta.columns)
        weights = corpus.meta[weights]
    try:
        values = np.array(weights, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ConnoteError(f"weights must be numbers, one for each document ({error}).") from error
    if values.shape != (len(corpus),):
        raise ConnoteError(
            f"weights has shape {values.shape}, but needs one number for each of the "
            f"{len(corpus):,} documents. Give such a sequence or a column's name."
        )
    bad = np.flatnonzero(~(np.isfinite(values) & (values >= 0)))
    if len(bad):
        raise ConnoteError(
            f"{len(bad):,} weights are missing, infinite or negative, the first for document "
            f"{corpus.meta['doc_id'].iloc[bad[0]]}. Give 0 to leave a document out."
        )
    values[values < _LEAST_WEIGHT] = 0
    total = values @ np.diff(corpus.offsets)
    if not 0 < total <= _MOST_TOKENS:
        raise ConnoteError(
            f"With these weights the corpus has {total:,g} tokens, but needs more than 0 and at "
            f"most {_MOST_TOKENS:g}. A weight is how many times a document counts: rescale them."
        )
    return values


def _weighted_counts(corpus: Corpus, weights: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(corpus.words) + 1)  # the last entry takes the gaps
    for start in range(0, len(corpus.ids), _CHUNK):
        ids = corpus.ids[start : start + _CHUNK]
        first, last = corpus.documents_at([start, start + len(ids) - 1])
        if weights[first : last + 1].any():
            lengths = np.diff(corpus.offsets[first : last + 2].clip(start, start + len(ids)))
            np.add.at(counts, ids, np.repeat(weights[first : last + 1], lengths))
    return counts[:-1]
