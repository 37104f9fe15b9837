"""The page and the saved report, in Chromium."""

import json
import os
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

import rocsolid as rs

DATA = Path(__file__).parent.parent / "data"
EXAMPLES = json.loads((DATA / "reference/worked-examples.json").read_text())
MARKERS = DATA / "reference/markers.csv"
MARKUP = "<img src=x onerror=window.ran=1></script><b>b</b>"

expect.set_options(timeout=60_000)


@pytest.fixture
def page(visit, address):
    return visit(address)


@pytest.fixture(params=["page", "report"])
def either(request, visit, address, tmp_path):
    """The default example, on the page and in a report."""
    if request.param == "page":
        return visit(address)
    rs.roc(EXAMPLES[0]["y_true"], EXAMPLES[0]["y_score"]).report(tmp_path / "report.html")
    return visit((tmp_path / "report.html").as_uri())


def shows(page, metric, value):
    text = value if isinstance(value, str) else f"{float(value):.4f}"
    expect(page.locator(f"[data-metric={metric}] .value")).to_have_text(text)
    expect(page.locator("body")).to_have_attribute("data-state", "ready")


def is_at(page, threshold, tp, fp):
    expect(page.locator("#thresholds [aria-current] td").first).to_have_text(threshold)
    expect(page.locator("[data-rate=tp]")).to_have_text(f"{tp:,}")
    expect(page.locator("[data-rate=fp]")).to_have_text(f"{fp:,}")


def settle(page):
    expect(page.locator("body")).not_to_have_attribute("data-state", "busy")


def paste(page, text):
    page.get_by_text("Paste", exact=True).click()
    page.fill("#pasted", text)


def open_markers(page, *scores):
    page.set_input_files("#file", MARKERS)
    expect(page.locator("#input-error")).to_contain_text("Choose")
    page.select_option("#label", "outcome")
    for score in scores:
        settle(page)
        page.check(f"#score-columns [value={score}]")
    expect(page.locator("#input-error")).to_contain_text("Name it with \u201cPositive class\u201d")
    page.select_option("#positive", "Poor")
    return pl.read_csv(MARKERS).with_columns(poor=pl.col("outcome") == "Poor")


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_each_preset_gives_its_worked_numbers(page):
    for example in [*EXAMPLES[1:], EXAMPLES[0]]:
        page.select_option("#preset", example["name"])
        for metric, key in (("auc", "auc"), ("gini", "gini"), ("ap", "average_precision")):
            shows(page, metric, Fraction(example[key]))
            expect(page.locator("#steps")).to_contain_text(f"= {example[key]} =")
        shows(page, "ks", Fraction(example["youden_j"]))
        shows(page, "prevalence", np.mean(example["y_true"]))
        shows(page, "youden", str(example["youden_thresholds"][0]))
        rows = page.locator("#thresholds tbody tr").all_inner_texts()
        expected = [list(map(str, row)) for row in example["threshold_tp_fp"]]
        assert [row.split("\t")[:3] for row in rows[1:]] == expected[:9]


def test_it_opens_computed_with_the_grid_of_pairs(either):
    shows(either, "auc", 7 / 9)
    is_at(either, "0.6", 3, 1)
    assert either.locator("[data-credit]").all_inner_texts() == list("111011011")
    assert either.locator("[data-chart] .scatterlayer").count() == 5
    expect(either.locator("#notes")).to_contain_text("Only 3 positives")


def test_the_slider_moves_everything_by_keyboard(either):
    marks = either.locator(".mark:not(.ghost)")
    before = [centre(mark) for mark in marks.all()]
    either.locator("#slider").press("ArrowRight")
    is_at(either, "0.7", 2, 1)
    expect(either.locator("[data-rate=precision]")).to_have_text("0.6667")
    assert "sensitivity 0.6667" in either.get_attribute("#slider", "aria-valuetext")
    after = [centre(mark) for mark in marks.all()]
    assert len(after) == 5
    assert all(first != second for first, second in zip(before, after, strict=True))
    drawn = centre(either.locator("[data-chart=gains] .point").nth(3))
    assert centre(either.locator("[data-chart=gains] .mark:not(.ghost)")) == pytest.approx(
        drawn, abs=0.6
    )
    either.locator("#slider").press("End")
    is_at(either, "none", 0, 0)
    either.locator("#slider").press("Home")
    is_at(either, "0.4", 3, 3)


