"""Rows copied from batch after batch into arrays that grow in place."""

from typing import Any

import numpy as np
from numpy import uint64 as u64

from rocsolid.errors import InputError
from rocsolid.inputs import numbers
from rocsolid.inputs.arguments import Columns, Request
from rocsolid.inputs.batches import Batch, common_dtype
from rocsolid.inputs.checks import checked
from rocsolid.inputs.columns import Column
from rocsolid.inputs.quick import NUMBERS
from rocsolid.inputs.sample import Sample
from rocsolid.ranking.compiled import kernel
from rocsolid.ranking.keys import Array, coding_of

_FIELDS = "scores", "truth", "weight", "count"
_DOUBLING_CELLS = 1 << 20  # beyond this, grow by an eighth


class KeptRows:
    """The first `size` rows of each array. They never change, so an analysis can share them."""

    def __init__(self) -> None:
        self.size = 0
        self._arrays: dict[str, Array] = {}

    def __getstate__(self) -> dict[str, Any]:
        arrays = {name: array[: self.size] for name, array in self._arrays.items()}
        return {"size": self.size, "_arrays": arrays}

    @property
    def nbytes(self) -> int:
        return sum(array[: self.size].nbytes for array in self._arrays.values())

    def batch(self) -> Batch:
        return Batch(**{name: array[: self.size] for name, array in self._arrays.items()})

    def sample(self, lower: bool) -> Sample:
        """Return the rows as the engine takes them, with positions in place of class names."""
        batch = self.batch()
        scores, truth, weight, count = (
            None if (values := getattr(batch, name)) is None else Column(values, name)
            for name in _FIELDS
        )
        assert scores is not None and truth is not None  # noqa: PT018
        columns = Columns(truth, {"score": scores}, weight, count)
        return checked(columns, Request(None, None, lower=lower), own=False, both=False)

    def append(self, batch: Batch) -> None:
        """Copy in checked rows. Those without a weight or a count get 1."""
        arrays, start, stop = self._arrays, self.size, self.size + len(batch.scores)
        if stop == start:
            return
        if stop * batch.scores[0:1].size > numbers.MOST_ROWS:
            raise InputError(
                f"These rows would pass the limit of {numbers.MOST_ROWS:,} untied scores in memory. "
                "Write them to Parquet files and pass those to roc(), or use float16 scores."
            )
        if start and arrays["scores"].dtype != batch.scores.dtype:
            dtype = common_dtype(arrays["scores"][:start], batch.scores)
            if dtype != arrays["scores"].dtype:
                arrays["scores"] = arrays["scores"][:start].astype(dtype)
        for name in _FIELDS:
            if (values := getattr(batch, name)) is not None and name not in arrays:
                arrays[name] = np.ones((start, *values.shape[1:]), values.dtype)
        self._reserve(stop)
        for name, array in arrays.items():
            array[start:stop] = 1 if (values := getattr(batch, name)) is None else values
        self.size = stop

    def append_plain(
        self, labels: Array, scores: Array, weight: Any, neg: float, pos: float
    ) -> bool:
        """Check and copy binary rows in one pass, if they are just like those kept so far."""
        arrays, start, dtype = self._arrays, self.size, scores.dtype
        stop = start + scores.size
        if not (
            start
            and scores.ndim == 1
            and labels.shape == scores.shape
            and labels.dtype in NUMBERS
            and dtype == arrays["scores"].dtype
            and dtype.kind != "O"
            and len(arrays) == (2 if weight is None else 3)
            and stop <= numbers.MOST_ROWS
        ):
            return False
        if weight is not None and not (
            "weight" in arrays and weight.shape == scores.shape and weight.dtype in NUMBERS
        ):
            return False
        self._reserve(stop)
        coding = coding_of(dtype, False)
        bits, kept_bits = scores.view(coding.unsigned), arrays["scores"].view(coding.unsigned)
        if not _copy_rows(labels, bits, neg, pos, coding.masks, start, arrays["truth"], kept_bits):
            return False
        if weight is not None and not _copy_weights(weight, start, arrays["weight"]):
            return False
        self.size = stop
        return True

    def _reserve(self, n_rows: int) -> None:
        arrays = self._arrays
        for name in arrays:
            if (room := len(arrays[name])) >= n_rows:
                continue
            spare = room if self.size * arrays["scores"][:1].size < _DOUBLING_CELLS else room // 8
            shape = max(n_rows, room + spare), *arrays[name].shape[1:]
            try:
                arrays[name].resize(shape)  # the allocator moves pages, not bytes
            except ValueError:  # an analysis or a pickle's buffer shares the memory
                grown = np.empty(shape, arrays[name].dtype)
                grown[: self.size] = arrays[name][: self.size]
                arrays[name] = grown


@kernel
def _copy_rows(
    labels: Array,
    bits: Array,
    neg: float,
    pos: float,
    masks: Array,
    start: int,
    positive: Array,
    kept: Array,
) -> bool:
    """Return whether every label is `neg` or `pos`, and no score is NaN."""
    magnitude, largest = masks[0] - u64(1), masks[4]
    at, faults = u64(start), u64(0)
    for i in range(u64(bits.size)):
        kept[at + i] = bits[i]
        faults += u64(bits[i] & magnitude > largest)
    for i in range(u64(bits.size)):
        positive[at + i] = labels[i] == pos
        faults += u64((labels[i] != pos) & (labels[i] != neg))
    return bool(faults == 0)


@kernel
def _copy_weights(weight: Array, start: int, kept: Array) -> bool:
    """Return whether every weight is finite and above zero."""
    at, sound = u64(start), u64(0)
    for i in range(u64(weight.size)):
        kept[at + i] = weight[i]
        sound += u64((weight[i] > 0) & (weight[i] < np.inf))
    return bool(sound == u64(weight.size))
