"""The steps of the repair's proof, numbered as in docs/repair.md."""

from collections.abc import Iterator
from itertools import accumulate

import sympy
import z3

from paybid.proofs_checks.engine.proving import Identity, Implication, proved
from paybid.proofs_checks.engine.registry import exhaustive
from paybid.proofs_checks.instances.cases import CONTEXTS, Case
from paybid.proofs_checks.instances.games import REPAIRED
from paybid.reference import make_learner, strategies
from paybid.reference.learners import marginals, pairs_of, playable_pairs
from paybid.spec import formulas, rates
from paybid.spec.numbers import Number

BOTH = ["repair-1", "repair-1-budget"]


def factor(playable_chance: Number, earlier: Number, round_number: Number) -> Number:
    """X: the mean of the estimate of a weight of 1, for a pair playable in `earlier` rounds."""
    divisor = formulas.repaired_chance(1, earlier + 1, round_number)
    return playable_chance * formulas.estimate(1, 1, divisor)


@proved(BOTH, "all values and bids, M ≤ {size}", size=(5, 12))
def pair_is_on_a_strategy_exactly_when_playable(size: int) -> Iterator[Implication]:
    """Step 1."""
    for demand in range(1, size + 1):
        values, prices = z3.RealVector("v", demand), z3.RealVector("b", demand)
        ordered = [*formulas.non_increasing([*values, 0]), *formulas.non_increasing([*prices, 0])]
        for units, worth in enumerate(accumulate(values), start=1):
            price = prices[units - 1]
            playable = formulas.playable(units, price, worth)
            any_strategy = formulas.no_overbidding(values, prices)
            yield Implication([*ordered, *any_strategy], playable, units * price < worth)
            flat = [price] * units + [0] * (demand - units)
            allowed = z3.And(formulas.no_overbidding(values, flat))
            yield Implication([*ordered, playable], allowed, near_miss=price < values[0])


@exhaustive(BOTH, CONTEXTS)
def exploration_reaches_every_playable_pair(case: Case) -> None:
    """Step 1, on the learner."""
    market, values = case.market, case.values
    bids = strategies(market, values)
    assert {pair for bid in bids for pair in pairs_of(bid)} == set(playable_pairs(market, values))
    distribution = make_learner(market, REPAIRED, eta=1, delta=1).distribution(values)
    least = min(chance for bid in bids for chance in marginals(distribution, pairs_of, bid))
    assert float(least * rates.pair_count(market)) >= 1


@proved(BOTH, "every weight in [0, 1], round, count and chance")
def repaired_estimate_has_mean_weight_times_x() -> Iterator[Identity | Implication]:
    """Step 2, given that the pair is playable. Multiplying by μ removes that condition."""
    weight, chance, playable, earlier, t = sympy.symbols("w p mu N t", positive=True)
    estimate = formulas.estimate(weight, 1, formulas.repaired_chance(chance, earlier + 1, t))
    x = t * playable / (1 + earlier)
    yield Identity(playable * chance * estimate, weight * x, near_miss=weight)
    yield Identity(factor(playable, earlier, t), x, near_miss=1)
    square = (weight * x) ** 2 / (playable * chance)
    yield Identity(playable * chance * estimate**2, square, near_miss=square * playable)

    weight, chance, playable, x, floor, used = z3.Reals("w p mu X delta_over_A used")
    term = used * (weight * x) ** 2 / (playable * chance)
    yield Implication(
        [weight >= 0, weight <= 1, floor > 0, chance >= floor, playable > 0, used <= playable],
        term <= x**2 / floor,
        near_miss=term <= x**2,
    )


@proved("repair-1-budget", "a step: all ρ in (0, 1), λ in [0, 1/ρ], values and payments")
def priced_utility_spans_m_plus_m_over_rho() -> Iterator[Implication]:
    """Step 5: what one round of exploration can cost in U − λP."""
    value, payment, alpha, dual, rho, demand = z3.Reals("V P alpha dual rho M")
    ranges = [rho > 0, rho < 1, dual >= 0, dual * rho <= 1, alpha >= 0, alpha <= 1]
    ranges += [payment >= 0, payment <= value, value <= demand]
    priced = formulas.utility(value, payment, alpha + dual)
    yield Implication(ranges, z3.And(-demand / rho <= priced, priced <= demand), priced >= 0)
