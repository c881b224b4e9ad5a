"""What the statistics need of an encoder, and where embedded uses came from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from connote.errors import ConnoteError, check_count
from connote.runtime.jit import kernel, read_only
from connote.text.corpus import Corpus, check_corpus
from connote.text.patterns import Spans
from connote.text.tokens import documents_at
from connote.vectors.vectors import Vectors

MAX_WINDOW = 10_000


@dataclass(frozen=True)
class EmbedOptions:
    """How a use's context is taken. `Encoder.embed` explains each."""

    window: int
    full_windows: bool = False
    keep_target: bool = False
    transform: bool = True

    def __post_init__(self) -> None:
        check_count("window", self.window, maximum=MAX_WINDOW)


@dataclass(frozen=True)
class Windows:
    """Use i is `[start, stop)`, and its context is the rest of `[low, high)`."""

    low: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    high: np.ndarray

    @classmethod
    def around(cls, start: np.ndarray, stop: np.ndarray, bounds: np.ndarray, window: int) -> Self:
        """Reach `window` positions to each side, but not past `bounds`."""
        return cls.within(start, stop, bounds, documents_at(bounds, start), window)

    @classmethod
    def within(
        cls, start: np.ndarray, stop: np.ndarray, bounds: np.ndarray, own: np.ndarray, window: int
    ) -> Self:
        """The same, given each use's own stretch between the bounds."""
        low, high = _reach(start, stop, read_only(bounds), own, window)
        return cls(low, start, stop, high)

    @classmethod
    def whole(cls, start: np.ndarray, stop: np.ndarray) -> Self:
        """Stretches that are all context."""
        return cls(start, start, start, stop)

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: np.ndarray | slice) -> "Windows":
        return Windows(self.low[rows], self.start[rows], self.stop[rows], self.high[rows])

    def with_target(self) -> "Windows":
        """The same reach, with the use itself counted as context."""
        return replace(self, stop=self.start)

    def are_full(self, ids: np.ndarray, window: int) -> np.ndarray:
        """Which have `window` words, and no gap, on both sides."""
        full = (self.start - self.low == window) & (self.high - self.stop == window)
        for step in range(window):
            for positions in (self.low + step, self.stop + step):
                full &= ids.take(positions, mode="clip") >= 0
        return full


class Embedded(NamedTuple):
    """A float32 row and a window for each span in `kept`, and why the others were dropped."""

    matrix: np.ndarray
    windows: Windows
    kept: np.ndarray
    dropped: dict[str, int]


class UnitMeans(NamedTuple):
    """The sorted numbers of some units, each one's mean vector, and how many it averages."""

    units: np.ndarray
    means: np.ndarray
    sizes: np.ndarray


# For each of some word ids in turn, its mean use in every unit that has one.
WordMeans = Callable[[np.ndarray], Iterator[UnitMeans]]


class Identity:
    """Stands for an encoder, in records of what it has worked out."""


class Embedder(ABC):
    """An encoder at work on one corpus, with one set of options.

    Units are given as `unit_of_document`: a number for each document, or -1 to leave it out.

    Attributes:
        n_replicates: Its vectors are so many encoders' vectors end to end.
    """

    n_replicates = 1

    def __init__(self, corpus: Corpus, options: EmbedOptions) -> None:
        self.corpus, self.options, self.identity = corpus, options, Identity()

    @property
    def memo(self) -> dict[Any, Any]:
        """A place for work that later calls share, with this encoder and options on these tokens.

        It outlives changes of metadata. Nothing in it may refer to the corpus or an embedder.
        """
        return self.corpus._memos.setdefault(self.identity, {}).setdefault(self.options, {})

    @property
    @abstractmethod
    def vectors(self) -> Vectors:
        """Word vectors in the space of the uses."""

    @property
    @abstractmethod
    def vector_rows(self) -> np.ndarray:
        """The row in `vectors` for each word of the corpus, or -1."""

    @property
    def coverage(self) -> float | None:
        """The share of the corpus's tokens that have a vector; None if no word can lack one."""
        return None

    @abstractmethod
    def embed(self, spans: Spans) -> Embedded:
        """One vector for each span."""

    @abstractmethod
    def word_means(self, words: np.ndarray, unit_of_document: np.ndarray, client: Any) -> WordMeans:
        """Do the work that these word ids share, and give a function for any batch of them."""

    @abstractmethod
    def background(self, unit_of_document: np.ndarray) -> UnitMeans:
        """Each unit's mean over all its words, on the scale of a use. `sizes` counts the words."""

    @abstractmethod
    def describe(self, target: str | None) -> list[str]:
        """Sentences for a methods section. `target` is as printed; None means whole documents."""

    @abstractmethod
    def on(self, corpus: Corpus) -> "Embedder":
        """The same encoder and options, on another corpus."""

    def parts(self) -> dict[str, Any]:
        """What saved uses need of their encoder, as `save_archive` takes it."""
        raise ConnoteError(
            "Only the uses of one ALC or one transformer can be saved. Embed with one of those."
        )

    @property
    def max_uses(self) -> int | None:
        """How many uses of a word `word_means` takes, if encoding is too slow for all of them."""
        return None

    def sampled(self, positions: np.ndarray) -> np.ndarray:
        """The numbers of those that `word_means` would take, were these one word's uses."""
        return np.arange(len(positions))


