"""Compare scores with a threshold exactly, whatever their dtype."""

import math
from functools import partial
from typing import Any

import numpy as np

from rocsolid.ranking.blocks import Detail, Ranking, Stretch
from rocsolid.ranking.keys import Array


def cutoff(dtype: np.dtype[Any], threshold: float | None, lower: bool) -> Array:
    """Return the loosest score of `dtype` that is called positive, as an array of one or none."""
    if threshold is None:
        return np.empty(0, dtype)
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            huge = isinstance(threshold, int) and abs(threshold) >= 2**1023
            nearest = np.array(
                [(math.inf if threshold > 0 else -math.inf) if huge else float(threshold)]
            ).astype(dtype)
            # Python compares a float with an int or another float exactly.
            if float(nearest[0]) > threshold if lower else float(nearest[0]) < threshold:
                nearest = np.nextafter(nearest, dtype.type(-np.inf if lower else np.inf))
        return nearest
    limits = np.iinfo(dtype)
    if threshold < limits.min if lower else threshold > limits.max:
        return np.empty(0, dtype)
    inside = min(max(threshold, limits.min), limits.max)
    return np.array([math.floor(inside) if lower else math.ceil(inside)], dtype)


def is_called(scores: Array, threshold: float | None, lower: bool) -> Array:
    """Return which scores are at or beyond the threshold."""
    edge = cutoff(scores.dtype, threshold, lower)
    if edge.size == 0:
        return np.zeros(scores.shape, bool)
    called: Array = scores <= edge[0] if lower else scores >= edge[0]
    return called


def counts_at(ranking: Ranking, key: np.uint64) -> tuple[Array, Array]:
    """Return each segment's tp and fp over the blocks up to and including `key`."""
    pieces = ranking.gather(partial(_read_counts_at, key=key), Detail.SCORES)
    tp, fp = (np.maximum(ranking.highest(column), 0) for column in pieces.T)
    return tp, fp


def _read_counts_at(stretch: Stretch, key: np.uint64) -> Array:
    # Running totals, not fresh sums, so that real weights give the bits of the curve table.
    tp, fp, _, _ = stretch.counts()
    called = stretch.blocks.key <= key
    return np.stack([stretch.per_piece(total * called, np.maximum) for total in (tp, fp)], axis=1)
