"""The design that all words share, built once from the documents."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.files.columns import plain_name
from connote.model.clusters import Cluster, cluster_uses, default_cluster, level_codes
from connote.model.formula import Covariates, RightSide
from connote.stats.design import Design
from connote.stats.units import Units, combined_codes


@dataclass(frozen=True)
class Layout:
    """Units and their covariates. A word's regression takes the units that use it.

    Attributes:
        unit_of_document: -1 for a document with a missing value.
        tested: The tested term's distinct rows of the design; `level` gives each unit's.
    """

    unit_of_document: np.ndarray
    clusters: np.ndarray
    tested: np.ndarray
    level: np.ndarray
    controls: np.ndarray
    effects: list[np.ndarray]

    @classmethod
    def of(cls, meta: pd.DataFrame, formula: str, term: str | None, cluster: Cluster) -> "Layout":
        if cluster is False:
            raise ConnoteError(
                "A scan needs clusters: with uses treated as independent, nearly every common word "
                'would look significant. Name a column with cluster=, or "doc_id".'
            )
        right = RightSide(formula, meta.columns)
        clusters = cluster_uses(default_cluster(meta) if cluster is None else cluster, meta).codes
        codes = {column: level_codes(meta[column])[0] for column in right.columns}
        complete = np.flatnonzero(np.min([clusters, *codes.values()], axis=0) >= 0)
        if len(complete) == 0:
            raise ConnoteError(f"No document has a cluster and all of {listing(codes)}.")
        if len(complete) < len(meta):
            warn(f"Dropped {len(meta) - len(complete):,} documents with a missing value.")
        units = Units(complete, clusters, *codes.values())
        unit_of_document = np.full(len(meta), -1)
        unit_of_document[units.rows] = np.repeat(np.arange(len(units)), units.sizes)

        covariates = Covariates(right, meta.iloc[units.first])
        effects = [
            combined_codes(codes[column][units.first] for column in effect)
            for effect in right.effects
        ]
        # Collinear or constant covariates are the formula's fault, not each word's.
        Design(
            units.clusters,
            np.ones(len(units)),
            covariates.matrix,
            covariates.names,
            effects=effects,
        )
        columns = _columns_of(term, covariates.terms)
        tested, level = np.unique(covariates.matrix[:, columns], axis=0, return_inverse=True)
        controls = np.delete(covariates.matrix, columns, axis=1)
        return cls(unit_of_document, units.clusters, tested, level.ravel(), controls, effects)

    def design(self, units: np.ndarray) -> Design | None:
        """A design whose coefficients' squared norms add up to the mean squared distance between
        the term's levels, among these units. None if they all have one level."""
        levels = self.tested[np.unique(self.level[units])]
        _, spread, directions = np.linalg.svd(levels - levels.mean(axis=0), full_matrices=False)
        kept = spread > 1e-9 * spread[0]
        if len(levels) < 2:
            return None
        whitening = directions[kept].T / spread[kept] * np.sqrt((len(levels) - 1) / 2)
        return Design(
            self.clusters[units],
            np.ones(len(units)),
            self.tested[self.level[units]] @ whitening,
            ["the term"] * int(kept.sum()),
            controls=self.controls[units],
            effects=[effect[units] for effect in self.effects],
        )


def _columns_of(term: str | None, terms: dict[str, list[int]]) -> list[int]:
    for name, columns in terms.items():
        if term is None or plain_name(name) == plain_name(term):
            return columns
    raise ConnoteError(f"The formula has no term {term!r}. Its terms are {listing(terms)}.")
