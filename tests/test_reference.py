"""Values from pROC, cutpointr and scikit-learn, and the textbook examples."""

import math
from fractions import Fraction

import numpy as np
import oracle
import polars as pl
import pytest
from scipy import stats

import rocsolid as rs

# pROC interpolates between thresholds, which shows in one bootstrap of heavily tied scores.
CASES = [
    case
    for case in oracle.reference("expected.json")
    if not case["id"].startswith("markers/bootstrap/rounded/Poor-higher/statistic=sensitivity")
]


def analysis(case, score=None, keep=None, **options):
    data = pl.read_csv(oracle.REFERENCE / case["file"])
    data = data if keep is None else data.filter(keep)
    return rs.roc(
        case["label"],
        score or case["scores"],
        data=data,
        pos_label=case["positive"],
        lower=case["direction"] == "lower",
        **options,
    )


def row(table, index=0):
    return table.row(index, named=True)


def values(table):
    return dict(table.select("metric", "value").rows())


def spelt(threshold, case):
    nothing = -math.inf if case["direction"] == "lower" else math.inf
    return nothing if threshold is None else threshold


def design(case):
    params = case["params"]
    argument = "sample_weight" if case["kind"] == "sampling_weights" else "count"
    return {argument: params.get("weight"), "cluster": params.get("cluster")}


def curve(case):
    table = analysis(case).curve()
    thresholds = [spelt(value, case) for value in table["threshold"]]
    return {"thresholds": thresholds, "tp": table["tp"], "fp": table["fp"]}


def one_auc(case):
    level = case["params"].get("level", 0.95)
    found = row(
        analysis(case, **design(case)).summary("auc", method="wald", confidence_level=level)
    )
    interval = {"variance": found["se"] ** 2, "ci_low": found["low"], "ci_high": found["high"]}
    return found | interval | {"auc": found["value"], "estimate": found["value"]}


def paired(case):
    both = analysis(case, **design(case))
    found = row(both.compare(confidence_level=case["params"].get("level", 0.95)))
    (first, se_1), (second, se_2) = both.summary("auc").select("value", "se").rows()
    return found | {
        "auc_1": first,
        "auc_2": second,
        "covariance": (se_1**2 + se_2**2 - found["se"] ** 2) / 2,
        "estimate": found["difference"],
        "variance": found["se"] ** 2,
        "z": found["statistic"],
        "ci_low": found["low"],
        "ci_high": found["high"],
    }


def sampling_weights(case):
    return (one_auc if len(case["scores"]) == 1 else paired)(case)


def delong_global(case):
    found = row(analysis(case).omnibus())
    return found | {"chi2": found["statistic"]}


def delong_unpaired(case):
    group, (first, second) = case["params"]["group"], case["params"]["groups"]
    sites = analysis(case, keep=pl.col(group).is_in([first, second]), by=group)
    found = row(sites.compare(second, between=group))
    each = {r[group]: r for r in sites.summary("auc").iter_rows(named=True)}
    return {
        "auc_1": each[first]["value"],
        "auc_2": each[second]["value"],
        "variance_1": each[first]["se"] ** 2,
        "variance_2": each[second]["se"] ** 2,
        "statistic": found["statistic"],
        "p_t": found["p"],
    }


def hanley_mcneil(case):
    found = row(analysis(case).summary("auc", method="hanley-mcneil"))
    return {"auc": found["value"], "se_exponential": found["se"]}


def span(params):
    if params["focus"] == "sensitivity":
        return f"tpr={params['low']}:{params['high']}"
    return f"fpr={1 - params['high']}:{1 - params['low']}"


def partial_auc(case):
    metrics = [f"{name}@{span(case['params'])}" for name in ("pauc", "spauc")]
    raw, standard = analysis(case).summary(*metrics, method="none")["value"]
    return {"raw": raw, "mcclish": standard, "below_diagonal": standard < 0.5 - 1e-12}


def max_fpr(case):
    weighted = analysis(case, sample_weight=case["params"]["weight"])
    metric = f"spauc@fpr=0:{case['params']['max_fpr']}"
    return {"mcclish": weighted.summary(metric, method="none")["value"][0]}


def average_precision(case):
    found = values(analysis(case, sample_weight=case["params"]["weight"]).summary("auc", "ap"))
    return found | {"average_precision": found["ap"]}


def probability_scores(case):
    return values(analysis(case).summary("log_loss", "brier"))


def at_ties(case, rule, **setting):
    result = analysis(case)
    ties = result.threshold(rule, **setting).ties
    costs = {name: setting[name] for name in ("cost_fp", "cost_fn") if name in setting}
    rates = [
        values(
            result.at(
                rs.Threshold(value=t, lower=case["direction"] == "lower", rule="", ties=()), **costs
            )
        )
        for t in ties
    ]
    return rates[0], {
        "thresholds": [spelt(value, case) for value in ties],
        "sensitivities": [rate["tpr"] for rate in rates],
        "specificities": [rate["specificity"] for rate in rates],
    }


def best_threshold(case):
    params = case["params"]
    rule = params["method"].removeprefix("closest.")
    return at_ties(case, rule, cost_fn=params["cost"], prevalence=params["prevalence"])[1]


def cutpoint(case):
    params = dict(case["params"])
    rule = metric = params.pop("metric")
    if metric in ("sensitivity", "specificity"):
        ((bound, least),) = params.items()
        rule, params = f"{bound.removeprefix('min_')}>={least}", {}
    rates, found = at_ties(case, rule, **params)
    return found | {"value": rates[metric.replace("sensitivity", "tpr")]}


