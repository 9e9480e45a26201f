"""Basic scenarios for the requests that need no learner: `clear`, `count` and `best`."""

from collections.abc import Callable
from itertools import accumulate
from random import Random

from msgspec.structs import replace

from paybid import optimized
from paybid.harness.judge.cases import inputs, shapes
from paybid.harness.judge.cases.scenarios import Setup, scenario
from paybid.harness.judge.wire.protocol import Best, Clear, Conversation, Count, Market, Ticks

Ask = Callable[[Random, Market], Clear | Count | Best]
COUNT_SEARCH = 1500  # One count in 200 is fragile.


def clear(random: Random, market: Market) -> Clear:
    values, bid = inputs.values(random, market), inputs.any_bid(random, market)
    if random.random() < 0.5:
        bid = inputs.affordable(market, values, bid)
    return Clear(market, values, bid, inputs.competing(random, market, bid))


def count(random: Random, market: Market) -> Count:
    return Count(market, inputs.values(random, market))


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


def _add_small_scenarios(ask: Ask, family: str, times: int) -> None:
    @scenario(family, shapes.MEDIUM, times)
    def alone(setup: Setup) -> Conversation:
        return (ask(setup.random, setup.market()),)

    @scenario(family, shapes.MEDIUM, 3)
    def then_close_values(setup: Setup) -> Conversation:
        request = ask(setup.random, setup.market())
        return request, replace(request, values=inputs.near(setup.random, request.values))

    @scenario(family, shapes.MEDIUM, 3)
    def then_a_close_market(setup: Setup) -> Conversation:
        request = ask(setup.random, setup.market())
        other = inputs.sibling(setup.random, request.market)
        if isinstance(request, Clear):  # Its bid must stay on the grid.
            other = replace(other, tick=request.market.tick)
        return request, replace(request, market=other)


_add_small_scenarios(clear, "clear-small", 20)
_add_small_scenarios(count, "count-small", 12)
_add_small_scenarios(best, "best-small", 10)


@scenario("best-small", shapes.CONTESTED, 43)
def contested(setup: Setup) -> Conversation:
    """Each round can be won, but not all of them: the units compete for what may be spent.

    Money is cheap, so that it is worth spending. An α next to 0 or 1 breaks ties by a hair.
    """
    random = setup.random
    market = replace(setup.market(), alpha=random.choice([0.0, 0.0, 0.1, 0.25, 0.000001, 0.999999]))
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
    return (Best(market, values, tuple(history)),)


@scenario("clear-large", (*shapes.LARGE, (32, 32), (300, 1000), (40, 1000)), 2)
def wide_supply(setup: Setup) -> Conversation:
    market = setup.market()
    supply = market.supply + setup.random.choice([0, 0, 0, 70, 300])
    request = clear(setup.random, replace(market, supply=supply))
    return request, replace(request, competing=inputs.crowded(setup.random, request.competing))


@scenario("count-large", (*shapes.LARGE, (16, 20)))
def many_strategies(setup: Setup) -> Conversation:
    return (count(setup.random, setup.market()),)


@scenario("count-large", ((30, 30), (40, 40)))
def fragile_digits(setup: Setup) -> Conversation:
    """Counts past 2⁵³ and 2⁶⁴: odd, so no float holds them, and with zeros where limbs begin."""
    market = setup.market()
    for _ in range(COUNT_SEARCH):
        values = [setup.random.randint(75, 100) / 100 for _ in range(market.demand)]
        values.sort(reverse=True)
        digits = str(optimized.count_strategies(market.exact(), values))
        if int(digits) % 2 and all(digits[-limb] == "0" for limb in (9, 18) if limb < len(digits)):
            break
    return (Count(market, tuple(values)),)


def _best_of(setup: Setup, market: Market, rounds: int, least: float, most: float) -> Conversation:
    random = setup.random
    values = inputs.values(random, market, least, most)
    edge = inputs.highest_bid(market, values)
    history = [inputs.competing(random, market, random.choice([(), edge])) for _ in range(rounds)]
    history[0] = inputs.crowded(random, history[0])
    if least > 0.5 or random.random() < 0.5:
        history.append(_barely_beaten(market, edge))
    return (Best(market, values, tuple(history)),)


@scenario("best-large", shapes.LARGE)
def large_market(setup: Setup) -> Conversation:
    return _best_of(setup, setup.market(), setup.random.randint(2, 6), 0.2, 1.0)


@scenario("best-large", ((32, 32),))
def low_values(setup: Setup) -> Conversation:
    return _best_of(setup, setup.market(), setup.random.randint(2, 6), 0.2, 0.6)


@scenario("best-large", shapes.COSTLY)
def high_bids_pay(setup: Setup) -> Conversation:
    return _best_of(setup, replace(setup.market(), alpha=0.1), setup.random.randint(2, 6), 0.9, 1.0)


@scenario("best-large", shapes.TINY)
def hundreds_of_rounds(setup: Setup) -> Conversation:
    return _best_of(setup, setup.market(), setup.random.randint(270, 400), 0.2, 1.0)


@scenario("best-large", shapes.TINY)
def a_thousand_rounds(setup: Setup) -> Conversation:
    return _best_of(setup, setup.market(), setup.random.randint(1030, 1200), 0.2, 1.0)


@scenario("best-large", ((3, 2),))
def lucrative(setup: Setup) -> Conversation:
    """So many cheap rounds that the total passes 2³² millionths."""
    random, market = setup.random, replace(setup.market(), alpha=0.000001)
    books = [inputs.competing(random, market), (), (0,) * market.supply]
    history = random.choices(books, [1, 20, 20], k=4500)
    return (Best(market, inputs.values(random, market, least=0.99), tuple(history)),)
