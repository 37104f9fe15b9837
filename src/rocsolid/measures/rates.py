"""The confusion matrix, and every rate that follows from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rocsolid.errors import InputError, option, shown
from rocsolid.measures.areas import ratio
from rocsolid.ranking.keys import Array


@dataclass(frozen=True, slots=True)
class Setting:
    """Where a threshold will be used: what each error costs, and how common positives are."""

    cost_fp: float = 1
    cost_fn: float = 1
    prevalence: float | None = None

    def __post_init__(self) -> None:
        for name in ("cost_fp", "cost_fn"):
            cost = getattr(self, name)
            if isinstance(cost, bool) or not (
                isinstance(cost, Real) and 1e-30 <= float(cost) <= 1e30
            ):
                raise InputError(
                    f"{option(name)} is {shown(cost)}. Pass a number above 0 (from 1e-30 to 1e30)."
                )
        if self.prevalence is not None:
            check_share(self.prevalence, "prevalence", "0.05")


def check_share(value: Any, name: str, example: str) -> None:
    """Refuse an option that is not strictly between 0 and 1."""
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise InputError(
            f"{option(name)} is {shown(value)}. Pass a number between 0 and 1, such as {example}."
        )


def as_typed(number: float) -> Fraction:
    """Return the decimal that the user wrote: 0.1 is one tenth."""
    return number if isinstance(number, Fraction) else Fraction(str(number))


class Confusion(NamedTuple):
    """Weighted totals, each with one value for each segment."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array

    def at_prevalence(self, prevalence: float | None) -> "Confusion":
        """Return the same total mass and class rates, with this share of it positive."""
        if prevalence is None:
            return self
        total = self.tp + self.fp + self.fn + self.tn
        up = ratio(prevalence * total, self.tp + self.fn)
        down = ratio((1 - prevalence) * total, self.fp + self.tn)
        with np.errstate(invalid="ignore"):
            return Confusion(self.tp * up, self.fp * down, self.fn * up, self.tn * down)


#: Rates that are one sum of cells over another, as weights on (tp, fp, fn, tn).
PROPORTIONS = {
    "tpr": ((1, 0, 0, 0), (1, 0, 1, 0)),
    "fpr": ((0, 1, 0, 0), (0, 1, 0, 1)),
    "specificity": ((0, 0, 0, 1), (0, 1, 0, 1)),
    "precision": ((1, 0, 0, 0), (1, 1, 0, 0)),
    "npv": ((0, 0, 0, 1), (0, 0, 1, 1)),
    "accuracy": ((1, 0, 0, 1), (1, 1, 1, 1)),
    "prevalence": ((1, 0, 1, 0), (1, 1, 1, 1)),
    "fnr": ((0, 0, 1, 0), (1, 0, 1, 0)),
    "jaccard": ((1, 0, 0, 0), (1, 1, 1, 0)),
}
COUNTS = "tp", "fp", "fn", "tn", "alerts"
RATES = (
    *COUNTS,
    *("tpr", "fpr", "specificity", "precision", "npv", "accuracy", "balanced_accuracy"),
    *("f1", "mcc", "youden", "lr_plus", "lr_minus", "cost"),
)
SYNONYMS = {"recall": "tpr", "sensitivity": "tpr", "ppv": "precision"}
#: Rates that the share of positives cannot move.
WITHIN_CLASS = "tpr", "fpr", "specificity", "balanced_accuracy", "youden", "lr_plus", "lr_minus"
LOWER_IS_BETTER = "fp", "fn", "alerts", "fpr", "lr_minus", "cost"


def cell_sum(cells: Confusion, weights: tuple[int, ...]) -> Array:
    return sum(cell for cell, weight in zip(cells, weights, strict=True) if weight)  # type: ignore[return-value]


def _mcc(c: Confusion) -> Array:
    margins = (c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)
    return ratio(c.tp * c.tn - c.fp * c.fn, np.sqrt(margins))


_FORMULAS: dict[str, Callable[[Confusion], Array]] = {
    "balanced_accuracy": lambda c: (rate("youden", c) + 1) / 2,
    "f1": lambda c: ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn),
    "mcc": _mcc,
    "youden": lambda c: ratio(c.tp * c.tn - c.fp * c.fn, (c.tp + c.fn) * (c.fp + c.tn)),
    "lr_plus": lambda c: ratio(rate("tpr", c), rate("fpr", c)),
    "lr_minus": lambda c: ratio(rate("fnr", c), rate("specificity", c)),
}


def rate(name: str, cells: Confusion, setting: Setting = Setting()) -> Array:
    """Return a rate. Counts stay as observed; the others are at the setting's prevalence."""
    if name in COUNTS:
        counted: Array = cells.tp + cells.fp if name == "alerts" else getattr(cells, name)
        return counted
    if name not in WITHIN_CLASS:
        cells = cells.at_prevalence(setting.prevalence)
    if name == "cost":
        return float(setting.cost_fp) * cells.fp + float(setting.cost_fn) * cells.fn
    if name in PROPORTIONS:
        return ratio(*(cell_sum(cells, weights) for weights in PROPORTIONS[name]))
    return _FORMULAS[name](cells)


def bounds_of(name: str) -> tuple[float, float]:
    if name in ("mcc", "youden"):
        return -1, 1
    return (0, math.inf) if name in (*COUNTS, "cost", "lr_plus", "lr_minus") else (0, 1)
