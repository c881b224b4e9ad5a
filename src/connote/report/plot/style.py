"""Colours, markers and dashes. No series is told from another by its colour alone."""

from typing import Any

Look = dict[str, Any]
"""Keywords for matplotlib."""

INK, GREY, PALE = "#1a1a1a", "#767676", "#e4e4e4"
# Okabe and Ito's palette, ordered so that the first four differ in lightness too.
COLORS = ("#0072b2", "#e69f00", "#1a1a1a", "#cc79a7", "#009e73", "#d55e00", "#56b4e9")
_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "*", "p", "h")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)))
MAX_OVERLAID = len(_DASHES)
RULE: Look = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (3, 2)), "zorder": 1}
FAINT_RULE: Look = {**RULE, "color": "#cccccc", "linestyle": "-"}  # under names


def point_style(series: int) -> Look:
    return {"color": COLORS[series % len(COLORS)], "marker": _MARKERS[series % len(_MARKERS)]}


def line_style(series: int) -> Look:
    return {**point_style(series), "linestyle": _DASHES[series % len(_DASHES)], "linewidth": 1.4}
