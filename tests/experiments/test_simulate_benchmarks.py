"""The benchmarks of `simulate`, against a list of every stationary policy."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
import pytest

from paybid import reference
from paybid.experiments import Scenario, load_scenario
from paybid.experiments.optimum import integer_program
from paybid.experiments.optimum.integer_program import budgeted_optimum
from paybid.experiments.optimum.policies import Hindsight, lagrangian_bound
from paybid.experiments.scenarios.rivals import ListedRivals, UniformRivals
from paybid.experiments.scenarios.valuations import DrawnValues, ListedValues, UniformValues
from paybid.experiments.simulation.baseline import baseline
from paybid.spec import Market


def close(number):
    """Sums of a few dozen floats below 100 are off by far less."""
    return pytest.approx(float(number), abs=1e-10)


def small_scenario(seed):
    """Values on the grid and off it, both tie rules, and rounds with few rivals or none."""
    rng = np.random.default_rng(seed)
    demand = int(rng.integers(1, 4))
    market = Market(
        demand,
        supply=demand + int(rng.integers(2)),
        tick=rng.choice([[0.1, 0.15], [0.25, 0.3], [0.4, 0.5]][demand - 1]),
        alpha=rng.choice([0, 0.3, 1]),
        ties=str(rng.choice(["win", "lose"])),
    )
    chances = [[1], ["1/3", "2/3"], [0.5, 0.3, 0.2]][rng.integers(3)]
    contexts = [(sorted(rng.integers(2, 11, demand) / 10, reverse=True), p) for p in chances]
    phases = UniformRivals(0, 0.8, share=5), ListedRivals([[], [0, 0.5], [2, 0.25, 0.25, 0]])
    rho = Fraction(int(rng.integers(0, 12)), 50)
    return Scenario("small", market, ListedValues.of(market, contexts), (phases,), 6, rho)


def hindsight_of(scenario, seed=0):
    rounds = scenario.draw(seed)
    chances = [chance for _, chance in scenario.contexts]
    return Hindsight(scenario.market, rounds.contexts, chances, rounds.wins)


def every_policy(scenario):
    """The exact expected (spend, utility) of each policy, by sorting each round's book."""
    market, history = scenario.market, scenario.draw(0).competing_lists(slice(None))

    def totals(values, chance, bid):
        outcomes = [reference.clear(market, values, bid, competing) for competing in history]
        spend = sum(outcome.payment for outcome in outcomes) * market.tick
        return chance * spend, chance * sum(outcome.utility for outcome in outcomes)

    choices = [
        {totals(values, chance, bid) for bid in reference.strategies(market, values)}
        for values, chance in scenario.contexts
    ]
    return {tuple(map(sum, zip(*policy, strict=True))) for policy in product(*choices)}


def best_within(policies, budget):
    return max(utility for spend, utility in policies if spend <= budget)


def best_mixture(policies, budget):
    """By linear programming duality this is the least Lagrangian bound."""
    frontier = []
    for spend, utility in sorted(policies):
        if not frontier or utility > frontier[-1][1]:
            frontier.append((spend, utility))
    mixed = [
        low + (high - low) * (budget - cheap) / (dear - cheap)
        for (cheap, low), (dear, high) in product(frontier, repeat=2)
        if cheap <= budget < dear
    ]
    return max([best_within(policies, budget), *mixed])


def test_each_benchmark_equals_enumeration():
    binding = gaps = 0
    for seed in range(60):
        scenario = small_scenario(seed)
        policies, budget = every_policy(scenario), scenario.total_budget
        free, optimum = max(u for _, u in policies), best_within(policies, budget)
        relaxed = best_mixture(policies, budget)

        found = baseline(scenario, 0, np.array([6]))
        assert found[:4] == ("exact", close(optimum), close(free), close(relaxed)), seed
        hindsight = hindsight_of(scenario)
        assert budgeted_optimum(hindsight, budget).utility == close(optimum), seed
        assert lagrangian_bound(hindsight, budget).bound == close(relaxed), seed
        binding, gaps = binding + (optimum < free), gaps + (optimum < relaxed)
    assert binding >= 20 and gaps >= 10, "the instances must reach the hard cases"


@pytest.mark.parametrize("short", [0, Fraction(1, 10**12)])
def test_a_budget_that_is_a_hair_short_is_not_stretched(short):
    scenario = load_scenario("steady", horizon=6, market=Market(2, 2, 0.25))
    hindsight = hindsight_of(scenario)
    budget = hindsight.best_policy().spend - short
    policy = budgeted_optimum(hindsight, budget)
    assert policy.spend <= budget
    assert policy.utility == close(best_within(every_policy(scenario), budget))


@dataclass(frozen=True)
class Scripted(ListedValues):
    picks: tuple = ()

    def draw(self, market, rounds, rng):
        return DrawnValues(np.array(list(self.chances)), np.array(self.picks))


@pytest.mark.parametrize(
    ("rho", "variables", "kind"),
    [(None, 1000, "exact"), (0.12, 1000, "exact"), (0.12, 0, "upper bound")],
)
def test_the_benchmark_on_drawn_contexts_is_unbiased(rho, variables, kind, monkeypatch):
    """Exhaustive over the 27 sequences of contexts."""
    monkeypatch.setattr(integer_program, "MAX_VARIABLES", variables)
    scenario = load_scenario("steady", horizon=3, market=Market(2, 2, 0.125), rho=rho)
    chances, mean, estimates = [p for _, p in scenario.contexts], 0, set()
    for picks in product(range(3), repeat=3):
        scripted = replace(scenario, values=Scripted(scenario.values.chances, picks))
        found = baseline(scripted, 0, np.array([3]))
        mean += prod(chances[pick] for pick in picks) * found.utility[-1]
        estimates.add(found.utility[-1])
    assert (found.kind, found.optimum < found.without_budget) == (kind, rho is not None)
    assert mean == close(found.optimum)
    assert len(estimates) > 1


def test_on_a_continuum_each_round_has_its_own_best_bid():
    scenario = load_scenario("continuous", horizon=12, market=Market(2, 3, 0.2, alpha=0.5))
    rounds, market = scenario.draw(1), scenario.market
    history = rounds.competing_lists(slice(None))
    expected = sum(
        reference.clear(
            market, values, reference.best_bid(market, values, history).bid, row
        ).utility
        for values, row in zip(rounds.contexts, history, strict=True)
    )
    assert baseline(scenario, 1, np.array([12])).optimum == close(expected)


def test_the_bound_on_a_continuum_is_near_its_closed_form():
    """Units cost 0.5 and the budget buys one in four: those worth over 0.75, at a mean gain of 3/8.

    Against the price 0.75 a round's surplus has a standard deviation of 0.065, so the mean of 4,000
    has one of 0.001. The tolerance is five of those.
    """
    rivals = ((ListedRivals([[0.5]]),),)
    scenario = Scenario("one price", Market(1, 1, 0.5), UniformValues(), rivals, 4000, rho=0.125)
    found = baseline(scenario, 0, np.array([4000]))
    assert found.kind == "upper bound"
    assert found.optimum / 4000 == pytest.approx(3 / 32, abs=0.005)
