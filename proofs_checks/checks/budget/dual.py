"""The dual variable's update, Eq. (17), and its regret, Proposition C.1."""

from collections.abc import Iterator
from fractions import Fraction

import sympy
import z3
from hypothesis import strategies as st

from paybid import optimized
from paybid.proofs_checks.engine.proving import Identity, Implication, by_sympy, by_z3
from paybid.proofs_checks.engine.registry import counterexample, sampled
from paybid.proofs_checks.exhibits.pacing import printed_dual_bound, printed_duals
from paybid.proofs_checks.instances.plays import dual_regret
from paybid.spec import Budget, Market, formulas
from paybid.spec.bounds import dual_bound

ROUNDS = 200
SPELLS = (1, 2, 5, 20, 50, 100, 150)


@by_z3("every step and every cap", step=["eq-17", "algorithm-2", "proposition-c.1-decreasing"])
def projection_stays_in_range_and_nears_every_dual() -> Iterator[Implication]:
    moved, cap, other = z3.Reals("moved cap other")
    dual = formulas.project(moved, cap, z3.If(moved < 0, 1, 0), z3.If(moved > cap, 1, 0))
    yield Implication([cap > 0], z3.And(dual >= 0, dual <= cap), z3.And(dual > 0, dual < cap))
    yield Implication(
        [other >= 0, other <= cap],
        z3.Abs(dual - other) <= z3.Abs(moved - other),
        near_miss=z3.Abs(dual - other) == z3.Abs(moved - other),
    )


@by_sympy("one round of Eq. (17), before its projection", step="proposition-c.1-decreasing")
def a_dual_step_trades_regret_for_distance() -> Iterator[Identity]:
    dual, other, rate, payment, rho, demand = sympy.symbols("dual other zeta payment rho M")
    moved = formulas.dual_step(dual, rate, payment, rho, demand)
    excess = payment - rho * demand
    progress = ((dual - other) ** 2 - (moved - other) ** 2) / (2 * rate)
    yield Identity(excess * (other - dual), progress + rate * excess**2 / 2, near_miss=progress)


@by_sympy(
    "the rates ζ_t put into the bound, which is taken as given; every T, M and ρ",
    step=["proposition-c.1-decreasing", "eq-17"],
)
def tuned_dual_rate_gives_its_bound() -> Iterator[Identity]:
    rho, demand, root = sympy.symbols("rho M root", positive=True)
    summed = formulas.dual_rate(rho, demand, 1) * 2 * root
    bound = 1 / (2 * rho**2 * formulas.dual_rate(rho, demand, root)) + demand**2 * summed / 2
    yield Identity(bound, dual_bound(rho, demand, root**2), near_miss=demand * root / rho)


@sampled(
    "proposition-c.1-decreasing",
    st.tuples(
        st.integers(1, 19).map(lambda twentieths: Fraction(twentieths, 20)),
        st.lists(st.tuples(st.integers(0, 2), st.sampled_from(SPELLS)), min_size=2, max_size=4),
    ),
    f"the optimized learner's λ; M = 2, ρ in twentieths, {ROUNDS} payments in repeating spells",
    examples=50,
)
def dual_regret_stays_under_its_bound(case: tuple[Fraction, list[tuple[int, int]]]) -> float:
    rho, spells = case
    market = Market(2, 2, tick=1)
    never_stops = Budget(rho, horizon=20 * ROUNDS)
    learner = optimized.make_learner(market, "full", budget=never_stops)
    payments = ([units for units, length in spells for _ in range(length)] * ROUNDS)[:ROUNDS]
    duals = []
    for units in payments:
        duals.append(float(learner.dual))
        learner.record([1.0, 1.0], [1, 1], competing=[2] * (market.supply - units))
    regret = dual_regret(rho, market.demand, payments, duals)
    return float(regret / dual_bound(rho, market.demand, ROUNDS))


@counterexample(
    ["proposition-c.1", "eq-37"],
    "M = 1, ρ = 1/2, T payments of 1, ζ_t = 1/T² but ζ_T = 1; T = 10, 100 and 1,000",
)
def a_rising_dual_rate_breaks_the_bound() -> str:
    rho, found = Fraction(1, 2), []
    for rounds in (10, 100, 1000):
        payments, rates = [1] * rounds, [Fraction(1, rounds**2)] * (rounds - 1) + [Fraction(1)]
        regret = dual_regret(rho, 1, payments, printed_duals(rho, 1, payments, rates)[:-1])
        bound = printed_dual_bound(rho, 1, rates)
        assert regret / bound > rounds / 6, "the ratio grows with T, so no constant covers it"
        found.append(f"{float(regret):.1f} against {float(bound):.1f}")
    return "regret " + ", ".join(found)
