"""The pair of groups that the page contrasts, with tests that allow for having picked it."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from connote.model.groups import Gap
from connote.model.meanings import Meanings
from connote.report.page.parts import PageContext, own_beside_total, own_or_reason


@dataclass(frozen=True)
class Contrast:
    """Two groups, word by word.

    Attributes:
        meanings: What is particular to the word or, if `why_no_own` says so, the totals.
        n_pairs: How many pairs this one was picked from.
        table: For `plot.contrast`. `p_adjusted` allows for all its rows and all those pairs.
    """

    meanings: Meanings
    why_no_own: str
    pair: tuple[int, int]
    n_pairs: int
    table: pd.DataFrame


def chosen_contrast(page: PageContext, total: Meanings, is_scale: bool) -> Contrast | None:
    """The two ends of a scale, or else the two groups that are most surely apart."""
    if len(usable := _usable(total)) < 2:
        return None
    own, why_no_own = own_or_reason(total)
    if own and len(both := [place for place in _usable(own) if place in usable]) >= 2:
        usable = both
    elif own:
        own, why_no_own = None, "There is no own difference: too few groups have other text."
    shown, n_pairs = own or total, 1 if is_scale else math.comb(len(usable), 2)
    pair = (usable[-1], usable[0]) if n_pairs == 1 else _furthest(shown, usable)
    a, b = total.labels["group"][list(pair)]
    table = page.contrast(shown, a, b, page.n)
    if own:
        words = list(table["word"])
        totals = total.contrast(a, b, words=words, conf_level=page.conf_level)
        table = own_beside_total(table, totals.set_index("word").loc[words].reset_index())
    table["p_adjusted"] = np.minimum(table["p_value"] * table["p_value"].count() * n_pairs, 1)
    return Contrast(shown, why_no_own, pair, n_pairs, table)


def _usable(meanings: Meanings) -> list[int]:
    return [place for place, gap in enumerate(meanings._groups.gaps) if gap is Gap.NONE]


def _furthest(meanings: Meanings, usable: list[int]) -> tuple[int, int]:
    places = {meanings.labels["group"][place]: place for place in usable}
    pairs = meanings.distances(measure="squared")
    pairs = pairs[pairs["a"].isin(list(places)) & pairs["b"].isin(list(places))]
    best = pairs.loc[pairs["conf_low"].idxmax()]
    first, second = sorted([places[best["a"]], places[best["b"]]])
    return second, first
