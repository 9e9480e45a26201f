"""Hypothesis strategies for small auctions, for our checks and for your own `@given` tests.

Numbers come from short lists and coarse grids, so that ties and exact boundaries are common.
Hypothesis favours simple choices, so the simplest auction here is already a hard one: two units,
of which the second is best won by bidding above its value.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from hypothesis import strategies as st

from paybid.spec.model import Bid, Context, Market
from paybid.spec.numbers import Numeric
from paybid.spec.validation import exact_values

TICKS = ("1/5", "1/4", "3/10", "1/3", "1/2", "1", "7/10")
ALPHAS = ("0", "1", "3/10", "1/2")


@st.composite
def markets(draw: st.DrawFn, max_demand: int = 3, ticks: Sequence[Numeric] = TICKS) -> Market:
    """Markets with either tie rule. By default the reference can list their bids."""
    demand = draw(st.sampled_from([*range(2, max_demand + 1)] * 2 + [1]))
    return Market(
        demand,
        supply=demand + draw(st.integers(0, 2)),
        tick=draw(st.sampled_from(ticks)),
        alpha=draw(st.sampled_from(ALPHAS)),
        ties=draw(st.sampled_from(["win", "lose"])),
    )


def values(market: Market) -> st.SearchStrategy[Context]:
    """Non-increasing values as fractions: on the grid, between its prices, or falling steeply."""
    on_grid = st.integers(0, market.top_bid).map(lambda down: (market.top_bid - down) * market.tick)
    anywhere = st.integers(0, 20).map(lambda down: 1 - Fraction(down, 20))
    # A high first value leaves room for later units to bid above their own low values.
    low = st.sampled_from([Fraction(9, 10), Fraction(1, 2), Fraction(0)]).map(
        lambda share: share * market.tick
    )
    steep = st.tuples(st.just(Fraction(1)), *[low] * (market.demand - 1))
    units = steep | st.tuples(*[on_grid | anywhere] * market.demand)
    return units.map(lambda numbers: tuple(sorted(numbers, reverse=True)))


@st.composite
def bids(draw: st.DrawFn, market: Market, values: Sequence[Numeric] | None = None) -> Bid:
    """Non-increasing bids in ticks. Given `values`, none overbids, and many are at the limit."""
    bid: list[int] = []
    for worth in accumulate(
        exact_values(market, [1] * market.demand if values is None else values)
    ):
        most = min(bid[-1] if bid else market.top_bid, worth // market.tick - sum(bid))
        bid.append(most - draw(st.integers(0, most)))
    return tuple(bid)


def competing_bids(market: Market) -> st.SearchStrategy[list[int]]:
    """One round's rivals in ticks: at one low price, at rising prices, or anywhere."""
    flat = st.integers(1, 2).map(lambda ticks: [ticks] * market.supply)
    stepped = st.sampled_from([1, 0]).map(lambda low: list(range(low, low + market.supply)))
    anyhow = st.lists(st.integers(0, market.top_bid + 1), max_size=market.supply + 1)
    return flat | stepped | anyhow | anyhow.map(sorted)


def histories(
    market: Market, min_rounds: int = 0, max_rounds: int = 4
) -> st.SearchStrategy[list[list[int]]]:
    """The competing bids of some rounds."""
    some = st.lists(
        competing_bids(market), min_size=max(min_rounds, min(1, max_rounds)), max_size=max_rounds
    )
    return (
        some if min_rounds else st.integers(0, 7).flatmap(lambda n: some if n < 7 else st.just([]))
    )


@st.composite
def auctions(
    draw: st.DrawFn, min_rounds: int = 0, max_rounds: int = 4
) -> tuple[Market, Context, list[list[int]]]:
    """A market, values for it and a history: the arguments of `best_bid`."""
    market = draw(markets())
    return market, draw(values(market)), draw(histories(market, min_rounds, max_rounds))
