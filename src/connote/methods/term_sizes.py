"""The size of one term for one word of a scan, as a share of the word's squared length."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from connote.model.background import Background
from connote.model.embedder import UnitMeans
from connote.model.language import window_share
from connote.model.word_fits import UntestableError, WordFit
from connote.stats.norms import debiased_square, squared_norm
from connote.stats.own import own_parts
from connote.stats.sign_test import SignTest
from connote.stats.units import compacted

COLUMNS = [
    *("own", "own_low", "own_high", "own_p_value"),
    *("estimate", "std_error", "conf_low", "conf_high", "p_value"),
    *("distance", "n_uses", "n_clusters", "note"),
]
_MAX_SIGNS = 64
_KEPT_COMBINATIONS = 256


@dataclass(frozen=True)
class Term:
    """The term that a scan tests, in the design that all words share.

    Attributes:
        levels: Its distinct rows of the design, with zeros in other terms' columns.
        level_of_unit: Each unit's place in `levels`.
        tested: The words that are to be tested. The others only serve as reference words.
    """

    background: Background
    levels: np.ndarray
    level_of_unit: np.ndarray
    two_way: bool
    tested: frozenset[int]
    conf_level: float
    n_tokens: int
    window: int
    n_replicates: int
    _combinations: dict[bytes, np.ndarray] = field(default_factory=dict)

    def combinations(self, units: np.ndarray) -> np.ndarray:
        """Sums of coefficients whose squared norms add up to the mean squared distance between
        the levels that these units have."""
        present = compacted(self.level_of_unit[units])[0]
        if len(present) < 2:
            raise UntestableError("used by one group only")
        if (found := self._combinations.get(present.tobytes())) is None:
            levels = self.levels[present]
            _, spread, directions = np.linalg.svd(levels - levels.mean(axis=0), full_matrices=False)
            kept = spread > 1e-9 * spread[0]
            found = directions[kept] * spread[kept, None] * np.sqrt(2 / (len(levels) - 1))
            if len(self._combinations) < _KEPT_COMBINATIONS:
                self._combinations[present.tobytes()] = found
        return found


def term_size(number: int, word: UnitMeans, term: Term) -> dict[str, Any]:
    """A row with some or all of `COLUMNS`."""
    background, n_uses = term.background, int(word.sizes.sum())
    n_clusters = len(compacted(background.table.clusters[word.units])[0])
    row: dict[str, Any] = {"n_uses": n_uses, "n_clusters": n_clusters, "note": ""}
    try:
        combinations = term.combinations(word.units)
        fit = WordFit(word, background.table, "cluster", term.n_replicates)
        parts = fit.parts(combinations, term.two_way)
    except UntestableError as reason:
        return row | {"note": str(reason)}

    shared = background.parts(combinations, term.two_way)
    leak = window_share(n_uses / term.n_tokens, term.window)
    own = own_parts(parts, shared, leak)[0] if shared else None
    if number not in term.tested:
        return row | {"own": debiased_square(own) / fit.length if own else np.nan}
    total = squared_norm(parts, term.conf_level)
    row |= {name: figure / fit.length for name, figure in total._asdict().items()}
    row |= {"distance": total.estimate, "p_value": SignTest(parts, _MAX_SIGNS).saddlepoint_p()}
    if not own:
        return row | {"note": "the background has too few of its groups"}
    size, _, low, high = (figure / fit.length for figure in squared_norm(own, term.conf_level))
    p_value = SignTest(own, _MAX_SIGNS).saddlepoint_p()
    return row | {"own": size, "own_low": low, "own_high": high, "own_p_value": p_value}
