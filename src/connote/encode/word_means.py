"""The mean ALC vector of each of many words, in every unit that uses it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from connote.encode.pooling import ContextVectors, Pooling
from connote.encode.word_contexts import placed_uses
from connote.model.embedder import EmbedOptions, UnitMeans, Windows
from connote.runtime.jit import kernel, read_only
from connote.stats.sums import group_sums
from connote.stats.units import compacted
from connote.text.storage import batches, offsets_of

_USES_AT_ONCE = 30_000
# A use's place is its stretch's number, followed by so many bits for its offset there.
_OFFSET_BITS = 32


@dataclass(frozen=True)
class ALCWordMeans:
    """Holds only arrays, and so is cheap to send to a Dask client.

    Attributes:
        bounds: Of the stretches, documents or sentences, that a window may not leave.
        stretches: Those that lie in a unit, in order of unit. Uses are found in that order.
        transform: None if there is none, or if `context` has had it.
    """

    ids: np.ndarray
    counts: np.ndarray
    bounds: np.ndarray
    unit_of_stretch: np.ndarray
    stretches: np.ndarray
    context: ContextVectors
    pooling: Pooling
    options: EmbedOptions
    transform: np.ndarray | None

    def __call__(self, words: np.ndarray) -> Iterator[UnitMeans]:
        starts, stops = self.bounds[self.stretches], self.bounds[self.stretches + 1]
        stretches = starts, stops, self.stretches << _OFFSET_BITS
        places, begins, ends = placed_uses(self.ids, self.counts, words, *stretches)
        # Common words are cut into pieces, and rare ones are pooled many at once.
        n_pieces = 1 + (ends - begins) // _USES_AT_ONCE
        word = np.repeat(np.arange(len(words)), n_pieces)
        begins = begins[word] + _USES_AT_ONCE * (np.arange(len(word)) - offsets_of(n_pieces)[word])
        ends = np.minimum(begins + _USES_AT_ONCE, ends[word])
        pieces = chain.from_iterable(
            self._means(places, begins[first:last], ends[first:last])
            for first, last in batches(offsets_of(ends - begins), _USES_AT_ONCE)
        )
        for count in n_pieces.tolist():
            yield next(pieces) if count == 1 else _merged(islice(pieces, count))

    def _means(self, places: np.ndarray, begins: np.ndarray, ends: np.ndarray) -> list[UnitMeans]:
        """For each run of places."""
        options, bounds = self.options, read_only(self.bounds)
        found = _unpacked(places, begins, ends, bounds, self.unit_of_stretch)
        start, stretch, slots, units, first_slots = found
        windows = Windows.within(start, start + 1, bounds, stretch, options.window)
        if options.full_windows:
            full = windows.are_full(self.ids, options.window)
            windows, slots = windows[full], slots[full]
        if options.keep_target:
            windows = windows.with_target()
        means, _, sizes = self.context.pool(self.ids, windows, slots, len(units), self.pooling)
        means *= 1 / np.maximum(sizes, 1)[:, None]
        if self.transform is not None:
            means = means @ self.transform.T
        runs: list[Any] = [slice(*edges) for edges in pairwise(first_slots.tolist())]
        if not sizes.all():
            runs = [
                run if sizes[run].all() else run.start + sizes[run].nonzero()[0] for run in runs
            ]
        return [UnitMeans(units[run], means[run], sizes[run]) for run in runs]


def _merged(pieces: Iterable[UnitMeans]) -> UnitMeans:
    units, means, sizes = map(np.concatenate, zip(*pieces, strict=True))
    units, slots = compacted(units)
    totals = np.bincount(slots, sizes)
    return UnitMeans(units, group_sums(sizes / totals[slots], means, slots, len(units)), totals)


@kernel()
def _unpacked(
    places: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    bounds: np.ndarray,
    unit_of_stretch: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each use's position, stretch and slot; each slot's unit; and each run's first slot."""
    count = 0
    for run in range(len(begins)):
        count += ends[run] - begins[run]
    positions, stretches = np.empty(count, np.int64), np.empty(count, np.int64)
    slots, units = np.empty(count, np.int64), np.empty(count, np.int64)
    first_slots, use, slot = np.zeros(len(begins) + 1, np.int64), 0, -1
    for run in range(len(begins)):
        last_unit = -1
        for place in places[begins[run] : ends[run]]:
            stretch, offset = place >> _OFFSET_BITS, place & ((1 << _OFFSET_BITS) - 1)
            unit = unit_of_stretch[stretch]
            slot, last_unit = slot + (unit != last_unit), unit
            positions[use], stretches[use] = bounds[stretch] + offset, stretch
            slots[use], units[slot] = slot, unit
            use += 1
        first_slots[run + 1] = slot + 1
    return positions, stretches, slots, units[: slot + 1], first_slots
