"""The words in a chunk: a stretch without spaces, such as "l'état", "#vote" or "a.org/tax"."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from connote.words.spelling import APOSTROPHES, INVISIBLE, fold

# A word as written, less what is invisible, and its start and stop in its chunk.
Word = tuple[str, int, int]

# Caseless letters that stand in for * and ? while a target is split.
WILDCARD_LETTERS = "ꟻꟼ"
# The apostrophe ʼ is a letter to Unicode, and Arabic's stretch ـ one that can start no word.
LETTER_OR_DIGIT = r"[[\p{L}\p{Nl}\p{Nd}]--[ʼـ\p{DI}]]"
MARK = r"[[\p{Mn}\p{Mc}ـ]--\p{DI}]"
_INSIDE = f"[{LETTER_OR_DIGIT}{MARK}]"
_END = f"(?!{_INSIDE})"
_APOSTROPHE = f"[{APOSTROPHES}]"

# Without a path, only endings that are seldom words: a space is often missing in "won.It was".
_HOST = rf"(?:{_INSIDE}[{_INSIDE}-]{{0,62}}+\.){{1,8}}"
_DOMAINS = "com|org|net|gov|edu|int|info|social"
_SITE = rf"{_HOST}(?:{_DOMAINS}|br|ch|cn|cz|de|dk|eu|fr|io|jp|nl|pl|ru|uk|au){_END}(?!\.\w)"
_ADDRESS = rf"""
    (?i:(?:s?ftp|file)://|www\d?\.|mailto:).*
  | {_HOST}(?<=\p{{L}}\w\.|\bt\.)(?:[a-z]{{2}}|{_DOMAINS})(?::\d+)?/.*
  | {LETTER_OR_DIGIT}[\w.+%-]{{0,63}}+@{_HOST}\p{{L}}{{2,}}
"""
# Bürger:innen, Bürger*in, Bürger/-innen, Bürger(innen), but not "check/in" or "außen/innen".
_INCLUSIVE = rf"""
    (?<=\p{{L}}{{3}}) (?:
        [:*](?:[iI]nnen|INNEN|[iI]n{_END})
      | (?<![aA]u(?:ß|ss)en) (?:/-?|\(-?)(?:[iI]nnen|INNEN)
      | (?<=\p{{Lu}}\p{{Ll}}{{1,40}}(?:er|or|ent|ant|ist|eur|är)) /-?in{_END}
    )
"""
# Hebrew's acronyms hold a quotation mark. After a prefix, as in ו"שלום", one opens a quotation.
_HEBREW = r"[\p{Hebrew}&&[\p{L}\p{M}]]"
_ACRONYM = rf"""
    (?<={_HEBREW}) (?!(?<=\b[ובהלמשכ]{{1,2}}).\p{{L}}{{3,}}+(?<!ים|ות|ית))
    (?:["״”“]|['׳’]{{2}}) (?={_HEBREW})
"""
_JOINS = rf"[_·{APOSTROPHES}](?={_INSIDE}) | (?<=\d)[.,](?=\d) | @(?=s{_END})"
_WORD = rf"{LETTER_OR_DIGIT}(?:{_INSIDE}++|{_JOINS}|{_INCLUSIVE}|{_ACRONYM})*+"
_LINK = regex.compile(r"(?i)https?://")
_TOKEN = regex.compile(
    rf"""(?P<address>{_ADDRESS})
      | (?:[@＠]\w++)?[@＠]{_SITE} | {_SITE}
      | (?:[#＃@＠]_*+(?=[\d_]*+\p{{L}}))? {_WORD}""".replace("#", r"\#"),
    regex.VERBOSE | regex.VERSION1,
)

# French, Italian and Catalan words that lose their vowel before another.
_ELISION = regex.compile(
    rf"""(?i:[cdjlmnstv]|qu|(?:jus|lors|puis|quoi|quel|pres)qu
        |gl|un|(?:a|da|de|ne|su|co|que|be)ll|quest|(?:ness|ciasc|alc|qualc)un|buon|sant|tutt|anch
        |senz|cos|com|dov|quant|mezz|grand|nient|sott|(?:v|tr)ent|(?:quar|cinqu|sess)ant)
    {_APOSTROPHE} (?=(?i:[aeiouyhà-æè-ïò-öù-üœ\d{WILDCARD_LETTERS}])|\p{{Lu}}{{2}})""",
    regex.VERBOSE,
)
# English's possessive, and the endings that Turkish puts after a name: Türkiye'nin, Avrupa'da.
_ENDING = regex.compile(
    rf"""{_APOSTROPHE} (?:
        (?<!^(?:it|he|she|that|there|here|what|who|where|when|why|how|let).) s
      | (?<=\w{{3}}.) (?:
            (?:(?<![aeıioöuü].)|[yn])(?:[ıiuü]n?|[ae]) | (?:[ıiuü]?n)?[dt][ae](?:n|ki)?
          | y?l[ae] | l[ıiuü] | [dt][ıiuü]r | l[ae]r\w*
        )
    )$""",
    regex.VERBOSE | regex.IGNORECASE,
)
_APOSTROPHE_AT = regex.compile(_APOSTROPHE)
_BETWEEN_APOSTROPHES = regex.compile(f"[^{APOSTROPHES}]+")


class WordRules(NamedTuple):
    """`stopwords` stay whole, so that a list with "c'est" removes it."""

    split_apostrophes: bool = False
    stopwords: frozenset[str] = frozenset()

    def words(self, chunk: str) -> list[Word]:
        if _LINK.match(chunk):  # in posts, most of the chunks that get here
            return []
        hidden = set() if chunk.isascii() else {sign.start() for sign in INVISIBLE.finditer(chunk)}
        if hidden:
            places = [at for at in range(len(chunk)) if at not in hidden]
            words = self.words("".join(chunk[at] for at in places))
            return [(word, places[start], places[stop - 1] + 1) for word, start, stop in words]
        # An asterisk in a word of the corpus would pass for a wildcard.
        spelled = chunk.replace("*", ":")
        return [(spelled[start:stop], start, stop) for start, stop in self._spans(chunk)]

    def _spans(self, chunk: str) -> Iterator[tuple[int, int]]:
        link = _LINK.search(chunk)  # it often follows a word with no space
        for token in _TOKEN.finditer(chunk, 0, link.start() if link else None):
            if token["address"]:
                continue
            if not _APOSTROPHE_AT.search(token[0]):
                yield token.span()
            else:
                at = token.start()
                yield from ((at + start, at + stop) for start, stop in self._parts(token[0]))

    def _parts(self, word: str) -> Iterator[tuple[int, int]]:
        """A word with apostrophes, apart from what is elided before it and its ending."""
        if self.split_apostrophes:
            yield from (part.span() for part in _BETWEEN_APOSTROPHES.finditer(word))
            return
        if self.stopwords and fold(word) in self.stopwords:
            yield 0, len(word)
            return
        start = 0
        while elision := _ELISION.match(word, start):
            yield start, elision.end() - 1
            start = elision.end()
        if ending := _ENDING.search(word, start):
            yield from [(start, ending.start()), (ending.start() + 1, len(word))]
        else:
            yield start, len(word)
