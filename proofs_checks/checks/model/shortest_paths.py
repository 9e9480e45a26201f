"""A path's weight is affine in its strategy's utility, so the best bid is a shortest path."""

from collections.abc import Iterator
from fractions import Fraction
from random import Random

import sympy
import z3

from paybid import optimized
from paybid.proofs_checks.engine.proving import Identity, Implication, proved
from paybid.proofs_checks.engine.registry import SEED, Result, check
from paybid.proofs_checks.instances.cases import Case
from paybid.proofs_checks.properties import path_weight
from paybid.reference.dag import Dag, bid_of
from paybid.reference.pushing import path_sums
from paybid.spec import Market, formulas


@proved("eq-10", "any value, bid and α in [0, 1], won or lost")
def an_edge_loss_lies_between_zero_and_one() -> Iterator[Implication]:
    value, price, alpha = z3.Reals("v b alpha")
    ranges = [z3.And(number >= 0, number <= 1) for number in (value, price, alpha)]
    for won in (0, 1):
        loss = formulas.edge_loss(value, price, won, alpha)
        yield Implication(ranges, z3.And(loss >= 0, loss <= 1), loss < 1)


@proved(path_weight.IDS, "M, T ≤ {size}; any values, bids, outcomes and α", size=(3, 6))
def a_path_weighs_an_affine_function_of_its_utility(size: int) -> Iterator[Identity]:
    alpha = sympy.Symbol("alpha")
    for demand in range(1, size + 1):
        values, bid = sympy.symbols(f"v:{demand}"), sympy.symbols(f"b:{demand}")
        weight = utility = 0
        for rounds in range(1, size + 1):
            won = sympy.symbols(f"won{rounds}_:{demand}")
            weight += sum(map(formulas.edge_loss, values, bid, won, [alpha] * demand))
            utility += formulas.utility_by_unit(values, bid, won, alpha)
            expected = formulas.path_loss(utility, demand, rounds, alpha)
            yield Identity(weight, expected, expected * (1 + alpha), sympy.cancel)


@proved("theorem-3.1", "every M, T and α")
def the_lighter_path_has_the_higher_utility() -> Iterator[Implication]:
    first, second, demand, rounds, alpha = z3.Reals("U1 U2 M T alpha")
    one, other = (formulas.path_loss(total, demand, rounds, alpha) for total in (first, second))
    yield Implication(
        [alpha >= 0], (one < other) == (first > second), (one < other) == (first < second)
    )


@check("theorem-3.1", "sampled")
def optimized_matches_the_dag_on_larger_markets(deep: bool) -> Result:
    random, count = Random(SEED.get()), 100 if deep else 8
    for _ in range(count):
        demand = random.randint(4, 7)
        ties, alpha = random.choice(["win", "lose"]), Fraction(random.randint(0, 4), 4)
        market = Market(demand, demand + 1, random.choice(["0.1", "0.15"]), alpha, ties)
        values = sorted((Fraction(random.randint(0, 20), 20) for _ in range(demand)), reverse=True)
        history = [random.choices(range(market.top_bid + 2), k=demand + 1) for _ in range(5)]
        case, dag = Case(market, tuple(values), history), Dag(market, values)
        paths = max(path_sums(dag, dict.fromkeys(dag.edges, 1)).values())
        assert optimized.count_strategies(market, map(float, values)) == paths, case
        best = case.utility(bid_of(dag.shortest_path(dag.total_losses(history))))
        assert case.utility(path_weight.optimized_best_bid(case)) == best, case
    return Result(count, "M from 4 to 7, ε = 0.1 or 0.15, T = 5")
