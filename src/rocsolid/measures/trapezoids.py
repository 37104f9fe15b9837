"""The area under any points joined by straight lines."""

from numpy import uint64 as u64

from rocsolid.ranking.compiled import add_in_any_order, kernel
from rocsolid.ranking.keys import Array
from rocsolid.ranking.threads import ROWS_PER_THREAD, chunks, parallel_map

_BLOCK = 2048  # Short sums gather little rounding error.


def trapezoid_area(x: Array, y: Array) -> float | None:
    """Return the area under float64 points, or None unless `x` only rises or only falls."""
    if x.size < 4 * ROWS_PER_THREAD:
        twice, falls, others = _sum_trapezoids(x, y)
    else:
        spans = [slice(c.start, c.stop + 1) for c in chunks(slice(0, x.size - 1), 1 << 18)]
        parts = parallel_map(lambda at: _sum_trapezoids(x[at], y[at]), spans)
        areas, fell, rose = zip(*parts, strict=True)
        twice, falls, others = sum(areas), any(fell), any(rose)
    return None if falls and others else twice / (-2 if falls else 2)


@kernel
def _sum_trapezoids(x: Array, y: Array) -> tuple[float, bool, bool]:
    """Return twice the signed area, whether a step falls, and whether one rises or is NaN."""
    one, twice, falls, others = u64(1), 0.0, False, False
    for start in range(0, x.size - 1, _BLOCK):
        block = 0.0
        for i in range(u64(start), u64(min(start + _BLOCK, x.size - 1))):
            step = x[i + one] - x[i]
            block = add_in_any_order(block, step * (y[i] + y[i + one]))
            falls |= step < 0
            others |= not step <= 0
        twice += block
    return twice, falls, others
