"""The two charts that most plots are: dots on named rows, and lines along a number or date."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.lines import Line2D
from matplotlib.markers import CARETLEFT, CARETRIGHT

from connote.model.printing import number
from connote.report.plot.canvas import (
    WIDE,
    WIDTH,
    canvas,
    extent,
    grid_shape,
    label_axes,
    panels,
    round_ticks,
)
from connote.report.plot.inputs import check_size
from connote.report.plot.ranges import band_limits, dot_limits
from connote.report.plot.style import (
    GREY,
    MAX_OVERLAID,
    PALE,
    RULE,
    Look,
    as_many_as_fit,
    fitted,
    font_size,
    line_style,
    point_style,
    width,
)

_MAX_ROWS = 400
_LEAST_PANEL_WIDTH = 72

_MAX_MARKED = 24


def dot_chart(
    ax: Axes | None,
    table: pd.DataFrame,
    *,
    rows: Any,
    title: str,
    panel: Any = "",
    series: Any = "",
    styles: Mapping[str, Mapping[str, Any]] | None = None,
    null: float | None = None,
    ends: tuple[list[str], list[str]] | None = None,
    own_scales: bool = False,
    tags: Any = "",
) -> Axes:
    """Draw `estimate`, and `conf_low` to `conf_high` if the table has them.

    An interval so wide that it would squeeze the rest is cut, and ends in an arrowhead.

    Args:
        rows, panel, series: A label for each row of the table. They keep their order.
        styles: Each series' marker, in the key's order; by default, the palette's.
        null: Where to draw the line of no difference.
        ends: What the left and the right of the scale stand for; as many as fit are shown.
        own_scales: Whether each panel has its own.
        tags: A few characters to write after each row's interval.
    """
    data = table.reindex(columns=["estimate", "conf_low", "conf_high"]).astype(float)
    data = data.assign(row=rows, panel=panel, series=series, tag=tags)
    data["y"] = _heights(data)
    styles = styles or {name: point_style(i) for i, name in enumerate(data["series"].unique())}
    parts = dict(list(data.groupby("panel", sort=False)))
    listed = [tuple(part["row"].unique()) for part in parts.values()]
    longest = max(map(len, listed))
    check_size(longest, _MAX_ROWS, "rows")

    room = WIDE if ax is None else extent(ax)[0]
    names = {row: fitted(row, min(165, 0.4 * room), lines=3) for row in data["row"].unique()}
    margin = max(map(width, names.values())) + 6
    # Panels that list the same rows share one margin of names; otherwise each has a gutter.
    shared, gutter = (margin, 0.0) if len(set(listed)) == 1 else (0.0, margin + 6)
    most = int((room - shared) / (_LEAST_PANEL_WIDTH + 12 + gutter))
    down, across = grid_shape(len(parts), min(most, 2 if own_scales else 4))
    lines = max(name.count("\n") + 1 for name in names.values())
    dots_a_row = data.groupby(["panel", "row"]).size().max()
    dots_height = 7.5 * dots_a_row + (6 if dots_a_row > 1 else 0)
    row_height = max(font_size() * (1.2 * lines + 0.4), dots_height)
    height = down * (max(longest * row_height, 44) + 12) + 28 + (14 if ends else 0)
    size = float(np.clip(shared + across * (gutter + 115), WIDTH, WIDE)), height

    key = _key(styles, set(data["series"])) if len(styles) > 1 else {}

    with canvas(ax, size) as ax:
        drawn = panels(ax, list(parts), across, margin, gutter, own_scales)
        for each, part in zip(drawn, parts.values(), strict=True):
            _draw_dots(each, part, names, styles, longest)
            if null is not None:
                each.axvline(null, **RULE)
            if limits := dot_limits(part if own_scales else data, null):
                _cut_at(each, part, styles, limits)
                key["Interval runs on"] = Line2D([], [], color=GREY, **_arrowhead(1))
        if (data["tag"] != "").any():
            panel_width = (extent(ax)[0] - shared) / across - gutter
            _add_tags(drawn, list(parts.values()), styles, panel_width)
        if drawn == [ax]:
            bins = max(2, int((extent(ax)[0] - margin) / 42))
            ax.xaxis.set_major_locator(round_ticks(bins))
        if ends:
            _name_ends(ax, ends, (extent(ax)[0] - margin) / 2 - 16)
        label_axes(ax, title, key=key)
    return ax


def panels_and_series(first: pd.Series, second: pd.Series | None = None) -> tuple[Any, Any]:
    """Share two sets of labels between panels and overlaid series, of which few can be read."""
    if second is None:
        second = pd.Series("", first.index)
    if first.nunique() == 1:
        first, second = second, first
    first_can_overlay = first.nunique() <= MAX_OVERLAID
    if second.nunique() == 1:
        return ("", first) if first_can_overlay else (first, "")
    if second.nunique() <= MAX_OVERLAID:
        return first, second
    if first_can_overlay:
        return second, first
    return first + ": " + second, ""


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
    if len(parts) <= 3:
        down, across = len(parts), 1
    else:
        down, across = grid_shape(len(parts), 2 if len(parts) == 4 else 3)
    height = 240 if len(parts) == 1 else 35 + 105 * down
    with canvas(ax, (WIDTH if across < 3 else WIDE, height)) as ax:
        for each, part in zip(panels(ax, list(parts), across), parts.values(), strict=True):
            for name, own in part.groupby("series", sort=False):
                _draw_line(each, own.sort_values("x"), styles[name], _MAX_MARKED / across)
            if null is not None:
                each.axhline(null, **RULE)
            each.set_ylim(band_limits(data, null))
            each.grid(axis="y", color=PALE, linewidth=0.5)
            tick_along(each, x, (extent(ax)[0] - 50) / across)
        if len(styles) > 1:
            key = {name: Line2D([], [], markersize=3.5, **style) for name, style in styles.items()}
        label_axes(ax, *titles, key=key)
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
        ax.xaxis.set_major_locator(round_ticks(bins, integer=whole))
        ax.ticklabel_format(axis="x", useOffset=False)


def _heights(data: pd.DataFrame) -> pd.Series:
    """Each row's number in its panel. Dots that share a row are spread around that."""
    places = data.groupby("panel")["row"].transform(lambda rows: pd.factorize(rows)[0])
    by_row = data.groupby(["panel", "row"])
    sharing = by_row["series"].transform("size")
    return places.astype(float) + (by_row.cumcount() - (sharing - 1) / 2) / (sharing + 0.9)


