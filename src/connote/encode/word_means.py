"""The mean ALC vector of each of many words, in every unit that uses it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from connote.encode.pooling import ContextVectors, Pooling
from connote.encode.word_contexts import placed_uses
from connote.model.embedder import EmbedOptions, UnitMeans, Windows
from connote.runtime.jit import kernel, read_only
from connote.stats.sums import group_sums
from connote.stats.units import compacted

_USES_AT_ONCE = 100_000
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
        first_places = self.stretches << _OFFSET_BITS
        places, begins, ends = placed_uses(
            self.ids, self.counts, words, starts, stops, first_places
        )
        for begin, end in zip(begins.tolist(), ends.tolist(), strict=True):
            yield self._means(places[begin:end])

    def _means(self, places: np.ndarray) -> UnitMeans:
        if len(places) <= _USES_AT_ONCE:
            units, totals, sizes = self._totals(places)
        else:
            parts = map(self._totals, np.array_split(places, 1 + len(places) // _USES_AT_ONCE))
            units, totals, sizes = map(np.concatenate, zip(*parts, strict=True))
            units, slots = compacted(units)
            totals = group_sums(np.ones(len(slots)), totals, slots, len(units))
            sizes = np.bincount(slots, sizes)
        if not sizes.all():
            units, totals, sizes = (each[sizes > 0] for each in (units, totals, sizes))
        totals *= 1 / sizes[:, None]
        means = totals if self.transform is None else totals @ self.transform.T
        return UnitMeans(units, means, sizes)

    def _totals(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The units of these uses, with each one's total and its uses that have a context."""
        options, bounds = self.options, read_only(self.bounds)
        start, stretch, slots, units = _unpacked(places, bounds, self.unit_of_stretch)
        windows = Windows.within(start, start + 1, bounds, stretch, options.window)
        if options.full_windows:
            full = windows.are_full(self.ids, options.window)
            windows, slots = windows[full], slots[full]
        if options.keep_target:
            windows = windows.with_target()
        pooled = self.context.pool(self.ids, windows, slots, len(units), self.pooling)
        return units, pooled.totals, pooled.n_windows


@kernel()
def _unpacked(
    places: np.ndarray, bounds: np.ndarray, unit_of_stretch: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each use's position, stretch and slot, and each slot's unit."""
    positions, stretches = np.empty_like(places), np.empty_like(places)
    slots, units = np.empty_like(places), np.empty_like(places)
    slot, last_unit = -1, -1
    for i, place in enumerate(places):
        stretch, offset = place >> _OFFSET_BITS, place & ((1 << _OFFSET_BITS) - 1)
        unit = unit_of_stretch[stretch]
        slot, last_unit = slot + (unit != last_unit), unit
        positions[i], stretches[i] = bounds[stretch] + offset, stretch
        slots[i], units[slot] = slot, unit
    return positions, stretches, slots, units[: slot + 1]
