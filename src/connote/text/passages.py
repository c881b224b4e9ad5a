"""Trace positions back to the text as written."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count
from connote.text.segmenters import unmark
from connote.text.storage import Texts
from connote.text.tokenizer import BUILT_IN, Tokenizer
from connote.text.tokens import GAP, Tokens, documents_at


class _TracedText(NamedTuple):
    """A document's text, and the characters at which each of its positions starts and stops."""

    text: str
    starts: np.ndarray
    stops: np.ndarray

    def around(self, first: int, stop: int, window: int) -> tuple[str, str, str]:
        """The text before, at and after the document's positions `first:stop`, spaces and all."""
        text, begin, end = self.text, self.starts[first], self.stops[stop - 1]
        if window == 0:
            return "", text[begin:end], ""
        left = self.starts[first - window] if first > window else 0
        right = self.stops[stop + window - 1] if stop + window < len(self.stops) else len(text)
        return text[left:begin], text[begin:end], text[end:right]


@dataclass(frozen=True)
class Tracer:
    """Finds tokens in the `texts` that they came from. Without texts, it spells the tokens out."""

    tokens: Tokens
    words: Sequence[str]
    texts: Texts | None
    tokenizer: Tokenizer

    def passages(self, start: Any, stop: Any, window: int) -> pd.DataFrame:
        stripped = [[piece.strip() for piece in each] for each in self.pieces(start, stop, window)]
        return pd.DataFrame(stripped, columns=["before", "match", "after"], dtype=str)

    def pieces(self, start: Any, stop: Any, window: int) -> list[tuple[str, str, str]]:
        """For each span, three pieces that make up one stretch of the text."""
        check_count("window", window, minimum=0)
        start = np.atleast_1d(np.asarray(start, np.int64))
        stop = np.atleast_1d(np.asarray(stop, np.int64))
        if not self._are_spans(start, stop):
            raise ConnoteError(
                "start and stop must be pairs of positions, each inside one document."
            )
        offsets = self.tokens.offsets
        documents = documents_at(offsets, start)
        by_document = np.argsort(documents, kind="stable")
        filled = by_document[(stop > start)[by_document]].tolist()
        passages = [("", "", "")] * len(start)
        for document, rows in groupby(filled, key=lambda row: documents[row]):
            traced, offset = self._trace(document), offsets[document]
            for row in rows:
                passages[row] = traced.around(start[row] - offset, stop[row] - offset, window)
        return passages

    def _are_spans(self, start: np.ndarray, stop: np.ndarray) -> bool:
        ids, offsets, _ = self.tokens
        if start.shape != stop.shape or np.any((start < 0) | (start > stop) | (stop > len(ids))):
            return False
        in_one_document = documents_at(offsets, start) == documents_at(offsets, stop - 1)
        return bool(np.all(in_one_document | (start == stop)))

    def _trace(self, document: int) -> _TracedText:
        offsets = self.tokens.offsets
        ids = self.tokens.ids[offsets[document] : offsets[document + 1]]
        if self.texts is None:
            pieces = ["" if word is None else word + " " for word in self._spelled(ids)]
            lengths = np.array([len(piece) for piece in pieces])
            stops = np.cumsum(lengths)
            return _TracedText("".join(pieces), stops - lengths, stops)
        text = self.texts[document]
        if self.tokenizer.tokenizer == BUILT_IN:
            spellings, starts, stops = self.tokenizer.locate_words(text)
        else:
            text, spellings, starts, stops = unmark(text)
        if len(spellings) == len(ids):
            return _TracedText(text, starts, stops)
        distinct = list(set(spellings))
        word_of = dict(zip(distinct, self.tokenizer.words(distinct), strict=True))
        first, last = _align([word_of[spelling] for spelling in spellings], self._spelled(ids))
        return _TracedText(text, starts[first], stops[last])

    def _spelled(self, ids: np.ndarray) -> list[str | None]:
        words = self.words
        return [None if word == GAP else words[word] for word in ids.tolist()]


def _align(written: list[str | None], kept: list[str | None]) -> tuple[list[int], list[int]]:
    """The first and last written token behind each kept one, which may be a joined phrase.

    A word is removed everywhere or nowhere, so the earliest match is the right one.
    """
    first, last, at = [], [], 0
    try:
        for word in kept:
            while word is not None and not _begins(word, written[at]):
                at += 1
            first.append(at)
            rest = "" if word == written[at] else _after(word, written[at])
            while rest:
                at += 1
                if _begins(rest, written[at]):
                    rest = _after(rest, written[at])
            last.append(at)
            at += 1
    except IndexError:
        raise ConnoteError(
            "The stored text no longer gives this corpus's words, perhaps because the stemmer "
            "has changed since it was saved. Read the corpus again from its source."
        ) from None
    return first, last


def _begins(phrase: str, word: str | None) -> bool:
    return phrase == word or (word is not None and "_" in phrase and phrase.startswith(word + "_"))


def _after(phrase: str | None, word: str | None) -> str:
    """What is left of a joined phrase after its first word. Nothing is left of a gap."""
    if phrase is None or word is None:
        return ""
    return phrase[len(word) + 1 :]
