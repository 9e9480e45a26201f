"""The judge's own power: every fault is caught, and every right program passes."""

import sys
from pathlib import Path

import pytest

from paybid.harness.judge import text
from paybid.harness.judge.cases.checks import CHECKS
from paybid.harness.judge.verdicts import judge
from paybid.harness.judge.wire.programs import Command
from paybid.harness.judge.wire.session import Session
from tests.gallery import FAULTY, RIGHT
from tests.soak import first_failed, likeliest_first, recorded, run

EXAMPLES = Path(__file__).parents[3] / "docs/examples"
REGENERATE = "run python -m tests.soak --table"


def assert_passes(report):
    failed = first_failed(report)
    assert not failed, text.describe(failed)
    assert report.exit_status == 0


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_program_passes(name):
    assert_passes(run(RIGHT[name], 0, CHECKS.values()))


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_caught_by_the_check_on_record(name):
    on_record = recorded().get(name)
    failed = first_failed(run(FAULTY[name], 0, likeliest_first(on_record)))
    assert failed
    assert failed.check == on_record or not on_record, REGENERATE


def test_the_table_lists_the_gallery():
    assert recorded().keys() == FAULTY.keys(), REGENERATE
    assert len(FAULTY) >= 50


@pytest.mark.parametrize(
    "words",
    [
        pytest.param([sys.executable, "bidder.py"], id="python"),
        pytest.param(["node", "bidder.js"], id="javascript", marks=pytest.mark.external),
    ],
)
def test_an_example_program_passes(words, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    with Session(Command(words), timeout=300) as session:
        assert_passes(judge(session, stop_at_first=True))
