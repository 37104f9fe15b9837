"""Take the label and score columns where the choice is clear, and list the candidates if not."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from rocsolid.errors import InputError, listed, option, shown
from rocsolid.inputs.files import vocabulary
from rocsolid.inputs.files.spelling import is_missing, is_number, rough_value
from rocsolid.inputs.files.table import FileTable
from rocsolid.inputs.names import folded

_PAIRS: list[set[object]] = [
    {0, 1},
    {-1, 1},
    {"true", "false"},
    {"yes", "no"},
    {"positive", "negative"},
]
_CELLS_JUDGED = 100_000
_FEWEST_TELLING = 20
_MOST_STRAYS = 4


@dataclass(frozen=True, slots=True)
class Choice:
    """The columns to analyse. `classes` is set where the scores are named like "prob_cat"."""

    label: str
    scores: tuple[str, ...]
    classes: tuple[str, ...] | None = None


def choose_columns(
    table: FileTable,
    label: str | int | None = None,
    scores: Sequence[str | int] = (),
    reserved: Sequence[str | int] = (),
) -> Choice:
    """Resolve the columns given, and choose those not given. `reserved` ones have other jobs."""
    truth = None if label is None else table.resolve(label)
    given = tuple(dict.fromkeys(map(table.resolve, scores)))
    if truth is not None and truth in given:
        raise InputError(f"Column {shown(truth)} cannot be both the label and a score.")
    if len(table.columns) < 2:
        raise InputError(
            f"The table has one column, {shown(table.columns[0])}. It needs a label and a score "
            "in each row, separated by a comma, a semicolon, a tab or spaces."
        )
    head = table.head.head(max(50, _CELLS_JUDGED // len(table.columns)))
    is_whole = head.height >= table.estimated_rows
    taken = {*given, *map(table.resolve, reserved)}
    is_open = truth is None or not given
    free = [_Column(series, is_whole) for series in head if is_open and series.name not in taken]
    if truth is None:
        truth = _choose_label(free, table)
    rest = [column for column in free if column.name != truth]
    labels = _Column(head[truth], is_whole)
    chosen = given or _choose_scores(rest, labels, table)
    endings = tuple(map(_after_prefix, chosen))
    is_prefixed = all(map(vocabulary.names_score, chosen)) and _cover_classes(endings, labels)
    return Choice(truth, chosen, endings if is_prefixed else None)


class _Column:
    """What the first rows and the name say about a column."""

    def __init__(self, series: pl.Series, is_whole: bool) -> None:
        self.name = series.name
        is_plain = not series.dtype.is_nested() and series.dtype not in (pl.Binary, pl.Duration)
        texts = series.cast(pl.String).fill_null("").to_list() if is_plain else []
        self.texts = {row: text.strip() for row, text in enumerate(texts) if not is_missing(text)}
        cells = self.cells = [text.lower() for text in self.texts.values()]
        values = {text: text if (n := rough_value(text)) is None else n for text in set(cells)}
        self.values = [values[text] for text in cells]
        self.numbers = [value for value in self.values if not isinstance(value, str)]
        self.distinct = set(values.values())
        self.is_numeric = 2 * sum(map(is_number, cells[:100])) > len(cells[:100])
        self.has_fractions = any(not value.is_integer() for value in self.numbers)
        # The first rows of a file that is sorted by class hold one value only.
        self.is_known_pair = any(self.distinct <= pair for pair in _PAIRS) and (
            len(self.distinct) == 2 or (len(self.distinct) == 1 and not is_whole)
        )
        self.is_two_valued = self.is_known_pair or (len(self.distinct) == 2 and len(cells) > 2)
        self.is_predicted = vocabulary.names_prediction(self.name)
        self.is_score = vocabulary.names_score(self.name)
        self.is_bookkeeping = vocabulary.names_bookkeeping(self.name)

    def may_be_id(self, is_alone: bool) -> bool:
        """Whole numbers that never repeat may be ids, unless nothing else could be the score."""
        if self.has_fractions or len(set(self.numbers)) < len(self.numbers) or not self.numbers:
            return False
        return not is_alone or all(first < second for first, second in pairwise(self.numbers))


def _names(columns: Sequence[_Column]) -> str:
    return listed((column.name for column in columns), 12)


def _choose_label(columns: Sequence[_Column], table: FileTable) -> str:
    unclaimed = [c for c in columns if not (c.is_predicted or c.is_score or c.is_bookkeeping)]
    possible = [column for column in unclaimed if not column.has_fractions]

    def ranked(rank: int) -> list[_Column]:
        return [column for column in possible if vocabulary.truth_rank(column.name) == rank]

    two_valued = [column for column in possible if column.is_two_valued]
    # Beside "target", "label" is often the target's name, and sometimes the model's answer.
    candidates = ranked(3) or ranked(2) or list(dict.fromkeys([*ranked(1), *two_valued]))
    if not ranked(3) and any(_is_cut_from(c, score) for c in candidates for score in columns):
        candidates = list(dict.fromkeys([*candidates, *ranked(1), *two_valued]))
    if len(candidates) == 1:
        return candidates[0].name
    if candidates:
        raise InputError(
            f"The true class could be in any of the columns {_names(candidates)}. "
            f"Choose one with {option('y_true')}."
        )
    raise InputError(
        f"No column clearly holds the true class. {_stray_hint(unclaimed, table)}"
        f"Choose one of {listed(table.columns, 12)} with {option('y_true')}."
    )


def _stray_hint(columns: Sequence[_Column], table: FileTable) -> str:
    """Point at the row, such as one of units or totals, that keeps a column from being labels."""
    strays = {column: row for column in columns if (row := _first_stray(column)) is not None}
    if len(set(strays.values())) != 1:
        return ""
    column, row = next(iter(strays.items()))
    return (
        f"{shown(column.name)} has two values but for {shown(column.texts[row])} on "
        f"{table.locate_in_head(row)}: if that is a typo, or a row of units or totals, mend it. "
    )


def _first_stray(column: _Column) -> int | None:
    """Return the first of a few unlike values in a column that is otherwise a known pair."""
    values = dict(zip(column.texts, column.values, strict=True))
    counts = Counter(values.values())
    pair = max(_PAIRS, key=lambda pair: sum(n for value, n in counts.items() if value in pair))
    strays = [row for row, value in values.items() if value not in pair]
    are_few = 0 < len(strays) <= min(_MOST_STRAYS, len(values) / 4)
    return strays[0] if are_few and len(counts) == len(strays) + 2 else None


def _is_cut_from(labels: _Column, scores: _Column) -> bool:
    """Say whether labels are just what a cut at 0.5 would call many rows, as predictions are."""
    if not (scores.has_fractions and _FEWEST_TELLING <= len(labels.cells) == len(scores.numbers)):
        return False
    pairs = {(text, score >= 0.5) for text, score in zip(labels.cells, scores.numbers, strict=True)}
    return len(pairs) == len(labels.distinct) == len({call for _, call in pairs}) == 2


def _choose_scores(columns: Sequence[_Column], truth: _Column, table: FileTable) -> tuple[str, ...]:
    per_class = [column.name for column in columns if _names_class(column.name, truth)]
    prefixed = [c.name for c in columns if c.is_score and _after_prefix(c.name)]
    if _cover_classes(per_class, truth):
        return tuple(per_class)
    if _cover_classes(list(map(_after_prefix, prefixed)), truth):
        return tuple(prefixed)

    numeric = [
        column
        for column in columns
        if (column.is_numeric or (column.is_score and (column.numbers or not column.distinct)))
        and not column.is_bookkeeping
    ]
    named = [
        column
        for column in numeric
        if (column.is_score or (column.is_predicted and column.has_fractions))
    ]
    one_for_each_class = len(named) > 1 and all(
        _names_class(_after_prefix(column.name), truth) for column in named
    )
    if named and not (one_for_each_class or _are_complements(named)):
        return tuple(column.name for column in named)

    is_alone = len(table.columns) == 2
    candidates = named or [
        column
        for column in numeric
        if (column.is_predicted or not column.is_known_pair or is_alone)
        and not column.may_be_id(is_alone)
    ]
    # Taking a score that is written like "tensor(0.9)" lets the message show one of its cells.
    candidates = candidates or [c for c in columns if c.is_score and not c.is_bookkeeping]
    if len(candidates) == 1:
        return (candidates[0].name,)
    if candidates:
        raise InputError(
            f"The score could be in any of the columns {_names(candidates)}. "
            f"Choose one or more with {option('y_score')}."
        )
    raise InputError(
        f"No column clearly holds a score. Choose one of {listed(table.columns, 12)} "
        f"with {option('y_score')}."
    )


def _names_class(name: str, truth: _Column) -> bool:
    return folded(name) in truth.distinct or rough_value(name) in truth.distinct


def _cover_classes(names: Sequence[str], truth: _Column) -> bool:
    """Say whether there are more than two classes, and each has one of these names."""
    found = {folded(name) for name in names if _names_class(name, truth)}
    return 2 < len(found) == len(truth.distinct) and len(set(names)) == len(names)


def _after_prefix(name: str) -> str:
    """Return the "cat" of "prob_cat", and the "2" of "p2"."""
    return re.sub(r"^[A-Za-z]+[\W_]?", "", name)


def _are_complements(columns: Sequence[_Column]) -> bool:
    """Say whether columns add up to 1, as the classes' probabilities from one model do."""
    rows = list(zip(*(column.numbers for column in columns), strict=False))
    return len(columns) > 1 and bool(rows) and all(abs(sum(row) - 1) < 0.02 for row in rows)
