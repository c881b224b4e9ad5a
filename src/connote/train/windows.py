"""word2vec's view of a corpus: batches of subsampled windows, and skip-gram's pairs from them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from connote.runtime.jit import kernel
from connote.runtime.lanes import prefetch
from connote.text.corpus import Corpus
from connote.text.tokens import GAP
from connote.train.vocabulary import Vocabulary

PIECE = 1024  # positions read at a stretch; windows reach across the ends of a piece
_MARGIN = 10  # window lengths read beyond a piece, to find its neighbours after subsampling
_FEWEST_BATCHES = 8
_ALWAYS = 1 << 32
_GOLDEN_SHARE = (math.sqrt(5) - 1) / 2


class Batch(NamedTuple):
    """Some windows, and their share of an epoch.

    `windows` has a row for each position kept: its word, and how far its window reaches back and
    on. A gap has the word -1.
    """

    windows: np.ndarray
    share: float


class WindowStream:
    """Reads each piece of each document as often as its weight says, in a scattered order.

    In the order given, the last documents would shape the vectors most, and a document's repeats
    would come in a row. So the weighted pieces are laid end to end and visited by a long stride.
    """

    def __init__(
        self,
        corpus: Corpus,
        vocabulary: Vocabulary,
        window: int,
        subsample: float,
        sentences: bool,
        seed: int,
    ) -> None:
        self.corpus, self.window = corpus, window
        self.key = int(np.random.default_rng(seed).integers(1 << 62))
        self.bounds = corpus.boundaries(sentences)
        self.weights = np.ones(len(corpus)) if vocabulary.weights is None else vocabulary.weights
        pieces = (np.diff(corpus.offsets) + PIECE - 1) // PIECE
        self.ends = np.cumsum(pieces * self.weights)
        self.visits = math.ceil(self.ends[-1])
        self.stride = round(self.visits * _GOLDEN_SHARE)
        while math.gcd(self.stride, self.visits) != 1:
            self.stride += 1
        # With millions of short documents, searching them all would take longer than training.
        self.spacing = self.visits / len(corpus)
        self.guide = self.ends.searchsorted(np.arange(len(corpus) + 2) * self.spacing, "right")
        self.rows = vocabulary.rows
        # The last entry serves gaps, whose id is -1. Words without a row are always passed over.
        chances = keep_chances(vocabulary.counts, subsample)
        keep = np.append(chances, 0.0)[self.rows]
        keep[GAP] = 1.0
        self.thresholds = (keep * _ALWAYS).astype(np.int64)
        kept = chances * vocabulary.counts
        self.kept = int(chances @ vocabulary.counts)
        self.repeat_chance = float(kept @ kept / kept.sum() ** 2)  # that two tokens are one word

    def batch_size(self, most: int, parts: int) -> int:
        """Small enough for the learning rate to fall smoothly."""
        return min(most, self.kept // (_FEWEST_BATCHES * parts) + 1)

    def batches(self, size: int, epoch: int, part: int = 0, parts: int = 1) -> Iterator[Batch]:
        """One epoch, or one of its equal `parts`, in batches of about `size` positions."""
        # Fractional weights round up or down by where this offset falls.
        offset = 0.0001 + 0.9998 * ((self.key / (1 << 62) + epoch * _GOLDEN_SHARE) % 1)
        size = self.batch_size(size, parts)
        visit, stop = (self.visits * n // parts for n in (part, part + 1))
        while visit < stop:
            windows = np.empty((size + PIECE + 2 * _MARGIN * self.window, 3), np.int32)
            filled, visited = _fill_windows(
                (self.corpus.ids, self.corpus.offsets, self.bounds),
                (self.weights, self.ends, offset),
                (self.guide, self.spacing),
                (visit, stop, visit * self.stride % self.visits, self.stride, self.visits),
                self.rows,
                self.thresholds,
                self.window,
                (self.key, epoch),
                size,
                windows,
            )
            visit += visited
            yield Batch(windows[:filled], visited / self.visits)


def keep_chances(counts: np.ndarray, subsample: float) -> np.ndarray:
    """The chance that each word's use is kept, by the rule of word2vec's C code and gensim."""
    if not subsample:
        return np.ones(len(counts))
    ratio = subsample * counts.sum() / counts
    return np.minimum(np.sqrt(ratio) + ratio, 1.0)


@kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _count_up_to(values: np.ndarray, limit: float, low: int, high: int) -> int:
    """How many sorted values are at most `limit`. np.searchsorted is slow to compile."""
    while low < high:
        middle = (low + high) >> 1
        if values[middle] <= limit:
            low = middle + 1
        else:
            high = middle
    return low


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _fill_windows(
    text: tuple[np.ndarray, np.ndarray, np.ndarray],
    weighting: tuple[np.ndarray, np.ndarray, float],
    finding: tuple[np.ndarray, float],
    walk: tuple[int, int, int, int, int],
    rows: np.ndarray,
    thresholds: np.ndarray,
    window: int,
    chance: tuple[int, int],
    size: int,
    windows: np.ndarray,
) -> tuple[int, int]:
    """Visit pieces until `size` rows are filled. Gives the rows filled and the visits made."""
    ids, offsets, bounds = text
    weights, ends, offset = weighting
    first_visit, last_visit, place, stride, visits = walk
    visit, filled = first_visit, 0
    (key, epoch), (guide, spacing) = chance, finding
    while visit < last_visit and filled < size:
        point, state = place + offset, np.uint64(key + place * 0x2545F4914F6CDD1D)
        visit, place = visit + 1, (place + stride) % visits
        # Each load for a later visit needs the one before it, so they start at different leads.
        prefetch(guide, int((place + 6 * stride) % visits / spacing))
        soon = guide[int((place + 4 * stride) % visits / spacing)]
        prefetch(ends, soon)
        prefetch(weights, soon)
        prefetch(offsets, soon)
        prefetch(ids, offsets[guide[int((place + 2 * stride) % visits / spacing)]])

        entry = int(point / spacing)  # one more on each side allows for rounding
        low = guide[entry - 1] if entry else 0
        high = guide[entry + 2] if entry + 2 < len(guide) else len(ends)
        document = _count_up_to(ends, point, low, high)
        if document == len(ends):
            continue
        before = ends[document - 1] if document else 0.0
        start = offsets[document] + int((point - before) / weights[document]) * PIECE
        stop = start + PIECE if start + PIECE < offsets[document + 1] else offsets[document + 1]

        stretch = document
        if not (stretch + 1 < len(bounds) and bounds[stretch] <= start < bounds[stretch + 1]):
            stretch = _count_up_to(bounds, start, 0, len(bounds)) - 1
        while start < stop and bounds[stretch] < stop:
            low, high = start - _MARGIN * window, stop + _MARGIN * window
            low = low if low > bounds[stretch] else bounds[stretch]
            high = high if high < bounds[stretch + 1] else bounds[stretch + 1]
            first = filled
            for position in range(low, high):
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                mixed = (state ^ state >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
                # Each epoch moves a position's two draws on by irrational steps, which spreads them
                # more evenly than fresh draws would, and so makes seeds agree better.
                keeping = np.int64(mixed >> np.uint64(32)) + epoch * 0x6A09E667 & 0xFFFFFFFF
                reaching = np.int64(mixed) + epoch * 0x9E3779B9 & 0xFFFFFFFF
                word, reach = ids[position], 1 + (reaching * window >> 32)
                windows[filled, 0] = rows[word]
                windows[filled, 1] = reach * (
                    (word != GAP) & (start <= position) & (position < stop)
                )
                filled += keeping < thresholds[word]
            for at in range(first, filled):
                reach = windows[at, 1]
                windows[at, 1] = reach if reach < at - first else at - first
                windows[at, 2] = reach if reach < filled - 1 - at else filled - 1 - at
            stretch += 1
    return filled, visit - first_visit


def pairs_by_tile(
    windows: np.ndarray, block_of: np.ndarray, blocks: int, row_of: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A batch's (context, centre) pairs, as the `row_of` each word, and where each tile starts.

    Tile `i * blocks + j` holds the pairs whose context is i modulo `blocks`, a power of two, and
    whose centre is in block j. The contexts' blocks never change, so their rows stay with one core.
    """
    pairs = np.empty((int(windows[:, 1].sum() + windows[:, 2].sum()), 2), np.int32)
    starts = np.zeros(blocks * blocks + 2, np.int64)
    _sort_pairs(windows, block_of, blocks, row_of, pairs, starts)
    return pairs[: starts[-1]], starts[:-1]  # gaps make no pairs


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _sort_pairs(
    windows: np.ndarray,
    block_of: np.ndarray,
    blocks: int,
    row_of: np.ndarray,
    pairs: np.ndarray,
    starts: np.ndarray,
) -> None:
    """A counting sort: the first pass sizes the tiles, and the second fills them."""
    for filling in (False, True):
        for at in range(len(windows)):
            centre, back, on = windows[at, 0], windows[at, 1], windows[at, 2]
            first_tile, row = block_of[centre] + 2 - filling, row_of[centre]
            for step in range(-back, on):
                context = windows[np.uint64(at + step + (step >= 0)), 0]
                if context != GAP:
                    tile = np.uint64(first_tile + (context & blocks - 1) * blocks)
                    place = np.uint64(starts[tile])
                    starts[tile] += 1
                    if filling:
                        pairs[place, 0], pairs[place, 1] = row_of[np.uint64(context)], row
        if not filling:
            for index in range(1, len(starts)):
                starts[index] += starts[index - 1]
