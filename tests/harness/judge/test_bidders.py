"""Any bidder is judged by the paper's guarantees: right ones pass, and faults are caught."""

import json
import math
import shlex
import subprocess
import sys
from pathlib import Path
from random import Random

import msgspec
import pytest
from jsonschema import Draft202012Validator

from paybid.harness.judge import saved, text, verdicts
from paybid.harness.judge.bidders import checks, lessons, regret
from paybid.harness.judge.bidders.runs import Run, Stretch
from paybid.harness.judge.bidders.serving import BidderAdapter
from paybid.harness.judge.cases.loads import NO_LIMITS
from paybid.harness.judge.wire import protocol
from paybid.harness.judge.wire.programs import InProcess
from paybid.harness.judge.wire.session import Session
from paybid.harness.pages import implementation
from paybid.spec import ALGORITHMS, InvalidInput
from tests.command import PAYBID
from tests.gallery.bidders import FAULTY, RIGHT

ROOT = Path(__file__).parents[3]
PRINTED = "bandit-unknown-printed"
SLOW = {"OverbidsLate", "StopsCounting"}
ABOVE_VALUE = Run(
    protocol.Market(2, 2, 0.6, 0, "win"), 300, 0, (Stretch(300, ((0.7, 0.55),), ((1, 1),)),)
)


def session_of(bidder):
    return Session(InProcess(lambda: BidderAdapter(bidder, survive=False)))


def result_of(bidder, check, shrink_seconds=0):
    return verdicts.run_check(session_of(bidder), checks.CHECKS[check], 0, shrink_seconds)


def repeated(bidder, check, *runs):
    case = saved.SavedCase(1, check, runs=tuple(map(protocol.to_json, runs)))
    return verdicts.repeat(session_of(bidder), case)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.external] * ("learns" in each.check or name in SLOW))
        for name, each in FAULTY.items()
    ],
)
def test_each_fault_is_caught(name):
    bidder = FAULTY[name]
    failure = result_of(bidder, bidder.check).failure
    assert failure
    assert (failure.kind == "regret") == ("learns" in bidder.check)
    assert (failure.kind == "crash") == (name == "NeedsAFullBook")


@pytest.mark.external
@pytest.mark.parametrize("name", [*RIGHT, *ALGORITHMS])
def test_right_bidders_pass_and_the_printed_one_fails_where_dags_differ(name):
    report = verdicts.judge(session_of(RIGHT.get(name, name)), explain=False)
    failed = [result.check for result in report.results if result.failure]
    assert failed == ["bidder-learns-dags"] * (name == PRINTED)
    assert report.tally["passed"] >= 7 and not report.uncheckable and not report.not_chosen


@pytest.mark.parametrize("limits", [(3, 20), (7, 3), (1, 37)])
def test_the_limits_that_a_bidder_declares_are_tried(limits):
    class OverbidsAtItsLimits(RIGHT["EpsilonGreedy"]):
        max_demand, max_ticks = limits

        def bid(self, values):
            self.last = (self.top * ((self.demand, self.top) == limits),) * self.demand
            return self.last

        def observe(self, **feedback):
            pass

    failure = result_of(OverbidsAtItsLimits, "bidder-large").failure
    assert failure and failure.runs[-1].market.demand == limits[0]


def test_a_failure_is_shrunk_and_repeats():
    failure = result_of(FAULTY["KeepsOneUnitBack"], "bidder-budget", 10).failure
    (run,) = failure.runs
    assert run.market.demand == 2 and run.rounds <= 3 and 1 <= run.total_budget < 2
    assert repeated(FAULTY["KeepsOneUnitBack"], "bidder-budget", run).exit_status == 1
    assert repeated(RIGHT["Exp3"], "bidder-budget", run).exit_status == 0


def test_a_failure_keeps_the_earlier_run_that_it_needs():
    class Fresh(InProcess):
        def stop(self):
            FAULTY["SharesItsCache"].shared.clear()
            super().stop()

    session = Session(Fresh(lambda: BidderAdapter(FAULTY["SharesItsCache"])))
    session.restart()
    failure = verdicts.run_check(session, checks.CHECKS["bidder-valid"], 0).failure
    assert len(failure.runs) == 2
    for runs, status in (failure.runs, "failed"), (failure.runs[1:], "passed"):
        session.restart()
        assert checks.repeat(session, checks.CHECKS["bidder-valid"], runs).status == status


def test_regret_is_reported_beside_our_learners():
    report = repeated(FAULTY["NeverAboveAUnitsValue"], "bidder-learns-above-value", ABOVE_VALUE)
    (result,) = report.results
    assert "Too much regret" in text.describe(result)
    regrets = result.regrets[0].regrets
    assert regrets["yours"] >= 0.55 * 300 > regrets["bandit-unknown"] > regrets["adaptive-bandit"]
    for shown in text.summary(report), implementation.html(report):
        assert "adaptive-bandit" in shown and f"{round(regrets['yours'])}" in shown
    assert repeated(RIGHT["Ucb"], "bidder-learns-above-value", ABOVE_VALUE).exit_status == 0
    nothing = repeated(FAULTY["BidsZero"], "bidder-learns", ABOVE_VALUE).results[0].regrets[0]
    assert nothing.regrets["yours"] == pytest.approx(1.25 * 300)
    assert nothing.share_of_limit == pytest.approx(1.25 / (0.4 * 0.55))


