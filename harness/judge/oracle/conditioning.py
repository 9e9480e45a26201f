"""How far rounding can move a right learner's answers: the tolerance, and which histories are fair.

A bandit estimate divides by a chance that earlier estimates set, so rounding can compound. We
measure that: a twin learner's estimates each get a relative error, thousands of times a
float's. A history is fair only while the twin still agrees within the tolerance.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from paybid import optimized, reference, spec
from paybid.harness.judge.wire.protocol import Observe, Start, Ticks, Values
from paybid.harness.judge.wire.serving import record, start_learner
from paybid.optimized.compiling import Floats
from paybid.optimized.learner import FastLearner
from paybid.reference.hedge import RoundLoss
from paybid.reference.learners import BanditUnknownPrinted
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
    if covers and isinstance(learner, BanditUnknownPrinted):
        learner.cover = covers.__getitem__
    return learner


def _error(seed: int) -> float:
    """A relative error within the twin's noise. Multiples of the golden ratio spread evenly."""
    return 1 + TWIN_NOISE * (seed * 1.618033988749895 % 1 * 2 - 1)


class _Twin(FastLearner):
    """Mixed into an optimized learner."""

    def divisors(self, values: spec.Values, bid: Bid) -> Floats:
        errors = [_error(self.rounds * len(bid) + unit) for unit in range(len(bid))]
        return super().divisors(values, bid) * errors


class _CoveredTwin(BanditUnknownPrinted):
    def round_loss(self, values: Context, bid: Bid, feedback: spec.Feedback) -> RoundLoss:
        loss, error = super().round_loss(values, bid, feedback), _error(self.rounds)
        return lambda context, other: loss(context, other) * error


class Gauge:
    """Follows one learner's history, and raises `Unfair` where it stops being a fair test."""

    def __init__(self, start: Start, covers: Covers | None = None) -> None:
        self.start, self.covers = start, covers
        self.learner = covered_learner(reference if covers else optimized, start, covers)
        self.summed = [defaultdict[int, float](float) for _ in range(start.market.demand)]
        """For each unit and bid, a bound on its cumulative weight: a weight is at most 1."""
        self.twin: Any = None
        if covers:
            self.twin = _CoveredTwin(self.learner.settings)
            self.twin.cover = self.learner.cover
        elif start.is_bandit:
            self.twin = type("Twin", (_Twin, type(self.learner)), {})(self.learner.settings)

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
        if any(abs(b / a - 1) > MAX_DRIFT for a, b in zip(divisors, twins, strict=True)):
            raise Unfair("rounding compounds in this history")
        record(self.learner, played)
        record(self.twin, played)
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
