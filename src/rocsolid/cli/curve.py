"""`rocsolid curve`."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import click

from rocsolid.cli.job import start
from rocsolid.cli.options import Data, data_options, json_option, table_option
from rocsolid.cli.output import emit, emit_json, tell, tell_written
from rocsolid.present.terminal import Screen, joined

if TYPE_CHECKING:
    import polars as pl

    from rocsolid.api.analysis import Analysis

Kind = Literal["roc", "hull", "gains", "calibration", "net_benefit", "binormal"]


@click.command
@click.option(
    "--kind",
    metavar="KIND",
    type=click.Choice(get_args(Kind)),
    default="roc",
    help="roc, hull, gains, calibration, net_benefit or binormal.",
)
@click.option("--bins", metavar="N", default=10, help="The bins of gains and calibration.")
@click.option(
    "--risk",
    metavar="P",
    type=float,
    multiple=True,
    help="A risk threshold for net_benefit. Repeatable: 0.01 to 0.99 unless given.",
)
@table_option
@json_option
@data_options
def curve(
    data: Data, kind: Kind, bins: int, risk: tuple[float, ...], output: Path | None, json: bool
) -> None:
    """List ROC points, gains, calibration or net benefit.

    A terminal gets an aligned table, and a pipe gets CSV.

    \b
    Examples:
      rocsolid curve scores.csv -o curve.csv
      rocsolid curve scores.csv --kind gains --bins 20
    """
    from rocsolid.present.export import check_suffix, csv_chunks, write_table

    if output is not None:
        check_suffix(output)
    job = start(data, [output])
    table = _table(job.analysis, kind, bins, list(risk) or None)
    if output is not None:
        write_table(table, output)

    screen = Screen.of(sys.stdout)
    if json:
        emit_json(job.described(), job.notes, curve=table)
    elif output is None and screen.is_terminal:
        from rocsolid.present.terminal_results import points

        emit([joined(screen.facts(job.facts()), points(screen, table), screen.notes(job.notes))])
    else:
        aside = Screen.of(sys.stderr)
        tell([*aside.facts(job.facts()), *aside.notes(job.notes)])
        if output is None:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")  # This is data, whatever the locale.
            emit(csv_chunks(table))
    tell_written(output)


def _table(
    analysis: "Analysis", kind: Kind, bins: int, risks: list[float] | None
) -> "pl.DataFrame":
    match kind:
        case "roc":
            return analysis.curve()
        case "hull":
            return analysis.hull()
        case "gains":
            return analysis.gains(bins)
        case "calibration":
            return analysis.calibration(bins)
        case "net_benefit":
            return analysis.net_benefit(risks)
        case "binormal":
            fit = analysis.binormal()
            return fit.curve().with_columns(a=fit.a, b=fit.b, auc=fit.auc)
