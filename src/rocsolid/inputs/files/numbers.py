"""Turn a column of text into numbers, or name the cell that prevents it."""

from collections.abc import Callable
from typing import Any, NoReturn

import polars as pl

from rocsolid.errors import InputError, shown
from rocsolid.inputs.files.part import SAMPLE_ROWS
from rocsolid.inputs.files.spelling import (
    EITHER,
    GROUPING,
    MISSING,
    WITH_COMMA,
    WITH_POINT,
    is_number,
)

# Raises an error about the first cell that meets a condition, for the reason given.
Refuse = Callable[[pl.Expr, str], NoReturn]

EXACT_IN_FLOAT = 2**53
_DECIMAL_COMMA = "^-?(?:0,[0-9]+|[0-9]+,(?:[0-9]{1,2}|[0-9]{4,}))$"
_NOT_A_NUMBER = "which is not a number. Correct it, or leave the cell empty if the value is missing"


def as_numbers(
    cells: pl.LazyFrame, key: str, name: str, refuse: Refuse, *, semicolons: bool
) -> pl.Expr:
    """Return the expression that reads a column exactly, having looked at all of its cells.

    `semicolons` says that they separate the file's cells, as where decimal commas are the custom.
    """
    dtype = cells.collect_schema()[key]
    column = pl.col(key)
    if dtype.is_integer() or dtype.is_float():
        return column
    if dtype in (pl.Boolean, pl.Null):
        return column.cast(pl.Int8)
    if not (is_text(dtype) or dtype.is_decimal()):
        raise InputError(
            f"Column {shown(name)} holds {dtype.base_type().__name__} values. "
            "It needs one number in each row."
        )
    text = column.cast(pl.String).str.strip_chars()
    # One replacement reads most columns with decimal commas, far faster than the patterns do.
    has_commas = any_cell(cells.head(SAMPLE_ROWS), text.str.contains(_DECIMAL_COMMA))
    simple = text.str.replace_many([",", "."], [".", "?"]) if has_commas else text
    facts = _survey(cells, simple)
    in_doubt = semicolons and not has_commas and facts["fractions"] and facts["integers"]
    if facts["odd"] is not None and not has_commas and not is_number(facts["odd"]):
        refuse(text == facts["odd"], _NOT_A_NUMBER)  # Known without the slow patterns.
    if facts["odd"] is not None or in_doubt:
        text = _respelt(cells, text, refuse, semicolons)
        facts = _survey(cells, text)
    else:
        text = simple

    if not facts["fractions"]:
        for integer, low, high in ((pl.Int64, -(2**63), 2**63), (pl.UInt64, 0, 2**64)):
            if facts["low"] is not None and low <= facts["low"] and facts["high"] < high:
                return text.cast(integer, strict=False)
    if facts["large"]:
        _check_large_integers(cells, text, name)
    return text.cast(pl.Float64, strict=False).fill_nan(None)


def is_text(dtype: pl.DataType) -> bool:
    return isinstance(dtype, pl.String | pl.Categorical | pl.Enum)


def _one_row(cells: pl.LazyFrame, **facts: pl.Expr) -> dict[str, Any]:
    return cells.select(**facts).collect(engine="streaming").row(0, named=True)


def any_cell(cells: pl.LazyFrame, test: pl.Expr) -> bool:
    return bool(_one_row(cells, any=test.any())["any"])


def _survey(cells: pl.LazyFrame, text: pl.Expr) -> dict[str, Any]:
    parsed = cells.select(text=text).with_columns(
        value=pl.col("text").cast(pl.Float64, strict=False),
        integer=pl.col("text").cast(pl.Int128, strict=False),
    )
    value, integer = pl.col("value"), pl.col("integer")
    unparsed = pl.when(value.is_null()).then("text")
    return _one_row(
        parsed,
        odd=pl.col("text").filter(~unparsed.str.to_lowercase().is_in(MISSING)).first(),
        fractions=(value.is_not_nan() & integer.is_null()).any(),
        integers=integer.is_not_null().any(),
        large=((value.abs() >= EXACT_IN_FLOAT) & integer.is_not_null()).any(),
        low=integer.min(),
        high=integer.max(),
    )


