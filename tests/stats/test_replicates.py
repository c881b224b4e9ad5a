import numpy as np
import pytest
from scipy import stats

from connote.stats.replicates import mean_interval, replicate_interval

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def draws():
    """Six replicates, of which 6, 3, 2, 1 and 0 have each quantity."""
    values = np.random.default_rng(0).normal(size=(6, 5))
    return np.where(np.arange(6)[:, None] < [6, 3, 2, 1, 0], values, np.nan)


def test_the_interval_is_the_replicates_own_spread(draws):
    interval, n = replicate_interval(draws, 0.9)
    assert n.tolist() == [6, 3, 2, 1, 0]
    found = np.transpose(interval)
    for column, count in enumerate([6, 3, 2]):
        mean, spread = draws[:count, column].mean(), draws[:count, column].std(ddof=1)
        ends = stats.t.interval(0.9, count - 1, mean, spread)
        assert found[column] == pytest.approx([mean, spread, *ends])
    np.testing.assert_equal(found[3], [draws[0, 3], np.nan, np.nan, np.nan])
    assert np.isnan(found[4]).all()


def test_limits_clip_the_ends_and_rare_quantities_are_missing(draws):
    interval, n = replicate_interval(draws, 0.999, limits=(-1, 1), fewest=3)
    np.testing.assert_equal(interval.conf_low, [-1, -1, np.nan, np.nan, np.nan])
    np.testing.assert_equal(interval.conf_high, [1, 1, np.nan, np.nan, np.nan])
    assert np.isnan(interval.estimate).tolist() == [False, False, True, True, True]
    assert n.tolist() == [6, 3, 2, 1, 0]


def test_the_mean_of_a_sample(draws):
    known = draws[:3, 1]
    ends = stats.ttest_1samp(known, 0).confidence_interval(0.8)
    assert mean_interval(draws[:, 1], 0.8) == pytest.approx([known.mean(), stats.sem(known), *ends])
    np.testing.assert_equal(tuple(mean_interval([2.0])), (2, np.nan, np.nan, np.nan))
    assert np.isnan(mean_interval([np.nan])).all()