def _draw_dots(
    ax: Axes,
    part: pd.DataFrame,
    names: Mapping[str, str],
    styles: Mapping[str, Mapping[str, Any]],
    n_rows: int,
) -> None:
    places, rows = pd.factorize(part["row"])
    for name, own in part.groupby("series", sort=False):
        style = styles[name]
        ax.hlines(own["y"], own["conf_low"], own["conf_high"], style["color"], linewidth=1.1)
        ax.plot(own["estimate"], own["y"], **_marker(style))
    for place in set(places) - set(places[part["estimate"].notna()]):
        note: Look = {"color": GREY, "size": font_size() * 0.9, "va": "center", "ha": "center"}
        ax.text(0.5, place, "not estimable", transform=ax.get_yaxis_transform(), **note)
    ax.set_yticks(range(len(rows)), [names[row] for row in rows])
    ax.set_ylim(n_rows - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    if part["row"].is_unique:
        ax.grid(axis="y", color=PALE, linewidth=0.5)
    else:
        for place in range(0, len(rows), 2):
            ax.axhspan(place - 0.5, place + 0.5, color="#f4f4f4", linewidth=0, zorder=0)


def _cut_at(
    ax: Axes,
    part: pd.DataFrame,
    styles: Mapping[str, Mapping[str, Any]],
    limits: tuple[float, float],
) -> None:
    """Mark what lies beyond the limits: an interval by an arrowhead, an estimate by its value."""
    ax.set_xlim(limits)
    for side, (edge, end) in enumerate(zip(limits, ("conf_low", "conf_high"), strict=True)):
        outward = 2 * side - 1
        for row in part[outward * (part[end] - edge) > 0].to_dict("records"):
            color = styles[row["series"]]["color"]
            ax.plot(edge, row["y"], color=color, clip_on=False, **_arrowhead(side))
            if outward * (row["estimate"] - edge) > 0:
                ax.annotate(
                    number(row["estimate"]),
                    (edge, row["y"]),
                    (-7 * outward, 0),
                    textcoords="offset points",
                    ha=("left", "right")[side],
                    va="center",
                    size=0.8 * font_size(),
                    color=color,
                    bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5},
                )


def _add_tags(
    drawn: list[Axes],
    parts: list[pd.DataFrame],
    styles: Mapping[str, Mapping[str, Any]],
    panel_width: float,
) -> None:
    """Each panel grows to the right, to hold the tag of an interval that reaches its edge."""
    limits = [ax.get_xlim() for ax in drawn]
    for ax, part, (low, high) in zip(drawn, parts, limits, strict=True):
        for bars in ax.findobj(LineCollection):  # cut intervals still end at their arrowheads
            bars.set_segments(
                [np.minimum(bar, [high, np.inf]) for bar in bars.get_segments() if len(bar)]
            )
        for row in part[part["tag"] != ""].to_dict("records"):
            end = np.nanmin([np.nanmax([row["estimate"], row["conf_high"]]), high])
            look: Look = {"size": 0.85 * font_size(), "color": styles[row["series"]]["color"]}
            ax.annotate(
                row["tag"], (end, row["y"]), (5, 0), textcoords="offset points", va="center", **look
            )
        room = 3 * font_size()
        ax.set_xlim(low, high + (high - low) * room / max(panel_width - room, room))


def _arrowhead(side: int) -> Look:
    return {"marker": (CARETLEFT, CARETRIGHT)[side], "markersize": 5, "linewidth": 1.1}


def _name_ends(ax: Axes, ends: tuple[list[str], list[str]], room: float) -> None:
    low, high = (as_many_as_fit(end, room) for end in ends)
    for side, text in enumerate((f"← {low}", f"{high} →")):
        ax.annotate(
            text,
            (side, 1),
            (0, 4),
            xycoords="axes fraction",
            textcoords="offset points",
            ha=("left", "right")[side],
            va="bottom",
            size=font_size(),
        )


def _marker(style: Mapping[str, Any]) -> dict[str, Any]:
    return {"markersize": 4.6, "markeredgewidth": 1, "zorder": 3, **style, "linestyle": "none"}


def _key(styles: Mapping[str, Mapping[str, Any]], used: set[str]) -> dict[str, Artist]:
    return {name: Line2D([], [], **_marker(own)) for name, own in styles.items() if name in used}


def _draw_line(ax: Axes, own: pd.DataFrame, style: dict[str, Any], most_marked: float) -> None:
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
