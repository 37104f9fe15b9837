"""Rows copied from batch after batch into memory of our own."""

import math
from itertools import accumulate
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
from rocsolid.ranking.threads import parallel_map

_FIELDS = "scores", "truth", "weight", "count"
_PART_SCORES = 1 << 20

Part = dict[str, Array]


class KeptRows:
    """Full parts and an open one, all with the same fields and dtypes.

    A row never changes once it is kept, so analyses and copies can share its memory.
    """

    def __init__(self) -> None:
        self.size = 0
        self._full: list[Part] = []
        self._open: Part = {}
        self._used = 0

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_full": list(self._full), "_open": self._parts()[-1]}

    def _parts(self) -> list[Part]:
        return [*self._full, {name: array[: self._used] for name, array in self._open.items()}]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for part in self._parts() for array in part.values())

    def batch(self) -> Batch:
        """Join the parts, and return all the rows."""
        parts = self._parts()
        if len(parts) > 1:
            whole, starts = self._blank(self.size), _starts(parts)

            def copy(index: int) -> None:
                for name, array in parts[index].items():
                    whole[name][starts[index] : starts[index + 1]] = array

            parallel_map(copy, range(len(parts)))
            self._full, self._open, self._used = [], whole, self.size
        return Batch(**self._parts()[-1])

    def probe(self, n_rows: int) -> Batch:
        """Return a random sample of the rows, the same each time."""
        rows = np.random.default_rng(0).choice(self.size, min(n_rows, self.size), replace=False)
        parts, rows = self._parts(), np.sort(rows)
        starts = _starts(parts)
        shares = np.split(rows, np.searchsorted(rows, starts[1:-1]))
        picks = list(zip(parts, shares, starts, strict=False))
        return Batch(
            **{
                name: np.concatenate([part[name][at - start] for part, at, start in picks])
                for name in self._open
            }
        )

    def sample(self, lower: bool) -> Sample:
        """Return the rows as the engine takes them, with positions in place of class names."""
        batch = self.batch()
        weight, count = (None if v is None else Column(v, "") for v in (batch.weight, batch.count))
        scores = {"score": Column(batch.scores, "y_score")}
        columns = Columns(Column(batch.truth, "y_true"), scores, weight, count)
        return checked(columns, Request(None, None, lower=lower), own=False, both=False)

    def append(self, batch: Batch) -> None:
        """Copy in checked rows. Those without a weight or a count get 1."""
        if (n_rows := len(batch.scores)) == 0:
            return
        if (self.size + n_rows) * batch.scores[:1].size > numbers.MOST_ROWS:
            raise InputError(
                f"These rows would pass the limit of {numbers.MOST_ROWS:,} untied scores in "
                "memory. Write them to Parquet files, and pass those to roc()."
            )
        given = {name: array for name in _FIELDS if (array := getattr(batch, name)) is not None}
        self._make_like(given)
        self._reserve(n_rows)
        for name, array in self._open.items():
            array[self._used : self._used + n_rows] = given.get(name, 1)
        self.size, self._used = self.size + n_rows, self._used + n_rows

    def append_plain(
        self, labels: Array, scores: Array, weight: Any, neg: float, pos: float
    ) -> bool:
        """Check and copy binary rows in one pass, if they are just like those kept so far."""
        part, dtype, n_rows = self._open, scores.dtype, scores.size
        if not (
            len(part) == (2 if weight is None else 3)
            and labels.shape == scores.shape == (n_rows,)
            and labels.dtype in NUMBERS
            and dtype == part["scores"].dtype
            and dtype.kind != "O"
            and self.size + n_rows <= numbers.MOST_ROWS
        ):
            return False
        if weight is not None and not (
            "weight" in part and weight.shape == scores.shape and weight.dtype in NUMBERS
        ):
            return False
        self._reserve(n_rows)
        part, start, coding = self._open, self._used, coding_of(dtype, False)
        bits, kept_bits = scores.view(coding.unsigned), part["scores"].view(coding.unsigned)
        if not _copy_rows(labels, bits, neg, pos, coding.masks, start, part["truth"], kept_bits):
            return False
        if weight is not None and not _copy_weights(weight, start, part["weight"]):
            return False
        self.size, self._used = self.size + n_rows, start + n_rows
        return True

    def _make_like(self, given: Part) -> None:
        """Give the rows so far these fields, and a dtype that holds these scores too."""
        if self.size == 0:
            self._open = {name: np.empty_like(array[:0]) for name, array in given.items()}
            return
        dtype, scores = self._open["scores"].dtype, given["scores"]
        added = [name for name in given if name not in self._open]
        if scores.dtype != dtype:
            dtype = common_dtype(scores, *(part["scores"] for part in self._parts()))
        if added or dtype != self._open["scores"].dtype:
            scores = self.batch().scores.astype(dtype, copy=False)
            ones = {name: np.ones(self.size) for name in added}
            self._open = self._parts()[-1] | {"scores": scores} | ones

    def _blank(self, n_rows: int) -> Part:
        return {name: np.empty((n_rows, *a.shape[1:]), a.dtype) for name, a in self._open.items()}

    def _reserve(self, n_rows: int) -> None:
        """Open a new part if need be. Growing one array instead would copy it again and again."""
        scores = self._open["scores"]
        if self._used + n_rows > len(scores):
            usual = min(
                self.size, max(_PART_SCORES // math.prod(scores.shape[1:]), self.size // 16)
            )
            full = self._parts() if self._used else self._full
            self._full, self._open, self._used = (
                full,
                self._blank(n_rows * max(1, usual // n_rows)),
                0,
            )


def _starts(parts: list[Part]) -> list[int]:
    return [0, *accumulate(len(part["scores"]) for part in parts)]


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
