"""Run independent jobs on this machine's cores or on a Dask cluster, through the same code."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from connote.errors import ConnoteError, check_count

Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """The threads asked for, or one for each core that this process may use."""
    if threads is not None:
        check_count("threads", threads, maximum=1024)
        return threads
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def worker_count(threads: int | None, client: Any) -> int:
    """How many jobs `run_jobs` runs at once."""
    if client is None:
        return thread_count(threads)
    if not hasattr(client, "scatter"):
        raise ConnoteError(f"client must be a distributed.Client, not {type(client).__name__}.")
    return max(1, sum(client.nthreads().values()))


class lazy(Generic[Result]):
    """`functools.cached_property`, without the one lock for all instances that it has in 3.11."""

    def __init__(self, function: Callable[[Any], Result]) -> None:
        self._function = function

    def __get__(self, instance: Any, owner: type | None = None) -> Result:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self._function.__name__, self._function(instance))


def run_jobs(
    function: Callable[..., Result],
    jobs: Iterable[Any],
    *shared: Any,
    threads: int | None = None,
    client: Any = None,
) -> Iterator[Result]:
    """Yield `function(job, *shared)` for each job, in order.

    Few jobs are under way at once, so `jobs` can stream. With a `distributed.Client`, `function`
    must be importable, and `shared` travels to each worker once.
    """
    if client is not None:
        ahead = 2 * worker_count(threads, client)
        [remote] = client.scatter([_Boxed(shared)], hash=False)
        yield from _in_order(
            (client.submit(_call, function, _Boxed((job,)), remote, pure=False) for job in jobs),
            ahead,
        )
    elif (workers := thread_count(threads)) == 1:
        yield from (function(job, *shared) for job in jobs)
    else:
        with ThreadPoolExecutor(workers) as pool:
            yield from _in_order((pool.submit(function, job, *shared) for job in jobs), 2 * workers)


class _Boxed:
    """Arguments in a box, so that Dask does not search them for task keys."""

    def __init__(self, values: tuple[Any, ...]) -> None:
        self.values = values


def _call(function: Callable[..., Result], job: _Boxed, shared: _Boxed) -> Result:
    return function(*job.values, *shared.values)


def _in_order(futures: Iterator[Any], ahead: int) -> Iterator[Any]:
    pending: deque[Any] = deque()
    try:
        for future in futures:
            pending.append(future)
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
