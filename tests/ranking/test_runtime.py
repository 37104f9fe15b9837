"""The engine beside threads, forks, joblib, read-only installs and an empty cache."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import oracle
import pytest

import rocsolid as rs
from rocsolid.ranking.threads import parallel_map, thread_count

SMALL = "import rocsolid as rs, numpy as np; print(rs.auc([0, 0, 1, 1], np.{}([1, 4, 4, 8])))"
ANNOUNCE = """
from rocsolid.ranking.compiled import compile_listeners
compile_listeners.append(lambda: print("compiling"))
"""


def python(script, **options):
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=300, **options
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.strip()


def test_callers_arrays_are_left_alone():
    labels, scores = oracle.binormal(200_000)
    arrays = labels, scores, np.random.default_rng(0).random(labels.size)
    copies = [array.copy() for array in arrays]
    rs.auc(labels, scores)
    rs.auc(labels[:99], scores[:99], sample_weight=arrays[2][:99])
    rs.roc(labels, scores, sample_weight=arrays[2], lower=True).summary()
    for array, copy in zip(arrays, copies, strict=True):
        assert (array == copy).all()
        assert array.flags.writeable


def test_an_analysis_ignores_later_changes_to_its_arrays():
    labels, scores = oracle.binormal(1000)
    weights, by = np.ones(1000), np.zeros(1000, np.int32)
    expected = float(oracle.sorted_auc(labels, scores))
    analysis = rs.roc(labels, scores, sample_weight=weights, by=by)
    labels[:], scores[:], weights[:500], by[:] = True, 0, 9, 5
    assert analysis.auc == pytest.approx(expected, abs=1e-12)


def test_calls_from_several_threads():
    samples = [oracle.binormal(n, seed=n) for n in (50, 5000, 150_000, 250_000) * 4]
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda sample: rs.auc(*sample), samples))
    assert found == [float(oracle.sorted_auc(*sample)) for sample in samples]


def test_one_analysis_from_several_threads():
    labels, scores = oracle.binormal(200_000, 0.01)
    calls = [
        lambda r: r.summary(),
        lambda r: r.at("youden"),
        lambda r: r.gains(),
        lambda r: r.hull(),
    ] * 2
    shared = rs.roc(labels, scores)
    with ThreadPoolExecutor(8) as pool:
        tables = list(pool.map(lambda call: call(shared), calls))
    for call, table in zip(calls, tables, strict=True):
        assert np.allclose(
            table.select(table.columns[2]),
            call(rs.roc(labels, scores)).select(table.columns[2]),
            equal_nan=True,
        )


def test_after_a_fork_and_without_a_table_library():
    script = """
import multiprocessing, os, sys, numpy as np, rocsolid as rs
os.environ["ROCSOLID_NUM_THREADS"] = "2"
rng = np.random.default_rng(0)
y, s = np.where(rng.random(300_000) < 0.4, "yes", "no"), rng.random(300_000)
def both(_):
    return rs.auc(y, s), rs.average_precision(y, s, sample_weight=s)
before = both(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(both, range(2)) == [before] * 2, {"polars", "pandas"} & set(sys.modules))
"""
    assert python(script) == "True set()"


def test_import_loads_nothing_heavy():
    assert (
        python("import rocsolid, sys; print({'numba', 'polars', 'scipy'} & set(sys.modules))")
        == "set()"
    )


def test_thread_count_follows_the_setting_and_the_affinity(monkeypatch):
    monkeypatch.delenv("ROCSOLID_NUM_THREADS", raising=False)
    script = """
import os
from rocsolid.ranking.threads import thread_count
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(thread_count())
"""
    if hasattr(os, "sched_setaffinity"):
        assert python(script) == "1"
    monkeypatch.setenv("ROCSOLID_NUM_THREADS", "5")
    assert thread_count() == 5
    monkeypatch.setenv("ROCSOLID_NUM_THREADS", "many")
    with pytest.raises(rs.InputError, match="ROCSOLID_NUM_THREADS"):
        thread_count()


def test_joblib_workers_share_the_cores(monkeypatch):
    monkeypatch.delenv("ROCSOLID_NUM_THREADS", raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    counts = joblib.Parallel(2)(joblib.delayed(thread_count)() for _ in range(2))
    assert sum(counts) <= max(2, joblib.cpu_count())


def test_a_helper_threads_error_reaches_the_caller(monkeypatch):
    monkeypatch.setenv("ROCSOLID_NUM_THREADS", "3")
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda i: 1 / (i - 40), range(50))


def test_no_writable_folder(tmp_path):
    # Files where the cache folders would go stop even a superuser from creating them.
    package = shutil.copytree(
        Path(rs.__file__).parent,
        tmp_path / "rocsolid",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for folder in [package, *filter(Path.is_dir, package.rglob("*"))]:
        (folder / "__pycache__").touch()
    (home := tmp_path / "home").touch()
    script = SMALL.format("float64") + "; print(rs.__file__)"
    output = python(script, env={"HOME": str(home), "PYTHONPATH": str(tmp_path)})
    assert output.split() == ["0.875", str(package / "__init__.py")]
    assert not list(tmp_path.rglob("*.nbc"))


def test_processes_starting_at_once_on_an_empty_cache(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    scripts = [SMALL.format(dtype) for dtype in ("float64", "float32") * 2]
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda script: python(script, env=env), scripts)) == {"0.875"}
    assert {python(ANNOUNCE + script, env=env) for script in scripts[:2]} == {"0.875"}
    for damaged in tmp_path.rglob("*.nbc"):
        damaged.write_bytes(b"")
    assert python(ANNOUNCE + scripts[0], env=env).split()[-2:] == ["compiling", "0.875"]
