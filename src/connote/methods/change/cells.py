"""One fit for each line of a trend, with a dummy for each period beside the controls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from connote.model.clusters import Clustering, level_codes
from connote.model.formula import Covariates, RightSide
from connote.model.layout import UnitTable, _numbered
from connote.model.prediction import _LONE_SHARE
from connote.stats.design import Design, check_width
from connote.stats.estimates import Estimate
from connote.stats.sums import group_sums
from connote.stats.units import Outcomes, Units, Weighting


@dataclass(frozen=True)
class Cells:
    """Units, each in one cell: a period of one line. The table holds their controls.

    Attributes:
        cell: Each unit's period times `n_lines`, plus its line.
    """

    table: UnitTable
    cell: np.ndarray
    n_lines: int
    weighting: Weighting

    @classmethod
    def of(
        cls,
        meta: pd.DataFrame,
        cell: np.ndarray,
        n_lines: int,
        clustering: Clustering,
        controls: RightSide | None,
        weighting: Weighting,
    ) -> tuple["Cells", Units]:
        """From rows with a `cell`, or -1. Those that lack a cluster or a control are in no unit."""
        codes = {name: level_codes(meta[name])[0] for name in controls.columns} if controls else {}
        complete = np.all([each >= 0 for each in (cell, clustering.codes, *codes.values())], axis=0)
        units = Units(np.flatnonzero(complete), *clustering.unit_codes, cell, *codes.values())
        covariates = None
        if controls and controls.covariates:
            covariates = Covariates(controls, meta[list(codes)].iloc[units.first]).matrix
        table = UnitTable.of(
            units, clustering, codes, covariates, controls.effects if controls else ()
        )
        # A control splits a cluster's period into several units, but must not add to its weight.
        table = replace(table, wholes=_numbered([units.clusters, cell[units.first]]))
        return cls(table, cell[units.first], n_lines, weighting), units

    def take(self, units: np.ndarray) -> "Cells":
        return replace(self, table=self.table.take(units), cell=self.cell[units])

    def counts(self, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cells that have units, and a row for each: its numbers of clusters and of uses."""
        assert self.table.wholes is not None
        first = np.unique(self.table.wholes, return_index=True)[1]
        cells, n_clusters = np.unique(self.cell[first], return_counts=True)
        return cells, np.column_stack([n_clusters, np.bincount(self.cell, sizes)[cells]])

    def values(self, means: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """A vector for each cell that has units; missing if the controls leave it unknown."""
        cells, place = np.unique(self.cell, return_inverse=True)
        weights = self._weights(sizes)
        if self.table.covariates is None and not self.table.effects:
            totals = np.bincount(place, weights)[:, None]
            return group_sums(weights, means, place, len(cells)) / totals
        values = np.full((len(cells), means.shape[1]), np.nan)
        for line in self._lines(weights):
            design = line.design
            solution = design.basis.T @ (design.root_weights[:, None] * means[line.units])
            values[cells.searchsorted(line.cells)] = design.prediction(line.rows) @ solution
        return values

    def estimates(
        self, means: np.ndarray, sizes: np.ndarray, spans: Sequence[np.ndarray]
    ) -> list[Estimate | None]:
        """For each span of one line's cells, its vector at that line's average of the controls."""
        found: list[Estimate | None] = [None] * len(spans)
        weights, cluster_sizes = self._weights(sizes), np.bincount(self.table.clusters, sizes)
        for line in self._lines(weights):
            outcomes, own_sizes = Outcomes.of_means(means[line.units]), sizes[line.units]
            fit = line.table.solve(
                outcomes, self.weighting, sizes=own_sizes, cluster_sizes=cluster_sizes
            )
            totals = np.bincount(self.cell, weights)[line.cells]
            for number, span in enumerate(spans):
                if (
                    span[0] % self.n_lines == line.number
                    and (own := np.isin(line.cells, span)).any()
                ):
                    contrast = fit.design.prediction(np.average(line.rows[own], 0, totals[own]))
                    found[number] = fit.estimate(contrast, two_way=True, lone_share=_LONE_SHARE)
        return found

    def comparable(self, sizes: np.ndarray) -> np.ndarray:
        """The cells that the controls allow to be compared with the rest of their line."""
        return np.concatenate([line.cells for line in self._lines(self._weights(sizes))])

    def _weights(self, sizes: np.ndarray) -> np.ndarray:
        return self.table._weights(sizes, self.weighting, None)

    def _lines(self, weights: np.ndarray) -> Iterator["_LineDesign"]:
        """A fixed effect may leave a period with no link to the others. It is then left out."""
        lines = self.cell % self.n_lines
        for number in np.unique(lines).tolist():
            line = _LineDesign(self, np.flatnonzero(lines == number), weights)
            largest = np.bincount(self.cell[line.units])[line.cells].argmax()
            if not (is_linked := line.design.is_estimable(line.rows - line.rows[largest])).all():
                kept = np.isin(self.cell, line.cells[is_linked])
                line = _LineDesign(self, np.flatnonzero(kept), weights)
            yield line


class _LineDesign:
    """Attributes: `rows` holds the covariates of each of `cells`, with the controls averaged."""

    def __init__(self, every: Cells, units: np.ndarray, weights: np.ndarray) -> None:
        table, self.units = every.table.take(units), units
        self.cells, place = np.unique(every.cell[units], return_inverse=True)
        self.number = self.cells[0] % every.n_lines
        controls = np.empty((len(units), 0)) if table.covariates is None else table.covariates
        check_width(len(units), len(self.cells) + controls.shape[1])
        dummies, average = np.eye(len(self.cells))[:, 1:], np.average(controls, 0, weights[units])
        self.rows = np.hstack([dummies, np.tile(average, (len(dummies), 1))])
        self.table = replace(table, covariates=np.hstack([dummies[place], controls]))
        self.design: Design = self.table.design(weights[units], absorb_crossed=True)
