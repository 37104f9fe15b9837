import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from rocsolid.cli.app import rocsolid

ROOT = Path(__file__).parents[2]


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        assert self.status in (0, 1), self.err
        return json.loads(self.out, parse_constant=refuse)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Work in an empty folder that holds six rows of AUC 7/9, and the example file."""
    shutil.copy(ROOT / "tests/data/files/clean.csv", tmp_path)
    shutil.copy(ROOT / "examples/breast_cancer.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run():
    def invoke(*arguments, stdin=None):
        result = CliRunner().invoke(
            rocsolid, list(map(str, arguments)), input=stdin, catch_exceptions=False
        )
        return Outcome(result.exit_code, result.stdout, result.stderr)

    return invoke
