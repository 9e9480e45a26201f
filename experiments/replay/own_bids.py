"""What the user's own past bids earned, at the values that the user gives now."""

from decimal import localcontext
from fractions import Fraction

from paybid.experiments.replay.auctions import Auction
from paybid.experiments.replay.history import History, Totals
from paybid.experiments.replay.terms import EXACT, Book, Terms
from paybid.spec import formulas

NAME = "own-past-bids"


def own_wins(auction: Auction, terms: Terms) -> list[tuple[Fraction, Fraction]]:
    """The mirrored price and the lots won of each own bid, best price first.

    Where the table records no awards, each bid gets what the bids ahead of it leave.
    """
    own = sorted(auction.own, key=lambda bid: bid[0][0], reverse=not terms.sells)
    book = None if auction.awards else Book(auction.rivals, auction.supply, terms, auction.reserve)
    wins, taken = [], 0 * terms.lot
    with localcontext(EXACT):
        for (price, quantity), got in own:
            if book:
                got = max(min(quantity, book.left_at(price) - taken), 0 * quantity)
                taken += got
            wins.append((Fraction(terms.mirror(price)), Fraction(got) / Fraction(terms.lot)))
    return wins


def own_totals(auction: Auction, history: History) -> tuple[Totals, Fraction]:
    """The totals of one auction, and the lots that are left out because they have no value."""
    terms = history.terms
    lots = payment = Fraction(0)
    wins = own_wins(auction, terms)
    for price, won in wins:
        counted = min(won, history.lots - lots)
        lots, payment = lots + counted, payment + counted * price * Fraction(terms.lot)
    value = Fraction(terms.lot) * sum(
        Fraction(terms.mirror(value)) * min(max(lots - lot, Fraction(0)), Fraction(1))
        for lot, value in enumerate(auction.values)
    )
    utility = formulas.utility(value, payment, history.alpha)
    return Totals(lots, payment, utility), sum(won for _, won in wins) - lots
