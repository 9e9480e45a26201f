"""Histories that go far in one direction. They are written in advance, which makes them cheap."""

import math
from itertools import accumulate
from random import Random

from msgspec.structs import replace

from paybid.harness.judge.cases import inputs
from paybid.harness.judge.cases.drafts import Draft
from paybid.harness.judge.cases.inputs import ONE
from paybid.harness.judge.cases.loads import Load
from paybid.harness.judge.oracle.conditioning import Gauge
from paybid.harness.judge.oracle.expected import GLANCES
from paybid.harness.judge.wire.protocol import (
    Best,
    Budget,
    Clear,
    Conversation,
    KnownContext,
    Market,
    Observe,
    Probabilities,
    Request,
    Sample,
    Start,
    Ticks,
    Values,
)
from paybid.reference.auction import all_bids, strategies

DRAWS = 2003


def _draft(random: Random, algorithm: str, load: Load, alpha: float) -> Draft:
    """The first context of its pool affords every bid."""
    tops = (1, 2, 5, 10, 100, 250, 1000, *(3, 4) * (load.demand > 3))  # A third is no decimal.
    top = max(top for top in tops if top <= load.top)
    market = Market(load.demand, load.demand, round(1 / top, 6), alpha, "win")
    draft = Draft(algorithm, random, (1, 1)).set(market=market)
    draft.pool = [(value,) * load.demand for value in (1.0, 0.7, 0.9)]
    if draft.start.contexts:  # Each one costs the oracle a pass in every round.
        draft.pool = draft.pool[:1]
        draft.set(contexts=(KnownContext(draft.pool[0], 1.0),))
    return draft


def _ask(market: Market, values: Values) -> list[Request]:
    return [Probabilities(values, tuple(all_bids(market.exact()))), Sample(values, DRAWS)]


def _round(draft: Draft, values: Values, bid: Ticks, price: int) -> Observe:
    """Every rival bids `price`."""
    if draft.bandit:
        return Observe(values, bid, allocation=sum(ticks >= price for ticks in bid))
    return Observe(values, bid, competing=(price,) * len(bid))


