"""Each peer's call, on the input that suits it best, prepared before the clock starts."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import polars_ds
import rapidstats
import scors
from harness import Call, unchecked
from sklearn import metrics


def frame_of(labels: np.ndarray, scores: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame({"y": labels.astype(np.uint32), "s": scores})


def auc_peers(labels: np.ndarray, scores: np.ndarray) -> dict[str, Call]:
    frame, truth = frame_of(labels, scores), pl.Series(labels)
    return {
        "scors": lambda: scors.roc_auc(labels, scores),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(truth, frame["s"]),
        "polars-ds": lambda: frame.select(polars_ds.query_roc_auc("y", "s")).item(),
    }


def plain_numpy(labels: np.ndarray, scores: np.ndarray) -> float:
    positive, negative = np.sort(scores[labels]), np.sort(scores[~labels])
    halves = sum(int(np.searchsorted(negative, positive, side).sum()) for side in ("left", "right"))
    return halves / (2 * positive.size * negative.size)


def auc_baselines(labels: np.ndarray, scores: np.ndarray) -> dict[str, Call]:
    return {
        "scikit-learn": lambda: metrics.roc_auc_score(labels, scores.astype(float, copy=False)),
        "plain NumPy": lambda: plain_numpy(labels, scores),
        "np.sort": unchecked(lambda: np.sort(scores)),
    }


def polars_auc_by_group(frame: pl.DataFrame) -> pl.DataFrame:
    positives = pl.col("y").sum().cast(pl.Float64)
    rank_sum = (pl.col("s").rank() * pl.col("y")).sum()
    auc = (rank_sum - positives * (positives + 1) / 2) / (positives * (pl.len() - positives))
    return frame.group_by("g").agg(auc=auc)


_PROC = """
suppressMessages(library(pROC))
rows <- matrix(readBin(commandArgs(TRUE)[1], "double", 1e8), ncol = 3)
curve <- function(i) roc(rows[, 1], rows[, i], levels = 0:1, direction = "<")
seconds <- system.time(test <- roc.test(curve(2), curve(3), method = "delong"))[["elapsed"]]
cat(format(c(seconds, test$statistic), digits = 17))
"""


def proc_paired_test(labels: np.ndarray, first: np.ndarray, second: np.ndarray) -> list[float]:
    """Return pROC's time, as R measures it, and its statistic; or nothing without R and pROC."""
    if not (rscript := shutil.which("Rscript")):
        return []
    with tempfile.TemporaryDirectory() as folder:
        np.stack([labels, first, second]).tofile(path := Path(folder, "rows"))
        run = subprocess.run([rscript, "-e", _PROC, path], capture_output=True, text=True)
    return [float(word) for word in run.stdout.split()]
