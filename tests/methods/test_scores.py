"""`regress_scores`, against estimatr's stored results and against statsmodels."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import connote as cn
from tests.stats.sample import FOLDER, SAMPLE, random_table
from tests.toy import WORDS, cr2_scores

pytestmark = pytest.mark.filterwarnings("ignore:Few")

STORED = pd.read_csv(FOLDER / "scores.csv")
NUMBERS = ["estimate", "std_error", "conf_low", "conf_high", "df"]


def regress(formula, table=SAMPLE, **options):
    return cn.regress_scores(formula, table, **{"cluster": "speaker", **options})


@pytest.fixture(scope="module")
def panel():
    """Twelve countries over ten years, each year with a shock that one region feels more."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(itertools.product(range(12), range(2000, 2010)), columns=["iso3", "year"])
    table = table.assign(region=np.where(table["iso3"] % 2, "east", "west"))
    shocks = random.normal(size=10)[table["year"] - 2000] * (1 + 2 * (table["region"] == "west"))
    return table.assign(post=table["year"] >= 2005, score=shocks + random.normal(size=120))


@pytest.mark.parametrize("formula", STORED["formula"].unique())
def test_the_defaults_give_what_estimatr_gives(formula):
    expected = STORED[STORED["formula"] == formula][NUMBERS].to_numpy()
    assert regress(formula).tidy()[NUMBERS].to_numpy() == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("weights", ["unit", "cluster"])
@pytest.mark.parametrize("vcov", ["CR2", "CR1"])
def test_weighted_errors(weights, vcov):
    stored = pd.read_csv(FOLDER / "results.csv").query(
        "formula == 'party + tone | topic' and outcome == 'y1' and weights == @weights"
    )
    table = regress("y1 ~ party + tone | topic", weights=weights, vcov=vcov).tidy()
    assert table["estimate"].tolist() == pytest.approx(stored["coefficient"].tolist())
    assert list(table["std_error"] ** 2) == pytest.approx(list(stored[f"estimatr_{vcov.lower()}"]))


def test_without_clusters_the_errors_are_hc2():
    fit = regress("y1 ~ party + age", cluster=False)
    expected = smf.ols("y1 ~ party + age", SAMPLE).fit(cov_type="HC2")
    assert fit.coef().to_dict() == pytest.approx(expected.params.to_dict())
    assert fit.tidy()["std_error"].tolist() == pytest.approx(expected.bse[1:].tolist())
    assert fit.mean == pytest.approx(SAMPLE["y1"].mean())


def test_the_p_value_is_that_of_flipping_every_clusters_sign():
    table = random_table(3, 10)
    x = np.column_stack([np.ones(10), table["side"] == "right"])
    y = table["y1"].to_numpy() + x[:, 1]

    def t(outcome):
        value, scores = cr2_scores(x, outcome, np.arange(10), np.array([0, 1]))
        return abs(value) / np.linalg.norm(scores)

    flipped = [t((y - y.mean()) * signs) for signs in itertools.product([-1, 1], repeat=10)]
    fit = regress("y1 ~ side", table.assign(y1=y), reps=40_000)
    assert fit.tidy()["p_value"][0] == pytest.approx(np.mean(flipped >= t(y) - 1e-9), abs=0.005)


def test_a_term_that_varies_by_time_is_clustered_by_it_unasked(panel):
    west = panel["region"] == "west"
    x = np.column_stack([np.ones(120), west, panel["post"], west & panel["post"]])
    by_country, by_year, by_row = (
        np.sum(cr2_scores(x, panel["score"].to_numpy(), np.asarray(each), np.eye(4)[3])[1] ** 2)
        for each in (panel["iso3"], panel["year"], panel.index)
    )

    def variance(**options):
        fit = regress("score ~ region * post", panel, **{"cluster": "iso3", **options})
        return fit.tidy()["std_error"].iloc[-1] ** 2

    assert by_year > 2 * by_country
    assert variance() == pytest.approx(max(by_country + by_year - by_row, by_year))
    assert variance(cluster=["iso3", "year"], time=False) == pytest.approx(variance())
    assert variance(time=False) == pytest.approx(by_country)


def test_an_absorbed_main_effect_is_left_out_with_a_note(panel):
    fit = regress("score ~ region * post | iso3 + year", panel, cluster="iso3")
    treated = panel.assign(treated=1.0 * (panel["post"] & (panel["region"] == "west")))
    expected = smf.ols("score ~ treated + C(iso3) + C(year)", treated).fit().params["treated"]
    assert fit.tidy()["estimate"].tolist() == pytest.approx([expected])
    assert "Left out 'region', 'post', which the fixed effects absorb" in str(fit)


def test_a_main_effect_that_is_absorbed_and_in_no_interaction_is_refused(panel):
    with pytest.raises(cn.ConnoteError, match="collinear with the fixed effects"):
        regress("score ~ region + post | iso3", panel, cluster="iso3")


def test_a_words_vector_loses_its_absorbed_main_effect_alike(panel):
    matrix = np.column_stack([panel["score"], panel["score"] ** 2])
    fit = cn.Uses.from_array(matrix, panel, cluster="iso3").regress("region * post | iso3")
    treated = panel.assign(treated=1.0 * (panel["post"] & (panel["region"] == "west")))
    for column, outcome in enumerate(matrix.T):
        expected = smf.ols("y ~ post + treated + C(iso3)", treated.assign(y=outcome)).fit().params
        assert fit.coef()[column][1:].tolist() == pytest.approx(
            expected[["post[T.True]", "treated"]].tolist()
        )
    assert any("Left out 'region'" in note for note in fit.notes)


