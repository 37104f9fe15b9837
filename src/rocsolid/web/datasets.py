"""A table that the page sent, and the choices to start from."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from rocsolid.errors import InputError
from rocsolid.inputs.files import FileTable, Upload, choose_columns, open_table
from rocsolid.present.text import printable

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_WIDTH = 6, 50, 40
_MOST_LABELS = 50


@dataclass(frozen=True)
class Dataset:
    """`typed` holds the cells of two typed lists, which commands then spell out."""

    name: str
    table: FileTable
    size: int
    sheet: str | None = None
    header: bool | None = None
    typed: pl.DataFrame | None = None

    @classmethod
    def of(
        cls,
        upload: Upload,
        sheet: str | None = None,
        header: bool | None = None,
        typed: pl.DataFrame | None = None,
    ) -> "Dataset":
        table = open_table(upload, sheet=sheet, header=header)
        # A compressed file or a workbook is also kept unpacked.
        size = len(upload.content) + 8 * table.estimated_rows * len(table.columns)
        return cls(upload.name, table, size, sheet, header, typed)

    def described(self) -> dict[str, Any]:
        columns, head = self.table.columns, self.table.head
        try:
            choice = choose_columns(
                self.table, *(("label", ["score"]) if self.typed is not None else ())
            )
            chosen = {"label": choice.label, "scores": choice.scores}
            problem = None
        except InputError as error:
            chosen, problem = {"label": None, "scores": ()}, str(error)
        rows = [
            ["" if cell is None else printable(str(cell)[:_PREVIEW_WIDTH]) for cell in row]
            for row in head[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS].rows()
        ]
        return {
            "name": self.name,
            "columns": columns,
            "preview": {"header": columns[:_PREVIEW_COLUMNS], "rows": rows},
            "chosen": chosen,
            "problem": problem,
        }

    def labels(self, column: str) -> list[str]:
        """Return a column's first distinct values, to choose the positive class from."""
        values = self.table.read([], [self.table.resolve(column)]).to_series()
        return [str(v) for v in values.drop_nulls().unique().sort().head(_MOST_LABELS)]
