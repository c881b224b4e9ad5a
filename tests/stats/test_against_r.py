"""Variances and degrees of freedom against the stored results of estimatr and clubSandwich."""

import pandas as pd
import pytest

from tests.stats.sample import FOLDER, OUTCOMES, SAMPLE, as_uses

pytestmark = pytest.mark.filterwarnings("ignore:Few clusters")

RESULTS = pd.read_csv(FOLDER / "results.csv")
FORMULAS = list(RESULTS["formula"].unique())
every_formula = pytest.mark.parametrize("formula", FORMULAS)
every_weighting = pytest.mark.parametrize("weights", ["use", "unit", "cluster"])


def stored(formula, weights, column):
    """One of R's results, with a row for each term and a column for each outcome."""
    rows = RESULTS[(RESULTS["formula"] == formula) & (RESULTS["weights"] == weights)]
    return rows[column].to_numpy().reshape(len(OUTCOMES), -1).T


def regress(formula, weights, outcomes=OUTCOMES, vcov="CR2"):
    return as_uses(SAMPLE, outcomes).regress(formula, weights=weights, vcov=vcov, reps=1)


def total_variance(fit):
    """tr V, which is what debiasing takes from each squared coefficient."""
    table = fit.tidy()
    return (table["raw"] - table["estimate"]).to_numpy()


def degrees_of_freedom(fit):
    return fit.degrees_of_freedom()["df"].to_numpy()


@every_formula
@every_weighting
def test_coefficients(formula, weights):
    found = regress(formula, weights).coef().drop(index="Intercept")
    assert found.to_numpy() == pytest.approx(stored(formula, weights, "coefficient"))


@every_formula
@every_weighting
@pytest.mark.parametrize("vcov", ["CR2", "CR1"])
def test_variances(formula, weights, vcov):
    together = total_variance(regress(formula, weights, vcov=vcov))
    first_alone = total_variance(regress(formula, weights, OUTCOMES[:1], vcov))
    for package in ("estimatr", "club"):
        expected = stored(formula, weights, f"{package}_{vcov.lower()}")
        assert together == pytest.approx(expected.sum(axis=1))
        assert first_alone == pytest.approx(expected[:, 0])


@every_formula
@every_weighting
def test_satterthwaite_degrees_of_freedom(formula, weights):
    found = degrees_of_freedom(regress(formula, weights))
    for package in ("estimatr", "club"):
        assert found == pytest.approx(stored(formula, weights, f"{package}_df")[:, 0])


@every_formula
@every_weighting
def test_weights_are_taken_as_inverse_variances(formula, weights):
    # Where weights vary inside a cluster, clubSandwich takes another root of the same matrix.
    tolerance = 0.1 if weights == "unit" else 1e-6
    fit = regress(formula, weights)
    variances = stored(formula, weights, "inverse_var_cr2").sum(axis=1)
    assert total_variance(fit) == pytest.approx(variances, rel=tolerance)
    df = stored(formula, weights, "inverse_var_df")[:, 0]
    assert degrees_of_freedom(fit) == pytest.approx(df, rel=tolerance)


def test_equally_weighted_clusters_have_the_degrees_of_freedom_of_a_t_test_on_their_means():
    """estimatr's weighted CR2 has fewer, since it takes small clusters' means to be noisier."""
    assert degrees_of_freedom(regress("side", "cluster")) == pytest.approx([14 - 2])
    assert stored("side", "cluster", "identity_df").max() < 8
