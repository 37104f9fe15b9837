"""One analysis that a page is looking at."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from rocsolid.api.analysis import Analysis
from rocsolid.api.roc import roc
from rocsolid.api.visuals.html_report import report_of
from rocsolid.api.visuals.page_view import Json, View, point_rows
from rocsolid.errors import InputError, shown
from rocsolid.inference.results import check_choice, check_count
from rocsolid.inputs.files import choose_columns
from rocsolid.measures.metrics import DEFAULT_METRICS
from rocsolid.measures.rates import Setting
from rocsolid.present.export import csv_chunks
from rocsolid.web.commands import commands
from rocsolid.web.datasets import Dataset

#: What an analysis may come to hold for each value read: the rows and their ranking.
BYTES_PER_VALUE = 64
MOST_POINTS = 1000
_MOST_REMEMBERED = 200
_FIELDS: dict[str, Any] = {
    "data": str,
    "label": str,
    "scores": list,
    "positive": str | int | float | bool,
    "lower": bool | list,
    "by": str,
    "weight": str,
    "count": str,
    "cluster": str,
    "classes": list,
    "drop_missing": bool,
}
_ROLES = {"by": "by", "weight": "sample_weight", "count": "count", "cluster": "cluster"}
_TABLES = "summary", "thresholds", "rates", "gains", "calibration", "comparison"


def checked_request(body: Any) -> dict[str, Any]:
    """Return the fields that were given, each of its own type."""
    if not isinstance(body, dict) or body.get("data") is None:
        raise InputError('Send a JSON object whose "data" is the id of a data set.')
    given = {name: value for name, value in body.items() if value is not None}
    for name, value in given.items():
        check_choice(name, "A field", tuple(_FIELDS))
        parts = value if isinstance(value, list) else []
        if not isinstance(value, _FIELDS[name]) or not all(isinstance(p, str) for p in parts):
            raise InputError(f"The field {name} cannot be {shown(value)}.")
    return given


def arguments_of(dataset: Dataset, request: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments of `roc()` that are not at their defaults."""
    table = dataset.table
    roles = {role: table.resolve(request[name]) for name, role in _ROLES.items() if name in request}
    choice = choose_columns(
        table, request.get("label"), request.get("scores", ()), [*roles.values()]
    )
    classes = request.get("classes") or choice.classes
    lower = request.get("lower") or None
    arguments = {
        "y_true": choice.label,
        "y_score": list(choice.scores),
        "pos_label": request.get("positive"),
        "lower": True if lower == list(choice.scores) else lower,
        **roles,
        "classes": list(classes) if classes else None,
        "nan_policy": "omit" if request.get("drop_missing") else None,
    }
    return {name: value for name, value in arguments.items() if value is not None}


def size_of(dataset: Dataset, arguments: Mapping[str, Any]) -> int:
    columns = len(arguments["y_score"]) + sum(role in arguments for role in _ROLES.values()) / 4
    return dataset.size + int(BYTES_PER_VALUE * dataset.table.estimated_rows * columns)


class Session:
    def __init__(self, dataset: Dataset, arguments: dict[str, Any]) -> None:
        self.dataset, self.arguments = dataset, arguments
        self.size = size_of(dataset, arguments)
        analysis = roc(data=dataset.table, **arguments)
        # Typed lists are in no file that a report could name or fingerprint.
        self.view = View(Analysis(analysis._study) if dataset.typed else analysis)

    def described(self) -> Json:
        analysis, overview = self.view.analysis, self.view.overview()
        labels = analysis.pos_label, analysis.neg_label
        return {
            "chosen": {"label": self.arguments["y_true"], "scores": self.arguments["y_score"]},
            "labels": [str(label) for label in labels if label is not None],
            "summary": self.view.summary.head(len(overview["curves"]) * len(DEFAULT_METRICS)),
            "overview": overview,
            "drawing": self.view.drawing(overview["first"]),
        }

    def points(self, curve: int, start: int, count: int, setting: Setting) -> list[Json]:
        check_count(start, "start", 0, 2**53)
        check_count(count, "count", 1, MOST_POINTS)
        line = self.view.line(curve)
        return point_rows(line, line.points(start, start + count), setting)

    def choice(self, curve: int, rule: str, setting: Setting) -> Json:
        line = self.view.line(curve)
        if len(line.ranking.memo) > _MOST_REMEMBERED:  # each stop of the slider adds to it
            line.ranking.memo.clear()
        compare = len(self.view.analysis._study.curves) > 1
        return self.view.choice(line, rule, setting) | {
            "commands": commands(self.dataset, self.arguments, rule, setting, compare=compare)
        }

    def table(self, name: str, rule: str, setting: Setting) -> Iterator[str]:
        check_choice(name, "The table", _TABLES)
        analysis = self.view.analysis
        makers: dict[str, Callable[[], pl.DataFrame]] = {
            "summary": lambda: self.view.summary,
            "thresholds": analysis.curve,
            "rates": lambda: analysis.at(rule, **asdict(setting)),
            "gains": analysis.gains,
            "calibration": analysis.calibration,
            "comparison": lambda: self.view.comparison,
        }
        return csv_chunks(makers[name]())

    def figure(self, kind: str, suffix: str, log_fpr: bool) -> bytes:
        check_choice(suffix, "The format", ("png", "svg", "pdf"))
        with tempfile.TemporaryDirectory(prefix="rocsolid-") as folder:
            path = Path(folder, f"figure.{suffix}")
            self.view.analysis.save_figure(path, kind, log_fpr=log_fpr)
            return path.read_bytes()

    def report(self, rule: str, setting: Setting) -> str:
        return report_of(self.view, rule, setting)
