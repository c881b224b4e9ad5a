from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from connote.stats.shares import Choices, relative_performance, wilson


@pytest.mark.parametrize("wins", [0, 3, 12])
def test_wilson(wins):
    expected = stats.binomtest(wins, 12).proportion_ci(0.9, method="wilson")
    assert wilson(wins / 12, 12, 0.9) == pytest.approx(expected, abs=1e-12)


def test_one_shared_sheet_against_the_definitions():
    """Six raters, who differ in their leanings, judge the same 8 of a cue's 90 pairs."""
    rater, pair = np.divmod(np.arange(48), 8)
    won = (pair < np.array([1, 2, 4, 5, 7, 8])[rater]).astype(float)
    choices = Choices(won, rater, np.zeros(48, int), pair)
    found, overall = relative_performance(choices, np.array([0.1]), np.array([90]), 0.9)

    share, residuals = won.mean(), won - won.mean()
    between_raters = stats.sem(won.reshape(6, 8).mean(axis=1)) ** 2
    couples = [(i, j) for i, j in permutations(range(48), 2) if pair[i] == pair[j]]
    between_pairs = np.mean([residuals[i] * residuals[j] for i, j in couples]) / (1 - 1 / 8)
    variance = between_raters + between_pairs * (1 / 8 - 1 / 90 - 1 / 48)
    assert found.estimate == pytest.approx(0.1 + 1.8 * share)
    assert found.std_error == pytest.approx(1.8 * variance**0.5)
    # Each end is a share from which the estimate lies t standard errors away.
    ends = (np.array([found.conf_low, found.conf_high]) - 0.1) / 1.8
    errors = np.sqrt(variance * ends * (1 - ends) / (share * (1 - share)))
    assert (ends - share) / errors == pytest.approx(stats.t.ppf([0.05, 0.95], 5))
    assert overall == pytest.approx(found)


def test_cues_weigh_equally_however_often_they_were_judged():
    won, cue = np.array([1.0, 1, 1, 0, 0, 1]), np.array([1, 1, 1, 1, 0, 0])
    choices = Choices(won, np.arange(6), cue, np.arange(6))
    found = relative_performance(choices, np.array([0, 0.2]), np.array([9, 9]), 0.95)
    assert [interval.estimate for interval in found] == pytest.approx([1, 1.4, 1.2])


def one_cue(won, rater):
    choices = Choices(
        np.array(won, float), np.array(rater), np.zeros(len(won), int), np.arange(len(won))
    )
    return relative_performance(choices, np.zeros(1), np.array([100]), 0.95)[0]


def test_raters_who_happen_to_agree_give_no_more_precision_than_independent_choices():
    found = one_cue([1, 0] * 6, np.repeat([0, 1, 2], 4))
    assert found.std_error == pytest.approx(2 * (0.25 / 12) ** 0.5)


def test_unanimous_choices_count_once_for_each_rater():
    found = one_cue([1] * 12, np.repeat([0, 1, 2], 4))
    assert found.conf_low == pytest.approx(2 * 3 / (3 + stats.t.ppf(0.975, 2) ** 2))
