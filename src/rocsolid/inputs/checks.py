"""Check columns against each other, and assemble the sample."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid.errors import InputError, counted, option, shown
from rocsolid.inputs import matrices, numbers
from rocsolid.inputs.arguments import Columns, Request
from rocsolid.inputs.columns import Column
from rocsolid.inputs.groups import crossed, dense_codes
from rocsolid.inputs.labels import binary_labels
from rocsolid.inputs.missing import either, missing_rows, omits
from rocsolid.inputs.names import resolve_name
from rocsolid.inputs.sample import Sample, Score
from rocsolid.ranking.keys import Array
from rocsolid.ranking.threads import chunks, parallel_map


def checked(columns: Columns, request: Request, *, own: bool = True, both: bool = True) -> Sample:
    """Run every check. `own` copies what the caller could still change.

    With `both` false, as for one batch of many, a sample with one class or no rows is accepted.
    """
    omit = omits(request.nan_policy)
    _check_shapes(columns, both)
    weight, count = (c and numbers.numeric(c) for c in (columns.weight, columns.count))
    shared = [columns.labels, weight, count, columns.cluster, *(c for _, c in columns.by)]
    incomplete = either(*(missing_rows(column, omit=omit) for column in shared if column))
    sample = _read_classes(columns, request, incomplete, both)
    lower = lower_names(request.lower, list(columns.scores))
    scores = [
        Score(name, name in lower, *_read_score(column, sample, columns.classes, omit, own))
        for name, column in columns.scores.items()
    ]
    sample, weightless = _with_weights(sample, weight, count, incomplete, own)
    sample = replace(sample, scores=tuple(scores))
    dropped = either(incomplete, weightless)
    keep = None if dropped is None else ~dropped
    if keep is not None and dropped is not None:
        omitted = 0 if incomplete is None else int(incomplete.sum())
        sample = replace(
            sample.take(keep), omitted=omitted, weightless=int(dropped.sum()) - omitted
        )
    if both:
        _check_both_classes_remain(sample, weight or count)
    if columns.cluster is not None:
        ids = columns.cluster.values
        sample = replace(sample, cluster=dense_codes(ids if keep is None else ids[keep])[0])
    if columns.by and sample.n_rows:
        sample = replace(sample, groups=crossed(columns.by, keep))
    return sample


def _check_shapes(columns: Columns, both: bool) -> None:
    labels = columns.labels
    n = len(labels.values)
    plain = [columns.weight, columns.count, columns.cluster, *(c for _, c in columns.by)]
    for noun, group in (("score", columns.scores.values()), ("value", plain)):
        for column in filter(None, group):
            if len(column.values) != n:
                raise InputError(
                    f"{labels.name} has {counted(n, 'label')} but {column.name} has "
                    f"{counted(len(column.values), noun)}. Pass one of each for every row."
                )
            if noun == "value" and column.values.ndim == 2:
                raise InputError(
                    f"{column.name} has shape {column.values.shape}. Pass one value for each row."
                )
    first, *others = columns.scores.values()
    for column in [*others, labels] if labels.values.ndim == 2 else others:
        if column.values.shape != first.values.shape:
            raise InputError(
                f"{column.name} has shape {column.values.shape} but {first.name} has shape "
                f"{first.values.shape}. Give both the same columns, and pass the labels first."
            )
    if n == 0 and both:
        raise InputError(f"{labels.name} has no rows. Pass a label and a score for each row.")
    if first.values.size > numbers.MOST_ROWS:
        raise InputError(
            f"{first.name} has {first.values.size:,} values, past the limit of "
            f"{numbers.MOST_ROWS:,} in memory. Pass a file, or a Dask or Spark frame, as data."
        )


def _read_classes(columns: Columns, request: Request, ignore: Array | None, both: bool) -> Sample:
    labels, scores = columns.labels, next(iter(columns.scores.values()))
    names = None if columns.classes is None else matrices.check_classes(columns.classes, scores)
    width = scores.values.shape[1] if scores.values.ndim == 2 else 1
    if labels.values.ndim == 2:
        classes = matrices.multilabel(labels, names, request.pos_label, ignore)
    elif width in (1, 2):
        if scores.values.dtype == object or scores.levels is not None:
            numbers.numeric(scores)  # text scores explain swapped arguments best
        binary = binary_labels(labels, request.pos_label, ignore=ignore, both=both)
        return Sample((), binary.positive[None], binary.pos_label, binary.neg_label)
    elif request.pos_label is not None:
        raise InputError(
            f"{option('pos_label')} is for two classes, but {scores.name} has {width} columns. "
            "Leave it out to get a row for each class."
        )
    else:
        classes = matrices.multiclass(labels, width, names, ignore)
    return Sample((), classes.positive, classes=classes.names, class_of_row=classes.of_row)


def _read_score(
    column: Column, sample: Sample, classes: Sequence[Any] | None, omit: bool, own: bool
) -> tuple[Array, Array | None, Array | None]:
    column = numbers.numeric(column)
    if column.values.ndim == 2 and sample.classes is None:
        at = matrices.positive_column(column, sample.neg_label, sample.pos_label, classes)
        absent = None if column.missing is None else column.missing[:, at]
        column = replace(column, values=column.values[:, at], missing=absent)
    missing = missing_rows(column, omit=omit)
    if missing is not None and column.values.itemsize > 8:
        column = replace(column, values=np.nan_to_num(column.values, posinf=np.inf, neginf=-np.inf))
    column, nearest = numbers.rankable(column)
    values = column.values.T if column.values.ndim == 2 else column.values[None]
    if (own and column.shared) or (len(values) > 1 and not values.flags.c_contiguous):
        values = _copied(values)
    return values, None if missing is None else missing.copy(), nearest


def _copied(values: Array) -> Array:
    """Copy a (classes, rows) array into row-major order, in tiles that fit the cache."""
    copy = np.empty(values.shape, values.dtype)
    step = 1 << 19 if len(values) == 1 else 256
    tall = max(1, (1 << 19) // step)
    tiles = [
        (k, n)
        for n in chunks(slice(0, values.shape[1]), step)
        for k in chunks(slice(0, len(values)), tall)
    ]
    parallel_map(lambda tile: np.copyto(copy[tile], values[tile]), tiles)
    return copy


def _with_weights(
    sample: Sample, weight: Column | None, count: Column | None, ignore: Array | None, own: bool
) -> tuple[Sample, Array | None]:
    """Add the weights and counts, and return the rows where either is zero."""
    weightless = None
    for field, column in (("weight", weight), ("count", count)):
        if column is None:
            continue
        values, low, high = numbers.weights(column, ignore, whole=field == "count")
        unit = sample.unit
        if field == "weight" and high and not 2.0**-64 < high < 2.0**64:
            # A power of two rescales exactly, and keeps products of four totals finite.
            exponent = math.frexp(high)[1] - 1
            values, unit, low = np.ldexp(values, -exponent), 2.0**exponent, 0
        elif own and np.may_share_memory(values, column.values):
            values = _copied(values[None])[0]
        if low == 0 and (zero := values == 0).any():
            weightless = either(weightless, zero)
        sample = replace(sample, unit=unit, **{field: values})  # type: ignore[arg-type]
    return sample, weightless


def _check_both_classes_remain(sample: Sample, weights: Column | None) -> None:
    """Refuse a sample that has no curve left once rows are left out."""
    missing = sample.scores[0].missing if len(sample.scores) == 1 else None
    if not (sample.omitted or sample.weightless or missing is not None):
        return
    positive = sample.positive if missing is None else sample.positive[:, ~missing]
    if positive.size and (sample.classes is not None or (positive.any() and not positive.all())):
        return
    lost = "negative" if positive.any() else "positive"
    if sample.weightless and weights is not None:
        raise InputError(
            f"The {lost} class has total weight 0 in {weights.name}. A ROC curve needs both "
            "classes: give at least one row of each a weight above zero."
        )
    left = f"only one class is left, with no {lost} rows" if positive.size else "no rows are left"
    raise InputError(
        f"Once the rows with missing values are left out, {left}. A ROC curve needs both classes: "
        "fill in the missing values."
    )


def lower_names(lower: Any, names: Sequence[str]) -> set[str]:
    """Return the scores on which a lower value means positive."""
    if isinstance(lower, bool | np.bool_):
        return set(names) if lower else set()
    wanted = [lower] if isinstance(lower, str) else lower
    if not isinstance(wanted, list | tuple | set) or not all(isinstance(w, str) for w in wanted):
        raise InputError(f"lower is {shown(lower)}. Pass True, False or the names of scores.")
    return {resolve_name(name, names, "score") for name in wanted}
