import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connote.stats.breaks import period_weights
from connote.stats.events import Jumps


def jump_by_hand(series, weights, date, span):
    """The contrast written out period by period, over its standard error."""
    contrast = np.zeros(len(series))
    for side, rows in ((-1, slice(date - span, date)), (1, slice(date, date + span))):
        contrast[rows] = side * weights[rows] / weights[rows].sum()
    return contrast @ series / np.sqrt(np.sum(contrast**2 / weights))


def uneven(seed, count):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, 40, count).astype(float)
    series = random.normal(size=(count, 3)) / np.sqrt(sizes)[:, None]
    return series, sizes, period_weights(series, sizes)


@given(st.integers(0, 999), st.integers(1, 4), st.integers(4, 26))
def test_one_date_is_ranked_among_all_others(seed, span, date):
    series, sizes, weights = uneven(seed, 30)
    dates = range(span, 31 - span)
    every = np.square([jump_by_hand(series, weights, each, span) for each in dates]).sum(axis=1)
    jumps, own = Jumps(series, sizes, span), every[date - span]
    found = jumps.test(np.array([date]), 1, 0)
    assert found.p_value == pytest.approx(np.mean(every >= own))
    assert found.least_p == pytest.approx(1 / len(every))
    assert jumps.relative_sizes() == pytest.approx(every / np.median(every))
    rows = slice(date, date + span)
    assert found.after == pytest.approx(np.average(series[rows], 0, weights[rows]))


@pytest.mark.parametrize("dates", [(3, 5, 12), (2, 9), (4, 7, 9, 14)])
def test_several_dates_are_ranked_among_all_sets_as_far_apart(dates):
    series, sizes, weights = uneven(1, 16)
    sets = [s for s in itertools.combinations(range(2, 15), len(dates)) if min(np.diff(s)) >= 2]
    jumps = np.array([jump_by_hand(series, weights, date, 2) for date in range(2, 15)])
    gram, lag = jumps @ jumps.T, np.abs(np.subtract.outer(range(13), range(13)))
    correlation = sum((lag == k) * np.trace(gram, k) / np.trace(gram) for k in (0, 2, 3))
    signs = np.zeros((len(sets), 13))
    np.put_along_axis(signs, np.array(sets) - 2, (-1) ** np.arange(len(dates)), axis=1)
    every = np.diag(signs @ gram @ signs.T) / np.diag(signs @ correlation @ signs.T)
    found = Jumps(series, sizes, 2).test(np.array(dates), 5_000, 0)
    assert found.p_value == pytest.approx(np.mean(every >= every[sets.index(dates)]), abs=0.02)


@pytest.mark.parametrize("dates", [[25], [10, 18, 26, 34, 42]])
def test_drift_is_no_event_and_a_planted_switch_is_one(dates):
    random, is_on = np.random.default_rng(0), np.searchsorted(dates, range(50), "right") % 2
    walks = random.normal(size=(200, 50, 5)).cumsum(axis=1) + random.normal(size=(200, 50, 5))

    def rate(draws):
        tests = (Jumps(each, np.ones(50), 3).test(np.array(dates), 39, 0) for each in draws)
        return np.mean([test.p_value <= 0.05 for test in tests])

    assert rate(walks) <= 0.08 and rate(walks[:40] + 5 * is_on[:, None]) > 0.9
