"""Turn influence values into variances, by how the rows were sampled."""

from functools import partial

import numpy as np
from numpy import uint64 as u64

from rocsolid.inference.clusters import clusters_of
from rocsolid.inference.curves import Curves, RowCurves
from rocsolid.inference.influence import Reader, influence_of
from rocsolid.measures.areas import ratio
from rocsolid.measures.metrics import Metric
from rocsolid.ranking.blocks import Detail, Ranking, StoredRanking, Stretch
from rocsolid.ranking.compiled import kernel, prefetch
from rocsolid.ranking.keys import NO_VALUES, Array, read_only
from rocsolid.ranking.threads import parallel_map, shares

_NO_SEGMENTS = read_only(np.empty(0, np.int32))


def unit_counts(curves: Curves) -> Array:
    """Count each segment's sampling units that hold a negative, a positive, and either."""
    if not curves.clustered:
        counts = curves.counts()
        return np.vstack([counts, counts.sum(axis=0)])
    return clusters_of(curves).units


def corrections(curves: Curves, within_class: bool) -> Array:
    """Return n / (n - 1) for the negatives' terms, the positives' and their products, or NaN."""
    units = unit_counts(curves)
    factors = np.where(units > 1, units / np.maximum(units - 1, 1), np.nan)
    return factors if within_class else factors[[2, 2, 2]]


def effective_sizes(curves: Curves) -> Array:
    """Return Kish's effective number of sampling units in each class, with shape (2, segments)."""
    ranking = curves.ranking(Detail.RUNS)
    if curves.clustered:
        squares = clusters_of(curves).squares
    elif ranking.whole:
        return ranking.totals
    else:
        squares = sum_of_squares(ranking, _ones, Detail.RUNS)
    return ratio(ranking.totals**2, squares)


def _ones(stretch: Stretch) -> Array:
    return np.ones((2, stretch.blocks.pos.size))


def sum_of_squares(ranking: Ranking, read: Reader, detail: Detail) -> Array:
    """Sum the squared weighted influence of independent rows, with shape (2, segments)."""
    pieces = ranking.gather(partial(_read_squares, read=read), detail)
    return np.array([ranking.per_segment(column) for column in pieces.T])


def _read_squares(stretch: Stretch, read: Reader) -> Array:
    blocks, sums = stretch.blocks, np.empty((len(stretch.frame), 2))
    _sum_squares(blocks.neg_sq, blocks.pos_sq, read(stretch), blocks.edges, sums)
    return sums


@kernel
def _sum_squares(neg_sq: Array, pos_sq: Array, values: Array, edges: Array, sums: Array) -> None:
    for piece in range(edges.size - 1):
        of_neg = of_pos = 0.0
        for i in range(u64(edges[piece]), u64(edges[piece + 1])):
            of_neg += neg_sq[i] * values[0, i] * values[0, i]
            of_pos += pos_sq[i] * values[1, i] * values[1, i]
        sums[piece, 0], sums[piece, 1] = of_neg, of_pos


def variance(curves: Curves, metric: Metric, values: Array) -> Array:
    """Return a smooth metric's variance on each curve."""
    if curves.clustered:
        own = curves.in_memory("Clustered variance")
        if (key := f"variance of {metric.name}") not in own.memo:
            influence = cell_influence(own, metric)
            own.memo[key] = covariance(own, influence, influence, metric.within_class)
        return np.array(own.memo[key])
    ranking = curves.ranking(metric.detail)
    if (squares := ranking.memo.get(("squares", metric.name))) is None:
        squares = sum_of_squares(ranking, influence_of(metric, ranking, values), metric.detail)
        ranking.memo["squares", metric.name] = squares
    total: Array = (squares * corrections(curves, metric.within_class)[:2]).sum(axis=0)
    return total


def cell_influence(curves: RowCurves, metric: Metric) -> Array:
    """Return the weighted influence of one copy of each of the curves' cells."""
    ranking = curves.located(metric.detail)
    read = influence_of(metric, ranking, metric.measure(ranking))
    return spread_to_rows(curves, ranking, read, curves.rows.scores.size)


