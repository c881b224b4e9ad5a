import numpy as np
import pytest

from connote.stats import own
from connote.stats.design import Design
from connote.stats.least_squares import LeastSquares
from connote.stats.sign_test import SignTest
from connote.stats.units import Outcomes
from connote.stats.ways import Recoding


def difference(clusters, noise, shift):
    """Of odd clusters from even ones."""
    group = (clusters % 2.0)[:, None]
    design = Design(np.arange(len(clusters)), np.ones(len(clusters)), group)
    fit = LeastSquares(design, Outcomes.of_means(noise + group * shift))
    return fit.estimate(design.coefficients[0])


@pytest.fixture
def pair():
    """A word that 12 of 300 clusters use, numbered in another order, and a noisy background."""
    random = np.random.default_rng(0)
    places, shift = random.permutation(300)[:12], random.normal(size=40)
    total = difference(places, 0.1 * random.normal(size=(12, 40)), shift)
    background = difference(np.arange(300), random.normal(size=(300, 40)), shift)
    return total, background, places


def by_definition(total, background, places):
    d = background.value
    slope = total.value @ d / (d @ d)
    scores = -slope * background.scores
    scores[places] += total.scores
    return total.value - slope * d, scores - np.outer(scores @ d, d) / (d @ d)


@pytest.mark.parametrize(("max_others", "slack"), [(300, 1e-9), (10, 0.03)])
def test_own_scores_have_the_noise_of_every_cluster(pair, monkeypatch, max_others, slack):
    monkeypatch.setattr(own, "_MAX_OTHER_CLUSTERS", max_others)
    total, background, places = pair
    value, scores = by_definition(*pair)
    [part], _ = own.own_parts([total], [background], 0.0, Recoding(places))
    np.testing.assert_allclose(part.value, value)
    np.testing.assert_allclose(part.scores[:12], scores[places])
    assert len(part.scores) <= 12 + max_others + 1
    assert part.noise == pytest.approx(np.sum(scores**2), rel=slack)


def test_where_the_background_does_not_differ_own_is_tested_as_the_total_is(pair):
    total, background, places = pair
    background.value = 0 * background.value
    [part], _ = own.own_parts([total], [background], 0.0, Recoding(places))
    np.testing.assert_allclose(SignTest([part]).forms, SignTest([total]).forms)
