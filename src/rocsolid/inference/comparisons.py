"""Differences between scores on the same rows, and between groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement

import numpy as np

from rocsolid.errors import InputError, counted, option
from rocsolid.inference import design, intervals
from rocsolid.inference.bootstrap import resample
from rocsolid.inference.clusters import clusters_of
from rocsolid.inference.curves import Curves, RowCurves
from rocsolid.inference.estimates import add_resampled_interval, note_missing_class
from rocsolid.inference.influence import has_influence
from rocsolid.inference.results import Estimate, Options, Remarks
from rocsolid.measures.areas import ratio
from rocsolid.measures.metrics import WHOLE_CURVE, Metric
from rocsolid.ranking.keys import Array
from rocsolid.ranking.threads import map_whole_jobs

ADJUSTMENTS = "holm", "bonferroni", "bh", "none"
_ZERO_VARIANCE = "The variance of the difference is zero"


@dataclass
class Difference:
    """First minus second, with its test."""

    estimate: Estimate
    statistic: Array = field(init=False)
    p: Array = field(init=False)

    def __post_init__(self) -> None:
        self.statistic, self.p = np.full((2, self.estimate.value.size), np.nan)


def _uses_influence(metric: Metric, options: Options) -> bool:
    """Say whether to test by influence values, or else by the bootstrap."""
    if options.method is None:
        return metric.name in ("auc", "gini")
    if options.method == "bootstrap" or (options.method == "wald" and has_influence(metric)):
        return options.method == "wald"
    smooth = "wald or bootstrap" if has_influence(metric) else "bootstrap"
    raise InputError(
        f"{option('method')} is {options.method!r}, but a difference in {metric.name} "
        f"takes {smooth}."
    )


def paired(first: RowCurves, second: RowCurves, metric: Metric, options: Options) -> Difference:
    """Compare two scores of the same rows on each curve."""
    smooth = _uses_influence(metric, options)

    def measure(curves: RowCurves) -> Array:
        if smooth:
            _influence(curves, metric)
        return metric.measure(curves.located(metric.detail))

    one, other = map_whole_jobs(measure, [first, second], first.rows.scores.size)
    with np.errstate(invalid="ignore"):
        result = Difference(Estimate(one - other))
    note_missing_class(result.estimate, first.counts())
    units = design.unit_counts(first)
    if first.omitted:
        shared = counted(first.sample.n_rows, "row")
        result.estimate.note.add(True, f"Uses the {shared} that both scores have.")
    if smooth:
        with np.errstate(invalid="ignore"):
            gap = _influence(first, metric) - _influence(second, metric)
        variance = design.covariance(first, gap, gap, metric.within_class)
        _test_by_variance(result, variance, units[2], None, metric, options)
    elif result.estimate.defined.any():
        (ones,), (others,) = resample(
            [first, second],
            [metric.measure],
            metric.detail,
            options,
            fix_classes=metric.within_class,
        )
        _test_by_replicates(result, ones, others, units[:2].min(axis=0) < 2, options)
    estimate = result.estimate
    estimate.note.add(~estimate.defined & (units[:2] > 0).all(axis=0), "Undefined for a score.")
    same = (estimate.se == 0) & (estimate.value == 0)
    result.statistic[same], result.p[same] = 0, 1
    # Two perfect scores agree only because this sample was easy, which bounds nothing.
    alike = same & ~np.isin(one, metric.bounds)
    estimate.low[alike] = estimate.high[alike] = 0
    estimate.method.add(alike, _method_name(metric) if smooth else "bootstrap")
    estimate.note.add(alike, f"{_ZERO_VARIANCE}: on these rows the two do not differ at all.")
    estimate.note.add(same & ~alike, f"{_ZERO_VARIANCE}: both are at the limit, so no interval.")
    _note_no_test(result)
    return result


def _method_name(metric: Metric) -> str:
    return "delong" if metric.name in ("auc", "gini") else "wald"


def _note_no_test(result: Difference) -> None:
    untested = (result.estimate.se == 0) & np.isnan(result.p)
    result.estimate.note.add(untested, f"{_ZERO_VARIANCE}, so there is no interval or p-value.")


def _influence(curves: RowCurves, metric: Metric) -> Array:
    """Each score is in several pairs, so its influence is kept."""
    if (key := f"influence on {metric.name}") not in curves.memo:
        curves.memo[key] = design.cell_influence(curves, metric)
    influence: Array = curves.memo[key]
    return influence


def between_groups(
    curves: Curves, first: Array, second: Array, metric: Metric, options: Options
) -> Difference:
    """Compare the curves of one score at these pairs of segments."""
    values = metric.measure(curves.ranking(metric.detail))
    with np.errstate(invalid="ignore"):
        result = Difference(Estimate(values[first] - values[second]))
    result.estimate.note.add(~result.estimate.defined, "Undefined in one of the two groups.")
    units = design.unit_counts(curves)
    if not _uses_influence(metric, options):
        ((replicates,),) = resample(
            [curves], [metric.measure], metric.detail, options, fix_classes=metric.within_class
        )
        lonely = units[:2].min(axis=0) < 2
        _test_by_replicates(
            result,
            replicates[:, first],
            replicates[:, second],
            lonely[first] | lonely[second],
            options,
        )
        _note_no_test(result)
        return result
    variances = design.variance(curves, metric, values)
    total = variances[first] + variances[second]
    shakiness = ratio(variances**2, units[2] - 1)
    freedom = ratio(total**2, shakiness[first] + shakiness[second])  # Welch and Satterthwaite
    if curves.clustered:
        total = total - 2 * _shared_clusters(
            curves.in_memory("Clustered variance"), metric, first, second
        )
        total[total < 1e-12 * (variances[first] + variances[second])] = 0
    _test_by_variance(result, total, units[2, first] + units[2, second], freedom, metric, options)
    _note_no_test(result)
    return result


def _shared_clusters(curves: RowCurves, metric: Metric, first: Array, second: Array) -> Array:
    """Return the covariance of pairs of curves that comes from clusters with rows in both."""
    from scipy.sparse import csr_array

    clusters = clusters_of(curves)
    shape = curves.n_segments, int(clusters.cluster.max(initial=0)) + 1
    neg, pos = (
        csr_array((totals, (clusters.segment, clusters.cluster)), shape=shape)
        for totals in design.cluster_totals(curves, _influence(curves, metric)).T
    )
    cross = neg[first] * pos[second] + pos[first] * neg[second]
    sums = [
        (terms).sum(axis=1) for terms in (neg[first] * neg[second], pos[first] * pos[second], cross)
    ]
    factors = design.corrections(curves, metric.within_class)
    covariance: Array = (np.sqrt(factors[:, first] * factors[:, second]) * sums).sum(axis=0)
    return covariance


def _test_by_variance(
    result: Difference,
    variance: Array,
    n_units: Array,
    freedom: Array | None,
    metric: Metric,
    options: Options,
) -> None:
    estimate = result.estimate
    variance = np.where(variance * n_units < 1e-28, 0, variance)  # rounding in equal influences
    estimate.se = np.sqrt(np.where(np.isfinite(estimate.value), variance, np.nan))
    margin = intervals.critical_value(options.confidence_level, freedom) * estimate.se
    width = metric.bounds[1] - metric.bounds[0]
    name = _method_name(metric) + ("" if freedom is None else "-welch")
    estimate.set_interval(*intervals.wald(estimate.value, margin, (-width, width)), name)
    _test(result, freedom)


def _test_by_replicates(
    result: Difference, first: Array, second: Array, lonely: Array, options: Options
) -> None:
    with np.errstate(invalid="ignore"):
        replicates = np.where(lonely, np.nan, first - second)
    add_resampled_interval(result.estimate, replicates, None, options)
    result.estimate.se[result.estimate.se < 1e-15 * np.abs(result.estimate.value)] = 0
    _test(result, None)


def _test(result: Difference, freedom: Array | None) -> None:
    from scipy.special import ndtr, stdtr

    estimate = result.estimate
    certain = estimate.se == 0
    result.statistic = np.where(certain, np.nan, ratio(estimate.value, estimate.se))
    tail = -np.abs(result.statistic)
    result.p = 2 * (ndtr(tail) if freedom is None else stdtr(freedom, tail))
    estimate.explain_gaps(~certain, "Too few rows, or too little spread, for an interval.")


def adjusted(p: Array, how: str) -> Array:
    """Adjust the p-values that exist for their number."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    rising, n = p[order], order.size
    if how == "holm":
        rising = np.maximum.accumulate(rising * np.arange(n, 0, -1))
    elif how == "bh":
        rising = np.minimum.accumulate((rising * n / np.arange(1, n + 1))[::-1])[::-1]
    elif how == "bonferroni":
        rising = rising * n
    result = np.full(p.size, np.nan)
    result[order] = np.minimum(rising, 1)
    return result


