"""The benchmark of one seed, played on the very contexts that the learners draw.

The best policy depends on the rivals and on the distribution of the contexts, not on their draws.
So its utility on the draws is an unbiased estimate of the optimum, and one that is lucky when the
learners are: the luck cancels out of regret.
"""

from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from paybid.experiments.optimum.policies import Hindsight, best_bids, lagrangian_bound
from paybid.experiments.scenarios.scenario import Rounds, Scenario
from paybid.experiments.scenarios.valuations import ListedValues
from paybid.optimized.compiling import Floats, Ints

PRICING_SAMPLE = 2000  # Contexts from a continuum that choose λ. Any λ gives a valid bound.


class Baseline(NamedTuple):
    """Totals over the horizon. On a continuum they are estimates from the drawn contexts."""

    kind: Literal["exact", "upper bound"]
    optimum: float
    """OPT_nb; under a budget OPT, or the Lagrangian bound on it."""
    without_budget: float
    """OPT_nb."""
    lagrangian: float | None
    """The least Lagrangian bound, under a budget."""
    utility: Floats
    """What the benchmark has earned on the drawn contexts at each checkpoint."""


def baseline(
    scenario: Scenario, seed: int, checkpoints: Ints, rounds: Rounds | None = None
) -> Baseline:
    """By default against the rounds that `seed` draws."""
    market, budget, rounds = scenario.market, scenario.total_budget, rounds or scenario.draw(seed)

    def on_draws(bids: Ints, dual: float = 0, spend: Fraction = Fraction(0)) -> Floats:
        utility, payment = rounds.settle(bids[rounds.picks])
        # A learner under a budget cannot spend more in a lucky run, so the benchmark is charged λ
        # for what it spends beyond its mean.
        charge = dual * float(int(payment.sum()) * market.tick - spend)
        earned: Floats = utility.cumsum()[checkpoints - 1]
        return earned - charge * checkpoints / scenario.horizon

    if not isinstance(scenario.values, ListedValues):
        free = on_draws(best_bids(market, rounds.contexts, rounds.wins, 0))
        if budget is None:
            return Baseline("exact", float(free[-1]), float(free[-1]), None, free)
        sample = scenario.values.draw(market, PRICING_SAMPLE, np.random.default_rng(seed))
        chances = [Fraction(1, PRICING_SAMPLE)] * PRICING_SAMPLE
        dual = lagrangian_bound(
            Hindsight(market, sample.contexts, chances, rounds.wins), budget
        ).dual
        paced = on_draws(best_bids(market, rounds.contexts, rounds.wins, dual), dual, budget)
        return Baseline("upper bound", float(paced[-1]), float(free[-1]), float(paced[-1]), paced)

    chances = list(scenario.values.chances.values())
    hindsight = Hindsight(market, rounds.contexts, chances, rounds.wins)
    best = hindsight.best_policy()
    if budget is None or best.spend <= budget:
        bound = None if budget is None else best.utility
        return Baseline("exact", best.utility, best.utility, bound, on_draws(best.bids))
    from paybid.experiments.optimum.integer_program import (
        budgeted_optimum,
    )  # scipy is slow to import.

    bound, dual, relaxed = lagrangian_bound(hindsight, budget)
    if optimum := budgeted_optimum(hindsight, budget):
        paced = on_draws(optimum.bids, dual, optimum.spend)
        return Baseline("exact", optimum.utility, best.utility, bound, paced)
    return Baseline("upper bound", bound, best.utility, bound, on_draws(relaxed.bids, dual, budget))
