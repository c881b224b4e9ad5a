"""The matrix that decides, for any signs, whether a bootstrap replicate reaches the statistic."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from connote.runtime.jit import kernel
from connote.stats.influence import FittedEstimate, Influence
from connote.stats.own import Own
from connote.stats.sums import group_sums

Testable = FittedEstimate | Own


def fitted_of(part: Testable) -> FittedEstimate:
    return part.total if isinstance(part, Own) else part


class Restoring(NamedTuple):
    """What the estimates add to the fit, in its basis, is `left @ right`. A restricted fit leaves
    it unexplained."""

    left: np.ndarray
    right: np.ndarray
    right_products: np.ndarray

    @classmethod
    def of(cls, contrasts: np.ndarray, values: np.ndarray) -> "Restoring":
        products = contrasts @ contrasts.T
        solved = contrasts / products if len(values) == 1 else np.linalg.solve(products, contrasts)
        left, right = solved.T, values
        if len(values) > values.shape[1]:
            left, right = left @ values, np.eye(values.shape[1])
        return cls(left, right, right @ right.T)


class _SignRegression(NamedTuple):
    """One estimate as a regression with a row for each sign.

    Attributes:
        influence: Each row's weight in the estimate.
        score_factors: For each cluster, what makes its score a part of its row's residual.
        noise_form: For outcomes y, the estimate's tr V is the trace of `y.T @ noise_form @ y`.
    """

    influence: np.ndarray
    design: np.ndarray
    score_factors: np.ndarray
    noise_form: np.ndarray

    @classmethod
    def of(cls, own: Influence, signs: np.ndarray) -> "_SignRegression":
        if (key := signs.tobytes()) not in own.memo:
            rows, influence = own.rows, np.sqrt(np.bincount(signs, own.variances))
            arrays = own.weights, rows.basis_leverage, rows.cluster, own.variances
            row_factors, score_factors = _bundle_factors(*arrays, signs, influence)
            design = group_sums(row_factors, rows.basis, signs[rows.cluster], len(influence))
            root = design @ design.T
            _to_noise_root(root, influence)
            own.memo[key] = cls(influence, design, score_factors, root.T @ root)
        return own.memo[key]


def sign_form(
    parts: Iterable[Testable],
    way: int,
    signs: np.ndarray,
    restoring: Restoring,
    statistic: float,
    noise: float,
) -> np.ndarray:
    """|b|^2 - statistic * tr V of a replicate, with residuals scaled to have the given noise."""
    count = int(signs.max()) + 1
    terms, own_noise = np.zeros((3, count, count)), 0.0
    for part in parts:
        own = fitted_of(part).by_way[way]
        influence, design, factors, noise_form = _SignRegression.of(own, signs)
        scores = part.scores[part.way_rows[way]][: len(signs)]
        residuals, restored = group_sums(factors, scores, signs, count), design @ restoring.left
        _remove_along(residuals, influence)
        products = (
            residuals @ residuals.T,
            np.dot(residuals @ restoring.right.T, restored.T),
            np.dot(restored @ restoring.right_products, restored.T),
        )
        own_noise += _add_terms(terms, *products, influence, noise_form, statistic)
    return _joined(terms, noise / own_noise if own_noise > 0 else 0.0)


@kernel()
def _bundle_factors(
    weights: np.ndarray,
    leverage: np.ndarray,
    cluster: np.ndarray,
    variances: np.ndarray,
    signs: np.ndarray,
    influence: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The weights of the design's rows, and of the clusters' scores, in their sign's row."""
    largest = 0.0
    for each in influence:
        largest = max(largest, each)
    row_factors, score_factors = np.empty(len(weights)), np.empty(len(signs))
    fitted = np.zeros(len(signs))
    for i in range(len(weights)):
        row_factors[i] = weights[i] / max(influence[signs[cluster[i]]], 1e-12 * largest)
        fitted[cluster[i]] += weights[i] ** 2 * leverage[i]
    for g in range(len(signs)):
        # The root undoes CR2's adjustment, which the noise form makes anew.
        left = max(1 - fitted[g] / variances[g], 0.0) if variances[g] > 0 else 0.0
        score_factors[g] = np.sqrt(left) / max(influence[signs[g]], 1e-12 * largest)
    return row_factors, score_factors


@kernel(fastmath={"contract", "reassoc"})
def _to_noise_root(hat: np.ndarray, influence: np.ndarray) -> None:
    """Replace the hat matrix by one that turns outcomes into adjusted scores."""
    for i in range(len(hat)):
        hat[i, i] -= 1
        left = 0.0
        for j in range(len(hat)):
            left += hat[i, j] ** 2
        factor = -influence[i] / np.sqrt(left) if left > 1e-9 else 0.0
        for j in range(len(hat)):
            hat[i, j] *= factor


@kernel(fastmath={"contract"})
def _remove_along(residuals: np.ndarray, influence: np.ndarray) -> None:
    along, length = np.zeros(residuals.shape[1]), 0.0
    for i in range(len(residuals)):
        weight = influence[i]
        length += weight**2
        for d in range(len(along)):
            along[d] += weight * residuals[i, d]
    for i in range(len(residuals)):
        weight = influence[i] / length
        for d in range(len(along)):
            residuals[i, d] -= weight * along[d]


@kernel(fastmath={"contract", "reassoc"})
def _add_terms(
    terms: np.ndarray,
    of_residuals: np.ndarray,
    of_both: np.ndarray,
    of_restored: np.ndarray,
    influence: np.ndarray,
    noise_form: np.ndarray,
    statistic: float,
) -> float:
    """Add one estimate's share of the form, for each kind of product, and give its noise."""
    noise = 0.0
    for i in range(len(influence)):
        own = influence[i]
        for j in range(len(influence)):
            weight = own * influence[j] - statistic * noise_form[i, j]
            noise += noise_form[i, j] * of_residuals[i, j]
            terms[0, i, j] += weight * of_residuals[i, j]
            terms[1, i, j] += weight * of_both[i, j]
            terms[2, i, j] += weight * of_restored[i, j]
    return noise


@kernel()
def _joined(terms: np.ndarray, scale: float) -> np.ndarray:
    form, root = np.empty(terms.shape[1:]), np.sqrt(scale)
    for i in range(len(form)):
        for j in range(i + 1):
            both = terms[1, i, j] + terms[1, j, i]
            form[i, j] = form[j, i] = scale * terms[0, i, j] + root * both + terms[2, i, j]
    return form
