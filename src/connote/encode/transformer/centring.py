"""Take from a model's states what all words share, so that cosines compare what differs."""

from typing import NamedTuple

import numpy as np

_FEWEST_WORDS = 100


class Centring(NamedTuple):
    """A state x becomes `(x - centre) * scale`."""

    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def none(cls, dim: int) -> "Centring":
        return cls(np.zeros(dim, np.float32), np.ones(dim, np.float32))

    @classmethod
    def fitted(cls, states: np.ndarray, counts: np.ndarray) -> "Centring":
        """From the states of some running text, and how common each one's word is in the corpus.

        Only the rarer half counts: targets are seldom function words, which lie apart. A few
        dimensions of some models vary so widely that they alone would set every cosine, so each is
        scaled to the median spread.
        """
        unchanged = cls.none(states.shape[1])
        if len(states) < _FEWEST_WORDS:
            return unchanged._replace(centre=states.mean(axis=0)) if len(states) > 1 else unchanged
        states = states[counts <= np.median(counts)]
        spread = states.std(axis=0)
        np.divide(np.median(spread), spread, out=unchanged.scale, where=spread > 0)
        return cls(states.mean(axis=0), unchanged.scale)

    def applied(self, states: np.ndarray) -> np.ndarray:
        """In place."""
        states -= self.centre
        states *= self.scale
        return states
