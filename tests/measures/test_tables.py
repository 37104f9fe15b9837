"""Curve measures, gains, hull, calibration, net benefit, smooth curves and the steps by hand."""

from fractions import Fraction

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import spatial, stats
from sklearn import calibration, isotonic, metrics

import rocsolid as rs
from rocsolid.ranking import blocks


@pytest.fixture(params=["plain", "weighted", "in small pieces"])
def sample(request, monkeypatch):
    labels, scores = oracle.binormal(400)
    if request.param == "in small pieces":
        monkeypatch.setattr(blocks, "STRETCH", 8)
    weights = np.random.default_rng(1).random(400) + 0.1 if request.param == "weighted" else None
    scores = scores.round(2) * 0.98 + 0.0101
    return labels, scores, weights, rs.roc(labels, scores, sample_weight=weights)


def test_whole_curve_metrics(sample):
    labels, scores, weights, result = sample
    fpr, tpr, _ = metrics.roc_curve(labels, scores, sample_weight=weights)
    precision, recall, _ = metrics.precision_recall_curve(labels, scores, sample_weight=weights)
    expected = {
        "ks": np.abs(tpr - fpr).max(),
        "eer": np.interp(0, tpr + fpr - 1, fpr),
        "pr_trapezoid": metrics.auc(recall, precision),
        "brier": metrics.brier_score_loss(labels, scores, sample_weight=weights),
        "log_loss": metrics.log_loss(labels, scores, sample_weight=weights),
        "prevalence": np.average(labels, weights=weights),
        "pauc@tpr=0:1": metrics.roc_auc_score(labels, scores, sample_weight=weights),
    }
    found = result.summary(*expected, method="none")["value"].to_list()
    assert found == pytest.approx(list(expected.values()), abs=1e-12)


@pytest.mark.parametrize("prevalence", [0.004, 0.996])
def test_metrics_on_collapsed_runs_match_those_on_every_score(prevalence):
    labels, scores = oracle.binormal(100_000, prevalence)
    full = rs.roc(labels, scores, count=np.ones(labels.size))
    for metric in (
        "auc",
        "ap",
        "ks",
        "eer",
        "pr_trapezoid",
        "pauc@fpr=0.01:0.1",
        "f1@f1",
        "npv@tpr>=0.9",
    ):
        found, expected = (
            r.summary(metric, method="wald").select("value", "se")
            for r in (rs.roc(labels, scores), full)
        )
        assert np.allclose(found, expected, rtol=1e-11, atol=0, equal_nan=True), metric


@pytest.mark.parametrize("shift", [-1, 0, 1])
def test_ks_of_many_rows(shift):
    labels, scores = oracle.binormal(300_000, shift=shift)
    expected = stats.ks_2samp(scores[labels], scores[~labels]).statistic
    assert rs.roc(labels, scores).summary("ks")["value"][0] == pytest.approx(expected, abs=1e-14)


def test_ks_is_unsigned_and_a_certain_miss_is_an_infinite_loss():
    found = rs.roc([1, 0], [0.0, 1.0]).summary("ks", "log_loss")
    assert found["value"].to_list() == [1, np.inf]
    assert "probability 0" in found["note"][1]


def test_curve_keeps_a_one_class_group():
    curve = rs.roc([1, 0, 0], [3, 2, 2], by=list("aab")).curve().filter(group="b")
    assert curve.select("threshold", "fp", "tpr", "fpr", "precision").rows() == [
        (None, 0, None, 0, None),
        (2, 1, None, 1, 0),
    ]


def test_thresholds_of_unlike_scores_are_not_rounded_to_share_a_column():
    with pytest.raises(rs.InputError, match="one at a time"):
        rs.roc([1, 0], {"a": [2**60 + 1, 2**60], "b": [0.5, 0.25]}).curve()
    assert rs.roc([1, 0], {"a": [2, 1], "b": [0.5, 0.25]}).curve()["threshold"].to_list() == [
        None,
        2,
        1,
        None,
        0.5,
        0.25,
    ]


@given(oracle.samples(), st.booleans(), st.integers(1, 12))
def test_gains_split_ties_pro_rata(sample, lower, bins):
    points = [(0, 0, 0), *oracle.points(*sample, lower=lower)]
    depths, found = [float(tp + fp) for _, tp, fp in points], [float(tp) for _, tp, _ in points]
    expected = np.interp(np.arange(1, bins + 1) * depths[-1] / bins, depths, found)
    table = rs.roc(*sample, lower=lower).gains(bins)
    assert table["gain"].to_list() == pytest.approx(expected / found[-1])
    assert table["lift"].to_list() == pytest.approx(np.diff(expected, prepend=0) * bins / found[-1])
    assert table["threshold"][-1] == points[-1][0]


def test_hull(sample):
    result = sample[3]
    curve = result.curve()
    corners = spatial.ConvexHull([*curve.select("fp", "tp").rows(), (curve["fp"][-1], 0)]).vertices
    assert result.hull().equals(curve[sorted(corners)[:-1]])


