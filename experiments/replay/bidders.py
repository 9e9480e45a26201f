"""The bidders of a replay. Each gives its bids in steps, by auction and lot."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from paybid.experiments.playing import play
from paybid.experiments.replay.history import History
from paybid.experiments.replay.model import MOST_TICKS, Model
from paybid.optimized import make_learner
from paybid.optimized.compiling import Ints
from paybid.spec import Budget

LEARNERS = {"adaptive-full": MOST_TICKS, "adaptive-bandit": MOST_TICKS, "full": 2_000}
"""Each with its most lots times ticks. A round of `full` can take time in their square."""


def play_learner(model: Model, algorithm: str, seed: int) -> Ints:
    market, horizon = model.market, len(model.thresholds)
    budget = None
    if model.budget is not None:
        budget = Budget(model.budget / (market.demand * horizon), horizon)
    learner = make_learner(market, algorithm, budget=budget, seed=seed)
    values = [model.contexts[context] for context in model.context_of]
    bids = list(play(learner, market, values, model.thresholds.tolist()))
    return model.steps(np.array(bids), model.context_of)


def last_marginal_price(history: History) -> Ints:
    """Just beat the latest marginal price and meet the reserve, but bid at most a lot's value."""
    targets = [0]
    for margin in history.margins[:-1]:
        steps = targets[-1] if margin is None else history.terms.steps_to_beat(margin)
        targets.append(min(steps, history.top_bid))
    wanted = np.maximum(targets, history.least_bids)
    return _share_of_value(history, Fraction(1)).clip(max=wanted[:, None])


def shaded_value(history: History) -> Ints:
    return _share_of_value(history, 1 - Fraction(history.terms.shade))


RULES: dict[str, Callable[[History], Ints]] = {
    "last-marginal-price": last_marginal_price,
    "shaded-value": shaded_value,
}


def _share_of_value(history: History, share: Fraction) -> Ints:
    bids = [[int(worth * share) for worth in context] for context in history.contexts]
    return np.array(bids)[history.context_of]


def play_rule(history: History, rule: str) -> Ints:
    """Under a budget, each lot's bid is capped by what the lots before it would leave."""
    bids = RULES[rule](history)
    if history.budget is not None:
        left = min(int(history.budget), int(bids.sum()))
        for bid, thresholds in zip(bids, history.thresholds, strict=True):
            bid[:] = np.diff(bid.cumsum().clip(max=left), prepend=0)
            left -= int(bid[bid >= thresholds].sum())
    return bids
