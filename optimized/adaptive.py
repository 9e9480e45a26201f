"""What `adaptive-full` and `adaptive-bandit` share: the best response, advice, and the budget rule.

Both estimate the chance that each bid wins each unit. That one table serves every context and
every λ. docs/algorithms.md states the rules.
"""

import math
from abc import abstractmethod
from fractions import Fraction

import numpy as np

from paybid.optimized.compiling import Floats, Ints
from paybid.optimized.pair_learners import PairLearner
from paybid.optimized.responding import respond
from paybid.spec import Advice, Bid, Feedback, Settings, Values
from paybid.spec.validation import check_within_budget

PACING_STEP, PACING_DECAY = 0.25, 0.75
LARGEST_STEP = 0.5  # Or one large purchase could keep λ too high for the rest of the run.
TRUST = 3  # Real payments count for half once this many times M is spent, and as much is left.


class AdaptiveLearner(PairLearner):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        # At uniform prices a unit of value 1 is expected to cost 1/(2(α+λ))²: ρ, at this λ.
        self._dual = max(math.sqrt(self.dual_cap) / 2 - self.alpha, 0.0)
        self._horizon = settings.budget.horizon if settings.budget else 0

    @abstractmethod
    def _chances(self) -> Floats:
        """The estimated chance that each bid wins each unit in the coming round."""

    @abstractmethod
    def _take_in(self, values: Values, bid: Bid, feedback: Feedback) -> int:
        """Learn from round `rounds + 1`, and return the number of units won."""

    @abstractmethod
    def _expected_payment(self, values: Values, bid: Bid) -> float:
        """In ticks, for the round that was just taken in."""

    @property
    def _tick_cost(self) -> float:
        return (self.alpha + self._dual) * self.tick

    def _respond(self, chances: Floats, values: Values) -> Bid:
        floats, caps = self._read(values)
        bid = np.empty(len(floats), np.int64)
        respond(chances, floats, self._tick_cost, caps, bid)
        return tuple(bid.tolist())

    def _advise(self, values: Values) -> Advice:
        table = self._chances()
        bid = self._respond(table, values)
        chances = table[np.arange(len(bid)), bid].clip(0, 1)
        margins = self._read(values)[0] - self.alpha * self.tick * np.array(bid)
        return Advice(bid, tuple(chances.tolist()), tuple((chances * margins).tolist()))

    def _reserve(self) -> Fraction:
        return self.market.tick

    @property
    def _ticks_left(self) -> float:
        """A whole number, or infinity."""
        return self._spendable + 1 - self.spent

    def _affordable(self, caps: Ints) -> Ints:
        return np.minimum(caps, self._ticks_left) if self._ticks_left < caps.item(-1) else caps

    def _read(self, values: Values) -> tuple[Floats, Ints]:
        """The values as floats, and their caps, lowered to what is left of the budget."""
        read = super()._read(values)
        return read if self._budget is None else (read[0], self._affordable(read[1]))

    def _check_affordable(self, bid: Bid) -> None:
        if sum(bid) > self._ticks_left:
            check_within_budget(self.market, bid, self.remaining)

    def _learn(self, values: Values, bid: Bid, feedback: Feedback) -> None:
        paid = sum(bid[: self._take_in(values, bid, feedback)])
        self.spent += paid
        if self.dual_cap and not self.stopped:
            self._steer(paid, self._expected_payment(values, bid))

    def _steer(self, paid: int, expected: float) -> None:
        """Move ln(1+λ) towards spending evenly what is left. Amounts are in ticks."""
        played, left, most = self.rounds + 1, self._ticks_left, self.market.demand / self.tick
        to_come = max(self._horizon - played, 1)
        # With few purchases in all, each would jolt λ, so the expected payment stands in for them.
        purse = min(self.spent, left)
        payment = expected + (paid - expected) * purse / (purse + TRUST * most)
        excess = payment / min(left / to_come, most) - 1
        step = min(PACING_STEP * excess / min(played, to_come) ** PACING_DECAY, LARGEST_STEP)
        moved = math.log1p(self._dual) + step
        self._dual = min(math.expm1(min(max(moved, 0), math.log1p(self.dual_cap))), self.dual_cap)
