"""The area under any points joined by straight lines."""

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array
from rocsolid.ranking.threads import ROWS_PER_THREAD, chunks, parallel_map

_LANES = 128


def trapezoid_area(x: Array, y: Array) -> float | None:
    """Return the area under float64 points, or None unless `x` only rises or only falls."""
    if x.size < 4 * ROWS_PER_THREAD:
        twice, falls, others = _sum_trapezoids(x, y, np.zeros(_LANES))
    else:
        spans = [slice(c.start, c.stop + 1) for c in chunks(slice(0, x.size - 1), 1 << 18)]
        parts = parallel_map(lambda at: _sum_trapezoids(x[at], y[at], np.zeros(_LANES)), spans)
        twice, falls, others = map(sum, zip(*parts, strict=True))
    return None if falls and others else twice / (-2 if falls else 2)


@kernel
def _sum_trapezoids(x: Array, y: Array, lanes: Array) -> tuple[float, int, int]:
    """Return twice the signed area, the steps that fall, and those that rise or are NaN."""
    one, falls, others = u64(1), 0, 0
    for start in range(0, x.size - 1, _LANES):
        for lane in range(u64(min(_LANES, x.size - 1 - start))):  # sums kept apart are vectorised
            i = u64(start) + lane
            step = x[i + one] - x[i]
            lanes[lane] += step * (y[i] + y[i + one])
            falls += step < 0
            others += not step <= 0
    total = 0.0
    for lane in range(u64(_LANES)):
        total += lanes[lane]
    return total, falls, others
