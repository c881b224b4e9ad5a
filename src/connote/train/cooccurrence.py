"""How often words occur near each other."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from connote.errors import check_count
from connote.runtime.jit import kernel
from connote.runtime.parallel import run_jobs
from connote.text.corpus import Corpus
from connote.train import checks
from connote.train.schedule import reporting
from connote.train.vocabulary import MIN_COUNT, Vocabulary, choose_vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WORDS_PER_BLOCK = 1_024  # few enough for their vectors to stay in a core's cache
_FEWEST_BLOCKS, _MOST_BLOCKS = 4, 64
_WINDOW = 6


class Band(NamedTuple):
    """The cells of one block of rows. Those of column block j are `starts[j]:starts[j + 1]`."""

    cells: np.ndarray
    counts: np.ndarray
    starts: np.ndarray

    @property
    def nbytes(self) -> int:
        return self.cells.nbytes + self.counts.nbytes


@dataclass(frozen=True, repr=False, eq=False)
class Cooccurrences:
    """Counts of words near each other, which `train_glove` can reuse.

    Attributes:
        words: The words, by falling count.
        info: The settings of the count and the size of the corpus.
    """

    words: list[str]
    info: dict[str, Any]
    _bands: list[Band]  # word r is in block r % len(_bands)

    @property
    def n_cells(self) -> int:
        """The number of counts that are not zero."""
        return sum(len(band.counts) for band in self._bands)

    @property
    def nbytes(self) -> int:
        """The memory that the counts take."""
        return sum(band.nbytes for band in self._bands)

    def to_sparse(self) -> "csr_array":
        """The symmetric matrix of counts, with rows and columns in the order of `words`."""
        from scipy.sparse import csr_array

        cells = np.concatenate([band.cells for band in self._bands])
        counts = np.concatenate([band.counts for band in self._bands], dtype=np.float64)
        return csr_array((counts, tuple(cells.T)), shape=(len(self.words),) * 2)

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
    counter = _Counter(corpus, vocabulary, int(window), distance_weights, sentences)
    bands: list[Band] = []
    with reporting("Counting", counter.blocks, "blocks") as report:
        for band in run_jobs(counter.count, range(counter.blocks), threads=threads):
            needed = band.nbytes * counter.blocks
            checks.check_memory(needed, "The counts", "Raise min_count or lower window.")
            bands.append(band)
            report(1)
    settings = vocabulary.settings | {
        "window": int(window),
        "distance_weights": bool(distance_weights),
        "sentences": bool(sentences),
    }
    return Cooccurrences(vocabulary.words, {"settings": settings, "corpus": vocabulary.size}, bands)


class _Counter:
    """Counts one block of rows at a time, so that only that block's uses are ever indexed."""

    def __init__(
        self,
        corpus: Corpus,
        vocabulary: Vocabulary,
        window: int,
        by_distance: bool,
        sentences: bool,
    ) -> None:
        self.ids, self.bounds, self.rows = corpus.ids, corpus.boundaries(sentences), vocabulary.rows
        self.words = len(vocabulary.words)
        blocks = 1 << (self.words // _WORDS_PER_BLOCK).bit_length()
        self.blocks = min(max(blocks, _FEWEST_BLOCKS), _MOST_BLOCKS)
        self.columns = np.where(self.rows < 0, self.words, self.rows).astype(np.uint32)
        self.uses = np.bincount(self.columns[:-1], corpus.counts)[: self.words].astype(np.int64)
        distances = np.abs(np.arange(-window, window + 1)).clip(1)
        self.shares = 1.0 / distances if by_distance else np.ones(len(distances))
        self.weights = np.ones(len(self.bounds) - 1)
        if vocabulary.weights is not None:
            documents = np.searchsorted(corpus.offsets[:-1], self.bounds[:-1], "right") - 1
            self.weights = vocabulary.weights[documents]

    def count(self, block: int) -> Band:
        uses = self.uses[block :: self.blocks]
        ends = np.cumsum(uses) - uses  # each word's start, until its uses are filled in
        positions, stretches = np.empty(uses.sum(), np.int64), np.empty(uses.sum(), np.int64)
        ours = (self.rows >= 0) & (self.rows % self.blocks == block)
        slots = np.where(ours, self.rows // self.blocks, -1).astype(np.int32)
        _find_uses(self.ids, self.bounds, np.roll(slots, 1), ends, positions, stretches)

        most = int(np.minimum(uses * (len(self.shares) - 1), self.words).sum())
        columns, counts = np.empty(most + 1, np.uint32), np.empty(most, np.float32)
        starts = np.zeros(self.blocks + 1, np.int64)
        text = (self.ids, self.bounds, self.weights, np.roll(self.columns, 1), self.shares)
        totals = np.zeros(self.words + 1)
        found = _count_rows(text, (positions, stretches, ends), totals, columns, counts, starts)

        band = Band(np.empty((found, 2), np.uint32), np.empty(found, np.float32), starts.cumsum())
        _deal_cells(block, ends, columns, counts, band.cells, band.counts, band.starts[:-1].copy())
        return band


# Tables by id are shifted by one for these kernels, so that a gap (-1) reads the first entry.
# Unsigned indices spare numba's test for negative ones.


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _find_uses(
    ids: np.ndarray,
    bounds: np.ndarray,
    slots: np.ndarray,
    ends: np.ndarray,
    positions: np.ndarray,
    stretches: np.ndarray,
) -> None:
    """List the position and the stretch of each use of each word that has a slot."""
    stretch = 0
    for position in range(len(ids)):
        slot = slots[np.uint32(ids[position] + 1)]
        if slot >= 0:
            while bounds[stretch + 1] <= position:
                stretch += 1
            positions[ends[slot]], stretches[ends[slot]] = position, stretch
            ends[slot] += 1


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _count_rows(
    text: tuple[np.ndarray, ...],
    uses: tuple[np.ndarray, ...],
    totals: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Sum each word's windows in a dense row, and list its cells. Gives the number of cells.

    `ends` is overwritten with where each row's cells end, and `starts[j + 1]` gets the number of
    cells in column block j.
    """
    ids, bounds, weights, column_of, shares = text
    positions, stretches, ends = uses
    window, nowhere, block_bits = len(shares) // 2, np.uint32(len(totals) - 1), len(starts) - 2
    totals[nowhere] = 1.0  # never zero, so never listed
    first_use = found = 0
    for row in range(len(ends)):
        first_cell = found
        for use in range(first_use, ends[row]):
            position, stretch = positions[use], stretches[use]
            low, high, weight = position - window, position + window + 1, weights[stretch]
            low = low if low > bounds[stretch] else bounds[stretch]
            high = high if high < bounds[stretch + 1] else bounds[stretch + 1]
            for other in range(low, high if weight else low):
                column = column_of[np.uint32(ids[np.uint64(other)] + 1)]
                column = nowhere if other == position else column
                columns[np.uint64(found)] = column
                found += totals[column] == 0
                totals[column] += weight * shares[np.uint64(other - position + window)]
        for cell in range(first_cell, found):
            column = columns[np.uint64(cell)]
            counts[np.uint64(cell)], totals[column] = totals[column], 0.0
            starts[np.uint64((column & block_bits) + 1)] += 1
        first_use, ends[row] = ends[row], found
    return found


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _deal_cells(
    block: int,
    ends: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    dealt_cells: np.ndarray,
    dealt_counts: np.ndarray,
    places: np.ndarray,
) -> None:
    """Sort cells by column block, whose first places are given."""
    first, blocks = 0, len(places)
    for row in range(len(ends)):
        for cell in range(first, ends[row]):
            column = columns[np.uint64(cell)]
            tile = np.uint64(column & blocks - 1)
            place = np.uint64(places[tile])
            dealt_cells[place, 0], dealt_cells[place, 1] = row * blocks + block, column
            dealt_counts[place] = counts[np.uint64(cell)]
            places[tile] += 1
        first = ends[row]
