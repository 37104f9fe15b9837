"""Any rows of a full curve, without the curve being held in memory."""

from functools import partial

import numpy as np

from rocsolid.ranking.blocks import Detail, Ranking, Stretch
from rocsolid.ranking.keys import Array

#: `row` is the point's place on its full curve, where row 0 calls nothing.
POINT = np.dtype([("segment", "i8"), ("row", "i8"), ("key", "u8"), ("tp", "f8"), ("fp", "f8")])


def _piece_sizes(ranking: Ranking, segment: int) -> Array:
    """Count the blocks of each of the ranking's pieces, as none where it is of another segment."""
    if (sizes := ranking.memo.get("piece sizes")) is None:
        sizes = ranking.memo["piece sizes"] = ranking.gather(_read_sizes, Detail.SCORES)
    return np.where(ranking.segment == segment, sizes, 0)


def _read_sizes(stretch: Stretch) -> Array:
    return np.diff(stretch.blocks.edges)


def count_rows(ranking: Ranking, segment: int) -> int:
    return int(_piece_sizes(ranking, segment).sum()) + 1


def rows_between(ranking: Ranking, segment: int, start: int, stop: int) -> Array:
    """Return those of a segment's rows from `start` up to `stop` that exist."""
    sizes = _piece_sizes(ranking, segment)
    firsts = np.cumsum(sizes) - sizes + 1
    begin, end = np.clip(start - firsts, 0, sizes), np.clip(stop - firsts, 0, sizes)
    spans = {int(i): (firsts[i], begin[i], end[i]) for i in np.flatnonzero(begin < end)}
    points = ranking.gather(partial(_read_rows, spans=spans), Detail.SCORES)
    points = np.concatenate([np.zeros(int(start == 0), POINT), points])
    points["segment"] = segment
    return points


def _read_rows(stretch: Stretch, spans: dict[int, tuple[int, int, int]]) -> Array:
    found = [np.empty(0, POINT)]
    for piece, (first_row, begin, end) in spans.items():
        if stretch.pieces.start <= piece < stretch.pieces.stop:
            within = np.arange(begin, end)
            at = stretch.blocks.edges[piece - stretch.pieces.start] + within
            points, (tp, fp, _, _) = np.zeros(at.size, POINT), stretch.counts()
            points["row"], points["key"] = first_row + within, stretch.blocks.key[at]
            points["tp"], points["fp"] = tp[at], fp[at]
            found.append(points)
    return np.concatenate(found)


def row_of(ranking: Ranking, segment: int, key: np.uint64) -> int:
    """Return the row that calls every block up to and including `key`."""
    return int(
        ranking.gather(partial(_read_called, key=key), Detail.SCORES)[
            ranking.segment == segment
        ].sum()
    )


def _read_called(stretch: Stretch, key: np.uint64) -> Array:
    return stretch.per_piece((stretch.blocks.key <= key).astype(np.int32))
