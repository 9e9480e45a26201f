"""The report on the paper and the report on a program, as files and in a browser."""

import shutil
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from paybid.harness.commands import report as command
from paybid.harness.judge.cases import checks
from paybid.harness.judge.results import CheckResult, Report
from paybid.harness.judge.wire.failures import Failure, Mismatch
from paybid.harness.judge.wire.protocol import Hello, Offer
from paybid.harness.lessons import catalog, linear_regret
from paybid.harness.lessons.blocks import Finding
from paybid.harness.lessons.relations import foundations
from paybid.harness.pages import dependencies, figures, implementation, paper
from paybid.proofs_checks.engine import ledger
from paybid.spec.statements import errata, statements
from tests.command import PAYBID, exit_status

VERDICTS = {name: statement.verdict for name, statement in statements().items()}
MARKUP = '</pre></title><script>document.title = "ran"</script><img src=x> {{ 7*7 }} &amp;'
ALWAYS_ONE = """
import json, sys
for request in map(json.loads, sys.stdin):
    print("<i>counting", file=sys.stderr, flush=True)
    offer = {"protocol": 1, "name": "<b>one", "ops": ["count"], "algorithms": [], "budget": False}
    print(json.dumps({"id": request["id"], "count": "1", **offer}), flush=True)
"""


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, attribute):
        return [found[attribute] for _, found in self.tags if attribute in found]

    def count(self, tag):
        return sum(name == tag for name, _ in self.tags)

    def assert_self_contained(self):
        ids = self.all("id")
        assert len(set(ids)) == len(ids)
        assert set(self.all("href")) <= {f"#{name}" for name in ids}
        assert all(source.startswith("data:") for source in self.all("src"))
        assert self.count("script") == self.count("link") == 0


def write_report(patch, path, failing=""):
    """The command with short runs, and stand-in evidence: the checks have tests of their own."""

    def stand_in(chosen):
        evidence = (
            ledger.Evidence(each.name, each.kind, "a < b", 1, failure=failing * (place == 0))
            for place, each in enumerate(ledger.checks_on(chosen))
        )
        return ledger.rows(chosen, evidence)

    patch.setattr(command, "run_with_progress", stand_in)
    patch.setattr(figures, "HORIZON", 200)
    patch.setattr(figures, "LONG_HORIZONS", (100, 1000))
    patch.setattr(linear_regret, "HORIZONS", (100,))
    return exit_status("report", "--out", str(path))


@pytest.fixture(scope="module")
def paper_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    with pytest.MonkeyPatch.context() as patch:
        assert write_report(patch, path) == 0
    return path


@pytest.fixture(scope="module")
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


def test_the_report_holds_every_statement_erratum_lesson_and_figure(paper_page):
    page = Parsed(paper_page.read_text("utf-8"))
    page.assert_self_contained()
    lessons = (f"lesson-{lesson.id}" for lesson in catalog.LESSONS)
    assert {*statements(), *(f"erratum-{n}" for n in errata()), *lessons} <= set(page.all("id"))
    assert page.count("figure") == 7
    assert page.count("math") == sum(bool(each.formula) for each in statements().values())
    assert "\\" not in page.text, "a LaTeX command was not typeset"
    assert page.count("sub") > 0 and "η_t" not in page.text
    assert "a < b" in page.text and "FAILED" not in page.text


def test_a_failed_check_or_lesson_shows_on_the_page_and_in_the_status(
    monkeypatch, tmp_path, capsys
):
    false = replace(catalog.LESSONS[0], worked=lambda case: [Finding("1 is 2", False)])
    monkeypatch.setattr(paper, "LESSONS", [false])
    monkeypatch.setattr(figures, "plots", list)
    assert write_report(monkeypatch, tmp_path / "r.html", failing="it <broke>") == 1
    text = Parsed((tmp_path / "r.html").read_text("utf-8")).text
    assert "did not come out as recorded" in text
    assert "FAILED: it <broke>" in text and "FAILED: 1 is 2" in text
    assert "the lesson on example-1" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["missing/report.html", "."])
def test_a_place_that_cannot_be_written_is_refused(monkeypatch, tmp_path, capsys, name):
    assert write_report(monkeypatch, tmp_path / name) == 2
    assert "folder that exists" in capsys.readouterr().err


def test_the_bars_are_the_means_worked_by_hand():
    known, printed, repaired = (
        [[bar.get_height() for bar in bars] for bars in panel.containers]
        for panel in figures.estimator_means().figure.axes
    )
    assert known == [[0.5, 0.25, 0.5]] * 2
    assert printed == [[0.5, 0.75, 0.5], [0.5, 0.375, 0.25]]
    assert repaired[:3] == [[0.5, 0.25, 0.5], [0.5, 0.125, 0.25], [0.5, 0.1875, 0.375]]


