import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote as cn
from connote.model.periods import Periods, typed_period


def cut(values, period=None, dayfirst=None):
    return Periods.of(pd.Series(values, name="when"), period, dayfirst)


@pytest.mark.parametrize(
    ("values", "period", "labels", "codes"),
    [
        ([2001, 2004, 2002], None, ["2001", "2002", "2003", "2004"], [0, 3, 1]),
        ([2008, 2016, 2012], None, ["2008", "2012", "2016"], [0, 2, 1]),
        ([1999.0, np.nan, 2000.0, np.inf], None, ["1999", "2000"], [0, -1, 1, -1]),
        (["1999", None, "2000"], None, ["1999", "2000"], [0, -1, 1]),
        (["1999", "NA", "2000"], None, ["1999", "2000"], [0, -1, 1]),
        (pd.array([1, None, 2], "Int64"), None, ["1", "2"], [0, -1, 1]),
        (pd.Categorical([2001, 2000]), None, ["2000", "2001"], [1, 0]),
        ([1946, 1960], "decade", ["1940-1949", "1950-1959", "1960-1969"], [0, 2]),
        ([1855, 1879, 1880], 25, ["1855-1879", "1880-1904"], [0, 0, 1]),
        ([1945, 1946, 1990, 2025], [1946, 1990, 2025], ["1946-1989", "1990-2024"], [-1, 0, 1, -1]),
        ([0.1, 0.3, 0.2], 0.1, ["0.1 to 0.2", "0.2 to 0.3", "0.3 to 0.4"], [0, 2, 1]),
        (["1999-12-31 23:59", "2000-01-01"], "decade", ["1990-1999", "2000-2009"], [0, 1]),
        (["2020-12-31", "2021-06-01"], "year", ["2020", "2021"], [0, 1]),
        (["1935-06-01", "1937-01-01"], 2, ["1935-1936", "1937-1938"], [0, 1]),
        (["31/01/2020", "01/03/2020"], "month", ["2020-01", "2020-02", "2020-03"], [0, 2]),
        (["31. März 2020", "1. April 2020"], "quarter", ["2020Q1", "2020Q2"], [0, 1]),
        ([20201231, 20210101], None, ["2020-12-31", "2021-01-01"], [0, 1]),
        ([202012, 202101], None, ["2020-12", "2021-01"], [0, 1]),
        (pd.period_range("2020-12", periods=2, freq="M"), None, ["2020-12", "2021-01"], [0, 1]),
        (["1640-11-03", "1700-01-01"], "century", ["1600-1699", "1700-1799"], [0, 1]),
        (["2016-11-07", "2017-01-01"], [2016, 2017, 2018], ["2016", "2017"], [0, 1]),
        (
            ["2016-11-07", "2016-11-08"],
            ["2016-01-01", "2016-11-08", "2017-01-01"],
            ["2016-01-01/2016-11-07", "2016-11-08/2016-12-31"],
            [0, 1],
        ),
        (pd.Categorical(["war", None], ["before", "war"], True), None, ["before", "war"], [1, -1]),
    ],
)
def test_periods(values, period, labels, codes):
    periods = cut(values, period)
    assert (periods.labels, periods.codes.tolist()) == (labels, codes)


@given(
    st.lists(st.datetimes(pd.Timestamp("1960"), pd.Timestamp("1975")), min_size=1, max_size=8),
    st.sampled_from([("year", "Y"), ("quarter", "Q"), ("month", "M"), ("week", "W"), ("day", "D")]),
)
def test_calendar_periods_agree_with_pandas(dates, unit):
    periods = cut(dates, unit[0])
    expected = [str(pd.Period(date, unit[1])) for date in dates]
    assert [periods.labels[code] for code in periods.codes] == expected
    assert [periods.locate(date) for date in dates] == periods.codes.tolist()


def test_the_default_unit_follows_the_span():
    assert [
        len(cut(["2000-03-05", last])) for last in ("2010-01-02", "2001-03-02", "2000-03-09")
    ] == [11, 13, 5]


def test_a_time_is_found_however_it_is_written():
    periods = cut([1946, 1975], "decade")
    assert {periods.locate(time) for time in (1955, "1955", "1950-1959", "1959-12-31", 1950.0)} == {
        1
    }
    with pytest.raises(cn.ConnoteError, match="run from 1940-1949 to 1970-1979"):
        periods.locate(1980)


def test_ambiguous_dates_need_dayfirst():
    dates = ["01/02/2020", "01/04/2020"]
    with pytest.raises(cn.ConnoteError, match="ambiguous"):
        cut(dates)
    assert cut(dates, "month", dayfirst=True).locate("02/03/2020") == 1
    assert [cut(dates, "month", first).labels[0] for first in (True, False)] == [
        "2020-02",
        "2020-01",
    ]


@pytest.mark.parametrize(
    ("values", "period", "message"),
    [
        (["2020-01-01", "soon"], None, "'soon', which is no date"),
        (["2020-02-30"], None, "no day of the calendar"),
        (["pre", "post"], None, "ordered categorical"),
        ([[1], [2]], None, "no date"),
        ([None, None], None, "empty"),
        ([1990, 2000], "month", "needs dates"),
        ([1990, 2000], "fortnight", "must be one of"),
        ([1990, 2000], 0, "a width"),
        ([1990, 2000], [1990], "two or more edges"),
        ([1990, 2000], [2000, 1990], "must rise"),
        ([1990, 2000], [1990, "x"], "must rise"),
        ([1.5, 2], None, "not all whole"),
        ([1, 2, 1e12], None, "mistyped"),
        (["1020-01-01", "2020-01-01"], "day", "mistyped"),
        (["2020-01-01", "2021-01-01"], 0.5, "whole years"),
    ],
)
def test_bad_times_name_their_cause(values, period, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cut(values, period)


def test_typed_periods():
    typed = [None, "Decade", "5", "1946, 1990", "2016-01-01,2016-11-08"]
    assert list(map(typed_period, typed)) == [
        None,
        "decade",
        5,
        [1946, 1990],
        ["2016-01-01", "2016-11-08"],
    ]
