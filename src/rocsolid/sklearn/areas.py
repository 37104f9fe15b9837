"""The functions that return an area, or one for each class."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from rocsolid.errors import InputError, listed, shown
from rocsolid.inference import averages
from rocsolid.inference.curves import Study
from rocsolid.inference.results import Options
from rocsolid.inputs.columns import Column
from rocsolid.measures import areas
from rocsolid.measures.curve_shape import partial_auc, small_partial_auc
from rocsolid.measures.metrics import WHOLE_CURVE
from rocsolid.ranking.blocks import POS, Detail, Ranking
from rocsolid.ranking.keys import Array
from rocsolid.ranking.routes import rank
from rocsolid.ranking.rows import Rows
from rocsolid.ranking.small import small_blocks
from rocsolid.sklearn import conventions, multiclass
from rocsolid.sklearn.conventions import check_option, warn_undefined

_AVERAGES = "macro", "micro", "weighted", "samples", None
#: Up to this many scores, measuring each column apart is quicker than ranking them together.
_FEW_CELLS = 20_000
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
    if max_fpr is not None and not (isinstance(max_fpr, Real) and 0 < max_fpr <= 1):
        raise InputError(f"max_fpr is {shown(max_fpr)}. Pass a rate above 0 and at most 1.")
    up_to = 1.0 if max_fpr is None else float(max_fpr)
    if (value := _small(y_true, y_score, sample_weight, up_to)) is not None:
        return value
    truth, scores = conventions.read_truth(y_true), conventions.read_numbers(y_score, "y_score")
    weight = conventions.read_weight(sample_weight)
    if truth.codes.ndim == 2:
        truth.check_conventional()
        return _averaged(up_to, truth.equals(1), scores, weight, average)
    if truth.is_binary and scores.values.shape[1:] <= (2,):
        if len(truth.classes) == 1:
            warn_undefined(_ONE_CLASS.format(""))
            return np.nan
        return _averaged(up_to, truth.codes, scores, weight, "micro")
    multiclass.check_options(multi_class, average, max_fpr, weight)
    truth = multiclass.with_classes(truth, scores, labels)
    multiclass.check_probabilities(scores.values, str(getattr(y_score, "dtype", "")))
    if multi_class == "ovr":
        return _averaged(up_to, multiclass.one_hot(truth), scores, weight, average)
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
    if plain and (value := _small(y_true, y_score, sample_weight, None)) is not None:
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
        positive = multiclass.one_hot(multiclass.with_classes(truth, scores, None))
    weight = conventions.read_weight(sample_weight)
    return _averaged(None, positive, scores, weight, average)


def _small(labels: Any, y_score: Any, weight: Any, up_to: float | None) -> float | None:
    """Return a short curve's ROC area up to an FPR or, given none, its average precision."""
    if not (rows := conventions.small_rows(labels, y_score, weight)):
        return None
    if up_to is None or up_to == 1:
        return areas.small_area(*rows, False, up_to is None)
    found = small_blocks(*rows)
    return found and small_partial_auc(found[1], found[2], up_to)


def _averaged(
    up_to: float | None, positive: Array, scores: Column, weight: Column | None, average: str | None
) -> Any:
    """Measure each column, each row or all cells as one curve, and take the mean."""
    weights = None if weight is None else weight.values
    found = _each_small(up_to, positive, scores.values, weights, average)
    values, shares = found or _ranked_together(up_to, positive, scores, weight, average)
    if average is None:
        return values
    if shares is None:
        return float(values.sum() / values.size)
    return float(np.where(shares > 0, values, 0) @ shares / shares.sum())


def _each_small(
    up_to: float | None, positive: Array, scores: Array, weight: Array | None, average: str | None
) -> tuple[Array, Array | None] | None:
    """As `_ranked_together`, for few cells and only if nothing calls for a refusal or a warning."""
    few = positive.ndim == 1 or positive.size <= _FEW_CELLS
    if not few or average == "samples" or positive.shape != scores.shape:
        return None
    if weight is not None and weight.shape != scores.shape[:1]:
        return None
    columns = [np.ascontiguousarray(a.T) if a.ndim == 2 else a[None] for a in (positive, scores)]
    if average == "micro" and positive.ndim == 2:
        weight = None if weight is None else np.tile(weight, positive.shape[1])
        columns = [array.reshape(1, -1) for array in columns]
    values = [_small(marks, column, weight, up_to) for marks, column in zip(*columns, strict=True)]
    if None in values:
        return None
    if average != "weighted":
        return np.array(values), None
    masses = np.ones(len(scores)) if weight is None else weight.astype(float)
    return np.array(values), columns[0] @ masses


def _ranked_together(
    up_to: float | None, positive: Array, scores: Column, weight: Column | None, average: str | None
) -> tuple[Array, Array | None]:
    """Return each curve's value, and its share of the mean unless all are equal."""
    sample = conventions.sample_of(positive, scores, weight)
    rows, shares = sample.rows(sample.scores[0]), None
    if average == "micro":
        rows = replace(rows, n_segments=1)
    elif average == "samples":
        cells = sample.scores[0].values.T.ravel(), sample.positive.T.ravel()
        rows, shares = Rows(*cells, n_segments=sample.n_rows), sample.weight
    ranking = rank(rows, Detail.POSITIVES if up_to is None else Detail.RUNS, squares=False)
    if average == "weighted":
        shares = ranking.totals[POS]
        if not shares.any():  # scikit-learn gives 0 without a warning
            return np.zeros(shares.size), None
    return _precisions(ranking) if up_to is None else _roc_areas(ranking, up_to), shares


def _where(undefined: Array) -> str:
    return f" on {undefined.sum():,} of {undefined.size:,} curves" if undefined.size > 1 else ""


def _roc_areas(ranking: Ranking, max_fpr: float) -> Array:
    if not ranking.defined.all():
        warn_undefined(_ONE_CLASS.format(_where(~ranking.defined)), 4)
    if max_fpr == 1:
        return areas.auc(ranking)
    return partial_auc(ranking, axis="fpr", low=0, high=max_fpr, standard=True)


def _precisions(ranking: Ranking) -> Array:
    if (absent := ranking.totals[POS] == 0).any():
        message = (
            "y_true has no positive rows{}, so average precision is undefined. It is given as 0."
        )
        warn_undefined(message.format(_where(absent)), 4)
    return np.where(ranking.defined, areas.average_precision(ranking), ~absent)
