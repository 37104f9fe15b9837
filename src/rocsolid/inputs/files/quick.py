"""The fast path for clean files: guess column types from the first rows, then check the guess."""

import polars as pl

from rocsolid.inputs.files.numbers import EXACT_IN_FLOAT
from rocsolid.inputs.files.part import OVERFLOW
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


def is_plain(cells: pl.LazyFrame) -> bool:
    """Say whether parsing to the likely types gives what careful reading would."""
    types = {key: dtype for key, dtype in cells.collect_schema().items() if key != OVERFLOW}
    doubts = [pl.col(OVERFLOW).any(), *(_doubt(pl.col(key), dtype) for key, dtype in types.items())]
    whole = [pl.col(key).null_count() == 0 for key, dtype in types.items() if dtype != pl.String]
    checks = cells.select(doubt=pl.any_horizontal(doubts), whole=pl.any_horizontal(False, *whole))
    in_doubt, has_whole_column = checks.collect(engine="streaming").row(0)
    if in_doubt or has_whole_column:
        return not in_doubt
    # A row with nothing in these columns may be a blank line, which is no missing value.
    empty = (
        pl.col(key).fill_null("").str.strip_chars() == ""
        if dtype == pl.String
        else pl.col(key).is_null()
        for key, dtype in types.items()
    )
    return not cells.select(pl.all_horizontal(empty).any()).collect(engine="streaming").item()


def _doubt(column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype == pl.Int8:  # Other values may be ids, among which 07 is not 7.
        return (column.min() < -1) | (column.max() > 1)
    if dtype == pl.Float64:  # Large integers may have been rounded into ties.
        return column.abs().is_between(float(EXACT_IN_FLOAT), 2.0**127).sum() > 1
    return column.null_count() < 0  # Never so, but counting makes Polars parse the column.
