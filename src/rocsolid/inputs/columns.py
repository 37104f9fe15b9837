"""Lists, arrays and series of any library as NumPy arrays, without importing those libraries."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocsolid.errors import InputError
from rocsolid.inputs.tensors import TENSOR_LIBRARIES, is_tensor, to_numpy, widened
from rocsolid.ranking.keys import Array


def by_position(row: int) -> str:
    return f"row {row}"


@dataclass(frozen=True, slots=True)
class Column:
    """One argument's values, and how to speak of it.

    With `levels`, `values` are codes into them. `missing` marks nulls and masked cells; floats may
    hold NaN besides. `shared` says that the caller could still change `values`. With
    `repeats`, the rows summarise data that is not at hand, and each stands for that many.
    """

    values: Array
    name: str
    missing: Array | None = None
    levels: Sequence[Any] | None = None
    ordered: bool = False
    shared: bool = True
    locate: Callable[[int], str] = by_position
    repeats: Array | None = None
    #: Set where the engine will meet every value, and so find any NaN without a pass for it.
    nan_found_later: bool = False

    def rows(self, marked: Array | None = None) -> int:
        """Count the user's rows, or just those marked, for a message."""
        if self.repeats is None:
            return len(self.values) if marked is None else int(marked.sum())
        return int((self.repeats if marked is None else self.repeats[marked]).sum())

    def decoded(self) -> "Column":
        """Return the column with its values in place of codes."""
        if self.levels is None:
            return self
        levels = _from_python(list(self.levels) or [0])
        return replace(self, values=levels[self.values], levels=None, shared=False)

    def value(self, code: Any) -> Any:
        """Return the Python value that an element of `values` stands for."""
        if self.levels is not None:
            code = self.levels[code]
        return code.item() if isinstance(code, np.generic) else code


def library_of(value: object) -> str:
    """Return the top-level package that defines an object's type or one of its bases."""
    packages = [kind.__module__.partition(".")[0] for kind in type(value).__mro__]
    return next((name for name in packages if name in _READERS), packages[0])


def as_column(data: Any, name: str, locate: Callable[[int], str] = by_position) -> Column:
    """Convert a one- or two-dimensional argument. An (n, 1) one becomes one-dimensional."""
    if isinstance(data, Column):
        return data
    if data is None or isinstance(data, str | bytes | Mapping | set | frozenset):
        hint = " To name a column, pass data= to roc()." if isinstance(data, str) else ""
        raise InputError(
            f"{name} is {'None' if data is None else 'a ' + type(data).__name__}. "
            f"Pass a list, an array or a series with one value for each row.{hint}"
        )
    column = _READERS.get(library_of(data), _from_numpy)(data, name)
    values, missing = column.values, column.missing
    if values.ndim == 2 and values.shape[1] == 1:
        values, missing = values[:, 0], None if missing is None else missing[:, 0]
    if values.ndim not in (1, 2):
        raise InputError(
            f"{name} has shape {values.shape}. Pass one value for each row: a list, or an array "
            "flattened with .ravel()."
        )
    if not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    if missing is not None and not missing.any():
        missing = None
    levels = None if column.levels is None else column.levels or [0]  # nulls alone have code 0 too
    return Column(values, name, missing, levels, column.ordered, column.shared, locate)


def _from_numpy(data: Any, name: str) -> Column:
    if isinstance(data, np.ma.MaskedArray):
        inner = _from_numpy(data.data, name)
        mask = np.ma.getmaskarray(data)
        return replace(inner, missing=mask if inner.missing is None else mask | inner.missing)
    if isinstance(data, list | tuple) and data and is_tensor(data[0]):  # one for each row
        data = [item.tolist() if is_tensor(item) else item for item in data]
    try:
        values = widened(_from_python(data) if isinstance(data, list | tuple) else np.asarray(data))
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{name} is not a regular array ({error}). Pass one value for each row."
        ) from error
    if values.dtype.kind in "Mm":
        return Column(values, name, np.isnat(values))
    if values.dtype.kind not in "OUST" or values.ndim not in (1, 2):
        return Column(values, name, shared=not isinstance(data, list | tuple))
    flat = values.ravel()
    pair = _two_values(flat.size, flat.item, lambda value: flat == value)
    codes, levels = pair or _encode(flat.tolist(), name)
    absent = [code for code, level in enumerate(levels) if _is_missing(level)]
    codes = codes.reshape(values.shape)
    missing = np.isin(codes, absent) if absent else None
    for code in absent:  # so that decoding sees one type
        levels[code] = next((level for level in levels if not _is_missing(level)), 0)
    return Column(codes, name, missing, levels, shared=False)


