"""The edge weights under a budget, Eqs. (16) and (35)."""

from collections.abc import Iterator
from itertools import product

import sympy
import z3

from paybid.proofs_checks.engine.proving import Identity, Implication, proved
from paybid.spec import formulas


@proved(["eq-16", "eq-35"], "every value, bid, α, ρ and λ; both ends are reached")
def paced_weights_lie_in_the_unit_interval() -> Iterator[Implication]:
    value, price, alpha, dual, cap = z3.Reals("value price alpha dual cap")
    in_range = [z3.And(x >= 0, x <= 1) for x in (value, price, alpha)] + [dual >= 0, dual <= cap]
    for formula, won in product((formulas.paced_loss, formulas.paced_gain), (0, 1)):
        weight = formula(value, price, won, alpha, dual, cap)
        yield Implication(in_range, weight >= 0, weight > 0 if won else 2 * weight > 1)
        yield Implication(in_range, weight <= 1, weight < 1 if won else 2 * weight < 1)


@proved(
    ["eq-16", "eq-35", "lemma-c.4-constants"],
    "a path's weight, for M ≤ {size} and any values, bids, wins, α, ρ and λ",
    size=(3, 10),
)
def a_paced_path_weighs_an_affine_function_of_the_lagrangian(max_demand: int) -> Iterator[Identity]:
    alpha, dual, cap = sympy.symbols("alpha dual cap", nonnegative=True)
    for demand in range(1, max_demand + 1):
        values, prices, won = (sympy.symbols(f"{name}:{demand}") for name in "vbx")
        units = list(zip(values, prices, won, strict=True))
        utility = formulas.utility_by_unit(values, prices, won, alpha)
        net = utility - dual * sum(price * got for _, price, got in units)
        loss = sum(formulas.paced_loss(*unit, alpha, dual, cap) for unit in units)
        gain = sum(formulas.paced_gain(*unit, alpha, dual, cap) for unit in units)
        yield Identity(loss * (1 + alpha + cap), demand - net, demand - utility, sympy.cancel)
        yield Identity(gain, demand - loss, near_miss=loss, simplify=sympy.cancel)
