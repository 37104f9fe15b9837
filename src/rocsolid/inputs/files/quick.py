"""The fast path for clean files: guess column types from the first rows, then check the guess."""

import polars as pl

from rocsolid.inputs.files.numbers import EXACT_IN_FLOAT
from rocsolid.inputs.files.spelling import EITHER, MISSING_AS_WRITTEN


def likely_type(sample: pl.Series, *, is_number: bool) -> pl.DataType:
    """Return the type to parse a column to. Text is the safe answer: it is converted later."""
    if sample.dtype != pl.String:
        return sample.dtype
    cells = sample.filter(~sample.is_in(["", *MISSING_AS_WRITTEN]))
    if cells.is_empty():
        return pl.String()
    if not is_number:
        if cells.is_in(["0", "1", "-1"]).all():
            return pl.Int8()
        is_boolean = cells.str.to_lowercase().is_in(["true", "false"]).all()
        return pl.Boolean() if is_boolean else pl.String()
    whole = cells.cast(pl.Int64, strict=False).is_not_null()
    if whole.all():
        return pl.Int64()
    if cells.cast(pl.Float64, strict=False).has_nulls():
        return pl.String()
    return pl.String() if (whole | cells.str.contains(EITHER)).all() else pl.Float64()


def is_plain(frame: pl.DataFrame) -> bool:
    """Say whether parsing to the likely types gave what careful reading would."""
    for column in frame:
        if column.dtype == pl.Int8 and not -1 <= (column.min() or 0) <= (column.max() or 0) <= 1:  # type: ignore[operator]
            return False  # These may be ids, among which 07 is not 7.
        if column.dtype == pl.Float64 and _may_be_rounded(column):
            return False
    if any(column.dtype != pl.String and not column.has_nulls() for column in frame):
        return True
    # A row with nothing in these columns may be a blank line, which is no missing value.
    empty = (
        pl.col(column.name).fill_null("").str.strip_chars() == ""
        if column.dtype == pl.String
        else pl.col(column.name).is_null()
        for column in frame
    )
    return not frame.select(pl.all_horizontal(empty).any()).item()


def _may_be_rounded(column: pl.Series) -> bool:
    size = pl.col(column.name).abs()
    beyond = size.is_between(float(EXACT_IN_FLOAT), 2.0**127).sum()
    return bool(column.to_frame().lazy().select(beyond).collect(engine="streaming").item() > 1)
