"""What inference is asked for, and what it returns, with one value for each row of a table."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from rocsolid.errors import InputError, option, shown
from rocsolid.measures.rates import check_share
from rocsolid.ranking.keys import Array

METHODS = "wald", "logit", "newcombe", "hanley-mcneil", "bootstrap", "bca", "none"
MOST_RESAMPLES = 1_000_000


@dataclass(frozen=True)
class Options:
    """How intervals are to be made. A `method` of None takes each metric's default."""

    method: str | None = None
    confidence_level: float = 0.95
    n_resamples: int = 2000
    rng: Any = 0

    def __post_init__(self) -> None:
        if self.method is not None:
            check_choice(self.method, "method", METHODS)
        check_share(self.confidence_level, "confidence_level", "0.95")
        check_count(self.n_resamples, "n_resamples", 2, MOST_RESAMPLES)
        is_seed = isinstance(self.rng, Integral) and int(self.rng) >= 0
        if not (is_seed or self.rng is None or isinstance(self.rng, np.random.Generator)):
            raise InputError(
                f"{option('rng')} is {shown(self.rng)}. Pass a seed of 0 or more, or a Generator."
            )

    @property
    def resamples(self) -> bool:
        return self.method in ("bootstrap", "bca")

    @cached_property
    def seed(self) -> int:
        return int(np.random.default_rng(self.rng).integers(2**63))


def check_choice(value: Any, name: str, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{option(name)} is {shown(value)}. Use one of {', '.join(choices)}.")


def check_count(value: Any, name: str, least: int, most: int) -> None:
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(
            f"{option(name)} is {shown(value)}. Pass a whole number from {least} to {most:,}."
        )


class Remarks:
    """Text for some of a table's rows, kept as masks so that no loop runs over the rows."""

    def __init__(self) -> None:
        self._masks: dict[str, Array] = {}

    def add(self, where: Any, text: str) -> None:
        if np.any(where):
            self._masks[text] = self._masks.get(text, False) | np.asarray(where)

    def joined(self, size: int, separator: str) -> tuple[Array, list[str | None]]:
        """Return a code for each row, and the text of each code: None where there is none."""
        codes = np.zeros(size, np.int64)
        texts: list[str | None] = [None]
        for text, where in self._masks.items():
            marked = np.broadcast_to(where, size)
            present = np.bincount(codes[marked], minlength=len(texts)) > 0
            codes[marked] = (len(texts) + np.cumsum(present) - 1)[codes[marked]]
            texts += [
                separator.join(filter(None, [texts[i], text])) for i in np.flatnonzero(present)
            ]
        return codes, texts


@dataclass
class Estimate:
    """Values with their uncertainty. NaN stands for null."""

    value: Array
    se: Array = field(init=False)
    low: Array = field(init=False)
    high: Array = field(init=False)
    method: Remarks = field(default_factory=Remarks)
    note: Remarks = field(default_factory=Remarks)

    def __post_init__(self) -> None:
        self.se, self.low, self.high = np.full((3, self.value.size), np.nan)

    @property
    def defined(self) -> Array:
        defined: Array = ~np.isnan(self.value)
        return defined

    def set_interval(self, low: Array, high: Array, method: str) -> None:
        """Keep the bounds that have some width; others would claim a false certainty."""
        with np.errstate(invalid="ignore"):
            sound = self.defined & (high - low > 4e-15 * np.abs(self.value))  # more than rounding
        self.low, self.high = np.where(sound, low, np.nan), np.where(sound, high, np.nan)
        self.method.add(sound, method)

    def widen(self, where: Array, low: Array, high: Array, method: str) -> None:
        """Make the intervals at `where` include these bounds, given for those rows alone."""
        self.low[where], self.high[where] = (
            np.fmin(self.low[where], low),
            np.fmax(self.high[where], high),
        )
        self.method.add(where, method)

    def explain_gaps(self, where: Any, reason: str) -> None:
        """Give the reason in the rows at `where` that have a value but no interval."""
        self.note.add(where & self.defined & np.isnan(self.low), reason)