def test_the_speaker_is_asked_for_and_measurements_are_not_taken_for_one():
    table = SAMPLE[["speaker", "side"]].assign(
        rating=SAMPLE["y1"].round(), share=SAMPLE["y2"] // 1 / 7
    )
    with pytest.raises(cn.ConnoteError, match=r"group them: speaker \(14 levels\)\."):
        cn.regress_scores("rating ~ side", table)
    assert cn.regress_scores("rating ~ side", table.drop(columns="speaker")).n_clusters == 130


def test_uses_of_one_document_are_one_cluster_and_a_scale_brings_its_own(toy):
    scores = toy.alc.embed(toy.corpus, "tax").sentiment(WORDS[:10], WORDS[10:20])
    fit = cn.regress_scores("estimate ~ party", scores[["doc_id", "party", "estimate"]])
    assert (fit.n_rows, fit.n_clusters) == (len(scores), 144)
    assert fit.tidy()["conf_low"][0] > 0
    scale = cn.scale_documents(toy.corpus, toy.vectors, positive=WORDS[:10], negative=WORDS[10:20])
    assert cn.regress_scores("estimate ~ party", scale).n_clusters == 24


def test_a_uses_sentiment_is_its_mean_cosine_with_one_list_less_that_with_the_other(toy):
    uses = toy.alc.embed(toy.corpus, "tax")
    points, words = (
        m / np.linalg.norm(m, axis=1)[:, None] for m in (uses.matrix, toy.vectors[WORDS])
    )
    expected = (points @ words[:3].T).mean(axis=1) - (points @ words[3:8].T).mean(axis=1)
    found = uses.sentiment(WORDS[:3], WORDS[3:8])["estimate"]
    assert found.to_numpy() == pytest.approx(expected, abs=1e-5)


def test_missing_scores_and_covariates_are_dropped_and_counted():
    table = SAMPLE.set_axis(SAMPLE.index[::-1]).astype({"y1": "Float64"})
    table.iloc[[4, 9], table.columns.get_loc("y1")] = [pd.NA, np.inf]
    table.iloc[20, table.columns.get_loc("age")] = np.nan
    with pytest.warns(cn.ConnoteWarning, match="Dropped"):
        fit = regress("scale(y1) ~ age", table)
    assert fit.dropped == {"missing y1": 2, "missing age": 1}
    expected = regress("scale(y1) ~ age", SAMPLE.drop(index=[4, 9, 20]))
    pd.testing.assert_frame_equal(fit.tidy(), expected.tidy())


@pytest.mark.parametrize(("shift", "factor"), [(1e8, 1), (0, 1e-12), (0, -1e9)])
def test_a_scores_origin_and_unit_change_no_test(shift, factor):
    plain = regress("y1 ~ party").tidy()
    moved = regress("y1 ~ party", SAMPLE.assign(y1=shift + factor * SAMPLE["y1"])).tidy()
    assert list(moved["estimate"] / factor) == pytest.approx(list(plain["estimate"]), rel=1e-5)
    assert moved["p_value"].tolist() == plain["p_value"].tolist()


def test_a_file_and_a_score_of_true_and_false_with_a_spaced_name(tmp_path):
    table = SAMPLE.assign(**{"is high": SAMPLE["y1"] > 0})
    table.to_csv(tmp_path / "scores.csv", index=False)
    shares = table.groupby("side")["is high"].mean()
    fit = regress("`is high` ~ side", tmp_path / "scores.csv")
    assert fit.tidy()["estimate"][0] == pytest.approx(shares["right"] - shares["left"])


def test_a_group_of_one_cluster_has_an_estimate_but_no_test():
    table = SAMPLE.assign(party=SAMPLE["party"].mask(SAMPLE["speaker"] == "s02", "Z"))
    with pytest.warns(cn.ConnoteWarning, match="rests on one cluster"):
        row = regress("y1 ~ party", table).tidy().iloc[-1]
    assert row.drop("term").isna().tolist() == [False, *[True] * 5]


@pytest.mark.parametrize(
    ("formula", "changes", "message"),
    [
        ("topic ~ side", {}, "must be numbers, but holds '.*' as text"),
        ("y1 ~ side", {"y1": [*map(str, range(129)), "n/a"]}, "holds 'n/a' as text"),
        ("y1 ~ side", {"y1": pd.Timestamp("2020-01-01")}, "as dates"),
        ("y1 ~ side", {"y1": 0.3}, "the same in all 130 rows"),
        ("scale(y1) ~ side", {"y1": 0}, "the same in all 130 rows"),
        ("y1 ~ side", {"y1": np.nan}, "No row is left"),
        ("y1 ~ side", {"y1": 2.0 * (SAMPLE["side"] == "left")}, "not vary beyond the covariates"),
        ("y1 ~ y1 + side", {}, "on both sides"),
        ("y1 + y2 ~ side", {}, "must be one score"),
        ("~ side", {}, "must be one score"),
        ("poly(y1, 2) ~ side", {}, "a score is one"),
        ("log(y1) ~ side", {}, "not a finite number"),
        ("side", {}, "has no '~'"),
        ("score ~ side", {}, "no column 'score'"),
    ],
)
def test_bad_input(formula, changes, message):
    with pytest.raises(cn.ConnoteError, match=message):
        regress(formula, SAMPLE.assign(**changes))


def test_a_plot_shows_signed_estimates_in_words():
    fit = regress("y1 ~ party")
    ax = cn.plot.coefficients(fit)
    assert [label.get_text() for label in ax.get_yticklabels()] == [
        "party: B vs A",
        "party: C vs A",
    ]
    assert ax.get_xlabel() == "Difference in y1"
    assert ax.get_xlim()[0] < fit.tidy()["conf_low"].min() < 0
    assert cn.plot.coefficients(fit.tidy()).get_xlabel() == "Difference in score"
