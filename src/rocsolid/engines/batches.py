"""The first pass: check a batch of rows, sort it, and survey it for the driver."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rocsolid.engines import witnesses
from rocsolid.engines.runs import BatchId, Run, sorted_run
from rocsolid.engines.witnesses import Witnesses
from rocsolid.errors import InputError, option
from rocsolid.inference.curves import row_counts
from rocsolid.inputs.arguments import Columns, Request, from_frame, names_in
from rocsolid.inputs.checks import checked
from rocsolid.inputs.numbers import numeric
from rocsolid.inputs.sample import Sample, Score
from rocsolid.ranking.keys import Array

MOST_GROUPS = 10_000
#: In a batch's error, this surrounds a row's number: only the driver knows where the batch starts.
PLACE = "\0"

_MARKS = 64  # for each slice, which makes slices equal to within about an eighth


@dataclass(frozen=True, slots=True)
class Outline:
    """A run in brief: its length, the rows behind it, and a mark at every `step`-th row."""

    size: int
    counts: Array
    step: int
    mark_segment: Array
    mark_score: Array


@dataclass(frozen=True, slots=True)
class Survey:
    """All that the driver learns about a batch. `frame` holds the witnesses' cells.

    An `error` without witnesses ends the analysis whatever the other batches hold.
    """

    batch: BatchId
    n_rows: int
    error: str | None = None
    witnesses: Witnesses | None = None
    frame: Any = None
    omitted: int = 0
    weightless: int = 0
    unit: float = 1.0
    #: For each score, the rows that lack it, and its run unless that is empty.
    lacking: list[int] = field(default_factory=list)
    outlines: dict[int, Outline] = field(default_factory=dict)

    @property
    def is_final(self) -> bool:
        return self.witnesses is None


@dataclass(frozen=True, slots=True)
class Sorter:
    """Turns batches into runs. A task holds about `rows_at_once` rows of one score."""

    request: Request
    rows_at_once: int

    @property
    def batch_rows(self) -> int:
        return max(1, self.rows_at_once // len(names_in(self.request.y_score)))

    def __call__(self, batch: BatchId, frame: Any, *, sort: bool) -> tuple[Survey, dict[int, Run]]:
        """Return a batch's survey and each score's run. After a failure, nothing need be sorted."""
        try:
            return self._surveyed(batch, frame, sort)
        except InputError as error:
            return Survey(batch, len(frame), str(error)), {}

    def _surveyed(self, batch: BatchId, frame: Any, sort: bool) -> tuple[Survey, dict[int, Run]]:
        request, omit = self.request, self.request.nan_policy == "omit"
        columns = from_frame(request, frame, lambda row: f"{PLACE}{row}{PLACE}", shared=False)
        try:
            sample = checked(columns, request, own=False, both=False)
        except InputError as error:
            if (found := witnesses.of_refused(columns, omit=omit)) is None:
                raise
            cells = witnesses.taken(frame, found.rows)
            return Survey(batch, len(frame), str(error), found, cells), {}
        check_groups(sample.n_groups)
        _check_precision(columns)
        found = witnesses.of_passed(columns, sample, omit=omit)
        survey = Survey(
            batch,
            len(frame),
            None,
            found,
            witnesses.taken(frame, found.rows),
            sample.omitted,
            sample.weightless,
            sample.unit,
            [0 if score.missing is None else int(score.missing.sum()) for score in sample.scores],
        )
        runs = {}
        for index, score in enumerate(sample.scores):
            if sort and survey.lacking[index] < sample.n_rows:
                runs[index], survey.outlines[index] = self._sorted(batch, sample, score)
        return survey, runs

    def _sorted(self, batch: BatchId, sample: Sample, score: Score) -> tuple[Run, Outline]:
        own = sample.complete([score])
        rows = own.rows(own.scores[0])
        run = sorted_run(batch, rows)
        step = max(1, min(self.rows_at_once, run.scores.size) // _MARKS)
        return run, Outline(run.scores.size, row_counts(rows), step, *run.marks(step))


def check_groups(n_groups: int) -> None:
    if n_groups > MOST_GROUPS:
        raise InputError(
            f"{option('by')} makes more than {MOST_GROUPS:,} groups, the limit for data that is "
            "ranked in slices. Use coarser groups, or analyse a share of them at a time."
        )


def _check_precision(columns: Columns) -> None:
    """Refuse scores that can only be ranked against each other, all in one place."""
    for column in columns.scores.values():
        if (dtype := numeric(column).values.dtype) == np.object_ or dtype.itemsize > 8:
            raise InputError(
                f"{column.name} holds decimals or numbers of over 64 bits, which cannot be ranked "
                "in slices. Cast it to 64-bit floats or integers."
            )
