"""A program bids in `simulate` and `replay` as the same bidder does in Python, and then ends."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from paybid.experiments import simulate
from paybid.experiments.replay.running import replay_tables
from paybid.harness.judge.bidders.programs import ProgramBidder, named
from paybid.spec import InvalidInput
from tests.command import PAYBID

TABLE = Path(__file__).parents[3] / "docs/replay-bids.csv"
COLUMNS = {"auction": "day", "price": "price", "quantity": "tonnes", "supply": "offered"}
TERMS = COLUMNS | {"lot": 10, "values": [62, 58.5, 55], "step": 0.5, "seeds": 1}

# It bids each unit's value in whole millionths, and outlives its input unless it is ended.
PROGRAM = """
import json, os, sys, time
open(os.path.join(sys.argv[1], f"{os.getpid()}.pid"), "w").close()
rounds = 0
for line in sys.stdin:
    asked, reply = json.loads(line), {}
    if asked["op"] == "hello":
        reply = {"protocol": 1, "name": "", "ops": ["bid"], "feedback": "competing"}
    elif asked["op"] == "start":
        tick = round(asked["market"]["tick"] * 1e6)
    elif asked["op"] == "bid":
        rounds += 1
        reply = {"bid": [round(value * 1e6) // tick for value in asked["values"]]}
        if rounds == 3:
            exec(sys.argv[2])
    print(json.dumps({"id": asked["id"], **reply}), flush=True)
time.sleep(float(sys.argv[3]))
"""


class Truthful:
    feedback = "competing"

    def __init__(self, market, *, budget, horizon, seed):
        self.tick = round(market.tick * 10**6)

    def bid(self, values):
        return [round(value * 1e6) // self.tick for value in values]

    def observe(self, *, competing):
        pass


@pytest.fixture
def words(tmp_path):
    """The program's command. Each process that it started must be gone after the test."""
    (tmp_path / "program.py").write_text(PROGRAM)
    script = [sys.executable, "-S", str(tmp_path / "program.py"), str(tmp_path)]
    yield lambda third="pass", lingers=0: [*script, third, str(lingers)]
    started = list(tmp_path.glob("*.pid"))
    assert started
    for file in started:
        with pytest.raises(ProcessLookupError):
            os.kill(int(file.stem), 0)


def test_a_program_earns_what_its_twin_in_python_does(words):
    own, twin = simulate(
        "steady", [ProgramBidder(words()), Truthful], horizon=40, seeds=2
    ).runs.values()
    np.testing.assert_array_equal(own.spend, twin.spend)
    assert own.spend.max() > 0


def test_values_with_many_digits_are_rounded_down_for_a_program(words):
    third = "assert all(round(value, 6) == value for value in asked['values'])"
    assert simulate("continuous", ProgramBidder(words(third)), horizon=5, seeds=1).runs


def test_a_replay_gives_a_bidder_exact_decimals(words):
    replay = replay_tables(TABLE, [Truthful, ProgramBidder(words()), "bandit-known"], **TERMS)
    own, program, *_ = replay.bids.values()
    assert (own == [124, 117, 110]).all() and (program == own).all()
    rows = {row["name"]: row for row in replay.summary["bidders"]}
    assert rows["Truthful"]["utility"] == 0 < rows["Truthful"]["lots_won"]
    assert {"bandit-known", "adaptive-full", "full"} < set(rows)


def test_a_replay_names_a_bidder_that_overspends():
    with pytest.raises(InvalidInput, match=r"in round \d+, Truthful went .* over its budget"):
        replay_tables(TABLE, Truthful, budget=2000, **TERMS)


@pytest.mark.parametrize(
    ("third", "message"),
    [
        ("reply['bid'][0] += 3", "in round 3, .*program.py.* made an invalid bid"),
        ("1 / 0", r"(?s)in round 3, .*program.py.* failed to bid: .*ended.*ZeroDivisionError"),
    ],
)
def test_a_wrong_program_is_named_with_its_round(words, third, message):
    with pytest.raises(InvalidInput, match=message):
        simulate("steady", ProgramBidder(words(third)), horizon=9, seeds=1)


def test_a_program_is_not_given_a_budget_that_it_would_ignore(words):
    with pytest.raises(InvalidInput, match="does not offer a budget"):
        simulate("steady-budget", ProgramBidder(words()), horizon=9, seeds=1)


def test_what_a_learners_name_means():
    for name in "full:eta=2,decay=none", "package.module:Mine", "misspelt":
        assert named(name) == name
    with pytest.raises(InvalidInput, match=r"cannot run \./absent"):
        named("./absent")


@pytest.mark.external
@pytest.mark.parametrize(("third", "status"), [("pass", 0), ("reply['bid'][0] += 3", 2)])
def test_the_commands_end_a_lingering_program_from_workers_too(words, third, status):
    learner = ["-l", shlex.join(words(third, lingers=600))]
    options = [f"--{name}={value}" for name, value in (TERMS | {"values": "62,58"}).items()]
    for command in (
        ["simulate", "--horizon", "20", "--workers", "2"],
        ["simulate", "steady", "--horizon", "20", "--seeds", "1"],
        ["replay", str(TABLE), *options],
    ):
        done = subprocess.run([*PAYBID, *command, *learner], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "program.py" in done.stdout + done.stderr