def test_the_drawing_keeps_every_dependence_and_no_boxes_overlap():
    drawing = dependencies.draw(VERDICTS)
    boxes = {box.id: box for box in drawing.boxes}

    def reached(name):
        below = {link.below for link in drawing.links if link.above == name}
        return below.union(*map(reached, below))

    assert {name for name, verdict in VERDICTS.items() if verdict == "refuted"} <= set(boxes)
    for name, box in boxes.items():
        assert reached(name) == foundations(name) & set(boxes)
        assert all(boxes[below].x + boxes[below].width < box.x for below in reached(name))
        beside = [other.y for other in boxes.values() if other.x == box.x and other != box]
        assert all(abs(y - box.y) > drawing.box_height for y in beside)


def test_all_that_rests_on_a_refuted_or_failed_statement_is_marked():
    def marked(verdicts):
        return {box.id for box in dependencies.draw(verdicts).boxes if box.undermined}

    assert {"theorem-3.4", "theorem-4.1"} <= marked(VERDICTS)
    assert not {"lemma-c.3", "repair-1", "lemma-c.1"} & marked(VERDICTS)
    assert {"eq-20", "lemma-c.1", "theorem-d.1"} <= marked(VERDICTS | {"eq-9": "failed"})


def test_a_programs_words_stay_text(program_page):
    html = program_page.read_text("utf-8")
    page = Parsed(html)
    page.assert_self_contained()
    assert page.count("img") == 0
    assert page.text.count(f"{MARKUP}\\x1b\\u202e\\ud800") >= 9


def check(folder, *arguments):
    return subprocess.run(
        [*PAYBID, "check", *arguments], cwd=folder, capture_output=True, text=True
    )


def test_check_writes_a_programs_failure_as_a_page(tmp_path):
    (tmp_path / "one.py").write_text(ALWAYS_ONE)
    run = check(tmp_path, "-x", "--report", "page.html", "--", sys.executable, "one.py")
    assert run.returncode == 1, run.stderr
    page = Parsed((tmp_path / "page.html").read_text("utf-8"))
    page.assert_self_contained()
    for words in ("Checks of <b>one", "A check failed", "demand 1", "<i>counting", "--case"):
        assert words in page.text
    assert page.count("b") == page.count("i") == 0
    assert all(each.id in page.text for each in checks.select(()))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [(["missing/a.html"], "folder that exists"), (["a", "--json", "a"], "named twice")],
)
def test_check_refuses_a_bad_place_for_its_page_before_it_runs(tmp_path, arguments, reason):
    run = check(tmp_path, "--report", *arguments, "--", "no-such-program")
    assert (run.returncode, reason in run.stderr) == (2, True)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # Only make test-all installs it.

    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def opened(browser, path, width=1280):
    """The page, and a list of all that it asks for or complains of."""
    page, heard = browser.new_page(viewport={"width": width, "height": 800}, offline=True), []
    page.on("request", lambda request: heard.append(request.url))
    page.on("console", lambda message: heard.append(message.text))
    page.goto(path.as_uri())
    return page, heard


@pytest.mark.external
@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("which", ["paper_page", "program_page"])
def test_a_page_loads_alone_and_fits_the_window(browser, request, which, width):
    path = request.getfixturevalue(which)
    page, heard = opened(browser, path, width)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert heard == [path.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


@pytest.mark.external
def test_a_box_traces_its_links_and_opens_its_typeset_statement(browser, paper_page):
    page, _ = opened(browser, paper_page)
    box, link = page.locator('svg a[href="#theorem-3.4"]'), '[data-ends="lemma-c.3 theorem-3.4"]'
    box.hover()
    assert page.locator(link).evaluate("path => getComputedStyle(path).stroke") == "rgb(0, 0, 0)"
    fraction = page.locator('[id="theorem-3.4"] mfrac').first
    assert not fraction.is_visible()
    box.click()
    fraction.wait_for()
    above, below = (part.bounding_box() for part in fraction.locator("> *").all())
    assert 0 < above["y"] < above["y"] + above["height"] <= below["y"] < 800


@pytest.mark.external
def test_the_browser_shows_a_programs_markup_and_does_not_run_it(browser, program_page):
    page, _ = opened(browser, program_page)
    assert page.title().startswith(f"paybid check: {MARKUP}")
    assert MARKUP in page.inner_text("pre")
    assert page.locator("script, img").count() == 0
