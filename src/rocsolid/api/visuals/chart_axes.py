"""The ranges and ticks of chart axes that depend on the data."""

import math
from statistics import NormalDist

import numpy as np

from rocsolid.present.chart import Axis
from rocsolid.ranking.keys import Array

_FARTHEST = 1e300


def least_rate(rows: float) -> float:
    """Return the power of ten at or below the smallest rate that this many rows can show."""
    return float(f"1e-{max(2, math.ceil(math.log10(max(rows, 1))))}")


def error_axis(title: str, least: float) -> Axis:
    """Return a normal-deviate axis from `least` to 95%, with ticks whose labels do not touch."""
    deviate = NormalDist().inv_cdf
    room = (deviate(0.95) - deviate(least)) / 11
    ticks = [0.9]
    for tick in (0.5, 0.2, 0.05, *(float(f"1e-{power}") for power in range(2, 13))):
        needed = room * max(1, -math.log10(tick) / 2.6)
        if tick >= least and deviate(ticks[-1]) - deviate(tick) >= needed:
            ticks.append(tick)
    return Axis(title, least, 0.95, "probit", ticks[::-1])


def score_range(scores: Array) -> tuple[float, float]:
    """Return the span to draw, given scores spread evenly along a curve.

    Infinities are left off, as are outliers that would squeeze the rest into a sliver.
    """
    values = np.sort(scores[np.isfinite(scores)].astype(float).clip(-_FARTHEST, _FARTHEST))
    if values.size == 0:
        return 0, 1
    low, high = float(values[0]), float(values[-1])
    trim = max(1, values.size // 100)
    if values.size >= 10 and not 0 <= low <= high <= 1:
        first, last = float(values[trim]), float(values[-1 - trim])
        reach = 5 * (last - first)
        low = float(values[values >= first - reach][0])
        high = float(values[values <= last + reach][-1])
    room = max(abs(low) * 1e-9, 1e-300) if low < high else max(abs(low) / 2, 0.5)
    return (low, high) if high - low > room else (low - room, high + room)


def bin_edges(scores: Array, rows: float) -> Array:
    """Return round edges for a histogram of this many rows, or one bin for each small integer."""
    low, high = score_range(scores)
    if high - low <= 40 and abs(low) < 1e9 and (scores == np.round(scores)).all():
        return np.arange(math.floor(low), math.ceil(high) + 2) - 0.5
    rough = (high - low) / min(60, max(10, 2.5 * rows ** (1 / 3)))
    power = math.floor(math.log10(rough))
    step = min((1, 2, 5, 10), key=lambda step: abs(math.log(step * 10.0**power / rough)))
    first, last = math.floor(low / (step * 10.0**power)), math.ceil(high / (step * 10.0**power))
    # Written in decimal, an edge of 0.6 is the very float that a score of 0.6 is.
    return np.array([float(f"{count * step}e{power}") for count in range(first, last + 1)])
