"""The page's section on groups: their words, their contrast, and their single uses."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.model.background import Sorting
from connote.model.clusters import level_codes
from connote.model.fit import Fit
from connote.model.groups import group_means
from connote.model.language import NoBackgroundError
from connote.model.meanings import Meanings
from connote.model.printing import counted
from connote.model.timing import with_time
from connote.model.uses import Uses
from connote.report import plot
from connote.report.page.contrasts import Contrast, chosen_contrast
from connote.report.page.parts import Card, Entries, PageContext, Picture, own_or_reason, picture
from connote.report.page.passages import LabelledUses
from connote.report.plot.inputs import is_continuous
from connote.report.wording import level_text

_MAX_GROUPS = 24
_MAX_MAPPED_GROUPS = 12
_MAX_DOTS = 1_500
_MIN_NUMBERS_TO_CUT = 7
_MAX_STRETCHES = 3


@dataclass(frozen=True)
class Division:
    """A column's values sorted into the groups that the page shows.

    Attributes:
        levels: The values that the uses have, in order.
        group_of_level: Each one's place in `titles`, or -1 if it is not shown.
        is_cut: Whether groups are stretches of a scale.
    """

    column: str
    levels: pd.Index
    group_of_level: np.ndarray
    titles: list[str]
    is_cut: bool

    def codes(self, values: pd.Series) -> np.ndarray:
        """The group of each use or document, or -1. A stretch holds the values between levels."""
        own, found = level_codes(values)
        places = self.levels.get_indexer(found)
        if self.is_cut:
            inside = np.asarray(found <= self.levels[-1], bool)
            places = np.where(inside, self.levels.searchsorted(found, "right") - 1, -1)
        return np.append(np.where(places < 0, -1, self.group_of_level[places]), -1)[own]

    def meanings(self, fit: Fit) -> Meanings:
        """Group means, with the fit's clusters, weights and background."""
        uses, codes = fit.uses, self.codes(fit.uses.meta[self.column])
        clustering = with_time(uses._clustering(), uses.meta, uses._time, {self.column: codes})
        codes = np.where(clustering.codes < 0, -1, codes)
        members = [np.flatnonzero(codes == group) for group in range(len(self.titles))]
        labels, sorting = pd.DataFrame({"group": self.titles}), Sorting([self.column], self._cells)
        weights = fit._inference.weights
        return Meanings(group_means(uses, labels, members, clustering, weights, sorting))

    def _cells(self, documents: pd.DataFrame) -> tuple[np.ndarray, list[np.ndarray]]:
        if self.column not in documents:
            raise NoBackgroundError(f"{self.column} describes single uses, and not their documents")
        return self.codes(documents[self.column]), list(np.arange(len(self.titles))[:, None])


@dataclass
class GroupSection:
    """`labels` holds each use's group, or is missing if that is not shown.

    Attributes:
        has_own: Whether the contrast shows what is particular to the word.
        passages: The number of the entry that holds the contrasted groups' nearest passages.
    """

    column: str
    labels: pd.Series
    is_cut: bool
    notes: list[str]
    cards: list[Card] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    has_own: bool = False
    passages: int | None = None
    map: Picture | None = None


def group_section(page: PageContext, column: str) -> GroupSection:
    uses = page.fit.uses
    division, notes = divide(uses.meta[column], _condition(page.fit, column))
    titles = division.titles
    labels = pd.Series(pd.Categorical.from_codes(division.codes(uses.meta[column]), titles))
    section = GroupSection(column, labels, division.is_cut, notes)
    meanings = division.meanings(page.fit)
    section.cards = page.cards(meanings, titles, titles)
    section.notes += page.added_uses(meanings)
    if contrast := chosen_contrast(page, meanings, division.is_cut):
        _add_contrast(page, section, contrast)
    if uses.matrix.shape[1] > 1 and labels.count() > 2:
        labelled = uses.assign(group=labels)
        section.map = _map(labelled, len(titles) <= _MAX_MAPPED_GROUPS, int(labels.count()))
    return section


def divide(values: pd.Series, holds: np.ndarray | None = None) -> tuple[Division, list[str]]:
    """Levels as they are. A number or date with many values is cut where a condition that `holds`
    for some uses changes, or else into thirds. Gives notes too."""
    name, notes = str(values.name), []
    codes, levels = level_codes(values)
    if not len(levels):
        raise ConnoteError(f"The column {name!r} is empty for these uses, so it makes no groups.")
    counts = np.bincount(codes[codes >= 0])
    is_cut = is_continuous(values, least=_MIN_NUMBERS_TO_CUT)
    if is_cut:
        groups, how = _thirds(counts), "into stretches with about equally many uses"
        if holds is not None and (cut := _stretches(holds, codes)).max() < _MAX_STRETCHES:
            groups, how = cut, "where the formula cuts it"
        titles = _stretch_titles(groups, levels)
        notes.append(f"Here {name} is cut {how}.")
    else:
        shown = np.sort(np.argsort(-counts, kind="stable")[:_MAX_GROUPS])
        groups = pd.Index(shown).get_indexer(pd.RangeIndex(len(levels)))
        titles = [level_text(level) for level in levels[shown]]
    if is_cut or pd.api.types.is_numeric_dtype(values):
        titles = [f"{name} {title}" for title in titles]
    if lost := int(np.sum(codes < 0)):
        notes.append(f"Left out: {counted(lost, 'use')} with no {name}.")
    if -1 in groups:
        notes.append(f"Of {len(levels):,} groups, the {_MAX_GROUPS} with the most uses are shown.")
    earlier = pd.Series(titles).groupby(titles).cumcount()  # levels can differ only in spacing
    titles = [
        f"{title} ({n + 1})" if n else title for title, n in zip(titles, earlier, strict=True)
    ]
    return Division(name, levels, groups, titles, is_cut), notes


