"""How often words occur near each other."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from connote.errors import check_count
from connote.runtime.parallel import run_jobs
from connote.text.corpus import Corpus
from connote.text.tokens import count_words
from connote.train import checks
from connote.train.counting_kernels import CHUNK, count_rows, deal_cells, find_uses, sort_by_block
from connote.train.schedule import MOST_BLOCKS, reporting
from connote.train.vocabulary import MIN_COUNT, Vocabulary, choose_vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WINDOW = 6
_WORDS_PER_BLOCK = 1_024  # few enough for their vectors to stay in a core's cache
_FEWEST_BLOCKS = 4
_SEGMENT = 1 << 27
_BYTES_PER_CELL = 12


class Band(NamedTuple):
    """One block of rows of the matrix of counts.

    Attributes:
        pairs: The row and column of each count. Column block j is `starts[j]:starts[j + 1]`.
    """

    pairs: np.ndarray
    counts: np.ndarray
    starts: np.ndarray


@dataclass(frozen=True, repr=False, eq=False)
class Cooccurrences:
    """Counts of words near each other, from `count_cooccurrences`. `train_glove` can reuse them.

    Attributes:
        words: The words, by falling count.
        info: The settings of the count and the size of the corpus.
    """

    words: list[str]
    info: dict[str, Any]
    _bands: list[Band]  # word r is in block r % len(_bands)

    @property
    def n_cells(self) -> int:
        """The number of cells in the matrix whose count is not zero."""
        return sum(len(band.counts) for band in self._bands)

    @property
    def nbytes(self) -> int:
        """The memory that the counts take, in bytes."""
        return _BYTES_PER_CELL * self.n_cells

    def to_sparse(self) -> "csr_array":
        """The symmetric matrix of counts, with rows and columns in the order of `words`."""
        from scipy.sparse import csr_array

        pairs = np.concatenate([band.pairs for band in self._bands])
        counts = np.concatenate([band.counts for band in self._bands], dtype=np.float64)
        return csr_array((counts, tuple(pairs.T)), shape=(len(self.words),) * 2)

    def __repr__(self) -> str:
        window = self.info["settings"]["window"]
        return (
            f"<Cooccurrences: {len(self.words):,} words, {self.n_cells:,} cells, window {window}>"
        )


def count_cooccurrences(
    corpus: Corpus,
    *,
    window: int = _WINDOW,
    min_count: int = MIN_COUNT,
    distance_weights: bool = True,
    sentences: bool = False,
    weights: Any = None,
    threads: int | None = None,
) -> Cooccurrences:
    """Count the pairs of words that stand at most `window` positions apart in a document.

    A pair adds to both (a, b) and (b, a), so a pair of equal words adds twice to the diagonal.
    Gaps and words below `min_count` hold their positions and are not counted.

    Args:
        corpus: The text.
        window: The furthest distance that counts.
        min_count: Rarer words are left out.
        distance_weights: Whether a pair at distance d adds 1/d, as in GloVe, or 1.
        sentences: Whether windows stop at sentence ends.
        weights: How many times each document counts: a column's name, or one number a document.
        threads: Cores to use; all by default. The counts are the same for any number.

    Example:
        >>> counts = cn.count_cooccurrences(corpus.subset(year=range(2000, 2010)), window=6)
        >>> small, large = (cn.train_glove(counts, dim=dim) for dim in (50, 200))
    """
    vocabulary = choose_vocabulary(corpus, min_count, weights)
    return count_vocabulary(corpus, vocabulary, window, distance_weights, sentences, threads)


def count_vocabulary(
    corpus: Corpus,
    vocabulary: Vocabulary,
    window: int = _WINDOW,
    distance_weights: bool = True,
    sentences: bool = False,
    threads: int | None = None,
) -> Cooccurrences:
    """`count_cooccurrences` for words that are already chosen."""
    check_count("window", window, maximum=checks.MAX_WINDOW)
    checks.check_flag("distance_weights", distance_weights)
    checks.check_flag("sentences", sentences)
    bands = _Counter(corpus, vocabulary, int(window), distance_weights, sentences).bands(threads)
    settings = vocabulary.settings | {
        "window": int(window),
        "distance_weights": bool(distance_weights),
        "sentences": bool(sentences),
    }
    return Cooccurrences(vocabulary.words, {"settings": settings, "corpus": vocabulary.size}, bands)


class _Rows(NamedTuple):
    """One block's counts so far, row after row. `others` holds the corpus's ids plus one."""

    ends: np.ndarray
    others: np.ndarray
    counts: np.ndarray


class _Counter:
    """Counts one segment of the text for one block of rows at a time.

    So the index of uses stays small, and a corpus on disk is read through once.
    """

    def __init__(
        self,
        corpus: Corpus,
        vocabulary: Vocabulary,
        window: int,
        by_distance: bool,
        sentences: bool,
    ) -> None:
        self.corpus, self.bounds = corpus, corpus.boundaries(sentences)
        self.document_weights = vocabulary.weights
        self.row_of = np.roll(vocabulary.rows, 1)
        self.counted = np.argsort(self.row_of)[-len(vocabulary.words) :].astype(np.uint32)
        blocks = 1 << (len(self.counted) // _WORDS_PER_BLOCK).bit_length()
        self.blocks = min(max(blocks, _FEWEST_BLOCKS), MOST_BLOCKS)
        self.shares = 1.0 / np.arange(1, window + 1) if by_distance else np.ones(window)
        self.earlier: dict[int, _Rows] = {}

    def bands(self, threads: int | None) -> list[Band]:
        starts = range(0, len(self.corpus.ids), _SEGMENT)
        bands = []
        with reporting("Counting", len(starts) * self.blocks, "blocks") as report:
            for start in starts:
                bounds, weights = self._stretches(start)
                if start != starts[-1] and not weights.any():
                    report(self.blocks)
                    continue
                segment = (start, bounds, weights, self._index(start))
                for part in run_jobs(self._count, range(self.blocks), *segment, threads=threads):
                    _check_counts_fit(len(part.counts) * self.blocks)
                    if isinstance(part, Band):
                        bands.append(part)
                    report(1)
        return bands

    def _stretches(self, start: int) -> tuple[np.ndarray, np.ndarray]:
        """The bounds and weights of the documents or sentences that a segment touches."""
        stop = min(start + _SEGMENT, len(self.corpus.ids))
        first, last = np.searchsorted(self.bounds, [start, stop - 1], "right") - 1
        bounds = self.bounds[first : last + 2]
        if self.document_weights is None:
            return bounds, np.ones(len(bounds) - 1)
        documents = np.searchsorted(self.corpus.offsets[:-1], bounds[:-1], "right") - 1
        return bounds, self.document_weights[documents]

    def _index(self, start: int) -> tuple[np.ndarray, ...]:
        """How often a segment uses each counted word, and its positions by block."""
        ids = self.corpus.ids[start : start + _SEGMENT]
        block_of = np.where(self.row_of < 0, self.blocks, self.row_of % self.blocks)
        order = np.empty(len(ids), np.uint16)
        starts = np.zeros((math.ceil(len(ids) / CHUNK), self.blocks + 3), np.int64)
        sort_by_block(ids, block_of.astype(np.uint8), order, starts)
        return count_words(ids, len(self.row_of) - 1)[self.counted - 1], order, starts

    def _count(
        self,
        block: int,
        start: int,
        bounds: np.ndarray,
        weights: np.ndarray,
        index: tuple[np.ndarray, ...],
    ) -> _Rows | Band:
        """Add a segment to a block's counts, which become a band once the last is in."""
        ids, ours = self.corpus.ids, slice(block, None, self.blocks)
        n_uses = index[0][ours]
        slots = np.full(len(self.row_of), -1, np.int32)
        slots[self.counted[ours]] = np.arange(len(n_uses))
        use_ends, uses = np.cumsum(n_uses) - n_uses, np.empty((n_uses.sum(), 2), np.uint32)
        find_uses(ids, start, bounds, index[1:], block, slots, use_ends, uses)

        earlier = self.earlier.pop(block, None) or _empty_rows(len(n_uses), 0)
        sizes = np.diff(earlier.ends, prepend=0) + n_uses * 2 * len(self.shares)
        rows = _empty_rows(len(n_uses), sizes.clip(max=len(self.counted)).sum() + 1)
        text, totals = (ids, bounds, weights, self.shares), (self.row_of < 0).astype(np.float64)
        count_rows(text, start, uses, use_ends, self.counted, totals, (*earlier,), (*rows,))
        found = rows.ends[-1] if len(n_uses) else 0
        rows = _Rows(rows.ends, rows.others[:found], rows.counts[:found])
        if start + _SEGMENT < len(ids):
            self.earlier[block] = _Rows(*map(np.copy, rows))  # without the spare room
            return rows

        pairs, counts = np.empty((found, 2), np.uint32), np.empty(found, np.float32)
        starts = np.zeros(self.blocks + 2, np.int64)
        deal_cells(block, (*rows,), self.row_of, pairs, counts, starts)
        return Band(pairs, counts, starts[:-1])


def _check_counts_fit(cells: int) -> None:
    checks.check_memory(_BYTES_PER_CELL * cells, "The counts", "Raise min_count or lower window.")


def _empty_rows(rows: int, cells: int) -> _Rows:
    _check_counts_fit(cells)
    return _Rows(np.zeros(rows, np.int64), np.empty(cells, np.uint32), np.empty(cells, np.float32))
