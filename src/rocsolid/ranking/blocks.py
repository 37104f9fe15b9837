"""The ranking that every route yields and every measure reads.

A *block* is the positive and negative mass at one threshold. A *piece* is consecutive blocks of one
segment; it knows the class totals above it, so its partial results add up exactly. A *stretch* is
a cache-sized run of pieces.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy import uint64 as u64

from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array, Coding
from rocsolid.ranking.threads import parallel_map

Result = TypeVar("Result")

STRETCH = 1 << 15
NEG, POS = 0, 1


class Detail(IntEnum):
    """Which blocks a reader needs kept apart."""

    RUNS = 0  #: any run of one class may be a single block
    POSITIVES = 1  #: a run of negatives may be a single block
    THRESHOLDS = 2  #: as POSITIVES, and each block that holds a positive has its key
    SCORES = 3  #: one block, with its key, for each distinct score


@dataclass(frozen=True, slots=True)
class Blocks:
    """Blocks in order. Piece `i` is `edges[i]:edges[i + 1]`, is not empty and is of `segment[i]`.

    `neg_sq` and `pos_sq` sum the squared weights; without real weights they are `neg` and `pos`.
    """

    key: Array
    neg: Array
    pos: Array
    neg_sq: Array
    pos_sq: Array
    edges: Array
    segment: Array

    def piece_totals(self) -> Array:
        """Return each piece's negative and positive mass, summed in the order that readers use."""
        totals = np.empty((self.segment.size, 2))
        _sum_pieces(self.neg, self.pos, self.edges, totals)
        return totals

    def cut(self) -> Iterator["Blocks"]:
        """Yield the same blocks as views, each about a stretch long."""
        size = int(self.edges[-1])
        if size <= STRETCH * 3 // 2:
            yield from [self] if size else []
            return
        for start, stop in pairwise(np.linspace(0, size, size // STRETCH + 2, dtype=int)):
            first = np.searchsorted(self.edges, start, "right") - 1
            last = np.searchsorted(self.edges, stop, "left")
            edges = self.edges[first : last + 1].clip(start, stop) - start
            arrays = self.key, self.neg, self.pos, self.neg_sq, self.pos_sq
            key, neg, pos, neg_sq, pos_sq = (array[start:stop] for array in arrays)
            yield Blocks(key, neg, pos, neg_sq, pos_sq, edges, self.segment[first:last])


@dataclass(frozen=True, slots=True)
class Stretch:
    """Blocks placed on their curves. Its arrays may be reused once the reader returns.

    `frame[i]` holds piece i's false and true positives so far, then its curve's class totals.
    `pieces` says which of the ranking's pieces these are.
    """

    blocks: Blocks
    frame: Array
    pieces: slice

    def per_block(self, per_piece: Array) -> Array:
        """Spread one value for each piece over its blocks, as something that broadcasts."""
        edges = self.blocks.edges
        return per_piece if per_piece.size == 1 else np.repeat(per_piece, edges[1:] - edges[:-1])

    def per_piece(self, per_block: Array, how: np.ufunc = np.add) -> Array:
        """Reduce one value for each block to one for each piece."""
        return how.reduceat(per_block, self.blocks.edges[:-1])

    def counts(self) -> tuple[Array, Array, Array, Array]:
        """Return tp and fp at each block's threshold, then its curve's positives and negatives."""
        blocks = self.blocks
        tp, fp = np.empty(blocks.pos.size), np.empty(blocks.pos.size)
        accumulate(blocks.neg, blocks.pos, blocks.edges, self.frame, fp, tp)
        return tp, fp, self.per_block(self.frame[:, 3]), self.per_block(self.frame[:, 2])


class Ranking(ABC):
    """Curves, one for each segment, that are read a stretch at a time.

    `segment` and `piece_totals` list the pieces in order of segment and then of key.
    `whole` says that all masses are integers.
    """

    #: Where the sort could count them in passing: the pairs within each piece whose positive comes
    #: first, with ties as half.
    pairs_in_order: Array | None = None

    def __init__(
        self,
        coding: Coding,
        n_segments: int,
        segment: Array,
        piece_totals: Array,
        *,
        whole: bool = True,
        detail: Detail = Detail.SCORES,
    ) -> None:
        self.coding, self.n_segments, self.segment = coding, n_segments, segment
        self.piece_totals, self.whole, self.detail = piece_totals, whole, detail
        #: Results that several measures share.
        self.memo: dict[Hashable, Any] = {}
        self.frame = np.empty((segment.size, 4))
        self.totals = np.zeros((2, n_segments))
        _place_pieces(segment, piece_totals, self.frame, self.totals)

    @abstractmethod
    def map(self, read: Callable[[Stretch], Result], detail: Detail) -> list[Result]:
        """Apply `read` to each stretch, and return the results in order.

        `read` may run in another process, so it is a module's function or a partial of one.
        """

    def gather(self, read: Callable[[Stretch], Array], detail: Detail) -> Array:
        """Join what `read` returns for each stretch along the first axis."""
        parts = self.map(read, detail)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def gather_near(self, read: Callable[[Stretch], Array], detail: Detail, wanted: Array) -> Array:
        """As `gather`, but free to pass over stretches that hold none of the `wanted` pieces."""
        return self.gather(read, detail)

    def per_segment(self, per_piece: Array) -> Array:
        """Sum one value for each piece into one for each segment."""
        return np.bincount(self.segment, per_piece, self.n_segments).astype(float, copy=False)

    def highest(self, per_piece: Array) -> Array:
        """Return each segment's largest value, or minus infinity where it has no piece."""
        highest = np.full(self.n_segments, -np.inf)
        np.fmax.at(highest, self.segment, per_piece)
        return highest

    @property
    def slack(self) -> float:
        """The relative error to allow for in a running total."""
        return 0.0 if self.whole else 1e-12

    @property
    def defined(self) -> Array:
        """Which segments hold both classes."""
        both: Array = (self.totals[NEG] > 0) & (self.totals[POS] > 0)
        return both


def piece_ranges(segments: Sequence[Array]) -> list[slice]:
    """Number the pieces of consecutive stretches."""
    stops = np.cumsum([0, *(segment.size for segment in segments)]).tolist()
    return [slice(start, stop) for start, stop in pairwise(stops)]


def stretches_holding(wanted: Array, pieces: Sequence[slice]) -> list[int]:
    """Return the stretches that hold a `wanted` piece; or else just the first."""
    holds = np.logical_or.reduceat(wanted, [own.start for own in pieces]) if wanted.size else wanted
    return np.flatnonzero(holds).tolist() or [0]


def no_blocks() -> Blocks:
    """Return the one stretch of a ranking without rows."""
    none = np.empty(0)
    edges, segment = np.zeros(1, np.int64), np.empty(0, np.int64)
    return Blocks(np.empty(0, u64), none, none, none, none, edges, segment)


class StoredRanking(Ranking):
    """A ranking whose blocks are all in memory.

    `block_of_row`, where it was asked for, indexes the blocks of `parts` laid end to end.
    """

    def __init__(
        self,
        coding: Coding,
        n_segments: int,
        parts: Sequence[Blocks],
        *,
        whole: bool = True,
        detail: Detail = Detail.SCORES,
        block_of_row: Array | None = None,
    ) -> None:
        self.parts = list(parts) or [no_blocks()]
        self.block_of_row = block_of_row
        segments = [part.segment for part in self.parts]
        self.pieces = piece_ranges(segments)
        totals = np.concatenate(self._each(lambda i: self.parts[i].piece_totals()))
        super().__init__(
            coding, n_segments, np.concatenate(segments), totals, whole=whole, detail=detail
        )

    def _each(self, work: Callable[[int], Result], indexes: Sequence[int] = ()) -> list[Result]:
        indexes = indexes or range(len(self.parts))
        return [work(i) for i in indexes] if len(indexes) < 4 else parallel_map(work, indexes)

    def _stretch(self, index: int) -> Stretch:
        return Stretch(self.parts[index], self.frame[self.pieces[index]], self.pieces[index])

    def map(self, read: Callable[[Stretch], Result], detail: Detail) -> list[Result]:
        return self._each(lambda i: read(self._stretch(i)))

    def gather_near(self, read: Callable[[Stretch], Array], detail: Detail, wanted: Array) -> Array:
        indexes = stretches_holding(wanted, self.pieces)
        return np.concatenate(self._each(lambda i: read(self._stretch(i)), indexes))


def _copy_blocks(stretch: Stretch) -> Blocks:
    blocks = stretch.blocks
    neg, pos = blocks.neg.copy(), blocks.pos.copy()
    return replace(blocks, key=blocks.key.copy(), neg=neg, pos=pos)


def all_blocks(ranking: Ranking, detail: Detail) -> Blocks:
    """Return a ranking's blocks as one set of arrays, with one piece for each non-empty segment."""
    parts = ranking.map(_copy_blocks, detail)
    key, neg, pos = (np.concatenate([getattr(p, name) for p in parts]) for name in _MASSES[:3])
    neg_sq, pos_sq = (
        (neg, pos)
        if ranking.whole
        else (np.concatenate([getattr(p, name) for p in parts]) for name in _MASSES[3:])
    )
    sizes = ranking.per_segment(np.concatenate([np.diff(part.edges) for part in parts]))
    segment = np.flatnonzero(sizes)
    edges = np.concatenate([[0], np.cumsum(sizes[segment])]).astype(np.int64)
    return Blocks(key, neg, pos, neg_sq, pos_sq, edges, segment)


_MASSES = "key", "neg", "pos", "neg_sq", "pos_sq"


@kernel
def _sum_pieces(neg: Array, pos: Array, edges: Array, totals: Array) -> None:
    for piece in range(edges.size - 1):
        fp = tp = 0.0
        for i in range(u64(edges[piece]), u64(edges[piece + 1])):
            fp += neg[i]
            tp += pos[i]
        totals[piece, 0], totals[piece, 1] = fp, tp


@kernel
def _place_pieces(segment: Array, piece_totals: Array, frame: Array, totals: Array) -> None:
    for label in range(2):
        for piece in range(segment.size):
            frame[piece, label] = totals[label, segment[piece]]
            totals[label, segment[piece]] += piece_totals[piece, label]
        for piece in range(segment.size):
            frame[piece, 2 + label] = totals[label, segment[piece]]


@kernel
def accumulate(neg: Array, pos: Array, edges: Array, frame: Array, fp: Array, tp: Array) -> None:
    """Fill in the running totals. Summing within a piece first keeps rounding error small."""
    for piece in range(edges.size - 1):
        fp_above, tp_above = frame[piece, 0], frame[piece, 1]
        fp_here = tp_here = 0.0
        for i in range(u64(edges[piece]), u64(edges[piece + 1])):
            fp_here += neg[i]
            tp_here += pos[i]
            fp[i], tp[i] = fp_above + fp_here, tp_above + tp_here
