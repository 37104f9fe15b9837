"""`rocsolid threshold`."""

import sys
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
    table_option,
)
from rocsolid.cli.output import emit, emit_json, tell_written
from rocsolid.errors import InputError
from rocsolid.present.terminal import Screen, joined, table_notes

if TYPE_CHECKING:
    import polars as pl

    from rocsolid.api.threshold import Threshold


@click.command
@click.option(
    "--rule",
    metavar="RULE",
    default="youden",
    help="A number, youden, topleft, f1, accuracy, mcc, cost, 'fpr<=0.01', 'tpr>=0.9', "
    "'specificity>=0.9', 'precision>=0.8', 'alerts<=800', 'alerts<=5%', or a saved file.",
)
@click.option("--save", type=FILE, help="Lock the threshold in a JSON file.")
@table_option
@json_option
@cost_options
@data_options
@interval_options
def threshold(
    data: Data,
    costs: Keywords,
    intervals: Keywords,
    rule: str,
    save: Path | None,
    output: Path | None,
    json: bool,
) -> None:
    """Choose a threshold, or apply a saved one to new rows.

    \b
    Examples:
      rocsolid threshold validation.csv --rule 'fpr<=0.01' --save rule.json
      rocsolid threshold next.csv --rule rule.json --by month
    """
    from rocsolid.present.export import check_suffix, write_table

    if output is not None:
        check_suffix(output)
    locked = read_rule(rule)
    if locked and save:
        raise InputError("That threshold is saved already, and is not chosen again. Drop --save.")
    if save and output and save.resolve() == output.resolve():
        raise InputError("--save and --output name the same file. Give each its own.")
    job = start(data, [save, output], locked)
    analysis = job.analysis

    table = analysis.at(locked[0] if locked else rule, **intervals, **costs)
    chosen = locked and locked[0]
    if not locked and (save or (table["metric"] == "threshold").sum() == 1):
        chosen = analysis.threshold(rule, **costs)
    tables = {"threshold": table}
    if locked:
        from rocsolid.present.terminal_results import beside_locked

        sizes = analysis.summary("prevalence", method="none")
        # The locked figures are as sampled, whatever prevalence is given.
        sampled = analysis.at(locked[0], method="none")
        tables["monitoring"] = beside_locked(locked[0], sampled, sizes, analysis.quartiles())
    if save and chosen:
        chosen.save(save)
    if output is not None:
        write_table(table, output)

    if json:
        emit_json(job.described(), job.notes, rule=_as_json(chosen, rule), **tables)
    else:
        emit([_as_text(job, chosen, rule, tables, intervals["confidence_level"])])
    tell_written(save, output)


def _as_json(chosen: "Threshold | None", rule: str) -> dict[str, Any]:
    if chosen is None:
        return {"rule": rule}
    return {f.name: getattr(chosen, f.name) for f in fields(chosen)} | {"rates": dict(chosen.rates)}


def _as_text(
    job: Job, chosen: "Threshold | None", rule: str, tables: "dict[str, pl.DataFrame]", level: float
) -> str:
    from rocsolid.present import terminal_results as results

    screen, table = Screen.of(sys.stdout), tables["threshold"]
    is_locked = "monitoring" in tables
    facts = [("Rule", f"{chosen.rule}, locked in {rule}" if chosen and is_locked else rule)]
    if chosen is not None:
        test = (
            f"{job.scores[0] if len(job.scores) == 1 else 'score'} {'<=' if chosen.lower else '>='}"
        )
        calls = "no row" if chosen.value is None else f"when {test} {chosen.value}"
        facts.append(("Positive", calls))
        if others := chosen.ties[1:]:
            more = f" and {len(others) - 8:,} more" if len(others) > 8 else ""
            facts.append(("As good", ", ".join(map(str, others[:8])) + more))
    is_single = (table["metric"] == "threshold").sum() == 1
    return joined(
        screen.facts([*job.facts(), *facts]),
        results.monitoring(screen, tables["monitoring"]) if is_locked else [],
        results.rates(screen, table, level) if is_single or not is_locked else [],
        screen.notes([*job.notes, *table_notes(table if is_single else results.main_rates(table))]),
    )
