"""Regroup or reweight a score's cells, so that other averages become plain ones."""

from dataclasses import replace

import numpy as np

from rocsolid.errors import InputError, option
from rocsolid.inference.curves import RowCurves
from rocsolid.measures.areas import ratio
from rocsolid.measures.metrics import Metric


def pooled(curves: RowCurves, metric: Metric, how: str) -> RowCurves:
    """Put all classes' cells on one curve for each group, or else all groups on one curve."""
    sample = curves.sample
    check_average(metric, how, sample.class_of_row is not None)
    if how == "multiclass" and metric.name == "log_loss":
        (score,) = sample.scores  # only the probability of each row's own class counts
        own = score.values[sample.class_of_row, np.arange(sample.n_rows)][None]
        scores, positive = (replace(score, values=own),), np.ones((1, sample.n_rows), bool)
        return RowCurves(replace(sample, scores=scores, positive=positive, class_of_row=None))
    if sample.classes is None:
        return RowCurves(replace(sample, groups=None))
    segment = None if sample.groups is None else sample.for_each_class(sample.groups.of_row)
    return RowCurves(sample, replace(curves.rows, segment=segment, n_segments=sample.n_groups))


def one_against_one(curves: RowCurves, metric: Metric, by_size: bool) -> RowCurves:
    """Weigh each class's negatives so that its AUC is its mean AUC against each other class.

    Averaging those gives Hand and Till's measure without ranking every pair of classes.
    """
    sample = curves.sample
    of_row = sample.class_of_row
    check_average(metric, "ovo", of_row is not None)
    assert of_row is not None
    group = np.zeros(sample.n_rows, np.intp) if sample.groups is None else sample.groups.of_row
    mass = np.ones(sample.n_rows)
    for factor in (sample.weight, sample.count):
        mass = mass if factor is None else mass * factor
    cell = of_row.astype(np.intp) * sample.n_groups + group
    sizes = np.bincount(cell, mass, curves.n_segments).reshape(sample.n_classes, -1)
    own = sizes[of_row, group]
    weight = ratio(sizes[:, group] + own if by_size else np.ones((sample.n_classes, 1)), own)
    weight = weight if sample.weight is None else weight * sample.weight
    reweighted = RowCurves(
        sample, replace(curves.rows, weight=np.ascontiguousarray(weight).ravel())
    )
    reweighted.one_against_one = True
    return reweighted


def check_average(metric: Metric, how: str, one_class_a_row: bool) -> None:
    """Refuse an average that does not suit the metric or the labels."""
    if how.startswith(("ovo", "multiclass")) and not one_class_a_row:
        raise InputError(
            f"The {how} average needs one label for each row and a score for each class "
            f"({option('classes')}). For groups or several labels, use macro, weighted or micro."
        )
    if how == "multiclass" and metric.loss is None:
        raise InputError(f"The multiclass average is for log_loss and brier, not {metric.name}.")
    if how.startswith("ovo") and metric.name not in ("auc", "gini"):
        raise InputError(f"The ovo averages are for auc and gini, not {metric.name}.")