@dataclass(frozen=True)
class Origin:
    """How uses were embedded, and their places in the corpus.

    Attributes:
        target: As a formula has it; "." for whole documents.
        left_out: Once the user has taken a subset, the document of each use that it left out.
        background: The same encoder on other text, if that is to stand for the language at large.
    """

    embedder: Embedder
    windows: Windows
    target: str
    left_out: np.ndarray | None = None
    background: Embedder | None = None

    @property
    def is_complete(self) -> bool:
        return self.left_out is None

    def subset(self, rows: np.ndarray) -> "Origin":
        others = np.delete(self.documents, rows)
        left_out = others if self.left_out is None else np.concatenate([self.left_out, others])
        return replace(self, windows=self.windows[rows], left_out=left_out)

    def with_background(self, corpus: Corpus) -> "Origin":
        check_corpus(corpus, "background")
        background = self.embedder.on(corpus)
        background.identity = self.embedder.identity
        return replace(self, background=background)

    @property
    def corpus(self) -> Corpus:
        return self.embedder.corpus

    @property
    def is_whole_documents(self) -> bool:
        return self.target == "."

    @cached_property
    def documents(self) -> np.ndarray:
        """The number of each use's document."""
        return self.corpus.documents_at(self.windows.start)

    def target_words(self, corpus: Corpus) -> np.ndarray:
        """The ids, in any corpus, of the words with which these uses begin or end."""
        own, windows = self.corpus, self.windows
        ends = np.unique(own.ids[np.concatenate([windows.start, windows.stop - 1])])
        ids = np.array([corpus.index.get(own.words[word], -1) for word in ends[ends >= 0]], int)
        return ids[ids >= 0]

    def context_counts(self, rows: np.ndarray) -> np.ndarray:
        """How often each word of the corpus occurs in these uses' contexts."""
        windows = self.windows[rows]
        if self.embedder.options.keep_target or self.is_whole_documents:
            windows = windows.with_target()
        counts = np.zeros(len(self.corpus.words), np.int64)
        _count(self.corpus.ids, windows.low, windows.start, counts)
        _count(self.corpus.ids, windows.stop, windows.high, counts)
        return counts


@kernel()
def _reach(
    start: np.ndarray, stop: np.ndarray, bounds: np.ndarray, own: np.ndarray, window: int
) -> tuple[np.ndarray, np.ndarray]:
    low, high = np.empty(len(start), np.int64), np.empty(len(start), np.int64)
    for i in range(len(start)):
        end = own[i] + 1
        while bounds[end] < stop[i]:  # a phrase can run on into the next sentence
            end += 1
        low[i], high[i] = max(start[i] - window, bounds[own[i]]), min(stop[i] + window, bounds[end])
    return low, high


@kernel()
def _count(ids: np.ndarray, starts: np.ndarray, stops: np.ndarray, counts: np.ndarray) -> None:
    for i in range(len(starts)):
        for position in range(starts[i], stops[i]):
            if ids[position] >= 0:
                counts[ids[position]] += 1
