"""Small instances for the checks: drawn by Hypothesis, or listed in full."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, combinations_with_replacement, product
from random import Random
from typing import Any

import numpy as np
from hypothesis import strategies as st

from paybid.proofs_checks.engine.registry import Scope, scope
from paybid.reference import clear
from paybid.spec import ALGORITHMS, Bid, Budget, Context, Market, Options, generators

COARSE_FIRST = ("1/2", "1", "3/10", "1/3", "1/4", "1/5", "7/10")  # Learners are slow to list.
RHOS = [Fraction(text) for text in ("1/2", "1/4", "1/10", "9/10", "0", "1", "3/2")]
ETAS = [Fraction(text) for text in ("1", "1/10", "3", "1/2")]
DELTAS = [Fraction(text) for text in ("1/2", "1/10", "1")]
TIGHT_BUDGETS = [Budget("1/2", 2), Budget("1/4", 5), Budget("1/10", 10), Budget("1/2", 3)]
SMALL = "M ≤ 3, ε ≥ 1/5"


@dataclass(frozen=True)
class Case:
    """One context, and some rounds of competing bids."""

    market: Market
    values: Context
    history: Sequence[Sequence[int]]

    def utility(self, bid: Bid) -> Fraction:
        """Of one bid in every round, by the reference's order book."""
        outcomes = (clear(self.market, self.values, bid, book) for book in self.history)
        return sum((Fraction(outcome.utility) for outcome in outcomes), Fraction(0))


@dataclass(frozen=True)
class Round:
    values: Context
    bid: Bid
    competing: Sequence[int]


@dataclass(frozen=True)
class Run:
    """A learner's options, the contexts that it may meet, and rounds to record."""

    market: Market
    algorithm: str
    options: Options
    contexts: Sequence[tuple[Context, Fraction]]
    rounds: Sequence[Round]


def auctions(min_rounds: int = 0, max_rounds: int = 4) -> st.SearchStrategy[Case]:
    return generators.auctions(min_rounds, max_rounds).map(lambda drawn: Case(*drawn))


@st.composite
def context_distributions(draw: st.DrawFn, market: Market) -> list[tuple[Context, Fraction]]:
    weighted = draw(
        st.lists(st.tuples(generators.values(market), st.integers(1, 4)), min_size=1, max_size=3)
    )
    total = sum(weight for _, weight in weighted)
    return [(values, Fraction(weight, total)) for values, weight in weighted]


def budgets() -> st.SearchStrategy[Budget]:
    """Half of them start with M or little more, so that a few rounds use them up."""
    any_size = st.builds(Budget, st.sampled_from(RHOS), st.sampled_from([8, 4, 2, 1, 20]))
    return st.sampled_from(TIGHT_BUDGETS) | any_size


@st.composite
def runs(
    draw: st.DrawFn,
    algorithms: Sequence[str],
    budget: st.SearchStrategy[Budget | None] | None = None,
    max_rounds: int = 4,
) -> Run:
    """The rounds' bids ignore the budget: once the learner has stopped, record zeros instead."""
    market, algorithm = (
        draw(generators.markets(ticks=COARSE_FIRST)),
        draw(st.sampled_from(algorithms)),
    )
    contexts = draw(context_distributions(market))
    taken = ALGORITHMS[algorithm].options
    options = Options(budget=draw(st.none() | budgets() if budget is None else budget), seed=0)
    if "eta" in taken:
        options["eta"] = draw(st.sampled_from(ETAS))
        options["decay"] = draw(st.sampled_from(["none", "sqrt"]))
    if "delta" in taken:
        options["delta"] = draw(st.sampled_from(DELTAS))
    if "contexts" in taken:
        options["contexts"] = contexts
    rounds = []
    for _ in range(max_rounds - draw(st.integers(0, max_rounds))):
        values, _ = draw(st.sampled_from(contexts))
        bid = draw(generators.bids(market, values))
        rounds.append(Round(values, bid, draw(generators.competing_bids(market))))
    return Run(market, algorithm, options, contexts, rounds)


def every_context(demand: int, steps: int) -> Iterator[Context]:
    """All non-increasing values that are multiples of 1/`steps`."""
    grid = [Fraction(step, steps) for step in range(steps, -1, -1)]
    return combinations_with_replacement(grid, demand)


def every_book(market: Market) -> Iterator[tuple[int, ...]]:
    """All sets of up to K competing bids, from 0 to a tick above the top bid."""
    for count in range(market.supply + 1):
        yield from combinations_with_replacement(range(market.top_bid + 2), count)


@scope(
    "M ≤ K ≤ {size}, ε = 1/2, three α, both tie rules, values in quarters, any book", size=(2, 3)
)
def smallest_auctions(size: int) -> Iterator[Case]:
    sizes = combinations_with_replacement(range(1, size + 1), 2)
    for (demand, supply), alpha, ties in product(sizes, ("0", "1/2", "1"), ("win", "lose")):
        market = Market(demand, supply, "1/2", alpha, ties)
        for values, book in product(every_context(demand, 4), every_book(market)):
            yield Case(market, values, [book])


def _small_contexts(deep: bool) -> Iterator[Case]:
    for demand, tick in product(range(1, 5 if deep else 4), ("1", "1/2", "3/10", "1/4")):
        for values in every_context(demand, 8 if deep else 4):
            yield Case(Market(demand, demand, tick), values, [])


CONTEXTS = Scope(
    _small_contexts,
    lambda deep: (
        f"M ≤ {4 if deep else 3}, ε in 1, 1/2, 3/10, 1/4, "
        f"values in {'eighths' if deep else 'quarters'}"
    ),
)


REAL_SIZE = "10 to 30 units, ε = 0.01, α in 0, 1/2, 1, both tie rules"


@st.composite
def real_size_auctions(draw: st.DrawFn, rounds: int) -> Case:
    """Too large to list. One seed gives the numbers, as Hypothesis is slow to draw many."""
    demand, random = draw(st.sampled_from([10, 30, 17])), Random(draw(st.integers(0, 10**6)))
    supply, ties = demand + random.randrange(5), random.choice(["win", "lose"])
    market = Market(demand, supply, "0.01", random.choice(["0", "1/2", "1"]), ties)
    cents = sorted(random.choices(range(random.choice([30, 101])), k=demand), reverse=True)
    history = [random.choices(range(cents[0] + 2), k=supply) for _ in range(rounds)]
    return Case(market, tuple(Fraction(cent, 100) for cent in cents), history)


def over_all_strategies(case: Case, join: np.ufunc, extend: Callable[..., Any]) -> int:
    """`join` of a positive number for each strategy: 1, changed by `extend(number, unit, ticks)`.

    It walks the nodes plainly, in whole numbers, so it is exact at sizes that cannot be listed.
    """
    top = case.market.top_bid
    by_last_and_total = np.zeros((top + 1, 1), object)
    by_last_and_total[top, 0] = 1
    for unit, worth in enumerate(accumulate(case.values)):
        from_above = join.accumulate(by_last_and_total[::-1])[::-1]
        by_last_and_total = np.zeros((top + 1, worth // case.market.tick + 1), object)
        for ticks, numbers in enumerate(from_above):
            totals = np.flatnonzero(numbers[: max(by_last_and_total.shape[1] - ticks, 0)])
            by_last_and_total[ticks, totals + ticks] = extend(numbers[totals], unit, ticks)
    return int(join.reduce(by_last_and_total, axis=None))
