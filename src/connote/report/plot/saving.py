"""Figures as files that a journal accepts."""

from pathlib import Path
from typing import IO, Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text

from connote.errors import ConnoteError, check_count
from connote.files.atomic import PathLike, as_path, replacing

# Without dates and random ids, the same figure gives the same file.
_METADATA: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MAX_PIXELS = 500_000_000


def save(ax: Axes | Figure, path: PathLike, *, dpi: int = 300) -> None:
    """Write the figure as PNG, SVG or PDF, as the name says. An earlier file survives a failure.

    Args:
        ax: What a plot returned, or a whole figure.
        dpi: The dots per inch of a PNG.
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
        write(figure, draft, kind, dpi)


def write(figure: Figure, file: Path | IO[bytes], kind: str, dpi: int = 300) -> None:
    # Many journals refuse matplotlib's usual Type 3 fonts, but only TrueType can become Type 42.
    fonts = {
        findfont(FontProperties(family=[name]))
        for text in (figure.findobj(Text) if kind == "pdf" else [])
        for name in text.get_fontfamily()
    }
    fonttype = 42 if all(str(font).lower().endswith(".ttf") for font in fonts) else 3
    with mpl.rc_context({"pdf.fonttype": fonttype, "svg.hashsalt": "connote"}):
        figure.savefig(file, format=kind, dpi=dpi, metadata=_METADATA[kind])
