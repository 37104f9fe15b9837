"""Decide which rows are positive, or which class each row is of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid.errors import InputError, counted, listed, option, shown
from rocsolid.inputs.columns import Column
from rocsolid.inputs.groups import dense_codes
from rocsolid.ranking.keys import Array
from rocsolid.ranking.threads import chunks, parallel_map, shares

# The only pairs, as (negative, positive), whose positive class goes without saying.
_CONVENTIONS: list[tuple[Any, Any]] = [(0, 1), (-1, 1), ("no", "yes"), ("negative", "positive")]
_TRUTH = {"true": 1, "false": 0}


@dataclass(frozen=True, slots=True)
class Labels:
    """Binary labels. A class that does not occur is None."""

    positive: Array
    pos_label: Any
    neg_label: Any


def meaning(label: Any) -> Any:
    """Return what a label says, whatever its spelling: '1', 1.0 and 'TRUE' all give 1."""
    if isinstance(label, bytes):
        label = label.decode(errors="backslashreplace")
    if not isinstance(label, str):
        return label.item() if isinstance(label, np.generic) else label
    text = label.strip().casefold()
    for number in (int, float):
        try:
            return number(text) if text[-1:].isdigit() and "_" not in text else _TRUTH[text]
        except (ValueError, KeyError):
            continue
    return text


def same_label(first: Any, second: Any) -> bool:
    spelt = {
        str(label).removesuffix(" 00:00:00") for label in (first, second)
    }  # a day is typed bare
    return bool(meaning(first) == meaning(second) or len(spelt) == 1)


def binary_labels(
    column: Column, pos_label: Any, *, ignore: Array | None = None, both: bool = True
) -> Labels:
    """Mark the positive rows. Rows in `ignore` may hold anything.

    With `both` false, as for one batch of many, a single class is accepted.
    """
    if np.ndim(pos_label):
        raise InputError(f"{option('pos_label')} is {shown(pos_label)}. Pass one label.")
    values = column.values
    if ignore is not None:
        if ignore.all():
            return Labels(np.zeros(values.size, bool), None, None)
        values = np.where(ignore, values[ignore.argmin()], values)
    if values.size == 0:
        return Labels(np.zeros(0, bool), None, None)
    is_first, found = find_two(values) or _find_spellings(column, values)
    names = [column.value(value) for value in found]
    if len(names) == 2 and pos_label not in names and meaning(names[0]) == meaning(names[1]):
        is_first, names = np.ones(values.size, bool), names[:1]
    if len(names) == 1 and both:
        rows = column.rows(None if ignore is None else ~ignore)
        raise InputError(
            f"{column.name} has only one class: the label {shown(names[0])} in all "
            f"{counted(rows, 'row')}. A ROC curve needs both positive and negative rows."
        )
    index = positive_index(names, pos_label, column.name)
    positive = is_first if index == 0 else np.logical_not(is_first, out=is_first)
    names.append(None)
    return Labels(positive, names[index], names[1 - index])


def positive_index(names: Sequence[Any], pos_label: Any, argument: str) -> int:
    """Return which of two labels is the positive one; for a lone negative label, 1."""
    if pos_label is not None:
        matches = [i for i, name in enumerate(names) if name == pos_label] or [
            i for i, name in enumerate(names) if same_label(name, pos_label)
        ]
        if not matches and len(names) == 2:
            raise InputError(
                f"{option('pos_label')} is {shown(pos_label)}, which does not occur in {argument}. "
                f"Pass one of its labels, {_both(names)}."
            )
        return matches[0] if matches else 1
    meanings = [meaning(name) for name in names]
    for pair in _CONVENTIONS:
        if all(said in pair for said in meanings):
            return meanings.index(pair[1]) if pair[1] in meanings else 1
    raise InputError(
        f"{argument} has the label{'s' * (len(names) > 1)} {_both(names)}, so the positive class "
        f"is not obvious. Name it with {option('pos_label')}."
    )


def _both(names: Sequence[Any]) -> str:
    return " and ".join(sorted(map(shown, names)))


def find_two(values: Array) -> tuple[Array, list[Any]] | None:
    """Mark the rows equal to the first, if there are at most two distinct values."""
    is_first = np.empty(values.size, bool)

    def compare(share: slice) -> list[Any] | None:
        others: list[Any] = []
        for chunk in chunks(share, 1 << 16):
            part, marks = values[chunk], is_first[chunk]
            matches = np.count_nonzero(np.equal(part, values[0], out=marks))
            if matches < part.size:
                others = others or [part[marks.argmin()]]
                if (
                    values.dtype != bool
                    and matches + np.count_nonzero(part == others[0]) < part.size
                ):
                    return None
        return others

    parts = parallel_map(compare, shares(values.size, most=values.nbytes >> 23))
    others = {other for part in parts for other in part or ()}
    return None if None in parts or len(others) > 1 else (is_first, [values[0], *others])


def _find_spellings(column: Column, values: Array) -> tuple[Array, list[Any]]:
    """As `find_two`, where 'Yes' and 'yes' are one class. Refuse a third class."""
    distinct, first_rows, sizes = np.unique(values, return_index=True, return_counts=True)
    if column.repeats is not None:
        sizes = np.bincount(np.searchsorted(distinct, values), column.repeats)
    classes: dict[Any, list[int]] = {}
    for i in np.argsort(first_rows)[:1000].tolist():
        classes.setdefault(meaning(column.value(distinct[i])), []).append(i)
    groups = list(classes.values())
    if len(groups) <= 2 and distinct.size <= 1000:
        return np.isin(values, distinct[groups[0]]), [distinct[group[0]] for group in groups]
    fractional = values.dtype.kind == "f" and (distinct != np.floor(distinct)).sum() > 2
    if fractional or (column.levels is None and distinct.size > max(10, column.rows() // 2)):
        raise InputError(
            f"{column.name} looks like scores, not labels: it has {distinct.size:,} distinct "
            f"values, such as {listed(values[:3])}. The arguments may be swapped: "
            f"{option('y_true')} takes the labels and {option('y_score')} the scores."
        )
    rarer = sorted(groups, key=lambda group: -sizes[group].sum())[2:] or groups
    stray = min((group[0] for group in rarer), key=lambda i: first_rows[i])
    names = [column.value(distinct[i]) for i in sorted(group[0] for group in groups)]
    count = "three" if len(groups) == 3 else f"{distinct.size:,}"
    raise InputError(
        f"{column.name} has {count} labels, not two: {listed(names)}. The label "
        f"{shown(column.value(distinct[stray]))} first occurs at "
        f"{column.locate(int(first_rows[stray]))}. Remove or relabel those rows or, for more than "
        f"two classes, give one score for each class ({option('classes')})."
    )


def class_positions(names: Sequence[Any], classes: Sequence[Any]) -> list[int]:
    """Return the position in `classes` of the class that each name spells, or -1."""
    position: dict[Any, int] = {}
    for spell in (meaning, str, lambda name: name):  # the exact spelling wins
        position |= {spell(name): i for i, name in enumerate(classes)}
    return [
        position.get(name, position.get(meaning(name), position.get(str(name), -1)))
        for name in names
    ]


def class_indexes(column: Column, classes: Sequence[Any], ignore: Array | None) -> Array | int:
    """Return each row's position in `classes`, or else the first row whose label is not there."""
    values = column.values
    inverse, distinct = (
        dense_codes(values)
        if values.dtype.kind in "iu"
        else np.unique(values, return_inverse=True)[::-1]
    )
    found = class_positions([column.value(value) for value in distinct], classes)
    indexes: Array = np.array(found, np.int32)[inverse]
    if ignore is not None:
        indexes[ignore] = 0
    return int(indexes.argmin()) if (indexes < 0).any() else indexes
