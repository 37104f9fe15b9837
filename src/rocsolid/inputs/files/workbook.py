"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from collections import defaultdict
from functools import partial

import fastexcel
import polars as pl

from rocsolid.errors import InputError, listed, option, shown
from rocsolid.inputs.files import limits
from rocsolid.inputs.files.layout import find_layout
from rocsolid.inputs.files.part import (
    SAMPLE_ROWS,
    Part,
    cell,
    check_width,
    unreadable,
    without_blank_rows,
)
from rocsolid.inputs.files.sources import Source
from rocsolid.inputs.names import resolve_name

_DAMAGE = (
    fastexcel.FastExcelError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
)
_ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?"}
_BOOK_MEMBERS = ("xl/", "content.xml")
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,9})"')


class Workbook(Part):
    format = "workbook"

    def __init__(self, source: Source, sheet: str | int | None, header: bool | None) -> None:
        self.name = source.name
        try:
            _check_size(source)
            with source.open() as stream:  # As bytes, so that the file's extension is not trusted.
                book = fastexcel.read_excel(stream.read())
            if sheet is None:
                self._sheet, grid = _only_table(book, self.name)
            else:
                self._sheet = resolve_name(sheet, book.sheet_names, "sheet")
                grid = _grid(book, self._sheet, self.name)
        except _DAMAGE as error:
            raise unreadable(self.name, "a workbook", error) from None

        layout = find_layout(grid.head(SAMPLE_ROWS).fill_null("").rows(), self.name, header)
        self.columns = layout.columns
        self._start = layout.start
        cells = grid.lazy().slice(layout.start).select(map(cell, range(len(self.columns))))
        self._rows = without_blank_rows(cells).collect()
        self.sample = self._rows.head(SAMPLE_ROWS)
        self.estimated_rows = self._rows.height
        self.complete = self.estimated_rows <= SAMPLE_ROWS

    def rows(self) -> pl.LazyFrame:
        return self._rows.lazy()

    def place(self, record: int) -> str:
        return f"row {self._start + record + 1:,}"

    def details(self) -> dict[str, object]:
        return super().details() | {"sheet": self._sheet}


def _check_size(source: Source) -> None:
    with source.open() as stream:
        if not zipfile.is_zipfile(stream):
            return
        archive = zipfile.ZipFile(stream)
        if not any(member.startswith(_BOOK_MEMBERS) for member in archive.namelist()):
            raise InputError(
                f"{shown(source.name)} is a ZIP archive of {listed(archive.namelist(), 3)}, and "
                "not a workbook. Unpack it first."
            )
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise InputError(
                f"{shown(source.name)} unpacks to more than the limit of "
                f"{limits.WORKBOOK_BYTES >> 30} GB. Save the sheet as CSV."
            )
        for member in archive.namelist():
            if not member.startswith("xl/worksheets/"):
                continue
            with archive.open(member) as sheet:
                extent = _EXTENT.search(sheet.read(4096))
            if extent is None:
                continue
            # The reader makes room for every cell up to the farthest one, filled or not.
            width = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(extent[1])))
            if width * int(extent[2]) > limits.WORKBOOK_CELLS:
                raise InputError(
                    f"A sheet of {shown(source.name)} reaches cell {extent[1].decode()}"
                    f"{extent[2].decode()}, past the limit of {limits.WORKBOOK_CELLS:,} cells. "
                    "Clear the cells outside the table, or save the sheet as CSV."
                )


def _grid(book: fastexcel.ExcelReader, sheet: str, file: str) -> pl.DataFrame:
    """Read every cell as the text that a CSV file would hold, with numbers at full precision."""
    load = partial(book.load_sheet, sheet, header_row=None, skip_rows=0)
    batch, failures = load(dtypes="string").to_arrow_with_errors()
    texts, numbers = pl.DataFrame(batch), pl.DataFrame(load(dtypes="float"))
    check_width(texts.width, file)
    errors: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for failure in failures.errors if failures else ():
        row, position = failure.offset_position
        kind = failure.detail.rpartition("(")[2].rstrip(")'")
        errors[position][row] = _ERRORS.get(kind, f"#{kind.upper()}!")
    columns = {}
    for position, (text, number) in enumerate(zip(texts, numbers, strict=True)):
        # The reader rounds a number's text to nine decimals.
        is_rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        exact = number.cast(pl.String).zip_with(is_rounded, text.str.strip_suffix(" 00:00:00"))
        own = errors[position]
        columns[cell(position)] = exact.scatter(list(own), list(own.values())) if own else exact
    return pl.DataFrame(columns)


def _only_table(book: fastexcel.ExcelReader, file: str) -> tuple[str, pl.DataFrame]:
    """Return the one sheet that holds a table of numbers, beside any sheets of notes."""
    names = book.sheet_names
    grids = {name: _grid(book, name, file) for name in names}
    tables = [name for name in names if _holds_numbers(grids[name])] or names
    if len(tables) != 1:
        raise InputError(
            f"{shown(file)} has the sheets {listed(tables)}. Choose one with {option('sheet')}."
        )
    return tables[0], grids[tables[0]]


def _holds_numbers(grid: pl.DataFrame) -> bool:
    digits = (column.str.contains(r"^[\s\d.,%eE+-]+$").sum() for column in grid)
    return grid.width > 1 and any(count > 1 for count in digits)
