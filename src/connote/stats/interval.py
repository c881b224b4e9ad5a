"""An estimate with its error and its interval."""

from typing import NamedTuple

import numpy as np


class Interval(NamedTuple):
    """The four columns that every reading reports."""

    estimate: np.ndarray | float
    std_error: np.ndarray | float
    conf_low: np.ndarray | float
    conf_high: np.ndarray | float


MISSING = Interval(np.nan, np.nan, np.nan, np.nan)
