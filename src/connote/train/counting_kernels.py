"""Counting without hashing or sorting: index a word's uses, then sum its windows in a dense row.

Tables by word id are shifted by one, so that a gap (-1) reads the first entry. Unsigned indices
spare numba's test for negative ones.
"""

import numpy as np
from numba import uint32, uint64

from connote.runtime.jit import kernel
from connote.train.lanes import prefetch

_AHEAD = 12  # uses between fetching a window into the cache and reading it


@kernel(_nrt=False, no_cfunc_wrapper=True)
def find_uses(
    ids: np.ndarray,
    bounds: np.ndarray,
    slots: np.ndarray,
    ends: np.ndarray,
    uses: np.ndarray,
    hits: np.ndarray,
    start: int,
) -> None:
    """List the (position, stretch) of each use of each word that has a slot, word by word.

    `ids` begins at position `start` of the text that `bounds` divides. `ends` comes in as where
    each word's uses start. `hits` is scratch.
    """
    stretch = 0
    for first in range(0, len(ids), len(hits)):
        part, found = ids[first : first + len(hits)], 0
        for at in range(len(part)):  # without a branch, which could not be predicted
            hits[uint64(found)] = at
            found += slots[uint32(part[at] + 1)] >= 0
        for at in hits[:found]:
            while bounds[uint64(stretch + 1)] <= start + first + at:
                stretch += 1
            slot = uint32(slots[uint32(part[at] + 1)])
            place = uint64(ends[slot])
            uses[place, 0], uses[place, 1], ends[slot] = first + at, stretch, place + uint64(1)


@kernel(_nrt=False, no_cfunc_wrapper=True)
def count_rows(
    text: tuple[np.ndarray, ...],
    start: int,
    uses: np.ndarray,
    use_ends: np.ndarray,
    counted: np.ndarray,
    totals: np.ndarray,
    earlier: tuple[np.ndarray, ...],
    rows: tuple[np.ndarray, ...],
) -> None:
    """Fill `rows` with the `earlier` ones plus each word's windows.

    Both are (ends, shifted ids, counts). `totals` is 0 at the `counted` ids and 1 elsewhere, so
    that no other id ever looks new.
    """
    ids, bounds, weights, shares = text
    earlier_ends, earlier_others, earlier_counts = earlier
    ends, others, counts = rows
    window = len(shares)
    first_use = first_earlier = found = 0
    for row in range(len(ends)):
        first_cell = found
        for cell in range(first_earlier, earlier_ends[row]):
            other = earlier_others[uint64(cell)]
            others[uint64(found)], totals[other] = other, earlier_counts[uint64(cell)]
            found += 1
        # For a common word, one look through the whole row is quicker than noting new cells.
        common = (use_ends[row] - first_use) * 2 * window > len(counted)
        for use in range(first_use, use_ends[row]):
            later = uint64(use + _AHEAD if use + _AHEAD < len(uses) else use)
            prefetch(ids, start + uses[later, 0] - window)
            prefetch(ids, start + uses[later, 0] + window)
            prefetch(bounds, uses[later, 1])
            prefetch(weights, uses[later, 1])
            at, stretch = start + uses[uint64(use), 0], uses[uint64(use), 1]
            back, on, weight = at - bounds[stretch], bounds[stretch + 1] - 1 - at, weights[stretch]
            for step in range(window if weight else 0):
                left = uint32(ids[uint64(at - step - 1)] + 1 if step < back else 0)
                right = uint32(ids[uint64(at + step + 1)] + 1 if step < on else 0)
                share = weight * shares[step]
                if common:
                    totals[left] += share
                    totals[right] += share
                else:
                    for other in (left, right):
                        total = totals[other]
                        others[uint64(found)], totals[other] = other, total + share
                        found += total == 0
        if common:
            found = first_cell
            for other in counted:
                others[uint64(found)] = other
                found += totals[other] != 0
        for cell in range(first_cell, found):
            other = others[uint64(cell)]
            counts[uint64(cell)], totals[other] = totals[other], 0.0
        first_use, first_earlier, ends[row] = use_ends[row], earlier_ends[row], found


@kernel(_nrt=False, no_cfunc_wrapper=True)
def deal_cells(
    block: int,
    rows: tuple[np.ndarray, ...],
    column_of: np.ndarray,
    cells: np.ndarray,
    dealt_counts: np.ndarray,
    starts: np.ndarray,
) -> None:
    """Sort a block's rows into (row, column) cells by column block, and note where each starts."""
    ends, others, counts = rows
    blocks = len(starts) - 2
    for other in others:
        starts[uint64((column_of[other] & blocks - 1) + 2)] += 1
    for tile in range(1, len(starts)):
        starts[tile] += starts[tile - 1]
    first = 0
    for row in range(len(ends)):
        for cell in range(first, ends[row]):
            column = column_of[others[uint64(cell)]]
            tile = uint64((column & blocks - 1) + 1)
            place = uint64(starts[tile])
            cells[place, 0], cells[place, 1] = row * blocks + block, column
            dealt_counts[place], starts[tile] = counts[uint64(cell)], place + uint64(1)
        first = ends[row]
