"""The figure under a plot: its size, panels, axis titles and key, and saving it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import IO, Any
from weakref import WeakSet

import matplotlib as mpl
from matplotlib import rcParams, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, MaxNLocator
from matplotlib.transforms import Bbox, offset_copy

from connote.errors import ConnoteError, check_count, check_type
from connote.files.atomic import PathLike, as_path, replacing
from connote.report.plot.direction import draw_in_reading_order
from connote.report.plot.style import GREY, INK, families, fitted, font_size, width

# Lengths are in points.
WIDTH = 390
WIDE = 490
MAX_PANELS = 48
_GAP = 12
_DPI = 150

_off_screen = ContextVar("off_screen", default=False)
_ours: WeakSet[Figure] = WeakSet()

# Without dates and random ids, the same figure gives the same file.
_METADATA: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MAX_PIXELS = 500_000_000


@contextmanager
def off_screen() -> Iterator[None]:
    """Make figures in the default style, bar the user's fonts, that pyplot never hears of.

    So no window opens, and none needs closing.
    """
    fonts: Any = dict(rcParams.find_all(r"^font\.(?!size)"))
    token = _off_screen.set(True)
    try:
        with style.context(["default", fonts]):
            yield
    finally:
        _off_screen.reset(token)


@contextmanager
def canvas(ax: Axes | None, size: tuple[float, float]) -> Iterator[Axes]:
    """Yield `ax`, or new Axes of this size. Whatever is written on them stays literal text."""
    if ax is None:
        figure = _new_figure(size)
        _ours.add(figure)
        ax = figure.add_subplot()
    check_type("ax", ax, Axes, "Pass one of matplotlib's Axes, or leave it out.")
    earlier = {text: text.get_text() for text in ax.findobj(Text)}
    _restyle(ax)
    yield ax
    for text in ax.findobj(Text):
        content = text.get_text()
        if content and content != earlier.get(text) and r"$\mathdefault{" not in content:
            text.set(parse_math=False, usetex=False, fontfamily=families(content))
            draw_in_reading_order(text)


def extent(ax: Axes) -> tuple[float, float]:
    """About how much width and height the Axes and their labels have."""
    figure: Any = ax.figure
    box = figure.bbox if len(figure.axes) == 1 else ax.bbox.expanded(1.1, 1.1)
    return box.width * 72 / figure.dpi - 12, box.height * 72 / figure.dpi - 12


def grid_shape(count: int, most_columns: int) -> tuple[int, int]:
    """Rows and columns for this many panels, with the last row as full as it can be."""
    if count > MAX_PANELS:
        raise ConnoteError(
            f"This would take {count:,} panels; a figure holds {MAX_PANELS}. Plot fewer groups or "
            "words, by taking some rows of the table."
        )
    rows = math.ceil(count / max(1, most_columns))
    return rows, math.ceil(count / rows)


def panels(
    ax: Axes,
    titles: Sequence[str],
    columns: int,
    margin: float = 45,
    gutter: float = 0,
    own_scales: bool = False,
) -> list[Axes]:
    """Small multiples inside `ax`, which keeps the titles that they share.

    `margin` is the width of the labels on the left. With a `gutter`, every panel has its own.
    """
    if len(titles) == 1:
        _add_heading(ax, _wrapped(titles[0], extent(ax)[0] - margin - 10), 0)
        return [ax]
    room = (extent(ax)[0] - (0 if gutter else margin)) / columns - _GAP - gutter
    headings = [_wrapped(title, (room + gutter) * (0.85 if gutter else 1)) for title in titles]
    head = 5 + 1.25 * font_size() * max(heading.count("\n") + 1 for heading in headings)
    shape = math.ceil(len(titles) / columns), columns
    foot = 1.25 * font_size() if own_scales else 0
    _grow(ax, head * shape[0] + foot * (shape[0] - 1))
    ax.spines[:].set_visible(False)
    ax.set(xticks=[], yticks=[])
    made: list[Axes] = []
    for place, heading in enumerate(headings):
        panel = ax.inset_axes((0, 0, 1, 1), sharex=made[0] if made and not own_scales else None)
        panel.set_axes_locator(partial(_panel_box, ax, shape, place, head, (gutter, foot)))
        _restyle(panel)
        _add_heading(panel, heading, gutter)
        panel.tick_params(
            labelbottom=own_scales or place + columns >= len(titles),
            labelleft=bool(gutter) or place % columns == 0,
        )
        tick_spacing = 50 if own_scales else 42
        panel.xaxis.set_major_locator(round_ticks(max(2, int(room / tick_spacing))))
        made.append(panel)
    return made


def round_ticks(most: int, integer: bool = False) -> MaxNLocator:
    return MaxNLocator(most, steps=[1, 2, 5, 10], integer=integer)


def label_axes(ax: Axes, x: str = "", y: str = "", key: Mapping[str, Artist] | None = None) -> None:
    """Title the axes, and put a key beneath them, each wrapped to the room that there is."""
    across, down = extent(ax)
    first = ax.child_axes[0] if ax.child_axes else ax
    named = isinstance(first.yaxis.get_major_locator(), FixedLocator)
    ticks = [width(label.get_text()) for label in first.get_yticklabels()] if named else [30]
    left = max(ticks, default=0) + (18 if y else 0)
    line, framed = 1.25 * font_size(), first is not ax
    ax.set_xlabel(_wrapped(x, across - left - 10), labelpad=line + 10 if framed else 5)
    ax.set_ylabel(_wrapped(y, down - 40), labelpad=max(ticks, default=0) + 8 if framed else 5)
    below = line * (ax.get_xlabel().count("\n") + 1) if x else 0
    if key:
        below += _add_key(ax, key, across - left, drop=below + line + 12)
    _grow(ax, below)


def save(ax: Axes | Figure, path: PathLike, *, dpi: int = 300) -> None:
    """Write the figure as PNG, SVG or PDF, as the name says. An earlier file survives a failure.

    Args:
        ax: What a plot returned, or a whole figure.
        path: A name that ends in `.png`, `.svg` or `.pdf`.
        dpi: The dots per inch of a PNG, from 30 to 2,400.

    Example:
        >>> fit = cn.regress("energy ~ party + period", corpus, alc)
        >>> cn.plot.save(cn.plot.coefficients(fit), "coefficients.pdf")
    """
    if not isinstance(ax, Axes | Figure):
        raise ConnoteError(f"save takes the Axes that a plot returns, not {type(ax).__name__}.")
    check_count("dpi", dpi, minimum=30, maximum=2_400)
    figure: Any = ax.figure.figure  # a subfigure's figure is the whole one
    kind = as_path(path).suffix.lower().lstrip(".")
    if kind not in _METADATA:
        raise ConnoteError(f"Cannot tell how to write {path}. End its name in .png, .svg or .pdf.")
    if kind == "png" and figure.get_size_inches().prod() * dpi**2 > _MAX_PIXELS:
        raise ConnoteError(f"This figure is too large for dpi={dpi}. Lower it, or save a PDF.")
    with replacing(path) as draft:
        write_figure(figure, draft, kind, dpi)


def write_figure(figure: Figure, file: Path | IO[bytes], kind: str, dpi: int = 300) -> None:
    # Many journals refuse matplotlib's usual Type 3 fonts, but only TrueType can become Type 42.
    fonttype = 42 if kind == "pdf" and _uses_only_truetype(figure) else 3
    with mpl.rc_context({"pdf.fonttype": fonttype, "svg.hashsalt": "connote"}):
        figure.savefig(file, format=kind, dpi=dpi, metadata=_METADATA[kind])


def _uses_only_truetype(figure: Figure) -> bool:
    names = {name for text in figure.findobj(Text) for name in text.get_fontfamily()}
    files = (findfont(FontProperties(family=[name])) for name in names)
    return all(str(file).lower().endswith(".ttf") for file in files)


def _grow(ax: Axes, points: float) -> None:
    """Make room for text, unless the figure is the user's."""
    figure: Any = ax.figure
    if figure in _ours and len(figure.axes) == 1:
        figure.set_figheight(figure.get_figheight() + points / 72)


