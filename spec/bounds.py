"""Each regret bound once, with its constants. They run on numbers, arrays and symbols alike."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from paybid.spec.numbers import Number
from paybid.spec.rates import SQUARE_ROOT


@dataclass(frozen=True)
class HedgeBounds:
    """The upper bounds for a learner whose last rate is η_T, and whose rates sum to Σ η_t.

    Under a budget, `dual_cap` is 1/ρ and they bound the regret in U − λP (Lemma C.4).
    """

    log_bids: Number
    demand: Number
    alpha: Number
    horizon: Number
    last_rate: Number
    rate_sum: Number
    delta: Number = 0
    dual_cap: Number = 0
    sqrt: Callable[[Number], Number] = lambda number: number**0.5

    def full(self) -> Number:
        """Theorem 3.2."""
        return self._span * self._hedge(self.demand**2)

    def hoeffding(self) -> Number:
        """The sharper step on the way to `full`. Runs come close to it, so the checks use it."""
        spread = self.demand * (1 + self.dual_cap) / self._span
        return self._span * self._hedge(spread**2 / 8)

    def known(self, edges: Number) -> Number:
        """Theorem 3.3, with the edges of all contexts."""
        return self._span * self._hedge(self.demand * edges)

    def printed(self, super_edges: Number) -> Number:
        """What the proof of Theorem 3.4 arrives at."""
        variance = self.demand**2 * super_edges / self.delta
        return self._span * (self._hedge(variance) + self._exploration)

    def repaired(self, pairs: Number) -> Number:
        """Our repair: see docs/repair.md."""
        variance = self.demand * pairs**2 / self.delta
        bias = 4 * self.sqrt(self.demand * pairs * self.horizon)
        return self._span * (self._hedge(variance) + bias) + (1 + self.dual_cap) * self._exploration

    def _hedge(self, variance: Number) -> Number:
        return self.log_bids / self.last_rate + variance * self.rate_sum

    @property
    def _span(self) -> Number:
        """The divisor that puts a weight in [0, 1]."""
        return 1 + self.alpha + self.dual_cap

    @property
    def _exploration(self) -> Number:
        return self.delta * self.demand * self.horizon


def dual_bound(rho: Number, demand: Number, horizon: Number) -> Number:
    """Proposition C.1 at the rates of Algorithm 2."""
    return 3 * demand * horizon**SQUARE_ROOT / (2 * rho)


def pacing_bound(rho: Number, demand: Number, horizon: Number) -> Number:
    """What Theorem 4.1 adds to Lemma C.4's bound: the cost of stopping early, and of learning λ."""
    return demand / rho + dual_bound(rho, demand, horizon)


def lower_bound(demand: int, ratio: float, horizon: int) -> float:
    """Theorem 3.5, on average over its two scenarios. `ratio` is γ."""
    gap = (ratio - 1) / (2 * ratio - 1)
    return math.exp(-1 / 2) * gap * demand * math.sqrt(horizon) / (8 * math.sqrt(2))
