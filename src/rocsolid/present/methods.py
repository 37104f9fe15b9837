"""The methods paragraph of a report, written from what was really done."""

from collections.abc import Mapping, Sequence

import polars as pl

from rocsolid.errors import listed
from rocsolid.measures.rates import Setting
from rocsolid.measures.rules import parse_rule
from rocsolid.present.display import TITLES, percent

_INTERVALS = {
    "wald": "Wald's interval",
    "logit": "Wald's interval on the logit scale",
    "log": "Wald's interval on the log scale",
    "newcombe": "Newcombe's score interval",
    "hanley-mcneil": "Hanley and McNeil's interval",
    "wilson": "Wilson's interval",
    "wilson-hybrid": "combined Wilson intervals",
    "bootstrap": "the percentile bootstrap",
    "bca": "the bias-corrected and accelerated bootstrap",
}
_OPTIMA = {
    "youden": "maximises Youden's index",
    "topleft": "lies closest to the top left corner of the ROC plot",
    "f1": "maximises F1",
    "accuracy": "maximises accuracy",
    "mcc": "maximises the Matthews correlation",
    "cost": "minimises the expected cost",
}
_DESIGN = {
    "weights": "Rows were weighted by sampling weights.",
    "counts": "Each row was counted as often as it occurs.",
    "clusters": "Variances treat each cluster, not each row, as the sampling unit.",
    "classes": "Each class was analysed against the rest.",
    "groups": "Each group was analysed on its own, and means weigh the curves equally.",
}
_NAMES = TITLES | {"ap": "average precision", "prevalence": "prevalence"}


def methods_paragraph(
    summary: pl.DataFrame,
    rates: pl.DataFrame,
    *,
    level: float,
    n_resamples: int,
    rule: str,
    locked: bool,
    setting: Setting,
    lower: Sequence[str],
    design: Mapping[str, bool],
) -> str:
    direction = "at or below" if len(lower) == summary["score"].n_unique() else "at or above"
    exceptions = f" (at or below for {listed(lower)})" * (bool(lower) and "above" in direction)
    sentences = [
        f"A row was called positive when its score was {direction} the threshold{exceptions}.",
        "The area under the empirical ROC curve (AUC) was computed exactly, with tied scores "
        "counting one half. Average precision is the step-wise sum, without interpolation.",
        *(sentence for name, sentence in _DESIGN.items() if design[name]),
    ]
    used = {
        _NAMES.get(metric, metric): _methods(summary.filter(metric=metric))
        for metric in summary["metric"].unique(maintain_order=True)
        if metric != "gini"
    }
    proportions = rates.filter(pl.col("metric").is_in(["tpr", "specificity"]))
    used["sensitivity and specificity"] = _methods(proportions)
    if clauses := [f"for {name}, {how}" for name, how in used.items() if how]:
        sentences.append(f"The {percent(level)} confidence intervals are: {'; '.join(clauses)}.")
    if "Wald" in used["AUC"]:
        adapted = ", adapted to the design" * (design["weights"] or design["clusters"])
        sentences.append(f"The variance of the AUC is DeLong's{adapted}.")
    if any("bootstrap" in how for how in used.values()):
        sentences.append(f"The bootstrap drew {n_resamples:,} resamples.")
    if design["comparison"]:
        test = "the paired bootstrap" if "bootstrap" in used["AUC"] else "DeLong's paired test"
        sentences.append(f"AUCs were compared by {test}, two-sided, with Holm's adjustment.")
    sentences.append(_threshold_sentence(rule, locked))
    if rates["note"].str.contains("optimistic").any():
        sentences.append("It was chosen on these same rows, so the rates at it are optimistic.")
    return " ".join([*sentences, *_setting_sentences(setting)])


def _methods(rows: pl.DataFrame) -> str:
    found = [name.split("+") for name in rows["method"].unique(maintain_order=True)]
    first = dict.fromkeys(names[0] for names in found if names[0] != "none")
    wider = dict.fromkeys(name for names in found for name in names[1:] if name not in first)
    text = " or ".join(_INTERVALS.get(name, name) for name in first)
    added = " and ".join(_INTERVALS.get(name, name) for name in wider)
    return text + f", widened to include {added} where errors are few" * bool(wider)


def _threshold_sentence(rule: str, locked: bool) -> str:
    if locked:
        return f"The threshold was fixed beforehand, by the rule {rule}."
    if (parsed := parse_rule(rule)).kind == "fixed":
        return f"The threshold was set at {parsed.text}."
    merit = _OPTIMA.get(parsed.kind, f"is best under the constraint {parsed.text}")
    return f"The threshold is the observed score that {merit}."


def _setting_sentences(setting: Setting) -> list[str]:
    sentences = []
    if (setting.cost_fp, setting.cost_fn) != (1, 1):
        sentences.append(
            f"A false positive costs {setting.cost_fp:g}, and a false negative {setting.cost_fn:g}."
        )
    if setting.prevalence is not None:
        sentences.append(f"Rates that depend on prevalence are given at {setting.prevalence}.")
    return sentences
