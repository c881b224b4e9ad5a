import numpy as np
import pandas as pd
import pytest

import connote as cn
from tests.methods.change.history import BREAK, COLONIAL, SOVIET
from tests.toy import unit_means

SERIES = ["word", "estimate", "std_error", "conf_low", "conf_high", "n_uses", "n_clusters"]


def cosine(first, second):
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def mean_of(uses, mask):
    return unit_means(uses.subset(mask), "speaker", "country")[1].mean(axis=0)


def test_series_equal_readings_of_hand_made_groups(history):
    uses, axis = history.uses, cn.axis(history.alc.vectors, positive=SOVIET, negative=COLONIAL)
    trend = cn.trend(uses, "year", period="decade", by="country")
    timeless = history.alc.embed(history.corpus.with_meta(time=False), "empire")
    by_hand = timeless.assign(period=uses.meta["year"] // 10 * 10).by("period", "country")
    for name, argument in [("similarity", SOVIET[:2]), ("project", axis), ("sentiment", SOVIET)]:
        table = getattr(trend, name)(argument)
        pd.testing.assert_frame_equal(table, getattr(by_hand, name)(argument))
        assert list(table) == ["period", "country", *SERIES]


def test_drift_and_distance_by_brute_force(history):
    uses, meta = history.uses, history.uses.meta
    trend = cn.trend(uses, "year", by="country")
    means = {
        key: mean_of(uses, (meta["year"] == key[0]) & (meta["country"] == key[1]))
        for key in trend.groups()[["period", "country"]].itertuples(index=False)
    }
    drift = trend.drift(1950, debias=False)
    assert list(drift) == ["period", "country", *SERIES]
    expected = [1 - cosine(mean, means[1950, country]) for (_, country), mean in means.items()]
    assert drift["estimate"].tolist() == pytest.approx(expected, abs=1e-9)
    distance = trend.distance("US", "UK", debias=False)
    expected = [1 - cosine(means[year, "US"], means[year, "UK"]) for year in distance["period"]]
    assert distance["estimate"].tolist() == pytest.approx(expected)
    assert set(distance["word"]) == {"US vs UK"}


def test_rolling_pools_the_periods_around_each(history):
    uses, year = history.uses, history.uses.meta["year"]
    rolling = cn.trend(uses, "year", rolling=5)
    expected = [mean_of(uses, abs(year - middle) <= 2) for middle in range(1936, 1960)]
    np.testing.assert_allclose(rolling.matrix, expected)
    pd.testing.assert_frame_equal(rolling.test(), history.trend.test())
    with pytest.raises(cn.ConnoteError, match="share their uses"):
        rolling.test(rolling.drift())


def test_the_break_is_found_in_the_group_that_has_it(history):
    trend = cn.trend(history.uses, "year", by="country")
    for series in (None, trend.similarity("soviet0"), trend.drift()):
        uk, us = trend.test(series).to_dict("records")
        assert (us["country"], us["period"]) == ("US", BREAK)
        assert us["p_value"] < 0.01 < uk["p_value"]
        assert set(us["words_before"].split(", ")) < set(COLONIAL)
        assert set(us["words_after"].split(", ")) < set(SOVIET)
    [apart] = trend.test(trend.distance()).to_dict("records")
    assert apart["period"] == BREAK
    assert abs(apart["before"]) < 0.02 and apart["after"] > 0.6


def test_split_names_the_groups_words_on_each_side(history):
    table = cn.trend(history.uses, "year", by="country").split(BREAK).contrast("US", "UK", n=5)
    before, after = (table[table["side"] == side] for side in ("before", "after"))
    assert before["estimate"].abs().max() < 0.05
    assert after["word"].iloc[0] in SOVIET and after["word"].iloc[-1] in COLONIAL


def test_a_debate_turn_by_turn(history):
    random = np.random.default_rng(0)
    turns = [random.choice(COLONIAL if turn < 14 else SOVIET, 9).tolist() for turn in range(30)]
    debate = cn.trend(history.alc.embed(cn.Corpus.from_tokens(turns), "."))
    [found] = debate.test().to_dict("records")
    assert (found["period"], found["p_value"]) == (15, 0.001)
    assert found["words_after"].startswith("soviet")
    assert debate.test(debate.similarity("soviet1", debias=False))["period"].tolist() == [15]


def test_periods_without_the_target_keep_their_rows(history):
    corpus, absent = history.corpus, [1936, 1944, 1959]
    ids = np.where(corpus.ids == corpus.index["empire"], corpus.index["island"], corpus.ids)
    silent = np.repeat(corpus.meta["year"].isin(absent), np.diff(corpus.offsets))
    corpus = corpus._replace(ids=np.where(silent, ids, corpus.ids).astype(np.int32))
    trend = cn.trend(history.alc.embed(corpus, "empire"), "year")
    for read, column in [
        (lambda: trend.similarity("soviet0"), "estimate"),
        (trend.drift, "estimate"),
        (trend.ranks, "rank"),
        (trend.network, "target"),
        (trend.neighbors, "word"),
    ]:
        with pytest.warns(cn.ConnoteWarning, match=r"1944 \(no uses\)"):
            table = read()
        assert table["period"].nunique() == 24
        assert sorted(set(table["period"][table[column].isna()])) == absent
    assert trend.test()[["period", "n_periods"]].iloc[0].tolist() == [BREAK, 21]
    with pytest.raises(cn.ConnoteError, match="1944 cannot be estimated: no uses"):
        trend.drift(1944)


def test_without_change_a_series_does_not_follow_the_count():
    random = np.random.default_rng(0)
    year = np.repeat(np.arange(300), np.geomspace(8, 200, 300).astype(int))
    matrix = 1 + random.normal(0, 2, (len(year), 40))
    vectors = cn.Vectors(["word"], [np.repeat([1, 0], 20)])
    trend = cn.trend(
        cn.Uses.from_array(matrix, {"year": year}, vectors=vectors, cluster=False), "year"
    )
    plain, debiased = (
        series["estimate"].corr(np.log(series["n_uses"]))
        for series in (trend.similarity("word", debias=debias) for debias in (False, True))
    )
    assert plain > 0.5 and abs(debiased) < 0.15


def test_dates_give_the_same_series_as_years(history):
    dated = history.uses.assign(day=[f"15 March {year}" for year in history.uses.meta["year"]])
    pd.testing.assert_frame_equal(cn.trend(dated, "Day").drift(), history.trend.drift())


def test_months_are_tested_and_split_by_date(history):
    months = pd.date_range("2020-01-01", periods=24, freq="MS")[history.uses.meta["year"] - 1936]
    trend = cn.trend(history.uses.assign(month=months), "month")
    assert trend.test(trend.drift("2020-03"))["period"].tolist() == [pd.Timestamp("2021-01-01")]


def test_ordered_categories_are_periods(history):
    eras = pd.cut(history.uses.meta["year"], 8, labels=list("hgfedcba"))
    trend = cn.trend(history.uses.assign(era=eras), "era")
    assert trend.test(trend.similarity("soviet0"))["period"].tolist() == ["d"]
    drift = trend.drift("g").set_index("period")["estimate"]
    assert drift["g"] == 0 and drift["h"] < 0.02 and drift["a"] > 0.1


@pytest.mark.parametrize("name", ["period", "after", "word", "a", "note"])
def test_a_grouping_column_can_have_any_name(history, name):
    trend = cn.trend(history.uses.assign(**{name: history.uses.meta["country"]}), "year", by=name)
    assert trend.test(trend.drift()).set_index(f"{name}_").loc["US", "period"] == BREAK
    assert trend.test(trend.distance())["period"].tolist() == [BREAK]


def test_uses_outside_the_edges_are_reported(history):
    with pytest.warns(cn.ConnoteWarning, match="Dropped 96 uses"):
        trend = cn.trend(history.uses, "year", period=[1940, 1950, 1960])
    assert trend.groups()["n_uses"].tolist() == [240, 240]


def test_ranks_by_brute_force(history):
    table, vectors = history.trend.ranks(3), history.alc.vectors
    assert set(table["word"]) == set(history.trend.neighbors(3)["word"])
    for (_, rows), mean in zip(table.groupby("period"), history.trend.matrix, strict=True):
        order = sorted(vectors.words, key=lambda word: -cosine(vectors[word], mean))
        assert rows["rank"].tolist() == [order.index(word) + 1 for word in rows["word"]]


def test_network_joins_neighbours_to_their_closest_fellows(history):
    vectors, edges = history.alc.vectors, history.trend.network(6, links=1).query("period == 1950")
    spokes, between = (edges[edges["kind"] == kind] for kind in ("neighbor", "between"))
    words = history.trend.neighbors(6).query("period == 1950")["word"].tolist()
    assert (set(spokes["source"]), spokes["target"].tolist()) == ({"empire"}, words)
    closest = {
        frozenset([a, max(set(words) - {a}, key=lambda b: cosine(vectors[a], vectors[b]))])
        for a in words
    }
    assert set(map(frozenset, between[["source", "target"]].to_numpy())) == closest
    assert len(between) == len(closest)


def test_the_target_is_not_its_own_neighbour_in_the_network(history):
    edges = cn.trend(history.alc.embed(history.corpus, "trade1"), "year", period=12).network(12)
    assert "trade1" not in set(edges["target"]) and (edges["kind"] == "neighbor").sum() == 24


def test_find_break_takes_any_table_and_notes_short_lines():
    steps = np.repeat([0, 1], 10) + np.random.default_rng(0).normal(0, 0.1, 20)
    lines = {
        "steps": steps,
        "flat": np.ones(20),
        "short": np.where(np.arange(20) < 5, steps, np.nan),
    }
    table = (
        pd.DataFrame(lines)
        .rename_axis("period")
        .reset_index()
        .melt("period", value_name="estimate")
    )
    with pytest.warns(cn.ConnoteWarning, match="2 of 3 lines"):
        found = cn.find_break(table[::-1].astype({"period": str})).set_index("variable")
    assert found["period"].dropna().to_dict() == {"steps": 10}
    assert "fewer than 8" in found["note"]["short"] and "the same" in found["note"]["flat"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda h: cn.trend(h.corpus, "year"), "must be a Uses"),
        (lambda h: cn.trend(h.uses, "yaer"), "Did you mean 'year'"),
        (lambda h: cn.trend(h.uses, "country"), "no date"),
        (lambda h: cn.trend(h.uses, "year", period="century"), "only one period"),
        (lambda h: cn.trend(h.uses, "year", period=[1800, 1850, 1900]), "outside the edges"),
        (lambda h: cn.trend(h.uses, "year", rolling=24), "less than the 24"),
        (lambda h: cn.trend(h.uses, "year", period=5).test(), "8 or more periods.*are 5"),
        (lambda h: cn.trend(h.uses, "year", cluster="year").drift(), "one cluster"),
        (lambda h: h.trend.distance(), "needs groups"),
        (lambda h: h.trend.drift("soon"), "One year, number or date"),
        (lambda h: h.trend.drift(1900), "no period"),
        (lambda h: h.trend.split(1936), "No period comes before"),
        (lambda h: h.trend.test(h.trend.groups()), "needs the columns"),
        (lambda h: h.trend.test("soviet0"), "str"),
        (lambda h: h.trend.test(h.trend.drift()[:0]), "8 or more"),
        (lambda h: h.trend.test(pd.concat([h.trend.drift()] * 2)), "several rows"),
        (lambda h: h.trend.test(reps=0), "reps"),
    ],
)
def test_bad_input_names_its_cause(history, call, message):
    with pytest.raises(cn.ConnoteError, match=message):
        call(history)
