"""The scenarios at production size reach what they set out to, and spare a slow program."""

from functools import cache
from itertools import combinations, product

import msgspec
import pytest

from paybid.harness.judge import allowance, coverage, text
from paybid.harness.judge.cases import ahead, checks, inputs
from paybid.harness.judge.cases.checks import CHECKS, conversation, scenarios, select
from paybid.harness.judge.cases.loads import covering
from paybid.harness.judge.cases.scenarios import Work
from paybid.harness.judge.oracle.conditioning import Gauge, Unfair
from paybid.harness.judge.oracle.trial import TooSlow, put
from paybid.harness.judge.verdicts import judge
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.programs import InProcess
from paybid.harness.judge.wire.protocol import Market, Observe, Probabilities, Sample, Start
from paybid.harness.judge.wire.session import Session
from paybid.spec import PROTOCOL_ALGORITHMS
from tests.harness.judge.variants_of_ours import EVERYTHING, variant

OFFER = msgspec.structs.replace(EVERYTHING, max_demand=100, max_ticks=1000)
# Each learner's cases take some seconds to make, so the gate measures one of each kind of feedback.
ALGORITHMS = [
    pytest.param(name, marks=[pytest.mark.external] * (name not in ("full", "bandit-unknown")))
    for name in PROTOCOL_ALGORITHMS
]
LEAST = {
    "demand": 100,
    "top bid": 1000,
    "running total": 2**8,
    "rounds": 2**16,
    "paced rounds": 2**12,
    "contexts": 2**10,
    "contexts in a round": 2**8,
    "rounds between visits": 2**10,
    "bits in a count": 22,
    "1 in 2^k bids allowed": 53,
}
CLASSES = {
    "demand": (1, 3, 10, 19),
    "top bid": (3, 10, 37, 100),
    "rounds": (5, 70, 300),
    "contexts": (19, 70, 300),
    "contexts in a round": (19, 70),
}


@cache
def measured(*names):
    cases = {
        (name, scenario.name): conversation(CHECKS[name], scenario, 0, OFFER)
        for name in names
        for scenario in scenarios(CHECKS[name], OFFER, "default")
        if scenario.work
    }
    assert [name for name, case in cases.items() if not case] == [], "no fair case was found"
    return [reach for case in cases.values() for reach in coverage.measure(case)]


def of_learner(algorithm):
    return measured(f"{algorithm}-capacity", f"{algorithm}-budget-capacity")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_dimension_goes_far_for_probabilities_and_for_draws(algorithm):
    by_op = {each.op: each.sizes for each in coverage.furthest(of_learner(algorithm))}
    assert by_op["sample"]["draws"] > 2**17 and by_op["sample"]["running total"] > 2**10
    least = LEAST
    if algorithm == "full":
        least = LEAST | dict.fromkeys(
            ("supply", "rivals", "paced rounds", "rounds between visits"), 2**16
        )
    for op, (name, size) in product(("probabilities", "sample"), least.items()):
        assert by_op[op][name] >= size, (op, name)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("op", ["probabilities", "sample"])
def test_the_classes_meet_in_pairs_in_what_is_sent(algorithm, op):
    sent = [each.sizes for each in of_learner(algorithm) if each.op == op]
    unmet = [
        (one, low, other, least)
        for one, other in combinations(CLASSES, 2)
        for low, least in product(CLASSES[one], CLASSES[other])
        if not any(sizes[one] >= low and sizes[other] >= least for sizes in sent)
    ]
    # A round of bandit-known makes a pass for each context.
    costly = {"rounds", "contexts"}, {"rounds", "contexts in a round"}
    assert [
        pair for pair in unmet if algorithm != "bandit-known" or {*pair[::2]} not in costly
    ] == []


def test_the_auctions_go_far():
    sizes = {
        each.op: each.sizes
        for each in coverage.furthest(measured("clear-large", "count-large", "best-large"))
    }
    assert all((each["demand"], each["top bid"]) == (100, 1000) for each in sizes.values())
    assert sizes["count"]["bits in a count"] > 192
    assert min(sizes[op][name] for op in ("clear", "best") for name in ("supply", "rivals")) > 2**16
    assert sizes["best"]["rounds"] > 2**16


def test_sizes_are_measured_from_the_requests():
    market, one, other = Market(1, 3, 0.25, 1.0, "win"), (1.0,), (0.3,)
    played = Observe(one, (1,), competing=(0, 0, 0, 0, 1))
    case = (
        Start(market, "full", 0.1, "none", 0),
        Sample(other, 7),
        *[played] * 3,
        Sample(one, 100),
        Probabilities(other, ((0,), (1,), (4,))),
        Probabilities(other, ((4,),)),  # It overbids, so its chance shows no error.
    )
    *_, drawn, asked = coverage.measure(case)
    assert drawn.sizes["draws"] == 207
    assert list(map(asked.sizes.get, coverage.DIMENSIONS)) == [
        *(1, 4, 1, 3, 5),
        *(3, 0, 2, 2, 3),
        *(None, 2, 1),
    ]


