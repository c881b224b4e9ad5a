"""The last row of a table of cues, and intervals for shares."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

ALL = "(all)"


def by_cue(cues: Sequence[str], values: Any, conf_level: float) -> pd.DataFrame:
    """One row a cue, then their mean with a t interval that treats the cues as a sample."""
    from scipy.special import stdtrit

    mean, error = mean_and_error(values)
    margin = stdtrit(np.isfinite(values).sum() - 1, (1 + conf_level) / 2) * error
    table = pd.DataFrame({"cue": [*cues, ALL], "estimate": [*values, mean]})
    last = {"std_error": error, "conf_low": mean - margin, "conf_high": mean + margin}
    return table.assign(**{name: [np.nan] * len(cues) + [value] for name, value in last.items()})


def mean_and_error(values: Any) -> tuple[float, float]:
    """Of the values that are not missing."""
    series = pd.Series(values, dtype=float)
    return series.mean(), series.sem()


def wilson(share: Any, n: Any, critical: float) -> tuple[Any, Any]:
    """Wilson's interval for a share of `n`, which stays between 0 and 1."""
    extra = critical**2 / n
    middle, reach = share + extra / 2, np.sqrt(extra * share * (1 - share) + extra**2 / 4)
    return (middle - reach) / (1 + extra), (middle + reach) / (1 + extra)
