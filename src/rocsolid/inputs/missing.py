"""Find missing values, and refuse them unless the user asked to leave those rows out."""

import numpy as np

from rocsolid.errors import InputError, counted, option, shown
from rocsolid.inputs.columns import Column
from rocsolid.ranking.keys import Array
from rocsolid.ranking.threads import parallel_map, shares


def omits(nan_policy: str) -> bool:
    """Return whether this `nan_policy` leaves incomplete rows out."""
    if nan_policy not in ("raise", "omit"):
        raise InputError(f'nan_policy is {shown(nan_policy)}. Pass "raise" or "omit".')
    return nan_policy == "omit"


def has_nan(values: Array) -> bool:
    if values.dtype.kind != "f" or values.size == 0:
        return False
    if values.itemsize == 2:  # NumPy compares float16 slowly, and its bits quickly
        signed, unsigned = values.view(np.int16), values.view(np.uint16)
        return bool(signed.max() > 0x7C00 or unsigned.max() > 0xFC00)
    parts = np.array_split(values, len(shares(values.size, min(len(values), values.nbytes >> 23))))
    return any(parallel_map(lambda part: bool(np.isnan(part.min())), parts))


def missing_rows(column: Column, *, omit: bool, fix: str = "") -> Array | None:
    """Return the rows with a missing value, or None if there are none."""
    missing = column.missing
    if not column.nan_found_later and has_nan(column.values):
        missing = np.isnan(column.values) if missing is None else missing | np.isnan(column.values)
    if missing is None or not missing.any():
        return None
    rows = np.asarray(missing.any(axis=1)) if missing.ndim == 2 else missing
    if not omit:
        omitting = option('nan_policy="omit"')
        fix = fix or f"Fill in the missing values, or pass {omitting} to leave those rows out."
        raise InputError(
            f"{column.name} is missing (NaN or null) in {counted(column.rows(rows), 'row')} of "
            f"{column.rows():,}, first at {column.locate(int(rows.argmax()))}. {fix}"
        )
    return rows


def either(*masks: Array | None) -> Array | None:
    """Return the rows that any of these masks marks."""
    present = [mask for mask in masks if mask is not None]
    return np.logical_or.reduce(present) if present else None
