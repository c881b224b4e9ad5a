"""Compiled loops over UTF-8 bytes that find chunks.

A chunk runs from a letter to the last one before a space. Most are one word; `word_rules` splits
the others, once for each spelling.
"""

import numpy as np
import regex

from connote.runtime.jit import kernel, read_only
from connote.text.word_rules import LETTER_OR_DIGIT, MARK
from connote.words.spelling import APOSTROPHES

STOPS = "!?…؟۔।॥።፧։။។⁇⁈⁉‼"
UNSPACED_STOPS = "。！？｡．\u2029"

# Kinds of character. Those up to TAG start a chunk, and those up to STOP can lie inside one.
UNSEEN, LOWER, UPPER, CASELESS, TAG, ACCENT, HYPHEN, SIGN, COMMA, PERIOD, STOP = range(11)
UNSPACED_STOP, SPACE, OTHER = range(11, 14)
# What lies between a chunk and the one before it.
SAME_SENTENCE, AFTER_PERIOD, NEW_SENTENCE = range(3)

_PATTERNS = {
    LOWER: r"\p{Ll}",
    UPPER: r"[\p{Lu}\p{Lt}]",
    CASELESS: LETTER_OR_DIGIT,
    TAG: "[#＃@＠]",
    ACCENT: MARK,
    HYPHEN: "-",
    COMMA: ",",
    PERIOD: r"\.",
    STOP: f"[{STOPS}]",
    UNSPACED_STOP: f"[{UNSPACED_STOPS}]",
    SPACE: r"[\s\x1c-\x1f]",
    SIGN: rf"[[[!-~]--[<>]]{APOSTROPHES}·״”“\p{{DI}}]",
}
_KIND = regex.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()), regex.VERSION1)


def _kind(character: str) -> int:
    match = _KIND.match(character)
    return list(_PATTERNS)[match.lastindex - 1] if match else OTHER


# Filled as characters are met, since classifying all of Unicode would slow every start.
_KINDS = np.zeros(0x110000, np.uint8)
_KINDS[:128] = [_kind(chr(code)) for code in range(128)]


