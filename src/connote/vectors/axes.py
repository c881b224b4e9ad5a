"""Directions of meaning, such as poor to rich (Kozlowski, Taddy and Evans 2019)."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from connote.errors import ConnoteError, check_share, check_type, listing, warn
from connote.vectors.ratings import Method, correlation, ratings_table
from connote.vectors.space import (
    NO_LENGTH,
    has_direction,
    unit_length,
    unit_rows,
    unit_vectors,
    vocabulary_of,
)
from connote.vectors.vectors import Vectors, centered, check_vectors
from connote.words.lookup import Words
from connote.words.poles import check_apart, known_pairs

_WORDS_COMPARED = 1000
_LEAST_COSINE = 0.7
# Of positions on the axis, relative to their size. Rounding or rejecting another direction seldom
# moves them this far; training again with another window does, even from the same seed.
_LARGEST_SHIFT = 0.4


@dataclass(frozen=True, eq=False, repr=False)
class Axis:
    """A direction from a negative pole to a positive one. Make one with `axis`.

    Attributes:
        vectors: The space in which it lies.
        positive: The words used for the high end.
        negative: The words used for the low end.
        paired: Whether the two lists are in step, as antonyms.
        name: Its name in tables and plots.
        direction: A read-only float64 vector of length 1.
    """

    vectors: Vectors
    positive: list[str]
    negative: list[str]
    paired: bool
    name: str
    direction: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        direction = unit_length(_sum_of_means(self._samples()))
        if np.isnan(direction).any():
            raise ConnoteError(
                "The poles cancel out, leaving no direction. Put the positive word first in every "
                "pair."
            )
        direction.flags.writeable = False
        object.__setattr__(self, "direction", direction)

    def __repr__(self) -> str:
        poles = f"positive {listing(self.positive, 3)}; negative {listing(self.negative, 3)}"
        return f"<Axis {self.name!r}: {poles}>"

    def project(self, words: Words | None = None) -> pd.DataFrame:
        """Each word's cosine with the axis: `word, estimate`.

        Args:
            words: A word list, as `Vectors.known` takes; by default, every word.
        """
        vectors = self.vectors
        if words is None:
            products = vectors.matrix @ self.direction.astype(np.float32)
            lengths = np.where(vectors.norms > 0, vectors.norms, np.nan).astype(float)
            return pd.DataFrame({"word": list(vectors.words), "estimate": products / lengths})
        known = vectors.known(words)
        estimate = unit_vectors(vectors, known) @ self.direction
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
        leaving out one at a time, and `n` counts those.

        Args:
            words: A word list, as `Vectors.known` takes.
            replicates: Two or more vectors trained again, to show what another training would
                give. The axis is rebuilt in each, `estimate` is the mean, and `n` counts those
                that have the word.
            conf_level: The intervals' level, between 0 and 1.
        """
        check_share("conf_level", conf_level)
        known = self.vectors.known(words)
        if replicates is None:
            columns = _jackknife(self._samples(), unit_vectors(self.vectors, known), conf_level)
            return pd.DataFrame({"word": known, **columns})
        from connote.stats.replicates import replicate_interval  # loads numba

        draws = self._replicate_projections(known, replicates)
        interval, n = replicate_interval(draws, conf_level, limits=(-1, 1))
        return pd.DataFrame({"word": known, **interval._asdict(), "n": n})

    @property
    def coherence(self) -> float:
        """The mean cosine between the pairs' directions: 1 if parallel, near 0 if unrelated."""
        steps = self._pair_directions()
        total, n = steps.sum(axis=0), len(steps)
        return float((total @ total - n) / (n * (n - 1)))

    def agreement(self) -> pd.DataFrame:
        """Each pair's cosine with the others' axis, worst first: `positive, negative, estimate`."""
        steps = self._pair_directions()
        cosines = (steps * unit_length(steps.sum(axis=0) - steps)).sum(axis=1)
        columns = {"positive": self.positive, "negative": self.negative, "estimate": cosines}
        return pd.DataFrame(columns).sort_values("estimate", kind="stable", ignore_index=True)

    def angles(self, others: "Axis | Sequence[Axis]") -> pd.DataFrame:
        """The cosine and angle with other axes: `axis, other, estimate, degrees`.

        Args:
            others: An axis, or a list of them, built on the same vectors.
        """
        listed = list(others) if isinstance(others, Sequence) else [others]
        directions = [checked_direction(other, self.vectors, "this axis") for other in listed]
        cosines = np.clip([self.direction @ direction for direction in directions], -1, 1)
        degrees = np.degrees(np.arccos(cosines))
        names = {"axis": self.name, "other": [other.name for other in listed]}
        return pd.DataFrame({**names, "estimate": cosines, "degrees": degrees})

    def correlate(
        self,
        survey: Any,
        column: str | None = None,
        *,
        method: Method = "pearson",
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Correlate projections with people's ratings of the same words.

        Gives `axis, rating, estimate, std_error, conf_low, conf_high, p_value, n`.

        Args:
            survey: A dict or Series from word to rating, or a table or file with the words first
                (or in a column `word`).
            column: The ratings to use; by default each numeric column gets a row.
            method: "pearson" or "spearman".
            conf_level: The level of the interval, which is Fisher's; between 0 and 1.
        """
        ratings = ratings_table(survey, column, vocabulary_of(self.vectors))
        scores = self.project(list(ratings.index)).set_index("word")["estimate"]
        scores = scores[scores.index.isin(ratings.index)]  # a rated "why?" stands for no others
        rows = [
            {"axis": self.name, **correlation(scores, rated, method, conf_level)}
            for _, rated in ratings.loc[scores.index].items()
        ]
        return pd.DataFrame(rows)

    def rebuild(self, vectors: Vectors) -> "Axis":
        """The axis between the same poles in other vectors, such as another period's.

        Args:
            vectors: The other space. Pole words that it lacks are left out, with a warning.
        """
        if self.paired:
            return axis(vectors, zip(self.positive, self.negative, strict=True), name=self.name)
        return axis(vectors, positive=self.positive, negative=self.negative, name=self.name)

    def shared_by(self, models: Iterable[Vectors], what: str = "models") -> "Axis":
        """The axis of only the words that all models have, so that it means the same in each.

        Args:
            models: The vectors in which it is to be rebuilt.
            what: What messages call them.
        """
        lost = self._lost_in(_listed_models(models, what))
        if not lost:
            return self
        positive, negative = self._poles_without(lost)
        lack = f"Some {what} lack {listing(lost)}"
        if not positive or not negative:
            raise ConnoteError(
                f"{lack}, which leaves nothing of the axis {self.name!r}. Choose commoner words, "
                f"or give the {what} more text."
            )
        warn(f"{lack}, so {self.name!r} is built without them.")
        return replace(self, positive=positive, negative=negative)

    def _lost_in(self, models: list[Vectors]) -> list[str]:
        words = list(dict.fromkeys(self.positive + self.negative))
        usable = np.all([has_direction(model, model.rows(words)) for model in models], axis=0)
        return [word for word, kept in zip(words, usable, strict=True) if not kept]

    def _poles_without(self, lost: Container[str]) -> tuple[list[str], list[str]]:
        """A pair goes as a whole."""
        if not self.paired:
            positive = [word for word in self.positive if word not in lost]
            return positive, [word for word in self.negative if word not in lost]
        pairs = zip(self.positive, self.negative, strict=True)
        kept = [(a, b) for a, b in pairs if a not in lost and b not in lost]
        return [a for a, _ in kept], [b for _, b in kept]

    def _samples(self) -> list[np.ndarray]:
        """The samples whose means add up to the axis: pairs' directions, or each pole's words."""
        high = unit_vectors(self.vectors, self.positive)
        low = unit_vectors(self.vectors, self.negative)
        if not self.paired:
            return [high, -low]
        lengths = np.linalg.norm(high - low, axis=1, keepdims=True)
        flat = [(self.positive[i], self.negative[i]) for i in np.flatnonzero(lengths < NO_LENGTH)]
        if flat:
            raise ConnoteError(
                f"The pair {listing(flat)} has the same vector at both ends, so it has no "
                "direction. Leave it out."
            )
        return [(high - low) / lengths]

    def _pair_directions(self) -> np.ndarray:
        if not self.paired or len(self.positive) < 2:
            raise ConnoteError(
                "Agreement between pairs needs an axis built from two or more pairs=."
            )
        return self._samples()[0]

    def _replicate_projections(self, words: list[str], replicates: Iterable[Vectors]) -> np.ndarray:
        """Replicates by words; missing where a replicate lacks the word."""
        models = _listed_models(replicates, "replicates")
        if len(models) < 2:
            raise ConnoteError("replicates must be a list of two or more Vectors, trained alike.")
        shared = self.shared_by(models, "replicates")
        draws = np.full((len(models), len(words)), np.nan)
        for draw, model in zip(draws, models, strict=True):
            rows = model.rows(words)
            found = has_direction(model, rows)
            draw[found] = unit_rows(model, rows[found]) @ direction_in(shared, model)
        return draws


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
        positive: In place of pairs, the words at the high end: a word, a glob such as
            `"affluen*"`, a list of these, a file, or `"file.dic:category"`.
        negative: Those at the low end. The axis joins the means of the two lists' unit vectors.
        name: For tables and plots; by default, the first word of each pole.

    Example:
        >>> wealth = cn.axis(vectors, pairs=[("rich", "poor"), ("wealth", "poverty")])
        >>> wealth.project(["farmers", "merchants"])
    """
    check_vectors(vectors)
    if pairs is not None and positive is None and negative is None:
        high, low = known_pairs(vocabulary_of(vectors), pairs)
    elif pairs is None and positive is not None and negative is not None:
        high, low = _known_poles(vectors, positive, negative)
    else:
        raise ConnoteError(
            'An axis needs either pairs=[("rich", "poor"), ...], or both positive= and negative=.'
        )
    return Axis(vectors, high, low, pairs is not None, name or f"{high[0]} - {low[0]}")


def pole_difference(
    vectors: Vectors, positive: Words, negative: Words | None = None, *, normalize: bool = True
) -> np.ndarray:
    """The positive words' mean less the negative words', if any: an axis before it is scaled."""
    if negative is None:
        return vectors.mean(vectors.known(positive, "positive words"), normalize=normalize)
    high, low = _known_poles(vectors, positive, negative)
    return vectors.mean(high, normalize=normalize) - vectors.mean(low, normalize=normalize)


def direction_in(axis: Axis, vectors: Vectors) -> np.ndarray:
    """The axis's direction, rebuilt quietly from the words that these vectors have.

    It is missing if they lack a whole pole, as a model of a resample can.
    """
    positive, negative = axis._poles_without(axis._lost_in([vectors]))
    if not positive or not negative:
        return np.full(vectors.dim, np.nan)
    return replace(axis, vectors=vectors, positive=positive, negative=negative).direction


def check_axis(axis: object) -> None:
    """Refuse an argument that should have been an `Axis`."""
    check_type("axis", axis, Axis, "Make one with connote.axis(vectors, pairs=...).")


def checked_direction(axis: Axis, space: Vectors | int, owner: str) -> np.ndarray:
    """The axis's direction, once it is known to mean the same in another space.

    Args:
        space: The vectors of `owner` or, if it has none, its number of dimensions.
        owner: For the message, such as "these uses".
    """
    check_axis(axis)
    dim = space.dim if isinstance(space, Vectors) else space
    if dim == axis.vectors.dim:
        if isinstance(space, Vectors) and _is_from_before_centering(axis, space):
            return axis.rebuild(space).direction
        if not isinstance(space, Vectors) or _lies_in(axis, space):
            return axis.direction
    raise ConnoteError(
        f"The axis {axis.name!r} was built on other vectors than those of {owner}, or shares "
        "no word with them, so positions on it would mean nothing. Build it on the same "
        "vectors, as axis.rebuild(vectors) does."
    )


def _is_from_before_centering(axis: Axis, vectors: Vectors) -> bool:
    """Whether `fit_alc` made these vectors by centring those of the axis."""
    if "center" not in vectors.info or "center" in axis.vectors.info:
        return False
    mean = np.array(vectors.info["center"])
    return _lies_in(axis, centered(vectors.subset(n=_WORDS_COMPARED), -mean))


def _lies_in(axis: Axis, vectors: Vectors) -> bool:
    """Whether the words that both spaces have point the same way, and lie alike on the axis."""
    if vectors is axis.vectors:
        return True
    small, large = sorted([axis.vectors, vectors], key=len)
    words = list(islice(filter(large.__contains__, small), _WORDS_COMPARED))
    own_rows, other_rows = axis.vectors.rows(words), vectors.rows(words)
    usable = has_direction(axis.vectors, own_rows) & has_direction(vectors, other_rows)
    if not usable.any():
        return False
    own, other = unit_rows(axis.vectors, own_rows[usable]), unit_rows(vectors, other_rows[usable])
    # A few words may all lie near zero on the axis, so a random word's spread is the least size.
    size = max(np.mean((own @ axis.direction) ** 2), 1 / vectors.dim) ** 0.5
    shift = np.mean(((own - other) @ axis.direction) ** 2) ** 0.5
    return bool(np.sum(own * other) / len(own) > _LEAST_COSINE and shift < _LARGEST_SHIFT * size)


def _known_poles(vectors: Vectors, positive: Words, negative: Words) -> tuple[list[str], list[str]]:
    high = vectors.known(positive, "positive words")
    low = vectors.known(negative, "negative words")
    check_apart(high, low)
    return high, low


def _listed_models(models: Iterable[Vectors], what: str) -> list[Vectors]:
    listed = list(models) if isinstance(models, Iterable) else []
    if not listed or not all(isinstance(model, Vectors) for model in listed):
        raise ConnoteError(f"{what} must be a list of two or more Vectors, trained alike.")
    return listed


def _sum_of_means(samples: list[np.ndarray]) -> np.ndarray:
    return np.sum([sample.mean(axis=0) for sample in samples], axis=0)


def _jackknife(samples: list[np.ndarray], points: np.ndarray, conf_level: float) -> dict[str, Any]:
    """The points' projections on the samples' axis, leaving out one row of a sample at a time.

    Noise in few pairs lengthens their mean, which pulls every projection toward zero. The interval
    is stretched by that bias on one side, and the estimate stays as it is usually published.
    """
    fewest = min(map(len, samples))
    if fewest < 2:
        raise ConnoteError(
            "Intervals need two or more pairs, or two or more words at each pole. Add some, or "
            "give replicates=."
        )
    total = _sum_of_means(samples)
    estimate = points @ unit_length(total)
    variance, bias = np.zeros((2, len(points)))
    for sample in samples:
        others = len(sample) - 1
        left_out = unit_length(total + (sample.mean(axis=0) - sample) / others) @ points.T
        variance += others * left_out.var(axis=0)
        bias += others * (left_out.mean(axis=0) - estimate)
    error = np.sqrt(variance)
    margin = special.stdtrit(fewest - 1, (1 + conf_level) / 2) * error
    return {
        "estimate": estimate,
        "std_error": error,
        "conf_low": (estimate - margin - bias.clip(min=0)).clip(-1, 1),
        "conf_high": (estimate + margin - bias.clip(max=0)).clip(-1, 1),
        "n": sum(map(len, samples)),
    }
