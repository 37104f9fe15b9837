"""The steps by hand, as sections that print as text and that the page lays out as tables."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from rocsolid.measures.by_hand import MOST_GRID_SIDE, Step, Working
from rocsolid.present.text import aligned, number


@dataclass(frozen=True, slots=True)
class Section:
    """One part of the working. The first row of `table`, if there is one, is its header."""

    title: str
    introduction: str
    table: list[list[str]] = field(default_factory=list)
    results: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True, repr=False)
class Explanation:
    """The calculation by hand. Print it; `working` holds the fractions."""

    working: Working

    @property
    def auc(self) -> Fraction:
        return self.working.auc

    @property
    def sections(self) -> list[Section]:
        parts = _trapezoids, _pairs, _ranks, _hard_predictions, _other_measures
        return [section for part in parts if (section := part(self.working))]

    def __repr__(self) -> str:
        paragraphs = []
        for index, section in enumerate(self.sections, 1):
            paragraphs.append(
                f"{index}. {section.title}\n{textwrap.fill(section.introduction, 88)}"
            )
            if section.table:
                paragraphs.append("\n".join(aligned(section.table, [True] * len(section.table[0]))))
            paragraphs.append("\n".join(section.results))
        return "\n\n".join(paragraphs)


def _both_ways(value: Fraction | float) -> str:
    if isinstance(value, float):
        return number(value)
    return str(value) if value.denominator == 1 else f"{value} = {number(float(value))}"


def _bracketed(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else f"({value})"


def _table(
    working: Working, header: Sequence[str], cells: Callable[[Step], Sequence[object]]
) -> list[list[str]]:
    rows = [[str(cell) for cell in cells(step)] for step in working.steps]
    if working.hidden_steps:
        gap = [f"({working.hidden_steps:,} more)", *["..."] * (len(header) - 1)]
        rows.insert(len(rows) // 2, gap)
    return [list(header), *rows]


def _trapezoids(working: Working) -> Section:
    header = "threshold", "TP", "FP", "TPR", "FPR", "width", "mean height", "area"
    table = _table(
        working,
        header,
        lambda s: (s.threshold, s.tp, s.fp, s.tpr, s.fpr, s.width, s.height, s.area),
    )
    table.insert(1, ["none", "0", "0", "0", "0", "", "", ""])
    noun = "total weights of" if working.weighted else "counts of"
    return Section(
        "The area, by trapezoids",
        f"The {noun} positives and negatives are P = {working.positives} and N = "
        f"{working.negatives}. Each threshold calls a row positive if its score is at "
        f"{'most' if working.lower else 'least'} that value, which gives TPR = TP / P and FPR = "
        "FP / N. A trapezoid's width is the step in FPR, and its mean height is the mean of the "
        "TPRs at its two sides.",
        table,
        [f"AUC = sum of the areas = {_both_ways(working.trapezoid_auc)}"],
    )


def _pairs(working: Working) -> Section:
    introduction = (
        f"Pair each positive with each negative. A pair counts 1 if the positive scores "
        f"{'lower' if working.lower else 'higher'}, 1/2 if they tie, and otherwise 0."
    )
    table = []
    if working.grid:
        positives, negatives = working.grid
        table = [["positive \\ negative", *map(str, negatives)]]
        table += [[str(p), *(str(working.credit(p, n)) for n in negatives)] for p in positives]
    elif working.weighted:
        introduction += " Each pair is weighted by the product of its two weights."
    else:
        introduction += f" The grid is drawn for up to {MOST_GRID_SIDE} rows in each class."
    won, tied, pairs = map(_bracketed, (working.pairs_won, working.pairs_tied, working.pairs))
    result = f"AUC = (won + tied / 2) / pairs = ({won} + {tied} / 2) / {pairs}"
    return Section(
        "The share of pairs", introduction, table, [f"{result} = {_both_ways(working.pair_auc)}"]
    )


def _ranks(working: Working) -> Section:
    header = "score", "positives", "negatives", "rank", "positives x rank"
    table = _table(
        working,
        header,
        lambda s: (s.threshold, s.positives, s.negatives, s.rank, s.positives * s.rank),
    )
    total, least, pairs = map(_bracketed, (working.rank_sum, working.least_rank_sum, working.pairs))
    return Section(
        "The rank sum",
        f"Rank the rows from 1 for the {'highest' if working.lower else 'lowest'} score, giving "
        "tied rows their mean rank, and add up the positives' ranks.",
        table,
        [
            f"R = {working.rank_sum}",
            f"AUC = (R - P(P + 1) / 2) / (P x N) = ({total} - {least}) / {pairs} = "
            f"{_both_ways(working.rank_auc)}",
        ],
    )


def _hard_predictions(working: Working) -> Section | None:
    if len(working.steps) != 2:
        return None
    tpr, specificity = working.steps[0].tpr, 1 - working.steps[0].fpr
    return Section(
        "Hard predictions",
        "With two distinct scores the curve has one corner, and its area is the balanced accuracy.",
        results=[
            f"(sensitivity + specificity) / 2 = ({tpr} + {specificity}) / 2 = "
            f"{_both_ways((tpr + specificity) / 2)}"
        ],
    )


def _other_measures(working: Working) -> Section:
    header = "threshold", "step in TPR", "precision", "product", "TPR - FPR"

    def cells(step: Step) -> Sequence[object]:
        rise = step.positives / working.positives
        return step.threshold, rise, step.precision, rise * step.precision, step.tpr - step.fpr

    best = "no threshold does better than chance"
    if working.youden_j > 0:
        best = f"at threshold {' or '.join(map(str, working.youden_thresholds))}"
    return Section(
        "Gini, average precision and Youden's J",
        "Average precision adds up each step in TPR times the precision, TP / (TP + FP), there. "
        "Youden's J is the largest TPR - FPR.",
        _table(working, header, cells),
        [
            f"Gini = 2 x AUC - 1 = {_both_ways(working.gini)}",
            f"Average precision = sum of the products = {_both_ways(working.average_precision)}",
            f"Youden's J = {_both_ways(working.youden_j)}, {best}",
        ],
    )
