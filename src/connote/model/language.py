"""The documents that stand for the language at large, beside a target's uses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.model.clusters import Clustering, cluster_rows, level_codes
from connote.model.embedder import Embedder, Origin
from connote.model.timing import crossing_like
from connote.model.use_table import UseTable
from connote.stats.units import is_constant_within
from connote.text.corpus import Corpus
from connote.text.metadata import time_column
from connote.text.tokens import positions_of

_OF_USES_ALONE = ("match", "position")
# A corpus was collected for a word if this much more of its documents hold the word than chance
# would put it in, and its windows cover this much of the text; or if they overlap throughout.
_SEARCHED_EXCESS = 0.05
_SEARCHED_COVER = 0.15
_WHOLE_COVER = 1.6
# Unless they cover this much, that must be so of no more words than a search phrase has.
_PLAIN_COVER = 0.4
_MAX_SEARCH_WORDS = 3
_SAMPLED_DOCUMENTS = 500
SEARCHED = (
    "the corpus seems to have been collected by searching for this word, so its text is the word's "
    "own context. Give other text by the same groups as background= (--background in the command)"
)


class NoBackgroundError(ConnoteError):
    """A word's own difference cannot be had; `reason` says why."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"There is no own difference: {reason}.")
        self.reason = reason


@dataclass(frozen=True)
class Language:
    """Some of a corpus's documents, with the columns that an analysis of the uses needs.

    Attributes:
        meta: Those columns, indexed by the documents' numbers. It lacks any that describe single
            uses, such as `match`.
        holds_uses: Whether these documents are the ones that the uses came from.
    """

    embedder: Embedder
    meta: pd.DataFrame
    holds_uses: bool

    @classmethod
    def of(cls, uses: UseTable, columns: Sequence[str], clustering: Clustering) -> "Language":
        origin = _checked_origin(uses)
        embedder = origin.background or origin.embedder
        documents = embedder.corpus.meta
        found = {
            name: _for_documents(uses, origin, name, documents, clustering)
            for name in dict.fromkeys([*columns, *clustering.columns])
        }
        kept = {name: column for name, column in found.items() if column is not None}
        meta = pd.DataFrame(kept, documents.index)
        if origin.left_out is not None and origin.background is None:
            meta = meta[_like_subset(documents, origin.documents, origin.left_out)]
        return cls(embedder, meta, origin.background is None)

    def where(self, kept: np.ndarray) -> "Language":
        if not kept.any():
            raise NoBackgroundError("no document of the background is in the same groups")
        return self if kept.all() else replace(self, meta=self.meta[kept])

    @property
    def n_tokens(self) -> int:
        return int(np.diff(self.embedder.corpus.offsets)[self.meta.index].sum())

    def leak(self, n_uses: int) -> float:
        """The share of this text that so many uses have in their windows, if it holds them."""
        return window_share(n_uses / max(self.n_tokens, 1), self.embedder.options.window)

    def clustering_like(self, clustering: Clustering) -> Clustering:
        """By the uses' columns; or, lacking those, by document."""
        meta, crossing = self.meta, clustering.crossing
        if clustering.column not in meta:
            own = Clustering(None, np.arange(len(meta)), meta.index)
        else:
            own = cluster_rows(clustering.column, meta)
        if crossing is None or crossing.column not in meta:
            return own
        return replace(own, crossing=crossing_like(crossing, meta))

    def over_corpus(self, codes: np.ndarray) -> np.ndarray:
        """These documents' codes among all the corpus's, with -1 for the others."""
        every = np.full(len(self.embedder.corpus), -1)
        every[self.meta.index] = codes
        return every


def window_share(rate: float, window: int) -> float:
    """How much of a text the windows of a word with this rate of use add up to."""
    return rate * (2 * window + 1)


def could_be_searched(corpus: Corpus, n_uses: int, window: int) -> bool:
    return window_share(n_uses / len(corpus.ids), window) > _SEARCHED_COVER


def is_searched_for(corpus: Corpus, words: np.ndarray, window: int) -> bool:
    """Whether the corpus was collected for the words with these ids."""
    if not could_be_searched(corpus, n_uses := corpus.counts[words].sum(), window):
        return False
    rate = n_uses / len(corpus.ids)
    is_everywhere = 1 - _held_by_chance(rate, np.diff(corpus.offsets)) <= _SEARCHED_EXCESS
    if is_everywhere and window_share(rate, window) <= _WHOLE_COVER:
        return False  # as `is_searched` would find, after a pass over the corpus
    positions = positions_of(
        corpus.ids, np.isin(np.arange(len(corpus.words)), words), corpus.counts
    )
    return is_searched(corpus, corpus.documents_at(positions), window)