def _from_python(items: Sequence[Any]) -> Array:
    """Make an array without letting NumPy round large integers or turn numbers into text."""
    if items and isinstance(items[0], str):
        return np.array(items, object)
    values = np.asarray(items)
    if values.dtype.kind in "US":
        return np.array(items, object)
    if values.dtype == np.float64 and values.size and (np.abs(values) >= 2.0**53).any():
        exact = np.array(items, object)
        if any(isinstance(item, int | np.integer) for item in exact[np.abs(values) >= 2.0**53]):
            return exact
    return values


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "MaskedConstant") or value != value


def _encode(items: list[Any], name: str) -> tuple[Array, list[Any]]:
    try:
        code_of = {item: code for code, item in enumerate(dict.fromkeys(items))}
    except TypeError as error:
        raise InputError(
            f"{name} holds lists or arrays in its cells. Pass one value for each row, or a matrix."
        ) from error
    return np.fromiter(map(code_of.__getitem__, items), np.int32, len(items)), list(code_of)


def _two_values(
    size: int, item: Callable[[int], Any], equals: Callable[[Any], Any]
) -> tuple[Array, list[Any]] | None:
    """Encode text that has two values by comparing with each, which is far quicker than hashing."""
    if size < 1000:
        return None
    sampled = [item(row) for row in range(0, size, size // 16)]
    if not all(isinstance(value, str) for value in sampled) or len(set(sampled)) > 2:
        return None
    try:
        is_first = np.asarray(equals(sampled[0]), bool)
        second = item(int(is_first.argmin()))
        is_second = np.asarray(equals(second), bool)
    except (TypeError, ValueError):  # a null that cannot be compared
        return None
    if not isinstance(second, str) or (is_first == is_second).any():
        return None
    return is_second.view(np.int8), [sampled[0], second]


def _from_pandas(data: Any, name: str) -> Column:
    if data.ndim == 2:
        return side_by_side([_from_pandas(part, name) for _, part in data.items()], name)
    dtype = data.dtype
    if isinstance(dtype, np.dtype) and dtype.kind not in "Mm":
        return _from_numpy(np.asarray(data), name)
    array = getattr(data, "array", data)
    if dtype.name == "category":
        codes, levels = array.codes, array.categories.tolist()
        return Column(np.maximum(codes, 0), name, codes < 0, levels, ordered=True, shared=False)
    if dtype.kind in "biuf":
        plain = getattr(dtype, "numpy_dtype", None) or dtype.subtype
        values = array.to_numpy(plain, na_value=plain.type(0))
        return Column(values, name, np.asarray(array.isna()))
    if pair := _two_values(len(array), array.__getitem__, array.__eq__):
        return Column(pair[0], name, None, pair[1], shared=False)
    codes, uniques = array.factorize()
    return Column(np.maximum(codes, 0), name, codes < 0, list(uniques), shared=False)


def _from_polars(data: Any, name: str) -> Column:
    import polars as pl

    if isinstance(data, pl.DataFrame):
        return side_by_side([_from_polars(part, name) for part in data.get_columns()], name)
    if not isinstance(data, pl.Series):
        raise InputError(f"{name} is a Polars {type(data).__name__}. Pass a Series.")
    dtype = data.dtype
    missing = data.is_null().to_numpy() if data.null_count() else None
    if dtype == pl.Boolean or dtype.is_float() or (dtype.is_integer() and "128" not in str(dtype)):
        filled = data if missing is None else data.fill_null(strategy="zero")
        # A series made from a NumPy array still shares that array's memory.
        values = filled.to_numpy()
        return Column(values, name, missing, shared=not values.flags.writeable)
    if dtype == pl.Array:
        return _from_numpy(data.to_numpy(), name)
    if dtype == pl.String and (pair := _two_values(len(data), data.item, data.eq_missing)):
        return Column(pair[0], name, None, pair[1], shared=False)
    if dtype.is_nested() or dtype in (pl.Object, pl.Null, pl.Binary) or dtype.is_numeric():
        return _from_numpy(data.to_list(), name)
    levels = dtype.categories if isinstance(dtype, pl.Enum) else data.drop_nulls().unique().sort()
    if dtype.is_temporal():
        codes = levels.search_sorted(data)
    else:
        text = data if isinstance(dtype, pl.Enum) else data.cast(pl.String)
        codes = text.cast(pl.Enum(levels.cast(pl.String))).to_physical()
    values = codes.fill_null(0).to_numpy()
    return Column(values, name, missing, levels.to_list(), ordered=True, shared=False)


def _from_arrow(data: Any, name: str) -> Column:
    import pyarrow as pa

    if isinstance(data, pa.Table | pa.RecordBatch):
        return side_by_side([_from_arrow(part, name) for part in data.columns], name)
    kind = data.type
    missing = np.asarray(data.is_null()) if data.null_count else None
    if pa.types.is_boolean(kind) or pa.types.is_integer(kind) or pa.types.is_floating(kind):
        if missing is not None and not pa.types.is_floating(kind):
            data = data.fill_null(False if pa.types.is_boolean(kind) else 0)
        return Column(np.asarray(data), name, missing)
    if pa.types.is_nested(kind) or pa.types.is_null(kind):
        return _from_numpy(data.to_pylist(), name)
    encoded = data.dictionary_encode()
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.unify_dictionaries().combine_chunks()
    codes = np.asarray(encoded.indices.fill_null(0))
    return Column(codes, name, missing, encoded.dictionary.to_pylist(), shared=False)


def _from_tensor(data: Any, name: str) -> Column:
    return Column(to_numpy(data, name), name)


def _refuse_distributed(data: Any, name: str) -> Column:
    """Collecting could exhaust memory, and two collections need not come back in one order."""
    raise InputError(
        f"{name} is a {library_of(data)} {type(data).__name__}, which is never collected unasked. "
        'Pass the frame and its columns\' names, as in roc("label", "score", data=frame), or '
        "collect the rows first."
    )


def side_by_side(parts: list[Column], name: str) -> Column:
    """Join a frame's columns into a matrix."""
    if len(parts) == 1:
        return parts[0]
    if not parts:
        raise InputError(f"{name} is a table without columns. Pass one value for each row.")
    arrays = [part.decoded().values for part in parts]
    rounds = np.result_type(*arrays).kind == "f" and any(
        array.dtype.kind in "iu" and array.size and max(int(array.max()), -int(array.min())) > 2**53
        for array in arrays
    )
    values = np.stack([array.astype(object) for array in arrays] if rounds else arrays).T
    absent = np.zeros(len(values), bool)
    missing = np.stack([absent if part.missing is None else part.missing for part in parts]).T
    return Column(values, name, missing, shared=False)


_READERS: dict[str, Callable[[Any, str], Column]] = {
    "pandas": _from_pandas,
    "polars": _from_polars,
    "pyarrow": _from_arrow,
    **dict.fromkeys(TENSOR_LIBRARIES, _from_tensor),
    **dict.fromkeys(("dask", "pyspark"), _refuse_distributed),
}


def column_names(data: Any) -> list[Any] | None:
    """Return a frame's column names, or None for anything else."""
    if library_of(data) not in ("pandas", "polars", "pyarrow"):
        return None
    if hasattr(type(data), "column_names"):
        return list(data.column_names)
    return list(data.columns) if hasattr(type(data), "columns") else None


def check_same_index(arguments: Mapping[str, Any]) -> None:
    """Refuse pandas objects that pair up differently by index than by position."""
    indexed = [
        (name, data.index)
        for name, data in arguments.items()
        if hasattr(type(data), "iloc") and library_of(data) == "pandas"
    ]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if len(index) == len(first) and not index.equals(first):
            pairs = zip(first, index, strict=True)
            row = next((i for i, (a, b) in enumerate(pairs) if str(a) != str(b)), 0)
            raise InputError(
                f"The pandas indexes of {first_name} and {name} differ, first at row {row}, so "
                f"their rows may not match. To align them by index, pass "
                f"{name}.loc[{first_name}.index]; to go by position, pass {name}.to_numpy()."
            )
