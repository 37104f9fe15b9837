"""AUC and average precision."""

from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.blocks import NEG, POS, Detail, Ranking, Stretch
from rocsolid.ranking.compiled import inlined, kernel
from rocsolid.ranking.keys import Array
from rocsolid.ranking.packed import block_buffers
from rocsolid.ranking.small import scan_small, sorted_entries, weighted_blocks

_EXACT_PAIRS = 2.0**52  # up to here float64 holds every count of half pairs


def ratio(top: Any, bottom: Any) -> Array:
    """Divide, giving NaN for 0/0 and infinity for more, without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient: Array = np.true_divide(top, bottom)
    return quotient


def auc(ranking: Ranking) -> Array:
    """Return the share of pairs won. For whole masses it is the correctly rounded quotient."""
    return _share_of_pairs(ranking, net=False)


def gini(ranking: Ranking) -> Array:
    """Return 2 * AUC - 1: the pairs won less those lost, as a share of all pairs."""
    return _share_of_pairs(ranking, net=True)


def _share_of_pairs(ranking: Ranking, *, net: bool) -> Array:
    if (pieces := ranking.memo.get("pairs")) is None:
        pieces = ranking.memo["pairs"] = _pairs_won_and_lost(ranking)
    won, lost = ranking.per_segment(pieces[:, 0]), ranking.per_segment(pieces[:, 1])
    shares = ratio(won - lost if net else won, won + lost)
    if ranking.whole and (large := np.flatnonzero(won + lost >= _EXACT_PAIRS)).size:
        wrapped = ranking.gather(_read_wrapped_pairs, Detail.RUNS)
        for segment in large:
            own = slice(*np.searchsorted(ranking.segment, [segment, segment + 1]))
            halves = sum(map(_unwrap, wrapped[own].tolist(), pieces[own, 0].tolist()))
            pairs = int(ranking.totals[NEG, segment]) * int(ranking.totals[POS, segment])
            shares[segment] = (halves - pairs) / pairs if net else halves / (2 * pairs)
    return shares


def _pairs_won_and_lost(ranking: Ranking) -> Array:
    if (in_order := ranking.pairs_in_order) is None:
        return ranking.gather(_read_pairs, Detail.RUNS)
    (neg, pos), (fp, tp, _, _) = ranking.piece_totals.T, ranking.frame.T
    return np.stack([in_order + neg * tp, (neg * pos - in_order) + pos * fp], axis=1)


def _unwrap(low_bits: int, won: float) -> int:
    """Recover the half pairs won from their low 64 bits and their rounded value.

    A piece's sum is off by less than 2**-37 of itself, and so by less than 2**63 for 10**15 rows.
    """
    return low_bits + ((int(2 * won) - low_bits + (1 << 63)) >> 64 << 64)


def average_precision(ranking: Ranking) -> Array:
    """Return the mean, over positives, of the precision at their own score."""
    total = ranking.per_segment(ranking.gather(_read_precision, Detail.POSITIVES))
    return np.where(ranking.defined, np.minimum(ratio(total, ranking.totals[POS]), 1), np.nan)


def _read_pairs(stretch: Stretch) -> Array:
    blocks, sums = stretch.blocks, np.empty((len(stretch.frame), 2))
    _sum_pairs(blocks.neg, blocks.pos, blocks.edges, stretch.frame, sums)
    return sums


def _read_wrapped_pairs(stretch: Stretch) -> Array:
    blocks, sums = stretch.blocks, np.empty(len(stretch.frame), u64)
    _sum_wrapped_pairs(blocks.neg, blocks.pos, blocks.edges, stretch.frame, sums)
    return sums


def _read_precision(stretch: Stretch) -> Array:
    blocks, sums = stretch.blocks, np.empty(len(stretch.frame))
    _sum_precision(blocks.neg, blocks.pos, blocks.edges, stretch.frame, sums)
    return sums


@inlined
def _pairs(
    neg: Array, pos: Array, start: Any, stop: Any, fp_above: float, tp_above: float
) -> tuple[float, float]:
    """Count the pairs won and lost whose lower row is among these blocks. A tie is half of each."""
    won = lost = fp = tp = 0.0
    for i in range(u64(start), u64(stop)):
        won += neg[i] * (tp + 0.5 * pos[i])
        lost += pos[i] * (fp + 0.5 * neg[i])
        fp += neg[i]
        tp += pos[i]
    return won + fp * tp_above, lost + tp * fp_above


@inlined
def _precision(
    neg: Array, pos: Array, start: Any, stop: Any, fp_above: float, tp_above: float
) -> float:
    total = fp = tp = 0.0
    for i in range(u64(start), u64(stop)):
        fp += neg[i]
        tp += pos[i]
        alerts = (tp_above + fp_above) + (tp + fp)
        total += pos[i] * ((tp_above + tp) / (alerts if alerts > 0 else 1.0))
    return total


@kernel
def _sum_pairs(neg: Array, pos: Array, edges: Array, frame: Array, sums: Array) -> None:
    for i in range(edges.size - 1):
        sums[i, 0], sums[i, 1] = _pairs(neg, pos, edges[i], edges[i + 1], frame[i, 0], frame[i, 1])


@kernel
def _sum_wrapped_pairs(neg: Array, pos: Array, edges: Array, frame: Array, sums: Array) -> None:
    for piece in range(edges.size - 1):
        halves, tp = 0, int(frame[piece, 1])
        for i in range(u64(edges[piece]), u64(edges[piece + 1])):
            halves = np.int64(u64(halves) + u64(int(neg[i])) * u64(2 * tp + int(pos[i])))  # type: ignore[assignment]
            tp += int(pos[i])
        sums[piece] = u64(halves)


@kernel
def _sum_precision(neg: Array, pos: Array, edges: Array, frame: Array, sums: Array) -> None:
    for i in range(edges.size - 1):
        sums[i] = _precision(neg, pos, edges[i], edges[i + 1], frame[i, 0], frame[i, 1])


def small_area(
    labels: Array, scores: Array, weight: Array | None, lower: bool, precision: bool
) -> float | None:
    """Return a small curve's AUC or average precision, or None if its values need a closer look."""
    key, neg, pos = block_buffers()
    if weight is not None:
        size = weighted_blocks(labels, scores, weight, lower, key, neg, pos)
        return _area_of_blocks(neg, pos, size, precision) if size else None
    packed = sorted_entries(labels, scores, lower)
    return packed and _area_of_entries(*packed, precision, key, neg, pos)


@inlined
def _area(neg: Array, pos: Array, size: Any, precision: bool) -> float:
    if precision:
        positives = 0.0
        for i in range(size):
            positives += pos[i]
        return _precision(neg, pos, 0, size, 0.0, 0.0) / positives
    won, lost = _pairs(neg, pos, 0, size, 0.0, 0.0)
    return won / (won + lost)


@kernel
def _area_of_blocks(neg: Array, pos: Array, size: int, precision: bool) -> float:
    return _area(neg, pos, size, precision)


@kernel
def _area_of_entries(
    entries: Array, split: int, precision: bool, key: Array, neg: Array, pos: Array
) -> float:
    return _area(neg, pos, scan_small(entries, split, key, neg, pos), precision)
