"""How figures look: colours, markers and dashes; and text, in fonts that have its characters.

No series is told from another by its colour alone.
"""

import functools
import textwrap
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from connote.errors import ConnoteWarning, listing, warn
from connote.report.plot.direction import as_drawn
from connote.report.wording import level_text

Look = dict[str, Any]
"""Keywords for matplotlib."""

INK, GREY, PALE = "#1a1a1a", "#767676", "#e4e4e4"
# Okabe and Ito's palette, ordered so that the first four differ in lightness too.
COLORS = ("#0072b2", "#e69f00", "#1a1a1a", "#cc79a7", "#009e73", "#d55e00", "#56b4e9")
_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "*", "p", "h")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)))
MAX_OVERLAID = len(_DASHES)
RULE: Look = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (3, 2)), "zorder": 1}
HOLLOW: Look = {"markerfacecolor": "white"}
FAINT_RULE: Look = {**RULE, "color": "#cccccc", "linestyle": "-"}  # under names

_PREFERRED_FONTS = (
    "Noto Sans CJK JP",
    "Hiragino Sans",
    "Yu Gothic",
    "Microsoft YaHei",
    "PingFang SC",
)
_MAX_WORD_WIDTH = 190
_fallback_fonts: list[tuple[str, frozenset[str]]] = []


class FontWarning(ConnoteWarning):
    """No installed font has some of a figure's characters."""


def point_style(series: int) -> Look:
    return {"color": COLORS[series % len(COLORS)], "marker": _MARKERS[series % len(_MARKERS)]}


def line_style(series: int) -> Look:
    return {**point_style(series), "linestyle": _DASHES[series % len(_DASHES)], "linewidth": 1.4}


def font_size() -> float:
    """In points. It follows matplotlib's `font.size`, so that a user's style has its say."""
    return 0.9 * mpl.rcParams["font.size"]


def families(text: str) -> list[str]:
    """The user's font, then installed fonts for the characters that it lacks."""
    own = list(mpl.rcParams["font.family"])
    if text.isascii():
        return own
    default = font_manager.findfont(FontProperties(family=own))
    missing = {c for c in as_drawn(text) if not c.isspace()} - _characters(default)
    for name, characters in _fallback_fonts:
        if missing & characters:
            own, missing = [*own, name], missing - characters
    while missing and (entry := _font_with(min(missing))):
        characters = _characters(entry.fname)
        _fallback_fonts.append((entry.name, characters))
        own, missing = [*own, entry.name], missing - characters
    if missing:
        warn(
            f"No installed font has {listing(sorted(missing), 5)}, so the figure shows boxes. "
            "Install a font for this script, such as one of the Noto family.",
            FontWarning,
        )
    return own


def width(text: str) -> float:
    """The width of the longest line, in points."""
    fonts, size = tuple(families(text)), font_size()
    return max(_line_width(as_drawn(line), fonts, size) for line in text.split("\n"))


def fitted(value: object, room: float = _MAX_WORD_WIDTH, lines: int = 1) -> str:
    """A value as a label at most `room` points wide: wrapped, and shortened if it must be."""
    text = level_text(value)[:500]
    whole = width(text)
    if whole <= room:
        return text
    for columns in range(int(len(text) * room / whole) + 2, 3, -1):
        parts = textwrap.wrap(text, columns)
        if len(parts) > lines:
            # Labels that are alike often differ at the end, so the middle goes.
            tail = columns // 3
            parts[lines - 1 :] = [f"{parts[lines - 1][: columns - tail - 1]}…{text[-tail:]}"]
        if width(wrapped := "\n".join(parts)) <= room:
            return wrapped
    return text[:3] + "…"


def as_many_as_fit(words: list[str], room: float) -> str:
    """The first word and up to two more, with commas between them."""
    distinct = list(dict.fromkeys(map(level_text, words)))
    lists = (", ".join(distinct[:count]) for count in (3, 2))
    return next((text for text in lists if width(text) <= room), fitted(distinct[0], room))


@functools.lru_cache(maxsize=20_000)
def _line_width(line: str, fonts: tuple[str, ...], size: float) -> float:
    font = FontProperties(family=list(fonts), size=size)
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] if line else 0


@functools.lru_cache(maxsize=16)
def _characters(path: str) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(path).get_charmap()))


@functools.cache
def _font_with(character: str) -> FontEntry | None:
    _notice_new_fonts()
    upright = (f for f in fontManager.ttflist if f.style == "normal" and f.weight in (300, 400))
    for entry in sorted(upright, key=_rank):
        # "Last Resort" has a placeholder for every character; colour emoji fonts cannot be scaled.
        if "lastresort" in entry.name.lower().replace(" ", "") or not Path(entry.fname).exists():
            continue
        font = FT2Font(entry.fname)
        if font.scalable and font.get_char_index(ord(character)):
            return entry
    return None


def _rank(entry: FontEntry) -> tuple[bool, bool, bool, str]:
    return (
        entry.name not in _PREFERRED_FONTS,
        "Sans" not in entry.name,
        "Mono" in entry.name,
        entry.name,
    )


@functools.cache
def _notice_new_fonts() -> None:
    """matplotlib lists fonts once and for all, so it misses one that a user has just installed."""
    listed = {entry.fname for entry in fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - listed):
        try:
            fontManager.addfont(path)
        except (OSError, RuntimeError, ValueError):  # not a font that matplotlib can use
            continue
