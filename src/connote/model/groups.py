"""Labelled vectors as estimates, and group means: one fit a group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, partial

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, listing, warn
from connote.files.columns import find_column
from connote.model.background import Shared, Sorting, group_background, mean_table
from connote.model.clusters import Cluster, Clustering, level_codes
from connote.model.language import NoBackgroundError
from connote.model.timing import with_time
from connote.model.use_table import UseTable, complete_rows
from connote.stats.estimates import Estimate, Recoded
from connote.stats.jackknife import squared_length
from connote.stats.own import less_shared
from connote.stats.units import Units, Weighting, combined_codes


class Gap(StrEnum):
    """Why a group has no debiased cosines, or none with an interval."""

    NONE = ""
    NO_USES = "no uses"
    ONE_CLUSTER = "rests on one cluster"
    ALL_NOISE = "no longer than its noise"
    NO_INTERVAL = "too noisy for an interval"


@dataclass(frozen=True)
class Groups:
    """For each row of `labels`: the rows of its own uses, and its estimate if it has one.

    Attributes:
        background: Works out the same estimates for the language at large.
        removed: Once `own` has taken the shared shift away, the vector that each group lost.
        mean_of: Given another matrix for the uses and a group's rows, it takes the same mean.
    """

    uses: UseTable
    labels: pd.DataFrame
    members: Sequence[np.ndarray]
    estimates: Sequence[Estimate | None]
    clustering: Clustering
    background: Callable[[], Shared] | None = None
    removed: np.ndarray | None = None
    mean_of: Callable[[np.ndarray, np.ndarray], Estimate] | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def matrix(self) -> np.ndarray:
        missing = np.full(self.uses.matrix.shape[1], np.nan)
        return np.array([missing if each is None else each.value for each in self.estimates])

    @cached_property
    def counts(self) -> pd.DataFrame:
        clusters = [len(np.unique(self.clustering.codes[rows])) for rows in self.members]
        return pd.DataFrame({"n_uses": map(len, self.members), "n_clusters": clusters})

    @cached_property
    def all_members(self) -> np.ndarray:
        used = np.zeros(len(self.uses), bool)
        for rows in self.members:
            used[rows] = True
        return np.flatnonzero(used)

    @cached_property
    def gaps(self) -> list[Gap]:
        return [_gap(estimate) for estimate in self.estimates]

    def own(self) -> "Groups":
        """The same groups, less the shift that the whole language shares."""
        if self.removed is not None:
            return self
        if self.background is None:
            raise NoBackgroundError("these groups cannot be found among the documents")
        shared = self.background()
        pairs = {
            group: (Recoded(mine, shared.recode), theirs)
            for group, (mine, theirs) in enumerate(
                zip(self.estimates, shared.estimates, strict=True)
            )
            if mine is not None and theirs is not None
        }
        if not pairs:
            raise NoBackgroundError("no document of the background is in the same groups")
        places, (targets, backgrounds) = list(pairs), zip(*pairs.values(), strict=True)
        sizes = np.maximum(self.counts["n_clusters"].to_numpy(float)[places], 1)
        removed = np.zeros_like(self.matrix)
        owns, removed[places] = less_shared(targets, backgrounds, sizes, shared.leak)
        own_of = dict(zip(places, owns, strict=True))
        return replace(self, estimates=list(map(own_of.get, range(len(self)))), removed=removed)

    def present(self, places: Sequence[int | None]) -> list[Estimate]:
        """The estimates of those of these groups that exist and have uses."""
        found = (self.estimates[place] for place in places if place is not None)
        return [estimate for estimate in found if estimate is not None]

    def report_gaps(self, groups: Sequence[int], debias: bool) -> None:
        """Name the groups that have no estimate or interval. If none has an estimate, refuse."""
        harmless = {Gap.NONE} if debias else {Gap.NONE, Gap.ALL_NOISE, Gap.NO_INTERVAL}
        names = [
            f"{', '.join(map(str, self.labels.iloc[group])) or 'all uses'} ({self.gaps[group]})"
            for group in groups
            if self.gaps[group] not in harmless
        ]
        estimated = any(self.gaps[group] in (Gap.NONE, Gap.NO_INTERVAL) for group in groups)
        if debias and not estimated:
            raise ConnoteError(
                f"No group can be estimated ({self.clustering}): {listing(names, 5)}. A group "
                "needs two or more clusters: merge groups or cluster at a finer level. "
                "debias=False gives plain cosines, without intervals."
            )
        if names:
            warn(f"Some values are missing for {listing(names, 5)}; groups() lists them all.")


def group_by(uses: UseTable, names: Sequence[str], cluster: Cluster, weights: Weighting) -> Groups:
    if len(names) == 1 and isinstance(names[0], list | tuple):
        names = names[0]
    columns = list(dict.fromkeys(find_column(name, uses.meta.columns) for name in names))
    clustering = uses._clustering(cluster, columns)
    codes = {column: level_codes(uses.meta[column])[0] for column in columns}
    rows, _ = complete_rows({str(clustering.column): clustering.codes, **codes})
    labels, members = group_members(uses, columns, rows)
    clustering = with_time(clustering, uses.meta, uses._time, codes)
    sorting = Sorting(columns, partial(_labelled_cells, labels))
    return group_means(uses, labels, members, clustering, weights, sorting)


def _labelled_cells(
    labels: pd.DataFrame, meta: pd.DataFrame
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each document's combination of the columns that it has, and each group's."""
    both = pd.concat([labels[meta.columns], meta], ignore_index=True)
    codes = [level_codes(both[column])[0] + 1 for column in meta.columns]
    key = combined_codes([np.zeros(len(both), int), *codes])
    of_groups, of_documents = np.split(key, [len(labels)])
    return np.where(np.isin(of_documents, of_groups), of_documents, -1), list(of_groups[:, None])


