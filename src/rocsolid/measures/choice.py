"""Apply a rule to every curve of a ranking."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from rocsolid.measures.cutoffs import counts_at, cutoff
from rocsolid.measures.rates import Confusion, Setting, as_typed
from rocsolid.measures.rules import OPTIMA, Rule
from rocsolid.ranking.blocks import NEG, POS, Detail, Ranking, Stretch
from rocsolid.ranking.keys import Array

_TOLERANCE = 1e-12
_POINT = np.dtype(
    [("segment", "i8"), ("calls", "?"), ("key", "u8"), ("tp", "f8"), ("fp", "f8"), ("merit", "f8")]
)


@dataclass(frozen=True, slots=True)
class Choice:
    """Each segment's chosen point. Its cells are NaN where the rule finds none.

    `key` is the loosest key called positive, where `calls` says that any is. `ties` lists every
    equally good point, by segment and then strictest first.
    """

    cells: Confusion
    key: Array
    calls: Array
    ties: Array


def detail_for(rule: Rule) -> Detail:
    return Detail.SCORES if rule.kind == "fixed" else Detail.THRESHOLDS


def choose(ranking: Ranking, rule: Rule, setting: Setting, unit: float = 1.0) -> Choice:
    """Choose a threshold on each curve. `unit` is the user's weight of a mass of 1."""
    if (rule, setting) not in ranking.memo:
        ranking.memo[rule, setting] = _choose(ranking, rule, setting, unit)
    choice: Choice = ranking.memo[rule, setting]
    return choice


def _choose(ranking: Ranking, rule: Rule, setting: Setting, unit: float) -> Choice:
    n, totals = ranking.n_segments, ranking.totals
    if rule.kind == "fixed":
        edge = ranking.coding.keys(cutoff(ranking.coding.dtype, rule.value, ranking.coding.lower))
        points = np.zeros(n, _POINT)
        points["segment"] = np.arange(n)
        if edge.size:
            points["calls"], points["key"] = True, edge[0]
            points["tp"], points["fp"] = counts_at(ranking, edge[0])
    else:
        slack = 0.0 if ranking.whole and setting.prevalence is None else _TOLERANCE
        limit = (rule.value or 0) / (unit if rule.kind == "alerts" else 1)
        judge = _Judge(rule.kind, limit, slack, setting)
        points = _best_points(ranking, judge)
    chosen = np.zeros(n, _POINT)
    chosen["tp"] = chosen["fp"] = np.nan
    first = np.diff(points["segment"], prepend=-1) > 0
    chosen[points["segment"][first]] = points[first]
    tp, fp = chosen["tp"].copy(), chosen["fp"].copy()
    cells = Confusion(tp, fp, totals[POS] - tp, totals[NEG] - fp)
    return Choice(cells, chosen["key"].copy(), chosen["calls"].copy(), points)


def best_precision(ranking: Ranking, setting: Setting) -> Array:
    """Return the highest precision that each curve attains."""
    points = _best_points(ranking, _Judge("best_precision", 0, 0, setting))
    best = np.full(ranking.n_segments, np.nan)
    best[points["segment"]] = points["merit"]
    return best


@dataclass(frozen=True, slots=True)
class _Judge:
    """Says how good each point is under a rule, on a scale of about 1."""

    kind: str
    limit: float
    slack: float
    setting: Setting

    def merit(self, tp: Any, fp: Any, positives: Any, negatives: Any, exact: bool = False) -> Any:
        """With `exact`, the counts are arrays of fractions and so is the result."""
        number = as_typed if exact else lambda value: float(as_typed(value))
        setting, kind = self.setting, self.kind
        prevalence = None if setting.prevalence is None else number(setting.prevalence)
        if kind in ("youden", "topleft", "cost"):
            miss, alarm = number(setting.cost_fn), number(setting.cost_fp)
            if prevalence is not None:
                miss, alarm = miss * prevalence, alarm * (1 - prevalence)
            elif kind == "cost":
                miss, alarm = miss * positives, alarm * negatives
            miss, alarm = miss / (miss + alarm), alarm / (miss + alarm)
            if kind == "topleft":
                return -miss * (1 - tp / positives) ** 2 - alarm * (fp / negatives) ** 2
            return tp * (miss / positives) - fp * (alarm / negatives)
        if kind in ("fpr", "specificity", "tpr"):
            if kind == "tpr":
                return np.where(tp / positives >= self.limit - self.slack, -fp, -np.inf)
            if kind == "fpr":
                return np.where(fp / negatives <= self.limit + self.slack, tp, -np.inf)
            return np.where((negatives - fp) / negatives >= self.limit - self.slack, tp, -np.inf)
        total = positives + negatives
        if prevalence is not None and kind != "alerts":  # a budget of rows is for these rows
            up, down = prevalence * total / positives, (1 - prevalence) * total / negatives
            tp, fp, positives, negatives = tp * up, fp * down, positives * up, negatives * down
        alerts = tp + fp
        if kind == "accuracy":
            return (tp - fp) / total
        if kind == "f1":
            return 2 * tp / (alerts + positives)
        if kind == "mcc":  # its signed square is rational
            agreement = tp * negatives - fp * positives
            margins = alerts * (total - alerts) * positives * negatives
            return (
                agreement * abs(agreement) / np.where(margins > 0, margins, 1 if exact else np.inf)
            )
        if kind == "best_precision":
            return np.fmax(tp / alerts, 0)
        if kind == "precision":
            return np.where(tp / alerts >= self.limit - self.slack, tp, -np.inf)
        used = alerts if kind == "alerts" else alerts / total
        return np.where(used <= self.limit * (1 + self.slack), tp, -np.inf)

    @property
    def tolerance(self) -> float:
        """How far below the best a point may be and still tie. Bounds compare counts."""
        return _TOLERANCE if self.kind in OPTIMA else 0.0


