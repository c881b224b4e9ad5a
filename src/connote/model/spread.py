"""Groups of uses at length 1, from which distances between single uses are read."""

from dataclasses import replace

import numpy as np

from connote.errors import ConnoteError
from connote.model.groups import Groups
from connote.stats.sums import row_dots


def of_directions(groups: Groups) -> Groups:
    """The same groups and weights, with each use scaled to length 1 before it is averaged."""
    if groups.mean_of is None:
        raise ConnoteError(
            "A prediction has no uses of its own, and nor has a mean that controls adjust, so "
            "they have no pairwise distance or spread. Take plain groups, or the cosine distance."
        )
    matrix, estimates = groups.uses.matrix, []
    scaled = _at_length_1(matrix) if groups.removed is None else matrix
    for group, (rows, estimate) in enumerate(zip(groups.members, groups.estimates, strict=True)):
        if groups.removed is not None:  # groups can share uses, and each lost its own shift
            scaled = np.zeros(matrix.shape, matrix.dtype)
            scaled[rows] = _at_length_1(matrix[rows] - groups.removed[group])
        estimates.append(None if estimate is None else groups.mean_of(scaled, rows))
    return replace(groups, estimates=estimates)


def _at_length_1(matrix: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(row_dots(matrix, matrix))
    return matrix / np.where(lengths > 0, lengths, 1)[:, None]
