"""The accelerator route, on arrays that behave as a GPU's do and on CPU tensors."""

from fractions import Fraction

import array_api_strict as strict
import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocsolid as rs
from rocsolid.inputs import columns, tensors
from rocsolid.ranking.device import ordered_bits

CALLS = [(rs.auc, oracle.auc), (rs.average_precision, oracle.average_precision)]
STRICT_DTYPES = "f8", "f4", "i8", "i4", "i2", "i1", "u4", "u2", "u1"


def strict_array(values):
    return strict.asarray(np.asarray(values), device=strict.Device("device1"))


@pytest.fixture(scope="module", params=["array-api-strict", "torch"])
def put(request):
    """Return a function that puts values on the device."""
    if request.param != "torch":
        yield strict_array
        return
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tensors, "on_device", tensors.is_torch)
        yield lambda values: torch.as_tensor(np.array(values))


def staying(call, *args, most=0, **options):
    """Make the call, and fail if it copies over `most` values of any array to the host."""

    def guarded(data, name):
        values = tensors.to_numpy(data, name)
        assert values.size <= most, f"{name} left the device"
        return values

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columns, "to_numpy", guarded)
        return call(*args, **options)


@given(oracle.samples(STRICT_DTYPES), st.booleans())
def test_areas_equal_the_definition(put, sample, lower):
    y, s = sample
    auc, precision = (staying(call, put(y), put(s), lower=lower) for call, _ in CALLS)
    assert auc == float(oracle.auc(y, s, lower=lower)) == rs.auc(y, s, lower=lower)
    assert precision == pytest.approx(oracle.average_precision(y, s, lower=lower), abs=1e-14)


@pytest.mark.parametrize(("call", "definition"), CALLS)
@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_weights_and_counts(put, call, definition, lower, scale):
    y, s = oracle.binormal(60)
    s, rng = s.round(1), np.random.default_rng(1)
    weight, count = rng.random(60) * (rng.random(60) < 0.8), rng.integers(0, 4, 60)
    for options, mass in [
        ({"sample_weight": put(weight * scale)}, weight),
        ({"count": put(count)}, count),
        ({"sample_weight": weight * scale, "count": put(count * 1.0)}, weight * count),
    ]:
        found = staying(call, put(y), put(s), lower=lower, **options)
        assert found == pytest.approx(definition(y, s, mass, lower), abs=1e-14)


@pytest.mark.parametrize("most", [10**7, 10**13])
def test_counted_auc_is_correctly_rounded_past_float64_and_int64(put, most):
    y, s = oracle.binormal(40)
    count = np.random.default_rng(2).integers(1, most, 40)
    assert rs.auc(put(y), put(s), count=put(count)) == float(oracle.auc(y, s, count))


@pytest.mark.parametrize("prevalence", [0.01, 0.4, 0.99])
def test_many_rows_give_the_hosts_bits(put, prevalence):
    y, s = oracle.binormal(200_000, prevalence)
    s = s.astype(np.float32)
    assert staying(rs.auc, put(y * 1), put(s)) == float(oracle.sorted_auc(y, s)) == rs.auc(y, s)
    found = staying(rs.average_precision, put(y), put(s))
    assert found == pytest.approx(rs.average_precision(y, s), abs=1e-13)


def test_label_forms(put):
    scores = put([0.1, 0.4, 0.4, 0.8])
    for labels, pos_label in [
        (put([-1, -1, 1, 1]), None),
        (put([[0.0], [0.0], [1.0], [1.0]]), None),
        (put([7, 7, 3, 3]), 3),
        (put([True, True, False, False]), False),
        ([0, 0, 1, 1], None),
        (["no", "no", "yes", "yes"], None),
        (["well", "well", "ill", "ill"], "ill"),
    ]:
        assert staying(rs.auc, labels, scores, pos_label=pos_label) == 0.875
    assert rs.auc(["No", "no", "YES", "yes"], scores) == 0.875


def test_two_columns_send_back_only_a_sample(put):
    y, s = oracle.binormal(5000)
    found = staying(rs.auc, put(y), put(np.c_[1 - s, s]), most=1000)
    assert found == float(oracle.sorted_auc(y, s))


def test_missing_rows_are_left_out_when_asked(put):
    y, s = put([0, 0, 1, 1, np.nan, 1, 0]), put([0.1, 0.4, 0.4, 0.8, 0.5, np.nan, 0.9])
    weight = put([1, 1, 1, 1, 1, 1, np.nan])
    assert staying(rs.auc, y, s, sample_weight=weight, nan_policy="omit") == Fraction(7, 8)


@pytest.mark.parametrize(
    ("labels", "scores", "options", "cause"),
    [
        ([0, 1, 1], [0.1, np.nan, 0.3], {}, "missing .* first at row 1"),
        ([0, np.nan, 1], [0.1, 0.2, 0.3], {}, "y_true is missing"),
        ([-1, 0, 1], [0.1, 0.2, 0.3], {}, "three labels"),
        ([-1, 0, 1], [0.1, 0.2, 0.3], {"count": [1, 0, 1]}, "three labels"),
        ([1, 1], [0.1, 0.2], {}, "only one class"),
        ([True, True], [0.1, 0.2], {}, "only one class"),
        ([1, 2], [0.1, 0.2], {}, "pos_label"),
        ([0, 1], [0.1, 0.2], {"pos_label": 2}, "does not occur"),
        ([0, 1], [0.1, 0.2, 0.3], {}, "2 labels but"),
        ([], [], {}, "no rows"),
        ([0, 1], 0.5, {}, "shape"),
        ([0, 1], [[0.1, 0.2, 0.7], [0.1, 0.2, 0.7]], {}, "several scores"),
        ([0, 1], [[3.0, 2.0], [1.0, 5.0]], {}, "do not add up"),
        ([0, 1], [0.1, 0.2], {"sample_weight": [1, -1]}, "negative"),
        ([0, 1], [0.1, 0.2], {"sample_weight": [1, np.nan]}, "sample_weight is missing"),
        ([0, 1], [0.1, 0.2], {"sample_weight": [1, np.inf]}, "infinite"),
        ([0, 1], [0.1, 0.2], {"sample_weight": [1, 0]}, "total weight 0"),
        ([0, 1], [0.1, 0.2], {"count": [1, 1.5]}, "whole number"),
        ([0, 1], [0.1, 0.2], {"nan_policy": "drop"}, "nan_policy"),
    ],
)
def test_bad_input_gets_the_usual_refusal(put, labels, scores, options, cause):
    with pytest.raises(rs.InputError, match=cause):
        rs.auc(put(labels), put(scores), **options)


def test_uint64_scores_are_ranked_exactly(put):
    assert rs.auc(put([0, 1]), put(np.array([2**64 - 2, 2**64 - 1], np.uint64))) == 1


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float8_e4m3fn", "bool"])
def test_narrow_tensors_that_require_grad(dtype, monkeypatch):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    monkeypatch.setattr(tensors, "on_device", tensors.is_torch)
    y, s = oracle.binormal(5000)
    scores = (torch.tensor(s - 0.5, requires_grad=True) * 8).relu().to(getattr(torch, dtype))
    expected = oracle.sorted_auc(y, scores.detach().double().numpy())
    assert staying(rs.auc, torch.tensor(y), scores) == float(expected)


@given(st.lists(oracle.scores_of("f4"), min_size=2))
def test_integer_keys_keep_the_order_of_floats(values):
    scores = np.array(values, np.float32)
    keys = ordered_bits(np, scores)
    assert ((keys[:, None] < keys) == (scores[:, None] < scores)).all()
