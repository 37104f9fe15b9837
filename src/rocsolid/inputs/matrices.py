"""Work out what a matrix of scores means: two classes, many classes, or several labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid.errors import InputError, counted, listed, option, shown
from rocsolid.inputs.columns import Column
from rocsolid.inputs.labels import binary_labels, class_indexes, meaning, same_label
from rocsolid.ranking.keys import Array


@dataclass(frozen=True, slots=True)
class Classes:
    """The class of each score column, and the positive rows of each. `of_row` is for multiclass."""

    names: list[Any]
    positive: Array
    of_row: Array | None


def check_classes(classes: Sequence[Any], scores: Column) -> list[Any]:
    """Return `classes` as a list with one distinct name for each score column."""
    names = [name.item() if isinstance(name, np.generic) else name for name in classes]
    width = scores.values.shape[1] if scores.values.ndim == 2 else 1
    if isinstance(classes, str) or len(names) != width or len(set(names)) != width or width == 1:
        raise InputError(
            f"{option('classes')} is {listed(names)}, but {scores.name} has "
            f"{counted(width, 'column')}. Give one score column for each class, and name each "
            "column's class once, in order."
        )
    return names


def positive_column(
    scores: Column, neg_label: Any, pos_label: Any, classes: Sequence[Any] | None
) -> int:
    """Return which column of a two-class `predict_proba` result is the positive class's."""
    pair = [neg_label, pos_label]
    if classes is not None:
        at = [[i for i in (0, 1) if same_label(classes[i], label)] for label in pair]
        if any(len(found) != 1 for found, label in zip(at, pair, strict=True) if label is not None):
            raise InputError(
                f"{option('classes')} is {listed(classes)}, but the labels are {listed(pair)}. "
                "Name each score column's class as the labels spell it."
            )
        return at[1][0] if at[1] else 1 - at[0][0] if at[0] else 1
    present = [label for label in pair if label is not None]
    if any(isinstance(label, str) for label in present) or not (
        set(present) <= {0, 1} or set(present) <= {-1, 1}
    ):
        raise InputError(
            f"{scores.name} has two columns, and the labels {listed(present)} do not say which is "
            f"which. Pass the positive class's column alone, or give roc() {option('classes')}."
        )
    sampled = scores.values[:: len(scores.values) // 500 + 1].astype(float)
    with np.errstate(all="ignore"):
        off = [np.abs(values.sum(axis=1) - 1) > 0.02 for values in (sampled, np.exp(sampled))]
    if scores.missing is not None:
        off = [
            wrong & ~scores.missing[:: len(scores.values) // 500 + 1].any(axis=1) for wrong in off
        ]
    if off[0].any() and off[1].any():
        raise InputError(
            f"{scores.name} has two columns that are not two classes' probabilities: its rows do "
            "not add up to 1. For two logits pass their difference, y_score[:, 1] - y_score[:, 0]. "
            'For two models pass roc() a dictionary, {"first": ..., "second": ...}.'
        )
    if pos_label is not None:
        return int(meaning(pos_label) == 1)
    return int(neg_label != 1)


def multiclass(
    labels: Column, width: int, classes: list[Any] | None, ignore: Array | None
) -> Classes:
    """Read labels of one class a row against a matrix with a column for each class."""
    names = list(range(width)) if classes is None else classes
    of_row = class_indexes(labels, names, ignore)
    if isinstance(of_row, int):
        label = shown(labels.value(labels.values[of_row]))
        found = f"{labels.name} has the label {label} at {labels.locate(of_row)}"
        raise InputError(
            f"{found}, so the order of the {width} score columns is not known. Name each column's "
            f"class with {option('classes')}."
            if classes is None
            else f"{found}, which is not in {option('classes')} ({listed(names)}). Add a score "
            "column for it, or remove those rows."
        )
    positive = np.zeros((width, of_row.size), bool)
    positive[of_row, np.arange(of_row.size)] = True
    return Classes(names, positive, of_row)


def multilabel(
    labels: Column, classes: list[Any] | None, pos_label: Any, ignore: Array | None
) -> Classes:
    """Read a matrix of binary labels with a column for each class."""
    n, width = labels.values.shape
    flat = Column(
        labels.values.T.ravel(),
        labels.name,
        levels=labels.levels,
        locate=lambda cell: f"{labels.locate(cell % n)}, column {cell // n}",
    )
    skipped = None if ignore is None else np.tile(ignore, width)
    positive = binary_labels(flat, pos_label, ignore=skipped, both=False).positive
    return Classes(classes or list(range(width)), positive.reshape(width, n), None)
