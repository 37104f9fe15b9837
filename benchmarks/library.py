"""The library's headline targets."""

import subprocess
import sys
import tracemalloc

import numpy as np
import peers
import polars as pl
import polars_ds
import rapidstats
import scors
from harness import heading, limit, race, report, scores, timed, unchecked, wanted
from MLstatkit import Delong_test

import rocsolid as rs

LARGE = 10_000_000


def areas() -> None:
    for name, n, prevalence, change, target in [
        ("AUC, 10M rows", LARGE, 0.4, np.asarray, 15),
        ("AUC, 10M, float32", LARGE, 0.4, np.float32, 15),
        ("AUC, 10M, 0.1% positive", LARGE, 0.001, np.asarray, 30),
        ("AUC, 10M, 101 distinct scores", LARGE, 0.4, lambda s: s.round(2), 5),
        ("AUC, 1M", 1_000_000, 0.4, np.asarray, 6),
        ("AUC, 10,000", 10_000, 0.4, np.asarray, 2),
        ("AUC, 100", 100, 0.4, np.asarray, 1),
    ]:
        if wanted(name):
            y, s = scores(n, prevalence)
            s = change(s)
            race(
                name,
                lambda y=y, s=s: rs.auc(y, s),
                peers.auc_peers(y, s),
                target,
                baselines=peers.auc_baselines(y, s),
                tolerance=1e-6,
            )


def large_curve() -> None:
    y, s = scores(LARGE)
    frame, truth = peers.frame_of(y, s), pl.Series(y)
    if wanted(name := "weighted AUC, 10M"):
        w = np.random.default_rng(1).random(LARGE)
        rivals = {
            "scors": lambda: scors.roc_auc(y, s, weights=w),
            "rapidstats": lambda: rapidstats.metrics.roc_auc(truth, frame["s"], w),
        }
        race(name, lambda: rs.auc(y, s, sample_weight=w), rivals, 5)
    if wanted(name := "average precision, 10M"):
        rivals = {
            "scors": lambda: scors.average_precision(y, s),
            "rapidstats": lambda: rapidstats.metrics.average_precision(truth, frame["s"]),
        }
        race(name, lambda: rs.average_precision(y, s), rivals, 10)
    if wanted(name := "full curve table, 10M"):
        table = polars_ds.query_tpr_fpr("y", "s")
        rivals = {"polars-ds": lambda: frame.select(table).to_series().struct.field("tpr").sum()}
        race(name, lambda: rs.roc(y, s).curve()["tpr"].sum(), rivals, 8, tolerance=1.01)
    own = {"rs.auc": unchecked(lambda: rs.auc(y, s))}
    if wanted(name := "AUC with DeLong interval, 10M"):
        race(name, lambda: rs.roc(y, s).summary("auc"), own, 2, at_most=True)
    for rule in ("youden", "f1", "fpr<=0.01"):
        if wanted(name := f"threshold {rule}, 10M"):
            race(name, lambda rule=rule: rs.roc(y, s).threshold(rule), own, 2, at_most=True)
    if wanted(name := "AUC memory beyond the input, 10M"):
        labels = y.astype(np.int64)
        tracemalloc.start()
        rs.auc(labels, s)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        limit(name, peak / LARGE, s.itemsize + 2, "B/row")


def paired_test() -> None:
    if not wanted(name := "paired DeLong test, 1M"):
        return
    y, first = scores(1_000_000)
    second = first + np.random.default_rng(1).normal(0, 0.01, y.size)

    def compare() -> float:
        return rs.roc(y, {"a": first, "b": second}).compare()["statistic"][0]

    compare()
    ours, statistic = timed(compare, 1.0)
    seconds, result = timed(lambda: Delong_test(y, first, second, return_ci=False))
    rivals = {"MLstatkit": (seconds, result[0])}
    if proc := peers.proc_paired_test(y, first, second):
        rivals["pROC"] = tuple(proc)
    for peer, (_, theirs) in rivals.items():
        if abs(abs(theirs) / abs(statistic) - 1) > 1e-6:
            raise SystemExit(f"{name}: {peer} gives {theirs}, but rocsolid gives {statistic}")
    report(name, ours, {peer: seconds for peer, (seconds, _) in rivals.items()}, 50)


def bootstrap() -> None:
    if wanted(name := "bootstrap AUC, 100,000 x 1,000"):
        y, s = scores(100_000)

        def ours() -> tuple[float, ...]:
            table = rs.roc(y, s).summary("auc", method="bootstrap", n_resamples=1000)
            return table.select("low", "high").row(0)

        rivals = {"rapidstats": lambda: rapidstats.Bootstrap(1000, seed=0).roc_auc(y, s)[::2]}
        race(name, ours, rivals, 50, tolerance=1e-3)


def groups() -> None:
    if wanted(name := "AUC by group, 2M rows, 20,000 groups"):
        y, s = scores(2_000_000)
        g = np.random.default_rng(1).integers(0, 20_000, y.size)
        frame = peers.frame_of(y, s).with_columns(g=g)
        rivals = {"Polars rank()": lambda: peers.polars_auc_by_group(frame)["auc"].mean()}
        race(
            name,
            lambda: rs.roc(y, s, by=g).summary("auc", method="none")["value"].mean(),
            rivals,
            4,
        )
        race("  with intervals", lambda: rs.roc(y, s, by=g).summary("auc")["value"].mean(), rivals)


def classes() -> None:
    if wanted(name := "one-vs-rest macro AUC, 50,000 x 1,000"):
        rng = np.random.default_rng(0)
        y = rng.integers(0, 1000, 50_000)
        matrix = rng.standard_normal((y.size, 1000), np.float32)
        matrix[np.arange(y.size), y] += 1.2
        matrix = 1 / (1 + np.exp(1 - matrix))
        columns = np.ascontiguousarray(matrix.T)
        rivals = {
            "scors": lambda: np.mean([scors.roc_auc(y == k, c) for k, c in enumerate(columns)])
        }
        for label, method, target in ((name, "none", 10), ("  with its interval", None, None)):
            race(
                label,
                lambda method=method: rs.roc(y, matrix).average(method=method)["value"][0],
                rivals,
                target,
                tolerance=1e-6,
            )


def import_time() -> None:
    if wanted(name := "import rocsolid, over NumPy"):
        script = "import numpy, timeit; print(timeit.timeit('import rocsolid', number=1))"
        runs = [subprocess.check_output([sys.executable, "-c", script]) for _ in range(5)]
        limit(name, 1e3 * min(map(float, runs)), 20, "ms")


def main() -> None:
    heading("Library")
    for part in (areas, large_curve, paired_test, bootstrap, groups, classes, import_time):
        part()


if __name__ == "__main__":
    main()
