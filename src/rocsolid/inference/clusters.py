"""Sums within clusters, from which every clustered variance is made."""

from dataclasses import dataclass

import numpy as np
from numpy import uint64 as u64

from rocsolid.inference.curves import Curves, RowCurves
from rocsolid.inputs.groups import dense_codes
from rocsolid.ranking.compiled import kernel, prefetch
from rocsolid.ranking.keys import NO_VALUES, Array, read_only


@dataclass(frozen=True, slots=True)
class Clusters:
    """The parts of clusters that lie in one segment each, in order of segment.

    For each segment, `units` counts those with a negative, a positive and either, and `squares`
    sums the squares of their negative and positive masses.
    """

    of_cell: Array
    segment: Array
    cluster: Array
    units: Array
    squares: Array

    def totals(self, kind: Array, n_kinds: int, values: Array | None) -> Array:
        """Sum the cells' values, or count them, with shape (parts, kinds). A kind is one byte."""
        return _totals(self.of_cell, self.segment.size, kind, n_kinds, values)

    def products(self, first: Array, second: Array) -> Array:
        """Sum each product of two parts' totals, with shape (kinds, kinds, segments)."""
        return _products(self.segment, self.units.shape[1], first, second)


def clusters_of(curves: Curves) -> Clusters:
    own = curves.in_memory("Clustered variance")
    if "clusters" not in own.memo:
        own.memo["clusters"] = _find_clusters(own)
    clusters: Clusters = own.memo["clusters"]
    return clusters


def _find_clusters(curves: RowCurves) -> Clusters:
    rows, ids, n = curves.rows, curves.sample.cluster, curves.n_segments
    assert ids is not None
    span, codes = int(ids.max(initial=0)) + 1, curves.sample.for_each_class(ids)
    if n > 1:
        codes = rows.segment_of(slice(None)).astype(np.int64) * span + codes
    of_cell, pairs = dense_codes(codes)
    segment, cluster = np.divmod(pairs.astype(np.int64), span)
    mass = _totals(of_cell, pairs.size, rows.positive, 2, rows.mass)
    holds = np.sign(mass)
    units, squares = (_products(segment, n, m, m)[[0, 1], [0, 1]] for m in (holds, mass))
    units = np.vstack([units, np.diff(segment.searchsorted(np.arange(n + 1)))])
    return Clusters(of_cell, segment, cluster, units, squares)


def _totals(part: Array, n_parts: int, kind: Array, n_kinds: int, values: Array | None) -> Array:
    totals = np.zeros((n_parts, n_kinds))
    values = NO_VALUES if values is None else read_only(values)
    _add_cells(read_only(part), read_only(kind.view(np.uint8)), values, totals)
    return totals


@kernel
def _add_cells(part: Array, kind: Array, values: Array, totals: Array) -> None:
    last, n_kinds = u64(part.size - 1), u64(totals.shape[1])
    for i in range(u64(part.size)):
        prefetch(totals, u64(part[min(i + u64(32), last)]) * n_kinds)
        totals[u64(part[i]), kind[i]] += values[i] if values.size else 1.0


def _products(segment: Array, n_segments: int, first: Array, second: Array) -> Array:
    sums = np.zeros((n_segments, first.shape[1], first.shape[1]))
    _add_products(segment, first, second, sums)
    return sums.transpose(1, 2, 0)


@kernel
def _add_products(segment: Array, first: Array, second: Array, sums: Array) -> None:
    n_kinds = u64(first.shape[1])
    for part in range(u64(segment.size)):
        for a in range(n_kinds):
            for b in range(n_kinds):
                sums[u64(segment[part]), a, b] += first[part, a] * second[part, b]
