"""Simulate how often each 95% interval holds the true value, and how often each test cries wolf.

True values come from the normal model's formulas. Where it can, a run makes each simulated study
one group of a single analysis. It exits with 1 if the default AUC interval misses its promise.
"""

import itertools
from collections.abc import Callable, Iterable

import numpy as np
import polars as pl
from harness import wanted
from scipy import special

import rocsolid as rs

rng = np.random.default_rng(2027)
SIZES = [(10, 10), (10, 200), (25, 25), (30, 1000), (100, 100)]


def shift_for(auc: float, spread: float = 1) -> float:
    return special.ndtri(auc) * np.hypot(1, spread)


def studies(
    repeats: int, n_pos: int, n_neg: int, auc: float, spread: float = 1, fixed: bool = True
):
    """Return labels, scores and the study of each row. Unless `fixed`, class sizes are random."""
    n = n_pos + n_neg
    y = np.tile(np.arange(n) < n_pos, repeats) if fixed else rng.random(n * repeats) < n_pos / n
    noise = rng.normal(size=y.size)
    return y, np.where(y, shift_for(auc, spread) + spread * noise, noise), np.arange(y.size) // n


def covered(table: pl.DataFrame, truth: float) -> float:
    """Return the share of intervals that hold `truth`, among the studies that got one."""
    return ((table["low"] <= truth) & (table["high"] >= truth)).mean()


def show(name: str, shares: Iterable[float]) -> list[float]:
    shares = list(shares)
    print(
        f"{name:<66}{min(shares):>7.1%}{np.mean(shares):>7.1%}{max(shares):>7.1%}{len(shares):>10}",
        flush=True,
    )
    return shares


def truths(auc: float, prevalence: float) -> dict[str, float]:
    """Integrate the equal-variance binormal model over a fine grid of thresholds."""
    shift, cuts = shift_for(auc), np.linspace(12, -8, 400_001)
    tpr, fpr = special.ndtr(shift - cuts), special.ndtr(-cuts)
    alerts = prevalence * tpr + (1 - prevalence) * fpr
    risk, precision = calibrated(cuts, auc, prevalence), prevalence * tpr / alerts
    at = {"tpr": special.ndtr(shift / 2), "fpr": special.ndtr(-shift / 2)}
    tp, fp = prevalence * at["tpr"], (1 - prevalence) * at["fpr"]
    margins = (tp + fp) * (1 - tp - fp) * prevalence * (1 - prevalence)
    return at | {
        "auc": auc,
        "ap": np.trapezoid(precision, tpr),
        "pr_trapezoid": np.trapezoid(precision, tpr),
        "brier": np.trapezoid(risk * (1 - risk), alerts),
        "log_loss": np.trapezoid(special.entr(risk) + special.entr(1 - risk), alerts),
        "eer": at["fpr"],
        "pauc@fpr=0:0.2": np.trapezoid(tpr[fpr <= 0.2], fpr[fpr <= 0.2]),
        "tpr@fpr<=0.1": np.interp(0.1, fpr, tpr),
        "specificity@tpr>=0.8": 1 - np.interp(0.8, tpr, fpr),
        "precision@alerts<=20%": np.interp(0.2, alerts, precision),
        "tpr@youden": at["tpr"],
        "precision": tp / (tp + fp),
        "f1": 2 * tp / (tp + fp + prevalence),
        "mcc": (tp * (1 - prevalence) - fp * prevalence) / np.sqrt(margins),
        "youden": at["tpr"] - at["fpr"],
        "lr_plus": at["tpr"] / at["fpr"],
    }


def calibrated(scores: np.ndarray, auc: float, prevalence: float) -> np.ndarray:
    shift = shift_for(auc)
    return special.expit(special.logit(prevalence) + shift * scores - shift**2 / 2)


