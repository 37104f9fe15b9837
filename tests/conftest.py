import os
import signal

import pytest
from hypothesis import settings

# The first example may compile a kernel, so there is no deadline.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A run started in the background ignores Ctrl-C, and so would every process that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def _fail_if_skipped_in_ci(report):
    if os.environ.get("CI") and report.skipped:
        report.outcome, report.longrepr = "failed", f"CI runs every test: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped_in_ci((yield))
