"""The route for arrays on an accelerator, written once against the array API standard.

Each class is sorted apart, and a binary search finds how much of one lies above the other's rows.
"""

from dataclasses import dataclass
from typing import Any

DeviceArray = Any


@dataclass(frozen=True, slots=True)
class DeviceRows:
    """One class's rows. No score is NaN. `mass` is above zero: int64 counts or float64 weights."""

    scores: DeviceArray
    mass: DeviceArray | None


class SortedClass:
    """One class's scores in ascending order, and their total mass as a Python number."""

    def __init__(self, xp: Any, rows: DeviceRows, lower: bool) -> None:
        self._xp, self._lower = xp, lower
        self.size: int = rows.scores.shape[0]
        self.total: float = self.size
        self.mass = self._running = None
        if rows.mass is None:
            self.scores = xp.sort(rows.scores, stable=False)
            return
        order = xp.argsort(rows.scores, stable=False)
        self.scores, self.mass = rows.scores[order], rows.mass[order]
        # Summing from the strictest score needs no subtraction, which would lose small weights.
        strictest_first = self.mass if lower else xp.flip(self.mass)
        self._running = xp.cumulative_sum(strictest_first, include_initial=True)
        self.total = (int if rows.mass.dtype == xp.int64 else float)(self._running[-1])

    def above(self, thresholds: DeviceArray, *, ties: bool) -> DeviceArray:
        """Return the mass that is stricter than each threshold, with or without that tied to it."""
        side = "right" if ties == self._lower else "left"
        below = self._xp.searchsorted(self.scores, thresholds, side=side)
        rows = below if self._lower else self.size - below
        return rows if self._running is None else self._running[rows]

    def sum_over_rows(self, values: DeviceArray) -> DeviceArray:
        return self._xp.sum(values if self.mass is None else values * self.mass)


def ordered_bits(xp: Any, scores: DeviceArray) -> DeviceArray:
    """Return int32 keys in the order of some float32 scores, with -0.0 tied to 0.0."""
    bits = scores.view(xp.int32)
    return xp.where(bits < 0, -(bits & 0x7FFFFFFF), bits)