def auc_intervals() -> bool:
    methods = [None, "wald", "logit", "newcombe", "hanley-mcneil"]
    shares: dict[str | None, list[float]] = {method: [] for method in methods}
    for sizes, auc, spread in itertools.product(SIZES, (0.6, 0.8, 0.9, 0.97), (1, 2, 0.5)):
        y, s, study = studies(10_000, *sizes, auc, spread)
        result = rs.roc(y, s, by=study)
        for method in methods:  # a study left without an interval counts as a miss here
            table = result.summary("auc", method=method).fill_null(-1.0)
            shares[method].append(covered(table, auc))
    for method in methods:
        show(f"auc, {method or 'default'}, small samples", shares[method])
    large = []
    for sizes, auc, spread in itertools.product([(1000, 1000), (500, 2500)], (0.6, 0.9), (1, 2)):
        y, s, study = studies(8000, *sizes, auc, spread)
        large.append(covered(rs.roc(y, s, by=study).summary("auc"), auc))
    show("auc, default, large samples", large)
    return min(shares[None]) >= 0.92 and 0.94 <= min(large) <= max(large) <= 0.96


def other_metrics(names: list[str], repeats: int, **options) -> None:
    shares: dict[str, list[float]] = {name: [] for name in names}
    for (n_pos, n_neg), auc in itertools.product([(25, 25), (30, 300), (200, 200)], (0.7, 0.9)):
        prevalence = n_pos / (n_pos + n_neg)
        y, s, study = studies(repeats, n_pos, n_neg, auc, fixed=False)
        result, truth = rs.roc(y, calibrated(s, auc, prevalence), by=study), truths(auc, prevalence)
        for name in names:
            metric = f"{name}@{prevalence}" if name in RATES else name
            shares[name].append(covered(result.summary(metric, **options), truth[name]))
    for name in names:
        suffix = " at a fixed threshold" * (name in RATES)
        show(f"{name}{suffix}, {options.get('method', 'default')}", shares[name])


RATES = ["tpr", "precision", "f1", "mcc", "youden", "lr_plus"]


def designs(name: str, make: Callable[[int, float], dict], sizes: Iterable[int]) -> None:
    """Show AUC, AP and TPR under a sampling design whose population is 30% positive."""
    shares: dict[str, list[float]] = {"auc": [], "ap": [], "tpr": []}
    for size, auc in itertools.product(sizes, (0.7, 0.9)):
        result, truth = rs.roc(**make(size, auc)), truths(auc, 0.3)
        for metric, found in shares.items():
            spelt = f"tpr@{shift_for(auc) / 2}" if metric == "tpr" else metric
            found.append(covered(result.summary(spelt), truth[metric]))
    for metric, found in shares.items():
        show(f"{metric}, {name}", found)


