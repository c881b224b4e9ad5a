"""Figures as images inside the page, with their words made clickable."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.text import Text

from connote.report.plot.lettering import fitted
from connote.report.plot.saving import write


@dataclass(frozen=True)
class Picture:
    """An SVG as a data address. As an image it can run nothing, whatever its text holds.

    Each of `spots` is a word, its entry of passages, and its box's x, y, width and height.
    """

    name: str
    caption: str
    address: str
    size: tuple[float, float]
    spots: list[tuple[str, int, list[float]]]


def picture(
    name: str, ax: Axes, caption: str, entries: Mapping[str, int | None] | None = None
) -> Picture:
    figure: Any = ax.figure
    figure.draw_without_rendering()
    figure.set_layout_engine(None)  # so that the boxes measured here hold in the SVG too
    point, (wide, high) = 72 / figure.dpi, figure.get_size_inches() * 72
    linked = {fitted(word): (word, e) for word, e in (entries or {}).items() if e is not None}
    labels = [text for each in (ax, *ax.child_axes) for text in _word_labels(each)]
    spots = []
    for text in labels:
        if found := linked.get(text.get_text().split("\n")[0]):
            box = text.get_window_extent().padded(1.5 / point)
            place = box.x0 * point, high - box.y1 * point, box.width * point, box.height * point
            spots.append((*found, [round(float(value), 1) for value in place]))
    write(figure, svg := io.BytesIO(), "svg")
    address = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return Picture(name, caption, address, (round(wide, 1), round(high, 1)), spots)


def _word_labels(ax: Any) -> list[Text]:
    key = ax.get_legend()
    return [*ax.get_yticklabels(), *ax.texts, *(key.get_texts() if key else [])]
