"""How corpora saved in format version 1 were split and spelled. Never change these rules.

Such a corpus keeps its words, so its passages are traced, and its targets read, as its text was.
"""

import re
import unicodedata
from functools import cache

import numpy as np

_APOSTROPHES = "'’‘ʼ´`′＇"
_INVISIBLE = "\u00ad\u200e\u200f\u2060\ufeff"
_SAME_SPELLING = str.maketrans(
    {
        **dict.fromkeys(_APOSTROPHES, "'"),
        **dict.fromkeys(_INVISIBLE, ""),
        **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
        **{chr(0xFEE0 + code): chr(code) for code in range(128) if chr(code).isalnum()},
    }
)
# In the text's outline, "a" is a letter, "0" a digit, "m" a mark and "_" a sign that joins.
_WORD = re.compile(r"[a0](?:[a0m]+|_(?=[a0m])|(?<=0)\.(?=0))*+")


def fold(word: str, keep_case: bool) -> str:
    word = unicodedata.normalize("NFC", word.translate(_SAME_SPELLING))
    return word if keep_case else word.replace("İ", "i").lower()


def locate_words(text: str, split_apostrophes: bool) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The words as written, and the characters at which each starts and stops."""
    outline = text.translate({ord(sign): _outline(sign, split_apostrophes) for sign in set(text)})
    spans = [word.span() for word in _WORD.finditer(outline)]
    starts, stops = np.array(spans, np.int64).reshape(-1, 2).T
    return [text[start:stop] for start, stop in spans], starts, stops


@cache
def _outline(character: str, split_apostrophes: bool) -> str:
    if character in _APOSTROPHES:
        return " " if split_apostrophes else "_"
    if character in _INVISIBLE + "\u200c\u200d_·״":
        return "_"
    if character in ".,":
        return "."
    category = unicodedata.category(character)
    if category[0] == "L" or category == "Nl":
        return "a"
    if category[0] == "M":
        return "m"
    return "0" if category == "Nd" else " "
