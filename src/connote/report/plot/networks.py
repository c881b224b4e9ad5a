"""A target's neighbours, and the links among them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from connote.report.plot.canvas import WIDE, WIDTH, canvas, describe, extent, grid_shape, panels
from connote.report.plot.dots import HOLLOW
from connote.report.plot.inputs import check_size, leading_columns, table_of
from connote.report.plot.lettering import fitted, font_size, joined, width
from connote.report.plot.style import COLORS, GREY, INK, Look

_SPOKE, _LINK = "#c4c4c4", COLORS[0]
_NODE: Look = {"marker": "o", "linestyle": "none", "markersize": 5, "color": INK, "zorder": 3}


def network(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The target among its neighbours, one panel a period, from `Trend.network`.

    Thicker lines are higher cosines. A filled dot is a word that the period before lacked.
    """
    table = table_of(table, ["source", "target", "estimate", "kind"], "a trend's network")
    columns = leading_columns(table, "source")
    parts = dict(list(table.groupby(joined(table, columns), sort=False)))
    most = max(part["target"].nunique() for part in parts.values())
    check_size(most, 80, "neighbours")
    longest = max(width(fitted(word)) for word in table["target"].dropna().tolist() or [""])
    down, across = grid_shape(len(parts), 2 if longest < 66 else 1)
    high = max(2.3 * font_size() * (most + 1) // 2, 140 if len(parts) > 1 else 220) + 14
    span = table["estimate"].min(), table["estimate"].max()
    table["thickness"] = 0.4 + 1.8 * (table["estimate"] - span[0]) / (span[1] - span[0] or 1)
    earlier: dict[str, set[str]] = {}
    with canvas(ax, (WIDTH if across == 1 and longest < 95 else WIDE, down * high + 20)) as ax:
        room = extent(ax)[0] / across - 12
        for each, part in zip(panels(ax, list(parts), across, 0), parts.values(), strict=True):
            group = joined(part, [name for name in columns if name != "period"]).iloc[0]
            edges = table.loc[part.index].dropna(subset="target")
            each.set(xticks=[], yticks=[])
            each.spines[:].set_visible(False)
            if edges.empty:
                each.text(0.5, 0.5, "no uses", ha="center", color=GREY, size=font_size())
            else:
                _draw(each, edges, earlier.get(group, set()), room)
                earlier[group] = set(edges["target"])
        key = {
            "To the target": Line2D([], [], color=_SPOKE),
            "Between neighbours": Line2D([], [], color=_LINK),
        }
        if len(parts) > len(earlier):
            key |= {"New": Line2D([], [], **_NODE), "Kept": Line2D([], [], **_NODE, **HOLLOW)}
        describe(ax, key=key)
    return ax


def _draw(ax: Axes, edges: pd.DataFrame, earlier: set[str], room: float) -> None:
    """Neighbours stand in rows on the two sides of a ring, so that no names can collide."""
    spokes, links = edges[edges["kind"] == "neighbor"], edges[edges["kind"] != "neighbor"]
    words = _ring_order(list(spokes["target"]), links)
    right = (len(words) + 1) // 2
    y = np.append(_rows(right)[::-1], _rows(len(words) - right))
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


def _rows(count: int) -> np.ndarray:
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
