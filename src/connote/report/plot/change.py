"""Plots of change over time: series with their breaks, and neighbours' ranks and networks."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from connote.errors import ConnoteError, listing, warn
from connote.methods.change.breaks import find_break
from connote.report.change_verdicts import ChangeVerdict
from connote.report.plot.canvas import WIDE, WIDTH, canvas, extent, grid_shape, label_axes, panels
from connote.report.plot.charts import dot_chart, line_chart, panels_and_series
from connote.report.plot.inputs import (
    check_size,
    grouping_columns,
    is_continuous,
    measured,
    row_labels,
    table_of,
)
from connote.report.plot.style import COLORS, GREY, HOLLOW, INK, Look, fitted, font_size, width
from connote.report.wording import period_texts

_BREAK: Look = {"color": INK, "linewidth": 0.9, "linestyle": (0, (4, 2))}
_LEVEL: Look = {"color": INK, "linewidth": 0.9}
_RANK_EDGES = [1, 2, 4, 11, 31, 101, 10**9]
_RANK_NAMES = ["1", "2–3", "4–10", "11–30", "31–100", "over 100"]
_RANK_SHADES = ["#08306b", "#1764ab", "#6baed6", "#b7d4ea", "#deebf7", "#f0f0f0"]

_SPOKE, _LINK = "#c4c4c4", COLORS[0]
_NODE: Look = {"marker": "o", "linestyle": "none", "markersize": 5, "color": INK, "zorder": 3}


def series(
    table: pd.DataFrame, breaks: pd.DataFrame | bool | None = None, *, ax: Axes | None = None
) -> Axes:
    """Estimates by period, with their intervals as bands. Empty periods are gaps.

    Args:
        table: A series from a `Trend` or from `PeriodModels`.
        breaks: From `trend.test` or `find_break`; True runs `find_break`. Each line then gets a
            panel with its p-value. Breaks with one of 0.05 or less are drawn.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> trend = cn.trend(alc.embed(corpus, "energy", cluster="doc_id"), "year", period=10)
        >>> cn.plot.series(trend.similarity(["oil", "zeal"]), breaks=True)
    """
    table = table_of(
        table, ["period", "word", "estimate"], "a trend's similarity, drift or the like"
    )
    table = _without_empty_lines(table)
    columns, words, title = measured(table)
    groups = [name for name in columns if name != "period"]
    panel, lines = panels_and_series(words, row_labels(table, groups))
    if not is_continuous(table["period"], least=2):
        rows = row_labels(table, ["period"])
        return dot_chart(ax, table, rows=rows, panel=panel, series=lines, title=title)
    chart = {"x": table["period"], "titles": ("", title)}
    if breaks is None or breaks is False:
        return line_chart(ax, table, panel=panel, series=lines, **chart)

    tests, of_whole = _tests_of_each_row(table, breaks, groups)
    headings = [ChangeVerdict.of(own.iloc[0]).heading(of_whole) for own in tests]
    names = row_labels(table, ["word", *groups] if words.nunique() > 1 else groups)
    panel = (names + "\n" + headings).str.strip()
    parts = [part for _, part in table.groupby(panel, sort=False)]
    clear = [_clear_breaks(tests[part.index[0]]) for part in parts]
    key = {"Likeliest break": Line2D([], [], **_BREAK)} if any(map(len, clear)) else {}
    if any(own["before"].notna().any() for own in clear):
        key["Mean on each side"] = Line2D([], [], **_LEVEL)
    ax = line_chart(ax, table, panel=panel, key=key, **chart)
    for each, part, own in zip(ax.child_axes or [ax], parts, clear, strict=True):
        found = tests[part.index[0]]["period"].dropna()
        _draw_breaks(each, part.dropna(subset="estimate")["period"], own, found)
    return ax


def ranks(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each word's rank among the target's neighbours in each period.

    Words are listed in the order in which they came close, and darker cells are nearer.

    Args:
        table: From `Trend.ranks`, with up to 150 words.
        ax: The Axes to draw on; by default, those of a new figure.
    """
    table = table_of(table, ["period", "word", "rank"], "a trend's ranks").dropna(subset="word")
    place, periods = pd.factorize(table["period"], sort=True)
    groups = row_labels(
        table, [name for name in grouping_columns(table, "word") if name != "period"]
    )
    table = table.assign(place=place, rank=table["rank"].astype(float))
    words = _in_order_of_arrival(table)
    check_size(len(words), 150, "words")
    names = [fitted(word, 150) for word in words]
    parts = dict(list(table.groupby(groups, sort=False)))
    margin, labels = max(map(width, names)), period_texts(periods)
    panels_that_fit = int((WIDE - margin) / (17 * len(periods)))
    down, across = grid_shape(len(parts), min(3, panels_that_fit))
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
        label_axes(ax, "Rank among the neighbours, by period", key=key)
    return ax


