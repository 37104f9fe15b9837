"""The functions that return an area, or one for each class."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from rocsolid.errors import InputError, counted, listed, shown
from rocsolid.inference import averages
from rocsolid.inference.curves import Study
from rocsolid.inference.results import Options
from rocsolid.inputs import numbers
from rocsolid.inputs.columns import Column, as_column
from rocsolid.measures import areas
from rocsolid.measures.curve_shape import partial_auc
from rocsolid.measures.metrics import WHOLE_CURVE
from rocsolid.measures.trapezoids import trapezoid_area
from rocsolid.ranking.blocks import POS, Detail, Ranking
from rocsolid.ranking.keys import Array
from rocsolid.ranking.routes import rank
from rocsolid.ranking.rows import Rows
from rocsolid.sklearn import conventions
from rocsolid.sklearn.conventions import Truth, check_option, warn_undefined

_AVERAGES = "macro", "micro", "weighted", "samples", None
_FLOAT = np.dtype(float)
_ONE_CLASS = "y_true has only one class{}, so the ROC AUC is undefined there. It is given as NaN."


def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Any = None,
) -> Any:
    """Return the area under the ROC curve: a float, or an array for classes with no `average`.

    Parameters
    ----------
    y_true : array_like of shape (n,) or (n, k)
        Two labels, of which the greater is positive; several classes; or a 0/1 matrix.
    y_score : array_like of shape (n,) or (n, k)
        Finite scores. For several classes, probabilities in the sorted order of the labels.
    average : {"macro", "micro", "weighted", "samples", None}
        How the columns of a matrix are averaged.
    sample_weight : array_like of shape (n,), optional
        Weights of zero or more.
    max_fpr : float, optional
        Return the McClish-standardised area up to this false positive rate.
    multi_class : {"raise", "ovr", "ovo"}
        For several classes: each against the rest, or each pair.
    labels : array_like of shape (k,), optional
        The sorted class of each column, where `y_true` may lack some.

    Examples
    --------
    >>> roc_auc_score(["no", "no", "yes", "yes"], [0.1, 0.4, 0.4, 0.8])
    0.875
    """
    check_option(average, "average", _AVERAGES)
    check_option(multi_class, "multi_class", ("raise", "ovr", "ovo"))
    if max_fpr is None:
        if (value := _small(y_true, y_score, sample_weight, False)) is not None:
            return value
    elif not (isinstance(max_fpr, Real) and 0 < max_fpr <= 1):
        raise InputError(f"max_fpr is {shown(max_fpr)}. Pass a rate above 0 and at most 1.")
    truth, scores = conventions.read_truth(y_true), conventions.read_numbers(y_score, "y_score")
    weight = conventions.read_weight(sample_weight)
    measure = partial(_roc_areas, max_fpr=float(max_fpr or 1))
    if truth.codes.ndim == 2:
        truth.check_conventional()
        return _averaged(measure, Detail.RUNS, truth.equals(1), scores, weight, average)
    if truth.is_binary and scores.values.shape[1:] <= (2,):
        if len(truth.classes) == 1:
            warn_undefined(_ONE_CLASS.format(""))
            return np.nan
        value = None if max_fpr else _small(truth.codes, y_score, sample_weight, False)
        if value is not None:
            return value
        return _averaged(measure, Detail.RUNS, truth.codes, scores, weight, "micro")
    _check_multiclass_options(multi_class, average, max_fpr, weight)
    truth = _with_classes(truth, scores, labels)
    _check_probabilities(scores.values, str(getattr(y_score, "dtype", "")))
    if multi_class == "ovr":
        return _averaged(measure, Detail.RUNS, _one_hot(truth), scores, weight, average)
    study = Study.of(conventions.sample_of(truth.codes, scores, None))
    how, options = "ovo" if average == "macro" else "ovo-weighted", Options("none")
    mean = averages.average(study, study.curves[0], WHOLE_CURVE["auc"], how, options).estimate
    if not mean.defined[0]:
        warn_undefined(_ONE_CLASS.format(""))
    return float(mean.value[0])


def average_precision_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: Any = None,
) -> Any:
    """Return the area under the precision-recall steps.

    `pos_label` is for two classes. The other arguments are those of `roc_auc_score`, but scores
    for several classes need not be probabilities.

    Examples
    --------
    >>> average_precision_score([1, 0, 0, 1], [0.9, 0.8, 0.7, 0.6])  # (1/1 + 2/4) / 2
    0.75
    """
    check_option(average, "average", _AVERAGES)
    plain = type(pos_label) is int and pos_label == 1
    if plain and (value := _small(y_true, y_score, sample_weight, True)) is not None:
        return value
    conventions.check_label(pos_label)
    truth, scores = conventions.read_truth(y_true), conventions.read_numbers(y_score, "y_score")
    if truth.is_binary:
        average = "micro"
        if len(truth.classes) == 2 and pos_label not in truth.classes:
            raise InputError(
                f"pos_label is {shown(pos_label)}, which does not occur in y_true. Pass one of "
                f"its labels, {listed(truth.classes)}."
            )
    elif pos_label != 1:
        raise InputError("pos_label is for two classes, and y_true has more. Leave it out.")
    if truth.is_binary or truth.codes.ndim == 2:
        positive = truth.equals(pos_label)
    else:
        positive = _one_hot(_with_classes(truth, scores, None))
    if (value := _small(positive, y_score, sample_weight, True)) is not None:
        return value
    weight = conventions.read_weight(sample_weight)
    return _averaged(_precisions, Detail.POSITIVES, positive, scores, weight, average)


def auc(x: Any, y: Any) -> float:
    """Return the area under points joined by straight lines. `x` must only rise or only fall.

    Examples
    --------
    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    if not (type(x) is np.ndarray is type(y) and x.dtype is _FLOAT is y.dtype and x.ndim == 1):
        x, y = _coordinates(x, "x"), _coordinates(y, "y")
    if x.shape != y.shape:
        x, y = _coordinates(x, "x"), _coordinates(y, "y")
    if x.size != y.size or x.size < 2:
        raise InputError(
            f"x has {counted(x.size, 'value')} and y has {y.size:,}. Pass both for each of at "
            "least 2 points."
        )
    if (area := trapezoid_area(x, y)) is None:
        raise InputError(
            "x both rises and falls. Pass a curve's points in order, such as auc(fpr, tpr) or "
            "auc(recall, precision). For labels and scores use roc_auc_score."
        )
    return area


