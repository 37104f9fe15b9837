"""Comparisons, gates and averages."""

import numpy as np
import oracle
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics

import rocsolid as rs

LABELS, FIRST = oracle.binormal(300)
RNG = np.random.default_rng(5)
SCORES = {
    name: FIRST + RNG.normal(0, spread, 300)
    for name, spread in zip("abcd", (0, 0.05, 0.2, 0.6), strict=True)
}
CLASS = RNG.integers(0, 3, 45)
MATRIX = RNG.normal(size=(45, 3)) + np.eye(3)[CLASS]


def test_adjustments():
    tables = {
        how: rs.roc(LABELS, SCORES).compare(adjust=how)
        for how in ("none", "bonferroni", "holm", "bh")
    }
    p = tables["none"]["p"].to_numpy()
    holm = [min(1, max((p >= q).sum() * q for q in p[p <= own])) for own in p]
    expected = {
        "none": p,
        "bonferroni": np.minimum(6 * p, 1),
        "holm": holm,
        "bh": stats.false_discovery_control(p),
    }
    for how, table in tables.items():
        assert table["p_adjusted"].to_list() == pytest.approx(expected[how])


def test_baseline_comes_second_and_directions_may_mix():
    mixed = rs.roc(LABELS, SCORES | {"c": -SCORES["c"]}, lower=["c"]).compare("b")
    assert mixed.select("first", "second").rows() == [("a", "b"), ("c", "b"), ("d", "b")]
    assert mixed.equals(rs.roc(LABELS, SCORES).compare("b"))


def test_pairs_use_the_rows_that_they_share():
    gappy = SCORES | {"b": np.where(np.arange(300) < 30, np.nan, SCORES["b"])}
    result = rs.roc(LABELS, gappy, nan_policy="omit")
    shared = rs.roc(LABELS[30:], {name: values[30:] for name, values in SCORES.items()})
    table = result.compare("a")
    assert table["p"][0] == shared.compare("a")["p"][0]
    assert table["p"][1] == rs.roc(LABELS, SCORES).compare("a")["p"][1]
    assert table["note"].to_list() == ["Uses the 270 rows that both scores have.", None, None]
    assert result.omnibus()["p"][0] == shared.omnibus()["p"][0]
    assert result.summary("auc").select(n=pl.col("n_pos") + pl.col("n_neg"))["n"].to_list() == [
        300,
        270,
        300,
        300,
    ]


def test_verdicts():
    assert rs.roc(LABELS, SCORES).compare("a", margin=0.05)["verdict"].to_list() == [
        "pass",
        "inconclusive",
        "worse",
    ]
    losses = rs.roc(LABELS, {"model": FIRST, "flat": np.full(300, 0.4)})
    assert losses.compare("flat", metric="brier", margin=0)["verdict"][0] == "pass"
    assert losses.compare("model", metric="brier", margin=0)["verdict"][0] == "worse"


def test_paired_bootstrap_agrees_with_the_formula():
    result = rs.roc(LABELS, {name: SCORES[name] for name in "ac"})
    for metric in ("auc", "ap"):
        formula, resampled = (
            result.compare(metric=metric, method=m)["se"][0] for m in ("wald", "bootstrap")
        )
        assert resampled == pytest.approx(formula, rel=0.07)


def test_a_repeated_score_lowers_the_omnibus_df():
    result = rs.roc(LABELS, {"a": FIRST, "again": 2 * FIRST, "c": SCORES["c"]})
    assert result.omnibus().select("df", "p").row(0) == pytest.approx((1, result.compare()["p"][1]))


def test_groups_that_share_clusters_are_paired():
    stacked = np.concatenate([SCORES["a"], SCORES["c"]])
    rows = np.tile(np.arange(300), 2)
    groups = rs.roc(LABELS[rows], stacked, by=np.repeat(["a", "c"], 300), cluster=rows)
    paired = rs.roc(LABELS, {name: SCORES[name] for name in "ac"}).compare()
    assert groups.compare(between="group")["se"][0] == pytest.approx(paired["se"][0], rel=1e-9)


