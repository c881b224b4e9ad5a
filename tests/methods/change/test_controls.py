import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import connote as cn


@pytest.fixture(scope="module")
def uses():
    """Nothing changes but the mix: later speakers and later scores both lie further out."""
    random = np.random.default_rng(0)
    meta = pd.DataFrame([(s, t) for s in range(40) for t in range(16)], columns=["speaker", "t"])
    meta = meta[(meta["t"] - 0.4 * meta["speaker"]).abs() < 6].reset_index(drop=True)
    meta["score"] = random.normal(size=len(meta)) + (meta["t"] >= 8)
    meta["side"] = np.where(meta["speaker"] % 2, "a", "b")
    matrix = random.normal(2, 0.3, (len(meta), 4))
    matrix[:, 0] += meta["speaker"] / 8
    matrix[:, 1] += meta["score"]
    vectors = cn.Vectors(["x", "y"], np.eye(2, 4))
    return cn.Uses.from_array(matrix, meta, vectors=vectors, cluster="speaker")


def adjusted(uses, right):
    """Each period's mean prediction for all the rows, from statsmodels."""
    columns = []
    for outcome in uses.matrix.T:
        fit = smf.ols(f"y ~ C(t) + {right}", uses.meta.assign(y=outcome)).fit()
        columns.append([fit.predict(uses.meta.assign(t=t)).mean() for t in range(16)])
    return np.transpose(columns)


@pytest.mark.parametrize(
    ("controls", "right"),
    [("score", "score"), ("| speaker", "C(speaker)"), ("score | speaker", "score + C(speaker)")],
)
def test_periods_equal_least_squares_predictions(uses, controls, right):
    trend = cn.trend(uses, "t", controls=controls)
    np.testing.assert_allclose(trend.matrix, adjusted(uses, right), atol=1e-5)


def test_each_group_is_adjusted_within_itself(uses):
    trend = cn.trend(uses, "t", by="side", controls="score | speaker")
    expected = adjusted(uses.subset(side="b"), "score + C(speaker)")
    np.testing.assert_allclose(trend.matrix[1::2], expected, atol=1e-5)


def test_intervals_equal_a_regressions_predictions(uses):
    ours = cn.trend(uses, "t", controls="score").similarity("x")
    fit = uses.regress("C(t) + score", weights="unit", reps=1)
    columns = ["estimate", "std_error", "n_uses"]
    pd.testing.assert_frame_equal(
        ours[columns], fit.predict({"t": range(16)}).similarity("x")[columns]
    )


def test_a_change_of_mix_is_no_break_and_no_difference_between_sides(uses):
    plain, held = (cn.trend(uses, "t", controls=each) for each in (None, "score | speaker"))
    gap = lambda trend: np.abs(np.diff(trend.split(8).matrix, axis=0)).max()  # noqa: E731
    assert gap(plain) > 1 and gap(held) < 0.15
    assert held.test()["p_value"][0] > 0.05 and held.test()["statistic"][0] < 5
    assert plain.test()["statistic"][0] > 20


def test_rolling_pools_the_adjusted_periods(uses):
    single, pooled = (cn.trend(uses, "t", controls="score", rolling=n) for n in (1, 3))
    expected = np.average(single.matrix[4:7], 0, single.groups()["n_clusters"][4:7])
    np.testing.assert_allclose(pooled.matrix[5], expected)


def test_a_period_whose_speakers_are_in_no_other_is_dropped(uses):
    lone = uses.assign(who=uses.meta["speaker"] + 100 * (uses.meta["t"] == 0))
    with pytest.warns(cn.ConnoteWarning, match="Dropped 15 uses in '0'"):
        trend = cn.trend(lone, "t", controls="| who")
    expected = cn.trend(uses.subset(uses.meta["t"] > 0), "t", controls="| speaker").matrix
    assert trend.groups()["n_uses"][0] == 0
    np.testing.assert_allclose(trend.matrix[1:], expected, atol=1e-8)


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ("t", "follow from the time"),
        ("| t", "do not overlap"),
        ("scor", "Did you mean"),
        ("", "no covariate"),
    ],
)
def test_bad_controls(uses, controls, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.trend(uses, "t", controls=controls)
