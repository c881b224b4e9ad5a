"""The words at an axis's two ends, and the direction between them."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from connote.errors import ConnoteError, listing, warn
from connote.words.lookup import Words, spelling, strings, unit_rows, unknown_report

if TYPE_CHECKING:
    from connote.vectors.vectors import Vectors

NO_LENGTH = 1e-9


def known_pairs(vectors: Vectors, pairs: Any) -> tuple[list[str], list[str]]:
    """The first and second words of the pairs that have both vectors."""
    listed = list(
        dict.fromkeys((spelling(vectors, a), spelling(vectors, b)) for a, b in _pair_list(pairs))
    )
    kept = [(a, b) for a, b in listed if a in vectors and b in vectors]
    if len(kept) < len(listed):
        unknown = (word for pair in listed for word in pair if word not in vectors)
        report = f"There is no vector for {unknown_report(unknown, vectors.words)}"
        if not kept:
            raise ConnoteError(f"No pair is left to build the axis from. {report}")
        warn(f"Left out {len(listed) - len(kept):,} of the {len(listed):,} pairs. {report}")
    return [a for a, _ in kept], [b for _, b in kept]


def _pair_list(pairs: Any) -> list[list[str]]:
    if isinstance(pairs, str) or hasattr(pairs, "__fspath__"):
        from connote.files.wordlists import read_pairs

        pairs = read_pairs(pairs)
    elif isinstance(pairs, Mapping):
        pairs = pairs.items()
    elif hasattr(pairs, "columns"):
        pairs = pairs.to_numpy()
    listed = list(pairs) if isinstance(pairs, Iterable) else [pairs]
    for pair in listed or [listed]:
        if isinstance(pair, str | set) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise ConnoteError(
                f'pairs must be like [("rich", "poor"), ("richer", "poorer")], but {pair!r:.80} '
                "is not a pair of words."
            )
    return [strings(pair, "A pair") for pair in listed]


def known_poles(vectors: Vectors, positive: Words, negative: Words) -> tuple[list[str], list[str]]:
    high = vectors.known(positive, "positive words")
    low = vectors.known(negative, "negative words")
    check_apart(high, low)
    return high, low


def without(
    high: list[str], low: list[str], paired: bool, lost: Container[str]
) -> tuple[list[str], list[str]]:
    """The poles less the lost words. A pair goes as a whole."""
    if not paired:
        return [w for w in high if w not in lost], [w for w in low if w not in lost]
    kept = [(a, b) for a, b in zip(high, low, strict=True) if a not in lost and b not in lost]
    return [a for a, _ in kept], [b for _, b in kept]


def check_apart(first: list[str], second: list[str], what: str = "poles") -> None:
    if shared := sorted(set(first) & set(second)):
        if set(first) == set(second):
            raise ConnoteError(f"Both {what} hold the same words, so they cannot be told apart.")
        warn(f"Both {what} hold {listing(shared)}, which blurs the difference between them.")


def parts(vectors: Vectors, high: list[str], low: list[str], paired: bool) -> list[np.ndarray]:
    """The samples whose means add up to the axis: the pairs' directions, or each pole's words."""
    positive, negative = (unit_rows(vectors, vectors.rows(words)) for words in (high, low))
    if not paired:
        return [positive, -negative]
    lengths = np.linalg.norm(positive - negative, axis=1, keepdims=True)
    if len(flat := np.flatnonzero(lengths < NO_LENGTH)):
        raise ConnoteError(
            f"The pair {listing((high[i], low[i]) for i in flat)} has the same vector at both "
            "ends, so it has no direction. Leave it out."
        )
    return [(positive - negative) / lengths]


def direction_between(
    vectors: Vectors, high: list[str], low: list[str], paired: bool
) -> np.ndarray:
    total = np.sum([part.mean(axis=0) for part in parts(vectors, high, low, paired)], axis=0)
    if (length := np.linalg.norm(total)) < NO_LENGTH:
        raise ConnoteError(
            "The poles cancel out, leaving no direction. Put the positive word first in every pair."
        )
    return total / length


def units(rows: np.ndarray) -> np.ndarray:
    """Rows at length 1; missing where they cancel to nothing."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return rows / np.where(lengths < NO_LENGTH, np.nan, lengths)
