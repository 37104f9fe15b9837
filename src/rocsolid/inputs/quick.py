"""Recognise small, ordinary input in a microsecond. Anything else takes the full checks."""

from typing import Any

import numpy as np

from rocsolid.inputs.columns import as_column, check_same_index, library_of
from rocsolid.inputs.tensors import is_torch, to_numpy
from rocsolid.ranking.keys import Array
from rocsolid.ranking.small import MOST_ROWS

_TENSORS = "torch", "jax", "jaxlib"
_LIBRARIES = "numpy", "pandas", "polars", *_TENSORS
NUMBERS = frozenset(map(np.dtype, ("?", "i1", "u1", "i4", "i8", "f4", "f8")))
_SCORES = frozenset(map(np.dtype, ("i4", "i8", "f4", "f8")))


def small_arrays(
    y_true: Any, y_score: Any, weight: Any
) -> tuple[Array, Array, Array | None] | None:
    """Return the arguments as short arrays of numbers, if that is what they are.

    The kernels that take them check their values.
    """
    if not (
        type(y_true) is np.ndarray is type(y_score)
        and (weight is None or type(weight) is np.ndarray)
    ):
        given = {"y_true": y_true, "y_score": y_score, "sample_weight": weight}
        y_true, y_score = _plain(y_true, "y_true"), _plain(y_score, "y_score")
        if y_true is None or y_score is None:
            return None
        if weight is not None and (weight := _plain(weight, "sample_weight")) is None:
            return None
        check_same_index(given)
    if y_true.shape != y_score.shape or y_true.ndim != 1 or y_true.size > MOST_ROWS:
        return None
    if y_true.dtype not in NUMBERS or y_score.dtype not in _SCORES:
        return None
    if weight is not None and (weight.shape != y_true.shape or weight.dtype not in NUMBERS):
        return None
    return y_true, y_score, weight


def plain_array(data: Any, name: str) -> Array | None:
    """Return the values of an array or a tensor of any length, or None for anything else."""
    if type(data) is np.ndarray:
        values = data
    elif is_torch(data):
        values = to_numpy(data, name)
    else:
        return as_column(data, name).values if library_of(data) in _TENSORS else None
    return values[:, 0] if values.ndim == 2 and values.shape[1] == 1 else values


def _plain(data: Any, name: str) -> Array | None:
    sized = isinstance(data, list | tuple) or (
        library_of(data) in _LIBRARIES and len(getattr(data, "shape", ())) == 1
    )
    if not sized or len(data) > MOST_ROWS:
        return None
    column = as_column(data, name)
    return column.values if column.missing is None and column.levels is None else None
