"""Run every benchmark, or just the rows whose names hold one of the words given.

Nothing else should be running. The exit status is 1 if a row misses its target.
"""

import os
import platform
from importlib import import_module

import harness

MODULES = "library", "surprises", "drop_in", "accumulator", "command_line", "page", "scale", "gpu"

if __name__ == "__main__":
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in MODULES:
        import_module(name).main()
    raise SystemExit(f"Missed: {'; '.join(harness.misses)}" if harness.misses else 0)
