"""The text that a model reads for each use: its sentence as written, or a window of a long one."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from connote.model.embedder import Windows
from connote.text.corpus import Corpus
from connote.text.markup import Cleaned
from connote.text.passages import _TracedText
from connote.text.scanner import STOPS, UNSPACED_STOPS

_SENTENCE_END = re.compile(rf"""[.{STOPS}{UNSPACED_STOPS}]+["'”“’»«)\]」』）]*|\n\s*\n""")
_SPACES = re.compile(r"\s+")
_MOST_CHARACTERS_BETWEEN_WORDS = 300


class Passage(NamedTuple):
    """A text, and its uses: their numbers, and the characters at which each starts and stops."""

    text: str
    rows: np.ndarray
    starts: np.ndarray
    stops: np.ndarray


def reach(corpus: Corpus, start: np.ndarray, stop: np.ndarray, window: int) -> Windows:
    """Each use's sentence or, if that is longer than a whole window, the window's part of it."""
    sentences = corpus.boundaries(sentences=True)
    whole = Windows.around(start, stop, sentences, len(corpus.ids))
    near = Windows.around(start, stop, sentences, window)
    fits = whole.high - whole.low <= 2 * window + 1
    low, high = np.where(fits, whole.low, near.low), np.where(fits, whole.high, near.high)
    return Windows(low, start, stop, high)


def passages(corpus: Corpus, windows: Windows) -> Iterator[Passage]:
    """Each distinct stretch `[low, high)` once, in the corpus's order, with all of its uses."""
    order = np.lexsort((windows.high, windows.low))
    low, high = windows.low[order], windows.high[order]
    firsts = np.flatnonzero((np.diff(low, prepend=-1) != 0) | (np.diff(high, prepend=-1) != 0))
    sentences = corpus.boundaries(sentences=True)
    opens, closes = (sentences[sentences.searchsorted(at)] == at for at in (low, high))
    documents, traced_document = corpus.documents_at(low), None
    for first, following in pairwise([*firsts, len(order)]):
        if documents[first] != traced_document:
            traced_document = documents[first]
            traced, offset = corpus._tracer._trace(traced_document), corpus.offsets[traced_document]
        begin, end = traced.starts[low[first] - offset], traced.stops[high[first] - offset - 1]
        if opens[first]:
            cut = _between_sentences(traced, low[first] - offset)
            begin = max(cut, begin - _MOST_CHARACTERS_BETWEEN_WORDS)
        if closes[first]:
            cut = _between_sentences(traced, high[first] - offset)
            end = min(cut, end + _MOST_CHARACTERS_BETWEEN_WORDS)
        rows = order[first:following]
        starts = traced.starts[windows.start[rows] - offset] - begin
        stops = traced.stops[windows.stop[rows] - offset - 1] - begin
        yield _tidied(Passage(traced.text[begin:end], rows, starts, stops))


def _between_sentences(traced: _TracedText, word: int) -> int:
    """The character at which the sentence that opens with this word parts from the one before.

    Punctuation lies between their words, and so do words that the corpus removed.
    """
    if word in (0, len(traced.starts)):
        return len(traced.text) if word else 0
    after, before = traced.stops[word - 1], traced.starts[word]
    found = _SENTENCE_END.search(traced.text, after, before)
    return found.end() if found else min(after, before)


def _tidied(passage: Passage) -> Passage:
    """Markup, line breaks, extra spaces and decomposed accents would change a model's pieces."""
    text, rows, starts, stops = passage
    if _tidy(text) != text:
        edges = np.unique([0, *starts, *stops, len(text)])
        parts = [_tidy(text[begin:end]) for begin, end in pairwise(edges)]
        moved = np.cumsum([0, *map(len, parts)])
        text = "".join(parts)
        starts, stops = moved[edges.searchsorted(starts)], moved[edges.searchsorted(stops)]
    indent = len(text) - len(text.lstrip())
    return Passage(text.strip(), rows, np.maximum(starts - indent, 0), stops - indent)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", _SPACES.sub(" ", Cleaned(text).text).replace("\u00ad", ""))
