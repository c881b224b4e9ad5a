"""The left side of a formula. formulaic would misread it: `covid-19` is not a subtraction."""

import re

from connote.errors import ConnoteError
from connote.text.patterns import Pattern, Verbatim
from connote.words.regexes import compile_regex

_QUOTED = r""" "[^"]*" | '[^']*'(?!\w) | “[^”]*” | ‘[^’]*’(?!\w) | `[^`]*` """
_REGEX = r""" / (?: \\. | [^/\\] )+ / """
# Hebrew's acronyms hold a quotation mark.
_BARE = r""" [^\s,+~"“`/\[\]()] (?: [^,+~"“`\[\]()] | (?<=[א-ת])"(?=[א-ת]) )* """
_ITEM = re.compile(rf"\s* (?: ({_QUOTED}) | ({_REGEX}) | ({_BARE}) ) \s*", re.VERBOSE)
_OPENING = re.compile(r"\s*(?:c?\(|\[)?")
_CLOSING = re.compile(r"\s*[)\]]?\s*")
_EXAMPLES = """immigration, immigr*, "border security", [tax, taxes], /^tax(es)?$/ or ."""


def split_formula(formula: str) -> tuple[Pattern, str]:
    """The target pattern, and the right side as text."""
    if not isinstance(formula, str) or "~" not in formula:
        raise ConnoteError(
            f"The formula {formula!r} has no '~'. Write it as in 'immigration ~ party'."
        )
    pattern, end = _read_targets(formula)
    if formula[end : end + 1] != "~":
        raise _unreadable(formula)
    return pattern, formula[end + 1 :].strip()


def parse_target(text: str) -> Pattern:
    """A target typed as the left side of a formula would be."""
    pattern, end = _read_targets(text)
    if end < len(text):
        raise _unreadable(text)
    return pattern


def describe(pattern: Pattern) -> str:
    """A pattern as it would be typed in a formula."""
    if isinstance(pattern, re.Pattern | Verbatim):
        return f"/{pattern.pattern}/"
    if isinstance(pattern, str):
        return f'"{pattern}"' if " " in pattern else pattern
    return "[" + ", ".join(map(describe, pattern)) + "]"


def _read_targets(text: str) -> tuple[Pattern, int]:
    items: list[str | re.Pattern[str]] = []
    position = _skip(_OPENING, text, 0)
    while item := _ITEM.match(text, position):
        quoted, regex, bare = item.groups()
        if regex:
            items.append(compile_regex(regex[1:-1]))
        else:
            items.append(quoted[1:-1] if quoted else bare.strip())
        position = item.end()
        if not text.startswith((",", "+"), position):
            break
        position += 1
    if not items:
        raise _unreadable(text)
    return items[0] if len(items) == 1 else items, _skip(_CLOSING, text, position)


def _skip(optional: re.Pattern[str], text: str, position: int) -> int:
    found = optional.match(text, position)
    return found.end() if found else position


def _unreadable(text: str) -> ConnoteError:
    return ConnoteError(f"Cannot read the target in {text!r}. A target looks like {_EXAMPLES}")
