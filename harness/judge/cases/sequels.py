"""Large cases that follow each other closely, to find what the first leaves behind for the next."""

from random import Random
from typing import Literal

from msgspec.structs import replace

from paybid.harness.judge.cases import auctions, inputs, stages
from paybid.harness.judge.cases.loads import Load
from paybid.harness.judge.cases.runs import Run
from paybid.harness.judge.oracle.expected import GLANCES
from paybid.harness.judge.wire.protocol import (
    Best,
    Clear,
    Conversation,
    Count,
    Limits,
    Market,
    Probabilities,
    Request,
    Sample,
    Start,
)

OTHER_REQUESTS, UNREAD = 70, 301
INTERRUPTED = Load(10, 19, rounds=19)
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
    if not isinstance(request, Count):
        variants.append(replace(request, market=_other_rules(market)))
    if isinstance(request, Best):
        variants.append(replace(request, history=request.history[len(request.history) // 3 :]))
    return (request, *(each for variant in variants for each in (variant, request)))[:-1]


def _coarser(random: Random, market: Market) -> Market:
    return replace(market, tick=inputs.tick_with(random, max(inputs.top_bid(market) * 4 // 5, 1)))


def _other_rules(market: Market) -> Market:
    ties: Literal["win", "lose"] = "win" if market.ties == "lose" else "lose"
    return replace(market, alpha=round(0.3 + market.alpha / 2, 6), ties=ties)


def begun_again(case: Conversation) -> Conversation:
    """The learner is dropped with rounds that it was never asked about, and starts over slower."""
    start = case[0]
    assert isinstance(start, Start)
    rounds = [request for request in case if request.op == "observe"]
    asked = {each.values: each for each in reversed(case) if isinstance(each, Probabilities)}
    unread = () if start.is_bandit or start.budget else rounds[:UNREAD]
    questions = list(asked.values())[:2] + list(asked.values())[2:][-1:]
    glances = [Sample(each.values, GLANCES[1]) for each in questions[:1]]
    slower = replace(start, eta=inputs.short(start.eta / 2))
    return *case, *unread, slower, *rounds[: 1 if start.contexts else 5], *questions, *glances


def restarts(random: Random, algorithm: str, load: Load, paced: bool = False) -> Conversation:
    """A smaller learner follows in the same market, then under other rules and a coarser tick."""
    first = Run(random, algorithm, load, paced)
    smaller = load._replace(
        rounds=min(load.rounds, load.rounds // 4 + 5),
        contexts=max(load.contexts // 4, 2),
        asked=max(load.asked // 4, 2),
    )
    markets = first.market, _other_rules(first.market), _coarser(random, first.market)
    later = [Run(random, algorithm, smaller, paced, (first, market)) for market in markets]
    return tuple(request for run in (first, *later) for request in run.conversation())


def interrupted(random: Random, algorithm: str, load: Load, paced: bool = False) -> Conversation:
    """Other requests come before two of a smaller learner's steps.

    They are enough to empty a shared cache, and some are large enough to need its buffers.
    """
    large, load = load, INTERRUPTED.within(Limits(load.demand, load.top))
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
        books = stages.books(random, run.market, load._replace(rivals=300), run.main)
        others += [Best(run.market, run.main, tuple(random.choices(books, k=k))) for k in (5, 301)]
        others.append(Best(run.market, run.main, tuple(book[:20] for book in books) * 60))
        for op in ("count", "best", "clear"):
            others += stages.auction(random, op, large._replace(rounds=5))
        requests[place:place] = [
            *others,
            replace(auctions.clear(random, run.market), competing=books[0]),
        ]
    return tuple(requests)