def _condition(fit: Fit, column: str) -> np.ndarray | None:
    """If the formula has a condition on the column: 1 or 0 for each use that the fit kept."""
    covariates = fit._layout.covariates
    for place, each in enumerate(covariates.coefficients):
        if each.is_condition and list(covariates.term_columns[each.term]) == [column]:
            of_unit = np.append(covariates.matrix[:, place], np.nan)
            return of_unit[fit._layout.units.of_rows(len(fit.uses))]
    return None


def _stretches(holds: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each level's stretch: a new one starts wherever the condition changes."""
    of_level = pd.Series(holds[codes >= 0]).groupby(codes[codes >= 0]).first().ffill().bfill()
    return np.append(0, np.cumsum(np.diff(of_level) != 0))


def _thirds(counts: np.ndarray) -> np.ndarray:
    """Each level's stretch. A level is never divided."""
    middles = counts.cumsum() - counts / 2
    return np.unique((3 * middles / counts.sum()).astype(int), return_inverse=True)[1]


def _stretch_titles(stretches: np.ndarray, levels: pd.Index) -> list[str]:
    titles = []
    for each in range(stretches.max() + 1):
        first, last = map(level_text, levels[stretches == each][[0, -1]])
        titles.append(first if first == last else f"{first} to {last}")
    return titles


def _add_contrast(page: PageContext, section: GroupSection, contrast: Contrast) -> None:
    groups, table = contrast.meanings._groups, contrast.table
    a, b = (
        LabelledUses.of(groups, place, groups.labels["group"][place]) for place in contrast.pair
    )
    words = list(table["word"].unique())
    entries = page.passages.link(words, a, b)
    section.has_own = not contrast.why_no_own
    title = "Particular to each group" if section.has_own else "Nearest to each group"
    section.passages = page.passages.link_nearest(title, groups.matrix[list(contrast.pair)], a, b)

    caption = f"How much nearer each word lies to “{a.label}” than to “{b.label}”"
    counted_in = "words"
    if contrast.n_pairs > 1:
        caption += ", the pair that is most surely apart"
        counted_in = f"words and for the {contrast.n_pairs} pairs of groups"
    if section.has_own:
        caption += ": on the left without the shift that all words share, on the right with it"
    caption += (
        ". These are the two groups' nearest words. A filled mark passes a test at 5% that allows "
        f"for the number of {counted_in}; the intervals do not. {contrast.why_no_own}"
    )
    section.pictures.append(picture("contrast", plot.contrast(table), caption.strip(), entries))
    if section.is_cut:
        _add_predictions(page, section, [words[0], words[-1]], entries)


def _add_predictions(
    page: PageContext, section: GroupSection, words: list[str], entries: Entries
) -> None:
    """Curves along the section's column, if the formula takes it as a number."""
    layout = page.fit._layout
    names = [
        name
        for name, column in layout.right.covariates.items()
        if column == section.column and name not in layout.covariates.categorical
    ]
    if not names:
        return
    name = names[0]
    values = page.fit.uses.meta[section.column].iloc[layout.units.rows]
    at = values.quantile(np.linspace(0.02, 0.98, 40), interpolation="nearest").unique()
    try:
        total = page.fit.predict({name: list(at)})
        own, _ = own_or_reason(total)
        along = (own or total).similarity(words, conf_level=page.conf_level)
    except ConnoteError as error:
        section.notes.append(f"There is no figure along {name}: {error}")
        return
    less = ", without the shift that all words share" if own else ""
    caption = (
        f"The regression's predictions along {name}, for the first and last word of the figure "
        f"above{less}. The formula sets the shape of these curves."
    )
    section.pictures.append(picture("along", plot.similarity(along), caption, entries))


def _map(uses: Uses, by_group: bool, count: int) -> Picture:
    ax = plot.uses(uses, "group" if by_group else None, n=_MAX_DOTS)
    caption = "Each dot is one use"
    if count > _MAX_DOTS:
        caption += f", a random {_MAX_DOTS:,} of {count:,}"
    if by_group:
        caption += "; a large marker is the mean of a group"
    caption += (
        f". Two of {uses.matrix.shape[1]} dimensions show little: groups that overlap here can "
        "still differ."
    )
    return picture("uses", ax, caption)
