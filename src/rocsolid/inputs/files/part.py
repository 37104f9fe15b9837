"""What the table needs from one file, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence

import polars as pl

from rocsolid.errors import InputError, shown
from rocsolid.inputs.files import limits

SAMPLE_ROWS = 1000
LAST_ROWS = 12

# Inside queries columns go by position, since Polars reads names like "*" and "^a$" as patterns.
RECORD = "record"
PART = "part"
OVERFLOW = "overflow"


def cell(position: int) -> str:
    return f"cell {position}"


class Part(ABC):
    """One file of a table.

    Attributes
    ----------
    sample
        The first rows, as `rows` gives them.
    complete
        Whether the sample holds every row.
    """

    name: str
    format: str
    columns: list[str]
    sample: pl.DataFrame
    complete: bool
    estimated_rows: int
    needs_parsing = False

    @abstractmethod
    def rows(self) -> pl.LazyFrame:
        """Return `RECORD` and every cell, as text unless the format has types. No row is blank."""

    @abstractmethod
    def place(self, record: int) -> str:
        """Say where a record is, as the user's editor counts."""

    def quick(self, types: Mapping[int, pl.DataType]) -> pl.LazyFrame:
        """Return the cells at some positions, parsed straight to `types` if that saves time.

        The query may fail on an untidy file, keep its blank rows or set `OVERFLOW`.
        """
        return self.rows().select(*map(cell, types), pl.lit(False).alias(OVERFLOW))

    def refuse_shifted_cells(self, positions: Collection[int]) -> None:  # noqa: B027
        """Refuse a row whose cells at these positions may belong to other columns."""

    def last_cells(self) -> list[str]:
        """Return the text in the last rows, roughly and without reading the others."""
        last = self.rows().tail(LAST_ROWS).select(pl.col(pl.String)).collect()
        return [text for column in last for text in column if text]

    def details(self) -> dict[str, object]:
        return {"name": self.name, "format": self.format}


def column_names(header: Sequence[str], file: str) -> list[str]:
    """Trim the names, and name blank and repeated ones by their position."""
    check_width(len(header), file)
    names: dict[str, None] = {}
    for position, text in enumerate(header, 1):
        name = text.strip() or f"column {position}"
        while name in names:
            name += f" (column {position})"
        names[name] = None
    return list(names)


def check_width(width: int, file: str) -> None:
    if width > limits.COLUMNS:
        raise InputError(
            f"{shown(file)} has {width:,} columns, past the limit of {limits.COLUMNS:,}. "
            "Save only the columns needed, with one row per case."
        )


def without_blank_rows(cells: pl.LazyFrame) -> pl.LazyFrame:
    """Number the records of a frame of text, then drop those that hold nothing."""
    text = pl.concat_str(pl.exclude(RECORD), ignore_nulls=True)
    return cells.with_row_index(RECORD).filter(text.str.contains(r"\S"))


def unreadable(file: str, kind: str, error: BaseException) -> InputError:
    reason = str(error).partition("\n")[0]
    return InputError(f"{shown(file)} cannot be read as {kind}: {shown(reason, 200)}.")
