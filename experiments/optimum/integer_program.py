"""(OPT) exactly, as an integer program for HiGHS.

A binary variable says that a context bids b ticks on unit ℓ. By Eq. (3) utility and payment are
linear in these, and so are the order of the bids and Definition 1.
"""

from fractions import Fraction
from itertools import accumulate

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from paybid.experiments.optimum.policies import Hindsight, Policy
from paybid.optimized.compiling import Floats
from paybid.spec import exact, formulas

MAX_VARIABLES = 1000
MAX_NODES = 20_000  # A time limit would make the result depend on the machine.
MAX_SOLVES = 20


def budgeted_optimum(hindsight: Hindsight, budget: Fraction) -> Policy | None:
    """The best policy whose expected spend is within the budget; `None` past the limits above."""
    market, wins = hindsight.market, hindsight.wins
    shape = (len(hindsight.contexts), *wins.shape)
    if np.prod(shape) > MAX_VARIABLES:
        return None
    ticks = np.arange(market.top_bid + 1)
    won = np.array(hindsight.chances, float)[:, None, None] * wins
    prices = ticks * float(market.tick)
    utility = won * formulas.utility(hindsight.contexts[:, :, None], prices, float(market.alpha))
    constraints = [*_strategies(hindsight), LinearConstraint((won * prices).ravel(), ub=budget)]
    for _ in range(MAX_SOLVES):
        solved = milp(
            -utility.ravel(),
            constraints=constraints,
            integrality=1,
            bounds=Bounds(0, 1),
            # With presolve, HiGHS more often prints a line of debugging output.
            options={"mip_rel_gap": 0, "node_limit": MAX_NODES, "presolve": False},
        )
        if not solved.success:
            break
        bids = solved.x.reshape(shape).argmax(2)
        policy = hindsight.evaluate(bids)
        if policy.spend <= budget:
            return policy
        # HiGHS lets a constraint slip by 10⁻⁶. Forbid paying for just these bids again.
        paid = (bids[:, :, None] == ticks) & (won * prices > 0)
        constraints.append(LinearConstraint(paid.ravel(), ub=paid.sum() - 1))
    return None


def _strategies(hindsight: Hindsight) -> list[LinearConstraint]:
    """Each context makes one bid on each unit, in non-increasing order, and does not overbid."""
    market, ticks = hindsight.market, np.arange(hindsight.market.top_bid + 1.0)
    units = np.eye(market.demand)
    caps = [
        worth // market.tick
        for values in hindsight.contexts
        for worth in accumulate(map(exact, values))
    ]

    def in_each_context(over_units: Floats, over_ticks: Floats) -> object:
        return sparse.kron(sparse.eye(len(hindsight.contexts)), np.kron(over_units, over_ticks))

    return [
        LinearConstraint(in_each_context(units, np.ones(len(ticks))), 1, 1),
        LinearConstraint(in_each_context(units - np.eye(market.demand, k=1), ticks), lb=0),
        LinearConstraint(in_each_context(np.tri(market.demand), ticks), ub=caps),
    ]
