"""The AUC worked out three ways in exact fractions, as a student would on paper."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from rocsolid.errors import InputError
from rocsolid.measures import areas
from rocsolid.ranking.blocks import Detail, Ranking, all_blocks
from rocsolid.ranking.keys import Array

MOST_STEPS = 30
MOST_GRID_SIDE = 15
_MOST_EXACT_PRECISIONS = 60  # beyond this, the fraction has dozens of digits
_MOST_WEIGHTED_SCORES = 100_000


class Step(NamedTuple):
    """One distinct score: its rows, the curve's point, the trapezoid before it and its rank."""

    threshold: float
    positives: Fraction
    negatives: Fraction
    tp: Fraction
    fp: Fraction
    tpr: Fraction
    fpr: Fraction
    width: Fraction
    height: Fraction
    area: Fraction
    rank: Fraction
    precision: Fraction


@dataclass(frozen=True, kw_only=True)
class Working:
    """Every intermediate result. Past `MOST_STEPS`, `steps` holds the first and the last ones.

    `grid` holds the positives' and the negatives' scores, where there are few enough to pair up.
    `average_precision` is a float where its fraction would be too long to read.
    """

    lower: bool
    weighted: bool
    positives: Fraction
    negatives: Fraction
    steps: tuple[Step, ...]
    hidden_steps: int
    trapezoid_auc: Fraction
    grid: tuple[list[float], list[float]] | None
    pairs_won: Fraction
    pairs_tied: Fraction
    rank_sum: Fraction
    average_precision: Fraction | float
    youden_j: Fraction
    youden_thresholds: tuple[float, ...]

    @property
    def pairs(self) -> Fraction:
        return self.positives * self.negatives

    @property
    def pair_auc(self) -> Fraction:
        return (self.pairs_won + self.pairs_tied / 2) / self.pairs

    @property
    def least_rank_sum(self) -> Fraction:
        return self.positives * (self.positives + 1) / 2

    @property
    def rank_auc(self) -> Fraction:
        return (self.rank_sum - self.least_rank_sum) / self.pairs

    @property
    def auc(self) -> Fraction:
        return self.trapezoid_auc

    @property
    def gini(self) -> Fraction:
        return 2 * self.auc - 1

    def credit(self, positive: float, negative: float) -> Fraction:
        """Return what one pair adds: 1 if it is in the right order, a half if it is tied."""
        return (
            Fraction(1, 2)
            if positive == negative
            else Fraction((positive > negative) != self.lower)
        )


def work_by_hand(ranking: Ranking, unit: float) -> Working:
    """Work through a ranking's one curve."""
    blocks = all_blocks(ranking, Detail.SCORES)
    scores = ranking.coding.scores(blocks.key)
    pos, neg, each = _as_integers(blocks.pos, blocks.neg, ranking.whole, unit)
    tp, fp = np.cumsum(pos), np.cumsum(neg)
    n_pos, n_neg = int(tp[-1]), int(fp[-1])
    # Ranks run from the least positive-looking row. Tied rows share their mean rank.
    twice_middle = 2 * (n_pos + n_neg - tp - fp) + pos + neg

    def step(i: int) -> Step:
        own_pos, own_neg, true, false = (int(values[i]) for values in (pos, neg, tp, fp))
        width, height = Fraction(own_neg, n_neg), Fraction(2 * true - own_pos, 2 * n_pos)
        return Step(
            scores[i].item(),
            own_pos * each,
            own_neg * each,
            true * each,
            false * each,
            Fraction(true, n_pos),
            Fraction(false, n_neg),
            width,
            height,
            width * height,
            (int(twice_middle[i]) * each + 1) / 2,
            Fraction(true, true + false),
        )

    size, half = pos.size, MOST_STEPS // 2
    shown = range(size) if size <= MOST_STEPS else [*range(half), *range(size - half, size)]
    lead = tp * n_neg - fp * n_pos
    precision: Fraction | float = float(areas.average_precision(ranking)[0])
    if np.count_nonzero(pos) <= _MOST_EXACT_PRECISIONS:
        steps = map(step, np.flatnonzero(pos).tolist())
        precision = sum((s.positives * s.precision for s in steps), Fraction()) / (n_pos * each)
    small = ranking.whole and max(n_pos, n_neg) <= MOST_GRID_SIDE
    return Working(
        lower=ranking.coding.lower,
        weighted=not ranking.whole,
        positives=n_pos * each,
        negatives=n_neg * each,
        steps=tuple(map(step, shown)),
        hidden_steps=size - len(shown),
        trapezoid_auc=Fraction(int(neg @ (2 * tp - pos)), 2 * n_pos * n_neg),
        grid=(np.repeat(scores, pos).tolist(), np.repeat(scores, neg).tolist()) if small else None,
        pairs_won=int(pos @ (n_neg - fp)) * each**2,
        pairs_tied=int(pos @ neg) * each**2,
        rank_sum=(int(pos @ twice_middle) * each + n_pos) * each / 2,
        average_precision=precision,
        youden_j=Fraction(int(lead.max()), n_pos * n_neg),
        youden_thresholds=tuple(scores[lead == lead.max()][:MOST_STEPS].tolist()),
    )


def _as_integers(pos: Array, neg: Array, whole: bool, unit: float) -> tuple[Any, Any, Fraction]:
    """Return the masses as integers that cannot overflow, and the weight of one."""
    if whole:
        kind = np.int64 if pos.sum() + neg.sum() < 2**30 else object
        return pos.astype(np.int64).astype(kind), neg.astype(np.int64).astype(kind), Fraction(1)
    if pos.size > _MOST_WEIGHTED_SCORES:
        raise InputError(
            f"Working weighted rows by hand is limited to {_MOST_WEIGHTED_SCORES:,} distinct "
            f"scores, and there are {pos.size:,}. Explain a sample of the rows."
        )
    # Fifteen digits give back the decimals that were typed: 0.1 + 0.2 is 3/10.
    weights = [Fraction(f"{mass * unit:.15g}") for mass in (*pos.tolist(), *neg.tolist())]
    common = math.lcm(*(weight.denominator for weight in weights))
    counts = np.array([int(weight * common) for weight in weights], object)
    return counts[: pos.size], counts[pos.size :], Fraction(1, common)
