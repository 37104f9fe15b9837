"""Every route, thread count and dtype gives the bits of the exact pair count."""

from fractions import Fraction
from unittest import mock

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rocsolid as rs
from rocsolid.measures import areas
from rocsolid.ranking import blocks, partition, threads
from rocsolid.ranking.blocks import Detail
from rocsolid.ranking.routes import rank
from rocsolid.ranking.rows import Rows

ROUTES = ["sort", "numbered", "tally", "rare"]


@pytest.fixture(params=[1, 3], ids="{} threads".format, scope="class")
def tiny_pieces(request):
    """Make thirty rows take the path of millions: many runs, stretches and threads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROCSOLID_NUM_THREADS", str(request.param))
        patch.setattr(blocks, "STRETCH", 4)
        patch.setattr(partition, "ROWS_PER_RUN", 5)
        patch.setattr(threads, "ROWS_PER_THREAD", 4)
        yield


@pytest.mark.usefixtures("tiny_pieces")
class TestForcedRoutes:
    @pytest.mark.parametrize("route", ROUTES)
    @pytest.mark.parametrize("dtype", oracle.DTYPES)
    @settings(max_examples=20)
    @given(data=st.data(), lower=st.booleans())
    def test_areas(self, route, dtype, data, lower):
        labels, scores = data.draw(oracle.samples([dtype]))
        rows = Rows(scores, labels, lower)
        auc = areas.auc(rank(rows, Detail.RUNS, route=route))[0]
        assert auc == float(oracle.auc(labels, scores, lower=lower))
        precision = areas.average_precision(rank(rows, Detail.POSITIVES, route=route))[0]
        expected = oracle.average_precision(labels, scores, lower=lower)
        assert precision == pytest.approx(float(expected), abs=1e-14)

    @given(oracle.samples(), st.booleans(), st.sampled_from([1, -1]))
    def test_rows_in_order(self, sample, lower, direction):
        labels, scores = sample[0], np.sort(sample[1])[::direction]
        found = rs.roc(labels, scores, lower=lower).curve().select("threshold", "tp", "fp").rows()
        assert found[1:] == oracle.points(labels, scores, lower=lower)

    @given(oracle.samples(), st.booleans(), st.data())
    def test_weighted_curve(self, sample, lower, data):
        labels, scores = sample
        weights = np.array([data.draw(st.integers(1, 9)) / 4 for _ in scores])
        curve = rs.roc(labels, scores, lower=lower, sample_weight=weights).curve()
        found = curve.select("threshold", "tp", "fp").rows()
        assert found == [(None, 0, 0), *oracle.points(labels, scores, weights, lower)]

    @given(oracle.samples(max_size=60), st.booleans(), st.booleans(), st.data())
    def test_groups(self, sample, lower, counted, data):
        labels, scores = sample
        by = np.array([data.draw(st.integers(0, 5)) for _ in scores])
        count = np.array([data.draw(st.integers(1, 3)) for _ in scores]) if counted else None
        table = rs.roc(labels, scores, lower=lower, by=by, count=count).summary("auc")
        assert table["group"].to_list() == sorted(set(by))
        for group, value in table.select("group", "value").rows():
            own = by == group
            if len(set(labels[own])) == 1:
                assert value is None
            else:
                weights = count[own] if counted else None
                assert value == float(oracle.auc(labels[own], scores[own], weights, lower))

    @pytest.mark.parametrize("route", ["numbered", "rare"])
    @given(oracle.samples())
    def test_each_row_knows_its_block(self, route, sample):
        labels, scores = sample
        ranking = rank(Rows(scores, labels), Detail.RUNS, keep_rows=True, route=route)
        found = blocks.all_blocks(ranking, Detail.RUNS)
        for mass, own in ((found.pos, labels), (found.neg, ~labels)):
            assert (np.bincount(ranking.block_of_row[own], minlength=mass.size) == mass).all()
        assert (np.diff(ranking.block_of_row[np.argsort(scores)].astype(int)) <= 0).all()


@given(oracle.samples(), st.booleans(), st.sampled_from([bool, int, float]))
def test_small_route(sample, lower, label_type):
    labels, scores = sample
    assert rs.auc(labels.astype(label_type), scores, lower=lower) == float(
        oracle.auc(labels, scores, lower=lower)
    )
    expected = oracle.average_precision(labels, scores, lower=lower)
    assert rs.average_precision(labels, scores, lower=lower) == pytest.approx(
        float(expected), abs=1e-14
    )


@given(oracle.samples(), st.booleans(), st.data())
def test_small_weighted_route(sample, lower, data):
    weights = np.array([data.draw(st.floats(0.01, 100)) for _ in sample[0]])
    for ours, exact in ((rs.auc, oracle.auc), (rs.average_precision, oracle.average_precision)):
        expected = float(exact(*sample, weights, lower))
        assert ours(*sample, sample_weight=weights, lower=lower) == pytest.approx(
            expected, abs=1e-13
        )


SHAPES = {
    "plain": lambda s: s,
    "float32": np.float32,
    "float16": np.float16,
    "logits": lambda s: np.log(s / (1 - s)),
    "sorted": np.sort,
    "reversed logits": lambda s: -np.sort(np.log(s / (1 - s)).astype(np.float32)),
    "sorted but for one": lambda s: np.where(np.arange(s.size) == 2**17, 0, np.sort(s)),
    "outlier": lambda s: np.append(s[1:], 1e300),
    "crowded": lambda s: 1 - s * 1e-11,
    "equal": np.zeros_like,
    "rounded": lambda s: s.round(2),
    "one heavy score": lambda s: np.where(s < 0.7, 0.25, s),
    "few until late": lambda s: np.where(np.arange(s.size) % 9, s.round(1), s),
    "small integers": lambda s: (s * 1e7).astype(np.int64) - 5_000_000,
    "strided": lambda s: np.stack([s, s], axis=1)[:, 1],
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("prevalence", [0.4, 0.003, 0.997])
def test_routes_chosen_for_large_inputs(shape, prevalence):
    labels, scores = oracle.binormal(300_000, prevalence)
    scores = SHAPES[shape](scores)
    expected = float(oracle.sorted_auc(labels, scores))
    assert rs.auc(labels, scores) == expected
    assert rs.auc(labels, scores, count=np.full(labels.size, 3)) == expected
    weighted = rs.auc(labels, scores, sample_weight=np.full(labels.size, 0.1))
    assert weighted == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("prevalence", "digits", "route"),
    [(0.002, 15, "rank_rare"), (0.4, 2, "tally"), (0.4, 15, "PackedRanking")],
)
def test_route_suits_the_input(prevalence, digits, route):
    from rocsolid.ranking import routes

    labels, scores = oracle.binormal(300_000, prevalence)
    with mock.patch.object(routes, route, wraps=getattr(routes, route)) as taken:
        rs.auc(labels, scores.round(digits))
    taken.assert_called_once()


def test_groups_of_every_size():
    labels, scores = oracle.binormal(400_000)
    by = (np.random.default_rng(1).pareto(0.6, labels.size)).clip(0, 300).astype(int)
    scores = np.log(scores / (1 - scores)).round(4)
    for group, value in (
        rs.roc(labels, scores, by=by).summary("auc").select("group", "value").rows()
    ):
        assert value == float(oracle.sorted_auc(labels[by == group], scores[by == group]))


@given(oracle.samples(["f8"]), st.data())
def test_pair_sums_past_64_bits(sample, data):
    counts = [data.draw(st.integers(2**33, 2**44)) for _ in sample[0]]
    exact = oracle.auc(*sample, counts)
    assert rs.auc(*sample, count=counts) == float(exact)
    assert rs.roc(*sample, count=counts).summary("gini")["value"][0] == float(2 * exact - 1)


def test_pair_sums_past_64_bits_over_many_stretches():
    labels, scores = oracle.binormal(200_000)
    assert rs.auc(labels, scores, count=np.full(labels.size, 2**32 - 1)) == float(
        oracle.sorted_auc(labels, scores)
    )


def test_a_long_tie_keeps_its_weight_to_1e_12():
    n = 3_000_000
    labels, scores, weights = np.arange(n) > 1, np.zeros(n), np.full(n, 0.1)
    scores[0] = 1
    tp = rs.roc(labels, scores, sample_weight=weights).curve()["tp"][-1]
    assert tp == pytest.approx(float((n - 2) * Fraction(0.1)), rel=1e-13)


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2"])
@pytest.mark.parametrize(("prevalence", "digits"), [(0.002, 15), (0.4, 2), (0.4, 15)])
def test_every_route_finds_a_nan(prevalence, digits, dtype):
    labels, scores = oracle.binormal(200_000, prevalence)
    scores = scores.round(digits).astype(dtype)
    expected = float(oracle.sorted_auc(labels[:-1], scores[:-1]))
    for nan in (np.nan, -np.nan):
        scores[-1] = nan
        with pytest.raises(rs.InputError, match=r"NaN.*row 199999"):
            rs.auc(labels, scores)
        assert rs.auc(labels, scores, nan_policy="omit") == expected


def test_tallied_weights_keep_their_variance():
    labels, scores = oracle.binormal(100_000)
    design = {"sample_weight": scores**3, "count": 1 + np.arange(labels.size) % 2}
    tallied = rs.roc(labels, scores.round(2), **design).summary()
    by = np.arange(labels.size + 1) == labels.size  # a second group forces the sort
    extended = {name: np.append(values, 1) for name, values in design.items()}
    ranked = rs.roc(
        np.append(labels, 1), np.append(scores.round(2), 0), by=by, **extended
    ).summary()
    columns = ["value", "se", "low", "n_pos"]
    assert np.allclose(tallied[columns], ranked[:5][columns], rtol=1e-12, atol=0, equal_nan=True)


@pytest.mark.parametrize(
    "pool", [[-np.inf, -2.1, 0.0, 2.1, np.inf], [-(2**63), -(2**62), 0, 2**62, 2**63 - 1]]
)
def test_few_rows_whose_keys_span_all_64_bits(pool):
    scores, labels = np.tile(pool, 200), np.arange(1000) % 7 < 3
    assert rs.roc(labels, scores).auc == float(oracle.sorted_auc(labels, scores))


@pytest.mark.parametrize("seed", range(60))
def test_extreme_scores_at_sizes_around_the_route_switches(seed):
    rng = np.random.default_rng(seed)
    n, dtype = (
        rng.choice([130, 7000, 52_000, 120_000]),
        np.dtype(rng.choice(["f8", "f4", "i8", "u8"])),
    )
    labels, scores = oracle.binormal(n, rng.choice([0.4, 0.004, 0.996]), seed)
    labels[:2], scores = (True, False), (scores * rng.choice([20, 1e9])).astype(dtype)
    ends = [-np.inf, np.inf] if dtype.kind == "f" else [np.iinfo(dtype).min, np.iinfo(dtype).max]
    extreme = rng.random(n) < rng.choice([0.0001, 0.01, 0.5])
    scores[extreme] = rng.choice(np.array(ends, dtype), extreme.sum())
    expected = float(oracle.sorted_auc(labels, scores))
    assert rs.roc(labels, scores).auc == rs.auc(labels, scores, count=np.full(n, 2)) == expected
    twice = rs.roc(np.tile(labels, 2), np.tile(scores, 2), by=np.repeat([0, 1], n))
    assert twice.summary("auc")["value"].to_list() == [expected] * 2
