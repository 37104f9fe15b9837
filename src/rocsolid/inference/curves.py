"""One score's curves, and the study that holds every score's."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from rocsolid.errors import InputError
from rocsolid.inputs.sample import Sample
from rocsolid.ranking.blocks import Detail, Ranking, StoredRanking
from rocsolid.ranking.keys import Array
from rocsolid.ranking.routes import rank
from rocsolid.ranking.rows import Rows


class RowsNeededError(InputError):
    """A result needs every row at once, and the rows are not at hand."""


class RowsLostError(RowsNeededError):
    """A result needs to know the rows apart, and no option can bring them back."""

    def __init__(self, *_: object) -> None:
        super().__init__("Tied scores were collapsed, and this needs the rows apart: no interval.")


@dataclass(eq=False)
class Curves(ABC):
    """One score's curves: one for each class and group.

    `unit` is the user's weight of a mass of 1. `omitted` counts rows that lack just this score.
    Where `nearest` is set the ranking holds ranks, and it gives each rank's nearest float.
    """

    name: str
    lower: bool
    n_segments: int
    unit: float = 1.0
    omitted: int = 0
    clustered: bool = False
    nearest: Array | None = None

    @abstractmethod
    def ranking(self, detail: Detail) -> Ranking:
        """Return the curves in at least this detail."""

    @abstractmethod
    def counts(self) -> Array:
        """Return the negative and positive rows, repeats included, with shape (2, segments)."""

    @abstractmethod
    def in_memory(self, purpose: str) -> "RowCurves":
        """Return the curves with their rows, or raise `RowsNeededError` naming the `purpose`."""

    def local_ranking(self, detail: Detail, purpose: str) -> Ranking:
        """Return a ranking that is read in this process and fits its memory."""
        return self.in_memory(purpose).ranking(detail)


class RowCurves(Curves):
    """Curves whose rows are in memory. Each ranking is made when it is first needed."""

    def __init__(self, sample: Sample, rows: Rows | None = None, omitted: int = 0) -> None:
        """Take a sample of one complete score. `rows` regroups or reweights its cells."""
        (score,) = sample.scores
        self.sample, self.rows = sample, rows or sample.rows(score)
        clustered = sample.cluster is not None
        n_segments = self.rows.n_segments
        super().__init__(
            score.name, score.lower, n_segments, sample.unit, omitted, clustered, score.nearest
        )
        self.one_against_one = False
        self._ranking: Ranking | None = None
        #: Results about the sampling design that several metrics share.
        self.memo: dict[str, Any] = {}

    def ranking(self, detail: Detail) -> Ranking:
        ranking = self._ranking
        if ranking is None or ranking.detail < detail:
            ranking = self._ranking = rank(self.rows, detail, keep_rows=self.clustered)
        return ranking

    def located(self, detail: Detail) -> StoredRanking:
        """Return a ranking that knows each row's block."""
        ranking = self._ranking
        if (
            not isinstance(ranking, StoredRanking)
            or ranking.block_of_row is None
            or ranking.detail < detail
        ):
            ranking = self._ranking = rank(self.rows, detail, keep_rows=True)
        assert isinstance(ranking, StoredRanking)
        return ranking

    def counts(self) -> Array:
        return self.ranking(Detail.RUNS).totals if self.rows.weight is None else self._row_counts

    @cached_property
    def _row_counts(self) -> Array:
        return row_counts(self.rows)

    def in_memory(self, purpose: str) -> "RowCurves":
        return self


def row_counts(rows: Rows) -> Array:
    """Count the negative and positive rows of each segment, repeats included."""
    if rows.n_segments == 1 and rows.count is None:
        positives = np.count_nonzero(rows.positive)
        return np.array([[rows.positive.size - positives], [positives]], float)
    cell = 2 * rows.segment_of(slice(None)).astype(np.intp) + rows.positive
    return np.bincount(cell, rows.count, 2 * rows.n_segments).reshape(-1, 2).T.astype(float)


@dataclass(frozen=True)
class Study:
    """Every score's curves, and what their segments stand for: classes, then groups within each."""

    curves: Sequence[Curves]
    pos_label: Any = None
    neg_label: Any = None
    classes: Sequence[Any] | None = None
    groups: Mapping[str, Any] = field(default_factory=dict)
    omitted: int = 0
    weightless: int = 0
    sample: Sample | None = None
    has_counts: bool = False

    @classmethod
    def of(cls, sample: Sample) -> "Study":
        curves = []
        for score in sample.scores:
            own = sample.complete([score])
            curves.append(RowCurves(own, omitted=sample.n_rows - own.n_rows))
        groups = {} if sample.groups is None else sample.groups.keys
        return cls(
            curves,
            sample.pos_label,
            sample.neg_label,
            sample.classes,
            groups,
            sample.omitted,
            sample.weightless,
            sample,
            sample.count is not None,
        )

    @property
    def n_classes(self) -> int:
        return 1 if self.classes is None else len(self.classes)

    @property
    def n_groups(self) -> int:
        return self.curves[0].n_segments // self.n_classes

    def on_shared_rows(self, indexes: Sequence[int], purpose: str) -> list[RowCurves]:
        """Return these scores' curves over just the rows that have all of them."""
        own = [self.curves[index].in_memory(purpose) for index in indexes]
        if self.sample is None or not any(curves.omitted for curves in own):
            return own
        shared = self.sample.complete([self.sample.scores[index] for index in indexes])
        omitted = self.sample.n_rows - shared.n_rows
        return [RowCurves(shared.complete([score]), omitted=omitted) for score in shared.scores]
