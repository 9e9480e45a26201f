"""The market, the values and the rivals of a case at production size."""

from itertools import accumulate
from random import Random

import numpy as np
from msgspec.structs import replace

from paybid.harness.judge.cases import inputs
from paybid.harness.judge.cases.inputs import ONE
from paybid.harness.judge.cases.loads import Load
from paybid.harness.judge.wire.protocol import (
    Best,
    Clear,
    Conversation,
    Count,
    Market,
    Ticks,
    Values,
)

ALPHAS = {"typical": (1.0, 0.5, 0.9), "rich": (0.1, 0.25), "tight": (0.0, 0.05), "poor": (0.0, 0.5)}
HUGE_BIDS = (2**8, 2**16, 2**31, 2**32, 2**53 - 1)
"""Each turns into 0 or less in too narrow an integer."""
BOOKS = 40
"""A history repeats so many books, which makes the best bids stand out."""


def market(random: Random, load: Load) -> Market:
    alpha = random.choice(ALPHAS[load.values])
    return replace(
        inputs.market(random, load.demand, load.top),
        supply=load.demand + load.supply,
        alpha=random.choice([alpha, alpha, inputs.ragged(random, alpha or 0.05)]),
    )


def values(random: Random, load: Load) -> Values:
    """In whole cents, or with all six places."""
    units, step = range(load.demand), random.choice([ONE // 100, 1])
    match load.values:
        case "typical":
            shares = [
                0.95 - 0.6 * unit / load.demand + random.uniform(-0.04, 0.04) for unit in units
            ]
        case "rich":
            shares = [1.0 if 2 * unit < load.demand else random.uniform(0.9, 1) for unit in units]
        case "tight":
            shares = [random.uniform(0.25, 0.5) for _ in units]
        case "poor":
            valued = random.choice([1, 1, 2])
            shares = [random.uniform(0.4, 1) * (unit < valued) for unit in units]
    return inputs.as_values([round(share * ONE / step) * step for share in shares])


def modest_values(random: Random, market: Market) -> Values:
    """They afford a few thousand bids at most, whose chances the tolerance cannot hide."""
    most = {1: 2000, 2: 90, 3: 35}.get(market.demand, 18) * inputs.millionths(market.tick)
    worth = random.uniform(0.5, 1) * min(most, market.demand * ONE)
    shares = [random.random() * (unit < 5) for unit in range(market.demand)]
    return inputs.as_values([round(worth * share / sum(shares)) for share in shares])


def books(random: Random, market: Market, load: Load, values: Values) -> list[Ticks]:
    """Rivals who make the bids that the values can just afford worth making."""
    generator = np.random.default_rng(random.getrandbits(64))
    demand, top = market.demand, inputs.top_bid(market)
    worths = list(accumulate(values))
    made = []
    for _ in range(min(max(load.rounds, 1), BOOKS)):
        if load.values == "typical":
            contested = generator.integers(top // 10, top * 4 // 5 + 1, demand)
        else:
            units = random.choice([1, demand, demand, random.randint(1, demand)])
            affordable = min(int(worths[units - 1] / units / market.tick), top)
            level = max(affordable - random.randint(0, 3), 0)
            contested = np.full(
                demand, level if random.random() < 0.7 else random.randint(0, level)
            )
        low, high = contested.min(), contested.max()
        ahead = generator.integers(high, top + 2, load.supply)
        behind = generator.integers(0, low + 1, load.rivals)
        book = np.concatenate([ahead, contested, behind])
        if random.random() < 0.3:
            book[0] = random.choice([bid for bid in HUGE_BIDS if bid > top])
        if random.random() < 0.15 and not load.rivals:  # Some units go to any bid.
            book = book[: -random.randint(1, demand)]
        shuffled = generator.permutation(book).tolist()
        in_order = random.random() < 0.3  # The worst case of many a quick selection.
        made.append(
            tuple(sorted(shuffled, reverse=random.random() < 0.5) if in_order else shuffled)
        )
    return made


def auction(random: Random, op: str, load: Load) -> Conversation:
    where, own = market(random, load), values(random, load)
    if op == "count":
        return (Count(where, own),)
    rivals = books(random, where, load._replace(rounds=load.rounds or 3), own)
    if op == "clear":
        bids = inputs.highest_bid(where, own), inputs.any_bid(random, where)
        return tuple(Clear(where, own, bid, book) for book in rivals for bid in bids)
    often = [2000 if load.rounds > 2**16 else 1] + [1] * (len(rivals) - 1)
    if load.rounds > 2**16:  # A count passes 2¹⁶, and a plain sum still keeps the tolerance.
        own, rivals[0] = tuple(round(value / 2, 6) for value in own), (1,) * where.supply
    return (Best(where, own, tuple(random.choices(rivals, often, k=load.rounds))),)