def test_calibration(sample):
    labels, scores, weights, result = sample
    table = result.calibration()
    fit = isotonic.IsotonicRegression().fit(scores, labels, sample_weight=weights)
    steps = table.filter(kind="isotonic")
    for end in ("score_low", "score_high"):
        assert steps["observed"].to_list() == pytest.approx(fit.predict(steps[end].to_numpy()))
    brier, recalibrated, flat = (
        np.average((labels - p) ** 2, weights=weights)
        for p in (scores, fit.predict(scores), np.average(labels, weights=weights))
    )
    split = table.select("brier", "miscalibration", "discrimination", "uncertainty").row(0)
    assert split == pytest.approx((brier, brier - recalibrated, flat - recalibrated, flat))
    if weights is None:
        binned = table.filter(kind="binned").select("observed", "predicted").to_numpy().T
        assert np.allclose(
            binned, calibration.calibration_curve(labels, scores, n_bins=10, strategy="uniform")
        )


def test_net_benefit(sample):
    labels, scores, weights, result = sample
    risks = [0.0, 0.2, float(np.median(scores)), 0.9]
    for row in result.net_benefit(risks).iter_rows(named=True):
        gain = np.where(labels, 1, -row["threshold"] / (1 - row["threshold"]))
        expected = [
            np.average(gain * called, weights=weights)
            for called in (scores >= row["threshold"], 1, 0)
        ]
        assert [row["net_benefit"], row["treat_all"], row["treat_none"]] == pytest.approx(expected)


@pytest.mark.parametrize(
    "table", ["gains", "hull", "calibration", "net_benefit", "curve", "quartiles"]
)
def test_a_groups_table_is_that_of_its_rows_alone(table):
    labels, scores = oracle.binormal(90)
    by = np.arange(90) % 3
    together = getattr(rs.roc(labels, scores, by=by), table)()
    for group in range(3):
        alone = getattr(rs.roc(labels[by == group], scores[by == group]), table)()
        assert together.filter(group=group).drop("group").equals(alone)


@pytest.mark.parametrize(
    ("positive", "negative", "auc"),
    [
        (stats.beta(2, 1), stats.beta(1, 2), 5 / 6),
        (stats.norm(1, 1e-4), stats.norm(0, 30), stats.norm.cdf(1 / np.hypot(1e-4, 30))),
        (stats.Normal(mu=1, sigma=2), stats.Normal(), stats.norm.cdf(1 / 5**0.5)),
        (stats.expon(scale=3), stats.expon(), 3 / 4),
        (stats.uniform(2, 1), stats.uniform(), 1),
        (stats.cauchy(2), stats.cauchy(), 3 / 4),
    ],
)
def test_from_distributions(positive, negative, auc):
    assert rs.from_distributions(positive, negative).auc == pytest.approx(auc, abs=1e-10)


def test_smooth_curves_follow_their_formulas():
    curve = rs.from_distributions(stats.beta(2, 1), stats.beta(1, 2)).curve()
    assert np.allclose(curve["tpr"], 2 * np.sqrt(curve["fpr"]) - curve["fpr"])
    fit = rs.roc(*oracle.binormal(20_000)).binormal()
    assert (fit.a, fit.b) == pytest.approx((1.2, 1), abs=0.05)
    assert np.trapezoid(fit.curve(5001)["tpr"], dx=1 / 5000) == pytest.approx(fit.auc, abs=1e-4)
    with pytest.raises(rs.InputError, match="continuous"):
        rs.from_distributions(stats.poisson(3), stats.norm())


@given(
    oracle.samples(max_size=50),
    st.booleans(),
    st.sampled_from([None, "count", "sample_weight"]),
    st.data(),
)
def test_three_ways_by_hand_reach_the_definition(sample, lower, kind, data):
    weights = [
        Fraction(data.draw(st.integers(1, 9)), 1 if kind == "count" else 10) if kind else 1
        for _ in sample[0]
    ]
    options = {kind: np.array(weights, float)} if kind else {}
    working = rs.roc(*sample, lower=lower, **options).explain().working
    assert (
        working.trapezoid_auc
        == working.pair_auc
        == working.rank_auc
        == oracle.auc(*sample, weights, lower)
    )
    assert working.average_precision == oracle.average_precision(*sample, weights, lower)


def test_explanation_of_hard_predictions_and_of_many_rows():
    hard = rs.roc([0, 0, 0, 1, 1, 1, 0], [1, 0, 0, 1, 0, 1, 0]).explain()
    assert "(2/3 + 3/4) / 2 = 17/24" in str(hard)
    labels, scores = oracle.binormal(100_000)
    text = str(rs.roc(labels, scores).explain())
    assert len(text.splitlines()) < 150
    assert text.count(str(oracle.sorted_auc(labels, scores))) == 3


def test_printout_shows_the_figures_and_keeps_names_as_text():
    result = rs.roc(
        [1, 0, 1, 1, 0, 0] * 2, [6, 5, 4, 3, 2, 1] * 2, by=["<b>\x1b[31m"] * 6 + ["x"] * 6
    )
    assert "0.7778" in str(result)
    assert "\x1b" not in str(result)
    assert "&lt;b&gt;" in result._repr_html_()
    assert "0.99999" in str(rs.roc([1, 0, 0], [2, 1, 3], count=[1, 10**6, 1]))
