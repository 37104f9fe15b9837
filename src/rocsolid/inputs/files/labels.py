"""Turn a column of classes, groups or ids into compact values, keeping different ones apart."""

import polars as pl

from rocsolid.errors import InputError, shown
from rocsolid.inputs.files.numbers import EXACT_IN_FLOAT, Refuse, is_text
from rocsolid.inputs.files.spelling import MISSING

_TWO_WAY_WORDS = ["true", "false", "yes", "no", "positive", "negative"]
# Among words, these are more often a class ("none", "mild", "severe") than a gap.
_MISSING_AMONG_WORDS = [word for word in MISSING if word not in ("none", ".")]


def as_labels(cells: pl.LazyFrame, key: str, name: str, refuse: Refuse) -> pl.Expr:
    """Return the expression that reads a column, having looked at its distinct cells."""
    dtype = cells.collect_schema()[key]
    if dtype.is_nested() or dtype == pl.Binary:
        raise InputError(
            f"Column {shown(name)} holds {dtype.base_type().__name__} values. "
            "It needs one number or word in each row."
        )
    if not is_text(dtype):
        return pl.col(key)
    column = pl.col(key).cast(pl.String)
    distinct = cells.select(column).unique().collect(engine="streaming").to_series().drop_nulls()
    if distinct.str.contains("\ufffd", literal=True).any():
        refuse(
            column.str.contains("\ufffd", literal=True),
            "where some bytes are not in the encoding of the file's start. Save it as UTF-8",
        )
    values = _values(distinct)
    if values.dtype == pl.String and values.equals(distinct):
        return column
    return column.replace_strict(distinct, values, default=None, return_dtype=values.dtype)


def _values(distinct: pl.Series) -> pl.Series:
    text = distinct.str.strip_chars().str.normalize("NFC")
    lower = text.str.to_lowercase()
    present = ~lower.is_in(MISSING)
    if not present.any():
        return pl.Series([None] * len(text), dtype=pl.Int8)
    known = lower.filter(present)
    if known.is_in(["true", "false"]).all():
        return (lower == "true").set(~present, None)
    if (numbers := _numbers(text.set(~present, None))) is not None:
        return numbers
    if known.is_in(_TWO_WAY_WORDS).all():
        return text.set(~present, None)
    missing = lower.is_in(_MISSING_AMONG_WORDS)
    if text.filter(present).str.contains("^[A-Z]{2,5}$").all():
        missing &= text != "NA"  # Among codes such as EU and APAC, it is a place.
    return text.set(missing, None)


def _numbers(text: pl.Series) -> pl.Series | None:
    """Parse the cells if all are numbers, and no ids such as 007 and 7 would become one."""
    if text.str.contains("^(?:[+-]?0[0-9])").any():
        return None
    integers = text.cast(pl.Int64, strict=False)
    if integers.null_count() > text.null_count():
        values = text.str.replace(",(0+)$", ".$1").cast(pl.Float64, strict=False)
        if values.null_count() > text.null_count() or (values.abs() >= EXACT_IN_FLOAT).any():
            return None
        if (values != values.round()).any():
            return values if values.n_unique() == text.n_unique() else None
        integers = values.cast(pl.Int64)
    return integers.cast(pl.Int8) if integers.is_between(-128, 127).all() else integers
