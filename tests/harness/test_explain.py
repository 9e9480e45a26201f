"""`paybid explain`, as a student runs it."""

import re
import shlex
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from paybid.harness.lessons import budget, linear_regret, notation, pictures, relations
from paybid.harness.lessons.blocks import Finding, Heading, Table, show
from paybid.harness.lessons.catalog import LESSONS, lesson_on
from paybid.harness.lessons.instance import Choices, Instance, read
from paybid.proofs_checks.engine import registry
from paybid.reference import pushing
from paybid.reference.dag import Dag
from paybid.spec import InvalidInput, formulas
from paybid.spec.statements import statements
from tests.command import exit_status

ROOT = Path(__file__).parents[2]
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.id)


@pytest.fixture
def explain(monkeypatch, capsys):
    """The exit status, and what was printed with its wrapping undone."""
    monkeypatch.setenv("PYTHONSAFEPATH", "")

    def run(arguments):
        return exit_status("explain", *shlex.split(arguments)), " ".join(
            "".join(capsys.readouterr()).split()
        )

    return run


@pytest.fixture
def short_runs(monkeypatch):
    monkeypatch.setattr(linear_regret, "HORIZONS", (20,))
    monkeypatch.setattr(budget, "HORIZONS", (20, 200))


def false_findings(blocks):
    return [block.text for block in blocks if isinstance(block, Finding) and not block.holds]


def column(blocks, heading):
    [table] = [block for block in blocks if heading in getattr(block, "headings", ())]
    return [row[table.headings.index(heading)] for row in table.rows]


@each_lesson
def test_a_lesson_works_its_instance_and_shows_what_breaks(lesson):
    blocks = lesson.blocks()
    _, first_break, *_ = (at for at, block in enumerate(blocks) if isinstance(block, Heading))
    assert any(isinstance(block, Table) for block in blocks[:first_break])
    assert any(isinstance(block, Finding) for block in blocks[first_break:])
    assert false_findings(blocks) == []


