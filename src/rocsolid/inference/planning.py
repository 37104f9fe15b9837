"""Power and sample size for showing that an AUC differs from 0.5 (Obuchowski and others 2004)."""

import math
from dataclasses import dataclass
from numbers import Real
from statistics import NormalDist
from typing import Any

from rocsolid.errors import InputError, option, shown

_NORMAL = NormalDist()


@dataclass(frozen=True, slots=True, kw_only=True)
class SampleSize:
    """The rows of each class that a study needs, rounded up, and the formula's own values."""

    n_pos: int
    n_neg: int
    exact_n_pos: float
    exact_n_neg: float

    @property
    def total(self) -> int:
        return self.n_pos + self.n_neg


def power(
    auc: float, n_pos: float, n_neg: float, *, alpha: float = 0.05, alternative: str = "two-sided"
) -> float:
    """Return the chance that a study of this size tells a true `auc` from 0.5.

    `alternative` is "two-sided" or "one-sided".

    Examples
    --------
    >>> round(power(0.7, 30, 30), 3)
    0.796
    """
    _check(n_pos, "n_pos", 0, 1e18)
    _check(n_neg, "n_neg", 0, 1e18)
    critical, spread = _spreads(auc, n_neg / n_pos, alpha, alternative)
    return _NORMAL.cdf((math.sqrt(n_pos) * abs(auc - 0.5) - critical) / spread)


def sample_size(
    auc: float,
    *,
    power: float = 0.8,
    alpha: float = 0.05,
    negatives_per_positive: float = 1,
    alternative: str = "two-sided",
) -> SampleSize:
    """Return the rows needed to tell a true `auc` from 0.5 with this `power`.

    Examples
    --------
    >>> sample_size(0.7).total
    62
    """
    _check(negatives_per_positive, "negatives_per_positive", 1e-12, 1e12)
    critical, spread = _spreads(auc, negatives_per_positive, alpha, alternative)
    _check(power, "power", alpha, 1)
    if auc == 0.5:
        raise InputError(f"{option('auc')} is 0.5, which no study tells from 0.5. Pass another.")
    n_pos = ((critical + _NORMAL.inv_cdf(power) * spread) / (auc - 0.5)) ** 2
    n_neg = n_pos * negatives_per_positive
    return SampleSize(
        n_pos=math.ceil(n_pos), n_neg=math.ceil(n_neg), exact_n_pos=n_pos, exact_n_neg=n_neg
    )


def _spreads(auc: float, ratio: float, alpha: float, alternative: str) -> tuple[float, float]:
    """Return, for one positive, the critical gap from 0.5 and the binormal standard deviation."""
    _check(auc, "auc", 0, 1)
    _check(alpha, "alpha", 1e-300, 1)
    if alternative not in ("two-sided", "one-sided"):
        raise InputError(
            f"{option('alternative')} is {shown(alternative)}. Use two-sided or one-sided."
        )
    z = -_NORMAL.inv_cdf(alpha / (2 if alternative == "two-sided" else 1))
    # The rounded constants are the published ones.
    a_squared = (1.414 * _NORMAL.inv_cdf(auc)) ** 2
    variance = 0.0099 * math.exp(-a_squared / 2) * (5 * a_squared + 8 + (a_squared + 8) / ratio)
    return z * math.sqrt(0.0792 * (1 + 1 / ratio)), max(math.sqrt(variance), 1e-300)


def _check(value: Any, name: str, above: float, below: float) -> None:
    if not (isinstance(value, Real) and above < float(value) < below):
        raise InputError(
            f"{option(name)} is {shown(value)}. Pass a number above {above:g} and below {below:g}."
        )
