"""Scores, weights and counts as numbers that the engine can take."""

from dataclasses import replace
from decimal import Decimal
from numbers import Real

import numpy as np

from rocsolid.errors import InputError, counted, option, shown
from rocsolid.inputs.columns import Column
from rocsolid.ranking.keys import Array

MOST_ROWS = 2**31 - 1
MOST_REPEATS = 10**15


def numeric(column: Column) -> Column:
    """Return the column as numbers of any precision, or refuse it."""
    column = column.decoded()
    values = column.values
    if values.dtype.kind in "biuf":
        return column
    is_number = (
        [isinstance(cell, Real | Decimal) for cell in values.flat]
        if values.dtype == object
        else [False]
    )
    if all(is_number) or values.size == 0:
        return column
    first = is_number.index(False)
    cell, row = values.flat[first], int(np.unravel_index(first, values.shape)[0])
    kind = "text" if isinstance(cell, str | bytes) else f"of type {type(cell).__name__}"
    swapped = len(set(values.flat[:1000])) == 2 and values.size > 2 and kind == "text"
    raise InputError(
        f"{column.name} is {kind}, such as {shown(cell)} at {column.locate(row)}. Convert it to "
        "numbers first." + " If these are the labels, the arguments are swapped." * swapped
    )


def rankable(column: Column) -> tuple[Column, Array | None]:
    """Return numbers in a dtype that the engine ranks, in just the order given.

    Where no such dtype keeps them apart they become ranks, and the second result holds the nearest
    float to each rank's score.
    """
    values = column.values
    if values.dtype == bool:
        return replace(column, values=values.astype(np.uint8), shared=False), None
    if values.dtype != object and values.itemsize <= 8:
        return column, None
    if values.dtype == object and all(isinstance(cell, int) for cell in values.flat):
        low, high = values.min(initial=0), values.max(initial=0)
        for dtype in (np.int64, np.uint64):
            if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
                return replace(column, values=values.astype(dtype), shared=False), None
    distinct, ranks = np.unique(values, return_inverse=True)
    largest = np.finfo(float).max
    nearest = np.clip(distinct, -float(largest), float(largest)).astype(float)
    nearest[distinct == np.inf], nearest[distinct == -np.inf] = np.inf, -np.inf
    if (nearest[1:] > nearest[:-1]).all():
        return replace(column, values=nearest[ranks], shared=False), None
    return replace(column, values=ranks, shared=False), nearest


def weights(column: Column, ignore: Array | None, *, whole: bool) -> tuple[Array, float, float]:
    """Return sampling weights or `whole` counts as float64, with the least and the greatest."""
    values = np.ascontiguousarray(column.values, float)
    if ignore is not None:
        values = np.where(ignore, 0.0, values)
    low, high = float(values.min(initial=np.inf)), float(values.max(initial=0))

    def refuse(bad: Array, cause: str, fix: str) -> InputError:
        row = int(bad.argmax())
        return InputError(
            f"{column.name} is {cause} in {counted(column.rows(bad), 'row')}, first "
            f"{shown(column.values[row])} at {column.locate(row)}. {fix}"
        )

    if low < 0:
        raise refuse(values < 0, "negative", "Use values of zero or more.")
    if high == np.inf:
        raise refuse(np.isinf(values), "infinite", "Use finite values.")
    if whole and column.values.dtype.kind not in "biu" and (bad := values % 1 != 0).any():
        fix = f"Counts repeat rows; for sampling weights use {option('sample_weight')}."
        raise refuse(bad, "not a whole number", fix)
    if (
        whole
        and high * values.size > MOST_REPEATS
        and np.minimum(values, 2.0**60).sum() > MOST_REPEATS
    ):
        raise InputError(
            f"{column.name} adds up to more than the limit of {MOST_REPEATS:,} rows. "
            f"If these are weights, use {option('sample_weight')}."
        )
    return values, low, high
