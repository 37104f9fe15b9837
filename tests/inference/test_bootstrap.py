"""The bootstrap against SciPy's and against plain resampling."""

import numpy as np
import oracle
import pytest
from scipy import stats

import rocsolid as rs
from rocsolid.inference.draws import Units

LABELS, SCORES = oracle.binormal(150)


def interval(result, metric, **options):
    options = {"method": "bootstrap", "n_resamples": 6000} | options
    return result.summary(metric, **options).select("low", "high").row(0)


@pytest.mark.parametrize("method", ["bootstrap", "bca"])
def test_auc_matches_scipy(method):
    labels, scores = oracle.binormal(150, shift=2.2)

    def auc(positive, negative, axis):
        return (positive[..., None] > negative[..., None, :]).mean(axis=(-1, -2))

    name = method.replace("bootstrap", "percentile")
    expected = stats.bootstrap((scores[labels], scores[~labels]), auc, method=name, rng=0)
    found = interval(rs.roc(labels, scores), "auc", method=method, n_resamples=20_000)
    assert found == pytest.approx(expected.confidence_interval, abs=0.003)


@pytest.mark.parametrize("copies", [1, 500])
def test_draws_are_multinomial_within_strata(copies):
    units = Units(np.array([0, 0, 0, 4, 4]), copies * np.array([1, 2, 5, 3, 1]))
    times = units.draw(7, slice(0, 20_000))
    assert (times[:, :3].sum(axis=1) == 8 * copies).all()
    assert (times[:, 3:].sum(axis=1) == 4 * copies).all()
    shares = np.array([1 / 8, 2 / 8, 5 / 8, 3 / 4, 1 / 4])
    assert times.mean(axis=0) == pytest.approx(units.copies, rel=0.02)
    assert times.var(axis=0) == pytest.approx(units.copies * (1 - shares), rel=0.05)


def test_class_sizes_vary_where_prevalence_matters():
    expected = stats.binom.ppf([0.025, 0.975], 150, LABELS.mean()) / 150
    assert interval(rs.roc(LABELS, SCORES), "prevalence") == pytest.approx(expected, abs=0.007)


def test_a_rule_is_applied_again_in_each_replicate():
    scores, rng = SCORES.round(1), np.random.default_rng(0)
    positive, negative = (rng.choice(scores[own], (6000, own.sum())) for own in (LABELS, ~LABELS))
    highest_refused = np.sort(negative)[:, -int(0.2 * negative.shape[1]) - 1, None]
    expected = np.quantile((positive > highest_refused).mean(axis=1), [0.025, 0.975])
    assert interval(rs.roc(LABELS, scores), "tpr@fpr<=0.2") == pytest.approx(expected, abs=0.02)


def test_clusters_are_drawn_whole():
    again = np.repeat(np.arange(150), 6)
    copied = interval(rs.roc(LABELS[again], SCORES[again], cluster=again), "auc")
    assert copied == pytest.approx(interval(rs.roc(LABELS, SCORES), "auc"), abs=0.008)


@pytest.mark.parametrize("design", ["count", "sample_weight", "by"])
def test_standard_error_agrees_with_the_formula(design):
    result = rs.roc(LABELS, SCORES, **{design: 1 + np.arange(150) % 3})
    formula, resampled = (
        result.summary("auc", "brier", method=m)["se"] for m in ("wald", "bootstrap")
    )
    assert resampled.to_list() == pytest.approx(formula.to_list(), rel=0.07)


def test_the_seed_decides_and_threads_and_row_order_do_not(monkeypatch):
    labels, scores = oracle.binormal(20_000)
    found = set()
    for threads, order in (("1", slice(None)), ("3", slice(None, None, -1))):
        monkeypatch.setenv("ROCSOLID_NUM_THREADS", threads)
        found.add(interval(rs.roc(labels[order], scores[order]), "auc", n_resamples=100, rng=5))
    assert len(found) == 1
    assert (
        interval(rs.roc(labels, scores), "auc", n_resamples=100, rng=np.random.default_rng(6))
        not in found
    )


def test_draws_from_a_large_stratum_cross_its_ranges():
    times = Units(np.arange(400_000) // 300_000, np.ones(400_000, int)).draw(1, slice(0, 150))
    assert (times[:, :300_000].sum(axis=1) == 300_000).all()
    first_range = times[:, : 2**15].sum(axis=1)
    assert first_range.std() == pytest.approx(stats.binom.std(300_000, 2**15 / 300_000), rel=0.2)


@pytest.mark.parametrize("prevalence", [0.005, 0.995])
def test_earlier_calls_do_not_change_the_draws(prevalence):
    fresh, used = (rs.roc(*oracle.binormal(60_000, prevalence)) for _ in range(2))
    used.curve()
    for metric in ("auc", "tpr@fpr<=0.1"):
        assert interval(fresh, metric, n_resamples=50) == interval(used, metric, n_resamples=50)