def test_a_covering_has_every_pair_that_it_can_afford():
    classes = {"demand": (1, 2, 9), "top": (1, 2, 9), "rounds": (1, 5), "steep": (False, True)}
    loads = list(covering(classes, lambda load: load.demand * load.top, 18))
    met = {pair for load in loads for pair in combinations(load._asdict().items(), 2)}
    unmet = {
        pair
        for one, other in combinations(classes, 2)
        for pair in product(*([(name, size) for size in classes[name]] for name in (one, other)))
    }
    assert unmet - met == {(("demand", 9), ("top", 9))}
    assert len(loads) < 12


@pytest.mark.parametrize(("demand", "ticks"), [(2, 3), (500, 4200), (10**9, 10**9)])
def test_sizes_follow_the_declared_limits_down_and_up(demand, ticks):
    offer = msgspec.structs.replace(OFFER, max_demand=demand, max_ticks=ticks)
    for check in select("*-capacity,clear-large,count-large,best-large"):
        sizes = [each.sizes for each in scenarios(check, offer, "default") if each.work]
        assert max(each["demand"] for each in sizes) == min(demand, 1000), check.id
        assert max(each["top bid"] for each in sizes) == min(ticks, 100_000), check.id
    random = checks.Random(0)
    assert all(1 / inputs.tick_with(random, 4200) < 4201 for _ in range(100))


@pytest.mark.parametrize("depth", ["default", "deep"])
def test_names_are_unique_and_a_deep_run_adds_to_the_basic_ones(depth):
    for check in CHECKS.values():
        names = [each.name for each in scenarios(check, OFFER, depth)]
        assert len(set(names)) == len(names) > 0, check.id
        assert {each.name for each in scenarios(check, OFFER, "quick")} <= set(names)


class Slow(InProcess):
    """Charges its session a fixed time for each reply, without taking it."""

    seconds = 0.002

    def exchange(self, lines, seconds):
        self.session.waited += self.seconds
        return super().exchange(lines, seconds)


def slow_session():
    program = Slow(variant(hello={"max_demand": 3, "max_ticks": 10}))
    program.session = Session(program)
    return program.session


def test_a_slow_program_passes_and_is_told_what_was_not_reached():
    with slow_session() as session:
        report = judge(session, select("full-budget-capacity"))
    [result], said = report.results, " ".join(text.summary(report).split())
    assert (result.status, report.exit_status) == ("passed", 0)
    assert any(name.startswith("late-stop") for name in result.too_slow)
    assert "Not reached: rounds 68,003" in said
    assert session.waited < 3 * allowance.SECONDS["budget-capacity"]


def test_a_case_is_given_up_when_its_time_is_over():
    start = Start(Market(1, 1, 1.0, 1.0, "win"), "full", 0.1, "none", 0)
    with slow_session() as session:
        with pytest.raises(TooSlow):
            put(session, (start, *[Observe((1.0,), (0,), competing=())] * 2000), seconds=1)
        assert session.waited < 2
        assert put(session, (start, Probabilities((1.0,), ((0,),)))) is None


def test_the_allowance_tells_the_kinds_of_work_apart():
    walker = allowance.Allowance(CHECKS["full-capacity"], "default")
    walker.spend(Work(10**6, 1), 0.1)
    walker.spend(Work(10, 10**6), 0.5)
    assert walker.fits(Work(10**7, 10)) and not walker.fits(Work(10, 10**8))


def test_rounds_are_sent_ahead_of_their_replies():
    class Counting(InProcess):
        batches = ()

        def exchange(self, lines, seconds):
            self.batches += (lines.count(b"\n"),) * bool(lines)
            return super().exchange(lines, seconds)

    start = Start(Market(1, 1, 1.0, 1.0, "win"), "full", 0.1, "none", 0)
    with Session(program := Counting(variant())) as session:
        assert put(session, (start, *[Observe((1.0,), (0,), competing=())] * 50)) is None
    assert program.batches == (1, 51)


def test_a_history_too_long_for_a_plain_sum_is_not_sent():
    gauge = Gauge(Start(Market(1, 1, 1.0, 1.0, "win"), "full", 1.0, "none", 0))
    gauge.learner.rounds = 70_000
    with pytest.raises(Unfair, match="plain sum"):
        gauge.tolerance((1.0,), [(0,)])


def test_a_case_made_ahead_is_the_case_and_leaves_nothing_behind(monkeypatch):
    offer = msgspec.structs.replace(OFFER, max_demand=2, max_ticks=3)
    check, _ = chosen = select("clear-large,count-large")
    scenario = scenarios(check, offer, "default")[-1]
    monkeypatch.setattr(ahead.os, "cpu_count", lambda: 2)
    with ahead.Ahead() as maker:
        maker.start(chosen, 5, offer, "default")
        assert maker.helper.wait(300) == 0
        monkeypatch.setattr(ahead, "conversation", None)
        made = maker.conversation(check, scenario, 5, offer)
    assert made == conversation(check, scenario, 5, offer)
    assert isinstance(made[0], protocol.Clear) and not maker.folder.exists()


def test_a_large_learner_that_is_asked_nothing_can_be_judged():
    with Session(InProcess(variant())) as session:
        assert (
            put(session, (Start(Market(12, 12, 0.01, 1.0, "win"), "full", 1.0, "none", 0),)) is None
        )
