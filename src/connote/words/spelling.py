"""The one rule for spelling: case, apostrophes, accents, optional marks, stems and wildcards."""

import fnmatch
import re
from functools import cache
from unicodedata import is_normalized, normalize

import regex

from connote.errors import ConnoteError, listing

APOSTROPHES = "'’‘ʼ´`′＇׳"
# Unicode's default ignorables. In scripts without spaces, a zero-width space does part words.
_UNSPACED = r"[\p{Line_Break=SA}\p{Han}\p{Hiragana}\p{Katakana}]"
INVISIBLE = regex.compile(rf"\p{{DI}}(?<!{_UNSPACED}\u200b)")
# What writers of Arabic and Hebrew may leave out: stretching, vowels and other points.
_OPTIONAL = regex.compile(r"(?V1)[ـ[[\u0591-\u06ff\u08d3-\u08ff]&&\p{Mn}]]")
# NFKC would turn "nº" into "no", and respell ordinary Thai, Lao and Korean.
_KEEPS_ITS_FORM = re.compile("[ªºำຳໜໝ\u3131-\u318e]")
_SAME_SIGN = {**dict.fromkeys(APOSTROPHES, "'"), "＃": "#", "＠": "@", "ٱ": "ا", "ـ": ""}
_ACRONYM_SIGN = re.compile("""(?<=[א-ת])(?:["”“]|'')(?=[א-ת])""")
# All that `fold` changes, case apart, in a word of letters that is in Unicode's form NFKC.
_ODD_LETTERS = re.compile("Innen|[İʼٱـ\u115f\u1160]")
# German inclusive forms. An asterisk is left to the tokeniser, since in a list it is a wildcard.
_INCLUSIVE_SIGN = regex.compile(
    r"""(?<=\p{L}{3}) (?:
        (?:[:_·]|/-?|\(-?) [iI](?=nnen) | (?<=\p{Ll})I(?=nnen) | (?:[:·]|/-?) [iI](?=n$)
      | (?<=\p{Lu}\p{Ll}+(?:er|or|ent|ant|ist|eur|är)) _i(?=n$)
    )""",
    regex.VERBOSE,
)


def fold(word: str, keep_case: bool = False) -> str:
    """One spelling for all that differ only in case, in how they are typed or in optional marks."""
    if word.isalpha() and is_normalized("NFKC", word) and not _ODD_LETTERS.search(word):
        return word if keep_case else word.lower()
    if not word.isascii() or "`" in word:
        word = _plain_letters(word)
    if "in" in word or "In" in word:
        word = _INCLUSIVE_SIGN.sub(":i", word)
    return word if keep_case else word.replace("İ", "i").lower()


def fold_all(words: list[str], keep_case: bool = False) -> list[str]:
    """`fold` for each word, without a call for the many that need only lower case."""
    lower = words if keep_case else map(str.lower, words)
    return [
        plain
        if word.isascii() and word.isalpha() and "Innen" not in word
        else fold(word, keep_case)
        for word, plain in zip(words, lower, strict=True)
    ]


def _plain_letters(word: str) -> str:
    plain = normalize("NFC", "".join(map(_plain_letter, word)))
    plain = _ACRONYM_SIGN.sub("״", _OPTIONAL.sub("", plain))
    return plain or word


@cache
def _plain_letter(character: str) -> str:
    """Ligatures, presentation forms, and wide or styled letters become the ordinary letters."""
    if character in _SAME_SIGN:
        return _SAME_SIGN[character]
    if INVISIBLE.match(character):
        return ""
    if _KEEPS_ITS_FORM.match(character) or not (character.isalpha() or character.isdecimal()):
        return character
    return normalize("NFKC", character).strip().replace(" ", "_")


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
