"""The page's section on groups: their words, their contrast, and their single uses."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.model.clusters import level_codes
from connote.model.groups import Gap
from connote.model.meanings import Meanings
from connote.model.printing import counted
from connote.model.uses import Uses
from connote.report import plot
from connote.report.page.parts import Card, Entries, PageContext, Picture, picture
from connote.report.page.passages import LabelledUses
from connote.report.plot.inputs import is_continuous
from connote.report.wording import level_text

_MAX_GROUPS = 24
_MAX_MAPPED_GROUPS = 12
_MAX_DOTS = 1_500
_MIN_NUMBERS_TO_CUT = 7


@dataclass
class GroupSection:
    """`labels` holds each use's group, or is missing if that is not shown."""

    column: str
    labels: pd.Series
    is_cut: bool
    notes: list[str]
    cards: list[Card] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    map: Picture | None = None


def group_section(page: PageContext, column: str) -> GroupSection:
    section = _labelled(page.fit.uses.meta[column])
    uses = page.uses(group=section.labels)
    meanings = uses.by("group", weights=page.fit._inference.weights)
    titles = list(meanings.labels["group"])
    section.cards = page.cards(meanings, titles, titles)
    section.notes += page.added_uses(meanings)
    if pair := _pair(meanings, section.is_cut):
        _add_contrast(page, section, meanings, pair)
    if uses.matrix.shape[1] > 1 and section.labels.count() > 2:
        section.map = _map(uses, len(titles) <= _MAX_MAPPED_GROUPS, int(section.labels.count()))
    return section


def _labelled(values: pd.Series) -> GroupSection:
    """Levels as they are; a number or date with many values is cut into thirds."""
    name, notes = str(values.name), []
    codes, levels = level_codes(values)
    if not len(levels):
        raise ConnoteError(f"The column {name!r} is empty for these uses, so it makes no groups.")
    is_cut = is_continuous(values, least=_MIN_NUMBERS_TO_CUT)
    if is_cut:
        codes, titles = _thirds(codes, levels)
        notes.append(f"Here {name} is cut into stretches with about equally many uses.")
    else:
        titles = [level_text(level) for level in levels]
    if is_cut or pd.api.types.is_numeric_dtype(values):
        titles = [f"{name} {title}" for title in titles]
    if lost := int(np.sum(codes < 0)):
        notes.append(f"Left out: {counted(lost, 'use')} with no {name}.")
    if len(titles) > _MAX_GROUPS:
        largest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:_MAX_GROUPS]
        codes = np.where(np.isin(codes, largest), codes, -1)
        notes.append(f"Of {len(titles):,} groups, the {_MAX_GROUPS} with the most uses are shown.")
    earlier = pd.Series(titles).groupby(titles).cumcount()  # levels can differ only in spacing
    titles = [
        f"{title} ({n + 1})" if n else title for title, n in zip(titles, earlier, strict=True)
    ]
    labels = pd.Categorical.from_codes(codes, titles).remove_unused_categories()
    return GroupSection(name, pd.Series(labels), is_cut, notes)


def _thirds(codes: np.ndarray, levels: pd.Index) -> tuple[np.ndarray, list[str]]:
    """Each use's stretch of levels, and the stretches' names. A level is never divided."""
    counts = np.bincount(codes[codes >= 0])
    middles = counts.cumsum() - counts / 2
    _, third = np.unique((3 * middles / counts.sum()).astype(int), return_inverse=True)
    titles = []
    for each in range(third.max() + 1):
        first, last = map(level_text, levels[third == each][[0, -1]])
        titles.append(first if first == last else f"{first} to {last}")
    return np.where(codes < 0, -1, third[codes]), titles


def _pair(meanings: Meanings, is_cut: bool) -> tuple[int, int] | None:
    """The two ends of a scale, or else the two groups that are most surely apart."""
    usable = [place for place, gap in enumerate(meanings._groups.gaps) if gap is Gap.NONE]
    if len(usable) < 2:
        return None
    if is_cut or len(usable) == 2:
        return usable[-1], usable[0]
    places = {meanings.labels["group"][place]: place for place in usable}
    pairs = meanings.distances(measure="squared")
    pairs = pairs[pairs["a"].isin(list(places)) & pairs["b"].isin(list(places))]
    best = pairs.loc[pairs["conf_low"].idxmax()]
    return places[best["b"]], places[best["a"]]


def _add_contrast(
    page: PageContext, section: GroupSection, meanings: Meanings, pair: tuple[int, int]
) -> None:
    a, b = (LabelledUses(meanings.labels["group"][g], meanings._groups.members[g]) for g in pair)
    table = page.contrast(meanings, a.label, b.label, page.n)
    words = list(table["word"])
    entries = page.passages.link(words, a, b)
    caption = f"How much nearer each word lies to {a.label} than to {b.label}"
    if len(meanings) > 2 and not section.is_cut:
        caption += ", the pair that is most surely apart"
    caption += (
        ". These are the two groups' own nearest words, picked from the same texts, so some will "
        "lean one way by chance; the intervals do not allow for that."
    )
    section.pictures.append(picture("contrast", plot.contrast(table), caption, entries))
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
        along = page.fit.predict({name: list(at)}).similarity(words, conf_level=page.conf_level)
    except ConnoteError as error:
        section.notes.append(f"There is no figure along {name}: {error}")
        return
    caption = (
        f"The regression's predictions along {name}, for the first and last word of the "
        "figure above. The formula sets the shape of these curves."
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
