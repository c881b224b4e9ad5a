"""Vectors for words and phrases, from all of their contexts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from connote.alc.word_contexts import average_contexts
from connote.errors import ConnoteError, check_count, listing, warn
from connote.model.contexts import Windows
from connote.text.corpus import Corpus
from connote.text.patterns import find
from connote.vectors.lookup import word_list
from connote.vectors.vectors import Vectors

if TYPE_CHECKING:
    from connote.alc.transform import ALC


def induce(alc: ALC, corpus: Corpus, targets: Iterable[str] | None, min_count: int) -> Vectors:
    check_count("min_count", min_count)
    context, bounds = alc.context_vectors(corpus), corpus.boundaries(alc.sentences)
    if targets is None:
        wanted = np.flatnonzero(corpus.counts >= min_count)
        ids, contexts = average_contexts(
            corpus.ids, bounds, context, wanted, alc.window, alc.pooling
        )
        names = [corpus.words[word] for word in ids]
        lost = [corpus.words[word] for word in np.setdiff1d(wanted, ids)]
    else:
        listed = dict.fromkeys(word_list(targets, corpus.index, "targets"))
        found = {target: _average_context(alc, corpus, target, min_count) for target in listed}
        names = [target for target, average in found.items() if average is not None]
        lost = [target for target, average in found.items() if average is None]
        contexts = np.array([found[name] for name in names])
    reason = f"no known context word or fewer than {min_count:,} uses"
    if not names:
        raise ConnoteError(f"No vector can be induced: every target has {reason}.")
    if lost:
        warn(f"Left out {listing(lost)}, with {reason}.")
    info = {"algorithm": "alc", "window": alc.window}
    return Vectors(names, contexts @ alc.matrix.T, info=info)


def _average_context(alc: ALC, corpus: Corpus, target: str, min_count: int) -> np.ndarray | None:
    spans = find(corpus, target)
    windows = Windows.around(spans.start, spans.stop, corpus.boundaries(alc.sentences), alc.window)
    [total], [divisor] = alc.context_vectors(corpus).averages(
        corpus.ids, windows, np.zeros(len(spans), int), 1, alc.pooling
    )
    return total / divisor if divisor and len(spans) >= min_count else None
