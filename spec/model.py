"""The market, the budget, and what an auction gives back (Section 2)."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from paybid.spec.numbers import (
    Numeric,
    check_horizon,
    exact,
    in_unit_interval,
    one_of,
    refusal,
    whole,
)

Bid = tuple[int, ...]
"""The paper's b, in whole ticks, non-increasing."""

Values = tuple[float, ...] | tuple[Fraction, ...]
"""The paper's v, validated. Floats stay floats, because reading them exactly is slow."""

Context = tuple[Fraction, ...]
"""The same as exact fractions: the paper's name for one round's values."""


@dataclass(frozen=True, init=False)
class Market:
    """One bidder's view of the auction.

    `demand` is M, `supply` K, `tick` ε, and `alpha` the cost of capital α.
    `ties` says whether the bidder wins or loses against an equal bid.
    """

    demand: int
    supply: int
    tick: Fraction
    alpha: Fraction
    ties: str

    def __init__(
        self, demand: int, supply: int, tick: Numeric, alpha: Numeric = 1, ties: str = "win"
    ) -> None:
        vars(self).update(
            demand=whole(demand, "demand", least=1),
            supply=whole(supply, "supply", least=1),
            tick=in_unit_interval(tick, "tick", zero=False),
            alpha=in_unit_interval(alpha, "alpha"),
            ties=one_of(ties, "ties", ("win", "lose")),
        )
        if self.demand > self.supply:
            raise refusal("demand", f"at most the supply of {self.supply}", demand)

    @cached_property
    def top_bid(self) -> int:
        """The highest bid in ticks, n = ⌊1/ε⌋."""
        return 1 // self.tick


@dataclass(frozen=True, init=False)
class Budget:
    """A total of ρ·M·T to spend: `rho` for each unit of demand in each of `horizon` rounds."""

    rho: Fraction
    horizon: int

    def __init__(self, rho: Numeric, horizon: int) -> None:
        vars(self).update(rho=exact(rho, "rho"), horizon=check_horizon(horizon))
        if self.rho < 0:
            raise refusal("rho", "at least 0", rho)


class Outcome(NamedTuple):
    """One cleared auction. `payment` is in ticks; `value` and `utility` are in the values' unit."""

    allocation: int
    payment: int
    value: Fraction | float
    utility: Fraction | float


class BestBid(NamedTuple):
    """A best fixed bid in hindsight, and its total utility."""

    bid: Bid
    utility: Fraction | float


class Advice(NamedTuple):
    """A bid in ticks, with each unit's estimated chance to win and its expected utility."""

    bid: Bid
    chances: tuple[float, ...]
    utilities: tuple[float, ...]
