"""The calculator page in a real browser, and the size of a large report."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from harness import heading, limit, scores, wanted
from playwright.sync_api import Page, sync_playwright

import rocsolid as rs

UPLOAD, SLIDER, REPORT = (
    "page: 1M-row upload to results",
    "page: slider, slowest of 100 moves",
    "report: size at 10M rows",
)

# From the slider's event until the new numbers have been painted.
_MOVE = """async (share) => {
    const slider = document.getElementById("slider"), start = performance.now();
    const shown = new Promise((done) =>
        new MutationObserver(done).observe(document.getElementById("cut"), { childList: true }));
    slider.value = Math.round(share * slider.max);
    slider.dispatchEvent(new Event("input"));
    await shown;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


def upload(page: Page, address: str, file: Path, expected: str) -> float:
    page.goto(address)
    page.wait_for_selector("body[data-state=ready]")
    time.sleep(1)  # as long as it takes someone quick to find a file
    start = time.perf_counter()
    page.set_input_files("#file", file)
    page.wait_for_function(
        """(auc) => document.body.dataset.state === "ready"
            && document.querySelector("[data-metric=auc] .value").textContent === auc""",
        arg=expected,
    )
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    return time.perf_counter() - start


def browse(folder: Path) -> None:
    labels, values = scores(1_000_000)
    file = folder / "scores.csv"
    pl.DataFrame({"label": labels.astype(np.int8), "score": values}).write_csv(file)
    command = [sys.executable, "-c", "import rocsolid.web as w; w.serve(None, 0, False)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1400, "height": 900})
                expected = f"{rs.auc(labels, values):.4f}"
                times = [upload(page, address, file, expected) for _ in range(3)]
                limit(f"{UPLOAD}, first", times[0], 1.5, "s")
                limit(f"{UPLOAD}, later", max(times[1:]), 1.5, "s")
                moves = [page.evaluate(_MOVE, s) for s in np.random.default_rng(0).random(100)]
                limit("page: slider, median move", float(np.median(moves)), 50, "ms")
                limit(SLIDER, max(moves), 50, "ms")
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        if any(map(wanted, (UPLOAD, SLIDER, REPORT))):
            heading("The page and the report")
        if wanted(UPLOAD) or wanted(SLIDER):
            browse(Path(folder))
        if wanted(REPORT):
            path = Path(folder, "report.html")
            rs.roc(*scores(10_000_000)).report(path)
            limit(REPORT, path.stat().st_size / 1e6, 8, "MB")
            labels, values = scores(10_000_000)
            rs.roc(labels, values, by=np.arange(labels.size) % 8).report(path)
            limit(f"{REPORT}, 8 curves", path.stat().st_size / 1e6, 8, "MB")


if __name__ == "__main__":
    main()
