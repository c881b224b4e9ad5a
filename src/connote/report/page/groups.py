"""The page's section on groups: their words, their contrast, and their single uses."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.model.clusters import level_codes
from connote.model.meanings import Meanings
from connote.model.uses import Uses
from connote.report import plot
from connote.report.page.cards import Card, Reader, counted
from connote.report.page.figures import Picture, picture
from connote.report.page.passages import Source
from connote.report.plot.inputs import is_continuous
from connote.report.wording import level_text

_MAX_GROUPS = 24
_MAX_MAPPED_GROUPS = 12
_MAX_DOTS = 1_500
_MIN_NUMBERS_TO_CUT = 7


@dataclass
class Groups:
    """`labels` holds each use's group, or is missing if that is not shown."""

    column: str
    labels: pd.Series
    is_cut: bool
    notes: list[str]
    cards: list[Card] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    map: Picture | None = None


def group_section(reader: Reader, column: str) -> Groups:
    section = _labelled(reader.fit.uses.meta[column])
    uses = reader.uses(group=section.labels)
    meanings = uses.by("group", weights=reader.fit._inference.weights)
    titles = list(meanings.labels["group"])
    section.cards = reader.cards(meanings, titles, titles)
    if len(pair := _pair(meanings, section.is_cut)) == 2:
        _add_contrast(reader, section, meanings, pair)
    if uses.matrix.shape[1] > 1 and section.labels.count() > 2:
        section.map = _map(uses, len(titles) <= _MAX_MAPPED_GROUPS, int(section.labels.count()))
    return section


def _labelled(values: pd.Series) -> Groups:
    """Levels as they are; a number or date with many values is cut into thirds."""
    name, notes = str(values.name), []
    codes, levels = level_codes(values)
    if not len(levels):
        raise ConnoteError(f"The column {name!r} is empty for these uses, so it makes no groups.")
    if is_cut := is_continuous(values, least=_MIN_NUMBERS_TO_CUT):
        counts = np.bincount(codes[codes >= 0])
        third = (3 * (counts.cumsum() - counts / 2) / counts.sum()).astype(int)
        third = np.unique(third, return_inverse=True)[1]
        ends = (levels[third == each][[0, -1]] for each in range(third.max() + 1))
        titles = [f"{name} " + " to ".join(dict.fromkeys(map(level_text, e))) for e in ends]
        codes = np.where(codes < 0, -1, third[codes])
        notes.append(f"Here {name} is cut into stretches with about equally many uses.")
    else:
        named = pd.api.types.is_numeric_dtype(values)
        titles = [f"{name} " * named + level_text(level) for level in levels]
    if lost := int(np.sum(codes < 0)):
        notes.append(f"Left out: {counted(lost, 'use')} with no {name}.")
    if len(titles) > _MAX_GROUPS:
        largest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:_MAX_GROUPS]
        codes = np.where(np.isin(codes, largest), codes, -1)
        notes.append(f"Of {len(titles):,} groups, the {_MAX_GROUPS} with the most uses are shown.")
    repeat = pd.Series(titles).groupby(titles).cumcount()  # levels can differ only in spacing
    titles = [title + f" ({i + 1})" * (i > 0) for title, i in zip(titles, repeat, strict=True)]
    labels = pd.Categorical.from_codes(codes, titles).remove_unused_categories()
    return Groups(name, pd.Series(labels), is_cut, notes)


def _pair(meanings: Meanings, is_cut: bool) -> list[int]:
    """The two ends of a scale, or else the two groups that are most surely apart."""
    usable = meanings.groups().query("note == ''")
    if is_cut or len(usable) <= 2:
        return list(dict.fromkeys([*usable.index[-1:], *usable.index[:1]]))
    pairs = meanings.distances(measure="squared")
    pairs = pairs[pairs["a"].isin(usable["group"]) & pairs["b"].isin(usable["group"])]
    best = pairs.loc[pairs["conf_low"].idxmax()]
    return [list(meanings.labels["group"]).index(best[side]) for side in "ba"]


def _add_contrast(reader: Reader, section: Groups, meanings: Meanings, pair: list[int]) -> None:
    sources = [Source(meanings.labels["group"][g], meanings._groups.members[g]) for g in pair]
    a, b = (source.label for source in sources)
    table = meanings.contrast(a, b, n=reader.n, **reader.options)
    words = list(table["word"])
    entries = dict(zip(words, reader.passages.link(words, *sources), strict=True))
    chosen = ", the pair that is most surely apart" * (len(meanings) > 2 and not section.is_cut)
    caption = (
        f"How much nearer each word lies to {a} than to {b}{chosen}. These are the two groups' "
        "own nearest words, picked from the same texts, so some will lean one way by chance; the "
        "intervals do not allow for that."
    )
    section.pictures.append(picture("contrast", plot.contrast(table), caption, entries))

    fit = reader.fit
    numbers = [
        c
        for n, c in fit._layout.right.covariates.items()
        if n not in fit._layout.covariates.categorical
    ]
    if section.is_cut and section.column in numbers:
        values = fit.uses.meta[section.column].iloc[fit._layout.units.rows]
        at = values.quantile(np.linspace(0.02, 0.98, 40), interpolation="nearest").unique()
        name = next(
            n for n, column in fit._layout.right.covariates.items() if column == section.column
        )
        try:
            along = fit.predict({name: list(at)}).similarity(
                [words[0], words[-1]], conf_level=fit._inference.conf_level
            )
        except ConnoteError as error:
            return section.notes.append(f"There is no figure along {name}: {error}")
        caption = (
            f"The regression's predictions along {name}, for the first and last word of the "
            "figure above. The formula sets the shape of these curves."
        )
        section.pictures.append(picture("along", plot.similarity(along), caption, entries))
    return None


def _map(uses: Uses, by_group: bool, count: int) -> Picture:
    ax = plot.uses(uses, "group" if by_group else None, n=_MAX_DOTS)
    sample = f", a random {_MAX_DOTS:,} of {count:,}" * (count > _MAX_DOTS)
    caption = (
        f"Each dot is one use{sample}{'; a large marker is the mean of a group' * by_group}. Two "
        f"of {uses.matrix.shape[1]} dimensions show little: groups that overlap here can still "
        "differ."
    )
    return picture("uses", ax, caption)
