"""JSON Lines: one object on each line."""

import io
import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import polars as pl

from rocsolid.errors import InputError, shown
from rocsolid.inputs.files.part import OVERFLOW, RECORD, SAMPLE_ROWS, Part, cell, column_names
from rocsolid.inputs.files.sources import Source, spool
from rocsolid.inputs.files.text import Text

_FORM = (
    "JSON Lines has an object on each line for each row, as pandas writes with "
    "to_json(orient='records', lines=True)."
)


class JsonLines(Part):
    format = "jsonl"
    needs_parsing = True

    def __init__(self, text: Text) -> None:
        self.name = text.source.name
        self._text = text
        first = list(islice(self._objects(io.StringIO(text.head, newline=None)), SAMPLE_ROWS + 1))
        self._keys = list(dict.fromkeys(key for _, found in first for key in found))
        self.columns = column_names(
            [key.encode(errors="replace").decode() for key in self._keys], self.name
        )
        if not self.columns:
            raise InputError(f"{shown(self.name)} has no columns.")
        if len(first) == 1 and any(isinstance(v, list | dict) for v in first[0][1].values()):
            raise InputError(f"{shown(self.name)} is one JSON object. {_FORM}")
        body = [self._texts(found) for _, found in first[:SAMPLE_ROWS]]
        schema = {cell(position): pl.String for position in range(len(self._keys))}
        self.sample = pl.DataFrame(body, schema, orient="row").with_row_index(RECORD)
        self.complete = text.share == 1 and len(first) <= SAMPLE_ROWS
        lines = text.head.count("\n") / text.share
        self.estimated_rows = len(first) if self.complete else int(lines)
        self._source: Source | None = None

    def rows(self) -> pl.LazyFrame:
        if self.complete:
            return self.sample.lazy()
        if self._source is None:
            self._source = self._text.source
            try:
                self._scan(self._source, {}).null_count().collect(engine="streaming")
            except pl.exceptions.PolarsError:
                # Python writes NaN and Infinity, which are not JSON to Polars.
                self._source = spool(self.name, self._rewritten())
        return self._scan(self._source, {}).with_row_index(RECORD)

    def quick(self, types: Mapping[int, pl.DataType]) -> pl.LazyFrame:
        if self.complete:
            return super().quick(types)
        cells = self._scan(self._text.source, types)
        return cells.select(*map(cell, types), pl.lit(False).alias(OVERFLOW))

    def place(self, record: int) -> str:
        filled = (number for number, line in enumerate(self._text.lines(), 1) if line.strip())
        return f"line {next(islice(filled, record, None)):,}"

    def last_cells(self) -> list[str]:
        return []  # Programs write this format, and add no totals.

    def _scan(self, source: Source, types: Mapping[int, pl.DataType]) -> pl.LazyFrame:
        # Only floats are parsed directly: Polars would turn an integer that overflows into null.
        schema = {
            key: pl.Float64() if types.get(position) == pl.Float64 else pl.String()
            for position, key in enumerate(self._keys)
        }
        cells = pl.scan_ndjson(source.for_polars(), schema=schema)
        return cells.select(pl.nth(n).alias(cell(n)) for n in range(len(self._keys)))

    def _rewritten(self) -> Iterator[bytes]:
        for _, found in self._objects(self._text.lines()):
            texts = dict(zip(self._keys, self._texts(found), strict=True))
            yield json.dumps(texts).encode() + b"\n"

    def _texts(self, found: dict[str, Any]) -> list[str | None]:
        return [_as_text(found.get(key)) for key in self._keys]

    def _objects(self, lines: Iterator[str]) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                found = json.loads(line)
            except (ValueError, RecursionError):
                found = None
            if not isinstance(found, dict):
                raise InputError(
                    f"Line {number:,} of {shown(self.name)} is not a whole JSON object: "
                    f"{shown(line.strip())}. {_FORM}"
                )
            yield number, found


def _as_text(value: object) -> str | None:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON can spell half a character.
    return None if value is None else json.dumps(value)
