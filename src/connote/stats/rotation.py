"""Turning each cluster's units onto the singular vectors of its part of the design.

That leaves the cluster at most one row a column, and makes its block of the hat matrix diagonal.
"""

import numpy as np

from connote.runtime.jit import kernel, read_only
from connote.stats.sums import row_dots
from connote.stats.units import Outcomes

# Up to this size, Jacobi's method takes less time than a call to LAPACK does to start.
_MAX_JACOBI = 6
_NEGLIGIBLE = 1e-13


class Rotation:
    """Each cluster's new rows, as orthonormal combinations of its units.

    Attributes:
        codes: The clusters' codes, sorted.
        cluster: Each new row's cluster, as a place in `codes`.
        basis, leverage: The design's new rows, and their squared lengths.
    """

    def __init__(self, basis: np.ndarray, clusters: np.ndarray) -> None:
        self._order = clusters.argsort(kind="stable")
        self._edges, places, largest = _lay_out(clusters[self._order], basis.shape[1])
        self.codes = clusters[self._order[self._edges[:-1]]]

        # Each cluster's Gram matrix, of its units or its columns, gives way to its eigenvectors.
        squares, values = np.zeros(places[-1]), np.zeros((len(self.codes), largest))
        _decompose_small(basis, self._order, self._edges, places, squares, values)
        if largest > _MAX_JACOBI:
            sizes = np.minimum(np.diff(self._edges), basis.shape[1])
            for size in np.unique(sizes[sizes > _MAX_JACOBI]).tolist():
                own = np.flatnonzero(sizes == size)
                cells = places[own, None] + np.arange(size**2)
                values[own, :size], vectors = np.linalg.eigh(squares[cells].reshape(-1, size, size))
                squares[cells] = vectors.reshape(len(own), -1)

        found = _left_vectors(basis, self._order, self._edges, places, squares, values)
        self._weights, self._row_edges, self.cluster = found
        self.basis = self.apply(Outcomes.of_means(basis), np.ones(len(basis)))
        self.leverage = row_dots(self.basis, self.basis)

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
        matrix = read_only(outcomes.matrix)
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


def level_means(
    outcomes: Outcomes, weights: np.ndarray, levels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each level's weighted mean outcome, and its total weight."""
    totals = np.bincount(levels, weights)
    means = np.zeros((len(totals), outcomes.matrix.shape[1]))
    shares = weights / (outcomes.sizes * totals[levels])
    _add_units(read_only(outcomes.matrix), outcomes.rows, outcomes.edges, shares, levels, means)
    return means, totals


@kernel(fastmath={"contract"})
def _add_units(
    matrix: np.ndarray,
    rows: np.ndarray,
    unit_edges: np.ndarray,
    shares: np.ndarray,
    levels: np.ndarray,
    sums: np.ndarray,
) -> None:
    for unit in range(len(levels)):
        level, share = levels[unit], shares[unit]
        for place in range(unit_edges[unit], unit_edges[unit + 1]):
            row = rows[place]
            for d in range(matrix.shape[1]):
                sums[level, d] += share * matrix[row, d]


@kernel()
def _lay_out(ordered: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray, int]:
    """Where each cluster's units and its Gram matrix begin, and the side of the largest matrix."""
    edges, places = np.zeros(len(ordered) + 1, np.int64), np.zeros(len(ordered) + 1, np.int64)
    count = largest = 0
    for stop in range(1, len(ordered) + 1):
        if stop == len(ordered) or ordered[stop] != ordered[stop - 1]:
            size = min(stop - edges[count], width)
            count, largest = count + 1, max(largest, size)
            edges[count], places[count] = stop, places[count - 1] + size**2
    return edges[: count + 1], places[: count + 1], largest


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
        if count == 1:  # a unit alone is its own new row
            squares[places[g]] = values[g, 0] = 1
            continue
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
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each unit's weight in its cluster's new rows, where those begin, and each one's cluster."""
    width, n_rows = basis.shape[1], 0
    weights, row_edges = np.zeros((len(basis), values.shape[1])), np.zeros(len(edges), np.int64)
    cluster = np.empty(len(basis), np.int64)
    for g in range(len(edges) - 1):
        first, count = edges[g], edges[g + 1] - edges[g]
        size, largest = min(count, width), 0.0
        for j in range(size):
            largest = max(largest, values[g, j])
        for j in range(size):
            if values[g, j] <= _NEGLIGIBLE * largest:
                continue
            vector, new, scale = places[g] + j, n_rows - row_edges[g], 1 / np.sqrt(values[g, j])
            for i in range(count):
                if count > width:
                    unit, product = order[first + i], 0.0
                    for k in range(width):
                        product += basis[unit, k] * squares[vector + k * size]
                    weights[first + i, new] = product * scale
                else:
                    weights[first + i, new] = squares[vector + i * size]
            cluster[n_rows] = g
            n_rows += 1
        row_edges[g + 1] = n_rows
    return weights, row_edges, cluster[:n_rows]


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
            first, stop, size = unit_edges[unit], unit_edges[unit + 1], sizes[unit]
            row, is_one_row = rows[first], stop - first == 1 and len(levels) == 0
            if not is_one_row:
                for d in range(len(total)):
                    total[d] = matrix[row, d]
                for place in range(first + 1, stop):
                    row = rows[place]
                    for d in range(len(total)):
                        total[d] += matrix[row, d]
                if len(levels):
                    level = levels[unit]
                    for d in range(len(total)):
                        total[d] -= size * offsets[level, d]
            for new in range(row_edges[g], row_edges[g + 1]):
                weight = weights[i, new - row_edges[g]] * scales[unit] / size
                if weight != 0 and is_one_row:
                    for d in range(len(total)):
                        rotated[new, d] += weight * matrix[row, d]
                elif weight != 0:
                    for d in range(len(total)):
                        rotated[new, d] += weight * total[d]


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
