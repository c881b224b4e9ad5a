"""Text in figures: fonts that have its characters, its width, and line breaks."""

import functools
import textwrap
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from connote.errors import listing, warn
from connote.report.wording import level_text

_PREFERRED = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Microsoft YaHei", "PingFang SC")
_MAX_WORD_WIDTH = 190


def font_size() -> float:
    """In points. It follows matplotlib's `font.size`, so that a user's style has its say."""
    return 0.9 * mpl.rcParams["font.size"]


def families(text: str) -> list[str]:
    """The user's font, then installed fonts for the characters that it lacks."""
    own = list(mpl.rcParams["font.family"])
    if text.isascii():
        return own
    default = font_manager.findfont(FontProperties(family=own))
    missing = {c for c in text if not c.isspace()} - _characters(default)
    for name, characters in _found:
        if missing & characters:
            own, missing = [*own, name], missing - characters
    while missing and (entry := _font_with(min(missing))):
        _found.append((entry.name, _characters(entry.fname)))
        own, missing = [*own, entry.name], missing - _found[-1][1]
    if missing:
        warn(
            f"No installed font has {listing(sorted(missing), 5)}, so the figure shows boxes. "
            "Install a font for this script, such as one of the Noto family."
        )
    return own


def width(text: str) -> float:
    """The width of the longest line, in points."""
    fonts, size = tuple(families(text)), font_size()
    return max(_line_width(line, fonts, size) for line in text.split("\n"))


def fitted(value: object, room: float = _MAX_WORD_WIDTH, lines: int = 1) -> str:
    """A value as a label at most `room` points wide: wrapped, and shortened if it must be."""
    text = level_text(value)[:500]
    if (whole := width(text)) <= room:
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


def joined(table: pd.DataFrame, columns: list[str]) -> pd.Series:
    """One label a row from these columns' values; empty if there are no columns."""
    rows = table[columns].to_numpy(object)
    return pd.Series([", ".join(map(level_text, row)) for row in rows], table.index, dtype=object)


_found: list[tuple[str, frozenset[str]]] = []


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
    return entry.name not in _PREFERRED, "Sans" not in entry.name, "Mono" in entry.name, entry.name


@functools.cache
def _notice_new_fonts() -> None:
    """matplotlib lists fonts once and for all, so it misses one that a user has just installed."""
    listed = {entry.fname for entry in fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - listed):
        try:
            fontManager.addfont(path)
        except (OSError, RuntimeError, ValueError):  # not a font that matplotlib can use
            continue
