"""What is read from one period's model. A word that it lacks gives a missing value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, check_type, listing, warn
from connote.vectors.axes import Axis
from connote.vectors.poles import direction_between, without
from connote.vectors.vectors import Vectors
from connote.words.lookup import unit_rows


@dataclass(frozen=True)
class Poles:
    """An axis as words alone, to be built in any model."""

    positive: list[str]
    negative: list[str]
    paired: bool

    @classmethod
    def shared(cls, axis: Axis, models: Sequence[Vectors]) -> "Poles":
        """The axis's words that every period has, so that all periods measure the same thing."""
        check_type("axis", axis, Axis, "Make one with connote.axis(models[YEAR], pairs=...).")
        words = dict.fromkeys([*axis.positive, *axis.negative])
        lost = [word for word in words if not all(word in model for model in models)]
        poles = cls(axis.positive, axis.negative, axis.paired).without(lost)
        if not (poles.positive and poles.negative):
            raise ConnoteError(
                f"Some periods lack {listing(lost)}, which leaves nothing of the axis "
                f"{axis.name!r}. Choose commoner words or longer periods."
            )
        if lost:
            warn(f"Some periods lack {listing(lost)}, so {axis.name!r} is built without them.")
        return poles

    def without(self, lost: list[str]) -> "Poles":
        return Poles(*without(self.positive, self.negative, self.paired, lost), self.paired)

    def direction(self, model: Vectors | None) -> np.ndarray:
        """The unit vector, from the words that this model has: a resample can lose some."""
        own = self.without([w for w in (*self.positive, *self.negative) if w not in (model or ())])
        if model is None or not (own.positive and own.negative):
            return np.full(model.dim if model else 1, np.nan)
        return direction_between(model, own.positive, own.negative, self.paired)


def units(model: Vectors | None, words: list[str]) -> np.ndarray:
    """Unit vectors. Without a model there is one missing column, which broadcasts as any width."""
    matrix = np.full((len(words), model.dim if model else 1), np.nan)
    if model:
        rows = model.rows(words)
        found = (rows >= 0) & (model.norms[rows] > 0)
        matrix[found] = unit_rows(model, rows[found])
    return matrix


def similarity(model: Vectors | None, target: str, words: list[str]) -> np.ndarray:
    return units(model, words) @ units(model, [target])[0]


def projection(model: Vectors | None, poles: Poles, words: list[str]) -> np.ndarray:
    return units(model, words) @ poles.direction(model)


def axis_cosines(model: Vectors | None, poles: Poles, others: Sequence[Poles]) -> np.ndarray:
    return np.array([poles.direction(model) @ other.direction(model) for other in others])


def baseline(model: Vectors | None) -> float:
    """The mean cosine over all pairs of words, which is the squared length of their mean."""
    if model is None:
        return np.nan
    mean = np.divide(1, model.norms, np.zeros(len(model)), where=model.norms > 0) @ model.matrix
    return float(mean @ mean / len(model) ** 2)


def common_words(model: Vectors, counts: pd.Series | None, min_count: int) -> list[str] | None:
    """The model's words with this many uses; None for all, if the counts are unknown."""
    check_count("min_count", min_count)
    if counts is None:
        return None
    if counts.max() < min_count:
        raise ConnoteError(f"In some period no word has min_count={min_count:,} uses. Lower it.")
    return [word for word in counts.index[counts >= min_count] if word in model]
