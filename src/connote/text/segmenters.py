"""Splitters other than the built-in one: the user's function and spaCy.

A function cannot be saved, and segmenters are slow. So the stored text carries marks around each
token, and passages are traced from the marks.
"""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from connote.errors import ConnoteError, import_extra
from connote.text.splitting import Shard, number_tokens, scan_text, utf8_buffer
from connote.text.word_rules import WordRules

# A token's first and past-the-end character, and its word; None if a filter removed it.
Located = tuple[int, int, str | None]
Locator = Callable[[str], list[Located]]

_OPEN, _READ_AS, _CLOSE = "\x02", "\x1a", "\x03"
_MARKS = re.compile(f"[{_OPEN}{_READ_AS}{_CLOSE}]")
_MARKED = re.compile(f"{_OPEN}([^{_READ_AS}{_CLOSE}]*)(?:{_READ_AS}([^{_CLOSE}]*))?{_CLOSE}")
HAS_WORD = re.compile(r"[^\W_]").search
_LOOK_AHEAD = 12
_ONE_AT_A_TIME = threading.Lock()


def segment_texts(texts: pa.Array, locate: Locator) -> Shard:
    documents, marked, sentence_starts, position = [], [], [], 0
    for original in texts.to_pylist():
        text = _MARKS.sub(" ", original)
        with _ONE_AT_A_TIME:  # other people's tokenisers are seldom safe to share between threads
            tokens = locate(text)
        scanned, word_starts, _ = scan_text(text, WordRules())
        token_stops = [stop for _, stop, _ in tokens]
        opening = np.searchsorted(token_stops, word_starts[scanned.sentence_starts], "right")
        sentence_starts.append(position + opening)
        position += len(tokens)
        documents.append([word for _, _, word in tokens])
        marked.append("".join(_mark(text, tokens)))
    shard = number_tokens(documents)
    shard.sentence_starts = np.concatenate(sentence_starts)
    shard.text, shard.text_bounds = utf8_buffer(pa.array(marked, pa.large_string()))
    return shard


def _mark(text: str, tokens: list[Located]) -> Iterator[str]:
    done = 0
    for start, stop, word in tokens:
        written = text[start:stop]
        reading = "" if word == written else _READ_AS + _MARKS.sub(" ", word or "")
        yield f"{text[done:start]}{_OPEN}{written}{reading}{_CLOSE}"
        done = stop
    yield text[done:]


def with_marks(data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """UTF-8 text with marks around these spans of bytes, each a token just as it is written."""
    marked = np.zeros(len(data) + 2 * len(starts), np.uint8)
    earlier = 2 * np.arange(len(starts))
    marked[starts + earlier], marked[stops + earlier + 1] = ord(_OPEN), ord(_CLOSE)
    marked[marked == 0] = data
    return marked


def unmark(marked: str) -> tuple[str, list[str], np.ndarray, np.ndarray]:
    """The text as written, its tokens, and the characters at which each starts and stops."""
    # In threes: the text between tokens, a token as written, and its word if that differs.
    pieces = _MARKED.split(marked)
    pairs = zip(pieces[1::3], pieces[2::3], strict=True)
    words = [written if word is None else word for written, word in pairs]
    del pieces[2::3]
    edges = np.cumsum([len(piece) for piece in pieces])
    return "".join(pieces), words, edges[:-1:2], edges[1::2]


def locate_with(function: Callable[[str], Iterable[str | None]], text: str) -> list[Located]:
    """Run a tokeniser that returns bare strings, and find where each lies in the text."""
    result = function(text)
    is_list = isinstance(result, Iterable) and not isinstance(result, str)
    tokens = list(result) if is_list else []
    if not is_list or not all(token is None or isinstance(token, str) for token in tokens):
        raise ConnoteError(
            f"The tokenizer must return a list of strings, but gave {repr(result)[:80]}."
        )
    return _locate_exactly(text, tokens) or _locate_roughly(text, tokens)


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()  # the one letter that lower() lengthens


def _locate_exactly(text: str, tokens: list[str | None]) -> list[Located]:
    lower, located, done = _lower(text), [], 0
    for token in tokens:
        start = lower.find(_lower(token or ""), done)
        if start < 0:
            return []
        done = start + len(token or "")
        located.append((start, done, token))
    return located


def _locate_roughly(text: str, tokens: list[str | None]) -> list[Located]:
    """For tokenisers that rewrite words (ran to run): the next word that begins alike, if near."""
    _, starts, stops = scan_text(text, WordRules())
    written = [_lower(text[start:stop]) for start, stop in zip(starts, stops, strict=True)]
    located: list[Located] = []
    following = done = 0
    for number, token in enumerate(tokens):
        near = range(following, min(following + _LOOK_AHEAD, len(written)))
        beginning = _lower(token or " ")[:4]
        place = next((i for i in near if written[i][:4] == beginning), None)
        if place is None and near and HAS_WORD(token or ""):
            # Take the very next word, unless it belongs to the next token.
            next_token = tokens[number + 1] if number + 1 < len(tokens) else None
            if written[following] != _lower(next_token or ""):
                place = following
        if place is None:
            located.append((done, done, token))
        else:
            following, done = place + 1, int(stops[place])
            located.append((int(starts[place]), done, token))
    return located


@cache
def _load_spacy(name: str) -> Any:
    spacy = import_extra("spacy", "spacy")
    try:
        return spacy.load(name, exclude=["parser", "ner", "lemmatizer"])
    except OSError as error:
        raise ConnoteError(
            f"spaCy has no pipeline {name!r} here. Install it: python -m spacy download {name}"
        ) from error


def locate_tagged(pipeline: Any, wanted: frozenset[str], text: str) -> list[Located]:
    """spaCy's words. If parts of speech are `wanted`, the others are removed."""
    nlp = _load_spacy(pipeline) if isinstance(pipeline, str) else pipeline
    located: list[Located] = []
    # spaCy's memory grows with the length of a text, so a long one goes in pieces.
    for piece in re.finditer(r"(?s).{1,50000}(?:\Z|\n|\. )|.{1,50000}\s|.{1,50000}", text):
        document = nlp(piece.group())
        if wanted and not document.has_annotation("POS") and HAS_WORD(piece.group()):
            raise ConnoteError(
                "This spaCy pipeline does not tag parts of speech. Use a trained one, such as "
                'tokenizer="spacy:en_core_web_sm".'
            )
        for token in document:
            if HAS_WORD(token.text):
                start = piece.start() + token.idx
                kept = not wanted or token.pos_ in wanted
                located.append((start, start + len(token), token.text if kept else None))
    return located
