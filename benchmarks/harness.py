"""Time rocsolid beside its peers in one run, check that the answers agree, and print the ratios."""

import gc
import math
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Call = Callable[[], Any]

#: The names of the rows that missed their target.
misses: list[str] = []


def wanted(name: str) -> bool:
    """Say whether the command line asks for this row: with no words, it asks for all."""
    words = [word.lower() for word in sys.argv[1:]]
    return not words or any(word in name.lower() for word in words)


def scores(n: int, prevalence: float = 0.4, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return boolean labels and the scores sigmoid(normal + 1.2 * label - 1)."""
    rng = np.random.default_rng(seed)
    labels = rng.random(n) < prevalence
    return labels, 1 / (1 + np.exp(-(rng.normal(size=n) + 1.2 * labels - 1)))


def timed(call: Call, budget: float = 0.5) -> tuple[float, Any]:
    """Return the best time of as many runs as fit `budget` seconds, and the call's result.

    A quick call is timed in bursts. A call that takes over three seconds is timed once.
    """
    gc.collect()
    start = time.perf_counter()
    result = call()
    best = time.perf_counter() - start
    deadline, runs = time.perf_counter() + budget, 0
    while best < 3 and (runs < 1 or time.perf_counter() < deadline or (runs < 3 and best < 0.3)):
        burst = max(1, int(2e-3 / best))
        start = time.perf_counter()
        for _ in range(burst):
            call()
        best, runs = min(best, (time.perf_counter() - start) / burst), runs + 1
    return best, result


def duration(seconds: float) -> str:
    for unit, scale in (("us", 1e6), ("ms", 1e3)):
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.3g} s"


def heading(title: str) -> None:
    print(f"\n{title}\n{'work':<44}{'rocsolid':>10}  {'fastest peer':<26}{'ratio':>8}  target")


def report(
    name: str,
    ours: float,
    peers: Mapping[str, float],
    target: float | None = None,
    *,
    at_most: bool = False,
    others: Mapping[str, float] | None = None,
) -> None:
    """Print one row. With `at_most`, the ratio is our time over the peer's, and lower is better."""
    fastest = min(peers, key=peers.__getitem__)
    ratio = ours / peers[fastest] if at_most else peers[fastest] / ours
    verdict = ""
    if target is not None:
        met = ratio <= target if at_most else ratio >= target
        verdict = f"{'at most ' * at_most}{target:g}x {'met' if met else 'MISSED'}"
        misses.extend([] if met else [name])
    peer = f"{fastest} {duration(peers[fastest])}"
    rest = {name: peers[name] for name in peers if name != fastest} | dict(others or {})
    also = ", ".join(f"{name} {duration(seconds)}" for name, seconds in rest.items())
    line = f"{name:<44}{duration(ours):>10}  {peer:<26}{ratio:>7.1f}x  {verdict:<17}{also}"
    print(line.rstrip(), flush=True)


def race(
    name: str,
    ours: Call,
    peers: Mapping[str, Call],
    target: float | None = None,
    *,
    at_most: bool = False,
    baselines: Mapping[str, Call] | None = None,
    tolerance: float = 1e-9,
) -> None:
    """Time `ours` against each peer. Every call that returns numbers must return ours."""
    ours()  # compile
    our_time, answer = timed(ours, 1.0)
    times: list[dict[str, float]] = [{}, {}]
    for group, calls in zip(times, (peers, baselines or {}), strict=True):
        for peer, call in calls.items():
            group[peer], theirs = timed(call)
            if theirs is not None and not np.allclose(theirs, answer, rtol=0, atol=tolerance):
                raise SystemExit(f"{name}: {peer} gives {theirs}, but rocsolid gives {answer}")
    report(name, our_time, times[0], target, at_most=at_most, others=times[1])


def unchecked(call: Call) -> Call:
    """Wrap a call whose result is not comparable with ours."""

    def run() -> None:
        call()

    return run


def limit(name: str, measured: float, most: float, unit: str) -> None:
    """Print a row for a figure that has an absolute limit."""
    met = math.isfinite(measured) and measured <= most
    misses.extend([] if met else [name])
    figure = f"{measured:.3g} {unit}"
    print(
        f"{name:<44}{figure:>10}  {'':<36}at most {most:g} {'met' if met else 'MISSED'}", flush=True
    )
