"""The metrics, as users write them."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rocsolid.errors import InputError, shown
from rocsolid.measures import areas, curve_shape, losses, rates
from rocsolid.measures.choice import choose, detail_for
from rocsolid.measures.rates import Setting
from rocsolid.measures.rules import NUMBER, Rule, parse_rule, share, tidy
from rocsolid.ranking.blocks import POS, Detail, Ranking
from rocsolid.ranking.keys import Array

DEFAULT_METRICS = "auc", "gini", "ap", "ks", "prevalence"
#: For each optimum, the rates that it maximises or minimises.
_OPTIMISED = {
    "youden": ("youden", "balanced_accuracy"),
    "topleft": ("youden", "balanced_accuracy"),
    "f1": ("f1",),
    "accuracy": ("accuracy", "cost"),
    "mcc": ("mcc",),
    "cost": ("cost", "accuracy"),
}
#: Any other rate gains from the same luck as the optimum that chose its threshold.
_ONE_CLASS = "tp", "fp", "fn", "tn", "alerts", "tpr", "fpr", "specificity"


@dataclass(frozen=True, slots=True)
class Metric:
    """A metric, and what inference must know about it.

    `within_class` says that prevalence cannot move it. `optimised` says that it is, or moves with,
    a maximum over thresholds, and so is biased. `rate` and `rule` are set for `rate@rule`.
    """

    name: str
    measure: Callable[[Ranking], Array]
    detail: Detail = Detail.RUNS
    bounds: tuple[float, float] = (0, 1)
    within_class: bool = True
    higher_is_better: bool = True
    optimised: bool = False
    loss: losses.Loss | None = None
    rate: str | None = None
    rule: Rule | None = None
    setting: Setting = Setting()  # noqa: RUF009

    @property
    def is_the_optimum(self) -> bool:
        """Whether this is the very rate that its rule optimises."""
        return self.rule is not None and self.rate in _OPTIMISED.get(self.rule.kind, ())

    @property
    def as_sampled(self) -> bool:
        """Whether a rate is the sample's own, and not moved to a stated prevalence."""
        return self.setting.prevalence is None or self.rate in (*rates.COUNTS, *rates.WITHIN_CLASS)


def _prevalence(ranking: Ranking) -> Array:
    return areas.ratio(ranking.totals[POS], ranking.totals.sum(axis=0))


def _loss(name: str, loss: losses.Loss, most: float) -> Metric:
    measure = partial(losses.mean_loss, loss=loss)
    return Metric(name, measure, Detail.SCORES, (0, most), False, False, loss=loss)


WHOLE_CURVE = {
    metric.name: metric
    for metric in (
        Metric("auc", areas.auc),
        Metric("gini", areas.gini, bounds=(-1, 1)),
        Metric("ap", areas.average_precision, Detail.POSITIVES, within_class=False),
        Metric("pr_trapezoid", curve_shape.pr_trapezoid, Detail.POSITIVES, within_class=False),
        Metric("ks", curve_shape.ks, optimised=True),
        Metric("eer", curve_shape.eer, higher_is_better=False),
        _loss("log_loss", losses.log_error, math.inf),
        _loss("brier", losses.squared_error, 1),
        Metric("prevalence", _prevalence, within_class=False, rate="prevalence"),
    )
}


def parse_metric(metric: Any, setting: Setting = Setting(), unit: float = 1.0) -> Metric:  # noqa: B008
    """Read a metric such as 'auc', 'pauc@fpr=0:0.1' or 'tpr@fpr<=0.01'."""
    text = tidy(metric) if isinstance(metric, str) else ""
    if text in WHOLE_CURVE:
        return WHOLE_CURVE[text]
    head, at, tail = text.partition("@")
    name = rates.SYNONYMS.get(head, head)
    if head in ("pauc", "spauc"):
        return _partial_area(text, head == "spauc", tail)
    if name in rates.RATES and at:
        return rate_at(text, name, parse_rule(tail), setting, unit)
    if name in rates.RATES:
        raise InputError(
            f"{head} needs a threshold. Write {head}@0.5 or {head}@youden, for example."
        )
    raise InputError(
        f"{shown(metric)} is not a metric. Use {', '.join(WHOLE_CURVE)}, a partial area such as "
        "pauc@fpr=0:0.1, or a rate at a rule such as tpr@fpr<=0.01."
    )


def _partial_area(text: str, standard: bool, span: str) -> Metric:
    parts = re.fullmatch(rf"(fpr|tpr|recall|sensitivity)=({NUMBER})(%?):({NUMBER})(%?)", span)
    low, high = (share(parts[2], parts[3]), share(parts[4], parts[5])) if parts else (0, 0)
    if not parts or not (0 <= low < high <= 1 and high - low >= 1e-12):
        raise InputError(
            f"{shown(text)} needs a rising range of fpr or tpr within 0 to 1, such as "
            "pauc@fpr=0:0.1 or spauc@tpr=0.9:1."
        )
    axis = rates.SYNONYMS.get(parts[1], parts[1])
    measure = partial(curve_shape.partial_auc, axis=axis, low=low, high=high, standard=standard)
    least = float(curve_shape.standardised(np.zeros(1), axis, low, high)[0])
    return Metric(text, measure, bounds=(least, 1) if standard else (0, high - low))


def rate_at(text: str, name: str, rule: Rule, setting: Setting, unit: float) -> Metric:
    def measure(ranking: Ranking) -> Array:
        value = rates.rate(name, choose(ranking, rule, setting, unit).cells, setting)
        return value * unit if name in (*rates.COUNTS, "cost") else value

    rule_within_class = rule.kind in ("fixed", "youden", "topleft", "fpr", "tpr", "specificity")
    return Metric(
        text,
        measure,
        detail_for(rule),
        rates.bounds_of(name),
        within_class=setting.prevalence is not None
        or (name in rates.WITHIN_CLASS and rule_within_class),
        higher_is_better=name not in rates.LOWER_IS_BETTER,
        optimised=rule.kind in _OPTIMISED and name not in _ONE_CLASS,
        rate=name,
        rule=rule,
        setting=setting,
    )
