"""The engine for files past the memory budget: one machine, and its temporary folder."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import polars as pl

from rocsolid.engines.batches import Sorter, Survey
from rocsolid.engines.budget import exceeded_budget
from rocsolid.engines.plan import Listing, Plan, Slice
from rocsolid.engines.progress import report
from rocsolid.engines.spill import Spill, Ticket
from rocsolid.engines.study import Engine, sliced_study
from rocsolid.errors import option
from rocsolid.inference.curves import Study
from rocsolid.inputs.arguments import Request, columns_to_read
from rocsolid.inputs.files import FileTable
from rocsolid.ranking.threads import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

_TASKS = 2  # one computes, on every core, while the other waits for the disk
_MOST_TASK_BYTES = 512 * 10**6  # larger batches are no faster
_RESERVED = 400 * 10**6  # for the interpreter, its libraries and the reader's buffers


def file_study(request: Request, table: FileTable, budget: int) -> Study | None:
    """Rank a table in slices, or return None if its condition keeps few enough rows to fit."""
    request = request.resolved(table.resolve)
    if table.describe()["where"] is not None and _keeps_few(request, table, budget):
        return None
    # One more batch is being read while the tasks run.
    task_bytes = (budget - min(_RESERVED, budget // 4 * 3)) // (_TASKS + 1)
    return sliced_study(_OnDisk(request, table, budget), min(task_bytes, _MOST_TASK_BYTES))


def _keeps_few(request: Request, table: FileTable, budget: int) -> bool:
    rows = 0
    for batch in table.batches(*columns_to_read(request)):
        rows += batch.height
        if exceeded_budget(request, rows, budget):
            return False
    return True


@dataclass(frozen=True, slots=True)
class _SlicesOnDisk:
    spill: Spill
    tickets: list[Ticket]

    def each(self, work: Callable[[Slice], Result]) -> list[Result]:
        return _with_progress("Measuring", lambda at: work(self.spill.get(at)), self.tickets)


class _OnDisk(Engine):
    def __init__(self, request: Request, table: FileTable, budget: int) -> None:
        self.request, self._table, self._budget = request, table, budget
        self._spills: list[Spill] = []
        self._runs: list[dict[int, Ticket]] = []

    @property
    def apart(self) -> str:
        return (
            f"they do not fit the memory budget of {self._budget / 1e6:,.0f}MB. Raise "
            f"{option('memory')}, or analyse fewer rows."
        )

    def locate(self, row: int) -> str:
        return self._table.locate(row)

    def head(self, rows: int) -> Any:
        return next(self._table.batches(*columns_to_read(self.request), max(rows, 1))).head(rows)

    def _new_spill(self) -> Spill:
        self._spills.append(Spill())
        return self._spills[-1]

    def sort(self, sorter: Sorter) -> list[Survey]:
        spill, surveys, done, failed = self._new_spill(), [], 0, False

        def work(numbered: tuple[int, pl.DataFrame]) -> tuple[Survey, dict[int, Ticket]]:
            survey, runs = sorter((0, numbered[0]), numbered[1], sort=not failed)
            return survey, {score: spill.put(run) for score, run in runs.items()}

        batches = self._table.batches(*columns_to_read(self.request), sorter.batch_rows)
        report("Reading", 0, self._table.estimated_rows)
        with closing(_overlapped(work, enumerate(batches))) as results:
            for survey, tickets in results:
                surveys.append(survey)
                self._runs.append(tickets)
                done, failed = done + survey.n_rows, failed or survey.error is not None
                report("Reading", done, max(self._table.estimated_rows, done + 1))
                if survey.is_final:
                    break
        report("Reading", done, done)
        return surveys

    def shuffle(self, plan: Plan) -> tuple[_SlicesOnDisk, list[Listing]]:
        runs, slices = self._spills[0], self._new_spill()
        tickets = [own[plan.score] for own in self._runs if plan.score in own]
        bounds = np.array([plan.bounds(runs.get(ticket)) for ticket in tickets])

        def merge(number: int) -> tuple[Ticket, Listing]:
            spans = zip(tickets, bounds[:, number], bounds[:, number + 1], strict=True)
            parts = (plan.part(runs.get(at), a, b) for at, a, b in spans if a < b)
            merged = plan.merge(number, parts)
            return slices.put(merged), merged.listing()

        filled = np.flatnonzero(np.diff(bounds.sum(axis=0))).tolist()
        kept, listings = zip(*_with_progress("Sorting", merge, filled), strict=True)
        return _SlicesOnDisk(slices, list(kept)), list(listings)

    def release(self, *, failed: bool) -> None:
        for spill in self._spills if failed else self._spills[:1]:
            spill.close()


def _with_progress(stage: str, work: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    done: list[Result] = []
    report(stage, 0, len(items))
    with closing(_overlapped(work, items)) as results:
        for result in results:
            done.append(result)
            report(stage, len(done), len(items))
    return done


def _overlapped(
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result, None, None]:
    """Yield the results in order, taking only as many items as are being worked on."""
    tasks = min(_TASKS, thread_count())
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(tasks, thread_name_prefix="rocsolid-slices") as pool:
        for item in items:
            if len(running) == tasks:
                yield running.popleft().result()
            running.append(pool.submit(copy_context().run, work, item))
        while running:
            yield running.popleft().result()
