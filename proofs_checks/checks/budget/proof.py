"""The steps of Appendix C.7, Eqs. (38) to (44), on symbols.

Each symbol is a sum over the rounds before the budget stops. `net` is utility less λ_t times
payment, and `allowance` is Σ λ_t·ρ·M. The steps are linear in these sums, so they hold for their
expectations too, whether or not the stopping time is random.
"""

from collections.abc import Iterator

import z3

from paybid.proofs_checks.engine.proving import Implication, by_z3
from paybid.spec import formulas

RHO, DEMAND, HORIZON, STOP = z3.Reals("rho demand horizon stop")
VALID = [RHO > 0, RHO < 1, DEMAND >= 1, STOP >= 0, STOP <= HORIZON]


@by_z3("for any bounds on the primal and the dual regret", step=["eq-38", "eq-39", "eq-40"])
def primal_and_dual_regret_add_up() -> Iterator[Implication]:
    earned, spent, charged, best_net = z3.Reals("earned spent charged best_net")
    dual, allowance, primal_bound, dual_bound = z3.Reals("dual allowance primal_bound dual_bound")
    target = dual * RHO * DEMAND * STOP
    eq_36 = best_net - (earned - charged) <= primal_bound
    eq_37 = (dual * spent - target) - (charged - allowance) <= dual_bound
    eq_38 = earned >= best_net + charged - primal_bound
    eq_39 = charged >= allowance - target + dual * spent - dual_bound
    eq_40 = earned >= best_net + allowance + dual * spent - dual_bound - primal_bound - target
    yield Implication([eq_36], eq_38, near_miss=earned >= best_net + charged)
    yield Implication([eq_37], eq_39, near_miss=charged >= allowance - target + dual * spent)
    yield Implication([eq_38, eq_39], eq_40, near_miss=earned >= best_net + allowance - target)


@by_z3("both cases, for every τ, M, ρ < 1 and λ_t ≥ 0", step=["claim-4", "eq-43"])
def the_best_policy_or_zero_earns_its_share() -> Iterator[Implication]:
    optimum, charged, zero_utility, duals, dual, payment, best = z3.Reals(
        "optimum charged zero_utility duals dual payment best"
    )
    in_range = charged <= DEMAND * duals
    yield Implication(
        [in_range, dual >= 0, payment <= DEMAND],
        charged + dual * payment <= DEMAND * (duals + dual),
        near_miss=charged + dual * payment <= DEMAND * duals,
    )
    allowance = RHO * DEMAND * duals
    of_optimum, of_zero = optimum - charged + allowance, zero_utility + allowance
    known, share = [*VALID, in_range, charged >= 0, zero_utility >= 0], RHO * optimum
    yield Implication([*known, optimum >= charged], of_optimum >= share, of_optimum >= optimum)
    yield Implication([*known, optimum < charged], of_zero >= share, of_zero >= optimum)
    eq_43 = best >= z3.If(of_optimum >= of_zero, of_optimum, of_zero)
    yield Implication([best >= of_optimum, best >= of_zero], eq_43, near_miss=best > of_zero)
    yield Implication([*known, eq_43], best >= share, near_miss=best >= optimum)


@by_z3("every τ, by induction over the later rounds", step="claim-5")
def late_rounds_are_worth_at_most_the_demand() -> Iterator[Implication]:
    late, rounds, value, payment, alpha = z3.Reals("late rounds value payment alpha")
    longer = late + formulas.utility(value, payment, alpha)
    yield Implication(
        [late <= DEMAND * rounds, value <= DEMAND, payment >= 0, alpha >= 0],
        longer <= DEMAND * (rounds + 1),
        near_miss=longer < DEMAND * (rounds + 1),
    )
    early, early_optimum = z3.Reals("early early_optimum")
    yield Implication(
        [*VALID, early <= early_optimum, late <= DEMAND * (HORIZON - STOP)],
        early_optimum >= early + late - DEMAND * (HORIZON - STOP),
        near_miss=early_optimum >= early + late,
    )


@by_z3(
    "whether or not the budget stops, for every T, M and ρ < 1",
    step=["eq-44", "theorem-4.1-constants"],
)
def either_ending_bounds_the_approximate_regret() -> Iterator[Implication]:
    earned, spent, optimum, both_bounds = z3.Reals("earned spent optimum both_bounds")
    shortfall = RHO * optimum - earned

    def from_eq_40_and_the_claims(dual: z3.ArithRef) -> z3.BoolRef:
        share = RHO * (optimum - DEMAND * (HORIZON - STOP))
        return earned >= share + dual * (spent - RHO * DEMAND * STOP) - both_bounds

    yield Implication(
        [*VALID, STOP == HORIZON, from_eq_40_and_the_claims(0)],
        shortfall <= both_bounds,
        near_miss=optimum - earned <= both_bounds,
    )
    stopped = z3.Not(formulas.may_bid(formulas.total_budget(RHO, DEMAND, HORIZON) - spent, DEMAND))
    yield Implication(
        [*VALID, stopped, from_eq_40_and_the_claims(1 / RHO)],
        shortfall <= DEMAND / RHO + both_bounds,
        near_miss=shortfall <= DEMAND + both_bounds,
    )
