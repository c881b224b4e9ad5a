import numpy as np
import pandas as pd
import pytest

import connote as cn
from tests.methods.change.history import BREAK, COLONIAL, SOVIET


@pytest.fixture(scope="module")
def countries(history):
    return cn.trend(history.uses, "year", by="country")


def planted(levels, times=None):
    """A trend of bare vectors whose first dimensions have these levels."""
    period = np.repeat(np.arange(len(levels)), 4)
    matrix = np.random.default_rng(0).normal(1, 0.3, (len(period), 6))
    matrix[:, :3] += np.asarray(levels)[period, None]
    meta = {"t": period if times is None else times[period]}
    return cn.trend(cn.Uses.from_array(matrix, meta, cluster=False), "t")


def test_the_event_is_found_in_the_group_that_has_it(countries):
    for series in (None, countries.similarity("soviet0")):
        uk, us = countries.test(series, at=BREAK).to_dict("records")
        assert us["p_value"] == pytest.approx(1 / 21) and uk["p_value"] > 0.1
        assert (us["period"], us["dates"]) == (BREAK, str(BREAK))
        assert set(us["words_before"].split(", ")) < set(COLONIAL)
        assert set(us["words_after"].split(", ")) < set(SOVIET)
    assert us["after"] - us["before"] > 0.5
    assert countries.test(at=1941)["p_value"].min() > 0.1
    assert list(countries.test(at=BREAK)) == list(countries.test())


def test_a_policy_that_switches_on_and_off():
    trend = planted(np.repeat([0, 1, 0, 1], 10))
    [found] = trend.test(at=[30, 10, 20]).to_dict("records")
    assert found["p_value"] < 0.005 and found["dates"] == "10, 20, 30"
    assert trend.test(at=[5, 15, 25])["p_value"][0] > 0.1
    # A switch that comes one period from the end is compared over one period.
    pd.testing.assert_frame_equal(trend.test(at=[10, 39]), trend.test(at=[10, 39], span=1))


@pytest.mark.parametrize(
    ("times", "at"),
    [
        (pd.date_range("2020-01-01", periods=30, freq="MS"), "2021-04-17"),
        (pd.Categorical.from_codes(range(30), [f"s{30 - n}" for n in range(30)], True), "s15"),
    ],
)
def test_dates_and_ordered_categories(times, at):
    trend = planted(np.repeat([0, 1], 15), times)
    [found] = trend.test(at=at).to_dict("records")
    assert (found["period"], found["p_value"]) == (times[15], pytest.approx(1 / 25))
    jumps = trend.jumps(at)
    assert jumps["period"][jumps["estimate"].idxmax()] == times[15]
    assert jumps["period"][jumps["is_event"]].tolist() == [times[15]]
    upper, lower = cn.plot.event(trend, at).child_axes
    assert "larger jump" in lower.texts[0].get_text() and "Distance" in upper.texts[0].get_text()


def test_with_one_speech_a_year_those_with_few_uses_count_less():
    random = np.random.default_rng(0)
    n_uses = np.where(np.arange(60) < 20, 1, 100)
    year = np.repeat(np.arange(60), n_uses)
    matrix = random.normal(1, 1, (len(year), 10)) + 0.3 * (year >= 40)[:, None]
    trend = cn.trend(cn.Uses.from_array(matrix, {"year": year}, cluster="year"), "year")
    assert trend.test(at=40)["p_value"][0] < 0.05 and trend.test()["period"][0] == 40


def test_too_few_dates_to_rank_is_said():
    with pytest.warns(cn.ConnoteWarning, match="cannot fall below 0.11"):
        assert planted(np.repeat([0, 1], 6)).test(at=6)["p_value"][0] == pytest.approx(1 / 9)


def test_a_line_that_ends_too_soon_keeps_its_row(history):
    meta = history.uses.meta
    uses = history.uses.subset((meta["country"] == "US") | (meta["year"] <= BREAK))
    with pytest.warns(cn.ConnoteWarning, match="1 of 2 lines"):
        uk, us = cn.trend(uses, "year", by="country").test(at=BREAK).to_dict("records")
    assert "1 period with a value from 1948 on" in uk["note"] and us["p_value"] < 0.05


def test_more_than_one_break_is_found_and_drawn():
    trend = planted(np.repeat([0, 2, 3], 15))
    found = trend.test(breaks=3)
    assert found["period"][:2].tolist() == [15, 30]
    assert (found["p_value"] <= 0.05).tolist() == [True, True, False]
    series = trend.drift(measure="squared")
    lines = cn.plot.series(series, found).lines
    assert sorted(line.get_xdata()[0] for line in lines[1:]) == [15, 30]


def test_the_event_plot_shows_the_jumps_that_were_ranked(countries):
    series = countries.similarity("soviet0")
    jumps = countries.jumps(BREAK, series).query("country == 'US'")
    *_, level, lower = cn.plot.event(countries, BREAK, series).child_axes
    assert level.lines[0].get_ydata().tolist() == series.query("country == 'US'").estimate.tolist()
    [event] = lower.lines
    assert event.get_xydata()[1].tolist() == [BREAK, jumps["estimate"].max()]
    assert len(lower.collections[0].get_segments()) == len(jumps) - 1


def test_a_line_without_its_base_is_said_to_be_lost_and_gets_no_panel(history):
    meta = history.uses.meta
    uses = history.uses.subset((meta["country"] == "US") | (meta["year"] != 1940))
    with pytest.warns(cn.ConnoteWarning) as caught:
        drift = cn.trend(uses, "year", by="country").drift(1940)
    assert "whole line is lost for 'UK'" in str(caught[0].message)
    with pytest.warns(cn.ConnoteWarning, match="whole line is missing for 'UK'"):
        ax = cn.plot.series(drift, breaks=True)
    assert not ax.child_axes and np.isfinite(ax.lines[0].get_ydata()).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.test(at=1900), "lies in no period"),
        (lambda t: t.test(at=1959), "too near the end.*1 period with a value from 1959 on"),
        (lambda t: t.test(at=1936), "0 periods with a value before 1936"),
        (lambda t: t.test(at=[1940, 1941], span=2), "between 1940 and 1941"),
        (lambda t: t.test(at=[1940, "1940-06-01"]), "a period of its own"),
        (lambda t: t.test(at=[]), "one or more dates"),
        (lambda t: t.test(at="soon"), "One year, number or date"),
        (lambda t: t.test(at=1948, span=0), "span is 0"),
        (lambda t: t.test(at=1948, breaks=2), "Choose one"),
        (lambda t: t.test(span=2), "Name its date"),
        (lambda t: t.test(breaks=0), "breaks is 0"),
        (lambda t: t.jumps(1959), "No line can be tested"),
        (lambda t: cn.plot.event(t.drift(), 1948), "must be a Trend"),
        (lambda t: cn.plot.series(t.drift(), t.test(at=1948)), "plot.event"),
    ],
)
def test_bad_input_names_its_cause(history, call, message):
    with pytest.raises(cn.ConnoteError, match=message):
        call(history.trend)
