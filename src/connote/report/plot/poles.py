"""Words and documents between two poles."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from connote.errors import ConnoteError, check_type
from connote.files.columns import find_column
from connote.methods.scaling.scale import Scale
from connote.report.plot.canvas import WIDTH, canvas, extent, label_axes
from connote.report.plot.charts import dot_chart, tick_along
from connote.report.plot.inputs import check_size, is_continuous
from connote.report.plot.maps import map_size
from connote.report.plot.point_names import name_points
from connote.report.plot.style import (
    COLORS,
    FAINT_RULE,
    INK,
    RULE,
    Look,
    as_many_as_fit,
    fitted,
    font_size,
)
from connote.vectors.axes import Axis
from connote.words.lookup import Words

_MAX_DOTS = 4_000
_MAX_GROUPS = 100
_DOT: Look = {"marker": "o", "ls": "none", "markersize": 3, "mew": 0, "color": COLORS[0]}


def axis(
    axis: Axis,
    words: Words,
    second: Axis | None = None,
    *,
    intervals: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Words along an axis, or in the plane of two, with the poles named.

    Args:
        axis: From `connote.axis`. It runs from left to right.
        words: A list or a file of the words to place.
        second: The axis that runs upward.
        intervals: On one axis, show what other pairs of the same kind would give.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> conflict = cn.axis(vectors, pairs=[("war", "peace"), ("enemy", "friend")])
        >>> cn.plot.axis(conflict, ["army", "treaty", "trade"])
    """
    for each in [axis] if second is None else [axis, second]:
        check_type("An axis", each, Axis, "Make one with connote.axis(vectors, pairs=...).")
    table = axis.intervals(words) if intervals else axis.project(words)
    if second is None:
        table = table.sort_values("estimate", ascending=False)
        ends = axis.negative, axis.positive
        title = "Cosine with the axis"
        return dot_chart(ax, table, rows=table["word"], title=title, null=0, ends=ends)
    if intervals:
        raise ConnoteError("Intervals are drawn on one axis only. Leave out second or intervals.")
    table = table.merge(second.project(list(table["word"])), on="word")
    points = table[["estimate_x", "estimate_y"]].to_numpy()
    with canvas(ax, map_size(table["word"])) as ax:
        ax.axhline(0, **FAINT_RULE)
        ax.axvline(0, **FAINT_RULE)
        ax.plot(*points.T, **{**_DOT, "markersize": 4.2})
        ax.margins(0.1)
        name_points(ax, points, table["word"])
        x, y = (
            _title_with_poles(a.negative, a.positive, "Cosine with the axis")
            for a in (axis, second)
        )
        label_axes(ax, x, y)
    return ax


def scale(result: Scale, by: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Documents' scores: a histogram, or dots by a column of the metadata.

    Groups get their median and quartiles; a number or date gets the medians of up to 20 stretches
    with equally many documents. These describe the documents and are not confidence intervals.

    Args:
        result: From `scale_documents`.
        by: A column of numbers, of dates, or of up to 100 groups.
        ax: The Axes to draw on; by default, those of a new figure.
    """
    check_type("result", result, Scale, "Make one with scale_documents.")
    data = pd.DataFrame({"score": result.scores})
    commonest = result.poles().query("kept").sort_values("count", ascending=False, kind="stable")
    poles = commonest.groupby("pole")["word"].agg(list)
    title = _title_with_poles(poles["negative"], poles["positive"], "Score")
    if by is None:
        with canvas(ax, (WIDTH, 240)) as ax:
            bins = int(np.clip(len(data) ** 0.5 * 1.5, 8, 50))
            ax.hist(data["score"].dropna(), bins, color=COLORS[0], edgecolor="white", lw=0.5)
            ax.axvline(result.neutral, **{**RULE, "color": INK, "zorder": 3})
            label_axes(ax, title, "Documents")
        return ax
    meta = result.corpus.meta
    data = data.assign(x=meta[find_column(by, meta.columns)].array).dropna()
    if data.empty:
        raise ConnoteError(f"No document has both a score and a value of {by!r}.")
    draw = _scores_along if is_continuous(data["x"]) else _scores_by_group
    return draw(ax, data, result.neutral, str(by), title)


def _scores_along(ax: Axes | None, data: pd.DataFrame, neutral: float, by: str, title: str) -> Axes:
    shown, count = _sample(data), int(np.clip(len(data) // 12, 2, 20))
    # Equal values stay together, so that a year is never split between two stretches.
    stretches = (data["x"].rank(method="min") - 1) * count // len(data)
    medians = data.groupby(stretches).median()
    with canvas(ax, (WIDTH, 290)) as ax:
        ax.axhline(neutral, **RULE)
        [dots] = ax.plot(shown["x"], shown["score"], alpha=_alpha(shown), **_DOT)
        [line] = ax.plot(medians["x"], medians["score"], color=INK, linewidth=1.5)
        tick_along(ax, data["x"], extent(ax)[0] - 50)
        label_axes(ax, by, title, {"Document": dots, "Median": line})
    return ax


def _scores_by_group(
    ax: Axes | None, data: pd.DataFrame, neutral: float, by: str, title: str
) -> Axes:
    quartiles = data.groupby("x", observed=True)["score"].quantile([0.25, 0.5, 0.75]).unstack()
    check_size(len(quartiles), _MAX_GROUPS, f"levels of {by}")
    names, places = [fitted(level, 150, lines=2) for level in quartiles.index], len(quartiles)
    shown = _sample(data)
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(shown))
    with canvas(ax, (WIDTH, 90 + max(3 * font_size() * places, 90))) as ax:
        ax.axvline(neutral, **RULE)
        y = quartiles.index.get_indexer(shown["x"]) + jitter
        [dots] = ax.plot(shown["score"], y, alpha=_alpha(shown), **_DOT)
        ax.hlines(range(places), quartiles[0.25], quartiles[0.75], INK, linewidth=1.6, zorder=3)
        middle: Look = {"color": INK, "marker": "D", "markersize": 5, "mfc": "white", "zorder": 4}
        ax.plot(quartiles[0.5], range(places), ls="none", **middle)
        ax.set_yticks(range(places), names)
        ax.set_ylim(places - 0.4, -0.6)
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
        key = {"Document": dots, "Median and quartiles": Line2D([], [], **middle)}
        label_axes(ax, title, key=key)
    return ax


def _sample(data: pd.DataFrame) -> pd.DataFrame:
    return data.sample(min(len(data), _MAX_DOTS), random_state=0)


def _alpha(shown: pd.DataFrame) -> float:
    return float(np.clip(10 / len(shown) ** 0.5, 0.18, 0.6))


def _title_with_poles(negative: list[str], positive: list[str], title: str) -> str:
    return f"{title}\n← {as_many_as_fit(negative, 120)} | {as_many_as_fit(positive, 120)} →"
