"""Batches give the result of all their rows at once."""

import copy
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import permutations

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import rocsolid as rs
from rocsolid.api import accumulator as module

CASES = {case["name"]: case for case in oracle.reference("hard-inputs.json")}
COLLAPSED = "Tied scores were collapsed"


@pytest.fixture
def eager(monkeypatch):
    """Collapse ties after hundreds of scores, not a million."""
    monkeypatch.setattr(module, "FOLDED_FROM", 500)


def fed(y, s, size=100, *, weight=None, count=None, **options):
    accumulator = rs.Accumulator(**options)
    for rows in (slice(at, at + size) for at in range(0, len(y), size)):
        weights, counts = (None if v is None else v[rows] for v in (weight, count))
        accumulator.update(y[rows], s[rows], sample_weight=weights, count=counts)
    return accumulator


def of(*batches, **options):
    accumulator = rs.Accumulator(**options)
    for y, s in batches:
        accumulator.update(y, s)
    return accumulator


def assert_same(ours, theirs):
    assert_frame_equal(ours, theirs, rel_tol=1e-11, abs_tol=1e-13)


def tied(n=6000):
    y, s = oracle.binormal(n)
    return y, s.round(1)


def tied_classes(n=12_000, width=3):
    rng = np.random.default_rng(0)
    y = rng.integers(0, width, n)
    return y, (rng.integers(1, 6, (n, width)) + 2 * np.eye(width)[y]) / 8


def test_reference_batches_and_shards():
    for name, key in (("logits_in_batches", "batches"), ("shards", "shard")):
        case = CASES[name]
        y, s, parts = np.array(case["y_true"]), np.array(case["y_score"]), case["options"][key]
        parts = parts if key == "batches" else [np.equal(parts, shard) for shard in (0, 1)]
        batches = [(y[rows], s[rows]) for rows in parts]
        expected = [float(Fraction(case["expected"][m])) for m in ("auc", "average_precision")]
        for pooled in (of(*batches), of(batches[0]).merge(of(batches[1]))):
            assert pooled.roc().summary("auc", "ap")["value"].to_list() == pytest.approx(expected)


@given(st.lists(oracle.samples(max_size=8), min_size=1, max_size=4), st.booleans(), st.data())
def test_batches_of_any_dtypes_rank_exactly(batches, lower, data):
    labels, scores = ([v for batch in batches for v in batch[i].tolist()] for i in (0, 1))
    expected = float(oracle.auc(labels, scores, lower=lower))
    assert of(*batches, lower=lower).roc().auc == expected
    parts = [pickle.loads(pickle.dumps(of(batch, lower=lower))) for batch in batches]
    assert reduce(rs.Accumulator.merge, data.draw(st.permutations(parts))).roc().auc == expected


@pytest.mark.parametrize(
    ("lesser", "greater"),
    [
        (np.array([2.0**53]), np.array([2**53 + 1])),
        (np.float32([0.7]), np.array([0.7])),
        (np.array([2**63 - 1]), np.array([2**63], np.uint64)),
        ([Decimal("0.1")], [Decimal("0.10000000000000000000001")]),
        ([Decimal("0.1")], [0.1]),
        ([2**70], [2**70 + 1]),
        (np.ones(1), np.nextafter(np.ones(1, np.longdouble), 2)),
    ],
)
def test_scores_that_a_cast_would_tie(lesser, greater):
    for batches in permutations([([0], lesser), ([1], greater)]):
        assert of(*batches).roc().auc == 1


def test_exact_scores_keep_their_rows_when_some_are_left_out():
    accumulator = rs.Accumulator(nan_policy="omit")
    scores = [None, Decimal(9), Decimal("0.1"), Decimal("0.3")]
    accumulator.update([0, 0, 0, 0], scores, sample_weight=[1, 0, 1, 1])
    accumulator.update([1], [0.1])
    assert accumulator.roc().auc == 0.5


