import gc
import os
import signal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from engines.contract import (
    SMALL,
    Contract,
    assert_same,
    changed,
    eventually,
    partitions,
    predictions,
)

import rocsolid as rs


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        dask.config.set({"temporary-directory": str(tmp_path_factory.mktemp("dask"))}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            **loopback,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def from_parts(parts):
    return dd.from_delayed([dask.delayed(part) for part in parts], parts[0][:0], verify_meta=False)


@pytest.fixture
def spread(client):
    return lambda parts: from_parts([part.to_pandas() for part in parts])


class TestOnDask(Contract):
    def collected(self, data):
        return data.compute()


def test_partitions_that_differ_in_type_and_categories(client):
    parts = [part.to_pandas() for part in partitions(predictions())]
    parts[2] = parts[2].astype({"score": np.int64, "label": float})
    expected = rs.roc("label", "score", pd.concat(parts), by="site").summary("auc")
    for part in parts:
        part["site"] = pd.Categorical(part["site"], part["site"].unique())
    data = from_parts(parts)
    data["site"] = data["site"].cat.as_unknown()
    assert_same(rs.roc("label", "score", data, by="site").summary("auc"), expected)


def test_a_first_partition_without_labels_does_not_make_scores_into_classes(spread):
    frame = changed(predictions().cast({"label": float}), "label", {0: None})
    ours, theirs = (
        rs.roc("label", ["score", "coarse"], data, nan_policy="omit").summary("auc")
        for data in (spread(partitions(frame)), frame)
    )
    assert_same(ours, theirs)


def test_no_rows_and_no_frame_are_refused(spread):
    data = spread([predictions()])
    with pytest.raises(rs.InputError, match="column 'label' has no rows"):
        rs.roc("label", "score", data[data["score"] > 99])
    with pytest.raises(rs.InputError, match="data is a dask Series"):
        rs.roc("label", "score", data["score"])


def test_columns_are_never_collected_unasked(spread):
    data = spread([predictions()])
    for call in (rs.roc, rs.auc, rs.Accumulator().update):
        for scores in (data["score"], data["score"].to_dask_array(), data[["score", "coarse"]]):
            with pytest.raises(rs.InputError, match=r"y_score is a dask \w+, which is never"):
                call([0, 1], scores)


def test_the_cluster_lets_go_with_the_analysis(client, spread):
    def held():
        gc.collect()  # earlier tests' tracebacks hold analyses too
        return sum(map(len, client.has_what().values()))

    analysis = rs.roc("label", "score", spread(partitions(predictions())), memory=SMALL)
    assert held()
    del analysis
    eventually(lambda: not held())


def test_a_worker_killed_in_the_shuffle_changes_no_bit(client, spread, tmp_path):
    marker = tmp_path / "killed"

    class DieInTheShuffle(WorkerPlugin):
        """Kills the first of this test's workers to finish sending a block."""

        def transition(self, key, start, finish, **_):
            if finish == "memory" and "shuffle-transfer" in str(key):
                try:
                    marker.touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    frame = predictions()
    before = set(client.run(os.getpid).values())
    client.register_plugin(DieInTheShuffle(), name="die")
    analysis = rs.roc("label", "score", spread(partitions(frame)), memory=SMALL)
    assert analysis.auc == rs.auc(frame["label"], frame["score"])
    assert marker.exists()
    assert len(before - set(client.run(os.getpid).values())) == 1


def kill(client, workers):
    """Kill some of this test's workers, and wait until the scheduler has noticed."""
    for process in client.run(os.getpid, workers=workers).values():
        os.kill(process, signal.SIGKILL)
    eventually(lambda: not set(workers) & set(client.nthreads()))


def test_slices_lost_with_a_worker_are_made_again(client, spread):
    frame = predictions()
    client.wait_for_workers(2)
    analysis = rs.roc("label", "score", spread(partitions(frame)), memory=SMALL)
    held = client.has_what()
    kill(client, [max(held, key=lambda worker: len(held[worker]))])
    assert analysis.auc == rs.auc(frame["label"], frame["score"])


def test_rows_that_come_out_differently_the_second_time_are_refused(client, spread):
    client.wait_for_workers(2)
    data = spread(partitions(predictions()))
    unseeded = data.map_partitions(
        lambda part: part.assign(score=np.random.default_rng().normal(size=len(part)))
    )
    analysis = rs.roc("label", "score", unseeded, memory=SMALL)
    kill(client, list(client.nthreads()))
    with pytest.raises(rs.InputError, match="different rows when part of it was computed again"):
        analysis.summary("auc")
