"""The engine for Dask DataFrames."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import dask
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rocsolid.engines import tasks
from rocsolid.engines.batches import Sorter, Survey
from rocsolid.engines.plan import Listing, Plan, Slice
from rocsolid.engines.study import Engine
from rocsolid.engines.tasks import BRIEF, DATA, NUMBER, SCHEMA
from rocsolid.inputs.arguments import Request, columns_to_read, resolved_among
from rocsolid.ranking.blocks import Result


@dataclass(frozen=True, slots=True)
class _Persisted:
    """Dask keeps these tables for as long as this object lives."""

    tables: Sequence[Any]

    def each(self, work: Callable[[Slice], Result]) -> list[Result]:
        found = dask.compute(*_mapped(self.tables, partial(_read, work)))
        return tasks.results(pa.concat_tables(found))


class OnDask(Engine):
    def __init__(self, request: Request, frame: Any) -> None:
        self.request = resolved_among(request, list(frame.columns))
        numbers, others = columns_to_read(self.request)
        self._frame = frame[[*numbers, *others]]
        # Each partition of these has its own categories, in its own order.
        self._undeclared = [
            name
            for name, dtype in self._frame.dtypes.items()
            if dtype == "category" and not frame[name].cat.known
        ]
        self._runs: Sequence[Any] = ()

    @property
    def apart(self) -> str:
        return "they are spread over Dask. If they fit in memory, pass data.compute()."

    def head(self, rows: int) -> Any:
        heads = []
        for partition in self._frame.to_delayed():
            heads.append(partition.head(rows).compute())
            if (rows := rows - len(heads[-1])) == 0:
                break
        return pd.concat([head for head in heads if len(head)] or heads[:1])

    def sort(self, sorter: Sorter) -> list[Survey]:
        work = dask.delayed(partial(_sort, sorter, self._undeclared))
        partitions = enumerate(self._frame.to_delayed())
        self._runs = dask.persist(*(work(index, partition) for index, partition in partitions))
        return _briefs(self._runs)

    def shuffle(self, plan: Plan) -> tuple[_Persisted, list[Listing]]:
        cuts = _mapped(self._runs, partial(_cut, plan))
        with dask.config.set({"dataframe.convert-string": False}):
            parts = dd.from_delayed(cuts, meta=_as_pandas([]), verify_meta=False)
            shuffled = parts.shuffle(NUMBER, npartitions=plan.n_slices, ignore_index=True)
            slices = dask.persist(*_mapped(shuffled.to_delayed(), partial(_merge, plan)))
        return _Persisted(slices), _briefs(slices)

    def release(self, *, failed: bool) -> None:
        self._runs = ()


def _mapped(partitions: Sequence[Any], task: Callable[[Any], Any]) -> list[Any]:
    """Apply a task to each partition. As a node of its own, it goes to each worker just once."""
    shared = dask.delayed([task], name=f"rocsolid-task-{uuid.uuid4().hex}", traverse=False)
    return [dask.delayed(_rocsolid)(shared, partition) for partition in partitions]


def _rocsolid(shared: list[Callable[[Any], Any]], partition: Any) -> Any:
    return shared[0](partition)


def _briefs(tables: Sequence[Any]) -> list[Any]:
    found = dask.compute(*_mapped(tables, partial(_numbered, BRIEF)))
    return [brief for table in found for brief in tasks.unpacked(table)]


def _joined(tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables([SCHEMA.empty_table(), *tables])


def _as_pandas(tables: Iterable[pa.Table]) -> pd.DataFrame:
    wide = _joined(tables).cast(SCHEMA.set(1, pa.field(DATA, pa.large_binary())))
    return wide.to_pandas(types_mapper={pa.large_binary(): pd.ArrowDtype(pa.large_binary())}.get)


def _numbered(number: int, table: pa.Table) -> pa.Table:
    return table.filter(pc.field(NUMBER) == number)


def _sort(sorter: Sorter, undeclared: list[Any], index: int, frame: pd.DataFrame) -> pa.Table:
    frame = frame.astype(dict.fromkeys(undeclared, object))
    step = sorter.batch_rows
    batches = (frame.iloc[start : start + step] for start in range(0, len(frame), step))
    return _joined(tasks.sort(sorter, index, batches))


def _cut(plan: Plan, runs: pa.Table) -> pd.DataFrame:
    return _as_pandas(tasks.cut(plan, _numbered(plan.score, runs)))


def _merge(plan: Plan, parts: pd.DataFrame) -> pa.Table:
    slices = (pa.table(own[[NUMBER, DATA]]) for _, own in parts.groupby(NUMBER))
    return _joined(tasks.merge(plan, table) for table in slices)


def _read(work: Callable[[Slice], Any], slices: pa.Table) -> pa.Table:
    return _joined(tasks.read(work, slices))