def test_the_curve_the_table_and_a_rule_move_it_too(either):
    either.mouse.click(*centre(either.locator("[data-chart=roc] .point").nth(1)), delay=50)
    is_at(either, "0.9", 1, 0)
    either.locator("#thresholds tbody tr").nth(5).click()
    is_at(either, "0.55", 3, 2)
    either.select_option("#rule", "f1")
    is_at(either, "0.6", 3, 1)
    expect(either.locator("[data-interval=tpr]")).to_have_text(
        "0.4385\u20131.0000"
    )  # Wilson, 3 of 3


def test_costs_prevalence_and_bounds(page):
    page.select_option("#rule", "cost")
    page.fill("#cost_fp", "10")
    page.press("#cost_fp", "Enter")
    is_at(page, "0.9", 1, 0)
    expect(page.locator("#shell")).to_contain_text("--at cost --cost-fp 10")
    page.select_option("#rule", "tpr>=")
    page.fill("#prevalence", "0.1")
    page.press("#prevalence", "Enter")
    expect(page.locator("[data-rate=precision]")).to_have_text("0.2500")  # 0.1 / (0.1 + 0.9 / 3)
    page.fill("#prevalence", "2")
    page.press("#prevalence", "Enter")
    expect(page.locator("#rule-error")).to_contain_text("The prevalence is 2")
    page.select_option("#preset", "tie")
    shows(page, "auc", 19 / 24)
    expect(page.locator("[data-rate=tp]")).to_be_empty()  # not the last example's


def test_paste_with_decimal_commas_and_a_direction(page):
    paste(page, "outcome\trisk\nyes\t0,9\nno\t0,8\nyes\t0,7\nno\t0,1\n")
    shows(page, "auc", 3 / 4)
    expect(page.locator("#preview tbody tr")).to_have_count(4)
    page.select_option("#direction", "lower")
    shows(page, "auc", 1 / 4)
    expect(page.locator("#cut")).not_to_contain_text("\u2265")


def test_upload_with_a_comparison(page):
    rows = open_markers(page, "continuous", "rounded")
    shows(page, "auc", roc_auc_score(rows["poor"], rows["continuous"]))
    cases = json.loads((DATA / "reference/expected.json").read_text())
    expected = next(
        case["expected"]
        for case in cases
        if case["kind"] == "delong_paired" and case["scores"] == ["continuous", "rounded"]
    )
    cells = page.locator("#tables tbody td").all_inner_texts()
    assert cells[:3] == ["continuous", "rounded", f"{expected['difference']:.4f}"]
    assert float(cells[4]) == pytest.approx(expected["p"], abs=5e-5)
    expect(page.locator("[data-chart=roc] .legend li")).to_have_count(3)
    page.locator("#curves").get_by_role("button", name="rounded").click()
    shows(page, "auc", roc_auc_score(rows["poor"], rows["rounded"]))


def test_groups_weights_and_classes_show_per_row(page):
    rows = open_markers(page, "continuous")
    page.select_option("#by", "site")
    page.select_option("#weight", "weight")
    for i, (_, own) in enumerate(sorted(rows.partition_by("site", as_dict=True).items())):
        auc = roc_auc_score(own["poor"], own["continuous"], sample_weight=own["weight"])
        expect(page.locator("#curves tbody tr").nth(i)).to_contain_text(f"{auc:.4f}")
    page.set_input_files("#file", DATA / "reference/multiclass.csv")
    rows = pl.read_csv(DATA / "reference/multiclass.csv")
    expect(page.locator("#curves tbody tr")).to_have_count(4)
    shows(page, "auc", roc_auc_score(rows["label"] == "A", rows["p_A"]))


