"""Each reading against a plain restatement that refits without each speaker."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import connote as cn
from tests.toy import WORDS, unit_means

INTERVAL = ["estimate", "std_error", "conf_low", "conf_high"]


@pytest.fixture(scope="module")
def uses(toy):
    return toy.alc.embed(toy.corpus, "tax")


@pytest.fixture(scope="module")
def parties(uses):
    return uses.by("party")


@pytest.fixture(scope="module")
def speakers(uses):
    """Each party's speakers' mean vectors."""
    units, means = unit_means(uses, "speaker", "party")
    return {party: means[units["party"] == party] for party in "DR"}


def cosine(rows, direction, debias=True):
    mean = rows.mean(axis=0)
    square = mean @ mean - debias * rows.var(axis=0, ddof=1).sum() / len(rows)
    return mean @ direction / np.sqrt(square) / np.linalg.norm(direction)


def without_each(rows):
    return [np.delete(rows, row, axis=0) for row in range(len(rows))]


def jackknife_interval(full, left_out):
    error = np.std(left_out) * np.sqrt(len(left_out) - 1)
    reach = stats.t.ppf(0.975, len(left_out) - 1) * error
    return pytest.approx([full, error, full - reach, full + reach], rel=1e-5)


@pytest.mark.parametrize("debias", [True, False])
def test_similarity(toy, parties, speakers, debias):
    word = toy.vectors["w25"].astype(float)
    table = parties.similarity(["w25"], debias=debias)
    assert list(table)[:6] == ["party", "word", *INTERVAL]
    for row, rows in zip(table[INTERVAL].to_numpy(), speakers.values(), strict=True):
        left_out = [cosine(rest, word, debias) for rest in without_each(rows)]
        assert row == jackknife_interval(cosine(rows, word, debias), left_out)


def test_contrast(toy, parties, speakers):
    word, d, r = toy.vectors["w25"].astype(float), speakers["D"], speakers["R"]
    left_out = [cosine(rest, word) - cosine(d, word) for rest in without_each(r)]
    left_out += [cosine(r, word) - cosine(rest, word) for rest in without_each(d)]
    row = parties.contrast("R", "D", words=["w25"]).iloc[0]
    expected = jackknife_interval(cosine(r, word) - cosine(d, word), left_out)
    assert row[INTERVAL].tolist() == expected
    assert row["p_value"] == pytest.approx(2 * stats.t.sf(abs(row.estimate) / row.std_error, 23))


def test_ratio_is_missing_near_zero_and_agrees_with_the_test_elsewhere(parties):
    table = parties.contrast("R", "D", measure="ratio", words=WORDS)
    assert table["estimate"][table["cosine_b"].abs() < 0.05].isna().tolist()[0]
    known = table.dropna()
    np.testing.assert_allclose(known["estimate"], known["cosine_a"] / known["cosine_b"])
    excludes_one = (known["conf_low"] > 1) | (known["conf_high"] < 1)
    assert excludes_one.tolist() == (known["p_value"] < 0.05).tolist()


def test_contrast_within_each_level_of_a_further_column(uses):
    table = uses.by("region", "party").contrast("R", "D", words=["w1", "w11"])
    south = uses.subset(uses.meta["region"] == "south").by("party")
    assert table["p_adjusted"].tolist() == pytest.approx((6 * table["p_value"]).clip(upper=1))
    rows = table[table["region"] == "south"].drop(columns=["region", "p_adjusted"])
    expected = south.contrast("R", "D", words=["w1", "w11"]).drop(columns="p_adjusted")
    pd.testing.assert_frame_equal(rows.reset_index(drop=True), expected)


def test_neighbors_are_the_highest_cosines(toy, parties, speakers):
    cosines = {word: cosine(speakers["R"], toy.vectors[word]) for word in toy.vectors.words}
    found = parties.neighbors(5).query("party == 'R'")
    assert found["word"].tolist() == sorted(cosines, key=cosines.get, reverse=True)[:5]
    assert found["rank"].tolist() == [1, 2, 3, 4, 5]


def test_neighbor_filters(parties):
    assert parties.neighbors(5, candidates=["w7"])["word"].tolist() == ["w7", "w7"]
    assert set(parties.neighbors(100, seen_only=True)["word"]) == set(WORDS)
    with pytest.raises(cn.ConnoteError, match="No word passes"):
        parties.neighbors(min_count=10**6)


def test_projection_of_groups_and_of_single_uses(toy, uses, parties, speakers):
    axis = cn.axis(toy.vectors, positive=WORDS[:10], negative=WORDS[10:20])
    expected = [cosine(rows, axis.direction) for rows in speakers.values()]
    assert parties.project(axis)["estimate"].tolist() == pytest.approx(expected, rel=1e-5)
    each = uses.matrix @ axis.direction / np.linalg.norm(uses.matrix, axis=1)
    np.testing.assert_allclose(uses.project(axis)["estimate"], each, atol=1e-6)


def test_an_axis_from_other_vectors_is_refused(toy, parties):
    others = cn.Vectors(WORDS, np.random.default_rng(5).normal(size=(60, 8)))
    with pytest.raises(cn.ConnoteError, match="built on other vectors"):
        parties.project(cn.axis(others, positive=WORDS[:10], negative=WORDS[10:20]))


def test_sentiment_is_the_difference_of_mean_similarities(parties):
    good, bad = (
        parties.similarity(words).groupby("party")["estimate"].mean()
        for words in (WORDS[20:24], WORDS[24:30])
    )
    found = parties.sentiment(WORDS[20:24], WORDS[24:30])["estimate"]
    np.testing.assert_allclose(found, good - bad, atol=1e-6)


def test_squared_distance_is_the_regressions_estimate(uses, parties):
    distance = parties.distances(measure="squared")[INTERVAL]
    pd.testing.assert_frame_equal(distance, uses.regress("party").tidy()[INTERVAL])


def test_cosine_distance_uses_only_products_of_different_clusters(uses):
    halves = uses.assign(late=np.arange(len(uses)) >= len(uses) / 2)
    units, means = unit_means(halves, "speaker", "late")
    early, late = means[~units["late"]], means[units["late"]]

    def distance(a, b):
        def product(x, y):
            return (x @ y.T)[~np.eye(len(x), dtype=bool)].mean()

        return 1 - product(a, b) / np.sqrt(product(a, a) * product(b, b))

    left_out = list(map(distance, without_each(early), without_each(late)))
    found = halves.by("late").distances()[INTERVAL].iloc[0].tolist()
    assert found == jackknife_interval(distance(early, late), left_out)


def test_passages_come_from_the_groups_own_text(uses, parties):
    table = parties.passages(3)
    for party, mean in zip("DR", parties.matrix, strict=True):
        cosines = uses.matrix @ mean / np.linalg.norm(uses.matrix, axis=1)
        best = np.argsort(-np.where(uses.meta["party"] == party, cosines, -np.inf))[:3]
        assert table["use"][table["party"] == party].tolist() == best.tolist()
    assert set(table["match"]) == {"tax"}


def test_prediction_from_one_factor_is_the_group_mean(uses, parties):
    predicted = uses.regress("party").predict(at={"party": ["D", "R"]})
    pd.testing.assert_frame_equal(predicted.neighbors(), parties.neighbors(), rtol=1e-6)


@pytest.mark.parametrize("formula", ["score + year + region", "score + year | region"])
def test_prediction_holds_the_rest_at_their_means(uses, formula):
    units, y = unit_means(uses, "speaker", "score", "year", "region")
    x = pd.get_dummies(units[["score", "year", "region"]], dtype=float)
    at = x.mean().to_frame().T.loc[[0, 0]].assign(score=[-1, 1])
    predicted = uses.regress(formula, weights="unit").predict(at={"score": [-1, 1]})
    np.testing.assert_allclose(predicted.matrix, at @ np.linalg.lstsq(x, y)[0], atol=1e-6)


def test_a_controls_rare_level_leaves_predictions_their_intervals(uses):
    rare = uses.assign(year=uses.meta["year"].mask(np.arange(len(uses)) == 0, 1990))
    errors = [
        each.regress("party | year").predict({"party": "R"}).similarity("w25")["std_error"][0]
        for each in (rare, uses)
    ]
    assert errors[0] == pytest.approx(errors[1], rel=0.1)
    with pytest.warns(cn.ConnoteWarning, match="one cluster"):
        lone = rare.regress("C(year, contr.treatment(2000))").predict({"year": [1990, 2000]})
    assert lone.groups()["note"].tolist() == ["rests on one cluster", ""]


def test_an_empty_cell_keeps_its_row(toy):
    lists = [
        [word for word in tokens if word != "tax" or year != 2003]
        for tokens, year in zip(toy.lists, toy.corpus.meta["year"], strict=True)
    ]
    uses = toy.alc.embed(cn.Corpus.from_tokens(lists, toy.corpus.meta, cluster="speaker"), "tax")
    with pytest.warns(cn.ConnoteWarning, match=r"2003 \(no uses\)"):
        table = uses.by("year").similarity(["w1"]).set_index("year")
    assert table["estimate"].isna().tolist() == [year == 2003 for year in range(2000, 2006)]
    assert table["n_uses"][2003] == 0


def test_one_use_has_a_plain_cosine_and_no_debiased_one(uses):
    one = uses.subset(np.arange(len(uses)) == 0).by()
    with pytest.raises(cn.ConnoteError, match="rests on one cluster"):
        one.neighbors()
    with pytest.warns(cn.ConnoteWarning):
        table = one.neighbors(1, debias=False)
    assert table[INTERVAL].notna().to_numpy().tolist() == [[True, False, False, False]]


def test_a_group_that_is_mostly_noise_says_so(toy):
    matrix = np.outer([1, 1, -0.2, 1, 2, 3], np.ones(8))
    uses = cn.Uses.from_array(matrix, {"group": list("aaabbb")}, vectors=toy.vectors)
    with pytest.warns(cn.ConnoteWarning, match="too noisy for an interval"):
        table = uses.by("group").similarity("w1")
    assert table[["estimate", "std_error"]].isna().sum().tolist() == [0, 1]


def test_words_without_vectors_are_reported(parties):
    with pytest.warns(cn.ConnoteWarning, match="taxx"):
        assert parties.similarity(["w1", "taxx"])["word"].tolist() == ["w1", "w1"]
    with pytest.raises(cn.ConnoteError, match="taxx"):
        parties.similarity("taxx")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda uses: uses.by("party").contrast("R", "Dem"), "no level 'Dem'.*'D', 'R'"),
        (lambda uses: uses.by("party").contrast("R", "R"), "Two different groups"),
        (lambda uses: uses.by().contrast("R", "D"), "needs groups"),
        (lambda uses: uses.by("parti"), "Did you mean 'party'"),
        (lambda uses: uses.by("party").neighbors(stem="klingon"), "english"),
        (lambda uses: uses.regress("party").predict(at={"party": "I"}), "no level 'I'"),
        (lambda uses: uses.regress("party").predict(at={"year": 2000}), "no column 'year'"),
        (lambda uses: uses.regress("score").predict(at={"score": "high"}), "needs numbers"),
    ],
)
def test_bad_input_names_its_cause(uses, call, message):
    with pytest.raises(cn.ConnoteError, match=message):
        call(uses)
