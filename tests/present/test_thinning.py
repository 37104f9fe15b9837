"""Thinned curves against every point, counted here with plain NumPy."""

import pickle

import numpy as np
import pytest
from scipy.special import ndtri

import rocsolid as rs
from rocsolid.measures import paging, profiles, thinning
from rocsolid.ranking.blocks import Detail

PIXELS = 200


def sample(n=150_000, prevalence=0.3, digits=12, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < prevalence
    return y, np.round(1 / (1 + np.exp(-(rng.normal(size=n) + 1.2 * y - 1))), digits)


def every_point(y, scores):
    cuts = np.unique(scores)[::-1]
    tp, fp = ((y == c).sum() - np.searchsorted(np.sort(scores[y == c]), cuts) for c in (1, 0))
    return cuts, tp, fp


def ranking_of(analysis):
    return analysis._study.curves[0].ranking(Detail.SCORES)


def coordinates(kind, log, cuts, tp, fp):
    """Return x as a share of its axis, which for these sizes starts at 1e-6 if it is not linear."""
    tpr, fpr, precision = tp / tp[-1], fp / fp[-1], tp / (tp + fp)
    if kind == "det":
        return (ndtri(fpr.clip(1e-6, 0.95)) - ndtri(1e-6)) / (ndtri(0.95) - ndtri(1e-6)), tpr
    if log:
        return 1 + np.log10(fpr.clip(1e-6)) / 6, tpr
    return {
        "roc": (fpr, tpr),
        "pr": (tpr, precision),
        "gains": ((tp + fp) / (tp + fp)[-1], tpr),
        "threshold": ((cuts[0] - cuts) / (cuts[0] - cuts[-1]), precision),
    }[kind]


@pytest.mark.parametrize("shape", [{}, {"prevalence": 0.002}, {"digits": 3}], ids=str)
@pytest.mark.parametrize("view", ["roc", "roc log", "det", "pr", "gains", "threshold"])
def test_every_point_is_within_half_a_pixel_of_the_line_drawn(view, shape):
    (y, scores), kind, log = sample(**shape), view.split()[0], "log" in view
    table = rs.roc(y, scores).thinned_curve(kind, log_fpr=log, pixels=PIXELS)
    cuts, tp, fp = every_point(y, scores)
    kept = np.flatnonzero(np.isin(cuts, table["threshold"][1:].to_numpy()))
    assert table["tp"].to_list() == [0, *tp[kept]]
    assert table["fp"].to_list() == [0, *fp[kept]]
    assert table.height <= 13 * PIXELS

    # The line passes through every height between the kept points that are this near in x.
    x, height = coordinates(kind, log, cuts, tp, fp)
    near = 0.5 / PIXELS * (1 + 1e-9)
    starts = np.searchsorted(x[kept], x - near)
    stops = np.searchsorted(x[kept], x + near, "right")
    for start, stop in np.unique(np.stack([starts, stops], axis=1), axis=0)[::7]:
        drawn, own = height[kept[start:stop]], height[(starts == start) & (stops == stop)]
        assert drawn.min() <= own.min()
        assert own.max() <= drawn.max()


def test_groups_are_thinned_as_each_is_alone():
    y, scores = sample()
    group = np.random.default_rng(1).choice(3, y.size, p=[0.9, 0.0999, 0.0001])
    y[group == 2] = False
    together = rs.roc(y, scores, by=group).thinned_curve("pr", pixels=PIXELS)
    for g in (0, 1):
        alone = rs.roc(y[group == g], scores[group == g]).thinned_curve("pr", pixels=PIXELS)
        assert together.filter(group=g).drop("group").equals(alone)
    assert together.filter(group=2)["fp"][-1] == (group == 2).sum()


def test_rows_are_numbered_and_paged_as_on_the_full_curve():
    y, scores = sample()
    group = np.arange(y.size) % 2
    ranking = ranking_of(rs.roc(y, scores, by=group))
    cuts, tp, fp = every_point(y[1::2], scores[1::2])
    tp, fp = np.append(0, tp), np.append(0, fp)
    assert paging.count_rows(ranking, 1) == tp.size
    for start, stop in [(0, 3), (5, 70_000), (tp.size - 2, tp.size + 5), (tp.size, tp.size + 1)]:
        rows = paging.rows_between(ranking, 1, start, stop)
        assert np.array_equal(rows["row"], np.arange(tp.size)[start:stop])
        assert np.array_equal(rows["fp"], fp[start:stop])
    assert paging.row_of(ranking, 1, ranking.coding.keys(cuts[40_000:40_001])[0]) == 40_001
    points = thinning.thinned(ranking, thinning.Columns("fpr", 50), np.array([1]))
    assert np.array_equal(points["tp"], tp[points["row"]])


def test_readers_can_be_sent_to_another_process(monkeypatch, tmp_path):
    analysis = rs.roc(*sample(3000))
    analysis.summary()
    ranking = ranking_of(analysis)
    expected, local = analysis.thinned_curve(), ranking.map
    monkeypatch.setattr(ranking, "map", lambda read, d: local(pickle.loads(pickle.dumps(read)), d))
    assert analysis.thinned_curve().equals(expected)
    analysis.report(tmp_path / "report.html")


def test_the_profile_follows_ties_and_takes_the_top_of_a_step():
    # The curve is (0, 0), (0, 1/3), (1/2, 2/3), (1/2, 1), (1, 1).
    ranking = ranking_of(rs.roc([1, 1, 0, 1, 0], [5, 4, 4, 3, 1]))
    heights = profiles.tpr_profile(ranking, np.array([0, 0.25, 0.5, 0.75, 1]))
    assert heights[0] == pytest.approx([1 / 3, 1 / 2, 1, 1, 1])


def test_the_profile_and_histogram_of_a_long_curve():
    y, scores = sample(digits=4)
    ranking, (_, tp, fp) = ranking_of(rs.roc(y, scores)), every_point(y, scores)
    grid = np.linspace(0.001, 0.999, 101) + 1e-9
    expected = np.interp(grid, fp / fp[-1], tp / tp[-1])
    assert profiles.tpr_profile(ranking, grid)[0] == pytest.approx(expected, abs=1e-12)
    edges = np.arange(11) / 10
    counts = [np.histogram(scores[y == label], edges)[0] for label in (0, 1)]
    assert np.array_equal(profiles.histogram(ranking, 0, edges), counts)
