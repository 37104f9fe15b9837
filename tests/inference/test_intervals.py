"""Variances against numerical derivatives of scikit-learn's metrics, and interval formulas."""

import numpy as np
import oracle
import pytest
from scipy import optimize, special, stats
from sklearn import metrics

import rocsolid as rs
from rocsolid.ranking import blocks

LABELS, SCORES = oracle.binormal(60)
SCORES = SCORES.round(1) * 0.9 + 0.05
RNG = np.random.default_rng(3)
WEIGHTS, COUNTS, CLUSTERS = RNG.random(60) + 0.2, RNG.integers(1, 4, 60), RNG.integers(0, 20, 60)
COLUMNS = ["value", "se", "low", "high", "n_pos", "n_neg"]
Z = stats.norm.ppf(0.975)


def influence(statistic, weights):
    """Each row's weight times the derivative of the statistic with respect to it."""
    steps = 1e-6 * np.diag(weights)
    return (
        np.array([statistic(weights + step) - statistic(weights - step) for step in steps]) / 2e-6
    )


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("ap", metrics.average_precision_score),
        ("brier", metrics.brier_score_loss),
        ("log_loss", metrics.log_loss),
    ],
)
def test_variance_is_the_sum_of_squared_influence(metric, reference, clustered, monkeypatch):
    monkeypatch.setattr(blocks, "STRETCH", 2)
    own = influence(lambda w: reference(LABELS, SCORES, sample_weight=w), WEIGHTS)
    units = np.bincount(np.unique(CLUSTERS, return_inverse=True)[1], own) if clustered else own
    result = rs.roc(LABELS, SCORES, sample_weight=WEIGHTS, cluster=CLUSTERS if clustered else None)
    expected = (units**2).sum() * units.size / (units.size - 1)
    assert result.summary(metric)["se"][0] ** 2 == pytest.approx(expected, rel=1e-6)


def test_clustered_rate_has_the_ratio_estimators_variance():
    own = influence(lambda w: metrics.recall_score(LABELS, SCORES >= 0.5, sample_weight=w), WEIGHTS)
    units = np.bincount(np.unique(CLUSTERS, return_inverse=True)[1], own)
    found = rs.roc(LABELS, SCORES, sample_weight=WEIGHTS, cluster=CLUSTERS).summary("tpr@0.5")
    assert found["se"][0] ** 2 == pytest.approx(
        (units**2).sum() * units.size / (units.size - 1), rel=1e-6
    )


def test_weighted_wilson_uses_the_effective_sample_size():
    weights = WEIGHTS[LABELS]
    share, size = (
        np.average(SCORES[LABELS] >= 0.5, weights=weights),
        weights.sum() ** 2 / (weights**2).sum(),
    )
    found = rs.roc(LABELS, SCORES, sample_weight=WEIGHTS).summary("tpr@0.5")
    for bound in found.select("low", "high").row(0):
        assert abs(bound - share) == pytest.approx(Z * np.sqrt(bound * (1 - bound) / size))


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"sample_weight": WEIGHTS},
        {"cluster": CLUSTERS},
        {"cluster": CLUSTERS, "sample_weight": WEIGHTS},
    ],
    ids=list,
)
def test_count_is_the_same_as_repeating_rows(design):
    scores = {"a": SCORES, "b": WEIGHTS / 2}
    counted = rs.roc(LABELS, scores, count=COUNTS, by=CLUSTERS % 2, **design)
    again = np.repeat(np.arange(60), COUNTS)
    repeated = rs.roc(
        LABELS[again],
        {name: values[again] for name, values in scores.items()},
        by=CLUSTERS[again] % 2,
        **{name: values[again] for name, values in design.items()},
    )
    for table in (
        lambda r: r.summary("auc", "gini", "ap", "brier", "prevalence")[COLUMNS],
        lambda r: r.at("f1")[COLUMNS],
        lambda r: r.average("auc", "ap", how="weighted")[COLUMNS],
        lambda r: r.compare()[["difference", "se", "p"]],
    ):
        assert np.allclose(table(counted), table(repeated), rtol=1e-10, equal_nan=True)


@pytest.mark.parametrize(
    "design", [{"sample_weight": np.full(60, 0.3)}, {"cluster": np.arange(60)}], ids=list
)
def test_equal_weights_and_clusters_of_one_give_delong(design):
    plain, other = (
        rs.roc(LABELS, SCORES, **d).summary("auc", "ap", method="wald") for d in ({}, design)
    )
    assert np.allclose(plain[COLUMNS], other[COLUMNS], rtol=1e-12)


