"""Each metric's value on each curve, with the interval that suits it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rocsolid.errors import option
from rocsolid.inference import design, intervals
from rocsolid.inference.bootstrap import resample, standard_error
from rocsolid.inference.curves import Curves, RowsLostError, RowsNeededError
from rocsolid.inference.influence import has_influence
from rocsolid.inference.rate_intervals import add_rate_interval, table_at
from rocsolid.inference.results import Estimate, Options
from rocsolid.measures import rates
from rocsolid.measures.choice import choose
from rocsolid.measures.metrics import WHOLE_CURVE, Metric
from rocsolid.ranking.blocks import NEG, POS, Detail
from rocsolid.ranking.keys import Array

#: With fewer errors than this expected, a standard error is too unsure to stand alone.
FEW = 5
BIASED = "A maximum over thresholds is biased upwards, so it has no interval."


def estimate_all(
    curves: Curves, metrics: Sequence[Metric], options: Options, *, locked: bool = False
) -> list[Estimate]:
    """Estimate each metric. With `locked`, default intervals take a rule's threshold as fixed."""
    ranking = curves.ranking(max(metric.detail for metric in metrics))
    estimates = [Estimate(metric.measure(ranking).astype(float)) for metric in metrics]
    resampled: dict[bool, list[tuple[Metric, Estimate]]] = {}
    for metric, estimate in zip(metrics, estimates, strict=True):
        _note_undefined(estimate, curves, metric)
        fixed = metric.rate is not None and (
            locked or metric.rule is None or metric.rule.kind == "fixed"
        )
        if options.method == "none":
            continue
        if metric.is_the_optimum if fixed and not options.resamples else metric.optimised:
            estimate.explain_gaps(True, BIASED)
        elif options.method == "bca" and not has_influence(metric):
            estimate.explain_gaps(True, unsuited(options))
        elif options.resamples or (
            options.method is None and not fixed and not has_influence(metric)
        ):
            resampled.setdefault(metric.within_class, []).append((metric, estimate))
        elif fixed:
            table = table_at(curves, metric.rule, metric.setting, options.confidence_level)
            add_rate_interval(estimate, table, metric)
        elif has_influence(metric):
            _add_smooth(estimate, curves, metric, options)
        else:
            estimate.explain_gaps(True, unsuited(options))
    for fix_classes, pairs in resampled.items():
        _add_resampled(pairs, curves, options, fix_classes)
    return estimates


def unsuited(options: Options) -> str:
    return f"The {options.method} interval does not apply to this metric; the bootstrap does."


def note_missing_class(estimate: Estimate, counts: Array) -> None:
    """Say which class is missing in the undefined rows."""
    undefined = ~estimate.defined
    if undefined.any():
        no_neg, no_pos = counts[NEG] == 0, counts[POS] == 0
        estimate.note.add(undefined & no_pos & no_neg, "Undefined: no rows.")
        estimate.note.add(undefined & no_pos & ~no_neg, "Undefined: no positive rows.")
        estimate.note.add(undefined & no_neg & ~no_pos, "Undefined: no negative rows.")


def _note_undefined(estimate: Estimate, curves: Curves, metric: Metric) -> None:
    note_missing_class(estimate, curves.counts())
    if metric.loss is not None:
        estimate.note.add(np.isinf(estimate.value), "A row's own class has probability 0.")
    if metric.rule is None:
        return
    ranking = curves.ranking(metric.detail)
    choice = choose(ranking, metric.rule, metric.setting, curves.unit)
    unmet = ranking.defined & np.isnan(choice.cells.tp)
    estimate.note.add(unmet, f"Undefined: no threshold meets {metric.rule.text}.")
    estimate.note.add(ranking.defined & ~unmet & ~estimate.defined, "Undefined: it is 0/0 here.")


def _add_smooth(estimate: Estimate, curves: Curves, metric: Metric, options: Options) -> None:
    if metric.name == "gini":  # AUC's sums serve both
        auc = WHOLE_CURVE["auc"]
        spread = 4 * design.variance(curves, auc, auc.measure(curves.ranking(Detail.RUNS)))
    else:
        spread = design.variance(curves, metric, estimate.value)
    units = design.unit_counts(curves)
    freedom = units[2] - 1 if curves.clustered else None
    add_smooth_interval(
        estimate, spread, lambda: design.effective_sizes(curves), freedom, metric, options
    )
    noun, name = (
        " cluster" * curves.clustered,
        "DeLong variance" if metric.within_class else "variance",
    )
    for label, side in ((POS, "positive"), (NEG, "negative")):
        single = (units[label] == 1) & np.isnan(estimate.se)
        estimate.note.add(single & estimate.defined, f"Only 1 {side}{noun}: no {name}.")


