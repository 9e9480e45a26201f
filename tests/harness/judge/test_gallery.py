"""The judge's own power: every fault is caught, and every right program passes."""

import sys
from pathlib import Path

import pytest

from paybid.harness.judge import text
from paybid.harness.judge.cases.checks import CHECKS, conversation, scenarios, select
from paybid.harness.judge.oracle.trial import put
from paybid.harness.judge.verdicts import judge, run_check
from paybid.harness.judge.wire.programs import Command, InProcess
from paybid.harness.judge.wire.session import Session
from tests.gallery import FAULTY, RIGHT
from tests.gallery.test_witnesses import EACH_FAULT
from tests.soak import first_failed, recorded, run

EXAMPLES = Path(__file__).parents[3] / "docs/examples"
EXTERNAL = pytest.mark.external
REGENERATE = "run python -m tests.soak --table"


def assert_passes(report):
    failed = first_failed(report)
    assert not failed, text.describe(failed)
    assert report.exit_status == 0


# What sets these apart shows in a few checks, and `make soak` runs them on all.
TELLING = {
    "highest-optimal-bid": "best",
    "another-cover": "*-printed-first-round,*-printed-law,*-printed-sampler,*-printed-budget-stop",
    "undeclared-cover": "*-printed-first-round,*-printed-restart,*-printed-budget-scale",
    "noisy": "clear,best,*-first-round,*-extreme",
    "samples-alone": "*-first-round,full-law,full-budget-stop",
    "enumeration": "clear,count,best,*-law",
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_program_passes(name):
    assert_passes(run(RIGHT[name], 0, select(TELLING.get(name, ())), "quick", 300))


@pytest.mark.external
@pytest.mark.parametrize("name", ["samples-alone", "enumeration"])
def test_a_slow_right_program_passes_every_check(name):
    assert_passes(run(RIGHT[name], 0, select(()), "quick", 300))


@pytest.mark.external
def test_a_right_program_passes_at_production_size():
    assert_passes(run(RIGHT["plain"], 0, [check for check in CHECKS.values() if check.heavy]))


@pytest.mark.parametrize("name", EACH_FAULT)
def test_a_fault_is_caught_by_the_scenario_on_record(name):
    check_id, on_record = recorded()[name]
    check = CHECKS[check_id]
    with Session(InProcess(FAULTY[name]), timeout=300) as session:
        offered = {each.name: each for each in scenarios(check, session.offer, "default")}
        assert on_record in offered, REGENERATE
        if offered[on_record].work:
            assert put(session, conversation(check, offered[on_record], 0, session.offer))
        else:  # What one case leaves behind may be the fault, so the check runs from its start.
            failure = run_check(session, check, 0, 0).failure
            assert failure and failure.scenario == on_record, REGENERATE


def test_the_table_lists_the_gallery():
    assert recorded().keys() == FAULTY.keys(), REGENERATE
    assert len(FAULTY) >= 50


@pytest.mark.parametrize(
    ("words", "depth"),
    [
        pytest.param([sys.executable, "bidder.py"], "quick", id="python-quick"),
        pytest.param([sys.executable, "bidder.py"], "default", id="python", marks=EXTERNAL),
        pytest.param(["node", "bidder.js"], "default", id="javascript", marks=EXTERNAL),
    ],
)
def test_an_example_program_passes(words, depth, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    with Session(Command(words)) as session:
        assert_passes(judge(session, depth=depth, stop_at_first=True))
