"""The route for few distinct scores: count them in a small hash table, and sort only those."""

from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.compiled import inlined, kernel
from rocsolid.ranking.keys import Array, read_only
from rocsolid.ranking.rows import Rows
from rocsolid.ranking.threads import chunks, parallel_map, shares

_GOLDEN = u64(0x9E3779B97F4A7C15)


def tally(rows: Rows, expected: int) -> Rows | None:
    """Fold one curve's rows into one for each score and class, or return None if there are many."""
    coding, mass = rows.coding, rows.mass
    slot_bits = min(max((8 * expected).bit_length(), 14), 18)
    step = 1 << (21 if rows.scores.flags.c_contiguous else 17)

    def count(share: slice) -> tuple[Array, Array, Array] | None:
        table = np.zeros(1 << slot_bits, u64)
        sums = (
            np.zeros((2 * table.size, 1), np.int64)
            if mass is None
            else np.zeros((2 * table.size, 4))
        )
        room, shift = table.size // 2, 64 - slot_bits
        for chunk in chunks(share, step):
            bits, positive = coding.bits(rows.scores[chunk]), read_only(rows.positive[chunk])
            if mass is None:
                room = _count(bits, positive, shift, room, table, sums.ravel())
            else:
                weight = mass if rows.weight is None else rows.weight
                masses, weights = read_only(mass[chunk]), read_only(weight[chunk])
                room = _weigh(bits, positive, masses, weights, shift, room, table, sums)
            if room < 0:
                return None
        cells = np.flatnonzero(sums[:, 0] > 0)
        return table[cells >> 1], cells & 1, sums[cells]

    parts = shares(rows.scores.size)
    found = [part for part in parallel_map(count, parts) if part]
    if len(found) < len(parts):
        return None
    bits, label, sums = (np.concatenate(column) for column in zip(*found, strict=True))
    scores, positive = bits.astype(coding.unsigned).view(coding.dtype), label.astype(bool)
    total = sums[:, :2].sum(axis=1, dtype=float)
    if rows.weight is None:
        return Rows(scores, positive, rows.lower, count=total)
    # Equal weights, as many as the effective sample size, have the same sum and sum of squares.
    squares = sums[:, 2:].sum(axis=1)
    weight = np.where(squares > 0, squares / total, total)
    return Rows(scores, positive, rows.lower, weight, total / weight)


@inlined
def _find(value: Any, shift: int, room: int, table: Array) -> tuple[Any, int]:
    """Return a score's slot and the room left. Zero marks a free slot, but has slot 0 itself."""
    slot = (value * _GOLDEN) >> u64(shift)
    while table[slot] != value:
        if table[slot] == 0 and slot != 0:
            table[slot] = value
            room -= 1
        else:
            slot = (slot + u64(1)) & u64(table.size - 1)
    return slot, room


@kernel
def _count(bits: Array, positive: Array, shift: int, room: int, table: Array, counts: Array) -> int:
    for i in range(bits.size):
        slot, room = _find(u64(bits[i]), shift, room, table)
        if room < 0:
            break
        counts[slot * u64(2) + u64(positive[i])] += 1
    return room


@kernel
def _weigh(
    bits: Array,
    positive: Array,
    mass: Array,
    weight: Array,
    shift: int,
    room: int,
    table: Array,
    sums: Array,
) -> int:
    """Sum each cell's mass and squared weights, keeping each sum's rounding error beside it."""
    for i in range(bits.size):
        slot, room = _find(u64(bits[i]), shift, room, table)
        if room < 0:
            break
        cell = slot * u64(2) + u64(positive[i])
        for column, added in ((0, mass[i]), (2, mass[i] * weight[i])):
            before = sums[cell, column]
            sums[cell, column] = after = before + added
            sums[cell, column + 1] += added - (after - before)
    return room
