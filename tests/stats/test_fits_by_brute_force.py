"""A fit's left-out sizes, intervals and tests against refitting, through the public methods."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import connote as cn
from tests.stats.sample import OUTCOMES, SAMPLE, as_uses, random_table, without_each_speaker
from tests.toy import cr2_scores, make_toy

pytestmark = pytest.mark.filterwarnings("ignore:Few clusters")


def sizes(table, formula, **options):
    return as_uses(table).regress(formula, reps=1, **options).tidy()["estimate"].to_numpy()


@pytest.mark.parametrize("weights", ["use", "unit", "cluster"])
@pytest.mark.parametrize(
    ("formula", "vcov"),
    [
        ("party + age", "CR2"),
        ("party + age + tone", "CR1"),
        ("tone + venue | speaker", "CR1"),
        ("side + tone | topic", "CR1"),
    ],
)
def test_leave_one_out_equals_refits(formula, vcov, weights):
    table = SAMPLE.copy()
    table.loc[(table["speaker"] == "s02") & (table["tone"] > 0), "topic"] = "this speaker's own"
    options = {"weights": weights, "vcov": vcov}
    found = as_uses(table).regress(formula, reps=1, **options).leave_one_out()
    refits = [sizes(rest, formula, **options) for rest in without_each_speaker(table)]
    assert found.index.tolist() == sorted(set(table["speaker"]))
    assert found.to_numpy() == pytest.approx(np.array(refits))


def test_leave_one_out_of_a_large_fit_follows_refits():
    """Past 2,500 rows a closed form stands in for the exact update."""
    table = random_table(0, 2_600)
    fit = as_uses(table).regress("side", weights="cluster", reps=1)
    full, speakers = fit.tidy()["estimate"][0], [0, 1, 1_300, 2_599]
    changes = fit.leave_one_out().loc[speakers].to_numpy()[:, 0] - full
    refits = [sizes(table.drop(index=s), "side", weights="cluster")[0] for s in speakers]
    assert changes == pytest.approx(np.array(refits) - full, rel=1e-2)


@pytest.mark.parametrize("conf_level", [0.8, 0.95])
def test_jackknife_interval_of_a_size(conf_level):
    refits = [sizes(rest, "side", weights="use")[0] for rest in without_each_speaker(SAMPLE)]
    std_error = np.std(refits) * np.sqrt(14 - 1)
    options = {"weights": "use", "interval": "jackknife", "conf_level": conf_level}
    row = as_uses(SAMPLE).regress("side", reps=1, **options).tidy().iloc[0]
    assert row["std_error"] == pytest.approx(std_error)
    limits = stats.t.interval(conf_level, 14 - 1, row["estimate"], std_error)
    assert (row["conf_low"], row["conf_high"]) == pytest.approx(limits)


def test_a_fit_of_more_units_than_are_handled_at_once():
    table = random_table(1, 9_000)
    row = as_uses(table).regress("side", weights="cluster", reps=1).tidy().iloc[0]
    sides = table.groupby("side")[OUTCOMES]
    assert row["raw"] - row["estimate"] == pytest.approx((sides.sem() ** 2).to_numpy().sum())


def test_a_cluster_of_very_high_leverage_keeps_its_variance():
    table = random_table(2, 12).assign(age=[*range(11), 3_000])
    fits = [sm.OLS(table[y], sm.add_constant(table["age"])).fit(cov_type="HC2") for y in OUTCOMES]
    row = as_uses(table).regress("age", weights="cluster", reps=1).tidy().iloc[0]
    assert row["raw"] - row["estimate"] == pytest.approx(sum(fit.bse["age"] ** 2 for fit in fits))


def test_a_large_common_mean_changes_no_size():
    moved = SAMPLE.copy()
    moved[OUTCOMES] += 1_000
    expected = sizes(SAMPLE, "party + tone", weights="cluster")
    assert sizes(moved, "party + tone", weights="cluster") == pytest.approx(expected)


def test_many_covariates_with_many_levels_keep_their_units_apart():
    """Nine columns of 256 levels have more combinations than a 64-bit key can number."""
    table = random_table(3, 512)
    for column in range(9):
        table[f"x{column}"] = np.tile(np.random.default_rng(column).permutation(256), 2)
    formula = " + ".join(f"x{column}" for column in range(9))
    fit = as_uses(table).regress(formula, weights="cluster", reps=1)
    assert (fit.n_units, fit.n_clusters) == (512, 512)


def statistic(x, y, speakers):
    """|b|² / tr V of the first column."""
    value, scores = cr2_scores(x, y, speakers, np.eye(x.shape[1])[0])
    return value @ value / np.sum(scores**2)


@pytest.mark.parametrize(("n_controls", "within", "slack"), [(2, False, 0.008), (18, True, 0.04)])
def test_p_value_is_the_share_of_sign_patterns_that_are_as_extreme(n_controls, within, slack):
    """Exactly so for covariates of the speakers, and nearly for those that vary within them."""
    table = random_table(4, 6, uses_each=[3, 9, 4, 12, 6, 8])
    controls = [f"x{number}" for number in range(n_controls)]
    values = np.random.default_rng(0).normal(size=(42, 1 + n_controls))
    table[["tone", *controls]] = values if within else values[table["speaker"]]
    table["y1"] += 0.5 * table["tone"]
    x = np.column_stack([table[["tone", *controls]], np.ones(len(table))])
    y, speakers = table[OUTCOMES].to_numpy(), table["speaker"].to_numpy()
    fitted = x[:, 1:] @ np.linalg.lstsq(x[:, 1:], y)[0]
    flipped = [
        statistic(x, fitted + np.array(signs)[speakers, None] * (y - fitted), speakers)
        for signs in itertools.product([1, -1], repeat=6)
    ]
    share = np.mean(np.array(flipped) >= statistic(x, y, speakers) * (1 - 1e-9))
    fit = as_uses(table).regress(" + ".join(["tone", *controls]), weights="use", reps=40_000)
    assert fit.tidy()["p_value"][0] == pytest.approx(share, abs=slack)


def test_the_smallest_p_value_counts_the_sample_itself():
    table = random_table(5, 60)
    table["y1"] += 10 * (table["side"] == "left")
    assert as_uses(table).regress("side", weights="cluster", reps=99).tidy()["p_value"][0] == 0.01


def test_with_thousands_of_clusters_the_p_value_is_the_t_tests():
    """Past 128 clusters, they share signs."""
    table = random_table(6, 3_000)
    table["y1"] -= table.groupby("side")["y1"].transform("mean") - 0.13 * (table["side"] == "left")
    expected = stats.ttest_ind(*(side["y1"] for _, side in table.groupby("side"))).pvalue
    fit = as_uses(table, ["y1"]).regress("side", weights="cluster", reps=9_999)
    assert 0.005 < expected < 0.02
    assert fit.tidy()["p_value"][0] == pytest.approx(expected, abs=0.004)


@pytest.mark.filterwarnings("ignore:No inference")
def test_a_joint_test_leaves_out_a_level_with_one_cluster():
    table = pd.concat([SAMPLE, SAMPLE[:1].assign(speaker="s99", party="Z", y1=50.0)])
    with_lone, without = (
        as_uses(rows).regress("party", weights="cluster", reps=9_999).joint_tests().iloc[0]
        for rows in (table, SAMPLE)
    )
    assert with_lone["n_coefficients"] == 2
    assert with_lone["p_value"] == pytest.approx(without["p_value"], abs=0.03)


def test_a_scans_p_value_is_no_smaller_than_the_sign_patterns_allow():
    toy = make_toy(n_speakers=6)
    meta = toy.corpus.meta[["speaker", "party"]]
    corpus = cn.Corpus.from_tokens(toy.lists, meta, cluster="speaker")
    assert cn.scan("party", corpus, toy.alc, words=["tax"])["p_value"][0] == 2 / 2**6