def is_searched(corpus: Corpus, documents: np.ndarray, window: int) -> bool:
    """Whether the corpus was collected for a word whose uses are in these documents."""
    if not could_be_searched(corpus, len(documents), window):
        return False
    lengths, uses = np.diff(corpus.offsets), np.bincount(documents, minlength=len(corpus))
    held, rate = float(np.mean(uses > 0)), len(documents) / lengths.sum()
    reached = np.minimum(lengths, uses * (2 * window + 1)).sum() / lengths.sum()
    if held <= 0.5 or reached <= _SEARCHED_COVER:
        return False
    if window_share(rate, window) > _WHOLE_COVER:
        return True
    if held - _held_by_chance(rate, lengths) <= _SEARCHED_EXCESS:
        return False
    return reached > _PLAIN_COVER or not _is_formulaic(corpus, held)


def _held_by_chance(rate: float, lengths: np.ndarray) -> float:
    return float(np.mean(-np.expm1(-rate * lengths)))


def _is_formulaic(corpus: Corpus, held: float) -> bool:
    """Whether several words are in this share of the documents beyond chance, as in forms."""
    sample = np.unique(np.linspace(0, len(corpus) - 1, _SAMPLED_DOCUMENTS).astype(int))
    starts, stops = corpus.offsets[sample], corpus.offsets[sample + 1]
    present = np.concatenate(
        [np.unique(corpus.ids[a:b]) for a, b in zip(starts, stops, strict=True)]
    )
    shares = np.bincount(present[present >= 0], minlength=len(corpus.words)) / len(sample)
    excesses = [
        shares[word] - _held_by_chance(corpus.counts[word] / len(corpus.ids), stops - starts)
        for word in np.flatnonzero(shares > held - _SEARCHED_EXCESS)
    ]
    return sum(excess > _SEARCHED_EXCESS for excess in excesses) > _MAX_SEARCH_WORDS


def _checked_origin(uses: UseTable) -> Origin:
    origin = uses._origin
    if origin is None:
        raise NoBackgroundError("these uses come from an array, with no text around them")
    if origin.is_whole_documents:
        raise NoBackgroundError("whole documents are themselves the language at large")
    documents = origin.documents
    if origin.left_out is not None:
        documents = np.concatenate([documents, origin.left_out])
    window = origin.embedder.options.window
    if origin.background is None and is_searched(origin.corpus, documents, window):
        raise NoBackgroundError(SEARCHED)
    if origin.background is not None and (origin.windows.stop - origin.windows.start).max() == 1:
        other = origin.background.corpus
        if is_searched_for(other, origin.target_words(other), window):
            raise NoBackgroundError(
                "the background too seems to have been collected by searching for this word. Give "
                "text that was not"
            )
    return origin


def _for_documents(
    uses: UseTable, origin: Origin, name: str, documents: pd.DataFrame, clustering: Clustering
) -> pd.Series | None:
    """A column of the uses, for the documents. One that was assigned to the uses is carried over
    through the cluster, the time or the document, whichever it is a function of."""
    if name in documents and (origin.background is not None or uses._has_documents_own([name])):
        return documents[name]
    if name in _OF_USES_ALONE:
        return None
    values, own_document = level_codes(uses.meta[name])[0], origin.documents
    n_documents = len(np.unique(own_document))
    for key in (clustering.column, time_column(uses.time, uses.meta), "doc_id"):
        if key is None or key not in documents or not uses._has_documents_own([key]):
            continue
        codes, labels = level_codes(uses.meta[key])
        # With one document for each value, any column would seem to be a function of the key.
        is_shown = origin.background is None if key == "doc_id" else len(labels) < n_documents
        rows = np.flatnonzero(codes >= 0)
        if is_shown and len(rows) and is_constant_within(values[rows], codes[rows]):
            row_of_label = np.empty(len(labels), int)
            row_of_label[codes[rows]] = rows
            places = labels.get_indexer(documents[key])
            column = uses.meta[name].iloc[row_of_label[places]].set_axis(documents.index)
            # Gaps would turn whole numbers into floats.
            return (column.astype(object) if column.dtype.kind in "biu" else column).where(
                places >= 0
            )
    return None


def _like_subset(documents: pd.DataFrame, kept: np.ndarray, left_out: np.ndarray) -> np.ndarray:
    """Not the documents with a value, in any column, whose uses a subset removed altogether."""
    alike = np.ones(len(documents), bool)
    for _, column in documents.items():
        codes = pd.factorize(column.astype(str) if column.dtype == object else column)[0]
        alike &= ~np.isin(codes, np.setdiff1d(codes[left_out], codes[kept]))
    return alike
