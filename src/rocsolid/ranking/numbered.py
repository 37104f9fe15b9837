"""The sort route that keeps row numbers, for weights and for results that go back to rows.

An entry has room for only the high bits of a 64-bit key, so the order is repaired afterwards.
"""

from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.blocks import Blocks, StoredRanking
from rocsolid.ranking.compiled import kernel, prefetch
from rocsolid.ranking.keys import NO_VALUES, Array, read_only, to_key
from rocsolid.ranking.partition import partition
from rocsolid.ranking.rows import Rows
from rocsolid.ranking.sorting import sort_batches
from rocsolid.ranking.threads import parallel_map


def rank_numbered(rows: Rows, probe: Array, *, keep_rows: bool, squares: bool) -> StoredRanking:
    """Rank rows of any kind. Without `squares`, the result cannot give a weighted variance."""
    runs = partition(rows, probe, keep_rows=True)
    n, coding, entries = rows.scores.size, rows.coding, runs.entries
    bits, row_mask = coding.bits(rows.scores), u64((1 << runs.row_bits) - 1)
    mass = rows.mass
    masses = NO_VALUES if mass is None else read_only(mass)
    weights = read_only(rows.weight) if squares and rows.weight is not None else NO_VALUES
    key, neg, pos = np.empty(n, u64), np.empty(n), np.empty(n)
    neg_sq, pos_sq = (np.empty(n), np.empty(n)) if weights.size else (neg, pos)

    def finish(batch: slice) -> tuple[slice, Blocks]:
        run_edges = runs.edges[batch.start : batch.stop + 1]
        span = slice(int(run_edges[0]), int(run_edges[-1]))
        run_edges = run_edges - span.start
        ordered, keys = entries[span], key[span]
        if not _repair(ordered, run_edges, row_mask, bits, coding.masks, keys):
            order = np.argsort(keys)
            if run_edges.size > 2:
                run = np.repeat(np.arange(run_edges.size - 1), np.diff(run_edges))
                order = order[np.argsort(run[order], kind="stable")]
            ordered[:], keys[:] = ordered[order], keys[order]
        edges = np.empty(run_edges.size, np.int64)
        size = _merge_ties(ordered, run_edges, keys, edges)
        used = slice(span.start, span.start + size)
        if mass is None:
            _count_ties(ordered, neg[span], pos[span])
        else:
            _sum_ties(ordered, row_mask, masses, NO_VALUES, neg[span], pos[span])
        if weights.size:
            _sum_ties(ordered, row_mask, masses, weights, neg_sq[span], pos_sq[span])
        arrays = key[used], neg[used], pos[used], neg_sq[used], pos_sq[used]
        return span, Blocks(*arrays, edges, runs.segment[batch])

    spans, parts = zip(*sort_batches(runs, finish), strict=True)
    block_of_row = None
    if keep_rows:
        block_of_row = np.empty(n, np.uint32)
        first = np.cumsum([0, *(part.key.size for part in parts)]).tolist()
        parallel_map(
            lambda i: _number_rows(entries[spans[i]], row_mask, first[i], block_of_row),
            range(len(parts)),
        )
    whole = rows.weight is None
    cuts = [cut for part in parts for cut in part.cut()]
    return StoredRanking(coding, rows.n_segments, cuts, whole=whole, block_of_row=block_of_row)


_AHEAD = u64(64)
_CLOSES = u64(1 << 63)


@kernel
def _repair(
    entries: Array, edges: Array, row_mask: Any, bits: Array, masks: Array, keys: Array
) -> bool:
    """Fetch the full keys and finish the order by insertion. Give up if that would be slow."""
    sign, offset, flip = masks[1], masks[2], masks[3]
    one, last = u64(1), u64(entries.size - 1)
    for i in range(u64(entries.size)):
        prefetch(bits, (entries[min(i + _AHEAD, last)] >> one) & row_mask)
        keys[i] = to_key(bits[(entries[i] >> one) & row_mask], sign, offset, flip)
    moves_left = 8 * entries.size
    for run in range(edges.size - 1):
        start = u64(edges[run])
        for i in range(start + one, u64(edges[run + 1])):
            key = keys[i]
            if keys[i - one] > key:
                entry, at = entries[i], u64(i)
                while at > start and keys[at - one] > key:
                    keys[at], entries[at] = keys[at - one], entries[at - one]
                    at -= one
                keys[at], entries[at] = key, entry
                moves_left -= int(np.int64(i - at))
                if moves_left < 0:
                    return False
    return True


@kernel
def _merge_ties(entries: Array, run_edges: Array, keys: Array, edges: Array) -> Any:
    """Keep one key a block, and set the top bit of just those entries that end a block."""
    at, one = u64(0), u64(1)
    edges[0] = 0
    for run in range(run_edges.size - 1):
        stop = u64(run_edges[run + 1])
        for i in range(u64(run_edges[run]), stop):
            key = keys[i]
            closes = u64(keys[i + one] != key) if i + one < stop else one
            entries[i] = (entries[i] & ~_CLOSES) | (closes << u64(63))
            keys[at] = key
            at += closes
        edges[run + 1] = at
    return at


@kernel
def _count_ties(entries: Array, neg: Array, pos: Array) -> None:
    at, negatives, size = u64(0), 0, 0
    for entry in entries:
        negatives, size = negatives + int(np.int64(entry & u64(1))), size + 1
        neg[at], pos[at] = negatives, size - negatives
        at += entry >> u64(63)
        still_open = int(np.int64(entry >> u64(63))) - 1
        negatives, size = negatives & still_open, size & still_open


@kernel
def _sum_ties(
    entries: Array, row_mask: Any, mass: Array, factor: Array, neg: Array, pos: Array
) -> None:
    """Sum `mass * factor` by block and class, taking an empty `factor` for all ones."""
    one, last = u64(1), u64(entries.size - 1)
    for i in range(u64(entries.size)):  # apart from the sums, so that many fetches run at once
        prefetch(mass, (entries[min(i + _AHEAD, last)] >> one) & row_mask)
        row = (entries[i] >> one) & row_mask
        value = mass[row] * factor[row] if factor.size else mass[row]
        negative = value * np.int64(entries[i] & one)
        neg[i], pos[i] = negative, value - negative
    at = u64(0)
    neg_sum = pos_sum = neg_lost = pos_lost = 0.0
    for i in range(u64(entries.size)):
        # One tie can hold millions of rows, so the rounding error of each addition is kept.
        neg_next, pos_next = neg_sum + neg[i], pos_sum + pos[i]
        neg_lost += neg[i] - (neg_next - neg_sum)
        pos_lost += pos[i] - (pos_next - pos_sum)
        neg_sum, pos_sum = neg_next, pos_next
        if entries[i] & _CLOSES:
            neg[at], pos[at] = neg_sum + neg_lost, pos_sum + pos_lost
            neg_sum = pos_sum = neg_lost = pos_lost = 0.0
            at += one


@kernel
def _number_rows(entries: Array, row_mask: Any, first: int, numbers: Array) -> None:
    block = u64(first)
    for entry in entries:
        numbers[(entry >> u64(1)) & row_mask] = block
        block += entry >> u64(63)
