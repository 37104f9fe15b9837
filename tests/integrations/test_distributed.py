"""The example of `torch.distributed`, in two real processes on loopback."""

import os
import re
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import oracle
import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "distributed_auc.py"


def test_two_workers_pool_to_the_auc_of_all_rows():
    pytest.importorskip("torch", reason="PyTorch is not installed")
    labels, logits = runpy.run_path(str(EXAMPLE))["validation_set"]()
    expected = float(oracle.sorted_auc(labels.numpy(), logits.double().numpy()))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    launch = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}", EXAMPLE]
    output = subprocess.check_output(
        [sys.executable, "-m", "torch.distributed.run", *launch],
        env=os.environ | {"GLOO_SOCKET_IFNAME": loopback},
        text=True,
        timeout=180,
    )
    found = re.findall(r"worker (\d): AUC ([\d.]+)", output)  # the workers' lines may run together
    assert sorted(found) == [(rank, str(expected)) for rank in "01"]
