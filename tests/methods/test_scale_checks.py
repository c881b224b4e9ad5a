import numpy as np
import pandas as pd
import pytest
from scipy import stats

import connote as cn
from tests.toy import WORDS


@pytest.fixture(scope="module")
def scale(toy):
    return cn.scale_documents(toy.corpus, toy.vectors, positive=WORDS[:10], negative=WORDS[10:20])


def test_length_is_checked_against_the_score_and_its_spread(toy, scale):
    lengths, spread = list(map(len, toy.lists)), abs(scale.scores - np.median(scale.scores))
    expected = [stats.spearmanr(values, lengths).statistic for values in (scale.scores, spread)]
    assert scale.validate()["estimate"].tolist() == pytest.approx(expected)


def test_raters_are_averaged_and_matched_by_id(toy, scale, tmp_path):
    random, ids = np.random.default_rng(0), scale.tidy()["doc_id"][:40]
    lengths = np.log1p(list(map(len, toy.lists[:40])))
    two = 20 * scale.scores[:40] + lengths + random.normal(size=(2, 40))
    ratings = pd.DataFrame({"Doc ID": [*ids, *ids, 999], "warmth": [*two.ravel(), 3]})
    ratings.sample(frac=1, random_state=0).to_csv(tmp_path / "rated.csv", index=False)
    with pytest.warns(cn.ConnoteWarning, match="ratings of '999'"):
        row = scale.validate(tmp_path / "rated.csv", method="pearson").iloc[0]
    pair = scale.scores[:40], two.mean(axis=0)
    net = [each - np.polyval(np.polyfit(lengths, each, 1), lengths) for each in pair]
    assert (row["against"], row["n"]) == ("warmth", 40)
    assert row["estimate"] == pytest.approx(stats.pearsonr(*pair).statistic)
    assert row["net_of_length"] == pytest.approx(stats.pearsonr(*net).statistic)


def test_a_rating_can_be_in_the_metadata(toy, scale):
    expected = stats.spearmanr(scale.scores, toy.corpus.meta["score"]).statistic
    assert scale.validate("score")["estimate"][0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("ratings", "message"),
    [
        ("party", "must be numbers"),
        ("warmth", "no column 'warmth'"),
        ([1, 2, 3], "no column of ratings"),
        ({"id": [1], "warmth": [2]}, "no column 'doc_id'"),
        ({"doc_id": ["a"], "warmth": [2]}, "No doc_id matches"),
        ({"doc_id": range(1, 9), "warmth": [2] * 8}, "rates 8 scored documents, with 1 different"),
    ],
)
def test_bad_ratings(scale, ratings, message):
    with pytest.raises(cn.ConnoteError, match=message):
        scale.validate(ratings)


def test_a_correlations_error_comes_from_leaving_out_each_speaker(scale):
    table = scale.tidy().assign(rating=scale.corpus.meta["score"])

    def fisher(rows):
        return np.arctanh(stats.pearsonr(rows["estimate"], rows["rating"]).statistic)

    left_out = [fisher(table[table["speaker"] != each]) for each in table["speaker"].unique()]
    reach = stats.t.ppf(0.975, 23) * np.std(left_out) * np.sqrt(23)
    row = scale.validate("score", method="pearson").iloc[0]
    expected = np.tanh(fisher(table) + np.array([-reach, reach]))
    assert [row["conf_low"], row["conf_high"]] == pytest.approx(expected)
