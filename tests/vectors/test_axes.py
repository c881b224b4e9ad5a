from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import connote as cn
from connote.vectors.axes import checked_direction, direction_in, pole_difference

PAIRS = [(f"w{2 * number}", f"w{2 * number + 1}") for number in range(6)]
WORDS = ["king", "queen", "man", "woman", "log", "café"]


def scaled(vector):
    return vector / np.linalg.norm(vector)


def kozlowski(vectors, pairs):
    steps = [
        scaled(scaled(vectors[a].astype(float)) - scaled(vectors[b].astype(float)))
        for a, b in pairs
    ]
    return scaled(np.mean(steps, axis=0))


def test_paired_axes_are_normalised_three_times(space, unit):
    axis, direction = cn.axis(space, pairs=PAIRS), kozlowski(space, PAIRS)
    table = axis.project(WORDS)
    assert table.columns.tolist() == ["word", "estimate"]
    np.testing.assert_allclose(table["estimate"], [unit(word) @ direction for word in WORDS])
    every = axis.project().set_index("word")["estimate"]
    np.testing.assert_allclose(every[WORDS], table["estimate"], atol=1e-6)
    assert space.neighbors(axis, 1)["word"][0] == every.idxmax()


def test_unpaired_poles_weigh_the_same_whatever_their_length(space, unit):
    axis = cn.axis(space, positive=["w1", "w2", "w3"], negative="w4")
    expected = (unit("w1") + unit("w2") + unit("w3")) / 3 - unit("w4")
    np.testing.assert_allclose(axis.direction, scaled(expected))


def test_pairs_in_every_form(space, tmp_path):
    (path := tmp_path / "pairs.csv").write_text("".join(f"{a};{b.upper()}\r\n" for a, b in PAIRS))
    for pairs in (path, str(path), dict(PAIRS), pd.DataFrame(PAIRS), iter(PAIRS), np.array(PAIRS)):
        np.testing.assert_allclose(cn.axis(space, pairs).direction, kozlowski(space, PAIRS))


