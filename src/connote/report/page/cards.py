"""A group's nearest words as the page lists them."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.model.fit import Fit
from connote.model.meanings import Meanings
from connote.model.uses import Uses
from connote.report.page.passages import Passages, Source

_FEW_USES = 20


@dataclass(frozen=True)
class Card:
    """Each of `words` has `word`, `estimate`, `conf_low`, `conf_high` and its passages' `entry`."""

    title: str
    counts: str
    caution: str
    words: list[dict[str, Any]]


@dataclass(frozen=True)
class Reader:
    """What the page's sections share: the fit, how neighbours are chosen, and the passages."""

    fit: Fit
    n: int
    min_count: int
    passages: Passages

    def uses(self, **columns: Any) -> Uses:
        """The fit's uses with just these columns, so that the user's names cannot clash."""
        uses, codes = copy.copy(self.fit.uses), self.fit._layout.clustering.codes
        own = {"doc_id": uses.meta["doc_id"], "cluster": np.where(codes < 0, np.nan, codes)}
        uses.meta = pd.DataFrame({**own, **columns})
        uses.cluster = self.fit._layout.clustering.column is not None and "cluster"
        return uses

    @property
    def options(self) -> dict[str, Any]:
        return {"min_count": self.min_count, "conf_level": self.fit._inference.conf_level}

    def cards(self, meanings: Meanings, titles: list[str], sources: list[str]) -> list[Card]:
        """One for each group. `sources` head their passages."""
        try:
            table = meanings.neighbors(self.n, **self.options)
        except ConnoteError:  # no group has a cosine to trust, but the order of its words stands
            table = meanings.neighbors(self.n, debias=False, **self.options)
            table[["estimate", "conf_low", "conf_high"]] = np.nan
        blocks = table.groupby(table["rank"].fillna(1).eq(1).cumsum())
        groups, cards = meanings.groups().to_dict("records"), []
        for place, (_, block) in enumerate(blocks):
            block = block.dropna(subset="word")[["word", "estimate", "conf_low", "conf_high"]]
            source = Source(sources[place], meanings._groups.members[place])
            entries = self.passages.link(list(block["word"]), source)
            block = block.astype(object).where(block.notna(), None)
            words = block.assign(entry=np.array(entries, object)).to_dict("records")
            group = groups[place]
            cards.append(Card(titles[place], self._counts(group), _caution(group), words))
        return cards

    def _counts(self, group: dict[Any, Any]) -> str:
        uses = counted(group["n_uses"], "use")
        if not group["n_uses"] or self.fit._layout.clustering.column is None:
            return uses
        return f"{uses} in {counted(group['n_clusters'], 'cluster')}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _caution(group: dict[Any, Any]) -> str:
    if not group["n_uses"]:
        return ""
    few = "Few uses: these words are largely chance." * (group["n_uses"] < _FEW_USES)
    why = f"No cosines: this group's mean {'is ' * group['note'].startswith('no')}{group['note']}."
    return f"{few} {why if group['note'] else ''}".strip()
