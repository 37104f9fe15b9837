"""A table that says in one look-up roughly where a key falls among some sorted keys.

The grid is even in key space, less the widest gap between the sorted keys. That gap is where
logits cross zero or where an outlier lies, and it would otherwise take nearly all the cells.
"""

from typing import Any

from numpy import uint64 as u64

from rocsolid.ranking.compiled import inlined
from rocsolid.ranking.keys import Array

Grid = tuple[Any, Any, Any, Any, Any]


@inlined
def cell_of(key: Any, grid: Grid) -> Any:
    """Return a key's cell. A larger key never gets a smaller cell."""
    low, gap_low, gap_high, high, shift = grid
    before = key if key > low else low
    before = before if before < gap_low else gap_low
    after = key if key > gap_high else gap_high
    after = after if after < high else high
    return (before - low + after - gap_high) >> shift


@inlined
def fill_grid(keys: Array, first: Array) -> Grid:
    """Set `first[cell]` to the number of ascending `keys` in earlier cells, and return the grid.

    `first` has at least 3 entries, since no shift brings all 64-bit keys into one cell.
    """
    low, high = keys[0], keys[keys.size - 1]
    gap_low = gap_high = high
    for i in range(1, keys.size):
        if keys[i] - keys[i - 1] > gap_high - gap_low:
            gap_low, gap_high = keys[i - 1], keys[i]
    shift = u64(0)
    while (gap_low - low + high - gap_high) >> shift >= u64(first.size - 1):
        shift += u64(1)
    grid = low, gap_low, gap_high, high, shift
    for cell in range(first.size):
        first[cell] = 0
    for i in range(keys.size):
        first[cell_of(keys[i], grid) + u64(1)] += 1
    total = 0
    for cell in range(first.size):
        total += first[cell]
        first[cell] = total
    return grid
