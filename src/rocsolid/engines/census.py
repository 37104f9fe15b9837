"""Join the batches' surveys into one verdict, one set of labels and groups, and a plan."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rocsolid.engines import witnesses
from rocsolid.engines.batches import PLACE, Outline, Sorter, Survey, check_groups
from rocsolid.engines.plan import Placing, Plan, pivots
from rocsolid.errors import InputError, option, shown
from rocsolid.inputs import numbers
from rocsolid.inputs.arguments import Columns, from_frame
from rocsolid.inputs.checks import checked
from rocsolid.inputs.columns import Column
from rocsolid.inputs.sample import Sample
from rocsolid.ranking.keys import Array, coding_of

_FEW_ROWS = 250_000  # a smaller slice is not worth a task of its own


class Census:
    """What holds for all the rows. `sample` is the checked witnesses of every batch."""

    def __init__(
        self, sorter: Sorter, surveys: Sequence[Survey], locate: Callable[[int], str]
    ) -> None:
        self._sorter = sorter
        self.surveys = sorted(surveys, key=lambda survey: survey.batch)
        self._columns, self.sample = _verdict(sorter, self.surveys, locate)
        check_groups(self.sample.n_groups)
        self.n_segments = self.sample.n_classes * self.sample.n_groups
        self._placings = dict(zip((s.batch for s in self.surveys), self._placed(), strict=True))
        if (count := self._columns.count) is not None:
            totals = [self.counts(i).sum() for i in range(len(self.sample.scores))]
            total = np.array([max(totals) // self.sample.n_classes])
            numbers.weights(Column(total, count.name), None, whole=True)

    def _placed(self) -> list[Placing]:
        """Match what each batch made of its witnesses with what they are among all rows."""
        sample, columns = self.sample, self._columns
        found = [survey.witnesses for survey in self.surveys if survey.witnesses]
        own = [w.positive for w in found if w.positive is not None]
        if columns.weight and sum(marks.shape[1] for marks in own) != sample.n_rows:
            raise InputError(witnesses.TOO_WIDE.format(columns.weight.name))
        if not np.array_equal(np.concatenate(own, axis=1), sample.positive):
            raise InputError(
                f"{columns.labels.name} has labels that differ from {shown(sample.pos_label)} only "
                "in letter case or spelling. Give each class one clearly different label."
            )
        stops = np.cumsum([marks.shape[1] for marks in own])
        return [
            Placing(self._segments(w.group, stop), survey.unit / sample.unit)
            for survey, w, stop in zip(self.surveys, found, stops, strict=True)
        ]

    def _segments(self, local: Array | None, stop: int) -> Array | None:
        """Return the shared number of each of a batch's segments, or None if they are the same."""
        groups = self.sample.groups
        if groups is None or local is None:
            return None
        shared = np.empty(local.max() + 1, np.int32)
        shared[local] = groups.of_row[stop - local.size : stop]
        if (np.diff(shared) <= 0).any():
            raise InputError(
                f"The values of {option('by')} have no one order, since their type differs from "
                "row to row. Cast them all to numbers or to text."
            )
        if shared.size == groups.size:
            return None
        return (np.arange(self.sample.n_classes)[:, None] * groups.size + shared).ravel()

    def _outlines(self, score: int) -> list[tuple[Placing, Outline]]:
        return [
            (self._placings[s.batch], s.outlines[score])
            for s in self.surveys
            if score in s.outlines
        ]

    def counts(self, score: int) -> Array:
        """Return a score's negative and positive rows in each segment, repeats included."""
        counts = np.zeros((2, self.n_segments))
        for placing, outline in self._outlines(score):
            counts[:, placing.shared(np.arange(outline.counts.shape[1]))] += outline.counts
        return counts

    def plan(self, score: int) -> Plan | None:
        """Choose a score's slices, unless it has no rows."""
        if not (outlines := self._outlines(score)):
            return None
        dtype: Any = np.result_type(*{outline.mark_score.dtype for _, outline in outlines})
        coding = coding_of(dtype, self.sample.scores[score].lower)
        segment = np.concatenate([placing.shared(o.mark_segment) for placing, o in outlines])
        key = coding.keys(np.concatenate([o.mark_score.astype(dtype) for _, o in outlines]))
        rows = np.concatenate([np.full(o.mark_score.size, o.step) for _, o in outlines])
        size = sum(outline.size for _, outline in outlines)
        n_slices = max(
            math.ceil(size / self._sorter.rows_at_once), min(len(outlines), size // _FEW_ROWS)
        )
        weighted = self._columns.weight is not None
        return Plan(score, coding, weighted, self._placings, *pivots(segment, key, rows, n_slices))


def _verdict(
    sorter: Sorter, surveys: Sequence[Survey], locate: Callable[[int], str]
) -> tuple[Columns, Sample]:
    """Check the witnesses as if they were all the rows, and raise what that or a batch found."""
    starts = np.cumsum([0, *(survey.n_rows for survey in surveys)]).tolist()

    def refusal(index: int) -> InputError:
        texts = str(surveys[index].error).split(PLACE)
        texts[1::2] = [locate(starts[index] + int(row)) for row in texts[1::2]]
        return InputError("".join(texts))

    found = []
    for index, survey in enumerate(surveys):
        if survey.witnesses is None:
            raise refusal(index)
        found.append(survey.witnesses)
    rows = np.concatenate([start + w.rows for start, w in zip(starts, found, strict=False)])
    frame = witnesses.stacked([survey.frame for survey in surveys])
    columns = from_frame(sorter.request, frame, lambda row: locate(int(rows[row])))
    columns = witnesses.each_column(columns, repeats=np.concatenate([w.repeats for w in found]))
    sample = checked(columns, sorter.request)
    for index, survey in enumerate(surveys):
        if survey.error is not None:
            raise refusal(index)
    return columns, sample
