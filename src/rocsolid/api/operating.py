"""The results at a threshold: the locked `Threshold`, and the table of rates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from rocsolid.api.tables import estimates_table, keyed, thresholds_of, with_nulls
from rocsolid.api.threshold import TOO_PRECISE, Threshold
from rocsolid.errors import InputError, option, shown
from rocsolid.inference.curves import Curves, Study
from rocsolid.inference.estimates import estimate_all, note_missing_class
from rocsolid.inference.results import Estimate, Options
from rocsolid.inputs.labels import same_label
from rocsolid.measures import rates
from rocsolid.measures.choice import Choice, best_precision, choose, detail_for
from rocsolid.measures.curve_shape import beats_chance
from rocsolid.measures.gains import equal_cuts
from rocsolid.measures.metrics import Metric, rate_at
from rocsolid.measures.rates import Setting
from rocsolid.measures.rules import Rule, parse_rule
from rocsolid.ranking.blocks import Detail
from rocsolid.ranking.keys import Array

_SAME_ROWS = "The threshold was chosen on these same rows, so the rates at it are optimistic."


def check_precision(study: Study) -> None:
    """Refuse to use the scores' values where only their order could be kept."""
    if any(curves.nearest is not None for curves in study.curves):
        raise InputError(TOO_PRECISE)


def check_rules_are_met(curves: Curves, metrics: Sequence[Metric]) -> None:
    for metric in metrics:
        if metric.rule is not None:
            _choice(curves, metric.rule, metric.setting, True)


def rule_of(study: Study, rule: Any) -> Rule:
    """Read a rule, or a threshold that was locked for the same direction and positive class."""
    check_precision(study)
    if not isinstance(rule, Threshold):
        return parse_rule(rule)
    if any(curves.lower != rule.lower for curves in study.curves):
        raise InputError(
            f"The threshold was chosen with {'lower' if rule.lower else 'higher'} scores meaning "
            f"positive. {'Pass' if rule.lower else 'Leave out'} {option('lower=True')} here too."
        )
    labels = rule.pos_label, study.pos_label
    if None not in labels and not same_label(*labels):
        raise InputError(
            f"The threshold was chosen with {shown(labels[0])} as the positive class, but here it "
            f"is {shown(labels[1])}. Use the same labels and {option('pos_label')}."
        )
    return Rule(repr(rule.value), "fixed", rule.value)


def _choice(curves: Curves, rule: Rule, setting: Setting, single: bool) -> Choice:
    """Choose on each curve. A `single` curve that cannot meet the rule is an error."""
    ranking = curves.ranking(detail_for(rule))
    choice = choose(ranking, rule, setting, curves.unit)
    if single and np.isnan(choice.cells.tp[0]):
        raise InputError(
            f"No threshold meets {rule.text}: the highest precision attainable is "
            f"{float(best_precision(ranking, setting)[0])!r}. Lower the bound."
        )
    return choice


def _threshold_row(curves: Curves, rule: Rule, choice: Choice) -> Estimate:
    ranking = curves.ranking(detail_for(rule))
    if rule.kind == "fixed":
        calls = np.full(curves.n_segments, rule.value is not None)
        exact = np.full(curves.n_segments, np.nan if rule.value is None else rule.value)
    else:
        calls, exact = choice.calls, thresholds_of(curves, ranking.coding, choice.key)
    met = ~np.isnan(choice.cells.tp)
    row = Estimate(np.where(calls, _as_floats(exact), np.nan))
    if exact.dtype.kind in "iu":
        row.note.add(np.abs(row.value) > 2**53, "Rounded here; threshold() has the exact value.")
    if rule.kind != "fixed":
        note_missing_class(row, curves.counts())
        row.note.add(ranking.defined & ~met, f"Undefined: no threshold meets {rule.text}.")
        useless = met & ~(rates.rate("youden", choice.cells) > 0)
        if useless.any():
            row.note.add(useless & ~beats_chance(ranking), "No threshold does better than chance.")
        n_ties = np.bincount(choice.ties["segment"], minlength=curves.n_segments)
        row.note.add(n_ties > 1, "Several thresholds are equally good; this is the strictest.")
    row.note.add(met & ~calls, "No row is called positive.")
    return row


def _as_floats(values: Array) -> Array:
    return (
        values.astype(float)
        if values.dtype != object
        else np.clip(values, -1e308, 1e308).astype(float)
    )


