"""Arabic and Hebrew on a matplotlib that draws each character alone, from left to right.

From 3.11 it orders and joins letters itself, and this file can go once that is the least we allow.
"""

import functools
import unicodedata
from typing import Any

import matplotlib as mpl

_LAYS_OUT_SCRIPTS = mpl.__version_info__ >= (3, 11)
_WITHOUT_ISOLATES = dict.fromkeys(range(0x2066, 0x206A))  # invisible, and unknown to python-bidi


def as_drawn(line: str) -> str:
    """The characters that this matplotlib must be given for the line to read rightly."""
    if not _needs_reordering(line):
        return line
    from bidi.algorithm import get_display  # `bidi.get_display` mirrors no brackets in 0.6.9

    return str(get_display(_reshaper().reshape(line.translate(_WITHOUT_ISOLATES))))


def draw_in_reading_order(text: Any) -> None:
    """Reorder a Text's lines as they are drawn. Setting its text would not last on a tick."""
    if _needs_reordering(text.get_text()):
        # Private, but the releases that get here no longer change.
        text._preprocess_math = _literal_line


def _literal_line(line: str) -> tuple[str, bool]:
    return as_drawn(line), False


def _needs_reordering(text: str) -> bool:
    return not _LAYS_OUT_SCRIPTS and any(unicodedata.bidirectional(c) in ("R", "AL") for c in text)


@functools.cache
def _reshaper() -> Any:
    from arabic_reshaper import ArabicReshaper

    # Vowel marks can tell words apart, and matplotlib's own font lacks that ligature.
    return ArabicReshaper(
        {"delete_harakat": False, "shift_harakat_position": True, "ARABIC LIGATURE ALLAH": False}
    )
