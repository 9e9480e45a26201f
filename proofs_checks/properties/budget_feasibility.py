"""Budget feasibility: no run spends more than its budget, whatever the rivals do.

An `Audit` keeps its own account beside a learner. Its `verify` asserts that nothing is overspent,
and that the learner has the same balance, the same λ, and has stopped just when it must.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from paybid import optimized, reference
from paybid.proofs_checks.engine.registry import SEED, Result, check, exhaustive, scope
from paybid.proofs_checks.instances.adversary import HAIR, Audit, face_adversary
from paybid.spec import ALGORITHMS, Budget, Market

IDS = ["budget-feasibility", "algorithm-2", "eq-17"]
PACED = [name for name, algorithm in ALGORITHMS.items() if algorithm.paces_by_algorithm_2]
Spending = tuple[str, Budget, tuple[int, ...]]


@scope("the four algorithms, M = 2, ε = 1, seven budgets, any {size} payments", size=(3, 5))
def short_runs(size: int) -> Iterator[Spending]:
    budgets = [Budget(rho, 4) for rho in ("0", "1/4", "3/8", "1/2", "1")]
    budgets += [Budget("1/4", 12), Budget(Fraction(1, 2) - HAIR, 4)]
    return product(PACED, budgets, product(range(3), repeat=size))


@exhaustive(IDS, short_runs)
def every_short_run_keeps_to_its_budget(case: Spending) -> None:
    algorithm, budget, payments = case
    market, values = Market(2, 2, tick=1), (Fraction(1), Fraction(1))
    contexts = [(values, 1)] if ALGORITHMS[algorithm].knows_contexts else None
    for side in (reference, optimized):
        audit = Audit(
            side.make_learner(market, algorithm, budget=budget, eta=0.1, contexts=contexts)
        )
        for units in payments:
            audit.record(values, (1, 1) if units else (0, 0), audit.book_that_sells(units))
            audit.verify(values)


@check([*IDS, "theorem-4.1-constants"], "sampled")
def no_adversary_makes_the_reference_overspend(deep: bool) -> Result:
    return face_adversary(PACED, reference.make_learner, deep)


@check([*IDS, "theorem-4.1-constants"], "sampled")
def no_adversary_makes_the_optimized_learners_overspend(deep: bool) -> Result:
    return face_adversary(PACED, optimized.make_learner, deep)


@check(IDS, "sampled")
def rivals_who_let_every_bid_win_drain_no_more_than_the_budget_at_real_size(deep: bool) -> Result:
    market, values = Market(10, 12, "0.01", alpha=0), (Fraction(1, 2),) * 10
    for algorithm in PACED:
        contexts = [(values, 1)] if ALGORITHMS[algorithm].knows_contexts else None
        budget, seed = Budget("0.0101", 5000 if deep else 500), SEED.get()
        audit = Audit(
            optimized.make_learner(market, algorithm, budget=budget, contexts=contexts, seed=seed)
        )
        while not audit.stopped and audit.rounds < budget.horizon:
            audit.observe(audit.learner.bid(values), competing=[])
            audit.verify(values)
        assert audit.stopped, f"{algorithm} never ran out, so the run showed nothing"
    return Result(len(PACED), "the optimized learners at M = 10, ε = 0.01, until they stop")
