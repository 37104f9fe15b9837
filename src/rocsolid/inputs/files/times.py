"""Dates and times in a condition, which Polars would compare as letters or as counts of ticks."""

import re

import polars as pl

from rocsolid.errors import InputError, shown
from rocsolid.inputs.files.numbers import Refuse, any_cell
from rocsolid.inputs.files.spelling import MISSING

_LOCAL_DATE = r"^\s*(?:[0-9]{1,2}[-/. ]?[A-Za-z]{3}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.])[-/. ]?[0-9]{2}"
_UNPADDED_DATE = r"^[0-9]{4}-(?:[0-9]-|[0-9]{2}-[0-9]\b)"
_DAY, _HOUR = "[0-9]{4}-[0-9]{2}-[0-9]{2}", "[T ][0-9]{1,2}:"
_ZONE = r"(:[0-9.]+) ?(?:Z|UTC|[-+][0-9:]+)$"
_VALUE = r"(?:(?:\b(?:date|time|timestamp|interval)\s*)?'[^']*'|(?<![\w.])[-+]?[0-9][\w.]*)"
#: For each type, the keyword that makes text a literal of it, and an example.
_LITERALS: dict[object, tuple[str, str]] = {
    pl.Date: ("TIMESTAMP", "2024-03-31"),
    pl.Datetime: ("TIMESTAMP", "2024-03-31 14:30:00"),
    pl.Time: ("TIME", "14:30:00"),
    pl.Duration: ("INTERVAL", "2 days"),
}


def refuse_local_dates(cells: pl.LazyFrame, text: pl.Expr, refuse: Refuse) -> None:
    if any_cell(cells, is_local_date := text.str.contains(_LOCAL_DATE)):
        refuse(
            is_local_date,
            "which would be compared as text, letter by letter. Save dates as in 2024-03-31",
        )


def needs_clock(first: pl.Series, sql: str) -> bool:
    """Say whether cells are dates, and they or the condition give a time of day."""
    hour = "" if re.search(f"'{_DAY}{_HOUR}", sql) else _HOUR
    return bool(first.str.contains(rf"^\s*{_DAY}{hour}").any())


def as_moments(cells: pl.LazyFrame, text: pl.Expr, refuse: Refuse) -> pl.Expr:
    text = text.str.strip_chars()
    clock = text.str.replace(_ZONE, "$1").str.replace("T", " ", literal=True)
    moments = pl.coalesce(
        clock.str.to_datetime(form, time_unit="us", strict=False)
        for form in ("%F %T%.f", "%F %R", "%F")
    )
    if any_cell(cells, is_unread := moments.is_null() & ~text.str.to_lowercase().is_in(MISSING)):
        refuse(is_unread, "which is no date. Write it as in 2024-03-31 14:30:00")
    return moments


def with_typed_literals(sql: str, name: str, column: str, dtype: pl.DataType) -> str:
    """Give the values compared with a column its type. The pattern `name` finds the column."""
    comparison = (
        rf"{name}\s*(?:[<>=!]+\s*{_VALUE}"
        rf"|(?:not\s+)?(?:between\s*{_VALUE}\s*and\s*{_VALUE}|in\s*\([^()]*\)))"
        rf"|{_VALUE}\s*[<>=!]+\s*{name}"
    )

    def value(found: re.Match[str]) -> str:
        return _typed(found[1], column, dtype) if found[1] else found[0]

    def values(found: re.Match[str]) -> str:
        return found[1] or re.sub(rf"(?i)(?!{_VALUE}){name}|({_VALUE})", value, found[0])

    # Matching other quoted text too keeps the search out of it.
    return re.sub(rf"(?i){comparison}|('[^']*')", values, sql)


def _typed(value: str, column: str, dtype: pl.DataType) -> str:
    keyword, quote, text = value.removesuffix("'").partition("'")
    if re.search(f"{_LOCAL_DATE}|{_UNPADDED_DATE}", text):
        raise InputError("Write a date as in '2024-03-31'")
    if dtype.base_type() not in _LITERALS:
        return value
    own_keyword, example = _LITERALS[dtype.base_type()]
    if not quote:
        raise InputError(f"Compare {shown(column)} with a value such as '{example}'")
    if re.search(_ZONE, text):
        raise InputError(f"Leave out the time zone, and give the time as {shown(column)} shows it")
    return value if keyword else f"{own_keyword} {value}"