@pytest.mark.parametrize("collapse", [False, True])
@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("scale", [None, 1, 1e-200, 1e200])
@pytest.mark.parametrize("counted", [False, True])
def test_every_table_equals_that_of_all_the_rows(request, collapse, lower, scale, counted):
    if collapse:
        request.getfixturevalue("eager")
    (y, s), rng = tied(6050), np.random.default_rng(1)
    weight = scale and scale * rng.random(y.size) * (rng.random(y.size) < 0.999)
    count = rng.integers(1, 4, y.size) if counted else None
    accumulator = fed(y, s, weight=weight, count=count, lower=lower)
    assert (len(pickle.dumps(accumulator)) < y.size) == collapse
    ours, whole = accumulator.roc(), rs.roc(y, s, sample_weight=weight, count=count, lower=lower)
    for table in (rs.Analysis.summary, rs.Analysis.curve, rs.Analysis.hull, lambda r: r.at(0.5)):
        assert_same(table(ours), table(whole))
    assert ours.notes == whole.notes
    assert scale or ours.auc == whole.auc


@pytest.mark.parametrize("data", [tied, tied_classes])
def test_collapsed_weighted_rows_can_be_presented(eager, data, tmp_path):
    y, s = data()
    weight = np.linspace(1, 2, y.size)
    ours, whole = fed(y, s, 700, weight=weight).roc(), rs.roc(y, s, sample_weight=weight)
    assert str(ours) == str(whole)
    for table in (rs.Analysis.calibration, rs.Analysis.net_benefit, rs.Analysis.quartiles):
        assert_same(table(ours), table(whole))
    ours.report(tmp_path / "report.html")
    assert f"{whole.summary('auc')['value'][0]:.4f}" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("rows", [6000, 120_000])  # the larger is tallied, not sorted
