"""One curve as three bare arrays, for callers that do not want the whole table."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.blocks import Detail, Ranking, Stretch, accumulate, all_blocks
from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array, coding_of, to_key
from rocsolid.ranking.packed import block_buffers, scan_piece
from rocsolid.ranking.small import sorted_entries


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
    if not ranking.whole:  # one running sum, whose rounding does not depend on the pieces
        blocks = all_blocks(ranking, Detail.SCORES)
        points = _blank(blocks.key.size, dtype, backwards)
        np.cumsum(blocks.neg, out=points.fp[1:])
        np.cumsum(blocks.pos, out=points.tp[1:])
        points.threshold[1:] = ranking.coding.scores(blocks.key)
        return points
    sizes = ranking.gather(lambda stretch: np.diff(stretch.blocks.edges), Detail.SCORES)
    starts = np.cumsum([1, *sizes.tolist()])
    points = _blank(int(sizes.sum()), dtype, backwards)

    def fill(stretch: Stretch) -> None:
        found, at = stretch.blocks, slice(starts[stretch.pieces.start], starts[stretch.pieces.stop])
        accumulate(found.neg, found.pos, found.edges, stretch.frame, points.fp[at], points.tp[at])
        points.threshold[at] = ranking.coding.scores(found.key)

    ranking.map(fill, Detail.SCORES)
    return points


def small_points(labels: Array, scores: Array, dtype: Any, backwards: bool) -> Points | None:
    """Return a small curve's points, or None if its values need a closer look."""
    if (packed := sorted_entries(labels, scores, False)) is None:
        return None
    coding, (key, neg, pos) = coding_of(scores.dtype, False), block_buffers()
    size = _scan_with_keys(*packed, scores.view(coding.unsigned), coding.masks, key, neg, pos)
    points = _blank(size, dtype, backwards)
    points.fp[1:], points.tp[1:] = neg[:size], pos[:size]
    points.threshold[1:] = coding.scores(key[:size])
    return points


@kernel
def _scan_with_keys(
    entries: Array, split: int, bits: Array, masks: Array, key: Array, fp: Array, tp: Array
) -> Any:
    """Write each distinct score's key and running totals, and return their number."""
    top = masks[0] if split else masks[0] & to_key(bits[0], masks[1], masks[2], masks[3])
    size = u64(0)
    for run in range(2):
        part = entries[split:] if run else entries[:split]
        size = scan_piece(part, top * u64(run), 3, key, fp, tp, size)
    for i in range(1, np.int64(size)):
        fp[i] += fp[i - 1]
        tp[i] += tp[i - 1]
    return size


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
