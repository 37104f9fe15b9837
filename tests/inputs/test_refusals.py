"""Bad input gets an error that names the cause and the fix."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import rocsolid as rs

Y, S = [1, 0, 1, 1, 0, 0], [0.9, 0.8, 0.7, 0.6, 0.55, 0.4]
MATRIX = np.arange(18.0).reshape(6, 3)
ONE, TWO = rs.roc(Y, S), rs.roc(Y, {"a": S, "b": S[::-1]})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rs.auc(Y, S, pos_label=2), "pos_label is 2, which does not occur.*0 and 1"),
        (lambda: rs.auc([0, 1, 2, 1, 0, 0], S, pos_label=1), "three labels.*row 2"),
        (lambda: rs.auc([0, 1, 0.5, 1, 0, 0], S), "three labels.*0.5 first occurs at row 2"),
        (lambda: rs.auc([0, -1, 0, -1, 0, 0], S), "labels -1 and 0.*pos_label"),
        (lambda: rs.auc(["yes", "Yes"] * 3, S), "only one class"),
        (lambda: rs.auc(S, ["a", "b"] * 3), "y_score is text.*swapped"),
        (lambda: rs.auc("label", "score"), "pass data="),
        (lambda: rs.auc(Y, None), "y_score is None"),
        (lambda: rs.auc(Y, iter(S)), r"y_score has shape \(\)"),
        (lambda: rs.auc(Y, [[1], [1, 2]] * 3), "not a regular array"),
        (lambda: rs.auc(Y, np.array(S) * 1j), "complex"),
        (lambda: rs.auc(Y, np.arange(6).astype("M8[D]")), "datetime64"),
        (lambda: rs.auc(Y, [*S[:5], "n/a"]), "text, such as 'n/a' at row 5"),
        (lambda: rs.auc(Y, MATRIX), "one score.*roc"),
        (lambda: rs.auc(Y, np.column_stack([S, S])), "do not add up to 1"),
        (lambda: rs.auc([1, 2] * 3, np.full((6, 2), 0.5), pos_label=2), "which is which"),
        (lambda: rs.auc(Y, S, nan_policy="drop"), '"raise" or "omit"'),
        (lambda: rs.auc(Y, S, lower="yes"), "no score 'yes'"),
        (lambda: rs.auc(Y, S, sample_weight=[1] * 5), "6 labels but sample_weight has 5"),
        (lambda: rs.auc(Y, S, sample_weight=[1, np.inf] * 3), "infinite in 3 rows.*row 1"),
        (lambda: rs.auc(Y, S, sample_weight=[1, np.nan] * 3), "sample_weight is missing"),
        (lambda: rs.auc(Y, S, count=[1, 1.5] * 3), "whole number.*sample_weight"),
        (lambda: rs.auc(Y, S, count=[1e15] * 6), "limit"),
        (lambda: rs.auc([0, 1], [0.1, None], nan_policy="omit"), "no positive rows"),
        (
            lambda: rs.auc(pd.Series(Y), S, sample_weight=pd.Series(S)[::-1]),
            "y_true and sample_weight differ",
        ),
        (lambda: rs.roc("y", pd.Series(S)[::-1], data=pd.DataFrame({"y": Y})), "indexes"),
        (lambda: rs.roc(Y, S, by=[1, None] * 3), "by is missing"),
        (lambda: rs.roc(Y, {}), "y_score is empty"),
        (lambda: rs.roc("y", "s", data=3), "data is a int"),
        (lambda: rs.roc(list("abcabc"), MATRIX), "order of the 3 score columns.*classes"),
        (lambda: rs.roc([1, 2, 3] * 2, MATRIX), "label 3 at row 2.*classes"),
        (lambda: rs.roc(list("abcabd"), MATRIX, classes=list("abc")), "'d' at row 5"),
        (lambda: rs.roc(list("abcabc"), MATRIX, classes=list("ab")), "3 columns"),
        (lambda: rs.roc(Y, MATRIX, pos_label=1), "pos_label is for two classes"),
        (lambda: rs.roc(list("abcabc"), MATRIX, classes=set("abc")), "list, in the order"),
        (lambda: rs.roc(Y, S, classes=3), "classes is 3"),
        (
            lambda: rs.roc(
                list("abcabc"), pd.DataFrame(MATRIX, columns=list("cxa")), classes=list("abc")
            ),
            "Name every column",
        ),
        (lambda: rs.roc(Y, {1: S, "1": S}), "repeats a name"),
        (lambda: ONE.gains(True), "bins is True"),
        (lambda: ONE.threshold("cost", cost_fp=True), "cost_fp is True"),
        (lambda: TWO.compare(metric="ap", prevalence=0.1), "only given as sampled"),
        (lambda: rs.from_distributions(stats.norm([0, 1]), stats.norm()), "one continuous"),
        (lambda: rs.from_distributions(stats.beta(0.1, 0.1), stats.norm()), "cannot tell apart"),
        (lambda: TWO.auc, "one curve.*summary"),
        (lambda: TWO.threshold("youden"), r"one curve.*at\(\)"),
        (lambda: TWO.compare("c"), "no score 'c'"),
        (lambda: TWO.compare(margin=-0.1), "margin is -0.1"),
        (lambda: TWO.compare(adjust="sidak"), "holm, bonferroni, bh, none"),
        (lambda: TWO.compare(between="site"), "no groups"),
        (lambda: ONE.compare(), "only one score"),
        (lambda: ONE.average(), "nothing to average"),
        (lambda: ONE.summary("recall"), "recall@0.5"),
        (lambda: ONE.summary("pauc@fpr=0.2:0.1"), "rising range"),
        (lambda: ONE.summary(confidence_level=95), "between 0 and 1"),
        (lambda: ONE.summary(method="delong!"), "wald, logit"),
        (lambda: ONE.summary(n_resamples=10**9), "1,000,000"),
        (lambda: ONE.threshold("fpr>=0.1"), "not a threshold rule"),
        (lambda: ONE.threshold("tpr>=90"), "above 1.*5%"),
        (lambda: ONE.threshold("cost", cost_fp=0), "cost_fp is 0"),
        (lambda: ONE.gains(0), "bins is 0"),
        (lambda: rs.roc(Y, S, lower=True).summary("brier"), "lower"),
        (lambda: rs.roc(Y, np.array(S) * 100).calibration(), r"90.0, outside \[0, 1\]"),
        (lambda: rs.roc(Y, np.array(S) - 1).net_benefit(), r"outside \[0, 1\]"),
        (lambda: rs.roc(Y, [10**30 + i for i in range(6)]).threshold("f1"), "64-bit"),
        (lambda: rs.roc([0, 1], [0, 1]).binormal(), "too few"),
        (lambda: rs.power(1.2, 10, 10), "auc is 1.2"),
        (lambda: rs.sample_size(0.5), "auc is 0.5"),
        (lambda: rs.from_distributions(1, 2), "continuous SciPy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusal(call, message):
    with pytest.raises(rs.InputError, match=message):
        call()


WORDS = [
    "auc",
    "ap",
    "pauc",
    "spauc",
    "tpr",
    "fpr",
    "f1",
    "cost",
    "alerts",
    "precision",
    "youden",
    "mcc",
    "@",
    "=",
    "<=",
    ">=",
    ":",
    "%",
    "0",
    "1",
    ".5",
    "-",
    "e",
    "999",
    "inf",
    "nan",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=7).map("".join))
def test_any_metric_or_rule_gives_a_result_or_a_refusal(text):
    calls = {
        "metric": lambda: ONE.summary(text, f"tpr@{text}", n_resamples=5),
        "rate": lambda: ONE.summary(f"cost@alerts<={text}", n_resamples=5),
        "rule": lambda: ONE.at(text),
    }
    for call in calls.values():
        try:
            table = call()
        except rs.InputError:
            continue
        assert table["n_pos"][0] == 3