@st.composite
def changes(draw, own):
    """Any mix of the options that a lesson takes, with ends of ranges and ties."""
    tick, demand = (
        Fraction(draw(st.sampled_from(["0.2", "0.3", "0.5", "1"]))),
        draw(st.integers(1, 3)),
    )

    def lists(numbers, least, most, repeats):
        typed = st.lists(numbers, min_size=least, max_size=most).map(
            lambda drawn: ",".join(map(show, sorted(drawn, reverse=True)))
        )
        return draw(st.lists(typed, min_size=1, max_size=3 if repeats else 1, unique=True))

    values = st.sampled_from([0.5, 1, 0, 0.05, 0.3, 0.6, 0.999])
    prices = st.integers(0, 1 // tick).map(lambda ticks: ticks * tick)
    typed = Choices(
        values=lists(values, demand, demand, len(own.values) > 1),
        tick=[show(tick)],
        alpha=[draw(st.sampled_from(["1", "0", "0.3", "0.001"]))],
        rivals=lists(prices, 1, 4, len(own.rivals) > 1) * draw(st.booleans()),
        bid=lists(prices, demand, demand, False) * draw(st.booleans()),
        rho=[draw(st.sampled_from(["0.3", "0.001", "0.999"]))],
        eta=[draw(st.sampled_from(["1", "0.001", "100", "default"]))],
    )
    return Choices(*(texts if taken else () for texts, taken in zip(typed, own, strict=True)))


@each_lesson
def test_a_changed_instance_stays_right(lesson, short_runs):
    @settings(max_examples=12, derandomize=True, deadline=None, database=None)
    @given(changes(lesson.own))
    def worked(typed):
        try:
            blocks = lesson.blocks(typed)
        except InvalidInput as refusal:
            assert re.search("at most 24|--alpha times --tick", str(refusal))
            reject()
        assert false_findings(blocks) == []

    worked()


@pytest.mark.parametrize(
    ("name", "typed", "heading", "by_hand"),
    [
        ("theorem-3.1", Choices(), "utility U", ["0.5", "0.9", "0.75", "0.3"]),
        ("theorem-3.1", Choices.of(alpha="0"), "utility U", ["0.5", "1.5", "1.55", "1.5"]),
        ("lemma-c.1", Choices.of(rivals="1,1"), "fast code", ["0.25"] * 4),
        (
            "lemma-c.1",
            Choices.of(values="1", tick="1", rivals="0", eta="3"),
            "fast code",
            ["0.8176", "0.1824"],
        ),
        ("lemma-c.2", Choices(), "q", ["", "1/6", "", ""]),
        ("lemma-c.3", Choices(), "mean over all outcomes", ["0.5", "0.375", "0.25"]),
        ("lemma-c.3", Choices.of(values="1 0.5"), "gain × μ", ["0.5", "0.75", "0.25"]),
        ("theorem-3.4", Choices(), "looks best", ["yes", "no", "no"]),
    ],
)
def test_the_numbers_are_those_worked_by_hand(name, typed, heading, by_hand, short_runs):
    assert column(lesson_on(name).blocks(typed), heading) == by_hand


@pytest.mark.parametrize(
    ("values", "told"),
    [
        ("1 0", "costs 0.25 a round"),
        ("1 0.5", "does no lasting harm"),
        ("1 0.5 0", "ties with a worse one"),
    ],
)
def test_linear_regret_is_claimed_only_where_the_wrong_bid_leads(explain, short_runs, values, told):
    assert told in explain(f"theorem-3.4 {Choices.of(values=values)}")[1]


@pytest.mark.parametrize(
    ("name", "module", "function", "wrong"),
    [
        ("example-1", formulas, "utility", lambda value, payment, alpha: value),
        ("definition-1", formulas, "utility", lambda value, payment, alpha: value - 2 * payment),
        ("eq-3", formulas, "wins", lambda price, threshold: price > threshold),
        ("theorem-3.1", formulas, "path_loss", lambda utility, *_: utility),
        ("lemma-c.1", pushing, "push", lambda dag, factors: factors),
        ("theorem-d.1", formulas, "scaled_sum", lambda old, new, rate, _: old + rate * new),
        ("theorem-3.2", formulas, "paced_loss", lambda *_: 0),
        ("cross-learning", formulas, "cross_utility", lambda seen, *_: seen),
        ("lemma-c.2", formulas, "estimate", lambda weight, played, chance: weight * played),
        ("lemma-c.3", formulas, "estimate", lambda weight, played, chance: weight * played),
        ("repair-1", formulas, "repaired_chance", lambda chance, *_: chance),
        ("algorithm-2", formulas, "dual_step", lambda dual, *_: dual),
    ],
)
def test_a_corrupted_formula_fails_the_lesson(explain, monkeypatch, name, module, function, wrong):
    monkeypatch.setattr(module, function, wrong)
    status, out = explain(f"{name} --alpha 1")
    assert (status, "FAILED" in out) == (1, True)


def test_a_weaker_stop_shows_its_overspend(explain, monkeypatch):
    monkeypatch.setattr(formulas, "may_bid", lambda remaining, demand: remaining > 0)
    status, out = explain("algorithm-2 --no-checks")
    assert status == 1
    assert re.search(
        r'FAILED This should be true.*"No run spends more than 6\.4.*add up to 7\.25', out
    )


def test_a_failed_finding_gives_the_numbers_that_differ(explain, monkeypatch):
    monkeypatch.setattr(formulas, "estimate", lambda weight, played, chance: weight * played)
    assert "They differ: 1/3 against 0.5." in explain("lemma-c.2 --no-checks")[1]


def test_a_formula_that_divides_by_zero_fails_the_lesson(explain, monkeypatch):
    monkeypatch.setattr(formulas, "estimate", lambda weight, played, chance: weight / 0)
    status, out = explain("lemma-c.2 --no-checks")
    assert (status, "ZeroDivisionError" in out) == (1, True)


@each_lesson
def test_each_lesson_has_a_picture_with_titles(lesson, monkeypatch):
    scenario = Instance.scenario
    monkeypatch.setattr(Instance, "scenario", lambda case, horizon: scenario(case, 20))
    panels = pictures.PICTURES[lesson.id](read(lesson.own)).axes
    assert all(panel.get_title() and panel.has_data() for panel in panels)


def test_the_picture_is_of_the_users_instance():
    typed = Choices.of(values="0.9,0.7,0.5,0.2", tick="0.1", alpha="0", rivals="0.6,0.5,0.3,0.1")
    case = read(lesson_on("theorem-3.1").own, typed)
    [panel] = pictures.PICTURES["theorem-3.1"](case).axes
    edges, lit = (lines.get_segments() for lines in panel.collections[:2])
    assert (len(edges), len(lit)) == (len(Dag(case.market, case.values).edges), 5)
    assert "bids (0.5, 0.5, 0.5, 0)" in panel.get_title()

    [panel] = pictures.PICTURES["lemma-c.1"](
        read(lesson_on("lemma-c.1").own, Choices.of(rivals="1,1"))
    ).axes
    assert list(panel.collections[1].get_linewidths()[:3]) == pytest.approx(
        [2, 8**0.5, 2]
    )  # Of 4 paths.


def test_a_market_of_real_size_is_drawn_unit_by_unit():
    values, rivals = ",".join(["0.9"] * 10 + ["0.3"] * 20), ",".join(["0.41"] * 30)

    def drawn(name, **more):
        typed = Choices.of(values=values, tick="0.01", rivals=rivals, **more)
        return pictures.PICTURES[name](read(lesson_on(name).own, typed)).axes[0]

    panel = drawn("theorem-3.1")
    lines = {line.get_label(): list(line.get_ydata()) for line in panel.lines}
    assert lines["the best bid"] == [0.41] * 10 + [0] * 20
    assert list(panel.patches[0].get_data().values[9::10]) == [0.9, 0.6, 0.5]  # Mean values.
    chances = drawn("lemma-c.1", eta="100").collections[0].get_array()
    assert chances[:41, :10].sum() < 1e-6 and chances[:, 9].argmax() == 41
    assert list(chances.sum(0)) == pytest.approx([1] * 30)


def test_the_pictures_read_alone(monkeypatch):
    scenario = Instance.scenario
    monkeypatch.setattr(Instance, "scenario", lambda case, horizon: scenario(case, 20))

    def drawn(name, **typed):
        return pictures.PICTURES[name](read(lesson_on(name).own, Choices.of(**typed)))

    [legend] = drawn("theorem-3.4").legends
    assert [text.get_text() for text in legend.get_texts()] == ["as printed", "the repair"]
    assert drawn("algorithm-2").axes[0].get_title() == "Spend"
    assert [tick.get_text() for tick in drawn("lemma-c.3").axes[0].get_xticklabels()] == [
        "0",
        "0.5",
        "1",
    ]
    assert all(bar.get_height() for bar in drawn("example-1", bid="1,0,0,0,0").axes[0].patches)


@pytest.mark.parametrize(
    ("ending", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_a_plot_is_written_as_its_ending_says(explain, tmp_path, ending, start):
    assert explain(f"figure-1 --values 1,1,1 --tick 0.1 --plot {tmp_path}/dag.{ending}")[0] == 0
    assert (tmp_path / f"dag.{ending}").read_bytes().startswith(start)


def test_a_statement_comes_with_its_lesson_errata_code_and_evidence(explain):
    status, out = explain("Lemma C.3")
    assert status == 0
    assert "lemma-c.3 [refuted]" in out
    for part in (
        "survives as lemma-c.3-corrected",
        "Why is the other estimate biased?",
        "Erratum 1 (false as printed)",
        "What it rests on eq-14 [definition]",
        "run just now counterexample",
        "Next: paybid explain theorem-3.4",
    ):
        assert part in out


def test_a_failing_check_fails_the_command(explain, monkeypatch):
    monkeypatch.setattr(registry.Check, "run", lambda *_: 1 / 0)
    status, out = explain("eq-49")
    assert (status, "ZeroDivisionError" in out) == (1, True)
    assert explain("eq-49 --no-checks")[0] == 0


def test_every_statement_is_listed_and_explained(explain, monkeypatch):
    monkeypatch.setattr(type(LESSONS[0]), "as_worked", lambda *_: [])
    listed = explain("--list")[1]
    for name, statement in statements().items():
        status, out = explain(f"{name} --no-checks")
        assert (status, f"{name} [{statement.verdict}]" in listed) == (0, True)
        assert " ".join(statement.says.split()) in out
        assert not re.search(r"[\\{}]", notation.as_text(statement.formula)), name


def test_code_is_given_by_its_file_and_line():
    path, line = relations.place_of("paybid.reference.dag:Dag.losses").split()[0].split(":")
    assert "def losses" in (ROOT / path).read_text().splitlines()[int(line) - 1]


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\frac{M - U}{1+\alpha} \le 1", "(M - U)/(1+α) ≤ 1"),
        (r"\frac{1}{\eta_T} \sqrt{M T}", "(1/η_T) √(M T)"),
        (r"\frac{e^{-4m}}{8\sqrt{2}}", "(e^(-4m))/(8√2)"),
    ],
)
def test_a_formula_keeps_its_grouping_as_text(latex, text):
    assert notation.as_text(latex) == text


def test_the_tutorial_and_the_listing_follow_the_reading_order(explain):
    order = [lesson.id for lesson in LESSONS]
    taught = re.findall(r"^paybid explain (\S+)", (ROOT / "docs/tutorial.md").read_text(), re.M)
    assert list(dict.fromkeys(taught)) == order
    assert re.findall(r"\b\d+ (\S+) [A-Z]", explain("")[1]) == order
    covered = [name for lesson in LESSONS for name in lesson.statements]
    assert len(set(covered)) == len(covered) and set(covered) <= set(statements())


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("lema-c.1", "the nearest: lemma-c.1"),
        ("--tick 0.5", "name the lesson"),
        ("eq-49 --plot a.svg", "no instance to change or draw"),
        ("eq-3 --plot a.gif", "the ending of a plot's file"),
        ("lemma-c.3 --values 1,1,1 --tick 0.1 --plot a.svg", "at most 150"),
        ("eq-3 --list", "takes no id"),
        ("eq-49 --tick 0.5", "no instance to change"),
        ("eq-3 --rho 0.5", "no --rho; it takes --values, --tick, --alpha, --rivals"),
        ("eq-3 --values 1 --values 0.5", "--values at most 1 time"),
        ("eq-3 --values 1,1,1 --tick 0.1", "286 strategies"),
        ("eq-3 --values 1,1,1,1,1 --tick 0.001", "too many to follow by hand"),
        ("eq-3 --values " + "1," * 31, "1 to 30 numbers"),
        ("lemma-c.1 --eta 0", "--eta must be above 0"),
        ("eq-3 --values ''", "1 to 30 numbers"),
        ("eq-3 --values 0.1,0.5", "non-increasing"),
        ("eq-3 --values 2", "in [0, 1]"),
        ("eq-3 --values nan", "finite number"),
        ("eq-3 --values 0.12345", "three decimals"),
        ("eq-3 --tick 0,5", "one number, such as 0.5"),
        ("eq-3 --tick 0", "tick must be in (0, 1]"),
        ("eq-3 --rivals 0.3", "multiples of the tick, 0.2"),
        ("example-1 --bid 0.5", "5 prices, highest first"),
        ("lemma-c.3 --values 1 --values 1.0", "same context twice"),
        ("lemma-c.3 --values 1 --values 1,1", "one for each unit"),
        ("algorithm-2 --rho 0", "above 0 and below 1"),
        ("theorem-3.5 --alpha 0", "--alpha times --tick"),
    ],
)
def test_a_mistake_is_refused_with_its_reason(explain, arguments, reason):
    status, out = explain(arguments)
    assert status == 2
    assert out.startswith("paybid: ") and reason in out


@pytest.mark.parametrize("typed", ["'0.6, 0.3'", "'(0.6, 0.3)'", "'[.6 .3]'", "3/5,3/10"])
def test_values_may_be_typed_in_the_usual_ways(explain, typed):
    assert explain(f"eq-3 --values {typed}") == explain("eq-3 --values 0.6,0.3")
