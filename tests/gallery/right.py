"""Bidders that use a freedom which the protocol gives. A judge must pass each of them."""

import sys

import numpy as np

from .bidder import Bidder, SampleOnly, Small
from .covers import listed_cover
from .distributions import Listed, strategies


class Plain(Bidder):
    """Weight pushing on the DAG, with everything offered."""


class HighestOptimalBid(Bidder):
    """Returns the highest optimal bid rather than the lowest."""

    def best(self, values, history):
        def last_best(moves):
            return len(moves) - 1 - np.argmax(moves[::-1])

        scores = self.margins(values) * self.total_wins(history)
        return self.graph(values).longest_path(scores, last_best)


class AnotherCover(Small):
    """Covers each edge with the largest path through it."""

    declares_cover = False

    def cover(self, values):
        return Listed(list(listed_cover(self.graph(values), max).values()))


class UndeclaredCover(Bidder):
    """Uses the lexicographic cover without saying so."""

    declares_cover = False


class SamplesAlone(SampleOnly):
    """Offers no probabilities, and draws from another generator."""

    def start(self, settings):
        super().start(settings)
        self.random = np.random.Generator(np.random.Philox(settings["seed"] ^ 0x5EED))


class NoLearner(Bidder):
    """Clears, counts and finds the best bid, and nothing else."""

    ops = ("clear", "count", "best")
    algorithms = ()
    offers_budget = False
    declares_cover = False


class OneLearner(Bidder):
    """Offers the probabilities of one bandit learner, without a budget, and nothing else."""

    ops = ("start", "probabilities", "observe")
    algorithms = ("bandit-unknown",)
    offers_budget = False
    declares_cover = False


class Enumeration(Small):
    """Sorts the order book and lists every strategy."""

    def allocation(self, bid, competing):
        book = [(price, self.wins_ties, 1) for price in bid]
        book += [(price, not self.wins_ties, 0) for price in competing]
        return sum(ours for _, _, ours in sorted(book, reverse=True)[: self.supply])

    def count(self, values):
        return len(strategies(self.graph(values)))

    def best(self, values, history):
        def total(bid):
            return sum(self.clear(values, bid, competing)[2] for competing in history)

        bid = max(strategies(self.graph(values)), key=total)
        return bid, total(bid)

    def hedge(self, values):
        bids = strategies(self.graph(values))
        scores = np.array(list(map(super().hedge(values).score, bids)))
        return Listed(bids, np.exp(scores - scores.max()))

    def cover(self, values):
        return Listed(list(listed_cover(self.graph(values)).values()))


class Noisy(Bidder):
    """Is off by 0.4 of the tolerance, adds a field of its own and chatters on standard error."""

    def __call__(self, request):
        if request["op"] in ("hello", "start"):
            print("ERROR: this line means nothing", file=sys.stderr)
        reply = super().__call__(request)
        if "utility" in reply:
            reply["utility"] += 4e-10
        if "probabilities" in reply:
            reply["probabilities"] = [chance * (1 - 4e-10) for chance in reply["probabilities"]]
        return {**reply, "mood": "fine"}


class RefusesAfterStopping(Small):
    """Gives an error for any round that comes after the budget has stopped it."""

    algorithms = ("full",)

    def on_observe(self, request):
        return {"error": "stopped"} if self.stopped() else super().on_observe(request)
