"""The past auctions in whole steps of our bids, and what any bids would have earned in them.

A seller's bids count down from the cap, so that for both sides a higher bid is more likely to win.
"""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from paybid.experiments.replay.auctions import Auction
from paybid.experiments.replay.terms import Book, Terms
from paybid.optimized.compiling import Ints
from paybid.spec import InvalidInput, TooLarge, formulas

MOST_STEPS = 10**11  # The sum of all bids then fits in 64 bits.


class Totals(NamedTuple):
    """`payment` and `utility` are money. A seller's payment is what it gave up below the cap."""

    lots: Fraction
    payment: Fraction
    utility: Fraction


class History:
    """Values, thresholds and the budget are all counted in steps."""

    def __init__(self, auctions: Sequence[Auction], terms: Terms) -> None:
        self.terms, self.lots = terms, len(auctions[0].values)
        self.alpha = Fraction(1 if terms.alpha is None else terms.alpha)
        self.money = Fraction(terms.step) * Fraction(terms.lot)
        """What one step costs on one lot."""
        self.budget = None if terms.budget is None else Fraction(terms.budget) / self.money

        distinct = {auction.values: auction for auction in auctions}
        places = {values: place for place, values in enumerate(distinct)}
        self.contexts = [_worth(auction, terms) for auction in distinct.values()]
        self.context_of = [places[auction.values] for auction in auctions]
        highest = max(context[0] for context in self.contexts)
        self.top_bid = int(highest)
        if self.top_bid < 1:
            reach = float(highest * Fraction(terms.step))
            raise InvalidInput(f"--step must be at most {reach:g}, the range of our bids")
        if self.top_bid > MOST_STEPS:
            raise TooLarge(f"our bids may range over at most {MOST_STEPS:,} steps: widen --step")

        thresholds = []
        self.margins: list[Decimal | None] = []
        self.least_bids: list[int] = []
        """For each auction, the least bid that its reserve price allows."""
        for auction in auctions:
            book = Book(auction.rivals, auction.supply, terms, auction.reserve)
            thresholds.append(book.thresholds(self.lots, never=self.top_bid + 1))
            self.margins.append(book.marginal_price)
            self.least_bids.append(min(book.least_bid, self.top_bid + 1))
        self.thresholds: Ints = np.array(thresholds, np.int64)
        """By auction and lot, the least bid that wins."""

    def won(self, bids: Ints) -> Ints:
        """1 for each lot won, for bids by auction and lot."""
        return (bids >= self.thresholds).astype(np.int64)

    def totals(self, bids: Ints) -> Totals:
        """The mean over seeds, for bids by seed, auction and lot."""
        won = self.won(bids)
        counts = np.zeros((len(self.contexts), self.lots), np.int64)
        np.add.at(counts, self.context_of, won.sum(0))
        value = sum(self.contexts[c][j] * int(counts[c, j]) for c, j in np.argwhere(counts))
        payment, money = int((bids * won).sum()), self.money / len(bids)
        utility = formulas.utility(value, payment, self.alpha)
        return Totals(Fraction(int(won.sum()), len(bids)), payment * money, utility * money)


def _worth(auction: Auction, terms: Terms) -> tuple[Fraction, ...]:
    worth = [terms.mirror(value) for value in auction.values]
    if worth[-1] < 0 or not all(formulas.non_increasing(worth)):
        rule = "costs that never fall from lot to lot, at most --cap"
        if not terms.sells:
            rule = "values that never rise from lot to lot, at least 0"
        given = ", ".join(map(str, auction.values))
        raise InvalidInput(f"--values must be {rule}, but auction {auction.name!r} has {given}")
    return tuple(Fraction(each) / Fraction(terms.step) for each in worth)
