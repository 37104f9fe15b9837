"""What the engine takes: rows that have passed every check."""

from dataclasses import dataclass

import numpy as np

from rocsolid.ranking.keys import Array, Coding, coding_of


@dataclass(frozen=True, slots=True)
class Rows:
    """Rows to rank, each in one of `n_segments` separate curves.

    `scores` are native integers or floats of at most 64 bits; a NaN raises. `positive` is a
    contiguous boolean array. `weight` and `count` are contiguous float64 and above zero. `count` is
    whole unless there is a `weight`.
    Without `segment`, the rows are `n_segments` equally long segments laid end to end.
    """

    scores: Array
    positive: Array
    lower: bool = False
    weight: Array | None = None
    count: Array | None = None
    segment: Array | None = None
    n_segments: int = 1

    @property
    def coding(self) -> Coding:
        return coding_of(self.scores.dtype, self.lower)

    @property
    def mass(self) -> Array | None:
        """Each row's weight times its count, or None where every row counts once."""
        if self.weight is None or self.count is None:
            return self.count if self.weight is None else self.weight
        product: Array = self.weight * self.count
        return product

    def segment_of(self, rows: slice | Array) -> Array:
        """Return the int32 segment of each of these rows."""
        if self.segment is not None:
            return self.segment[rows]
        index = np.arange(*rows.indices(self.scores.size)) if isinstance(rows, slice) else rows
        return (index // max(1, self.scores.size // self.n_segments)).astype(np.int32)


class FoldedRows(Rows):
    """Weighted rows that may each stand for a tie.

    `count` holds a tie's whole mass, and its squared weights add up to `count * weight`.
    """

    __slots__ = ()

    @property
    def mass(self) -> Array | None:
        return self.count
