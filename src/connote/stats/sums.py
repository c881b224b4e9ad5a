"""Grouped sums of matrix rows, in float64 and without copying the matrix."""

import numpy as np

from connote.runtime.jit import kernel


def weighted_sums(
    weights: np.ndarray, matrix: np.ndarray, groups: np.ndarray, n_groups: int
) -> np.ndarray:
    """`sums[g, j]` is the sum over the rows i of group g of `weights[i, j] * matrix[i]`."""
    sums = np.zeros((n_groups, weights.shape[1], matrix.shape[1]))
    _add_weighted(np.ascontiguousarray(weights), np.ascontiguousarray(matrix), groups, sums)
    return sums


def group_sums(
    weights: np.ndarray, matrix: np.ndarray, groups: np.ndarray, n_groups: int
) -> np.ndarray:
    """`sums[g]` is the sum over the rows i of group g of `weights[i] * matrix[i]`."""
    return weighted_sums(weights[:, None], matrix, groups, n_groups)[:, 0]


def run_means(
    matrix: np.ndarray, rows: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> np.ndarray:
    """The mean of `matrix[rows[start:stop]]` for each start and stop."""
    means = np.zeros((len(starts), matrix.shape[1]))
    _add_runs(matrix, rows, starts, stops, means)
    means /= (stops - starts)[:, None]
    return means


def row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)


def row_cosines(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(row_dots(left, left) * row_dots(right, right))
    return row_dots(left, right) / np.where(lengths > 0, lengths, 1)


@kernel(fastmath={"contract"})
def _add_weighted(
    weights: np.ndarray, matrix: np.ndarray, groups: np.ndarray, sums: np.ndarray
) -> None:
    for i in range(len(matrix)):
        row = matrix[i]
        for j in range(weights.shape[1]):
            weight, total = weights[i, j], sums[groups[i], j]
            if weight != 0:
                for d in range(len(row)):
                    total[d] += weight * row[d]


@kernel()
def _add_runs(
    matrix: np.ndarray, rows: np.ndarray, starts: np.ndarray, stops: np.ndarray, sums: np.ndarray
) -> None:
    for run in range(len(starts)):
        total = sums[run]
        for i in range(starts[run], stops[run]):
            row = matrix[rows[i]]
            for d in range(len(row)):
                total[d] += row[d]
