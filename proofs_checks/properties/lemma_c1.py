"""Lemma C.1: weight pushing gives every bid the chance that Hedge over all bids gives it."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from hypothesis import strategies as st

from paybid import optimized, reference
from paybid.proofs_checks.engine.registry import exhaustive, sampled, scope
from paybid.proofs_checks.instances import cases
from paybid.proofs_checks.instances.cases import Case, Round, Run, every_book, every_context
from paybid.reference import dag_learner
from paybid.reference.auction import all_bids
from paybid.reference.dag import Dag, path_of
from paybid.reference.pushing import SharedCoefficients, path_chance
from paybid.spec import Market, Options

IDS = ["lemma-c.1", "theorem-d.1", "algorithm-1", "algorithm-5", "eq-22"]
DIGITS_ROUNDING = 1e-40  # The reference works to 50 digits, and these runs take few steps.
FLOAT_ROUNDING = 1e-12  # The optimized learner rounds exponents below 100 to doubles.


@scope("M = K ≤ 2, ε = α = 1/2, values in halves, any {size} rounds, η = 2 and 2/√t", size=(2, 3))
def short_runs(size: int) -> Iterator[Run]:
    for demand, decay in product((1, 2), ("none", "sqrt")):
        market = Market(demand, demand, "1/2", "1/2")
        every = list(every_context(demand, 2))
        contexts = [(values, Fraction(1, len(every))) for values in every]
        books = [book for book in every_book(market) if len(book) == market.supply]
        for history in product(books, repeat=size):
            rounds = [Round(every[0], (0,) * demand, book) for book in history]
            yield Run(market, "full", Options(eta=2, decay=decay), contexts, rounds)


@exhaustive(IDS, short_runs)
@sampled(IDS, cases.runs(["full"], st.none()), f"{cases.SMALL}, T ≤ 4, constant and falling rates")
def weight_pushing_is_hedge(run: Run) -> None:
    hedge = reference.make_learner(run.market, "full", **run.options)  # Lists every strategy.
    pushing = dag_learner.make_learner(run.market, "full", **run.options)  # Algorithm 1.
    shared = SharedCoefficients(run.market, hedge.rate())  # Algorithm 5.
    fast = optimized.make_learner(run.market, "full", **run.options)

    for played in run.rounds:
        for learner in (hedge, pushing, fast):
            learner.record(played.values, played.bid, competing=played.competing)
        shared.update(shared.coefficients(played.competing), hedge.rate())

    bids = all_bids(run.market)
    for values, _ in run.contexts:
        expected, pushed = hedge.distribution(values), pushing.distribution(values)
        by_edge = shared.chances(Dag(run.market, values))
        for bid, chance in expected.items():
            assert abs(pushed[bid] - chance) < DIGITS_ROUNDING, f"Algorithm 1 differs on {bid}"
            from_shared = path_chance(by_edge, path_of(bid))
            assert abs(from_shared - chance) < DIGITS_ROUNDING, f"Algorithm 5 differs on {bid}"
        for bid, chance in zip(bids, fast.probabilities(values, bids), strict=True):
            assert abs(chance - expected.get(bid, 0)) < FLOAT_ROUNDING, (
                f"optimized differs on {bid}"
            )


@sampled(IDS[0], cases.real_size_auctions(rounds=40), f"{cases.REAL_SIZE}, T = 40", examples=4)
def chances_are_in_the_ratios_of_hedge_at_real_size(case: Case) -> None:
    """No list of all bids fits here, but Eq. (22) fixes the first round and every later ratio."""
    market, values, zeros = case.market, case.values, (0,) * case.market.demand
    fast = optimized.make_learner(market, "full", eta=1, seed=0)
    [first] = fast.probabilities(values, [zeros])
    assert math.isclose(first * optimized.count_strategies(market, values), 1, rel_tol=1e-9)

    for book in case.history:
        fast.record(values, zeros, competing=book)
    bids, rate = [zeros, *fast.sample(values, 5)], 1 / math.sqrt(len(case.history) + 1)
    scales = [
        chance / math.exp(rate * case.utility(bid) / (1 + market.alpha))
        for bid, chance in zip(bids, fast.probabilities(values, bids), strict=True)
    ]
    assert 0 < max(scales) <= min(scales) * (1 + 1e-9), f"the chances of {bids} are out of ratio"
