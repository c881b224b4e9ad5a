"""A result in plain words: do the groups differ, how much of that does all their language share,
and is the rest unusual for a word like this?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from connote.model.printing import UNUSUAL, p_text, percentile_text


@dataclass(frozen=True)
class Answer:
    """Built from a row of `Fit.tidy` and of `Fit.yardstick`. Tests are at the level `alpha`."""

    estimate: float
    p_value: float
    own: float
    own_p_value: float
    percentile: float
    n_words: int
    alpha: float

    @classmethod
    def together(
        cls, parts: Sequence["Answer"], p_value: float, percentile: float, n_words: int
    ) -> "Answer":
        """For a term of several coefficients, given its joint test and its joint percentile.

        Its sizes add up the coefficients that differ, or one vague group would set the share.
        """
        owned = [part for part in parts if not np.isnan(part.own)]
        if not owned:
            return replace(parts[0], estimate=np.nan, p_value=p_value)
        ordered = np.sort([part.own_p_value for part in owned])
        simes = float(np.min(ordered * len(owned) / np.arange(1, len(owned) + 1)))
        summed = [part for part in owned if part.differs] or owned
        estimate, own = sum(part.estimate for part in summed), sum(part.own for part in summed)
        return cls(estimate, p_value, own, simes, percentile, n_words, parts[0].alpha)

    @property
    def differs(self) -> bool:
        return bool(self.p_value <= self.alpha)

    @property
    def shared(self) -> float:
        """The part of a detected difference that the whole language has too, from 0 to 1."""
        if not (self.differs and self.estimate > 0):
            return np.nan
        return float(np.clip(1 - self.own / self.estimate, 0, 1))

    @property
    def is_unusual(self) -> bool:
        """With enough text every word has a difference of its own, so its rank must show it too."""
        return bool(self.own_p_value <= self.alpha and self.percentile >= UNUSUAL)

    @property
    def verdict(self) -> str:
        """In a few words."""
        if np.isnan(self.p_value):
            return "cannot be tested"
        if not self.differs:
            return "no clear difference" + " in all, but an unusual own one" * self.is_unusual
        if self.is_unusual:
            return "an unusual difference"
        if self.own_p_value > self.alpha:
            return "a difference, but none clearly the word's own"
        return "a difference" if np.isnan(self.percentile) else "an ordinary difference"

    def sentences(self) -> list[str]:
        if np.isnan(self.p_value):
            return ["It cannot be tested."]
        opening = "The word's contexts differ" if self.differs else "No difference is detected"
        return [f"{opening} (p = {p_text(self.p_value)}).", *self.own_sentences()]

    def own_sentences(self) -> list[str]:
        """What follows the test of the total; nothing if neither it nor the rank shows anything."""
        if np.isnan(self.own) or not (self.differs or self.is_unusual):
            return []
        if np.isnan(self.shared):
            return [self._rest()]
        return [f"{share_text(self.shared)} of that is shared by the whole language.", self._rest()]

    def _rest(self) -> str:
        rest = "The word's own difference"
        if self.own_p_value > self.alpha:
            return f"{rest} cannot be told from zero (p = {p_text(self.own_p_value)})."
        if np.isnan(self.percentile):
            return f"{rest} is not zero (p = {p_text(self.own_p_value)}), as is true of most words."
        beaten = f"{percentile_text(self.percentile)}% of {self.n_words}"
        standing = f"larger than that of {beaten} words of like frequency"
        return f"{rest} is {'unusual' if self.is_unusual else 'not unusual'}: {standing}."


def share_text(share: float) -> str:
    """To open a sentence. A ratio of two noisy sizes is good to about five points."""
    points = 5 * round(20 * share)
    return {0: "Little or none", 100: "Nearly all"}.get(points, f"About {points}%")
