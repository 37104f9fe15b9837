"""CSV and its relatives. Polars reads a tidy file directly, and any other from a tidied copy."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from itertools import islice

import polars as pl

from rocsolid.errors import InputError, counted, shown
from rocsolid.inputs.files.layout import find_layout
from rocsolid.inputs.files.part import (
    OVERFLOW,
    SAMPLE_ROWS,
    Part,
    cell,
    without_blank_rows,
)
from rocsolid.inputs.files.sources import Source, spool
from rocsolid.inputs.files.spelling import MISSING_AS_WRITTEN
from rocsolid.inputs.files.text import Text, records

_SEPARATORS = ",;\t| "
_SEPARATOR_SAMPLE = 6000
_FENCE = "```"


def find_separator(head: str) -> str:
    lines: list[str] = []
    size = 0
    for line in io.StringIO(head, newline=None):
        if line.strip() and not line.startswith(("#", _FENCE, "sep=")):
            single_spaced = re.sub(" +", " ", line[: 20 * _SEPARATOR_SAMPLE]).strip(" \n")
            lines.append(re.sub(" ?([,;\t|]) ?", r"\1", single_spaced))
            size += len(lines[-1])
        if len(lines) >= 100 or (len(lines) >= 5 and size > _SEPARATOR_SAMPLE):
            break
    sample = "\n".join(lines).replace("\0", "") + "\n"
    # Only what occurs on most lines can separate cells. One candidate leaves nothing to find out.
    candidates = [mark for mark in _SEPARATORS if 2 * sum(mark in x for x in lines) >= len(lines)]
    if len(candidates) <= 1:
        return "".join(candidates) or ","

    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    return (dialect and dialect.delimiter) or candidates[0]


class Delimited(Part):
    format = "text"
    needs_parsing = True

    def __init__(self, text: Text, header: bool | None) -> None:
        self.name = text.source.name
        self._text = text
        self.separator = find_separator(text.head)
        lines = io.StringIO(text.head, newline=None)
        found = records(_unfenced(lines), self.separator, self.name, cut=text.share < 1)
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
        self._skip = numbered[self._start][0] - 1 if body else 0
        self._scanned_separator = self.separator
        self._source: Source | None = None
        self._checked = False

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
        return self._scan(types, self._spare).select(*map(cell, types), self._overflow())

    def place(self, record: int) -> str:
        number, _ = next(islice(self._records(), record, None))
        return f"line {number:,}"

    def details(self) -> dict[str, object]:
        encoding = self._text.encoding.removesuffix("-sig").replace("_", "-")
        found = {"encoding": encoding, "separator": self.separator, "header": self._has_header}
        return super().details() | found

    def _scan(self, types: Mapping[int, pl.DataType], spare: list[str]) -> pl.LazyFrame:
        if self._source is None:
            if re.search(f'(?m)(?:^|[{self.separator}]) +"', self._text.head) or self._is_aligned():
                self._tidy()
            else:
                self._source = self._text.source if self._text.is_plain else self._text.as_utf8()
        assert self._source is not None
        schema: dict[str, pl.DataType] = dict.fromkeys(self._cells + spare, pl.String())
        schema |= {cell(position): dtype for position, dtype in types.items()}
        if types:
            schema |= dict.fromkeys(spare, pl.Int8())  # The cheapest type to leave empty.
        return pl.scan_csv(
            self._source.for_polars(),
            has_header=False,
            separator=self._scanned_separator,
            skip_lines=self._skip,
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
        self._scanned_separator, self._skip, self._checked = ",", 1, True

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        found = records(_unfenced(self._text.lines()), self.separator, self.name)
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
        raise InputError(
            f"Line {number:,} of {shown(self.name)} has {counted(len(cells), 'cell')}, but the "
            f"table has {counted(width, 'column')}: {shown(self.separator.join(cells))}. {fix}"
        )


def _unfenced(lines: Iterator[str]) -> Iterator[str]:
    """Blank the code fence of a table copied from a chat or a README."""
    return ("\n" if line.startswith(_FENCE) else line for line in lines)
