"""Histories that go far in one direction. They are written in advance, which makes them cheap."""

import math
from random import Random

from paybid.harness.judge.cases import inputs
from paybid.harness.judge.cases.drafts import Draft
from paybid.harness.judge.cases.loads import Load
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
    Ticks,
    Values,
)
from paybid.reference.auction import all_bids, strategies

DRAWS = 2003


def _draft(random: Random, algorithm: str, load: Load, alpha: float) -> Draft:
    """The first context of its pool affords every bid. Its tick divides 1."""
    top = max(top for top in (1, 2, 5, 10, 100, 250, 1000) if top <= load.top)
    market = Market(load.demand, load.demand, 1 / top, alpha, "win")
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
    total = 2 / len(bids) if draft.bandit and market.demand == 1 else 4
    halved = draft.bandit and draft.start.decay == "sqrt"
    draft.set_rate(total / (1 + halved) / load.rounds, load.rounds)
    first, visitor = load.rounds - 2**16, draft.pool[-1]
    return (
        *(draft.start, *rounds[:first], *_ask(market, visitor)),
        *(*rounds[first:], *_ask(market, visitor), *_ask(market, rich)),
    )


def fresh_contexts(random: Random, algorithm: str, load: Load, **_: bool) -> Conversation:
    """Under full information: new values in every round, poor ones first and rich ones last."""
    draft = _draft(random, algorithm, load, 0.25).set_rate(4 / load.rounds, load.rounds)
    market, top = draft.market, inputs.top_bid(draft.market)
    amounts = sorted(random.sample(range(10**6), load.rounds))
    rounds = [
        _round(draft, (amount / 10**6,) * market.demand, (0,) * market.demand, amount % top)
        for amount in amounts
    ]
    asked = [rounds[place].values for place in (-1, -1000, 0, 2**15)]
    return draft.start, *rounds, *(each for values in asked for each in _ask(market, values))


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
    draft.set(budget=Budget(rho, horizon)).set_rate(3 / horizon / (1 + 3 * draft.bandit), horizon)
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
        requests.append(cleared if op == "clear" else Best(market, values, (book,) * 3))
    return tuple(requests)
