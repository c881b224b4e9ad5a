"""How the counting of co-occurrences is cut into tasks for the kernels."""

from typing import NamedTuple

import numpy as np

from connote.runtime.parallel import run_jobs
from connote.text.corpus import Corpus
from connote.text.tokens import count_words
from connote.train import checks
from connote.train.counting_kernels import CHUNK, count_rows, deal_cells, find_uses, sort_by_block
from connote.train.schedule import MOST_BLOCKS, reporting
from connote.train.vocabulary import Vocabulary

_WORDS_PER_BLOCK = 1_024  # few enough for their vectors to stay in a core's cache
_FEWEST_BLOCKS = 4
_SEGMENT = 1 << 27
_BYTES_PER_CELL = 12


class Band(NamedTuple):
    """The cells of one block of rows. Those of column block j are `starts[j]:starts[j + 1]`."""

    cells: np.ndarray
    counts: np.ndarray
    starts: np.ndarray

    @property
    def nbytes(self) -> int:
        return self.cells.nbytes + self.counts.nbytes


class _Rows(NamedTuple):
    """One block's counts so far, row after row. `others` holds the corpus's ids plus one."""

    ends: np.ndarray
    others: np.ndarray
    counts: np.ndarray


class Counter:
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
        starts = np.zeros((-(-len(ids) // CHUNK), self.blocks + 3), np.int64)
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

        cells, counts = np.empty((found, 2), np.uint32), np.empty(found, np.float32)
        starts = np.zeros(self.blocks + 2, np.int64)
        deal_cells(block, (*rows,), self.row_of, cells, counts, starts)
        return Band(cells, counts, starts[:-1])


def _check_counts_fit(cells: int) -> None:
    checks.check_memory(_BYTES_PER_CELL * cells, "The counts", "Raise min_count or lower window.")


def _empty_rows(rows: int, cells: int) -> _Rows:
    _check_counts_fit(cells)
    return _Rows(np.zeros(rows, np.int64), np.empty(cells, np.uint32), np.empty(cells, np.float32))
