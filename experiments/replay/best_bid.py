"""The best fixed bid in hindsight, for each set of values."""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from paybid.experiments.optimum.policies import Policy, lagrangian_bound
from paybid.experiments.replay.history import History
from paybid.experiments.replay.model import Model
from paybid.optimized import best_response, win_counts
from paybid.optimized.compiling import Ints


class Benchmark(NamedTuple):
    utility: Fraction
    bids: Ints | None
    """By auction and lot; `None` where the budget binds, and the best is a mix of bids."""
    dual: float = 0
    """λ, the extra cost of money at which the best bids stay within the budget."""


def best_fixed_bid(history: History, model: Model) -> Benchmark:
    policies = _FixedBids(history, model)
    if history.budget is None:
        best = policies.best_policy()
    else:
        bound, dual, best = lagrangian_bound(policies, history.budget * history.money)
        if dual > 0:
            return Benchmark(Fraction(bound), None, dual)
    return Benchmark(history.totals(best.bids[None]).utility, best.bids)


class _FixedBids:
    """`Policies` in which each set of values meets only the rivals of its own auctions."""

    def __init__(self, history: History, model: Model) -> None:
        self.history, self.model = history, model
        self.auctions = defaultdict(list)
        for auction, context in enumerate(history.context_of):
            self.auctions[context].append(auction)

    def evaluate(self, bids: Ints) -> Policy:
        _, payment, utility = self.history.totals(bids[None])
        return Policy(bids, float(utility), payment)

    def best_policy(self, dual: float = 0) -> Policy:
        weight = float(self.history.alpha) + dual
        bids = [self._best(context, weight) for context in range(len(self.auctions))]
        return self.evaluate(np.array(bids)[self.history.context_of])

    def _best(self, context: int, weight: float) -> Ints:
        model, auctions = self.model, self.auctions[context]
        worth = self.history.contexts[context]
        bid = _best_threshold_bid(self.history.thresholds[auctions], worth, weight)
        if (bid.cumsum() <= np.cumsum(np.array(worth))).all():
            return bid
        # It overbids, which only pays where α < 1. The shortest path of Theorem 3.1 rules that out.
        wins = win_counts(model.market, model.thresholds[auctions])
        ticks = best_response(model.market, model.contexts[context], wins, weight).bid
        return np.array([model.stride * each for each in ticks])


def _best_threshold_bid(thresholds: Ints, worth: tuple[Fraction, ...], weight: float) -> Ints:
    """The best non-increasing bid, overbidding or not. Only 0 and the thresholds need be tried."""
    prices = np.union1d([0], thresholds[thresholds <= int(worth[0])])
    best, later = [], np.zeros(len(prices))
    for lot in reversed(range(len(worth))):
        wins = np.sort(thresholds[:, lot]).searchsorted(prices, "right")
        best.append(wins * (float(worth[lot]) - weight * prices) + later)
        later = np.maximum.accumulate(best[-1])
    places = [len(prices) - 1]
    for utilities in reversed(best):
        places.append(int(utilities[: places[-1] + 1].argmax()))
    return prices[places[1:]]
