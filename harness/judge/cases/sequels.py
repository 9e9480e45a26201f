"""Large cases that follow each other closely, to find what the first leaves behind for the next."""

from random import Random

from msgspec.structs import replace

from paybid.harness.judge.cases import auctions, inputs
from paybid.harness.judge.cases.loads import Load
from paybid.harness.judge.cases.runs import Run
from paybid.harness.judge.wire.protocol import Best, Clear, Conversation, Count, Market, Request

OTHER_REQUESTS = 70
MAX_REPEATED_NODES, MAX_REPEATED_NUMBERS = 10**6, 20_000


def with_variants(random: Random, request: Clear | Count | Best, load: Load) -> Conversation:
    """The request, then itself with one thing changed, which a cache's key might leave out."""
    market, values = request.market, request.values
    numbers = max(load.rounds, 1) * (market.supply + load.rivals)
    if load.nodes > MAX_REPEATED_NODES or numbers > MAX_REPEATED_NUMBERS:
        return (request,)
    unit = random.choice([0, market.demand // 2, market.demand - 1])
    floor = (*values, 0.0)[unit + 1]
    lowered = (*values[:unit], round((values[unit] + floor) / 2, 6), *values[unit + 1 :])
    variants = [replace(request, values=lowered)]
    if not isinstance(request, Clear):  # Its bid must stay on the grid.
        variants.append(replace(request, market=_coarser(random, market)))
    if isinstance(request, Best):
        variants.append(replace(request, history=request.history[len(request.history) // 3 :]))
    return (request, *(each for variant in variants for each in (variant, request)))[:-1]


def _coarser(random: Random, market: Market) -> Market:
    return replace(market, tick=inputs.tick_with(random, max(inputs.top_bid(market) * 4 // 5, 1)))


def restarts(random: Random, algorithm: str, load: Load, paced: bool = False) -> Conversation:
    """A smaller learner follows in the same market, and then one with a coarser tick."""
    first = Run(random, algorithm, load, paced)
    smaller = load._replace(
        rounds=min(load.rounds, load.rounds // 4 + 5),
        contexts=max(load.contexts // 4, 2),
        asked=max(load.asked // 4, 2),
    )
    markets = first.market, _coarser(random, first.market)
    later = [Run(random, algorithm, smaller, paced, (first, market)) for market in markets]
    return tuple(request for run in (first, *later) for request in run.conversation())


def interrupted(random: Random, algorithm: str, load: Load, paced: bool = False) -> Conversation:
    """Enough other requests to empty a shared cache come before two of the learner's steps."""
    run = Run(random, algorithm, load, paced)
    requests: list[Request] = list(run.conversation())
    rounds = [place for place, request in enumerate(requests) if request.op == "observe"]
    for place in (rounds[-1] + 2, rounds[len(rounds) // 2]) if rounds else ():
        others: list[Request] = []
        for _ in range(OTHER_REQUESTS):
            shape = random.randint(1, load.demand), random.randint(1, load.top)
            market = random.choice([run.market, inputs.market(random, *shape)])
            ask = auctions.count if random.random() < 0.5 else auctions.best
            others.append(ask(random, market))
        requests[place:place] = [*others, auctions.clear(random, run.market)]
    return tuple(requests)