def test_collapsed_weights_whose_squares_round_to_zero(eager, rows):
    y, s = tied(rows)
    weight = np.where(s > 0.75, 1e-170, 1) * np.linspace(1, 2, y.size)
    ours = fed(y, s, rows // 2, weight=weight).roc()
    assert_same(ours.summary(), rs.roc(y, s, sample_weight=weight).summary())


def test_counts_are_remembered_for_the_report():
    plain, counted = of(([0, 1], [0.1, 0.2])), rs.Accumulator()
    counted.update([0, 1], [0.1, 0.2], count=[2, 3])
    assert not plain.roc()._study.has_counts
    assert plain.merge(counted).roc()._study.has_counts


@pytest.mark.parametrize(("stray", "pos_label"), [(-1, None), (2, 1)])
def test_a_label_matrix_takes_no_third_label_either(stray, pos_label):
    scores = [[0.1, 0.2], [0.3, 0.1]]
    accumulator = of(([[0, 1], [1, 0]], scores), pos_label=pos_label)
    with pytest.raises(rs.InputError, match="no third label"):
        accumulator.update([[stray, 1], [1, stray]], scores)


def test_classes_are_any_ordered_collection():
    batch = ["b", "a"], [[0.7, 0.2, 0.1], [0.2, 0.7, 0.1]]
    for classes in (dict.fromkeys("bac").keys(), iter("bac"), np.array(list("bac"))):
        summary = of(batch, batch, classes=classes).roc().summary("auc")
        assert summary.select("class", "value").rows() == [("b", 1), ("a", 1), ("c", None)]
    with pytest.raises(rs.InputError, match="Pass a list"):
        rs.Accumulator(classes={"a", "b", "c"})


def test_collapsed_plain_rows_keep_the_bootstrap(eager):
    y, s = tied()
    ours, whole = (r.summary("auc", method="bootstrap") for r in (fed(y, s).roc(), rs.roc(y, s)))
    assert_same(ours, whole)


@pytest.mark.parametrize("method", [None, "bootstrap", "bca"])
def test_collapsed_weights_have_no_bootstrap(eager, method):
    y, s = tied()
    weight, metric = np.linspace(1, 2, y.size), "auc" if method else "eer"
    row = fed(y, s, weight=weight).roc().summary(metric, method=method).row(0, named=True)
    whole = rs.roc(y, s, sample_weight=weight).summary(metric, method="none")
    assert row["value"] == pytest.approx(whole["value"][0], abs=1e-13)
    assert (row["low"], row["high"]) == (None, None)
    assert COLLAPSED in row["note"]


@pytest.mark.parametrize("collapse", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_classes(request, collapse, weighted):
    if collapse:
        request.getfixturevalue("eager")
    y, s = tied_classes()
    options = {"classes": ["c", "a", "b"]}
    y, weight = np.array(options["classes"])[y], np.linspace(1, 2, y.size) if weighted else None
    ours = fed(y, s, 700, weight=weight, **options).roc()
    whole = rs.roc(y, s, sample_weight=weight, **options)
    assert_same(ours.summary(), whole.summary())
    averages = [("auc", how) for how in ("macro", "weighted", "micro", "ovo", "ovo-weighted")]
    for metric, how in [*averages, ("log_loss", "multiclass"), ("brier", "multiclass")]:
        mean, expected = (r.average(metric, how=how) for r in (ours, whole))
        kept = ["value", "n_pos", "n_neg"] if collapse else mean.columns
        assert_same(mean.select(kept), expected.select(kept))
        assert not collapse or (mean["low"][0] is None and COLLAPSED in mean["note"][0])


def test_many_classes_and_several_labels(eager):
    y, s = tied_classes(3000, 20)
    for labels in (y, np.eye(20, dtype=int)[y]):
        ours = fed(labels, s).roc()
        assert_same(ours.summary("auc"), rs.roc(labels, s).summary("auc"))
        with pytest.raises(rs.InputError, match="ovo average"):
            ours.average(how="ovo")


@pytest.mark.parametrize("extra", [np.float32([0.7, 0.25]), np.array([2**62 + 1, 0])])
def test_merging_collapsed_and_whole_parts_in_any_order(eager, extra):
    y, s = tied(2400)
    more = oracle.binormal(700, seed=1)
    batches = [(y[:1200], s[:1200]), (y[1200:], np.float16(s[1200:])), more, ([True, False], extra)]
    labels = np.concatenate([batch[0] for batch in batches])
    scores = np.concatenate([batch[1].astype(object) for batch in batches])
    for order in permutations(batches):
        pooled = reduce(rs.Accumulator.merge, [of(batch) for batch in order], rs.Accumulator())
        assert pooled.roc().auc == float(oracle.sorted_auc(labels, scores))


@pytest.mark.parametrize("dtype", ["f2", "u1", "i2"])
def test_narrow_scores_take_constant_memory(dtype):
    y, s = oracle.binormal(1 << 18)
    s = (s * (1 if dtype == "f2" else np.iinfo(dtype).max)).astype(dtype)
    accumulator, held = of(*[(y, s)] * 16), []
    tracemalloc.start()
    for _ in range(2):
        for _ in range(32):
            accumulator.update(y, s)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] < held[0] + 100_000 < 8_000_000  # each round of rows is 16 MB or more
    assert accumulator.roc().auc == float(oracle.sorted_auc(y, s))
    assert accumulator.roc().summary("auc")["n_pos"][0] == 80 * y.sum()


def test_batches_with_one_class_or_no_rows():
    batches = [([], []), (["ill"], [0.4]), (["well"] * 2, [0.1, 0.4]), ([], []), (["ill"], [0.8])]
    analysis = of(*batches, pos_label="ill").roc()
    assert (analysis.auc, analysis.pos_label, analysis.neg_label) == (0.875, "ill", "well")
    two_columns = of(([1], [[0.6, 0.4]]), ([0, 0], [[0.9, 0.1], [0.6, 0.4]]), ([1], [0.8]))
    assert two_columns.roc().auc == 0.875
    classes = of(([], []), ([2], [[0.1, 0.2, 0.7]]), ([0], [[0.7, 0.2, 0.1]]), classes=[0, 1, 2])
    assert classes.roc().summary("auc")["value"].to_list() == [1, None, 1]


def test_no_curve_yet():
    with pytest.raises(rs.InputError, match="no rows"):
        of(([], [])).roc()
    with pytest.raises(rs.InputError, match="only one class: no positive rows"):
        of(([0, 0], [0.1, 0.2])).roc()


def test_rows_without_a_weight_get_one():
    accumulator, y, s = (
        rs.Accumulator(),
        np.array([0, 1]),
        np.array([[3, 1], [2, 4], [5, 2], [1, 3]]),
    )
    for scores, weight, count in zip(
        s, [None, y + 0.5, None, None], [None, None, y + 2, None], strict=True
    ):
        accumulator.update(y, scores, sample_weight=weight, count=count)
    expected = oracle.auc([0, 1] * 4, s.ravel(), [1, 1, 0.5, 1.5, 2, 3, 1, 1])
    assert accumulator.roc().auc == pytest.approx(expected, abs=1e-15)


def test_omitted_rows_are_counted_across_batches_and_merges():
    y, s = np.array([0, 1, 1, np.nan]), np.array([0.1, 0.4, np.nan, 0.3])
    accumulator = of((y, s), (y, s), nan_policy="omit")
    whole = rs.roc(np.tile(y, 4), np.tile(s, 4), nan_policy="omit")
    assert accumulator.merge(accumulator).roc().notes == whole.notes


def test_nothing_is_shared_with_the_caller_a_copy_or_an_analysis():
    y, s = np.array([0, 0, 1, 1]), np.array([0.1, 0.4, 0.4, 0.8])
    accumulator = of((y, s), (y, s), (y, s))
    analysis, twin, pooled = accumulator.roc(), copy.copy(accumulator), of().merge(accumulator)
    s[:] = s[::-1].copy()
    for _ in range(3):
        accumulator.update(y, s)
    assert accumulator.roc().auc == 0.5
    accumulator.reset()
    accumulator.update(y, s)
    assert accumulator.roc().auc == 0.125
    assert analysis.auc == twin.roc().auc == pooled.roc().auc == 0.875


def test_threads_can_share_one():
    y, s = oracle.binormal(200_000)
    accumulator = rs.Accumulator()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(accumulator.update, np.split(y, 200), np.split(s, 200)))
    assert accumulator.roc().auc == float(oracle.sorted_auc(y, s))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("y", "s", "options", "cause"),
    [
        ([0, 1], [0.5, np.nan], {}, "y_score is missing"),
        ([0, np.nan], [0.5, 0.6], {}, "y_true is missing"),
        ([-1, 1], [0.5, 0.6], {}, "no third label"),
        ([2, 2], [0.5, 0.6], {}, "not obvious"),
        (["no", "yes"], [0.5, 0.6], {}, "no third label"),
        ([0, 1], [0.5], {}, "2 labels but"),
        ([0, 1], [[0.2, 0.3, 0.5]] * 2, {}, "two classes, but these have scores for 3 classes"),
        ([0, 1], [0.5, 0.6], {"sample_weight": [1.0, -1.0]}, "negative"),
        ([0, 1], [0.5, 0.6], {"sample_weight": [1.0, np.inf]}, "infinite"),
        ([0, 1], [0.5, 0.6], {"sample_weight": [1.0]}, "1 value"),
        ([0, 1], [0.5, 0.6], {"count": [1, 0.5]}, "whole number"),
    ],
)
def test_a_refused_batch_changes_nothing(weighted, y, s, options, cause):
    weight = np.ones(4) if weighted else None
    accumulator = fed(np.array([0, 0, 1, 1]), np.array([0.1, 0.4, 0.4, 0.8]), weight=weight)
    before = copy.deepcopy(accumulator)
    options = {"sample_weight": np.ones(2)} | options if weighted else options
    with pytest.raises(rs.InputError, match=cause):
        accumulator.update(np.array(y), np.array(s), **{k: np.array(v) for k, v in options.items()})
    for each in (accumulator, before):
        each.update([0, 1], [0.3, 0.2])
    assert_same(accumulator.roc().curve(), before.roc().curve())


