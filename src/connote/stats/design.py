"""The right side of a least-squares problem, as an orthonormal basis."""

from collections.abc import Sequence

import numpy as np

from connote.errors import ConnoteError, listing
from connote.stats.sums import weighted_sums

# A column with less than this share of its length left, once others are removed, is redundant.
_REDUNDANT = 1e-7
MAX_COLUMNS = 3_000
MAX_CELLS = 300_000_000


class Design:
    """An intercept, covariates whose coefficients are wanted, and controls that are only removed.

    A linear function of the coefficients is written as a *contrast*: a vector in the basis.

    Attributes:
        basis: Units by columns, orthonormal, spanning the weighted design.
        mean: The contrast of the weighted mean outcome.
        coefficients: One contrast a row, for each covariate's coefficient.
    """

    def __init__(
        self,
        clusters: np.ndarray,
        weights: np.ndarray,
        covariates: np.ndarray | None = None,
        names: Sequence[str] = (),
        *,
        controls: np.ndarray | None = None,
        effects: Sequence[np.ndarray] = (),
    ) -> None:
        """`clusters` must be sorted. `effects` holds level codes, one array a fixed effect."""
        self.clusters, self.weights = clusters, weights
        self.root_weights = np.sqrt(weights)
        total = weights.sum()
        covariates = np.empty((len(weights), 0)) if covariates is None else covariates
        self._center = weights @ covariates / total

        self._within, dummies = _split_effects(clusters, effects, covariates.shape[1])
        removed = np.hstack([*dummies, covariates[:, :0] if controls is None else controls])
        self._absorbs = bool(effects) or controls is not None
        nuisance = self._span(removed)
        own, inverse = self._factor(covariates, nuisance, names)

        self.basis = np.hstack([self.root_weights[:, None] / np.sqrt(total), nuisance, own])
        self.mean = np.zeros(self.basis.shape[1])
        self.mean[0] = 1 / np.sqrt(total)
        self.coefficients = np.hstack([np.zeros((len(inverse), 1 + nuisance.shape[1])), inverse])

    def prediction(self, covariates: np.ndarray) -> np.ndarray:
        """The contrast of the outcome at these covariates, with controls and effects averaged."""
        return self.mean + (covariates - self._center) @ self.coefficients

    def _deviations(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weighted deviations from the absorbed effect's means, and what they were divided by.

        Outcomes need no such demeaning: in each cluster these are orthogonal to the effect.
        """
        centered = columns - self.weights @ columns / self.weights.sum()
        spread = np.sqrt(self.weights @ centered**2)
        spread[np.ptp(columns, axis=0) <= 1e-13 * np.abs(columns).max(axis=0)] = np.inf
        if self._within is not None:
            totals = np.bincount(self._within, self.weights)
            sums = weighted_sums(self.weights[:, None], centered, self._within, len(totals))
            centered -= (sums[:, 0] / totals[:, None])[self._within]
        return centered * self.root_weights[:, None] / spread, spread

    def _span(self, columns: np.ndarray) -> np.ndarray:
        """An orthonormal basis for columns that may repeat each other."""
        if columns.shape[1] == 0:
            return columns
        basis = self._deviations(columns)[0]
        # Much faster than an SVD of a tall matrix; the second pass restores full precision.
        for _ in range(2):
            values, directions = np.linalg.eigh(basis.T @ basis)
            kept = values > 1e-11
            basis = basis @ (directions[:, kept] / np.sqrt(values[kept]))
        return basis

    def _factor(
        self, covariates: np.ndarray, nuisance: np.ndarray, names: Sequence[str]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The covariates' part of the basis, and the matrix that maps it back to coefficients."""
        n_units, width = covariates.shape
        if width == 0:
            return covariates, np.empty((0, 0))
        deviations, spread = self._deviations(covariates)
        if np.isinf(spread).any():
            constant = [name for name, size in zip(names, spread, strict=True) if np.isinf(size)]
            raise ConnoteError(
                f"{listing(constant)} is constant among these uses, so it has no effect to "
                "estimate. Remove it from the formula, or merge its rare levels."
            )
        if n_units <= width:
            raise ConnoteError(
                f"Too few clusters: {width + 1:,} coefficients cannot be estimated from "
                f"{n_units:,} units (a unit is a cluster at one combination of covariates). "
                "Use fewer covariates or more text."
            )
        own, triangle = np.linalg.qr(deviations - nuisance @ (nuisance.T @ deviations))
        for column in np.flatnonzero(np.abs(np.diag(triangle)) < _REDUNDANT).tolist():
            shares = np.linalg.solve(triangle[:column, :column], triangle[:column, column])
            partners = [names[j] for j in np.flatnonzero(np.abs(shares) > 1e-6).tolist()]
            causes = [listing(partners)] if partners else []
            if self._absorbs:
                causes.append("the fixed effects")
            raise ConnoteError(
                f"{names[column]!r} is collinear with {' and '.join(causes)} among these uses, "
                "so their effects cannot be told apart. Remove one of them from the formula."
            )
        return own, np.linalg.inv(triangle) / spread[:, None]


def check_width(n_units: int, n_columns: int) -> None:
    """Refuse a design too large to hold, before it is built."""
    if n_columns > MAX_COLUMNS or n_units * n_columns > MAX_CELLS:
        raise ConnoteError(
            f"The formula expands to about {n_columns:,} columns over {n_units:,} units; the "
            f"limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Drop an interaction, "
            "merge rare levels, or absorb the column that you cluster by: `~ year | speaker`."
        )


def _split_effects(
    clusters: np.ndarray, effects: Sequence[np.ndarray], n_covariates: int
) -> tuple[np.ndarray | None, list[np.ndarray]]:
    """The largest effect that is nested in clusters, to demean by, and dummies for the others."""
    levels = [np.unique(effect, return_inverse=True)[1] for effect in effects]
    levels.sort(key=lambda codes: -codes.max())
    nested = next((codes for codes in levels if _is_nested(codes, clusters)), None)
    others = [codes for codes in levels if codes is not nested]
    check_width(len(clusters), n_covariates + sum(int(codes.max()) for codes in others))
    return nested, [(codes[:, None] == np.arange(codes.max())).astype(float) for codes in others]


def _is_nested(levels: np.ndarray, clusters: np.ndarray) -> bool:
    cluster_of_level = np.empty(levels.max() + 1, clusters.dtype)
    cluster_of_level[levels] = clusters
    return bool((cluster_of_level[levels] == clusters).all())
