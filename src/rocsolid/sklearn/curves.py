"""The functions that return a curve as a tuple of arrays, and the area under such points."""

from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np

from rocsolid.errors import InputError, counted, listed
from rocsolid.inputs import numbers
from rocsolid.inputs.columns import as_column
from rocsolid.measures.points import Points, points_of, points_of_blocks, thinned
from rocsolid.measures.trapezoids import trapezoid_area
from rocsolid.ranking.keys import Array
from rocsolid.ranking.routes import rank
from rocsolid.ranking.small import small_blocks
from rocsolid.sklearn import conventions
from rocsolid.sklearn.conventions import check_flag, warn_undefined

_FLOAT = np.dtype(float)


def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
) -> tuple[Array, Array, Array]:
    """Return `fpr`, `tpr` and `thresholds`, which fall from infinity.

    Parameters
    ----------
    y_true, y_score : array_like of shape (n,)
        Labels, and finite scores that are higher for the positive class.
    pos_label : optional
        The positive label, against all others. It may be left out for 0/1 and -1/+1.
    sample_weight : array_like of shape (n,), optional
        Weights of zero or more.
    drop_intermediate : bool
        Whether to leave out the points that lie between two equal steps.

    Examples
    --------
    >>> roc_curve([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.8])
    (array([0. , 0. , 0.5, 1. ]), array([0. , 0.5, 1. , 1. ]), array([inf, 0.8, 0.4, 0.1]))
    """
    check_flag(drop_intermediate, "drop_intermediate")
    points = _points(y_true, y_score, pos_label, sample_weight, widen=True)
    fp, tp, thresholds = thinned(points, 1, by_steps=True) if drop_intermediate else points
    thresholds[0] = np.inf
    return _rate(fp, fp[-1], "negative"), _rate(tp, tp[-1], "positive"), thresholds


def precision_recall_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Return `precision`, `recall` and rising `thresholds`. The last point, (1, 0), has none.

    `drop_intermediate` leaves out the points inside a run of negatives. The other arguments are
    those of `roc_curve`.

    Examples
    --------
    >>> precision_recall_curve([0, 1], [0.1, 0.8])
    (array([0.5, 1. , 1. ]), array([1., 1., 0.]), array([0.1, 0.8]))
    """
    check_flag(drop_intermediate, "drop_intermediate")
    points = _points(y_true, y_score, pos_label, sample_weight, backwards=True)
    fp, tp, thresholds = thinned(points, 1, by_steps=False) if drop_intermediate else points
    precision, recall = fp[::-1], tp[::-1]
    precision += recall
    precision[-1] = 1
    np.divide(recall, precision, out=precision)
    precision[-1] = 1
    if recall[0] > 0:
        recall /= recall[0]
    else:
        warn_undefined("y_true has no positive rows, so recall is undefined. It is given as 1.")
        recall[:-1] = 1
    return precision, recall, thresholds[:0:-1]


def det_curve(
    y_true: Any,
    y_score: Any,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Return `fpr`, `fnr` and rising `thresholds`, from where `fnr` is 0 to where `fpr` is.

    The arguments are those of `precision_recall_curve`.

    Examples
    --------
    >>> det_curve([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.8])
    (array([0.5, 0. ]), array([0. , 0.5]), array([0.4, 0.8]))
    """
    check_flag(drop_intermediate, "drop_intermediate")
    points = _points(
        y_true, y_score, pos_label, sample_weight, widen=True, backwards=True, two=True
    )
    fp, tp, thresholds = thinned(points, 0, by_steps=False) if drop_intermediate else points
    thresholds[0], negatives, positives = np.inf, fp[-1], tp[-1]
    span = slice(bisect_right(fp, 0) - 1, bisect_left(tp, positives) + 1)
    fp, tp, thresholds = fp[span][::-1], tp[span][::-1], thresholds[span][::-1]
    missed = np.subtract(positives, tp, out=tp)
    return _rate(fp, negatives, "negative"), _rate(missed, positives, "positive"), thresholds


def confusion_matrix_at_thresholds(
    y_true: Any, y_score: Any, *, pos_label: Any = None, sample_weight: Any = None
) -> tuple[Array, Array, Array, Array, Array]:
    """Return `tns`, `fps`, `fns`, `tps` and `thresholds`, at each distinct score from the highest.

    The arguments are those of `roc_curve`.

    Examples
    --------
    >>> confusion_matrix_at_thresholds([0, 1], [0.1, 0.8])[:2]
    (array([1., 0.]), array([0., 1.]))
    """
    fp, tp, thresholds = _points(y_true, y_score, pos_label, sample_weight, totals=True)
    fp, tp = fp[1:], tp[1:]
    return fp[-1] - fp, fp, tp[-1] - tp, tp, thresholds[1:]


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


def _coordinates(data: Any, name: str) -> Array:
    column = numbers.numeric(as_column(data, name))
    if column.values.ndim == 2:
        raise InputError(f"{name} has shape {column.values.shape}. Pass one value for each point.")
    values = column.values.astype(float, copy=False)
    return values if column.missing is None else np.where(column.missing, np.nan, values)


def _rate(counts: Array, total: float, side: str) -> Array:
    if total > 0:
        counts /= total
    else:
        warn_undefined(f"y_true has no {side} rows, so the rate among them is NaN.", 2)
        counts[:] = np.nan
    return counts


def _points(
    y_true: Any,
    y_score: Any,
    pos_label: Any,
    sample_weight: Any,
    *,
    widen: bool = False,
    backwards: bool = False,
    two: bool = False,
    totals: bool = False,
) -> Points:
    """Rank the rows.

    `widen` gives float64 thresholds, `two` demands two labels, and `totals` the user's own units.
    """

    def if_small(labels: Any) -> Points | None:
        rows = conventions.small_rows(labels, y_score, sample_weight)
        if not (found := rows and small_blocks(*rows)):
            return None
        return points_of_blocks(*found, np.float64 if widen else found[0].dtype, backwards)

    plain = pos_label is None or (type(pos_label) is int and pos_label == 1)
    if plain and (points := if_small(y_true)):
        return points
    truth = conventions.read_truth(y_true)
    if truth.codes.ndim == 2:
        raise InputError(f"y_true has shape {truth.codes.shape}. Pass one column for each curve.")
    if pos_label is None:
        truth.check_conventional()
        pos_label = 1
    conventions.check_label(pos_label)
    if two and len(truth.classes) != 2:
        raise InputError(
            f"y_true has the labels {listed(truth.classes)}. A DET curve needs exactly two classes."
        )
    if points := if_small(positive := truth.equals(pos_label)):
        return points
    scores = conventions.read_numbers(y_score, "y_score")
    weight = conventions.read_weight(sample_weight)
    sample = conventions.sample_of(positive, scores, weight)
    (score,) = sample.scores
    own = scores.values.dtype if scores.values.dtype == bool else score.values.dtype
    dtype = np.float64 if widen and score.nearest is None else own
    points = points_of(rank(sample.rows(score), squares=False), dtype, backwards)
    if score.nearest is not None:
        points = points._replace(threshold=score.nearest[points.threshold])
    if totals and sample.unit != 1:
        points = points._replace(fp=points.fp * sample.unit, tp=points.tp * sample.unit)
    return points
