"""Average a metric over classes or groups, with an interval that counts each unit once."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from rocsolid.errors import InputError, option
from rocsolid.inference import design
from rocsolid.inference.bootstrap import resample
from rocsolid.inference.curves import Curves, RowCurves, RowsLostError, Study
from rocsolid.inference.estimates import (
    BIASED,
    NO_SPREAD,
    add_resampled_interval,
    add_smooth_interval,
    estimate_all,
    unsuited,
)
from rocsolid.inference.folded import FoldedCurves
from rocsolid.inference.influence import Reader, has_influence, influence_of
from rocsolid.inference.pooling import one_against_one, pooled
from rocsolid.inference.results import Estimate, Options
from rocsolid.inputs.groups import dense_codes
from rocsolid.measures.areas import ratio
from rocsolid.measures.metrics import Metric
from rocsolid.ranking.blocks import NEG, POS, Ranking, Stretch
from rocsolid.ranking.keys import Array

HOW = "macro", "weighted", "rows", "micro", "ovo", "ovo-weighted", "multiclass"
#: For the averages that weigh curves by their mass, how much each class's mass counts.
_MASS_WEIGHTS = {"weighted": (0.0, 1.0), "rows": (1.0, 1.0)}


@dataclass(frozen=True, slots=True)
class Average:
    """An estimate for each group, or for all groups, with the rows behind it.

    `left_out` marks the undefined curves, with shape (curves averaged, estimates).
    """

    estimate: Estimate
    counts: Array
    left_out: Array


@dataclass(frozen=True, slots=True)
class _Mean:
    """A weighted mean over the first axis of segments laid out as (parts, results)."""

    metric: Metric
    how: str
    shape: tuple[int, int]

    def weights(self, ranking: Ranking, values: Array) -> Array:
        """Return each curve's weight, with shape (replicates, parts, results)."""
        weights = np.ones(values.size)
        if self.how in _MASS_WEIGHTS:
            weights = _MASS_WEIGHTS[self.how] @ ranking.totals
        elif self.how == "ovo-weighted":
            weights = ranking.totals[NEG]
        return np.where(np.isnan(values), 0, weights).reshape(-1, *self.shape)

    def of(self, ranking: Ranking, values: Array | None = None) -> Array:
        values = self.metric.measure(ranking) if values is None else values
        weights = self.weights(ranking, values)
        kept = np.where(weights > 0, values.reshape(weights.shape), 0)
        return ratio((weights * kept).sum(axis=1), weights.sum(axis=1)).ravel()