def network(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The target among its neighbours, one panel a period.

    Thicker lines are higher cosines. A filled dot is a word that the period before lacked.

    Args:
        table: From `Trend.network`, with up to 80 neighbours.
        ax: The Axes to draw on; by default, those of a new figure.
    """
    table = table_of(table, ["source", "target", "estimate", "kind"], "a trend's network")
    columns = grouping_columns(table, "source")
    parts = dict(list(table.groupby(row_labels(table, columns), sort=False)))
    most = max(part["target"].nunique() for part in parts.values())
    check_size(most, 80, "neighbours")
    longest = max(width(fitted(word)) for word in table["target"].dropna().tolist() or [""])
    down, across = grid_shape(len(parts), 2 if longest < 66 else 1)
    high = max(2.3 * font_size() * (most + 1) // 2, 140 if len(parts) > 1 else 220) + 14
    lowest, highest = table["estimate"].min(), table["estimate"].max()
    table["thickness"] = 0.4 + 1.8 * (table["estimate"] - lowest) / (highest - lowest or 1)
    earlier: dict[str, set[str]] = {}
    with canvas(ax, (WIDTH if across == 1 and longest < 95 else WIDE, down * high + 20)) as ax:
        room = extent(ax)[0] / across - 12
        for each, part in zip(panels(ax, list(parts), across, 0), parts.values(), strict=True):
            group = row_labels(part, [name for name in columns if name != "period"]).iloc[0]
            edges = table.loc[part.index].dropna(subset="target")
            each.set(xticks=[], yticks=[])
            each.spines[:].set_visible(False)
            if edges.empty:
                each.text(0.5, 0.5, "no uses", ha="center", color=GREY, size=font_size())
            else:
                _draw_ring(each, edges, earlier.get(group, set()), room)
                earlier[group] = set(edges["target"])
        key = {
            "To the target": Line2D([], [], color=_SPOKE),
            "Between neighbours": Line2D([], [], color=_LINK),
        }
        if len(parts) > len(earlier):
            key |= {"New": Line2D([], [], **_NODE), "Kept": Line2D([], [], **_NODE, **HOLLOW)}
        label_axes(ax, key=key)
    return ax


def _in_order_of_arrival(table: pd.DataFrame) -> pd.Index:
    """The words by their mean period, in which periods of high rank count most."""
    squares = table["rank"] ** 2
    sums = pd.DataFrame({"at": table["place"] / squares, "weight": 1 / squares})
    sums = sums.groupby(table["word"], sort=False).sum()
    return (sums["at"] / sums["weight"]).sort_values(kind="stable").index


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


def _without_empty_lines(table: pd.DataFrame) -> pd.DataFrame:
    columns, words, _ = measured(table)
    keys = [name for name in columns if name != "period"] + ["word"] * (words.nunique() > 1)
    lines = row_labels(table, keys)
    is_empty = table["estimate"].isna().groupby(lines).transform("all")
    if is_empty.all():
        raise ConnoteError("The series has no value in any period, so there is nothing to plot.")
    if is_empty.any():
        warn(f"The whole line is missing for {listing(lines[is_empty].unique())}, and not drawn.")
    return table[~is_empty].reset_index(drop=True)


def _tests_of_each_row(
    table: pd.DataFrame, breaks: Any, groups: list[str]
) -> tuple[list[pd.DataFrame], bool]:
    """Also whether these test the whole vector, and so belong to all of a group's words."""
    if breaks is True:
        breaks, of_whole = find_break(table), False
    else:
        columns = ["period", "p_value", "before", "after"]
        breaks = table_of(breaks, columns, "trend.test or find_break")
        of_whole = bool(breaks["before"].isna().all())  # a vector has no one mean to report
    if any(ChangeVerdict.of(test).dates for test in breaks.to_dict("records")):
        raise ConnoteError("This is the test of an event. Draw it with plot.event(trend, at).")
    keys = [name for name in (groups if of_whole else [*groups, "word"]) if name in breaks]
    own, theirs = row_labels(table, keys), row_labels(breaks, keys)
    lines = row_labels(breaks, grouping_columns(breaks, "period"))
    if lines.groupby(theirs).nunique().max() > 1 or not own.isin(theirs).any():
        raise ConnoteError("These breaks are not this series'. Pass trend.test(series), or True.")
    found, untested = dict(list(breaks.groupby(theirs))), breaks.reindex([-1])
    return [found.get(name, untested) for name in own], of_whole


def _clear_breaks(tests: pd.DataFrame) -> pd.DataFrame:
    return tests[[ChangeVerdict.of(test).is_clear for test in tests.to_dict("records")]]


def _draw_breaks(ax: Any, periods: pd.Series, clear: pd.DataFrame, found: pd.Series) -> None:
    """At the start of the first period after each, with its means as far as the next one found."""
    edges = [periods.min(), *found, periods.max()]
    for at, before, after in clear[["period", "before", "after"]].itertuples(index=False):
        ax.axvline(at, **_BREAK)
        if pd.notna(before):
            start = max((edge for edge in edges if edge < at), default=at)
            stop = min((edge for edge in edges if edge > at), default=at)
            ax.plot([start, at], [before] * 2, **_LEVEL)
            ax.plot([at, stop], [after] * 2, **_LEVEL)


def _draw_ring(ax: Axes, edges: pd.DataFrame, earlier: set[str], room: float) -> None:
    """Neighbours stand in rows on the two sides of a ring, so that no names can collide."""
    spokes, links = edges[edges["kind"] == "neighbor"], edges[edges["kind"] != "neighbor"]
    words = _ring_order(list(spokes["target"]), links)
    right = (len(words) + 1) // 2
    y = np.append(_heights(right)[::-1], _heights(len(words) - right))
    x = np.sqrt(1 - 0.75 * y**2) * np.where(np.arange(len(words)) < right, 1, -1)
    at = dict(zip(words, np.column_stack([x, y]), strict=True))
    lines = [np.array([(0, 0), at[word]]) for word in spokes["target"]]
    ax.add_collection(LineCollection(lines, colors=_SPOKE, linewidths=spokes["thickness"]))
    arcs = [_arc(at[a], at[b]) for a, b in zip(links["source"], links["target"], strict=True)]
    ax.add_collection(LineCollection(arcs, colors=_LINK, linewidths=links["thickness"], alpha=0.75))
    names = {word: fitted(word, 0.33 * room) for word in words}
    look: Look = {"textcoords": "offset points", "va": "center", "size": font_size(), "color": INK}
    for word, point in at.items():
        ax.plot(*point, **_NODE, **(HOLLOW if word in earlier else {}))
        offset, side = ((6, 0), "left") if point[0] > 0 else ((-6, 0), "right")
        ax.annotate(names[word], tuple(point), offset, ha=side, in_layout=False, **look)
    margin = max(map(width, names.values())) + 9
    box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": GREY, "lw": 0.5}
    centre = fitted(spokes["source"].iloc[0], room - 2 * margin - 14)
    ax.annotate(centre, (0, 0), (0, 0), ha="center", bbox=box, zorder=4, in_layout=False, **look)
    reach = room / max(room - 2 * margin, 0.2 * room)
    ax.set(xlim=(-reach, reach), ylim=(-1.1, 1.1))


def _heights(count: int) -> np.ndarray:
    return (2 * np.arange(count) + 1 - count) / max(count - 0.6, 1)


def _arc(start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """A curve that bows toward the centre, the more so the further apart its ends are."""
    t = np.linspace(0, 1, 24)[:, None]
    return (1 - t) ** 2 * start + 2 * t * (1 - t) * 0.3 * (start + stop) + t**2 * stop


def _ring_order(words: list[str], links: pd.DataFrame) -> list[str]:
    """Chains of words, joined end to end along the strongest links, so that few links cross."""
    chains = {word: [word] for word in words}
    strongest = links.sort_values("estimate", ascending=False)
    for a, b in zip(strongest["source"], strongest["target"], strict=True):
        first, second = chains[a], chains[b]
        if first is not second:
            first = first if 2 * first.index(a) >= len(first) - 1 else first[::-1]
            second = second if 2 * second.index(b) <= len(second) - 1 else second[::-1]
            chains |= dict.fromkeys(first + second, first + second)
    return list(dict.fromkeys(word for chain in chains.values() for word in chain))
