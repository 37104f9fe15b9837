"""Intervals for the rates at a threshold that is taken as fixed."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rocsolid.inference import intervals
from rocsolid.inference.clusters import clusters_of
from rocsolid.inference.curves import Curves
from rocsolid.inference.design import sum_of_squares, unit_counts
from rocsolid.inference.results import Estimate
from rocsolid.measures import rates
from rocsolid.measures.areas import ratio
from rocsolid.measures.choice import choose, detail_for
from rocsolid.measures.metrics import Metric
from rocsolid.measures.rates import PROPORTIONS, Confusion, Setting
from rocsolid.measures.rules import Rule
from rocsolid.ranking.blocks import Detail, Stretch
from rocsolid.ranking.keys import Array

_CALL_NOTHING = Rule("", "fixed", None)


@dataclass(frozen=True, slots=True)
class Table:
    """Confusion matrices with their sampling spread.

    `squares` sums the rows' squared weights in each cell. With clusters, `products` sums the
    products of each cluster's cell totals, with shape (4, 4, segments).
    """

    cells: Confusion
    squares: Confusion
    z: Any
    products: Array | None = None
    units: Array | None = None

    def variance(self, gradient: Any) -> Array:
        """Return the delta-method variance of a rate that the weights' scale cannot move."""
        if self.products is None or self.units is None:
            terms = [g * g * square for g, square in zip(gradient, self.squares, strict=True)]
            return np.asarray(sum(terms))
        gradient = np.array([np.broadcast_to(g, self.units.shape) for g in gradient])
        spread = np.maximum(np.einsum("is,ijs,js->s", gradient, self.products, gradient), 0)
        return np.where(self.units > 1, spread * self.units / np.maximum(self.units - 1, 1), np.nan)

    def proportion(self, name: str) -> tuple[Array, Array]:
        """Return a proportion and its effective sample size."""
        top, bottom = PROPORTIONS[name]
        share, total = rates.rate(name, self.cells), rates.cell_sum(self.cells, bottom)
        size = ratio(total * total, rates.cell_sum(self.squares, bottom))
        if self.products is None:
            return share, size
        spread = self.variance([t - share * b for t, b in zip(top, bottom, strict=True)])
        # A proportion of 0 or 1 hides how alike a cluster's rows are, so take them as identical.
        fewest = ratio(total * total, np.einsum("i,ijs,j->s", bottom, self.products, bottom))
        seen = np.where(
            share * (1 - share) > 0, ratio(share * (1 - share) * total * total, spread), fewest
        )
        return share, np.where(np.isnan(spread), np.nan, np.minimum(size, seen))

    def wilson(self, name: str) -> intervals.Bounds:
        return intervals.wilson(*self.proportion(name), self.z)

    def standard_error(self, name: str, setting: Setting) -> Array:
        """Differentiate the rate's own formula by a complex step, which loses no digits."""
        step = 1e-30 * np.fmax(sum(self.cells), 1e-200)
        with np.errstate(all="ignore"):
            gradient = [
                rates.rate(name, self.cells._replace(**{cell: value + 1j * step}), setting).imag
                / step
                for cell, value in self.cells._asdict().items()
            ]
            return np.sqrt(self.variance(gradient))


def table_at(curves: Curves, rule: Rule | None, setting: Setting, level: float) -> Table:
    """Return the confusion matrices at the thresholds that a rule chooses."""
    rule, detail = (_CALL_NOTHING, Detail.RUNS) if rule is None else (rule, detail_for(rule))
    ranking = curves.ranking(detail)
    if (found := ranking.memo.get((rule, setting, level))) is not None:
        assert isinstance(found, Table)
        return found
    choice = choose(ranking, rule, setting, curves.unit)
    squares = choice.cells
    if not ranking.whole:
        (fp, tp), (tn, fn) = (
            sum_of_squares(
                ranking, partial(_side, key=choice.key, calls=choice.calls, called=side), detail
            )
            for side in (True, False)
        )
        squares = Confusion(tp, fp, fn, tn)
    table = Table(choice.cells, squares, intervals.critical_value(level))
    if curves.clustered:
        rows, clusters = curves.in_memory("Clustered variance").rows, clusters_of(curves)
        segment = rows.segment_of(slice(None)) if curves.n_segments > 1 else 0
        called = choice.calls[segment] & (rows.coding.keys(rows.scores) <= choice.key[segment])
        totals = clusters.totals(np.uint8(2) * ~called + ~rows.positive, 4, rows.mass)
        products = clusters.products(totals, totals)
        units = unit_counts(curves)[2]
        table = Table(
            choice.cells, squares, intervals.critical_value(level, units - 1), products, units
        )
    ranking.memo[rule, setting, level] = table
    return table


def _side(stretch: Stretch, key: Array, calls: Array, called: bool) -> Array:
    """Mark with 1 the blocks on one side of their segment's threshold."""
    segment = stretch.blocks.segment
    above = stretch.per_block(calls[segment]) & (
        stretch.blocks.key <= stretch.per_block(key[segment])
    )
    return np.tile(above == called, (2, 1)).astype(float)


def add_rate_interval(estimate: Estimate, table: Table, metric: Metric) -> None:
    """Give a rate its standard error and interval. Counts and costs are totals, and get none."""
    name, setting, value = metric.rate, metric.setting, estimate.value
    if name is None or name in (*rates.COUNTS, "cost"):
        return
    se = table.standard_error(name, setting)
    se = np.where(se < 1e-14 * np.abs(value), 0, se)  # rounding in a rate that cannot vary
    estimate.se = np.where(np.isfinite(se) & np.isfinite(value), se, np.nan)
    if metric.as_sampled and name in PROPORTIONS:
        estimate.set_interval(*table.wilson(name), "wilson")
    elif metric.as_sampled and name == "f1":  # a rising function of tp / (tp + fp + fn)
        low, high = table.wilson("jaccard")
        estimate.set_interval(2 * low / (1 + low), 2 * high / (1 + high), "wilson")
    elif name in ("youden", "balanced_accuracy"):
        low, high = _youden_bounds(table)
        shift = name == "balanced_accuracy"
        estimate.set_interval(
            (low + shift) / (1 + shift), (high + shift) / (1 + shift), "wilson-hybrid"
        )
    else:
        method = "log" if metric.bounds[1] == np.inf else "logit"
        estimate.set_interval(
            *intervals.transformed(value, table.z * estimate.se, metric.bounds), method
        )
    estimate.explain_gaps(True, "An empty cell, or a single sampling unit, leaves no interval.")


def _youden_bounds(table: Table) -> intervals.Bounds:
    """Combine the Wilson intervals of TPR and specificity by squaring and adding their arms."""
    names = "tpr", "specificity"
    first, second = (rates.rate(name, table.cells) for name in names)
    correlation = np.zeros(first.size)
    if table.products is not None:  # only clusters tie the two classes together
        one, other, both = (table.standard_error(name, Setting()) for name in (*names, "youden"))
        varies = (first % 1 > 0) & (second % 1 > 0) & (np.minimum(one, other) > 1e-12)
        shared = ratio(both**2 - one**2 - other**2, 2 * one * other)
        correlation = np.where(varies, np.clip(shared, -1, 1), 0)
    bounds = []
    for sign, a, b in zip((-1, 1), *(table.wilson(name) for name in names), strict=True):
        a, b = a - first, b - second
        reach = np.sqrt(np.maximum(a * a + b * b + 2 * correlation * a * b, 0))
        bounds.append(np.clip(first + second - 1 + sign * reach, -1, 1))
    return bounds[0], bounds[1]
