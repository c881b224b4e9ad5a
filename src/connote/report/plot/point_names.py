"""Names beside points, placed afresh at each drawing so that they never overlap."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import IdentityTransform

from connote.model.printing import counted
from connote.report.plot.style import GREY, INK, Look, fitted, font_size, width

MAX_NAMED = 500
# Offsets from a point to its name's edge, nearest first; to the right before anywhere else.
_ANGLES = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250])
_REACHES = (4, 8, 13, 19, 26, 34, 44, 56)
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_REACHES), 1))
_REACH = np.repeat(_REACHES, len(_ANGLES))
_LEADERS = (_DIRECTIONS * _REACH[:, None])[:, None] * np.linspace(0.2, 0.9, 6)[:, None]
_POINT_RADIUS = 2.2


def name_points(ax: Axes, points: Any, names: Iterable[str], scale: float = 0.9) -> None:
    """Name the first of the points, and keep clear of all. Earlier names get the better places."""
    ax.add_artist(_NamePlacer(ax, np.asarray(points, float), list(names)[:MAX_NAMED], scale))


class _NamePlacer(Artist):
    """Draws nothing but leader lines: it moves the names just before they are drawn."""

    zorder = 1.5

    def __init__(self, ax: Axes, points: np.ndarray, names: list[str], scale: float) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._ax, self._points, size = ax, points, scale * font_size()
        labels = [fitted(name) for name in names]
        self._sizes = np.array([(scale * width(text) + 3, 1.15 * size + 0.6) for text in labels])
        look: Look = {"size": size, "color": INK, "textcoords": "offset points", "in_layout": False}
        self._texts = [
            ax.annotate(text, tuple(point), (0, 0), ha="center", va="center", zorder=4, **look)
            for text, point in zip(labels, points, strict=False)
        ]
        self._note = ax.annotate("", (1, 0), (0, 3), xycoords="axes fraction", ha="right", **look)
        self._note.set(color=GREY, parse_math=False)
        self._note_size = np.array([scale * width("No room for 000 names"), size + 5])

    def draw(self, renderer: Any) -> None:
        dots = renderer.points_to_pixels(1)
        points = self._ax.transData.transform(self._points) / dots
        frame = self._ax.bbox.get_points() / dots
        chosen = _choose(points, self._sizes, frame, np.zeros(2))
        if -1 in chosen:  # the note that says so needs room too
            chosen = _choose(points, self._sizes, frame, self._note_size)
        leaders = []
        for text, point, size, choice in zip(
            self._texts, points, self._sizes, chosen, strict=False
        ):
            text.set_visible(choice >= 0)
            text.xyann = tuple(_offsets(size)[choice])
            if choice >= 0 and _REACH[choice] > _REACHES[0]:
                leaders.append(
                    dots * np.array([point, point + _DIRECTIONS[choice] * _REACH[choice]])
                )
        lost = chosen.count(-1)
        self._note.set_text(f"No room for {counted(lost, 'name')}" if lost else "")
        lines = LineCollection(leaders, colors=GREY, linewidths=0.4, transform=IdentityTransform())
        lines.set_figure(self._ax.figure)
        lines.draw(renderer)


def _offsets(size: np.ndarray) -> np.ndarray:
    """From a point to its name's centre, for each place that the name could take."""
    return _DIRECTIONS * _REACH[:, None] + np.clip(1.5 * _DIRECTIONS, -1, 1) * size / 2


def _choose(
    points: np.ndarray, sizes: np.ndarray, frame: np.ndarray, corner: np.ndarray
) -> list[int]:
    """Each name's place, or -1 if none is free. It covers other points only if it must.

    `corner` is the size of a box at the lower right to keep clear.
    """
    centres, halves = np.array([[frame[1, 0], frame[0, 1]]]), corner[None]
    # Named points and leader lines matter more than a crowd of nameless points.
    marks, weights = points, np.where(np.arange(len(points)) < len(sizes), 6, 1)
    chosen = []
    for point, size in zip(points, sizes, strict=False):
        places, half = point + _offsets(size), size / 2
        close = (np.abs(centres - point) < halves + size + _REACHES[-1]).all(axis=1)
        others, reach = centres[close], halves[close]
        free = ((places - half >= frame[0]) & (places + half <= frame[1])).all(axis=1)
        free &= ~_inside(places, others, reach + half).any(axis=1)
        if not free.any():
            chosen.append(-1)
            continue
        near = np.flatnonzero((np.abs(marks - point) < size + _REACHES[-1] + 3).all(axis=1))[:2_000]
        covered = _inside(places, marks[near], half + _POINT_RADIUS) @ weights[near]
        leaders = point + _LEADERS
        crosses = (
            _inside(leaders.reshape(-1, 2), others, reach).reshape(len(places), -1).any(axis=1)
        )
        cost = _REACH + 25 * np.sqrt(covered) + 50 * crosses
        best = int(np.where(free, cost, np.inf).argmin())
        chosen.append(best)
        centres, halves = np.vstack([centres, places[best]]), np.vstack([halves, half])
        if _REACH[best] > _REACHES[1]:
            marks = np.vstack([leaders[best], marks])
            weights = np.append(np.full(len(leaders[best]), 3), weights)
    return chosen


def _inside(points: np.ndarray, centres: np.ndarray, halves: np.ndarray) -> np.ndarray:
    return (np.abs(points[:, None] - centres) < halves).all(axis=2)