def _respelt(cells: pl.LazyFrame, text: pl.Expr, refuse: Refuse, semicolons: bool) -> pl.Expr:
    """Spell decimal commas, thousands, percentages, true and false as a parser expects."""

    def bare(text: pl.Expr) -> pl.Expr:
        lower = text.str.to_lowercase().str.replace("\u2212", "-", literal=True)
        spelt = lower.str.strip_suffix("%").str.strip_chars_end()
        return spelt.replace({"true": "1", "false": "0"})

    def tests(text: pl.Expr, digits: pl.Expr) -> dict[str, pl.Expr]:
        return {
            "point": digits.str.contains(WITH_POINT),
            "comma": digits.str.contains(WITH_COMMA),
            "either": digits.str.contains(EITHER),
            "has_comma": digits.str.contains(",", literal=True),
            "percent": text.str.ends_with("%"),
            "missing": text.str.to_lowercase().is_in(MISSING),
        }

    digits = bare(text)
    test = tests(text, digits)
    tested = cells.select(text=text, digits=digits).select(
        **tests(pl.col("text"), pl.col("digits"))
    )
    point, comma, either, has_comma, percent, missing = map(pl.col, test)
    facts = _one_row(
        tested,
        bad=(~(point | comma | missing)).any(),
        points=(point & ~comma).any(),
        commas=(comma & ~point).any(),
        either_point=(either & ~has_comma).any(),
        either_comma=(either & has_comma).any(),
        percent=percent.any(),
        plain=(~percent & ~missing).any(),
    )
    if facts["bad"]:
        refuse(~(test["point"] | test["comma"] | test["missing"]), _NOT_A_NUMBER)

    # The cells that can be read one way only decide for those that can be read both ways.
    if facts["points"] != facts["commas"]:
        decimal_comma, in_doubt = facts["commas"], False
    elif facts["points"]:
        decimal_comma, in_doubt = False, facts["either_point"] or facts["either_comma"]
    else:
        decimal_comma = semicolons
        in_doubt = facts["either_point" if semicolons else "either_comma"]
    if in_doubt:
        refuse(
            test["either"],
            "where the mark may be a decimal mark or a thousands separator. "
            "Save the numbers with a decimal point, another number of decimals or no separators",
        )
    uses_comma = test["comma"] & (pl.lit(decimal_comma) | ~test["point"])
    from_comma = digits.str.replace_all(f"{GROUPING}|[.]", "").str.replace(",", ".", literal=True)
    from_point = digits.str.replace_all(f"{GROUPING}|,", "")
    spelt = pl.when(uses_comma).then(from_comma).when(test["point"]).then(from_point)
    if not facts["percent"]:
        return spelt

    unmarked = ~test["percent"] & (spelt.cast(pl.Float64, strict=False).abs() > 1)
    if facts["plain"] and any_cell(cells, unmarked):
        refuse(unmarked, "while other cells are percentages. Give every cell a % sign, or none")
    # Moving the exponent is exact, where dividing by 100 would round twice.
    parts = spelt.str.split_exact("e", 1).struct
    exponent = parts.field("field_1").cast(pl.Int64, strict=False).fill_null(0) - 2
    hundredths = parts.field("field_0") + "e" + exponent.cast(pl.String)
    return pl.when(test["percent"] & ~digits.str.contains("inf")).then(hundredths).otherwise(spelt)


def _check_large_integers(cells: pl.LazyFrame, text: pl.Expr, name: str) -> None:
    integer = pl.col("integer")
    large = cells.select(integer=text.cast(pl.Int128, strict=False)).filter(
        integer.cast(pl.Float64).abs() >= EXACT_IN_FLOAT
    )
    facts = _one_row(large, exact=integer.n_unique(), rounded=integer.cast(pl.Float64).n_unique())
    if facts["rounded"] < facts["exact"]:
        raise InputError(
            f"Column {shown(name)} needs floating point, which would make ties of its integers "
            "above 2^53. Save it as 64-bit integers throughout, or subtract their common offset."
        )
