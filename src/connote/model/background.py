"""A regression or group means of the language at large: what all words share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from connote.model.clusters import Clustering, level_codes
from connote.model.embedder import Embedder, UnitMeans
from connote.model.formula import as_covariate
from connote.model.language import Language, NoBackgroundError
from connote.model.layout import Layout, UnitTable
from connote.model.use_table import UseTable
from connote.stats.estimates import Estimate
from connote.stats.influence import FittedEstimate
from connote.stats.least_squares import LeastSquares, Vcov
from connote.stats.units import Outcomes, Units, Weighting
from connote.stats.ways import Recoding

# Past this many units, as with a corpus of tweets, a sample of them gives the background.
MAX_UNITS = 100_000
_KEPT_REGRESSIONS = 4
_KEPT_ESTIMATES = 64


@dataclass(frozen=True)
class Background:
    """A regression of each unit's mean over all its words. Other words' fits share its units.

    Attributes:
        unit_of_document: For each document of the corpus, its place in `table`, or -1.
        word_sizes: What has been worked out for reference words, by word.
    """

    unit_of_document: np.ndarray
    table: UnitTable
    clustering: Clustering
    model: LeastSquares
    word_sizes: dict[Any, np.ndarray] = field(default_factory=dict)
    _parts: dict[tuple[bytes, bool], Any] = field(default_factory=dict)

    @classmethod
    def solve(
        cls,
        embedder: Embedder,
        unit_of_document: np.ndarray,
        table: UnitTable,
        clustering: Clustering,
        weights: Weighting,
        vcov: Vcov = "CR2",
    ) -> "Background":
        units, means, sizes = _unit_means(embedder, unit_of_document)
        model = table.take(units).solve(Outcomes.of_means(means), weights, vcov, sizes=sizes)
        return cls(unit_of_document, table, clustering, model)

    def parts(self, combinations: np.ndarray, two_way: bool) -> list[FittedEstimate] | None:
        """An estimate for each row of weights on the coefficients; None if some cannot be had."""
        key = combinations.tobytes(), two_way
        if key in self._parts:
            return self._parts[key]
        parts = self.model.combinations(combinations, two_way)
        if len(self._parts) < _KEPT_ESTIMATES:
            self._parts[key] = parts
        return parts


class Shared(NamedTuple):
    """The background of some estimates from uses.

    Attributes:
        estimates: The background's for each of them, or None where it has no text.
        recode: From the uses' clusters to the background's.
        leak: The share of the background's text that the uses have in their windows.
    """

    estimates: Sequence[Estimate | None]
    recode: Recoding
    leak: float


class Sorting(NamedTuple):
    """How documents fall into the groups that uses were put in.

    Attributes:
        columns: The metadata that decides it.
        cells: Given those columns of the documents, less any that describe single uses, it gives
            each document's cell (-1 for none) and, for each group, the cells that make it up.
    """

    columns: Sequence[str]
    cells: Callable[[pd.DataFrame], tuple[np.ndarray, Sequence[np.ndarray]]]


def regression_background(
    uses: UseTable, layout: Layout, weights: Weighting, vcov: Vcov
) -> tuple[Background, Language]:
    """The same regression of the documents with the uses' levels, and within their ranges."""
    right, clustering = layout.right, layout.clustering
    language = Language.of(uses, right.columns, clustering)
    if not set(right.covariates.values()) & set(language.meta):
        raise NoBackgroundError(_lacking(language, list(right.covariates.values())))
    language = language.where(_within_design(language.meta, layout))

    grain = clustering.crossing and clustering.crossing.grain
    key = (right.text, layout.covariates.encoding, clustering.column, grain, weights, vcov)
    recent = language.embedder.memo.setdefault("regressions", [])
    for other_key, meta, background in recent:
        if other_key == key and meta.equals(language.meta):
            return background, language
    background = _regress(language, layout, weights, vcov)
    recent[:] = [(key, language.meta.copy(), background), *recent][:_KEPT_REGRESSIONS]
    return background, language


