"""Telling whether a transform from elsewhere was made for these vectors."""

import numpy as np

from connote.encode.pooling import ContextVectors
from connote.encode.word_contexts import average_contexts
from connote.errors import ConnoteError
from connote.stats.sums import row_cosines
from connote.text.corpus import Corpus
from connote.text.tokens import count_words

_SAMPLE_TOKENS = 500_000
_SAMPLE_WORDS = 1_000
_MIN_COUNT = 20
_MIN_WORDS = 100
# Set between matched and mismatched pairs of real GloVe, word2vec, Khodak and conText files.
_MAX_COMMON_GAIN = 0.6
_MIN_RELATIVE_RECOVERY = 0.88
_MIN_PLAIN_RECOVERY = 0.25


def check_belongs(matrix: np.ndarray, corpus: Corpus, context: ContextVectors, window: int) -> None:
    """Refuse a transform that shows neither mark of having been fitted in this space.

    One that was shrinks the direction that all contexts share, and recovers frequent words about
    as well as plain averaging or better. With too little text to tell, it passes.
    """
    ids = corpus.ids[:_SAMPLE_TOKENS]
    counts = count_words(ids, len(corpus.words)) * (context.rows >= 0)
    frequent = np.argsort(-counts, kind="stable")[:_SAMPLE_WORDS]
    frequent = frequent[counts[frequent] >= _MIN_COUNT]
    if len(frequent) < _MIN_WORDS:
        return
    common = counts[frequent] @ context.matrix[context.rows[frequent]]
    typical_gain = np.linalg.norm(matrix) / np.sqrt(len(matrix))
    if np.linalg.norm(matrix @ common) < _MAX_COMMON_GAIN * typical_gain * np.linalg.norm(common):
        return

    words, contexts = average_contexts(ids, corpus.offsets, context, frequent, window, "mean")
    truth = context.matrix[context.rows[words]].astype(float)
    truth, contexts = truth - truth.mean(axis=0), contexts - contexts.mean(axis=0)
    plain, transformed = (row_cosines(y, truth).mean() for y in (contexts, contexts @ matrix.T))
    if plain > _MIN_PLAIN_RECOVERY and transformed < _MIN_RELATIVE_RECOVERY * plain:
        raise ConnoteError(
            "The transform does not belong to these vectors: it recovers frequent words from "
            f"their contexts with a mean cosine of {transformed:.2f}, against {plain:.2f} with no "
            "transform. It was made for other vectors, or is transposed (y = A u is needed). Use "
            "the matching pair of files, or fit a transform with fit_alc."
        )
