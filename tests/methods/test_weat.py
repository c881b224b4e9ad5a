import json
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import connote as cn
from tests.toy import WORDS

ATTRIBUTES = (WORDS[40:45], WORDS[45:52])


def associations(vectors, words):
    a, b = (1 - cdist(vectors[words], vectors[side], "cosine") for side in ATTRIBUTES)
    return a.mean(axis=1) - b.mean(axis=1)


@pytest.mark.parametrize("alternative", ["greater", "two-sided"])
@pytest.mark.parametrize("targets", [(WORDS[:5], WORDS[5:10]), (WORDS[:3], WORDS[3:10])])
def test_the_exact_test_follows_the_definition(toy, targets, alternative):
    x, y = (associations(toy.vectors, words) for words in targets)
    table = cn.weat(toy.vectors, targets=targets, attributes=ATTRIBUTES, alternative=alternative)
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
    table = cn.weat(toy.vectors, targets=targets, attributes=ATTRIBUTES, alternative=alternative)
    assert table["p_value"][0] == pytest.approx(np.mean(gaps >= gaps[0] - 1e-12))


def test_splits_that_tie_at_no_difference_all_count(toy):
    twins = cn.Vectors([*WORDS, *"abcd"], toy.vectors[WORDS + WORDS[:4]])
    targets = (WORDS[:4], list("abcd"))
    table = cn.weat(twins, targets=targets, attributes=ATTRIBUTES)
    # Of 70 splits, 16 take one of each twin and tie; the rest fall evenly on both sides.
    assert table["p_value"][0] == pytest.approx((16 + 27) / 70)


def test_random_splits_are_seeded_and_near_the_exact_value(toy):
    lists = {"targets": (WORDS[:9], WORDS[9:18]), "attributes": ATTRIBUTES}
    sampled, exact = (cn.weat(toy.vectors, **lists, reps=reps) for reps in (9_999, 50_000))
    assert (sampled["exact"][0], exact["exact"][0]) == (False, True)
    assert sampled["p_value"][0] == pytest.approx(exact["p_value"][0], abs=0.015)
    assert sampled.equals(cn.weat(toy.vectors, **lists))
    assert not sampled.equals(cn.weat(toy.vectors, **lists, seed=1))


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
