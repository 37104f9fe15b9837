"""The sort route for plain rows: it keeps one entry a row, and makes blocks as they are read."""

import threading
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking import blocks
from rocsolid.ranking.blocks import (
    Blocks,
    Detail,
    Ranking,
    Result,
    Stretch,
    piece_ranges,
    stretches_holding,
)
from rocsolid.ranking.compiled import inlined, kernel
from rocsolid.ranking.keys import Array
from rocsolid.ranking.partition import partition
from rocsolid.ranking.presorted import runs_in_place
from rocsolid.ranking.rows import Rows
from rocsolid.ranking.sorting import sort_batches
from rocsolid.ranking.threads import parallel_map

_TILE = 1024
_scratch = threading.local()


class _Span(NamedTuple):
    """The sorted entries that make one stretch."""

    edges: Array
    segment: Array
    top: Array
    totals: Array


class PackedRanking(Ranking):
    """A ranking held as sorted entries."""

    def __init__(self, rows: Rows, probe: Array) -> None:
        runs = runs_in_place(rows) or partition(rows, probe, keep_rows=False)
        self._entries = entries = runs.entries

        def finish(batch: slice) -> list[_Span]:
            edges = runs.edges[batch.start : batch.stop + 1]
            spans = []
            for cut in _cut_between_ties(entries, edges):
                totals = np.empty((cut.size - 1, 3))
                _count_classes(entries, cut, totals)
                spans.append(_Span(cut, runs.segment[batch], runs.top[batch], totals))
            return spans

        self._spans = [span for spans in sort_batches(runs, finish) for span in spans]
        segments = [span.segment for span in self._spans]
        self._pieces = piece_ranges(segments)
        totals = np.concatenate([span.totals for span in self._spans])
        super().__init__(
            rows.coding, rows.n_segments, np.concatenate(segments), totals[:, :2].copy()
        )
        self.pairs_in_order = totals[:, 2]

    def map(self, read: Callable[[Stretch], Result], detail: Detail) -> list[Result]:
        return self._map(read, detail, range(len(self._spans)))

    def gather_near(self, read: Callable[[Stretch], Array], detail: Detail, wanted: Array) -> Array:
        indexes = stretches_holding(wanted, self._pieces)
        return np.concatenate(self._map(read, detail, indexes))

    def _map(
        self, read: Callable[[Stretch], Result], detail: Detail, indexes: Sequence[int]
    ) -> list[Result]:
        def work(index: int) -> Result:
            span, pieces = self._spans[index], self._pieces[index]
            key, neg, pos = block_buffers()
            edges = np.empty(span.edges.size, np.int64)
            size = _scan(self._entries, span.edges, span.top, int(detail), key, neg, pos, edges)
            neg, pos = neg[:size], pos[:size]
            found = Blocks(key[:size], neg, pos, neg, pos, edges, span.segment)
            return read(Stretch(found, self.frame[pieces], pieces))

        if self._entries.size < 2 * blocks.STRETCH:
            return [work(index) for index in indexes]
        return parallel_map(work, indexes)


def block_buffers() -> tuple[Array, Array, Array]:
    """Return this thread's room for one stretch's keys, negatives and positives."""
    try:
        buffers: tuple[Array, Array, Array] = _scratch.buffers
    except AttributeError:
        buffers = _scratch.buffers = np.empty(1 << 17, u64), np.empty(1 << 17), np.empty(1 << 17)
    return buffers


def _cut_between_ties(entries: Array, edges: Array) -> list[Array]:
    """Cut a long run into stretches. Short runs come in batches that are one stretch already."""
    start, stop = edges[0], edges[-1]
    if stop - start <= 2 * blocks.STRETCH:
        return [edges]
    run = entries[start:stop]
    cuts = start + np.searchsorted(run, run[blocks.STRETCH :: blocks.STRETCH] | 1, "right")
    return [np.array(pair) for pair in pairwise(np.unique([start, *cuts, stop]))]


@kernel
def _count_classes(entries: Array, edges: Array, totals: Array) -> None:
    """Count each piece's negatives, positives and pairs in order, with ties as half."""
    one = u64(1)
    for piece in range(edges.size - 1):
        run = entries[edges[piece] : edges[piece + 1]]
        negatives, places, ties = run[0] & one, u64(0), u64(0)
        for i in range(one, u64(run.size)):
            negatives += run[i] & one
            places += i if run[i] & one else u64(0)
            ties += u64(run[i] ^ run[i - one] == one)
        totals[piece, 0], totals[piece, 1] = negatives, u64(run.size) - negatives
        totals[piece, 2] = places - (negatives * (negatives - one) >> one)
        if ties:  # positives come first in a tie, so each tied pair was counted whole
            totals[piece, 2] -= 0.5 * _tied_pairs(run)


@inlined
def _tied_pairs(run: Array) -> Any:
    one = u64(1)
    pairs, positives = u64(0), ~u64(run[0]) & one
    for i in range(one, u64(run.size)):
        negative = u64(run[i]) & one
        positives = (positives & (u64((run[i] ^ run[i - one]) > one) - one)) + (one - negative)
        pairs += positives * negative
    return pairs


@inlined
def scan_piece(
    entries: Array, top: Any, detail: int, room: Array, neg: Array, pos: Array, first: Any
) -> Any:
    """Write the blocks of some sorted entries from index `first`, and return the next free index.

    `room` receives their keys where `detail` asks for them. No branch depends on the data.
    """
    one, size = u64(1), u64(entries.size)
    merging = u64(detail < 3)
    flags = room[room.size - _TILE :]
    at = first + one
    room[first] = so_far = u64(0)  # entries in the high half, negatives in the low
    for start in range(u64(0), size, u64(_TILE)):
        stop = min(start + u64(_TILE), size)
        for i in range(one if start == 0 else u64(start), min(stop, size - one)):
            before, entry, after = u64(entries[i - one]), u64(entries[i]), u64(entries[i + one])
            # Positives come first in a tie, so these two blocks are both of negatives alone.
            merges = merging & entry & after & u64((before ^ entry) > one)
            flags[i - start] = u64((entry ^ after) > one) & ~merges
        if start == 0 and size > one:
            flags[0] = u64(entries[0] ^ entries[1]) > one
        if stop == size:
            flags[size - one - start] = one
        for i in range(start, stop):
            so_far += (entries[i] & one) + u64(1 << 32)
            room[at] = so_far
            at += flags[i - start]
    for i in range(first, at - one):
        step = room[i + one] - room[i]
        negatives = np.int64(step & u64(0xFFFFFFFF))
        neg[i], pos[i] = negatives, np.int64(step >> u64(32)) - negatives
    if detail >= 2:
        for i in range(first, at - one):
            room[i] = top | (entries[(room[i + one] >> u64(32)) - one] >> one)
    return at - one


@kernel
def _scan(
    entries: Array,
    entry_edges: Array,
    top: Array,
    detail: int,
    key: Array,
    neg: Array,
    pos: Array,
    edges: Array,
) -> Any:
    at = u64(0)
    edges[0] = 0
    for piece in range(top.size):
        run = entries[entry_edges[piece] : entry_edges[piece + 1]]
        at = scan_piece(run, top[piece], detail, key, neg, pos, at)
        edges[piece + 1] = at
    return at
