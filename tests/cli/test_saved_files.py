"""Files as people save them, as text and as workbooks, give 7/9 or name the cause."""

import csv
import json
from pathlib import Path

import pytest
import xlsxwriter

FILES = Path(__file__).parents[1] / "data" / "files"
CASES = json.loads((FILES / "index.json").read_text(encoding="utf-8"))
SPELT_OUT = {"both candidate columns": "'a', 'b'"}
# The encoding and the separator with which a spreadsheet would open the file.
OPENED_WITH = {
    "excel-german.csv": ("cp1252", ";"),
    "excel-unicode-text.txt": ("utf-16", "\t"),
    "semicolon-decimal-comma.csv": ("utf-8", ";"),
    "no-header-tabs.tsv": ("utf-8", "\t"),
}
SHEETS = [case for case in CASES if case["file"].endswith(".csv") or case["file"] in OPENED_WITH]


def name(case):
    return " ".join([case["file"], *case["args"]])


def check(outcome, case, place="line"):
    facts = ["totals", "line 8"] if case["file"] == "totals-row.csv" else case.get("must_name")
    if facts is None:
        assert outcome.json["summary"][0]["value"] == 7 / 9
        return
    assert (outcome.status, outcome.out) == (2, "")
    for fact in facts:
        assert SPELT_OUT.get(fact, fact).replace("line", place) in outcome.err


@pytest.mark.parametrize("case", CASES, ids=name)
def test_text(run, case):
    check(run("report", FILES / case["file"], *case["args"], "--json"), case)


@pytest.mark.parametrize("case", CASES, ids=name)
def test_standard_input(run, case):
    content = (FILES / case["file"]).read_bytes()
    check(run("report", "-", *case["args"], "--json", stdin=content), case)


@pytest.mark.parametrize("case", SHEETS, ids=name)
def test_workbook(run, case):
    encoding, separator = OPENED_WITH.get(case["file"], ("utf-8-sig", ","))
    lines = (FILES / case["file"]).read_text(encoding).splitlines()
    with xlsxwriter.Workbook("saved.xlsx", {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(csv.reader(lines, delimiter=separator)):
            sheet.write_row(number, 0, row)
    check(run("report", "saved.xlsx", *case["args"], "--json"), case, place="row")
