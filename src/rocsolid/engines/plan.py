"""Cut runs at shared pivots, and merge the parts into *slices*: ranges that split no tie."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocsolid.engines.runs import BatchId, Run, joined_masses
from rocsolid.ranking.blocks import Ranking
from rocsolid.ranking.keys import Array, Coding
from rocsolid.ranking.routes import rank
from rocsolid.ranking.rows import FoldedRows, Rows


@dataclass(frozen=True, slots=True)
class Slice:
    """One range's own ranking. Its segment 0 is the whole ranking's `first_segment`."""

    number: int
    first_segment: int
    ranking: Ranking

    def digest(self) -> int:
        """Fingerprint the pieces, to notice a slice that came out differently when made again."""
        return zlib.crc32(self.ranking.piece_totals.tobytes())

    def listing(self) -> "Listing":
        segment = self.ranking.segment + self.first_segment
        return Listing(self.number, self.digest(), segment, self.ranking.piece_totals)


class Listing(NamedTuple):
    """All that the driver learns about a slice: the segment and class totals of each piece."""

    number: int
    digest: int
    segment: Array
    totals: Array


@dataclass(frozen=True, slots=True)
class Placing:
    """How one batch's terms become the shared ones: its segments' numbers, its weights' scale."""

    segments: Array | None
    scale: float

    def shared(self, segment: Array) -> Array:
        return segment if self.segments is None else self.segments[segment]


def pivots(segment: Array, key: Array, rows: Array, n_slices: int) -> tuple[Array, Array]:
    """Choose where each slice but the first starts, from marks that each stand for `rows` rows."""
    order = np.lexsort((key, segment))
    so_far = np.cumsum(rows[order])
    at = order[np.searchsorted(so_far, np.arange(1, n_slices) * (so_far[-1] / n_slices))]
    return segment[at], key[at]


@dataclass(frozen=True, slots=True)
class Plan:
    """What every task needs to know to turn one score's runs into slices."""

    score: int
    coding: Coding
    weighted: bool
    placings: Mapping[BatchId, Placing]
    pivot_segment: Array
    pivot_key: Array

    @property
    def n_slices(self) -> int:
        return self.pivot_key.size + 1

    def bounds(self, run: Run) -> Array:
        """Return the row at which each slice starts in a run, and then the run's length."""
        segment = self.placings[run.batch].shared(run.segment)
        low = run.edges[np.searchsorted(segment, self.pivot_segment, "left")]
        high = run.edges[np.searchsorted(segment, self.pivot_segment, "right")]
        while (open_ := np.flatnonzero(low < high)).size:  # a run on disk is barely touched
            middle = (low[open_] + high[open_]) // 2
            keys = self.coding.keys(run.scores[middle].astype(self.coding.dtype))
            before = keys < self.pivot_key[open_]
            low[open_[before]], high[open_[~before]] = middle[before] + 1, middle[~before]
        return np.concatenate([[0], low, run.edges[-1:]])

    def part(self, run: Run, start: int, stop: int) -> Run:
        """Copy some of a run's rows, in the shared terms."""
        placing = self.placings[run.batch]
        first = np.searchsorted(run.edges, start, "right") - 1
        last = np.searchsorted(run.edges, stop, "left")
        mass, weight = (
            None if values is None else values[start:stop] for values in (run.mass, run.weight)
        )
        if self.weighted:
            mass, weight = (None if v is None else v * placing.scale for v in (mass, weight))
        elif mass is not None:
            mass = mass.copy() if mass.max() > 1 else None
        return Run(
            run.batch,
            placing.shared(run.segment[first:last]).copy(),
            run.edges[first : last + 1].clip(start, stop) - start,
            run.scores[start:stop].astype(self.coding.dtype),
            run.positive[start:stop].copy(),
            mass,
            weight,
        )

    def cut(self, run: Run) -> Iterator[tuple[int, Run]]:
        """Yield each slice's number and part, for the slices that the run reaches."""
        bounds = self.bounds(run)
        for number in np.flatnonzero(np.diff(bounds)).tolist():
            yield number, self.part(run, bounds[number], bounds[number + 1])

    def merge(self, number: int, parts: Iterable[Run]) -> Slice:
        """Rank one slice. Whatever order its parts arrive in, a retry gives the same bits."""
        first, rows = self._rows(sorted(parts, key=lambda part: part.batch))
        return Slice(number, first, rank(rows))

    def _rows(self, parts: Sequence[Run]) -> tuple[int, Rows]:
        segment = np.concatenate([part.segment for part in parts])
        first, n_segments = int(segment.min()), int(np.ptp(segment)) + 1
        of_row = None
        if n_segments > 1:
            lengths = np.concatenate([np.diff(part.edges) for part in parts])
            of_row = np.repeat((segment - first).astype(np.int32), lengths)
        scores = np.concatenate([part.scores for part in parts])
        positive = np.concatenate([part.positive for part in parts])
        sizes = [part.scores.size for part in parts]
        mass = joined_masses([part.mass for part in parts], sizes)
        lower = self.coding.lower
        if not self.weighted:
            return first, Rows(scores, positive, lower, None, mass, of_row, n_segments)
        weight = mass
        if any(part.weight is not None for part in parts):
            weight = joined_masses([p.mass if p.weight is None else p.weight for p in parts], sizes)
        return first, FoldedRows(scores, positive, lower, weight, mass, of_row, n_segments)
