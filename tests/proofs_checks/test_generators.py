"""The generators reach the hard cases within as few examples as a check draws."""

from functools import cache
from itertools import accumulate
from random import Random

import hypothesis
import pytest

from paybid import reference
from paybid.proofs_checks.engine import registry
from paybid.proofs_checks.instances import cases
from paybid.reference.auction import allocate
from paybid.spec import PROTOCOL_ALGORITHMS, Market, generators


def drawn(strategy):
    """What a sampled check sees in a default run."""
    seen = []
    registry.sampled((), strategy, "")(lambda case: seen.append(case)).paybid_checks[0].run()
    return seen


@cache
def auctions():
    return drawn(cases.auctions())


@cache
def runs():
    return drawn(cases.runs(PROTOCOL_ALGORITHMS))


def a_tie_decides_a_unit(case):
    return any(
        allocate(case.market, bid, book, [True] * len(book))
        != allocate(case.market, bid, book, [False] * len(book))
        for bid in reference.strategies(case.market, case.values)
        for book in case.history
    )


HARD_AUCTIONS = {
    "a tie that is won": lambda case: case.market.ties == "win" and a_tie_decides_a_unit(case),
    "a tie that is lost": lambda case: case.market.ties == "lose" and a_tie_decides_a_unit(case),
    "fewer rivals than units": lambda case: any(len(b) < case.market.demand for b in case.history),
    "more rivals than units": lambda case: any(len(b) > case.market.supply for b in case.history),
    "a rival above the grid": lambda case: any(case.market.top_bid + 1 in b for b in case.history),
    "supply above demand": lambda case: case.market.supply > case.market.demand,
    "alpha of 0": lambda case: case.market.alpha == 0,
    "alpha of 1": lambda case: case.market.alpha == 1,
    "a tick that does not divide 1": lambda case: 1 % case.market.tick != 0,
    "a later running total on the grid": lambda case: any(
        worth and worth % case.market.tick == 0 for worth in list(accumulate(case.values))[1:]
    ),
    "a zero value": lambda case: 0 in case.values,
}


def left_before_each_round(run):
    if not run.options["budget"]:
        return []
    budget, market = run.options["budget"], run.market
    paid = [reference.clear(market, r.values, r.bid, r.competing).payment for r in run.rounds]
    total = budget.rho * market.demand * budget.horizon
    return [total - ticks * market.tick for ticks in accumulate(paid, initial=0)][:-1]


def the_budget_runs_out(run):
    left = left_before_each_round(run)
    return bool(left) and left[0] >= run.market.demand > left[-1]


HARD_RUNS = {
    "contexts with different DAGs": lambda run: (
        len({reference.strategies(run.market, values) for values, _ in run.contexts}) > 1
    ),
    "a constant rate": lambda run: run.options["decay"] == "none" and len(run.rounds) > 1,
    "a decreasing rate": lambda run: run.options["decay"] == "sqrt" and len(run.rounds) > 1,
    "a budget that runs out": the_budget_runs_out,
    "exactly M left": lambda run: run.market.demand in left_before_each_round(run),
}


@pytest.mark.parametrize("name", HARD_AUCTIONS)
def test_auctions_reach(name):
    assert any(map(HARD_AUCTIONS[name], auctions()))


@pytest.mark.parametrize("name", HARD_RUNS)
def test_runs_reach(name):
    assert any(map(HARD_RUNS[name], runs()))


def test_runs_reach_every_algorithm():
    assert {run.algorithm for run in runs()} == set(PROTOCOL_ALGORITHMS)


@pytest.mark.parametrize("seed", range(10))
def test_fifty_examples_find_a_best_bid_above_its_units_value(seed):
    def bids_above_a_value(auction):
        market, values, _ = auction
        bid = reference.best_bid(*auction).bid
        return any(ticks * market.tick > value for ticks, value in zip(bid, values, strict=True))

    fifty = hypothesis.settings(max_examples=50, database=None, phases=[hypothesis.Phase.generate])
    hypothesis.find(generators.auctions(), bids_above_a_value, settings=fifty, random=Random(seed))


def test_generated_bids_are_all_the_strategies_and_no_others():
    market, values = Market(2, 2, 0.2), [0.5, 0.05]
    assert set(drawn(generators.bids(market, values))) == set(reference.strategies(market, values))


def test_bids_without_values_are_all_those_on_the_grid():
    market = Market(2, 2, 0.5)
    assert set(drawn(generators.bids(market))) == set(reference.strategies(market, [1, 1]))


def test_the_public_generators_keep_to_their_ranges_and_reach_their_ends():
    markets = drawn(generators.markets())
    assert {market.demand for market in markets} == {1, 2, 3}
    assert {market.supply - market.demand for market in markets} == {0, 1, 2}
    market = Market(2, 3, 0.25)
    values = {value for context in drawn(generators.values(market)) for value in context}
    assert (min(values), max(values)) == (0, 1)
    assert [1, 2, 3] in drawn(generators.competing_bids(market))
    assert set(map(len, drawn(generators.histories(market, max_rounds=2)))) == {0, 1, 2}
    assert set(map(len, drawn(generators.histories(market, 2, 3)))) == {2, 3}
