"""One learner on one seed's rounds."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from paybid.experiments.bidders import Named, start_bidder
from paybid.experiments.playing import Player, play
from paybid.experiments.scenarios.scenario import Rounds, Scenario
from paybid.optimized.compiling import Floats, Ints


class Trace(NamedTuple):
    """Total utility, total spend and λ at each checkpoint."""

    utility: Floats
    spend: Floats
    dual: Floats
    stopped_after: int | None
    """The round after which less than M was left. The paper's learners then stop."""


def build_learner(bidder: Named, scenario: Scenario, seed: int = 0) -> Player:
    terms: dict[str, Any] = {"budget": scenario.budget, "horizon": scenario.horizon, "seed": seed}
    return start_bidder(bidder, scenario.market, contexts=scenario.contexts, **terms)


def spans(checkpoints: Ints) -> list[slice]:
    """The rounds up to each checkpoint, from the one before."""
    return [slice(*ends) for ends in pairwise([0, *checkpoints.tolist()])]


def trace(bidder: Player, rounds: Rounds, checkpoints: Ints) -> Trace:
    bids, duals = np.empty((len(rounds.picks), rounds.market.demand), np.int64), []
    for span in spans(checkpoints):
        bids[span] = list(
            play(bidder, rounds.market, rounds.values(span), rounds.competing_lists(span))
        )
        duals.append(float(bidder.dual))
    return account(rounds, bids, duals, checkpoints)


def account(rounds: Rounds, bids: Ints, duals: Sequence[float], checkpoints: Ints) -> Trace:
    """The totals come from the bids alone and not from the bidder, so an overspend would show."""
    market, (utility, payment) = rounds.market, rounds.settle(bids)
    paid, stopped_after = payment.cumsum(), None
    if rounds.budget is not None:
        before_each = paid - payment > min((rounds.budget - market.demand) // market.tick, paid[-1])
        stopped_after = int(before_each.argmax()) if before_each.any() else None
    spend = [float(ticks * market.tick) for ticks in paid[checkpoints - 1].tolist()]
    return Trace(utility.cumsum()[checkpoints - 1], np.array(spend), np.array(duals), stopped_after)
