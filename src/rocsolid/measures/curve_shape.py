"""Measures of a curve's shape: KS, the equal error rate, partial areas and the PR trapezoid."""

from functools import partial

import numpy as np
from numpy import uint64 as u64

from rocsolid.measures.areas import ratio
from rocsolid.ranking.blocks import NEG, POS, Detail, Ranking, Stretch
from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array


def ks(ranking: Ranking) -> Array:
    """Return the largest gap between TPR and FPR."""
    (fp, tp, negatives, positives), (neg, pos) = ranking.frame.T, ranking.piece_totals.T
    lead = tp * negatives - fp * positives
    best_case = np.maximum(lead + pos * negatives, neg * positives - lead) * (1 + 1e-9)
    promising = best_case >= ranking.highest(np.abs(lead))[ranking.segment]
    gaps = ranking.gather_near(_read_widest_gap, Detail.RUNS, promising)
    widest = np.zeros(ranking.n_segments)
    np.maximum.at(widest, gaps[:, 0].astype(np.intp), gaps[:, 1])
    return np.where(ranking.defined, ratio(widest, ranking.totals.prod(axis=0)), np.nan)


def beats_chance(ranking: Ranking) -> Array:
    """Return whether any threshold has a TPR above its FPR."""
    lead = ranking.highest(ranking.gather(_read_lead, Detail.RUNS))
    beats: Array = lead > (0 if ranking.whole else 1e-12 * ranking.totals.prod(axis=0))
    return beats


def _read_lead(stretch: Stretch) -> Array:
    tp, fp, positives, negatives = stretch.counts()
    return stretch.per_piece(tp * negatives - fp * positives, np.maximum)


def eer(ranking: Ranking) -> Array:
    """Return the FPR where the curve, joined by straight lines, crosses FPR = 1 - TPR."""
    return _summed(ranking, ranking.gather(_read_before_crossing, Detail.RUNS), ranking.totals[NEG])


def partial_auc(ranking: Ranking, *, axis: str, low: float, high: float, standard: bool) -> Array:
    """Return the area under TPR over a range of FPR, or under specificity over a range of TPR."""
    read = partial(_read_partial_area, axis=axis, low=low, high=high)
    area = np.minimum(_summed(ranking, ranking.gather(read, Detail.RUNS), 1.0), high - low)
    return standardised(area, axis, low, high) if standard else area


def small_partial_auc(neg: Array, pos: Array, high: float) -> float:
    """Return the standardised area up to an FPR of `high`, from all of one curve's blocks."""
    frame, area = np.array([[0, 0, np.add.reduce(neg), np.add.reduce(pos)]]), np.empty(1)
    _sum_partial_areas(neg, pos, np.array([0, neg.size]), frame, True, 0.0, high, area)
    return float(standardised(np.minimum(area[0], high), "fpr", 0, high))


def standardised(area: Array, axis: str, low: float, high: float) -> Array:
    """Rescale a partial area so that chance gives 0.5 and perfection 1 (McClish 1989)."""
    width, triangle = high - low, (high - low) * (high + low) / 2
    chance = triangle if axis == "fpr" else width - triangle
    return (1 + (area - chance) / (width - chance)) / 2


def pr_trapezoid(ranking: Ranking) -> Array:
    """Return the area under straight lines between precision-recall points, from (0, 1)."""
    areas = ranking.gather(_read_pr_trapezoids, Detail.POSITIVES)
    return np.minimum(_summed(ranking, areas, ranking.totals[POS]), 1)


def _summed(ranking: Ranking, per_piece: Array, scale: Array | float) -> Array:
    return np.where(ranking.defined, ratio(ranking.per_segment(per_piece), scale), np.nan)


def _read_widest_gap(stretch: Stretch) -> Array:
    blocks, widest = stretch.blocks, np.empty(len(stretch.frame))
    _widest_gap(blocks.neg, blocks.pos, blocks.edges, stretch.frame, widest)
    return np.stack([blocks.segment, widest], axis=1)


@kernel
def _widest_gap(neg: Array, pos: Array, edges: Array, frame: Array, widest: Array) -> None:
    for piece in range(edges.size - 1):
        fp_above, tp_above = frame[piece, 0], frame[piece, 1]
        negatives, positives = frame[piece, 2], frame[piece, 3]
        gap = fp = tp = 0.0
        for i in range(u64(edges[piece]), u64(edges[piece + 1])):
            fp += neg[i]
            tp += pos[i]
            here = abs((tp_above + tp) * negatives - (fp_above + fp) * positives)
            gap = here if here > gap else gap
        widest[piece] = gap


def _read_before_crossing(stretch: Stretch) -> Array:
    blocks = stretch.blocks
    tp, fp, positives, negatives = stretch.counts()
    past = tp * negatives + (fp - negatives) * positives
    step = blocks.pos * negatives + blocks.neg * positives
    share_before = 1 - np.fmin(np.fmax(ratio(past, step), 0), 1)
    return stretch.per_piece(blocks.neg * share_before)


def _read_partial_area(stretch: Stretch, axis: str, low: float, high: float) -> Array:
    blocks, area = stretch.blocks, np.empty(len(stretch.frame))
    limits = axis == "fpr", float(low), float(high)
    _sum_partial_areas(blocks.neg, blocks.pos, blocks.edges, stretch.frame, *limits, area)
    return area


@kernel
def _sum_partial_areas(
    neg: Array,
    pos: Array,
    edges: Array,
    frame: Array,
    by_fpr: bool,
    low: float,
    high: float,
    area: Array,
) -> None:
    along, across = (neg, pos) if by_fpr else (pos, neg)
    side = 0 if by_fpr else 1
    for piece in range(edges.size - 1):
        width, full_height = frame[piece, 2 + side], frame[piece, 3 - side]
        x_above, y_above = frame[piece, side], frame[piece, 1 - side]
        least, most = low * width, high * width
        total = x = y = 0.0
        for i in range(u64(edges[piece]), u64(edges[piece + 1])):
            run, rise = along[i], across[i]
            x += run
            y += rise
            end = x_above + x
            left, right = min(max(end - run, least), most), min(max(end, least), most)
            short = rise * (end - (left + right) / 2) / (run if run > 0 else 1.0)
            height = (y_above + y) - short if by_fpr else full_height - (y_above + y) + short
            total += (right - left) * height
        area[piece] = total / (width * full_height)


def _read_pr_trapezoids(stretch: Stretch) -> Array:
    blocks = stretch.blocks
    tp, fp, _, _ = stretch.counts()
    tp_before, fp_before = tp - blocks.pos, fp - blocks.neg
    # Where nothing is called, precision is 0/0, and the smaller of NaN and 1 is 1.
    heights = np.fmin(ratio(tp, tp + fp), 1) + np.fmin(ratio(tp_before, tp_before + fp_before), 1)
    return stretch.per_piece(blocks.pos * heights / 2)
