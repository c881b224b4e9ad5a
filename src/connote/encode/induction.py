"""Vectors for words and phrases, from all of their contexts."""

from collections.abc import Iterable

import numpy as np

from connote.encode.alc_embedder import ALCEmbedder
from connote.encode.word_contexts import average_contexts
from connote.errors import ConnoteError, check_count, listing, warn
from connote.text.patterns import find
from connote.vectors.vectors import Vectors
from connote.words.lookup import word_list


def induce(embedder: ALCEmbedder, targets: Iterable[str] | None, min_count: int) -> Vectors:
    check_count("min_count", min_count)
    corpus, transform, window = embedder.corpus, embedder.transform, embedder.options.window
    context, bounds = embedder.context, corpus.boundaries(transform.sentences)
    if targets is None:
        common = np.flatnonzero(corpus.counts >= min_count).tolist()
        ids = {corpus.words[word]: word for word in common}
    else:
        listed = word_list(targets, corpus.index, "targets")
        ids = {target: corpus.index.get(corpus.normalize(target), -1) for target in listed}

    # All single words share one pass over the corpus; a phrase or glob takes its own.
    wanted = np.unique([w for w in ids.values() if w >= 0 and corpus.counts[w] >= min_count])
    by_id = {}
    if len(wanted):
        seen = average_contexts(corpus.ids, bounds, context, wanted, window, transform.pooling)
        by_id = dict(zip(*seen, strict=True))
    found = {
        target: by_id.get(word) if word >= 0 else _average_context(embedder, target, min_count)
        for target, word in ids.items()
    }
    contexts = {target: average for target, average in found.items() if average is not None}
    lost = [target for target in found if target not in contexts]
    reason = "no use" if min_count == 1 else f"fewer than {min_count:,} uses"
    if not contexts:
        raise ConnoteError(
            f"No vector can be induced: {listing(lost) or 'every word'} has {reason} with a known "
            "context word. Check the spelling, or add text."
        )
    if lost:
        warn(f"Left out {listing(lost)}: {reason} with a known context word.")
    matrix = np.array(list(contexts.values())) @ transform.matrix.T
    return Vectors(list(contexts), matrix, info={"algorithm": "alc", "window": window})


def _average_context(embedder: ALCEmbedder, target: str, min_count: int) -> np.ndarray | None:
    try:
        spans = find(embedder.corpus, target)
    except ConnoteError:  # one absent target must not cost the others their vectors
        return None
    windows, slots = embedder.around(spans.start, spans.stop), np.zeros(len(spans), int)
    [total], [divisor] = embedder.context.averages(
        embedder.corpus.ids, windows, slots, 1, embedder.transform.pooling
    )
    return total / divisor if divisor and len(spans) >= min_count else None
