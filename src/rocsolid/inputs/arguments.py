"""Turn the arguments of `roc()`, whether arrays or column names, into named columns."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from rocsolid.errors import InputError, shown
from rocsolid.inputs.columns import (
    Column,
    as_column,
    by_position,
    check_same_index,
    column_names,
    library_of,
)
from rocsolid.inputs.named_columns import Named, distinct_names, labels_and_scores
from rocsolid.inputs.names import resolve_name

if TYPE_CHECKING:
    from rocsolid.inputs.files import FileTable


@dataclass(frozen=True, slots=True)
class Request:
    """The arguments of `roc()`, as the user gave them."""

    y_true: Any
    y_score: Any
    pos_label: Any = None
    lower: bool | str | Sequence[str] = False
    sample_weight: Any = None
    count: Any = None
    cluster: Any = None
    by: Any = None
    classes: Sequence[Any] | None = None
    nan_policy: str = "raise"

    def resolved(self, resolve: Callable[[Any], Any]) -> "Request":
        """Return the request with each column name as the table spells it."""

        def spell(argument: Any) -> Any:
            if isinstance(argument, Mapping):
                return {key: spell(value) for key, value in argument.items()}
            names = names_in(argument)
            if names and isinstance(argument, list | tuple):
                return [resolve(name) for name in names]
            return resolve(argument) if names else argument

        return replace(self, **{name: spell(getattr(self, name)) for name in _COLUMN_ARGUMENTS})

    @property
    def number_columns(self) -> list[Any]:
        return names_in(self.y_score, self.sample_weight, self.count)

    @property
    def label_columns(self) -> list[Any]:
        return names_in(self.y_true, self.cluster, self.by)


_COLUMN_ARGUMENTS = "y_true", "y_score", "sample_weight", "count", "cluster", "by"


@dataclass(frozen=True, slots=True)
class Columns:
    """The arguments as columns. `classes` includes what the score columns' names imply."""

    labels: Column
    scores: dict[str, Column]
    weight: Column | None = None
    count: Column | None = None
    cluster: Column | None = None
    by: Sequence[tuple[str, Column]] = ()
    classes: Sequence[Any] | None = None


def names_in(*arguments: Any) -> list[Any]:
    """List the column names that these arguments give, where a table was passed."""
    names: list[Any] = []
    for argument in arguments:
        if isinstance(argument, Mapping):
            names += names_in(*argument.values())
        elif isinstance(argument, str | int):
            names.append(argument)
        elif isinstance(argument, list | tuple) and all(isinstance(a, str) for a in argument):
            names += argument
    return list(dict.fromkeys(names))


def as_file_table(data: Any) -> "FileTable | None":
    """Open `data` if it is a path, a glob, several of those or a table that is open already."""
    paths = data if isinstance(data, list | tuple) else [data]
    if library_of(data) != "rocsolid" and not all(isinstance(p, str | os.PathLike) for p in paths):
        return None
    from rocsolid.inputs.files import FileTable, open_table

    return data if isinstance(data, FileTable) else open_table(data)


def from_file(request: Request, table: "FileTable") -> Columns:
    """Read the named columns of a file."""
    request = request.resolved(table.resolve)
    return from_frame(request, table.read(*columns_to_read(request)), table.locate, shared=False)


def columns_to_read(request: Request) -> tuple[list[Any], list[Any]]:
    """Return the columns to read as numbers, and the others."""
    numbers = request.number_columns
    return numbers, [name for name in request.label_columns if name not in numbers]


def from_table(request: Request, data: Any) -> Columns:
    """Take the named columns of a pandas, Polars or Arrow frame, or of a dictionary."""
    lazy = hasattr(type(data), "collect_schema") and not hasattr(type(data), "height")
    names = (
        list(data)
        if isinstance(data, Mapping)
        else data.collect_schema().names()
        if lazy
        else column_names(data)
    )
    if names is None:
        raise InputError(
            f"data is a {type(data).__name__}. Pass a pandas, Polars, Arrow, Dask or Spark frame, "
            "a dictionary of columns, or a path."
        )
    request = resolved_among(request, names)
    if lazy:
        numbers, others = columns_to_read(request)
        data = data.select(*numbers, *others).collect()
    return from_frame(request, data, by_position)


