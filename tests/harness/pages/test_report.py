"""The report on the paper and the report on a program, as files."""

import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from paybid.harness.judge.cases import checks
from paybid.harness.lessons import catalog, notation
from paybid.harness.lessons.blocks import Finding
from paybid.harness.lessons.relations import foundations
from paybid.harness.pages import dependencies, figures, mathml, paper, prose
from paybid.proofs_checks.checks.bandits.linear_regret import printed_expected_regret_is_linear
from paybid.proofs_checks.instances.games import regret_bound
from paybid.proofs_checks.lean.record import read_record
from paybid.reference import make_learner
from paybid.spec import Market
from paybid.spec.statements import errata, statements
from tests.command import PAYBID
from tests.harness.pages.writing import MARKUP, write_report

VERDICTS = {name: statement.verdict for name, statement in statements().items()}
PAPER = "https://arxiv.org/abs/2606.29252"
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
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if not self.cdata_elem:  # A script or a style sheet.
            self.text += data

    def all(self, attribute):
        return [found[attribute] for _, found in self.tags if attribute in found]

    def count(self, tag):
        return sum(name == tag for name, _ in self.tags)

    def assert_self_contained(self):
        ids = self.all("id")
        assert len(set(ids)) == len(ids)
        assert set(self.all("href")) <= {PAPER, *(f"#{name}" for name in ids)}
        assert not self.all("src") and self.count("link") == 0


def test_the_report_holds_every_statement_erratum_lesson_and_figure(paper_page):
    page = Parsed(paper_page.read_text("utf-8"))
    page.assert_self_contained()
    lessons = (f"lesson-{lesson.id}" for lesson in catalog.LESSONS)
    assert {*statements(), *(f"erratum-{n}" for n in errata()), *lessons} <= set(page.all("id"))
    assert sum(name.startswith("plot-") for name in page.all("id")) == 8
    in_the_proof = paper.REPAIR.read_text("utf-8").count("```math")
    assert in_the_proof > 10 and "The proof" in page.text
    in_the_ledger = sum(bool(each.formula) for each in statements().values())
    assert page.all("class").count("formula scrolls") == in_the_proof + in_the_ledger
    assert all(theorem.statement in page.text for theorem in read_record().theorems)
    assert "\\" not in page.text, "a LaTeX command was not typeset"
    lessons = re.findall(r'<div class="lesson">.*?</details>', paper_page.read_text("utf-8"), re.S)
    assert len(lessons) == len(catalog.LESSONS) and "`" not in "".join(lessons)
    assert page.count("sub") > 0 and "η_t" not in page.text
    assert "a < b" in page.text and "FAILED" not in page.text


def test_each_figure_reads_alone(paper_page):
    html = paper_page.read_text("utf-8")
    plots = re.findall(r'<svg class="plot".*?</svg>', html, re.S)
    with_axes = [Parsed(plot).text for plot in plots if "source<" not in plot]
    assert len(with_axes) == 12
    assert sum("rotate(-90" in plot for plot in plots) == 12, "a y axis has no label"
    assert not [text for text in with_axes if "bandit-" in text or "(s)" in text]


def test_the_drawn_bounds_are_those_that_the_ledger_finds():
    least, repaired, claimed = (dict(line.get_xydata()) for line in figures.regret_bounds().lines)
    assert (
        f"at least {least[1e6]:,.0f} against {claimed[1e6]:,.0f}"
        in printed_expected_regret_is_linear()
    )
    settings = make_learner(Market(1, 1, 0.5), "bandit-unknown", horizon=1000).settings
    assert repaired[1000] == pytest.approx(regret_bound(settings, 1000))


def test_every_symbol_of_every_formula_is_defined():
    for name, statement in statements().items():
        typeset = mathml.typeset(statement.formula or "1")
        letters = set(re.findall(r"<mi[^>]*>(\w)</mi>", typeset))
        defined = set("".join(notation.symbols_in(statement)).replace("Ē", "E"))
        assert letters - set("nb" * ("{nb}" in statement.formula)) <= defined, name


def test_a_formula_wraps_only_outside_its_brackets():
    pieces = mathml.typeset(r"a \le (1+b)^2 + \frac{c+d}{e}, \qquad x = [y - z]").split("<wbr>")
    assert [Parsed(piece).text for piece in pieces] == ["a", "≤(1+b)2", "+c+de,", "x", "=[y−z]"]


def test_no_formula_writes_an_expectation_or_a_chance_with_a_plain_letter():
    for name, statement in statements().items():
        assert not re.search(r"(?<![{\w])[EP](\[|_\{p\}|\^t\()", statement.formula), name
    assert "𝟙" in mathml.typeset(statements()["eq-16"].formula)


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("Lemma C.3(3) and Theorem 3.4.", ["lemma-c.3", "theorem-3.4"]),
        ("Eqs. (4), (5) and (7), but not (9)", ["eq-4", "eq-5", "eq-7"]),
        ("Algorithms 3 and 6; Theorem 9.9; erratum 9", ["algorithm-3", "algorithm-6", "erratum-9"]),
        ("(repair-1, and repair-1-budget)", ["repair-1", "repair-1-budget"]),
        ("By Eq. (3), 2 units <win>", ["eq-3"]),
    ],
)
def test_the_papers_names_become_links(text, targets):
    page = Parsed(prose.linked(text))
    assert page.all("href") == [f"#{target}" for target in targets]
    assert page.text.replace("\xa0", " ") == text


def test_a_failed_check_or_lesson_shows_on_the_page_and_in_the_status(
    monkeypatch, tmp_path, capsys
):
    false = replace(catalog.LESSONS[0], worked=lambda case: iter([Finding("1 is 2", False)]))
    monkeypatch.setattr(paper, "LESSONS", [false])
    monkeypatch.setattr(figures, "plots", list)
    assert write_report(monkeypatch, tmp_path / "r.html", failing="it <broke>") == 1
    text = Parsed((tmp_path / "r.html").read_text("utf-8")).text
    assert "did not come out as recorded" in text
    assert "FAILED: it <broke>" in text and 'FAILED: This should be true, and is not: "1 is' in text
    assert "the lesson on example-1" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["missing/report.html", "."])
def test_a_place_that_cannot_be_written_is_refused(monkeypatch, tmp_path, capsys, name):
    assert write_report(monkeypatch, tmp_path / name) == 2
    assert "folder that exists" in capsys.readouterr().err


def test_the_bars_are_the_means_worked_by_hand():
    known, printed, repaired = (
        [[bar.get_height() for bar in bars] for bars in panel.containers]
        for panel in figures.estimator_panels()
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
    assert page.count("img") == page.count("script") == 0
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
    assert f"paybid check -x --report page.html -- {sys.executable} one.py" in page.text
    assert re.search(rf"Folder{re.escape(str(tmp_path))}\s+Date\d{{4}}-\d\d-\d\d \d\d:", page.text)
    assert page.count("b") == page.count("i") == 0
    assert all(each.id in page.text for each in checks.select(()))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [(["missing/a.html"], "folder that exists"), (["a", "--json", "a"], "named twice")],
)
def test_check_refuses_a_bad_place_for_its_page_before_it_runs(tmp_path, arguments, reason):
    run = check(tmp_path, "--report", *arguments, "--", "no-such-program")
    assert (run.returncode, reason in run.stderr) == (2, True)
