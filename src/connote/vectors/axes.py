"""Directions of meaning, such as poor to rich (Kozlowski, Taddy and Evans 2019)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from connote.errors import ConnoteError, listing
from connote.vectors import axis_checks, axis_intervals, ratings
from connote.vectors.poles import direction_between, known_pairs, known_poles
from connote.vectors.vectors import Vectors, check_vectors
from connote.words.lookup import Words, unit_rows

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Axis:
    """A direction from a negative pole to a positive one. Make one with `axis`.

    Attributes:
        vectors: The space in which it lies.
        direction: A read-only float64 vector of length 1.
        positive: The words used for the high end.
        negative: The words used for the low end.
        paired: Whether the two lists are in step, as antonyms.
        name: Its name in tables and plots.
    """

    vectors: Vectors
    direction: np.ndarray
    positive: list[str]
    negative: list[str]
    paired: bool
    name: str

    def __repr__(self) -> str:
        poles = f"positive {listing(self.positive, 3)}; negative {listing(self.negative, 3)}"
        return f"<Axis {self.name!r}: {poles}>"

    def project(self, words: Words | None = None) -> pd.DataFrame:
        """Each word's cosine with the axis: `word, estimate`. By default, every word's."""
        import pandas as pd

        vectors = self.vectors
        if words is None:
            cosines = vectors.matrix @ self.direction.astype(np.float32)
            estimate = cosines / np.where(vectors.norms > 0, vectors.norms, np.nan).astype(float)
            return pd.DataFrame({"word": list(vectors.words), "estimate": estimate})
        known = vectors.known(words)
        estimate = unit_rows(vectors, vectors.rows(known)) @ self.direction
        return pd.DataFrame({"word": known, "estimate": estimate})

    def intervals(
        self,
        words: Words,
        *,
        replicates: Iterable[Vectors] | None = None,
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Projections with intervals: `word, estimate, std_error, conf_low, conf_high, n`.

        By default they show what other pairs (or pole words) of the same kind would give, by
        leaving out one at a time. With `replicates`, vectors trained again, they show what another
        training would give: the axis is rebuilt in each, and `estimate` is the mean.
        """
        return axis_intervals.intervals(self, words, replicates, conf_level)

    @property
    def coherence(self) -> float:
        """The mean cosine between the pairs' directions: 1 if parallel, near 0 if unrelated."""
        return axis_checks.coherence(self)

    def agreement(self) -> pd.DataFrame:
        """Each pair's cosine with the axis of the others, worst first."""
        return axis_checks.agreement(self)

    def angles(self, others: Axis | Sequence[Axis]) -> pd.DataFrame:
        """The cosine and angle with other axes: `axis, other, estimate, degrees`."""
        return axis_checks.angles(self, others)

    def correlate(
        self,
        survey: Any,
        column: str | None = None,
        *,
        method: ratings.Method = "pearson",
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Correlate projections with people's ratings of the same words.

        Gives `axis, rating, estimate, std_error, conf_low, conf_high, p_value, n`.

        Args:
            survey: A dict or Series from word to rating, or a table or file with the words first
                (or in a column `word`).
            column: The ratings to use; by default each numeric column gets a row.
            method: "pearson" or "spearman".
            conf_level: The level of the interval, which is Fisher's.
        """
        return ratings.correlate(self, survey, column, method, conf_level)


def axis(
    vectors: Vectors,
    pairs: Any = None,
    *,
    positive: Words | None = None,
    negative: Words | None = None,
    name: str | None = None,
) -> Axis:
    """Build an axis from antonym pairs, or from two lists of words.

    Args:
        vectors: The space in which the axis lies.
        pairs: Such as `[("rich", "poor"), ...]`, a two-column table, or a file. The first word of
            each is the positive pole. Words, their differences and the mean are scaled to length 1.
        positive: In place of pairs, a list or file of the words at the high end.
        negative: Those at the low end. The axis joins the means of the two lists' unit vectors.
        name: For tables and plots; by default, the first word of each pole.
    """
    check_vectors(vectors)
    if pairs is not None and positive is None and negative is None:
        high, low = known_pairs(vectors, pairs)
    elif pairs is None and positive is not None and negative is not None:
        high, low = known_poles(vectors, positive, negative)
    else:
        raise ConnoteError(
            'An axis needs either pairs=[("rich", "poor"), ...], or both positive= and negative=.'
        )
    direction = direction_between(vectors, high, low, paired=pairs is not None)
    direction.flags.writeable = False
    return Axis(vectors, direction, high, low, pairs is not None, name or f"{high[0]} - {low[0]}")
