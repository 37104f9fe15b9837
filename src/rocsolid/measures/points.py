"""One curve as three bare arrays, for callers that do not want the whole table."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.blocks import Detail, Ranking, Stretch, accumulate, all_blocks
from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array


class Points(NamedTuple):
    """False and true positives at each threshold, strictest first.

    The first point calls nothing, and its threshold is a placeholder.
    """

    fp: Array
    tp: Array
    threshold: Array


def _blank(n_scores: int, dtype: Any, backwards: bool) -> Points:
    """Make room. `backwards` lays it out in memory so that the reversed arrays are contiguous."""
    size = n_scores + 1
    fp, tp, threshold = np.empty(size), np.empty(size), np.empty(size, dtype)
    if backwards:
        fp, tp, threshold = fp[::-1], tp[::-1], threshold[::-1]
    fp[0] = tp[0] = threshold[0] = 0
    return Points(fp, tp, threshold)


def points_of(ranking: Ranking, dtype: Any, backwards: bool) -> Points:
    """Return the points of an in-memory ranking of one curve, with thresholds of this `dtype`."""
    if not ranking.whole:  # so that rounding does not depend on the pieces
        blocks = all_blocks(ranking, Detail.SCORES)
        scores = ranking.coding.scores(blocks.key)
        return points_of_blocks(scores, blocks.neg, blocks.pos, dtype, backwards)
    sizes = ranking.gather(lambda stretch: np.diff(stretch.blocks.edges), Detail.SCORES)
    starts = np.cumsum([1, *sizes.tolist()])
    points = _blank(int(sizes.sum()), dtype, backwards)

    def fill(stretch: Stretch) -> None:
        found, at = stretch.blocks, slice(starts[stretch.pieces.start], starts[stretch.pieces.stop])
        accumulate(found.neg, found.pos, found.edges, stretch.frame, points.fp[at], points.tp[at])
        points.threshold[at] = ranking.coding.scores(found.key)

    ranking.map(fill, Detail.SCORES)
    return points


def points_of_blocks(scores: Array, neg: Array, pos: Array, dtype: Any, backwards: bool) -> Points:
    """Return the points of a whole curve's blocks, by one running sum for each class."""
    points = _blank(scores.size, dtype, backwards)
    np.add.accumulate(neg, out=points.fp[1:])
    np.add.accumulate(pos, out=points.tp[1:])
    points.threshold[1:] = scores
    return points


def thinned(points: Points, first: int, *, by_steps: bool) -> Points:
    """Drop, in place, the points after `first` and before the last that show nothing.

    With `by_steps` those lie between two equal steps; otherwise, within a run of negatives.
    """
    fp, tp, threshold = points
    size = fp.size
    if size - first > 2:
        size = _thin(fp, tp, threshold.view(f"u{threshold.itemsize}"), first, by_steps)
    if 4 * size < fp.size:  # so that a short result does not keep long arrays alive
        step = 1 if fp.flags.c_contiguous else -1
        return Points(*(array[:size][::step].copy()[::step] for array in points))
    return Points(fp[:size], tp[:size], threshold[:size])


@kernel
def _thin(fp: Array, tp: Array, bits: Array, first: int, by_steps: bool) -> Any:
    one, last = u64(1), u64(fp.size - 1)
    at = u64(first) + one
    fp_here, tp_here = fp[at], tp[at]
    fp_step, tp_step = fp_here - fp[first], tp_here - tp[first]
    for i in range(at, last):
        fp_next, tp_next = fp[i + one], tp[i + one]
        turns = (fp_next - fp_here != fp_step) | (tp_next - tp_here != tp_step)
        rises = (tp_step != 0) | (tp_next != tp_here)
        fp[at], tp[at], bits[at] = fp_here, tp_here, bits[i]
        at += u64(turns if by_steps else rises)
        fp_step, tp_step, fp_here, tp_here = fp_next - fp_here, tp_next - tp_here, fp_next, tp_next
    fp[at], tp[at], bits[at] = fp_here, tp_here, bits[last]
    return at + one
