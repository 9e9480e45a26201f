"""The best response to a table of chances, against the exact search on all tight states."""

import numpy as np
import pytest

from paybid import optimized, reference
from paybid.optimized.caps import Grid
from paybid.optimized.responding import respond
from paybid.spec import Market


def answer(market, values, chances, left=10**9):
    floats, caps = Grid(market).read(values)
    caps, bid = caps.clip(max=left), np.empty(market.demand, np.int64)
    respond(chances, floats, float(market.alpha * market.tick), caps, bid)
    assert (bid.cumsum() <= caps[1:]).all() and (np.diff(bid) <= 0).all() and bid.min() >= 0
    return bid


def gain(market, values, chances, bid):
    margins = np.array(values) - float(market.alpha * market.tick) * np.array(bid)
    return chances[np.arange(market.demand), bid] @ margins


def instance(market, random):
    """Rivals who bid independently, or around a price that they share."""
    shared = random.choice([0, 0.5])
    prices = random.uniform(0, shared, (200, 1)) + random.uniform(
        0.1, 0.8 - shared, (200, market.supply)
    )
    values = tuple(sorted(random.uniform(0.2, 1, market.demand).tolist(), reverse=True))
    return values, optimized.win_counts(market, (prices * market.top_bid).astype(int)) / 200


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
@pytest.mark.parametrize("left", [0, 3, 8, 100])
def test_a_small_market_gets_the_lowest_of_the_best_affordable_bids(alpha, left):
    market, random = Market(3, 3, 0.125, alpha), np.random.default_rng(left)
    for _ in range(10):
        values = tuple(sorted((random.integers(0, 9, 3) / 8).tolist(), reverse=True))
        chances = np.sort(random.integers(0, 3, (3, 9))) / 2  # Ties are exact, and many.
        bids = sorted(bid for bid in reference.strategies(market, values) if sum(bid) <= left)
        best = max(bids, key=lambda bid: gain(market, values, chances, bid))
        assert tuple(answer(market, values, chances, left)) == best


@pytest.mark.parametrize(
    ("demand", "tick", "alpha", "least"),
    [(2, 0.001, 0, 1), (30, 0.01, 1, 1), (30, 0.01, 0.5, 0.99), (30, 0.01, 0, 0.99)],
)
def test_a_large_market_gets_nearly_the_best_gain(demand, tick, alpha, least):
    market, random = Market(demand, demand + 1, tick, alpha), np.random.default_rng(0)
    for _ in range(12):
        values, chances = instance(market, random)
        best = optimized.best_response(market, values, chances, alpha).utility
        assert gain(market, values, chances, answer(market, values, chances)) >= least * best - 1e-9


@pytest.mark.parametrize("left", [0, 1, 45, 400])
def test_a_large_market_does_as_well_as_any_level_bid_within_what_is_left(left):
    market, random = Market(20, 20, 0.01, 0.25), np.random.default_rng(left)
    values, chances = instance(market, random)
    caps = Grid(market).read(values)[1].clip(max=left)
    levels = [[b] * k + [0] * (20 - k) for k in range(1, 21) for b in range(caps[k] // k + 1)]
    best = max(gain(market, values, chances, bid) for bid in levels)
    assert gain(market, values, chances, answer(market, values, chances, left)) >= best - 1e-9
