"""The SQL condition that filters a table's rows."""

from collections.abc import Callable, Mapping

import polars as pl

from rocsolid.errors import InputError, option, shown


class Condition:
    def __init__(self, sql: str, resolve: Callable[[str], str]) -> None:
        self.sql = sql
        try:
            self._test = pl.sql_expr(sql)
        except pl.exceptions.PolarsError as error:
            raise self.refusal(error) from None
        try:
            self.columns = {name: resolve(name) for name in self._test.meta.root_names()}
        except InputError as error:
            raise InputError(
                f"In {option('where')}: {error} Text goes in single quotes, as in site = 'north'."
            ) from None

    def apply(self, cells: pl.LazyFrame, values: Mapping[str, pl.Expr]) -> pl.LazyFrame:
        """Filter the cells, given the expression that reads each column of the condition."""
        own = cells.collect_schema().names()
        # The table's columns step aside, so that the condition's names cannot clash with them.
        aside = {name: f"\0{name}" for name in own}
        read = {f"\0\0{name}": values[column] for name, column in self.columns.items()}
        named = cells.with_columns(**read).rename(aside | {name: name[2:] for name in read})
        kept = named.filter(self._test).select(pl.col(aside[name]).alias(name) for name in own)
        try:
            kept.head(1).collect(engine="streaming")
        except pl.exceptions.PolarsError as error:
            raise self.refusal(error) from None
        return kept

    def refusal(self, error: Exception) -> InputError:
        reason = str(error).partition("\n")[0]
        return InputError(
            f"{option('where')} cannot apply {shown(self.sql, 200)}: {shown(reason, 200)}. "
            "It takes a SQL condition, such as age >= 50 AND site = 'north'."
        )
