"""What every engine must do. A subclass's `spread` turns partitions into that engine's data."""

import re
import time
from fractions import Fraction
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from polars.testing import assert_frame_equal

import rocsolid as rs
from rocsolid.inference.curves import RowsNeededError

ROWS = 30_000
SMALL = "1MB"  # a few thousand rows to a batch and to a slice


def predictions(n=ROWS, seed=0):
    rng = np.random.default_rng(seed)
    label = (rng.random(n) < 0.3).astype(np.int64)
    score = rng.normal(size=n) + label
    return pl.DataFrame(
        {
            "label": label,
            "score": score,
            "coarse": score.round(1),
            "weight": rng.random(n) * (rng.random(n) > 0.01),
            "times": rng.integers(0, 5, n),
            "site": rng.choice(["north", "south", "east"], n, p=[0.9, 0.09, 0.01]),
        }
    )


def partitions(frame):
    """Cut a frame unevenly, with an empty partition and one of a single row."""
    cuts = [0, 1, 1, frame.height // 3, frame.height]
    return [frame[start:stop] for start, stop in pairwise(cuts)]


def changed(frame, column, values):
    """Put values into these rows of a column."""
    return frame.with_columns(frame[column].clone().scatter(list(values), list(values.values())))


def eventually(condition):
    """Wait for what an engine does in the background."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def assert_same(ours, theirs):
    assert_frame_equal(ours, theirs, rel_tol=1e-12, abs_tol=1e-12)


def skewed():
    """Sorted rows, 90% of them at one score, with infinities, both zeros and one-class ends."""
    frame = predictions()
    score = np.where(np.arange(ROWS) % 10 > 0, 0.25, frame["score"])
    score[:60:10] = [np.inf, np.inf, -np.inf, -0.0, 0.0, 1e300]
    return frame.with_columns(score=score).sort("label", "score")


def worded(frame):
    return frame.with_columns(pl.col("label").replace_strict({0: "cat", 1: "dog"})).sort("label")


LAST = ROWS - 1
REFUSALS = {
    "missing score": (lambda f: changed(f, "score", {12_000: np.nan, LAST: np.nan}), {}),
    "missing label after a missing score": (
        lambda f: changed(
            changed(f.cast({"label": float}), "label", {LAST: None}), "score", {5: None}
        ),
        {},
    ),
    "third label": (lambda f: changed(f, "label", {20_000: 2, LAST: 2}), {}),
    "third label on its own": (lambda f: changed(f, "label", {0: -1}), {}),
    "one class": (lambda f: f.with_columns(label=1), {}),
    "no obvious positive": (worded, {}),
    "absent positive": (worded, {"pos_label": "fox"}),
    "negative weight": (
        lambda f: changed(f, "weight", {7: -1.0, LAST: -2.0}),
        {"sample_weight": "weight"},
    ),
    "weightless class": (
        lambda f: f.with_columns(weight=pl.col("label") * 1.5),
        {"sample_weight": "weight"},
    ),
    "fractional count": (lambda f: f, {"count": "weight"}),
    "too many repeats": (lambda f: f.with_columns(times=4 * 10**10), {"count": "times"}),
    "class lost to missing scores": (
        lambda f: f.with_columns(score=pl.when(pl.col("label") == 0).then("score")),
        {"nan_policy": "omit"},
    ),
    "unknown column": (lambda f: f, {"by": "sight"}),
}


class Contract:
    memory = SMALL

    def both(self, spread, frame, y_score="score", **options):
        """Analyse on the engine, and in memory."""
        ours = rs.roc("label", y_score, spread(partitions(frame)), memory=self.memory, **options)
        return ours, rs.roc("label", y_score, frame, **options)

    def test_every_result_is_the_one_in_memory(self, spread):
        ours, theirs = self.both(spread, predictions())
        assert ours.auc == theirs.auc
        assert_same(ours.summary(), theirs.summary())
        assert ours.notes == theirs.notes
        assert_same(ours.at("fpr<=0.01"), theirs.at("fpr<=0.01"))
        assert ours.threshold("youden") == theirs.threshold("youden")
        areas = "pauc@fpr=0:0.1", "spauc@tpr=0.9:1"
        assert_same(ours.summary(*areas, method="none"), theirs.summary(*areas, method="none"))

        for refused in (ours.curve, ours.explain, lambda: ours.summary(method="bootstrap")):
            with pytest.raises(RowsNeededError, match="needs all the rows at once, but they"):
                refused()
        assert "needs all the rows at once" in ours.summary(areas[0])["note"].item()

    def test_the_thinned_curve_the_plot_and_the_report(self, spread, tmp_path):
        ours, theirs = self.both(spread, predictions())
        thinned = ours.thinned_curve(pixels=100)
        assert 100 < thinned.height < 1000
        assert_same(thinned, theirs.thinned_curve(pixels=100))
        assert_same(
            thinned[1:], theirs.curve().join(thinned, "threshold", "semi", maintain_order="left")
        )

        drawn, expected = (r.plot(ax=Figure().subplots()).get_lines() for r in (ours, theirs))
        assert max(len(line.get_xydata()) for line in drawn) > 100
        for line, other in zip(drawn, expected, strict=True):
            np.testing.assert_array_equal(line.get_xydata(), other.get_xydata())

        ours.report(path := tmp_path / "report.html")
        page = path.read_text(encoding="utf-8")
        assert f"{theirs.auc:.4f}" in page
        assert "30,000 rows" in page

    def test_skew_changes_nothing(self, spread):
        ours, theirs = self.both(spread, skewed(), lower=True)
        assert ours.auc == theirs.auc
        assert_same(ours.hull(), theirs.hull())

    def test_weighted_groups_of_two_scores_with_missing_rows(self, spread):
        frame = changed(predictions().sort("site"), "coarse", {0: None, 20_000: None})
        frame = changed(frame, "site", {LAST: None})
        options = {"sample_weight": "weight", "count": "times", "by": "site", "nan_policy": "omit"}
        ours, theirs = self.both(spread, frame, ["score", "coarse"], **options)
        assert_same(ours.summary("auc"), theirs.summary("auc"))
        assert ours.notes == theirs.notes
        with pytest.raises(RowsNeededError):
            ours.compare()

    def test_ten_thousand_groups(self, spread):
        frame = predictions().with_columns(user=np.arange(ROWS) * 7919 % 10_000)
        ours, theirs = self.both(spread, frame, by="user")
        assert ours.summary("auc", method="none").equals(theirs.summary("auc", method="none"))

    def test_pairs_past_64_bits_are_counted_exactly(self, spread):
        frame = predictions().with_columns(pl.col("times") * 10**9 + 7)
        won = negatives = positives = 0
        for _, label, times in frame.select("score", "label", "times").sort("score").iter_rows():
            won += times * negatives * label
            negatives, positives = negatives + times * (1 - label), positives + times * label
        assert won > 2**64
        ours = rs.roc(
            "label", "score", spread(partitions(frame)), count="times", memory=self.memory
        )
        assert ours.auc == float(Fraction(won, negatives * positives))

    @pytest.mark.parametrize("case", REFUSALS)
    def test_bad_input_gets_the_words_that_it_gets_in_memory(self, spread, case):
        change, options = REFUSALS[case]
        data = spread(partitions(change(predictions())))
        with pytest.raises(rs.InputError) as expected:
            rs.roc("label", "score", self.collected(data), **options)
        with pytest.raises(rs.InputError, match=f"^{re.escape(str(expected.value))}$"):
            rs.roc("label", "score", data, memory=self.memory, **options)

    def test_what_cannot_be_sliced_is_refused_at_once(self, spread):
        frame = predictions()
        data = spread(partitions(frame))
        with pytest.raises(RowsNeededError, match="with cluster needs all the rows"):
            rs.roc("label", "score", data, cluster="site", memory=self.memory)
        with pytest.raises(rs.InputError, match="takes only the names of its columns"):
            rs.roc(
                "label", "score", data, sample_weight=frame["weight"].to_numpy(), memory=self.memory
            )
