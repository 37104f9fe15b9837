"""Spark beside its own evaluator, and files far past the memory budget.

Writes 4 GB of Parquet, and needs 9 GB more in the temporary folder. It takes several minutes.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from harness import heading, limit, report, scores, timed, wanted

import rocsolid as rs

ROWS_PER_FILE = 10_000_000
BUDGET = 2 * 10**9


def write_files(folder: Path, n_files: int) -> list[str]:
    paths = [folder / f"part-{number:02}.parquet" for number in range(n_files)]
    for seed, path in enumerate(paths):
        if not path.exists():
            labels, values = scores(ROWS_PER_FILE, seed=seed)
            pl.DataFrame({"label": labels.astype("int8"), "score": values}).write_parquet(path)
    return list(map(str, paths))


def clocked(call):
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def on_spark(folder: Path, name: str) -> None:
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.sql import SparkSession

    (path,) = write_files(folder, 1)
    rows = pl.read_parquet(path)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.local.dir": str(folder),
    }
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
        spark.sparkContext.setLogLevel("ERROR")
        frame = spark.read.parquet(path)
        evaluator = BinaryClassificationEvaluator(rawPredictionCol="score")

        def exact(data=frame):
            return rs.roc("label", "score", data).auc

        few = frame.sample(0.05, seed=0)
        exact(few)
        first, _ = clocked(exact)  # the JVM is still compiling and growing its heap
        ours, auc = timed(exact, 5)
        summary, _ = clocked(lambda: rs.roc("label", "score", frame).summary())
        evaluator.evaluate(few)
        theirs, binned = timed(lambda: evaluator.evaluate(frame))
    if auc != rs.auc(rows["label"], rows["score"]):
        raise SystemExit(f"{name}: {auc} is not the AUC in memory")
    others = {"our first call": first, "our whole summary": summary}
    report(name, ours, {"evaluator": theirs}, 15, others=others)
    print(f"  the evaluator is off by {abs(binned - auc):.1e}")


def measure(paths: list[str]) -> None:
    """In a process of its own, print the time and the peak memory of one analysis."""
    rs.roc("label", "score", paths[0], memory="100MB").summary("auc")  # load the kernels
    seconds, auc = clocked(lambda: rs.roc("label", "score", paths, memory=BUDGET).auc)
    status = Path("/proc/self/status").read_text().split()  # getrusage would include the parent
    print(json.dumps([seconds, 1024 * int(status[status.index("VmHWM:") + 1]), auc]))


def past_the_budget(folder: Path, name: str) -> None:
    paths = write_files(folder, 50)
    os.sync()

    def measured(own: list[str]) -> list[float]:
        command = [sys.executable, "-c", f"import scale; scale.measure({own!r})"]
        return json.loads(subprocess.check_output(command, cwd=Path(__file__).parent))

    (small, small_peak, small_auc), (large, peak, _) = measured(paths[:5]), measured(paths)
    whole, auc = clocked(lambda: rs.roc("label", "score", paths[:5], memory="1TB").auc)
    if small_auc != auc:
        raise SystemExit(f"{name}: {small_auc} for 50M rows is not the AUC in memory, {auc}")
    report(name, large, {"50M rows": small}, 15, at_most=True, others={"50M in memory": whole})
    limit("peak memory, 500M rows", peak / 1e9, BUDGET / 1e9, "GB")
    limit("peak memory, 50M rows", small_peak / 1e9, BUDGET / 1e9, "GB")


def main() -> None:
    heading("At scale")
    with tempfile.TemporaryDirectory() as folder:
        if wanted(name := "Parquet, 500M rows in 2 GB"):
            past_the_budget(Path(folder), name)
        if wanted(name := "Spark, 10M rows, local[2]"):
            on_spark(Path(folder), name)


if __name__ == "__main__":
    main()
