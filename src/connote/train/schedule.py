"""Threads that give the same result however many they are.

Words are dealt into blocks. Tile (i, j) changes only block i's word vectors and block j's context
vectors, so tiles with no block in common can run at once. Each block meets its tiles in one fixed
order, whichever thread runs them.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from connote.runtime.progress import progress

# Set while a replicate trains on a worker thread, which Ctrl-C does not reach.
abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


def stop_if_abandoned() -> None:
    if (event := abandoned.get()) is not None and event.is_set():
        raise CancelledError


@contextmanager
def reporting(label: str, total: float, unit: str) -> Iterator[Callable[[float], None]]:
    """A function to call with each step's size. Replicates share one bar, so show none."""
    if abandoned.get() is not None:
        yield lambda _: stop_if_abandoned()
    else:
        with progress(label=label, total=total, unit=unit) as bar:
            yield bar.update


class Crew(ThreadPoolExecutor):
    """The calling thread and its helpers."""

    def __init__(self, threads: int) -> None:
        super().__init__(max(1, threads - 1))
        self.helpers = threads - 1

    def run(self, tasks: Sequence[Callable[[], Any]], needs: Sequence[Sequence[int]]) -> list[Any]:
        """Each task's result. A task waits for the earlier tasks that it `needs`."""
        results: list[Any] = [None] * len(tasks)
        waiting = deque(range(len(tasks)))
        unfinished = [threading.Lock() for _ in tasks]
        for lock in unfinished:
            lock.acquire()
        failed = threading.Event()

        def work() -> None:
            try:
                while not failed.is_set() and (task := _take(waiting)) is not None:
                    stop_if_abandoned()
                    if all(_finishes(unfinished[earlier], failed) for earlier in needs[task]):
                        results[task] = tasks[task]()
                        unfinished[task].release()
            except BaseException:
                failed.set()
                raise

        helpers = [self.submit(work) for _ in range(self.helpers)]
        work()
        for helper in wait(helpers).done:
            helper.result()
        return results

    def run_tiles(
        self,
        train: Callable[[int, int], float],
        shifts: Sequence[int],
        meanwhile: Callable[[], Any] = lambda: None,
    ) -> tuple[float, Any]:
        """Sum `train(i, j)` over all tiles, one shifted diagonal after another.

        Also gives the result of `meanwhile`, which runs beside them.
        """
        blocks = len(shifts)
        tasks: list[Callable[[], Any]] = [meanwhile]
        needs: list[tuple[int, ...]] = [()]
        last_of_row: dict[int, int] = {}
        last_of_column: dict[int, int] = {}
        for shift in shifts:
            for i in range(blocks):
                j = (i + shift) % blocks
                needs.append((last_of_row[i], last_of_column[j]) if i in last_of_row else ())
                last_of_row[i] = last_of_column[j] = len(tasks)
                tasks.append(partial(train, i, j))
        other, *losses = self.run(tasks, needs)
        return sum(losses), other


def _take(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _finishes(unfinished: threading.Lock, failed: threading.Event) -> bool:
    while not unfinished.acquire(timeout=0.05):
        if failed.is_set():
            return False
    unfinished.release()
    return True
