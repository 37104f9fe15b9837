"""Check that a GPU gives the CPU's results, and time it beside torchmetrics.

It needs PyTorch with CUDA, and torchmetrics. CuPy is checked and timed too if it is installed.
With the word `cpu` it rehearses the same steps on small CPU tensors, whose times mean nothing.
"""

import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from itertools import product
from typing import Any

import numpy as np
from harness import heading, report, scores, timed

import rocsolid as rs
from rocsolid.inputs import tensors

Put = Callable[[np.ndarray], Any]


def check(library: str, put: Put) -> None:
    """Demand the CPU's bits for an unweighted or counted AUC, and 1e-12 for the rest."""
    y, s = scores(300_000)
    logits, rng = np.log(s / (1 - s)), np.random.default_rng(1)
    edges = rng.choice([-np.inf, -1e-42, -0.0, 0.0, 1e-44, 1e-42, 1.0, np.inf], y.size)
    forms = [s, np.float32(logits), np.float16(s), np.float32(edges), np.int64(s * 50) + 2**60]
    masses = [{}, {"count": rng.integers(0, 9, y.size)}, {"sample_weight": rng.random(y.size)}]
    calls = rs.auc, rs.average_precision
    for values, mass, lower, call in product(forms, masses, (False, True), calls):
        expected = call(y, values, lower=lower, **mass)
        found = call(put(y), put(values), lower=lower, **{k: put(v) for k, v in mass.items()})
        if abs(found - expected) > (0 if call is rs.auc and "sample_weight" not in mass else 1e-12):
            case = f"{call.__name__}, {values.dtype}, {list(mass)}, lower={lower}"
            raise SystemExit(f"{library} gives {found!r} but the CPU {expected!r}: {case}")
    print(f"{library} gives the CPU's results")


def main() -> None:
    if not (find_spec("torch") and find_spec("torchmetrics")):
        return print("\nGPU: not measured, as PyTorch or torchmetrics is not installed")
    import torch
    from torchmetrics.functional.classification import binary_auroc

    if rehearsal := "cpu" in sys.argv[1:]:
        tensors.on_device = tensors.is_torch
    elif not torch.cuda.is_available():
        return print("\nGPU: not measured, as PyTorch finds no CUDA device")
    device = "cpu" if rehearsal else "cuda"
    libraries: dict[str, Put] = {"PyTorch": partial(torch.as_tensor, device=device)}
    if not rehearsal and find_spec("cupy"):
        import cupy

        libraries["CuPy"] = cupy.asarray
    for library, put in libraries.items():
        check(library, put)
    heading("A rehearsal on the CPU" if rehearsal else torch.cuda.get_device_name())
    for n in (100_000,) if rehearsal else (10_000_000, 200_000_000):
        y, s = scores(n)
        y, s = y.astype(np.int64), s.astype(np.float32)
        expected, pair = rs.auc(y, s), [libraries["PyTorch"](array) for array in (s, y)]
        # Each call ends by reading a number, which waits for the device.
        peer = {"torchmetrics": timed(lambda pair=pair: float(binary_auroc(*pair)), 5.0)[0]}
        for library, put in libraries.items():
            call = partial(rs.auc, put(y), put(s))
            if call() != expected:
                raise SystemExit(f"{library} gives {call()!r} but the CPU {expected!r}: {n} rows")
            row = f"AUC, {n:,} float32, {library}"
            report(row, timed(call, 2.0)[0], peer, None if rehearsal else 3)
    return None


if __name__ == "__main__":
    main()
