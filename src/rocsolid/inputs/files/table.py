"""One table from one or more files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn

import polars as pl

from rocsolid.errors import InputError, option, shown
from rocsolid.inputs.files.delimited import Delimited
from rocsolid.inputs.files.formats import open_part
from rocsolid.inputs.files.labels import as_labels
from rocsolid.inputs.files.numbers import Refuse, as_numbers
from rocsolid.inputs.files.part import PART, RECORD, Part, cell, unreadable
from rocsolid.inputs.files.quick import is_plain, likely_type
from rocsolid.inputs.files.sources import Location, Source, blocks, find_sources
from rocsolid.inputs.files.totals import summary_records
from rocsolid.inputs.files.where import Condition, as_operand
from rocsolid.inputs.names import folded, resolve_name

BATCH_ROWS = 1 << 20


def open_table(
    sources: Location | Sequence[Location],
    *,
    sheet: str | int | None = None,
    where: str | None = None,
    header: bool | None = None,
) -> "FileTable":
    """Open paths, globs, uploads or ``"-"`` (standard input) as one table, reading their heads.

    `where` is a SQL condition. `header` says whether there is one, where that cannot be seen.
    """
    found = find_sources(sources)
    return FileTable(found, [open_part(source, sheet, header) for source in found], where)


class FileTable:
    """The rows of files with the same columns, in order, without blank rows."""

    def __init__(self, sources: Sequence[Source], parts: Sequence[Part], where: str | None) -> None:
        self._sources = sources
        self._parts = [part for part in parts if part.sample.height or not part.complete]
        if not self._parts:
            raise InputError(f"{shown(parts[0].name)} has a header but no rows.")
        self._details = [part.details() for part in parts]
        self.columns = self._parts[0].columns
        self.estimated_rows = sum(part.estimated_rows for part in parts)
        self._where = None if where is None else Condition(where, self.resolve)
        self._semicolons = all(
            isinstance(part, Delimited) and part.separator == ";" for part in self._parts
        )
        self._queries: dict[tuple[tuple[str, ...], ...], pl.LazyFrame] = {}

    @property
    def paths(self) -> list[Path]:
        """The files on disk that the table is read from."""
        return [source.data for source in self._sources if isinstance(source.data, Path)]

    @cached_property
    def head(self) -> pl.DataFrame:
        """Up to 1,000 rows of the first file, unfiltered. Cells are text if the file's are."""
        cells = self._parts[0].sample.drop(RECORD)
        return pl.DataFrame(dict(zip(self.columns, cells, strict=True)))

    def resolve(self, name_or_position: str | int) -> str:
        """Return the column meant by a name, in any letter case, or by a position from 1."""
        return resolve_name(name_or_position, self.columns)

    def read(self, numbers: Sequence[str], labels: Sequence[str]) -> pl.DataFrame:
        """Read some columns and no others. Missing cells are null (or NaN, if stored so).

        `numbers` get a numeric type that loses nothing. `labels` are numbers or booleans where
        all their cells are, and otherwise trimmed text.
        """
        with self._explaining():
            if (quick := self._quick_query(numbers, labels, hold=True)) is not None:
                frame = quick.collect()
            else:
                frame = self._careful_query(numbers, labels).collect(engine="streaming")
        if frame.is_empty():
            self._refuse_empty()
        return frame

    def batches(
        self, numbers: Sequence[str], labels: Sequence[str], rows: int = BATCH_ROWS
    ) -> Iterator[pl.DataFrame]:
        """Yield the rows of `read` in order and in bounded memory, all with the same types."""
        key, is_empty = (tuple(numbers), tuple(labels)), True
        with self._explaining():
            if key not in self._queries:
                quick = self._quick_query(numbers, labels, hold=False)
                self._queries[key] = self._careful_query(*key) if quick is None else quick
            query = self._queries[key]
            for batch in query.collect_batches(chunk_size=rows, lazy=True, engine="streaming"):
                if batch.height:
                    is_empty = False
                    yield batch
        if is_empty:
            self._refuse_empty()

    def locate(self, row: int) -> str:
        """Say where one of the rows read is in its file. This reads the file again."""
        kept = self._kept(self._cells([]), None)
        return self._place(kept.slice(row, 1).collect(engine="streaming"))

    def locate_in_head(self, row: int) -> str:
        """Say where one of the rows of `head` is in the first file."""
        return self._place(self._parts[0].sample[row].with_columns(pl.lit(0).alias(PART)))

    def describe(self) -> dict[str, object]:
        """Return how each file was understood, for a JSON report."""
        return {"files": self._details, "where": self._where and self._where.sql}

    def sha256(self) -> str:
        """Return the digest of the files' bytes as stored, joined in order."""
        import hashlib

        digest = hashlib.sha256()
        for source in self._sources:
            with source.open() as stream:
                for block in blocks(stream):
                    digest.update(block)
        return digest.hexdigest()

    def _quick_query(
        self, numbers: Sequence[str], labels: Sequence[str], *, hold: bool
    ) -> pl.LazyFrame | None:
        """Parse to the types that the first rows suggest, or give up at the first surprise.

        `hold` keeps the parsed columns in memory, which spares reading the files again.
        """
        if all(part.complete or not part.needs_parsing for part in self._parts):
            return None
        if any(self._summary_records):
            return None
        names = self._needed([*numbers, *labels])
        frames = []
        for part in self._parts:
            at = self._positions(part, names)
            types = {
                at[name]: likely_type(part.sample[cell(at[name])], is_number=name in numbers)
                for name in names
            }
            try:
                parsed = part.quick(types)
                parsed = parsed.collect(engine="streaming").lazy() if hold else parsed
                if not is_plain(parsed):
                    return None
            except pl.exceptions.PolarsError:
                return None
            frames.append(parsed.select(self._aligned(at)))
        if any(frame.collect_schema() != frames[0].collect_schema() for frame in frames):
            return None
        # A refusal is left to the careful reading, which knows each row's line.
        with suppress(InputError):
            cells = self._kept(pl.concat(frames), _refuse_unplaced)
            return self._converted(cells, numbers, labels, _refuse_unplaced)
        return None

    def _careful_query(self, numbers: Sequence[str], labels: Sequence[str]) -> pl.LazyFrame:
        cells = self._kept(self._cells([*numbers, *labels]), None)
        self._refuse_totals(cells)
        for part in self._parts:
            at = self._positions(part, self._needed([*numbers, *labels]))
            part.refuse_shifted_cells(at.values())
        return self._converted(cells, numbers, labels, None)

    def _needed(self, names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys([*names, *(self._where.columns.values() if self._where else ())]))

    def _key(self, name: str) -> str:
        return cell(self.columns.index(name))

    def _positions(self, part: Part, names: Sequence[str]) -> dict[str, int]:
        """Find columns in one of the files, which may order and capitalise them its own way."""
        positions = {folded(name): position for position, name in enumerate(part.columns)}
        for name in names:
            if folded(name) not in positions:
                raise InputError(
                    f"{shown(part.name)} has no column {shown(name)}, which "
                    f"{shown(self._parts[0].name)} has. Files read together need the same columns."
                )
        exact = {name: position for position, name in enumerate(part.columns)}
        return {name: exact.get(name, positions[folded(name)]) for name in names}

    def _aligned(self, positions: Mapping[str, int]) -> list[pl.Expr]:
        return [pl.col(cell(at)).alias(self._key(name)) for name, at in positions.items()]

    def _cells(self, names: Sequence[str]) -> pl.LazyFrame:
        frames = [
            part.rows().select(
                RECORD,
                pl.lit(index, pl.UInt32).alias(PART),
                *self._aligned(self._positions(part, self._needed(names))),
            )
            for index, part in enumerate(self._parts)
        ]
        # Where the files' types differ, text is the one type that holds them all exactly.
        schemas = [frame.collect_schema() for frame in frames]
        common: dict[Any, pl.DataType] = {}
        for key in schemas[0]:
            dtypes = {schema[key] for schema in schemas}
            if len(dtypes) > 1:
                common[key] = pl.Float64() if all(d.is_float() for d in dtypes) else pl.String()
        return pl.concat([frame.cast(common) for frame in frames])

    def _kept(self, cells: pl.LazyFrame, refuse: Refuse | None) -> pl.LazyFrame:
        if self._where is None:
            return cells
        values = {
            name: as_operand(
                cells,
                self._key(name),
                name,
                refuse or partial(self._refuse_cell, cells, name),
                self._where,
                semicolons=self._semicolons,
            )
            for name in self._where.columns.values()
        }
        return self._where.apply(cells, values)

    def _converted(
        self,
        cells: pl.LazyFrame,
        numbers: Sequence[str],
        labels: Sequence[str],
        refuse: Refuse | None,
    ) -> pl.LazyFrame:
        columns = []
        for name in dict.fromkeys([*numbers, *labels]):
            convert = (
                partial(as_numbers, semicolons=self._semicolons) if name in numbers else as_labels
            )
            refusal = refuse or partial(self._refuse_cell, cells, name)
            columns.append(convert(cells, self._key(name), name, refusal).alias(name))
        return cells.select(columns)

    def _place(self, found: pl.DataFrame) -> str:
        part = self._parts[found[PART].item()]
        place = part.place(found[RECORD].item())
        return place if len(self._sources) == 1 else f"{place} of {_printable(part.name)}"

    def _refuse_cell(self, cells: pl.LazyFrame, name: str, test: pl.Expr, reason: str) -> NoReturn:
        found = _first(cells, test)
        text = str(found[self._key(name)].item()).strip()
        if folded(text) == folded(name):
            reason = "so the header comes again. Delete that line, or give the files separately"
        raise InputError(
            f"Column {shown(name)} holds {shown(text)} on {self._place(found)}, {reason}."
        )

    @cached_property
    def _summary_records(self) -> list[list[int]]:
        return [summary_records(part) for part in self._parts]

    def _refuse_totals(self, cells: pl.LazyFrame) -> None:
        for index, records in enumerate(self._summary_records):
            is_summary = (pl.col(PART) == index) & pl.col(RECORD).is_in(records)
            if records and (found := _first(cells, is_summary)).height:
                raise InputError(
                    f"The row on {self._place(found)} holds totals or averages, not a case. "
                    f"Delete such rows, or leave them out with {option('where')}."
                )

    def _refuse_empty(self) -> NoReturn:
        if self._where is None:
            raise InputError(f"{shown(self._parts[0].name)} has a header but no rows.")
        raise InputError(f"{option('where')} keeps no rows: none meets {shown(self._where.sql)}.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            if self._where is not None and isinstance(error, pl.exceptions.InvalidOperationError):
                raise self._where.refusal(error) from None
            names = self._parts[0].name + (" or a later file" if len(self._parts) > 1 else "")
            raise unreadable(names, "a table", error) from None


def _first(cells: pl.LazyFrame, test: pl.Expr) -> pl.DataFrame:
    return cells.filter(test).head(1).collect(engine="streaming")


def _refuse_unplaced(_test: pl.Expr, reason: str) -> NoReturn:
    raise InputError(reason)


def _printable(name: str) -> str:
    return name if name.isprintable() else shown(name, 200)
