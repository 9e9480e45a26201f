"""The bandit estimators on symbols: Section 3.2.2, Lemmas C.2 and C.3, and Eq. (49)."""

from collections.abc import Iterator

import sympy
import z3

from paybid.proofs_checks.engine.proving import Identity, Implication, by_sympy, by_z3
from paybid.reference.dag import Dag
from paybid.reference.pushing import edge_marginals, path_chance
from paybid.spec import Market, formulas
from paybid.spec.numbers import Number


def moment(weight: Number, divisor: Number, played_chance: Number, power: int = 1) -> Number:
    """E ω̂^power, for an edge that is played with `played_chance`."""
    played, missed = (formulas.estimate(weight, indicator, divisor) for indicator in (1, 0))
    return played_chance * played**power + (1 - played_chance) * missed**power


@by_sympy("all values, bids and outcomes, M ≤ {size}", whole="cross-learning", size=(4, 12))
def one_utility_reveals_all_others(size: int) -> Iterator[Identity]:
    alpha = sympy.Symbol("alpha")
    for demand in range(1, size + 1):
        values, others, prices, won = (sympy.symbols(f"{name}:{demand}") for name in "vwbx")
        seen = formulas.utility_by_unit(values, prices, won, alpha)
        yield Identity(
            formulas.cross_utility(seen, values, others, won),
            formulas.utility_by_unit(others, prices, won, alpha),
            near_miss=seen + sum(others) - sum(values),
            simplify=sympy.expand,
        )


@by_sympy("all real arguments", whole="eq-49")
def estimates_are_affine_in_the_value() -> Iterator[Identity]:
    """Eq. (49), and its sibling for losses, which serves Eq. (11) and the repair."""
    value, price, won, alpha, played, chance = sympy.symbols("v b x alpha played p")
    loss_terms = formulas.loss_coefficients(price, won, alpha)
    for weight, (x, y) in [
        (formulas.edge_gain, formulas.gain_coefficients(price, won, alpha, played, chance)),
        (formulas.edge_loss, [formulas.estimate(term, played, chance) for term in loss_terms]),
    ]:
        estimate = formulas.estimate(weight(value, price, won, alpha), played, chance)
        yield Identity(estimate, x * value + y, near_miss=y - x * value, simplify=sympy.cancel)


@by_z3(
    "every weight in [0, 1], for an edge that is played with a given chance q in (0, 1]",
    whole="eq-27",
    step=["eq-11", "lemma-c.2"],
)
def known_estimate_is_unbiased_with_bounded_square() -> Iterator[Implication]:
    weight, chance = z3.Reals("weight chance")
    ranges = [weight >= 0, weight <= 1, chance > 0, chance <= 1]
    estimate = formulas.estimate(weight, 1, chance)
    mean, square = moment(weight, chance, chance), moment(weight, chance, chance, 2)
    yield Implication(ranges, estimate >= 0, near_miss=estimate <= 1)
    yield Implication(ranges, mean == weight, near_miss=mean == weight * chance)
    yield Implication(ranges, square <= 1 / chance, near_miss=square < 1 / chance)


@by_z3(
    "every δ, weight and Hedge distribution, and exploration sets of every size",
    step=["eq-31", "eq-32", "lemma-c.3-corrected", "repair-1"],
)
def exploration_bounds_chance_estimate_and_square() -> Iterator[Implication]:
    weight, hedge, delta, repeats, size, most = z3.Reals("weight hedge delta repeats size most")
    ranges = [weight >= 0, weight <= 1, hedge >= 0, hedge <= 1, delta > 0, delta <= 1]
    ranges += [repeats >= 1, size >= repeats, most >= size]
    chance = formulas.mixture(hedge, repeats / size, delta)
    yield Implication(ranges, z3.And(chance >= delta / size, chance <= 1), chance >= delta)
    yield Implication(ranges, (1 - delta) * hedge <= chance, near_miss=hedge <= chance)

    chance = z3.Real("chance")
    ranges += [chance >= delta / size]
    for term in formulas.estimate(weight, 1, chance), moment(weight, chance, chance, 2):
        yield Implication(ranges, z3.And(term >= 0, term <= most / delta), term <= 1 / delta)


@by_sympy(
    "all edge probabilities, on super DAGs with ε = 1/2, M ≤ {size}",
    whole="eq-29",
    step="eq-15",
    size=(3, 5),
)
def one_pass_gives_the_edge_marginals(size: int) -> Iterator[Identity]:
    for demand in range(1, size + 1):
        dag = Dag(Market(demand, demand, "1/2"), [1] * demand)
        chances = {edge: sympy.Symbol(f"phi{place}") for place, edge in enumerate(dag.edges)}
        for edges in filter(None, dag.out.values()):
            chances[edges[0]] = sympy.Integer(1) - sum(chances[edge] for edge in edges[1:])
        for edge, marginal in edge_marginals(dag, chances).items():
            through = sum(path_chance(chances, path) for path in dag.paths() if edge in path)
            yield Identity(marginal, through, near_miss=1 - through, simplify=sympy.expand)
