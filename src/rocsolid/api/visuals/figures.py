"""Check what is asked of a figure or a thinned curve, and gather its data."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from rocsolid.api import curve_tables
from rocsolid.api.tables import stacked
from rocsolid.api.visuals.charts import Charts
from rocsolid.api.visuals.lines import (
    count_lines,
    line_at,
)
from rocsolid.errors import InputError, option
from rocsolid.inference.results import Options, check_choice, check_count
from rocsolid.measures.thinning import thinned
from rocsolid.present.chart import COLOURS, KINDS, Chart
from rocsolid.ranking.blocks import Detail

if TYPE_CHECKING:
    from rocsolid.api.analysis import Analysis

MOST_LINES = 1000
THINNED_KINDS = "roc", "pr", "det", "threshold", "gains"


def chart_of(
    analysis: "Analysis",
    kind: str,
    pixels: int,
    *,
    band: bool = False,
    log_fpr: bool = False,
    mean: bool = False,
    at: Any = None,
    bins: int = 10,
    label: str | None = None,
    **inference: Any,
) -> Chart:
    """Return one chart of every curve, as `Analysis.plot` describes it."""
    check_choice(kind, "kind", KINDS)
    options, flags = Options(**inference), {"band": band, "log_fpr": log_fpr, "mean": mean}
    if kind != "roc" and (name := next(filter(flags.get, flags), None)):
        raise InputError(f"{option(name)} is for the roc figure. Leave it out for {kind}.")
    n_lines = count_lines(analysis)
    most = len(COLOURS) if kind in ("distribution", "threshold") else MOST_LINES
    if n_lines > most:
        raise InputError(
            f"These scores, classes or groups make {n_lines:,} curves, past the limit of {most:,} "
            f"in a {kind} figure. Plot fewer at a time."
        )
    if mean and analysis._study.curves[0].n_segments == 1:
        raise InputError(
            f"{option('mean')} averages several curves. Give the folds with {option('by')}."
        )
    lines = [line_at(analysis, i) for i in range(n_lines)]
    if label is not None:
        lines = [replace(li, name=f"{label}, {li.name}" if n_lines > 1 else label) for li in lines]
    charts = Charts(analysis, lines, options, pixels, named=label is not None)
    if not charts.lines:
        raise InputError("No curve has both positive and negative rows, so there is none to draw.")
    builders = {
        "roc": partial(charts.roc, **flags),
        "calibration": partial(charts.calibration, bins),
    }
    chart: Chart = (builders.get(kind) or getattr(charts, kind))()
    return chart if at is None else charts.marked(chart, kind, at)


def thinned_table(analysis: "Analysis", kind: str, log_fpr: bool, pixels: int) -> pl.DataFrame:
    check_choice(kind, "kind", THINNED_KINDS)
    check_count(pixels, "pixels", 10, 100_000)
    lines = [line_at(analysis, i) for i in range(min(count_lines(analysis), MOST_LINES))]
    columns = Charts(analysis, lines, Options(), pixels).columns(kind, log_fpr)
    return stacked(
        [
            curve_tables.vertices_table(
                c, analysis._keys, thinned(c.ranking(Detail.SCORES), columns)
            )
            for c in analysis._study.curves
        ]
    )