def group_background(
    uses: UseTable, sorting: Sorting, clustering: Clustering, weights: Weighting
) -> Shared:
    language = Language.of(uses, sorting.columns, clustering)
    if not language.holds_uses and not set(sorting.columns) <= set(language.meta):
        raise NoBackgroundError(_lacking(language, sorting.columns))
    cell, cells_of_group = sorting.cells(language.meta.filter(sorting.columns))
    own = language.clustering_like(clustering)
    rows = np.flatnonzero((cell >= 0) & (own.codes >= 0))
    if len(rows) == 0:
        raise NoBackgroundError("no document of the background is in the same groups")
    units = Units(rows, *own.unit_codes, cell)
    present, means, sizes = _unit_means(
        language.embedder, language.over_corpus(units.of_rows(len(cell)))
    )
    first, totals = units.first[present], means * sizes[:, None]
    codes = [each[first] for each in own.unit_codes]
    cluster_sizes = np.bincount(codes[0], sizes)
    periods = codes[1] if len(codes) > 1 else None

    def mean(cells: np.ndarray) -> Estimate | None:
        if len(members := np.flatnonzero(np.isin(cell[first], cells))) == 0:
            return None
        pooled = Units(members, *codes)
        table = mean_table(pooled, periods)
        fit = table.solve(pooled.outcomes(totals, sizes), weights, cluster_sizes=cluster_sizes)
        return fit.estimate(fit.design.mean, two_way=True)

    estimates = list(map(mean, cells_of_group))
    return Shared(estimates, clustering.recoding(own), language.leak(len(uses)))


def mean_table(units: Units, periods: np.ndarray | None) -> UnitTable:
    """The design of a plain mean. `periods` holds one for every row that the units draw on."""
    if periods is None:
        return UnitTable(units.clusters)
    return UnitTable(units.clusters, periods=periods[units.first], wholes=units.clusters)


def _unit_means(embedder: Embedder, unit_of_document: np.ndarray) -> UnitMeans:
    n_units = int(unit_of_document.max()) + 1
    if n_units <= MAX_UNITS:
        found = embedder.background(unit_of_document)
    else:
        sample = np.sort(np.random.default_rng(0).choice(n_units, MAX_UNITS, replace=False))
        place = np.full(n_units + 1, -1)  # the last entry serves documents in no unit
        place[sample] = np.arange(MAX_UNITS)
        found = embedder.background(place[unit_of_document])
        found = found._replace(units=sample[found.units])
    if len(found.units) == 0:
        raise NoBackgroundError("no word of the background has a vector")
    return found


def _lacking(language: Language, columns: Sequence[str]) -> str:
    names = " or ".join(name for name in columns if name not in language.meta)
    if language.holds_uses:
        return f"{names} describes single uses, and not the documents around them"
    return f"the background has no column {names}"


def _within_design(meta: pd.DataFrame, layout: Layout) -> np.ndarray:
    """The documents that have every column, and no level or amount beyond those of the uses."""
    covariates, frame = layout.covariates, layout.covariates.frame
    needed = [name for name in meta if name in (*layout.right.columns, layout.clustering.column)]
    kept = meta[needed].notna().all(axis=1).to_numpy(copy=True)
    for name, column in layout.right.covariates.items():
        if column in meta:
            present = meta[column][kept]
            is_label = isinstance(frame[name].dtype, pd.CategoricalDtype)
            values = present if is_label else as_covariate(present)
            is_factor = name in covariates.categorical and not covariates.is_computed(name)
            if pd.api.types.is_numeric_dtype(values) and not (is_label or is_factor):
                kept[kept] = values.between(frame[name].min(), frame[name].max()).to_numpy(bool)
            else:
                kept[kept] = values.isin(frame[name].unique()).to_numpy(bool)
    return kept


def _regress(language: Language, layout: Layout, weights: Weighting, vcov: Vcov) -> Background:
    meta, right, frame = language.meta, layout.right, layout.covariates.frame
    clustering = language.clustering_like(layout.clustering)
    codes = {column: level_codes(meta[column])[0] for column in right.columns if column in meta}
    usable = np.all([each >= 0 for each in (clustering.codes, *codes.values())], axis=0)
    units = Units(np.flatnonzero(usable), *clustering.unit_codes, *codes.values())

    values = pd.DataFrame(index=range(len(units)))
    for name, column in right.covariates.items():
        if column in meta:
            own = as_covariate(meta[column].iloc[units.first]).reset_index(drop=True)
            values[name] = own.astype(object) if own.dtype == "category" else own
        else:  # held still, so that only its own coefficients are lost
            values[name] = frame[name].sort_values().iloc[0]
        if frame[name].dtype == "category":
            values[name] = values[name].astype(frame[name].dtype)
    effects = [effect for effect in right.effects if set(effect) <= set(meta)]
    table = UnitTable.of(units, clustering, codes, layout.covariates.encode(values), effects)
    unit_of_document = language.over_corpus(units.of_rows(len(meta)))
    return Background.solve(language.embedder, unit_of_document, table, clustering, weights, vcov)
