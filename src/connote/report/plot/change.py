"""Plots of change over time: series with their breaks, and the ranks of neighbours."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from connote.errors import ConnoteError
from connote.methods.change.breaks import find_break
from connote.model.printing import p_text
from connote.report.plot.canvas import WIDE, WIDTH, canvas, describe, extent, grid_shape, panels
from connote.report.plot.dots import dot_chart
from connote.report.plot.inputs import check_size, is_continuous, leading_columns, table_of
from connote.report.plot.lettering import fitted, font_size, joined, width
from connote.report.plot.lines import line_chart, panels_and_series
from connote.report.plot.style import GREY, INK, Look
from connote.report.wording import level_text, period_texts

_BREAK: Look = {"color": INK, "linewidth": 0.9, "linestyle": (0, (4, 2))}
_LEVEL: Look = {"color": INK, "linewidth": 0.9}
_RANK_EDGES = [1, 2, 4, 11, 31, 101, 10**9]
_RANK_NAMES = ["1", "2–3", "4–10", "11–30", "31–100", "over 100"]
_RANK_SHADES = ["#08306b", "#1764ab", "#6baed6", "#b7d4ea", "#deebf7", "#f0f0f0"]


def series(
    table: pd.DataFrame, breaks: pd.DataFrame | bool | None = None, *, ax: Axes | None = None
) -> Axes:
    """Estimates by period, with their intervals as bands. Empty periods are gaps.

    Args:
        table: A series from a `Trend` or from `PeriodModels`.
        breaks: From `trend.test` or `find_break`; True runs `find_break`. Each line then gets a
            panel with its p-value. If that is 0.05 or less, the likeliest break is drawn.
    """
    table = table_of(
        table, ["period", "word", "estimate"], "a trend's similarity, drift or the like"
    )
    groups = [name for name in leading_columns(table, "word") if name != "period"]
    words, by = joined(table, ["word"]), joined(table, groups)
    title = _title(words)
    panel, lines = panels_and_series(words, by)
    if not is_continuous(table["period"], least=2):
        rows = joined(table, ["period"])
        return dot_chart(ax, table, rows=rows, panel=panel, series=lines, title=title)
    chart = {"x": table["period"], "titles": ("", title)}
    if breaks is None or breaks is False:
        return line_chart(ax, table, panel=panel, series=lines, **chart)

    found = _matched(table, find_break(table) if breaks is True else breaks, groups)
    names = joined(table, [*["word"] * (words.nunique() > 1), *groups])
    panel = (names + "\n" + found.apply(_verdict, axis=1)).str.strip()
    clear = found["p_value"] <= 0.05
    key = {"Likeliest break": Line2D([], [], **_BREAK)} if clear.any() else {}
    if found["before"][clear].notna().any():
        key["Mean on each side"] = Line2D([], [], **_LEVEL)
    ax = line_chart(ax, table, panel=panel, key=key, **chart)
    for each, (_, own) in zip(ax.child_axes or [ax], found.groupby(panel, sort=False), strict=True):
        if clear[own.index[0]]:
            _draw_break(each, table.loc[own.index].dropna(subset="estimate")["period"], own.iloc[0])
    return ax


def ranks(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each word's rank among the target's neighbours in each period, from `Trend.ranks`.

    Words are listed in the order in which they came close, and darker cells are nearer.
    """
    table = table_of(table, ["period", "word", "rank"], "a trend's ranks").dropna(subset="word")
    place, periods = pd.factorize(table["period"], sort=True)
    groups = joined(table, [name for name in leading_columns(table, "word") if name != "period"])
    table = table.assign(place=place, rank=table["rank"].astype(float))
    sums = pd.DataFrame({"at": place / table["rank"] ** 2, "weight": 1 / table["rank"] ** 2})
    sums = sums.groupby(table["word"], sort=False).sum()
    words = (sums["at"] / sums["weight"]).sort_values(kind="stable").index
    check_size(len(words), 150, "words")
    names, parts = (
        [fitted(word, 150) for word in words],
        dict(list(table.groupby(groups, sort=False))),
    )
    margin, labels = max(map(width, names)), period_texts(periods)
    down, across = grid_shape(
        len(parts), max(1, min(3, int((WIDE - margin) / (17 * len(periods)))))
    )
    wide = float(np.clip(margin + across * 26 * len(periods), WIDTH, WIDE))
    high = down * (1.45 * font_size() * len(words) + 12) + 25
    with canvas(ax, (wide, high)) as ax:
        cell = (extent(ax)[0] - margin - 12 * across) / across / len(periods)
        step = int(np.ceil((max(map(width, labels)) + 7) / max(cell, 0.01)))
        for each, part in zip(panels(ax, list(parts), across, margin), parts.values(), strict=True):
            grid = part.groupby(["word", "place"])["rank"].min().unstack()
            _draw_ranks(each, grid.reindex(index=words, columns=range(len(periods))), cell)
            each.set_yticks(range(len(words)), names)
            each.set_xticks(range(0, len(periods), step), labels[::step])
        shades = zip(_RANK_NAMES, _RANK_SHADES, strict=True)
        key = {name: Patch(facecolor=shade, edgecolor=GREY, lw=0.3) for name, shade in shades}
        describe(ax, "Rank among the neighbours, by period", key=key)
    return ax


