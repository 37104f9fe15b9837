"""Inputs that could be slow by surprise, and every feature at every size."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import peers
import polars as pl
import scors
from harness import duration, heading, race, scores, timed, wanted

import rocsolid as rs

SIZES = {"100": 100, "10,000": 10_000, "1M": 1_000_000, "10M": 10_000_000}
rng = np.random.default_rng(7)

Change = Callable[[np.ndarray, np.ndarray], tuple[Any, Any]]


def words(y: np.ndarray) -> np.ndarray:
    return np.where(y, "yes", "no")


# Peers get these as they are.
SHAPES: dict[str, Change] = {
    "logits": lambda y, s: (y, np.log(s / (1 - s))),
    "sorted rows": lambda y, s: (y[np.argsort(s)], np.sort(s)),
    "reversed rows": lambda y, s: (y[np.argsort(-s)], -np.sort(-s)),
    "one outlier of 1e300": lambda y, s: (y, np.append(s[1:], 1e300)),
    "crowded near 0": lambda y, s: (y, s**40),
    "crowded near 1": lambda y, s: (y, 1 - s * 1e-9),
    "all scores equal": lambda y, s: (y, np.full(s.size, 0.5)),
    "99.9% positive": lambda y, s: (np.arange(s.size) % 1000 > 0, s),
    "half the scores zero": lambda y, s: (y, s * (s > np.median(s))),
    "five decimals": lambda y, s: (y, s.round(5)),
    "rows sorted by label": lambda y, s: (np.sort(y), s[np.argsort(y)]),
}
# Peers get the plain arrays here, and pay only for turning text into booleans.
CONTAINERS: dict[str, Change] = {
    "int64 labels": lambda y, s: (y.astype(np.int64), s),
    "NumPy text labels": lambda y, s: (words(y), s),
    "pandas text labels": lambda y, s: (pd.Series(words(y)), s),
    "Polars text labels": lambda y, s: (pl.Series(words(y)), s),
    "strided column": lambda y, s: (y, np.column_stack([s, s])[:, 1]),
    "predict_proba matrix": lambda y, s: (y, np.column_stack([1 - s, s])),
    "pandas series": lambda y, s: (pd.Series(y), pd.Series(s)),
    "Polars series": lambda y, s: (pl.Series(y), pl.Series(s)),
}


def surprises(size: str) -> None:
    plain = scores(SIZES[size], seed=3)
    for name, change in (SHAPES | CONTAINERS).items():
        if wanted(name := f"{name}, {size}"):
            y, s = change(*plain)
            rivals = peers.auc_peers(*(plain if change in CONTAINERS.values() else (y, s)))
            if "text" in name:
                rivals = {"scors": lambda y=y, s=s: scors.roc_auc(np.asarray(y == "yes"), s)}
            race(name, lambda y=y, s=s: rs.auc(y, s), rivals, 2, tolerance=1e-6)
    y, s = plain
    if wanted(name := f"skewed group sizes, {size}"):
        g = rng.zipf(1.3, y.size) % 20_000
        frame = peers.frame_of(y, s).with_columns(g=g)
        rival = {
            "Polars rank()": lambda: peers.polars_auc_by_group(frame)["auc"].drop_nans().mean()
        }
        race(
            name, lambda: rs.roc(y, s, by=g).summary("auc", method="none")["value"].mean(), rival, 2
        )
    for name, tied in (
        ("weights, crowded near 1", 1 - s * 1e-9),
        ("weights, two decimals", s.round(2)),
    ):
        if wanted(name := f"{name}, {size}"):
            rival = {"scors": lambda t=tied: scors.roc_auc(y, t, weights=s)}
            race(name, lambda t=tied: rs.auc(y, t, sample_weight=s), rival, 2)


def features(n: int) -> dict[str, Callable[[], Any]]:
    y, s = scores(n, seed=5)
    w, other, counts = rng.random(n), s + rng.normal(0, 0.1, n), rng.integers(1, 4, n)
    ids, folds = rng.integers(0, n // 5, n), rng.integers(0, 5, n)
    months = pl.Series([f"2026-{m:02}" for m in range(1, 13)]).gather(rng.integers(0, 12, n))
    classes = rng.integers(0, 5, n // 5)
    matrix = s.reshape(-1, 5)
    resamples = 20 if n > 10_000 else 2000
    return {
        "np.sort": lambda: np.sort(s),
        "auc": lambda: rs.auc(y, s),
        "average_precision": lambda: rs.average_precision(y, s),
        "auc, weights": lambda: rs.auc(y, s, sample_weight=w),
        "auc, counts": lambda: rs.auc(y, s, count=counts),
        "roc().auc": lambda: rs.roc(y, s).auc,
        "summary": lambda: rs.roc(y, s).summary(),
        "print": lambda: str(rs.roc(y, s)),
        "summary, weights": lambda: rs.roc(y, s, sample_weight=w).summary(),
        "summary, clusters of 5": lambda: rs.roc(y, s, cluster=ids).summary(),
        "summary, by month (text)": lambda: rs.roc(y, s, by=months).summary(),
        "summary, groups of 5": lambda: rs.roc(y, s, by=ids).summary("auc"),
        "brier and log_loss": lambda: rs.roc(y, s).summary("brier", "log_loss"),
        "pauc, no interval": lambda: rs.roc(y, s).summary("pauc@fpr=0:0.1", method="none"),
        "pauc, 2,000 or 20 resamples": lambda: rs.roc(y, s).summary(
            "pauc@fpr=0:0.1", n_resamples=resamples
        ),
        "tpr@fpr, 2,000 or 20 resamples": lambda: rs.roc(y, s).summary(
            "tpr@fpr<=0.1", n_resamples=resamples
        ),
        "curve": lambda: rs.roc(y, s).curve(),
        "compare": lambda: rs.roc(y, {"a": s, "b": other}).compare(),
        "average of folds": lambda: rs.roc(y, s, by=folds).average(),
        "average of 5 classes": lambda: rs.roc(classes, matrix).average(),
        "average, one against one": lambda: rs.roc(classes, matrix).average(how="ovo"),
        "threshold": lambda: rs.roc(y, s).threshold("mcc"),
        "at": lambda: rs.roc(y, s).at(0.5),
        "gains": lambda: rs.roc(y, s).gains(),
        "hull": lambda: rs.roc(y, s).hull(),
        "calibration": lambda: rs.roc(y, s).calibration(),
        "net_benefit": lambda: rs.roc(y, s).net_benefit(),
        "binormal": lambda: rs.roc(y, s).binormal(),
        "explain": lambda: str(rs.roc(y, s).explain()),
    }


def every_feature() -> None:
    calls = [features(n) for n in SIZES.values()]
    print(f"\n{'Every feature, from arrays':<36}" + "".join(f"{size:>11}" for size in SIZES))
    for name in calls[0]:
        calls[0][name]()  # compile
        times = [duration(timed(at_size[name], 0.15)[0]) for at_size in calls]
        print(f"{name:<36}" + "".join(f"{seconds:>11}" for seconds in times), flush=True)


def main() -> None:
    heading("Surprises")
    for size in ("1M", "10M"):
        surprises(size)
    if wanted("every feature"):
        every_feature()


if __name__ == "__main__":
    main()
