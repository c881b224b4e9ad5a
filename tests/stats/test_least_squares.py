"""The core against its definitions, on unbalanced clusters whose covariates vary inside them."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from connote.stats import jackknife
from connote.stats.design import Design
from connote.stats.least_squares import LeastSquares
from connote.stats.norms import squared_norm
from connote.stats.sign_test import SignTest
from connote.stats.units import Outcomes
from tests.toy import cr2_scores, debiased_square

seeds = st.integers(0, 10_000)


def problem(seed, n_clusters=9, within=True, effect=0.0):
    random = np.random.default_rng(seed)
    clusters = np.repeat(np.arange(n_clusters), random.integers(1, 7, n_clusters))
    n = len(clusters)
    covariates = random.normal(size=(n, 2)) if within else random.normal(size=(n, 2))[clusters]
    y = random.normal(size=(n, 5)) + random.normal(size=(n_clusters, 5))[clusters]
    y += effect * covariates[:, :1]
    weights = random.uniform(0.3, 3, n)
    root = np.sqrt(weights)[:, None]
    x = np.column_stack([np.ones(n), covariates])
    return SimpleNamespace(**locals(), wx=x * root, wy=y * root)


def solve(p, counts=None, **options):
    design = Design(p.clusters, p.weights, p.covariates, **options)
    fit = LeastSquares(design, Outcomes.of_means(p.y), counts=counts)
    return fit, fit.estimate(design.coefficients[0])


def assert_same_estimate(estimate, value, scores):
    np.testing.assert_allclose(estimate.value, value, atol=1e-8)
    np.testing.assert_allclose(estimate.scores, scores, atol=1e-7)


@given(seeds)
def test_cr2_scores_follow_the_definition(seed):
    p = problem(seed)
    assert_same_estimate(solve(p)[1], *cr2_scores(p.wx, p.wy, p.clusters, np.eye(3)[1]))


@given(seeds)
def test_cr1_noise_is_statsmodels_clustered_variance(seed):
    p = problem(seed)
    fits = [
        sm.WLS(y, p.x, p.weights).fit(cov_type="cluster", cov_kwds={"groups": p.clusters})
        for y in p.y.T
    ]
    _, estimate = solve(p, np.ones(p.n))
    assert estimate.value == pytest.approx([fit.params[1] for fit in fits])
    assert estimate.noise == pytest.approx(sum(fit.bse[1] ** 2 for fit in fits))


def test_without_clusters_cr2_is_hc2():
    p = problem(0, 30)
    p.clusters = np.arange(p.n)
    variance = sum(sm.WLS(y, p.x, p.weights).fit(cov_type="HC2").bse[1] ** 2 for y in p.y.T)
    assert solve(p)[1].noise == pytest.approx(variance)


@pytest.mark.parametrize("kinds", [["nested"], ["crossed"], ["nested", "crossed"]])
@pytest.mark.parametrize("seed", range(5))
def test_absorbed_effects_equal_dummies(kinds, seed):
    p = problem(seed, 25)
    codes = {"nested": p.clusters, "crossed": p.random.integers(0, 4, p.n)}
    dummies = [np.eye(codes[kind].max() + 1)[codes[kind]] * p.root for kind in kinds]
    x = np.hstack([p.wx, *dummies])
    _, estimate = solve(p, effects=[codes[kind] for kind in kinds])
    assert_same_estimate(estimate, *cr2_scores(x, p.wy, p.clusters, np.eye(x.shape[1])[1]))


@pytest.mark.parametrize("width", [1, 5, 12])
def test_cr2_scores_of_clusters_larger_and_smaller_than_the_design(width):
    random = np.random.default_rng(width)
    clusters = np.repeat(np.arange(12), [1, 2, 3, 5, 7, 8, 9, 13, 14, 20, 30, 40])
    x, y = random.normal(size=(len(clusters), width)), random.normal(size=(len(clusters), 3))
    design = Design(clusters, np.ones(len(x)), x)
    estimate = LeastSquares(design, Outcomes.of_means(y)).estimate(design.coefficients[0])
    with_intercept = np.column_stack([x, np.ones(len(x))])
    assert_same_estimate(estimate, *cr2_scores(with_intercept, y, clusters, np.eye(width + 1)[0]))


@pytest.mark.parametrize("seed", range(3))
def test_absorbing_a_crossed_effect_keeps_the_estimate_and_nearly_its_noise(seed):
    p = problem(seed, 60)
    effects = [p.random.integers(0, 15, p.n)]
    p.y += 5 * p.random.normal(size=(15, 5))[effects[0]]
    exact, quick = (solve(p, effects=effects, absorb_crossed=flag)[1] for flag in (False, True))
    assert quick.value == pytest.approx(exact.value)
    assert quick.noise == pytest.approx(exact.noise, rel=0.01)


@pytest.mark.parametrize("n_zeros", [1, 9])  # narrow and wide designs are factored differently
def test_a_collinear_design_still_gives_what_it_can(n_zeros):
    p = problem(0, 20)
    a, b = p.covariates.T
    design = Design(p.clusters, p.weights, np.column_stack([a, b, 2 * b, np.zeros((p.n, n_zeros))]))
    combinations = np.array([[1, 0, 0, 0], [0, 1, 2, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
    combinations = np.pad(combinations, [(0, 0), (0, n_zeros - 1)])
    assert design.is_estimable(combinations).tolist() == [True, True, False, False]
    solution = LeastSquares(design, Outcomes.of_means(p.y)).solution
    expected = np.linalg.lstsq(p.wx, p.wy)[0][1:]
    np.testing.assert_allclose(combinations[:2] @ design.coefficients @ solution, expected)


def test_nearly_collinear_powers_keep_an_orthonormal_basis():
    years = np.arange(1946.0, 2025)
    design = Design(np.arange(79), np.ones(79), years[:, None] ** [1, 2, 3])
    design.check(["year", "square", "cube"])
    np.testing.assert_allclose(design.basis.T @ design.basis, np.eye(4), atol=1e-9)


@given(seeds)
def test_shifts_are_what_a_refit_without_the_cluster_loses(seed):
    p = problem(seed)
    refits = [np.linalg.lstsq(p.wx[p.clusters != g], p.wy[p.clusters != g])[0][1] for g in range(9)]
    np.testing.assert_allclose(jackknife.linear(solve(p)[1]).left_out, refits, atol=1e-7)


@given(seeds)
def test_left_out_sizes_equal_refits(seed):
    p = problem(seed, within=False)
    refits = [
        debiased_square(p.wx[kept], p.wy[kept], p.clusters[kept], np.eye(3)[1])
        for kept in (p.clusters != g for g in range(9))
    ]
    assert jackknife.exact_squared_norms(solve(p)[1]) == pytest.approx(refits, rel=1e-6, abs=1e-8)


def test_degrees_of_freedom_of_two_equal_groups_are_the_t_tests():
    design = Design(np.arange(12), np.ones(12), (np.arange(12.0) % 2)[:, None])
    fit = LeastSquares(design, Outcomes.of_means(np.random.default_rng(0).normal(size=(12, 3))))
    assert fit.estimate(design.coefficients[0]).satterthwaite_df() == pytest.approx(10)


def refitted_statistic(x, y, clusters, tested):
    """The Wald-like ratio for some columns, in a basis where their estimates are uncorrelated."""
    rows = np.eye(x.shape[1])[tested]
    whitened = np.linalg.solve(np.linalg.cholesky(rows @ np.linalg.inv(x.T @ x) @ rows.T), rows)
    parts = [cr2_scores(x, y, clusters, contrast) for contrast in whitened]
    return sum(value @ value for value, _ in parts) / sum(np.sum(s**2) for _, s in parts)


@pytest.mark.parametrize("tested", [[1], [1, 2]])
@pytest.mark.parametrize("seed", range(4))
def test_the_quadratic_form_decides_as_refitting_every_sign_pattern_does(tested, seed):
    p = problem(seed, 7, within=False, effect=0.3)
    fit, _ = solve(p)
    contrasts = fit.testable(fit.design.coefficients[np.array(tested) - 1])
    test = SignTest(list(map(fit.estimate, contrasts)))
    observed = refitted_statistic(p.wx, p.wy, p.clusters, tested)
    assert test.statistic == pytest.approx(observed)

    null = np.delete(p.wx, tested, axis=1)
    fitted = null @ np.linalg.lstsq(null, p.wy)[0]
    patterns = np.array(list(itertools.product([1.0, -1.0], repeat=7)))
    samples = (fitted + signs[p.clusters, None] * (p.wy - fitted) for signs in patterns)
    exceeds = [
        refitted_statistic(p.wx, y, p.clusters, tested) >= observed * (1 - 1e-9) for y in samples
    ]
    assert [v @ test.forms[0] @ v >= -1e-9 for v in patterns] == exceeds
    assert test.bootstrap_p(20_000, 0) == pytest.approx(np.mean(exceeds), abs=0.012)


@pytest.mark.parametrize("seed", range(6))
def test_saddlepoint_follows_the_bootstrap(seed):
    test = SignTest([solve(problem(seed, 150, effect=0.06))[1]])
    assert test.saddlepoint_p() == pytest.approx(test.bootstrap_p(40_000, 0), rel=0.15, abs=0.004)


def test_bundled_signs_keep_p_values_uniform():
    estimates = (solve(problem(seed, 120))[1] for seed in range(300))
    p_values = [SignTest([estimate], 24).bootstrap_p(199, 0) for estimate in estimates]
    assert stats.kstest(p_values, "uniform").pvalue > 0.01


@pytest.mark.parametrize("scale", [1e-30, 1.0, 1e30])
@pytest.mark.parametrize("n_clusters", [60, 900])
def test_the_error_of_many_scores_keeps_six_digits(n_clusters, scale):
    random = np.random.default_rng(0)
    design = Design(np.arange(n_clusters), np.ones(n_clusters), random.normal(size=(n_clusters, 2)))
    y = scale * random.normal(size=(n_clusters, 50))
    y -= design.basis @ (design.basis.T @ y)  # so that the size is negative, and only pairs count
    parts = LeastSquares(design, Outcomes.of_means(y)).combinations(np.eye(2), two_way=False)
    products = sum(part.scores @ part.scores.T for part in parts)
    expected = np.sqrt(4 * np.sum(np.triu(products, 1) ** 2))
    assert squared_norm(parts, 0.95).std_error == pytest.approx(expected, rel=1e-6, abs=0)


@given(seeds, st.sampled_from([0.0, 0.2, 3.0]))
def test_interval_ends_where_the_z_test_begins_to_reject(seed, effect):
    _, estimate = solve(problem(seed, 20, effect=effect))
    value, scores = estimate.value, estimate.scores
    products = scores @ scores.T
    pairs = np.sum(products**2) - np.sum(np.diag(products) ** 2)
    along = np.sum((scores @ value) ** 2) / (value @ value)
    size = squared_norm([estimate], 0.9)

    def spread(t):
        return np.sqrt(4 * max(t, 0) * along + 2 * pairs)

    assert size.estimate == pytest.approx(value @ value - np.trace(products))
    assert size.std_error == pytest.approx(spread(size.estimate))
    z = [(size.estimate - t) / spread(t) for t in (size.conf_low, size.conf_high)]
    assert z == pytest.approx(stats.norm.ppf([0.95, 0.05]))