def _draw_ranks(ax: Axes, grid: pd.DataFrame, cell: float) -> None:
    values = grid.to_numpy(float)
    edges = (np.arange(size + 1) - 0.5 for size in values.shape[::-1])
    shading: Look = {"cmap": ListedColormap(_RANK_SHADES), "norm": BoundaryNorm(_RANK_EDGES, 6)}
    ax.pcolormesh(*edges, values, edgecolors="white", linewidth=min(0.8, cell / 12), **shading)
    look: Look = {
        "ha": "center",
        "va": "center_baseline",
        "size": 0.8 * font_size(),
        "in_layout": False,
    }
    if cell > 1.3 * font_size():
        for row, column in np.argwhere(values <= 30):
            rank = values[row, column]
            ax.text(column, row, f"{rank:.0f}", color="white" if rank < 4 else INK, **look)
    ax.set_ylim(len(values) - 0.5, -0.5)
    ax.spines[:].set_visible(False)
    ax.tick_params(axis="y", length=0)


def _title(words: pd.Series) -> str:
    if words.str.startswith("drift from ").all():
        return words[0].replace("drift", "Distance", 1) if words.nunique() == 1 else "Drift"
    if words.str.contains(" vs ").all():
        return "Distance" + f", {words[0]}" * (words.nunique() == 1)
    if set(words) == {"sentiment"}:
        return "Sentiment"
    return "Cosine similarity" + f" with “{words[0]}”" * (words.nunique() == 1)


def _matched(table: pd.DataFrame, breaks: Any, groups: list[str]) -> pd.DataFrame:
    """The test that belongs to each row. A test of the whole vector belongs to all its words."""
    breaks = table_of(breaks, ["period", "p_value", "before", "after"], "trend.test or find_break")
    whole = bool(breaks["before"].isna().all())
    keys = [name for name in [*groups, *["word"] * (not whole)] if name in breaks]
    own, theirs = joined(table, keys), joined(breaks, keys)
    if theirs.duplicated().any() or not own.isin(theirs).any():
        raise ConnoteError("These breaks are not this series'. Pass trend.test(series), or True.")
    return breaks.set_axis(theirs).reindex(own).set_axis(table.index).assign(whole=whole)


def _verdict(test: pd.Series) -> str:
    if pd.isna(test["p_value"]):
        return "not tested"
    finding = "not constant" if test["p_value"] <= 0.05 else "no clear change"
    date = f", break at {level_text(test['period'])}" * bool(test["p_value"] <= 0.05)
    return (
        f"{'whole meaning: ' * bool(test['whole'])}{finding} (p = {p_text(test['p_value'])}){date}"
    )


def _draw_break(ax: Any, periods: pd.Series, test: pd.Series) -> None:
    first, earlier = test["period"], periods[periods < test["period"]]
    at = first - (first - earlier.max()) / 2 if len(earlier) else first
    ax.axvline(at, **_BREAK)
    if pd.notna(test["before"]):
        ax.plot([periods.min(), at], [test["before"]] * 2, **_LEVEL)
        ax.plot([at, periods.max()], [test["after"]] * 2, **_LEVEL)
