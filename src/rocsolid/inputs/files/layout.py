"""Find the header and the first row of data among a file's first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rocsolid.errors import InputError, option, shown
from rocsolid.inputs.files.part import check_width, column_names
from rocsolid.inputs.files.spelling import is_missing, is_number
from rocsolid.inputs.files.vocabulary import is_familiar

Row = Sequence[str]

_ROWS_JUDGED = 200
_CELLS_JUDGED = 20_000
_RULE = re.compile(r"[-:=+ ]*[-=]{2}[-:=+ ]*|:-:?|-:")


@dataclass(frozen=True, slots=True)
class Layout:
    columns: list[str]
    start: int  # How many rows precede the data.
    has_header: bool


def find_layout(
    rows: Sequence[Row], file: str, header: bool | None, *, row_names: bool = False
) -> Layout:
    """Tell titles, the header and data apart. A row that may be data is never passed over.

    `row_names` allows R's form, in which the header has no name for the first column.
    """
    filled = [(index, _trimmed(row)) for index, row in enumerate(rows[: 5 * _ROWS_JUDGED])]
    filled = [(index, row) for index, row in filled if row]
    if not filled:
        raise InputError(f"{shown(file)} is empty: it has no rows.")
    widest = max(len(row) for _, row in filled)
    check_width(widest, file)
    filled = filled[: max(10, min(_ROWS_JUDGED, _CELLS_JUDGED // widest))]
    body = _Body([row for _, row in filled])

    first_data = next((at for at, (_, row) in enumerate(filled) if body.is_data(row)), None)
    above = [(index, body.as_names(row, row_names)) for index, row in filled[:first_data]]
    headers = [(index, row) for index, row in above if body.is_header(row)]
    if header is not False and headers:
        # Of equal candidates, the one nearest the data. Without data in sight, the first.
        nearest_first = headers[:1] if first_data is None else headers[::-1]
        index, names = max(nearest_first, key=lambda item: body.merit(item[1]))
    else:
        index, first = next((item for item in filled if body.may_be_data(item[1])), filled[0])
        if header is None and body.counts_columns(first):
            raise InputError(
                f"The first row of {shown(file)} is {shown(','.join(first))}, which may be data "
                f"or the header that pandas writes. Pass {option('header=True')} or "
                f"{option('header=False')}, or add a header of words."
            )
        if not header:
            return Layout(column_names([""] * body.width, file), index, has_header=False)
        names = first
    start = index + 1
    if start < len(rows) and _is_rule(rows[start]):
        start += 1
    # Unnamed columns count only where the header's row has a cell for them.
    unnamed = min(body.width, len(rows[index])) - len(names)
    return Layout(column_names([*names, *[""] * unnamed], file), start, has_header=True)


def _trimmed(row: Row) -> list[str]:
    cells = [text.strip() for text in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_rule(row: Row) -> bool:
    """Say whether a row is the line under the header of a Markdown or SQL table."""
    return any(row) and all(_RULE.fullmatch(text) for text in row if text.strip())


class _Body:
    """What most rows look like: their width, their columns of numbers, their repeated values."""

    def __init__(self, rows: Sequence[Row]) -> None:
        lower_half = [row for row in rows[len(rows) // 2 :] if not _is_rule(row)] or rows
        widths = Counter(len(row) for row in lower_half)
        self.width = max(width for width, n in widths.items() if 2 * n >= max(widths.values()))
        self.numeric: set[int] = set()
        for position in range(self.width):
            cells = [row[position] for row in lower_half if position < len(row)]
            cells = [text for text in cells if not is_missing(text)]
            if cells and 2 * sum(map(is_number, cells)) >= len(cells):
                self.numeric.add(position)
        self._rows = rows
        # A header that comes again, where files were joined, is still a header.
        distinct = {tuple(row) for row in rows}
        self._seen = Counter(item for row in distinct for item in enumerate(row) if item[1])

    def _numbers(self, row: Row) -> int:
        return sum(at in self.numeric and is_number(text) for at, text in enumerate(row))

    def _words(self, row: Row) -> int:
        return sum(
            at in self.numeric and not is_number(text) and not is_missing(text)
            for at, text in enumerate(row)
        )

    def _recurs(self, row: Row) -> bool:
        return any(self._seen[item] > 1 for item in enumerate(row))

    def _names_numbered_columns(self, row: Row) -> bool:
        """Recognise "label,0,1,2" and pandas' ",0,1"."""
        numbers = [text for text in row if is_number(text)]
        counts_up = len(numbers) > 1 and any(
            numbers == [str(first + n) for n in range(len(numbers))] for first in (0, 1)
        )
        return counts_up and (
            (not row[0] and numbers[0] == "0" and len(numbers) == len(row) - 1)
            or any(is_familiar(text) and self._seen[at, text] <= 1 for at, text in enumerate(row))
        )

    def is_data(self, row: Row) -> bool:
        if not self._numbers(row) or self._words(row) or self._names_numbered_columns(row):
            return False
        return self._numbers(row) == self.width or self._recurs(row)

    def may_be_data(self, row: Row) -> bool:
        return self._numbers(row) > 0 or (self._recurs(row) and not row[0].startswith("#"))

    def is_header(self, row: Row) -> bool:
        if not row or _is_rule(row):
            return False
        if self._names_numbered_columns(row):
            return True
        if sum(map(bool, row)) < min(2, self.width) or self._numbers(row):
            return False
        over_numbers = (text for at, text in enumerate(row) if at in self.numeric)
        return not self._recurs(row) or any(map(is_familiar, over_numbers))

    def merit(self, row: Row) -> tuple[int, int, int]:
        """Rank candidates for the header: it names every column, in words, and familiar ones."""
        named = sum(map(bool, row[1:]))
        worded = sum(any(map(str.isalpha, text)) for text in row[1:])
        return -abs(self.width - 1 - named), sum(map(is_familiar, row)), worded

    def as_names(self, row: Row, row_names: bool) -> Row:
        if row[0] == "#" and len(row) == self.width + 1:  # numpy.savetxt comments its header out.
            return row[1:]
        if row[0].startswith("#") and len(row) == self.width:
            return [row[0].lstrip("# ") or "#", *row[1:]]
        if row_names and len(row) == self.width - 1:
            firsts = [other[0] for other in self._rows if len(other) == self.width]
            if len(set(firsts)) == len(firsts):
                return ["", *row]
        return row

    def counts_columns(self, row: Row) -> bool:
        return len(row) > 1 and list(row) == list(map(str, range(len(row))))
