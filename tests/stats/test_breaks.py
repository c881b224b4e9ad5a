import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, signal

import connote as cn
from connote.stats.breaks import likeliest_shift, several_shifts
from connote.stats.persistence import autocorrelations


def shift(series, sizes=None, reps=99, seed=0):
    return likeliest_shift(series, np.ones(len(series)) if sizes is None else sizes, reps, seed)


@given(st.integers(0, 999), st.integers(8, 60))
def test_statistic_is_the_largest_regression_f(seed, count):
    series, trim = np.random.default_rng(seed).normal(size=count), max(2, int(0.15 * count))
    fits = {
        position: sm.OLS(series, sm.add_constant(1.0 * (np.arange(count) >= position))).fit()
        for position in range(trim, count - trim + 1)
    }
    best = max(fits, key=lambda position: fits[position].fvalue)
    found = shift(series, reps=1)
    assert (found.position, found.statistic) == (best, pytest.approx(fits[best].fvalue))
    assert [*found.before, *(found.after - found.before)] == pytest.approx(fits[best].params)


@pytest.mark.parametrize("width", [3, 50])
def test_vectors_pool_their_squares_over_dimensions(width):
    series = np.random.default_rng(1).normal(size=(20, width))
    within = {
        k: k * series[:k].var(0).sum() + (20 - k) * series[k:].var(0).sum() for k in range(3, 18)
    }
    best = min(within, key=within.get)
    found = shift(series)
    assert found.position == best
    assert found.statistic == pytest.approx(18 * (20 * series.var(0).sum() / within[best] - 1))


@pytest.mark.parametrize(
    ("count", "width", "phi", "low", "high"),
    [
        (60, 1, 0, 0.02, 0.08),
        (60, 10, 0, 0.02, 0.08),
        (8, 1, 0.6, 0, 0.08),
        (20, 1, 0.6, 0.02, 0.08),
        (12, 10, 0.6, 0, 0.08),
    ],
)
def test_false_alarms(count, width, phi, low, high):
    random = np.random.default_rng(0)
    noise = signal.lfilter([1], [1, -phi], random.normal(size=(500, count, width)), axis=1)
    p_values = [shift(series, reps=39, seed=seed).p_value for seed, series in enumerate(noise)]
    assert low <= np.mean(np.less_equal(p_values, 0.05)) <= high


def test_a_thin_periods_shock_may_persist_without_being_a_break():
    random = np.random.default_rng(0)
    sizes = np.geomspace(1, 100, 8)[random.integers(0, 8, (400, 10))]
    noise = signal.lfilter([1], [1, -0.6], random.normal(size=sizes.shape) / np.sqrt(sizes))
    p_values = [shift(series, own, 39).p_value for series, own in zip(noise, sizes, strict=True)]
    assert np.mean(np.less_equal(p_values, 0.05)) <= 0.08


@pytest.mark.parametrize(("count", "width", "step"), [(20, 1, 4), (12, 10, 1.5)])
def test_a_large_break_in_a_short_series_is_still_found(count, width, step):
    noise = np.random.default_rng(0).normal(size=(60, count, width))
    draws = noise + step * (np.arange(count) >= count // 2)[:, None]
    assert np.mean([shift(series).p_value <= 0.05 for series in draws]) > 0.75


def test_the_autocorrelations_are_quantiles_of_the_restricted_likelihood():
    series = signal.lfilter([1], [1, -0.5], np.random.default_rng(0).normal(size=15))
    sides, grid = np.eye(2)[np.arange(15) // 8], np.linspace(-1, 1, 4_001)[1:-1]

    def density(phi):
        covariance = linalg.toeplitz(phi ** np.arange(15)) / (1 - phi**2)
        fit = sm.GLS(series, sides, sigma=covariance).fit()
        determinants = linalg.det(covariance) / linalg.det(fit.normalized_cov_params)
        return (determinants * fit.ssr**13 * (1 - phi**2)) ** -0.5

    grid = np.sin(np.pi / 2 * grid[::10])
    mass = np.cumsum([density(phi) * np.sqrt(1 - phi**2) for phi in grid])
    expected = np.interp([0.1, 0.3, 0.5, 0.7, 0.9], mass / mass[-1], grid)
    assert autocorrelations(series[:, None], sides, 5) == pytest.approx(expected, abs=0.01)


def test_several_breaks_are_dated_and_a_needless_one_is_not_significant():
    levels = np.repeat([[0, 0], [3, 0], [3, 2]], [20, 15, 25], axis=0)
    series = np.tile(levels, 4) + np.random.default_rng(0).normal(size=(60, 8))
    first, second, third = several_shifts(series, np.ones(60), 3, 199, 0)
    assert (first.position, second.position) == (20, 35)
    assert first.p_value <= second.p_value <= 0.05 < third.p_value
    assert second.before == pytest.approx(series[second.start : 35].mean(axis=0))
    assert len(several_shifts(series[14:26], np.ones(12), 3, 9, 0)) == 1


def test_thin_noisy_periods_do_not_hide_or_move_a_break():
    random, sizes = np.random.default_rng(0), np.repeat([1.0, 100], [15, 35])
    draws = random.normal(size=(50, 50)) / np.sqrt(sizes) + 0.3 * (np.arange(50) >= 35)
    dated = lambda sizes: np.mean([abs(shift(y, sizes, 1).position - 35) <= 1 for y in draws])  # noqa: E731
    assert dated(sizes) > 0.9 > 0.6 > dated(None)


def test_scale_and_level_do_not_matter():
    series = np.random.default_rng(2).normal(size=30)
    plain, moved = shift(series), shift(1e3 + series * 1e-4)
    assert moved[:4] == pytest.approx(plain[:4], rel=1e-5)


def test_a_noiseless_step():
    found = shift(np.repeat([0.0, 1.0], [12, 8]))
    assert (found.position, found.statistic, found.p_value) == (12, np.inf, 0.01)


def test_thin_noisy_periods_barely_move_the_means_on_each_side():
    values = np.repeat([0.0, 50.0], 12) + np.random.default_rng(0).normal(0, 0.1, 24)
    sizes = np.tile([1_000, 1_000, 1_000, 1], 6)
    values[sizes == 1] += [400, 300, -200, 500, -100, 200]
    series = pd.DataFrame({"period": range(24), "estimate": values, "n_clusters": sizes})
    found = cn.find_break(series, reps=1).iloc[0]
    assert (found["before"], found["after"]) == pytest.approx((0, 50), abs=3)


def test_the_autocorrelation_is_not_understated():
    """The residuals around two fitted means give about 0.33 here."""
    noise = signal.lfilter([1], [1, -0.5], np.random.default_rng(0).normal(size=(200, 40)), axis=1)
    periods, lines = np.tile(np.arange(40), 200), np.repeat(np.arange(200), 40)
    series = pd.DataFrame({"period": periods, "line": lines, "estimate": noise.ravel()})
    assert cn.find_break(series, reps=1)["autocorrelation"].mean() == pytest.approx(0.5, abs=0.1)
