"""`rocsolid report`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rocsolid.cli.job import Job, read_rule, start
from rocsolid.cli.options import (
    FILE,
    Data,
    Keywords,
    cost_options,
    data_options,
    interval_options,
    json_option,
)
from rocsolid.cli.output import emit, emit_json, tell_written
from rocsolid.present.terminal import Screen, joined, table_notes

if TYPE_CHECKING:
    import polars as pl

_PAGES = ".html", ".htm"


@click.command
@click.option(
    "-m",
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    help="auc, gini, ap, pr_trapezoid, ks, eer, log_loss, brier, prevalence, "
    "'pauc@fpr=0:0.1', 'spauc@tpr=0.9:1' or a rate at a rule: 'tpr@fpr<=0.01'. Repeatable.",
)
@click.option("--at", metavar="RULE", help="Add the rates at a threshold rule or a saved one.")
@click.option(
    "--average",
    metavar="HOW",
    multiple=True,
    help="Average over classes or groups: macro, weighted, rows, micro, ovo, ovo-weighted or "
    "multiclass. Repeatable.",
)
@click.option(
    "-o",
    "--output",
    type=FILE,
    help="Write a report (.html), or the summary (.csv, .tsv, .json, .parquet).",
)
@json_option
@data_options
@interval_options
@cost_options
def report(
    data: Data,
    intervals: Keywords,
    costs: Keywords,
    metrics: tuple[str, ...],
    at: str | None,
    average: tuple[str, ...],
    output: Path | None,
    json: bool,
) -> None:
    """Show AUC and other metrics, with intervals.

    \b
    Examples:
      rocsolid report scores.csv
      rocsolid report scores.csv -y outcome -s model --by site --at youden
      rocsolid report scores.csv -o report.html
    """
    import polars as pl

    from rocsolid.present.export import SUFFIXES, check_suffix, write_table

    is_page = output is not None and check_suffix(output, (*_PAGES, *SUFFIXES)) in _PAGES
    locked = None if at is None else read_rule(at)
    job = start(data, [output], locked)
    analysis = job.analysis
    rule, settings = locked[0] if locked else at, intervals | costs

    tables = {"summary": analysis.summary(*metrics, **settings)}
    if hows := average or (("macro",) if analysis.pos_label is None and not metrics else ()):
        averages = [
            analysis.average(*metrics, how=how, **settings).with_columns(average=pl.lit(how))
            for how in hows
        ]
        tables["average"] = pl.concat(averages, how="diagonal_relaxed")
    if rule is not None:
        tables["at"] = analysis.at(rule, **settings)
    if output is not None and is_page:
        analysis.report(output, *metrics, at=rule or "youden", **settings)
    elif output is not None:
        write_table(tables["summary"], output)

    if json:
        emit_json(job.described(), job.notes, **tables)
    else:
        emit([_as_text(job, tables, intervals["confidence_level"])])
    tell_written(output)


def _as_text(job: Job, tables: "dict[str, pl.DataFrame]", level: float) -> str:
    from rocsolid.present import terminal_results as results

    screen, summary = Screen.of(sys.stdout), tables["summary"]
    return joined(
        screen.facts(job.facts()),
        results.estimates(screen, summary, level),
        results.estimates(screen, tables["average"], level) if "average" in tables else [],
        results.meaning_of_auc(screen, summary, job.arguments["lower"], job.is_weighted),
        results.small_curves(screen, job.analysis, summary),
        _at_threshold(screen, tables["at"], level) if "at" in tables else [],
        screen.notes([*job.notes, *(note for t in tables.values() for note in table_notes(t))]),
    )


def _at_threshold(screen: Screen, table: "pl.DataFrame", level: float) -> list[str]:
    from rocsolid.present.terminal_results import rates

    first, *others = table.filter(table["metric"] == "threshold")["value"]
    title = f"At the threshold {first}" if first is not None else "With no row called positive"
    return [
        screen.styled("At the thresholds" if others else title, "bold"),
        *rates(screen, table, level),
    ]
