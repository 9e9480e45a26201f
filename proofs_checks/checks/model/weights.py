"""The edge weights, Eqs. (10), (13), (16) and (35), and what they add up to along a path."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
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
from paybid.spec.numbers import Number


@proved(["eq-10", "eq-13", "eq-16", "eq-35"], "every value, bid, α, ρ and λ; both ends are reached")
def weights_lie_in_the_unit_interval() -> Iterator[Implication]:
    value, price, alpha, dual, cap = z3.Reals("value price alpha dual cap")
    in_range = [z3.And(x >= 0, x <= 1) for x in (value, price, alpha)] + [dual >= 0, dual <= cap]
    plain = [(formula, ()) for formula in (formulas.edge_loss, formulas.edge_gain)]
    paced = [(formula, (dual, cap)) for formula in (formulas.paced_loss, formulas.paced_gain)]
    for (formula, pacing), won in product(plain + paced, (0, 1)):
        weight = formula(value, price, won, alpha, *pacing)
        yield Implication(in_range, weight >= 0, weight > 0 if won else 2 * weight > 1)
        yield Implication(in_range, weight <= 1, weight < 1 if won else 2 * weight < 1)


@proved(
    [*path_weight.IDS, "eq-13", "eq-16", "eq-26", "eq-35", "lemma-c.4-constants"],
    "M, T ≤ {size}; any values, bids, outcomes, α, ρ and λ",
    size=(3, 6),
)
def a_path_weighs_an_affine_function_of_its_utility(size: int) -> Iterator[Identity]:
    alpha, dual, cap = sympy.symbols("alpha dual cap")
    for demand, rounds in product(range(1, size + 1), repeat=2):
        # A row for each unit in each round, since all the sums run over both.
        values, prices = (sympy.symbols(f"{name}:{demand}") * rounds for name in "vb")
        won = sympy.symbols(f"x:{demand * rounds}")
        units = list(zip(values, prices, won, strict=True))
        utility = formulas.utility_by_unit(values, prices, won, alpha)
        net = utility - dual * sum(price * got for _, price, got in units)
        loss = formulas.path_loss(utility, demand, rounds, alpha)
        paced = (demand * rounds - net) / (1 + alpha + cap)
        weights: list[tuple[Callable[..., Number], tuple[Number, ...], Number]] = [
            (formulas.edge_loss, (), loss),
            (formulas.edge_gain, (), demand * rounds - loss),
            (formulas.paced_loss, (dual, cap), paced),
            (formulas.paced_gain, (dual, cap), demand * rounds - paced),
        ]
        for formula, pacing, expected in weights:
            weight = sum(formula(*unit, alpha, *pacing) for unit in units)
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
