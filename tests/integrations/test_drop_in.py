"""The drop-in against scikit-learn itself, which is fed float64."""

import inspect
import subprocess
import sys
import warnings
from itertools import product

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics
from sklearn.exceptions import UndefinedMetricWarning

import rocsolid as rs
from rocsolid import sklearn as drop_in

CURVES = ["roc_curve", "precision_recall_curve", "det_curve"]
BINARY = [*CURVES, "confusion_matrix_at_thresholds", "roc_auc_score", "average_precision_score"]
AVERAGES = ["macro", "micro", "weighted", "samples", None]


def outcome(function, *args, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return function(*args, **options), bool(caught)
        except (ValueError, NotImplementedError) as error:
            return error, False


def agree(name, *args, **options):
    """Demand the same refusal, or the same warning, shapes, dtypes, thresholds and values."""
    ours, we_warn = outcome(getattr(drop_in, name), *args, **options)
    theirs, they_warn = outcome(getattr(metrics, name), *args, **options)
    if isinstance(theirs, Exception):
        kind = rs.InputError if isinstance(theirs, ValueError) else NotImplementedError
        assert isinstance(ours, kind), (name, args, options, theirs)
        return theirs
    assert not isinstance(ours, Exception), (name, args, options, ours)
    assert we_warn == they_warn, (name, args, options)
    if isinstance(theirs, tuple):
        np.testing.assert_array_equal(ours[-1], theirs[-1], strict=True)
        assert all(array.flags.c_contiguous and array.flags.writeable for array in ours)
        pairs = zip(ours[:-1], theirs[:-1], strict=True)
    else:
        assert type(ours) is (np.ndarray if isinstance(theirs, np.ndarray) else float)
        pairs = [(ours, theirs * 1.0)]
    for a, b in pairs:
        slack = 1e-12 * np.fmax(np.max(b), 1)
        np.testing.assert_allclose(a, b, rtol=0, atol=slack, strict=True)
    return theirs


def agree_on_all(y, s, **options):
    for name in BINARY:
        own = dict(options)
        if name == "roc_auc_score" or own.get("pos_label") is None:
            own.pop("pos_label", None)
        if name in CURVES:
            for drop in (False, True):
                agree(name, y, s, drop_intermediate=drop, **own)
        else:
            agree(name, y, s, **own)


def draw_scores(rng, shape):
    s = rng.normal(size=shape)
    return [s, s.round(0), np.abs(s).round(1), -np.abs(s) - 1, np.zeros(shape)][rng.integers(5)]


def draw_weights(rng, n):
    whole = rng.integers(0, 4, n)
    whole[rng.integers(n)] = 1
    return [None, None, rng.random(n), whole, whole / 4][rng.integers(5)]


@pytest.mark.parametrize("name", [*BINARY, "auc"])
def test_signatures(name):
    ours, theirs = (inspect.signature(getattr(m, name)).parameters for m in (drop_in, metrics))
    assert [(p.name, p.kind, p.default) for p in ours.values()] == [
        (p.name, p.kind, p.default) for p in theirs.values()
    ]


@pytest.mark.parametrize("seed", range(6))
def test_two_classes(seed):
    rng = np.random.default_rng(seed)
    for n in [1, 2, 3, 4, 5, 8, 20, 100] * 5:
        y, s = rng.random(n) < rng.choice([0.1, 0.5, 0.9]), draw_scores(rng, n)
        weight = draw_weights(rng, n)
        agree_on_all(y.astype(rng.choice(["?", "i8", "f8", "u1", "i2"])), s, sample_weight=weight)
        if (
            weight is None or (weight > 0).all()
        ):  # scikit-learn raises IndexError on a weightless class
            for max_fpr in (0.01, 0.25, 0.7, 1):
                agree("roc_auc_score", y, s, sample_weight=weight, max_fpr=max_fpr)


@pytest.mark.parametrize("form", ["plain", "logits", "rare", "tied", "weighted", "balanced"])
def test_many_rows(form):
    y, s = oracle.binormal(150_000, 0.005 if form == "rare" else 0.4)
    s = {"logits": np.log(s / (1 - s)), "tied": s.round(3)}.get(form, s)
    weight = {"weighted": np.linspace(0, 2, y.size), "balanced": np.where(y, 1 / 0.8, 1 / 1.2)}
    agree_on_all(y, s, sample_weight=weight.get(form))
    agree("roc_auc_score", y, s, max_fpr=0.1)


@pytest.mark.parametrize(
    "classes",
    [
        [0, 1],
        [-1, 1],
        [1, 2],
        [-1, 0],
        [2.0, 0.0],
        ["0", "1"],
        ["yes", "no"],
        ["a", "A"],
        [1],
        [-1],
        [2],
        ["a"],
        [0, 1, 2],
        ["c", "a", "b"],
        [0.5, 1.5],
        [0, np.nan],
        [0, np.inf],
    ],
    ids=str,
)
def test_label_conventions(classes):
    rng = np.random.default_rng(0)
    y, s = np.resize(classes, 12), rng.random(12).round(1)
    for pos_label in (None, 1, True, classes[0], "absent"):
        agree_on_all(y, s, pos_label=pos_label)


@pytest.mark.parametrize(
    "form",
    [
        list,
        tuple,
        pl.Series,
        lambda v: pd.Series(v, index=np.random.default_rng(len(str(v))).permutation(len(v))),
        lambda v: pd.Series(v).convert_dtypes(),
        lambda v: pd.DataFrame({"column": v}),
        lambda v: np.repeat(v, 2)[::2],
        lambda v: np.array(v)[:, None],
    ],
)
def test_containers(form):
    y, s, weight = [0, 1, 1, 0, 1], [0.1, 0.4, 0.35, 0.4, 0.8], [1, 2, 1, 3, 1]
    for name in BINARY:
        for options in ({}, {"sample_weight": weight}):
            given = {key: form(value) for key, value in options.items()}
            ours = getattr(drop_in, name)(form(y), form(s), **given)
            theirs = getattr(metrics, name)(y, s, **options)
            for a, b in zip(
                *((r if isinstance(r, tuple) else [r]) for r in (ours, theirs)), strict=True
            ):
                np.testing.assert_allclose(a, b, strict=True)


def test_the_greater_label_is_positive_whatever_the_category_order():
    y = pd.Series(pd.Categorical(["b", "a", "b", "a"], ["b", "c", "a"]))
    assert agree("roc_auc_score", y, [0.8, 0.1, 0.4, 0.4]) == 0.875


@pytest.mark.parametrize("dtype", ["f4", "f2", "i8", "i4", "i1", "u1", "?"])
def test_thresholds_keep_the_scores_dtype(dtype):
    y, s = oracle.binormal(50)
    agree_on_all(y, (s * 6).round().astype(dtype))


@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_narrow_scores_are_counted_exactly(dtype):
    y, s = oracle.binormal(120_000)
    s = s.astype(dtype)
    assert drop_in.roc_auc_score(y, s) == float(oracle.sorted_auc(y, s))
    ours = drop_in.confusion_matrix_at_thresholds(y, s)
    np.testing.assert_array_equal(ours, metrics.confusion_matrix_at_thresholds(y, s.astype(float)))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_extreme_weights(scale):
    y, s = oracle.binormal(50)
    agree_on_all(y, s, sample_weight=np.linspace(1, 2, 50) * scale)


@pytest.mark.parametrize("seed", range(4))
def test_several_labels(seed, monkeypatch):
    if seed % 2:  # rank the columns together, as for a large matrix
        monkeypatch.setattr("rocsolid.sklearn.areas._FEW_CELLS", 0)
    rng = np.random.default_rng(seed)
    for n, width, average in product([3, 30], [2, 6], AVERAGES):
        y, s = (
            (rng.random((n, width)) < rng.choice([0, 0.3, 0.5])) * 1,
            draw_scores(rng, (n, width)),
        )
        weight = [None, rng.random(n), rng.integers(1, 4, n)][rng.integers(3)]
        options = {"average": average, "sample_weight": weight}
        agree("average_precision_score", y, s, **options)
        for max_fpr in (None, 0.3):
            agree("roc_auc_score", y, s, max_fpr=max_fpr, **options)


@pytest.mark.parametrize("classes", [[0, 1, 2], [9, -3, 4, 700], ["c", "a", "b"], [2.0, 5.0, 1.0]])
@pytest.mark.parametrize("absent", [0, 1])
def test_several_classes(classes, absent):
    rng = np.random.default_rng(0)
    y, raw = rng.choice(classes[absent:], 40), rng.integers(1, 4, (40, len(classes)))
    s = raw / raw.sum(axis=1, keepdims=True)
    for average, weight in product(AVERAGES, [None, rng.random(40)]):
        options = {"average": average, "sample_weight": weight}
        agree("average_precision_score", y, s, **options)
        for how, labels in product(["ovr", "ovo", "raise"], [None, sorted(classes)]):
            agree("roc_auc_score", y, s, multi_class=how, labels=labels, **options)


Y, S = np.array([0, 1, 1, 0]), np.array([0.1, 0.4, 0.35, 0.8])
THREE = np.array([0, 1, 2, 0]), np.array([[0.5, 0.25, 0.25]] * 4)


@pytest.mark.parametrize("name", BINARY)
@pytest.mark.parametrize(
    ("y", "s", "weight"),
    [
        (Y, [0.1, np.nan, 0.2, 0.3], None),
        (Y, np.array([0.1, np.inf, 0.2, 0.3]), None),
        (Y, [0.1, -np.inf, 0.2, 0.3], [1, 0, 1, 1]),
        (Y, S[:3], None),
        (Y, np.c_[1 - S, S], None),
        (S, Y, None),
        (Y.astype(object), S, None),
        (np.c_[Y, 2 * Y], np.c_[S, S], None),
        (Y, S, [1, 1]),
        (Y, S, [0, 0, 0, 0]),
        (Y, S, [1, np.nan, 1, 1]),
        (Y, S, [1, np.inf, 1, 1]),
        (Y, S, 2.0),
        (None, S, None),
    ],
)
def test_bad_input_is_refused_by_both(name, y, s, weight):
    assert isinstance(agree(name, y, s, sample_weight=weight), ValueError)


@pytest.mark.parametrize(
    ("name", "args", "options"),
    [
        ("roc_auc_score", ([], []), {}),
        ("roc_auc_score", (Y, S), {"average": "mean"}),
        ("roc_auc_score", (Y, S), {"multi_class": "all"}),
        ("roc_auc_score", (Y, S), {"max_fpr": 0}),
        ("roc_auc_score", (Y, S), {"max_fpr": 1.5}),
        ("roc_auc_score", THREE, {"multi_class": "ovr", "max_fpr": 0.5}),
        ("roc_auc_score", (THREE[0], THREE[1] * 1.001), {"multi_class": "ovr"}),
        ("roc_auc_score", THREE, {"multi_class": "ovr", "labels": [2, 1, 0]}),
        ("roc_auc_score", THREE, {"multi_class": "ovr", "labels": [0, 1, 1]}),
        ("roc_auc_score", THREE, {"multi_class": "ovr", "labels": [0, 1, 3]}),
        ("roc_auc_score", THREE, {"multi_class": "ovr", "labels": [0, 1, 2, 3]}),
        ("roc_auc_score", (np.c_[Y, Y] + 1, np.c_[S, S]), {}),
        ("average_precision_score", THREE, {"pos_label": 2}),
        ("average_precision_score", (Y, S), {"pos_label": None}),
        ("roc_curve", (np.c_[Y, Y], np.c_[S, S]), {}),
        ("roc_curve", (Y, S), {"drop_intermediate": "no"}),
        ("roc_curve", (Y, S), {"pos_label": [1]}),
        ("auc", ([0], [1]), {}),
        ("auc", (S, S), {}),
        ("auc", (np.sort(S), S[:3]), {}),
        ("auc", (np.sort(S), np.c_[S, S]), {}),
    ],
)
def test_bad_options_are_refused_by_both(name, args, options):
    assert isinstance(agree(name, *args, **options), ValueError)


@pytest.mark.parametrize("name", BINARY)
def test_negative_weights_are_refused(name):
    with pytest.raises(rs.InputError, match="sample_weight is negative"):
        getattr(drop_in, name)(Y, S, sample_weight=np.array([1, 2, -0.5, 1]))


@pytest.mark.parametrize("n", [2, 129, 130, 600_000])
def test_area_under_points(n):
    rng = np.random.default_rng(n)
    x, y = np.sort(rng.random(n).round(4)), rng.normal(size=n)
    for args in [(x, y), (x[::-1], y), (np.arange(n), y[:, None]), (x * 0, y), (x, y * np.nan)]:
        agree("auc", *args)
    x[n // 2] = 2
    agree("auc", x, y)


def test_rounding_does_not_build_up_over_many_points():
    x = np.linspace(0, 1, 2**20 + 1)
    for points in (x, x[::-1]):
        assert abs(drop_in.auc(points, np.full(x.size, 0.1)) - 0.1) < 1e-14


@pytest.mark.parametrize("name", ["roc_curve", "roc_auc_score", "average_precision_score"])
def test_warnings_match_existing_filters_and_point_at_the_caller(name):
    with pytest.warns(UndefinedMetricWarning) as caught:
        getattr(drop_in, name)(Y, S, sample_weight=1 - Y)
    assert [warning.filename for warning in caught] == [__file__]


def test_no_heavy_library_is_imported():
    code = (
        "import sys, rocsolid.sklearn as m; m.roc_curve([0, 1], [1, 2]); m.scorer('auc');"
        "print({'sklearn', 'polars', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