def _wrapped(title: str, room: float) -> str:
    return "\n".join(fitted(line, room, lines=3) for line in title.split("\n"))


def _add_heading(ax: Axes, heading: str, gutter: float) -> None:
    """Above the panel and its row labels; in bold where it could be taken for one of those."""
    if heading:
        where: Any = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
        weight = "bold" if gutter else "normal"
        offset = -max(gutter - 8, 0), 3
        ax.annotate(heading, (0, 1), offset, size=font_size(), color=INK, weight=weight, **where)


def _add_key(ax: Axes, key: Mapping[str, Artist], room: float, drop: float) -> float:
    """Gives the height that the key takes."""
    labels = [fitted(label, room - 40, lines=2) for label in key]
    widths = [width(label) + 3.9 * font_size() for label in labels]
    columns = len(labels) if sum(widths) <= room else max(1, int(room / max(widths)))
    rows = math.ceil(len(labels) / columns)
    figure: Any = ax.figure
    legend = ax.legend(
        list(key.values()),
        ["-"] * len(key),  # matplotlib leaves out labels that start with an underscore
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=offset_copy(ax.transAxes, figure, y=-drop, units="points"),
        ncols=math.ceil(len(labels) / rows),
        fontsize=font_size(),
        frameon=False,
        borderaxespad=0,
        handletextpad=0.5,
        columnspacing=1.2,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    row_height = 2.5 if any("\n" in label for label in labels) else 1.5
    return 8 + rows * font_size() * row_height


def _new_figure(size: tuple[float, float]) -> Figure:
    inches = size[0] / 72, size[1] / 72
    if _off_screen.get():
        return Figure(inches, _DPI, layout="constrained")
    from matplotlib import pyplot

    return pyplot.figure(figsize=inches, dpi=_DPI, layout="constrained")


def _restyle(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set(color=GREY, linewidth=0.6)
    ax.tick_params(color=GREY, labelcolor=INK, labelsize=font_size(), length=3, width=0.6)
    ax.set_axisbelow(True)
    for title in (ax.xaxis.label, ax.yaxis.label):
        title.set(size=font_size(), color=INK)


def _panel_box(
    frame: Axes,
    shape: tuple[int, int],
    place: int,
    head: float,
    extra: tuple[float, float],
    *_: Any,
) -> Bbox:
    """A panel's place, with gaps that keep their size however the figure is scaled."""
    (rows, columns), (row, column) = shape, divmod(place, shape[1])
    point, box = frame.figure.dpi / 72, frame.bbox
    across, down = (_GAP + extra[0]) * point, (_GAP + head + extra[1]) * point
    wide = max((box.width - across * (columns - 1)) / columns, 1)
    high = max((box.height - head * point - down * (rows - 1)) / rows, 1)
    corner = box.x0 + column * (wide + across), box.y0 + (rows - 1 - row) * (high + down)
    return Bbox.from_bounds(*corner, wide, high).transformed(frame.figure.transSubfigure.inverted())
