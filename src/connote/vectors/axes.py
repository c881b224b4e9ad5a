"""Directions of meaning, such as poor to rich (Kozlowski, Taddy and Evans 2019)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from connote.errors import ConnoteError, warn
from connote.vectors.lookup import Words, names_file, strings, unit_rows, unknown_report
from connote.vectors.vectors import Vectors, check_vectors

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Axis:
    """A direction from a negative pole to a positive one. Make one with `axis`.

    Attributes:
        direction: A read-only float64 vector of length 1.
        positive, negative: The words used. If `paired`, they are in step.
    """

    vectors: Vectors
    direction: np.ndarray
    positive: list[str]
    negative: list[str]
    paired: bool
    name: str

    def project(self, words: Words) -> pd.DataFrame:
        import pandas as pd

        known = self.vectors.known(words)
        estimate = unit_rows(self.vectors, self.vectors.rows(known)) @ self.direction
        return pd.DataFrame({"word": known, "estimate": estimate})


def axis(
    vectors: Vectors,
    pairs: Any = None,
    *,
    positive: Words | None = None,
    negative: Words | None = None,
    name: str | None = None,
) -> Axis:
    check_vectors(vectors)
    if pairs is not None:
        if names_file(pairs):
            from connote.files.wordlists import read_pairs

            pairs = read_pairs(pairs)
        pairs = [strings(pair, "A pair") for pair in pairs]
        kept = [pair for pair in pairs if all(word in vectors for word in pair)]
        if len(kept) < len(pairs):
            unknown = (word for pair in pairs for word in pair if word not in vectors)
            if not kept:
                raise ConnoteError(f"No pair has vectors: {unknown_report(unknown, vectors.words)}")
            warn(f"Left out pairs: {unknown_report(unknown, vectors.words)}")
        high, low = [a for a, _ in kept], [b for _, b in kept]
        steps = unit_rows(vectors, vectors.rows(high)) - unit_rows(vectors, vectors.rows(low))
        direction = (steps / np.linalg.norm(steps, axis=1, keepdims=True)).mean(0)
    else:
        high, low = (
            vectors.known(positive, "positive words"),
            vectors.known(negative, "negative words"),
        )
        direction = unit_rows(vectors, vectors.rows(high)).mean(0) - unit_rows(
            vectors, vectors.rows(low)
        ).mean(0)
    direction /= np.linalg.norm(direction)
    return Axis(vectors, direction, high, low, pairs is not None, name or f"{high[0]} - {low[0]}")
