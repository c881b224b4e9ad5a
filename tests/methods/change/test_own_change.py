"""From 1920 the whole language changes its style. From 1910, "moves" alone changes its topic."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import connote as cn

TOPICS = ["old", "new", "first", "second"]
WORDS = ["moves", "stays", *(f"w{number}" for number in range(28))]


@pytest.fixture(scope="module")
def shifting():
    random = np.random.default_rng(0)
    meta = pd.DataFrame(
        {"year": np.repeat(np.arange(1900, 1930), 6), "speaker": np.arange(180) % 6}
    )
    meta["party"] = np.where(meta["speaker"] % 2, "R", "D")
    lists = []
    for year in meta["year"]:
        tokens = []
        for word in WORDS:
            kinds = [TOPICS[int(year >= 1920)]] * 2 + [
                TOPICS[2 + (word == "moves" and year >= 1910)]
            ]
            around = [f"{kind}{random.integers(3)}" for kind in random.choice(kinds, 4)]
            tokens += [*around[:2], word, *around[2:]]
        lists.append(tokens)
    matrix = np.repeat(np.eye(4, 8), 3, axis=0) + random.normal(0.1, 0.1, (12, 8))
    vectors = cn.Vectors([f"{kind}{number}" for kind in TOPICS for number in range(3)], matrix)
    corpus, alc = cn.Corpus.from_tokens(lists, meta, cluster="speaker"), cn.ALC(vectors, np.eye(8))

    def trend(word, **options):
        return cn.trend(alc.embed(corpus, word, window=2), "year", **options)

    return SimpleNamespace(corpus=corpus, alc=alc, trend=trend)


@pytest.mark.parametrize("options", [{}, {"controls": "| speaker"}, {"rolling": 3}])
def test_the_shared_break_goes_and_the_words_own_remains(shifting, options):
    moves, stays = (shifting.trend(word, **options) for word in ("moves", "stays"))
    [total], [own] = (each.test().to_dict("records") for each in (stays, stays.own()))
    assert (total["period"], total["p_value"] < 0.01, own["p_value"] > 0.05) == (1920, True, True)
    assert total["own"] < 0.05 * total["size"] and total["percentile"] < 95
    [found] = moves.own().test().to_dict("records")
    assert (found["period"], found["percentile"], found["n_words"]) == (1910, 100, 41)
    assert found["words_after"].startswith("second")
    assert moves.test(at=1910)["percentile"][0] == 100
    drift = stays.own().drift(1901, measure="squared")["estimate"]
    assert drift[20:].mean() < 0.05 * stays.drift(1901, measure="squared")["estimate"][20:].mean()


@pytest.mark.parametrize("options", [{}, {"controls": "party"}, {"by": "party"}])
def test_the_own_size_is_that_of_the_own_series(shifting, options):
    trend = shifting.trend("moves", **options)
    series = trend.own().matrix[:: len(trend) // 30]
    steps = np.delete(np.diff(series, axis=0), 9, axis=0)
    gap = series[10:13].mean(axis=0) - series[7:10].mean(axis=0)
    expected = gap @ gap - np.mean(np.sum(steps**2, axis=1)) / 2 * (2 / 3)
    assert trend.test(at=1910, percentile=False)["own"][0] == pytest.approx(expected)


def test_each_reference_word_is_measured_at_its_own_best_break(shifting):
    """ "stays" breaks in 1920, like all others. Each is then as likely to rank anywhere."""
    found = [shifting.trend(word).test(reps=1)["percentile"][0] for word in WORDS[1:13]]
    assert min(found) < 30 and max(found) > 70 and len(set(found)) == len(found)


def test_own_periods_equal_own_groups(shifting):
    trend = shifting.trend("moves", period=10, by="party")
    coarse = shifting.corpus.with_meta(decade=shifting.corpus.meta["year"] // 10, time=False)
    groups = shifting.alc.embed(coarse, "moves", window=2).by("decade", "party")
    np.testing.assert_allclose(trend.own().matrix, groups.own().matrix, atol=1e-6)


def test_every_reading_works_on_an_own_trend(shifting):
    total = shifting.trend("stays", by="party")
    own = total.own()
    assert "less the shift" in repr(own) and "less the shift" not in repr(total)
    for table in (own.ranks(2), own.network(3), own.distance(), own.passages(1), own.jumps(1920)):
        assert table["estimate"].notna().any()
    gap = lambda sides: np.sum((sides.matrix[2] - sides.matrix[0]) ** 2)  # noqa: E731
    assert gap(own.split(1920)) == gap(total.split(1920).own()) < 0.05 * gap(total.split(1920))
    assert "between groups" in own.test(own.distance())["own_note"][0]


def test_without_a_background_the_total_stays_and_the_reason_is_given(shifting):
    uses = shifting.alc.embed(shifting.corpus, "moves")
    for bare, reason in [
        (cn.Uses.from_array(uses.matrix, uses.meta, cluster="speaker"), "an array"),
        (shifting.alc.embed(shifting.corpus, "."), "whole documents"),
    ]:
        [found] = cn.trend(bare, "year").test(reps=9).to_dict("records")
        assert found["size"] > 0 and np.isnan(found["own"]) and reason in found["own_note"]
        with pytest.raises(cn.ConnoteError, match=reason):
            cn.trend(bare, "year").own()


def test_changed_words_ranks_by_the_own_move(shifting):
    table = cn.changed_words(
        shifting.corpus, shifting.alc, at=1910, words=WORDS, window=2, describe=1
    )
    assert (table["word"][0], table["percentile"][0]) == ("moves", 100)
    assert (
        table["words_after"][0].startswith("second") and table["estimate"].min() > table["own"][1]
    )


def test_changed_words_is_clustered_by_the_time_that_it_is_given(shifting):
    meta, options = shifting.corpus.meta, {"words": WORDS[:2], "window": 2}
    renamed = shifting.corpus._replace(meta=meta.rename(columns={"year": "session"}))
    found = cn.changed_words(renamed, shifting.alc, "session", at=1910, describe=0, **options)
    expected = cn.scan(
        "I(year >= 1910)", shifting.corpus, shifting.alc, cluster=["speaker", "year"], **options
    )
    assert found["std_error"].tolist() == pytest.approx(expected["std_error"].tolist())