def add_smooth_interval(
    estimate: Estimate,
    variance: Array,
    effective_sizes: Callable[[], Array],
    freedom: Array | None,
    metric: Metric,
    options: Options,
) -> None:
    """Give a metric with influence values its interval, by the method asked for or the default."""
    value, (least, most) = estimate.value, metric.bounds
    estimate.se = np.sqrt(np.where(np.isfinite(value), np.maximum(variance, 0), np.nan))
    is_auc = metric.name in ("auc", "gini")
    method = options.method if is_auc or options.method in ("wald", "logit") else None
    z = intervals.critical_value(options.confidence_level, None if method else freedom)
    share = (value - least) / (most - least) if most < np.inf else value

    def rescaled(bounds: intervals.Bounds) -> intervals.Bounds:
        return least + (most - least) * bounds[0], least + (most - least) * bounds[1]

    if method == "newcombe":
        sizes = effective_sizes()
        estimate.set_interval(
            *rescaled(intervals.newcombe(share, sizes[POS], sizes[NEG], z)), method
        )
    elif method in ("wald", "hanley-mcneil"):
        if method != "wald":
            sizes = effective_sizes()
            estimate.se = (most - least) * intervals.hanley_mcneil_se(share, sizes[POS], sizes[NEG])
        estimate.set_interval(*intervals.wald(value, z * estimate.se, metric.bounds), method)
    else:
        bounds = intervals.transformed(value, z * estimate.se, metric.bounds)
        estimate.set_interval(*bounds, "logit" if most < np.inf else "log")
    if method is None and (is_auc or metric.name == "ap"):
        sizes = effective_sizes()
        size = sizes.min(axis=0) if is_auc else sizes[POS]
        few = (size * np.minimum(share, 1 - share) < FEW) | np.isnan(estimate.low)
        if (few := few & ~np.isnan(estimate.se)).any():
            at: Any = z if np.ndim(z) == 0 else z[few]
            if is_auc:
                wider = intervals.newcombe(share[few], sizes[POS, few], sizes[NEG, few], at)
            else:
                wider = intervals.wilson(share[few], size[few], at)
            estimate.widen(few, *rescaled(wider), "newcombe" if is_auc else "wilson")
    hint = f" Leave out {option('method')} for one that allows for that." * bool(method and is_auc)
    estimate.explain_gaps(~np.isnan(estimate.se), f"The variance is zero: no interval.{hint}")


def _add_resampled(
    pairs: Sequence[tuple[Metric, Estimate]], curves: Curves, options: Options, fix_classes: bool
) -> None:
    metrics = [metric for metric, _ in pairs]
    detail, measures = max(m.detail for m in metrics), [m.measure for m in metrics]
    if not any(estimate.defined.any() for _, estimate in pairs):
        return
    try:
        own = curves.in_memory("The bca interval") if options.method == "bca" else None
        (replicates,) = resample([curves], measures, detail, options, fix_classes=fix_classes)
    except RowsNeededError as error:
        if options.method is not None and not isinstance(error, RowsLostError):
            raise
        for _, estimate in pairs:
            estimate.explain_gaps(True, str(error))
        return
    lonely = design.unit_counts(curves)[:2].min(axis=0) < 2
    for (metric, estimate), values in zip(pairs, replicates, strict=True):
        skew = None
        if own is not None:
            skew = design.acceleration(own, design.cell_influence(own, metric))
        values[:, lonely] = np.nan
        add_resampled_interval(estimate, values, skew, options)
        if options.method is None:
            _widen_where_sparse(estimate, curves, metric, options)
        estimate.explain_gaps(lonely, "A class has a single sampling unit: no interval.")
        estimate.explain_gaps(~lonely, NO_SPREAD)


NO_SPREAD = "The resamples are all alike, or mostly undefined: no interval."


def add_resampled_interval(
    estimate: Estimate, replicates: Array, acceleration: Array | None, options: Options
) -> None:
    """Give an estimate its percentile interval or, with an `acceleration`, its BCa interval."""
    lost = np.isnan(replicates).mean(axis=0)
    replicates[:, lost > 0.5] = np.nan
    replicates.sort(axis=0)
    level = options.confidence_level
    estimate.se = np.where(estimate.defined, standard_error(replicates), np.nan)
    if acceleration is None:
        estimate.set_interval(*intervals.percentile(replicates, level), "bootstrap")
    else:
        estimate.set_interval(
            *intervals.bca(replicates, estimate.value, acceleration, level), "bca"
        )
    some_lost = (lost > 0) & ~np.isnan(estimate.low)
    estimate.note.add(some_lost, "Resamples in which it is undefined are left out.")


def _widen_where_sparse(
    estimate: Estimate, curves: Curves, metric: Metric, options: Options
) -> None:
    """Resampling cannot vary what was hardly seen, so include Wilson's interval there."""
    least, most = metric.bounds
    if metric.rate is None:  # an area or error rate: a mean over one class of a bounded quantity
        share, sizes = (estimate.value - least) / (most - least), design.effective_sizes(curves)
        size = sizes.min(axis=0) if metric.within_class else sizes[POS]
        few = size * np.minimum(share, 1 - share) < 2 * FEW
    elif metric.rate in rates.PROPORTIONS and metric.as_sampled:
        table = table_at(curves, metric.rule, metric.setting, options.confidence_level)
        share, size = table.proportion(metric.rate)
        few = size * np.minimum(share, 1 - share) < FEW
    else:
        return
    few &= ~np.isnan(estimate.se)
    z = intervals.critical_value(options.confidence_level)
    low, high = (least + (most - least) * b for b in intervals.wilson(share[few], size[few], z))
    estimate.widen(few, low, high, "wilson")
