"""The route for a rare class: sort only that class, and count all rows into its gaps."""

from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.blocks import Blocks, Detail, StoredRanking, all_blocks
from rocsolid.ranking.compiled import kernel, prefetch
from rocsolid.ranking.grid import cell_of, fill_grid
from rocsolid.ranking.keys import TILE, Array, NanScoreError, is_nan, to_key
from rocsolid.ranking.packed import PackedRanking
from rocsolid.ranking.rows import Rows
from rocsolid.ranking.threads import chunks, parallel_map, shares

_LAST_KEY = np.iinfo(u64).max


def rank_rare(rows: Rows, rare_is_positive: bool, *, keep_rows: bool) -> StoredRanking:
    """Rank plain rows whose segments lie end to end, collapsing the common class's runs."""
    n, coding, n_segments = rows.scores.size, rows.coding, rows.n_segments
    length = n // n_segments
    index = np.concatenate(
        parallel_map(
            lambda c: c.start + np.flatnonzero(rows.positive[c] == rare_is_positive),
            chunks(slice(0, n), 1 << 19),
        )
    )
    scores, segment = rows.scores[index], rows.segment_of(index)
    alone = Rows(scores, np.ones(index.size, bool), rows.lower, None, None, segment, n_segments)
    rare = all_blocks(PackedRanking(alone, coding.keys(scores[:1])), Detail.SCORES)

    # Each segment's keys end in a sentinel. Key j has two slots: the gap before it, then itself.
    sizes = np.ones(n_segments, np.int64)
    sizes[rare.segment] += np.diff(rare.edges)
    edges = np.concatenate([[0], np.cumsum(sizes)])
    real = np.ones(edges[-1], bool)
    real[edges[1:] - 1] = False
    keys = np.full(edges[-1], _LAST_KEY, u64)
    keys[real] = rare.key
    slot_of_row = np.empty(n if keep_rows else 0, np.uint32)
    n_cells = min(max(32 * int(sizes.max()), 64), 1 << 18)

    def count(share: slice) -> Array:
        counts = np.zeros(2 * keys.size, np.int64)
        table, tile = np.empty(n_cells, np.uint32), np.empty((3, TILE), u64)
        contiguous = rows.scores.flags.c_contiguous
        for chunk in [share] if contiguous else chunks(share, 1 << 19):
            bits, place = coding.bits(rows.scores[chunk]), (chunk.start, length)
            slots = slot_of_row[chunk]
            if _count_slots(bits, coding.masks, place, keys, edges, table, tile, counts, slots):
                raise NanScoreError
        return counts

    common = np.sum(parallel_map(count, shares(n)), axis=0, dtype=float)
    scarce = np.zeros(common.size)
    scarce[1::2][real] = rare.pos
    common -= scarce
    neg, pos = (common, scarce) if rare_is_positive else (scarce, common)
    found = Blocks(np.repeat(keys, 2), neg, pos, neg, pos, 2 * edges, np.arange(n_segments))
    return StoredRanking(
        coding,
        n_segments,
        list(found.cut()),
        detail=Detail.THRESHOLDS if rare_is_positive else Detail.RUNS,
        block_of_row=slot_of_row if keep_rows else None,
    )


@kernel
def _count_slots(
    bits: Array,
    masks: Array,
    place: tuple[int, int],
    keys: Array,
    edges: Array,
    table: Array,
    tile: Array,
    counts: Array,
    slot_of_row: Array,
) -> Any:
    """Count the rows of each slot, and return how many scores are NaN."""
    top, sign, offset, flip, largest = masks[0], masks[1], masks[2], masks[3], masks[4]
    first_row, length = place
    one, nans = u64(1), u64(0)
    own, cells, slots = tile[0], tile[1], tile[2]
    start = 0
    while start < bits.size:
        segment = (first_row + start) // length
        stop = min(bits.size, (segment + 1) * length - first_row)
        base = u64(edges[segment])
        known = keys[edges[segment] : edges[segment + 1]]
        grid = fill_grid(known[: max(1, known.size - 1)], table)
        for first in range(start, stop, TILE):
            at, size = u64(first), u64(min(TILE, stop - first))
            for i in range(size):
                own[i] = key = to_key(bits[at + i], sign, offset, flip)
                cells[i] = cell_of(key, grid)
                nans += is_nan(bits[at + i], top, largest)
            for i in range(size):
                slots[i] = table[cells[i]]
            for i in range(size):
                key, j = own[i], slots[i]
                j += u64(known[j] < key)
                slots[i] = (base + j) * u64(2)
                if known[j] <= key:
                    beyond = u64(table[cells[i] + one])
                    while j < beyond:
                        middle = (j + beyond) >> one
                        j, beyond = (middle + one, beyond) if known[middle] < key else (j, middle)
                    slots[i] = (base + j) * u64(2) + u64(known[j] == key)
            for i in range(size):
                prefetch(bits, at + i + u64(TILE))
                counts[slots[i]] += 1
            if slot_of_row.size:
                for i in range(size):
                    slot_of_row[at + i] = slots[i]
        start = stop
    return nans
