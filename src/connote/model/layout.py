"""The one path from the rows of a table, uses or documents, to units and their design."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from connote.model.clusters import Clustering, level_codes
from connote.model.formula import Covariates, RightSide
from connote.model.use_table import complete_rows
from connote.stats.design import Design
from connote.stats.least_squares import LeastSquares, Outcomes, Vcov
from connote.stats.units import Units, Weighting, combined_codes, unit_weights


@dataclass(frozen=True)
class UnitTable:
    """What a fit needs to know of each unit, as arrays. Units are in order of cluster."""

    clusters: np.ndarray
    covariates: np.ndarray | None = None
    names: Sequence[str] = ()
    controls: np.ndarray | None = None
    effects: Sequence[np.ndarray] = field(default_factory=list)

    def design(self, weights: np.ndarray) -> Design:
        return Design(
            self.clusters,
            weights,
            self.covariates,
            self.names,
            controls=self.controls,
            effects=self.effects,
        )

    def solve(
        self,
        outcomes: Outcomes,
        sizes: np.ndarray,
        weighting: Weighting,
        vcov: Vcov = "CR2",
        cluster_sizes: np.ndarray | None = None,
    ) -> LeastSquares:
        """Fit the units' mean vectors, each of `sizes` uses.

        `cluster_sizes` gives every cluster's uses, if some lie outside these units.
        """
        own_sizes = np.bincount(self.clusters, sizes)
        whole = own_sizes if cluster_sizes is None else cluster_sizes
        design = self.design(unit_weights(sizes, whole[self.clusters], weighting))
        return LeastSquares(design, outcomes, own_sizes[own_sizes > 0] if vcov == "CR1" else None)


class Layout:
    """Rows gathered into units under a formula.

    Attributes:
        units: The rows that have a cluster and every covariate.
        dropped: How many others there are, by reason.
    """

    def __init__(
        self, meta: pd.DataFrame, right: RightSide, clustering: Clustering, noun: str = "use"
    ) -> None:
        self.right, self.clustering, self._n_rows = right, clustering, len(meta)
        codes = {column: level_codes(meta[column])[0] for column in right.columns}
        rows, self.dropped = complete_rows(
            {str(clustering.column): clustering.codes, **codes}, noun
        )
        self.units = Units(rows, clustering.codes, *codes.values())
        first = self.units.first
        self.covariates = Covariates(right, meta[list(codes)].iloc[first])
        effects = [
            combined_codes(codes[column][first] for column in effect) for effect in right.effects
        ]
        self.table = UnitTable(
            self.units.clusters, self.covariates.matrix, self.covariates.names, effects=effects
        )

    @property
    def unit_of_row(self) -> np.ndarray:
        """Each row's unit, or -1 if it was dropped."""
        unit = np.full(self._n_rows, -1)
        unit[self.units.rows] = np.repeat(np.arange(len(self.units)), self.units.sizes)
        return unit
