"""Influence values: how a metric moves with the weight of one row, at each block and class.

They sum to zero over a curve's mass, and every variance is a sum of their squares.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import uint64 as u64

from rocsolid.measures import areas
from rocsolid.measures.areas import ratio
from rocsolid.measures.losses import Loss, block_losses
from rocsolid.measures.metrics import Metric
from rocsolid.ranking.blocks import Detail, Ranking, Stretch
from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array, Coding

#: Gives a (2, blocks) array: the influence of a negative row, and of a positive one.
Reader = Callable[[Stretch], Array]


def has_influence(metric: Metric) -> bool:
    return metric.name in ("auc", "gini", "ap", "prevalence") or metric.loss is not None


def influence_of(metric: Metric, ranking: Ranking, values: Array) -> Reader:
    """Return the reader of a smooth metric's influence, given its value on each curve."""
    if metric.name in ("auc", "gini"):
        return partial(_placements, auc=areas.auc(ranking), scale=1.0 + (metric.name == "gini"))
    if metric.name == "ap":
        return partial(_precision_influence, ap=values, below=_precision_pulls_below(ranking))
    return partial(_mean_influence, mean=values, coding=ranking.coding, loss=metric.loss)


def _placements(stretch: Stretch, auc: Array, scale: float) -> Array:
    blocks, values = stretch.blocks, np.empty((2, stretch.blocks.pos.size))
    _fill_placements(
        blocks.neg, blocks.pos, blocks.edges, stretch.frame, auc[blocks.segment], scale, values
    )
    return values


@kernel
def _fill_placements(
    neg: Array, pos: Array, edges: Array, frame: Array, auc: Array, scale: float, values: Array
) -> None:
    """DeLong's placements: the share of the other class that a row outranks, less the AUC."""
    for piece in range(edges.size - 1):
        fp, tp = frame[piece, 0], frame[piece, 1]
        negatives, positives = frame[piece, 2], frame[piece, 3]
        per_pair = scale / (negatives * positives)
        mean_tp, mean_fp = auc[piece] * positives, (1 - auc[piece]) * negatives
        for i in range(u64(edges[piece]), u64(edges[piece + 1])):
            values[0, i] = (tp + 0.5 * pos[i] - mean_tp) * per_pair
            values[1, i] = (mean_fp - (fp + 0.5 * neg[i])) * per_pair
            fp += neg[i]
            tp += pos[i]


def _precision_pulls_below(ranking: Ranking) -> Array:
    """Sum, for each piece, how one more row would change the precisions of the pieces below it."""
    pulls = ranking.gather(_read_precision_pulls, Detail.POSITIVES)
    below = np.empty_like(pulls)
    _sum_below(pulls, ranking.segment, below)
    return below


def _precision_terms(stretch: Stretch, ap: Array, pulls: Array) -> Array:
    blocks, (tp, fp, _, _) = stretch.blocks, stretch.counts()
    values = np.empty((2, tp.size))
    _fill_precision_terms(blocks.pos, tp, fp, blocks.edges, stretch.frame, ap, pulls, values)
    return values


def _read_precision_pulls(stretch: Stretch) -> Array:
    pulls = np.zeros((len(stretch.frame), 2))
    _precision_terms(stretch, np.zeros(len(pulls)), pulls)
    return pulls


def _precision_influence(stretch: Stretch, ap: Array, below: Array) -> Array:
    return _precision_terms(stretch, ap[stretch.blocks.segment], below[stretch.pieces].copy())


@kernel
def _fill_precision_terms(
    pos: Array,
    tp: Array,
    fp: Array,
    edges: Array,
    frame: Array,
    ap: Array,
    pulls: Array,
    values: Array,
) -> None:
    """A row moves the precision of every positive at or below it. `pulls` runs up each piece."""
    for piece in range(edges.size - 1):
        down, up, per_positive = pulls[piece, 0], pulls[piece, 1], 1 / frame[piece, 3]
        last = u64(edges[piece + 1] - 1)
        for step in range(u64(edges[piece + 1] - edges[piece])):
            i = last - step
            per_alert = 1 / (tp[i] + fp[i] if tp[i] + fp[i] > 0 else 1.0)
            precision, share = tp[i] * per_alert, pos[i] * per_alert
            down += share * precision
            up += share * fp[i] * per_alert
            values[0, i] = -down * per_positive
            values[1, i] = (precision - ap[piece] + up) * per_positive
        pulls[piece, 0], pulls[piece, 1] = down, up


@kernel
def _sum_below(pulls: Array, segment: Array, below: Array) -> None:
    for piece in range(segment.size - 1, -1, -1):
        follows = piece + 1 < segment.size and segment[piece + 1] == segment[piece]
        for side in range(2):
            below[piece, side] = below[piece + 1, side] + pulls[piece + 1, side] if follows else 0.0


def _mean_influence(stretch: Stretch, mean: Array, coding: Coding, loss: Loss | None) -> Array:
    """For a mean over rows: of their loss, or else of their label."""
    if loss is None:
        own = np.repeat([[0.0], [1.0]], stretch.blocks.pos.size, axis=1)
    else:
        own = np.stack(block_losses(stretch, coding, loss))
    with np.errstate(invalid="ignore"):
        centred = own - stretch.per_block(mean[stretch.blocks.segment])
    return ratio(centred, stretch.per_block(stretch.frame[:, 2] + stretch.frame[:, 3]))
