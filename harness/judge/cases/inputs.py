"""Random markets, values and bids, drawn to land on ties and boundaries.

Numbers are built in whole millionths, so that each has at most six decimal places.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, product
from random import Random

from msgspec.structs import replace

from paybid.harness.judge.wire.protocol import Market, Ticks, Values

ONE = 10**6


def millionths(number: float) -> int:
    return round(number * ONE)


def top_bid(market: Market) -> int:
    return ONE // millionths(market.tick)


def between(random: Random, low: float, high: float) -> float:
    """Uniform on a log scale."""
    return low * math.pow(high / low, random.random())


def short(number: float) -> float:
    """Two significant digits, and at least one millionth."""
    return max(round(float(f"{number:.2g}"), 6), 1 / ONE)


def ragged(random: Random, number: float) -> float:
    """A little less, with all six decimal places."""
    return max(round(number * random.uniform(0.95, 1), 6), 1 / ONE)


def tick_with(random: Random, top: int) -> float:
    """A tick whose top bid is `top`: often 1/top or just below it, else any short decimal."""
    least, most = ONE // (top + 1) + 1, ONE // top
    if least <= most and random.random() < (0.7 if ONE % top == 0 else 0.15):
        return most / ONE
    if least >= most or random.random() < 0.1:
        return least / ONE
    step = next(10**k for k in range(5, -1, -1) if (most - 1) // 10**k * 10**k >= least)
    return random.randrange(-(-least // step) * step, most, step) / ONE


def market(random: Random, demand: int, top: int) -> Market:
    return Market(
        demand,
        demand + random.choice([0, 0, 0, 1, 1, 2, 5, demand]),
        tick_with(random, top),
        random.choice([0.0, 1.0, 1.0, 0.5, 0.25, 0.9, random.randrange(ONE) / ONE]),
        random.choice(["win", "lose"]),
    )


def sibling(random: Random, original: Market) -> Market:
    """A market that differs in one field and is no larger, to find caches with too short a key."""
    coarser = tick_with(random, max(1, top_bid(original) - 1))
    return random.choice(
        [
            replace(original, supply=original.supply + 1),
            replace(original, tick=coarser),
            replace(original, alpha=0.5 if original.alpha != 0.5 else 1.0),
            replace(original, ties="win" if original.ties == "lose" else "lose"),
        ]
    )


def as_values(amounts: list[int]) -> Values:
    return tuple(sorted((min(max(amount, 0), ONE) / ONE for amount in amounts), reverse=True))


def values(random: Random, market: Market, least: float = 0.0, most: float = 1.0) -> Values:
    """Mostly such that some bid costs exactly what it is worth, give or take a millionth."""
    units, tick = range(market.demand), millionths(market.tick)
    step = random.choice([tick, tick, tick, tick, ONE // 10, ONE // 100, 1])
    low, high = millionths(least) // step, -(-millionths(most) // step)
    amounts = sorted((random.randint(low, high) * step for _ in units), reverse=True)
    unit, style = random.choice(units), random.random()
    if style < 0.1:
        amounts = [millionths(most)] * market.demand
    elif style < 0.2:
        amounts = [amounts[0]] * market.demand
    elif style < 0.35:
        amounts[unit] -= random.choice([1, 1, -1])
    elif style < 0.6:
        # The total stays on the grid while its terms leave it.
        moved = min(random.randrange(1, 30) * ONE // 100, amounts[-1], ONE - amounts[0])
        amounts[0] += moved
        amounts[-1] -= moved
    elif style < 0.7 and not least:
        tiny = random.choice([0, 0, 0, 5, 25])  # The last two are written with an exponent.
        amounts[unit:] = [tiny] * (market.demand - unit)
    return as_values(amounts)


def misleads_floats(market: Market, values: Values) -> bool:
    """Whether floats would get wrong how many ticks some first units are worth."""
    tick = millionths(market.tick)
    worths = zip(accumulate(values), accumulate(map(millionths, values)), strict=True)
    return any(exact // tick * market.tick > rounded for rounded, exact in worths)


def with_same_strategies(market: Market, original: Values) -> Values:
    """Values as far from these as can be, that afford exactly the same bids."""
    amounts, tick = list(map(millionths, original)), millionths(market.tick)
    spare = [worth % tick for worth in accumulate(amounts)]
    up, down = min(tick - 1 - max(spare), ONE - amounts[0]), min(spare[-1], amounts[-1])
    amounts[0 if up > down else -1] += up if up > down else -down
    return as_values(amounts)


def companion(random: Random, market: Market, first: Values, least: float) -> Values:
    """Another context: mostly an unrelated one, else a poor one, a close one, or all zeros."""
    unrelated = values(random, market, least)
    if least:
        return unrelated
    poor = values(random, market, most=0.4)
    close = near(random, first), with_same_strategies(market, first)
    return random.choice([*[unrelated] * 3, poor, poor, *close, (0.0,) * market.demand])


def near(random: Random, original: Values) -> Values:
    """The same values but for one unit or the last digits, or other values with the same sum."""
    amounts, change = list(map(millionths, original)), random.choice([1, 1, 40, 3000, ONE // 5])
    unit = random.randrange(len(amounts))
    amounts[unit] -= change
    if unit and random.random() < 0.4:
        amounts[random.randrange(unit)] += change
    return as_values(amounts)


def caps(market: Market, values: Values) -> Ticks:
    """The most ticks that the first 1, 2, ... units may cost together."""
    tick = millionths(market.tick)
    return tuple(worth // tick for worth in accumulate(map(millionths, values)))


def affordable(market: Market, values: Values, wish: Ticks) -> Ticks:
    """`wish`, lowered unit by unit until it is a strategy."""
    bid, spent = [top_bid(market)], 0
    for wanted, cap in zip(wish, caps(market, values), strict=True):
        bid.append(min(wanted, bid[-1], cap - spent))
        spent += bid[-1]
    return tuple(bid[1:])


def any_bid(random: Random, market: Market) -> Ticks:
    """On the grid and non-increasing. It may overbid."""
    top = top_bid(market)
    ends = sorted([random.randint(0, top), random.randint(0, top)])
    low, high = random.choice([(0, top), (0, top), ends])
    return tuple(sorted((random.randint(low, high) for _ in range(market.demand)), reverse=True))


@lru_cache(maxsize=256)
def highest_bid(market: Market, values: Values) -> Ticks:
    return affordable(market, values, (top_bid(market),) * market.demand)


def neighbour(random: Random, market: Market, bid: Ticks) -> Ticks:
    """One tick more or less on one unit."""
    ticks, unit = list(bid), random.randrange(len(bid))
    ticks[unit] = min(max(ticks[unit] + random.choice([-1, 1, 1]), 0), top_bid(market))
    return tuple(sorted(ticks, reverse=True))


def aliases(market: Market, bid: Ticks) -> Iterator[Ticks]:
    """One bit of the first or the last unit differs, which a packed key may have no room for."""
    top = top_bid(market)
    for unit, bit in product({0, len(bid) - 1}, range(4, top.bit_length())):
        if (ticks := bid[unit] ^ 2**bit) <= top:
            yield tuple(sorted((*bid[:unit], ticks, *bid[unit + 1 :]), reverse=True))


def competing(random: Random, market: Market, around: Ticks = ()) -> Ticks:
    """Too few, enough or too many, in any order, some above the grid, some tied with `around`."""
    supply, top = market.supply, top_bid(market)
    fewer, more = random.randint(0, supply), supply + random.randint(1, supply + 2)
    ceiling = random.choice([top, top, random.randint(0, top), top + 1])
    rivals = []
    for _ in range(random.choice([supply, supply, supply, supply - 1, fewer, more, more])):
        style = random.random()
        if style < 0.6 / (supply + 3):
            rivals.append(random.choice([top + 1, top + 2, 10 * top, 256, 65536 + top]))
        elif around and style < 0.7:
            rivals.append(max(0, random.choice(around) + random.choice([-1, 0, 0, 1])))
        else:
            rivals.append(random.randint(0, ceiling))
    return tuple(rivals)


def crowded(random: Random, rivals: Ticks) -> Ticks:
    """The same rivals, somewhere in a long book of lower bids."""
    lowest = min(rivals, default=0)
    book = [*rivals, *(random.randint(0, lowest) for _ in range(random.choice([40, 300, 1100])))]
    return tuple(random.sample(book, len(book)))
