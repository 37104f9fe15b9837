"""`rocsolid power`."""

import sys
from dataclasses import asdict
from typing import Any

import click

from rocsolid.cli.options import json_option
from rocsolid.cli.output import emit, emit_json
from rocsolid.errors import InputError
from rocsolid.present.terminal import Screen, joined
from rocsolid.present.text import number


@click.command
@click.option("--auc", metavar="AUC", type=float, required=True, help="The true AUC expected.")
@click.option("--n-pos", metavar="N", type=int, help="The study's positive rows.")
@click.option("--n-neg", metavar="N", type=int, help="The study's negative rows.")
@click.option("--power", metavar="P", type=float, help="The power wanted: 0.8 unless given.")
@click.option("--negatives-per-positive", metavar="RATIO", type=float, help="1 unless given.")
@click.option("--alpha", metavar="P", default=0.05, help="The significance level.")
@click.option("--one-sided", is_flag=True, help="Test in one direction only.")
@json_option
def power(
    auc: float,
    n_pos: int | None,
    n_neg: int | None,
    power: float | None,
    negatives_per_positive: float | None,
    alpha: float,
    one_sided: bool,
    json: bool,
) -> None:
    """Plan a study: its size, or its power to tell an AUC from 0.5.

    \b
    Examples:
      rocsolid power --auc 0.8 --power 0.9 --negatives-per-positive 4
      rocsolid power --auc 0.7 --n-pos 30 --n-neg 60
    """
    from rocsolid.inference import planning

    test: dict[str, Any] = {
        "alpha": alpha,
        "alternative": "one-sided" if one_sided else "two-sided",
    }
    targets = {"power": power, "negatives_per_positive": negatives_per_positive}
    wanted: dict[str, Any] = {name: value for name, value in targets.items() if value is not None}
    if n_pos is None and n_neg is None:
        size = planning.sample_size(auc, **wanted, **test)
        n_pos, n_neg, exact = size.n_pos, size.n_neg, asdict(size)
    elif n_pos is None or n_neg is None or wanted:
        raise InputError(
            "For a study's power, pass both --n-pos and --n-neg. For its size, leave both out, "
            "and pass --power or --negatives-per-positive if need be."
        )
    else:
        exact = {}
    reached = planning.power(auc, n_pos, n_neg, **test)

    if json:
        row = {"auc": auc, "n_pos": n_pos, "n_neg": n_neg, "total": n_pos + n_neg, "power": reached}
        emit_json({"auc": auc, **test, **wanted}, [], power=[row | exact])
        return
    facts = [
        ("Test", f"a true AUC of {auc:g} against 0.5, {test['alternative']} at level {alpha:g}"),
        ("Rows", f"{n_pos:,} positive and {n_neg:,} negative, {n_pos + n_neg:,} in all"),
        ("Power", number(reached)),
    ]
    emit([joined(Screen.of(sys.stdout).facts(facts))])
