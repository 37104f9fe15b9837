"""The route for one small curve of 0/1 labels, where each Python call shows in the time."""

from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.compiled import inlined, kernel
from rocsolid.ranking.keys import Array, coding_of, is_nan, to_key
from rocsolid.ranking.packed import block_buffers, scan_piece

MOST_ROWS = 100_000
_MOST_WEIGHTED_ROWS = 16_000  # plain sums of this many weights are still good to 1e-12


def sorted_entries(labels: Array, scores: Array, lower: bool) -> tuple[Array, int] | None:
    """Return two sorted runs and where they meet, or None unless the values are all in order."""
    coding = coding_of(scores.dtype, lower)
    entries = np.empty(scores.size, coding.unsigned)
    split = _pack(labels, scores.view(coding.unsigned), coding.masks, entries)
    if split == 0:
        entries.sort()
    elif split > 0:
        entries[:split].sort()
        entries[split:].sort()
    return None if split < 0 else (entries, split)


def weighted_blocks(
    labels: Array, scores: Array, weight: Array, lower: bool, first: Array, neg: Array, pos: Array
) -> int:
    """Write a weighted curve's blocks and return their number, or 0 unless all is in order.

    `first` receives one row of each block.
    """
    if scores.size > _MOST_WEIGHTED_ROWS:
        return 0
    order, weight = scores.argsort(), weight.astype(float, copy=False)
    return _sum_weights(labels, scores, weight, order, lower, first, neg, pos)


def small_blocks(
    labels: Array, scores: Array, weight: Array | None
) -> tuple[Array, Array, Array] | None:
    """Return each distinct score from the highest, and its negative and positive mass.

    The masses last until this thread next ranks. None says that the values need a closer look.
    """
    key, neg, pos = block_buffers()
    if weight is not None:
        size = weighted_blocks(labels, scores, weight, False, key, neg, pos)
        return (scores[key[:size]], neg[:size], pos[:size]) if size else None
    if (packed := sorted_entries(labels, scores, False)) is None:
        return None
    coding = coding_of(scores.dtype, False)
    size = _scan_with_keys(*packed, scores.view(coding.unsigned), coding.masks, key, neg, pos)
    return coding.scores(key[:size]), neg[:size], pos[:size]


@kernel
def _scan_with_keys(
    entries: Array, split: int, bits: Array, masks: Array, key: Array, neg: Array, pos: Array
) -> Any:
    top = masks[0] if split else masks[0] & to_key(bits[0], masks[1], masks[2], masks[3])
    size = u64(0)
    for run in range(2):
        part = entries[split:] if run else entries[:split]
        size = scan_piece(part, top * u64(run), 3, key, neg, pos, size)
    return size


@kernel
def _sum_weights(
    labels: Array,
    scores: Array,
    weight: Array,
    order: Array,
    lower: bool,
    first: Array,
    neg: Array,
    pos: Array,
) -> int:
    size, negatives, positives = 0, 0.0, 0.0
    previous = 0
    for i in range(order.size):
        row = order[i if lower else order.size - 1 - i]
        label, mass = labels[row], weight[row]
        if not (scores[row] == scores[row] and mass >= 0 and (label == 0) | (label == 1)):
            return 0
        if mass == 0:
            continue
        if size == 0 or scores[row] != scores[previous]:
            first[size], neg[size], pos[size] = row, 0.0, 0.0
            size += 1
        positive = mass * (label == 1)
        neg[size - 1] += mass - positive
        pos[size - 1] += positive
        negatives += mass - positive
        positives += positive
        previous = row
    return size if 1e-30 < negatives < 1e30 and 1e-30 < positives < 1e30 else 0


@kernel
def _pack(labels: Array, bits: Array, masks: Array, entries: Array) -> int:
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
        unranked += is_nan(bits[i], top, largest)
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
