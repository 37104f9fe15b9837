"""Pick the few rows of a batch that the input checks need to see.

There is one *witness* for each label and kind of fault, and it stands for all the rows like it.
Checking every batch's witnesses together gives the verdict, and the words, of checking all rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocsolid.errors import InputError
from rocsolid.inputs.arguments import Columns
from rocsolid.inputs.columns import Column, library_of
from rocsolid.inputs.groups import dense_codes
from rocsolid.inputs.missing import either, missing_rows
from rocsolid.inputs.numbers import numeric
from rocsolid.inputs.sample import Sample
from rocsolid.ranking.keys import Array

_MOST_LABELS = 1000

TOO_WIDE = (
    "{} spans too many orders of magnitude: beside its largest values, its smallest round to 0. "
    "Set those to 0."
)


@dataclass(frozen=True, slots=True)
class Witnesses:
    """Some of a batch's `rows`, and how many each stands for.

    `positive` and `group` say what the batch's own check made of those that it kept.
    """

    rows: Array
    repeats: Array
    positive: Array | None = None
    group: Array | None = None


def of_refused(columns: Columns, *, omit: bool) -> Witnesses | None:
    """Pick the witnesses of a batch that failed, or None if its own error says it all."""
    try:
        faults, _ = _faults(columns, omit)
    except InputError:  # not numbers
        return None
    labels = _label_codes(columns.labels)
    if any(codes.max() >= _MOST_LABELS for codes in labels):  # scores or ids, so read no further
        return None
    return Witnesses(*_of_each_kind(labels, faults))


def of_passed(columns: Columns, sample: Sample, *, omit: bool) -> Witnesses:
    """Pick the witnesses of a batch that passed, with one for each group and its top weight."""
    complete = all(score.missing is None for score in sample.scores)
    kept = None
    if complete and sample.classes is None and not (sample.omitted or sample.weightless):
        positive = sample.positive[0]
        n_pos = np.count_nonzero(positive)
        rows = np.array([positive.argmin(), positive.argmax()])
        repeats = np.array([positive.size - n_pos, n_pos])
    else:
        faults, dropped = _faults(columns, omit)
        rows, repeats = _of_each_kind(_label_codes(columns.labels), faults)
        kept = (
            np.arange(len(columns.labels.values)) if dropped is None else np.flatnonzero(~dropped)
        )
        if kept.size != sample.n_rows and columns.weight is not None:
            raise InputError(TOO_WIDE.format(columns.weight.name))
    extra = [np.empty(0, np.intp)]
    if sample.groups is not None:
        extra.append(_first_rows(sample.groups.of_row, sample.groups.size))
    if sample.weight is not None and sample.n_rows:
        extra.append(sample.weight.argmax(axis=0, keepdims=True))
    added = np.concatenate(extra)
    rows, repeats = _in_order(rows, repeats, added if kept is None else kept[added])
    at = rows if kept is None else np.searchsorted(kept, rows[np.isin(rows, kept, kind="table")])
    group = None if sample.groups is None else sample.groups.of_row[at]
    return Witnesses(rows, repeats, sample.positive[:, at], group)


def _faults(columns: Columns, omit: bool) -> tuple[list[Array], Array | None]:
    """Mark the rows with each kind of fault that occurs, and the rows that would be left out."""
    masses = [numeric(column) for column in (columns.weight, columns.count) if column]
    scores = [numeric(column) for column in columns.scores.values()]
    shared = [columns.labels, *masses, *(column for _, column in columns.by)]
    values = [column.values.astype(float, copy=False) for column in masses]
    dropping = [*(missing_rows(column, omit=True) for column in shared), *(v == 0 for v in values)]
    others = [mask for v in values for mask in (v < 0, np.isinf(v))]
    if columns.count:
        others.append(values[-1] != np.floor(values[-1]))
    lacking = [missing_rows(column, omit=True) for column in scores]
    # Omitting rows for one of several scores refuses nothing, and would multiply the kinds.
    masks = [*dropping, *others, *(lacking if len(scores) == 1 or not omit else ())]
    return [mask for mask in masks if mask is not None and mask.any()], either(*dropping)


def _label_codes(labels: Column) -> list[Array]:
    """Number the distinct values of each column of labels."""
    values = labels.values
    values = np.nan_to_num(values) if values.dtype.kind == "f" else values
    values = values.astype(np.uint8) if values.dtype == bool else values
    return [dense_codes(column)[0] for column in values.reshape(len(values), -1).T]


def _of_each_kind(labels: Sequence[Array], faults: Sequence[Array]) -> tuple[Array, Array]:
    """Return the first row of each kind and its size. Several labels are not crossed."""
    found = []
    for kind in labels:
        for fault in faults:
            kind = dense_codes(2 * kind + fault)[0]
        sizes = np.bincount(kind)
        found.append((_first_rows(kind, sizes.size), sizes))
    return _in_order(*found[0], np.concatenate([rows for rows, _ in found]))


def _first_rows(codes: Array, n_codes: int) -> Array:
    first = np.full(n_codes, codes.size)
    np.minimum.at(first, codes, np.arange(codes.size))
    return first


def _in_order(rows: Array, repeats: Array, added: Array) -> tuple[Array, Array]:
    """Join witnesses with `added` ones that stand for no more rows."""
    joined, at = np.unique(np.concatenate([rows, added]), return_inverse=True)
    return joined, np.bincount(at[: rows.size], repeats, joined.size).astype(np.int64)


def each_column(columns: Columns, **changes: Any) -> Columns:
    """Return the columns, each with these fields changed."""

    def changed(column: Column | None) -> Any:
        return column and replace(column, **changes)

    return replace(
        columns,
        labels=changed(columns.labels),
        scores={name: changed(column) for name, column in columns.scores.items()},
        weight=changed(columns.weight),
        count=changed(columns.count),
        by=[(name, changed(column)) for name, column in columns.by],
    )


def taken(frame: Any, rows: Array) -> Any:
    """Copy some rows of a Polars, pandas or Arrow frame."""
    if library_of(frame) != "polars":
        return frame.take(rows)
    # Polars' text would otherwise keep the whole batch's buffers alive.
    import polars as pl

    return pl.DataFrame.deserialize(frame[rows].serialize())


def stacked(frames: Sequence[Any]) -> Any:
    """Lay frames end to end, by their own library's rules for mixed types."""
    if (library := library_of(frames[0])) == "polars":
        import polars as pl

        return pl.concat(frames)
    if library == "pandas":
        import pandas as pd

        return pd.concat(frames, ignore_index=True)
    import pyarrow as pa

    return pa.concat_tables(frames)
