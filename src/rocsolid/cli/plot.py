"""`rocsolid plot`."""

import sys
from pathlib import Path
from typing import Any

import click

from rocsolid.cli.job import read_rule, start
from rocsolid.cli.options import FILE, Data, Keywords, data_options, interval_options, json_option
from rocsolid.cli.output import emit, emit_json, tell_written
from rocsolid.present.terminal import Screen, joined


@click.command
@click.option("-o", "--output", type=FILE, required=True, help="The figure: .pdf, .svg or .png.")
@click.option(
    "--kind",
    metavar="KIND",
    default="roc",
    help="roc, pr, det, distribution, threshold, gains, calibration or net_benefit.",
)
@click.option("--band", is_flag=True, help="Add a pointwise confidence band.")
@click.option("--log-fpr", is_flag=True, help="Draw FPR on a log scale.")
@click.option("--mean", is_flag=True, help="Draw the groups with their mean curve.")
@click.option("--at", metavar="RULE", help="Mark a threshold rule or a saved one.")
@click.option("--bins", metavar="N", default=10, help="The bins of a calibration figure.")
@click.option("--dpi", metavar="N", default=300, help="A PNG's dots per inch.")
@json_option
@data_options
@interval_options
def plot(
    data: Data,
    intervals: Keywords,
    output: Path,
    kind: str,
    at: str | None,
    json: bool,
    **style: Any,
) -> None:
    """Draw a figure that is fit for a journal.

    \b
    Examples:
      rocsolid plot scores.csv -o roc.pdf
      rocsolid plot scores.csv -s model --by fold --mean -o folds.svg
    """
    from rocsolid.present.export import check_suffix

    check_suffix(output, (".pdf", ".svg", ".png"))
    locked = None if at is None else read_rule(at)
    job = start(data, [output], locked)
    job.analysis.save_figure(output, kind, at=locked[0] if locked else at, **style, **intervals)
    if json:
        emit_json(job.described(), job.notes, plot=[{"kind": kind, "path": str(output)}])
    else:
        screen = Screen.of(sys.stdout)
        emit([joined(screen.facts(job.facts()), screen.notes(job.notes))])
    tell_written(output)
