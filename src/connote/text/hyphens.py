"""Whether a hyphen at a line's end is the printer's (immi-gration) or the writer's (post-war)."""

import re
from functools import cached_property

# Scanners read a hyphen as "¬", and Fraktur prints it as "⸗".
_HYPHENS, _SOFT_HYPHEN = "-‐¬⸗", "\u00ad"
LINE_BREAK = re.compile(
    rf"[{_HYPHENS}{_SOFT_HYPHEN}](?<=[^\W\d_].)"
    rf"(?:[ \t]*+[\r\n\f\u2028]|(?<={_SOFT_HYPHEN}) )[ \t\r\n\f]*+(?=([^\W\d_]+))"
)
_LONGEST_WORD = 40
_LETTERS = re.compile(r"[^\W\d_]*")
_WORD_OR_COMPOUND = re.compile(r"[\w\0-]+")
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
    """Judges the matches of `LINE_BREAK` in one text, by how that text writes words elsewhere."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __call__(self, line_break: re.Match[str]) -> str:
        """What replaces the break: nothing, if the word goes on."""
        first, second = self._first_half(line_break.start()), line_break[1]
        if second in _CONJUNCTIONS or first[-1].isupper() != second[0].isupper():
            return line_break[0]
        if line_break[0][0] == _SOFT_HYPHEN or self._is_one_word(first.lower(), second.lower()):
            return ""
        return line_break[0]

    def _first_half(self, hyphen: int) -> str:
        backwards = self._text[max(0, hyphen - _LONGEST_WORD) : hyphen][::-1]
        return _LETTERS.findall(backwards)[0][::-1]

    def _is_one_word(self, first: str, second: str) -> bool:
        if first + second in self._written:
            return True
        if f"{first}-{second}" in self._written or _KEEPS_ITS_HYPHEN.match(f"{first}-{second}"):
            return False
        if self._breaks_words:
            return True
        halves = [half for half in (first, second) if len(half) >= _SHORTEST_HALF]
        return self._written.isdisjoint(halves) and not self._seldom_breaks

    @cached_property
    def _written(self) -> set[str]:
        """The text's words and compounds in lower case, with a null character at each break."""
        distinct = set(LINE_BREAK.sub("\0", self._text).lower().split())
        odd = " ".join([word for word in distinct if not word.isalpha()])
        return distinct.union(_WORD_OR_COMPOUND.findall(odd))

    @cached_property
    def _breaks_words(self) -> bool:
        """Whether some broken word is also written whole."""
        return any(word.replace("\0", "") in self._written for word in self._broken)

    @cached_property
    def _seldom_breaks(self) -> bool:
        """Whether the text is wrapped, with too few broken words for a printer's work."""
        n_lines = self._text.count("\n")
        is_wrapped = len(self._text) < _LONGEST_LINE * n_lines
        return is_wrapped and n_lines > _LINES_FOR_A_BREAK * len(self._broken)

    @cached_property
    def _broken(self) -> list[str]:
        return [word for word in self._written if "\0" in word]
