"""Run every example in the README and the docs, and compare what the pages say they print."""

import contextlib
import io
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def run_python(code, namespace):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(code, namespace)
    return output.getvalue()


def run_commands(block):
    output = ""
    for line in block.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["rocsolid"] and words[1] != "serve":
            run = subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True)
            assert run.returncode == 0, f"{line}\n{run.stdout}{run.stderr}"
            output += run.stdout
    return output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, tmp_path, monkeypatch):
    text = page.read_text()
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    if "import torch" in text:
        pytest.importorskip("torch")
    if "pyspark" in "".join(
        code for kind, code in BLOCK.findall(text) if kind == "python"
    ) and not shutil.which("java"):
        pytest.skip("Spark needs Java")
    matplotlib.use("agg")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace, printed = {"__name__": "__main__"}, ""
    for kind, code in BLOCK.findall(text):
        if kind == "python":
            printed = run_python(code, namespace)
        elif kind == "sh":
            printed = run_commands(code)
        elif kind == "text output":
            assert " ".join(code.split()) in " ".join(printed.split())
