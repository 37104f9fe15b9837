"""An analysis as the page and the report show it: plain data, ready to become JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from rocsolid.api import curve_tables, operating
from rocsolid.api.tables import thresholds_of
from rocsolid.api.threshold import Threshold
from rocsolid.api.visuals.charts import Charts
from rocsolid.api.visuals.lines import Line, count_lines, line_at, tables_of
from rocsolid.errors import InputError
from rocsolid.inference.results import Options
from rocsolid.measures import paging, rates
from rocsolid.measures.choice import choose
from rocsolid.measures.metrics import DEFAULT_METRICS
from rocsolid.measures.rates import Confusion, Setting
from rocsolid.measures.rules import Rule
from rocsolid.present import display
from rocsolid.present.chart import COLOURS, Series
from rocsolid.present.text import number
from rocsolid.ranking.keys import Array

if TYPE_CHECKING:
    from rocsolid.api.analysis import Analysis

Json = dict[str, Any]

#: The curves that are overlaid at once, and the widest that the page draws a chart's axes.
OVERLAID, PIXELS = len(COLOURS), 600
_MOST_BY_HAND = 200
_MOST_COMPARED_IN_PAIRS = 6
_MARKS = "threshold", "fpr", "tpr", "precision", "depth"


@dataclass
class View:
    """`metrics` add to the default ones, and `setting` is for those of the form rate@rule."""

    analysis: "Analysis"
    options: Options = field(default_factory=Options)
    metrics: Sequence[str] = ()
    setting: Setting = field(default_factory=Setting)

    def __post_init__(self) -> None:
        operating.check_precision(self.analysis._study)
        self.notes = self.analysis.notes  # asking for these first spares a second sort
        self.n_lines = count_lines(self.analysis)
        names = dict.fromkeys(
            metric.name for metric in self.analysis._metrics(self.metrics, self.setting)
        )
        self.summary = self.analysis.summary(
            *DEFAULT_METRICS,
            *(name for name in names if name not in DEFAULT_METRICS),
            **asdict(self.options),
            **asdict(self.setting),
        )

    def line(self, index: int) -> Line:
        if not 0 <= index < self.n_lines:
            raise InputError(f"There is no curve {index}: they run from 0 to {self.n_lines - 1}.")
        return line_at(self.analysis, index)

    def overview(self) -> Json:
        """Return what does not depend on the curve or the threshold chosen."""
        lines = [self.line(i) for i in range(min(self.n_lines, display.MOST_ROWS))]
        listed = [self._listed(line) for line in lines]
        return {
            "interval": f"{display.percent(self.options.confidence_level)} CI",
            "n_curves": self.n_lines,
            "curves": listed,
            "first": next((line.index for line in lines if line.defined), 0),
            "notes": self.notes,
            "tables": self._tables(),
            "by_hand": self._by_hand(),
        }

    def _listed(self, line: Line) -> Json:
        each = self.summary.height // self.n_lines
        rows = self.summary.slice(line.index * each, each).to_dicts()
        figures = [
            {
                "name": row["metric"],
                "title": display.TITLES.get(row["metric"], row["metric"]),
                "text": number(row["value"]),
                "interval": display.interval_text(row),
                "method": display.method_text(row),
                "note": row["note"],
            }
            for row in rows
        ]
        best = choose(line.ranking, Rule("youden", "youden"), Setting(), line.curves.unit)
        key = best.key[line.segment : line.segment + 1]
        value = thresholds_of(line.curves, line.ranking.coding, key).item()
        return {
            "index": line.index,
            "name": line.name,
            "defined": line.defined,
            "lower": line.curves.lower,
            "positives": number(rows[0]["n_pos"]),
            "negatives": number(rows[0]["n_neg"]),
            "figures": figures,
            "youden": display.threshold_text(value if best.calls[line.segment] else None),
        }

    @cached_property
    def comparison(self) -> pl.DataFrame:
        scores = self.analysis._study.curves
        baseline = scores[0].name if len(scores) > _MOST_COMPARED_IN_PAIRS else None
        options = replace(self.options, method="bootstrap" if self.options.resamples else None)
        return self.analysis.compare(baseline, **asdict(options))

    def _tables(self) -> list[display.Table]:
        study, level, tables = self.analysis._study, self.options.confidence_level, []
        if len(study.curves) > 1:
            try:
                tables.append(display.comparison_table(self.comparison, level))
            except InputError as error:
                tables.append(display.table("Paired comparison", [], [], notes=[str(error)]))
        if study.curves[0].n_segments > 1:
            title = f"Mean over {'groups' if study.classes is None else 'classes'}"
            try:
                means = self.analysis.average("auc", **asdict(self.options))
                tables.append(display.average_table(title, means, level))
            except InputError as error:
                tables.append(display.table(title, [], [], notes=[str(error)]))
        return tables

    def _by_hand(self) -> list[Json]:
        if self.n_lines > 1 or self.line(0).curves.counts().sum() > _MOST_BY_HAND:
            return []
        try:
            sections = self.analysis.explain().sections
        except InputError:  # such as weights too fine to write as fractions
            return []
        return [
            display.table(s.title, s.table[0] if s.table else [], s.table[1:])
            | {"introduction": s.introduction, "results": s.results}
            for s in sections
        ]

    def overlaid(self, index: int) -> list[Line]:
        """Return the curves that are drawn together with this one."""
        first = self.line(index).index // OVERLAID * OVERLAID
        return [self.line(i) for i in range(first, min(first + OVERLAID, self.n_lines))]

    def drawing(self, index: int) -> Json:
        """Return the charts of the curves around this one, and what belongs to each of them."""
        lines = self.overlaid(index)
        charts = Charts(self.analysis, lines, self.options, PIXELS, self.summary)
        if not charts.lines:
            raise InputError("No curve has both positive and negative rows, so none can be drawn.")
        drawn: Json = {
            "roc": charts.roc().as_json(),
            "roc_log": charts.roc(log_fpr=True).as_json(),
            "pr": charts.pr().as_json(),
            "gains": charts.gains().as_json(),
        }
        try:
            drawn["calibration"] = charts.calibration().as_json()
        except InputError:
            drawn["calibration"] = None
        own = []
        gains = tables_of(charts.lines, curve_tables.gains_table, 10)
        for line, deciles in zip(charts.lines, gains, strict=True):
            alone = Charts(self.analysis, [line], self.options, PIXELS)
            look = Series(np.empty(0), np.empty(0), style=line.index % OVERLAID)
            own.append(
                {
                    "index": line.index,
                    "colour": look.colour,
                    "dashes": look.dashes,
                    "n_points": line.n_points,
                    "distribution": alone.distribution().as_json(),
                    "gains": display.gains_table(deciles),
                }
            )
        return {"charts": drawn, "curves": own}

    def choice(self, line: Line, at: Any, setting: Setting, options: Options | None = None) -> Json:
        """Return the row that a rule or threshold picks, and the intervals of the rates there."""
        ranking, rule = line.ranking, operating.rule_of(self.analysis._study, at)
        (table,) = tables_of(
            [line],
            operating.at_table,
            rule,
            setting,
            options or self.options,
            single=self.n_lines == 1,
            locked=at if isinstance(at, Threshold) else None,
        )
        rows = {row["metric"]: row for row in table.iter_rows(named=True)}
        if rows["tp"]["value"] is None:
            raise InputError(rows["threshold"]["note"])
        found = choose(ranking, rule, setting, line.curves.unit)
        adjusted = setting.prevalence and f"Rates are at a prevalence of {setting.prevalence}."
        calls, key = found.calls[line.segment], found.key[line.segment]
        return {
            "rule": rule.text,
            "row": paging.row_of(ranking, line.segment, key) if calls else 0,
            "intervals": {name: display.interval_text(row) for name, row in rows.items()},
            "note": " ".join(filter(None, [rows["threshold"]["note"], adjusted])),
        }


def point_rows(line: Line, points: Array, setting: Setting) -> list[Json]:
    """Return each point's exact rates, the same as text, and its place on the charts."""
    columns = line.columns(points)
    cells = Confusion(*(columns[name].astype(float) for name in Confusion._fields))
    exact: dict[str, list[Any]] = {}
    for name in rates.RATES:
        figures = rates.rate(name, cells, setting)
        figures = figures * line.curves.unit if name in (*rates.COUNTS, "cost") else figures
        whole = name in rates.COUNTS and line.ranking.whole
        exact[name] = pl.Series(
            figures.astype(int) if whole else figures, nan_to_null=True
        ).to_list()
    rows = []
    for i, row in enumerate(points["row"].tolist()):
        marks = {name: columns[name][i].item() for name in _MARKS}
        marks["threshold"] = marks["threshold"] if row else None
        own = {name: column[i] for name, column in exact.items()}
        text = {name: number(value) for name, value in own.items()}
        if own["cost"] in (0, 1):
            text["cost"] = str(int(own["cost"]))
        text["threshold"] = display.threshold_text(marks["threshold"])
        values = {"threshold": marks["threshold"], **own}
        rows.append({"row": row, "text": text, "marks": marks, "values": values})
    return rows
