"""The event plot: a series around known dates, and its jump there among those at other dates."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from connote.errors import check_type
from connote.methods.change.trend import Trend
from connote.report.change_verdicts import ChangeVerdict
from connote.report.plot.canvas import WIDTH, canvas, extent, label_axes, panels
from connote.report.plot.charts import _draw_line, tick_along
from connote.report.plot.inputs import check_size, grouping_columns, measured, row_labels, table_of
from connote.report.plot.ranges import band_limits
from connote.report.plot.style import COLORS, GREY, INK, PALE, Look, line_style

_MAX_LINES = 4
_DATE: Look = {"color": INK, "linewidth": 0.9, "linestyle": (0, (4, 2))}
_EVENT: Look = {"color": COLORS[5], "marker": "o", "markersize": 4, "linewidth": 1.6}
_OTHER: Look = {"color": GREY, "linewidth": 1.0}


def event(
    trend: Trend, at: Any, series: Any = None, *, span: int | None = None, ax: Axes | None = None
) -> Axes:
    """For each line, the series with the event's dates marked, and below it every date's jump.

    Args:
        trend: From `connote.trend`, with up to four lines.
        at, series, span: As for `Trend.test`. Without a series, the upper panel shows each
            period's distance from the last one before the event.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> trend = cn.trend(alc.embed(corpus, "war", cluster="doc_id"), "year", period=4)
        >>> cn.plot.event(trend, 1941)
    """
    check_type("trend", trend, Trend, "Make one with connote.trend(uses, time).")
    tests = trend.test(series, at=at, span=span, percentile=False)
    jumps = trend.jumps(at, series, span=span)
    levels = _drift_from_before(trend, jumps) if series is None else series
    levels = table_of(levels, ["period", "word", "estimate"], "a trend's series")
    keys = grouping_columns(tests, "period")
    keys = [
        key for key in keys if key != "word" or (series is not None and tests[key].nunique() > 1)
    ]
    tests = tests[tests["p_value"].notna()]
    check_size(len(tests), _MAX_LINES, "lines")

    names, scale = list(row_labels(tests, keys)), measured(levels).title
    titles = []
    for name, test in zip(names, tests.to_dict("records"), strict=True):
        verdict = ChangeVerdict.of(test).heading(of_whole_vector=False)
        titles += [f"{name}: {scale}" if name else scale, verdict[0].upper() + verdict[1:]]
    with canvas(ax, (WIDTH, 35 + 200 * len(names))) as ax:
        drawn = panels(ax, titles, 1)
        for name, upper, lower in zip(names, drawn[::2], drawn[1::2], strict=True):
            level, jump = (
                table[row_labels(table, keys) == name].assign(
                    x=lambda t: _place(trend, t["period"])
                )
                for table in (levels, jumps)
            )
            _draw_level(upper, level, jump["x"][jump["is_event"]])
            _draw_jumps(lower, jump)
            for each in (upper, lower):
                each.grid(axis="y", color=PALE, linewidth=0.5)
                _tick_periods(each, trend, extent(ax)[0] - 50)
        key = {
            "Jump at the event": Line2D([], [], **_EVENT),
            "At other dates (their median is 1)": Line2D([], [], **_OTHER),
        }
        label_axes(ax, key=key)
    return ax


def _drift_from_before(trend: Trend, jumps: pd.DataFrame) -> pd.DataFrame:
    """From the last period that most lines have. It is debiased if most periods allow that."""
    groups = trend.groups().query("n_uses > 0")
    is_earlier = groups["period"].isin(trend.periods["period"][: _first_event(trend, jumps)])
    is_sound = groups["note"] == ""
    debias = bool(is_sound.mean() > 0.5 and (is_sound & is_earlier).any())
    bases = groups[is_earlier & (is_sound | (not debias))]["period"]
    base = bases.value_counts().sort_index(ascending=False).idxmax()
    drift = trend.drift(base, debias=debias)
    # Plain distances all hold noise but the base's own zero, which would look like a jump.
    return drift if debias else drift[drift["period"] != base]


def _first_event(trend: Trend, jumps: pd.DataFrame) -> int:
    return int(trend.periods["period"].isin(jumps["period"][jumps["is_event"]]).argmax())


def _place(trend: Trend, periods: pd.Series) -> Any:
    """Ordered categories have no number line, and are drawn at equal steps."""
    starts = pd.Index(trend.periods["period"])
    return starts.get_indexer(periods) if isinstance(starts, pd.CategoricalIndex) else periods


def _tick_periods(ax: Axes, trend: Trend, room: float) -> None:
    starts = trend.periods["period"]
    if isinstance(starts.dtype, pd.CategoricalDtype):
        labels = trend.periods["label"][:: 1 + len(starts) // 6]
        ax.set_xticks(labels.index, labels)
    else:
        tick_along(ax, starts, room)


def _draw_level(ax: Axes, level: pd.DataFrame, dates: pd.Series) -> None:
    data = level.reindex(columns=["estimate", "conf_low", "conf_high"]).astype(float)
    _draw_line(ax, data.assign(x=level["x"]).sort_values("x"), line_style(0), 24)
    ax.set_ylim(band_limits(data, None))
    for date in dates:
        ax.axvline(date, **_DATE)


def _draw_jumps(ax: Axes, jumps: pd.DataFrame) -> None:
    others, events = jumps[~jumps["is_event"]], jumps[jumps["is_event"]]
    ax.vlines(others["x"], 0, others["estimate"], **_OTHER)
    for x, size in zip(events["x"], events["estimate"], strict=True):
        ax.plot([x, x], [0, size], markevery=[1], **_EVENT)
    ax.set_ylim(bottom=0)
