"""Tables of labels and scores: several models, or a column for each class in one shared order."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid.errors import InputError, listed, option, shown
from rocsolid.inputs.columns import Column, as_column, column_names, side_by_side
from rocsolid.inputs.labels import class_indexes, class_positions


class Named(dict[Any, Column]):
    """Several columns of a table."""


def labels_and_scores(
    y_true: Any, given: Mapping[str, tuple[str, Any]], classes: Any, *, several: bool
) -> tuple[Column, dict[str, Column], Sequence[Any] | None]:
    """Return the labels, each score, and the classes that were given or that names imply.

    `given` holds each score's argument name and value. `several` says that they came in a
    dictionary, where a table can only be a class matrix.
    """
    classes = class_list(classes)
    truth = _table(y_true, "y_true")
    if truth is not None and len(truth) > 1:
        classes = list(truth) if classes is None else classes
        labels = _matrix(truth, classes, "y_true")
    else:
        labels = as_column(y_true, "y_true")
    tables = {key: _table(value, name) for key, (name, value) in given.items()}
    if classes is None:
        classes = _implied_classes(labels, list(tables.values()))
    scores: dict[str, Column] = {}
    for key, (name, value) in given.items():
        if not (table := tables[key]):
            scores[key] = as_column(value, name)
        elif classes is None and not several:
            scores |= zip(distinct_names(table, name), table.values(), strict=True)
        else:
            scores[key] = _matrix(table, classes, name)
    return labels, scores, classes


def class_list(classes: Any) -> Any:
    """Copy `classes` into a list. A dictionary's keys have an order, but a set has none."""
    if classes is not None and (
        isinstance(classes, set | frozenset) or not isinstance(classes, Iterable)
    ):
        raise InputError(
            f"{option('classes')} is {shown(classes)}. Pass a list, in the order of the columns."
        )
    return classes if classes is None or isinstance(classes, str) else list(classes)


def distinct_names(keys: Iterable[Any], argument: str) -> list[str]:
    names = [str(key) for key in keys]
    if len(set(names)) < len(names):
        raise InputError(f"{argument} repeats a name: {listed(names)}. Rename them.")
    return names


def _table(data: Any, argument: str) -> Named | None:
    if isinstance(data, Named) or (names := column_names(data)) is None:
        return data if isinstance(data, Named) else None
    distinct_names(names, argument)
    return Named({key: as_column(data[key], f"{argument}[{shown(key)}]") for key in names})


def _matrix(table: Named, classes: Sequence[Any] | None, argument: str) -> Column:
    """Join columns in the order of `classes` if they are named after them, and else as they lie."""
    names, parts = list(table), list(table.values())
    # The 0, 1, 2 of an unnamed pandas frame are positions, whatever the classes are called.
    unnamed = names == list(range(len(names))) and set(names) != set(classes or ())
    if classes is not None and len(classes) == len(parts) and not unnamed:
        at = class_positions(names, classes)
        if sorted(at) == list(range(len(parts))):
            parts = [parts[i] for i in np.argsort(at)]
        elif any(found not in (-1, i) for i, found in enumerate(at)):
            raise InputError(
                f"{argument} has the columns {listed(names)}, but the classes are "
                f"{listed(classes)}. Name every column after its class, or put them in that order."
            )
    return replace(side_by_side(parts, argument), locate=parts[0].locate)


def _implied_classes(labels: Column, tables: Sequence[Named | None]) -> list[Any] | None:
    """Return the classes where a table's score columns are named after them."""
    names = next((list(table) for table in tables if table and len(table) > 1), None)
    if names is None or labels.values.ndim == 2:
        return names
    head = labels.values[:1000]
    ignore = np.isnan(head) if head.dtype.kind == "f" else np.zeros(head.size, bool)
    ignore |= False if labels.missing is None else labels.missing[:1000]
    if isinstance(class_indexes(replace(labels, values=head), names, ignore), int):
        return None
    # Beside a matrix without names, the names must be that matrix's 0 to k-1.
    return names if all(tables) else list(range(len(names)))
