"""The engine for Spark DataFrames."""

import _thread
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import functions, types

from rocsolid.engines import tasks
from rocsolid.engines.batches import Sorter, Survey
from rocsolid.engines.plan import Listing, Plan, Slice
from rocsolid.engines.study import Engine
from rocsolid.engines.tasks import BRIEF, DATA, NUMBER
from rocsolid.errors import InputError, shown
from rocsolid.inputs.arguments import Request, columns_to_read, resolved_among
from rocsolid.ranking.blocks import Result

_SCHEMA = f"{NUMBER} int, {DATA} binary"
_DIGITS_IN_FLOAT = 15
_ARROW = "spark.sql.execution.arrow."


class _Cached:
    """A frame that Spark keeps for as long as this object lives."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame.persist()
        # The collector can run in the middle of a call to the JVM, whose socket is then busy, or
        # while `threading` holds a lock. So the release gets a bare thread of its own.
        self._finalizer = weakref.finalize(self, _thread.start_new_thread, _unpersist, (frame,))
        self._finalizer.atexit = False

    def release(self) -> None:
        self._finalizer.detach()
        _unpersist(self.frame)

    def each(self, work: Callable[[Slice], Result]) -> list[Result]:
        return tasks.results(_mapped(self.frame, partial(tasks.read, work)).toArrow())

    def briefs(self) -> list[Any]:
        return list(tasks.unpacked(self.frame.where(self.frame[NUMBER] == BRIEF).toArrow()))


class OnSpark(Engine):
    def __init__(self, request: Request, frame: Any) -> None:
        if frame.isStreaming:
            raise InputError("data is a stream, which has no last row. Pass a batch DataFrame.")
        self.request = resolved_among(request, frame.columns)
        numbers, others = columns_to_read(self.request)
        self._names = [*numbers, *others]
        columns = [_column(frame, name, numbers) for name in self._names]
        # Spark's Python tasks misread a name with a dot in it, so the columns go by position.
        self._frame = frame.select(columns).toDF(*(f"c{i}" for i in range(len(columns))))
        self._cached: list[_Cached] = []

    @property
    def apart(self) -> str:
        return "they are spread over Spark. If they fit in memory, pass data.toArrow()."

    def head(self, rows: int) -> Any:
        return self._frame.limit(rows).toArrow().rename_columns(self._names)

    def _keep(self, frame: Any) -> _Cached:
        self._cached.append(_Cached(frame))
        return self._cached[-1]

    def sort(self, sorter: Sorter) -> list[Survey]:
        # The id keeps this cache apart from that of any other call on the same frame.
        work = partial(_sort, sorter, self._names, uuid.uuid4())
        with _rows_unweighed(self._frame.sparkSession):
            return self._keep(self._frame.mapInArrow(work, _SCHEMA)).briefs()

    def shuffle(self, plan: Plan) -> tuple[_Cached, list[Listing]]:
        runs = self._cached[0].frame
        parts = _mapped(runs.where(runs[NUMBER] == plan.score), partial(tasks.cut, plan))
        # From Spark 4.1 each slice can have a task of its own, where hashing doubles some up.
        deal = (
            parts.repartitionById if hasattr(type(parts), "repartitionById") else parts.repartition
        )
        slices = deal(plan.n_slices, parts[NUMBER]).groupBy(NUMBER)
        kept = self._keep(slices.applyInArrow(lambda table: tasks.merge(plan, table), _SCHEMA))
        return kept, kept.briefs()

    def release(self, *, failed: bool) -> None:
        for cached in self._cached if failed else self._cached[:1]:
            cached.release()


@contextmanager
def _rows_unweighed(session: Any) -> Iterator[None]:
    """Stop Spark weighing its Arrow batch after every row, which doubles the time of a scan.

    Our few narrow columns are bounded by its limit on rows. The setting is for this thread's jobs
    alone, and one made on the session overrides it. Spark Connect has no such settings.
    """
    is_classic = hasattr(session, "_jsc")
    if not is_classic or int(session.conf.get(_ARROW + "maxRecordsPerBatch")) <= 0:
        yield
        return
    context, key = session.sparkContext, _ARROW + "maxBytesPerBatch"
    before = context.getLocalProperty(key)
    context.setLocalProperty(key, str(2**31 - 1))
    try:
        yield
    finally:
        context.setLocalProperty(key, before)


def _column(frame: Any, name: str, numbers: list[str]) -> Any:
    column, kind = functions.col("`" + name.replace("`", "``") + "`"), frame.schema[name].dataType
    if not isinstance(kind, types.AtomicType | types.NullType):
        raise InputError(
            f"Column {shown(name)} holds {kind.simpleString()} values. It needs one value in each "
            'row: from a model\'s vector, take vector_to_array("probability")[1].'
        )
    is_short = isinstance(kind, types.DecimalType) and kind.precision <= _DIGITS_IN_FLOAT
    return column.cast("double") if is_short and name in numbers else column


def _mapped(frame: Any, task: Callable[[pa.RecordBatch], Iterable[pa.Table]]) -> Any:
    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (out for batch in batches for table in task(batch) for out in table.to_batches())

    return frame.mapInArrow(run, _SCHEMA)


def _sort(
    sorter: Sorter, names: list[str], _call: uuid.UUID, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    context = TaskContext.get()
    assert context is not None
    frames = (table.rename_columns(names) for table in _regrouped(batches, sorter.batch_rows))
    for table in tasks.sort(sorter, context.partitionId(), frames):
        yield from table.to_batches()


def _regrouped(batches: Iterable[pa.RecordBatch], rows: int) -> Iterator[pa.Table]:
    """Join Spark's small batches into tables of this many rows, but for the last."""
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.num_rows
        while size >= rows:
            table = pa.Table.from_batches(held)
            yield table.slice(0, rows)
            held, size = table.slice(rows).to_batches(), size - rows
    if size:
        yield pa.Table.from_batches(held)


def _unpersist(frame: Any) -> None:
    with suppress(Exception):  # the session has stopped, and its caches went with it
        frame.unpersist()
