import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import connote as cn
from tests.toy import debiased_square, unit_means

TOTAL = ["term", "estimate", "raw", "std_error", "conf_low", "conf_high", "p_value"]
COLUMNS = [*TOTAL, "own", "own_low", "own_high", "own_p_value"]


@pytest.fixture(scope="module")
def uses(toy):
    """Clustered one way, as the brute force here is."""
    return toy.alc.embed(toy.corpus.with_meta(time=False), "tax")


def test_finds_the_planted_difference_and_no_other(toy):
    tax, the = (cn.regress(f"{w} ~ party", toy.corpus, toy.alc).tidy() for w in ("tax", "the"))
    assert list(tax) == COLUMNS
    assert tax["term"].tolist() == ["party[T.R]"]
    assert tax["p_value"][0] == 0.001
    assert tax["conf_low"][0] > 0
    assert the["p_value"][0] > 0.05
    assert the["conf_low"][0] < 0 < the["conf_high"][0]


@pytest.mark.filterwarnings("ignore:Few clusters")
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("party + score", None),
        ("party * score", None),
        ("region + year + I(score ** 2)", None),
        ("C(year) + party", None),
        ("C(region, contr.treatment('west'))", "C(region, Treatment('west'))"),
        ("bs(year, df=4) + party", None),
        ("log(year - 1990)", "np.log(year - 1990)"),
        ("party | year", "party + C(year)"),
        ("year | speaker", "year + speaker"),
    ],
)
def test_sizes_equal_brute_force_on_statsmodels_design(uses, ours, theirs):
    fit = uses.regress(ours, weights="unit")
    units, y = unit_means(uses, *dict.fromkeys(["speaker", *fit._layout.right.columns]))
    x = smf.ols(f"size ~ {theirs or ours}", units).exog
    sizes = [debiased_square(x, y, units["speaker"], row) for row in np.eye(x.shape[1])[1:]]
    for estimate in fit.tidy()["estimate"]:
        assert np.isclose(sizes, estimate, rtol=1e-6).sum() == 1
    assert "|" in ours or len(fit.tidy()) == len(sizes)


@pytest.mark.parametrize("weights", ["use", "cluster"])
def test_weights(uses, weights):
    units, y = unit_means(uses, "speaker", "year")
    whole = units.groupby("speaker")["size"].transform("sum") if weights == "cluster" else 1
    root = np.sqrt(units["size"] / whole).to_numpy()[:, None]
    x = np.column_stack([np.ones(len(y)), units["year"] - 2000])
    expected = debiased_square(x * root, y * root, units["speaker"], np.array([0, 1]))
    assert uses.regress("year", weights=weights).tidy()["estimate"][0] == pytest.approx(expected)


def test_coefficients_equal_least_squares(uses):
    x = np.column_stack([np.ones(len(uses)), uses.meta["party"] == "R", uses.meta["score"]])
    coefficients = uses.regress("party + score", cluster=False).coef()
    np.testing.assert_allclose(coefficients, np.linalg.lstsq(x, uses.matrix)[0], atol=1e-6)


def test_result_does_not_depend_on_the_order_of_documents(toy, uses):
    order = np.random.default_rng(1).permutation(len(toy.corpus))
    shuffled = cn.regress(
        "tax ~ region + year", toy.corpus.with_meta(time=False).take(order), toy.alc
    )
    pd.testing.assert_frame_equal(shuffled.tidy(), uses.regress("region + year").tidy())


def test_the_seed_fixes_the_p_value(uses):
    p_values = [uses.regress("score", seed=seed).tidy()["p_value"][0] for seed in (0, 0, 1)]
    assert p_values[0] == p_values[1] != p_values[2]


def test_joint_test_does_not_depend_on_the_reference_level(uses):
    first, second = (
        uses.regress(f"party + C(region, contr.treatment('{level}'))").joint_tests()
        for level in ("north", "west")
    )
    assert first["n_coefficients"].tolist() == [1, 2]
    assert first["p_value"].tolist() == second["p_value"].tolist()


def test_whole_documents(toy):
    fit = cn.regress(". ~ party", toy.corpus, toy.alc)
    assert (fit.n_uses, fit.n_clusters) == (len(toy.corpus), 24)


