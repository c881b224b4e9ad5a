"""Undo what the web and the printer did to a text: entities, tags and words broken at line ends."""

import html
import re
from collections.abc import Callable
from functools import partial
from html.entities import html5
from typing import NamedTuple

import numpy as np

from connote.runtime.jit import kernel, read_only
from connote.text.hyphens import LINE_BREAK, RARE_HYPHENS, RARE_LINE_BREAK, LineBreaks

Replacer = Callable[[re.Match[str]], str]

# Scraped text is often escaped twice, as in "&amp;#39;". "R&D" and "law&order" are no entities.
_ENTITY = re.compile(
    r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z]\w{1,31};|(?:amp|nbsp|quot|[lg]t)\b)"
)

# No part reads past the next opening of its kind, so unclosed tags cannot make the search slow.
_TAG = re.compile(
    r"""<(?<!<<)(?:
        !--(?:(?!<!--).)*?-->
      | (?P<code>script|style)\b[^<>]*+>(?:(?!<(?P=code)\b).)*?</(?P=code)\s*>
      | !\[CDATA\[ | (?:!doctype|\?xml)[^<>]*+>
      | (?P<closes>/)? (?P<name>[a-z][a-z0-9:_-]*+)
        (?P<attributes>
            (?:\s++(?:async|checked|controls|defer|disabled|hidden|nowrap|open|selected)\b)*+
            (?:\s++[a-z][\w:.-]*+\s*+=(?:"[^"<]*+"|[^<>])*+)? \s*+/?
        )>
    )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII,
)
_CLOSING_TAG = re.compile(r"</([\w:-]+)")
_INSIDE_WORDS = frozenset("b big em font i ins mark s small span strong u wbr".split())  # noqa: SIM905
_END_SENTENCES = frozenset(
    """article blockquote body dd div dl dt footer h1 h2 h3 h4 h5 h6 head header hr html li ol p
    section table td th title tr ul""".split()  # noqa: SIM905
)
_ELEMENTS = _INSIDE_WORDS | _END_SENTENCES | {"a", "br", "center", "img", "pre", "sub", "sup"}
_PARAGRAPH_END = "\u2029"

_AMPERSAND, _LESS_THAN, _SPACE, _HYPHEN = b"&< -"


class _Step(NamedTuple):
    """A search that starts at one of the `signs`, and what replaces its matches in one text."""

    signs: str
    pattern: re.Pattern[str]
    replacer_for: Callable[[str], Replacer]


def _decoded(entity: re.Match[str]) -> str:
    name = entity[1]
    if name[0] == "#" or name in html5:
        return html.unescape("&" + name)
    return entity[0].replace("amp;", "")


def _tag_replacer(text: str) -> Replacer:
    return partial(_without_tag, {name.lower() for name in _CLOSING_TAG.findall(text)})


def _without_tag(closed: set[str], tag: re.Match[str]) -> str:
    if tag["name"] is None:
        return " "
    name = tag["name"].lower()
    if name not in _ELEMENTS and name not in closed and not tag["attributes"].strip():
        return tag[0]  # a word in angle brackets
    if name in _INSIDE_WORDS:
        return ""
    return _PARAGRAPH_END if name in _END_SENTENCES else "\n"


# An entity can spell a tag or a soft hyphen, and a tag can break a line, so the order matters.
_STEPS = (
    _Step("&", _ENTITY, lambda text: _decoded),
    _Step("<", _TAG, _tag_replacer),
    _Step(RARE_HYPHENS, RARE_LINE_BREAK, partial(LineBreaks, RARE_LINE_BREAK)),
    _Step("-", LINE_BREAK, partial(LineBreaks, LINE_BREAK)),
)


def clean_texts(data: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The UTF-8 texts `data[bounds[d]:bounds[d + 1]]` without markup, and their new bounds."""
    suspect = np.zeros(len(bounds) - 1, np.bool_)
    _mark_suspects(read_only(data), read_only(bounds), suspect)
    if not suspect.any():
        return data, bounds
    pieces: list[bytes | memoryview] = []
    buffer, lengths, done = data.data, np.diff(bounds), 0
    for document in np.flatnonzero(suspect).tolist():
        start, stop = bounds[document : document + 2].tolist()
        text = str(buffer[start:stop], "utf-8")
        for signs, pattern, replacer_for in _STEPS:
            if any(map(text.__contains__, signs)):
                text = pattern.sub(replacer_for(text), text)
        pieces += [buffer[done:start], text.encode()]
        lengths[document], done = len(pieces[-1]), stop
    cleaned = np.frombuffer(b"".join([*pieces, buffer[done:]]), np.uint8)
    return cleaned, np.append(0, np.cumsum(lengths))


class Cleaned:
    """One `text` without its markup, and the way back to the text as written."""

    def __init__(self, written: str) -> None:
        self.text = written
        self._edits: list[np.ndarray] = []
        for signs, pattern, replacer_for in _STEPS:
            if any(map(self.text.__contains__, signs)):
                self._apply(pattern, replacer_for(self.text))

    def _apply(self, pattern: re.Pattern[str], replace: Replacer) -> None:
        edits = [(-1, -1, 0)]  # a replacement's start and stop, and the characters lost up to it

        def record(match: re.Match[str]) -> str:
            new, lost = replace(match), edits[-1][2]
            start = match.start() - lost
            edits.append((start, start + len(new), lost + len(match[0]) - len(new)))
            return new

        self.text = pattern.sub(record, self.text)
        if len(edits) > 1:
            self._edits.append(np.array(edits).T)

    def as_written(self, starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where these spans of `text` lie in the text as written."""
        for edit_starts, edit_stops, lost in reversed(self._edits):
            starts = starts + lost[np.searchsorted(edit_stops, starts, "right") - 1]
            stops = stops + lost[np.searchsorted(edit_starts, stops, "left") - 1]
        return starts, stops


@kernel(_nrt=False)
def _mark_suspects(data: np.ndarray, bounds: np.ndarray, suspect: np.ndarray) -> None:
    """Mark at least the texts that a step would change. Searching the others would be slow."""
    for document in range(len(suspect)):
        text = data[bounds[document] : bounds[document + 1]]
        found = False
        for at in range(1, len(text) - 1):
            before, here, after = text[at - 1], text[at], text[at + 1]
            opens = ((before == _AMPERSAND) | (before == _LESS_THAN)) & (here != _SPACE)
            # These are the last two bytes of each hyphen beyond ASCII.
            rare = (before == 0xC2) & ((here == 0xAC) | (here == 0xAD))
            rare |= (before == 0x80) & (here == 0x90) | (before == 0xB8) & (here == 0x97)
            # A line may end in spaces, but "Ein- und" is no break. 0xE2 starts a line separator.
            ends_line = (here < _SPACE) | (here == 0xE2)
            ends_line |= (here == _SPACE) & ((after <= _SPACE) | (after == 0xE2))
            breaks = (before == _HYPHEN) & ends_line
            found |= opens | rare | breaks
        suspect[document] = found
