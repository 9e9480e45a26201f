"""The budget's adversary reaches the hard cases, and its audit catches a learner that cheats."""

from fractions import Fraction

import hypothesis
import pytest

from paybid import optimized
from paybid.proofs_checks.engine import registry
from paybid.proofs_checks.instances import adversary
from paybid.reference import make_learner
from paybid.reference.budget import Pacer
from paybid.spec import PROTOCOL_ALGORITHMS, Learner


def tally_of(algorithm, make, runs):
    return adversary.drive(algorithm, make, runs, deep=False)


@pytest.mark.parametrize("algorithm", PROTOCOL_ALGORITHMS)
def test_the_adversary_reaches_each_hard_case(algorithm):
    tally = tally_of(algorithm, optimized.make_learner, runs=80)
    assert set(tally) == {
        "runs",
        "ran out",
        "paid with exactly M left",
        "a bid refused",
        "λ at 1/ρ",
    }


def stops_when(rule):
    return Pacer, "stopped", property(lambda pacer: rule(pacer.remaining, pacer.demand))


def pays(change):
    pay = Pacer.pay
    return Pacer, "pay", lambda pacer, payment, t: pay(pacer, *change(payment, t))


def bids_twice(learner, values, bid=Learner.bid):
    learner.open_round = None
    return bid(learner, values)


CHEATS = {
    "stops at zero": (stops_when(lambda left, demand: left <= 0), "stopped is False"),
    "stops with M left": (stops_when(lambda left, demand: left <= demand), "stopped is True"),
    "compares floats": (stops_when(lambda left, demand: float(left) < demand), "stopped is False"),
    "pays half": (pays(lambda payment, t: (payment * Fraction(1, 2), t)), "left, where"),
    "counts rounds from 2": (pays(lambda payment, t: (payment, t + 1)), "λ = "),
    "bids twice": ((Learner, "bid", bids_twice), "a second bid"),
}


@pytest.mark.parametrize(("cheat", "message"), CHEATS.values(), ids=CHEATS)
def test_the_audit_catches_a_cheat(monkeypatch, cheat, message):
    monkeypatch.setattr(registry, "PHASES", [hypothesis.Phase.generate])  # No shrinking.
    monkeypatch.setattr(*cheat)
    with pytest.raises(AssertionError, match=message):
        tally_of("full", make_learner, runs=300)
