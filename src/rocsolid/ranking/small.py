"""The route for one small curve of 0/1 labels, where each Python call shows in the time."""

from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.compiled import inlined, kernel
from rocsolid.ranking.keys import Array, to_key
from rocsolid.ranking.packed import scan_piece

MOST_ROWS = 100_000


@kernel
def pack_small(labels: Array, bits: Array, masks: Array, entries: Array) -> int:
    """Fill `entries` with two runs, split on the keys' top bit, and return where they meet.

    Return -1 unless the labels are 0 and 1, both occur, and no score is NaN.
    """
    top, sign, offset, flip, largest = masks[0], masks[1], masks[2], masks[3], masks[4]
    one = u64(1)
    size = u64(bits.size)
    positives = negatives = in_top_half = unranked = u64(0)
    for i in range(size):
        key = to_key(bits[i], sign, offset, flip)
        positives += u64(labels[i] == 1)
        negatives += u64(labels[i] == 0)
        in_top_half += u64(key >= top)
        unranked += u64(bits[i] & (top - one) > largest)
        entries[i] = (key << one) | u64(labels[i] == 0)
    if unranked or positives == 0 or negatives == 0 or positives + negatives != size:
        return -1
    if in_top_half == 0 or in_top_half == size:
        return 0
    front, back = u64(0), size - one
    for i in range(size):
        key = to_key(bits[i], sign, offset, flip)
        entries[front] = entries[back] = (key << one) | u64(labels[i] == 0)
        front += u64(key < top)
        back -= u64(key >= top)
    return int(np.int64(front))


@inlined
def scan_small(entries: Array, split: int, key: Array, neg: Array, pos: Array) -> Any:
    """Write the blocks of both sorted runs, and return their number."""
    at = u64(0)
    for run in range(2):
        start, stop = (split, entries.size) if run else (0, split)
        at = scan_piece(entries[start:stop], u64(0), 1, key, neg, pos, at)
    return at
