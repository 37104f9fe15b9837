"""The command as a real process: terminals, locales, pipes and signals."""

import contextlib
import os
import pty
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "rocsolid"]
ROWS = "label,score\n" + "".join(f"{n % 2},{n / 7}\n" for n in range(400_000))


def on_terminal(*arguments, **variables):
    """Start the command with its output on a terminal. Return it and the terminal's other end."""
    ours, theirs = pty.openpty()
    inherited = {k: v for k, v in os.environ.items() if k != "NO_COLOR"}
    environment = inherited | {"TERM": "xterm", "PYTHONIOENCODING": "utf-8"} | variables
    process = subprocess.Popen(
        [*COMMAND, *arguments], stdin=subprocess.PIPE, stdout=theirs, stderr=theirs, env=environment
    )
    os.close(theirs)
    return process, ours


def shown_until(terminal, wanted=None):
    seen, deadline = b"", time.monotonic() + 120
    with contextlib.suppress(OSError):  # Linux ends a terminal's output with an error.
        while not (wanted and wanted in seen):
            assert time.monotonic() < deadline, "the command goes on without end"
            assert select.select([terminal], [], [], 120)[0], "the command hangs"
            if not (more := os.read(terminal, 65536)):
                break
            seen += more
    return seen.decode(errors="replace")


def terminal_output(*arguments, **variables):
    process, terminal = on_terminal(*arguments, **variables)
    with process:
        text = shown_until(terminal)
    os.close(terminal)
    assert process.returncode == 0, text
    return text


def test_a_terminal_gets_colour_unless_it_asks_for_none():
    text = terminal_output("report", "breast_cancer.csv")
    assert "\x1b[1mLabel\x1b[0m" in text
    assert "\u2847" in text
    plain = terminal_output("report", "breast_cancer.csv", NO_COLOR="1")
    assert "\x1b" not in plain[plain.index("File  ") :]


def test_a_terminal_gets_the_curve_as_an_aligned_table():
    text = terminal_output("curve", "clean.csv", NO_COLOR="1")
    assert "     0.55   3   2   0   1  1.0000  0.6667     0.6000" in text


def test_an_ascii_locale_gets_ascii():
    Path("K\xf6ln.csv").write_text(ROWS.replace("score", "Gr\xf6\xdfe"), encoding="utf-8")
    variables = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [*COMMAND, "report", "K\xf6ln.csv"], env=os.environ | variables, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    text = done.stdout.decode("ascii")
    assert r"Gr\xf6\xdfe" in text
    assert "  0 |*" in text


def test_a_closed_pipe_ends_the_command_quietly():
    Path("many.csv").write_text(ROWS)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "curve", "many.csv"], **pipes) as process:
        assert process.stdout.readline().startswith(b"score,threshold,")
        process.stdout.close()
        errors = process.stderr.read()
    assert process.returncode == 141
    assert b"Error" not in errors


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_long_work_shows_progress_and_stops_without_a_trace(folder, number):
    (scratch := folder / "scratch").mkdir()
    process, terminal = on_terminal("report", "-", TMPDIR=str(scratch))
    with process:
        process.stdin.write(ROWS.encode())
        process.stdin.flush()
        assert "Reading" in shown_until(terminal, b"Reading")
        deadline = time.monotonic() + 30
        while not list(scratch.iterdir()):
            assert time.monotonic() < deadline, "standard input was not copied"
            time.sleep(0.01)
        process.send_signal(number)
        rest = shown_until(terminal)
    os.close(terminal)
    assert process.returncode == 128 + number
    assert "Traceback" not in rest
    assert not list(scratch.iterdir())


def test_a_closed_standard_input_is_an_empty_file():
    done = subprocess.run(
        ["sh", "-c", '"$@" <&-', "sh", *COMMAND, "report", "-"], capture_output=True
    )
    assert (done.returncode, b"no rows" in done.stderr) == (2, True)


def test_redirected_input_is_not_written_over():
    before = Path("clean.csv").read_bytes()
    with Path("clean.csv").open() as file:
        done = subprocess.run([*COMMAND, "curve", "-", "-o", "clean.csv"], stdin=file)
    assert (done.returncode, Path("clean.csv").read_bytes()) == (2, before)


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rocsolid", "report", "--help"],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "numba", "polars", "rich"}
