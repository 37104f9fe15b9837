"""Turn an analysis into chart data."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from rocsolid.api import curve_tables, operating
from rocsolid.api.visuals import chart_axes
from rocsolid.api.visuals.bands import band_series, mean_series
from rocsolid.api.visuals.lines import (
    Line,
    by_score,
    count_lines,
    short_name,
    tables_of,
    thinned_lines,
)
from rocsolid.inference.results import Options
from rocsolid.measures import profiles
from rocsolid.measures.rates import Confusion, rate
from rocsolid.measures.thinning import Columns
from rocsolid.present.chart import COLOURS, DASHES, Axis, Chart, Series
from rocsolid.present.display import estimate_text
from rocsolid.present.text import number
from rocsolid.ranking.blocks import NEG, POS
from rocsolid.ranking.keys import Array

if TYPE_CHECKING:
    from rocsolid.api.analysis import Analysis

_FPR, _TPR = "False positive rate (1 \u2212 specificity)", "True positive rate (sensitivity)"
_BAND_POINTS = 200
_FEWEST_JOINED = 50
_ENDS = np.array([0.0, 1.0])


@dataclass
class Charts:
    """The charts of some of an analysis's curves, for axes up to `pixels` long."""

    analysis: "Analysis"
    lines: Sequence[Line]
    options: Options
    pixels: int
    summary: pl.DataFrame | None = None
    named: bool = False

    def __post_init__(self) -> None:
        self._styles = {line.index: style for style, line in enumerate(self.lines)}
        self.named |= count_lines(self.analysis) > 1
        self.lines = [line for line in self.lines if line.defined]
        #: Too many curves to tell apart are drawn faintly, in one colour for each score.
        self.bundled = len(self.lines) > len(COLOURS) and self.lines[0].curves.n_segments > 1

    def _least(self, *labels: int) -> float:
        counts = (own[0].curves.counts()[list(labels)].max() for own in by_score(self.lines))
        return chart_axes.least_rate(max(counts, default=1))

    def _scores(self) -> Array:
        """Return some of the scores, spread evenly along the curves."""
        operating.check_precision(self.analysis._study)
        spread = zip(self.lines, thinned_lines(self.lines, Columns("length", 200)), strict=True)
        scores = [line.columns(points[1:])["threshold"] for line, points in spread]
        return np.concatenate([np.empty(0), *scores]).astype(float)

    def columns(self, kind: str, log_fpr: bool = False) -> Columns:
        count = 2 * self.pixels
        if kind == "roc":
            return Columns("log_fpr", count, self._least(NEG)) if log_fpr else Columns("fpr", count)
        if kind == "det":
            return Columns("probit_fpr", count, self._least(NEG, POS), 0.95)
        if kind == "threshold":
            low, high = chart_axes.score_range(self._scores())
            return Columns("threshold", count, low, high, ("precision", "f1"))
        return (
            Columns("tpr", count, wavering=("precision",))
            if kind == "pr"
            else Columns("depth", count)
        )

    def _points(self, columns: Columns) -> list[tuple[Line, dict[str, Array]]]:
        found = zip(self.lines, thinned_lines(self.lines, columns), strict=True)
        return [(line, line.columns(points)) for line, points in found]

    def _estimates(self, metric: str) -> pl.DataFrame:
        table = self.summary
        if table is None or metric not in table["metric"]:
            table = self.analysis.summary(metric, **asdict(self.options))
        return table.filter(pl.col("metric") == metric)

    def label(self, name: str, metric: str, row: dict[str, Any]) -> str:
        text = f"{metric.upper()} {estimate_text(row, 3, self.options.confidence_level)}"
        return f"{name}: {text}" if self.named else text

    def series(self, line: Line, x: Array, y: Array, **look: Any) -> Series:
        look.setdefault("label", line.name if self.named else "")
        return Series(x, y, style=self._styles[line.index], curve=line.index, **look)

    def _bundles(self, series: Sequence[Series], always: bool = False) -> list[Series]:
        if not (always or self.bundled):
            return list(series)
        redrawn = []
        for style, own in enumerate(by_score(self.lines)):
            indexes = {line.index for line in own}
            noun = " and ".join(key.name for key in self.analysis._keys)
            several = len(self.analysis._study.curves) > 1
            label = short_name(f"{own[0].curves.name}, each {noun}" if several else f"Each {noun}")
            redrawn += [
                replace(s, label=label, style=style, faint=True, dash=0)
                for s in series
                if s.curve in indexes
            ]
        return redrawn

    def roc(self, *, log_fpr: bool = False, band: bool = False, mean: bool = False) -> Chart:
        columns, aucs, series = self.columns("roc", log_fpr), self._estimates("auc"), []
        spaced = partial(np.geomspace if log_fpr else np.linspace, columns.low, 1)
        for line, points in self._points(columns):
            x, y, rows = points["fpr"], points["tpr"], points["row"]
            if log_fpr:
                x, y, rows = _bent(x, y, rows, spaced(self.pixels // 2))
                x, y, rows = x[x > 0], y[x > 0], rows[x > 0]
            label = self.label(line.name, "auc", aucs.row(line.index, named=True))
            series.append(self.series(line, x, y, label=label, rows=rows))
        series = self._bundles(series, mean)
        if mean:
            series += mean_series(self, spaced(columns.count + 1), band)
        elif band:
            series += band_series(self, spaced(_BAND_POINTS + 1))
        chance = spaced(100 if log_fpr else 2)
        x_axis = Axis(_FPR, columns.low, 1, "log" if log_fpr else "linear")
        below = aucs["value"].to_numpy()[[line.index for line in self.lines]] < 0.5
        corner = "best" if log_fpr or below.any() else "lower right"
        return Chart(x_axis, Axis(_TPR), [*series, Series(chance, chance, "Chance")], legend=corner)

    def pr(self) -> Chart:
        aps, series, shares = self._estimates("ap"), [], set()
        for line, points in self._points(self.columns("pr")):
            precision = points["precision"]
            precision[0] = precision[1]
            shares.add(round(float(precision[-1]), 12))
            label = self.label(line.name, "ap", aps.row(line.index, named=True))
            look = {"label": label, "shape": "steps", "rows": points["row"]}
            series.append(self.series(line, points["tpr"], precision, **look))
        series = self._bundles(series)
        if len(shares) == 1:
            (share,) = shares
            series.append(Series(_ENDS, np.full(2, share), f"Chance: {number(share, 3)}"))
        return Chart(Axis("Recall (sensitivity)"), Axis("Precision (PPV)"), series)

    def det(self) -> Chart:
        from scipy.special import ndtr, ndtri

        columns, series = self.columns("det"), []
        aucs = self._estimates("auc")
        grid = ndtr(np.linspace(ndtri(columns.low), -ndtri(columns.low), self.pixels))
        for line, points in self._points(columns):
            x, y, rows = _bent(points["fpr"], points["tpr"], points["row"], grid, grid)
            label = self.label(line.name, "auc", aucs.row(line.index, named=True))
            series.append(self.series(line, x, 1 - y, label=label, rows=rows))
        x_axis, y_axis = (
            chart_axes.error_axis(f"False {side} rate (%)", columns.low)
            for side in ("positive", "negative")
        )
        return Chart(x_axis, y_axis, [*self._bundles(series), Series(grid, 1 - grid, "Chance")])

    def gains(self) -> Chart:
        found = self._points(self.columns("gains"))
        series = [self.series(line, p["depth"], p["tpr"], rows=p["row"]) for line, p in found]
        series = self._bundles(series)
        if len(shares := {round(float(points["precision"][-1]), 12) for _, points in found}) == 1:
            series.append(
                Series(np.array([0, *shares, 1]), np.array([0.0, 1, 1]), "Perfect", dash=2)
            )
        axes = Axis("Share of rows called positive"), Axis("Share of positives found")
        return Chart(*axes, [*series, Series(_ENDS, _ENDS, "Chance")], legend="lower right")

    def threshold(self) -> Chart:
        columns, series = self.columns("threshold"), []
        rates = {"tpr": "Sensitivity", "specificity": "Specificity"}
        rates |= {} if self.named else {"precision": "Precision", "f1": "F1"}
        reach = columns.high - columns.low
        for line, points in self._points(columns):
            x = (
                points["threshold"][1:]
                .astype(float)
                .clip(columns.low - reach, columns.high + reach)
            )
            cells = Confusion(*(points[name][1:].astype(float) for name in Confusion._fields))
            for i, (name, title) in enumerate(rates.items()):
                label = f"{line.name}: {title.lower()}" if self.named else title
                one = self.series(line, x, rate(name, cells), label=label, shape="steps")
                series.append(_paired(one, i) if self.named else replace(one, style=i))
        return Chart(Axis("Threshold", columns.low, columns.high), Axis("Rate"), series, False)

    def distribution(self) -> Chart:
        scores, series = self._scores(), []
        rows = min(line.curves.counts()[:, line.segment].sum() for line in self.lines)
        edges, study = chart_axes.bin_edges(scores, rows), self.analysis._study
        for line in self.lines:
            masses = profiles.histogram(line.ranking, line.segment, edges)
            for i, (side, label) in enumerate((("Positive", POS), ("Negative", NEG))):
                x = np.append(edges, edges[-1])
                y = np.concatenate([[0], masses[label] / masses[label].sum(), [0]])
                if len(self.lines) > 1:
                    name = f"{line.name}: {side.lower()}s"
                    series.append(_paired(self.series(line, x, y, label=name, shape="steps"), i))
                else:
                    value = (study.neg_label, study.pos_label)[label]
                    name = side + ("" if value is None else f" ({short_name(str(value))})")
                    series.append(Series(x, y, name, i, "area"))
        beyond = ((scores < edges[0]) | (scores > edges[-1])).any()
        title = "Score (the end bins take all beyond)" if beyond else "Score"
        top = 1.2 * max(float(s.y.max()) for s in series)
        axes = Axis(title, float(edges[0]), float(edges[-1])), Axis("Share of the class", 0, top)
        return Chart(*axes, series, False)

    def calibration(self, bins: int = 10) -> Chart:
        operating.check_precision(self.analysis._study)
        level, series = self.options.confidence_level, []
        tables = tables_of(self.lines, curve_tables.calibration_table, bins, level)
        for line, table in zip(self.lines, tables, strict=True):
            binned, fitted = (table.filter(kind=kind) for kind in ("binned", "isotonic"))
            x, y, low, high = (
                binned[c].to_numpy() for c in ("predicted", "observed", "low", "high")
            )
            label = f"{line.name if self.named else 'Binned'}: Brier {number(table['brier'][0], 3)}"
            # Joining bins of a row or two would draw a zigzag that means nothing.
            sparse = line.curves.counts()[:, line.segment].sum() < _FEWEST_JOINED
            bars = {"shape": "dots" if sparse else "points", "low": low, "high": high}
            bars = {} if self.bundled else bars
            series.append(self.series(line, x, y, label=label, **bars))
            if not self.named:
                x = fitted.select("score_low", "score_high").to_numpy().ravel()
                y = fitted["observed"].to_numpy().repeat(2)
                series.append(Series(x, y, "Isotonic fit", 1, faint=True, dash=0))
        axes = Axis("Predicted probability"), Axis("Observed share of positives")
        return Chart(*axes, [*self._bundles(series), Series(_ENDS, _ENDS, "Perfect")])

    def net_benefit(self) -> Chart:
        operating.check_precision(self.analysis._study)
        tables, series = tables_of(self.lines, curve_tables.net_benefit_table, None), []
        for line, table in zip(self.lines, tables, strict=True):
            x, y = table["threshold"].to_numpy(), table["net_benefit"].to_numpy()
            series.append(self.series(line, x, y, label=line.name))
        series = self._bundles(series)
        # Each prevalence has its own line for treating all.
        for y in np.unique([table["treat_all"].to_numpy() for table in tables], axis=0):
            series.append(Series(tables[0]["threshold"].to_numpy(), y, "Treat all"))
        series.append(Series(_ENDS, np.zeros(2), "Treat none", dash=0))
        top = max(0.001, 1.1 * max(float(s.y.max()) for s in series))
        return Chart(Axis("Risk threshold"), Axis("Net benefit", -top / 5, top), series, False)

    def marked(self, chart: Chart, kind: str, at: Any) -> Chart:
        """Add the point that a rule or threshold picks on each curve."""
        names = "threshold", "tp", "fp", "fn", "tn"
        table, marks = self.analysis.at(at, method="none"), []
        found = np.array([table.filter(metric=name)["value"].to_numpy() for name in names])
        styles = {series.curve: series.style for series in reversed(chart.series)}
        for line in self.lines:
            threshold, *counts = found[:, line.index, None]
            cells, label = Confusion(*counts), short_name(f"At {getattr(at, 'rule', at)}")
            if not self.named:
                label = f"Threshold {'none' if np.isnan(threshold[0]) else f'{threshold[0]:.4g}'}"
            place = {"roc": ("fpr", "tpr"), "pr": ("tpr", "precision"), "det": ("fpr", "fnr")}
            if kind == "gains":
                x, y = rate("alerts", cells) / sum(cells), rate("tpr", cells)
            elif kind in place:
                x, y = (rate(name, cells) for name in place[kind])
            else:
                ends = np.array(chart.y.padded())
                marks.append(Series(threshold.repeat(2), ends, label, dash=3))
                continue
            marks.append(Series(x, y, label, styles[line.index], "mark"))
        return replace(chart, series=[*chart.series, *marks])


def _paired(series: Series, side: int) -> Series:
    """Give a curve's two lines one colour, and every line its own dashes."""
    return replace(series, dash=(2 * (series.style or 0) + side) % len(DASHES))


def _bent(x: Array, y: Array, rows: Array, *grids: Array) -> tuple[Array, Array, Array]:
    """Add points on the straight lines between thresholds, which bend on a non-linear axis."""
    steps = np.arange(x.size, dtype=float)
    added = [np.interp(grid, values, steps) for grid, values in zip(grids, (x, y), strict=False)]
    at = np.unique(np.concatenate([steps, *added]))
    return np.interp(at, steps, x), np.interp(at, steps, y), rows[np.rint(at).astype(int)]
