"""Mean pairwise distance and spread, against forming every pair."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import connote as cn


@pytest.fixture(scope="module")
def uses(toy):
    return toy.alc.embed(toy.corpus, "tax")


def every_pair(matrix, speakers, first, second, apart=True):
    """Each pair of speakers counts equally; `apart` leaves out a speaker's pairs with itself."""
    distances = cdist(matrix, matrix, "cosine")
    means = [
        distances[np.ix_(first & (speakers == one), second & (speakers == other))].mean()
        for one in set(speakers[first])
        for other in set(speakers[second])
        if one != other or not apart
    ]
    return np.mean(means)


def test_pairwise_distance_and_its_jackknife(uses):
    speakers, is_d = uses.meta["speaker"].to_numpy(), (uses.meta["party"] == "D").to_numpy()
    [row] = uses.by("party").distances(measure="pairwise").itertuples()
    assert row.estimate == pytest.approx(every_pair(uses.matrix, speakers, is_d, ~is_d), rel=1e-5)
    left_out = [
        every_pair(uses.matrix, speakers, is_d & (speakers != one), ~is_d & (speakers != one))
        for one in set(speakers)
    ]
    assert row.std_error == pytest.approx(np.std(left_out) * (len(left_out) - 1) ** 0.5, rel=1e-3)
    assert row.conf_low < row.estimate < row.conf_high


@pytest.mark.parametrize("debias", [True, False])
def test_spread(uses, debias):
    speakers = uses.meta["speaker"].to_numpy()
    for row in uses.by("party").spread(debias=debias).itertuples():
        own = (uses.meta["party"] == row.party).to_numpy()
        expected = every_pair(uses.matrix, speakers, own, own, apart=debias)
        assert row.estimate == pytest.approx(expected, rel=1e-5)


def test_groups_that_share_their_speakers_leave_out_a_speakers_own_pairs(uses):
    early = uses.meta.groupby("speaker").cumcount().to_numpy() < 3
    found = uses.assign(early=early).by("early").distances(measure="pairwise")["estimate"][0]
    speakers = uses.meta["speaker"].to_numpy()
    assert found == pytest.approx(every_pair(uses.matrix, speakers, early, ~early), rel=1e-5)


def test_by_use_and_undebiased_it_is_the_published_measure(uses):
    is_d = (uses.meta["party"] == "D").to_numpy()
    found = uses.by("party", weights="use").distances(measure="pairwise", debias=False)
    expected = cdist(uses.matrix[is_d], uses.matrix[~is_d], "cosine").mean()
    assert found["estimate"][0] == pytest.approx(expected, rel=1e-5)


def test_own_groups_take_their_shift_from_each_use(toy):
    uses = toy.alc.embed(toy.corpus, "w5")
    own = uses.by("party").own()
    is_r = (uses.meta["party"] == "R").to_numpy()
    shifted = uses.matrix - (uses.by("party").matrix - own.matrix)[is_r.astype(int)]
    expected = every_pair(shifted, uses.meta["speaker"].to_numpy(), is_r, ~is_r)
    assert own.distances(measure="pairwise")["estimate"][0] == pytest.approx(expected, rel=1e-4)


def test_intervals_cover():
    random = np.random.default_rng(0)

    def draw(n_speakers):
        speaker = np.repeat(np.arange(n_speakers), 4)
        matrix = 1 + random.normal(size=(n_speakers, 6))[speaker]
        matrix += random.normal(size=matrix.shape) + np.outer(speaker % 2, [2, 0, 0, 0, 0, 0])
        meta = {"speaker": speaker, "side": speaker % 2}
        groups = cn.Uses.from_array(matrix, meta, cluster="speaker").by("side")
        return groups.distances(measure="pairwise").iloc[0], groups.spread().iloc[0]

    truth = [row["estimate"] for row in draw(20_000)]
    covered = [
        [
            row["conf_low"] < value < row["conf_high"]
            for row, value in zip(draw(40), truth, strict=True)
        ]
        for _ in range(150)
    ]
    assert np.all((np.mean(covered, axis=0) > 0.89) & (np.mean(covered, axis=0) < 0.995))


def test_a_drift_starts_from_the_base_periods_spread(uses):
    trend = cn.trend(uses, "year")
    drift = trend.drift(measure="pairwise")["estimate"]
    expected = [
        trend.spread()["estimate"][0],
        *trend.distances(2000, measure="pairwise")["estimate"],
    ]
    np.testing.assert_allclose(drift, expected)


def test_a_prediction_has_no_pairs(uses):
    with pytest.raises(cn.ConnoteError, match="prediction has no uses of its own"):
        uses.regress("party").predict({"party": ["D", "R"]}).spread()
