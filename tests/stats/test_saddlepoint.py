import numpy as np
import pytest
from scipy import optimize, stats

from connote.stats.saddlepoint import normal_tail


def hollow(seed, size, rank):
    factors = np.random.default_rng(seed).normal(size=(size, rank))
    form = factors @ factors.T
    return form - np.diag(np.diag(form))


def from_eigenvalues(form, x):
    weights = np.linalg.eigvalsh(form)
    poles = 0.5 * (1 - 1e-14) / weights[[0, -1]]
    s = optimize.brentq(lambda s: np.sum(weights / (1 - 2 * s * weights)) - x, *poles, xtol=1e-18)
    root = np.sign(s) * np.sqrt(2 * s * x + np.log1p(-2 * s * weights).sum())
    wald = s * np.sqrt(2 * np.sum((weights / (1 - 2 * s * weights)) ** 2))
    return stats.norm.sf(root + np.log(wald / root) / root)


@pytest.mark.parametrize(("size", "rank"), [(2, 1), (3, 5), (9, 1), (33, 4), (64, 100), (128, 2)])
@pytest.mark.parametrize("deviations", [-3, -0.2, 0.01, 2, 30, 300])
def test_the_tail_is_that_which_the_eigenvalues_give(size, rank, deviations):
    form = hollow(size, size, rank)
    x = deviations * np.linalg.norm(form)
    expected = from_eigenvalues(form, x)
    assert normal_tail(form + np.eye(size), x) == pytest.approx(expected, rel=1e-7, abs=0)
    assert normal_tail(1e-60 * form, 1e-60 * x) == pytest.approx(expected, rel=1e-7, abs=0)


def test_the_tail_is_smooth_through_the_mean():
    form = hollow(0, 20, 3)
    near = [normal_tail(form, x * np.linalg.norm(form)) for x in (-1e-3, 0, 1e-3)]
    assert near[0] > near[1] > near[2]
    assert near[1] == pytest.approx((near[0] + near[2]) / 2, abs=1e-5)


def test_signs_that_touch_no_other_add_nothing():
    form = hollow(1, 6, 2)
    padded = np.insert(np.insert(form, [0, 3, 6], 0, axis=0), [0, 3, 6], 0, axis=1)
    assert normal_tail(padded, 9.0) == pytest.approx(normal_tail(form, 9.0))
    assert normal_tail(np.eye(4), 0.0) == 1
