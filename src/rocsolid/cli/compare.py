"""`rocsolid compare`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rocsolid.cli.job import start
from rocsolid.cli.options import (
    Data,
    Keywords,
    cost_options,
    data_options,
    interval_options,
    json_option,
    table_option,
)
from rocsolid.cli.output import emit, emit_json, tell_written
from rocsolid.errors import InputError, counted
from rocsolid.present.terminal import Screen, joined, table_notes

if TYPE_CHECKING:
    import polars as pl

GATE_NOT_PASSED = 1


@click.command
@click.option("--baseline", metavar="NAME", help="The score or group to set the others against.")
@click.option(
    "--margin",
    metavar="LOSS",
    type=float,
    help="Gate: exit 1 unless every interval rules out a greater loss.",
)
@click.option("-m", "--metric", metavar="NAME", default="auc", help="Any metric of report.")
@click.option("--between", metavar="COLUMN", help="Compare this column's groups, not the scores.")
@click.option(
    "--adjust", metavar="HOW", default="holm", help="For many tests: holm, bonferroni, bh or none."
)
@click.option("--omnibus", is_flag=True, help="Also test whether all the scores' AUCs are equal.")
@table_option
@json_option
@data_options
@interval_options
@cost_options
def compare(
    data: Data,
    intervals: Keywords,
    costs: Keywords,
    baseline: str | None,
    margin: float | None,
    metric: str,
    between: str | None,
    adjust: str,
    omnibus: bool,
    output: Path | None,
    json: bool,
) -> None:
    """Test differences between scores or groups, or gate a release.

    \b
    Examples:
      rocsolid compare scores.csv -s new -s old
      rocsolid compare scores.csv -s new -s old --baseline old --margin 0.005
      rocsolid compare scores.csv -s new --between site
    """
    from rocsolid.present.export import check_suffix, write_table
    from rocsolid.present.terminal_results import differences

    if output is not None:
        check_suffix(output)
    if margin is not None and baseline is None:
        raise InputError("--margin is the loss tolerated against a baseline. Pass --baseline too.")
    if between not in (None, "score"):
        data = replace(data, by=[*data.by, str(between)])
    job = start(data, [output])
    if between not in (None, "score"):
        between = job.table.resolve(str(between))
    elif baseline is not None and baseline.isdigit():
        baseline = job.table.resolve(baseline)
    table = job.analysis.compare(
        baseline,
        metric=metric,
        between=between or "score",
        adjust=adjust,
        margin=margin,
        **intervals,
        **costs,
    )
    tables = {"compare": table} | ({"omnibus": job.analysis.omnibus()} if omnibus else {})
    failures = 0 if margin is None else table.height - (table["verdict"] == "pass").sum()
    if output is not None:
        write_table(table, output)

    screen = Screen.of(sys.stdout)
    if json:
        described = job.described() | {"metric": metric, "margin": margin, "adjust": adjust}
        emit_json(described, job.notes, **tables)
    else:
        text = joined(
            screen.facts([*job.facts(), ("Difference", f"{metric} of first minus second")]),
            differences(screen, table, intervals["confidence_level"]),
            _omnibus(screen, tables["omnibus"]) if omnibus else [],
            [] if margin is None else [_gate(screen, int(failures), table.height, margin)],
            screen.notes([*job.notes, *(note for t in tables.values() for note in table_notes(t))]),
        )
        emit([text])
    tell_written(output)
    if failures:
        sys.exit(GATE_NOT_PASSED)


def _omnibus(screen: Screen, table: "pl.DataFrame") -> list[str]:
    keys = table.columns.index("statistic")
    return ["Are all the scores' AUCs equal?", *screen.table(table, keys=keys)]


def _gate(screen: Screen, failures: int, total: int, margin: float) -> str:
    if not failures:
        return f"{screen.styled('Gate passed', 'green')}: a loss above {margin:g} is ruled out."
    where = f" in {failures:,} of {counted(total, 'comparison')}" if total > 1 else ""
    verdict = screen.styled("Gate not passed", "red")
    return f"{verdict}: a loss above {margin:g} is not ruled out{where}."
