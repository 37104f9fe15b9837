"""The one thread pool."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

from rocsolid.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Fewer rows than this are done before another thread would have woken up.
ROWS_PER_THREAD = 50_000

_inside = threading.local()


def thread_count() -> int:
    """Return how many threads one call may use."""
    if wanted := os.environ.get("ROCSOLID_NUM_THREADS"):
        if not wanted.isdecimal() or int(wanted) < 1:
            raise InputError(
                f"ROCSOLID_NUM_THREADS is {wanted!r}. Set it to a whole number from 1, or unset it."
            )
        return int(wanted)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # joblib, Dask and torchrun tell each worker its share of the machine through this variable.
    if (share := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, min(cores or 1, int(share)))
    processes = sys.modules.get("multiprocessing")
    return 1 if processes and processes.current_process().daemon else cores or 1


@cache
def _pool(helpers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(helpers, thread_name_prefix="rocsolid")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads


def shares(n_rows: int, most: int = sys.maxsize) -> list[slice]:
    """Cut `n_rows` into one range for each thread worth waking."""
    count = 1 if n_rows < 2 * ROWS_PER_THREAD else thread_count()
    count = max(1, min(count, n_rows // ROWS_PER_THREAD, most))
    return [slice(n_rows * i // count, n_rows * (i + 1) // count) for i in range(count)]


def chunks(rows: slice, size: int = 1 << 17) -> list[slice]:
    """Cut a range of rows into ranges that fit the processor's cache."""
    return [slice(at, min(at + size, rows.stop)) for at in range(rows.start, rows.stop, size)]


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply `work` to each item, on this thread and on whichever helpers are free."""
    threads = thread_count() if len(items) > 1 and not getattr(_inside, "busy", False) else 1
    if threads == 1:
        return [work(item) for item in items]
    results: dict[int, Result] = {}
    waiting = iter(range(len(items)))

    def drain() -> None:
        _inside.busy = True
        try:
            for index in waiting:
                results[index] = work(items[index])
        finally:
            _inside.busy = False
            for _ in waiting:  # after a failure or Ctrl-C, leave the other threads nothing to do
                pass

    helpers = [_pool(threads - 1).submit(drain) for _ in range(min(threads, len(items)) - 1)]
    try:
        drain()
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        wait(started)
    for helper in started:
        helper.result()
    return [results[index] for index in range(len(items))]


def map_whole_jobs(
    work: Callable[[Item], Result], items: Sequence[Item], n_rows: int
) -> list[Result]:
    """Give each thread whole jobs if that leaves none idle, and so wake them only once."""
    if n_rows >= ROWS_PER_THREAD and len(items) % thread_count() == 0:
        return parallel_map(work, items)
    return [work(item) for item in items]
