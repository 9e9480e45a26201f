"""Algorithm 2's account on symbols, and the cases that its listing leaves open."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import z3

from paybid import reference
from paybid.proofs_checks.engine.proving import Implication, by_z3
from paybid.proofs_checks.engine.registry import counterexample
from paybid.proofs_checks.exhibits.pacing import printed_duals
from paybid.spec import Budget, Market, formulas


@by_z3(
    "the account's invariant, for every horizon, M, ρ ≥ 0 and choice of bids",
    step=["algorithm-2", "budget-feasibility"],
)
def spend_never_passes_the_budget() -> Iterator[Implication]:
    rho, demand, horizon, remaining = z3.Reals("rho demand horizon remaining")
    spent, payment, price, units = z3.Reals("spent payment price units")
    valid = [rho >= 0, demand >= 1, horizon >= 1]
    budget = rho * demand * horizon

    def sound(left: z3.ArithRef, paid: z3.ArithRef, least: int = 0) -> z3.BoolRef:
        return z3.And(left >= least, left + paid == budget)

    start = formulas.total_budget(rho, demand, horizon)
    yield Implication(valid, sound(start, 0), near_miss=sound(start, 0, least=1))
    # Unit by unit, a round costs at most M: no bid is above 1.
    after_a_unit = payment + price
    yield Implication(
        [payment <= units, price <= 1], after_a_unit <= units + 1, after_a_unit < units + 1
    )
    paid = z3.If(formulas.may_bid(remaining, demand), payment, 0)
    yield Implication(
        [*valid, sound(remaining, spent), payment >= 0, payment <= demand],
        sound(remaining - paid, spent + paid),
        near_miss=sound(remaining - payment, spent + payment),
    )


@by_z3("every horizon and M: ρ ≥ 1 stops no round up to T", step=["algorithm-2", "opt-nb"])
def a_rich_budget_never_binds() -> Iterator[Implication]:
    rho, demand, horizon, past, spent = z3.Reals("rho demand horizon past spent")
    remaining = formulas.total_budget(rho, demand, horizon) - spent
    yield Implication(
        [rho >= 1, demand >= 1, past >= 0, past + 1 <= horizon, spent <= demand * past],
        formulas.may_bid(remaining, demand),
        near_miss=remaining > demand,
    )


@counterexample("algorithm-2", "M = K = 1, ε = 1/2, v = 1, T = 2, no rivals; ρ = 0 and ρ = 1/2")
def printed_pacing_divides_by_zero_and_outlives_its_stop() -> str:
    with suppress(ZeroDivisionError):
        duals = printed_duals(Fraction(0), 1, payments=[0], rates=[1])
        raise AssertionError(f"ρ = 0 gave the duals {duals}")
    market = Market(1, 1, "1/2")
    assert reference.make_learner(market, "full", budget=Budget(0, 2)).bid([1]) == (0,)

    learner = reference.make_learner(market, "full", budget=Budget("1/2", 2))
    stops = sum(learner.probabilities([1], [[1], [2]]))
    learner.record([1], [2], competing=[])
    assert learner.stopped and 0 < stops < 1
    learner.record([1], [0], competing=[])
    rates = [formulas.dual_rate(0.5, 1, t**0.5) for t in (1, 2)]
    _, at_stop, later = printed_duals(Fraction(1, 2), 1, payments=[1, 0], rates=rates)
    assert learner.dual == at_stop != later
    return (
        f"ρ = 0 divides by zero; at ρ = 1/2 the budget stops after one round with chance "
        f"{stops:.3g}, and the printed λ still moves from {at_stop:.3g} to {later:.3g}"
    )
