"""Smooth ROC curves: of two known distributions, and the binormal fit to data."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from rocsolid.errors import InputError, shown
from rocsolid.ranking.keys import Array

if TYPE_CHECKING:
    import polars as pl

    from rocsolid.ranking.blocks import Ranking, Stretch

_MOST_POINTS = 10_000_000


class SmoothCurve(ABC):
    """A ROC curve given by a formula. `auc` is its area."""

    auc: float

    @abstractmethod
    def _columns(self, fpr: Array) -> dict[str, Array]: ...

    def curve(self, points: int = 513) -> "pl.DataFrame":
        """Return the curve at evenly spaced false positive rates from 0 to 1."""
        import polars as pl

        if not (isinstance(points, Integral) and 2 <= points <= _MOST_POINTS):
            raise InputError(f"points is {shown(points)}. Pass 2 to {_MOST_POINTS:,}.")
        fpr = np.linspace(0, 1, points)
        return pl.DataFrame({**self._columns(fpr), "fpr": fpr})


@dataclass(frozen=True)
class Binormal(SmoothCurve):
    """The curve ``TPR = Phi(a + b * probit(FPR))``."""

    a: float
    b: float
    auc: float

    def _columns(self, fpr: Array) -> dict[str, Array]:
        from scipy.special import ndtr, ndtri

        return {"tpr": ndtr(self.a + self.b * ndtri(fpr))}


@dataclass(frozen=True)
class DistributionCurve(SmoothCurve):
    """The curve of two score distributions."""

    positive: Any = field(repr=False)
    negative: Any = field(repr=False)
    auc: float

    def _columns(self, fpr: Array) -> dict[str, Array]:
        threshold = _tail(self.negative)[1](fpr)
        return {"threshold": threshold, "tpr": _tail(self.positive)[0](threshold)}


def _tail(distribution: Any) -> tuple[Any, Any]:
    """Return the survival function and its inverse, from either of SciPy's interfaces."""
    if hasattr(distribution, "iccdf"):
        return distribution.ccdf, distribution.iccdf
    return distribution.sf, distribution.isf


def from_distributions(positive: Any, negative: Any) -> DistributionCurve:
    """Return the ROC curve of two SciPy continuous distributions, higher meaning positive.

    Examples
    --------
    >>> from scipy import stats
    >>> round(from_distributions(stats.beta(2, 1), stats.beta(1, 2)).auc, 10)
    0.8333333333
    """
    from scipy.integrate import tanhsinh

    for name, distribution in (("positive", positive), ("negative", negative)):
        _check_continuous(distribution, name)
    (tpr_at, positive_quantile), (fpr_at, threshold_at) = _tail(positive), _tail(negative)
    # Cutting at both distributions' quantiles leaves no narrow peak inside a single stretch.
    shares = np.linspace(0, 1, 257)
    tails = 10.0 ** np.arange(-12, -2)
    marks = fpr_at(positive_quantile(np.concatenate([shares, tails, 1 - tails])))
    cuts = np.unique(np.concatenate([shares, marks[np.isfinite(marks)]]))

    def height(fpr: Any) -> Any:
        return tpr_at(threshold_at(fpr))

    with np.errstate(all="ignore"):
        areas = tanhsinh(height, cuts[:-1], cuts[1:], atol=1e-16)
    area = float(np.sum(areas.integral, where=np.diff(cuts) > 1e-15))
    return DistributionCurve(positive, negative, min(area, 1.0))


def _check_continuous(distribution: Any, name: str) -> None:
    shares = np.concatenate([[1e-9, 1e-6], np.linspace(0.001, 0.999, 99), [1 - 1e-6]])
    try:
        survival, quantile = _tail(distribution)
        error = np.abs(survival(quantile(shares)) - shares).max()
    except (AttributeError, TypeError, ValueError):
        error = np.nan
    if np.isnan(error) or not hasattr(distribution, "pdf"):
        raise InputError(
            f"{name} is not one continuous SciPy distribution with valid parameters. Pass one such "
            "as scipy.stats.norm(1, 2)."
        )
    if error > 1e-5:
        raise InputError(
            f"{name} puts a share of {error:.2g} on scores that floats cannot tell apart, so its "
            "curve cannot be computed. Use a less concentrated one, or the scores' logarithm."
        )


def fit_binormal(ranking: "Ranking") -> Binormal:
    """Regress probit(specificity) on probit(TPR) over the curve's inner points, as pROC does."""
    from rocsolid.ranking.blocks import Detail

    n, x, y, xx, xy = ranking.gather(_read_moments, Detail.SCORES).sum(axis=0)
    spread, shared = n * xx - x * x, n * xy - x * y
    if n < 2 or spread <= 1e-12 * n * xx or shared >= -1e-12 * n * abs(xy):
        raise InputError(
            "The binormal fit needs points inside the ROC square that differ in both TPR and FPR, "
            "and this curve has too few. Use the empirical curve, or more rows."
        )
    slope = float(shared / spread)
    a, b = -float(y - slope * x) / float(n) / slope, -1 / slope
    return Binormal(a, b, 0.5 * math.erfc(-a / math.sqrt(2 * (1 + b * b))))


def _read_moments(stretch: "Stretch") -> Array:
    from scipy.special import ndtri

    tp, fp, positives, negatives = stretch.counts()
    x, y = ndtri(tp / positives), -ndtri(fp / negatives)
    inner = np.isfinite(x) & np.isfinite(y)
    x, y = x[inner], y[inner]
    return np.array([[x.size, x.sum(), y.sum(), (x * x).sum(), (x * y).sum()]])