def counters(random: Random, algorithm: str, load: Load, **_: bool) -> Conversation:
    """Nearly all rounds are alike, so that every kind of count passes 2¹⁶.

    The last question comes exactly 2¹⁶ rounds after the one before.
    """
    draft = _draft(random, algorithm, load, 0.25)
    draft.set(decay="sqrt" if draft.bandit else "none")  # `fresh_contexts` has the other.
    market, rich, top = draft.market, draft.pool[0], inputs.top_bid(draft.market)
    bids = all_bids(market.exact())
    usual = [_round(draft, rich, bid, (top + 1) // 2) for bid in bids]
    odd = [
        _round(draft, values, inputs.affordable(market, values, bid), price)
        for values in draft.pool[:2]
        for bid in bids
        for price in range(top + 2)
    ]
    rounds = [random.choice(odd if random.random() < 0.02 else usual) for _ in range(load.rounds)]
    # In one unit's market, the steps then add up to so little that rounding cannot compound.
    total = 16 if not draft.bandit else 1 / len(bids) if market.demand == 1 else 2
    draft.set_rate(total / load.rounds, load.rounds)
    first, visitor = load.rounds - 2**16, draft.pool[-1]
    return (
        *(draft.start, *rounds[:first], *_ask(market, visitor)),
        *(*rounds[first:], *_ask(market, visitor), *_ask(market, rich)),
    )


def fresh_contexts(random: Random, algorithm: str, load: Load, **_: bool) -> Conversation:
    """New values in every round, poor ones first and rich ones last."""
    draft = _draft(random, algorithm, load, 0.5)
    draft.set(decay="none" if draft.bandit else "sqrt")
    draft.set_rate((0.3 if draft.bandit else 16) / load.rounds, load.rounds)
    market, amounts = draft.market, sorted(random.sample(range(ONE), load.contexts))
    contexts = [(amount / ONE,) * market.demand for amount in amounts]
    if draft.start.contexts:
        chances = [ONE // len(contexts)] * len(contexts)
        chances[0] += ONE - sum(chances)
        draft.set(contexts=tuple(map(KnownContext, contexts, (each / ONE for each in chances))))
    bids, top = all_bids(market.exact()), inputs.top_bid(market)

    def played(values: Values) -> Observe:
        bid = inputs.affordable(market, values, random.choice(bids)) if draft.bandit else bids[0]
        return _round(draft, values, bid, random.randrange(top))

    asked = [contexts[place] for place in (-1, -1000, 0, len(contexts) // 2)]
    rounds = map(played, contexts[-load.rounds :])
    return draft.start, *rounds, *(each for values in asked for each in _ask(market, values))


def _books(random: Random, market: Market, rounds: int) -> list[Ticks]:
    """Nearly all differ, and so do the prices that they set."""
    prices = range(inputs.top_bid(market))
    return [tuple(random.choices(prices, k=market.supply)) for _ in range(rounds)]


def fresh_books(random: Random, algorithm: str, load: Load, **_: bool) -> Conversation:
    draft = _draft(random, algorithm, load, 0.5).set_rate(30 / load.rounds, load.rounds)
    rich, zero = draft.pool[0], (0,) * load.demand
    rounds = (Observe(rich, zero, book) for book in _books(random, draft.market, load.rounds))
    return draft.start, *rounds, Probabilities(rich, _uniform(draft, 40))


def best_of_fresh_books(random: Random, load: Load) -> Conversation:
    market = inputs.market(random, load.demand, load.top)
    values = inputs.values(random, market, 0.4, 0.5)
    return (Best(market, values, tuple(_books(random, market, load.rounds))),)


def _uniform(draft: Draft, count: int) -> tuple[Ticks, ...]:
    """Strategies of the context that affords every bid."""
    untaught = Gauge(Start(draft.market, "full", 1.0, "none", draft.start.seed)).learner
    return tuple(untaught.sample(draft.pool[0], count))


def _edges(bid: Ticks) -> set[tuple[int, ...]]:
    return set(zip(range(len(bid)), (0, *bid), bid, accumulate(bid), strict=False))


def every_edge(random: Random, algorithm: str, load: Load, **_: bool) -> Conversation:
    """Thousands of different edges get an estimate, and the earliest matter as much as the last."""
    draft = _draft(random, algorithm, load, 0.5).set(decay="none")
    rich, drawn = draft.pool[0], _uniform(draft, 10 * load.rounds)
    bids, seen = [], set[tuple[int, ...]]()
    for turn in range(load.rounds):  # Of ten bids, the one with the most new edges is played.
        bids.append(max(drawn[turn :: load.rounds], key=lambda bid: len(_edges(bid) - seen)))
        seen |= _edges(bids[-1])
    draft.set_rate(min(1 / load.rounds, draft.usual_divisor(rich) / 2) / load.demand, 0)
    rounds = [Observe(rich, bid, allocation=random.randint(0, load.demand)) for bid in bids]
    asked = Probabilities(rich, (*bids[:20], *bids[20 :: len(bids) // 20], *bids[-20:]))
    return draft.start, *rounds, asked, Sample(rich, GLANCES[1])


def lean_season(random: Random, algorithm: str, load: Load, **_: bool) -> Conversation:
    """For thousands of poor rounds, some bids lie idle and others have never been playable."""
    draft = _draft(random, algorithm, load, 0.5).set(decay="none").set_rate(2 / load.rounds, 0)
    market, top = draft.market, inputs.top_bid(draft.market)
    rich, middling, poor = ((value,) * market.demand for value in (1.0, 0.6, 0.2))
    if draft.start.contexts:
        middling = rich
        draft.set(contexts=(KnownContext(rich, 0.1), KnownContext(poor, 0.9)))

    def season(values: Values, rounds: int) -> list[Observe]:
        bids = strategies(market.exact(), values)
        choices = [_round(draft, values, bid, price) for bid in bids for price in range(top)]
        return random.choices(choices, k=rounds)

    history = *season(middling, 50), *season(poor, load.rounds)
    return draft.start, *history, *_ask(market, rich), *season(rich, 1), *_ask(market, rich)


def rare_exploration(random: Random, algorithm: str, load: Load, **_: bool) -> Conversation:
    """δ is below 1/512, and the bids that are explored would hardly be drawn otherwise."""
    draft = _draft(random, algorithm, load, 0.5).set(delta=0.0019)
    return draft.start, Sample(draft.pool[0], load.draws)


def late_stop(random: Random, algorithm: str, load: Load, **_: bool) -> Conversation:
    """Over 2³² millionths are spent, with λ moving freely, until exactly the demand is left."""
    draft = _draft(random, algorithm, load, 0.5)
    market, rich, top = draft.market, draft.pool[0], inputs.top_bid(draft.market)
    demand, horizon, rho = market.demand, load.rounds // 10 * 10 + 10, 0.4
    # The higher the rate, the smaller the error in a long sum that shows.
    draft.set(budget=Budget(rho, horizon)).set_rate(
        (0.75 if draft.bandit else 50) / horizon, horizon
    )
    bids, zeros = all_bids(market.exact()), (0,) * (demand - 1)
    spending = [(_round(draft, rich, bid, bid[-1]), sum(bid)) for bid in bids[len(bids) // 2 :]]
    saving = [(_round(draft, rich, bid, bid[0] + 1), 0) for bid in bids]
    requests: list[Request] = [draft.start]
    left = whole = (horizon * 2 // 5 - 1) * demand * top
    asks = {2**power + step for power in range(8, 17) for step in (-1, 0, 1)}
    for number in range(2 * horizon):
        if left < demand * top:
            break
        ahead = (whole - left) / (rho * demand * top) - number  # In rounds of the allowance.
        aim = math.sqrt(number) * (1 + math.sin(number / 300)) / 3
        played, paid = random.choice(spending if ahead < aim else saving)
        requests += [played, *_ask(market, rich)[: number + 1 in asks]]
        left -= paid
    for paid in [top] * (left // top) + [left % top]:
        requests.append(_round(draft, rich, (paid, *zeros), paid))
    stopping, idle = (_round(draft, rich, (ticks, *zeros), ticks) for ticks in (1, 0))
    return (*requests, *_ask(market, rich), stopping, *_ask(market, rich), idle)


def distant_horizon(random: Random, algorithm: str, load: Load, **_: bool) -> Conversation:
    """The horizon is past 2³², and ρ so small that the budget runs out all the same."""
    draft = _draft(random, algorithm, load, 0.5).set(budget=Budget(1 / ONE, load.rounds * ONE))
    market, rich = draft.set_rate(0.1 / load.rounds, load.rounds).market, draft.pool[0]
    bids = inputs.highest_bid(market, rich), (1,) + (0,) * (load.demand - 1)
    all_in, stopping = (_round(draft, rich, bid, 0) for bid in bids)
    asked = _ask(market, rich)
    return draft.start, *[all_in] * (load.rounds - 1), *asked, stopping, *asked


def late_turn(random: Random, algorithm: str, load: Load, **_: bool) -> Conversation:
    """All bids do equally well for a long time. Then each round moves even the draws."""
    draft = _draft(random, algorithm, load, 0.0).set_rate(1.0, load.rounds)
    market, rich, top = draft.market, draft.pool[0], inputs.top_bid(draft.market)
    zero = (0,) * market.demand
    requests = [draft.start, *[_round(draft, rich, zero, 0)] * load.rounds, *_ask(market, rich)]
    for price in (1, top // 2, top):
        requests += [_round(draft, rich, zero, price), *_ask(market, rich)]
    return tuple(requests)


def survivors(random: Random, algorithm: str, load: Load, **_: bool) -> Conversation:
    """For estimates kept by pair: every price but a few loses once, which leaves those visible."""
    draft = _draft(random, algorithm, load, 0.5).set(eta=1.0, decay="none", delta=0.5)
    market, rich, top = draft.market, draft.pool[0], inputs.top_bid(draft.market)
    kept = sorted({top, top - 1, top // 2}, reverse=True)
    prices = [price for price in range(top + 1) if price not in kept]
    bids = tuple(
        tuple(sorted(random.choices(kept, k=market.demand), reverse=True)) for _ in range(21)
    )
    lost = [Observe(rich, (price,) * market.demand, allocation=0) for price in prices]
    won = Observe(rich, bids[0], allocation=market.demand)
    asked = Probabilities(rich, bids), Sample(rich, DRAWS)
    return draft.start, *lost, *asked, won, *asked


def every_rival_counts(random: Random, op: str, load: Load) -> Conversation:
    """Ever longer books that leave one unit. A rival who is lost or misread would leave another."""
    top = inputs.top_bid(Market(1, 1, tick := inputs.tick_with(random, load.top), 0.0, "win"))
    values, requests = (1.0,) * load.demand, list[Request]()
    for supply in (load.supply // 64, load.supply // 8, load.supply):
        market, book = Market(load.demand, supply, tick, 0.5, "win"), (top + 1,) * (supply - 1)
        cleared = Clear(market, values, (top,) * load.demand, book)
        # The last history has over 2²⁰ numbers, in a line of over 4 MiB.
        requests.append(cleared if op == "clear" else Best(market, values, (book,) * 16))
    return tuple(requests)


def all_in(random: Random, load: Load) -> Conversation:
    """The largest payment, and the largest gain and loss, that the market allows."""
    market = inputs.market(random, load.demand, load.top)
    bid = (inputs.top_bid(market),) * load.demand
    return tuple(
        Clear(replace(market, alpha=alpha), (value,) * load.demand, bid, ())
        for alpha, value in ((0.000001, 1.0), (0.999999, 0.0))
    )
