"""The bidders of a replay. Each gives its bids in steps, by auction and lot."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from paybid.experiments.bidders import Named, OurLearner, closed_after, maker_of, start_bidder
from paybid.experiments.playing import play
from paybid.experiments.replay.history import History
from paybid.experiments.replay.model import MOST_TICKS, Model
from paybid.optimized.compiling import Ints
from paybid.spec import Budget

LEARNERS = {"adaptive-full": MOST_TICKS, "adaptive-bandit": MOST_TICKS, "full": 2_000}
"""Each with its most lots times ticks. A round of `full` can take time in their square."""


def model_for(history: History, bidder: Named) -> Model:
    """For a bidder that the user adds. Its ticks are coarser than the steps if it asks for that."""
    make, most = maker_of(bidder), LEARNERS["full"]
    if limit := getattr(make, "max_ticks", None):
        most = min(most, (limit - 1) * history.lots)
    return Model(history, most, decimal=not isinstance(make, OurLearner))


def play_learner(model: Model, bidder: Named, seed: int) -> Ints:
    market, horizon = model.market, len(model.thresholds)
    budget = None
    if model.budget is not None:
        budget = Budget(model.budget / (market.demand * horizon), horizon)
    values = [model.contexts[context] for context in model.context_of]
    contexts = (
        (model.contexts[context], Fraction(count, horizon))
        for context, count in Counter(model.context_of).items()
    )
    started = start_bidder(
        bidder, market, budget=budget, horizon=horizon, seed=seed, contexts=contexts
    )
    with closed_after(started) as learner:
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