def test_groups_are_compared_within_the_other_keys():
    by = {"site": np.arange(300) % 2, "month": np.arange(300) // 100}
    table = rs.roc(LABELS, FIRST, by=by).compare("0", between="month")
    assert table.select("site", "first", "second").rows() == [
        (0, 1, 0),
        (0, 2, 0),
        (1, 1, 0),
        (1, 2, 0),
    ]


def test_averages_over_groups_leave_out_undefined_ones():
    by = np.where(~LABELS & (np.arange(300) < 20), 9, np.arange(300) ** 2 % 3)
    result, groups = rs.roc(LABELS, FIRST, by=by), [by == 0, by == 1]
    each = [metrics.roc_auc_score(LABELS[own], FIRST[own]) for own in groups]
    for how, weights in (
        ("macro", None),
        ("rows", [g.sum() for g in groups]),
        ("weighted", [LABELS[g].sum() for g in groups]),
    ):
        value, note = result.average(how=how).select("value", "note").row(0)
        assert value == pytest.approx(np.average(each, weights=weights))
        assert "1 of 3 groups" in note
        assert "row id as cluster" in note
    assert result.average()["se"][0] == pytest.approx(
        np.hypot(*result.summary("auc")["se"][:2]) / 2
    )
    assert result.average(how="micro")["value"][0] == float(oracle.auc(LABELS, FIRST))


def test_repeated_folds_are_not_new_rows():
    rows, fold = np.tile(np.arange(300), 4), np.arange(1200) % 3 + 3 * (np.arange(1200) // 300)
    once = rs.roc(LABELS, FIRST, by=fold[:300]).average()
    repeated = rs.roc(LABELS[rows], FIRST[rows], by=fold, cluster=rows).average()
    assert repeated["se"][0] == pytest.approx(once["se"][0])


def test_groups_with_one_positive_use_the_spread_between_groups():
    scores = RNG.random((50, 4))
    result = rs.roc(np.tile([1, 0, 0, 0], 50), scores.ravel(), by=np.repeat(np.arange(50), 4))
    assert result.average()["se"][0] == pytest.approx(
        stats.sem((scores[:, :1] > scores[:, 1:]).mean(axis=1))
    )


@pytest.mark.parametrize("how", ["macro", "weighted", "micro"])
def test_class_averages_sum_each_rows_influence(how):
    def averaged(weights):
        return metrics.roc_auc_score(np.eye(3)[CLASS], MATRIX, average=how, sample_weight=weights)

    own = np.array([averaged(1 + step) - averaged(1 - step) for step in 1e-6 * np.eye(45)]) / 2e-6
    found = rs.roc(CLASS, MATRIX).average(how=how)
    assert found["value"][0] == pytest.approx(averaged(None))
    assert 1 <= found["se"][0] / np.sqrt((own**2).sum()) < 1.04  # the n / (n - 1) of each class
    assert rs.roc(np.eye(3)[CLASS], MATRIX).average(how=how).equals(found)


def test_one_against_one_with_groups_and_counts():
    again = np.repeat(np.arange(45), counts := 1 + np.arange(45) % 3)
    by = np.arange(45) % 2
    counted = rs.roc(CLASS, MATRIX, count=counts, by=by).average(how="ovo")
    for group in range(2):
        rows = again[by[again] == group]
        alone = rs.roc(CLASS[rows], MATRIX[rows]).average(how="ovo")
        assert counted.select("value", "se").row(group) == pytest.approx(
            alone.select("value", "se").row(0)
        )


def test_many_rare_classes():
    labels = RNG.integers(0, 60, 3000)
    matrix = (RNG.normal(size=(3000, 61)) + np.eye(61)[labels]).astype(np.float32).round(2)
    result = rs.roc(labels, matrix)
    expected = [float(oracle.sorted_auc(labels == k, matrix[:, k])) for k in range(60)]
    assert result.summary("auc")["value"].to_list() == [*expected, None]
    sorted_route = rs.roc(labels, matrix, count=np.ones(3000)).average("auc", "ap")
    assert np.allclose(
        result.average("auc", "ap")[["value", "se"]], sorted_route[["value", "se"]], rtol=1e-11
    )


def test_columns_named_after_the_classes_and_rows_with_gaps():
    names = np.array(["low", "mid", "high"])
    frame = pl.DataFrame({"y": names[CLASS]} | {name: MATRIX[:, i] for i, name in enumerate(names)})
    frame[0, "mid"] = None
    found = rs.roc("y", ["high", "low", "mid"], data=frame, nan_policy="omit").summary("auc")
    expected = [(names[k], float(oracle.auc(CLASS[1:] == k, MATRIX[1:, k]))) for k in (2, 0, 1)]
    assert found.select("class", "value").rows() == expected


def named(matrix, names):
    return pl.DataFrame(dict(zip(names, matrix.T, strict=True)))


@pytest.mark.parametrize(
    ("labels", "scores", "classes"),
    [
        (named(np.eye(3)[CLASS], "012"), named(MATRIX[:, ::-1], "210"), None),
        (named(np.eye(3)[CLASS], "012"), named(MATRIX, "012"), list("210")),
        (named(np.eye(3)[CLASS], "012"), MATRIX, None),
        (CLASS, named(MATRIX[:, ::-1], "210"), [0, 1, 2]),
        (CLASS, {"bare": MATRIX, "named": named(MATRIX[:, ::-1], "210")}, None),
        (CLASS, {"one": named(MATRIX, "012"), "other": named(MATRIX[:, ::-1], "210")}, None),
    ],
)
def test_named_columns_are_matched_by_name(labels, scores, classes):
    table = rs.roc(labels, scores, classes=classes).summary("auc")
    for name, value in table.select("class", "value").rows():
        assert value == float(oracle.auc(int(name) == CLASS, MATRIX[:, int(name)]))


def test_class_columns_of_unlike_types_are_not_rounded():
    scores = pl.DataFrame({"0": [2**60 + 1, 2**60, 2**60], "1": [0.1, 0.9, 0.2], "2": [0, 0, 1]})
    assert rs.roc([0, 1, 2], scores).summary("auc")["value"].to_list() == [1, 1, 1]


def test_perfect_samples_pass_no_gate():
    labels, scores = [0, 1] * 10, [0.1, 0.9] * 10
    groups = rs.roc(labels, scores, by=[0] * 10 + [1] * 10).compare(between="group", margin=0.1)
    models = rs.roc(labels, {"a": scores, "b": labels}).compare(margin=0.1)
    for table in (groups, models):
        assert table.select("low", "verdict").row(0) == (None, "inconclusive")
        assert "variance of the difference is zero" in table["note"][0]


def test_a_baseline_day_and_costs_in_a_comparison():
    days = np.array(["2026-01-01", "2026-02-01"], "M8[us]")[np.arange(300) % 2]
    result = rs.roc(LABELS, FIRST, by=days)
    table = result.compare("2026-01-01", between="group", metric="cost@0.5", cost_fn=3)
    costs = result.summary("cost@0.5", cost_fn=3)["value"]
    assert table["difference"][0] == costs[1] - costs[0]
