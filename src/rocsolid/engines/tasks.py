"""The tasks of a cluster. Dask and Spark move and keep their results as Arrow tables of bytes."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa

from rocsolid.engines.batches import Sorter
from rocsolid.engines.plan import Plan, Slice
from rocsolid.errors import InputError

#: Every table has these columns. `number` is a run's score, or a slice's or its part's number.
#: It is `BRIEF` for the small things that go to the driver: surveys and listings.
NUMBER, DATA, BRIEF = "number", "data", -1
SCHEMA = pa.schema([(NUMBER, pa.int32()), (DATA, pa.binary())])


def packed(numbered: Iterable[tuple[int, Any]]) -> pa.Table:
    rows = [(number, pickle.dumps(value, 5)) for number, value in numbered]
    return pa.table([[row[0] for row in rows], [row[1] for row in rows]], schema=SCHEMA)


def unpacked(table: pa.Table | pa.RecordBatch) -> Iterator[Any]:
    return (pickle.loads(cell.as_buffer()) for cell in table[DATA])


def sort(sorter: Sorter, partition: int, frames: Iterable[Any]) -> Iterator[pa.Table]:
    """Yield the survey and the runs of each of a partition's batches."""
    failed = False
    for number, frame in enumerate(frames):
        survey, runs = sorter((partition, number), frame, sort=not failed)
        yield packed([(BRIEF, survey), *runs.items()])
        failed = failed or survey.error is not None
        if survey.is_final:
            return


def cut(plan: Plan, runs: pa.Table | pa.RecordBatch) -> Iterator[pa.Table]:
    return (packed(plan.cut(run)) for run in unpacked(runs))


def merge(plan: Plan, parts: pa.Table) -> pa.Table:
    """Merge the parts of one slice, and list it."""
    merged = plan.merge(parts[NUMBER][0].as_py(), unpacked(parts))
    return packed([(BRIEF, merged.listing()), (merged.number, merged)])


def read(work: Callable[[Slice], Any], slices: pa.Table | pa.RecordBatch) -> Iterator[pa.Table]:
    """Apply `work` to slices. A refusal travels as a result, or the engine would retry it."""
    for number, cell in zip(slices[NUMBER].to_pylist(), slices[DATA], strict=True):
        if number == BRIEF:
            continue
        try:
            result = work(pickle.loads(cell.as_buffer()))
        except InputError as error:
            result = error
        yield packed([(number, result)])


def results(table: pa.Table) -> list[Any]:
    """Return what `read` gave, in the slices' order, or raise the first refusal."""
    found = list(unpacked(table.sort_by(NUMBER)))
    for result in found:
        if isinstance(result, InputError):
            raise result
    return found
