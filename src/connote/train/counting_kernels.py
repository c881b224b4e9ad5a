"""Counting without hashing or sorting: index a word's uses, then sum its windows in a dense row.

Tables by word id are shifted by one, so that a gap (-1) reads the first entry. Unsigned indices
spare numba's test for negative ones.
"""

import numpy as np
from numba import uint32, uint64

from connote.runtime.jit import kernel
from connote.runtime.lanes import prefetch

CHUNK = 1 << 16  # so that a position within one takes two bytes
_AHEAD = 12  # uses between fetching a window into the cache and reading it


@kernel(_nrt=False, no_cfunc_wrapper=True)
def sort_by_block(
    ids: np.ndarray, block_of: np.ndarray, order: np.ndarray, starts: np.ndarray
) -> None:
    """Order each chunk's positions by block. Chunk c's block b starts at `starts[c, b]`."""
    for chunk in range(len(starts)):
        first, places = chunk * CHUNK, starts[chunk]
        part = ids[first : first + CHUNK]
        for word in part:
            places[uint64(block_of[uint32(word + 1)] + 2)] += 1
        places[0] = places[1] = first
        for later in range(2, len(places)):
            places[later] += places[later - 1]
        for at in range(len(part)):
            block = uint64(block_of[uint32(part[at] + 1)] + 1)
            order[uint64(places[block])] = at
            places[block] += 1


@kernel(_nrt=False, no_cfunc_wrapper=True)
def find_uses(
    ids: np.ndarray,
    start: int,
    bounds: np.ndarray,
    index: tuple[np.ndarray, ...],
    block: int,
    slots: np.ndarray,
    ends: np.ndarray,
    uses: np.ndarray,
) -> None:
    """List the (position after `start`, stretch) of each use of a block's words, word by word.

    `index` is what `sort_by_block` filled. `ends` comes in as where each word's uses start.
    """
    order, starts = index
    stretch = 0
    for chunk in range(len(starts)):
        for hit in order[starts[chunk, block] : starts[chunk, block + 1]]:
            at = chunk * CHUNK + hit
            while bounds[uint64(stretch + 1)] <= start + at:
                stretch += 1
            slot = uint32(slots[uint32(ids[uint64(start + at)] + 1)])
            place = uint64(ends[slot])
            uses[place, 0], uses[place, 1], ends[slot] = at, stretch, place + uint64(1)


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
    pairs: np.ndarray,
    dealt_counts: np.ndarray,
    starts: np.ndarray,
) -> None:
    """Sort a block's rows into (row, column) pairs by column block, and note where each starts.

    In a tile, the commonest words come last. GloVe's last steps weigh most, and if those were the
    noisy counts of rare words, short fits would be worse and their seeds would agree less.
    """
    ends, others, counts = rows
    blocks = len(starts) - 2
    for other in others:
        starts[uint64((column_of[other] & blocks - 1) + 2)] += 1
    for tile in range(1, len(starts)):
        starts[tile] += starts[tile - 1]
    for row in range(len(ends) - 1, -1, -1):
        for cell in range(ends[row] - 1, (ends[row - 1] if row else 0) - 1, -1):
            column = column_of[others[uint64(cell)]]
            tile = uint64((column & blocks - 1) + 1)
            place = uint64(starts[tile])
            pairs[place, 0], pairs[place, 1] = row * blocks + block, column
            dealt_counts[place], starts[tile] = counts[uint64(cell)], place + uint64(1)
