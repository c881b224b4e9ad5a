"""What the page's sections are made of: cards of words, and figures whose words can be clicked."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.text import Text

from connote.model.fit import Fit
from connote.model.groups import Gap
from connote.model.language import NoBackgroundError
from connote.model.meanings import Meanings
from connote.model.printing import counted
from connote.model.tables import Columns
from connote.report.page.passages import LabelledUses, PassageIndex
from connote.report.plot.canvas import write_figure
from connote.report.plot.style import fitted

Entries = Mapping[str, int | None]
"""For each word, the number of the entry that holds its passages, if it has one."""

AnyMeanings = TypeVar("AnyMeanings", bound=Meanings)

_FEW_USES = 20
_CAUTIONS = {
    Gap.ONE_CLUSTER: "No cosines: this group's mean rests on one cluster.",
    Gap.ALL_NOISE: "No cosines: this group's mean is no longer than its noise.",
    Gap.NO_INTERVAL: "No intervals: this group's mean is too noisy for them.",
}


@dataclass(frozen=True)
class ListedWord:
    word: str
    entry: int | None
    estimate: float | None = None
    conf_low: float | None = None
    conf_high: float | None = None


@dataclass(frozen=True)
class Card:
    """A group's nearest words."""

    title: str
    counts: str
    caution: str
    words: list[ListedWord]


@dataclass(frozen=True)
class Picture:
    """An SVG as a data address. As an image it can run nothing, whatever its text holds.

    Each of `spots` is a word, its entry of passages, and its box's x, y, width and height.
    """

    name: str
    caption: str
    address: str
    size: tuple[float, float]
    spots: list[tuple[str, int, list[float]]]


@dataclass(frozen=True)
class PageContext:
    """What the page's sections share: the fit, how neighbours are chosen, the passages, and whether
    percentiles are wanted."""

    fit: Fit
    n: int
    min_count: int
    passages: PassageIndex
    is_ranked: bool = True

    @property
    def conf_level(self) -> float:
        return self.fit._inference.conf_level

    @property
    def is_clustered(self) -> bool:
        return self.fit._layout.clustering.column is not None

    def added_uses(self, meanings: Meanings) -> list[str]:
        """Why a section counts more uses than the findings do, if it does."""
        layout, members = self.fit._layout, meanings._groups.all_members
        added = int(np.sum(layout.units.of_rows(len(self.fit.uses))[members] < 0))
        if not added:
            return []
        return [
            f"This section counts {counted(len(members), 'use')}, with {added:,} that the findings "
            f"leave out for {' or '.join(layout.dropped)}."
        ]

    def contrast(self, meanings: Meanings, a: str, b: str, n: int) -> pd.DataFrame:
        return meanings.contrast(a, b, n=n, min_count=self.min_count, conf_level=self.conf_level)

    def cards(self, meanings: Meanings, titles: list[str], headings: list[str]) -> list[Card]:
        """One for each group. `headings` stand above their passages."""
        groups = meanings._groups
        nearest = meanings._nearest(self.n, min_count=self.min_count)
        # Where no group has a cosine to trust, the order of its words still stands.
        blocks: list[Columns] = [{}] * len(groups)
        if any(gap in (Gap.NONE, Gap.NO_INTERVAL) for gap in groups.gaps):
            blocks = meanings._neighbors(nearest, True, self.conf_level).blocks
        cards = []
        for place, (n_uses, n_clusters) in enumerate(groups.counts.itertuples(index=False)):
            words, _ = nearest[place]
            entries = self.passages.link(
                words, LabelledUses(headings[place], groups.members[place])
            )
            counts = counted(n_uses, "use")
            if n_uses and self.is_clustered:
                counts += f" in {counted(n_clusters, 'cluster')}"
            caution = _caution(n_uses, groups.gaps[place])
            cards.append(Card(titles[place], counts, caution, _listed(entries, blocks[place])))
        return cards


def own_or_reason(meanings: AnyMeanings) -> tuple[AnyMeanings | None, str]:
    """The meanings less what all words share, or else a sentence on why they cannot be had."""
    try:
        return meanings.own(), ""
    except NoBackgroundError as error:
        return None, str(error)


def own_beside_total(own: pd.DataFrame, total: pd.DataFrame) -> pd.DataFrame:
    """Two readings as one, with a first grouping column that tells them apart."""
    both = pd.concat({"The word's own": own, "Total": total}, names=["part", None])
    return both.reset_index("part").reset_index(drop=True)


def picture(name: str, ax: Axes, caption: str, entries: Entries | None = None) -> Picture:
    figure: Any = ax.figure
    figure.draw_without_rendering()
    figure.set_layout_engine(None)  # so that the boxes measured here hold in the SVG too
    point = 72 / figure.dpi
    wide, high = figure.get_size_inches() * 72
    linked = {fitted(word): (word, e) for word, e in (entries or {}).items() if e is not None}
    labels = [text for each in (ax, *ax.child_axes) for text in _word_labels(each)]
    spots = []
    for text in labels:
        if found := linked.get(text.get_text().split("\n")[0]):
            box = text.get_window_extent().padded(1.5 / point)
            place = box.x0 * point, high - box.y1 * point, box.width * point, box.height * point
            spots.append((*found, [round(float(value), 1) for value in place]))
    svg = io.BytesIO()
    write_figure(figure, svg, "svg")
    address = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return Picture(name, caption, address, (round(wide, 1), round(high, 1)), spots)


def _listed(entries: Entries, cosines: Columns) -> list[ListedWord]:
    """The words, each with those of its numbers that exist."""
    listed = []
    for place, (word, entry) in enumerate(entries.items()):
        numbers = {
            name: float(cosines[name][place])
            for name in ("estimate", "conf_low", "conf_high")
            if cosines and not np.isnan(cosines[name][place])
        }
        listed.append(ListedWord(word, entry, **numbers))
    return listed


def _caution(n_uses: int, gap: Gap) -> str:
    sentences = []
    if 0 < n_uses < _FEW_USES:
        sentences.append("Few uses: these words are largely chance.")
    if gap in _CAUTIONS:
        sentences.append(_CAUTIONS[gap])
    return " ".join(sentences)


def _word_labels(ax: Any) -> list[Text]:
    key = ax.get_legend()
    return [*ax.get_yticklabels(), *ax.texts, *(key.get_texts() if key else [])]
