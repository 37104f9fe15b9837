"""The route for few distinct scores: count them in a small hash table, and sort only those."""

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array, read_only
from rocsolid.ranking.rows import Rows
from rocsolid.ranking.threads import chunks, parallel_map, shares

_GOLDEN = u64(0x9E3779B97F4A7C15)


def tally(rows: Rows, expected: int) -> Rows | None:
    """Fold one curve's plain rows into counted ones, or return None if too many are distinct."""
    coding = rows.coding
    slot_bits = min(max((8 * expected).bit_length(), 14), 18)

    def count(share: slice) -> tuple[Array, Array, Array] | None:
        table, counts = np.zeros(1 << slot_bits, u64), np.zeros((1 << slot_bits, 2), np.int64)
        room = table.size // 2
        for chunk in chunks(share, 1 << (21 if rows.scores.flags.c_contiguous else 17)):
            bits, positive = coding.bits(rows.scores[chunk]), read_only(rows.positive[chunk])
            if (room := _count(bits, positive, 64 - slot_bits, room, table, counts)) < 0:
                return None
        cells = np.flatnonzero(counts.ravel() > 0)
        return table[cells >> 1], cells & 1, counts.ravel()[cells]

    parts = shares(rows.scores.size)
    found = [part for part in parallel_map(count, parts) if part]
    if len(found) < len(parts):
        return None
    bits, label, counts = (np.concatenate(column) for column in zip(*found, strict=True))
    scores = bits.astype(coding.unsigned).view(coding.dtype)
    return Rows(scores, label.astype(bool), rows.lower, count=counts.astype(float))


@kernel
def _count(bits: Array, positive: Array, shift: int, room: int, table: Array, counts: Array) -> int:
    """Count each score by class. Zero marks a free slot, but slot 0 belongs to the score zero."""
    last = u64(table.size - 1)
    for i in range(bits.size):
        value = u64(bits[i])
        slot = (value * _GOLDEN) >> u64(shift)
        while table[slot] != value:
            if table[slot] == 0 and slot != 0:
                table[slot] = value
                room -= 1
                if room < 0:
                    return room
            else:
                slot = (slot + u64(1)) & last
        counts[slot, u64(positive[i])] += 1
    return room