def test_a_pair_with_an_unknown_word_is_reported_and_left_out(space):
    with pytest.warns(cn.ConnoteWarning, match="1 of the 7 pairs.* Did you mean 'queen'"):
        axis = cn.axis(space, pairs=[("king", "quean"), *PAIRS])
    np.testing.assert_allclose(axis.direction, kozlowski(space, PAIRS))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either pairs"),
        ({"pairs": PAIRS, "positive": ["man"]}, "either pairs"),
        ({"pairs": ["king", "queen"]}, "not a pair"),
        ({"pairs": []}, "not a pair"),
        ({"pairs": [("king", "zzz")]}, "No pair is left"),
        ({"pairs": [("kin*", "man")]}, "for wildcards, give positive="),
        ({"pairs": [("king", "King")]}, "same vector"),
        ({"pairs": [("king", "man"), ("man", "king")]}, "cancel out"),
        ({"positive": ["kingg"], "negative": ["man"]}, "None of the positive .* 'king'"),
        ({"positive": ["man"], "negative": []}, "empty"),
        ({"positive": ["man"], "negative": ["man"]}, "same words"),
    ],
)
def test_bad_poles(space, arguments, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.axis(space, **arguments)


def test_agreement_between_pairs(space):
    axis = cn.axis(space, pairs=PAIRS)
    steps = {pair: kozlowski(space, [pair]) for pair in PAIRS}
    assert axis.coherence == pytest.approx(
        np.mean([a @ b for a, b in combinations(steps.values(), 2)])
    )
    fits = {p: steps[p] @ kozlowski(space, [q for q in PAIRS if q != p]) for p in PAIRS}
    table = axis.agreement()
    assert tuple(table.loc[0, ["positive", "negative"]]) == min(fits, key=fits.get)
    np.testing.assert_allclose(table["estimate"], sorted(fits.values()))
    with pytest.raises(cn.ConnoteError, match="two or more pairs"):
        cn.axis(space, pairs=PAIRS[:1]).agreement()


def test_angles():
    vectors = cn.Vectors(list("abcdef"), [[1, 0], [-1, 0], [0, 1], [0, -1], [-1, 1], [1, -1]])
    first, *others = (cn.axis(vectors, pairs=[tuple(pair)]) for pair in ("ab", "cd", "ef"))
    np.testing.assert_allclose(first.angles(others)["degrees"], [90, 135])
    turned = cn.Vectors(vectors.words, vectors.matrix[:, ::-1])
    with pytest.raises(cn.ConnoteError, match="other vectors"):
        first.angles(cn.axis(turned, pairs=[("a", "b")]))


def same_spaces(space):
    yield space.subset(space.words[100:])  # without the poles
    yield space.subset(["king"])
    yield cn.Vectors(space.words, space.matrix.round(1))
    yield space.normalize()


def other_spaces(space):
    unrelated = np.random.default_rng(2).normal(0.2, 1, space.matrix.shape)
    yield cn.Vectors(space.words, unrelated)
    yield cn.Vectors(space.words[100:], unrelated[100:])  # without the poles
    yield cn.Vectors([word.upper() + "X" for word in space.words], unrelated)
    yield cn.Vectors(space.words, space.matrix[:, :8])
    yield space.reject(cn.axis(space, PAIRS))
    yield 8


def test_an_axis_holds_only_in_its_own_space(space):
    axis = cn.axis(space, PAIRS)
    for same in (*same_spaces(space), space.dim):
        assert checked_direction(axis, same, "these") is axis.direction
    for other in other_spaces(space):
        with pytest.raises(cn.ConnoteError, match="built on other vectors"):
            checked_direction(axis, other, "these")


def test_uses_refuse_an_unrelated_axis_whose_words_their_vectors_lack(toy):
    words = ["rich", "poor", *toy.vectors.words]
    unrelated = cn.Vectors(words, np.random.default_rng(3).normal(size=(len(words), 8)))
    larger = cn.Vectors(words, np.vstack([unrelated.matrix[:2], toy.vectors.matrix]))
    uses = toy.alc.embed(toy.corpus, "tax")
    for result in (uses, uses.by("party")):
        assert result.project(cn.axis(larger, [("rich", "poor")]))["estimate"].notna().all()
        with pytest.raises(cn.ConnoteError, match="built on other vectors"):
            result.project(cn.axis(unrelated, [("rich", "poor")]))


def test_an_axis_is_rebuilt_from_the_words_that_other_vectors_have(space):
    axis = cn.axis(space, PAIRS, name="own")
    other = cn.Vectors(space.words, space.matrix[::-1]).subset(
        [word for word in space if word != "w1"]
    )
    with pytest.warns(cn.ConnoteWarning, match="1 of the 6 pairs"):
        rebuilt = axis.rebuild(other)
    assert (rebuilt.name, rebuilt.vectors) == ("own", other)
    np.testing.assert_allclose(rebuilt.direction, kozlowski(other, PAIRS[1:]))
    np.testing.assert_allclose(direction_in(axis, other), rebuilt.direction)
    assert np.isnan(direction_in(axis, space.subset(["w0", "w2", "w4"]))).all()


def test_only_the_words_that_all_models_share(space):
    models = [space, space.subset(["w0", "w2", "w3", "w4", "w5"]), space.reject("w5")]
    with pytest.warns(cn.ConnoteWarning, match="Some models lack 'w1', 'w5'"):
        paired = cn.axis(space, PAIRS[:3]).shared_by(models)
    np.testing.assert_allclose(paired.direction, kozlowski(space, [("w2", "w3")]))
    with pytest.warns(cn.ConnoteWarning, match="Some models lack 'w1'"):
        lists = cn.axis(space, positive=["w0", "w2"], negative=["w1", "w3"]).shared_by(models)
    assert (lists.positive, lists.negative) == (["w0", "w2"], ["w3"])
    with pytest.raises(cn.ConnoteError, match="leaves nothing"):
        cn.axis(space, PAIRS[:1]).shared_by(models)


def test_the_difference_between_poles(space, unit):
    expected = (unit("w1") + unit("w2")) / 2 - unit("w3")
    np.testing.assert_allclose(pole_difference(space, ["w1", "w2"], "w3"), expected)
    np.testing.assert_allclose(pole_difference(space, "w1", normalize=False), space["w1"])


def test_intervals_come_from_leaving_out_each_pair(space, unit):
    table = cn.axis(space, pairs=PAIRS).intervals(WORDS, conf_level=0.9)
    points = np.array([unit(word) for word in WORDS])
    estimate = points @ kozlowski(space, PAIRS)
    without = np.array([points @ kozlowski(space, kept) for kept in combinations(PAIRS, 5)])
    error, bias = np.sqrt(5 * without.var(axis=0)), 5 * (without.mean(axis=0) - estimate)
    margin = stats.t.ppf(0.95, 5) * error
    np.testing.assert_allclose(table["std_error"], error)
    low, high = np.minimum(estimate, estimate - bias), np.maximum(estimate, estimate - bias)
    np.testing.assert_allclose(table["conf_low"], (low - margin).clip(-1, 1))
    np.testing.assert_allclose(table["conf_high"], (high + margin).clip(-1, 1))


@pytest.mark.parametrize("paired", [True, False])
def test_intervals_cover_the_projection_on_endless_pairs(paired):
    random, pole = np.random.default_rng(0), 3 * np.eye(20)[0]
    points = random.normal(size=(40, 20))
    truth = points[:, 0] / np.linalg.norm(points, axis=1)
    high, low, words = ([f"{c}{i}" for i in range(n)] for c, n in (("h", 8), ("l", 8), ("w", 40)))
    poles = (
        {"pairs": list(zip(high, low, strict=True))}
        if paired
        else {"positive": high, "negative": low}
    )
    covered = []
    for _ in range(100):
        ends = [sign * pole + random.normal(size=(8, 20)) for sign in (1, -1)]
        vectors = cn.Vectors(high + low + words, np.vstack([*ends, points]))
        table = cn.axis(vectors, **poles).intervals(words)
        covered.append((table["conf_low"] < truth) & (truth < table["conf_high"]))
    assert 0.93 < np.mean(covered) < 0.99


def test_replicates_need_no_alignment_and_may_lack_words(space):
    random = np.random.default_rng(0)
    noisy = [
        cn.Vectors(space.words, space.matrix + random.normal(0, 0.1, (500, 12))) for _ in range(5)
    ]
    draws = np.array([cn.axis(vectors, PAIRS).project(WORDS)["estimate"] for vectors in noisy])
    turned = [
        cn.Vectors(v.words, v.matrix @ stats.ortho_group.rvs(12, random_state=random))
        for v in noisy
    ]
    turned[0] = turned[0].subset(space.words[1:])
    draws[0, 0] = np.nan
    table = cn.axis(space, PAIRS).intervals(WORDS, replicates=turned)
    assert table["n"].tolist() == [4, 5, 5, 5, 5, 5]
    np.testing.assert_allclose(table["estimate"], np.nanmean(draws, axis=0), atol=1e-6)
    np.testing.assert_allclose(table["std_error"], np.nanstd(draws, axis=0, ddof=1), atol=1e-6)
    with pytest.raises(cn.ConnoteError, match="two or more Vectors"):
        cn.axis(space, PAIRS).intervals(WORDS, replicates=space)


def test_correlation_with_ratings(space, tmp_path):
    axis, ratings = cn.axis(space, pairs=PAIRS), pd.Series([3.5, 1, 4, 1.5, 9, 2], WORDS)
    scores = axis.project(WORDS)["estimate"]
    expected = stats.pearsonr(scores, ratings)
    table = ratings.rename("Class").rename(str.title).rename_axis("item").reset_index()
    table.to_csv(path := tmp_path / "survey.csv", sep=";", decimal=",")
    for survey in (ratings, ratings.to_dict(), table, path):
        [row] = axis.correlate(survey).itertuples()
        assert (row.estimate, row.p_value) == pytest.approx(tuple(expected))
        assert (row.conf_low, row.conf_high) == pytest.approx(expected.confidence_interval())
    with pytest.warns(cn.ConnoteWarning, match="sum of the others"):
        assert axis.correlate({**ratings, "Total": ratings.sum()})["n"][0] == 6
    ranked = axis.correlate(path, "class", method="spearman")
    assert ranked["estimate"][0] == pytest.approx(stats.spearmanr(scores, ratings).statistic)
    reach = stats.norm.ppf(0.975) * np.sqrt(1.06 / 3)
    ends = np.tanh(np.arctanh(ranked["estimate"][0]) + np.array([-reach, reach]))
    assert ranked.loc[0, ["conf_low", "conf_high"]].tolist() == pytest.approx(ends)


@pytest.mark.parametrize(
    ("survey", "message"),
    [
        ({"king": 1, "man": 2}, "4 or more words"),
        (dict.fromkeys(WORDS, 1), "ratings vary"),
        (dict.fromkeys(WORDS, "high"), "all numbers"),
        ({"king": 1, "King": 2}, "more than once"),
    ],
)
def test_bad_surveys(space, survey, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.axis(space, pairs=PAIRS).correlate(survey)


@pytest.mark.parametrize(
    ("pairs", "column", "least"),
    [("gender", "gender_mean", 0.74), ("affluence", "class_mean", 0.4)],
)
@pytest.mark.filterwarnings("ignore:Left out")
def test_glove_agrees_with_kozlowskis_survey(glove, data, pairs, column, least):
    folder = data / "eval" / "kozlowski"
    axis = cn.axis(glove, pairs=folder / f"{pairs}_pairs.csv")
    assert axis.correlate(folder / "survey_means_weighted.csv", column)["estimate"][0] >= least
