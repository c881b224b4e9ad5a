"""A set of encoders against the same readings from each of them alone."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import connote as cn
from tests.shifted import WORDS, make_shifted

COUNT = 4


@pytest.fixture(scope="module")
def text():
    return make_shifted()


@pytest.fixture(scope="module")
def alcs(text):
    """The same space, turned at random and jittered, as retraining leaves it."""
    random, made = np.random.default_rng(0), []
    for seed in range(COUNT):
        matrix = text.vectors.matrix + random.normal(0, 0.1, text.vectors.matrix.shape)
        vectors = cn.Vectors(
            text.vectors.words, matrix @ stats.ortho_group.rvs(12, random_state=seed)
        )
        made.append(cn.ALC(vectors, np.eye(12), info={"n_words": 122}))
    return made


def parties(text, encoder):
    return encoder.embed(text.corpus, "tax").by("party")


@pytest.mark.parametrize(
    "read",
    [
        lambda groups: groups.similarity(["w3", "w70", "w101"]),
        lambda groups: groups.own().similarity(["w3", "w70", "w101"]),
        lambda groups: groups.contrast("R", "D", words=["w3", "w101"]),
        lambda groups: groups.sentiment(["w3", "w4"], ["w101", "w102"]),
        lambda groups: groups.distances(),
        lambda groups: groups.distances(measure="squared"),
    ],
)
def test_readings_follow_rubins_rule(text, alcs, read):
    each = [read(parties(text, alc)) for alc in alcs]
    estimates, errors = (np.array([one[c] for one in each]) for c in ("estimate", "std_error"))
    variance = np.mean(errors**2, axis=0) + (1 + 1 / COUNT) * estimates.var(axis=0, ddof=1)
    pooled = read(parties(text, cn.ReplicateEncoders(alcs)))
    assert pooled["estimate"].tolist() == pytest.approx(estimates.mean(axis=0), rel=0.01, abs=0.002)
    assert pooled["std_error"].tolist() == pytest.approx(np.sqrt(variance), rel=0.12)


def test_disagreement_widens_the_interval_and_lowers_its_degrees_of_freedom(text, alcs):
    alone, pooled = (
        parties(text, encoder).similarity("w101").iloc[1]
        for encoder in (alcs[0], cn.ReplicateEncoders(alcs))
    )
    assert pooled["std_error"] > 1.2 * alone["std_error"]
    reach = [(row["conf_high"] - row["estimate"]) / row["std_error"] for row in (alone, pooled)]
    assert reach[0] < reach[1] < stats.t.ppf(0.975, COUNT - 1)


def test_copies_of_one_encoder_change_nothing(text):
    copies = cn.ReplicateEncoders([text.alc] * 3)
    for call in (
        lambda alc: cn.regress("tax ~ party", text.corpus, alc).tidy(),
        lambda alc: cn.regress("tax ~ party", text.corpus, alc).leave_one_out(),
        lambda alc: cn.regress("road ~ party", text.corpus, alc).yardstick(),
        lambda alc: cn.scan("party", text.corpus, alc, words=["tax"], yardstick=False),
        lambda alc: parties(text, alc).contrast("R", "D", measure="ratio"),
    ):
        pd.testing.assert_frame_equal(call(copies), call(text.alc), rtol=1e-3)


def test_a_list_serves_as_a_set_and_sizes_are_its_means(text, alcs):
    each = pd.concat([cn.regress("tax ~ party", text.corpus, alc).tidy() for alc in alcs])
    pooled = cn.regress("tax ~ party", text.corpus, alcs).tidy().iloc[0]
    assert pooled["estimate"] == pytest.approx(each["estimate"].mean(), rel=1e-5)
    assert pooled["own"] == pytest.approx(each["own"].mean(), rel=0.02)
    assert cn.regress_many("tax", "party", text.corpus, alcs)["estimate"][0] == pooled["estimate"]


@pytest.mark.parametrize("options", [{}, {"candidates": WORDS[60:]}])
def test_a_neighbours_share_is_the_part_of_the_replicates_that_list_it(text, alcs, options):
    lists = pd.concat([parties(text, alc).neighbors(8, **options) for alc in alcs])
    shares = lists.groupby(["party", "word"]).size() / COUNT
    pooled = parties(text, cn.ReplicateEncoders(alcs)).neighbors(8, **options)
    expected = shares.reindex(pd.MultiIndex.from_frame(pooled[["party", "word"]]), fill_value=0)
    assert pooled["share"].tolist() == expected.tolist() and pooled["share"].nunique() > 1


def test_an_axis_is_built_on_the_sets_own_vectors(text, alcs):
    encoders, poles = (
        cn.ReplicateEncoders(alcs),
        {"positive": WORDS[:5], "negative": WORDS[100:105]},
    )
    each = [parties(text, alc).project(cn.axis(alc.vectors, **poles))["estimate"] for alc in alcs]
    axis = cn.axis(encoders.word_vectors(text.corpus), **poles)
    pooled = parties(text, encoders).project(axis)["estimate"]
    assert pooled.tolist() == pytest.approx(np.mean(each, axis=0), abs=0.01)


def test_replicates_with_other_words_keep_what_all_have(text, alcs):
    fewer = cn.Vectors(WORDS[10:], alcs[1].vectors[WORDS[10:]])
    encoders = cn.ReplicateEncoders([alcs[0], cn.ALC(fewer, np.eye(12), info={"n_words": 110})])
    assert list(encoders.word_vectors(text.corpus).words) == WORDS[10:]
    assert set(parties(text, encoders).neighbors(20)["word"]) <= set(WORDS[10:])


def test_sets_that_are_no_replicates_are_refused(text, alcs):
    wider = cn.ALC(text.vectors, np.eye(12), window=9)
    smaller = cn.Vectors(text.vectors.words, text.vectors.matrix[:, :6])
    for encoders, message in [
        (alcs[:1], "needs 2 to 100 encoders"),
        ([alcs[0], wider], "have the windows 6, 9"),
        ([alcs[0], cn.ALC(smaller, np.eye(6), info={"n_words": 122})], "have the dimensions 6, 12"),
        ([text.vectors] * 2, "must be an Encoder"),
    ]:
        with pytest.raises(cn.ConnoteError, match=message):
            cn.regress("tax ~ party", text.corpus, encoders)
