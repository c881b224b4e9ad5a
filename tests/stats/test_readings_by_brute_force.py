"""Cosines, contrasts and distances of unbalanced groups, against refitting without each speaker."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.stats.sample import (
    OUTCOMES,
    SAMPLE,
    VECTORS,
    as_uses,
    random_table,
    without_each_speaker,
)
from tests.toy import cr2_scores

INTERVAL = ["estimate", "std_error", "conf_low", "conf_high"]
# Away from the origin, so that every group's mean is well longer than its noise.
TABLE = SAMPLE.assign(y1=SAMPLE["y1"] + 4, y2=SAMPLE["y2"] + 3)


def cosine(rows, word):
    mean, direction = rows[OUTCOMES].mean().to_numpy(), VECTORS[word].astype(float)
    return mean @ direction / np.linalg.norm(mean) / np.linalg.norm(direction)


def venues(table):
    """Two groups that share most of their speakers."""
    return table[table["venue"] == "floor"], table[table["venue"] == "press"]


def jackknife_df(*groups):
    """One less than Kish's effective number of speakers, when every use counts equally."""
    variances = pd.concat([rows["speaker"].value_counts() / len(rows) ** 2 for rows in groups])
    variances = variances.groupby(level=0).sum()
    return variances.sum() ** 2 / (variances**2).sum() - 1


def jackknife(statistic, table, df, conf_level=0.95):
    """The estimate, error and limits from refitting without each speaker."""
    left_out = [statistic(rest) for rest in without_each_speaker(table)]
    full, std_error = statistic(table), np.std(left_out) * np.sqrt(len(left_out) - 1)
    return [full, std_error, *stats.t.interval(conf_level, df, full, std_error)]


def interval_of(table):
    return pytest.approx(table[INTERVAL].iloc[0].tolist(), rel=1e-5)


@pytest.mark.parametrize("conf_level", [0.8, 0.95])
def test_similarity_counts_unequal_speakers_as_fewer(conf_level):
    meanings = as_uses(TABLE).by(weights="use")
    found = meanings.similarity(["far"], debias=False, conf_level=conf_level)
    df = jackknife_df(TABLE)
    assert 6 < df < 7  # not 13
    assert jackknife(lambda rows: cosine(rows, "far"), TABLE, df, conf_level) == interval_of(found)


def test_one_dominant_speaker_leaves_one_degree_of_freedom():
    table = random_table(0, 6, uses_each=[2_000, 1, 2, 1, 3, 1])
    table["y1"] += 200
    found = as_uses(table).by(weights="use").similarity(["near"], debias=False)
    assert jackknife(lambda rows: cosine(rows, "near"), table, df=1) == interval_of(found)


@pytest.mark.parametrize(("uses_each", "tolerance"), [(range(1, 21), 0.03), ([60, *[4] * 14], 0.1)])
def test_debiased_similarity_of_unequal_speakers(uses_each, tolerance):
    """The noise without each speaker has a closed form that is exact only for equal weights."""
    table = random_table(1, len(uses_each), uses_each)
    table["y1"] += 2

    def debiased(rows):
        ones, speakers = np.ones((len(rows), 1)), rows["speaker"].to_numpy()
        mean, scores = cr2_scores(ones, rows[OUTCOMES].to_numpy(), speakers, np.ones(1))
        return cosine(rows, "near") * np.sqrt(mean @ mean / (mean @ mean - np.sum(scores**2)))

    estimate, std_error, _, _ = jackknife(debiased, table, jackknife_df(table))
    found = as_uses(table).by(weights="use").similarity(["near"]).iloc[0]
    assert found["estimate"] == pytest.approx(estimate)
    assert found["std_error"] == pytest.approx(std_error, rel=tolerance)


@pytest.mark.parametrize("n_speakers", [2, 3, 4])
def test_debiased_similarity_of_very_few_speakers(n_speakers):
    """A lone speaker shows no noise, so the noise that both showed is kept."""
    table = random_table(3, n_speakers)
    table["y1"] += 12

    def debiased(rows):
        mean = rows[OUTCOMES].mean()
        noise = (rows if len(rows) > 1 else table)[OUTCOMES].var().sum() / len(rows)
        return cosine(rows, "near") * np.sqrt(mean @ mean / (mean @ mean - noise))

    found = as_uses(table).by(weights="cluster").similarity(["near"]).iloc[0]
    expected = jackknife(debiased, table, n_speakers - 1)
    assert found[INTERVAL[:2]].tolist() == pytest.approx(expected[:2])


