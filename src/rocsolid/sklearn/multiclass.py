"""scikit-learn's rules for one of several classes in each row, and a score for each class."""

from typing import Any

import numpy as np

from rocsolid.errors import InputError, listed
from rocsolid.inputs.columns import Column
from rocsolid.ranking.keys import Array
from rocsolid.sklearn import conventions
from rocsolid.sklearn.conventions import Truth, check_option


def check_options(
    multi_class: str, average: str | None, max_fpr: float | None, weight: Column | None
) -> None:
    if max_fpr not in (None, 1):
        raise InputError("max_fpr is for two classes or a 0/1 matrix of labels. Leave it out.")
    if multi_class == "raise":
        raise InputError(
            'There are more than two classes. Pass multi_class="ovr" or "ovo", and a probability '
            "for each class."
        )
    if multi_class == "ovr":
        return check_option(average, "average", ("macro", "micro", "weighted", None))
    if average is None:
        raise NotImplementedError('multi_class="ovo" needs average="macro" or "weighted".')
    if weight is not None:
        raise InputError('multi_class="ovo" takes no sample_weight. Use "ovr", or rocsolid.roc().')
    return check_option(average, "average", ("macro", "weighted"))


def with_classes(truth: Truth, scores: Column, labels: Any) -> Truth:
    """Return the labels as positions among the score columns."""
    classes = truth.classes
    if labels is not None:
        given = conventions.read_truth(labels)
        classes = given.classes
        if given.codes.tolist() != list(range(len(classes))):
            raise InputError(f"labels must be sorted, with each class once: {listed(classes)}.")
        if strays := [name for name in truth.classes if name not in classes]:
            raise InputError(f"y_true has {listed(strays)}, which labels lacks. Add each class.")
    if scores.values.shape[1:] != (len(classes),):
        raise InputError(
            f"y_score has shape {scores.values.shape}, but there are {len(classes):,} classes "
            f"({listed(classes)}). Pass one column for each class, and each column's class in "
            f"{'y_true' if labels is None else 'labels'}."
        )
    position = {name: i for i, name in enumerate(classes)}
    return Truth(
        np.array([position[name] for name in truth.classes], np.int32).take(truth.codes), classes
    )


def one_hot(truth: Truth) -> Array:
    marks: Array = np.arange(len(truth.classes), dtype=np.int32)[:, None] == truth.codes
    return marks.T


def check_probabilities(scores: Array, dtype: str) -> None:
    """Refuse rows whose sum is further from 1 than their own rounding explains."""
    slack = 2**-7 if "bfloat16" in dtype else 2**-10 if "float16" in dtype else 1.001e-5
    sums = np.einsum("ij->i", scores, dtype=float, casting="unsafe")
    if (off := np.abs(sums - 1) > slack).any():
        raise InputError(
            f"y_score's row {off.argmax()} adds up to {sums[off.argmax()]:.6g}, not 1. Pass class "
            "probabilities, or use rocsolid.roc(), which takes any scores."
        )
