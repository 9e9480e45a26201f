"""How far rounding can move a right learner's answers: the tolerance, and which histories are fair.

A bandit estimate divides by a chance that earlier estimates set, so rounding can compound. We
measure that: a twin learner's estimates each get a relative error, thousands of times a
float's. A history is fair only while the twin still agrees within the tolerance.
"""

import math
import sys
from abc import ABCMeta
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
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
CALM = 2.5
"""Steps η_t/divisor that add up to s magnify an error by at most exp(2s). Up to this sum, the
twin's noise therefore stays within half the tolerance, and it need not run."""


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


class _Watched(FastLearner):
    """Mixed into an optimized learner. It keeps its last divisors, which the gauge needs too."""

    _asked: tuple[int, spec.Values, Bid] | None = None

    def divisors(self, values: spec.Values, bid: Bid) -> Floats:
        if self._asked != (self.rounds, values, bid):
            self._asked, self.last = (self.rounds, values, bid), super().divisors(values, bid)
        return self.last


class _Twin(_Watched):
    def divisors(self, values: spec.Values, bid: Bid) -> Floats:
        errors = [_error(self.rounds * len(bid) + unit) for unit in range(len(bid))]
        return super().divisors(values, bid) * errors


class _Trusting(FastLearner):
    """For bids that are known to be valid: checking each would take longer than its chance."""

    def probabilities(self, values: Any, bids: Any) -> list[float]:
        if self.stopped or not bids:
            return super().probabilities(values, bids)
        return self._probabilities(self._check_context(values), bids)


def trusting_learner(start: Start) -> Any:
    plain = start_learner(optimized, start)
    kind: type = type(plain)
    return _mixed(_Trusting, kind)(plain.settings)


@cache
def _mixed(mixin: ABCMeta, kind: type) -> type:
    return type(kind.__name__, (mixin, kind), {})


class _CoveredTwin(BanditUnknownPrinted):
    def round_loss(self, values: Context, bid: Bid, feedback: spec.Feedback) -> RoundLoss:
        loss, error = super().round_loss(values, bid, feedback), _error(self.rounds)
        return lambda context, other: loss(context, other) * error


class Gauge:
    """Follows one learner's history, and raises `Unfair` where it stops being a fair test."""

    def __init__(self, start: Start, covers: Covers | None = None, *, careful: bool = True) -> None:
        """Unless it is `careful`, it has no twin."""
        self.start, self.covers, self.bandit = start, covers, start.is_bandit
        self.learner = covered_learner(reference if covers else optimized, start, covers)
        kind: type = type(self.learner)
        self.kind = kind
        if self.bandit and not covers:
            self.learner = _mixed(_Watched, kind)(self.learner.settings)
        self.summed = [defaultdict[int, float](float) for _ in range(start.market.demand)]
        """For each unit and bid, a bound on its cumulative estimate: a weight is at most 1."""
        self.calm = CALM if careful else math.inf
        self.history: list[Observe] = []
        self.twin: Any = None

    @property
    def rate(self) -> float:
        decays = self.start.decay == "sqrt"
        return self.start.eta / math.sqrt(self.learner.rounds + 1 if decays else 1)

    @property
    def size(self) -> float:
        """At least S: η times the largest cumulative weight of a path."""
        if not self.bandit:
            return float(self.rate * self.learner.rounds * self.start.market.demand)
        return self.rate * sum(max(by_bid.values(), default=0) for by_bid in self.summed)

    def divisors(self, values: Values, bid: Ticks) -> list[float]:
        """What the estimator would divide by for each unit of a valid bid."""
        return list(self.learner.divisors(values, bid).tolist())

    def _record(self, learner: Any, played: Observe) -> list[float]:
        """Returns the divisors; under a program's own cover, lower bounds on them."""
        if not self.covers:
            record(learner, played)
            return list(learner.last.tolist())
        [chance] = learner.probabilities(played.values, [played.bid])
        if chance:
            record(learner, played)
        return [chance] * len(played.bid)

    def record(self, played: Observe) -> None:
        if not self.bandit or self.learner.stopped:
            record(self.learner, played)
            return
        rate, divisors = self.rate, self._record(self.learner, played)
        if min(divisors) < LEAST_DIVISOR:
            raise Unfair(f"an estimator would divide by less than {LEAST_DIVISOR}")
        for by_bid, ticks, divisor in zip(self.summed, played.bid, divisors, strict=True):
            by_bid[ticks] += 1 / divisor
            self.calm -= rate / divisor
        self.history.append(played)
        if self.calm < 0:
            self.twin = self.twin or self._new_twin()
            for missed in self.history[self.twin.rounds :]:
                twins = self._record(self.twin, missed)
            if any(abs(b / a - 1) > MAX_DRIFT for a, b in zip(divisors, twins, strict=True)):
                raise Unfair("rounding compounds in this history")

    def _new_twin(self) -> Any:
        if not self.covers:
            return _mixed(_Twin, self.kind)(self.learner.settings)
        twin = _CoveredTwin(self.learner.settings)
        twin.cover = self.learner.cover
        return twin

    def tolerance(self, values: Values, bids: Sequence[Ticks]) -> float:
        """For the chances of these bids now."""
        size = self.size
        if size >= MAX_SIZE:
            raise Unfair(f"eta times a cumulative weight may reach {MAX_SIZE:g}")
        allowed = tolerance(size)
        if size * self.learner.rounds * sys.float_info.epsilon / 2 > allowed:
            raise Unfair("a plain sum over so many rounds could miss the tolerance")
        if self.twin is not None and not self.learner.stopped:
            own, other = (each.probabilities(values, bids) for each in (self.learner, self.twin))
            if any(abs(a - b) > allowed / 2 for a, b in zip(own, other, strict=True)):
                raise Unfair("rounding compounds in this history")
        return allowed
