"""The verbs that write figures and pages, and the memory budget."""

import hashlib
import re
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

LOGISTIC = "breast_cancer.csv", "-s", "score_logistic"


@pytest.mark.parametrize(
    ("name", "options", "start"),
    [
        ("a.pdf", ["--kind", "pr"], b"%PDF"),
        ("a.png", ["--band", "--at", "youden", "--log-fpr", "--dpi", 50], b"\x89PNG"),
        ("a.svg", ["--by", "fold", "--mean"], b"<?xml"),
    ],
)
def test_plot_writes_the_format_named(run, name, options, start):
    outcome = run("plot", *LOGISTIC, "-o", name, *options)
    assert outcome.status == 0, outcome.err
    assert Path(name).read_bytes().startswith(start)


def test_a_refused_figure_leaves_the_old_file(run):
    Path("a.pdf").write_text("old")
    outcome = run("plot", *LOGISTIC, "-o", "a.pdf", "--kind", "pie")
    assert (outcome.status, Path("a.pdf").read_text()) == (2, "old")
    assert "--kind" in outcome.err


def test_the_html_report_is_of_this_file_and_these_metrics(run):
    assert run("report", "clean.csv", "-m", "pauc@fpr=0:0.25", "-o", "a.html").status == 0
    page = Path("a.html").read_text(encoding="utf-8")
    assert hashlib.sha256(Path("clean.csv").read_bytes()).hexdigest() in page
    assert "pauc@fpr=0:0.25" in page


def test_serve_answers_until_ctrl_c():
    command = [sys.executable, "-m", "rocsolid", "serve", "clean.csv", "--port", "0", "--no-open"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(address, timeout=60) as response:
                assert b"rocsolid" in response.read()
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode in (0, 130)


def test_a_small_memory_budget_changes_no_number(run):
    rows = "".join(f"{n % 3 == 0},{n * 7919 % 100_003}\n" for n in range(1_000_000))
    Path("many.csv").write_text("label,score\n" + rows)
    report = "report", "many.csv", "-m", "auc", "--json"
    sliced = run(*report, "--memory", "10MB").json
    assert sliced["summary"][0]["value"] == run(*report).json["summary"][0]["value"]
    assert "--memory" in run("curve", "many.csv", "--memory", "10MB").err
