"""Cases for the requests that need no learner: `clear`, `count` and `best`."""

from collections.abc import Callable
from itertools import accumulate
from random import Random

from msgspec.structs import replace

from paybid import optimized
from paybid.harness.judge.cases import inputs, shapes
from paybid.harness.judge.wire.protocol import (
    Best,
    Clear,
    Conversation,
    Count,
    Limits,
    Market,
    Ticks,
)

Ask = Callable[[Random, Market], Clear | Count | Best]
COUNT_SEARCH = 1500  # One count in 200 is fragile.
LONGEST_HISTORY = 4500


def clear(random: Random, market: Market) -> Clear:
    values, bid = inputs.values(random, market), inputs.any_bid(random, market)
    if random.random() < 0.5:
        bid = inputs.affordable(market, values, bid)
    return Clear(market, values, bid, inputs.competing(random, market, bid))


def count(random: Random, market: Market) -> Count:
    return Count(market, inputs.values(random, market))


def best_small(random: Random, limits: Limits, number: int) -> Conversation:
    if number % 2:
        return small(best, random, limits, number // 2)
    shape = shapes.within(shapes.CONTESTED, number // 2, limits)
    return (_contested(random, inputs.market(random, *shape)),)


def _contested(random: Random, market: Market) -> Best:
    """Each round can be won, but not all of them: the units compete for what may be spent.

    Money is cheap, so that it is worth spending. An α next to 0 or 1 breaks ties by a hair.
    """
    market = replace(market, alpha=random.choice([0.0, 0.0, 0.1, 0.25, 0.000001, 0.999999]))
    values, top = inputs.values(random, market), inputs.top_bid(market)
    worths = list(accumulate(map(inputs.millionths, values)))
    history: list[Ticks] = []
    for units in (
        1,
        random.randint(1, market.demand),
        random.choice([market.demand, min(market.demand, 3)]),
    ):
        most = worths[units - 1] // (units * inputs.millionths(market.tick))
        price = random.choice([most, most, most, most - 1, random.randint(0, most)])
        rival = max(price - (market.ties == "lose"), 0)
        rivals = (top + 1,) * (market.supply - units) + (rival,) * units
        history += [rivals] * random.randint(units, 2 * units)  # Later units are worth less.
    random.shuffle(history)
    return Best(market, values, tuple(history))


def best(random: Random, market: Market) -> Best:
    values = inputs.values(random, market)
    # Rivals at the edge of what can be afforded make the no-overbidding rule decide.
    wishes = [inputs.any_bid(random, market) for _ in range(2)]
    edge = random.choice(
        [inputs.highest_bid(market, values), inputs.affordable(market, values, wishes[0])]
    )
    history = [
        _barely_beaten(
            market, edge if random.random() < 0.6 else inputs.neighbour(random, market, edge)
        )
        if random.random() < 0.4
        else inputs.competing(random, market, random.choice([(), *wishes]))
        for _ in range(random.choice([0, 1, 1, 2, 2, 3, 4, 6, 9]))
    ]
    return Best(market, values, tuple(history))


def _barely_beaten(market: Market, bid: Ticks) -> Ticks:
    """Rivals against whom the lowest positive price of `bid` is just enough."""
    paid = [ticks for ticks in bid if ticks] or [1]
    return (paid[-1] - (market.ties == "lose"),) * market.supply


def small(ask: Ask, random: Random, limits: Limits, number: int) -> Conversation:
    request = ask(random, inputs.market(random, *shapes.within(shapes.MEDIUM, number, limits)))
    if number % 4 < 3:
        return (request,)
    if number % 8 == 3:
        return request, replace(request, values=inputs.near(random, request.values))
    other = inputs.sibling(random, request.market)
    if isinstance(request, Clear):
        other = replace(other, tick=request.market.tick)
    return request, replace(request, market=other)


def clear_large(random: Random, limits: Limits, number: int) -> Conversation:
    sizes = (*shapes.LARGE, (32, 32), (300, 1000), (40, 1000))
    market = inputs.market(random, *shapes.within(sizes, number, limits))
    supply = market.supply + random.choice([0, 0, 0, 70, 300])
    request = clear(random, replace(market, supply=supply))
    if number % 2:
        request = replace(request, competing=inputs.crowded(random, request.competing))
    return (request,)


def count_large(random: Random, limits: Limits, number: int) -> Conversation:
    """The last two are at the limits, with values so high that the count is near its greatest."""
    sizes = (*shapes.LARGE, (16, 20), (30, 30), (shapes.LARGEST, shapes.LARGEST))
    market = inputs.market(random, *shapes.within(sizes, number, limits))
    if number < len(sizes) - 2:
        return (count(random, market),)
    for _ in range(COUNT_SEARCH):
        values = sorted((random.randint(75, 100) / 100 for _ in range(market.demand)), reverse=True)
        if _is_fragile(optimized.count_strategies(market.exact(), values)):
            break
    return (Count(market, tuple(values)),)


def _is_fragile(count: int) -> bool:
    """A float may hold an even count by luck. Printed in limbs, a count may lose their zeros."""
    digits = str(count)
    return count % 2 == 1 and all(digits[-limb] == "0" for limb in (9, 18) if limb < len(digits))


def best_large(random: Random, limits: Limits, number: int) -> Conversation:
    """Large markets and long histories take turns. The last markets make high bids pay."""
    if number == 2 * len(shapes.LARGE) + 5:
        return (_lucrative(random, inputs.market(random, *shapes.within(((3, 2),), 0, limits))),)
    turn, sizes = number // 2, (*shapes.LARGE, (32, 32), *shapes.COSTLY)
    market = inputs.market(
        random, *shapes.within(shapes.TINY if number % 2 else sizes, turn, limits)
    )
    rounds, least, most = random.randint(2, 6), 0.2, 1.0
    if number % 2:
        rounds = random.randint(*[(70, 140), (270, 400), (1030, 1200)][turn % 3])
    elif turn == len(shapes.LARGE):
        most = 0.6
    elif turn > len(shapes.LARGE):
        market, least = replace(market, alpha=0.1), 0.9
    values = inputs.values(random, market, least, most)
    edge = inputs.highest_bid(market, values)
    history = [inputs.competing(random, market, random.choice([(), edge])) for _ in range(rounds)]
    history[0] = inputs.crowded(random, history[0])
    if number % 4 == 0 or least > 0.5:
        history.append(_barely_beaten(market, edge))
    return (Best(market, values, tuple(history)),)


def _lucrative(random: Random, market: Market) -> Best:
    """So many cheap rounds that the total passes 2³² millionths."""
    market = replace(market, alpha=0.000001)
    books = [inputs.competing(random, market), (), (0,) * market.supply]
    history = random.choices(books, [1, 20, 20], k=LONGEST_HISTORY)
    return Best(market, inputs.values(random, market, least=0.99), tuple(history))
