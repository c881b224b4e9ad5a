"""Turning each cluster's units onto the singular vectors of its part of the design.

That leaves the cluster at most one row a column, and makes its block of the hat matrix diagonal.
"""

import numpy as np

from connote.runtime.jit import kernel
from connote.stats.units import Outcomes, run_starts

# Up to this size, Jacobi's method takes less time than a call to LAPACK does to start.
_MAX_JACOBI = 6
_NEGLIGIBLE = 1e-13


class Rotation:
    """Each cluster's new rows, as orthonormal combinations of its units.

    Attributes:
        codes: The clusters' codes, sorted.
        cluster: Each new row's cluster, as a place in `codes`.
    """

    def __init__(self, basis: np.ndarray, clusters: np.ndarray) -> None:
        self._order = np.argsort(clusters, kind="stable")
        self._edges = np.append(run_starts(clusters[self._order]), len(clusters))
        self.codes = clusters[self._order[self._edges[:-1]]]

        sizes = np.minimum(np.diff(self._edges), basis.shape[1])
        places = np.concatenate([[0], np.cumsum(sizes**2)])
        # Each cluster's Gram matrix, of its units or its columns, gives way to its eigenvectors.
        squares, values = np.zeros(places[-1]), np.zeros((len(sizes), sizes.max()))
        _decompose_small(basis, self._order, self._edges, places, squares, values)
        for size in np.unique(sizes[sizes > _MAX_JACOBI]).tolist():
            own = np.flatnonzero(sizes == size)
            cells = places[own, None] + np.arange(size**2)
            values[own, :size], vectors = np.linalg.eigh(squares[cells].reshape(-1, size, size))
            squares[cells] = vectors.reshape(len(own), -1)

        self._weights, ranks = np.zeros((len(basis), sizes.max())), np.zeros(len(sizes), np.int64)
        _left_vectors(
            basis, self._order, self._edges, places, squares, values, self._weights, ranks
        )
        self._row_edges = np.concatenate([[0], np.cumsum(ranks)])
        self.cluster = np.repeat(np.arange(len(ranks)), ranks)

    def apply(
        self,
        outcomes: Outcomes,
        scales: np.ndarray,
        levels: np.ndarray | None = None,
        offsets: np.ndarray | None = None,
    ) -> np.ndarray:
        """The new rows of `scales * (outcomes - offsets[levels])`."""
        rotated = np.zeros((len(self.cluster), outcomes.matrix.shape[1]))
        if levels is None or offsets is None:
            levels, offsets = self._order[:0], rotated[:0]
        matrix = outcomes.matrix.view()
        matrix.flags.writeable = False  # or numba compiles once more for a writable one
        layout = self._order, self._edges, self._row_edges, self._weights
        units = outcomes.rows, outcomes.edges, outcomes.sizes
        _rotate(matrix, *units, scales, levels, offsets, *layout, rotated)
        return rotated

    def leverage_of_effect(self, levels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each new row's leverage in a fit of these levels' means alone."""
        shares = np.sqrt(weights / np.bincount(levels, weights)[levels])
        leverage = np.zeros(len(self.cluster))
        layout = self._order, self._edges, self._row_edges, self._weights
        _add_level_squares(levels, shares, *layout, leverage)
        return leverage


def level_means(outcomes: Outcomes, weights: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Each level's weighted mean outcome: its one new row, were the design only an intercept."""
    roots = np.sqrt(weights)
    rotation = Rotation(roots[:, None], levels)
    totals = rotation.apply(Outcomes.of_means(roots[:, None]), np.ones(len(roots)))
    return rotation.apply(outcomes, roots) / totals


@kernel(fastmath={"contract", "reassoc"})
def _decompose_small(
    basis: np.ndarray,
    order: np.ndarray,
    edges: np.ndarray,
    places: np.ndarray,
    squares: np.ndarray,
    values: np.ndarray,
) -> None:
    """Fill `squares` with the Gram matrices, and replace the small ones by their eigenvectors."""
    width, work = basis.shape[1], np.empty((_MAX_JACOBI, _MAX_JACOBI))
    for g in range(len(edges) - 1):
        first, count = edges[g], edges[g + 1] - edges[g]
        size = min(count, width)
        gram = squares[places[g] : places[g + 1]].reshape(size, size)
        for i in range(count):
            row = basis[order[first + i]]
            if count > width:
                for j in range(width):
                    for k in range(width):
                        gram[j, k] += row[j] * row[k]
            else:
                for j in range(i + 1):
                    other, product = basis[order[first + j]], 0.0
                    for k in range(width):
                        product += row[k] * other[k]
                    gram[i, j] = gram[j, i] = product
        if size <= _MAX_JACOBI:
            _jacobi(gram, work, values[g])


@kernel()
def _jacobi(vectors: np.ndarray, work: np.ndarray, values: np.ndarray) -> None:
    """Replace a symmetric matrix by its eigenvectors, as columns, and fill in its eigenvalues."""
    size, trace = len(vectors), 0.0
    for i in range(size):
        trace += vectors[i, i]
        for j in range(size):
            work[i, j], vectors[i, j] = vectors[i, j], i == j
    is_diagonal = False
    while not is_diagonal:
        is_diagonal = True
        for i in range(size):
            for j in range(i):
                if not abs(work[i, j]) > 1e-15 * trace:
                    continue
                is_diagonal = False
                ratio = (work[j, j] - work[i, i]) / (2 * work[i, j])
                tangent = np.copysign(1, ratio) / (abs(ratio) + np.sqrt(1 + ratio * ratio))
                cosine = 1 / np.sqrt(1 + tangent * tangent)
                sine = tangent * cosine
                for k in range(size):
                    a, b = work[k, i], work[k, j]
                    work[k, i], work[k, j] = cosine * a - sine * b, sine * a + cosine * b
                    a, b = vectors[k, i], vectors[k, j]
                    vectors[k, i], vectors[k, j] = cosine * a - sine * b, sine * a + cosine * b
                for k in range(size):
                    a, b = work[i, k], work[j, k]
                    work[i, k], work[j, k] = cosine * a - sine * b, sine * a + cosine * b
                work[i, j] = work[j, i] = 0
    for i in range(size):
        values[i] = work[i, i]


@kernel(fastmath={"contract", "reassoc"})
def _left_vectors(
    basis: np.ndarray,
    order: np.ndarray,
    edges: np.ndarray,
    places: np.ndarray,
    squares: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    ranks: np.ndarray,
) -> None:
    """Each unit's weight in its cluster's new rows, of which there are `ranks`."""
    width = basis.shape[1]
    for g in range(len(edges) - 1):
        first, count = edges[g], edges[g + 1] - edges[g]
        size = min(count, width)
        vectors = squares[places[g] : places[g + 1]].reshape(size, size)
        least = _NEGLIGIBLE * values[g].max()
        for j in range(size):
            if values[g, j] <= least:
                continue
            for i in range(count):
                if count > width:
                    row, product = basis[order[first + i]], 0.0
                    for k in range(width):
                        product += row[k] * vectors[k, j]
                    weights[first + i, ranks[g]] = product / np.sqrt(values[g, j])
                else:
                    weights[first + i, ranks[g]] = vectors[i, j]
            ranks[g] += 1


@kernel(fastmath={"contract"})
def _rotate(
    matrix: np.ndarray,
    rows: np.ndarray,
    unit_edges: np.ndarray,
    sizes: np.ndarray,
    scales: np.ndarray,
    levels: np.ndarray,
    offsets: np.ndarray,
    order: np.ndarray,
    edges: np.ndarray,
    row_edges: np.ndarray,
    weights: np.ndarray,
    rotated: np.ndarray,
) -> None:
    total = np.empty(matrix.shape[1])
    for g in range(len(edges) - 1):
        for i in range(edges[g], edges[g + 1]):
            unit = order[i]
            row = matrix[rows[unit_edges[unit]]]
            for d in range(len(total)):
                total[d] = row[d]
            for place in range(unit_edges[unit] + 1, unit_edges[unit + 1]):
                row = matrix[rows[place]]
                for d in range(len(total)):
                    total[d] += row[d]
            if len(levels):
                offset, size = offsets[levels[unit]], sizes[unit]
                for d in range(len(total)):
                    total[d] -= size * offset[d]
            for j in range(row_edges[g + 1] - row_edges[g]):
                weight, new = weights[i, j] * scales[unit] / sizes[unit], rotated[row_edges[g] + j]
                if weight != 0:
                    for d in range(len(total)):
                        new[d] += weight * total[d]


@kernel()
def _add_level_squares(
    levels: np.ndarray,
    shares: np.ndarray,
    order: np.ndarray,
    edges: np.ndarray,
    row_edges: np.ndarray,
    weights: np.ndarray,
    leverage: np.ndarray,
) -> None:
    sums = np.zeros(levels.max() + 1)
    for g in range(len(edges) - 1):
        for j in range(row_edges[g + 1] - row_edges[g]):
            for i in range(edges[g], edges[g + 1]):
                sums[levels[order[i]]] += weights[i, j] * shares[order[i]]
            for i in range(edges[g], edges[g + 1]):
                leverage[row_edges[g] + j] += sums[levels[order[i]]] ** 2
                sums[levels[order[i]]] = 0