def verdicts(low: Array, high: Array, margin: float, metric: Metric) -> Array:
    """Judge each difference against the loss tolerated."""
    worst, best = (low, high) if metric.higher_is_better else (-high, -low)
    return np.select([worst > -margin, best < -margin], ["pass", "worse"], "inconclusive")


def omnibus(scores: Sequence[RowCurves]) -> tuple[Array, Array, Array, Remarks]:
    """Test on each curve that all the scores' AUCs are equal: statistic, df, p and notes."""
    from scipy.special import chdtrc

    metric, base, size = WHOLE_CURVE["auc"], scores[0], len(scores) - 1
    gaps = [_influence(curves, metric) - _influence(base, metric) for curves in scores[1:]]
    values = [metric.measure(curves.ranking(metric.detail)) for curves in scores]
    differences = np.stack(values[1:], axis=1) - values[0][:, None]
    matrix = np.empty((base.n_segments, size, size))
    for i, j in combinations_with_replacement(range(size), 2):
        matrix[:, i, j] = matrix[:, j, i] = design.covariance(base, gaps[i], gaps[j], True)
    usable = np.isfinite(matrix).all(axis=(1, 2)) & ~np.isnan(values[0])
    spreads, axes = np.linalg.eigh(np.nan_to_num(matrix))
    along = np.einsum("sij,si->sj", axes, np.nan_to_num(differences))
    real = spreads > np.maximum(
        1e-10 * spreads[:, -1:], 1e-28 / np.maximum(base.counts().sum(axis=0), 1)[:, None]
    )
    certain = (~real & (np.abs(along) > 1e-9)).any(axis=1)
    statistic = np.where(
        usable & ~certain, np.where(real, ratio(along**2, spreads), 0).sum(axis=1), np.nan
    )
    df = np.where(usable, real.sum(axis=1), np.nan)
    p = np.where((df == 0) & ~certain, 1, chdtrc(df, statistic))
    notes = Remarks()
    notes.add(~usable, "Undefined: each class needs at least two sampling units.")
    notes.add(usable & certain, f"{_ZERO_VARIANCE} for some scores, so there is no p-value.")
    notes.add(usable & ~certain & (df < size), "Some scores rank alike, which lowers df.")
    notes.add(
        base.omitted > 0, f"Uses the {counted(base.sample.n_rows, 'row')} that all scores have."
    )
    return statistic, df, p, notes