def _best_points(ranking: Ranking, judge: _Judge) -> Array:
    read = partial(_read_best, judge=judge)
    found = ranking.gather_near(read, Detail.THRESHOLDS, _promising_pieces(ranking, judge))
    found["segment"] = ranking.segment[found["segment"]]
    nothing = np.zeros(ranking.n_segments, _POINT)
    nothing["segment"] = np.arange(ranking.n_segments)
    with np.errstate(all="ignore"):
        nothing["merit"] = judge.merit(nothing["tp"], nothing["fp"], *ranking.totals[::-1])
    points = np.concatenate([nothing, found])
    points = points[ranking.defined[points["segment"]] & (points["merit"] > -np.inf)]
    points = _near_best(points, points["merit"], ranking.n_segments, judge.tolerance)
    points = points[np.argsort(points["segment"], kind="stable")]
    if judge.kind not in OPTIMA:
        # Equal merit under a bound means equal fp, where the last point has the most tp.
        return points[np.diff(points["segment"], append=ranking.n_segments) > 0]
    return _exactly_best(points, ranking, judge) if ranking.whole else points


def _promising_pieces(ranking: Ranking, judge: _Judge) -> Array:
    """Mark the pieces whose best case reaches the merit that some piece's last point has."""
    (fp, tp, negatives, positives), (neg, pos) = ranking.frame.T, ranking.piece_totals.T
    with np.errstate(all="ignore"):
        reached = ranking.highest(judge.merit(tp + pos, fp + neg, positives, negatives))
        # The best case has all the piece's positives first, or as many as a budget allows.
        best_case = judge.merit(tp + pos, fp, positives, negatives)
        if judge.kind in ("alerts", "alert_share"):
            best_case = np.where(
                judge.merit(tp, fp, positives, negatives) > -np.inf, np.inf, -np.inf
            )
    floor = reached[ranking.segment] - 2 * judge.tolerance
    promising: Array = (best_case >= floor) & (best_case > -np.inf) & (pos > 0)
    return promising


def _near_best(points: Array, merit: Array, n_segments: int, tolerance: float) -> Array:
    best = np.full(n_segments, -np.inf)
    np.maximum.at(best, points["segment"], merit)
    return np.compress(merit >= best[points["segment"]] - tolerance, points)


def _exactly_best(points: Array, ranking: Ranking, judge: _Judge) -> Array:
    """Settle near ties in fractions, where the counts are large enough for one to be false."""
    segment = points["segment"]
    setting = judge.setting
    typed = [as_typed(v) for v in (setting.cost_fp, setting.cost_fn, setting.prevalence or 1)]
    fineness = float(np.prod([float(max(f.numerator, f.denominator)) for f in typed])) * 2
    degree = {"youden": 2, "cost": 2, "f1": 2, "accuracy": 1, "topleft": 4, "mcc": 8}[judge.kind]
    if setting.prevalence is not None:
        degree, fineness = 2 * degree, min(fineness, 1e12) ** degree
    rows = ranking.totals.sum(axis=0)[segment]
    doubtful = (np.bincount(segment)[segment] > 1) & (rows**degree * fineness > 0.1 / _TOLERANCE)
    if not doubtful.any():
        return points
    near = points[doubtful]
    counts = near["tp"], near["fp"], *ranking.totals[::-1, near["segment"]]
    tp, fp, positives, negatives = map(np.frompyfunc(Fraction, 1, 1), counts)
    merits = judge.merit(tp, fp, positives, negatives, exact=True)
    starts = np.flatnonzero(np.diff(near["segment"], prepend=-1))
    best = np.repeat(np.maximum.reduceat(merits, starts), np.diff(starts, append=near.size))
    keep = ~doubtful
    keep[doubtful] = merits == best
    return np.compress(keep, points)


def _read_best(stretch: Stretch, judge: _Judge) -> Array:
    """Return each piece's best points. `segment` holds the piece until the caller maps it."""
    blocks = stretch.blocks
    tp, fp, positives, negatives = stretch.counts()
    with np.errstate(all="ignore"):
        merit = judge.merit(tp, fp, positives, negatives)
    # A block without positives only adds false alarms to the point before it.
    merit = np.where(blocks.pos > 0, merit, -np.inf)
    floor = np.maximum(stretch.per_piece(merit, np.fmax) - judge.tolerance, np.finfo(float).min)
    at = np.flatnonzero(merit >= stretch.per_block(floor))
    points = np.empty(at.size, _POINT)
    points["segment"] = stretch.pieces.start + np.searchsorted(blocks.edges, at, "right") - 1
    points["calls"], points["key"] = True, blocks.key[at]
    points["tp"], points["fp"], points["merit"] = tp[at], fp[at], merit[at]
    return points
