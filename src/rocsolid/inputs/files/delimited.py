"""CSV and its relatives. Polars reads a tidy file directly, and any other from a tidied copy."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import islice

import polars as pl

from rocsolid.errors import InputError, counted, shown
from rocsolid.inputs.files.layout import find_layout
from rocsolid.inputs.files.part import (
    LAST_ROWS,
    OVERFLOW,
    SAMPLE_ROWS,
    Part,
    cell,
    without_blank_rows,
)
from rocsolid.inputs.files.records import OFTEN_UNQUOTED, find_separator, records
from rocsolid.inputs.files.sources import Source, blocks, spool
from rocsolid.inputs.files.spelling import MISSING_AS_WRITTEN
from rocsolid.inputs.files.text import Text

_END_BYTES = 1 << 16
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,eE+%-]*")


class Delimited(Part):
    format = "text"
    needs_parsing = True

    def __init__(self, text: Text, header: bool | None) -> None:
        self.name = text.source.name
        self._text = text
        self.separator = find_separator(text.head)
        lines = io.StringIO(text.head, newline=None)
        found = records(lines, self.separator, self.name, cut=text.share < 1)
        numbered = list(islice(found, 2 * SAMPLE_ROWS))
        rows = [cells for _, cells in numbered]
        row_names = self.separator in " \t" or text.head.startswith('"')
        layout = find_layout(rows, self.name, header, row_names=row_names)
        self.columns = layout.columns
        self._has_header = layout.has_header
        self._start = layout.start
        self._cells = [cell(position) for position in range(len(self.columns))]

        body = [self._fitted(*record) for record in numbered[self._start :]]
        schema = dict.fromkeys(self._cells, pl.String)
        sample = without_blank_rows(pl.LazyFrame(body, schema, orient="row")).collect()
        self.sample = sample.head(SAMPLE_ROWS)
        self.complete = text.share == 1 and len(rows) < 2 * SAMPLE_ROWS and len(body) <= SAMPLE_ROWS
        line_count = max(text.head.count("\n"), text.head.count("\r"))
        self.estimated_rows = sample.height if self.complete else int(line_count / text.share)

        # Spare columns catch rows with too many cells, which Polars would cut short in silence.
        widest = max(map(len, rows[self._start :]), default=0)
        self._spare = [f"spare {n}" for n in range(max(widest - len(self.columns), 0) + 1)]
        # A row that lacks its last number may as well lack an earlier one. Looking for such rows is
        # quick only where that column is otherwise full, and a closing note is often just left off.
        last = [row[-1].strip() for row in rows[self._start :] if len(row) == len(self.columns)]
        is_number = [bool(_NUMBER.fullmatch(text)) for text in last if text or not self.complete]
        self._ends_in_number = bool(is_number) and all(is_number)
        self._skip = numbered[self._start][0] - 1 if body else 0
        self._source: Source | None = None
        self._is_copy = self._checked = False

    def rows(self) -> pl.LazyFrame:
        if self.complete:
            return self.sample.lazy()
        if not self._checked and not self._is_tidy():
            self._tidy()
        self._checked = True
        return without_blank_rows(self._scan({}, self._spare).select(self._cells))

    def quick(self, types: Mapping[int, pl.DataType]) -> pl.LazyFrame:
        if self.complete:
            return super().quick(types)
        if len(types) == len(self._cells) and len(self._spare) == 1:
            # Asked for every column, Polars objects to further cells itself.
            return self._scan(types, spare=[]).with_columns(pl.lit(False).alias(OVERFLOW))
        doubt = self._overflow()
        if self._hides_short_rows(types):
            doubt |= pl.col(self._cells[-1]).is_null()
        return self._scan(types, self._spare).select(*map(cell, types), doubt)

    def refuse_shifted_cells(self, positions: Collection[int]) -> None:
        if not self._hides_short_rows(positions):
            return
        lacks_last = pl.col(self._cells[-1]).fill_null("") == ""
        if not self.rows().select(lacks_last.any()).collect(engine="streaming").item():
            return
        for number, cells in self._records():
            if (
                max(positions, default=0) < len(cells) < len(self.columns)
                and "".join(cells).strip()
            ):
                raise self._misfit(number, cells, "Keep a separator for each empty cell.")

    def _hides_short_rows(self, positions: Collection[int]) -> bool:
        """Where the last column is read, a short row shows as a missing value."""
        return self._ends_in_number and len(self.columns) - 1 not in positions

    def place(self, record: int) -> str:
        if not self.complete and self._is_line_for_row():
            return f"line {self._skip + record + 1:,}"
        number, _ = next(islice(self._records(), record, None))
        return f"line {number:,}"

    def last_cells(self) -> list[str]:
        if self.complete:
            return super().last_cells()
        with (source := self._scanned()).open() as stream:
            stream.seek(max(source.size - _END_BYTES, 0))
            lines = stream.read().decode(errors="replace").replace('"', "").splitlines()
        separator = "," if self._is_copy else self.separator
        rows = [line.split(separator) for line in lines if line.strip(f"{separator} ")]
        return [text for row in rows[-LAST_ROWS:] for text in row]

    def details(self) -> dict[str, object]:
        encoding = self._text.encoding.replace("_", "-")
        found = {"encoding": encoding, "separator": self.separator, "header": self._has_header}
        return super().details() | found

    def _scanned(self) -> Source:
        """Return what Polars reads: the file, or a copy if it would misread the file."""
        if self._source is None:
            text = self._text
            self._source = text.source if text.is_plain else text.as_utf8()
            is_padded = re.search(f'(?m)(?:^|[{self.separator}]) +"', text.head)
            may_swallow_rows = self.separator in OFTEN_UNQUOTED and not self._is_line_for_row()
            if is_padded or may_swallow_rows or self._is_aligned():
                self._tidy()
        return self._source

    def _is_line_for_row(self) -> bool:
        """Say whether the file is known to have no record that spans lines."""
        if self._is_copy:
            return False
        with self._scanned().open() as stream:
            if not any(b'"' in block for block in blocks(stream)):
                return True
        try:
            counts = (self._scan({}, [], quote).select(pl.len()) for quote in ('"', None))
            return len({count.collect().item() for count in counts}) == 1
        except pl.exceptions.PolarsError:
            return False

    def _scan(
        self, types: Mapping[int, pl.DataType], spare: list[str], quote: str | None = '"'
    ) -> pl.LazyFrame:
        source = self._scanned()
        schema: dict[str, pl.DataType] = dict.fromkeys(self._cells + spare, pl.String())
        schema |= {cell(position): dtype for position, dtype in types.items()}
        if types:
            schema |= dict.fromkeys(spare, pl.Int8())  # The cheapest type to leave empty.
        return pl.scan_csv(
            source.for_polars(),
            has_header=False,
            separator="," if self._is_copy else self.separator,
            quote_char=quote,
            skip_lines=1 if self._is_copy else self._skip,
            schema=schema,
            missing_columns="insert",
            null_values=self._missing_marks(types),
            encoding="utf8-lossy",
        )

    def _missing_marks(self, types: Mapping[int, pl.DataType]) -> list[str] | None:
        """Return the marks that the first rows use. Looking for each one takes time."""
        if any(dtype == pl.String for dtype in types.values()):
            return None  # Among words, NA may be a value.
        seen = {text for position in types for text in self.sample[cell(position)].unique()}
        return [mark for mark in MISSING_AS_WRITTEN if mark in seen] or None

    def _is_aligned(self) -> bool:
        return self.separator == " " and bool(re.search("(?m)^ |  ", self._text.head))

    def _overflow(self) -> pl.Expr:
        return pl.any_horizontal(pl.col(self._spare).is_not_null()).alias(OVERFLOW)

    def _is_tidy(self) -> bool:
        # Counting each column makes Polars parse it.
        probe = self._scan({}, self._spare).select(
            self._overflow().any(), pl.col(self._cells).null_count()
        )
        try:
            return not probe.collect(engine="streaming")[OVERFLOW].item()
        except pl.exceptions.PolarsError:
            return False

    def _tidy(self) -> None:
        """Write the records again as strict CSV, one for one."""

        def rewritten() -> Iterator[bytes]:
            found = self._records()
            yield b"\n"  # Data that starts like a zlib stream would be unpacked.
            while batch := [self._fitted(*record) for record in islice(found, 2000)]:
                buffer = io.StringIO()
                csv.writer(buffer, lineterminator="\n").writerows(batch)
                yield buffer.getvalue().encode()

        self._source = spool(self.name, rewritten())
        self._is_copy = self._checked = True

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        found = records(self._text.lines(), self.separator, self.name)
        return islice(found, self._start, None)

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        """Pad or trim a record to the table's width, unless its cells may have shifted."""
        width = len(self.columns)
        if len(cells) == width:
            return cells
        too_few = self.separator == " " and len(cells) < width and "".join(cells).strip()
        if not too_few and not "".join(cells[width:]).strip():
            return cells[:width] + [""] * (width - len(cells))
        fix = (
            "Between spaces, write a missing value as NA."
            if too_few
            else f"Put quotes around cells that hold {self.separator!r}"
            + (", such as numbers with a decimal comma." if self.separator == "," else ".")
        )
        raise self._misfit(number, cells, fix)

    def _misfit(self, number: int, cells: list[str], fix: str) -> InputError:
        width = len(self.columns)
        return InputError(
            f"Line {number:,} of {shown(self.name)} has {counted(len(cells), 'cell')}, but the "
            f"table has {counted(width, 'column')}: {shown(self.separator.join(cells))}. {fix}"
        )
