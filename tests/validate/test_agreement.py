from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import connote as cn

WORDS = [f"w{number}" for number in range(80)]
CUES = ["w3", "w40", "w11"]


@pytest.fixture(scope="module")
def models():
    """Noisy copies of one model, each with its own order of words and its own few missing."""
    random = np.random.default_rng(0)
    base, copies = random.normal(size=(80, 6)), []
    for lacking in (77, 78, 79):
        rows = random.permutation(np.delete(np.arange(80), lacking))
        matrix = base[rows] + random.normal(0, 0.5, (79, 6))
        copies.append(cn.Vectors([WORDS[row] for row in rows], matrix))
    return copies


def cosine(model, a, b):
    return model[a] @ model[b] / np.linalg.norm(model[a]) / np.linalg.norm(model[b])


def top(model, cue, n):
    return set(sorted(model, key=lambda word: -cosine(model, cue, word))[1 : n + 1])


@pytest.mark.parametrize(
    ("method", "oracle"),
    [("pearson", stats.pearsonr), ("spearman", stats.spearmanr), ("kendall", stats.kendalltau)],
)
def test_query_correlation(models, method, oracle):
    shared = [word for word in models[0] if word in models[1]]
    expected = [
        oracle(*([cosine(model, cue, word) for word in shared] for model in models[:2])).statistic
        for cue in CUES
    ]
    table = cn.query_correlation(*models[:2], CUES, method=method)
    assert list(table["cue"]) == [*CUES, "(all)"]
    assert list(table["estimate"]) == pytest.approx([*expected, np.mean(expected)], abs=1e-6)
    ends = stats.ttest_1samp(expected, 0).confidence_interval()
    assert list(table.iloc[-1][["conf_low", "conf_high"]]) == pytest.approx(ends, abs=1e-5)
    assert set(table["n_words"]) == {78}


def test_rotation_changes_nothing_and_random_cues_follow_the_seed(models):
    rotation = stats.ortho_group.rvs(6, random_state=0)
    turned = cn.Vectors(models[0].words, 3 * models[0].matrix @ rotation)
    assert list(cn.query_correlation(models[0], turned, 5)["estimate"]) == pytest.approx([1] * 6)
    assert set(cn.neighbor_overlap(models[0], turned, 5)["estimate"]) == {1}
    a, b = models[:2]
    assert list(cn.query_correlation(a, b, 5)["cue"]) == list(cn.query_correlation(b, a, 5)["cue"])
    assert set(cn.query_correlation(a, b, 5)["cue"]) != set(
        cn.query_correlation(a, b, 5, seed=1)["cue"]
    )


def test_two_shared_out_of_five_each_is_a_quarter():
    table = cn.neighbor_overlap({"x": list("abcde")}, {"x": list("defgh")}, n=5)
    assert list(table["estimate"]) == [0.25, 0.25]


def test_stability_is_the_mean_over_pairs(models):
    table = cn.stability(models, CUES, n=5).set_index(["measure", "cue"])["estimate"]
    for cue in CUES:
        cosines = [[cosine(model, cue, word) for word in WORDS[:77]] for model in models]
        correlations = [stats.pearsonr(a, b).statistic for a, b in combinations(cosines, 2)]
        tops = [top(model, cue, 5) for model in models]
        overlaps = [len(a & b) / len(a | b) for a, b in combinations(tops, 2)]
        assert table["correlation", cue] == pytest.approx(np.mean(correlations), abs=1e-6)
        assert table["overlap", cue] == pytest.approx(np.mean(overlaps))


def test_averaged_models_have_the_mean_cosines(models):
    averaged = cn.average_models(models)
    assert set(averaged.words) == set(WORDS[:77])
    expected = np.mean([cosine(model, "w3", "w9") for model in models])
    assert cosine(averaged, "w3", "w9") == pytest.approx(expected, abs=1e-6)


