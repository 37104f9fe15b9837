"""A *run*: one batch's rows for one score, sorted by segment and key, with large ties folded."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rocsolid.ranking.blocks import Detail
from rocsolid.ranking.keys import Array
from rocsolid.ranking.routes import rank
from rocsolid.ranking.rows import Rows
from rocsolid.ranking.unfold import unfold

#: A batch's partition, and its number within that.
BatchId = tuple[int, int]

#: A tie is left as plain rows up to this size, since those merge several times faster.
_REPEATED = 32


@dataclass(frozen=True, slots=True)
class Run:
    """Sorted rows. Those of `segment[i]` are `edges[i]:edges[i + 1]`.

    A row without `mass` counts once. With real weights, its squared weights add up to
    `mass * weight`, where a `weight` that is left out equals the mass.
    """

    batch: BatchId
    segment: Array
    edges: Array
    scores: Array
    positive: Array
    mass: Array | None
    weight: Array | None

    def marks(self, step: int) -> tuple[Array, Array]:
        """Return the segment and score of every `step`-th row."""
        # Runs of like data would all mark the same quantiles if they all started at one row.
        phase = (self.batch[0] * (5**0.5 - 1) / 2 + self.batch[1] * 2**0.5) % 1
        at = np.arange(int(phase * step), self.scores.size, step)
        return self.segment[np.searchsorted(self.edges, at, "right") - 1], self.scores[at]


def sorted_run(batch: BatchId, rows: Rows) -> Run:
    """Sort some rows, of which there is at least one."""
    plain, weighted = rows.weight is None and rows.count is None, rows.weight is not None
    ranking = rank(rows)
    read = partial(unfold, coding=rows.coding, repeated=_REPEATED * plain, squares=weighted)
    parts = ranking.map(read, Detail.SCORES)
    scores, positive, masses, squares, sizes = zip(*parts, strict=True)
    lengths = ranking.per_segment(np.concatenate(sizes)).astype(np.int64)
    segment = np.flatnonzero(lengths)
    mass = joined_masses(masses, [part.size for part in scores])
    weight = None
    if mass is not None and weighted:
        sums = np.concatenate(squares)
        weight = None if np.array_equal(sums, mass * mass) else sums / mass
    elif mass is not None and plain:
        mass = mass.astype(np.uint32)
    edges = np.concatenate([[0], np.cumsum(lengths[segment])])
    return Run(
        batch, segment, edges, np.concatenate(scores), np.concatenate(positive), mass, weight
    )


def joined_masses(masses: Sequence[Array | None], sizes: Sequence[int]) -> Array | None:
    """Lay masses end to end as float64, taking None for all ones."""
    if all(mass is None for mass in masses):
        return None
    pairs = zip(masses, sizes, strict=True)
    return np.concatenate([np.ones(n) if mass is None else mass for mass, n in pairs], dtype=float)
