"""Tests of all pairs, against refitting with each reference level."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import connote as cn
from tests.shifted import make_shifted
from tests.stats.sample import SAMPLE, random_table

pytestmark = pytest.mark.filterwarnings("ignore:Few clusters")


def with_reference(column, level):
    return pd.Categorical(column, sorted(set(column), key=lambda each: each != level))


def test_each_pair_of_a_word_is_a_coefficient_under_another_reference_level():
    shifted = make_shifted()
    uses = shifted.alc.embed(shifted.corpus, "tax")
    pairs = uses.regress("party + venue").pairwise()
    assert list(zip(pairs["a"], pairs["b"], strict=True)) == [
        *(("radio", "floor"), ("rally", "floor"), ("rally", "radio"))
    ]
    columns = ["estimate", "conf_low", "p_value", "own", "own_high", "own_p_value"]
    for _, pair in pairs.iterrows():
        refit = uses.regress(f"party + C(venue, Treatment('{pair['b']}'))").tidy()
        [expected] = refit[refit["term"].str.endswith(f"{pair['a']}]")][columns].to_numpy()
        assert pair[columns].tolist() == pytest.approx(expected, rel=1e-6)
    for plain in ("p_value", "own_p_value"):
        adjusted = pairs[plain.replace("value", "adjusted")].to_numpy()
        assert adjusted == pytest.approx(multipletests(pairs[plain], method="holm")[1])


@pytest.mark.parametrize(
    ("right", "term", "name"),
    [
        ("party + age", "Party", "party[T.C]"),
        ("party * venue | speaker", "venue:party", "party[T.C]:venue[T.press]"),
        ("party * tone", "party:tone", "party[T.C]:tone"),
    ],
)
def test_pairs_of_scores_are_signed(right, term, name):
    pair = cn.regress_scores(f"y1 ~ {right}", SAMPLE, cluster="speaker").pairwise(term).iloc[-1]
    table = SAMPLE.assign(party=with_reference(SAMPLE["party"], "B"))
    expected = cn.regress_scores(f"y1 ~ {right}", table, cluster="speaker").tidy().set_index("term")
    assert (pair["a"], pair["b"]) == ("C", "B")
    assert pair[expected.columns].tolist() == pytest.approx(expected.loc[name].tolist())


def test_slopes_that_have_no_reference_level_are_compared():
    fit = cn.regress_scores("y1 ~ party:tone", SAMPLE, cluster="speaker")
    a, b, c = fit.tidy()["estimate"]
    assert fit.pairwise()["estimate"].tolist() == pytest.approx([b - a, c - a, c - b])


def test_among_many_pairs_a_real_difference_can_still_be_found():
    table = random_table(0, 240).assign(group=lambda t: "g" + (t["speaker"] % 12).astype(str))
    table["y1"] += 4 * (table["group"] == "g3")
    pairs = cn.regress_scores("y1 ~ group", table, cluster="speaker").pairwise()
    planted = (pairs[["a", "b"]] == "g3").any(axis=1)
    assert len(pairs) == 66
    assert ((pairs["p_adjusted"] < 0.05) == planted).all()


def test_pairs_with_a_group_of_one_cluster_are_untested_and_not_counted():
    table = SAMPLE.assign(party=SAMPLE["party"].mask(SAMPLE["speaker"] == "s02", "Z"))
    with pytest.warns(cn.ConnoteWarning, match="rests on one cluster"):
        pairs = cn.regress_scores("y1 ~ party", table, cluster="speaker").pairwise()
    assert (pairs["p_adjusted"].isna() == (pairs["a"] == "Z")).all()
    assert pairs["p_adjusted"].min() == pytest.approx(np.minimum(3 * pairs["p_value"].min(), 1))


@pytest.mark.parametrize(
    ("right", "term", "message"),
    [
        ("party + age", "age", "no pairs of groups"),
        ("C(party, Sum)", None, "no pairs of groups"),
        ("party * topic", "party:topic", "no pairs of groups"),
        ("party + age", "side", "Its terms are 'party', 'age'"),
    ],
)
def test_a_term_without_pairs_is_refused(right, term, message):
    fit = cn.regress_scores(f"y1 ~ {right}", SAMPLE, cluster="speaker")
    with pytest.raises(cn.ConnoteError, match=message):
        fit.pairwise(term)
