"""Turn blocks back into rows, in order and with large ties folded, to be merged with others."""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.blocks import Stretch
from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array, Coding


class Unfolded(NamedTuple):
    """A stretch's rows, and how many each piece has. Without `mass`, each row counts once."""

    scores: Array
    positive: Array
    mass: Array | None
    squares: Array | None
    sizes: Array


def unfold(stretch: Stretch, coding: Coding, repeated: int, *, squares: bool) -> Unfolded:
    """Give each class of each block one row, or a row for each unit of a mass up to `repeated`."""
    blocks = stretch.blocks
    size, n_folded = _count_rows(blocks.neg, blocks.pos, float(repeated))
    key, positive = np.empty(size, u64), np.empty(size, bool)
    mass, sums = np.ones(size if n_folded else 0), np.empty(size if squares else 0)
    sizes = np.empty(blocks.segment.size, np.int64)
    masses = blocks.neg, blocks.pos, blocks.neg_sq, blocks.pos_sq
    _fill_rows(blocks.key, *masses, blocks.edges, float(repeated), key, positive, mass, sums, sizes)
    return Unfolded(
        coding.scores(key), positive, mass if n_folded else None, sums if squares else None, sizes
    )


@kernel
def _count_rows(neg: Array, pos: Array, repeated: float) -> tuple[int, int]:
    copies = folded = 0
    for i in range(neg.size):
        copies += int(neg[i] if neg[i] <= repeated else 0) + int(
            pos[i] if pos[i] <= repeated else 0
        )
        folded += int(neg[i] > repeated) + int(pos[i] > repeated)
    return copies + folded, folded


@kernel
def _fill_rows(
    block_key: Array,
    neg: Array,
    pos: Array,
    neg_sq: Array,
    pos_sq: Array,
    edges: Array,
    repeated: float,
    key: Array,
    positive: Array,
    mass: Array,
    squares: Array,
    sizes: Array,
) -> None:
    at, one = u64(0), u64(1)
    for piece in range(sizes.size):
        start = at
        for i in range(u64(edges[piece]), u64(edges[piece + 1])):
            if repeated > 0 and neg[i] + pos[i] == 1:  # the usual case, without a branch on class
                key[at], positive[at] = block_key[i], pos[i] > 0
                at += one
                continue
            for label in range(2):
                own = pos[i] if label else neg[i]
                if own > repeated:
                    mass[at] = own
                    if squares.size:
                        squares[at] = pos_sq[i] if label else neg_sq[i]
                for _ in range(1 if own > repeated else int(own)):
                    key[at], positive[at] = block_key[i], label
                    at += one
        sizes[piece] = at - start
