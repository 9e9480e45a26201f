"""The steps of the repair's proof, numbered as in docs/repair.md."""

from collections.abc import Iterator
from itertools import accumulate

import sympy
import z3

from paybid.proofs_checks.engine.proving import Identity, Implication, by_sympy, by_z3
from paybid.proofs_checks.engine.registry import exhaustive
from paybid.proofs_checks.instances.cases import CONTEXTS, Case
from paybid.proofs_checks.instances.games import REPAIRED
from paybid.reference import make_learner, strategies
from paybid.reference.learners import marginals, pairs_of, playable_pairs
from paybid.spec import formulas, rates

BOTH = ["repair-1", "repair-1-budget"]


@by_z3("all values and bids, M ≤ {size}", step=BOTH, size=(3, 12))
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


@by_sympy("every weight, round, count and chance", step=BOTH)
def repaired_estimate_has_mean_weight_times_x() -> Iterator[Identity]:
    """The pair is playable with chance μ, and then played with chance p."""
    weight, chance, playable, earlier, t = sympy.symbols("w p mu N t", positive=True)
    estimate = formulas.estimate(weight, 1, formulas.repaired_chance(chance, earlier + 1, t))
    x = t * playable / (1 + earlier)
    yield Identity(playable * chance * estimate, weight * x, near_miss=weight)
