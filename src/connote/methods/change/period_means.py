"""Each period's vector, for a target and for the language around it."""

import copy
import warnings
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, ConnoteWarning, listing, warn
from connote.methods.change.cells import Cells
from connote.methods.change.panel import Panel
from connote.model.background import Shared, Sorting, _lacking, _unit_means
from connote.model.clusters import Clustering
from connote.model.embedder import UnitMeans
from connote.model.formula import RightSide
from connote.model.groups import Groups, group_means
from connote.model.language import Language, NoBackgroundError
from connote.model.printing import counted
from connote.model.reference import TOO_FEW_SAMPLED
from connote.model.use_table import UseTable
from connote.stats.sums import group_sums
from connote.stats.units import Weighting


class Surroundings(NamedTuple):
    """The documents around a trend's uses, in the same periods and groups.

    Attributes:
        grid: Periods by groups: the documents' cell for each of the trend's.
        unit_of_document: For each document of the corpus, its place in `cells`, or -1.
        means: The units' means over all their words.
    """

    language: Language
    clustering: Clustering
    cells: Cells
    grid: np.ndarray
    unit_of_document: np.ndarray
    means: UnitMeans


class PeriodMeans:
    """Makes a trend's `Groups`, and keeps what its tests share."""

    def __init__(
        self,
        uses: UseTable,
        panel: Panel,
        clustering: Clustering,
        weights: Weighting,
        controls: RightSide | None,
    ) -> None:
        self.uses, self.panel, self.controls = uses, panel, controls
        self._clustering, self._weights = clustering, weights
        self._shifted: dict[bool, UseTable] = {}
        if controls is not None:
            self._keep_comparable()

    def pooled(self, rolling: int) -> Groups:
        """A vector for each period and group, over `rolling` periods centred on it."""
        return self.totals if rolling == 1 else self._groups(rolling, self.controls is not None)

    @cached_property
    def totals(self) -> Groups:
        return self._groups(1, self.controls is not None)

    @cached_property
    def sampled(self) -> Groups:
        """`totals`, on as few uses as the encoder gives a reference word."""
        assert self.uses._origin is not None
        origin, rows = self.uses._origin, self.totals.all_members
        is_kept = np.zeros(len(self.uses), bool)
        is_kept[rows[origin.embedder.sampled(origin.windows.start[rows])]] = True
        if is_kept[rows].all():
            return self.totals
        panel = self.panel.keeping(is_kept)
        try:
            with warnings.catch_warnings(action="ignore", category=ConnoteWarning):
                few = PeriodMeans(self.uses, panel, self._clustering, self._weights, self.controls)
            return few.totals
        except ConnoteError as error:
            raise NoBackgroundError(TOO_FEW_SAMPLED) from error

    @cached_property
    def owns(self) -> Groups:
        return self.totals.own()

    @cached_property
    def surroundings(self) -> Surroundings:
        """Raises `NoBackgroundError` if there are none."""
        controls, panel = self.controls, self.panel
        columns = [*panel.columns, *(controls.columns if controls else ())]
        language = Language.of(self.uses, columns, self._clustering)
        needed = [*(controls.columns if controls else ()), panel.columns[0]]
        if not set(needed if language.holds_uses else columns) <= set(language.meta):
            raise NoBackgroundError(_lacking(language, columns))
        cell, grid = panel.document_cells(language.meta)
        clustering, n_lines = language.clustering_like(self._clustering), int(grid[0].max()) + 1
        if not np.any((cell >= 0) & (clustering.codes >= 0)):
            raise NoBackgroundError("no document of the background is in the same periods")
        try:
            cells, units = Cells.of(
                language.meta, cell, n_lines, clustering, controls, self._weights
            )
        except ConnoteError as error:
            raise NoBackgroundError(f"the controls do not fit its documents ({error})") from error
        unit_of_document = language.over_corpus(units.of_rows(len(cell)))
        means = _unit_means(language.embedder, unit_of_document)
        return Surroundings(language, clustering, cells, grid, unit_of_document, means)

    def shifted_uses(self, own: bool) -> UseTable:
        """The uses, less what the controls and, if `own`, the shared shift add to their period."""
        if not own and self.controls is None:
            return self.uses
        if own not in self._shifted:
            plain = self._groups(1, adjusted=False) if self.controls else self.totals
            offsets = plain.matrix - (self.owns if own else self.totals).matrix
            self._shifted[own] = shifted = copy.copy(self.uses)
            shifted.matrix = self.uses.matrix.copy()
            for rows, offset in zip(plain.members, np.nan_to_num(offsets), strict=True):
                shifted.matrix[rows] -= offset
        return self._shifted[own]

    def _groups(self, rolling: int, adjusted: bool) -> Groups:
        panel, uses, clustering = self.panel, self.uses, self._clustering
        first = np.arange(len(panel.periods)) - rolling // 2
        labels, members = panel.spans(panel.periods.table()[["period"]], first, first + rolling)
        if not adjusted:
            sorting = Sorting(panel.columns, partial(_spans_of_documents, panel, rolling))
            return group_means(uses, labels, members, clustering, self._weights, sorting)
        cells, means, sizes = self._units
        grid = np.arange(len(labels)).reshape(len(panel.periods), -1)
        estimates = cells.estimates(means, sizes, _spans(grid, rolling))
        background = partial(self._adjusted_background, rolling)
        return Groups(uses, labels, members, estimates, clustering, background)

    def _adjusted_background(self, rolling: int) -> Shared:
        around = self.surroundings
        units, means, sizes = around.means
        estimates = around.cells.take(units).estimates(means, sizes, _spans(around.grid, rolling))
        recode = self._clustering.recoding(around.clustering)
        return Shared(estimates, recode, around.language.leak(len(self.uses)))

    def _keep_comparable(self) -> None:
        """Gather the uses into units, and drop those of periods that the controls would absorb."""
        assert self.controls is not None
        uses, panel = self.uses, self.panel
        cell, width = panel.use_cells(), len(panel.groups)
        cells, units = Cells.of(
            uses.meta, cell, width, self._clustering, self.controls, self._weights
        )
        unit = units.of_rows(len(uses)) % (len(units) + 1)  # uses in no unit go after the last
        sums = group_sums(np.ones(len(uses)), uses.matrix, unit, len(units) + 1)[:-1]
        self._units = cells, sums / units.sizes[:, None], units.sizes.astype(float)

        present, kept = np.unique(cells.cell), cells.comparable(units.sizes)
        if len(kept) == len(present):
            return
        if 2 * len(kept) <= len(present):
            raise ConnoteError(
                f"The controls {self.controls.text!r} leave most periods with nothing to compare "
                "them by. Remove any that follow from the time, and any fixed effect whose levels "
                "do not overlap from period to period."
            )
        is_kept = np.isin(cell, kept)
        lost = [
            panel.periods.labels[period]
            for period in np.unique(cell[~is_kept & (cell >= 0)] // width)
        ]
        warn(
            f"Dropped {counted(int(np.sum(~is_kept & (cell >= 0))), 'use')} in {listing(lost, 5)}, "
            "which the controls leave nothing to be compared by."
        )
        self.panel = panel.keeping(is_kept)


def _spans(grid: np.ndarray, rolling: int) -> list[np.ndarray]:
    """The cells that are pooled for each period and group."""
    firsts = np.arange(len(grid)) - rolling // 2
    return [cells for first in firsts for cells in grid[max(first, 0) : first + rolling].T]


def _spans_of_documents(
    panel: Panel, rolling: int, meta: pd.DataFrame
) -> tuple[np.ndarray, list[np.ndarray]]:
    cell, grid = panel.document_cells(meta)
    return cell, _spans(grid, rolling)
