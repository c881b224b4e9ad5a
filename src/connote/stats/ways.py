"""Clustering in two ways at once.

An estimate's noise has a row for each cluster and, if it is clustered by time too, for each period
and each cell of cluster by period. One sorted array of codes tells these rows apart, so that
estimates line up with each other in the same manner whether they have one way or three. The
jackknife adds a row for each replicate encoder, if there are several, after all of those.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from connote.stats.units import run_starts

CLUSTER, PERIOD, CELL, REPLICATE = range(4)
_WAY_BIT, _PERIOD_BITS = 60, 28
_FIRST_CODES = np.arange(4) << _WAY_BIT

Sums = Sequence[Any] | np.ndarray  # a number or an array for each way


def period_codes(periods: np.ndarray) -> np.ndarray:
    return periods.astype(np.int64) + _FIRST_CODES[PERIOD]


def cell_codes(clusters: np.ndarray, periods: np.ndarray) -> np.ndarray:
    return (clusters.astype(np.int64) << _PERIOD_BITS) + periods + _FIRST_CODES[CELL]


def replicate_codes(n_replicates: int) -> np.ndarray:
    return np.arange(n_replicates) + _FIRST_CODES[REPLICATE]


def replicate_rows(codes: np.ndarray) -> slice:
    return slice(int(codes.searchsorted(_FIRST_CODES[REPLICATE])), len(codes))


def union(sorted_codes: Sequence[np.ndarray]) -> np.ndarray:
    merged = np.sort(np.concatenate(sorted_codes), kind="stable")  # which merges sorted runs
    return merged[run_starts(merged)]


def way_rows(codes: np.ndarray) -> list[slice]:
    """The rows of the clusters and, if there are any, of the periods and of the cells."""
    if codes[-1] < _FIRST_CODES[PERIOD]:
        return [slice(0, len(codes))]
    edges = codes.searchsorted(_FIRST_CODES).tolist()
    rows = [slice(edges[way], edges[way + 1]) for way in (CLUSTER, PERIOD, CELL)]
    return rows if edges[PERIOD] < edges[REPLICATE] else rows[:1]


def way_sums(values: np.ndarray, codes: np.ndarray) -> list[np.ndarray]:
    return [values[rows].sum(axis=0) for rows in way_rows(codes)]


def net(sums: Sums) -> np.ndarray:
    """V_cluster + V_period - V_cell, since the first two both count what lies within a cell."""
    return sums[CLUSTER] if len(sums) == 1 else sums[CLUSTER] + sums[PERIOD] - sums[CELL]


def unbiased_variance(sums: Sums) -> np.ndarray:
    """The net, unless it is not positive."""
    if len(sums) == 1:
        return sums[CLUSTER]
    return np.where(net(sums) > 0, net(sums), cautious_variance(sums))


def cautious_variance(sums: Sums) -> np.ndarray:
    """For tests and intervals: a second way of clustering never makes a result look surer."""
    return reduce(np.maximum, sums[:CELL], net(sums))


def noisier(sums: Sums) -> int:
    return PERIOD if len(sums) > 1 and sums[PERIOD] > sums[CLUSTER] else CLUSTER


def effective_count(variances: np.ndarray, codes: np.ndarray) -> float:
    """The clusters or the periods, whichever are fewer. Those of unequal influence count less."""
    parts = (variances[rows] for rows in way_rows(codes)[:CELL])
    return min(part.sum() ** 2 / (part @ part) for part in parts)


class Recoding(NamedTuple):
    """For each cluster and each period of one table, its number in another."""

    clusters: np.ndarray
    periods: np.ndarray | None = None

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        rows = way_rows(codes)
        if len(rows) == 1 or self.periods is None:
            return self.clusters[codes]
        periods, cells = (codes[rows[way]] - _FIRST_CODES[way] for way in (PERIOD, CELL))
        cell_clusters, cell_periods = np.divmod(cells, 1 << _PERIOD_BITS)
        return np.concatenate(
            [
                self.clusters[codes[rows[CLUSTER]]],
                period_codes(self.periods[periods]),
                cell_codes(self.clusters[cell_clusters], self.periods[cell_periods]),
            ]
        )
