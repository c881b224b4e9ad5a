"""Estimates as dots on named rows, with their intervals. Most plots of tables are this one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from connote.report.plot.canvas import WIDE, WIDTH, canvas, describe, extent, grid_shape, panels
from connote.report.plot.inputs import check_size
from connote.report.plot.lettering import as_many_as_fit, fitted, font_size, width
from connote.report.plot.style import GREY, PALE, RULE, Look, point_style

HOLLOW: Look = {"markerfacecolor": "white"}
_MAX_ROWS = 400
_LEAST_PANEL_WIDTH = 72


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
) -> Axes:
    """Draw `estimate`, and `conf_low` to `conf_high` if the table has them.

    Args:
        rows, panel, series: A label for each row of the table. They keep their order.
        styles: Each series' marker, in the key's order; by default, the palette's.
        null: Where to draw the line of no difference.
        ends: What the left and the right of the scale stand for; as many as fit are shown.
        own_scales: Whether each panel has its own.
    """
    data = table.reindex(columns=["estimate", "conf_low", "conf_high"]).astype(float)
    data = data.assign(row=rows, panel=panel, series=series)
    styles = styles or {name: point_style(i) for i, name in enumerate(data["series"].unique())}
    parts = dict(list(data.groupby("panel", sort=False)))
    listed = [tuple(part["row"].unique()) for part in parts.values()]
    check_size(longest := max(map(len, listed)), _MAX_ROWS, "rows")

    room = WIDE if ax is None else extent(ax)[0]
    names = {row: fitted(row, min(165, 0.4 * room), lines=3) for row in data["row"].unique()}
    margin = max(map(width, names.values())) + 6
    gutter = margin + 6 if len(set(listed)) > 1 else 0
    most = int((room - margin * (not gutter)) / (_LEAST_PANEL_WIDTH + 12 + gutter))
    down, across = grid_shape(len(parts), min(most, 2 if own_scales else 4))
    lines = max(name.count("\n") + 1 for name in names.values())
    stack = data.groupby(["panel", "row"]).size().max()
    pitch = max(font_size() * (1.2 * lines + 0.4), 7.5 * stack + 6 * (stack > 1))
    keyed = len(styles) > 1
    height = down * (max(longest * pitch, 44) + 12) + 28
    needed = margin * (not gutter) + across * (gutter + 115)
    size = float(np.clip(needed, WIDTH, WIDE)), height + 14 * bool(ends)

    with canvas(ax, size) as ax:
        drawn = panels(ax, list(parts), across, margin, gutter, own_scales)
        for each, part in zip(drawn, parts.values(), strict=True):
            _draw(each, part, names, styles, longest)
            if null is not None:
                each.axvline(null, **RULE)
        if drawn == [ax]:
            bins = max(2, int((extent(ax)[0] - margin) / 42))
            ax.xaxis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5, 10]))
        if ends:
            _name_ends(ax, ends, (extent(ax)[0] - margin) / 2 - 16)
        describe(ax, title, key=_key(styles, set(data["series"])) if keyed else None)
    return ax


def _draw(
    ax: Axes,
    part: pd.DataFrame,
    names: Mapping[str, str],
    styles: Mapping[str, Mapping[str, Any]],
    n_rows: int,
) -> None:
    places, rows = pd.factorize(part["row"])
    by_row = part.groupby("row")
    sharing = by_row["series"].transform("size")
    part = part.assign(y=places + (by_row.cumcount() - (sharing - 1) / 2) / (sharing + 0.9))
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
    if sharing.max() == 1:
        ax.grid(axis="y", color=PALE, linewidth=0.5)
    else:
        for place in range(0, len(rows), 2):
            ax.axhspan(place - 0.5, place + 0.5, color="#f4f4f4", linewidth=0, zorder=0)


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
