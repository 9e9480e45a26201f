"""One learner on one seed's rounds."""

from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from paybid.experiments.playing import play
from paybid.experiments.scenarios.scenario import Rounds, Scenario
from paybid.optimized import make_learner
from paybid.optimized.compiling import Floats, Ints
from paybid.spec import ALGORITHMS, InvalidInput, Learner, Options
from paybid.spec.numbers import one_of, refusal

RATES = ("eta", "decay", "delta")


class Trace(NamedTuple):
    """Total utility, total spend and λ at each checkpoint."""

    utility: Floats
    spend: Floats
    dual: Floats
    stopped_after: int | None
    """The round after which less than M was left of the budget."""


def build_learner(name: str, scenario: Scenario, seed: int = 0) -> Learner:
    """`name` is an algorithm, perhaps with rates of its own, as in `full:eta=2,decay=none`."""
    algorithm, _, rates = name.partition(":")
    taken = ALGORITHMS[one_of(algorithm, "learner", ALGORITHMS)].options
    options = Options(horizon=scenario.horizon, budget=scenario.budget, seed=seed)
    for setting in filter(None, rates.split(",")):
        key, equals, value = map(str.strip, setting.partition("="))
        if key not in RATES or not equals:
            raise refusal(f"a setting of {algorithm}", "eta=, decay= or delta=", setting)
        options |= cast(Options, {key: value})
    if "contexts" in taken:
        if scenario.contexts is None:
            raise InvalidInput(
                f"{algorithm} needs a list of contexts, and {scenario.name} has continuous values"
            )
        options["contexts"] = scenario.contexts
    return make_learner(scenario.market, algorithm, **options)


def trace(learner: Learner, rounds: Rounds, checkpoints: Ints) -> Trace:
    """The accounts are kept here, from the bids alone, so an overspend would show."""
    utilities, payments, duals = [], [], []
    stopped_after = 0 if learner.stopped else None
    for start, stop in pairwise([0, *checkpoints.tolist()]):
        span, bids = slice(start, stop), []
        values = rounds.contexts[rounds.picks[span]].tolist()
        for bid in play(learner, rounds.market, values, rounds.competing_lists(span)):
            bids.append(bid)
            if stopped_after is None and learner.stopped and learner.rounds < len(rounds.picks):
                stopped_after = learner.rounds
        utility, payment = rounds.settle(np.array(bids), span)
        utilities.append(utility.sum())
        payments.append(payment.sum())
        duals.append(float(learner.dual))
    spend = [float(ticks * rounds.market.tick) for ticks in np.cumsum(payments).tolist()]
    return Trace(np.cumsum(utilities), np.array(spend), np.array(duals), stopped_after)
