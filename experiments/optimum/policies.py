"""What regret is measured against: the best stationary policy in hindsight (Section 2.2).

Without a budget it is a shortest path for each context (Lemma 3.1). A budget, held in expectation,
couples the contexts. Then for any λ ≥ 0, OPT ≤ λB + the best of utility − λ·payment, which is the
same shortest path with α + λ for α. The least such bound is the optimum of the policies that may
toss a coin.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Protocol

import numpy as np

from paybid.optimized import best_response
from paybid.optimized.compiling import Floats, Ints
from paybid.spec import Market, formulas

ROUNDING = 1e-12  # Relative. A bound that is this close to the least one is taken as the least.


class Policy(NamedTuple):
    """A bid for each context, with its expected totals over all rounds."""

    bids: Ints
    utility: float
    spend: Fraction


class Policies(Protocol):
    """All stationary policies, against rounds that have been played."""

    def evaluate(self, bids: Ints) -> Policy: ...

    def best_policy(self, dual: float = 0) -> Policy:
        """The best of utility − λ·payment. At λ = 0 its utility is OPT_nb."""


@dataclass(frozen=True)
class Hindsight:
    """The contexts with their chances, and in how many rounds each bid won each unit."""

    market: Market
    contexts: Floats
    chances: Sequence[Fraction]
    wins: Ints

    def evaluate(self, bids: Ints) -> Policy:
        won = self.wins[np.arange(self.market.demand), bids]
        payments = (bids * won).sum(1).tolist()
        spend = self.market.tick * sum(p * q for p, q in zip(self.chances, payments, strict=True))
        value = np.array(self.chances, float) @ (self.contexts * won).sum(1)
        return Policy(bids, float(formulas.utility(value, spend, self.market.alpha)), spend)

    def best_policy(self, dual: float = 0) -> Policy:
        return self.evaluate(best_bids(self.market, self.contexts, self.wins, dual))


def best_bids(market: Market, contexts: Floats, wins: Ints, dual: float) -> Ints:
    weight = float(market.alpha) + dual
    bids = np.empty(contexts.shape, np.int64)
    for row, values in enumerate(contexts):
        bids[row] = best_response(market, values.tolist(), wins, weight).bid
    return bids


class Relaxation(NamedTuple):
    """The least Lagrangian bound on OPT, the λ that gives it, and that λ's best policy."""

    bound: float
    dual: float
    policy: Policy


def lagrangian_bound(hindsight: Policies, budget: Fraction) -> Relaxation:
    """The bound is the upper envelope of one line in λ for each policy.

    Keep a line that falls and one that rises. Where they cross, either no policy lies above them,
    and that is the minimum, or the best one takes the place of one of the two.
    """
    best = hindsight.best_policy()
    if best.spend <= budget:
        return Relaxation(best.utility, 0.0, best)
    thrifty, lavish = hindsight.evaluate(np.zeros_like(best.bids)), best

    def line(policy: Policy, dual: float) -> float:
        return policy.utility + dual * float(budget - policy.spend)

    slack = ROUNDING * best.utility
    while True:
        dual = max(0.0, (lavish.utility - thrifty.utility) / float(lavish.spend - thrifty.spend))
        best = hindsight.best_policy(dual)
        if line(best, dual) <= max(line(thrifty, dual), line(lavish, dual)) + slack:
            return Relaxation(line(best, dual), dual, best)
        thrifty, lavish = (best, lavish) if best.spend <= budget else (thrifty, best)
