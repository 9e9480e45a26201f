"""The cases behind the large test vectors. Their names are permanent."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from msgspec.structs import replace

from paybid import optimized
from paybid.harness.judge.cases import capacity, endurance, stages
from paybid.harness.judge.cases.checks import ProgramCheck
from paybid.harness.judge.cases.loads import PAST_16_BITS, Load
from paybid.harness.judge.cases.scenarios import Scenario, bandit
from paybid.harness.judge.oracle.conditioning import Unfair
from paybid.harness.judge.wire.protocol import Best, Conversation
from paybid.spec import ALGORITHMS

MARKETS = {
    "10-units-at-cent-ticks": Load(10, 100, rounds=70),
    "few-bids-allowed": Load(12, 100, "poor", rounds=5),
    "35-units": Load(35, 37, "tight", rounds=5),
    "70-units": Load(70, 10, "rich", rounds=5),
    "270-units": Load(270, 3, rounds=5),
    "300-ticks": Load(1, 300, "rich", rounds=70),
    "1000-ticks": Load(3, 1000, "rich", rounds=5),
}
BOOKS = {
    "1100-rivals": Load(3, 10, supply=300, rivals=1100, rounds=5),
    "supply-past-16-bits": Load(3, 10, supply=PAST_16_BITS, rounds=1),
}
LEARNING = {
    "4101-rounds": Load(3, 10, rounds=4101),
    "300-contexts": Load(3, 10, rounds=5, contexts=300, asked=300),
    "4101-bids-asked": Load(3, 10, rounds=5, bids=4101),
    "steep-at-cent-ticks": Load(10, 100, "tight", rounds=5, steep=True),
}
PACING = {
    "10-units-at-cent-ticks": Load(10, 100, rounds=70, stops=True),
    "70-units": Load(70, 10, "rich", rounds=5),
    "1100-rounds": Load(3, 10, rounds=1100, stops=True),
}
AUCTIONS = {
    "clear": MARKETS | BOOKS | {"payment-past-16-bits": Load(100, 1000, "rich")},
    "count": MARKETS | {"136-bits": Load(70, 70, "rich"), "196-bits": Load(100, 100, "rich")},
    "best": MARKETS | BOOKS | {"rounds-past-16-bits": Load(3, 10, rounds=PAST_16_BITS)},
}


def scenarios(check: ProgramCheck) -> Iterator[Scenario]:
    name, paced = check.algorithm, check.topic == "budget"
    if not check.heavy:
        return
    if not name:
        make: Callable[..., Conversation] = (
            _unique_best if check.topic == "best" else stages.auction
        )
        for label, load in AUCTIONS[check.topic].items():
            yield Scenario(label, partial(make, op=check.topic, load=load))
        return
    informed = not bandit(ALGORITHMS[name])
    for label, load in (
        PACING if paced else MARKETS | LEARNING | (BOOKS if informed else {})
    ).items():
        yield Scenario(label, partial(capacity.run, algorithm=name, load=load, paced=paced))
    if informed:
        label, make = (
            ("late-stop", endurance.late_stop)
            if paced
            else ("rounds-past-16-bits", endurance.counters)
        )
        load = Load(2, 10, rounds=6000) if paced else Load(1, 5, rounds=PAST_16_BITS)
        yield Scenario(label, partial(make, algorithm=name, load=load))


def _unique_best(random: Random, op: str, load: Load) -> Conversation:
    """A vector must list every optimal bid. Hedge at a huge rate shows that there is only one."""
    [drawn] = stages.auction(random, op, load)
    assert isinstance(drawn, Best)
    market = replace(drawn.market, alpha=drawn.market.alpha or 0.05)
    best = Best(market, drawn.values, (*drawn.history, ()))
    learner = optimized.make_learner(market.exact(), "full", eta=10**7, decay="none")
    for book in best.history:
        learner.record(best.values, (0,) * market.demand, competing=book)
    if learner.probabilities(best.values, learner.sample(best.values, 1))[0] < 0.999:
        raise Unfair("several bids are optimal")
    return (best,)
