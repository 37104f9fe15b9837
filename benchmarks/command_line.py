"""`rocsolid report` as a whole process, beside the scripts that people would write instead."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from harness import heading, limit, report, scores, wanted

POLARS_SCRIPT = """
import sys, polars as pl, rapidstats
frame = pl.read_csv(sys.argv[1])
print(rapidstats.metrics.roc_auc(frame["label"], frame["score"]))
"""
PANDAS_SCRIPT = """
import sys, pandas as pd
from sklearn.metrics import roc_auc_score
frame = pd.read_csv(sys.argv[1])
print(roc_auc_score(frame["label"], frame["score"]))
"""
REPORT = [str(Path(sys.executable).with_name("rocsolid")), "report"]
ROUNDS = 7


def written(folder: Path, n: int) -> str:
    labels, values = scores(n)
    path = folder / f"{n}.csv"
    pl.DataFrame({"label": labels.astype("int8"), "score": values}).write_csv(path)
    return str(path)


def run(command: list[str], environment: dict[str, str]) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, done.stdout


def race(name: str, path: str, peer: str, script: str, environment: dict[str, str]) -> None:
    theirs = [sys.executable, "-c", script, path]
    our_auc = json.loads(run([*REPORT, path, "--json"], environment)[1])["summary"][0]["value"]
    their_auc = float(run(theirs, environment)[1])
    if abs(our_auc - their_auc) > 1e-9:
        raise SystemExit(f"{name}: {peer} gives {their_auc}, but rocsolid gives {our_auc}")
    # Taking turns exposes both to the same noise.
    commands = [*REPORT, path], theirs
    rounds = [[run(command, environment)[0] for command in commands] for _ in range(ROUNDS)]
    our_time, their_time = map(min, zip(*rounds, strict=True))
    report(name, our_time, {peer: their_time}, 1.5)


def main() -> None:
    heading("The command line, as whole processes")
    # Both sides run from bytecode, as they do once installed.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = written(folder, 100)
        if wanted(row := "rocsolid report, 10M-row CSV"):
            race(row, written(folder, 10_000_000), "rapidstats script", POLARS_SCRIPT, environment)
        if wanted(row := "rocsolid report, 100 rows"):
            race(row, small, "scikit-learn script", PANDAS_SCRIPT, environment)
        if wanted(row := "rocsolid report, first run"):
            empty_cache = environment | {"NUMBA_CACHE_DIR": str(folder / "cache")}
            limit(row, run([*REPORT, small], empty_cache)[0], 6, "s")


if __name__ == "__main__":
    main()