def spread_to_rows(curves: RowCurves, ranking: StoredRanking, read: Reader, n_rows: int) -> Array:
    """Give each cell its block's weighted influence, and add up cells that are `n_rows` apart."""
    starts = np.cumsum([0, *(part.pos.size for part in ranking.parts)])
    first_block = dict(
        zip((pieces.start for pieces in ranking.pieces), starts.tolist(), strict=False)
    )
    table = np.empty((starts[-1], 2))

    def fill(stretch: Stretch) -> None:
        _interleave(read(stretch), table[first_block[stretch.pieces.start] :])

    ranking.map(fill, Detail.RUNS)
    rows, total = curves.rows, np.empty(n_rows)
    weight = NO_VALUES if rows.weight is None else read_only(rows.weight)
    block, positive = ranking.block_of_row, read_only(rows.positive)
    assert block is not None
    parts = shares(block.size, most=n_rows)
    bounds = [(n_rows * i // len(parts), n_rows * (i + 1) // len(parts)) for i in range(len(parts))]
    if n_rows:
        parallel_map(lambda span: _look_up(table, block, positive, weight, *span, total), bounds)
    return total


@kernel
def _interleave(values: Array, table: Array) -> None:
    for i in range(values.shape[1]):
        table[i, 0], table[i, 1] = values[0, i], values[1, i]


@kernel
def _look_up(
    table: Array, block: Array, positive: Array, weight: Array, start: int, stop: int, total: Array
) -> None:
    last = u64(block.size - 1)
    for first in range(0, block.size, total.size):
        for row in range(u64(start), u64(stop)):
            cell = u64(first) + row
            prefetch(table, u64(block[min(cell + u64(32), last)]) * u64(2))
            value = table[block[cell], u64(positive[cell])]
            value = value * weight[cell] if weight.size else value
            total[row] = total[row] + value if first else value


def cluster_totals(curves: RowCurves, influence: Array) -> Array:
    """Sum the cells' influence by class within each part of a cluster, with shape (parts, 2)."""
    clusters, rows = clusters_of(curves), curves.rows
    total = influence if rows.count is None else influence * rows.count
    return clusters.totals(rows.positive, 2, total)


def covariance(curves: RowCurves, first: Array, second: Array, within_class: bool) -> Array:
    """Return the covariance on each curve of two statistics, given their cells' influence."""
    factors, rows, n = corrections(curves, within_class), curves.rows, curves.n_segments
    if curves.clustered:  # Obuchowski (1997)
        a = cluster_totals(curves, first)
        b = a if second is first else cluster_totals(curves, second)
        products = clusters_of(curves).products(a, b)
        with np.errstate(invalid="ignore"):  # an infinite loss has no variance
            sums = np.array([products[0, 0], products[1, 1], products[0, 1] + products[1, 0]])
    else:
        sums = np.zeros((3, n))
        segment = _NO_SEGMENTS if n == 1 else read_only(rows.segment_of(slice(None)))
        count = NO_VALUES if rows.count is None else read_only(rows.count)
        _sum_products(first, second, count, read_only(rows.positive), segment, sums)
    total: Array = (sums * factors).sum(axis=0)
    return total


@kernel
def _sum_products(
    first: Array, second: Array, count: Array, positive: Array, segment: Array, sums: Array
) -> None:
    of_neg = of_pos = 0.0
    for i in range(first.size):
        product = first[i] * second[i] * (count[i] if count.size else 1.0)
        if segment.size:
            sums[u64(positive[i]), segment[i]] += product
        else:
            of_pos += product * positive[i]
            of_neg += product * (not positive[i])
    sums[0, 0] += of_neg
    sums[1, 0] += of_pos


def acceleration(curves: RowCurves, influence: Array) -> Array:
    """Return the skewness term of the BCa interval on each curve."""
    segment, count = curves.rows.segment_of(slice(None)), curves.rows.count
    if curves.clustered:
        segment, count = clusters_of(curves).segment, None
        influence = cluster_totals(curves, influence).sum(axis=1)
    return skewness_term(influence, count, segment, curves.n_segments)


def skewness_term(influence: Array, count: Array | None, segment: Array, n: int) -> Array:
    squares = influence * influence * (1 if count is None else count)
    cubes = np.bincount(segment, squares * influence, n)
    return ratio(cubes, 6 * np.bincount(segment, squares, n) ** 1.5)
