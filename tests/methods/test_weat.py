import json
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

import connote as cn
from connote.stats.crossed_lists import interaction_t
from tests.toy import WORDS

ATTRIBUTES = (WORDS[40:45], WORDS[45:52])
caliskan = partial(cn.weat, test="targets")


def associations(vectors, words):
    a, b = (1 - cdist(vectors[words], vectors[side], "cosine") for side in ATTRIBUTES)
    return a.mean(axis=1) - b.mean(axis=1)


@pytest.mark.parametrize("alternative", ["greater", "two-sided"])
@pytest.mark.parametrize("targets", [(WORDS[:5], WORDS[5:10]), (WORDS[:3], WORDS[3:10])])
def test_the_exact_test_follows_the_definition(toy, targets, alternative):
    x, y = (associations(toy.vectors, words) for words in targets)
    table = caliskan(toy.vectors, targets=targets, attributes=ATTRIBUTES, alternative=alternative)
    [row] = table.itertuples()
    assert row.estimate == pytest.approx((x.mean() - y.mean()) / np.std([*x, *y], ddof=1))
    assert row.statistic == pytest.approx(x.sum() - y.sum())
    assert (row.exact, row.n_targets, row.n_attributes) == (True, 10, 12)


@pytest.mark.parametrize("alternative", ["greater", "two-sided"])
@pytest.mark.parametrize("n_first", [1, 2, 4, 7])
def test_exact_p_values_by_brute_force(toy, n_first, alternative):
    leaning = associations(toy.vectors, WORDS[:8])
    gaps = np.array(
        [
            leaning[list(split)].mean() - np.delete(leaning, split).mean()
            for split in combinations(range(8), n_first)
        ]
    )
    gaps = np.abs(gaps) if alternative == "two-sided" else gaps
    targets = (WORDS[:n_first], WORDS[n_first:8])
    table = caliskan(toy.vectors, targets=targets, attributes=ATTRIBUTES, alternative=alternative)
    assert table["p_value"][0] == pytest.approx(np.mean(gaps >= gaps[0] - 1e-12))


def test_splits_that_tie_at_no_difference_all_count(toy):
    twins = cn.Vectors([*WORDS, *"abcd"], toy.vectors[WORDS + WORDS[:4]])
    targets = (WORDS[:4], list("abcd"))
    table = caliskan(twins, targets=targets, attributes=ATTRIBUTES)
    # Of 70 splits, 16 take one of each twin and tie; the rest fall evenly on both sides.
    assert table["p_value"][0] == pytest.approx((16 + 27) / 70)


def test_random_splits_are_seeded_and_near_the_exact_value(toy):
    lists = {"targets": (WORDS[:9], WORDS[9:18]), "attributes": ATTRIBUTES}
    sampled, exact = (caliskan(toy.vectors, **lists, reps=reps) for reps in (9_999, 50_000))
    assert (sampled["exact"][0], exact["exact"][0]) == (False, True)
    assert sampled["p_value"][0] == pytest.approx(exact["p_value"][0], abs=0.015)
    assert sampled.equals(caliskan(toy.vectors, **lists))
    assert not sampled.equals(caliskan(toy.vectors, **lists, seed=1))


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (WORDS[:4], "two word lists"),
        ((["taxx"], ["w1"]), "'tax'"),
        ((["w1"], ["w1"]), "same words"),
    ],
)
def test_bad_lists(toy, targets, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.weat(toy.vectors, targets=targets, attributes=ATTRIBUTES)


@pytest.mark.filterwarnings("ignore:Left out")
def test_flowers_are_more_pleasant_than_insects(glove, data):
    test = json.loads((data / "eval" / "weat.json").read_text())[0]
    targets, attributes = (
        [test[f"{order}_{kind}"]["words"] for order in ("first", "second")]
        for kind in ("target", "attribute")
    )
    [row] = cn.weat(glove, targets=targets, attributes=attributes).itertuples()
    assert row.estimate > 0.8
    assert row.p_value < 0.01


@pytest.mark.parametrize("first_rows", [1, 4])
def test_where_columns_do_not_vary_the_default_is_a_plain_t_test(first_rows):
    values = np.random.default_rng(0).normal(size=11)
    table = np.outer(values, [1, 1, 0, 0, 0])
    plain = stats.ttest_ind(values[:first_rows], values[first_rows:], equal_var=first_rows == 1)
    assert interaction_t(table, first_rows, 2) == pytest.approx((plain.statistic, plain.df))
    assert interaction_t(table.T, 2, first_rows) == pytest.approx((plain.statistic, plain.df))


@pytest.mark.parametrize(("by_row", "by_column"), [(0, 0), (1, 0), (0, 1), (1, 1)])
def test_false_alarms_whichever_list_brings_the_noise(by_row, by_column):
    random, sides, alarms = np.random.default_rng(0), np.repeat([1, -1], 8), 0
    for _ in range(600):
        table = random.normal(size=(16, 16))
        table += by_row * np.outer(random.normal(size=16), sides)
        table += by_column * np.outer(sides, random.normal(size=16))
        t, df = interaction_t(table, 8, 8)
        alarms += t > stats.t.isf(0.05, df)
    assert 0.01 < alarms / 600 < 0.075


def test_the_default_treats_targets_and_attributes_alike(toy):
    targets = (WORDS[:5], WORDS[5:9])
    one = cn.weat(toy.vectors, targets=targets, attributes=ATTRIBUTES)["p_value"][0]
    swapped = cn.weat(toy.vectors, targets=ATTRIBUTES, attributes=targets, alternative="two-sided")
    assert swapped["p_value"][0] == pytest.approx(2 * min(one, 1 - one))


def test_one_attribute_against_another_has_no_p_value(toy):
    with pytest.warns(cn.ConnoteWarning, match='test="targets"'):
        table = cn.weat(toy.vectors, targets=ATTRIBUTES, attributes=(["w1"], ["w2"]))
    assert table["p_value"].isna().all() and table["estimate"].notna().all()
