"""Check one batch of many, and that batches agree on what their labels mean."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from rocsolid.errors import InputError, listed, shown
from rocsolid.inputs import matrices, numbers
from rocsolid.inputs.arguments import Columns, Request, from_arrays
from rocsolid.inputs.checks import checked
from rocsolid.inputs.columns import Column
from rocsolid.inputs.labels import binary_labels, meaning, positive_index
from rocsolid.inputs.missing import missing_rows
from rocsolid.inputs.sample import Sample
from rocsolid.ranking.keys import Array


@dataclass(frozen=True, slots=True)
class Target:
    """What the rows are labelled with: each binary label as it was spelt, and any `classes`."""

    negatives: tuple[Any, ...] = ()
    positives: tuple[Any, ...] = ()
    classes: tuple[Any, ...] | None = None
    multilabel: bool = False

    def joined(self, other: "Target", pos_label: Any) -> "Target":
        """Return the target of both sets of rows, or refuse if they could not be one sample."""
        if (self.classes, self.multilabel) != (other.classes, other.multilabel):
            raise InputError(
                f"The rows so far have {self._kind()}, but these have {other._kind()}. Give every "
                "batch the same columns in the same order."
            )
        negatives = tuple(dict.fromkeys(self.negatives + other.negatives))
        positives = tuple(dict.fromkeys(self.positives + other.positives))
        n_classes = sum(len(set(map(meaning, side))) for side in (negatives, positives))
        if n_classes > bool(negatives) + bool(positives) or set(negatives) & set(positives):
            raise InputError(
                f"The rows so far have the labels {listed(self.negatives + self.positives)}, but "
                f"these have {listed(other.negatives + other.positives)}. Use the same negative "
                "and positive label in every batch, and no third label."
            )
        if negatives and positives:
            positive_index([negatives[0], positives[0]], pos_label, "y_true")
        return replace(self, negatives=negatives, positives=positives)

    def _kind(self) -> str:
        if self.classes is None:
            return "one score for two classes"
        noun = "labels" if self.multilabel else "classes"
        return f"scores for {len(self.classes):,} {noun} ({listed(self.classes)})"


@dataclass(frozen=True, slots=True)
class Batch:
    """Checked rows along the first axis, which may still be the caller's memory.

    `truth` marks the positives or, with one of many classes a row, gives that class's position.
    `scores` are Python numbers where no native dtype holds them. Weights are in the user's units.
    """

    scores: Array
    truth: Array
    weight: Array | None = None
    count: Array | None = None


@dataclass(frozen=True, slots=True)
class LeftOut:
    """The rows omitted for a missing label or weight, for a missing score, and for weight zero."""

    incomplete: int = 0
    unscored: int = 0
    weightless: int = 0

    def __add__(self, other: "LeftOut") -> "LeftOut":
        return LeftOut(
            self.incomplete + other.incomplete,
            self.unscored + other.unscored,
            self.weightless + other.weightless,
        )


def read_batch(request: Request) -> tuple[Batch, Target, LeftOut] | None:
    """Run every check on a batch, and return None if it has no rows."""
    columns = from_arrays(request)
    if isinstance(request.y_score, Mapping) or len(columns.scores) > 1:
        raise InputError(
            f"y_score holds the scores {listed(columns.scores)}, but an accumulator takes one. Use "
            "one accumulator for each or, if the columns are classes, name them with classes."
        )
    (column,) = columns.scores.values()
    given = columns.labels, column, columns.weight, columns.count
    if not any(len(part.values) for part in given if part):
        return None
    whole = checked(columns, request, own=False, both=False)
    sample = whole.complete(whole.scores)
    scores, truth = sample.scores[0].values.T, sample.positive.T
    if sample.classes is None:
        scores, truth = scores[:, 0], truth[:, 0]
    if (values := numbers.numeric(column).values).dtype == object or values.itemsize > 8:
        scores = _unrounded(values, scores, sample, columns, request)
    batch = Batch(
        scores,
        truth if sample.class_of_row is None else sample.class_of_row,
        None if sample.weight is None else sample.weight * sample.unit,
        sample.count,
    )
    negatives, positives = (() if x is None else (x,) for x in _labels(columns, sample, request))
    classes = None if sample.classes is None else tuple(sample.classes)
    target = Target(negatives, positives, classes, columns.labels.values.ndim == 2)
    return batch, target, LeftOut(whole.omitted, whole.n_rows - sample.n_rows, whole.weightless)


def _labels(columns: Columns, sample: Sample, request: Request) -> tuple[Any, Any]:
    """Return the negative and the positive label, also where the labels are a matrix."""
    labels = columns.labels
    if labels.values.ndim == 1:
        return sample.neg_label, sample.pos_label
    missing = missing_rows(labels, omit=True)
    cells = labels.values if missing is None else labels.values[~missing]
    flat = Column(cells.ravel(), labels.name, levels=labels.levels)
    found = binary_labels(flat, request.pos_label, both=False)
    return found.neg_label, found.pos_label


def _unrounded(
    values: Array, ranked: Array, sample: Sample, columns: Columns, request: Request
) -> Array:
    """Return the kept rows' own values: rounding that orders one batch may not order several."""
    if sample.n_rows == 0:
        return ranked
    numbered = replace(columns, by=[("row", Column(np.arange(len(values)), "row"))])
    whole = checked(numbered, request, own=False, both=False)
    kept = whole.complete(whole.scores).groups
    assert kept is not None
    if values.ndim > ranked.ndim:
        labels = sample.neg_label, sample.pos_label
        (column,) = columns.scores.values()
        values = values[:, matrices.positive_column(column.decoded(), *labels, columns.classes)]
    exact: Array = np.frompyfunc(_python_number, 1, 1)(values[kept.keys["row"]][kept.of_row])
    return ranked if (exact == ranked.astype(object)).all() else exact


def _python_number(value: Any) -> Any:
    if isinstance(value, np.longdouble):
        return Fraction(*value.as_integer_ratio()) if np.isfinite(value) else float(value)
    return value.item() if isinstance(value, np.generic) else value


def common_dtype(*arrays: Array) -> np.dtype[Any]:
    """Return a dtype that holds all these scores exactly: `object` if no native one does."""
    common = np.result_type(*{scores.dtype for scores in arrays})
    for scores in arrays if common.kind == "f" else ():
        whole = scores.dtype.kind in "iu" and scores.size
        if whole and max(-int(scores.min()), int(scores.max())) > 2**53:
            return np.dtype(object)
    return common


def check_same_options(ours: Request, theirs: Request) -> None:
    """Refuse to pool rows that were read with another direction, positive class or classes."""
    for name in ("lower", "pos_label", "classes"):
        first, second = (np.array(getattr(o, name), object).tolist() for o in (ours, theirs))
        if first != second:
            raise InputError(
                f"One accumulator has {name}={shown(first)} and the other {shown(second)}. "
                "Create both with the same options."
            )