@pytest.mark.parametrize(
    "make", [lessons.prices, lessons.different_dags, lessons.above_value, lessons.change]
)
def test_the_documented_chance_of_a_false_alarm(make):
    """Azuma and Hoeffding, for a bidder whose expected loss is under ¾ of the limit."""
    for _, (*_, run) in make(Random(0), NO_LIMITS):
        last = run.stretches[-1]
        rounds = 0.9 * run.rounds / 3 / len(last.values)
        for values in last.values:
            earned = regret.utilities(run.market.exact(), values, last.competing)
            if spread := max(earned.values()) - min(earned.values()):
                margin = regret.allowed_loss(earned) / 4 / spread
                assert math.exp(-2 * rounds * margin**2) < 1e-10


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"horizon": 5}, "do not fit"),
        ({"horizon": 10**9}, "horizon up to"),
        ({"stretches": []}, "cannot be read"),
        ({"stretches": [{"rounds": 1, "values": [[0.1, 0.9]], "competing": [[]]}]}, "increasing"),
        ({"stretches": [{"rounds": 1, "values": [[1, 1]], "competing": [[]], "leave": 0}]}, "rho"),
    ],
)
def test_a_case_that_was_edited_wrongly_is_refused(change, message):
    with pytest.raises(InvalidInput, match=message):
        repeated(RIGHT["Ucb"], "bidder-valid", protocol.to_json(ABOVE_VALUE) | change)


def test_declared_limits_are_kept():
    class Small(FAULTY["HasEightUnits"]):
        max_demand, max_ticks = 2, 4

    result = result_of(Small, "bidder-large")
    sizes = result.reach[0].sizes
    assert (result.status, sizes["demand"], sizes["top bid"]) == ("passed", 2, 4)


def test_the_conversation_fits_the_schema():
    adapter, schema, said = BidderAdapter("bandit-known"), protocol.schema(), []

    def handler(request):
        said.append((request, protocol.to_json(adapter(request))))
        return said[-1][1]

    run = msgspec.structs.replace(ABOVE_VALUE, rho=0.5, stretches=(Stretch(2, ((1, 1),), ((),)),))
    checks.repeat(Session(InProcess(lambda: handler)), checks.CHECKS["bidder-valid"], [run])
    assert [request["op"] for request, _ in said] == ["hello", "start", *["bid", "observe"] * 2]
    assert "algorithm" not in said[1][0] and said[3][0]["bid"] == said[2][1]["bid"]
    for request, reply in said:
        Draft202012Validator(schema).validate(request)
        answer = {"$defs": schema["$defs"], "$ref": f"#/$defs/{request['op']}-reply"}
        Draft202012Validator(answer).validate(reply)
    assert not Draft202012Validator(schema).is_valid({"id": 1, "op": "bid"})


def test_a_program_that_bids_must_name_its_feedback():
    hello = {"protocol": 1, "name": "", "ops": ["bid"]}
    report = verdicts.judge(Session(InProcess(lambda: lambda asked: hello | {"id": asked["id"]})))
    assert "bid needs a feedback" in report.results[0].failure.message


MINE = f"""
import sys
sys.path.append({str(ROOT)!r})
from tests.gallery.bidders.faulty import ToleratesAMillionth
from paybid.harness.pytest_plugin import check_tests

print("This does no harm.")
class Mine(ToleratesAMillionth): pass
test_mine = check_tests(Mine, only="bidder-valid")
"""


@pytest.mark.external
def test_pytest_and_the_command_save_a_failure_that_repeats(tmp_path):
    def run(*words):
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "mine.py").write_text(MINE)
    for words in (
        [sys.executable, "-m", "pytest", "mine.py"],
        [*PAYBID, "check", "--bidder", "mine:Mine", "-x", "--json", "out.json"],
    ):
        done = run(*words)
        assert done.returncode == 1 and "no bid overbids" in done.stdout, done
        repeat = shlex.split(done.stdout.split("Repeat:")[1].splitlines()[0])
        assert repeat[-2:] == ["--bidder", "mine:Mine"]
        assert run(*PAYBID, *repeat[1:]).returncode == 1
    assert run(*PAYBID, *repeat[1:4], "--", *PAYBID, "serve", "--bidder", "full").returncode == 0
    assert json.loads((tmp_path / "out.json").read_text())["results"][0]["failure"]["runs"]
    absent = run(*PAYBID, "check", "--bidder", "mine:Absent")
    assert absent.returncode == 2 and "cannot load mine:Absent" in absent.stderr
