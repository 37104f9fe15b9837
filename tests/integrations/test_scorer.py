"""The scorer in scikit-learn's own model selection."""

import pickle

import numpy as np
import pytest
import sklearn
from sklearn import metrics
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.neighbors import KNeighborsClassifier

import rocsolid as rs
from rocsolid.sklearn import scorer

X, Y = make_classification(300, 6, flip_y=0.2, random_state=0)
WEIGHT = np.random.default_rng(0).random(300)


def tpr_scorer(most):
    def best_tpr(y_true, y_score):  # nested, so that workers get it by value
        fpr, tpr, _ = metrics.roc_curve(y_true, y_score, drop_intermediate=False)
        return tpr[fpr <= most].max()

    return metrics.make_scorer(best_tpr, response_method="decision_function")


PAIRS = {
    "auc": "roc_auc",
    "ap": "average_precision",
    "log_loss": "neg_log_loss",
    "brier": "neg_brier_score",
    "f1@0.5": "f1",
    "tpr@fpr<=0.1": tpr_scorer(0.1),
}


def assert_same_folds(pairs, estimator, features, labels, **options):
    ours, theirs = (
        cross_validate(estimator, features, labels, scoring=scoring, error_score="raise", **options)
        for scoring in ({name: scorer(name) for name in pairs}, pairs)
    )
    for name in pairs:
        np.testing.assert_allclose(ours[f"test_{name}"], theirs[f"test_{name}"], atol=1e-12)


def test_cross_validate_in_worker_processes():
    assert_same_folds(PAIRS, LogisticRegression(), X, Y, n_jobs=2)


def test_grid_search_in_worker_processes():
    ours, theirs = (
        GridSearchCV(LogisticRegression(), {"C": [1e-3, 1]}, scoring=scoring, n_jobs=2).fit(X, Y)
        for scoring in (scorer("tpr@fpr<=0.1"), PAIRS["tpr@fpr<=0.1"])
    )
    np.testing.assert_allclose(
        *(search.cv_results_["mean_test_score"] for search in (ours, theirs))
    )
    assert pickle.loads(pickle.dumps(ours)).score(X, Y) == pytest.approx(theirs.score(X, Y))


def test_weights_reach_the_scorers_of_a_search():
    scoring = {"ours": scorer("auc"), "theirs": "roc_auc"}
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, scoring=scoring, refit=False)
    results = search.fit(X, Y, sample_weight=WEIGHT).cv_results_
    np.testing.assert_allclose(results["mean_test_ours"], results["mean_test_theirs"])


def test_weights_under_metadata_routing():
    with sklearn.config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=False)
        ours, theirs = (
            cross_validate(
                model,
                X,
                Y,
                scoring=scoring.set_score_request(sample_weight=True),
                params={"sample_weight": WEIGHT},
            )["test_score"]
            for scoring in (scorer("auc"), metrics.get_scorer("roc_auc"))
        )
    np.testing.assert_allclose(ours, theirs)


def test_several_classes_and_several_labels():
    features, y = make_classification(300, 8, n_informative=4, n_classes=3, random_state=0)
    pairs = {"auc": "roc_auc_ovr", "log_loss": "neg_log_loss", "brier": "neg_brier_score"}
    names = np.array(["c", "a", "b"])[y]
    assert_same_folds({"auc": "roc_auc_ovr"}, LogisticRegression(), features, names)
    assert_same_folds(pairs, LogisticRegression(), features, y)
    model = LogisticRegression().fit(features, y)
    expected = metrics.get_scorer("roc_auc_ovo")(model, features, y)
    assert scorer("auc", average="ovo")(model, features, y) == pytest.approx(expected)
    features, y = make_multilabel_classification(200, random_state=0)
    assert_same_folds({"auc": "roc_auc"}, KNeighborsClassifier(), features, y)


@pytest.mark.parametrize("model", [RidgeClassifier(), KNeighborsClassifier()])
def test_the_positive_class_is_never_guessed(model):
    names = np.array(["ok", "fraud"])[Y]
    expected = metrics.get_scorer("average_precision")(model.fit(X, Y), X, Y)
    model.fit(X, names)
    assert scorer("ap", pos_label="fraud")(model, X, names) == pytest.approx(expected)
    assert scorer("auc")(model, X, names) == pytest.approx(
        metrics.get_scorer("roc_auc")(model, X, names)
    )
    with pytest.raises(rs.InputError, match="pos_label"):
        scorer("ap")(model, X, names)


def test_costs_are_negated():
    model = LogisticRegression().fit(X, Y)
    (_, fp), (fn, _) = metrics.confusion_matrix(Y, model.predict(X))
    assert scorer("cost@0.5", cost_fn=5)(model, X, Y) == -(fp + 5 * fn)


def test_a_fold_with_one_class_is_nan():
    model = LogisticRegression().fit(X, Y)
    with pytest.warns(UserWarning, match="undefined"):
        assert np.isnan(scorer("auc")(model, X[Y == 0], Y[Y == 0]))


def test_a_regressor_needs_its_method_named():
    model = LinearRegression().fit(X, Y)
    with pytest.raises(rs.InputError, match="response_method"):
        scorer("auc")(model, X, Y)
    expected = metrics.roc_auc_score(Y, model.predict(X))
    assert scorer("auc", response_method="predict")(model, X, Y) == pytest.approx(expected)


def test_a_wrong_metric_is_refused_at_once():
    with pytest.raises(rs.InputError, match="not a metric"):
        scorer("tpr_at_fpr")
