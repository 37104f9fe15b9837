"""Interval formulas. Each takes arrays and returns the lower and upper bounds."""

from statistics import NormalDist
from typing import Any

import numpy as np

from rocsolid.measures.areas import ratio
from rocsolid.ranking.keys import Array
from rocsolid.ranking.threads import chunks, parallel_map

Bounds = tuple[Array, Array]
_CHUNK = 1 << 14  # keeps an iteration within the cache


def critical_value(level: float, freedom: Array | None = None) -> Any:
    """Return the two-sided normal quantile, or Student's with these degrees of `freedom`."""
    if freedom is None:
        return -NormalDist().inv_cdf((1 - level) / 2)
    from scipy.special import stdtrit

    distinct, inverse = np.unique(np.maximum(freedom, 1), return_inverse=True)
    return -stdtrit(distinct, (1 - level) / 2)[inverse]


def wald(value: Array, margin: Array, bounds: tuple[float, float]) -> Bounds:
    return np.clip(value - margin, *bounds), np.clip(value + margin, *bounds)


def transformed(value: Array, margin: Array, bounds: tuple[float, float]) -> Bounds:
    """Wald's interval on the logit scale of a bounded range, or else on the log scale."""
    least, most = bounds
    with np.errstate(all="ignore"):
        if most == np.inf:
            factor = np.exp(margin / value)
            return value / factor, value * factor
        share = (value - least) / (most - least)
        odds, factor = share / (1 - share), np.exp(margin / (most - least) / (share * (1 - share)))
        low, high = (least + (most - least) / (1 + 1 / o) for o in (odds / factor, odds * factor))
    flat = ~(margin > 0)
    return np.where(flat, np.nan, low), np.where(flat, np.nan, high)


def wilson(share: Array, size: Array, z: Any) -> Bounds:
    with np.errstate(all="ignore"):
        pull = z * z / size
        centre = (share + pull / 2) / (1 + pull)
        reach = np.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    low, high = np.maximum(centre - reach, 0), np.minimum(centre + reach, 1)
    return np.where(share == 0, 0, low), np.where(share == 1, 1, high)


def _exponential_variance(auc: Array, positives: Any, negatives: Any, pairs: Array) -> Array:
    """Hanley and McNeil's variance for exponential scores, over AUC * (1 - AUC)."""
    return ratio(
        1 + (positives - 1) * (1 - auc) / (2 - auc) + (negatives - 1) * auc / (1 + auc), pairs
    )


def hanley_mcneil_se(auc: Array, positives: Array, negatives: Array) -> Array:
    factor = _exponential_variance(auc, positives, negatives, positives * negatives)
    with np.errstate(invalid="ignore"):
        se: Array = np.sqrt(auc * (1 - auc) * factor)
    return se


def newcombe(auc: Array, positives: Array, negatives: Array, z: Any) -> Bounds:
    """Newcombe's (2006) method 5: the AUCs whose own standard error reaches the observed one.

    It is Wilson's interval with a sample size that depends a little on the bound, so iterating
    that formula converges quickly.
    """
    if auc.size > _CHUNK:
        arrays = np.broadcast_arrays(auc, positives, negatives, z)
        parts = parallel_map(
            lambda c: newcombe(*(a[c] for a in arrays)), chunks(slice(0, auc.size), _CHUNK)
        )
        return np.concatenate([low for low, _ in parts]), np.concatenate(
            [high for _, high in parts]
        )
    mean_size, pairs = (positives + negatives) / 2, positives * negatives
    bounds = np.stack([auc, auc])
    for _ in range(60):
        size = ratio(1, _exponential_variance(bounds, mean_size, mean_size, pairs))
        low, high = wilson(auc, size, z)
        previous, bounds = bounds, np.stack([low[0], high[1]])
        if not (np.abs(bounds - previous) > 1e-14).any():
            break
    return bounds[0], bounds[1]


def quantiles(replicates: Array, shares: Array) -> Array:
    """Return each column's quantile at its own share, passing over NaN. Columns are sorted."""
    last = np.maximum((~np.isnan(replicates)).sum(axis=0) - 1, 0)
    position = np.nan_to_num(shares) * last
    below, columns = np.floor(position).astype(np.intp), np.arange(replicates.shape[1])
    lower, upper = replicates[below, columns], replicates[np.minimum(below + 1, last), columns]
    with np.errstate(invalid="ignore"):
        between = lower + (position - below) * (upper - lower)
    exact = (position == below) | (lower == upper)
    return np.where(np.isnan(shares), np.nan, np.where(exact, lower, between))


def percentile(replicates: Array, level: float) -> Bounds:
    tail = np.full(replicates.shape[1], (1 - level) / 2)
    return quantiles(replicates, tail), quantiles(replicates, 1 - tail)


def bca(replicates: Array, value: Array, acceleration: Array, level: float) -> Bounds:
    """Efron's bias-corrected and accelerated interval."""
    from scipy.special import ndtr, ndtri

    below = (replicates < value).sum(axis=0) + (replicates == value).sum(axis=0) / 2
    bias, z = ndtri(ratio(below, (~np.isnan(replicates)).sum(axis=0))), critical_value(level)
    with np.errstate(all="ignore"):
        low, high = (ndtr(bias + (bias + t) / (1 - acceleration * (bias + t))) for t in (-z, z))
    return quantiles(replicates, low), quantiles(replicates, high)
