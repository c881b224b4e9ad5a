"""Grouped sums of matrix rows, in float64 and without copying the matrix."""

from collections.abc import Sequence

import numpy as np

from connote.runtime.jit import kernel


def group_sums(
    weights: np.ndarray, matrix: np.ndarray, groups: np.ndarray, n_groups: int
) -> np.ndarray:
    """`sums[g]` is the sum over the rows i of group g of `weights[i] * matrix[i]`."""
    sums = np.zeros((n_groups, matrix.shape[1]))
    add_to_groups(np.ascontiguousarray(weights), np.ascontiguousarray(matrix), groups, sums)
    return sums


@kernel(fastmath={"contract"})
def add_to_groups(
    weights: np.ndarray, matrix: np.ndarray, groups: np.ndarray, sums: np.ndarray
) -> None:
    for i in range(len(matrix)):
        weight, group = weights[i], groups[i]
        if weight != 0:
            for d in range(matrix.shape[1]):
                sums[group, d] += weight * matrix[i, d]


def side_by_side(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Joined along the last axis. One alone is not copied."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays, axis=-1)


def row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)


def row_cosines(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(row_dots(left, left) * row_dots(right, right))
    return row_dots(left, right) / np.where(lengths > 0, lengths, 1)
