"""How persistent a series' noise may be: the posterior of its AR(1) coefficient."""

import numpy as np

from connote.stats.sums import row_dots

# Equal steps of arcsin(phi), which is Jeffreys' prior.
_GRID = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 1_001)[1::2])


def autocorrelations(residuals: np.ndarray, regressors: np.ndarray, count: int) -> np.ndarray:
    """Evenly spaced quantiles of the posterior, under the restricted likelihood.

    All columns of `residuals` share one coefficient. They count as so many independent series as
    their correlations leave.
    """
    if not residuals.any():
        return np.zeros(count)
    gram, cross = (
        _whitened_products(regressors, regressors),
        _whitened_products(regressors, residuals),
    )
    solutions = np.linalg.solve(gram, cross)
    squares = whitened_squares(residuals, _GRID) - (solutions * cross).sum(axis=(1, 2))
    spare = len(residuals) - regressors.shape[1]
    twice = np.log1p(-(_GRID**2)) - np.linalg.slogdet(gram)[1] - spare * np.log(squares)

    best = twice.argmax()
    columns = _independent_columns(residuals - regressors @ solutions[best], _GRID[best])
    mass = np.exp(columns * (twice - twice[best]) / 2).cumsum()
    return _GRID[np.searchsorted(mass / mass[-1], (np.arange(count) + 0.5) / count)]


def whitened_squares(rows: np.ndarray, phi: np.ndarray) -> np.ndarray:
    """The sum of squared innovations, for each coefficient in `phi`."""
    lagged, inner = np.vdot(rows[1:], rows[:-1]), np.vdot(rows[1:-1], rows[1:-1])
    return np.vdot(rows, rows) - 2 * phi * lagged + phi**2 * inner


def _whitened_products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The inner products of two sets of columns' innovations, at each point of the grid."""
    phi, lagged = _GRID[:, None, None], a[1:].T @ b[:-1] + a[:-1].T @ b[1:]
    return a.T @ b - phi * lagged + phi**2 * (a[1:-1].T @ b[1:-1])


def _independent_columns(residuals: np.ndarray, phi: float) -> float:
    """(tr S)² / tr S² for the innovations' covariance S, from products of different rows."""
    rows = np.vstack([np.sqrt(1 - phi**2) * residuals[:1], residuals[1:] - phi * residuals[:-1]])
    own = row_dots(rows, rows)
    overlap = np.sum((rows.T @ rows) ** 2) - own @ own
    ratio = (own.sum() ** 2 - own @ own) / overlap if overlap > 0 else np.inf
    return float(np.clip(ratio, 1, rows.shape[1]))
