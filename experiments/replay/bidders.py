"""The auctions as rounds of the paper's model, and the bidders that play them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from paybid.experiments.optimum.policies import Policy, lagrangian_bound
from paybid.experiments.playing import play
from paybid.experiments.replay.auctions import Auction
from paybid.experiments.replay.terms import Book, Terms
from paybid.optimized import best_response, make_learner, win_counts
from paybid.optimized.compiling import Ints
from paybid.spec import Bid, Budget, Context, InvalidInput, Market, TooLarge, formulas

LEARNERS = ("adaptive-full", "adaptive-bandit", "full")
# A learner's memory grows as the square of lots times steps, from the second lot on.
MOST_STEPS_OF_ONE_LOT, MOST_STEPS_OVER_LOTS = 10**6, 30_000


class History:
    """Each auction's values and thresholds. The thresholds stand in for M rivals who lose ties."""

    def __init__(self, auctions: Sequence[Auction], terms: Terms) -> None:
        self.terms = terms
        worths = {auction.values: _worth(auction, terms) for auction in _distinct(auctions)}
        self.scale = max(worth[0] for worth in worths.values())
        """The price that the model calls 1."""
        lots, steps = len(auctions[0].values), self.scale // Fraction(terms.step)
        if steps < 1:
            raise InvalidInput(
                f"--step must be at most {float(self.scale):g}, the range of our bids"
            )
        most = MOST_STEPS_OF_ONE_LOT if lots == 1 else MOST_STEPS_OVER_LOTS // lots
        if steps > most:
            raise TooLarge(f"{lots} lot(s) can bid in at most {most:,} steps: widen --step")
        alpha = 1 if terms.alpha is None else terms.alpha
        self.market = Market(lots, lots, Fraction(terms.step) / self.scale, alpha, ties="win")
        self.money = self.scale * Fraction(terms.lot)
        """The money that the model calls 1."""
        self.budget = None if terms.budget is None else Fraction(terms.budget) / self.money

        self.contexts = [tuple(value / self.scale for value in worth) for worth in worths.values()]
        places = {values: place for place, values in enumerate(worths)}
        self.context_of = [places[auction.values] for auction in auctions]
        self.thresholds: list[list[int]] = []
        self.margins: list[Decimal | None] = []
        for auction in auctions:
            book = Book(auction.rivals, auction.supply, terms)
            self.thresholds.append(book.thresholds(lots, never=steps + 1))
            self.margins.append(book.marginal_price)

    def won(self, bids: Ints) -> Ints:
        """1 for each lot won, for bids by round and lot."""
        return (bids >= np.array(self.thresholds)).astype(np.int64)

    def totals(self, bids: Ints) -> tuple[Fraction, Fraction, Fraction]:
        """Lots, payment and utility in the model's unit: means over the first axis of `bids`."""
        won = self.won(bids)
        counts = np.zeros((len(self.contexts), self.market.demand), np.int64)
        np.add.at(counts, self.context_of, won.sum(0))
        value = sum(self.contexts[c][j] * int(counts[c, j]) for c, j in np.argwhere(counts))
        payment = self.market.tick * int((bids * won).sum())
        utility = formulas.utility(value, payment, self.market.alpha)
        return Fraction(int(won.sum()), len(bids)), payment / len(bids), utility / len(bids)


def _distinct(auctions: Sequence[Auction]) -> list[Auction]:
    return list({auction.values: auction for auction in auctions}.values())


def _worth(auction: Auction, terms: Terms) -> Context:
    worth = [terms.mirror(value) for value in auction.values]
    if worth[-1] < 0 or not all(formulas.non_increasing(worth)):
        rule = "costs that never fall from lot to lot, at most --cap"
        if not terms.sells:
            rule = "values that never rise from lot to lot, at least 0"
        given = ", ".join(map(str, auction.values))
        raise InvalidInput(f"--values must be {rule}, but auction {auction.name!r} has {given}")
    return tuple(map(Fraction, worth))


def play_learner(history: History, algorithm: str, seed: int) -> list[Bid]:
    """A bid for each round, and one more for the next auction at the last one's values."""
    market, horizon = history.market, len(history.thresholds)
    budget = None
    if history.budget is not None:
        budget = Budget(history.budget / (market.demand * horizon), horizon)
    learner = make_learner(market, algorithm, budget=budget, seed=seed)
    values = [history.contexts[context] for context in history.context_of]
    return [*play(learner, market, values, history.thresholds), learner.bid(values[-1])]


def last_marginal_price(history: History) -> Ints:
    """Just beat the latest marginal price, but bid no more than a lot's value; 0 at first."""
    targets = [0]
    for margin in history.margins[:-1]:
        ticks = targets[-1] if margin is None else history.terms.ticks_to_beat(margin)
        targets.append(min(ticks, history.market.top_bid))
    return _share_of_value(history, Fraction(1)).clip(max=np.array(targets)[:, None])


def shaded_value(history: History) -> Ints:
    return _share_of_value(history, 1 - Fraction(history.terms.shade))


RULES: dict[str, Callable[[History], Ints]] = {
    "last-marginal-price": last_marginal_price,
    "shaded-value": shaded_value,
}


def _share_of_value(history: History, share: Fraction) -> Ints:
    ticks = share / history.market.tick
    bids = [[int(value * ticks) for value in context] for context in history.contexts]
    return np.array(bids)[history.context_of]


def play_rule(history: History, rule: str) -> Ints:
    """Under a budget a rule stops where a learner would: once less than M is left."""
    bids, market = RULES[rule](history), history.market
    if history.budget is not None:
        paid = (bids * history.won(bids)).sum(1)
        bids[paid.cumsum() - paid > (history.budget - market.demand) // market.tick] = 0
    return bids


class Benchmark(NamedTuple):
    utility: Fraction
    bids: Ints | None
    """By round and lot; `None` where the budget binds, and the best is a mix of bids."""


def best_fixed_bid(history: History) -> Benchmark:
    policies = _FixedBids(history)
    if history.budget is None:
        best = policies.best_policy()
    else:
        bound, dual, best = lagrangian_bound(policies, history.budget)
        if dual > 0:
            return Benchmark(Fraction(bound), None)
    return Benchmark(history.totals(best.bids[None])[2], best.bids)


class _FixedBids:
    """`Policies` in which each context meets only the rivals of its own auctions."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.histories = defaultdict(list)
        for context, thresholds in zip(history.context_of, history.thresholds, strict=True):
            self.histories[context].append(thresholds)

    def evaluate(self, bids: Ints) -> Policy:
        _, payment, utility = self.history.totals(bids[None])
        return Policy(bids, float(utility), payment)

    def best_policy(self, dual: float = 0) -> Policy:
        market = self.history.market
        weight = float(market.alpha) + dual
        bids = [
            best_response(market, values, win_counts(market, self.histories[place]), weight).bid
            for place, values in enumerate(self.history.contexts)
        ]
        return self.evaluate(np.array(bids)[self.history.context_of])
