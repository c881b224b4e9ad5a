"""Whether a hyphen at a line's end is the printer's (immi-gration) or the writer's (post-war)."""

import re
import string
from functools import cached_property

_SOFT_HYPHEN = "\u00ad"
# Scanners read a hyphen as "¬", and Fraktur prints it as "⸗".
RARE_HYPHENS = "‐¬⸗" + _SOFT_HYPHEN
_AT_LINE_END = (
    rf"(?<=[^\W\d_].)(?:[ \t]*+[\r\n\f\u2028]|(?<={_SOFT_HYPHEN}) )[ \t\r\n\f]*+(?=([^\W\d_]+))"
)
# Two searches, since one that starts with a single character is several times as quick.
LINE_BREAK = re.compile("-" + _AT_LINE_END)
RARE_LINE_BREAK = re.compile(f"[{RARE_HYPHENS}]{_AT_LINE_END}")
_LONGEST_WORD, _NEARBY = 40, 50_000
_NO_LETTER = re.compile(r"[\W\d_]")
_PUNCTUATION = string.punctuation.replace("-", "").encode()
_WITHOUT_PUNCTUATION = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
# "Ein- und Ausfuhr", "pre- and post-war"
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "sowie"})
_KEEPS_ITS_HYPHEN = re.compile(
    r"self-(?!ish|less)|well-(?!ness)|non-(?!e|sens)|anti-(?!bio|bod|cip|dot|path|qu|thes)"
)
# Shorter halves, such as the "in" of in-crease, are words by chance.
_SHORTEST_HALF = 4
# Printers hyphenate about one line in ten. Word processors break only at hyphens already there.
_LINES_FOR_A_BREAK, _LONGEST_LINE = 40, 120


class LineBreaks:
    """Judges the matches of a `pattern` in one text, by how that text writes words elsewhere."""

    def __init__(self, pattern: re.Pattern[str], text: str) -> None:
        self._pattern, self._text = pattern, text

    def __call__(self, line_break: re.Match[str]) -> str:
        """What replaces the break: nothing, if the word goes on."""
        first, second = self._first_half(line_break.start()), line_break[1]
        if second in _CONJUNCTIONS or first[-1].isupper() != second[0].isupper():
            return line_break[0]
        if line_break[0][0] == _SOFT_HYPHEN or self._joins(line_break.start(), first, second):
            return ""
        return line_break[0]

    def _first_half(self, hyphen: int) -> str:
        backwards = self._text[max(0, hyphen - _LONGEST_WORD) : hyphen][::-1]
        return _NO_LETTER.split(backwards, 1)[0][::-1]

    def _joins(self, at: int, first: str, second: str) -> bool:
        first, second = first.lower(), second.lower()
        if self._seldom_breaks:
            whole = (first + second)[1:]  # whether capitalised or not
            return self._text.find(whole, max(0, at - _NEARBY), at + _NEARBY) >= 0
        compound = f"{first}-{second}"
        if self._uses(first + second):
            return True
        if self._uses(compound) or _KEEPS_ITS_HYPHEN.match(compound):
            return False
        halves = [half for half in (first, second) if len(half) >= _SHORTEST_HALF]
        return self._breaks_words or not any(map(self._uses, halves))

    def _uses(self, word: str) -> bool:
        return word.encode() in self._words

    @cached_property
    def _words(self) -> set[bytes]:
        """The text's words and compounds in lower case, with a null byte at each break."""
        text = RARE_LINE_BREAK.sub("\0", LINE_BREAK.sub("\0", self._text)).lower()
        return set(text.encode(errors="replace").translate(_WITHOUT_PUNCTUATION).split())

    @cached_property
    def _broken(self) -> list[str]:
        """What each broken word would be if joined."""
        breaks = self._pattern.finditer(self._text)
        return [(self._first_half(found.start()) + found[1]).lower() for found in breaks]

    @cached_property
    def _breaks_words(self) -> bool:
        return any(map(self._uses, self._broken))

    @cached_property
    def _seldom_breaks(self) -> bool:
        """Whether the text is wrapped, with too few broken words for a printer's work."""
        n_lines = self._text.count("\n")
        is_wrapped = len(self._text) < _LONGEST_LINE * n_lines
        return is_wrapped and n_lines > _LINES_FOR_A_BREAK * len(self._broken)
