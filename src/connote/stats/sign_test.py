"""The restricted wild cluster bootstrap of |b|^2 / tr V, as one quadratic form in the signs."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from connote.runtime.jit import kernel
from connote.stats import ways
from connote.stats.influence import FittedEstimate, Influence, counted_places
from connote.stats.own import Own
from connote.stats.saddlepoint import normal_tail
from connote.stats.sums import group_sums, row_dots

Testable = FittedEstimate | Own

MAX_SIGNS = 128
_REPS_A_BATCH = 4_096
# From so many, a way of clustering that seems the less noisy cannot be hiding much.
_MANY_CLUSTERS = 24


class SignTest:
    """A test that some estimates, from one fit and with the same clusters, are all zero.

    Each cluster stands as one row of a small regression, whose residual is its score. Flipping the
    restricted residuals by signs v gives a statistic at least as large as the observed one exactly
    when `v @ form @ v >= 0`, so no replicate refits. Where covariates are constant within clusters,
    this is the usual bootstrap exactly.

    With two ways of clustering, signs are flipped in the noisier, against the whole noise. If the
    other has few clusters, it is tried too, and the larger p-value stands.
    """

    def __init__(self, parts: Iterable[Testable], max_signs: int = MAX_SIGNS) -> None:
        """`parts` is gone through twice, and may make its items anew to save memory."""
        values, contrasts, variances, noises = [], [], np.zeros(()), np.zeros(())
        for part in parts:
            fitted = _fitted(part)
            values.append(part.value)
            contrasts.append(fitted.contrast)
            variances, noises = variances + fitted.variances, noises + part.way_noises
        tested, noise = np.array(values), float(ways.cautious_variance(noises))
        self.statistic = float(np.vdot(tested, tested)) / noise if noise > 0 else np.nan
        self.forms: list[np.ndarray] = []
        if not noise > 0:
            return
        restoring = _Restoring.of(np.array(contrasts), tested)
        for way, rows in enumerate(fitted.way_rows[: ways.CELL]):
            own = variances[rows]
            if way == ways.noisier(noises) or own.sum() ** 2 / (own @ own) < _MANY_CLUSTERS:
                signs = _sign_of_cluster(own, max_signs)
                self.forms.append(_form(parts, way, signs, restoring, self.statistic, noise))

    def bootstrap_p(self, reps: int, seed: int) -> float:
        p_values = []
        for form in self.forms:
            # Signs that all agree reproduce the sample, and must count despite rounding.
            least = min(form.sum(), 0) - 1e-9 * np.abs(form).sum()
            draws = _draws(len(form), reps, seed)
            count = sum(int(np.sum(row_dots(signs @ form, signs) >= least)) for signs in draws)
            p_values.append((1 + count) / (1 + reps))
        return max(p_values, default=np.nan)

    def saddlepoint_p(self) -> float:
        """The same tail without simulation, however small, taking the signs as normal.

        Off the diagonal, normal signs keep the first three moments and give a heavier tail.
        """
        p_values = []
        for form in self.forms:
            tail = normal_tail(form, min(form.sum(), 0) - form.trace())
            p_values.append(max(tail, 0.5 ** (len(form) - 1)))
        return max(p_values, default=np.nan)


def _fitted(part: Testable) -> FittedEstimate:
    return part.total if isinstance(part, Own) else part


class _Restoring(NamedTuple):
    """What the estimates add to the fit, in its basis, is `left @ right`. A restricted fit leaves
    it unexplained."""

    left: np.ndarray
    right: np.ndarray
    right_products: np.ndarray

    @classmethod
    def of(cls, contrasts: np.ndarray, values: np.ndarray) -> "_Restoring":
        products = contrasts @ contrasts.T
        left = (
            contrasts / products if len(values) == 1 else np.linalg.solve(products, contrasts)
        ).T
        if len(values) > values.shape[1]:
            left, values = left @ values, np.eye(values.shape[1])
        return cls(left, values, values @ values.T)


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


def _form(
    parts: Iterable[Testable],
    way: int,
    signs: np.ndarray,
    restoring: _Restoring,
    statistic: float,
    noise: float,
) -> np.ndarray:
    """|b|^2 - statistic * tr V of a replicate, with residuals scaled to have the given noise."""
    count = int(signs.max()) + 1
    terms, own_noise = np.zeros((3, count, count)), 0.0
    for part in parts:
        influence, design, factors, noise_form = _SignRegression.of(
            _fitted(part).by_way[way], signs
        )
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


def _draws(n_signs: int, reps: int, seed: int) -> Iterator[np.ndarray]:
    for done in range(0, reps, _REPS_A_BATCH):
        yield _signs(seed, done, min(_REPS_A_BATCH, reps - done), n_signs)


@lru_cache(maxsize=4)
def _signs(seed: int, done: int, count: int, n_signs: int) -> np.ndarray:
    """Kept, since each of a fit's coefficients takes the same."""
    return (
        np.random.default_rng([seed, done]).integers(2, size=(count, n_signs), dtype=bool) * 2.0 - 1
    )


def _sign_of_cluster(variances: np.ndarray, max_signs: int) -> np.ndarray:
    """Which sign flips each cluster.

    Past `max_signs`, clusters share signs in bundles of equal influence. The test stays valid,
    since a bundle is as symmetric under the null as its members, and the form stays small.
    """
    if np.count_nonzero(variances) <= max_signs:
        return counted_places(variances)
    shares = (variances / variances.sum()).round(14)
    return _bundles(shares, shares.argsort(kind="stable"), max_signs)


@kernel()
def _bundles(shares: np.ndarray, order: np.ndarray, max_signs: int) -> np.ndarray:
    signs, sign, last, total = np.empty_like(order), -1, -1, 0.0
    for cluster in order:
        total += shares[cluster]
        bundle = int((total - shares[cluster] / 2) * max_signs)
        sign, last = sign + (bundle != last), bundle
        signs[cluster] = sign
    return signs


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
