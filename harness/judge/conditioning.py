"""How far rounding can move a right learner's answers: the tolerance, and which histories are fair.

A bandit estimate divides by a chance that earlier estimates set, so rounding can compound. We
measure that: a twin learner's estimates each get a random relative error, thousands of times a
float's. A history is fair only while the twin still agrees within the tolerance.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from paybid import optimized, reference
from paybid.harness.judge.protocol import Observe, Start, Ticks, Values
from paybid.harness.judge.serving import record, start_learner
from paybid.spec import Bid, Context, InvalidInput

Covers = Mapping[Context, Sequence[Bid]]
"""A program's own path cover of each context."""

LEAST_DIVISOR = 1e-6
MAX_SIZE = 1e6
TWIN_NOISE = 1e-12
# Past this relative gap the twins could saturate alike, and hide that they had parted.
MAX_DRIFT = 1e-7


class Unfair(InvalidInput):
    """A right program might get this case wrong by rounding, so it is never sent."""


def tolerance(size: float) -> float:
    """The protocol's tolerance for a number that was summed from terms of total size S."""
    return 1e-9 + 1e-12 * size


def covered_learner(implementation: Any, start: Start, covers: Covers | None) -> Any:
    learner = start_learner(implementation, start)
    if covers:
        learner.cover = covers.__getitem__
    return learner


class Gauge:
    """Follows one learner's history, and raises `Unfair` where it stops being a fair test."""

    def __init__(self, start: Start, covers: Covers | None = None) -> None:
        self.start, self.covers = start, covers
        implementation = reference if covers else optimized
        self.learner = covered_learner(implementation, start, covers)
        self.twin: Any = None
        self.noise = Random(0)
        self.summed: list[defaultdict[int, float]] = [
            defaultdict(float) for _ in range(start.market.demand)
        ]
        """For each unit and bid, a bound on its cumulative weight: a weight is at most 1."""
        if start.algorithm != "full":
            self.twin = covered_learner(implementation, start, covers)
            if not covers:
                exact = self.twin.divisors
                self.twin.divisors = lambda *played: (
                    exact(*played) * [self._error() for _ in played[1]]
                )

    def _error(self) -> float:
        return 1 + self.noise.uniform(-TWIN_NOISE, TWIN_NOISE)

    @property
    def rate(self) -> float:
        decays = self.start.decay == "sqrt"
        return self.start.eta / math.sqrt(self.learner.rounds + 1 if decays else 1)

    @property
    def size(self) -> float:
        """At least S: η times the largest cumulative weight of a path."""
        return self.rate * sum(max(by_bid.values(), default=0) for by_bid in self.summed)

    def divisors(self, values: Values, bid: Ticks, *, twin: bool = False) -> Sequence[float]:
        """What the estimator would divide by for each unit; under another cover, lower bounds."""
        learner = self.twin if twin else self.learner
        if self.covers:
            return [learner.probabilities(values, [bid])[0]] * len(bid)
        return [float(divisor) for divisor in learner.divisors(values, bid)]

    def record(self, played: Observe) -> None:
        if self.twin is None or self.learner.stopped:
            record(self.learner, played)
            for by_bid in self.summed:
                by_bid[0] += 1
            return
        # The learner validates the round, which `divisors` does not.
        if self.learner.probabilities(played.values, [played.bid])[0] == 0:
            raise Unfair(f"the bid {list(played.bid)} has no chance of being played")
        divisors = self.divisors(played.values, played.bid)
        if min(divisors) < LEAST_DIVISOR:
            raise Unfair(f"an estimator would divide by less than {LEAST_DIVISOR}")
        twins = self.divisors(played.values, played.bid, twin=True)
        if any(
            abs(other / own - 1) > MAX_DRIFT for own, other in zip(divisors, twins, strict=True)
        ):
            raise Unfair("rounding compounds in this history")
        record(self.learner, played)
        record(self.twin, played)
        if self.covers:
            loss, error = self.twin.history[-1], self._error()
            self.twin.history[-1] = lambda values, bid: loss(values, bid) * error
        for by_bid, ticks, divisor in zip(self.summed, played.bid, divisors, strict=True):
            by_bid[ticks] += 1 / divisor

    def tolerance(self, values: Values, bids: Sequence[Ticks]) -> float:
        """For the chances of these bids now."""
        size = self.size
        if size >= MAX_SIZE:
            raise Unfair(f"eta times a cumulative weight may reach {MAX_SIZE:g}")
        allowed = tolerance(size)
        if self.twin is not None and not self.learner.stopped:
            own, other = (each.probabilities(values, bids) for each in (self.learner, self.twin))
            if any(abs(a - b) > allowed / 2 for a, b in zip(own, other, strict=True)):
                raise Unfair("rounding compounds in this history")
        return allowed
