"""The accumulator beside one call on all the rows, and the memory that it holds."""

import time
import tracemalloc
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from harness import heading, limit, race, scores, wanted

import rocsolid as rs

ROWS, BATCH = 10_000_000, 1024
SIZES = {"100": 100, "10,000": 10_000, "1M": 1_000_000, "10M": ROWS}


def fed(batches: Sequence[tuple[Any, Any]]) -> rs.Accumulator:
    accumulator = rs.Accumulator()
    for labels, batch in batches:
        accumulator.update(labels, batch)
    return accumulator


def split(y: Any, s: Any) -> list[tuple[Any, Any]]:
    return [(y[at : at + BATCH], s[at : at + BATCH]) for at in range(0, len(y), BATCH)]


def held_bytes(batches: Sequence[tuple[Any, Any]]) -> int:
    """Return the most memory in use while feeding these batches."""
    tracemalloc.start()
    fed(batches)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    heading("The accumulator")
    for (size, n), dtype in product(SIZES.items(), ("float64", "float32")):
        if wanted(name := f"accumulator, {size} by 1,024, {dtype}"):
            y, s = scores(n)
            arrays = y.astype(np.int64), s.astype(dtype)
            batches, target = split(*arrays), 3 if n == ROWS else None
            whole = {"one rs.auc": lambda arrays=arrays: rs.auc(*arrays)}
            race(name, lambda b=batches: fed(b).roc().auc, whole, target, at_most=True, tolerance=0)
    y, s = scores(ROWS)
    if wanted(name := "accumulator memory, float64"):
        # A score and a label for each row, and up to a million rows of spare room.
        limit(name, held_bytes(split(y, s)) / ROWS, 10, "B/row")
    if wanted(name := "accumulator memory, 1B float16 scores"):
        pixels = [(y[:1_000_000], s[:1_000_000].astype(np.float16))]
        fed(pixels * 4)  # compile
        start = time.perf_counter()
        limit(name, held_bytes(pixels * 1000) / 1e6, 32, "MB")
        print(f"  fed in {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