def group_means(
    uses: UseTable,
    labels: pd.DataFrame,
    members: Sequence[np.ndarray],
    clustering: Clustering,
    weights: Weighting = "unit",
    sorting: Sorting | None = None,
) -> Groups:
    """One mean for each row of `labels`, from the uses in `members`: empty or overlapping is fine.

    Every member must have a cluster. `own` needs the `sorting`. If the clustering has a crossing,
    each mean is clustered both ways, unless it lies in one period.
    """
    check_choice("weights", weights, Weighting)
    grouped = np.zeros(len(uses), bool)
    grouped[np.concatenate(members)] = True
    cluster_sizes = np.bincount(clustering.codes[grouped])
    mean_of = partial(_mean, clustering, weights, cluster_sizes, uses._n_replicates)
    estimates = [mean_of(uses.matrix, rows) if len(rows) else None for rows in members]
    background = None
    if sorting is not None:
        background = partial(group_background, uses, sorting, clustering, weights)
    return Groups(uses, labels, members, estimates, clustering, background, mean_of=mean_of)


def _mean(
    clustering: Clustering,
    weights: Weighting,
    cluster_sizes: np.ndarray,
    n_replicates: int,
    matrix: np.ndarray,
    rows: np.ndarray,
) -> Estimate:
    units = Units(rows, *clustering.unit_codes)
    table = mean_table(units, None if clustering.crossing is None else clustering.crossing.codes)
    outcomes = units.outcomes(matrix, n_replicates=n_replicates)
    fit = table.solve(outcomes, weights, cluster_sizes=cluster_sizes)
    return fit.estimate(fit.design.mean, two_way=True)


def group_members(
    uses: UseTable, columns: list[str], rows: np.ndarray
) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """Every combination that the corpus has, so that one without the target keeps its row."""
    if not columns:
        return pd.DataFrame(index=range(1)), [rows]
    labels = uses.meta[columns].iloc[rows]
    if uses._origin and uses._origin.is_complete and uses._has_documents_own(columns):
        labels = pd.concat([labels, uses._documents[columns].dropna()])
    key = combined_codes(level_codes(labels[column])[0] + 1 for column in columns)
    _, first, group = np.unique(key, return_index=True, return_inverse=True)
    group = group[: len(rows)]
    ends = np.cumsum(np.bincount(group, minlength=len(first)))
    members = np.split(rows[np.argsort(group, kind="stable")], ends[:-1])
    return labels.iloc[first].reset_index(drop=True), members


def _gap(estimate: Estimate | None) -> Gap:
    if estimate is None:
        return Gap.NO_USES
    if estimate.rests_on_one_cluster:
        return Gap.ONE_CLUSTER
    square = squared_length(estimate, debias=True)
    if not square.full > 0:
        return Gap.ALL_NOISE
    return Gap.NONE if (square.left_out > 0).all() else Gap.NO_INTERVAL
