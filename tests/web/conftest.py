import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def start(*arguments, **options):
        command = [sys.executable, "-c", "import rocsolid.cli as cli; cli.main()", "serve"]
        command += [*map(str, arguments), "--port", "0", "--no-open"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
            try:
                yield re.search(r"http\S+", server.stdout.readline())[0]
            finally:
                server.terminate()

    return start


@pytest.fixture(scope="session")
def address(serving):
    with serving() as found:
        yield found


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, timeout=90, trust_env=False) as client:
        yield client


# Playwright keeps an event loop running in this thread, which other tests must not inherit.
@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not on PATH. Install it to test the page and the report.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Open a page. The test fails if it errs, breaks its policy or calls another host."""
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    context.set_default_timeout(90_000)  # the first run compiles
    problems = []

    def open_page(url):
        own = re.match(r"http://127\.0\.0\.1:\d+/|file:.*", url)[0]

        def check(route):
            if route.request.url.startswith(own):
                route.continue_()
            else:
                problems.append(route.request.url)
                route.abort()

        page = context.new_page()
        page.route("**/*", check)
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "console", lambda m: "Content Security Policy" in m.text and problems.append(m.text)
        )
        page.goto(url)
        page.wait_for_selector("body[data-state=ready], body[data-state=failed]")
        return page

    yield open_page
    context.close()
    assert problems == []
