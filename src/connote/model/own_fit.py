"""A regression's own differences, and their place among reference words."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from connote.model import reference
from connote.model.background import Shared, regression_background
from connote.model.layout import Layout
from connote.model.use_table import UseTable
from connote.stats.influence import FittedEstimate
from connote.stats.least_squares import Vcov
from connote.stats.own import Own, own_parts
from connote.stats.units import Weighting

NOT_IN_BACKGROUND = "the documents around the uses cannot give this coefficient"
NO_SHARED_SHIFT = "the rest of the language does not differ at all, so all of it is the word's own"


class OwnFit:
    """What a fit needs of its background. Making one raises `NoBackgroundError` if there is none.

    Args:
        two_way: For each coefficient, whether it is clustered by time too.
    """

    def __init__(
        self,
        uses: UseTable,
        layout: Layout,
        two_way: Sequence[bool],
        weights: Weighting,
        vcov: Vcov,
    ) -> None:
        self._background, self._language = regression_background(uses, layout, weights, vcov)
        self._recode = layout.clustering.recoding(self._background.clustering)
        self._origin, self._n_uses = uses._origin, len(layout.units.rows)
        self._leak = self._language.leak(self._n_uses)
        self._two_way, self._weights = two_way, weights

    def combination(
        self, weights: np.ndarray, two_way: bool, total: FittedEstimate
    ) -> tuple[Own | None, str]:
        """The own part of a weighted sum of the coefficients, and what there is to say of it."""
        shared = self._background.parts(weights[None], two_way)
        if shared is None:
            return None, NOT_IN_BACKGROUND
        [own], following = own_parts([total], shared, self._leak, self._recode)
        return own, "" if following.background_differs else NO_SHARED_SHIFT

    def predictions(self, rows: np.ndarray, two_way: bool) -> Shared:
        """The background at these rows of the design."""
        model = self._background.model
        estimates = [model.estimate(model.design.prediction(row), two_way=two_way) for row in rows]
        return Shared(estimates, self._recode, self._leak)

    @cached_property
    def words(self) -> np.ndarray:
        assert self._origin is not None
        return reference.reference_words(self._language, self._origin, self._n_uses)

    @property
    def is_slow_to_encode(self) -> bool:
        return self._language.embedder.max_uses is not None

    @property
    def n_reference_uses(self) -> int:
        return int(self._language.embedder.corpus.counts[self.words].sum())

    def sampled_sizes(self, uses: UseTable, layout: Layout) -> np.ndarray | None:
        question = self._background, self._language, self._weights, self._two_way
        return reference.sampled_sizes(uses, layout, *question)

    @cached_property
    def word_sizes(self) -> np.ndarray:
        """Reference words by coefficients."""
        question = self._background, self._language, self._weights, self._two_way
        return reference.own_sizes(self.words, *question)

    def word_table(self) -> pd.DataFrame:
        corpus = self._language.embedder.corpus
        names = [corpus.words[word] for word in self.words.tolist()]
        return pd.DataFrame({"word": names, "n_uses": corpus.counts[self.words]})
