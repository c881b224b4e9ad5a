"""Every word's average context, in one pass over the corpus and with no word-by-word matrix."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from connote.encode.pooling import ContextVectors, Pooling
from connote.model.embedder import Windows
from connote.runtime.jit import kernel, read_only
from connote.runtime.parallel import run_jobs
from connote.runtime.progress import progress
from connote.stats.units import compacted
from connote.text.storage import offsets_of

_MIN_SHARD = 400_000
_MAX_SHARD = 4_000_000
_SHARD_A_WORD = 40  # each shard returns a row a word, which must cost little beside its pass
_TOKENS_A_BLOCK = 4_096

Shard = tuple[np.ndarray, np.ndarray, int, int]  # ids with margins, bounds, first and last position


def average_contexts(
    ids: np.ndarray,
    bounds: np.ndarray,
    context: ContextVectors,
    wanted: np.ndarray,
    window: int,
    pooling: Pooling,
    threads: int | None = None,
    client: Any = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Those of the `wanted` word ids that have any known context, and their average contexts.

    Shards do not depend on the number of threads, and are added in order, so neither does this.
    """
    slot_of = np.full(len(context.rows) + 1, -1)  # the last entry serves gaps
    slot_of[wanted] = np.arange(len(wanted))
    totals, divisors = np.zeros((len(wanted), context.dim)), np.zeros(len(wanted))
    size = int(np.clip(_SHARD_A_WORD * len(wanted), _MIN_SHARD, _MAX_SHARD))
    shards = _shards(ids, bounds, size, window)
    results = run_jobs(
        _sum_shard, shards, context, slot_of, window, pooling, threads=threads, client=client
    )
    n_shards = -(-len(ids) // size)
    for slots, sums, counts in progress(results, label="Averaging contexts", total=n_shards):
        totals[slots] += sums
        divisors[slots] += counts
    seen = divisors > 0
    totals /= np.where(seen, divisors, 1)[:, None]
    return wanted[seen], totals if seen.all() else totals[seen]


def _shards(ids: np.ndarray, bounds: np.ndarray, size: int, window: int) -> Iterator[Shard]:
    for first in range(0, len(ids), size):
        last = min(first + size, len(ids))
        low, high = max(first - window, 0), min(last + window, len(ids))
        inner = bounds[np.searchsorted(bounds, low, "right") : np.searchsorted(bounds, high)]
        yield ids[low:high], np.concatenate([[low], inner, [high]]) - low, first - low, last - low


def _sum_shard(
    shard: Shard, context: ContextVectors, slot_of: np.ndarray, window: int, pooling: Pooling
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    ids, bounds, first, last = shard
    slots = slot_of[ids[first:last]]
    start = np.flatnonzero(slots >= 0)
    present, slots = compacted(slots[start])
    windows = Windows.around(start + first, start + (first + 1), bounds, window)
    return present, *context.averages(ids, windows, slots, len(present), pooling)


def sorted_positions(ids: np.ndarray, counts: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The positions of each wanted id in turn, found in one pass. `counts` is for every id."""
    start, stop = np.array([0]), np.array([len(ids)])
    return placed_uses(ids, counts, wanted, start, stop, start)[0]


def placed_uses(
    ids: np.ndarray,
    counts: np.ndarray,
    wanted: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    first_places: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The places of the wanted ids in some stretches, and where each id's begin and end.

    Stretches are gone through in the order given, and each counts from its own first place.
    """
    begins = offsets_of(counts[wanted])[:-1]
    next_free = np.full(1 + len(counts), -1)  # the first entry serves gaps
    next_free[1 + wanted] = begins
    places = np.empty(counts[wanted].sum(), np.int64)
    _place(read_only(ids), starts, stops, first_places, next_free, places)
    return places, begins, next_free[1 + wanted]


@kernel()
def _place(
    ids: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    first_places: np.ndarray,
    next_free: np.ndarray,
    places: np.ndarray,
) -> None:
    # Uses are noted without a branch and then sorted, since no processor could predict it.
    noted = np.empty(_TOKENS_A_BLOCK, np.uint32)
    for stretch in range(len(starts)):
        for first in range(starts[stretch], stops[stretch], _TOKENS_A_BLOCK):
            block, n_noted = ids[first : min(first + _TOKENS_A_BLOCK, stops[stretch])], np.uint64(0)
            for offset in range(len(block)):
                noted[n_noted] = offset
                n_noted += np.uint64(next_free[np.uint32(block[offset] + 1)] >= 0)
            first_place = first_places[stretch] + first - starts[stretch]
            for offset in noted[:n_noted]:
                word = np.uint32(block[offset] + 1)
                places[np.uint64(next_free[word])] = first_place + offset
                next_free[word] += 1
