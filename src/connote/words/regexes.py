"""Users' regular expressions, which may be malformed or take for ever to match."""

import math
import re
import time
from collections.abc import Sequence

import regex

from connote.errors import ConnoteError

# A sound expression takes about a microsecond for a word, and a list of thousands a hundred.
_SECONDS, _SECONDS_A_CHARACTER_AND_WORD = 1.0, 2e-7
_MAX_REPEATS = 1_000_000
_FLAGS = ("ASCII", "DOTALL", "IGNORECASE", "MULTILINE", "VERBOSE")


def compile_regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise ConnoteError(f"{_shown(text)} is not a regular expression: {error}.") from error


def search_words(pattern: re.Pattern[str], words: Sequence[str]) -> list[int]:
    """The places of the words in which the expression is found. One that backtracks is refused."""
    search = _interruptible(pattern).search
    allowed = _SECONDS + _SECONDS_A_CHARACTER_AND_WORD * (len(pattern.pattern) + 20) * len(words)
    deadline, found = time.thread_time() + allowed, []
    try:
        for place, word in enumerate(words):
            if search(word, timeout=_SECONDS):
                found.append(place)
            if place % 8 == 0 and time.thread_time() > deadline:
                raise TimeoutError
    except TimeoutError:
        raise ConnoteError(
            f"{_shown(pattern.pattern)} takes too long to match, at the word {word[:60]!r}. "
            "Write it without a repeat inside a repeat, as in (a+)+, or use a glob."
        ) from None
    return found


def _interruptible(pattern: re.Pattern[str]) -> regex.Pattern[str]:
    """The same expression for the `regex` library, whose searches, unlike `re`'s, can time out."""
    text = pattern.pattern
    # That library writes out each counted repeat, and those of groups multiply.
    counts = [max(1, int(count)) for count in re.findall(r"\{(\d{1,12})", text)]
    of_groups = [max(1, int(count)) for count in re.findall(r"\)\s*\{(\d{1,12})", text)]
    if math.prod(of_groups) * (sum(counts) - sum(of_groups) + 1) > _MAX_REPEATS:
        raise ConnoteError(
            f"{_shown(text)} repeats more often than any word could. Lower its {{n}}."
        )
    flags = sum(getattr(regex, name) for name in _FLAGS if pattern.flags & getattr(re, name))
    try:
        return regex.compile(text, flags)
    except (regex.error, RecursionError) as error:
        raise ConnoteError(f"Cannot search for {_shown(text)}: {error}.") from error


def _shown(text: str) -> str:
    return f"/{text}/" if len(text) <= 80 else f"/{text[:80]}…/"
