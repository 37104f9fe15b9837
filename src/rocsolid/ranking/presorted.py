"""Rows that arrive in order of score, either way, need no dealing and next to no sorting."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking import partition
from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array, is_nan, read_only, to_key
from rocsolid.ranking.partition import Runs
from rocsolid.ranking.rows import Rows
from rocsolid.ranking.threads import chunks, parallel_map


def runs_in_place(rows: Rows) -> Runs | None:
    """Cut one curve's plain rows into runs as they lie, or return None if they are not in order."""
    n, coding = rows.scores.size, rows.coding
    glimpse = coding.keys(rows.scores[:: n // 32 + 1]).tolist()
    if backwards := glimpse[0] > glimpse[-1]:
        glimpse.reverse()
    if rows.n_segments > 1 or n < 2 or glimpse != sorted(glimpse):
        return None
    entries: Array = np.empty(n, u64 if coding.dtype.itemsize == 8 else np.uint32)

    def pack(pairs: slice) -> Any:
        own = slice(pairs.start, pairs.stop + 1)  # chunks overlap, so that their seams are checked
        packed = entries[n - own.stop : n - own.start] if backwards else entries[own]
        bits, positive = coding.bits(rows.scores[own]), read_only(rows.positive[own])
        return _pack(bits, coding.masks, positive, backwards, packed)

    parts = parallel_map(pack, chunks(slice(0, n - 1)))
    if any(faults for faults, _ in parts):
        return None
    last = coding.keys(rows.scores[-1:])[0]
    split = sum(low for _, low in parts) + int(last < coding.masks[0])
    cuts, step = [0, split, n], 2 * partition.ROWS_PER_RUN
    for start, stop in pairwise(cuts[:3]):
        half = entries[start:stop]
        cuts += (start + np.searchsorted(half, half[step::step] | 1, "right")).tolist()
    edges = np.array(sorted(set(cuts)))
    top = (edges[:-1] >= split).astype(u64) * coding.masks[0]
    return Runs(entries, edges, np.zeros(top.size, np.int64), top, 0)


@kernel
def _pack(
    bits: Array, masks: Array, positive: Array, backwards: bool, entries: Array
) -> tuple[Any, Any]:
    """Return how many rows are NaN or out of order, and how many but the last lack the top bit."""
    top, sign, offset, flip, largest = masks[0], masks[1], masks[2], masks[3], masks[4]
    one, last = u64(1), u64(bits.size - 1)
    faults, low = is_nan(bits[last], top, largest), u64(0)
    for i in range(last):
        key, after = to_key(bits[i], sign, offset, flip), to_key(bits[i + one], sign, offset, flip)
        faults += u64(key < after if backwards else key > after) + is_nan(bits[i], top, largest)
        low += u64(key < top)
    for i in range(last + one):
        entry = ((to_key(bits[i], sign, offset, flip) & ~top) << one) | u64(not positive[i])
        entries[last - i if backwards else i] = entry
    return faults, low
