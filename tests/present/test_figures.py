import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.special import ndtr, ndtri
from sklearn import metrics

import rocsolid as rs
from rocsolid.api.visuals.figures import chart_of
from rocsolid.present.chart import KINDS

LABELS, SCORES = [1, 0, 1, 1, 0, 0], [0.9, 0.8, 0.7, 0.6, 0.55, 0.4]


def draw(analysis, kind="roc", **options):
    return analysis.plot(kind, Figure().add_subplot(), **options)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def binormal(n, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 3 == 0
    return y, rng.normal(size=n) + y


def test_roc_is_square_with_its_points_the_chance_line_and_the_interval():
    ax = draw(rs.roc(LABELS, SCORES), method="wald", confidence_level=0.9)
    curve, chance = ax.lines
    assert (3 * curve.get_xydata()).round().tolist() == [
        *([0, 0], [0, 1], [1, 1]),
        *([1, 3], [2, 3], [3, 3]),
    ]
    assert chance.get_xydata().tolist() == [[0, 0], [1, 1]]
    assert ax.get_box_aspect() == 1
    assert ax.get_xlim() == ax.get_ylim()
    # DeLong's variance is 5/81, so the lower bound is 7/9 - 1.645 * sqrt(5) / 9.
    assert legend(ax) == ["AUC 0.778 (90% CI 0.369\u20131.000)", "Chance"]


def test_the_area_under_the_precision_steps_is_the_average_precision():
    y, scores = binormal(300)
    steps = draw(rs.roc(y, scores.round(1)), "pr").lines[0]
    assert steps.get_drawstyle() == "steps-pre"
    recall, precision = steps.get_xydata().T
    expected = metrics.average_precision_score(y, scores.round(1))
    assert np.diff(recall) @ precision[1:] == pytest.approx(expected)


def test_the_mean_curve_has_the_mean_area():
    y, scores = binormal(500)
    fold = np.arange(500) % 5
    ax = draw(rs.roc(y, scores, by={"fold": fold}), mean=True, band=True)
    expected = np.mean([metrics.roc_auc_score(y[fold == k], scores[fold == k]) for k in range(5)])
    x, height = ax.lines[5].get_xydata().T
    assert np.trapezoid(height, x) == pytest.approx(expected, abs=3e-4)
    assert legend(ax)[0] == "Each fold"
    assert legend(ax)[1].startswith(f"Mean: AUC {expected:.3f} (95% CI")


def test_the_band_covers_the_true_curve_about_as_often_as_it_says():
    covered = []
    for seed in range(150):
        chart = chart_of(rs.roc(*binormal(150, seed)), "roc", 100, band=True, n_resamples=300)
        (band,) = (series for series in chart.series if series.shape == "band")
        truth = ndtr(1 + ndtri(band.x))
        covered.append(((band.low <= truth) & (truth <= band.high))[[10, 40, 100, 180]])
    assert (np.mean(covered, axis=0) > 0.91).all()
    assert np.median(band.high - band.low) < 0.25


@pytest.mark.parametrize("design", ["sample_weight", "count", "cluster", "by"])
def test_the_band_surrounds_the_curve_in_every_design(design):
    y, scores = binormal(240)
    values = np.arange(240) % (40 if design == "cluster" else 2) + 1
    analysis = rs.roc(y, scores, **{design: values})
    chart = chart_of(analysis, "roc", 100, band=True, n_resamples=200)
    band = next(series for series in chart.series if series.shape == "band")
    assert ((band.low <= band.y) & (band.y <= band.high)).all()
    assert 0.1 < np.median(band.high - band.low) < 0.4


def test_a_tie_bends_on_the_log_axis():
    ax = draw(rs.roc([1, 0, 1, 0], [2, 2, 2, 1]), log_fpr=True)
    x, y = ax.lines[0].get_xydata().T
    assert ax.get_xscale() == "log"
    assert (x < 0.5).sum() > 100
    assert y == pytest.approx(np.minimum(2 * x, 1))


@pytest.mark.parametrize(
    ("kind", "point"),
    [("roc", [1 / 3, 1]), ("pr", [1, 3 / 4]), ("det", [1 / 3, 0]), ("gains", [4 / 6, 1])],
)
def test_a_rule_is_marked(kind, point):
    ax = draw(rs.roc(LABELS, SCORES), kind, at="youden")
    assert ax.lines[-1].get_xydata()[0] == pytest.approx(point)
    assert legend(ax)[-1] == "Threshold 0.6"


def test_curves_differ_in_both_colour_and_dashes():
    y, scores = binormal(200)
    analysis = rs.roc(y, {f"model {i}": scores + i * np.sin(np.arange(200)) for i in range(8)})
    lines = draw(analysis).lines[:8]
    assert len({line.get_color() for line in lines}) == 8
    assert len({str(line._unscaled_dash_pattern) for line in lines}) == 8


def test_two_analyses_share_axes():
    ax = draw(rs.roc(LABELS, SCORES), label="old", method="none")
    rs.roc(LABELS, SCORES[::-1]).plot(ax=ax, label="new", method="none")
    assert legend(ax) == ["old: AUC 0.778", "new: AUC 0.222", "Chance"]
    assert ax.lines[0].get_color() != ax.lines[2].get_color()


def test_plot_makes_its_own_axes():
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    ax = rs.roc(LABELS, SCORES).plot()
    assert ax is plt.gca()
    plt.close(ax.figure)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_saved_in_every_format(kind, tmp_path):
    analysis = rs.roc(LABELS, SCORES)
    for suffix, start in {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}.items():
        analysis.save_figure(path := tmp_path / f"figure.{suffix}", kind, dpi=72)
        assert path.read_bytes().startswith(start)
    assert b"CreationDate" not in path.read_bytes()
    assert b"Type3" not in path.read_bytes()


def test_names_stay_text_and_files_are_reproducible(tmp_path):
    analysis = rs.roc(LABELS, {r"$\bad$ <b>": SCORES, "_hidden": SCORES[::-1]})
    for name in "ab":
        analysis.save_figure(tmp_path / f"{name}.svg")
    text = (tmp_path / "a.svg").read_text()
    assert r"$\bad$ &lt;b&gt;: AUC" in text
    assert "_hidden: AUC" in text
    assert text == (tmp_path / "b.svg").read_text()


AWKWARD = {
    "equal": [0.5] * 6,
    "infinite": [np.inf, 2, 1, 0, -1, -np.inf],
    "all infinite": [np.inf, -np.inf] * 3,
    "huge": [1.7e308, 3, 2, 1, 0, -1.7e308],
    "tiny": [5e-324 * k for k in range(6)],
    "close": [1 + k * 2.0**-52 for k in range(6)],
    "large integers": [2**62 + k for k in range(6)],
    "float16": np.array(SCORES, np.float16),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_scores_are_drawn_and_reported(name, tmp_path):
    analysis = rs.roc(LABELS, AWKWARD[name])
    for kind in KINDS[:6]:
        ax = draw(analysis, kind)
        assert np.isfinite([*ax.get_xlim(), *ax.get_ylim()]).all()
    analysis.save_figure(tmp_path / "figure.png", "distribution", dpi=50)
    analysis.report(tmp_path / "report.html")


def test_an_outlier_does_not_squeeze_the_histogram():
    y, scores = binormal(2000)
    scores[0] = 1e300
    ax = draw(rs.roc(y, scores), "distribution")
    assert ax.get_xlim()[1] < 10
    assert "end bins" in ax.get_xlabel()
    assert [line.get_ydata().sum() for line in ax.lines] == pytest.approx([1, 1])


def test_an_undefined_group_is_left_out():
    ax = draw(rs.roc(LABELS, SCORES, by={"site": list("aaaabb")}), method="none")
    assert legend(ax) == ["site a: AUC 0.333", "Chance"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("figure.jpg", {}, r"\.png"),
        ("figure.png", {"kind": "pie"}, "roc, pr, det"),
        ("figure.png", {"kind": "pr", "band": True}, "band is for the roc figure"),
        ("figure.png", {"mean": True}, "Give the folds with by"),
        ("figure.png", {"dpi": 10**6}, "dpi"),
        ("figure.png", {"kind": "calibration"}, r"outside \[0, 1\]"),
    ],
)
def test_refusals_leave_no_file(name, options, message, tmp_path):
    with pytest.raises(rs.InputError, match=message):
        rs.roc(LABELS, [6, 5, 4, 3, 2, 1]).save_figure(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
