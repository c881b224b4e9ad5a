"""The restricted wild cluster bootstrap of |b|^2 / tr V, as one quadratic form in the signs."""

import numpy as np

from connote.stats.least_squares import LeastSquares
from connote.stats.sums import row_dots, weighted_sums

_COLUMNS_A_BATCH = 16
_REPS_A_BATCH = 4_096


class SignTest:
    """A test that all of the contrasts are zero.

    Flipping the clusters' restricted residuals by signs v gives a statistic at least as large as
    the observed one exactly when `v @ form @ v >= threshold`, so no replicate refits.

    Attributes:
        n_contrasts: How many were tested. Directions that rest on one cluster are left out.
    """

    def __init__(self, fit: LeastSquares, contrasts: np.ndarray, max_signs: int = 512) -> None:
        directions = _testable_directions(fit, contrasts)
        self.n_contrasts = directions.shape[1]
        influence, values = fit.basis @ directions, directions.T @ fit.solution
        restricted = fit.residuals + influence @ values

        noise = restricted_noise = 0.0
        cross, fitted = np.zeros_like(fit.basis), np.zeros((fit.basis.shape[1],) * 2)
        for adjusted in (influence * fit.adjustment[:, None]).T:
            noise += _sum_of_squares(fit.by_cluster(adjusted, fit.residuals))
            restricted_noise += _sum_of_squares(fit.by_cluster(adjusted, restricted))
            overlap = fit.by_cluster(adjusted, fit.basis)
            cross += adjusted[:, None] * overlap[fit.cluster]
            fitted += overlap.T @ overlap
        self.statistic = _sum_of_squares(values) / noise if noise > 0 else np.nan
        self.threshold = self.statistic * restricted_noise

        # A replicate's tr V is restricted_noise, less what refitting takes from the residuals.
        left = influence @ directions.T + self.statistic * (2 * cross - fit.basis @ fitted)
        signs = _sign_of_cluster(np.bincount(fit.cluster, (influence**2).sum(axis=1)), max_signs)
        self.form = _form(left, fit.basis, restricted, signs[fit.cluster])

    def bootstrap_p(self, reps: int, seed: int) -> float:
        if np.isnan(self.statistic):
            return np.nan
        random, exceedances = np.random.default_rng(seed), 0
        for done in range(0, reps, _REPS_A_BATCH):
            shape = min(_REPS_A_BATCH, reps - done), len(self.form)
            signs = random.integers(2, size=shape, dtype=bool) * 2.0 - 1
            values = row_dots(signs @ self.form, signs)
            # Signs that all agree reproduce the sample, and must count despite rounding.
            exceedances += int(np.sum(values >= self.threshold * (1 - 1e-9)))
        return (1 + exceedances) / (1 + reps)

    def saddlepoint_p(self) -> float:
        """The same tail without simulation, however small, taking the signs as normal.

        Off the diagonal, normal signs keep the first three moments and give a heavier tail.
        """
        if np.isnan(self.statistic):
            return np.nan
        off_diagonal = self.form - np.diag(np.diag(self.form))
        tail = _chi_square_mixture_tail(
            np.linalg.eigvalsh(off_diagonal), self.threshold - np.trace(self.form)
        )
        return max(tail, 0.5 ** (len(self.form) - 1))


def _sum_of_squares(matrix: np.ndarray) -> float:
    return float(np.vdot(matrix, matrix))


def _testable_directions(fit: LeastSquares, contrasts: np.ndarray) -> np.ndarray:
    """Orthonormal columns, so that the test does not depend on a factor's reference level."""
    directions = np.linalg.qr(contrasts.T)[0]
    alone = fit.basis[fit.inflation == 0] @ directions
    if len(alone) == 0:
        return directions
    shares, rotation = np.linalg.eigh(alone.T @ alone)
    return directions @ rotation[:, shares < 1e-12]


def _sign_of_cluster(variances: np.ndarray, max_signs: int) -> np.ndarray:
    """Which sign flips each cluster.

    Past `max_signs`, clusters share signs in bundles of equal influence. The test stays valid,
    since a bundle is as symmetric under the null as its members, and the form stays small.
    """
    if len(variances) <= max_signs:
        return np.arange(len(variances))
    shares = np.round(variances / variances.sum(), 14)
    order = np.argsort(shares, kind="stable")
    bundles = np.empty(len(shares), np.int64)
    bundles[order] = (np.cumsum(shares[order]) - shares[order] / 2) * max_signs
    return np.unique(bundles, return_inverse=True)[1]


def _form(
    left: np.ndarray, right: np.ndarray, residuals: np.ndarray, signs: np.ndarray
) -> np.ndarray:
    """The symmetric part of (left right') * (residuals residuals'), summed within signs."""
    size = int(signs.max()) + 1
    form = np.zeros((size, size))
    for start in range(0, left.shape[1], _COLUMNS_A_BATCH):
        first, second = (
            weighted_sums(side[:, start : start + _COLUMNS_A_BATCH], residuals, signs, size)
            for side in (left, right)
        )
        form += first.reshape(size, -1) @ second.reshape(size, -1).T
    return (form + form.T) / 2


def _chi_square_mixture_tail(weights: np.ndarray, x: float) -> float:
    """P(sum of weights * chi-square(1) >= x) for weights that sum to 0 (Barndorff-Nielsen)."""
    from scipy.optimize import brentq
    from scipy.special import ndtr

    scale = np.abs(weights).max()
    if scale == 0:
        return 1.0
    weights, x = weights / scale, x / scale
    near_pole = 0.5 * (1 - 1e-12)
    point = brentq(
        lambda s: np.sum(weights / (1 - 2 * s * weights)) - x,
        near_pole / weights.min(),
        near_pole / weights.max(),
    )
    if abs(point) < 1e-5:  # at the mean the formula is 0 / 0, and this is its limit
        skewness = 8 * np.sum(weights**3) / (2 * np.sum(weights**2)) ** 1.5
        return float(ndtr(-skewness / 6))
    root = np.sign(point) * np.sqrt(2 * point * x + np.sum(np.log1p(-2 * point * weights)))
    wald = point * np.sqrt(2 * np.sum((weights / (1 - 2 * point * weights)) ** 2))
    return float(ndtr(-root - np.log(wald / root) / root))
