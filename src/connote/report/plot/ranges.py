"""How much of a scale to show, when a few intervals are far wider than the rest."""

import numpy as np
import pandas as pd

_WIDE = 5
"""An interval is very wide at this many times its series' usual width, and its own estimate."""


def band_limits(data: pd.DataFrame, null: float | None) -> tuple[float, float]:
    """Every estimate is in view. A few very wide bands run off the edge, or all would look flat."""
    low, high = _span(data["estimate"], null)
    if data["conf_low"].notna().any():
        reach = 1.5 * (data["conf_high"] - data["conf_low"]).median() + 0.25 * (high - low)
        low = min(low, max(data["conf_low"].min(), low - reach))
        high = max(high, min(data["conf_high"].max(), high + reach))
    return _with_margins(low, high)


def dot_limits(data: pd.DataFrame, null: float | None) -> tuple[float, float] | None:
    """A range that cuts the very wide intervals, or None if they cost the others little room."""
    values, origin = data[["estimate", "conf_low", "conf_high"]], null or 0
    widths = data["conf_high"] - data["conf_low"]
    usual = widths.groupby(data["series"]).transform("quantile", 0.5, interpolation="higher")
    # A large difference has a wide interval too, and is no reason to cut.
    is_vague = (data["conf_low"] <= origin) | (widths > _WIDE * (data["estimate"] - origin).abs())
    is_wide = (widths > _WIDE * usual) & is_vague
    low, high = _span(values[~is_wide], null)
    span = high - low
    if not is_wide.any() or not 0 < 1.5 * span < np.ptp(_span(values, null)):
        return None
    near = data["estimate"][data["estimate"].between(low - span, high + span)]
    low, high = _span([low, high, *near], null)
    return _with_margins(*_with_margins(low, high))


def _span(
    values: pd.Series | pd.DataFrame | list[float], null: float | None
) -> tuple[float, float]:
    known = np.append(values, [] if null is None else [null])
    known = known[np.isfinite(known)]
    return (known.min(), known.max()) if len(known) else (0, 1)


def _with_margins(low: float, high: float) -> tuple[float, float]:
    margin = 0.05 * (high - low) or 0.05
    return low - margin, high + margin
