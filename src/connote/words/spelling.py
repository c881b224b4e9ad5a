"""The one rule for spelling: case, apostrophes, accents, stems and wildcards."""

import fnmatch
import re
import unicodedata

from connote.errors import ConnoteError, listing

APOSTROPHES = "'’‘ʼ´`′＇"
_INVISIBLE = "\u00ad\u200e\u200f\u2060\ufeff"
_FULL_WIDTH = 0xFEE0  # from an ASCII character to its full-width form
_SAME_SPELLING = str.maketrans(
    {
        **dict.fromkeys(APOSTROPHES, "'"),
        **dict.fromkeys(_INVISIBLE, ""),
        **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
        **{chr(_FULL_WIDTH + code): chr(code) for code in range(128) if chr(code).isalnum()},
    }
)


def fold(word: str, keep_case: bool = False) -> str:
    """One spelling for all that differ only in case, apostrophe or how accents are encoded."""
    if not word.isascii() or "`" in word:
        word = unicodedata.normalize("NFC", word.translate(_SAME_SPELLING))
    return word if keep_case else word.replace("İ", "i").lower()


def stem_language(stem: object) -> str | None:
    """The Snowball language that a `stem=` argument names, if any."""
    if stem is None or stem is False:
        return None
    import Stemmer

    if str(stem).lower() not in Stemmer.algorithms():
        raise ConnoteError(
            f"stem is {stem!r}, but must name a language: {listing(Stemmer.algorithms(), 50)}."
        )
    return str(stem).lower()


def stems(words: list[str], language: str | None) -> list[str]:
    """The stems of folded words. A word that would vanish stays, as all do without a language."""
    if language is None:
        return words
    import Stemmer

    found = Stemmer.Stemmer(language, 0).stemWords(words)
    return [stem or word for stem, word in zip(found, words, strict=True)]


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text


def glob(pattern: str) -> re.Pattern[str]:
    """An expression for whole words. Only `*` and `?` are wildcards: some words hold brackets."""
    return re.compile(r"\A" + fnmatch.translate(pattern.replace("[", "[[]")))
