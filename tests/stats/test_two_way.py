"""Clustering by speaker and by period at once, against statsmodels and brute force."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

import connote as cn
from connote.stats import ways
from tests.stats.sample import OUTCOMES, VECTORS, as_uses
from tests.toy import cr2_scores


def panel(seed, n_years=10, n_speakers=15, n=400, year_effect=1.0):
    """Uses with speaker and year effects, and a `label` that is dealt to whole years."""
    random = np.random.default_rng(seed)
    speaker, year = random.integers(n_speakers, size=n), random.integers(n_years, size=n)
    label = random.permutation(np.arange(n_years) % 2)[year]
    table = pd.DataFrame({"speaker": speaker, "year": 2000 + year, "label": label})
    table["tone"] = random.normal(size=n)
    effects = random.normal(size=(n_speakers, 3))[speaker] * (1 + label[:, None])
    effects += year_effect * random.normal(size=(n_years, 3))[year]
    table[OUTCOMES] = 5 + effects + random.normal(size=(n, 3))
    return table


def noise(fit):
    row = fit.tidy().iloc[0]
    return row["raw"] - row["estimate"]


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize("cluster", [None, ["speaker", "year"], ["year", "speaker"]])
def test_each_dimensions_variance_is_statsmodels(outcome, cluster):
    table = panel(0)
    plain = sm.OLS(table[outcome], sm.add_constant(table[["label", "tone"]])).fit()
    expected = cov_cluster_2groups(plain, table["speaker"].to_numpy(), table["year"].to_numpy())
    fit = as_uses(table, [outcome]).regress(
        "label + tone", cluster=cluster, weights="use", vcov="CR1"
    )
    assert noise(fit) == pytest.approx(expected[0][1, 1])


@pytest.mark.parametrize(("effects", "slack"), [("", 1e-9), ("| speaker", 0.01)])
def test_cr2_is_clusters_plus_periods_less_cells(effects, slack):
    table = panel(1)
    root = (1 / table.groupby("speaker")["year"].transform("size")).to_numpy()[:, None] ** 0.5
    rest = pd.get_dummies(table["speaker"]) if effects else np.ones(len(table))
    x = np.column_stack([table[["label", "tone"]], rest]) * root
    y, contrast = table[OUTCOMES].to_numpy() * root, np.eye(x.shape[1])[0]
    by_speaker, by_year, by_cell = (
        np.sum(cr2_scores(x, y, codes.to_numpy(), contrast)[1] ** 2)
        for codes in (table["speaker"], table["year"], table["speaker"] * 10_000 + table["year"])
    )
    found = noise(as_uses(table).regress(f"label + tone {effects}"))
    assert found == pytest.approx(by_speaker + by_year - by_cell, rel=slack)


def test_a_readings_error_is_the_two_way_jackknifes():
    table = panel(2, year_effect=3)
    table["cell"] = table["speaker"] * 10_000 + table["year"]
    own, word = table[table["label"] == 1], VECTORS["near"] / np.linalg.norm(VECTORS["near"])

    def variance(column):
        means = [own[own[column] != each][OUTCOMES].mean() for each in own[column].unique()]
        return np.var([mean @ word / np.linalg.norm(mean) for mean in means]) * (len(means) - 1)

    speaker, year, cell = map(variance, ("speaker", "year", "cell"))
    found = as_uses(table).by("label", weights="use").similarity("near", debias=False)
    assert speaker + year - cell > max(speaker, year)
    assert found["std_error"][1] ** 2 == pytest.approx(speaker + year - cell)


def test_squared_distance_is_the_regressions_estimate():
    uses = as_uses(panel(3))
    distance = uses.by("label", weights="use").distances(measure="squared").iloc[0]
    fit = uses.regress("label", weights="use").tidy().iloc[0]
    columns = ["estimate", "conf_low", "conf_high"]
    assert distance[columns].tolist() == pytest.approx(fit[columns].tolist())


def test_labels_dealt_to_years_are_seldom_significant_unless_time_is_turned_off():
    def rejected(time):
        tables = (panel(seed, 16, 30, 1_000).drop(columns="tone") for seed in range(60))
        uses = (cn.Uses.from_array(t[OUTCOMES], t, cluster="speaker", time=time) for t in tables)
        return np.mean([u.regress("label", reps=199).tidy()["p_value"][0] <= 0.05 for u in uses])

    assert rejected(None) <= 0.12 and rejected(False) >= 0.3


def test_a_second_way_never_makes_a_result_surer():
    sums = [np.array([3.0, 3.0, 1.0]), np.array([2.0, 1.0, 1.0]), np.array([1.0, 2.0, 5.0])]
    assert ways.cautious_variance(sums).tolist() == [4, 3, 1]
    assert ways.unbiased_variance(sums).tolist() == [4, 2, 1]


def test_recoding_maps_clusters_periods_and_their_cells():
    def codes(clusters, periods):
        clusters, periods = np.array(clusters), np.array(periods)
        return np.hstack([clusters, ways.period_codes(periods), ways.cell_codes(clusters, periods)])

    recode = ways.Recoding(np.array([7, 5]), np.array([9, 0, 4]))
    assert recode(codes([0, 1], [0, 2])).tolist() == codes([7, 5], [9, 4]).tolist()
