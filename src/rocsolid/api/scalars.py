"""The calls that return one float, and load no table library."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid.errors import InputError
from rocsolid.inputs import tensors
from rocsolid.inputs.arguments import Columns, Request, from_arrays
from rocsolid.inputs.checks import checked
from rocsolid.inputs.quick import small_arrays
from rocsolid.measures import areas
from rocsolid.ranking.blocks import Detail
from rocsolid.ranking.keys import NanScoreError
from rocsolid.ranking.routes import rank


def auc(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    lower: bool = False,
    sample_weight: Any = None,
    count: Any = None,
    nan_policy: str = "raise",
) -> float:
    """Return the exact area under the ROC curve, giving tied pairs half credit.

    Parameters
    ----------
    y_true : array_like of shape (n,)
        Labels of two classes.
    y_score : array_like of shape (n,), (n, 1) or (n, 2)
        Scores, ranked as given. Two columns are read as a `predict_proba` result.
    pos_label : optional
        The positive label. It may be left out for 0/1, -1/+1, true/false, yes/no and
        positive/negative.
    lower : bool
        Whether a lower score means positive.
    sample_weight, count : array_like of shape (n,), optional
        Sampling weights, and how many times each row occurs.
    nan_policy : {"raise", "omit"}
        Whether to refuse rows with a missing value or to leave them out.

    Raises
    ------
    InputError
        If the input has no right answer. The message names the cause and the fix.

    Examples
    --------
    >>> auc([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.8])  # four pairs: three wins, one tie
    0.875
    """
    return _area(False, y_true, y_score, pos_label, lower, sample_weight, count, nan_policy)


def average_precision(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    lower: bool = False,
    sample_weight: Any = None,
    count: Any = None,
    nan_policy: str = "raise",
) -> float:
    """Return the mean, over positive rows, of the precision at their own score.

    This is the area under the precision-recall steps. The arguments are those of `auc`.

    Examples
    --------
    >>> average_precision([1, 0, 0, 1], [0.9, 0.8, 0.7, 0.6])  # (1/1 + 2/4) / 2
    0.75
    """
    return _area(True, y_true, y_score, pos_label, lower, sample_weight, count, nan_policy)


def _on_device(precision: bool, request: Request) -> float | None:
    from rocsolid.inputs.device import split_on_device
    from rocsolid.measures.device_areas import device_area

    split = split_on_device(request)
    return split and device_area(*split, request.lower is True, precision)


def _area(
    precision: bool,
    y_true: Any,
    y_score: Any,
    pos_label: Any,
    lower: bool,
    sample_weight: Any,
    count: Any,
    nan_policy: str,
) -> float:
    if type(y_score) is not np.ndarray and tensors.on_device(y_score):
        options = pos_label, lower, sample_weight, count
        value = _on_device(precision, Request(y_true, y_score, *options, nan_policy=nan_policy))
        if value is not None:
            return value
    plain = pos_label is None and count is None and nan_policy in ("raise", "omit")
    if plain and (lower is False or lower is True):
        small = small_arrays(y_true, y_score, sample_weight)
        if small and (value := areas.small_area(*small, lower, precision)) is not None:
            return value
    request = Request(
        y_true, y_score, pos_label, lower, sample_weight, count, nan_policy=nan_policy
    )
    columns = from_arrays(request)
    (name, scores), *others = columns.scores.items()
    is_table = others or scores.values.shape[1:] > (2,) or columns.labels.values.ndim == 2
    if is_table or isinstance(y_score, Mapping):
        raise InputError(
            "This call takes one column of labels and one score, and returns one number. For "
            "several scores, classes or labels, use roc() and its summary() or average()."
        )
    unweighted = sample_weight is None and count is None
    if unweighted and scores.missing is None and scores.values.itemsize <= 8:
        trusted = replace(columns, scores={name: replace(scores, nan_found_later=True)})
        with suppress(NanScoreError):
            return _checked_area(precision, trusted, request)
    return _checked_area(precision, columns, request)


def _checked_area(precision: bool, columns: Columns, request: Request) -> float:
    sample = checked(columns, request, own=False)
    sample = sample.complete(sample.scores)
    detail = Detail.POSITIVES if precision else Detail.RUNS
    ranking = rank(sample.rows(sample.scores[0]), detail, squares=False)
    return float((areas.average_precision if precision else areas.auc)(ranking)[0])
