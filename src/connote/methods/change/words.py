"""Naming what changed between two times."""

import numpy as np

from connote.model.groups import Groups
from connote.model.meanings import Meanings

_CONTEXT_WORDS = 500
_POOL = 50
_SHOWN = 6


def telling_words(sides: Meanings) -> tuple[str, str]:
    """Of two groups' neighbours, those that most favour the first, and the second, as text."""
    if sides._groups.uses.vectors is None or any(sides._groups.gaps):
        return "", ""
    candidates = _common_context(sides._groups)
    table = sides.contrast(*sides.labels.iloc[:, 0], n=_POOL, candidates=candidates)
    first, second = table[table["estimate"] > 0], table[table["estimate"] < 0][::-1]
    return ", ".join(first["word"][:_SHOWN]), ", ".join(second["word"][:_SHOWN])


def _common_context(sides: Groups) -> list[str] | None:
    """The commonest words around the uses. Rare words would lead the contrast, and say little."""
    if (origin := sides.uses._origin) is None:
        return None
    counts = origin.context_counts(sides.all_members) * (origin.embedder.vector_rows >= 0)
    commonest = np.argsort(-counts, kind="stable")[: min(_CONTEXT_WORDS, np.count_nonzero(counts))]
    words = origin.embedder.vectors.words
    return [words[row] for row in origin.embedder.vector_rows[commonest]]
