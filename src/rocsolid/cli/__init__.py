"""The command line: parse, call the library, present."""

import atexit
import gc
import io
import os
import signal
import sys
from typing import NoReturn

_INTERNAL_ERROR = 70


def main() -> NoReturn:
    """Run the command that the process was given, and exit with its status."""
    # Most of a short run is spent importing, which makes many objects and no garbage.
    gc.set_threshold(500_000)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The shell closed it.
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        from rocsolid.cli.app import rocsolid

        rocsolid(prog_name="rocsolid")
    except SystemExit as stop:
        status = int(stop.code or 0)
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except Exception as error:  # Python's own status, 1, would read as a gate not passed.
        sys.excepthook(type(error), error, error.__traceback__)
        status = _INTERNAL_ERROR
    # Output is flushed and temporary files go now. Unloading the libraries would only take time.
    atexit._run_exitfuncs()
    sys.stderr.flush()
    os._exit(status)
