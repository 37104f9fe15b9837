"""Deal rows into runs that can be sorted apart: score ranges of one curve, or groups.

A row becomes one integer, an *entry*: its key, then its row number where that is kept, then a bit
that is set for a negative. All keys of a run share their top bit, which frees the room for that.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.compiled import inlined, kernel, prefetch
from rocsolid.ranking.grid import cell_of, fill_grid
from rocsolid.ranking.keys import TILE, Array, NanScoreError, is_nan, read_only, to_key
from rocsolid.ranking.rows import Rows
from rocsolid.ranking.threads import chunks, parallel_map, shares

ROWS_PER_RUN = 28_000
_MOST_RANGES = 255  # more streams than this slow the dealing by more than they speed the sort
_CELLS = 1 << 13
#: The first arguments of both kernels: some rows, and how to find their runs.
_Source = tuple[Array, Array, Array, Array, Array, Array]
_ONE_CURVE = read_only(np.empty(0, np.int32))


@dataclass(frozen=True, slots=True)
class Runs:
    """Unsorted entries. Run `i` is `edges[i]:edges[i + 1]`, and its keys start with `top[i]`."""

    entries: Array
    edges: Array
    segment: Array
    top: Array
    row_bits: int


def partition(rows: Rows, probe: Array, *, keep_rows: bool) -> Runs:
    """Deal `rows` into runs. `probe` is a sorted sample of their keys."""
    n, coding = rows.scores.size, rows.coding
    masks, top_bit = coding.masks, coding.masks[0]
    grouped = rows.n_segments > 1
    n_ranges = 1 if grouped else min(n // ROWS_PER_RUN + 1, _MOST_RANGES)
    grid, ranges = np.empty(5, u64), np.empty(_CELLS if n_ranges > 1 else 3, np.uint32)
    last_low_run = _plan_ranges(probe, n_ranges, top_bit, ranges, grid)
    run_of_half_cell = np.repeat(ranges.astype(np.uint8), 2)
    run_of_half_cell[1::2] += 1
    n_runs = rows.n_segments * (n_ranges + 1)
    parts = shares(n, most=n // n_runs)
    sizes = np.zeros((len(parts), n_runs + 8), np.int64)  # padded: threads share no cache line
    in_place = rows.scores.flags.c_contiguous and (rows.segment is not None or not grouped)

    def sources(part: int) -> Iterator[tuple[slice, _Source]]:
        tile = np.empty((2, TILE), u64)
        for chunk in chunks(parts[part], 1 << (21 if in_place else 17)):
            segment = read_only(rows.segment_of(chunk)) if grouped else _ONE_CURVE
            yield (
                chunk,
                (coding.bits(rows.scores[chunk]), masks, segment, grid, run_of_half_cell, tile),
            )

    def count(part: int) -> None:
        if any(_count(*source, sizes[part]) for _, source in sources(part)):
            raise NanScoreError

    parallel_map(count, range(len(parts)))
    edges = np.zeros(n_runs + 9, np.int64)
    np.cumsum(sizes.sum(axis=0), out=edges[1:])
    cursors = (edges[:-1] + np.cumsum(sizes, axis=0) - sizes).view(u64)
    row_bits = n.bit_length() if keep_rows else 0
    wide = keep_rows or coding.dtype.itemsize == 8
    entries = np.empty(n, u64 if wide else np.uint32)
    window = np.array([*_likely_range(probe, int(top_bit)), (1 << row_bits) - 1], u64)

    def deal(part: int) -> None:
        for chunk, source in sources(part):
            positive = read_only(rows.positive[chunk])
            _deal(*source, positive, window, chunk.start, cursors[part], entries)

    parallel_map(deal, range(len(parts)))
    filled = np.flatnonzero(edges[1:] > edges[:-1])
    segment, run = np.divmod(filled, n_ranges + 1)
    top = (run > last_low_run).astype(u64) * top_bit
    return Runs(entries, np.append(edges[filled], n), segment, top, row_bits)


def _likely_range(probe: Array, top: int) -> tuple[int, int, int]:
    """Return a range that holds nearly all keys, and the shift that stretches it over 64 bits.

    Beside a row number only a key's high bits fit, so they should be the ones that differ.
    """
    margin = 16 * (int(probe[-1]) - int(probe[0])) + 1024 if probe.size > 100 else 2 * top
    low, high = max(int(probe[0]) - margin, 0), min(int(probe[-1]) + margin, 2 * top - 1)
    return low, high, 64 - (high - low).bit_length()


@kernel
def _plan_ranges(probe: Array, n_ranges: int, top: Any, table: Array, stored: Array) -> Any:
    """Share the grid's cells evenly among ranges, and return the range that holds the top bit."""
    grid = fill_grid(probe, table)
    for i in range(5):
        stored[i] = grid[i]
    step = n_ranges / (probe.size + 1)
    for cell in range(table.size):
        table[cell] = int(table[cell] * step)
    return table[cell_of(top, grid)]


@inlined
def _find_runs(
    bits: Array, masks: Array, segment: Array, stored: Array, table: Array, at: Any, runs: Array
) -> None:
    """Fill `runs` with those of the rows from `at` on."""
    top, sign, offset, flip = masks[0], masks[1], masks[2], masks[3]
    grid = stored[0], stored[1], stored[2], stored[3], stored[4]
    for i in range(u64(runs.size)):
        key = to_key(bits[at + i], sign, offset, flip)
        place = u64(segment[at + i]) if segment.size else cell_of(key, grid)
        runs[i] = place * u64(2) + u64(key >= top)
    if segment.size == 0:
        for i in range(runs.size):
            runs[i] = table[runs[i]]


@kernel
def _count(
    bits: Array, masks: Array, segment: Array, grid: Array, table: Array, tile: Array, sizes: Array
) -> Any:
    """Count each run's rows, and return how many scores are NaN."""
    top, largest, nans = masks[0], masks[4], u64(0)
    for start in range(0, bits.size, TILE):
        at, runs = u64(start), tile[0, : bits.size - start]
        _find_runs(bits, masks, segment, grid, table, at, runs)
        for i in range(u64(runs.size)):
            nans += is_nan(bits[at + i], top, largest)
        for i in range(runs.size):
            sizes[runs[i]] += 1
    return nans


@kernel
def _deal(
    bits: Array,
    masks: Array,
    segment: Array,
    grid: Array,
    table: Array,
    tile: Array,
    positive: Array,
    window: Array,
    first_row: int,
    cursors: Array,
    entries: Array,
) -> None:
    top, sign, offset, flip = masks[0], masks[1], masks[2], masks[3]
    low, high, lift, row_mask = window[0], window[1], window[2], window[3]
    for start in range(0, bits.size, TILE):
        at, runs, packed = u64(start), tile[0, : bits.size - start], tile[1]
        _find_runs(bits, masks, segment, grid, table, at, runs)
        for i in range(u64(runs.size)):
            key = to_key(bits[at + i], sign, offset, flip)
            entry = key & ~top
            if row_mask:
                near = (min(max(key, low), high) - low) << lift >> u64(1)
                entry = (near & ~row_mask) | (u64(first_row) + at + i)
            packed[i] = (entry << u64(1)) | u64(not positive[at + i])
        for i in range(u64(runs.size)):
            place = cursors[runs[i]]
            cursors[runs[i]] = place + u64(1)
            # The hardware's own prefetching is lost among this many streams.
            prefetch(entries, place + u64(16))
            prefetch(bits, at + i + u64(TILE))
            entries[place] = packed[i]
