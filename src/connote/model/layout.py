"""The one path from the rows of a table, uses or documents, to units and their design."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from connote.model.clusters import Clustering, level_codes
from connote.model.formula import Covariates, RightSide
from connote.model.timing import with_time
from connote.model.use_table import complete_rows
from connote.stats.design import Design
from connote.stats.least_squares import LeastSquares, Vcov
from connote.stats.units import Outcomes, Units, Weighting, combined_codes, is_constant_within

# Up to this many units times levels squared, dummies for a fixed effect cost little.
_MAX_DUMMY_WORK = 20_000_000


@dataclass(frozen=True)
class UnitTable:
    """What a fit needs to know of each unit, as arrays. Units are in order of cluster.

    Attributes:
        periods: The second cluster, if there is one.
        wholes: With `periods`, the unit that each was split from. Weights go by those.
    """

    clusters: np.ndarray
    covariates: np.ndarray | None = None
    effects: Sequence[np.ndarray] = ()
    periods: np.ndarray | None = None
    wholes: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        units: Units,
        clustering: Clustering,
        codes: Mapping[str, np.ndarray],
        covariates: np.ndarray | None = None,
        effects: Sequence[Sequence[str]] = (),
    ) -> "UnitTable":
        """`codes` holds every row's level in each column that sets units apart."""
        own = {column: levels[units.first] for column, levels in codes.items()}
        absorbed = [_numbered([own[column] for column in effect]) for effect in effects]
        if clustering.crossing is None:
            return cls(units.clusters, covariates, absorbed)
        periods = clustering.crossing.codes[units.first]
        wholes = _numbered([units.clusters, *own.values()])
        return cls(units.clusters, covariates, absorbed, periods, wholes)

    def take(self, units: np.ndarray) -> "UnitTable":
        covariates, periods, wholes = (
            None if values is None else values[units]
            for values in (self.covariates, self.periods, self.wholes)
        )
        effects = [effect[units] for effect in self.effects]
        return UnitTable(self.clusters[units], covariates, effects, periods, wholes)

    def design(self, weights: np.ndarray, absorb_crossed: bool = False) -> Design:
        return Design(
            self.clusters, weights, self.covariates, self.effects, absorb_crossed=absorb_crossed
        )

    def solve(
        self,
        outcomes: Outcomes,
        weighting: Weighting,
        vcov: Vcov = "CR2",
        *,
        sizes: np.ndarray | None = None,
        cluster_sizes: np.ndarray | None = None,
        is_one_of_many: bool = False,
    ) -> LeastSquares:
        """Fit the units' mean vectors.

        Args:
            sizes: Each unit's uses, if the outcomes are already means.
            cluster_sizes: Every cluster's uses, if some lie outside these units.
            is_one_of_many: Absorb a fixed effect that cuts across clusters, however few its levels.
        """
        sizes = outcomes.sizes if sizes is None else sizes
        weights = self._weights(sizes, weighting, cluster_sizes)
        counts = sizes if vcov == "CR1" else None
        levels = max((int(effect.max()) for effect in self.effects), default=0)
        # Errors of a single score are set beside those of other programs, so they are exact.
        is_costly = len(sizes) * levels**2 > _MAX_DUMMY_WORK and outcomes.matrix.shape[1] > 1
        design = self.design(weights, absorb_crossed=is_one_of_many or is_costly)
        fit = LeastSquares(design, outcomes, self.periods, counts)
        if fit.rows.is_rough:
            return LeastSquares(self.design(weights), outcomes, self.periods, counts)
        return fit

    def _weights(
        self, sizes: np.ndarray, weighting: Weighting, cluster_sizes: np.ndarray | None
    ) -> np.ndarray:
        if weighting == "use":
            return sizes
        if weighting == "cluster":
            totals = np.bincount(self.clusters, sizes) if cluster_sizes is None else cluster_sizes
            return sizes / totals[self.clusters]
        if self.wholes is None:
            return np.ones(len(sizes))
        return sizes / np.bincount(self.wholes, sizes)[self.wholes]


def _numbered(columns: list[np.ndarray]) -> np.ndarray:
    if len(columns) == 1:
        return columns[0]
    return np.unique(combined_codes(columns), return_inverse=True)[1]


class Layout:
    """Rows gathered into units under a formula.

    Attributes:
        units: The rows that have a cluster and every covariate.
        dropped: How many others there are, by reason.
        absorbed_terms: Main effects that were left out, as a fixed effect holds all of them.
    """

    def __init__(
        self,
        meta: pd.DataFrame,
        right: RightSide,
        clustering: Clustering,
        time: str | None,
        noun: str = "use",
    ) -> None:
        codes = {column: level_codes(meta[column])[0] for column in right.columns}
        rows, self.dropped = complete_rows(
            {str(clustering.column): clustering.codes, **codes}, noun
        )
        of_covariates = {column: codes[column] for column in right.covariates.values()}
        self.right, self.clustering = right, with_time(clustering, meta, time, of_covariates)
        self.units = Units(rows, *self.clustering.unit_codes, *codes.values())
        self.covariates = Covariates(right, meta[list(codes)].iloc[self.units.first])
        self.absorbed_terms = self._absorbed_terms(codes)
        self.covariates.leave_out(self.absorbed_terms)
        self.table = UnitTable.of(
            self.units, self.clustering, codes, self.covariates.matrix, right.effects
        )

    @property
    def n_units(self) -> int:
        wholes = self.table.wholes
        return len(self.units) if wholes is None else int(np.count_nonzero(np.bincount(wholes)))

    @property
    def n_periods(self) -> int:
        periods = self.table.periods
        return 0 if periods is None else int(np.count_nonzero(np.bincount(periods)))

    def varies_by_time(self, term: str) -> bool:
        return not self.clustering.timed.isdisjoint(self.covariates.term_columns[term])

    def is_two_way(self, term: str) -> bool:
        """A term with a coefficient for each period is not: there is one of each to learn from."""
        columns = self.covariates.term_columns[term]
        has_every_period = len(self.covariates.terms[term]) + 1 >= self.n_periods
        if self.varies_by_time(term) and has_every_period:
            return False
        return self.clustering.is_two_way(columns)

    def _absorbed_terms(self, codes: Mapping[str, np.ndarray]) -> list[str]:
        """Terms that are part of an interaction, and constant within the levels of an effect."""
        variables = {
            term: {variable.code for variable in own} for term, own in self.right.terms.items()
        }
        inner = [term for term in variables if any(variables[term] < v for v in variables.values())]
        effects = [
            _numbered([codes[column][self.units.first] for column in effect])
            for effect in (self.right.effects if inner else [])
        ]
        matrix, terms = self.covariates.matrix, self.covariates.terms
        return [
            term
            for term in inner
            if any(is_constant_within(matrix[:, terms[term]], effect) for effect in effects)
        ]
