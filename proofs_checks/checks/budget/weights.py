"""The edge weights under a budget, Eqs. (16) and (35), and the learners that use them."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import sympy
import z3

from paybid import optimized, reference
from paybid.proofs_checks.instances.cases import SMALL, Run, budgets, runs
from paybid.proofs_checks.engine.proving import Identity, Implication, proved
from paybid.proofs_checks.engine.registry import sampled
from paybid.reference.auction import all_bids
from paybid.spec import formulas

FLOAT_ROUNDING = 1e-12  # A few rounds of float sums, with η times a path's loss below 100.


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
def paced_path_weight_is_affine_in_the_lagrangian(max_demand: int) -> Iterator[Identity]:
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


@sampled(
    ["algorithm-2", "eq-16", "eq-17"],
    runs(["full"], budget=budgets(), max_rounds=6),
    f"{SMALL}, up to 6 rounds and 3 contexts, ρ from 0 to 3/2; every bid's chance in every round",
    examples=80,
)
def optimized_full_learner_paces_as_the_reference_does(run: Run) -> None:
    naive = reference.make_learner(run.market, run.algorithm, **run.options)
    fast = optimized.make_learner(run.market, run.algorithm, **run.options)
    bids = all_bids(run.market)

    def compare() -> None:
        assert (fast.remaining, fast.stopped) == (naive.remaining, naive.stopped)
        assert abs(float(fast.dual) - float(naive.dual)) <= FLOAT_ROUNDING
        for values, _ in run.contexts:
            found, due = fast.probabilities(values, bids), naive.probabilities(values, bids)
            np.testing.assert_allclose(found, due, rtol=0, atol=FLOAT_ROUNDING)

    compare()
    for played in run.rounds:
        bid = bids[0] if naive.stopped else played.bid
        for learner in (naive, fast):
            learner.record(played.values, bid, competing=played.competing)
        compare()