def unequal_sampling(size: int, auc: float) -> dict:
    """Keep low-scoring negatives, and half of all rows at random, less often than the others."""
    y, s, study = studies(4000, 3 * size // 10, 7 * size // 10, auc, fixed=False)
    chance = np.where(y | (s > 0), 1, 0.3) * rng.choice([1, 0.3], y.size)
    keep = rng.random(y.size) < chance
    return {
        "y_true": y[keep],
        "y_score": s[keep],
        "by": study[keep],
        "sample_weight": 1 / chance[keep],
    }


def clustered(n_clusters: int, auc: float) -> dict:
    """Clusters of 1 to 8 rows share half the variance of their scores and of their labels."""
    cluster = np.repeat(np.arange(4000 * n_clusters), rng.integers(1, 9, 4000 * n_clusters))
    labels, noise = (
        (rng.normal(size=cluster[-1] + 1)[cluster] + rng.normal(size=cluster.size)) / 2**0.5
        for _ in range(2)
    )
    y = labels < special.ndtri(0.3)
    return {
        "y_true": y,
        "y_score": noise + shift_for(auc) * y,
        "by": cluster // n_clusters,
        "cluster": cluster,
    }


def averages() -> None:
    def folds(n: int, auc: float, n_folds: int, rounds: int) -> float:
        tables = []
        for _ in range(1500):
            y, s, _ = studies(1, 3 * n // 10, 7 * n // 10, auc, fixed=False)
            row = np.tile(np.arange(n), rounds)
            fold = np.concatenate(
                [rng.permutation(n) % n_folds + i * n_folds for i in range(rounds)]
            )
            tables.append(
                rs.roc(y[row], s[row], by=fold, cluster=row if rounds > 1 else None).average()
            )
        return covered(pl.concat(tables), auc)

    grid = list(itertools.product((150, 1000), (0.7, 0.9)))
    show("auc, mean of 5 folds", (folds(n, auc, 5, 1) for n, auc in grid))
    show(
        "auc, 5 folds repeated 4 times, row id as cluster", (folds(n, auc, 5, 4) for n, auc in grid)
    )
    show("auc, mean of groups of 5 rows", (folds(n, auc, n // 5, 1) for n, auc in grid))
    for how in ("macro", "weighted", "micro", "ovo"):
        shares = []
        for n, auc in grid:
            y = rng.choice(4, 1500 * n, p=[0.4, 0.3, 0.2, 0.1])
            matrix = rng.normal(size=(y.size, 4)) + shift_for(auc) * np.eye(4)[y]
            shares.append(
                covered(rs.roc(y, matrix, by=np.arange(y.size) // n).average(how=how), auc)
            )
        show(f"auc, {how} average of 4 classes", shares)


def false_alarms() -> None:
    shares: dict[str, list[float]] = {
        "paired DeLong": [],
        "omnibus of 3": [],
        "paired bootstrap of ap": [],
    }
    for sizes, auc in itertools.product([(25, 25), (30, 300), (200, 200)], (0.7, 0.9)):
        for name, repeats in zip(shares, (10_000, 10_000, 1000), strict=True):
            y, shared, study = studies(repeats, *sizes, 0.5)
            scores = {
                k: (shared + rng.normal(size=y.size)) / 2**0.5 + shift_for(auc) * y for k in "abc"
            }
            if name.startswith("omnibus"):
                table = rs.roc(y, scores, by=study).omnibus()
            else:
                pair = rs.roc(y, {k: scores[k] for k in "ab"}, by=study)
                table = pair.compare(metric="ap" if "ap" in name else "auc", n_resamples=400)
            shares[name].append((table["p"] < 0.05).mean())
    for name, found in shares.items():
        show(f"false alarms at 5%: {name}", found)
    unpaired, in_clusters = [], []
    for sizes, auc in itertools.product([(25, 25), (30, 300), (200, 200)], (0.7, 0.9)):
        y, s, study = studies(20_000, *sizes, auc)
        sites = rs.roc(y, s, by={"pair": study // 2, "site": study % 2})
        unpaired.append((sites.compare(between="site")["p"] < 0.05).mean())
    for n_clusters, auc in itertools.product((20, 200), (0.7, 0.9)):
        rows = clustered(n_clusters, auc)
        noise = rng.normal(size=(2, rows["cluster"][-1] + 1))[:, rows["cluster"]]
        rows["y_score"] = dict(zip("ab", rows["y_score"] + noise / 2, strict=True))
        in_clusters.append((rs.roc(**rows).compare()["p"] < 0.05).mean())
    show("false alarms at 5%: unpaired DeLong", unpaired)
    show("false alarms at 5%: paired DeLong, clusters", in_clusters)


def main() -> None:
    print(f"{'interval':<66}{'least':>7}{'mean':>7}{'most':>7}{'settings':>10}")
    kept = auc_intervals() if wanted("auc") else True
    if wanted("metrics"):
        other_metrics(["ap", "brier", "log_loss", *RATES], 4000)
    if wanted("bootstrap"):
        resampled = [
            "pauc@fpr=0:0.2",
            "eer",
            "pr_trapezoid",
            "tpr@fpr<=0.1",
            "specificity@tpr>=0.8",
        ]
        other_metrics([*resampled, "precision@alerts<=20%", "tpr@youden"], 600, n_resamples=400)
        for method in ("bootstrap", "bca"):
            other_metrics(["auc"], 600, n_resamples=1000, method=method)
    if wanted("designs"):
        designs("sampling weights", unequal_sampling, (200, 2000))
        designs("clusters", clustered, (20, 200))
    if wanted("averages"):
        averages()
    if wanted("tests"):
        false_alarms()
    raise SystemExit(0 if kept else "The default AUC interval misses its promised coverage.")


if __name__ == "__main__":
    main()