def resolved_among(request: Request, names: Sequence[Any]) -> Request:
    """Return the request with each column name as a frame with these columns spells it."""
    spelt = [str(name) for name in names]

    def resolve(wanted: Any) -> Any:
        found = wanted if wanted in names else names[spelt.index(resolve_name(wanted, spelt))]
        if names.count(found) > 1:
            raise InputError(f"data has several columns named {shown(found)}. Rename them.")
        return found

    return request.resolved(resolve)


def from_frame(
    request: Request, frame: Any, locate: Callable[[int], str], *, shared: bool = True
) -> Columns:
    """Take columns from a frame that spells their names just as `request` does."""

    def fetch(argument: Any) -> Any:
        names = names_in(argument)
        if not names:
            return argument
        parts = [as_column(frame[name], f"column {shown(name)}", locate) for name in names]
        parts = [part if shared else replace(part, shared=False) for part in parts]
        return parts[0] if len(parts) == 1 else Named(dict(zip(names, parts, strict=True)))

    def fetch_each(argument: Any) -> Any:
        if isinstance(argument, Mapping):
            return {name: fetch(value) for name, value in argument.items()}
        names = names_in(argument)
        return {names[0]: fetch(argument)} if len(names) == 1 else fetch(argument)

    arrays = {
        name: (fetch_each if name in ("y_score", "by") else fetch)(getattr(request, name))
        for name in _COLUMN_ARGUMENTS
    }
    return from_arrays(replace(request, **arrays), {"data": frame})


def _own_name(data: Any, default: str) -> str:
    name = getattr(data, "name", None) if library_of(data) in ("pandas", "polars") else None
    return name if isinstance(name, str) and name else default


def from_arrays(request: Request, others: Mapping[str, Any] | None = None) -> Columns:
    """Convert arguments that hold the values themselves."""
    by = _by_arguments(request.by)
    y_score = request.y_score
    several = isinstance(y_score, Mapping) and not isinstance(y_score, Named)
    distinct_names(y_score if several else (), "y_score")
    given = (
        {str(key): (f"y_score[{shown(key)}]", value) for key, value in y_score.items()}
        if several
        else {_own_name(y_score, "score"): ("y_score", y_score)}
    )
    optional = {name: getattr(request, name) for name in ("sample_weight", "count", "cluster")}
    check_same_index(
        {**(others or {}), "y_true": request.y_true, **dict(given.values()), **optional}
        | {"by" if len(by) == 1 else f"by[{shown(name)}]": value for name, value in by.items()}
    )
    labels, scores, classes = labels_and_scores(
        request.y_true, given, request.classes, several=several
    )
    if not scores:
        raise InputError("y_score is empty. Pass at least one score.")
    weight, count, cluster = (
        None if value is None else as_column(value, name) for name, value in optional.items()
    )
    groups = [
        (name, as_column(value, "by" if len(by) == 1 else f"by[{shown(name)}]"))
        for name, value in by.items()
    ]
    return Columns(labels, scores, weight, count, cluster, groups, classes)


def _by_arguments(by: Any) -> dict[str, Any]:
    if by is None:
        return {}
    if isinstance(by, Mapping):
        return {str(name): values for name, values in by.items()}
    if (names := column_names(by)) is not None:
        return {str(name): by[name] for name in names}
    if not (isinstance(by, list | tuple) and by and all(np.ndim(part) for part in by[:1])):
        return {_own_name(by, "group"): by}
    named = {_own_name(part, f"group_{i + 1}"): part for i, part in enumerate(by)}
    return named if len(named) == len(by) else {f"group_{i + 1}": p for i, p in enumerate(by)}
