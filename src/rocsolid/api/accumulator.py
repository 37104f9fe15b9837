"""`Accumulator`: an exact analysis of rows that arrive in batches."""

import copy
import math
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rocsolid.errors import InputError, listed, shown
from rocsolid.inference.curves import Curves, RowCurves, Study
from rocsolid.inference.folded import Cells, curves_of, folded_bytes
from rocsolid.inputs.arguments import Request
from rocsolid.inputs.batches import Batch, LeftOut, Target, check_same_options, read_batch
from rocsolid.inputs.kept import KeptRows
from rocsolid.inputs.missing import omits
from rocsolid.inputs.named_columns import class_list
from rocsolid.inputs.numbers import MOST_REPEATS
from rocsolid.inputs.quick import plain_array
from rocsolid.ranking.blocks import POS

if TYPE_CHECKING:
    from rocsolid.api.analysis import Analysis

#: Fewer scores than this stay as rows, so that a modest sample has every interval.
FOLDED_FROM = 1 << 20
_PROBED_ROWS = 8192


class Accumulator:
    """Collect labels and scores batch by batch, and analyse them as if they had come at once.

    It holds one score for each row, or far less once many scores tie. It can be pickled, and
    merged with others in any order. The options are those of `roc()`.

    Examples
    --------
    >>> accumulator = Accumulator()
    >>> accumulator.update([0, 0], [0.1, 0.4])
    >>> accumulator.update([1, 1], [0.4, 0.8])
    >>> accumulator.roc().auc
    0.875
    """

    def __init__(
        self,
        *,
        pos_label: Any = None,
        lower: bool = False,
        classes: Sequence[Any] | None = None,
        nan_policy: str = "raise",
    ) -> None:
        omits(nan_policy)
        if not isinstance(lower, bool | np.bool_):
            raise InputError(f"lower is {shown(lower)}. Pass True or False.")
        self._options = Request(
            None, None, pos_label, bool(lower), classes=class_list(classes), nan_policy=nan_policy
        )
        self._lock = threading.Lock()
        self.reset()

    def reset(self) -> None:
        """Forget every row, as at the start of an epoch. Earlier analyses are not affected."""
        with self._lock:
            self._kept, self._left_out = KeptRows(), LeftOut()
            self._cells: Cells | None = None
            self._target: Target | None = None
            #: The negative and positive label that the one-pass check accepts: NaN until seen.
            self._plain_labels: tuple[float, float] | None = None
            self._repeats, self._fold_at, self._has_counts = 0.0, 0, False

    def update(
        self, y_true: Any, y_score: Any, *, sample_weight: Any = None, count: Any = None
    ) -> None:
        """Add a copy of a batch, which may have one class or no rows.

        Rows without `sample_weight` or `count` get 1. If the batch is refused with an
        `InputError`, nothing is added.
        """
        with self._lock:
            if count is not None or not self._add_plain(y_true, y_score, sample_weight):
                given = {"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight}
                if read := read_batch(replace(self._options, **given, count=count)):
                    self._add(*read)
                    self._has_counts |= count is not None
            if self._kept.size >= self._fold_at:
                self._fold_when_due()

    def merge(self, other: "Accumulator") -> Self:
        """Add another accumulator's rows to this one, and return this one."""
        if not isinstance(other, Accumulator):
            raise InputError(f"merge() takes an Accumulator, not a {type(other).__name__}.")
        check_same_options(self._options, other._options)
        with other._lock:
            batch = other._kept.batch() if other._kept.size else None
            target, left_out, cells = other._target, other._left_out, other._cells
            has_counts = other._has_counts
        if target is not None:
            with self._lock:
                self._add(batch, target, left_out, cells)
                self._has_counts |= has_counts
                self._fold_when_due()
        return self

    def roc(self) -> "Analysis":
        """Return the analysis of the rows so far. Later batches do not change it."""
        from rocsolid.api.analysis import Analysis

        with self._lock:
            target, left_out = self._target, self._left_out
            if target is None or not (self._kept.size or self._cells):
                raise InputError("The accumulator has no rows. Add some with update().")
            curves, has_counts = self._curves(), self._has_counts
        if target.classes is None and (counts := curves.counts()).min() == 0:
            absent = "negative" if counts[POS, 0] else "positive"
            raise InputError(
                f"The rows so far have only one class: no {absent} rows. A ROC curve needs both. "
                f"The labels seen are {listed(target.negatives + target.positives)}."
            )
        study = Study(
            [curves],
            omitted=left_out.incomplete,
            weightless=left_out.weightless,
            has_counts=has_counts,
        )
        if target.classes is not None:
            return Analysis(replace(study, classes=list(target.classes)))
        pos_label, neg_label = target.positives[0], target.negatives[0]
        return Analysis(replace(study, pos_label=pos_label, neg_label=neg_label))

    def _add_plain(self, y_true: Any, y_score: Any, weight: Any) -> bool:
        if self._plain_labels is None:
            return False
        labels, scores = plain_array(y_true, "y_true"), plain_array(y_score, "y_score")
        if weight is not None and (weight := plain_array(weight, "sample_weight")) is None:
            return False
        if labels is None or scores is None:
            return False
        return self._kept.append_plain(labels, scores, weight, *self._plain_labels)

    def _add(
        self, batch: Batch | None, target: Target, left_out: LeftOut, cells: Cells | None = None
    ) -> None:
        """Add checked rows. All that can be refused comes before the first change."""
        pos_label = self._options.pos_label
        target = (self._target or target).joined(target, pos_label)
        repeats = self._repeats + (cells.counts[:, 0].sum() if cells else 0)
        repeats += 0 if batch is None or batch.count is None else batch.count.sum()
        if repeats > MOST_REPEATS:
            raise InputError(
                f"count adds up to more than the limit of {MOST_REPEATS:,} rows. If these are "
                "weights, use sample_weight."
            )
        cells = self._cells if cells is None else _pooled(self._cells, cells)
        if batch is not None:
            self._kept.append(batch)
        self._cells, self._target, self._repeats = cells, target, repeats
        self._left_out += left_out
        if target.classes is None and self._options.classes is None:
            self._plain_labels = _as_float(target.negatives), _as_float(target.positives)

    def _fold_when_due(self) -> None:
        """Try to fold each time the kept rows have doubled, so that trying costs little."""
        width = len(self._target.classes) if self._target and self._target.classes else 1
        if self._kept.size >= max(self._fold_at, first := -(-FOLDED_FROM // width)):
            self._fold(surely=False)
            self._fold_at = 2 * self._kept.size
        self._fold_at = max(self._fold_at, first) if self._target else 0

    def _fold(self, *, surely: bool) -> None:
        """Fold the kept rows into the cells, if that saves memory. `surely` skips the estimate."""
        kept, before = self._kept, self._cells.nbytes if self._cells else 0
        if kept.size == 0 or (batch := kept.probe(_PROBED_ROWS)).scores.dtype == object:
            return
        if surely or 2 * folded_bytes(batch) <= kept.nbytes:
            cells = _pooled(self._cells, Cells.of(kept.sample(self._lower)).folded())
            if cells.nbytes < before + kept.nbytes:
                self._cells, self._kept, self._fold_at = cells, KeptRows(), 0

    @property
    def _lower(self) -> bool:
        return self._options.lower is True

    def _curves(self) -> Curves:
        kept, cells, omitted = self._kept, self._cells, self._left_out.unscored
        if cells is None:
            return RowCurves(kept.sample(self._lower), omitted=omitted)
        if kept.size:
            rest, scores = Cells.of(kept.sample(self._lower)), kept.batch().scores
            if scores.dtype == object:  # their ranks would mean nothing beside the cells' scores
                cells = cells.joined(
                    replace(rest, rows=replace(rest.rows, scores=scores.T.ravel()))
                )
            else:
                cells = cells.joined(rest.folded())
        return curves_of(cells, omitted)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            if self._cells is not None and self._kept.size < FOLDED_FROM:
                self._fold(surely=True)
            state = {name: value for name, value in vars(self).items() if name != "_lock"}
            return state | {"_kept": copy.copy(self._kept)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())


def _pooled(table: Cells | None, cells: Cells) -> Cells:
    if table is None:
        return cells
    joined = table.joined(cells)
    return joined if joined.rows.scores.dtype == object else joined.folded()


def _as_float(spellings: tuple[Any, ...]) -> float:
    """Return a label as a float that no other label rounds to, or else NaN, which matches none."""
    numbers = (x for x in spellings if isinstance(x, int | float) and abs(x) < 2**53)
    return float(next(numbers, math.nan))