def test_log_rank_deviation(models):
    model, people = models[0], {"w3": ["w9", "unheard", "w20", "w5"], "absent": ["w1"]}
    order = sorted(model, key=lambda word: -cosine(model, "w3", word))
    gaps = [order.index(word) + 1 - rank for word, rank in (("w9", 1), ("w20", 3), ("w5", 4))]
    expected = np.mean(np.log(np.square(gaps) + 1))
    with pytest.warns(cn.ConnoteWarning, match="No estimate for 'absent'"):
        table = cn.log_rank_deviation(model, people)
    assert list(table["estimate"]) == pytest.approx([expected, np.nan, expected], nan_ok=True)
    assert list(table["coverage"]) == [0.75, 0, 0.375]


def test_zero_vectors_are_no_shared_words(models):
    matrix = np.where(np.arange(79)[:, None] < 4, 0, models[0].matrix)
    table = cn.query_correlation(cn.Vectors(models[0].words, matrix), models[0], 75)
    assert list(table["estimate"]) == pytest.approx([1] * 76)


@pytest.mark.parametrize(
    "compare",
    [
        cn.query_correlation,
        cn.neighbor_overlap,
        lambda a, b: cn.stability([a, b]),
        lambda a, b: cn.average_models([a, b]),
        lambda a, b: cn.turing_test(a, b, ["w3"]),
    ],
)
def test_models_with_no_shared_words(models, compare):
    with pytest.raises(cn.ConnoteError, match=r"share no words.*'eins'"):
        compare(models[0], cn.Vectors(["eins", "zwei", "drei"], np.eye(3)))


def test_other_bad_input(models):
    with pytest.raises(cn.ConnoteError, match="two or more models"):
        cn.stability(models[0])
    with pytest.raises(cn.ConnoteError, match="Vectors object"):
        cn.query_correlation(models[0], "glove.txt")
    with pytest.raises(cn.ConnoteError, match="none of the cues"):
        cn.log_rank_deviation(models[0], {"zebra": ["horse"]})
    with pytest.raises(cn.ConnoteError, match="word vectors came"):
        cn.log_rank_deviation(*models[:2])
    with pytest.warns(cn.ConnoteWarning, match="Left out 1 of the 2 cues"):
        assert list(cn.query_correlation(*models[:2], ["W3", "w77"])["cue"]) == ["w3", "(all)"]


def test_the_measures_on_the_published_lists(data, glove):
    file = data / "eval" / "turing" / "nn_list.csv"
    words = pd.read_csv(file).groupby(["source", "cue"])["word"].agg(set)
    for source in ("glove", "w2v", "6_300", "48_300"):
        table = cn.neighbor_overlap(f"{file}:{source}", f"{file}:human")[:-1]
        sets = [(words[source, cue] - {cue}, words["human", cue]) for cue in table["cue"]]
        assert list(table["estimate"]) == pytest.approx([len(a & b) / len(a | b) for a, b in sets])
    shuffled = cn.Vectors(glove.words, np.random.default_rng(0).permutation(glove.matrix))
    real, chance = (cn.log_rank_deviation(m, f"{file}:human").iloc[-1] for m in (glove, shuffled))
    assert real["conf_high"] < 12 < 19 < chance["conf_low"]


def test_cues_are_looked_up_like_any_word_list():
    words, matrix = (
        ["tax", "taxpay", "New_York", "war"],
        np.random.default_rng(0).normal(size=(4, 3)),
    )
    model = cn.Vectors(words, matrix, info={"corpus": {"stem": "english"}})
    for compare in (cn.query_correlation, cn.neighbor_overlap):
        table = compare(model, model, ["Wars", "tax*", "new york"])
        assert list(table["cue"]) == ["war", "tax", "taxpay", "New_York", "(all)"]
    people = {"taxes": ["WAR"], "taxpayers": ["new york"], "war": ["tax"]}
    assert list(cn.neighbor_overlap(model, people, "tax*")["cue"]) == [
        "taxes",
        "taxpayers",
        "(all)",
    ]
    assert set(cn.log_rank_deviation(model, people)["coverage"]) == {1}
