"""A few real points of each curve that draw the same picture as all of them.

The horizontal axis is cut into columns half a pixel wide. Each column keeps its first and last
point, and the lowest and highest of any rate that can both rise and fall. Whatever is dropped then
lies within its column's width of the line that is drawn.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from rocsolid.measures.paging import POINT
from rocsolid.measures.rates import Confusion, rate
from rocsolid.ranking.blocks import Detail, Ranking, Stretch
from rocsolid.ranking.keys import Array, Coding

Along = Literal["fpr", "log_fpr", "probit_fpr", "tpr", "depth", "length", "threshold"]


@dataclass(frozen=True, slots=True)
class Columns:
    """An axis from `low` to `high`, in its own units, cut into `count` equal columns."""

    along: Along
    count: int
    low: float = 0
    high: float = 1
    wavering: tuple[str, ...] = ()

    def _scaled(self, values: Array) -> Array:
        if self.along == "probit_fpr":
            from scipy.special import ndtri

            return np.asarray(ndtri(values))
        return np.log(values) if self.along == "log_fpr" else values

    def kept(self, coding: Coding, key: Array, counts: Sequence[Array], firsts: Array) -> Array:
        """Return which points to keep, of runs that start at `firsts`."""
        tp, fp, positives, negatives = counts
        with np.errstate(all="ignore"):
            if self.along == "threshold":
                place = coding.scores(key).astype(float)
            elif self.along == "depth":
                place = (tp + fp) / (positives + negatives)
            elif self.along == "length":
                place = (tp / positives + fp / negatives) / 2
            else:
                place = tp / positives if self.along == "tpr" else fp / negatives
            low, high = self._scaled(np.array([self.low, self.high]))
            column = np.floor((self._scaled(place) - low) * (self.count / (high - low)))
        column = np.fmin(np.fmax(column, -1), self.count)  # an undefined curve is one column
        opens = np.ones(key.size, bool)
        np.not_equal(column[1:], column[:-1], out=opens[1:])
        opens[firsts] = True
        starts, keep = np.flatnonzero(opens), opens | np.roll(opens, -1)
        for name in self.wavering if key.size else ():
            values = rate(name, Confusion(tp, fp, positives - tp, negatives - fp))
            for extreme in (np.minimum, np.maximum):
                best = np.repeat(extreme.reduceat(values, starts), np.diff(starts, append=key.size))
                hits = np.flatnonzero(values == best)
                keep[hits[np.searchsorted(hits, starts)]] = True
        return np.flatnonzero(keep)


def thinned(ranking: Ranking, columns: Columns, segments: Array | None = None) -> Array:
    """Return the points that `columns` keeps, of these segments or of all.

    Each segment starts with the point that calls nothing. However the ranking is cut into
    stretches, the result is the same.
    """
    wanted = np.arange(ranking.n_segments) if segments is None else np.unique(segments)
    read = partial(_read_points, coding=ranking.coding, columns=columns, segments=segments)
    points = ranking.gather(read, Detail.SCORES)
    starts = np.searchsorted(points["segment"], wanted)
    passed = np.concatenate([[0], np.cumsum(points["row"])])
    points["row"] = passed[1:] - np.repeat(passed[starts], np.diff(starts, append=points.size))
    # A column that spans stretches was kept in parts.
    negatives, positives = ranking.totals[:, points["segment"]]
    counts, firsts = (
        (points["tp"], points["fp"], positives, negatives),
        starts[starts < points.size],
    )
    points = points[columns.kept(ranking.coding, points["key"].copy(), counts, firsts)]
    origins = np.zeros(wanted.size, POINT)
    origins["segment"] = wanted
    return np.insert(points, np.searchsorted(points["segment"], wanted), origins)


def _read_points(
    stretch: Stretch, coding: Coding, columns: Columns, segments: Array | None
) -> Array:
    """Return the points kept, with `row` counting the blocks since the last one."""
    blocks = stretch.blocks
    wanted = (
        np.ones(blocks.segment.size, bool)
        if segments is None
        else np.isin(blocks.segment, segments)
    )
    if not wanted.any():
        return np.empty(0, POINT)
    counts = stretch.counts()
    at = columns.kept(coding, blocks.key, counts, blocks.edges[:-1])
    piece = np.searchsorted(blocks.edges, at, "right") - 1
    points = np.empty(at.size, POINT)
    points["segment"], points["row"] = blocks.segment[piece], np.diff(at, prepend=-1)
    points["key"], points["tp"], points["fp"] = blocks.key[at], counts[0][at], counts[1][at]
    return points if wanted.all() else points[wanted[piece]]