def find_chunks(
    data: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Split the texts `data[bounds[d]:bounds[d + 1]]`, which must be valid UTF-8.

    Returns each chunk's first and past-the-end byte and what precedes it, and each text's offset
    among the chunks.
    """
    data, bounds = read_only(data), read_only(bounds)
    room = len(data) // 2 + len(bounds)
    starts, stops = np.empty(room, np.int64), np.empty(room, np.int64)
    breaks, offsets = np.empty(room, np.uint8), np.zeros(len(bounds), np.int64)
    if data.max(initial=0) >= 0x80:
        unseen = np.zeros(len(_KINDS), np.bool_)
        if _mark_unseen(data, _KINDS, unseen):
            for code in np.flatnonzero(unseen).tolist():
                _KINDS[code] = _kind(chr(code))
    n = _find_chunks(data, bounds, _KINDS, starts, stops, breaks, offsets)
    return starts[:n], stops[:n], breaks[:n], offsets


def odd_chunks(data: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Which of the chunks `data[bounds[i]:bounds[i + 1]]` are not plainly one word."""
    odd = np.zeros(len(bounds) - 1, np.bool_)
    _mark_odd(read_only(data), read_only(bounds), _KINDS, odd)
    return np.flatnonzero(odd)


def chunks_to_words(
    ids: np.ndarray, breaks: np.ndarray, offsets: np.ndarray, firsts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ids, breaks and offsets once chunk i is the words `firsts[i]` up to `firsts[i + 1]`."""
    n_words = np.diff(firsts).astype(np.int32).take(ids).sum()
    words = np.empty(n_words, np.int32), np.empty(n_words, np.uint8), np.zeros_like(offsets)
    _chunks_to_words(ids, breaks, offsets, firsts, *words)
    return words


@kernel(inline="always")
def _decode(data: np.ndarray, at: int) -> tuple[int, int]:
    """The character that starts at a byte, and where the next one starts."""
    code = int(data[np.uint64(at)])
    if code < 0x80:
        return code, at + 1
    width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0x7F >> width
    for following in range(at + 1, min(at + width, len(data))):
        code = code << 6 | data[following] & 0x3F
    return min(code, 0x10FFFF), at + width


@kernel(_nrt=False)
def _mark_unseen(data: np.ndarray, kinds: np.ndarray, unseen: np.ndarray) -> bool:
    found = False
    for at in range(len(data)):
        if data[at] >= 0xC0:
            code, _ = _decode(data, at)
            if kinds[code] == UNSEEN:
                unseen[code] = found = True
    return found


@kernel(inline="always")
def _chunk_end(
    data: np.ndarray, at: int, end: int, kinds: np.ndarray, last_kind: int
) -> tuple[int, int]:
    """Where a chunk that has reached `at` ends, and the highest kind of character inside it.

    Kinds past `last_kind` end it, and signs count only between its letters.
    """
    stop, inside, passed = at, UNSEEN, UNSEEN
    while at < end:
        code, at = _decode(data, at)
        kind = kinds[np.uint64(code)]
        if kind <= ACCENT:
            stop, inside = at, passed
        elif kind > last_kind:
            break
        else:
            passed = max(passed, kind)
    return stop, inside


@kernel(_nrt=False)
def _find_chunks(
    data: np.ndarray,
    bounds: np.ndarray,
    kinds: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    breaks: np.ndarray,
    offsets: np.ndarray,
) -> int:
    n = compound_end = 0
    for document in range(len(bounds) - 1):
        at, end = bounds[document], bounds[document + 1]
        pending, before, has_capitals = SAME_SENTENCE, SAME_SENTENCE, False
        while at < end:
            code, after = _decode(data, at)
            kind = kinds[np.uint64(code)]
            if kind <= TAG:
                stop, inside = at, HYPHEN
                if at >= compound_end:
                    stop, inside = _chunk_end(data, after, end, kinds, STOP)
                if inside == HYPHEN:  # compounds are so many that they are split here
                    compound_end = max(compound_end, stop)
                    stop, _ = _chunk_end(data, after, end, kinds, ACCENT)
                after = stop
                # In text that uses capitals, no sentence starts with a small letter.
                breaks[n] = SAME_SENTENCE if has_capitals and kind == LOWER else before
                starts[n], stops[n] = at, after
                n += 1
                has_capitals |= kind == UPPER
                pending = before = SAME_SENTENCE
            elif kind == SPACE:  # a stop ends a sentence only if a space follows: not in a.org
                before = max(before, pending)
            elif kind == PERIOD:
                pending = max(pending, AFTER_PERIOD)
            elif kind == STOP:
                pending = NEW_SENTENCE
            elif kind == UNSPACED_STOP:
                before = NEW_SENTENCE
            elif kind == COMMA:
                pending = SAME_SENTENCE
            at = after
        offsets[document + 1] = n
    return n


@kernel(_nrt=False)
def _chunks_to_words(
    ids: np.ndarray,
    breaks: np.ndarray,
    offsets: np.ndarray,
    firsts: np.ndarray,
    word_ids: np.ndarray,
    word_breaks: np.ndarray,
    word_offsets: np.ndarray,
) -> None:
    n = 0
    for document in range(len(offsets) - 1):
        before = SAME_SENTENCE  # a chunk without words hands its break on
        for at in range(offsets[document], offsets[document + 1]):
            before = max(before, breaks[at])
            for word in range(firsts[ids[at]], firsts[ids[at] + 1]):
                word_ids[n], word_breaks[n], before = word, before, SAME_SENTENCE
                n += 1
        word_offsets[document + 1] = n


@kernel(_nrt=False)
def _mark_odd(spellings: np.ndarray, ends: np.ndarray, kinds: np.ndarray, odd: np.ndarray) -> None:
    """Mark the chunks that are more than letters and accents, after at most a # or @."""
    for chunk in range(len(odd)):
        code, at = _decode(spellings, ends[chunk])
        if kinds[code] == TAG:
            if at < ends[chunk + 1]:
                code, at = _decode(spellings, at)
            odd[chunk] = kinds[code] > UPPER
        while at < ends[chunk + 1] and not odd[chunk]:
            code, at = _decode(spellings, at)
            odd[chunk] = kinds[code] == TAG or kinds[code] > ACCENT
