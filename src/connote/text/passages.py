"""Trace positions back to the text as written."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count
from connote.text.segmenters import unmark
from connote.text.splitting import scan_text
from connote.text.tokenizer import BUILT_IN
from connote.text.tokens import GAP

if TYPE_CHECKING:
    from connote.text.corpus import Corpus


def passages(corpus: "Corpus", start: Any, stop: Any, window: int) -> pd.DataFrame:
    check_count("window", window, minimum=0)
    start, stop = (np.atleast_1d(np.asarray(edge, np.int64)) for edge in (start, stop))
    documents = corpus.documents_at(start)
    inside = start.shape == stop.shape and (start >= 0) & (start <= stop) & (
        stop <= len(corpus.ids)
    )
    documents = documents.clip(0, len(corpus) - 1)
    if not np.all(inside) or ((stop > corpus.offsets[documents + 1]) & (stop > start)).any():
        raise ConnoteError("start and stop must be pairs of positions, each inside one document.")
    rows = [("", "", "")] * len(start)
    current = -1
    for row in np.argsort(documents, kind="stable").tolist():
        if start[row] == stop[row]:
            continue
        if documents[row] != current:
            current = documents[row]
            text, starts, stops = _layout(corpus, current)
        first, last = (int(edge[row] - corpus.offsets[current]) for edge in (start, stop))
        left = starts[first - window] if first > window else 0
        right = stops[last + window - 1] if last + window < len(stops) else len(text)
        a, b = starts[first], stops[last - 1]
        if window == 0:
            left, right = a, b
        rows[row] = (text[left:a].strip(), text[a:b].strip(), text[b:right].strip())
    return pd.DataFrame(rows, columns=["before", "match", "after"], dtype=str)


def _layout(corpus: "Corpus", document: int) -> tuple[str, np.ndarray, np.ndarray]:
    """A document's text, and the characters at which each of its positions starts and stops."""
    ids = corpus.ids[corpus.offsets[document] : corpus.offsets[document + 1]]
    if corpus.texts is None:
        pieces = ["" if word == GAP else corpus.words[word] + " " for word in ids.tolist()]
        lengths = np.array([len(piece) for piece in pieces])
        return "".join(pieces), np.cumsum(lengths) - lengths, np.cumsum(lengths)
    text = corpus.texts[document]
    if corpus.tokenizer.tokenizer == BUILT_IN:
        shard, starts, stops = scan_text(text, corpus.tokenizer.split_apostrophes)
        spellings, written = shard.spellings, shard.ids
    else:
        text, spellings, starts, stops = unmark(text)
        written = np.arange(len(spellings))
    if len(written) == len(ids):
        return text, starts, stops
    words = corpus.tokenizer.words(spellings)
    kept = [None if word == GAP else corpus.words[word] for word in ids.tolist()]
    first, last = _align([words[i] for i in written.tolist()], kept)
    return text, starts[first], stops[last]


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
            rest = word and word[len(written[at] or "") + 1 :]
            while rest:
                at += 1
                if _begins(rest, written[at]):
                    rest = rest[len(written[at] or "") + 1 :]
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
