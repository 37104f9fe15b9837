"""A ranking, and curves, whose slices are held elsewhere."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import FunctionType
from typing import Any, NoReturn, Protocol

import numpy as np

from rocsolid.engines.plan import Listing, Plan, Slice
from rocsolid.errors import InputError
from rocsolid.inference.curves import Curves, RowsNeededError
from rocsolid.ranking.blocks import Detail, Ranking, Result, Stretch, piece_ranges
from rocsolid.ranking.keys import Array

CHANGED = (
    "The data gave different rows when part of it was computed again. Save it, or checkpoint it, "
    "before the analysis."
)


class Slices(Protocol):
    """One score's slices, wherever an engine keeps them. They last as long as this object."""

    def each(self, work: Callable[[Slice], Result]) -> list[Result]:
        """Apply `work` to every slice, and return the results in any order."""


class SlicedRanking(Ranking):
    """A ranking of which the driver holds only each piece's totals."""

    def __init__(
        self, slices: Slices, listings: Sequence[Listing], plan: Plan, n_segments: int
    ) -> None:
        self._slices = slices
        found = sorted(listings, key=lambda listing: listing.number)
        numbers, digests, segments, totals = zip(*found, strict=True)
        self._places = dict(
            zip(numbers, zip(piece_ranges(segments), digests, strict=True), strict=True)
        )
        self._gathered: dict[Any, Array] = {}
        super().__init__(
            plan.coding,
            n_segments,
            np.concatenate(segments),
            np.concatenate(totals),
            whole=not plan.weighted,
        )

    def map(self, read: Callable[[Stretch], Result], detail: Detail) -> list[Result]:
        return self._read(read, detail, joined=False)

    def gather(self, read: Callable[[Stretch], Array], detail: Detail) -> Array:
        parts = (
            (read.func, *read.args, *read.keywords.values())
            if isinstance(read, partial)
            else (read,)
        )
        if not all(isinstance(part, FunctionType) for part in parts):
            return np.concatenate(self._read(read, detail, joined=True))
        # A pass is dear, and a reader made of functions alone always gives the same result.
        if parts not in self._gathered:
            self._gathered[parts] = np.concatenate(self._read(read, detail, joined=True))
        return self._gathered[parts].copy()

    def _read(self, read: Callable[[Stretch], Any], detail: Detail, *, joined: bool) -> list[Any]:
        found = dict(self._slices.each(_Pass(read, detail, joined, self.frame, self._places)))
        if found.keys() != self._places.keys() or any(part is None for part in found.values()):
            raise InputError(CHANGED)
        return [result for number in self._places for result in found[number] or ()]


@dataclass(frozen=True, slots=True)
class _Pass:
    """Runs a reader over a slice, with each stretch placed on the whole curve."""

    read: Callable[[Stretch], Any]
    detail: Detail
    joined: bool
    frame: Array
    places: Mapping[int, tuple[slice, int]]

    def __call__(self, own: Slice) -> tuple[int, list[Any] | None]:
        pieces, digest = self.places.get(own.number, (slice(0), None))
        if digest != own.digest():
            return own.number, None
        results = own.ranking.map(partial(self._placed, own, pieces.start), self.detail)
        return own.number, [np.concatenate(results)] if self.joined else results

    def _placed(self, own: Slice, first_piece: int, stretch: Stretch) -> Any:
        pieces = slice(first_piece + stretch.pieces.start, first_piece + stretch.pieces.stop)
        blocks = replace(stretch.blocks, segment=stretch.blocks.segment + own.first_segment)
        return self.read(Stretch(blocks, self.frame[pieces].copy(), pieces))


class SlicedCurves(Curves):
    """Curves whose rows are never all in one place. `apart` gives the reason and the remedy."""

    def __init__(
        self, name: str, ranking: Ranking, counts: Array, unit: float, omitted: int, apart: str
    ) -> None:
        super().__init__(name, ranking.coding.lower, ranking.n_segments, unit, omitted)
        self._ranking, self._counts, self._apart = ranking, counts, apart

    def ranking(self, detail: Detail) -> Ranking:
        return self._ranking

    def counts(self) -> Array:
        return self._counts

    def in_memory(self, purpose: str) -> NoReturn:
        raise rows_needed(purpose, self._apart)


def rows_needed(purpose: str, apart: str) -> RowsNeededError:
    return RowsNeededError(f"{purpose} needs all the rows at once, but {apart}")
