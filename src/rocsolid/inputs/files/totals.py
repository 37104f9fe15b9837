"""Recognise a spreadsheet's last row of totals, which could pass for one more case."""

import math

import polars as pl

from rocsolid.inputs.files.spelling import rough_value
from rocsolid.inputs.files.vocabulary import words

_WORDS = {"total", "totals", "sum", "mean", "average", "gesamt", "summe", "totaal", "totale"}


def ends_in_totals(cells: pl.DataFrame) -> bool:
    """Say whether the last row is marked as totals, and some column does add up to it."""
    columns = [column for column in cells if column.dtype == pl.String]
    return cells.height > 2 and any(map(_marks_totals, columns)) and any(map(_adds_up, columns))


def _marks_totals(column: pl.Series) -> bool:
    mark = words(column[-1] or "")
    return len(mark) <= 2 and not _WORDS.isdisjoint(mark) and (column == column[-1]).sum() == 1


def _adds_up(column: pl.Series) -> bool:
    *above, last = (rough_value(text or "") for text in column)
    values = [value for value in above if value is not None]
    if last is None or len(set(values)) < 2:
        return False
    total = sum(values)
    return any(math.isclose(last, value, rel_tol=1e-2) for value in (total, total / len(values)))
