"""Number the groups and the clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid.inputs.columns import Column
from rocsolid.ranking.keys import Array


@dataclass(frozen=True, slots=True)
class Groups:
    """Each row's group, and for each `by` column its value in each group."""

    of_row: Array
    size: int
    keys: dict[str, Array | list[Any]]


def dense_codes(values: Array) -> tuple[Array, Array]:
    """Return each value's int32 position among the distinct values, and those in order."""
    if values.dtype.kind in "iu" and values.size:
        low, high = int(values.min()), int(values.max())
        if high - low < 4 * values.size + 1000 and high < 2**63:
            offsets = values.astype(np.intp, copy=False)
            offsets = offsets - low if low else offsets
            seen = np.zeros(high - low + 1, bool)
            seen[offsets] = True
            distinct = (np.flatnonzero(seen) + low).astype(values.dtype)
            if distinct.size == seen.size:
                return offsets.astype(np.int32), distinct
            return (np.cumsum(seen, dtype=np.int32) - 1).take(offsets), distinct
    import polars as pl  # its hash table is several times quicker than sorting the rows

    plain = values.view(np.int64) if values.dtype.kind in "Mm" else values
    series = pl.Series(plain.astype(float) + 0.0 if plain.dtype.kind == "f" else plain)
    levels = series.unique().sort()
    codes = series.replace_strict(
        levels, np.arange(len(levels), dtype=np.int32), return_dtype=pl.Int32
    )
    return codes.to_numpy(), levels.to_numpy().astype(values.dtype)


def number_values(column: Column, keep: Array | None) -> tuple[Array, Array | list[Any]]:
    """Number the distinct values of the kept rows, in their natural order."""
    codes, distinct = dense_codes(column.values if keep is None else column.values[keep])
    if column.levels is None:
        return codes, distinct
    names = [column.levels[code] for code in distinct.tolist()]
    if column.ordered:
        return codes, names
    try:
        order = sorted(range(len(names)), key=names.__getitem__)
    except TypeError:  # values of mixed types
        order = sorted(range(len(names)), key=lambda i: str(names[i]))
    return np.argsort(order).astype(np.int32)[codes], [names[i] for i in order]


def crossed(columns: Sequence[tuple[str, Column]], keep: Array | None) -> Groups:
    """Make one group of each combination of values that occurs."""
    of_row: Array | None = None
    positions: list[Array] = []
    levels = []
    for _, column in columns:
        codes, names = number_values(column, keep)
        levels.append(names)
        if of_row is None:
            of_row, positions = codes, [np.arange(len(names))]
        else:
            of_row, pairs = dense_codes(of_row.astype(np.int64) * len(names) + codes)
            earlier, own = np.divmod(pairs, len(names))
            positions = [*(position[earlier] for position in positions), own]
    assert of_row is not None
    keys = {
        name: names[at] if isinstance(names, np.ndarray) else [names[i] for i in at.tolist()]
        for (name, _), names, at in zip(columns, levels, positions, strict=True)
    }
    return Groups(of_row, positions[0].size, keys)
