"""Estimates as lines along a number or a date, with their intervals as bands."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from connote.report.plot.canvas import WIDE, WIDTH, canvas, describe, extent, grid_shape, panels
from connote.report.plot.style import MAX_OVERLAID, PALE, RULE, line_style

_MAX_MARKED = 24


def panels_and_series(first: pd.Series, second: pd.Series) -> tuple[Any, Any]:
    """Share two sets of labels between panels and overlaid series, of which few can be read."""
    if first.nunique() == 1:
        first, second = second, first
    if second.nunique() == 1:
        return ("", first) if first.nunique() <= MAX_OVERLAID else (first, "")
    if second.nunique() <= MAX_OVERLAID:
        return first, second
    return (second, first) if first.nunique() <= MAX_OVERLAID else (first + ": " + second, "")


def line_chart(
    ax: Axes | None,
    table: pd.DataFrame,
    *,
    x: pd.Series,
    titles: tuple[str, str],
    panel: Any = "",
    series: Any = "",
    null: float | None = None,
    key: Mapping[str, Artist] | None = None,
) -> Axes:
    """Draw `estimate` along `x`, with a band from `conf_low` to `conf_high` if there is one."""
    data = table.reindex(columns=["estimate", "conf_low", "conf_high"]).astype(float)
    data = data.assign(x=x, panel=panel, series=series)
    styles = {name: line_style(i) for i, name in enumerate(data["series"].unique())}
    parts = dict(list(data.groupby("panel", sort=False)))
    down, across = grid_shape(len(parts), 1 if len(parts) <= 3 else 2 if len(parts) == 4 else 3)
    height = 240 if len(parts) == 1 else 35 + 105 * down
    with canvas(ax, (WIDTH if across < 3 else WIDE, height)) as ax:
        for each, part in zip(panels(ax, list(parts), across), parts.values(), strict=True):
            for name, own in part.groupby("series", sort=False):
                _draw(each, own.sort_values("x"), styles[name], _MAX_MARKED / across)
            if null is not None:
                each.axhline(null, **RULE)
            each.set_ylim(_limits(data, null))
            each.grid(axis="y", color=PALE, linewidth=0.5)
            tick_along(each, x, (extent(ax)[0] - 50) / across)
        if len(styles) > 1:
            key = {name: Line2D([], [], markersize=3.5, **style) for name, style in styles.items()}
        describe(ax, *titles, key=key)
    return ax


def tick_along(ax: Axes, x: pd.Series, room: float) -> None:
    """As many ticks as fit in `room` points; years are whole and carry no offset."""
    bins = max(2, int(room / 45))
    if pd.api.types.is_datetime64_any_dtype(x):
        locator = AutoDateLocator(minticks=max(2, bins // 2), maxticks=max(5, bins + 3))
        ax.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
        # Labels at the edges of narrow panels would run into their neighbours'.
        ax.set_xmargin(max(0.05, 10 / room))
        ax.set_xticks([tick for tick in ax.get_xticks() if tick <= date2num(x.max())])
    else:
        whole = bool((x.dropna() % 1 == 0).all())
        ax.xaxis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole))
        ax.ticklabel_format(axis="x", useOffset=False)


def _draw(ax: Axes, own: pd.DataFrame, style: dict[str, Any], most_marked: float) -> None:
    x, low, high = own["x"], own["conf_low"], own["conf_high"]
    if low.notna().any():
        ax.fill_between(x, low, high, color=style["color"], alpha=0.17, linewidth=0)
        lone = _alone(low)
        ax.vlines(x[lone], low[lone], high[lone], style["color"], alpha=0.35, linewidth=2)
    marked = None if len(own) <= most_marked else _alone(own["estimate"]).tolist()
    ax.plot(x, own["estimate"], markersize=3.5, markevery=marked, **style)


def _alone(values: pd.Series) -> pd.Series:
    """Values with a gap on both sides, which a line or band would not show."""
    return values.notna() & values.shift(1).isna() & values.shift(-1).isna()


def _limits(data: pd.DataFrame, null: float | None) -> tuple[float, float]:
    """Every estimate is in view. A few very wide bands run off the edge, or all would look flat."""
    values = np.append(data["estimate"], [] if null is None else [null])
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    if data["conf_low"].notna().any():
        reach = 1.5 * (data["conf_high"] - data["conf_low"]).median() + 0.25 * (high - low)
        low = min(low, max(data["conf_low"].min(), low - reach))
        high = max(high, min(data["conf_high"].max(), high + reach))
    margin = 0.05 * (high - low) or 0.05
    return low - margin, high + margin