def test_a_dropped_file_with_many_groups_and_a_paged_table(page):
    rng = np.random.default_rng(0)
    rows = pl.DataFrame({"label": rng.random(6000) < 0.4, "score": rng.random(6000)})
    rows = rows.with_columns(month=np.arange(6000) % 12)
    transfer = page.evaluate_handle(
        "s => { const t = new DataTransfer(); t.items.add(new File([s], 'a.csv')); return t }",
        rows.write_csv(),
    )
    page.dispatch_event("#output", "drop", {"dataTransfer": transfer})
    shows(page, "auc", roc_auc_score(rows["label"], rows["score"]))
    page.select_option("#by", "month")
    page.select_option("#curve", "11")
    rows = rows.filter(month=11).sort("score", descending=True)
    shows(page, "auc", roc_auc_score(rows["label"], rows["score"]))
    expect(page.locator("[data-chart=roc] .legend")).to_contain_text("month 11")
    page.locator("#slider").press("End")
    is_at(page, "none", 0, 0)
    page.click("#looser")
    is_at(page, repr(rows["score"][9]), tp := rows["label"][:10].sum(), 10 - tp)
    expect(page.locator("#paging")).to_have_text("11\u201320 of 501")


def test_bad_input_is_explained_beside_it_and_kept(page):
    for scores, message in (
        ("0.9, 0.8", "6 labels and 2 scores"),
        ("6 5 high 3 2 1", "'high' on row 3"),
        ("6, 5, , 3, 2, 1", "Leave out rows with missing values"),
    ):
        page.fill("#scores", scores)
        expect(page.locator("#input #input-error")).to_contain_text(message)
        expect(page.locator("#scores")).to_have_value(scores)
        expect(page.locator("#stale")).to_be_visible()
    page.check("#drop-missing")
    shows(page, "auc", 5 / 6)
    expect(page.locator("#input-error")).to_be_hidden()


def test_markup_in_names_stays_text_in_the_page_and_its_report(page, visit, tmp_path):
    rows = {
        "label": [MARKUP, "no", MARKUP, "no"],
        f"{MARKUP} score": [4, 3, 2, 1],
        "p": [1, 2, 4, 3],
    }
    content = pl.DataFrame(rows).write_csv().encode()
    page.set_input_files("#file", {"name": f"{MARKUP}.csv", "mimeType": "", "buffer": content})
    page.select_option("#positive", MARKUP)
    shows(page, "auc", 3 / 4)
    with page.expect_download() as download:
        page.click("[data-download=html]")
    download.value.save_as(tmp_path / "report.html")
    for shown in (page, visit((tmp_path / "report.html").as_uri())):
        for place in (
            "#subject",
            "#curves",
            "#tables",
            "[data-chart=roc]",
            "[data-chart=distribution]",
        ):
            expect(shown.locator(place)).to_contain_text(MARKUP)
        assert shown.locator("img[src=x], b:text-is('b')").count() == 0
        assert shown.evaluate("window.ran") is None


def test_downloads(page):
    page.select_option("#table-name", "thresholds")
    found = {}
    for suffix in ("csv", "svg"):
        with page.expect_download() as download:
            page.click(f"[data-download={suffix}]")
        found[download.value.suggested_filename] = download.value.path()
    table = pl.read_csv(found["thresholds.csv"]).select("threshold", "tp", "fp")
    assert list(map(list, table.rows()[1:])) == EXAMPLES[0]["threshold_tp_fp"]
    assert "AUC 0.778" in found["roc.svg"].read_text()


def test_the_commands_shown_give_the_same_numbers(page):
    def check(auc):
        shows(page, "auc", auc)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        for name, command in (("python", [sys.executable, "-c"]), ("shell", ["sh", "-ec"])):
            command.append(page.inner_text(f"#{name}"))
            ran = subprocess.check_output(
                command, cwd=MARKERS.parent, env=os.environ | {"PATH": path}
            )
            assert f"{auc:.4f}" in ran.decode()

    check(7 / 9)
    rows = open_markers(page, "continuous", "ordinal")
    page.select_option("#direction", "lower")
    check(roc_auc_score(rows["poor"], -rows["continuous"]))


def test_the_given_file_opens_and_other_tabs_do_not_see_it(visit, serving):
    rows = pl.read_csv(DATA / "reference/rare.csv")
    with serving(DATA / "reference/rare.csv") as address:
        shows(visit(address), "auc", roc_auc_score(rows["label"], rows["probability"]))
        other = visit(address.partition("#")[0])
        shows(other, "auc", 7 / 9)
        assert "rare" not in other.content()


def test_nothing_overflows_a_phone(either):
    either.set_viewport_size({"width": 360, "height": 740})
    expect(either.locator("[data-chart=roc] .main-svg").first).to_have_attribute(
        "width", re.compile(r"^3\d\d$")
    )
    assert either.evaluate("document.documentElement.scrollWidth") == 360
