"""Sparing a slow program the scenarios at production size that it would take too long over."""

import math

from paybid.harness.judge.cases.checks import ProgramCheck
from paybid.harness.judge.cases.scenarios import Depth, Work

SECONDS = {"capacity": 12.0, "budget-capacity": 3.0}
AUCTION_SECONDS = 3.0
DEEP_FACTOR = 6
OVERRUN = 2
"""A scenario that was expected to fit may take this many times the whole allowance."""


class Allowance:
    """The time that a program has for one check's scenarios at production size."""

    def __init__(self, check: ProgramCheck, depth: Depth, factor: float = 1.0) -> None:
        factor *= DEEP_FACTOR if depth == "deep" else 1
        self.left = SECONDS.get(check.family, AUCTION_SECONDS) * factor
        self.most = OVERRUN * self.left
        self.rates = [math.inf] * len(Work._fields)
        """For each kind of work, an upper bound on the seconds that a unit of it takes."""

    def fits(self, work: Work) -> bool:
        expected = sum(rate * amount for rate, amount in zip(self.rates, work, strict=True))
        return self.left > 0 and (expected <= self.left or math.isinf(expected))

    def spend(self, work: Work, seconds: float) -> None:
        """All of the time may have gone on either kind of work, so each rate is a bound."""
        self.left -= seconds
        self.rates = [
            min(rate, seconds / part) for rate, part in zip(self.rates, work, strict=True)
        ]
