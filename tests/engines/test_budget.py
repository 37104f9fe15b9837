import pytest

import rocsolid as rs
from rocsolid.engines.budget import free_memory, parse_memory

GB = 10**9


@pytest.mark.parametrize(
    ("given", "size"),
    [("2GB", 2 * GB), (" 2 gb", 2 * GB), ("2G", 2 * GB), ("1GiB", 2**30), (".5TB", 500 * GB),
     (2e9, 2 * GB), ("2000000000", 2 * GB), (None, None)],
)  # fmt: skip
def test_sizes(given, size):
    assert parse_memory(given) == size


@pytest.mark.parametrize("given", [2, "2", True, -GB, "lots", "2 GB each", "", float("nan"), [GB]])
def test_what_is_not_a_size_is_refused(given):
    with pytest.raises(rs.InputError, match=r"^memory is .* such as 2GB"):
        rs.roc([0, 1], [0.1, 0.9], memory=given)


def machine(root, files):
    for name, text in {"proc/meminfo": "MemFree: 1 kB\nMemAvailable: 8000000 kB", **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(str(text))
    return root


def test_without_a_container_what_the_machine_has_is_free(tmp_path):
    assert free_memory(machine(tmp_path, {})) == 8_192_000_000


def test_the_tightest_control_group_counts_less_its_reclaimable_cache(tmp_path):
    files = {
        "proc/self/cgroup": "0::/pod/job\n",
        "sys/fs/cgroup/pod/job/memory.max": "max\n",
        "sys/fs/cgroup/pod/memory.max": 3 * GB,
        "sys/fs/cgroup/pod/memory.current": 2 * GB,
        "sys/fs/cgroup/pod/memory.stat": f"anon 5\ninactive_file {GB // 2}\n",
    }
    assert free_memory(machine(tmp_path, files)) == 1.5 * GB


def test_a_version_1_container_sees_its_own_group_at_the_root(tmp_path):
    files = {
        "proc/self/cgroup": "5:cpu:/docker/1f\n4:memory:/docker/1f\n",
        "sys/fs/cgroup/memory/memory.limit_in_bytes": 2 * GB,
        "sys/fs/cgroup/memory/memory.usage_in_bytes": GB,
        "sys/fs/cgroup/memory/memory.stat": "inactive_file 9\ntotal_inactive_file 0\n",
    }
    assert free_memory(machine(tmp_path, files)) == GB