def test_a_cosines_limits_are_clipped_but_not_its_error():
    table = random_table(2, 5)
    table[OUTCOMES] += 2 * VECTORS["near"]
    _, std_error, low, high = jackknife(lambda rows: cosine(rows, "near"), table, df=4)
    found = as_uses(table).by(weights="use").similarity(["near"], debias=False).iloc[0]
    assert high > 1
    assert found[INTERVAL[1:]].tolist() == pytest.approx([std_error, low, 1], rel=1e-5)


def test_a_prediction_does_not_count_the_speakers_of_other_groups():
    fit = as_uses(TABLE).regress("side", weights="use", reps=1)
    found = fit.predict({"side": "right"}).similarity(["far"], debias=False)
    right = TABLE[TABLE["side"] == "right"]
    expected = jackknife(lambda rows: cosine(rows, "far"), right, jackknife_df(right))
    assert expected == interval_of(found)


def test_a_prediction_is_the_weighted_regressions():
    x = np.column_stack([np.ones(len(TABLE)), TABLE["age"]])
    expected = [1, 50] @ np.linalg.lstsq(x, TABLE[OUTCOMES])[0]
    found = as_uses(TABLE).regress("age", weights="use", reps=1).predict({"age": 50})
    assert found.matrix[0] == pytest.approx(expected)


def venue_contrast(table, word, **options):
    groups = as_uses(table).by("venue", weights="use")
    return groups.contrast("floor", "press", words=[word], debias=False, **options)


def cosine_gap(word, ratio=1):
    """The floor's cosine less `ratio` times that of the press, as a function of a table."""

    def gap(table):
        floor, press = venues(table)
        return cosine(floor, word) - ratio * cosine(press, word)

    return gap


def test_a_speaker_leaves_both_sides_of_a_contrast_at_once():
    df, found = jackknife_df(*venues(TABLE)), venue_contrast(TABLE, "far")
    expected = jackknife(cosine_gap("far"), TABLE, df)
    assert expected == interval_of(found)
    p_value = 2 * stats.t.sf(abs(expected[0]) / expected[1], df)
    assert found["p_value"][0] == pytest.approx(p_value, rel=1e-5)


@pytest.mark.parametrize("word", ["far", "opposite"])
def test_a_ratios_limits_are_where_the_test_begins_to_reject(word):
    df = jackknife_df(*venues(TABLE))
    row = venue_contrast(TABLE, word, measure="ratio").iloc[0]
    for limit in (row["conf_low"], row["conf_high"]):
        gap, std_error, _, _ = jackknife(cosine_gap(word, limit), TABLE, df)
        assert abs(gap) / std_error == pytest.approx(stats.t.ppf(0.975, df), rel=1e-4)
    _, std_error, _, _ = jackknife(cosine_gap(word, row["estimate"]), TABLE, df)
    assert row["std_error"] == pytest.approx(std_error / abs(row["cosine_b"]), rel=1e-4)


@pytest.mark.parametrize(
    ("toward", "noise"), [(0.03, 0.001), (0.1, 1)], ids=["too small", "too uncertain"]
)
def test_there_is_no_ratio_without_a_clear_denominator(toward, noise):
    table = TABLE.copy()
    press = table["venue"] == "press"
    rows = table.loc[press, OUTCOMES]
    at_right_angles = np.array([1, 1, -1])  # to "far"
    mean = at_right_angles + toward * VECTORS["far"]
    table.loc[press, OUTCOMES] = mean + noise * (rows - rows.mean())
    row = venue_contrast(table, "far", measure="ratio").iloc[0]
    assert row["cosine_b"] > 0
    assert row[INTERVAL].isna().all()


def test_plain_squared_distance():
    def distance(table):
        floor, press = (rows[OUTCOMES].mean() for rows in venues(table))
        return ((floor - press) ** 2).sum()

    found = as_uses(TABLE).by("venue", weights="use").distances(measure="squared", debias=False)
    assert jackknife(distance, TABLE, jackknife_df(*venues(TABLE))) == interval_of(found)


def test_squared_distance_of_groups_that_share_speakers_is_the_regressions_size():
    uses = as_uses(TABLE)
    found = uses.by("venue", weights="use").distances(measure="squared")
    size = uses.regress("venue", weights="use", reps=1).tidy()
    assert size[INTERVAL].iloc[0].tolist() == interval_of(found)
