"""Group means: the regression on group indicators, which falls apart into one fit a group."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from connote.errors import check_choice
from connote.files.columns import find_column
from connote.model.clusters import Cluster, Clustering, level_codes
from connote.model.drops import complete_rows
from connote.model.meanings import Meanings
from connote.stats.design import Design
from connote.stats.least_squares import Estimate, LeastSquares
from connote.stats.units import Units, Weighting, combined_codes, unit_weights

if TYPE_CHECKING:
    from connote.model.uses import Uses


def group_by(uses: Uses, names: Sequence[str], cluster: Cluster, weights: Weighting) -> Meanings:
    if len(names) == 1 and isinstance(names[0], list | tuple):
        names = names[0]
    columns = list(dict.fromkeys(find_column(name, uses.meta.columns) for name in names))
    clustering = uses.clustering(cluster)
    codes = {column: level_codes(uses.meta[column])[0] for column in columns}
    rows, _ = complete_rows({str(clustering.column): clustering.codes, **codes})
    labels, members = group_members(uses, columns, rows)
    return group_means(uses, labels, members, clustering, weights)


def group_means(
    uses: Uses,
    labels: pd.DataFrame,
    members: Sequence[np.ndarray],
    clustering: Clustering,
    weights: Weighting = "unit",
) -> Meanings:
    """One mean for each row of `labels`, from the uses in `members`: empty or overlapping is fine.

    Every member must have a cluster.
    """
    check_choice("weights", weights, Weighting)
    groups = [Units(rows, clustering.codes) if len(rows) else None for rows in members]
    grouped = np.zeros(len(uses), bool)
    grouped[np.concatenate(members)] = True
    cluster_sizes = np.bincount(clustering.codes[grouped])

    def mean(units: Units) -> Estimate:
        weighted = unit_weights(units.sizes, cluster_sizes[units.clusters], weights)
        design = Design(units.clusters, weighted)
        return LeastSquares(design, partial(units.means, uses.matrix)).estimate(design.mean)

    estimates = [None if units is None else mean(units) for units in groups]
    return Meanings(uses, labels, members, estimates, clustering)


def group_members(
    uses: Uses, columns: list[str], rows: np.ndarray
) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """Every combination that the corpus has, so that one without the target keeps its row."""
    if not columns:
        return pd.DataFrame(index=range(1)), [rows]
    labels = uses.meta[columns].iloc[rows]
    if uses.origin and uses.origin.is_complete and from_documents(uses, columns):
        labels = pd.concat([labels, uses.documents[columns].dropna()])
    key = combined_codes(level_codes(labels[column])[0] + 1 for column in columns)
    _, first, group = np.unique(key, return_index=True, return_inverse=True)
    group = group[: len(rows)]
    ends = np.cumsum(np.bincount(group, minlength=len(first)))
    members = np.split(rows[np.argsort(group, kind="stable")], ends[:-1])
    return labels.iloc[first].reset_index(drop=True), members


def from_documents(uses: Uses, columns: list[str]) -> bool:
    """Whether these columns still hold the documents' own values."""
    if uses.origin is None or not set(columns) <= set(uses.documents.columns):
        return False
    document = uses.origin.corpus.documents_at(uses.origin.windows.start)
    own = uses.documents[columns].iloc[document]
    return own.reset_index(drop=True).equals(uses.meta[columns].reset_index(drop=True))
