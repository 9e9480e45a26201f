"""A user's bidder runs wherever ours do, and is named with its round when it goes wrong."""

import subprocess
import sys

import numpy as np
import pytest

from paybid.experiments import simulate
from paybid.optimized import make_learner
from paybid.spec import InvalidInput
from tests.command import MAIN


class Zeros:
    feedback = "allocation"

    def __init__(self, market, *, budget, horizon, seed):
        self.market, self.rounds = market, 0

    def bid(self, values):
        return self.third_bid(values) if self.rounds == 2 else np.zeros(len(values), int)

    def third_bid(self, values):
        return [0] * len(values)

    def observe(self, *, allocation):
        self.rounds += 1


def wrong(third_bid):
    return type("Wrong", (Zeros,), {"third_bid": lambda self, values: third_bid(values)})


@pytest.mark.parametrize(
    ("algorithm", "feedback"), [("full", "competing"), ("bandit-unknown", "allocation")]
)
def test_our_learner_gives_the_same_run_through_the_users_door(algorithm, feedback):
    def mine(market, **terms):
        return make_learner(market, algorithm, **terms)

    mine.feedback = feedback
    runs = simulate("steady", [algorithm, mine], horizon=300, rho=0.05, seeds=2).runs
    for curve in ("utility", "spend", "dual", "stopped_after"):
        np.testing.assert_array_equal(getattr(runs["mine"], curve), getattr(runs[algorithm], curve))
    assert runs["mine"].bound is None


@pytest.mark.parametrize(
    ("third_bid", "message"),
    [
        (lambda values: [10, 10, 10], "invalid bid.*overbids"),
        (lambda values: [0, 1, 0], "invalid bid.*non-increasing"),
        (lambda values: [0.5, 0, 0], "invalid bid.*whole number"),
        (lambda values: None, "invalid bid.*a list"),
        (lambda values: 1 / 0, r"failed to bid: ZeroDivisionError.*test_own_bidders.py, line \d+"),
        (lambda values: sys.exit(0), "failed to bid: SystemExit"),
    ],
)
def test_a_wrong_bidder_is_named_with_its_round(third_bid, message):
    with pytest.raises(InvalidInput, match=f"in round 3, Wrong .*{message}"):
        simulate("steady", wrong(third_bid), horizon=9, seeds=1)


def test_an_overspend_is_named():
    with pytest.raises(InvalidInput, match=r"in round 3, Wrong went 0\.8 over its budget"):
        simulate("spend-or-save", wrong(lambda values: [8, 0]), horizon=10, rho=0, seeds=1)


def test_two_bidders_of_one_name_are_kept_apart():
    first, second = (wrong(lambda values: [0, 0, 0]) for _ in range(2))
    assert list(simulate("steady", [first, second, first], horizon=3).runs) == [
        "Wrong",
        "Wrong (2)",
    ]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent:Mine", "cannot load absent:Mine.*No module"),
        ("json:dumps", "feedback of json:dumps"),
    ],
)
def test_what_is_no_bidder_is_refused(name, message):
    with pytest.raises(InvalidInput, match=message):
        simulate("steady", name, horizon=3)


MINE = """
class Mine:
    feedback = "competing"
    def __init__(self, market, *, budget, horizon, seed): pass
    def bid(self, values): return [int(value * 5) for value in values]
    def observe(self, *, competing): competing.clear()
"""


def test_the_command_finds_it_in_the_current_folder_from_its_workers(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    words = [
        "simulate",
        "-l",
        "mine:Mine",
        "--horizon",
        "50",
        "--workers",
        "2",
        "--json",
        "out.json",
    ]
    done = subprocess.run(
        [sys.executable, "-P", "-c", MAIN, *words], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "mine:Mine" in done.stdout