def at_target(case):
    bounded = case["kind"].rpartition("_")[2]
    rates, found = at_ties(case, f"{bounded}>={case['params']['target']}")
    return rates | {"threshold": found["thresholds"][0], "sensitivity": rates["tpr"]}


def binormal(case):
    fit = analysis(case).binormal()
    return {"a": fit.a, "b": fit.b, "auc": fit.auc, "slope": -1 / fit.b, "intercept": fit.a / fit.b}


def bootstrap(case):
    params = case["params"]
    metric = {
        "auc": "auc",
        "sensitivity_at_specificity": f"tpr@specificity>={params.get('target')}",
    }
    name = metric.get(params["statistic"]) or f"pauc@{span(params)}"
    found = row(analysis(case).summary(name, method="bootstrap", n_resamples=params["replicates"]))
    return {"ci_low": found["low"], "ci_high": found["high"]}


def planning_options(case):
    alternative = case["params"].get("alternative", "two.sided").replace(".", "-")
    return {"alpha": case["params"]["alpha"], "alternative": alternative}


def power(case):
    params = case["params"]
    return {
        "power": rs.power(params["auc"], params["n_pos"], params["n_neg"], **planning_options(case))
    }


def sample_size(case):
    params = case["params"]
    size = rs.sample_size(
        params["auc"],
        power=params["power"],
        negatives_per_positive=params["controls_per_case"],
        **planning_options(case),
    )
    assert size.n_pos == math.ceil(case["expected"]["n_pos"])
    assert size.n_neg == math.ceil(case["expected"]["n_neg"])
    return {"n_pos": size.exact_n_pos, "n_neg": size.exact_n_neg}


def power_observed(case):
    auc, n_pos, n_neg = analysis(case).summary("auc").select("value", "n_pos", "n_neg").row(0)
    size = rs.sample_size(
        auc, power=0.9, negatives_per_positive=n_neg / n_pos, **planning_options(case)
    )
    return {
        "power": rs.power(auc, n_pos, n_neg, **planning_options(case)),
        "n_pos_for_power_90": size.exact_n_pos,
        "n_neg_for_power_90": size.exact_n_neg,
    }


def hand_till(case):
    column = dict(zip(case["params"]["classes"], case["scores"], strict=True))
    pairs = [
        analysis(case, keep=pl.col("label").is_in([a, b]), classes=list(column)).average(how="ovo")[
            "value"
        ][0]
        for a in column
        for b in column
        if a < b
    ]
    return {
        "auc": analysis(case, classes=list(column)).average(how="ovo")["value"][0],
        "pair_aucs": pairs,
    }


def multiclass(case):
    result = analysis(case, classes=case["params"]["classes"])
    found = values(result.average("log_loss", "brier", how="multiclass"))
    for prefix, metric in (("ovr", "auc"), ("ap", "ap")):
        found[f"{prefix}_per_class"] = result.summary(metric)["value"]
        for how in ("macro", "weighted", "micro"):
            found[f"{prefix}_{how}"] = result.average(metric, how=how)["value"][0]
    for name, how in (("ovo_macro", "ovo"), ("ovo_weighted", "ovo-weighted")):
        found[name] = result.average(how=how)["value"][0]
    return found


COMPUTE = {
    **dict.fromkeys(["auc_delong", "frequency_weights", "clustered"], one_auc),
    **dict.fromkeys(["delong_paired", "frequency_weights_paired", "clustered_paired"], paired),
    **dict.fromkeys(["sensitivity_at_specificity", "specificity_at_sensitivity"], at_target),
}
# Figures that rocsolid does not report: other estimators, and intermediate values.
NOT_REPORTED = {
    "interpolated",
    "midpoints",
    "se_empirical",
    "jackknife_variance",
    "n_clusters",
    "p_normal",
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reference_value(case):
    found = (COMPUTE.get(case["kind"]) or globals()[case["kind"]])(case)
    expected = {name: value for name, value in case["expected"].items() if name not in NOT_REPORTED}
    if case["kind"] == "delong_unpaired":  # its degrees of freedom show in the p-value
        assert found["p_t"] == pytest.approx(
            2 * stats.t.sf(abs(found["statistic"]), expected.pop("df"))
        )
    if case["kind"] == "cutpoint" and len(case["params"]) == 2:  # dominated points are never chosen
        best = np.argmax(np.add(expected["sensitivities"], expected["specificities"]))
        expected = {name: [v[best]] if isinstance(v, list) else v for name, v in expected.items()}
    for name, value in expected.items():
        got, wanted = np.array(found[name], float), np.array(value, float)
        assert got.shape == wanted.shape, name
        np.testing.assert_allclose(got, wanted, case["rtol"], case["atol"], err_msg=name)


@pytest.mark.parametrize(
    "example", oracle.reference("worked-examples.json"), ids=lambda e: e["name"]
)
def test_worked_example(example):
    result = rs.roc(example["y_true"], example["y_score"])
    exact = {
        name: Fraction(example[name]) for name in ("auc", "gini", "average_precision", "youden_j")
    }
    found = values(result.summary("auc", "gini", "ap", "youden@youden"))
    assert result.auc == found["auc"] == float(exact["auc"])
    assert list(found.values()) == pytest.approx(
        [float(value) for value in exact.values()], abs=1e-15
    )
    assert result.curve().select("threshold", "tp", "fp").rows()[1:] == list(
        map(tuple, example["threshold_tp_fp"])
    )
    assert list(result.threshold("youden").ties) == example["youden_thresholds"]
    working = result.explain().working
    assert {name: getattr(working, name) for name in exact} == exact
    assert str(result.explain()).count(f"= {example['auc']} = ") >= 3
