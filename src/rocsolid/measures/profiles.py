"""Curves read off at fixed places: TPR at given FPRs, and class totals between given scores."""

from functools import partial

import numpy as np

from rocsolid.ranking.blocks import Detail, Ranking, Stretch
from rocsolid.ranking.keys import Array, Coding


def tpr_profile(ranking: Ranking, fprs: Array) -> Array:
    """Return each curve's height, with shape (segments, fprs). A step counts at its top."""
    heights = np.ones((ranking.n_segments, fprs.size))
    for segment, at, height in ranking.map(partial(_read_heights, fprs=fprs), Detail.RUNS):
        heights[segment, at] = height
    heights[~ranking.defined] = np.nan
    return heights


def _read_heights(stretch: Stretch, fprs: Array) -> tuple[Array, Array, Array]:
    blocks, frame, (tp, fp, _, _) = stretch.blocks, stretch.frame, stretch.counts()
    targets = fprs * frame[:, 2:3]
    piece, at = np.nonzero((frame[:, :1] <= targets) & (targets < fp[blocks.edges[1:] - 1, None]))
    target = targets[piece, at]
    # Complex numbers sort by their real part first, so one search covers every piece.
    ends = stretch.per_block(np.arange(len(frame))) + 1j * fp
    block = np.searchsorted(ends, piece + 1j * target, "right")
    beyond = np.minimum((fp[block] - target) / blocks.neg[block], 1)
    with np.errstate(invalid="ignore"):
        height = (tp[block] - beyond * blocks.pos[block]) / frame[piece, 3]
    return blocks.segment[piece], at, height


def histogram(ranking: Ranking, segment: int, edges: Array) -> Array:
    """Return one segment's mass in each bin, with shape (2, bins). The end bins take the rest."""
    read = partial(_read_histogram, coding=ranking.coding, segment=segment, inner=edges[1:-1])
    masses: Array = np.sum(ranking.map(read, Detail.SCORES), axis=0)
    return masses


def _read_histogram(stretch: Stretch, coding: Coding, segment: int, inner: Array) -> Array:
    blocks, masses = stretch.blocks, np.zeros((2, inner.size + 1))
    for piece in np.flatnonzero(blocks.segment == segment):
        own = slice(*blocks.edges[piece : piece + 2])
        number = np.searchsorted(inner, coding.scores(blocks.key[own]).astype(float), "right")
        masses += [np.bincount(number, m[own], inner.size + 1) for m in (blocks.neg, blocks.pos)]
    return masses