def test_vectors_from_elsewhere_give_the_same_fit(uses):
    matrix = np.vstack([uses.matrix, np.zeros(8), np.full(8, np.nan)])
    meta = pd.concat([uses.meta, uses.meta[:2]])
    with pytest.warns(cn.ConnoteWarning, match="2 uses with a zero or missing vector"):
        outside = cn.Uses.from_array(matrix, meta, cluster="speaker")
    pd.testing.assert_frame_equal(outside.regress("party").tidy(), uses.regress("party").tidy())
    with pytest.raises(cn.ConnoteError, match="Pass vectors="):
        outside.by("party").neighbors()
    with pytest.raises(cn.ConnoteError, match="one row of metadata for each"):
        cn.Uses.from_array(matrix, uses.meta)


def test_missing_covariates_are_counted_in_the_summary(uses):
    patchy = uses.assign(score=uses.meta["score"].mask(np.arange(len(uses)) < 5))
    with pytest.warns(cn.ConnoteWarning, match="5 uses with missing score"):
        fit = patchy.regress("score")
    assert fit.n_uses == len(uses) - 5
    assert "Dropped 5 uses with missing score." in str(fit)


def test_a_level_with_one_cluster_has_no_inference_and_says_why(uses):
    lone = uses.assign(party=uses.meta["party"].mask(uses.meta["speaker"] == "s00", "Whig"))
    with pytest.warns(cn.ConnoteWarning, match="Whig.*rests on one cluster"):
        table = lone.regress("party").tidy().set_index("term")
    assert table.loc["party[T.Whig]"].drop("raw").isna().all()
    assert table.loc["party[T.R]", TOTAL[1:]].notna().all()


def test_few_degrees_of_freedom_are_a_warning(uses):
    with pytest.warns(cn.ConnoteWarning, match="4 or fewer degrees of freedom"):
        uses.subset(uses.meta["speaker"] < "s06").regress("party")


def test_asks_for_the_cluster_when_a_column_could_be_one(toy):
    corpus = cn.Corpus.from_tokens(toy.lists, toy.corpus.meta)
    with pytest.raises(cn.ConnoteError, match=r"speaker \(24 levels\), score.*cluster="):
        cn.regress("tax ~ party", corpus, toy.alc)
    corpus = cn.Corpus.from_tokens(toy.lists, toy.corpus.meta[["party"]])
    assert "clustered by doc_id" in str(cn.regress("tax ~ party", corpus, toy.alc))


def test_summary_in_a_notebook_keeps_markup_as_text(uses):
    marked = uses.assign(party=uses.meta["party"].replace({"R": "R<script>"}))
    page = marked.regress("party")._repr_html_()
    assert "<script>" not in page
    assert "party[T.R&lt;script&gt;]" in page


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("taxx ~ party", {}, "Did you mean 'tax'"),
        ("tax ~ partie", {}, "no column 'partie'.*'speaker', 'party'"),
        ("tax ~ party", {"cluster": "who"}, "no column 'who'"),
        ("tax ~ party", {"cluster": "party"}, "Too few clusters"),
        ("tax ~ match", {}, "'match' is constant"),
        ("tax ~ score + I(2 * score)", {}, "collinear with 'score'"),
        ("tax ~ party | speaker", {}, "collinear with the fixed effects"),
        ("tax ~ party - 1", {}, "removes the intercept"),
        ("tax ~ .", {}, "Name the covariates"),
        ("tax ~ 1", {}, "no covariate"),
        ("tax party", {}, "has no '~'"),
        ("~ party", {}, "Cannot read the target"),
        ("tax ~ party +", {}, "Cannot use the formula"),
        ("tax ~ log(score)", {}, "not a finite number"),
        ("tax ~ C(party, contr.treatment('Whig'))", {}, "Whig"),
        ("tax ~ party", {"window": 0}, "window is 0"),
        ("tax ~ party", {"vcov": "HC3"}, "'CR2', 'CR1'"),
        ("tax ~ party", {"conf_level": 95}, "between 0 and 1"),
    ],
)
def test_bad_input_names_its_cause(toy, formula, options, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.regress(formula, toy.corpus, toy.alc, **options)


def test_uses_are_subset_as_corpora_are(toy):
    uses = toy.alc.embed(toy.corpus, "tax")
    expected = toy.alc.embed(toy.corpus.subset(party="R", region=["north", "west"]), "tax")
    found = uses.subset(party="R", region=["north", "west"])
    np.testing.assert_allclose(found.matrix, expected.matrix, atol=1e-5)
    with pytest.raises(cn.ConnoteError, match="No use has party = 'X'"):
        uses.subset(party="X")