def _small(labels: Any, y_score: Any, weight: Any, precision: bool) -> float | None:
    small = conventions.small_rows(labels, y_score, weight)
    return small and areas.small_area(*small, False, precision)


def _coordinates(data: Any, name: str) -> Array:
    column = numbers.numeric(as_column(data, name))
    if column.values.ndim == 2:
        raise InputError(f"{name} has shape {column.values.shape}. Pass one value for each point.")
    values = column.values.astype(float, copy=False)
    return values if column.missing is None else np.where(column.missing, np.nan, values)


def _averaged(
    measure: Callable[[Ranking], Array],
    detail: Detail,
    positive: Array,
    scores: Column,
    weight: Column | None,
    average: str | None,
) -> Any:
    """Measure each column, each row or all cells as one curve, and take the mean."""
    sample = conventions.sample_of(positive, scores, weight)
    rows, shares = sample.rows(sample.scores[0]), None
    if average == "micro":
        rows = replace(rows, n_segments=1)
    elif average == "samples":
        cells = sample.scores[0].values.T.ravel(), sample.positive.T.ravel()
        rows, shares = Rows(*cells, n_segments=sample.n_rows), sample.weight
    ranking = rank(rows, detail, squares=False)
    if average == "weighted" and not (shares := ranking.totals[POS]).any():
        return 0.0
    values = measure(ranking)
    if average is None:
        return values
    if shares is None:
        return float(values.mean())
    return float(np.where(shares > 0, values, 0) @ shares / shares.sum())


def _where(undefined: Array) -> str:
    return f" on {undefined.sum():,} of {undefined.size:,} curves" if undefined.size > 1 else ""


def _roc_areas(ranking: Ranking, max_fpr: float) -> Array:
    if not ranking.defined.all():
        warn_undefined(_ONE_CLASS.format(_where(~ranking.defined)), 3)
    if max_fpr == 1:
        return areas.auc(ranking)
    return partial_auc(ranking, axis="fpr", low=0, high=max_fpr, standard=True)


def _precisions(ranking: Ranking) -> Array:
    if (absent := ranking.totals[POS] == 0).any():
        message = (
            "y_true has no positive rows{}, so average precision is undefined. It is given as 0."
        )
        warn_undefined(message.format(_where(absent)), 3)
    return np.where(ranking.defined, areas.average_precision(ranking), ~absent)


def _check_multiclass_options(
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


def _with_classes(truth: Truth, scores: Column, labels: Any) -> Truth:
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


def _one_hot(truth: Truth) -> Array:
    marks: Array = np.arange(len(truth.classes), dtype=np.int32)[:, None] == truth.codes
    return marks.T


def _check_probabilities(scores: Array, dtype: str) -> None:
    """Refuse rows whose sum is further from 1 than their own rounding explains."""
    slack = 2**-7 if "bfloat16" in dtype else 2**-10 if "float16" in dtype else 1.001e-5
    sums = np.einsum("ij->i", scores, dtype=float, casting="unsafe")
    if (off := np.abs(sums - 1) > slack).any():
        raise InputError(
            f"y_score's row {off.argmax()} adds up to {sums[off.argmax()]:.6g}, not 1. Pass class "
            "probabilities, or use rocsolid.roc(), which takes any scores."
        )
