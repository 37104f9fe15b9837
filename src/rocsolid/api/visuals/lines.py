"""The curves of an analysis one by one: their names, thinned points and estimates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from rocsolid.api.tables import thresholds_of
from rocsolid.inference.curves import Curves
from rocsolid.measures import paging, thinning
from rocsolid.measures.curve import point_columns
from rocsolid.present.text import printable
from rocsolid.ranking.blocks import Detail, Ranking
from rocsolid.ranking.keys import Array

if TYPE_CHECKING:
    from rocsolid.api.analysis import Analysis

_LONGEST_NAME = 60


@dataclass(frozen=True, slots=True)
class Line:
    """One curve. `index` counts every score's curves, in the order of the summary."""

    index: int
    curves: Curves
    segment: int
    name: str

    @property
    def ranking(self) -> Ranking:
        return self.curves.ranking(Detail.SCORES)

    @property
    def defined(self) -> bool:
        return bool(self.ranking.defined[self.segment])

    @property
    def n_points(self) -> int:
        return paging.count_rows(self.ranking, self.segment)

    def points(self, start: int, stop: int) -> Array:
        """Return these rows of the full curve."""
        return paging.rows_between(self.ranking, self.segment, start, stop)

    def columns(self, points: Array) -> dict[str, Array]:
        """Return the row, threshold, counts, rates and depth of some of its points."""
        columns = point_columns(self.ranking, points)
        total = self.ranking.totals[:, self.segment].sum()
        return columns | {
            "row": points["row"],
            "threshold": thresholds_of(self.curves, self.ranking.coding, points["key"]),
            "depth": (points["tp"] + points["fp"]) / (total or np.nan),
        }


def count_lines(analysis: "Analysis") -> int:
    return len(analysis._study.curves) * analysis._study.curves[0].n_segments


def line_at(analysis: "Analysis", index: int) -> Line:
    scores = analysis._study.curves
    score, segment = divmod(index, scores[0].n_segments)
    parts = [scores[score].name] * (len(scores) > 1 or not analysis._keys)
    parts += [f"{key.name} {key[segment]}" for key in analysis._keys]
    return Line(index, scores[score], segment, short_name(", ".join(parts)))


def short_name(name: str) -> str:
    text, half = printable(name), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}\u2026{text[1 - half :]}"


def by_score(lines: Sequence[Line]) -> list[list[Line]]:
    return [list(own) for _, own in groupby(lines, lambda line: id(line.curves))]


def thinned_lines(lines: Sequence[Line], columns: thinning.Columns) -> list[Array]:
    """Return each line's points, reading each score's ranking once."""
    found = []
    for own in by_score(lines):
        points = thinning.thinned(own[0].ranking, columns, np.array([o.segment for o in own]))
        found += np.split(points, np.flatnonzero(points["row"] == 0)[1:])
    return found


def tables_of(
    lines: Sequence[Line], table: Callable[..., pl.DataFrame], *args: Any, **kwargs: Any
) -> list[pl.DataFrame]:
    """Return each line's rows of one of the tables that take a score's curves and their keys."""
    found = []
    for own in by_score(lines):
        curves = own[0].curves
        whole = table(curves, [pl.Series("segment", np.arange(curves.n_segments))], *args, **kwargs)
        found += [whole.filter(pl.col("segment") == line.segment) for line in own]
    return found
