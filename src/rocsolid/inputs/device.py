"""Accept and split rows without taking them off their accelerator.

Whatever is not plainly right is left to the checks on the host, which word the refusal.
"""

import math
from typing import Any

import numpy as np
from array_api_compat import array_namespace, device, is_cupy_namespace

from rocsolid.errors import InputError
from rocsolid.inputs import matrices, tensors
from rocsolid.inputs.arguments import Request
from rocsolid.inputs.columns import Column, as_column
from rocsolid.inputs.labels import meaning, positive_index
from rocsolid.inputs.missing import omits
from rocsolid.inputs.numbers import MOST_REPEATS
from rocsolid.ranking.device import DeviceArray, DeviceRows, ordered_bits

_SORTABLE = {
    "int8",
    "uint8",
    "int16",
    "int32",
    "int64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
}
_WIDER = {"bool": "int8", "uint16": "int32", "uint32": "int64"}
_SAMPLED_ROWS = 500


class _Unusual(Exception):
    """The input needs the host's checks."""


def _require(condition: Any) -> None:
    if not condition:
        raise _Unusual


def split_on_device(request: Request) -> tuple[Any, DeviceRows, DeviceRows] | None:
    """Return the scores' array namespace, the negatives and the positives, if all is in order."""
    try:
        return _split(array_namespace(request.y_score), request)
    except (_Unusual, InputError):
        return None


def _split(xp: Any, request: Request) -> tuple[Any, DeviceRows, DeviceRows]:
    _require(isinstance(request.lower, bool) and np.ndim(request.pos_label) == 0)
    given = request.y_score, request.y_true, request.sample_weight, request.count
    labels = request.y_true if _beside(request.y_true, given[0]) else as_column(given[1], "y_true")
    scores, truth, weight, count = (
        None if data is None else _placed(xp, data, given[0], codes=data is labels)
        for data in (given[0], labels, *given[2:])
    )
    assert scores is not None
    _require(truth is not None and scores.shape[1:] in ((), (2,)) and scores.shape[0])
    per_row = [array for array in (truth, weight, count) if array is not None]
    _require(all(array.shape == scores.shape[:1] for array in per_row))
    omit = omits(request.nan_policy)
    if omit:
        scores, truth, weight, count = _complete(xp, per_row, [scores, truth, weight, count])
    neg_label, pos_label, neg, pos = _classes(xp, truth, labels, request.pos_label)
    if scores.ndim == 2:
        step = scores.shape[0] // _SAMPLED_ROWS + 1
        sampled = as_column(scores[::step, :], "y_score")
        scores = scores[:, matrices.positive_column(sampled, neg_label, pos_label, None)]
    mass = _mass(xp, weight, count)
    keep = None if mass is None else mass > 0
    if xp.isdtype(scores.dtype, "real floating") and xp.any(missing := xp.isnan(scores)):
        _require(omit)
        keep = ~missing if keep is None else keep & ~missing
    if is_cupy_namespace(xp) and scores.dtype == xp.float32:
        scores = ordered_bits(xp, scores)  # CuPy's kernels compare subnormal float32 as zero
    if keep is not None:
        _require(xp.all(neg | pos))
        neg, pos = neg & keep, pos & keep
    sides = [DeviceRows(scores[side], None if mass is None else mass[side]) for side in (neg, pos)]
    sizes = [side.scores.shape[0] for side in sides]
    _require(min(sizes) and (keep is not None or sum(sizes) == scores.shape[0]))  # no third label
    return xp, sides[0], sides[1]


def _beside(data: Any, scores: DeviceArray) -> bool:
    same_kind = type(data) is type(scores) or (tensors.is_torch(data) and tensors.is_torch(scores))
    return same_kind and device(data) == device(scores)


def _placed(xp: Any, data: Any, scores: DeviceArray, *, codes: bool) -> DeviceArray:
    """Return an argument on the scores' device, in a dtype that every library can sort."""
    if not _beside(data, scores):
        column = as_column(data, "")
        _require(column.missing is None and (codes or column.levels is None))
        _require(column.values.dtype.kind in "biuf" and column.values.itemsize <= 8)
        data = xp.asarray(np.array(column.values, order="C"), device=device(scores))
    data = data.detach() if tensors.is_torch(data) else data
    data = data[:, 0] if data.shape[1:] == (1,) else data
    name = str(data.dtype).rpartition(".")[2]
    _require(data.ndim in (1, 2))
    if name in _SORTABLE or (codes and name == "bool"):
        return data
    _require(name in _WIDER or name.startswith("float8"))
    return xp.astype(data, getattr(xp, _WIDER.get(name, "float32")))


def _complete(xp: Any, needed: list[DeviceArray], arrays: list[Any]) -> list[Any]:
    """Leave out the rows in which a `needed` array is NaN."""
    keep = None
    for array in needed:
        if xp.isdtype(array.dtype, "real floating"):
            keep = ~xp.isnan(array) if keep is None else keep & ~xp.isnan(array)
    if keep is None or xp.all(keep):
        return arrays
    _require(xp.any(keep))
    return [None if array is None else array[keep] for array in arrays]


def _classes(
    xp: Any, truth: DeviceArray, labels: Any, pos_label: Any
) -> tuple[Any, Any, DeviceArray, DeviceArray]:
    """Take the least and the greatest label for the two classes, and mark the rows of each."""
    found: list[Any] = [False, True]
    if truth.dtype == xp.bool:
        marks = [~truth, truth]
    else:
        number = float if xp.isdtype(truth.dtype, "real floating") else int
        found = [number(xp.min(truth)), number(xp.max(truth))]
        _require(found[0] < found[1])
        marks = [truth == value for value in found]
    names = [labels.value(value) for value in found] if isinstance(labels, Column) else found
    _require(meaning(names[0]) != meaning(names[1]))
    at = positive_index(names, pos_label, "y_true")
    return names[1 - at], names[at], marks[1 - at], marks[at]


def _mass(xp: Any, weight: DeviceArray | None, count: DeviceArray | None) -> DeviceArray | None:
    """Return each row's weight times its count: as int64 where there are only counts."""
    if count is not None:
        count = xp.astype(count, xp.float64)
        _require(xp.all((count >= 0) & (count == xp.floor(count))))
        _require(float(xp.sum(count)) <= MOST_REPEATS)
    if weight is None:
        return None if count is None else xp.astype(count, xp.int64)
    weight = xp.astype(weight, xp.float64)
    heaviest = float(xp.max(weight))
    _require(float(xp.min(weight)) >= 0 and 1e-300 < heaviest < 1e300)
    weight = weight * 2.0 ** -math.frexp(heaviest)[1]  # so that products of totals stay finite
    return weight if count is None else weight * count