def note_prevalence(
    metrics: Sequence[Metric], estimates: Sequence[Estimate], setting: Setting
) -> None:
    """Say which results are at a stated prevalence, and which it would move but does not."""
    for metric, estimate in zip(metrics, estimates, strict=True):
        if not metric.as_sampled:
            estimate.note.add(estimate.defined, f"At prevalence {setting.prevalence}.")
        elif setting.prevalence is not None and metric.rule is None and not metric.within_class:
            estimate.note.add(
                estimate.defined, f"As sampled, not at prevalence {setting.prevalence}."
            )


def at_table(
    curves: Curves,
    keys: Sequence[pl.Series],
    rule: Rule,
    setting: Setting,
    options: Options,
    *,
    single: bool,
    locked: Threshold | None,
) -> pl.DataFrame:
    choice = _choice(curves, rule, setting, single)
    metrics = [rate_at(name, name, rule, setting, curves.unit) for name in rates.RATES]
    row, estimates = (
        _threshold_row(curves, rule, choice),
        estimate_all(curves, metrics, options, locked=True),
    )
    row.note.add(_chosen_here(curves, rule, locked, choice), _SAME_ROWS)
    note_prevalence(metrics, estimates, setting)
    names = ["threshold", *rates.RATES]
    return estimates_table(
        curves.name, keys, names, [row, *estimates], [curves.counts()] * len(names)
    )


def _chosen_here(curves: Curves, rule: Rule, locked: Threshold | None, choice: Choice) -> Array:
    """Mark the curves whose own rows chose the threshold. A locked one knows them by its counts."""
    if locked is None:
        return ~np.isnan(choice.cells.tp) & (rule.kind != "fixed")
    same = np.full(curves.n_segments, locked.rule.lstrip("+-")[:1].isalpha())
    for name, counts in choice.cells._asdict().items():
        same &= np.isclose(counts * curves.unit, locked.rates.get(name) or 0, rtol=1e-12, atol=0)
    if same.any():
        same &= (_quartiles(curves) == (locked.quartiles or np.nan)).all(axis=1)
    return same


def locked_threshold(study: Study, rule: Rule, setting: Setting) -> Threshold:
    """Choose a threshold on a study's one curve."""
    (curves,) = study.curves
    ranking = curves.ranking(Detail.SCORES)  # the quartiles need every score: sort only once
    choice = _choice(curves, rule, setting, True)
    ties: list[Any] = [rule.value]
    if rule.kind != "fixed":
        values = thresholds_of(curves, ranking.coding, choice.ties["key"]).tolist()
        ties = values if choice.ties["calls"][0] else [None, *values[1:]]
    figures: dict[str, Any] = {}
    as_sampled = Setting(
        setting.cost_fp, setting.cost_fn
    )  # so that later rows can be set beside them
    for name in rates.RATES:
        value = float(rates.rate(name, choice.cells, as_sampled)[0])
        value *= curves.unit if name in (*rates.COUNTS, "cost") else 1
        figures[name] = (
            None
            if np.isnan(value)
            else int(value)
            if ranking.whole and name in rates.COUNTS
            else value
        )
    figures["prevalence"] = float(rates.rate("prevalence", choice.cells)[0])
    codes, notes = _threshold_row(curves, rule, choice).note.joined(1, " ")
    return Threshold(
        value=ties[0],
        lower=curves.lower,
        rule=rule.text,
        ties=tuple(ties),
        pos_label=study.pos_label,
        score=curves.name,
        cost_fp=float(setting.cost_fp),
        cost_fn=float(setting.cost_fn),
        prevalence=None if setting.prevalence is None else float(setting.prevalence),
        rates=figures,
        quartiles=tuple(_quartiles(curves)[0].tolist()),
        note=notes[codes[0]],
    )


def _quartiles(curves: Curves) -> Array:
    ranking = curves.ranking(Detail.SCORES)
    keys = equal_cuts(ranking, 4)[0][:, :3]
    return np.sort(thresholds_of(curves, ranking.coding, keys.ravel()).reshape(-1, 3), axis=1)


def quartiles_table(curves: Curves, keys: Sequence[pl.Series]) -> pl.DataFrame:
    empty = np.flatnonzero(curves.counts().sum(axis=0) == 0)
    columns = zip(("q1", "median", "q3"), _quartiles(curves).T, strict=True)
    return keyed(
        curves.name,
        keys,
        None,
        {name: with_nulls(values.copy(), empty) for name, values in columns},
    )
