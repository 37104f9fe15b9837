"""Assemble result tables, with their key columns first."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from rocsolid.errors import InputError
from rocsolid.inference.curves import Curves, Study
from rocsolid.inference.results import Estimate, Remarks
from rocsolid.measures.curve import threshold_dtype
from rocsolid.ranking.blocks import NEG, POS
from rocsolid.ranking.keys import Array, Coding


def _series(name: str, values: Any) -> pl.Series:
    """Make a key column. Values that Polars has no one type for are shown as text."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "Mm":
        values = (
            values.astype(f"{values.dtype.kind}8[us]")
            if np.datetime_data(values.dtype)[0] not in ("D", "ms", "us", "ns")
            else values
        )
    try:
        series = pl.Series(name, values)
    except (TypeError, ValueError, OverflowError):
        series = None
    if series is None or series.dtype == pl.Object or series.dtype.is_nested():
        return pl.Series(name, [str(value) for value in values])
    return series


def segment_keys(study: Study) -> list[pl.Series]:
    """Return the `class` and `by` columns, with one row for each of a score's curves."""
    keys = [_series(name, values) for name, values in study.groups.items()]
    if study.classes is None:
        return keys
    of_class, of_group = np.divmod(np.arange(study.curves[0].n_segments), study.n_groups)
    return [
        _series("class", study.classes).gather(of_class),
        *(key.gather(of_group) for key in keys),
    ]


def keyed(
    score: str | None, keys: Sequence[pl.Series], segment: Array | None, columns: Mapping[str, Any]
) -> pl.DataFrame:
    """Make a table whose rows belong to these segments. NaN becomes null."""
    body = [
        values.alias(name)
        if isinstance(values, pl.Series)
        else pl.Series(name, values, nan_to_null=True)
        for name, values in columns.items()
    ]
    taken = {"score", *columns}
    front = [] if score is None else [pl.Series("score", [score]).new_from_index(0, len(body[0]))]
    for key in keys:
        name = key.name
        while name in taken:  # a `by` column named like one of the table's own
            name = f"by_{name}"
        taken.add(name)
        front.append((key if segment is None else key.gather(segment)).alias(name))
    return pl.DataFrame([*front, *body])


def stacked(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Put the scores' tables one under another."""
    if len(tables) == 1:
        return tables[0]
    for columns in zip(*tables, strict=True):
        unlike = len({column.dtype for column in columns}) > 1
        if unlike and any(c.dtype.is_integer() and (c.abs() > 2**53).any() for c in columns):
            raise InputError(
                "These scores have different types, and no one column holds all their thresholds "
                "exactly. Analyse them one at a time."
            )
    return pl.concat(tables, how="vertical_relaxed")


def text_column(
    remarks: Sequence[Remarks], size: int, separator: str, default: str | None = None
) -> pl.Series:
    """Join several estimates' remarks into one column: all of a segment's rows, then the next's."""
    codes = np.empty((size, len(remarks)), np.uint32)
    texts: list[str | None] = []
    for i, own in enumerate(remarks):
        own_codes, own_texts = own.joined(size, separator)
        codes[:, i] = own_codes + len(texts)
        texts += [default, *own_texts[1:]]
    return pl.Series(texts, dtype=pl.String).gather(codes.ravel())


def estimates_table(
    score: str,
    keys: Sequence[pl.Series],
    names: Sequence[str],
    estimates: Sequence[Estimate],
    counts: Sequence[Array],
) -> pl.DataFrame:
    """Tabulate one score's estimates: each segment's metrics, then the next segment's."""
    size = estimates[0].value.size

    def woven(columns: Sequence[Array]) -> Array:
        return np.stack(columns, axis=1).ravel()

    segment, metric = np.divmod(np.arange(size * len(names), dtype=np.uint32), len(names))
    columns = {
        "metric": pl.Series(names, dtype=pl.String).gather(metric),
        **{
            name: woven([getattr(e, name) for e in estimates])
            for name in ("value", "se", "low", "high")
        },
        "method": text_column([e.method for e in estimates], size, "+", "none"),
        "n_pos": woven([count[POS] for count in counts]).astype(np.int64),
        "n_neg": woven([count[NEG] for count in counts]).astype(np.int64),
        "note": text_column([e.note for e in estimates], size, " "),
    }
    return keyed(score, keys, segment, columns)


def thresholds_of(curves: Curves, coding: Coding, keys: Array) -> Array:
    """Return the scores that these keys stand for, widened exactly to 64 bits."""
    scores = coding.scores(np.ascontiguousarray(keys))
    return in_users_units(curves, scores.astype(threshold_dtype(scores.dtype)))


def in_users_units(curves: Curves, scores: Array) -> Array:
    return scores if curves.nearest is None else curves.nearest.take(scores, mode="clip")


def with_nulls(values: Array, at: Array) -> pl.Series:
    """Return a column that is null at these rows."""
    series = pl.Series(values)
    if at.size == 1 and at[0] == 0:  # spares a copy of a long column
        return series.clear(1).append(series.slice(1))
    return series.scatter(at, None) if at.size else series
