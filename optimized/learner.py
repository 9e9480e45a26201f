"""What every optimized learner has: a random stream, the rate η_t, and Algorithm 2's account."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import ClassVar

import numpy as np

from paybid.optimized.caps import Grid
from paybid.optimized.compiling import Floats, Ints
from paybid.optimized.files import Known
from paybid.spec import Bid, Learner, Settings, Values

LEAST_CHANCE = 1e-250
"""No estimate divides by less. Its loss is past any other's by then, and its weight exactly 0."""


class FastLearner(Learner):
    STATE: ClassVar[tuple[str, ...]] = ("rounds", "spent", "_dual")
    """The attributes that rounds change and `save_learner` keeps: numbers, or numpy arrays."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        market, budget = self.market, settings.budget
        self.random = np.random.default_rng(settings.seed)
        self.tick, self.alpha = float(market.tick), float(market.alpha)
        self.spent = 0
        """In ticks, so that the budget is decided exactly."""
        self._budget = budget.rho * market.demand * budget.horizon if budget else None
        self._spendable = (
            math.inf if self._budget is None else (self._budget - self._reserve()) // market.tick
        )
        self._dual = 0.0
        paced = budget is not None and budget.rho < 1 and not self.stopped
        self.dual_cap = float(1 / budget.rho) if budget and paced else 0.0
        """1/ρ if the budget is paced, and otherwise 0."""
        self._divisor = 1 + self.alpha + self.dual_cap
        self._eta = float(settings.eta)
        self.files: Known = {}
        self._grid = Grid(market)
        self._last_read: tuple[Values, tuple[Floats, Ints]] | None = None

    @property
    def stopped(self) -> bool:
        return self.spent > self._spendable

    @property
    def remaining(self) -> Fraction | None:
        return None if self._budget is None else self._budget - self.spent * self.market.tick

    @property
    def dual(self) -> float:
        return self._dual

    def divisors(self, values: Values, bid: Bid) -> Floats:
        """What the coming round's estimates would divide by, for each unit of `bid`."""
        return np.ones(len(bid))

    def _reserve(self) -> Fraction | int:
        """The learner stops once less than this is left."""
        return self.market.demand

    def _read(self, values: Values) -> tuple[Floats, Ints]:
        """The values as floats, and their caps. `observe` gets what `bid` worked out."""
        if not self._last_read or values is not self._last_read[0]:
            self._last_read = values, self._grid.read(values)
        return self._last_read[1]

    def _rate(self) -> float:
        """η_t, over the divisor of Eq. (16), which the stored sums leave out."""
        rate = self._eta / self._divisor
        return rate / math.sqrt(self.rounds + 1) if self.settings.decay == "sqrt" else rate

    def _pay(self, ticks: int) -> None:
        self.spent += ticks
        if self.dual_cap:
            self._pace(ticks * self.tick)

    def _pace(self, payment: float) -> None:
        """Eq. (17), with ζ_t·(P − ρM) written as (P/(ρM) − 1)/√t."""
        excess = payment * self.dual_cap / self.market.demand - 1
        moved = self._dual + excess / math.sqrt(self.rounds + 1)
        self._dual = min(max(moved, 0.0), self.dual_cap)

    def _mix(
        self,
        values: Values,
        count: int,
        delta: float,
        explore: Callable[[Values], Bid],
        hedge: Callable[[Values, int], list[Bid]],
    ) -> list[Bid]:
        """Eq. (31): each draw explores with chance δ."""
        explores = [uniform < delta for uniform in self.random.random(count).tolist()]
        hedged = [] if all(explores) else hedge(values, count - sum(explores))
        return [explore(values) if exploring else hedged.pop() for exploring in explores]
