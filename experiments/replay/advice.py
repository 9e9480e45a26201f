"""The bid for the next auction. No random draw goes into it."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from paybid.experiments.replay.history import History
from paybid.experiments.replay.model import Model
from paybid.optimized import make_learner
from paybid.optimized.compiling import Ints
from paybid.spec import Budget, Market, formulas

ADVISER = "adaptive-full"
# At the whole of λ, the very bid that the budget is best spent on may only break even.
SHARE_OF_DUAL = 0.9


class NextBid(NamedTuple):
    """For each lot: the bid in steps, its chance of winning, and its expected profit in money."""

    steps: Ints
    chances: list[float]
    profits: list[float]


def next_bid(history: History, model: Model, dual: float) -> NextBid:
    """The adviser watches every auction without bidding, and then answers its forecast.

    A budget caps the bid. It also adds `dual` to the cost of money: the λ at which the best fixed
    bid makes the budget last for all the auctions.
    """
    lots, last = history.lots, history.context_of[-1]
    weight = history.alpha + Fraction(SHARE_OF_DUAL * dual)
    # α is at most 1, so a higher cost of money is expressed as lower values.
    market = Market(lots, lots, model.market.tick, min(weight, Fraction(1)))
    values = tuple(value / max(weight, Fraction(1)) for value in model.contexts[last])
    budget = None if model.budget is None else Budget(model.budget / lots, horizon=1)
    learner = make_learner(market, ADVISER, budget=budget, seed=0)
    # A bid that once won, but is below today's reserve price, would not win again.
    for competing in model.ticks(history.thresholds.clip(min=history.least_bids[-1])).tolist():
        learner.record(values, (0,) * lots, competing=competing)
    advice = learner.advise(values)
    steps = model.steps(np.array([advice.bid]), [last])[0]
    # The forecast does not apply to a lot that gets no bid, or whose bid the reserve price bars.
    chances = np.where(steps >= max(history.least_bids[-1], model.origin), advice.chances, 0.0)
    gains = formulas.utility(np.array(history.contexts[last], float), steps, float(history.alpha))
    return NextBid(steps, chances.tolist(), (chances * gains * float(history.money)).tolist())
