"""The specification curve: every estimate that was tried, in order, above the choices behind it."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from connote.errors import ConnoteError, listing
from connote.report.plot.canvas import WIDE, canvas, label_axes, round_ticks
from connote.report.plot.inputs import table_of
from connote.report.plot.ranges import band_limits
from connote.report.plot.style import COLORS, GREY, INK, fitted
from connote.validate.robustness import MAIN
from connote.validate.specifications import CHOICES

_CURVE_HEIGHT, _ROW_HEIGHT = 150, 12
_MAX_TARGETS = 8
_SIZES = ["estimate", "conf_low", "conf_high"]
_OWN = ["own", "own_low", "own_high"]
_STYLES: dict[str, dict[str, Any]] = {
    "Unusual for a word like it": {"color": COLORS[0], "marker": "o"},
    "Differs": {"color": INK, "marker": "s"},
    "No difference detected": {"color": GREY, "marker": "o", "markerfacecolor": "white"},
}


def specifications(result: Any, term: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Each target's own difference under every specification, or its total if it has none.

    A dot beneath marks what a specification changed. The main one is shaded.

    Args:
        result: From `robustness`, or its `tidy()` table.
        term: The coefficient, as `term` or `label` names it; by default, the first.
        ax: The Axes to draw on; by default, those of a new figure.
    """
    needed = ["target", "term", "label", "specification", "differs", "unusual"]
    table = _one_term(table_of(result, [*needed, *CHOICES, *_SIZES, *_OWN], "robustness"), term)
    has_own = table.groupby("target")["own"].count().all()
    if has_own:
        table = table.drop(columns=_SIZES).rename(columns=dict(zip(_OWN, _SIZES, strict=True)))
    target = pd.factorize(table["target"])[0]
    if target.max() >= _MAX_TARGETS:
        raise ConnoteError(
            f"A curve holds {_MAX_TARGETS} targets, not {target.max() + 1}. Plot part of tidy()."
        )
    order = np.lexsort([table["estimate"], target])
    table = table.assign(x=np.argsort(order) + 1.5 * target)
    changes = table.melt("x", CHOICES).dropna().query("value != ''")
    changes.loc[changes["variable"] == "definition", "value"] = "another definition"
    rows = changes["value"].unique().tolist()

    below = _ROW_HEIGHT * (len(rows) + 1)
    with canvas(ax, (WIDE, _CURVE_HEIGHT + below + 20)) as ax:
        share = below / (_CURVE_HEIGHT + below)
        ax.set_ylim(len(rows) - 0.4, len(rows) - 0.4 - (len(rows) + 1) / share)
        ax.set_yticks(range(len(rows)), [fitted(row) for row in rows])
        ax.hlines(range(len(rows)), -1, table["x"].max() + 1, color=GREY, linewidth=0.3)
        ax.plot(changes["x"], changes["value"].map(rows.index), "o", color=INK, markersize=3)
        middles = table.groupby("target", sort=False)["x"].mean()
        ax.set_xticks(middles, [fitted(name, 330 / len(middles)) for name in middles.index])
        ax.set_xlim(-1, table["x"].max() + 1)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        verdicts = np.select(
            [table["unusual"], table["differs"]], list(_STYLES)[:2], list(_STYLES)[2]
        )
        key = {
            verdict: Line2D([], [], linestyle="", markersize=4.5, **style)
            for verdict, style in _STYLES.items()
            if verdict in verdicts[table["estimate"].notna()]
        }
        label_axes(ax, table["label"].iloc[0], key=key)

        curve = ax.inset_axes((0, share, 1, 1 - share), sharex=ax)
        _draw_curve(curve, table, verdicts)
        curve.set_ylabel(f"{'Own difference' if has_own else 'Difference'} ÷\nsquared length")
        for x in table["x"][table["specification"] == MAIN]:
            for part in (ax, curve):
                part.axvspan(x - 0.5, x + 0.5, color="0.9", linewidth=0, zorder=0)
    return ax


def _one_term(table: pd.DataFrame, term: str | None) -> pd.DataFrame:
    term = table["term"][0] if term is None else term
    rows = table[(table["term"] == term) | (table["label"] == term)]
    if rows.empty:
        raise ConnoteError(
            f"term is {term!r}, but the table has {listing(table['term'].unique())}."
        )
    if rows["estimate"].isna().all():
        raise ConnoteError(f"{term!r} was estimated in no specification; `note` says why.")
    return rows


def _draw_curve(ax: Axes, table: pd.DataFrame, verdicts: np.ndarray) -> None:
    size = float(np.clip(200 / len(table), 1.5, 4.5))
    for verdict, style in _STYLES.items():
        if len(own := table[verdicts == verdict].dropna(subset="estimate")):
            ax.vlines(own["x"], own["conf_low"], own["conf_high"], style["color"], lw=size / 4)
            ax.plot(own["x"], own["estimate"], linestyle="", markersize=size, **style)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set_ylim(band_limits(table, 0))
    ax.yaxis.set_major_locator(round_ticks(5))
    ax.tick_params(bottom=False, labelbottom=False)
    ax.spines[["top", "right", "bottom"]].set_visible(False)
