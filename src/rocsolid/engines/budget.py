"""How much memory an analysis may use, and whether a table fits it."""

import os
import re
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any

from rocsolid.errors import InputError, option, shown
from rocsolid.inputs.arguments import Request, names_in
from rocsolid.inputs.numbers import MOST_ROWS

_LEAST = 10**6
_ALWAYS_FREE = 32 * 10**6  # a need this small is not worth asking the system about
_ASSUMED_FREE = 4 * 10**9
# For each version of control groups: its folder, limit, usage and reclaimable usage.
_GROUP_FILES = {
    "": ("", "memory.max", "memory.current", "inactive_file"),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def parse_memory(memory: Any) -> int | None:
    """Return a budget in bytes.

    >>> parse_memory("2GB"), parse_memory("1.5 GiB"), parse_memory("512m")
    (2000000000, 1610612736, 512000000)
    """
    if memory is None:
        return None
    size = float(memory) if isinstance(memory, Real) else 0.0
    if isinstance(memory, str) and (
        found := re.fullmatch(r"(\d+\.?\d*|\.\d+) *(?:([kmgt])(i?))?b?", memory.strip().lower())
    ):
        number, prefix, binary = found.groups()
        size = float(number) * (1024 if binary else 1000) ** " kmgt".index(prefix or " ")
    if not _LEAST <= size < float("inf"):
        raise InputError(
            f"{option('memory')} is {shown(memory)}. Pass a size of at least 1MB, such as 2GB or "
            "512MiB. A plain number is bytes."
        )
    return int(size)


def bytes_in_memory(request: Request, rows: int) -> int:
    """Estimate the peak of reading and ranking this many rows all at once."""
    columns = len(request.number_columns) + len(request.label_columns)
    plain = request.sample_weight is None and request.count is None and request.cluster is None
    return rows * (16 * columns + len(names_in(request.y_score)) * (10 if plain else 50))


def exceeded_budget(request: Request, rows: int, budget: int | None) -> int | None:
    """Return the budget, by default half of the free memory, if these rows do not fit it."""
    needed = bytes_in_memory(request, rows)
    if budget is None:
        budget = _ALWAYS_FREE if needed <= _ALWAYS_FREE else max(free_memory() // 2, _ALWAYS_FREE)
    return budget if needed > budget or rows > MOST_ROWS else None


def free_memory(root: Path = Path("/")) -> int:
    """Return the bytes that this process could still take, within any container's limit."""
    return min([_free_on_machine(root), *_free_in_groups(root)])


def _free_on_machine(root: Path) -> int:
    with suppress(OSError, ValueError):
        return 1024 * _entry(root / "proc/meminfo", "MemAvailable:")
    with suppress(AttributeError, OSError, ValueError):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    return _ASSUMED_FREE


def _free_in_groups(root: Path) -> list[int]:
    """List the room left in this process's control group and in each one above it."""
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return []
    rooms = []
    for _, controller, path in (line.split(":", 2) for line in lines):
        if controller not in _GROUP_FILES:
            continue
        mount, limit, usage, reclaimable = _GROUP_FILES[controller]
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            folder = root / "sys/fs/cgroup" / mount / group
            with suppress(OSError, ValueError):  # not mounted here, or without a limit
                room = int((folder / limit).read_text()) - int((folder / usage).read_text())
                rooms.append(room + _entry(folder / "memory.stat", reclaimable))
    return rooms


def _entry(path: Path, name: str) -> int:
    words = path.read_text().split()
    return int(words[words.index(name) + 1])
