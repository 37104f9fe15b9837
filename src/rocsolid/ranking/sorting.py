"""Sort runs with NumPy's vectorised sort, many short ones in a single call."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking import blocks
from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array
from rocsolid.ranking.partition import Runs
from rocsolid.ranking.threads import parallel_map

Result = TypeVar("Result")


def sort_batches(runs: Runs, finish: Callable[[slice], Result]) -> list[Result]:
    """Sort every run, calling `finish` on each batch of runs while it is still in the cache."""
    starts, sizes = runs.edges[:-1], runs.edges[1:] - runs.edges[:-1]
    window, long = starts // blocks.STRETCH, sizes > blocks.STRETCH // 4
    opens = (window[1:] != window[:-1]) | long[1:] | long[:-1]
    bounds = [0, *(np.flatnonzero(opens) + 1).tolist(), sizes.size]

    def work(batch: slice) -> Result:
        _sort_runs(runs.entries, starts[batch], sizes[batch])
        return finish(batch)

    batches = [slice(start, stop) for start, stop in pairwise(bounds)]
    if runs.entries.size < 2 * blocks.STRETCH:
        return [work(batch) for batch in batches]
    return parallel_map(work, batches)


def _sort_runs(entries: Array, starts: Array, sizes: Array) -> None:
    if sizes.size <= 4:
        for start, size in zip(starts.tolist(), sizes.tolist(), strict=True):
            if not _is_sorted(run := entries[start : start + size]):
                run.sort()
        return
    # Runs of like length are padded into the rows of one matrix.
    widths = np.zeros((64, 2), np.int64)
    _measure_lengths(sizes, widths)
    for length_class in np.flatnonzero(widths[:, 0]).tolist():
        padded = np.empty(widths[length_class], entries.dtype)
        _exchange(entries, starts, sizes, length_class, padded, True)
        padded.sort(axis=1)
        _exchange(entries, starts, sizes, length_class, padded, False)


@kernel
def _is_sorted(run: Array) -> bool:
    for start in range(1, run.size, 64):
        descents = 0
        for i in range(u64(start), u64(min(start + 64, run.size))):
            descents += run[i] < run[i - u64(1)]
        if descents:
            return False
    return True


@kernel
def _measure_lengths(sizes: Array, widths: Array) -> None:
    """Count the runs of over 2**c and up to 2**(c + 1) entries, and find the longest of each."""
    for size in sizes:
        if size > 1:
            length_class = 0
            while 2 << length_class < size:
                length_class += 1
            widths[length_class, 0] += 1
            widths[length_class, 1] = max(widths[length_class, 1], size)


@kernel
def _exchange(
    entries: Array, starts: Array, sizes: Array, length_class: int, padded: Array, outward: bool
) -> None:
    row = 0
    for run in range(sizes.size):
        if 1 << length_class < sizes[run] <= 2 << length_class:
            start, size = u64(starts[run]), u64(sizes[run])
            if outward:
                for i in range(size):
                    padded[row, i] = entries[start + i]
                for i in range(size, u64(padded.shape[1])):
                    padded[row, i] = ~u64(0)
            else:
                for i in range(size):
                    entries[start + i] = padded[row, i]
            row += 1
