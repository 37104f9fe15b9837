import gc
import resource
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from engines.contract import LAST, ROWS, SMALL, Contract, assert_same, changed, predictions, skewed
from matplotlib.figure import Figure

import rocsolid as rs
from rocsolid.engines.progress import reporting
from rocsolid.engines.runs import sorted_run
from rocsolid.inference.curves import RowsNeededError
from rocsolid.inputs.files import open_table
from rocsolid.present.chart import KINDS
from rocsolid.ranking.rows import Rows


@pytest.fixture
def spread(tmp_path):
    def write(parts):
        for number, part in enumerate(parts):
            part.write_parquet(tmp_path / f"part-{number}.parquet")
        return str(tmp_path / "part-*.parquet")

    return write


@pytest.fixture
def spill_folder(tmp_path, monkeypatch):
    folder = tmp_path / "spill"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def open_in(folder):
    """List this process's open files there, named or not."""
    targets = []
    for link in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):  # closed since it was listed
            targets.append(link.readlink())
    return [target for target in targets if target.is_relative_to(folder.resolve())]


class TestOnDisk(Contract):
    def collected(self, data):
        return data

    def sliced(self, spread, frame, y_score="score", **options):
        ours, theirs = self.both(spread, frame, y_score, **options)
        with pytest.raises(RowsNeededError):
            ours.curve()
        return ours, theirs

    @pytest.mark.parametrize("dtype", [pl.Float32, pl.Int64, pl.UInt8, pl.Boolean])
    def test_each_type_of_score(self, spread, dtype):
        frame = predictions(60_000).with_columns((pl.col("coarse").clip(0) * 10).cast(dtype))
        ours, theirs = self.sliced(spread, frame, "coarse")
        assert ours.auc == theirs.auc
        assert_same(ours.hull(), theirs.hull())

    def test_the_other_tables(self, spread):
        frame = predictions().with_columns(score=1 / (1 + (-pl.col("score")).exp()))
        ours, theirs = self.sliced(spread, frame, by="site", sample_weight="weight")
        for table in ("summary", "gains", "hull", "calibration", "net_benefit", "quartiles"):
            assert_same(getattr(ours, table)(), getattr(theirs, table)())
        assert_same(ours.average(how="rows"), theirs.average(how="rows"))
        assert_same(ours.compare(between="site"), theirs.compare(between="site"))
        assert_same(ours.at(0.5), theirs.at(0.5))
        assert_same(ours.summary("brier", "log_loss"), theirs.summary("brier", "log_loss"))

    @pytest.mark.parametrize("kind", KINDS)
    def test_each_kind_of_plot(self, spread, kind):
        frame = predictions().with_columns(score=1 / (1 + (-pl.col("score")).exp()))
        drawn, expected = (
            analysis.plot(kind, Figure().subplots()).get_lines()
            for analysis in self.sliced(spread, frame, by="site")
        )
        assert drawn
        for line, other in zip(drawn, expected, strict=True):
            np.testing.assert_allclose(line.get_xydata(), other.get_xydata(), atol=1e-12)

    def test_a_column_for_each_class(self, spread):
        frame = predictions().sort("times")
        frame = frame.select("times", label="site", north="score", south="coarse", east="weight")
        ours, theirs = self.sliced(spread, frame, ["north", "south", "east"], by="times")
        assert_same(ours.summary(), theirs.summary())

    def test_crossed_groups_keep_their_types_and_order(self, spread):
        days = [date(2026, 1, 9) - timedelta(row // 4000) for row in range(ROWS)]
        frame = predictions().with_columns(day=pl.Series(days))
        ours, theirs = self.sliced(spread, frame, by=["site", "day"])
        assert_same(ours.summary(), theirs.summary())

    def test_batches_whose_weights_differ_hugely_in_scale(self, spread):
        scale = np.where(np.arange(ROWS) < 9000, 1e200, 3e202)
        frame = predictions().with_columns(pl.col("weight") * scale)
        ours, theirs = self.sliced(spread, frame, "coarse", sample_weight="weight")
        assert_same(ours.at("youden"), theirs.at("youden"))

    def test_a_score_that_is_missing_throughout(self, spread):
        frame = predictions().with_columns(coarse=np.nan)
        ours, theirs = self.sliced(spread, frame, ["score", "coarse"], nan_policy="omit")
        assert_same(ours.summary(), theirs.summary())

    def test_labels_spelt_differently_from_batch_to_batch(self, spread):
        words = np.where(np.arange(ROWS)[:, None] < 9000, ["no", "Yes"], ["NO", "yes"])
        frame = predictions()
        frame = frame.with_columns(label=words[np.arange(ROWS), frame["label"]])
        ours, theirs = self.sliced(spread, frame)
        assert (ours.auc, ours.pos_label) == (theirs.auc, theirs.pos_label)


def test_classes_that_differ_only_in_case_are_never_mixed_up(spread):
    frame = (
        predictions().sort("label").with_columns(pl.col("label").replace_strict({0: "a", 1: "A"}))
    )
    with pytest.raises(rs.InputError, match="differ from 'A' only in letter case"):
        rs.roc("label", "score", spread([frame]), pos_label="A", memory=SMALL)


def test_more_groups_than_the_limit_are_refused(spread):
    data = spread([predictions().with_columns(user=np.arange(ROWS) % 10_001)])
    with pytest.raises(rs.InputError, match="more than 10,000 groups"):
        rs.roc("label", "score", data, by="user", memory=SMALL)


def test_swapped_arguments_are_refused_at_the_first_batch(spread):
    seen = []
    with reporting(lambda *step: seen.append(step)), pytest.raises(rs.InputError, match="swapped"):
        rs.roc("score", "label", spread([predictions()]), memory=SMALL)
    assert seen[-1][1] < ROWS / 10


def test_a_text_file_names_the_line_of_a_fault(tmp_path):
    changed(predictions(), "score", {LAST: None}).write_csv(path := tmp_path / "scores.csv")
    with pytest.raises(rs.InputError, match=r"in 1 row of 30,000, first at line 30,?001"):
        rs.roc("label", "score", path, memory=SMALL)


def test_a_condition_that_keeps_few_rows_runs_in_memory(spread):
    frame = predictions()
    table = open_table(spread([frame]), where="site = 'east'")
    expected = rs.roc("label", "score", frame.filter(site="east")).curve()
    assert rs.roc("label", "score", table, memory=SMALL).curve().equals(expected)


def test_a_heavy_score_is_folded_before_the_shuffle():
    frame = skewed()
    run = sorted_run((0, 0), Rows(frame["score"].to_numpy(), frame["label"].to_numpy() == 1))
    assert run.scores.size == ROWS // 10 + 2
    assert run.mass.sum() == ROWS


@pytest.mark.parametrize("order", ["shuffled", "sorted"])
def test_slices_are_about_the_size_that_the_budget_allows(spread, order):
    frame = predictions(200_000)
    data = spread([frame.sort("score") if order == "sorted" else frame])
    ranking = rs.roc("label", "score", data, memory=SMALL)._study.curves[0]._ranking
    sizes = ranking._slices.each(lambda own: own.ranking.totals.sum())
    assert sum(sizes) == 200_000
    assert max(sizes) < 1.5 * 2000


def test_progress_runs_through_each_pass(spread):
    seen = []
    with reporting(lambda *step: seen.append(step)):
        assert rs.roc("label", "score", spread([predictions()]), memory=SMALL).auc > 0.5
    assert [stage for stage, done, total in seen if done == total] == [
        "Reading",
        "Sorting",
        "Measuring",
    ]
    assert ("Reading", ROWS, ROWS) in seen


def test_the_temporary_file_has_no_name_and_goes_with_the_analysis(spread, spill_folder):
    analysis = rs.roc("label", "score", spread([predictions()]), memory=SMALL)
    assert len(open_in(spill_folder)) == 1
    assert not list(spill_folder.iterdir())
    del analysis
    gc.collect()
    assert not open_in(spill_folder)


@pytest.mark.parametrize("stage", ["Reading", "Sorting"])
def test_ctrl_c_leaves_nothing_behind(spread, spill_folder, stage):
    def interrupt(now, done, _total):
        if now == stage and done:
            assert open_in(spill_folder)
            signal.raise_signal(signal.SIGINT)

    with reporting(interrupt), pytest.raises(KeyboardInterrupt) as kept_traceback:
        rs.roc("label", "score", spread([predictions()]), memory=SMALL)
    assert kept_traceback.tb
    assert not open_in(spill_folder)
    assert not list(spill_folder.iterdir())


def test_a_full_disk_is_named(spread, spill_folder):
    data = spread([predictions()])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(rs.InputError, match=r"spill' cannot be written: .* set TMPDIR"):
            rs.roc("label", "score", data, memory=SMALL)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not open_in(spill_folder)


def test_a_file_that_fits_loads_no_engine(spread):
    data = spread([predictions()])
    script = (
        f"import sys, rocsolid; rocsolid.roc('label', 'score', {data!r}).curve();"
        "print([name for name in sys.modules if name.startswith('rocsolid.engines.')])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == "['rocsolid.engines.budget']"
