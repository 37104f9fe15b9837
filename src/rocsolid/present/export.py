"""Tables as CSV, JSON and Parquet, at full precision."""

import json
import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from rocsolid.atomic import replacing
from rocsolid.errors import InputError, shown

SUFFIXES = ".csv", ".tsv", ".json", ".parquet"
_ROWS_AT_ONCE = 100_000
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def csv_chunks(table: pl.DataFrame, separator: str = ",") -> Iterator[str]:
    """Yield a table as delimited text in which no cell can start a spreadsheet formula."""
    names = _inert(pl.Series(table.columns))
    yield pl.DataFrame([names.to_list()], orient="row").write_csv(
        include_header=False, separator=separator
    )
    for rows in table.iter_slices(_ROWS_AT_ONCE):
        inert = pl.DataFrame([_inert(column) for column in rows])
        yield inert.write_csv(include_header=False, separator=separator)


def _inert(column: pl.Series) -> pl.Series:
    if not isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum | pl.Duration):
        return column
    text = column.dt.to_string() if column.dtype == pl.Duration else column.cast(pl.String)
    return text.str.replace(_FORMULA, "'$1").alias(column.name)


def json_chunks(value: Any) -> Iterator[str]:
    """Yield strict JSON. A table, alone or in a mapping, becomes one object for each row."""
    if isinstance(value, pl.DataFrame):
        yield "["
        for index, rows in enumerate(value.iter_slices(_ROWS_AT_ONCE)):
            yield ("," if index else "") + ",".join(f"\n  {_dumps(row)}" for row in rows.to_dicts())
        yield "\n]"
    elif isinstance(value, Mapping):
        yield "{"
        for index, (key, item) in enumerate(value.items()):
            yield f"{',' if index else ''}\n{_dumps(key)}: "
            yield from json_chunks(item) if isinstance(item, pl.DataFrame) else [_dumps(item)]
        yield "\n}"
    else:
        yield _dumps(value)


def _dumps(value: Any) -> str:
    try:
        return _encode(value)
    except ValueError:
        return _encode(_finite(value))


_encode = json.JSONEncoder(allow_nan=False, default=str).encode


def _finite(value: Any) -> Any:
    """Spell infinities as text and NaN as null, since JSON has neither."""
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def check_suffix(path: str | os.PathLike[str], suffixes: tuple[str, ...] = SUFFIXES) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        raise InputError(
            f"The name {shown(os.fspath(path), 200)} does not say what to write. "
            f"End it in one of {', '.join(suffixes)}."
        )
    return suffix


def write_table(table: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table atomically, in the format that the path's extension names."""
    suffix = check_suffix(path)
    with replacing(path) as draft, draft.open("wb") as file:
        if suffix == ".parquet":
            table.write_parquet(file)
            return
        separator = "\t" if suffix == ".tsv" else ","
        chunks = json_chunks(table) if suffix == ".json" else csv_chunks(table, separator)
        file.writelines(chunk.encode() for chunk in chunks)
