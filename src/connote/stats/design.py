"""The right side of a least-squares problem, as an orthonormal basis."""

import math
from collections.abc import Sequence

import numpy as np

from connote.errors import ConnoteError, listing
from connote.runtime.jit import kernel
from connote.stats.units import compacted, is_constant_within

# A column with less than this share of its length left, once others are removed, is redundant.
_REDUNDANT = 1e-7
# Up to this many columns, Gram-Schmidt takes less time than a call to LAPACK does to start.
_NARROW = 6
MAX_COLUMNS = 3_000
MAX_CELLS = 300_000_000


class Design:
    """An intercept, covariates whose coefficients are wanted, and effects that are only removed.

    A linear function of the coefficients is written as a *contrast*: a vector in the basis.
    Covariates may be collinear: `is_estimable` says what can still be had, and `check` refuses.

    Attributes:
        basis: Units by columns, orthonormal. With the absorbed effect, it spans the design.
        absorbed: Each unit's level of the one effect that was removed by demeaning, or None.
        mean: The contrast of the weighted mean outcome.
        coefficients: One contrast a row, for each covariate's coefficient.
    """

    def __init__(
        self,
        clusters: np.ndarray,
        weights: np.ndarray,
        covariates: np.ndarray | None = None,
        effects: Sequence[np.ndarray] = (),
        *,
        absorb_crossed: bool = False,
    ) -> None:
        """`clusters` must be sorted. `effects` holds level codes, one array a fixed effect.

        An effect that is nested in the clusters is absorbed, and the others become dummies. With
        `absorb_crossed`, one that cuts across clusters may be absorbed too. That is much faster,
        and leaves the estimates exact, but their CR2 errors only nearly so.
        """
        self.clusters, self.weights = clusters, weights
        self.root_weights = np.sqrt(weights)
        total = weights.sum()
        covariates = np.empty((len(weights), 0)) if covariates is None else covariates
        self._center = weights @ covariates / total

        self._has_effects = bool(effects)
        self.absorbed, dummies = _split_effects(
            clusters, effects, covariates.shape[1], absorb_crossed
        )
        nuisance = self._span(np.hstack(dummies)) if dummies else covariates[:, :0]
        own, inverse = self._factor(covariates, nuisance)

        intercept = self.root_weights[:, None] / math.sqrt(total)
        self.basis = np.ascontiguousarray(np.concatenate([intercept, nuisance, own], axis=1))
        self.mean = np.zeros(self.basis.shape[1])
        self.mean[0] = 1 / math.sqrt(total)
        self.coefficients = np.zeros((len(inverse), len(self.mean)))
        self.coefficients[:, 1 + nuisance.shape[1] :] = inverse

    def prediction(self, covariates: np.ndarray) -> np.ndarray:
        """The contrast of the outcome at these covariates, with the effects averaged."""
        return self.mean + (covariates - self._center) @ self.coefficients

    def is_estimable(self, combinations: np.ndarray) -> np.ndarray:
        """For each row of weights on the coefficients, whether the data settle their sum."""
        if len(self._null_space) == 0:
            return np.ones(len(combinations), bool)
        scaled = combinations / self._spread
        unsettled = np.linalg.norm(scaled @ self._null_space.T, axis=1)
        return unsettled <= 1e-6 * np.linalg.norm(scaled, axis=1)

    def check(self, names: Sequence[str]) -> None:
        """Refuse a design in which some coefficient cannot be estimated, saying why."""
        if len(self._null_space) == 0:
            return
        if self._is_constant.any():
            constant = [name for name, flag in zip(names, self._is_constant, strict=True) if flag]
            raise ConnoteError(
                f"{listing(constant)} is constant among these uses, so it has no effect to "
                "estimate. Remove it from the formula, or merge its rare levels."
            )
        if len(self.weights) <= len(names):
            raise ConnoteError(
                f"Too few clusters: {len(names) + 1:,} coefficients cannot be estimated from "
                f"{len(self.weights):,} units (a unit is a cluster at one combination of "
                "covariates). Use fewer covariates or more text."
            )
        triangle = self._triangle
        column = int(np.argmax(np.abs(np.diag(triangle)) < _REDUNDANT))
        shares = np.linalg.solve(triangle[:column, :column], triangle[:column, column])
        partners = [names[j] for j in np.flatnonzero(np.abs(shares) > 1e-6).tolist()]
        causes = [listing(partners)] if partners else []
        if self._has_effects:
            causes.append("the fixed effects")
        raise ConnoteError(
            f"{names[column]!r} is collinear with {' and '.join(causes)} among these uses, "
            "so their effects cannot be told apart. Remove one of them from the formula."
        )

    def _deviations(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Weighted deviations from the absorbed effect's means, scaled; the scales; and which
        columns are constant."""
        deviations = np.array(columns, float, order="C")
        levels = self.clusters[:0] if self.absorbed is None else self.absorbed
        spread, is_constant = _standardize(deviations, self.weights, levels.astype(np.int64))
        return deviations, spread, is_constant

    def _span(self, columns: np.ndarray) -> np.ndarray:
        """An orthonormal basis for columns that may repeat each other."""
        basis = self._deviations(columns)[0]
        # Much faster than an SVD of a tall matrix; the second pass restores full precision.
        for _ in range(2):
            values, directions = np.linalg.eigh(basis.T @ basis)
            kept = values > 1e-11
            basis = basis @ (directions[:, kept] / np.sqrt(values[kept]))
        return basis

    def _factor(
        self, covariates: np.ndarray, nuisance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The covariates' part of the basis, and the matrix that maps it back to coefficients."""
        width = covariates.shape[1]
        self._null_space, self._spread = np.empty((0, width)), np.ones(width)
        if width == 0:
            return covariates, np.empty((0, 0))
        deviations, self._spread, self._is_constant = self._deviations(covariates)
        if nuisance.size:
            deviations -= nuisance @ (nuisance.T @ deviations)
        own, triangle = _narrow_qr(deviations) if width <= _NARROW else np.linalg.qr(deviations)
        self._triangle: np.ndarray = triangle
        if len(own) > width and abs(self._triangle.diagonal()).min() >= _REDUNDANT:
            return own, np.linalg.inv(self._triangle) / self._spread[:, None]
        left, singular, right = np.linalg.svd(self._triangle)
        rank = int(np.sum(singular >= _REDUNDANT))
        self._null_space = right[rank:]
        return own @ left[:, :rank], right[:rank].T / singular[:rank] / self._spread[:, None]


@kernel(fastmath={"contract"})
def _standardize(
    columns: np.ndarray, weights: np.ndarray, levels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Turn the columns into `Design._deviations`, and give the other two results."""
    n_units, width = columns.shape
    means, spread, squares, total = np.zeros(width), np.zeros(width), np.zeros(width), 0.0
    for i in range(n_units):
        total += weights[i]
        for j in range(width):
            means[j] += weights[i] * columns[i, j]
            squares[j] += weights[i] * columns[i, j] ** 2
    n_levels = 1
    for level in levels:
        n_levels = max(n_levels, level + 1)
    level_sums, level_totals = np.zeros((n_levels, width)), np.zeros(n_levels)
    for i in range(n_units):
        level = levels[i] if len(levels) else 0
        level_totals[level] += weights[i]
        for j in range(width):
            columns[i, j] -= means[j] / total
            spread[j] += weights[i] * columns[i, j] ** 2
            level_sums[level, j] += weights[i] * columns[i, j]
    is_constant, scales = np.empty(width, np.bool_), np.empty(width)
    for j in range(width):
        is_constant[j] = spread[j] <= 1e-26 * squares[j]
        spread[j] = 1.0 if is_constant[j] else np.sqrt(spread[j])
        scales[j] = 0.0 if is_constant[j] else 1 / spread[j]
    for i in range(n_units):
        level = levels[i] if len(levels) else 0
        root, share = np.sqrt(weights[i]), 1 / level_totals[level]
        for j in range(width):
            columns[i, j] = (columns[i, j] - share * level_sums[level, j]) * root * scales[j]
    return spread, is_constant


@kernel(fastmath={"contract", "reassoc"})
def _narrow_qr(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For columns no longer than 1. One that the others span gets zeros."""
    n_units, width = matrix.shape
    columns, triangle = np.empty((width, n_units)), np.zeros((width, width))
    for j in range(width):
        for i in range(n_units):
            columns[j, i] = matrix[i, j]
        for step in range(2 * j):  # a second round removes what rounding left
            k, along = step % j, 0.0
            for i in range(n_units):
                along += columns[k, i] * columns[j, i]
            for i in range(n_units):
                columns[j, i] -= along * columns[k, i]
            triangle[k, j] += along
        square = 0.0
        for i in range(n_units):
            square += columns[j, i] ** 2
        triangle[j, j] = np.sqrt(square)
        scale = 1 / triangle[j, j] if triangle[j, j] > 1e-14 else 0.0
        for i in range(n_units):
            columns[j, i] *= scale
    return columns.T, triangle


def check_width(n_units: int, n_columns: int) -> None:
    """Refuse a design too large to hold, before it is built."""
    if n_columns > MAX_COLUMNS or n_units * n_columns > MAX_CELLS:
        raise ConnoteError(
            f"The formula expands to about {n_columns:,} columns over {n_units:,} units; the "
            f"limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Drop an interaction, "
            "merge rare levels, or absorb the column that you cluster by: `~ year | speaker`."
        )


def _split_effects(
    clusters: np.ndarray, effects: Sequence[np.ndarray], n_covariates: int, absorb_crossed: bool
) -> tuple[np.ndarray | None, list[np.ndarray]]:
    """The largest effect that can be absorbed, and dummies for the others."""
    levels = sorted((compacted(effect)[1] for effect in effects), key=lambda codes: -codes.max())
    absorbed = next((codes for codes in levels if is_constant_within(clusters, codes)), None)
    if absorbed is None and absorb_crossed and levels:
        absorbed = levels[0]
    others = [codes for codes in levels if codes is not absorbed]
    check_width(len(clusters), n_covariates + sum(int(codes.max()) for codes in others))
    return absorbed, [(codes[:, None] == np.arange(codes.max())).astype(float) for codes in others]
