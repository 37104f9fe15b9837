"""The tables of comparisons and averages."""

from collections.abc import Sequence
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from rocsolid.api.notes import absent_classes
from rocsolid.api.operating import note_prevalence
from rocsolid.api.tables import estimates_table, keyed, stacked, text_column
from rocsolid.errors import InputError, listed, option, shown
from rocsolid.inference import comparisons
from rocsolid.inference.averages import Average, average
from rocsolid.inference.comparisons import Difference
from rocsolid.inference.curves import Curves, Study
from rocsolid.inference.results import Options
from rocsolid.inputs.labels import same_label
from rocsolid.inputs.names import resolve_name
from rocsolid.measures.metrics import Metric
from rocsolid.measures.rates import Setting
from rocsolid.ranking.keys import Array

MOST_PAIRS = 2_000_000
Keys = Sequence[pl.Series]


def _difference_columns(result: Difference, metric: Metric, margin: float | None) -> dict[str, Any]:
    estimate, size = result.estimate, result.p.size
    verdict = pl.Series([None], dtype=pl.String).new_from_index(0, size)
    if margin is not None:
        verdict = pl.Series(
            comparisons.verdicts(estimate.low, estimate.high, margin, metric), dtype=pl.String
        )
    return {
        "difference": estimate.value,
        "se": estimate.se,
        "low": estimate.low,
        "high": estimate.high,
        "statistic": result.statistic,
        "p": result.p,
        "p_adjusted": result.p,
        "method": text_column([estimate.method], size, "+", "none"),
        "verdict": verdict,
        "note": text_column([estimate.note], size, " "),
    }


def _several_scores(study: Study, action: str) -> list[str]:
    names = [curves.name for curves in study.curves]
    if len(names) < 2:
        groups = f", or compare groups with {option('between')}" * (
            bool(study.groups) and action == "compare"
        )
        raise InputError(
            f"There is only one score, so there is nothing to {action}. Pass two or more{groups}."
        )
    return names


def compare_table(
    study: Study,
    keys: Keys,
    baseline: Any,
    metric: Metric,
    between: str,
    adjust: str,
    margin: float | None,
    options: Options,
) -> pl.DataFrame:
    if margin is not None and not (isinstance(margin, Real) and 0 <= float(margin) < np.inf):
        raise InputError(
            f"{option('margin')} is {shown(margin)}. Pass the loss tolerated: 0 or more."
        )
    tables = []
    if between == "score":
        names = _several_scores(study, "compare")
        pairs = list(combinations(range(len(names)), 2))
        if baseline is not None:
            base = names.index(resolve_name(str(baseline), names, "score"))
            pairs = [(i, base) for i in range(len(names)) if i != base]
        for pair in pairs:
            first, second = study.on_shared_rows(pair, "A paired comparison")
            result = comparisons.paired(first, second, metric, options)
            sides = {"first": first.name, "second": second.name}
            labels = {
                side: pl.Series([name]).new_from_index(0, result.p.size)
                for side, name in sides.items()
            }
            tables.append(
                keyed(None, keys, None, labels | _difference_columns(result, metric, margin))
            )
    else:
        if not study.groups:
            raise InputError(
                f"{option('between')} is {shown(between)}, but there are no groups. "
                f"Pass {option('by')}."
            )
        at = list(study.groups).index(
            resolve_name(str(between), list(study.groups), "group column")
        )
        at += study.classes is not None
        others = [key for i, key in enumerate(keys) if i != at]
        ones, twos = _group_pairs(keys[at], others, baseline)
        labels = {"first": keys[at].gather(ones), "second": keys[at].gather(twos)}
        for curves in study.curves:
            result = comparisons.between_groups(curves, ones, twos, metric, options)
            tables.append(
                keyed(
                    curves.name, others, ones, labels | _difference_columns(result, metric, margin)
                )
            )
    table = stacked(tables)
    p_adjusted = comparisons.adjusted(table["p"].to_numpy(), adjust)
    return table.with_columns(pl.Series("p_adjusted", p_adjusted, nan_to_null=True))


def _group_pairs(level: pl.Series, others: Keys, baseline: Any) -> tuple[Array, Array]:
    """Pair the segments that differ in `level` alone."""
    on = [f"key {i}" for i in range(len(others))] or ["all"]
    columns = dict(zip(on, others or [pl.zeros(len(level), eager=True)], strict=True))
    firsts = seconds = pl.DataFrame(columns).with_row_index("segment")
    if baseline is None:
        sizes = firsts.group_by(on).len()["len"].to_numpy().astype(float)
        if (n_pairs := int((sizes * (sizes - 1) / 2).sum())) > MOST_PAIRS:
            raise InputError(
                f"That is {n_pairs:,} pairs of groups, past the limit of {MOST_PAIRS:,}. Compare "
                f"each with one {option('baseline')}."
            )
    else:
        levels = level.unique(maintain_order=True).to_list()
        matches = [v for v in levels if v == baseline] or [
            v for v in levels if same_label(v, baseline)
        ]
        if not matches:
            raise InputError(
                f"{option('baseline')} is {shown(baseline)}, which is not a value of "
                f"{shown(level.name)}. Pass one of {listed(map(str, levels))}."
            )
        seconds = firsts.filter(level == matches[0])
    pairs = firsts.join(seconds, on=on).sort("segment", "segment_right")
    ones, twos = (pairs[name].to_numpy().astype(np.intp) for name in ("segment", "segment_right"))
    keep = ones < twos if baseline is None else ones != twos
    if not keep.any():
        raise InputError(f"{shown(level.name)} has no two groups to compare. Pass rows of several.")
    return ones[keep], twos[keep]


def omnibus_table(study: Study, keys: Keys) -> pl.DataFrame:
    scores = study.on_shared_rows(range(len(_several_scores(study, "test"))), "The omnibus test")
    statistic, df, p, notes = comparisons.omnibus(scores)
    freedom = pl.Series(df, nan_to_null=True).cast(pl.Int64)
    columns = {
        "statistic": statistic,
        "df": freedom,
        "p": p,
        "note": text_column([notes], p.size, " "),
    }
    return keyed(None, keys, None, columns)


def average_table(
    study: Study,
    curves: Curves,
    keys: Keys,
    metrics: Sequence[Metric],
    how: str,
    options: Options,
    setting: Setting,
) -> pl.DataFrame:
    averages = [average(study, curves, metric, how, options) for metric in metrics]
    for result in averages:
        _add_notes(result, study, curves, how)
    group_keys = [] if study.classes is None else [key[: study.n_groups] for key in keys[1:]]
    estimates, counts = [a.estimate for a in averages], [a.counts for a in averages]
    note_prevalence(metrics, estimates, setting)
    return estimates_table(curves.name, group_keys, [m.name for m in metrics], estimates, counts)


def _add_notes(result: Average, study: Study, curves: Curves, how: str) -> None:
    estimate, n_parts = result.estimate, len(result.left_out)
    n_left_out = result.left_out.sum(axis=0)
    noun = "groups" if study.classes is None else "classes"
    for count in np.unique(n_left_out[n_left_out > 0]).tolist():
        text = f"{count:,} of {n_parts:,} {noun} undefined and left out of the mean."
        estimate.note.add(n_left_out == count, text)
    if n_parts > 1 and (absent := absent_classes(study, curves)):
        estimate.note.add(True, f"{absent}.")
    if study.classes is None and not curves.clustered:
        estimate.note.add(
            ~np.isnan(estimate.low),
            "The interval takes the groups to hold different rows: for repeated folds, pass the "
            f"row id as {option('cluster')}.",
        )
