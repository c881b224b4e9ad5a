"""The restricted wild cluster bootstrap of |b|^2 / tr V, as one quadratic form in the signs."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from connote.runtime.jit import kernel
from connote.stats import ways
from connote.stats.influence import counted_places
from connote.stats.saddlepoint import normal_tail
from connote.stats.sign_form import Restoring, Testable, fitted_of, sign_form
from connote.stats.sums import row_dots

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
            fitted = fitted_of(part)
            values.append(part.value)
            contrasts.append(fitted.contrast)
            variances, noises = variances + fitted.variances, noises + part.way_noises
        tested, noise = np.array(values), float(ways.cautious_variance(noises))
        self.statistic = float(np.vdot(tested, tested)) / noise if noise > 0 else np.nan
        self.forms: list[np.ndarray] = []
        if not noise > 0:
            return
        restoring = Restoring.of(np.array(contrasts), tested)
        for way, rows in enumerate(fitted.way_rows[: ways.CELL]):
            own = variances[rows]
            if way == ways.noisier(noises) or own.sum() ** 2 / (own @ own) < _MANY_CLUSTERS:
                signs = _sign_of_cluster(own, max_signs)
                self.forms.append(sign_form(parts, way, signs, restoring, self.statistic, noise))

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
