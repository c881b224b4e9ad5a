"""Names beside points, placed afresh at each drawing so that they never overlap."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import IdentityTransform

from connote.report.plot.lettering import fitted, font_size, width
from connote.report.plot.style import GREY, INK

MAX_NAMED = 500
# Offsets from a point to its name's edge, nearest first; to the right before anywhere else.
_ANGLES = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250])
_REACHES = (4, 8, 13, 19, 26, 34, 44, 56)
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_REACHES), 1))
_REACH = np.repeat(_REACHES, len(_ANGLES))
_POINT_RADIUS = 2.2


def name_points(ax: Axes, points: Any, names: Iterable[str], scale: float = 0.9) -> None:
    """Name the first of the points, and keep clear of all. Earlier names get the better places."""
    ax.add_artist(_Placer(ax, np.asarray(points, float), list(names)[:MAX_NAMED], scale))


class _Placer(Artist):
    """Draws nothing but leader lines: it moves the names just before they are drawn."""

    zorder = 1.5

    def __init__(self, ax: Axes, points: np.ndarray, names: list[str], scale: float) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._ax, self._points, size = ax, points, scale * font_size()
        labels = [fitted(name) for name in names]
        self._sizes = np.array([(scale * width(text) + 3, 1.15 * size + 0.6) for text in labels])
        look = {"size": size, "color": INK, "textcoords": "offset points", "in_layout": False}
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
        chosen, leaders = _choose(points, self._sizes, frame, np.zeros(2)), []
        if -1 in chosen:
            chosen = _choose(points, self._sizes, frame, self._note_size)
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
        self._note.set_text(f"No room for {lost:,} name{'s' * (lost > 1)}" if lost else "")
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
    chosen = []
    for point, size in zip(points, sizes, strict=False):
        places, half = point + _offsets(size), size / 2
        free = ((places - half >= frame[0]) & (places + half <= frame[1])).all(axis=1)
        free &= ~(np.abs(places[:, None] - centres) < half + halves).all(axis=2).any(axis=1)
        if not free.any():
            chosen.append(-1)
            continue
        near = points[(np.abs(points - point) < size + _REACHES[-1] + 3).all(axis=1)][:2_000]
        covered = (np.abs(places[:, None] - near) < half + _POINT_RADIUS).all(axis=2).sum(axis=1)
        cost = _REACH + 30 * np.sqrt(covered)
        chosen.append(int(np.where(free, cost, np.inf).argmin()))
        centres, halves = np.vstack([centres, places[chosen[-1]]]), np.vstack([halves, half])
    return chosen
