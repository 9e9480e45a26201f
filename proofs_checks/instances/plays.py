"""Long runs of the optimized `full` learner, and the bounds that hold on every one of them.

Utility is averaged over the learner's distribution, so no luck of its draws enters a comparison.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from typing import Any

import numpy as np
from hypothesis import strategies as st

from paybid import optimized
from paybid.experiments import playing
from paybid.experiments.simulation.bounds import hedge_bounds
from paybid.optimized.compiling import Floats
from paybid.proofs_checks.instances import cases
from paybid.proofs_checks.instances.games import Book, Game
from paybid.reference import clear, strategies
from paybid.spec import Budget, Context, Market, Options, Settings, generators, rates
from paybid.spec.numbers import Number


@dataclass(frozen=True)
class ContextRounds:
    """One context's rounds. Each array has a row for each round and a column for each strategy."""

    chance: float
    distribution: Floats
    utility: Floats
    payment: Floats

    def net(self, duals: Floats) -> Floats:
        """Utility, less λ_t times payment."""
        return self.utility - duals[:, None] * self.payment

    def regret(self, duals: Floats) -> float:
        """The left side of Eq. (36); if every λ_t is 0, the regret."""
        net = self.net(duals)
        return float(net.sum(axis=0).max() - (self.distribution * net).sum())


@dataclass(frozen=True)
class Play:
    """The rounds before the budget stopped."""

    settings: Settings
    by_context: list[ContextRounds]
    duals: Floats
    payments: Floats


def outcomes(market: Market, values: Context, book: Book) -> Floats:
    """Each strategy's utility, and below it each strategy's payment."""
    cleared = (clear(market, values, bid, book) for bid in strategies(market, values))
    return np.array([(each.utility, each.payment * market.tick) for each in cleared], float).T


def play(game: Game, options: Options) -> Play:
    market, learner = game.market, optimized.make_learner(game.market, "full", **options)
    asked = [(values, strategies(market, values)) for values, _ in game.contexts]
    drawn = game.draw(options.get("seed"))
    played = playing.play(learner, market, (asked[index][0] for index in drawn), game.books)
    distributions, duals, chosen = [], [], []
    for index in drawn:
        if learner.stopped:
            break
        distributions.append([learner.probabilities(values, bids) for values, bids in asked])
        duals.append(float(learner.dual))
        chosen.append((index, asked[index][1].index(next(played))))

    by_context = []
    for index, (context, chance) in enumerate(game.contexts):
        table = {book: outcomes(market, context, book) for book in set(game.books)}
        rows = np.array([table[book] for book in game.books[: len(distributions)]])
        distribution = np.array([each[index] for each in distributions])
        assert np.allclose(distribution.sum(axis=1), 1), "the learner has other strategies"
        by_context.append(ContextRounds(float(chance), distribution, rows[:, 0], rows[:, 1]))
    payments = [by_context[index].payment[t, bid] for t, (index, bid) in enumerate(chosen)]
    return Play(learner.settings, by_context, np.array(duals), np.array(payments))


def primal_bound(settings: Settings, strategy_count: int, rounds: int) -> float:
    """Hoeffding's bound for one context."""
    bounds = replace(hedge_bounds(settings, rounds), log_bids=np.log(strategy_count))
    return float(bounds.hoeffding())


def dual_regret(rho: Fraction, demand: int, payments: Any, duals: Any) -> Number:
    """The left side of Eq. (37). It is linear in λ, so an end of [0, 1/ρ] is the worst."""
    excess = np.asarray(payments) - float(rho * demand)
    return max(0, excess.sum() / float(rho)) - excess @ np.asarray(duals, float)


@st.composite
def games(draw: st.DrawFn, rounds: int, max_contexts: int = 1) -> Game:
    """Two or three books take turns in spells, which is what misleads a learner the most."""
    market = draw(generators.markets(max_demand=2, ticks=cases.COARSE_FIRST))
    contexts = draw(st.lists(_valuable(market), min_size=1, max_size=max_contexts, unique=True))
    book = st.lists(st.integers(0, market.top_bid), min_size=market.supply, max_size=market.supply)
    lengths = st.sampled_from([1, 2, 3, rounds // 16, rounds // 4, rounds // 2, rounds])
    spells = draw(st.lists(st.tuples(book.map(tuple), lengths), min_size=2, max_size=3))
    cycle = [book for book, length in spells for _ in range(length)]
    books = Cycle(cycle[t % len(cycle)] for t in range(rounds))
    return Game(market, [(values, Fraction(1, len(contexts))) for values in contexts], books)


class Cycle(tuple[Book, ...]):
    """Many rounds of books, which a failure prints as runs of equal ones."""

    def __repr__(self) -> str:
        runs = [f"{len(list(run))} × {book}" for book, run in groupby(self)]
        return f"{len(self)} rounds that begin {', '.join(runs[:3])}"


def _valuable(market: Market) -> st.SearchStrategy[Context]:
    """Values with more than one strategy to choose from."""
    return generators.values(market).filter(lambda values: values[0] >= market.tick)


@st.composite
def tunings(
    draw: st.DrawFn, market: Market, rounds: int, scales: list[int], budget: Budget | None = None
) -> Options:
    """A multiple of the default rate: decaying, or constant at the value that it decays to."""
    default = rates.full_eta(rates.log_bid_vectors(market), market.demand)
    eta = draw(st.sampled_from(scales)) * float(default)
    decay = draw(st.sampled_from(["sqrt", "none"]))
    if decay == "none":
        eta /= rounds**0.5
    return Options(eta=eta, decay=decay, budget=budget, seed=draw(st.integers(0, 9)))
