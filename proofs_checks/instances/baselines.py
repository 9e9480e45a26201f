"""(OPT-NB) and (OPT) by their definitions: try every stationary policy."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product

from paybid.proofs_checks.instances.games import Book, Game
from paybid.reference import clear, strategies
from paybid.spec import Bid, Context, formulas

Policy = Mapping[Context, Bid]


def policies(game: Game) -> Iterator[Policy]:
    """Π: a strategy for each context."""
    contexts = [values for values, _ in game.contexts]
    for bids in product(*(strategies(game.market, values) for values in contexts)):
        yield dict(zip(contexts, bids, strict=True))


def payment(game: Game, values: Context, bid: Bid, book: Book) -> Fraction:
    return clear(game.market, values, bid, book).payment * game.market.tick


def budget_of(game: Game, rho: Fraction) -> Fraction:
    return Fraction(formulas.total_budget(rho, game.market.demand, len(game.books)))


def mean_totals(game: Game, policy: Policy) -> tuple[Fraction, Fraction]:
    """A policy's expected utility and its expected spend."""
    utility = spend = Fraction(0)
    for book, (values, chance) in product(game.books, game.contexts):
        utility += chance * game.utility(values, policy[values], book)
        spend += chance * payment(game, values, policy[values], book)
    return utility, spend


def opt_nb(game: Game) -> Fraction:
    """(OPT-NB); over the first τ books, Eq. (41)."""
    return mean_totals(game, best_policy(game))[0]


def best_policy(game: Game) -> Policy:
    """Eq. (42)."""
    return max(policies(game), key=lambda policy: mean_totals(game, policy)[0])


def opt(game: Game, rho: Fraction) -> Fraction:
    """(OPT), with its constraint read in expectation."""
    totals = (mean_totals(game, policy) for policy in policies(game))
    return max(utility for utility, spend in totals if spend <= budget_of(game, rho))
