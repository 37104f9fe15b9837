"""Tensors are accepted wherever arrays are."""

import numpy as np
import oracle
import pytest

import rocsolid as rs
from rocsolid import sklearn as drop_in


def as_torch(values, dtype):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    tensor = torch.tensor(values, requires_grad="float" in dtype).to(getattr(torch, dtype))
    return tensor, tensor.detach().double().numpy()


def as_jax(values, dtype):
    jnp = pytest.importorskip("jax.numpy", reason="JAX is not installed")
    array = jnp.asarray(values).astype(getattr(jnp, dtype))
    return array, np.array(array.tolist(), float)


@pytest.mark.parametrize("make", [as_torch, as_jax])
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "float8_e5m2"])
def test_every_entry_point(make, dtype):
    labels, probabilities = oracle.binormal(60)
    (y, _), (s, exact) = make(labels, "int32"), make(probabilities, dtype)
    weight, exact_weight = make(np.linspace(1, 2, 60), dtype)
    expected = float(oracle.auc(labels, exact))
    assert rs.auc(y, s) == rs.roc(y, s[:, None]).auc == drop_in.roc_auc_score(y, s) == expected
    assert rs.auc(make(labels * 1.0, dtype)[0], s) == expected
    assert rs.average_precision(y, s, sample_weight=weight) == pytest.approx(
        oracle.average_precision(labels, exact, exact_weight)
    )
    assert drop_in.roc_curve(y, s, drop_intermediate=False)[2][1:].tolist() == sorted(
        set(exact), reverse=True
    )
    accumulator = rs.Accumulator()
    for start in (0, 20, 40):
        accumulator.update(y[start : start + 20], s[start : start + 20])
    assert accumulator.roc().auc == expected
    threshold = rs.roc(y, s).threshold("youden")
    assert np.array_equal(threshold.predict(s), exact >= threshold.value)
    groups = make(np.arange(60) % 2, "int32")[0]
    by_group = rs.roc(y, {"model": s}, by=groups, cluster=make(np.arange(60), "int32")[0])
    assert by_group.summary("auc")["value"].to_list() == [
        float(oracle.auc(labels[i::2], exact[i::2])) for i in (0, 1)
    ]


@pytest.mark.parametrize("make", [as_torch, as_jax])
def test_bfloat16_class_probabilities(make):
    rng = np.random.default_rng(0)
    y, (s, exact) = rng.integers(0, 3, 50), make(rng.dirichlet([1, 1, 1], 50), "bfloat16")
    expected = [float(oracle.auc(y == k, exact[:, k])) for k in range(3)]
    assert rs.roc(y, s).summary("auc")["value"].to_list() == expected
    assert drop_in.roc_auc_score(y, s, multi_class="ovr", average=None).tolist() == expected


@pytest.mark.parametrize("make", [as_torch, as_jax])
def test_a_list_with_a_tensor_for_each_row(make):
    assert rs.auc([0, 0, 1, 1], list(make([0.1, 0.4, 0.4, 0.8], "bfloat16")[0])) == 0.875


def test_an_analysis_does_not_follow_later_changes_to_a_tensor():
    scores = as_torch([0.1, 0.4, 0.4, 0.8], "float32")[0].detach()
    analysis = rs.roc([0, 0, 1, 1], scores)
    scores.zero_()
    assert analysis.auc == 0.875


def test_a_sparse_tensor_is_refused():
    with pytest.raises(rs.InputError, match=r"y_score .* dense tensor"):
        rs.auc([0, 1], as_torch([0.1, 0.4], "float32")[0].to_sparse())
