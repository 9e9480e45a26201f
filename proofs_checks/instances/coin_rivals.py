"""Rivals who toss a coin each round between two books, and exact expectations against them.

What a learner has seen comes down to the count of heads, so an expectation is a sum over counts.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from paybid import optimized
from paybid.experiments.simulation.bounds import learning_rates
from paybid.optimized.compiling import Floats
from paybid.proofs_checks.instances.games import Book
from paybid.proofs_checks.instances.plays import outcomes
from paybid.reference import strategies
from paybid.spec import Context, Market, Settings, formulas

DISTRIBUTION_ROUNDING = 1e-9  # Float sums over thousands of rounds, times η_t.


def head_counts(chance: float, rounds: int) -> Iterator[Floats]:
    """Before each round, the chance of each count of heads so far."""
    chances = np.ones(1)
    for _ in range(rounds):
        yield chances
        chances = np.convolve(chances, [1 - chance, chance])


def totals(utilities: Floats, rounds: int) -> Floats:
    """Each strategy's utility over some rounds, with a row for each count of heads."""
    heads = np.arange(rounds + 1)
    return np.column_stack([heads, rounds - heads]) @ utilities


@dataclass(frozen=True)
class CoinRivals:
    market: Market
    values: Context
    heads: Book
    tails: Book

    @property
    def utilities(self) -> Floats:
        """Each strategy's utility on heads, and below it on tails."""
        books = (self.heads, self.tails)
        return np.array([outcomes(self.market, self.values, book)[0] for book in books])

    def gaps(self, chance: float) -> Floats:
        """How far each strategy's mean utility is below the best one's."""
        means: Floats = np.array([chance, 1 - chance]) @ self.utilities
        return np.max(means) - means

    def least_regret(self, one_chance: float, other_chance: float, rounds: int) -> float:
        """The mean regret over two equally likely coins, of the best algorithm that there is."""
        gaps = np.array([self.gaps(one_chance), self.gaps(other_chance)])
        counts = zip(
            head_counts(one_chance, rounds), head_counts(other_chance, rounds), strict=True
        )
        return float(sum((np.column_stack(both) @ gaps).min(axis=1).sum() for both in counts) / 2)

    def mean_distributions(self, chance: float, rounds: int) -> tuple[Settings, Floats]:
        """The default `full` learner's settings, and its mean distribution in each round."""
        market, learner = self.market, optimized.make_learner(self.market, "full")
        etas, utilities, means = learning_rates(learner.settings, rounds), self.utilities, []
        for past, counts in enumerate(head_counts(chance, rounds)):
            losses = formulas.path_loss(
                totals(utilities, past), market.demand, past, float(market.alpha)
            )
            weights = np.exp(etas[past] * (losses.min(axis=1, keepdims=True) - losses))
            distributions = weights / weights.sum(axis=1, keepdims=True)
            means.append(counts @ distributions)

        # Eq. (22) stood in for the learner, so see that they agree after the likeliest count.
        heads = int(counts.argmax())
        for book in [self.heads] * heads + [self.tails] * (past - heads):
            learner.record(self.values, [0] * market.demand, competing=book)
        found = learner.probabilities(self.values, strategies(market, self.values))
        np.testing.assert_allclose(found, distributions[heads], rtol=0, atol=DISTRIBUTION_ROUNDING)
        return learner.settings, np.array(means)
