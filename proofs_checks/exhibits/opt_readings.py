"""(OPT) as printed bounds a random spend. These are the two readings that we do not use."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product

from paybid.proofs_checks.instances.baselines import (
    Policy,
    budget_of,
    mean_totals,
    payment,
    policies,
)
from paybid.proofs_checks.instances.games import Game
from paybid.spec import Context


def opt_almost_surely(game: Game, rho: Fraction) -> Fraction:
    """One policy must keep to the budget whichever contexts are drawn."""
    return max(
        mean_totals(game, policy)[0]
        for policy in policies(game)
        if all(_affordable(game, rho, policy, drawn) for drawn, _ in _sequences(game))
    )


def opt_per_sequence(game: Game, rho: Fraction) -> Fraction:
    """The policy is chosen once the contexts are drawn."""
    total = Fraction(0)
    for drawn, chance in _sequences(game):
        rounds = list(zip(drawn, game.books, strict=True))
        total += chance * max(
            sum(game.utility(values, policy[values], book) for values, book in rounds)
            for policy in policies(game)
            if _affordable(game, rho, policy, drawn)
        )
    return total


def _sequences(game: Game) -> Iterator[tuple[Sequence[Context], Fraction]]:
    for draws in product(game.contexts, repeat=len(game.books)):
        yield [values for values, _ in draws], Fraction(math.prod(chance for _, chance in draws))


def _affordable(game: Game, rho: Fraction, policy: Policy, drawn: Sequence[Context]) -> bool:
    rounds = zip(drawn, game.books, strict=True)
    spend = sum(payment(game, values, policy[values], book) for values, book in rounds)
    return spend <= budget_of(game, rho)