def newcombe_bounds(auc, positives, negatives):
    def gap(theta):
        spread = 1 + ((positives + negatives) / 2 - 1) * (
            (1 - theta) / (2 - theta) + theta / (1 + theta)
        )
        return abs(auc - theta) - Z * np.sqrt(
            theta * (1 - theta) * spread / (positives * negatives)
        )

    low = optimize.brentq(gap, 0, auc - 1e-9, xtol=1e-15)
    return low, 1 if auc == 1 else optimize.brentq(gap, auc, 1, xtol=1e-15)


@pytest.mark.parametrize(
    ("n", "shift", "method"), [(400, 1, "logit"), (40, 2, "logit+newcombe"), (20, 50, "newcombe")]
)
def test_default_interval(n, shift, method):
    result = rs.roc(*oracle.binormal(n, shift=shift))
    auc, se, low, high, used, positives, negatives = result.summary("auc").row(0)[2:9]
    score = newcombe_bounds(auc, positives, negatives)
    assert result.summary("auc", method="newcombe").select("low", "high").row(0) == pytest.approx(
        score, abs=1e-12
    )
    parts = [score] if "newcombe" in method else []
    if "logit" in method:
        parts.append(special.expit(special.logit(auc) + np.array([-Z, Z]) * se / (auc * (1 - auc))))
    assert used == method
    assert (low, high) == pytest.approx((np.min(parts), np.max(parts)), abs=1e-12)
    assert result.summary("gini").select("se", "low", "high").row(0) == pytest.approx(
        (2 * se, 2 * low - 1, 2 * high - 1)
    )


@pytest.mark.parametrize(
    "method", [None, "wald", "logit", "newcombe", "hanley-mcneil", "bootstrap", "bca"]
)
@pytest.mark.parametrize("scores", [[1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1], [1] * 6], ids=str)
def test_no_interval_has_zero_width(method, scores):
    table = rs.roc([0, 0, 0, 1, 1, 1], scores).summary(
        "auc", "ap", "eer", "tpr@fpr<=0.1", method=method, n_resamples=50
    )
    for low, high, note in table.select("low", "high", "note").rows():
        assert note if low is None else 0 <= low < high <= 1
    assert method is not None or table["low"][0] is not None


@pytest.mark.parametrize("metric", ["ks", "youden@youden", "f1@f1", "mcc@youden", "lr_plus@cost"])
def test_a_maximum_gets_no_interval(metric):
    low, method, note = (
        rs.roc(LABELS, SCORES)
        .summary(metric, method="bootstrap")
        .select("low", "method", "note")
        .row(0)
    )
    assert (low, method) == (None, "none")
    assert "biased" in note


@pytest.mark.parametrize("seed", range(12))
def test_rounding_in_weights_moves_no_interval_corner_or_quartile(seed):
    labels, scores = oracle.binormal(12, seed=seed, shift=2)
    labels[:2] = True, False
    for weights in (np.ones(12), np.random.default_rng(seed).integers(1, 9, 12)):
        plain, *scaled = (rs.roc(labels, scores, sample_weight=weights * k) for k in (1, 0.1, 7.3))
        for other in scaled:
            one, two = (r.at(np.median(scores))[6:-1][COLUMNS] for r in (plain, other))
            assert np.allclose(one, two, rtol=1e-9, atol=1e-12, equal_nan=True)
            assert other.hull()["threshold"].equals(plain.hull()["threshold"])
            assert other.quartiles().equals(plain.quartiles())


def test_a_stated_prevalence_says_what_it_moved():
    result = rs.roc(LABELS, SCORES)
    notes = result.summary("auc", "ap", "precision@0.5", prevalence=0.01)["note"].to_list()
    assert notes == [None, "As sampled, not at prevalence 0.01.", "At prevalence 0.01."]
    locked = result.threshold("f1", prevalence=0.3).rates
    assert locked["precision"] == locked["tp"] / (locked["tp"] + locked["fp"])
    npv = rs.roc([0, 1, 1], [1, 2, 3]).at(9, prevalence=0.1).filter(metric="npv")
    assert npv["low"][0] is None


def test_an_infinite_loss_among_clusters():
    found = rs.roc([0, 1, 0, 1], [0.2, 0, 0.3, 0.5], cluster=[0, 1, 2, 3]).summary("log_loss")
    assert found.select("value", "se").row(0) == (np.inf, None)
