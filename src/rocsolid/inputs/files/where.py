"""The SQL condition that filters a table's rows."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress

import polars as pl

from rocsolid.errors import InputError, option, shown
from rocsolid.inputs.files import times
from rocsolid.inputs.files.labels import as_labels
from rocsolid.inputs.files.numbers import Refuse, any_cell, as_numbers, is_text
from rocsolid.inputs.files.part import SAMPLE_ROWS
from rocsolid.inputs.files.spelling import is_missing, is_number

_CODE = r"(?i)^\s*(?:0[0-9]|true|false)"
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`""")
# Polars accepts each of these, with a meaning that is not the one intended.
_SLIPS = {
    r"(?<!\|)\|(?!\|)|&": "Join conditions with AND or OR, not with & or |",
    r"\b[0-9]{4}[-/][0-9]{1,2}[-/][0-9]|\b[0-9]{1,2}[-/][0-9]{1,2}[-/][0-9]{4}": (
        "Put a date in single quotes, as in day < '2024-03-31'"
    ),
    r"[<>=]\s*[-+\w.]+\s*[<>=!]": "Compare two things at a time, as in age > 18 AND age < 65",
    r"(?i)(?:=|<>)\s*null\b": "Test for a missing value with IS NULL or IS NOT NULL",
}


class Condition:
    def __init__(self, sql: str, resolve: Callable[[str], str]) -> None:
        self.sql = sql
        for slip, fix in _SLIPS.items():
            if re.search(slip, _QUOTED.sub("x", sql)):
                raise self._slip(fix)
        test = self._parsed(sql)
        if not test.meta.undo_aliases().meta.eq(test):
            raise self.refusal("a word is left over at its end")
        try:
            self.columns = {name: resolve(name) for name in test.meta.root_names()}
        except InputError as error:
            raise InputError(
                f"In {option('where')}: {error} Text goes in single quotes, as in site = 'north'."
            ) from None

    def orders(self, column: str) -> bool:
        """Say whether a column is compared by size, and not only for equality."""
        name = self._name_pattern(column)
        ordering = rf"{name}\s*(?:<(?!>)|>|(?:not\s+)?between\b)|(?:<|(?<!<)>)=?\s*{name}"
        return bool(re.search(ordering, self.sql, re.IGNORECASE))

    def compares(self, column: str) -> bool:
        """Say whether a column is compared as a whole, and not only searched or cut."""
        name = self._name_pattern(column)
        comparison = rf"{name}\s*(?:[<>=]|!=|(?:not\s+)?(?:between|in)\b)|[<>=]\s*{name}"
        return bool(re.search(comparison, self.sql, re.IGNORECASE))

    def apply(self, cells: pl.LazyFrame, values: Mapping[str, pl.Expr]) -> pl.LazyFrame:
        """Filter the cells, given the expression that reads each column of the condition."""
        own = cells.collect_schema().names()
        # The table's columns step aside, so that the condition's names cannot clash with them.
        aside = {name: f"\0{name}" for name in own}
        read = {f"\0\0{name}": values[column] for name, column in self.columns.items()}
        named = cells.with_columns(**read).rename(aside | {name: name[2:] for name in read})
        test = self._typed(named.collect_schema())
        kept = named.filter(test).select(pl.col(aside[name]).alias(name) for name in own)
        try:
            kept.head(1).collect(engine="streaming")
        except pl.exceptions.PolarsError as error:
            raise self.refusal(error) from None
        return kept

    def _typed(self, schema: pl.Schema) -> pl.Expr:
        """Parse the condition, now that each column's type is known."""
        sql = self.sql
        try:
            for column, dtype in {own: schema[name] for name, own in self.columns.items()}.items():
                if dtype.is_temporal() or (is_text(dtype) and self.orders(column)):
                    sql = times.with_typed_literals(sql, self._name_pattern(column), column, dtype)
        except InputError as fix:
            raise self._slip(str(fix)) from None
        return self._parsed(sql)

    def _name_pattern(self, column: str) -> str:
        names = "|".join(re.escape(name) for name, own in self.columns.items() if own == column)
        return rf"""["`]?(?<!\w)(?:{names})(?!\w)["`]?"""

    def _parsed(self, sql: str) -> pl.Expr:
        try:
            return pl.sql_expr(sql)
        except pl.exceptions.PolarsError as error:
            raise self.refusal(error) from None

    def _slip(self, fix: str) -> InputError:
        return InputError(f"{option('where')} cannot apply {shown(self.sql, 200)}. {fix}.")

    def refusal(self, error: Exception | str) -> InputError:
        reason = str(error).partition("\n")[0]
        return InputError(
            f"{option('where')} cannot apply {shown(self.sql, 200)}: {shown(reason, 200)}. "
            "It takes a SQL condition, such as age >= 50 AND site = 'north'."
        )


def as_operand(
    cells: pl.LazyFrame, key: str, name: str, refuse: Refuse, where: Condition, *, semicolons: bool
) -> pl.Expr:
    """Read a column of the condition: as numbers or times if it can be, and else as labels."""
    dtype, column = cells.collect_schema()[key], pl.col(key)
    if dtype.is_float():
        return column.fill_nan(None)  # To Polars, NaN is above every number.
    if dtype == pl.Datetime:
        return column.dt.replace_time_zone(None)  # The time on the clock where it was recorded.
    if not is_text(dtype):
        return column.cast(pl.Int64) if dtype == pl.Int8 else column
    text, ordered = column.cast(pl.String), where.orders(name)
    first = cells.select(text).head(SAMPLE_ROWS).collect().to_series().drop_nulls()
    if ordered and 2 * sum(map(is_number, first)) > sum(not is_missing(cell) for cell in first):
        return as_numbers(cells, key, name, refuse, semicolons=semicolons)
    if ordered:
        times.refuse_local_dates(cells, text, refuse)
    if where.compares(name) and times.needs_clock(first, where.sql):
        return times.as_moments(cells, text, refuse)
    if not any_cell(cells, text.str.contains(_CODE)):
        with suppress(InputError):
            return as_numbers(cells, key, name, refuse, semicolons=semicolons)
    return as_labels(cells, key, name, refuse)
