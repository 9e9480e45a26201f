"""The edge weights, Eqs. (10), (13), (16) and (35), and what they add up to along a path."""

from collections.abc import Callable, Iterator
from itertools import product

import sympy
import z3

from paybid.proofs_checks.engine.proving import Identity, Implication, by_sympy, by_z3
from paybid.proofs_checks.properties import path_weight
from paybid.spec import formulas
from paybid.spec.numbers import Number


@by_z3("every value, bid, α, ρ and λ", whole=["eq-10", "eq-35"], step=["eq-13", "eq-16"])
def weights_lie_in_the_unit_interval_and_follow_the_utility() -> Iterator[Implication]:
    value, price, alpha, dual, cap, other_value, other_price = z3.Reals("v b alpha dual cap v2 b2")
    in_range = [z3.And(x >= 0, x <= 1) for x in (value, price, alpha)] + [dual >= 0, dual <= cap]
    for won in 0, 1:
        unit = value, price, won, alpha
        plain = formulas.edge_loss(*unit), formulas.edge_gain(*unit)
        paced = formulas.paced_loss(*unit, dual, cap), formulas.paced_gain(*unit, dual, cap)
        for loss, gain in plain, paced:
            yield Implication(in_range, z3.And(loss >= 0, loss <= 1), near_miss=2 * loss <= 1)
            yield Implication(in_range, gain == 1 - loss, near_miss=gain == loss)
        for other_won in 0, 1:
            lower = plain[0] < formulas.edge_loss(other_value, other_price, other_won, alpha)
            other = formulas.utility(other_value, other_price, alpha) * other_won
            better = formulas.utility(value, price, alpha) * won > other
            yield Implication(in_range, lower == better, near_miss=lower != better)


@by_sympy(
    "M, T ≤ {size}; any values, bids, outcomes, α, ρ and λ",
    whole="eq-26",
    step=[*path_weight.IDS, "eq-13", "eq-16", "eq-35", "lemma-c.4-constants"],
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