def average(study: Study, curves: Curves, metric: Metric, how: str, options: Options) -> Average:
    """Average over classes, within each group, or else over groups."""
    over_classes = study.classes is not None
    if not over_classes and not study.groups:
        raise InputError(
            f"There is nothing to average: one curve for each score. Pass {option('by')} for "
            f"groups or folds, or a score for each class ({option('classes')})."
        )
    n_results = study.n_groups if over_classes else 1
    given = curves
    if isinstance(curves, FoldedCurves):
        curves = curves.regrouped(metric, how)
    elif how in ("micro", "multiclass"):
        curves = pooled(curves.in_memory(f"The {how} average"), metric, how)
    elif how.startswith("ovo"):
        curves = one_against_one(curves.in_memory("The ovo average"), metric, how != "ovo")
    if not over_classes and how == "micro":
        (estimate,) = estimate_all(curves, [metric], options)
        return Average(estimate, curves.counts(), np.zeros((1, 1), bool))
    mean = _Mean(metric, how, (curves.n_segments // n_results, n_results))
    folded = isinstance(curves, FoldedCurves)
    by_rows = not folded and has_influence(metric) and options.method not in ("none", "bootstrap")
    by_rows = by_rows and (over_classes or curves.clustered or options.method == "bca")
    ranking = (
        curves.in_memory("This average").located(metric.detail)
        if by_rows
        else curves.ranking(metric.detail)
    )
    values = metric.measure(ranking)
    estimate = Estimate(mean.of(ranking, values))
    if options.method != "none" and folded:
        estimate.explain_gaps(True, str(RowsLostError()))
    elif options.method != "none" and estimate.defined.any():
        _add_interval(estimate, curves, mean, values, by_rows, options)
    left_out = np.isnan(values).reshape(mean.shape)
    if how == "multiclass" and metric.name == "brier":  # summed over the classes, not averaged
        for column in (estimate.value, estimate.se, estimate.low, estimate.high):
            column *= study.n_classes
    counts = given.counts().reshape(2, -1, n_results)  # last, so that the ranking above serves
    return Average(estimate, (counts * ~left_out).sum(axis=1), left_out)


def _add_interval(
    estimate: Estimate, curves: Curves, mean: _Mean, values: Array, by_rows: bool, options: Options
) -> None:
    metric = mean.metric
    if metric.optimised:
        estimate.explain_gaps(True, BIASED)
    elif not has_influence(metric) and options.method not in (None, "bootstrap"):
        estimate.explain_gaps(True, unsuited(options))
    elif options.resamples or not has_influence(metric):
        own = curves.in_memory("The bootstrap")
        if own.one_against_one and (own.clustered or own.sample.weight is not None):
            estimate.explain_gaps(True, "Resampling cannot hold these class totals fixed.")
            return
        fix = metric.within_class and mean.how not in _MASS_WEIGHTS
        ((replicates,),) = resample([curves], [mean.of], metric.detail, options, fix_classes=fix)
        skew = _spread(curves, mean, values, estimate.value, True)[1] if by_rows else None
        lonely = (design.unit_counts(curves)[:2].min(axis=0) < 2) & ~np.isnan(values)
        lonely = lonely.reshape(mean.shape).any(axis=0)
        replicates[:, lonely] = np.nan
        add_resampled_interval(estimate, replicates, skew, options)
        estimate.explain_gaps(
            lonely, "A curve has a class with a single sampling unit: no interval."
        )
        estimate.explain_gaps(~lonely, NO_SPREAD)
    else:
        variance, _, sizes, freedom = _spread(curves, mean, values, estimate.value, by_rows)
        add_smooth_interval(estimate, variance, lambda: sizes, freedom, metric, options)
        estimate.explain_gaps(np.isnan(estimate.se), "Too few sampling units: no interval.")


def _spread(
    curves: Curves, mean: _Mean, values: Array, averages: Array, by_rows: bool
) -> tuple[Array, Array | None, Array, Array | None]:
    """Return each average's variance, BCa acceleration, effective class sizes and freedom."""
    metric, shape = mean.metric, mean.shape
    ranking = curves.ranking(metric.detail)
    weights = mean.weights(ranking, values)[0]
    shares = np.nan_to_num(ratio(weights, weights.sum(axis=0)))
    with np.errstate(invalid="ignore"):
        gaps = np.where(weights > 0, values.reshape(shape) - averages, 0)
    factors = design.corrections(curves, metric.within_class)[:2]
    lonely = np.isnan(factors).any(axis=0)
    scale = np.where(lonely, 0, shares.ravel() * np.sqrt(factors))
    # A curve's weight is itself a sum over its rows, so each row also pulls towards its curve.
    pull = np.where(lonely, 0, np.nan_to_num(ratio(gaps, weights.sum(axis=0))).ravel())
    shift = np.outer(_MASS_WEIGHTS.get(mean.how, (0.0, 0.0)), pull)
    read = partial(_adjusted, read=influence_of(metric, ranking, values), scale=scale, shift=shift)
    skew = freedom = None
    sizes = np.nan_to_num(design.effective_sizes(curves)).reshape(2, *shape)
    sizes = ratio(1, np.where(shares > 0, ratio(shares**2, sizes), 0).sum(axis=1))
    if by_rows:
        own = curves.in_memory("This average")
        influence, count, result = _unit_influence(own, read, metric, shape[1])
        variance = np.bincount(result, influence**2 * (1 if count is None else count), shape[1])
        skew = design.skewness_term(influence, count, result, shape[1])
        units = np.bincount(result, count, shape[1])
        sizes, freedom = np.minimum(sizes, units), units - 1 if curves.clustered else None
    else:
        variance = (
            design.sum_of_squares(ranking, read, metric.detail)
            .sum(axis=0)
            .reshape(shape)
            .sum(axis=0)
        )
    # A curve with one unit in a class shows no spread of its own: use its gap from the average.
    alone, n_curves = lonely.reshape(shape) & (weights > 0), (weights > 0).sum(axis=0)
    between = np.where(alone, shares * gaps, 0) ** 2
    correction = np.where(n_curves > 1, n_curves / np.maximum(n_curves - 1, 1), np.nan)
    variance = variance + np.where(alone.any(axis=0), between.sum(axis=0) * correction, 0)
    return variance, skew, sizes, freedom


def _adjusted(stretch: Stretch, read: Reader, scale: Array, shift: Array) -> Array:
    """Turn influence on a curve into influence on its average."""
    segment, values = stretch.blocks.segment, read(stretch)
    for label in (NEG, POS):
        factor = stretch.per_block(scale[label, segment])
        with np.errstate(invalid="ignore"):
            values[label] = np.where(factor > 0, values[label] * factor, 0)
        values[label] += stretch.per_block(shift[label, segment])
    return values


def _unit_influence(
    curves: RowCurves, read: Reader, metric: Metric, n_results: int
) -> tuple[Array, Array | None, Array]:
    """Return each sampling unit's influence, its copies, and the average that it bears on."""
    sample = curves.sample
    influence = design.spread_to_rows(curves, curves.located(metric.detail), read, sample.n_rows)
    result = np.zeros(sample.n_rows, np.int64)
    if n_results > 1 and sample.groups is not None:
        result += sample.groups.of_row
    if curves.one_against_one:  # each class's total is fixed, so its rows' influence sums to zero
        stratum = result * sample.n_classes + sample.positive.argmax(axis=0)
        weight = np.ones(sample.n_rows) if sample.weight is None else sample.weight
        copies = 1 if sample.count is None else sample.count
        centre = ratio(
            np.bincount(stratum, influence * copies), np.bincount(stratum, weight * copies)
        )
        influence = influence - weight * centre[stratum]
    if sample.cluster is None:
        return influence, sample.count, result
    unit, pairs = dense_codes(sample.cluster.astype(np.int64) * n_results + result)
    totals = np.bincount(unit, influence if sample.count is None else influence * sample.count)
    return totals, None, pairs % n_results
