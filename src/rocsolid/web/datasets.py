"""A table that the page sent, and the choices to start from."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rocsolid.errors import InputError
from rocsolid.inputs.files import FileTable, Upload, choose_columns, open_table
from rocsolid.inputs.files.sources import find_sources
from rocsolid.present.text import printable

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_WIDTH = 6, 50, 40
_MOST_LABELS = 50


@dataclass(frozen=True)
class GivenFile:
    """The file that the server was started with. Each tab reads it with its own options."""

    location: str | Upload
    size: int = 0

    @classmethod
    def of(cls, file: str) -> "GivenFile":
        first, *others = find_sources(file)
        can_reread = others or Path(first.name).is_file()  # a pipe gives its bytes only once
        return cls(file if can_reread else Upload(first.name, first.start(-1)))


@dataclass(frozen=True)
class Dataset:
    """`typed` says that the table is two typed lists, and so in no file of the user's."""

    name: str
    table: FileTable
    size: int
    sheet: str | None = None
    header: bool | None = None
    typed: bool = False

    @classmethod
    def of(
        cls,
        location: str | Upload,
        sheet: str | None = None,
        header: bool | None = None,
        *,
        typed: bool = False,
    ) -> "Dataset":
        table = open_table(location, sheet=sheet, header=header)
        if not isinstance(location, Upload):
            return cls(location, table, 0, sheet, header)
        # A compressed file or a workbook is also kept unpacked.
        size = len(location.content) + 8 * table.estimated_rows * len(table.columns)
        return cls(location.name, table, size, sheet, header, typed)

    def described(self) -> dict[str, Any]:
        columns, head = self.table.columns, self.table.head
        chosen: dict[str, Any] = {"label": None, "scores": []}
        with suppress(InputError):  # the analysis says why, once it is asked for
            choice = choose_columns(self.table)
            chosen = {"label": choice.label, "scores": choice.scores}
        rows = [
            ["" if cell is None else printable(str(cell)[:_PREVIEW_WIDTH]) for cell in row]
            for row in head[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS].rows()
        ]
        return {
            "name": self.name,
            "columns": columns,
            "preview": {"header": columns[:_PREVIEW_COLUMNS], "rows": rows},
            "chosen": chosen,
        }

    def labels(self, column: str) -> list[str]:
        """Return a column's first distinct values, to choose the positive class from."""
        values = self.table.read([], [self.table.resolve(column)]).to_series()
        return [str(v) for v in values.drop_nulls().unique().sort().head(_MOST_LABELS)]
