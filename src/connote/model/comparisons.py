"""Two groups at a time: word-by-word contrasts, and distances."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_share, listing
from connote.files.columns import find_column
from connote.model.groups import Groups
from connote.model.levels import find_level, matching_levels
from connote.model.neighbors import Directions, union
from connote.model.spread import of_directions
from connote.model.tables import Columns, Reading
from connote.stats import cosines
from connote.stats.estimates import Estimate
from connote.stats.interval import MISSING, Interval
from connote.stats.spread import mean_distance

ContrastMeasure = Literal["difference", "ratio"]
DistanceMeasure = Literal["cosine", "squared", "pairwise"]
_MAX_PAIRS = 500_000


class _Pairing:
    """Groups laid out by the column that is compared and by the levels of the others (strata)."""

    def __init__(self, groups: Groups, named: Sequence[Any], column: str | None) -> None:
        self._groups, labels = groups, groups.labels
        self.column = _compared_column(labels, named, column)
        self.levels = labels[self.column].drop_duplicates().sort_values().tolist()
        self.named = [find_level(value, self.levels, self.column) for value in named]
        if len(self.levels) < 2 or len(set(self.named)) < len(self.named):
            raise ConnoteError(
                f"Two different groups are needed; {self.column} has {listing(self.levels)}."
            )
        others = labels.drop(columns=self.column)
        keys = [tuple(row) for row in others.to_numpy(object)]
        first = {key: row for row, key in reversed(list(enumerate(keys)))}
        self._keys = list(dict.fromkeys(keys))
        self.strata = others.iloc[[first[key] for key in self._keys]]
        self._group = dict(zip(zip(keys, labels[self.column], strict=True), itertools.count()))

    def places(self, stratum: int, pair: Sequence[Any]) -> list[int | None]:
        return [self._group.get((self._keys[stratum], level)) for level in pair]

    def counts(self, places: Sequence[int | None]) -> Columns:
        sizes = (0 if group is None else len(self._groups.members[group]) for group in places)
        return dict(zip(("n_uses_a", "n_uses_b"), sizes, strict=True))


def check_estimated(
    groups: Groups, values: np.ndarray, places: Iterable[int | None], debias: bool
) -> None:
    """Report gaps among the groups that were compared, and refuse if no value came of it."""
    groups.report_gaps(sorted({place for place in places if place is not None}), debias)
    if np.isnan(values).all():
        raise ConnoteError(
            f"No pair of groups can be compared ({groups.clustering}): each side needs "
            "uses from two or more clusters, and groups() shows what each has. Merge groups or "
            "cluster at a finer level."
        )


def contrast(
    groups: Groups,
    named: tuple[Any, Any],
    column: str | None,
    chosen: Sequence[Directions],
    measure: ContrastMeasure,
    debias: bool,
    conf_level: float,
) -> Reading:
    check_choice("measure", measure, ContrastMeasure)
    check_share("conf_level", conf_level)
    pairing, blocks = _Pairing(groups, named, column), []
    pairs = [pairing.places(stratum, pairing.named) for stratum in range(len(pairing.strata))]
    nothing: Directions = [], chosen[0][1][:0]
    for places in pairs:
        words, matrix = union([nothing if group is None else chosen[group] for group in places])
        estimates = groups.present(places)
        if len(estimates) == 2:
            block = _contrast_columns(estimates, (words, matrix), measure, debias, conf_level)
        else:
            absent = dict.fromkeys(("p_value", "p_adjusted", "cosine_a", "cosine_b"), np.nan)
            block = {"word": words or [None], **MISSING._asdict(), **absent}
        blocks.append(block | pairing.counts(places))
    n_tests = sum(np.count_nonzero(~np.isnan(block["p_value"])) for block in blocks)
    for block in blocks:
        block["p_adjusted"] = np.minimum(block["p_value"] * n_tests, 1)
    gaps = np.hstack([block["cosine_a"] - block["cosine_b"] for block in blocks])
    check_estimated(groups, gaps, itertools.chain(*pairs), debias)
    return Reading(pairing.strata, blocks, measure, sides=(pairing.named[0], pairing.named[1]))


def distances(
    groups: Groups,
    named: tuple[Any, Any],
    column: str | None,
    measure: DistanceMeasure,
    debias: bool,
    conf_level: float,
) -> Reading:
    check_choice("measure", measure, DistanceMeasure)
    check_share("conf_level", conf_level)
    pairing = _Pairing(groups, [value for value in named if value is not None], column)
    levels, strata = pairing.levels, range(len(pairing.strata))
    if len(pairing.named) == 2:
        pairs = [tuple(pairing.named)]
    elif pairing.named:
        pairs = [(pairing.named[0], level) for level in levels if level != pairing.named[0]]
    elif len(strata) * len(levels) ** 2 > 2 * _MAX_PAIRS:
        raise ConnoteError(
            f"{len(levels):,} levels of {pairing.column} make more than {_MAX_PAIRS:,} pairs. "
            "Name one level to measure from, as in distances(a)."
        )
    else:
        pairs = list(itertools.combinations(levels, 2))

    blocks, used, groups = [], [], measurable(groups, measure)
    for stratum, pair in itertools.product(strata, pairs):
        places = pairing.places(stratum, pair)
        interval = distance(groups.present(places), measure, debias, conf_level)
        blocks.append({"a": pair[0], "b": pair[1], **interval._asdict(), **pairing.counts(places)})
        used += places
    check_estimated(groups, np.array([block["estimate"] for block in blocks]), used, debias)
    return Reading(pairing.strata.iloc[np.repeat(strata, len(pairs))], blocks, measure)


def _compared_column(labels: pd.DataFrame, named: Sequence[Any], column: str | None) -> str:
    if labels.shape[1] == 0:
        raise ConnoteError('A comparison needs groups. Name a column, as in uses.by("party").')
    if column is not None:
        return find_column(column, labels.columns)
    levels = {name: labels[name].drop_duplicates().tolist() for name in labels}
    held = {
        name: sum(bool(matching_levels(value, own)) for value in named)
        for name, own in levels.items()
    }
    best = [name for name, count in held.items() if count == max(held.values())]
    if len(best) > 1 and named and not held[best[0]]:
        real = "; ".join(f"{name} has {listing(own)}" for name, own in levels.items())
        raise ConnoteError(f"There are no groups {listing(named)}: {real}.")
    if len(best) > 1:
        raise ConnoteError(f"Any of {listing(best)} could be compared. Say which with column=.")
    return best[0]


def _contrast_columns(
    estimates: Sequence[Estimate],
    directions: Directions,
    measure: ContrastMeasure,
    debias: bool,
    conf_level: float,
) -> Columns:
    first, second = (cosines.cosines(estimate, directions[1], debias) for estimate in estimates)
    difference = cosines.difference(first, second)
    if measure == "ratio":
        interval = cosines.ratio(first, second, conf_level)
    else:
        interval = cosines.clipped(difference.interval(conf_level), -2, 2)
    columns: Columns = {
        "word": np.array(directions[0], object),
        **interval._asdict(),
        "p_value": difference.p_value(),
        "p_adjusted": np.full(len(directions[0]), np.nan),
        "cosine_a": first.full.clip(-1, 1),
        "cosine_b": second.full.clip(-1, 1),
    }
    order = np.argsort(-columns["estimate"], kind="stable")
    return {name: values[order] for name, values in columns.items()}


def measurable(groups: Groups, measure: DistanceMeasure) -> Groups:
    """The groups whose estimates `distance` needs for this measure."""
    return of_directions(groups) if measure == "pairwise" else groups


def distance(
    estimates: Sequence[Estimate], measure: DistanceMeasure, debias: bool, conf_level: float
) -> Interval:
    """Between two estimates; missing if there are fewer."""
    if len(estimates) < 2:
        return MISSING
    first, second = estimates
    if measure == "squared" and debias:
        return cosines.squared_distance(first, second, conf_level)
    if measure == "squared":
        return cosines.plain_squared_distance(first, second).interval(conf_level)
    # Like a debiased norm, these can fall below zero; clipping there would bias a series upward.
    between = mean_distance if measure == "pairwise" else cosines.cosine_distance
    interval = between(first, second, debias).interval(conf_level)
    # Without an interval, a length that noise all but cancels has made it arbitrarily large.
    return MISSING if debias and np.isnan(interval.std_error) else interval
