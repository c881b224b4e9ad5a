"""A coefficient in plain words: do the groups differ, how much of that does all their language
share, and is the rest unusual for a word like this?"""

from dataclasses import dataclass

import numpy as np

from connote.model.printing import p_text
from connote.model.reference import UNUSUAL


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

    def sentences(self) -> list[str]:
        if np.isnan(self.p_value):
            return ["It cannot be tested."]
        opening = "The word's contexts differ" if self.differs else "No difference is detected"
        sentences = [f"{opening} (p = {p_text(self.p_value)})."]
        if np.isnan(self.own) or not (self.differs or self.is_unusual):
            return sentences
        if self.shared > 0:
            sentences.append(f"About {self.shared:.0%} of that is shared by the whole language.")
        elif self.differs:
            sentences.append("None of that is shared by the whole language.")
        return [*sentences, self._rest()]

    def _rest(self) -> str:
        rest = "The word's own difference"
        if self.own_p_value > self.alpha:
            return f"{rest} cannot be told from zero (p = {p_text(self.own_p_value)})."
        if np.isnan(self.percentile):
            return f"{rest} is not zero (p = {p_text(self.own_p_value)}), as is true of most words."
        beaten = int(self.percentile)
        standing = f"larger than that of {beaten}% of {self.n_words} words of like frequency"
        return f"{rest} is {'unusual' if self.is_unusual else 'not unusual'}: {standing}."
