"""Parquet and Arrow IPC, whose columns have types of their own."""

import polars as pl

from rocsolid.inputs.files.part import RECORD, SAMPLE_ROWS, Part, cell, column_names, unreadable
from rocsolid.inputs.files.sources import Source


class Columnar(Part):
    def __init__(self, source: Source, kind: str) -> None:
        self.name = source.name
        self.format = kind
        try:
            if kind == "parquet":
                frame = pl.scan_parquet(source.for_polars(), hive_partitioning=False)
            elif kind == "arrow":
                frame = pl.scan_ipc(source.for_polars(), hive_partitioning=False)
            else:
                frame = pl.read_ipc_stream(source.for_polars()).lazy()
            self.columns = column_names(frame.collect_schema().names(), self.name)
            self._cells = frame.select(pl.nth(n).alias(cell(n)) for n in range(len(self.columns)))
            self.sample = self._cells.head(SAMPLE_ROWS).with_row_index(RECORD).collect()
            self.estimated_rows = frame.select(pl.len()).collect().item()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise unreadable(self.name, kind.capitalize(), error) from None
        self.complete = self.estimated_rows <= SAMPLE_ROWS

    def rows(self) -> pl.LazyFrame:
        return self._cells.with_row_index(RECORD)

    def last_cells(self) -> list[str]:
        return []  # Programs write these formats, and add no totals.

    def place(self, record: int) -> str:
        return f"row {record + 1:,}"
