import datetime

import pandas as pd
import pytest

from connote.files.dates import parse_dates

DAY = pd.Timestamp("2020-03-01")


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (datetime.date(2020, 3, 1), object),
        (datetime.date(2020, 3, 1), "date32[pyarrow]"),
        (DAY, "timestamp[s][pyarrow]"),
        (DAY.tz_localize("Asia/Tokyo"), "timestamp[us, tz=Asia/Tokyo][pyarrow]"),
        (DAY.tz_localize("Asia/Tokyo"), None),
        (20200301, float),
        ("March 2020", None),
    ],
)
def test_a_day_of_any_type(value, dtype):
    dates = parse_dates(pd.Series([value, None], dtype=dtype))
    assert (dates.dtype, dates[0], dates.isna()[1]) == ("datetime64[us]", DAY, True)
