import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from paybid.harness.judge.results import CheckResult, Report
from paybid.harness.judge.wire.failures import Failure, Mismatch
from paybid.harness.judge.wire.protocol import Hello, Offer
from paybid.harness.pages import implementation
from tests.command import PAYBID
from tests.harness.pages.writing import MARKUP, write_report

ROOT = Path(__file__).parents[3]
PHONE, DESKTOP = 390, 1280


@pytest.fixture(scope="session")
def paper_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    with pytest.MonkeyPatch.context() as patch:
        assert write_report(patch, path) == 0
    return path


@pytest.fixture(scope="session")
def program_page(tmp_path_factory):
    """A program that puts markup, and characters that act, wherever its words are quoted."""
    said = f"{MARKUP}\x1b\u202e\ud800"
    failure = Failure(
        "wrong-answer", said, [Mismatch(said, said, "1")], (Hello(),), said, repeat=said
    )
    results = [CheckResult("clear", "clear", "it clears", ("eq-3",), "failed", failure=failure)]
    report = Report(0, Offer(1, said, (said,), (said,), False), results, [said])
    path = tmp_path_factory.mktemp("check") / "check.html"
    path.write_text(implementation.html(report), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def failing_page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("failing")
    options = ["--only", "count-small", "--save", folder, "--report", folder / "check.html"]
    faulty = [sys.executable, "-m", "tests.gallery", "strict-overbidding-rule"]
    assert subprocess.run([*PAYBID, "check", *options, "--", *faulty], cwd=ROOT).returncode == 1
    return folder / "check.html"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # Only make test-all installs it.

    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(params=[PHONE, DESKTOP])
def visit(browser, request):
    """Opens a page at each width. It must ask for nothing, complain of nothing, and fit."""
    width, heard = request.param, []
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    page.set_default_timeout(120_000)
    page.on("request", lambda asked: asked.is_navigation_request() or heard.append(asked.url))
    page.on("console", lambda message: heard.append(message.text))
    page.on("pageerror", heard.append)

    def opened(path, place=""):
        page.goto(path.as_uri() + place)
        return page

    yield opened
    assert heard == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.close()
