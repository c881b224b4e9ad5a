"""Skip-gram's pairs, sorted into tiles."""

import numpy as np

from connote.runtime.jit import kernel
from connote.text.corpus import GAP


def pairs_by_tile(
    windows: np.ndarray, block_of: np.ndarray, blocks: int
) -> tuple[np.ndarray, np.ndarray]:
    """The (context, centre) pairs of a batch, and where each tile's pairs start.

    Tile `i * blocks + j` holds the pairs with their context in block i and centre in block j.
    """
    pairs = np.empty((int(windows[:, 1].sum() + windows[:, 2].sum()), 2), np.int32)
    starts = np.zeros(blocks * blocks + 2, np.int64)
    _sort_pairs(windows, block_of, blocks, pairs, starts)
    return pairs[: starts[-1]], starts[:-1]  # gaps make no pairs


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _sort_pairs(
    windows: np.ndarray, block_of: np.ndarray, blocks: int, pairs: np.ndarray, starts: np.ndarray
) -> None:
    """A counting sort: the first pass sizes the tiles, and the second fills them."""
    for filling in range(2):
        for at in range(len(windows)):
            centre = windows[at, 0]
            column = block_of[centre] + 2 - filling
            for other in range(at - windows[at, 1], at + windows[at, 2]):
                context = windows[np.uint64(other + (other >= at)), 0]
                if context != GAP:
                    tile = np.uint64(block_of[np.uint32(context)] * blocks + column)
                    if filling:
                        pairs[np.uint64(starts[tile]), 0] = context
                        pairs[np.uint64(starts[tile]), 1] = centre
                    starts[tile] += 1
        if not filling:
            for index in range(1, len(starts)):
                starts[index] += starts[index - 1]
