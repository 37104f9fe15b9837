"""Recognise a spreadsheet's closing rows of totals and means, which could pass for more cases."""

import math

import polars as pl

from rocsolid.inputs.files.part import LAST_ROWS, RECORD, Part
from rocsolid.inputs.files.vocabulary import names_summary, names_total

_TEXT = pl.col(pl.String).str.strip_chars()
_VALUE = _TEXT.str.strip_suffix("%").str.replace(",", ".").cast(pl.Float64, strict=False)


def summary_records(part: Part) -> list[int]:
    """Return the last rows that are marked as summaries, if one does sum up the rows above."""
    marks = [text.strip() for text in set(part.last_cells()) if names_summary(text)]
    marks = [mark for mark in marks if not _is_category(mark, part.sample)]
    if not (total_marks := list(filter(names_total, marks))):
        return []
    last = part.rows().tail(LAST_ROWS).collect(engine="streaming")
    marked, totals = (last.filter(pl.any_horizontal(_TEXT.is_in(m))) for m in (marks, total_marks))
    if totals.is_empty():
        return []
    above = part.rows().filter(pl.col(RECORD) < marked[RECORD][0]).select(_VALUE)
    facts = pl.collect_all([above.sum(), above.mean(), above.std()], engine="streaming")
    for stated, total, mean, spread in zip(totals.select(_VALUE), *facts, strict=True):
        if spread.item() and any(
            _rounds_to(found.item(), value) for value in stated for found in (total, mean) if value
        ):
            return marked[RECORD].to_list()
    return []


def _rounds_to(found: float, stated: float) -> bool:
    return math.isclose(found, stated, rel_tol=0.01) or stated in (round(found, 1), round(found, 2))


def _is_category(mark: str, sample: pl.DataFrame) -> bool:
    """Say whether a word comes again in its column, as "average" does among ratings."""
    return any(count > 1 for count in sample.select(_TEXT.eq(mark).sum()).row(0))