@pytest.mark.parametrize(
    ("first", "second", "pos_label"),
    [([0], [-1], None), ([0], ["yes"], None), (["b"], ["c"], "a"), (["a"], ["a", "A"], "A")],
)
def test_labels_that_could_not_be_one_sample(first, second, pos_label):
    batches = [(labels, [0.5] * len(labels)) for labels in (first, second)]
    with pytest.raises(rs.InputError, match="labels"):
        of(*batches, pos_label=pos_label)
    with pytest.raises(rs.InputError, match="labels"):
        of(batches[0], pos_label=pos_label).merge(of(batches[1], pos_label=pos_label))


@pytest.mark.parametrize("options", [{"lower": True}, {"pos_label": 0}, {"classes": [1, 0]}])
def test_merging_needs_the_same_options(options):
    with pytest.raises(rs.InputError, match=f"{next(iter(options))}=.*same options"):
        rs.Accumulator().merge(rs.Accumulator(**options))


def test_other_refusals():
    frame = pd.DataFrame({"a": [0.2], "b": [0.3], "c": [0.5]})
    with pytest.raises(rs.InputError, match="same columns in the same order"):
        of((["a"], frame), (["a"], frame[["c", "b", "a"]]))
    with pytest.raises(rs.InputError, match="one accumulator for each"):
        of(([0], {"old": [0.1], "new": [0.2]}))
    with pytest.raises(rs.InputError, match="count adds up"):
        fed([0, 1], [0.1, 0.2], 1, count=[6 * 10**14] * 2)
