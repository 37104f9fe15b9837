"""`rocsolid explain`."""

import sys
from dataclasses import asdict

import click

from rocsolid.cli.job import start
from rocsolid.cli.options import Data, data_options, json_option
from rocsolid.cli.output import emit, emit_json
from rocsolid.present.terminal import Screen, joined


@click.command
@json_option
@data_options
def explain(data: Data, json: bool) -> None:
    """Work the AUC out by hand, three ways, in exact fractions.

    \b
    Example:
      rocsolid explain homework.csv
    """
    job = start(data)
    explanation = job.analysis.explain()
    if json:
        sections = [asdict(section) for section in explanation.sections]
        emit_json(job.described(), job.notes, auc=str(explanation.auc), explain=sections)
    else:
        screen = Screen.of(sys.stdout)
        emit([joined(screen.facts(job.facts()), [str(explanation)], screen.notes(job.notes))])
