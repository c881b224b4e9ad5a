"""Threads, for many models or within one, that give the same result however many they are.

Within a model, words are dealt into blocks. Tile (i, j) changes only block i's word vectors and
block j's context vectors, so tiles with no block in common can run at once. Each block meets its
tiles in one fixed order, whichever thread runs them.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from connote.runtime.parallel import run_jobs, thread_count
from connote.runtime.progress import progress

MOST_BLOCKS = 64
# Each number's bits, moved apart to every other place.
_SPREAD_BITS = [int(f"{number:b}", 4) for number in range(MOST_BLOCKS)]

# Set while a replicate trains on a worker thread, which Ctrl-C does not reach.
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


def run_trainings(
    train: Callable[[Any, int], Any],
    jobs: Sequence[Any],
    unit: str,
    threads: int | None,
    client: Any,
) -> list[Any]:
    """`train(job, its_threads)` for each job, in order. `train` travels to each worker once.

    The jobs share the cores and one progress bar, and Ctrl-C stops their models.
    """
    bar = partial(progress, label="Training", total=len(jobs), unit=unit)
    if client is not None:
        return list(bar(run_jobs(_watched, jobs, train, 1, None, client=client)))
    cores, stop = thread_count(threads), threading.Event()
    results = run_jobs(_watched, jobs, train, max(1, cores // len(jobs)), stop, threads=cores)
    # This thread only waits, so that on Ctrl-C it is free to call off the models under way.
    with ThreadPoolExecutor(1) as runner:
        try:
            return [runner.submit(next, results).result() for _ in bar(jobs)]
        finally:
            stop.set()


def _watched(
    job: Any, train: Callable[[Any, int], Any], threads: int, stop: threading.Event | None
) -> Any:
    token = _abandoned.set(stop or threading.Event())
    try:
        return train(job, threads)
    finally:
        _abandoned.reset(token)


def _stop_if_abandoned() -> None:
    if (event := _abandoned.get()) is not None and event.is_set():
        raise CancelledError


@contextmanager
def reporting(label: str, total: float, unit: str) -> Iterator[Callable[[float], None]]:
    """A function to call with each step's size. Replicates share one bar, so show none."""
    if _abandoned.get() is not None:
        yield lambda _: _stop_if_abandoned()
    else:
        with progress(label=label, total=total, unit=unit) as bar:
            yield bar.update


class _Tiles:
    """Hands out the tiles of one pass. At its step s, row block i meets column block i ^ s.

    So each half of the rows keeps to one half of the columns for half the pass, and likewise each
    quarter. A thread that keeps to its own rows seldom needs vectors from another core's cache.
    """

    def __init__(self, blocks: int, threads: int) -> None:
        self.blocks, self.threads = blocks, threads
        self.steps = [0] * blocks  # that each row has finished
        self.ready = set(range(blocks))
        self.left = blocks * blocks
        self.changed = threading.Condition()

    def take(self, thread: int) -> tuple[int, int] | None:
        """Wait for a tile that can run. None once all are taken."""

        def preference(i: int) -> tuple[bool, int]:
            # Interleaving the bits finishes each small square of tiles while it is in the cache.
            order = 2 * _SPREAD_BITS[self.steps[i]] + _SPREAD_BITS[i]
            return i * self.threads // self.blocks != thread, order

        with self.changed:
            self.changed.wait_for(lambda: self.ready or self.left <= 0)
            if self.left <= 0:
                return None
            i = min(self.ready, key=preference)
            self.ready.remove(i)
            self.left -= 1
            return i, i ^ self.steps[i]

    def finish(self, i: int) -> None:
        with self.changed:
            step = self.steps[i] = self.steps[i] + 1
            partner = i ^ step ^ (step - 1)  # the two rows swap columns
            if step < self.blocks and self.steps[partner] == step:
                self.ready |= {i, partner}
                self.changed.notify_all()

    def call_off(self) -> None:
        with self.changed:
            self.left = 0
            self.changed.notify_all()


class Crew(ThreadPoolExecutor):
    """The calling thread and its helpers."""

    def __init__(self, threads: int) -> None:
        super().__init__(max(1, threads - 1))
        self.threads = threads

    def run_tiles(
        self,
        train: Callable[[int, int], float],
        blocks: int,
        meanwhile: Callable[[], Any] = lambda: None,
    ) -> tuple[float, Any]:
        """Sum `train(i, j)` over all tiles; `blocks` is a power of two.

        Also gives the result of `meanwhile`, which runs beside them.
        """
        tiles, losses = _Tiles(blocks, min(self.threads, blocks)), []

        def work(thread: int) -> None:
            try:
                while tile := tiles.take(thread):
                    _stop_if_abandoned()
                    losses.append(train(*tile))
                    tiles.finish(tile[0])
            finally:
                tiles.call_off()

        try:
            helpers = [self.submit(work, thread) for thread in range(1, tiles.threads)]
            other = meanwhile()
            work(0)
        finally:
            tiles.call_off()
        for helper in helpers:
            helper.result()
        return math.fsum(losses), other  # exact, so the same in any order

    def map_all(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """`function` of each of a few items. This thread takes the first."""
        if self.threads == 1:
            return [function(item) for item in items]
        others = [self.submit(function, item) for item in items[1:]]
        return [function(items[0]), *(other.result() for other in others)]
