"""What a chart shows. Matplotlib figures, the page and the report all draw from this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from rocsolid.ranking.keys import Array

KINDS = "roc", "pr", "det", "distribution", "threshold", "gains", "calibration", "net_benefit"

#: Okabe and Ito's colours, with two that show on both white and black for their yellow and black.
COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8A63D2", "#8C6D46"
GREY = "#8A8F98"
#: Dashes and gaps, in line widths. Each colour has its own, so greyscale loses nothing.
DASHES: tuple[tuple[float, ...], ...] = (
    (),
    (4, 1.5),
    (1, 1.2),
    (5, 1.2, 1, 1.2),
    (8, 2),
    (2.2, 2.2),
    (4, 1, 1, 1, 1, 1),
    (7, 1.2, 2.5, 1.2),
)


@dataclass(frozen=True, slots=True)
class Axis:
    title: str
    low: float = 0
    high: float = 1
    scale: Literal["linear", "log", "probit"] = "linear"
    ticks: Sequence[float] = ()

    def padded(self) -> tuple[float, float]:
        """Return the limits with a little room, so that a line along an edge shows in full."""
        if self.scale == "probit":
            return self.low, self.high
        if self.scale == "log":
            return self.low, self.high * (self.high / self.low) ** 0.015
        room = 0.015 * (self.high - self.low)
        return self.low - room, self.high + room


@dataclass(frozen=True, slots=True)
class Series:
    """One thing drawn. `style` numbers a colour and its dashes; None is a grey reference line.

    "steps" hold each y over the stretch of x before it, and "area" fills under such steps. A "band"
    and the bars of joined "points" or lone "dots" run from `low` to `high`. `rows` are the points'
    rows on `curve`.
    """

    x: Array
    y: Array
    label: str = ""
    style: int | None = None
    shape: Literal["line", "steps", "area", "points", "dots", "band", "mark"] = "line"
    faint: bool = False
    dash: int | None = None
    low: Array | None = None
    high: Array | None = None
    curve: int | None = None
    rows: Array | None = None

    def shifted(self, styles: int) -> "Series":
        return self if self.style is None else replace(self, style=self.style + styles)

    @property
    def colour(self) -> str:
        return GREY if self.style is None else COLOURS[self.style % len(COLOURS)]

    @property
    def dashes(self) -> tuple[float, ...]:
        if self.dash is not None or self.style is None:
            return (3, 3) if self.dash is None else DASHES[self.dash]
        turn, place = divmod(self.style, len(DASHES))
        return DASHES[(place + turn) % len(DASHES)]


@dataclass(frozen=True, slots=True)
class Chart:
    x: Axis
    y: Axis
    series: Sequence[Series]
    square: bool = True
    legend: str = "best"

    def as_json(self) -> dict[str, Any]:
        """Return the chart for the browser, with coordinates to five digits."""
        axes = {
            name: {"title": a.title, "range": a.padded(), "scale": a.scale, "ticks": a.ticks}
            for name, a in (("x", self.x), ("y", self.y))
        }
        # Five digits are too few for an axis that is short and far from zero.
        shorten = abs(self.x.low) <= self.x.high - self.x.low
        return {**axes, "series": [_series_json(series, shorten) for series in self.series]}


def _series_json(series: Series, shorten: bool) -> dict[str, Any]:
    plain = "label", "shape", "colour", "dashes", "faint", "curve"
    fields = {name: getattr(series, name) for name in plain} | {"reference": series.style is None}
    for name in ("x", "y", "low", "high", "rows"):
        if (values := getattr(series, name)) is not None:
            exact = name == "rows" or (name == "x" and not shorten)
            fields[name] = values.tolist() if exact else _shortened(values)
    return fields


def _shortened(values: Array) -> list[float | None]:
    finite = np.isfinite(values).tolist()
    return [
        float(f"{v:.5g}") if ok else None for v, ok in zip(values.tolist(), finite, strict=True)
    ]
