"""The tail of a quadratic form in independent normal values, without its eigenvalues."""

import math

import numpy as np

from connote.runtime.jit import kernel

_MAX_STEPS = 100


@kernel()
def normal_tail(form: np.ndarray, x: float) -> float:
    """P(z @ form @ z >= x), leaving out the form's diagonal, by Barndorff-Nielsen's formula."""
    matrix, squares = form.copy(), 0.0
    for i in range(len(matrix)):
        matrix[i, i] = 0
        for j in range(i):
            squares += 2 * matrix[i, j] ** 2
    if squares == 0:
        return 1.0
    diagonal, beside = _tridiagonal(matrix, math.sqrt(squares))
    x /= math.sqrt(squares)

    # The eigenvalues now sum to 0 and their squares to 1, so both poles lie within these bounds.
    low, high, point = -float(len(form)), float(len(form)), 0.0
    excess = np.empty(len(form))
    for _ in range(_MAX_STEPS):  # Newton's method, or bisection where it would leave them
        slope, curvature = _derivatives(diagonal, beside, point, excess)
        is_below = point < 0 if math.isnan(slope) else slope < x
        low, high = (point, high) if is_below else (low, point)
        step = (x - slope) / curvature
        if abs(step) <= 1e-12 * abs(point) + 1e-16:
            break
        point = point + step if low < point + step < high else (low + high) / 2

    if abs(point) < 1e-5:  # at the mean the formula is 0 / 0, and this is its limit
        cubes = diagonal[0] ** 3
        for i in range(1, len(diagonal)):
            cubes += diagonal[i] ** 3 + 3 * beside[i] * (diagonal[i] + diagonal[i - 1])
        z = 8 * cubes / 2**1.5 / 6
    else:
        square = 2 * point * x
        for each in excess:
            square += math.log1p(each)
        root = math.copysign(math.sqrt(square), point)
        z = root + math.log(point * math.sqrt(curvature) / root) / root
    return math.erfc(z / math.sqrt(2)) / 2


@kernel()
def _derivatives(
    diagonal: np.ndarray, beside: np.ndarray, s: float, excess: np.ndarray
) -> tuple[float, float]:
    """The first two of K(s) = -log det(I - 2sT) / 2; missing beyond a pole.

    The determinant is the product of the pivots d = 1 + `excess`, each of which follows from the
    one before.
    """
    slope = curvature = 0.0
    inverse, first, second = 1.0, 0.0, 0.0  # 1 / d, d' / d and d'' / d
    for i in range(len(diagonal)):
        carried = 4 * beside[i] * inverse
        excess[i] = -2 * s * diagonal[i] - carried * s**2
        if not excess[i] > -1:
            return np.nan, np.nan
        inverse = 1 / (1 + excess[i])
        second = -carried * (2 - 4 * s * first + s**2 * (2 * first**2 - second)) * inverse
        first = -(2 * diagonal[i] + carried * s * (2 - s * first)) * inverse
        slope -= first / 2
        curvature -= (second - first**2) / 2
    return slope, curvature


@kernel(fastmath={"contract", "reassoc"})
def _tridiagonal(matrix: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Householder's tridiagonal T with the eigenvalues of `matrix / scale`, which it overwrites.

    It gives the diagonal, and the square of the entry to the left of each.
    """
    size = len(matrix)
    diagonal, beside = np.zeros(size), np.zeros(size)
    mirror, image = np.empty(size), np.empty(size)
    for last in range(size - 1, -1, -1):
        length = 0.0
        for j in range(size):
            mirror[j], image[j] = matrix[last, j] if j < last else 0.0, 0.0
            length += mirror[j] ** 2
        diagonal[last], beside[last] = matrix[last, last] / scale, length / scale**2
        if beside[last] < 1e-40:
            continue
        reach = math.copysign(math.sqrt(length), mirror[last - 1])
        factor = 1 / (length + reach * mirror[last - 1])
        mirror[last - 1] += reach
        width = min(size, (last + 31) // 32 * 32)  # whole vectors are quicker than exact rows
        for i in range(last):
            weight = factor * mirror[i]
            for j in range(width):
                image[j] += weight * matrix[i, j]
        along = 0.0
        for j in range(width):
            along += mirror[j] * image[j]
        for j in range(width):
            image[j] -= factor * along / 2 * mirror[j]
        for i in range(last):
            of_mirror, of_image = mirror[i], image[i]
            for j in range(width):
                matrix[i, j] -= of_mirror * image[j] + of_image * mirror[j]
    return diagonal, beside
