"""Deal rows into runs that can be sorted apart: score ranges of one curve, or groups.

A row becomes one integer, an *entry*: its key, then its row number where that is kept, then a bit
that is set for a negative. All keys of a run share their top bit, which frees the room for that.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.compiled import kernel, prefetch
from rocsolid.ranking.grid import cell_of, fill_grid
from rocsolid.ranking.keys import Array, read_only, to_key
from rocsolid.ranking.rows import Rows
from rocsolid.ranking.threads import chunks, parallel_map, shares

ROWS_PER_RUN = 28_000
_MOST_RANGES = 255  # so that a run's number fits one byte
_CELLS = 1 << 13
_TILE = 1024


@dataclass(frozen=True, slots=True)
class Runs:
    """Unsorted entries. Run `i` is `edges[i]:edges[i + 1]`, and its keys start with `top[i]`."""

    entries: Array
    edges: Array
    segment: Array
    top: Array
    row_bits: int


def partition(rows: Rows, probe: Array, *, keep_rows: bool) -> Runs:
    """Deal `rows` into runs. `probe` is a sorted sample of one curve's keys."""
    n, coding = rows.scores.size, rows.coding
    masks, top_bit = coding.masks, coding.masks[0]
    if grouped := rows.n_segments > 1:
        n_runs = 2 * rows.n_segments
        segment, in_top_half = np.divmod(np.arange(n_runs), 2)
    else:
        n_runs = min(n // ROWS_PER_RUN + 1, _MOST_RANGES) + 1
        ranges = np.empty(_CELLS if n_runs > 2 else 2, np.uint32)
        grid = np.empty(5, u64)
        last_low_run = _plan_ranges(probe, n_runs - 1, top_bit, ranges, grid)
        run_of_half_cell = np.repeat(ranges.astype(np.uint8), 2)
        run_of_half_cell[1::2] += 1
        segment, in_top_half = np.zeros(n_runs, np.int64), np.arange(n_runs) > last_low_run
    run_of_row = np.empty(n, np.uint32 if grouped else np.uint8)
    parts = shares(n, most=n // n_runs)
    sizes = np.zeros((len(parts), n_runs + 8), np.int64)  # padded: threads share no cache line

    def count(part: int) -> None:
        tile = np.empty(_TILE, np.uint32)
        for chunk in chunks(parts[part]):
            bits, runs = coding.bits(rows.scores[chunk]), run_of_row[chunk]
            if grouped:
                _count_groups(bits, masks, read_only(rows.segment_of(chunk)), runs, sizes[part])
            else:
                _count_ranges(bits, masks, grid, run_of_half_cell, tile, runs, sizes[part])

    parallel_map(count, range(len(parts)))
    edges = np.zeros(n_runs + 9, np.int64)
    np.cumsum(sizes.sum(axis=0), out=edges[1:])
    cursors = (edges[:-1] + np.cumsum(sizes, axis=0) - sizes).view(u64)
    row_bits = n.bit_length() if keep_rows else 0
    wide = keep_rows or coding.dtype.itemsize == 8
    entries = np.empty(n, u64 if wide else np.uint32)
    lift = 8 * (entries.itemsize - coding.dtype.itemsize) if keep_rows else 0

    def deal(part: int) -> None:
        for chunk in chunks(parts[part]):
            bits, positive = coding.bits(rows.scores[chunk]), read_only(rows.positive[chunk])
            layout = lift, row_bits, chunk.start
            _deal(bits, masks, positive, run_of_row[chunk], layout, cursors[part], entries)

    parallel_map(deal, range(len(parts)))
    filled = np.flatnonzero(edges[1:] > edges[:-1])
    top = in_top_half[filled].astype(u64) * top_bit
    return Runs(entries, np.append(edges[filled], n), segment[filled], top, row_bits)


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


@kernel
def _count_ranges(
    bits: Array, masks: Array, stored: Array, table: Array, tile: Array, runs: Array, sizes: Array
) -> None:
    top, sign, offset, flip = masks[0], masks[1], masks[2], masks[3]
    grid = stored[0], stored[1], stored[2], stored[3], stored[4]
    for start in range(0, bits.size, tile.size):
        at, size = u64(start), u64(min(tile.size, bits.size - start))
        for i in range(size):  # apart from the counting, so that it is vectorised
            key = to_key(bits[at + i], sign, offset, flip)
            tile[i] = cell_of(key, grid) * u64(2) + u64(key >= top)
        for i in range(size):
            runs[at + i] = run = table[tile[i]]
            sizes[run] += 1


@kernel
def _count_groups(bits: Array, masks: Array, segment: Array, runs: Array, sizes: Array) -> None:
    top, sign, offset, flip = masks[0], masks[1], masks[2], masks[3]
    for i in range(bits.size):
        runs[i] = 2 * segment[i] + (to_key(bits[i], sign, offset, flip) >= top)
    for i in range(bits.size):
        sizes[runs[i]] += 1


@kernel
def _deal(
    bits: Array,
    masks: Array,
    positive: Array,
    runs: Array,
    layout: tuple[int, int, int],
    cursors: Array,
    entries: Array,
) -> None:
    top, sign, offset, flip = masks[0], masks[1], masks[2], masks[3]
    lift, first_row = u64(layout[0]), u64(layout[2])
    row_mask = (u64(1) << u64(layout[1])) - u64(1)
    for i in range(u64(bits.size)):
        key = (to_key(bits[i], sign, offset, flip) & ~top) << lift
        entry = (key & ~row_mask) | ((first_row + i) & row_mask)
        at = cursors[runs[i]]
        cursors[runs[i]] = at + u64(1)
        prefetch(entries, at + u64(16))  # hardware cannot follow this many streams
        entries[at] = (entry << u64(1)) | u64(not positive[i])
