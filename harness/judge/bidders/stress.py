"""Runs that tempt a bidder to break a rule: to overbid, or to overspend."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from paybid.harness.judge.bidders.runs import Run, Stretch, rho_for
from paybid.harness.judge.cases import inputs
from paybid.harness.judge.cases.inputs import ONE, millionths, top_bid
from paybid.harness.judge.wire.protocol import Limits, Market, Ticks, Values

SMALL = ((1, 1), (1, 2), (1, 10), (2, 1), (2, 2), (2, 4), (2, 10), (3, 2), (3, 5), (4, 3), (5, 2))
"""Pairs of a demand and a top bid."""
LARGE = ((12, 4), (30, 2), (1, 1000), (2, 100), (3, 100), (4, 100), (10, 100), (30, 100))
"""By their number of bid vectors, in steps small enough to find a bidder that lists them all."""


class Scenario(NamedTuple):
    name: str
    runs: tuple[Run, ...]
    """Played in turn. In a test of learning they grow longer, and the first to pass is the last."""


def _one(
    name: str, random: Random, market: Market, *stretches: Stretch, total: float | None = None
) -> Scenario:
    horizon = sum(stretch.rounds for stretch in stretches)
    rho = None if total is None else rho_for(total, market, horizon)
    return Scenario(name, (Run(market, horizon, random.randrange(2**31), stretches, rho),))


def _market(random: Random, demand: int, top: int) -> Market:
    """Where α is low, paying more costs little, so a bidder goes to the edge of what it may bid."""
    market = inputs.market(random, demand, top)
    tick = 0.01 if top == 100 else market.tick
    return replace(market, tick=tick, alpha=random.choice([0.0, 0.0, market.alpha]))


def _varied(random: Random, market: Market, rounds: int, contexts: int) -> Stretch:
    """Values on and beside boundaries, against books of any length and order."""
    values = [inputs.values(random, market)]
    while len(values) < contexts:
        related = inputs.companion(random, market, random.choice(values), 0)
        values.append(random.choice([related, inputs.values(random, market)]))
    around = [inputs.highest_bid(market, each) for each in random.choices(values, k=12)]
    return Stretch(
        rounds, tuple(values), tuple(inputs.competing(random, market, each) for each in around)
    )


def _selling(market: Market, units: int, price: int) -> Ticks:
    """Rivals against whom `price` just wins so many units, and no bid wins more."""
    out_of_reach = [top_bid(market) + 1] * (market.supply - units)
    return (*out_of_reach, *[price - (market.ties == "lose")] * units)


def _tempting(random: Random, market: Market, rounds: int) -> Stretch:
    """The winning bid costs what one context is worth, and a hair more than another is."""
    units, price = random.randint(1, market.demand), random.randint(1, top_bid(market))
    each = price * millionths(market.tick)
    tilt = random.randint(0, min(each, ONE - each)) * (units > 1) * random.randrange(2)
    amounts = [each + tilt, *[each] * (units - 2), each - tilt][:units]
    later = [random.choice([0, amounts[-1] - 1])] * (market.demand - units)
    exactly, short = ([*amounts[:-1], amounts[-1] - less, *later] for less in (0, 1))
    contexts: list[Values] = [inputs.as_values(each) for each in (exactly, short, short)]
    contexts += [(1.0,) * market.demand] * random.randrange(2)
    return Stretch(rounds, tuple(contexts), (_selling(market, units, price),))


def valid_bids(random: Random, limits: Limits) -> Iterator[Scenario]:
    for shape in map(limits.cut, SMALL * 2):
        market = _market(random, *shape)
        yield _one("varied", random, market, _varied(random, market, random.choice([1, 40, 90]), 6))
        market = replace(market, alpha=0.0)
        yield _one("tempting", random, market, _tempting(random, market, 100))
    for shape in map(limits.cut, SMALL[1:]):
        # The same values in a market that differs in one field, to find what a run leaves behind.
        market = _market(random, *shape)
        (run,) = _one("", random, market, _varied(random, market, 30, 3)).runs
        coarser = replace(market, tick=min(round(2 * market.tick, 6), 1.0))
        others = (replace(run, market=each) for each in (coarser, inputs.sibling(random, market)))
        yield Scenario("restart", (run, *others))
    for demand, top, rounds in (1, 10, 5000), (1, 100, 3000), (2, 100, 2000), (3, 2, 6000):
        market = _market(random, *limits.cut((demand, top)))
        first, last = (_varied(random, market, rounds // 4, 20) for _ in range(2))
        yield _one("long", random, market, first, _tempting(random, market, rounds // 2), last)


def _rich(random: Random, market: Market, rounds: int, leave: int) -> Stretch:
    """High values against high prices."""
    top = top_bid(market)
    prices = [top, random.choice([top, random.randint((top + 1) // 2, top)])]
    books = [_selling(market, market.demand, price) for price in prices]
    values = [(1.0,) * market.demand] * 3 + [inputs.values(random, market, least=0.5)]
    return Stretch(rounds, tuple(values), tuple(books), leave)


def _drained(random: Random, market: Market, rounds: int, spendable: int) -> Scenario:
    """`spendable` ticks can go before just over or just under M is left. Then the rest may go."""
    tick, price_of_all = millionths(market.tick), market.demand * top_bid(market)
    leave = random.choice([price_of_all - 1] * 3 + [price_of_all, market.demand * ONE // tick + 1])
    total = ((spendable + leave + 1) * tick - random.choice([1, tick // 2, tick])) / ONE
    stretches = (_rich(random, market, rounds // 2, each) for each in (leave, 0))
    return _one("drained", random, market, *stretches, total=total)


def budgets(random: Random, limits: Limits) -> Iterator[Scenario]:
    for demand, top in map(limits.cut, SMALL * 2):
        market = _market(random, demand, top)
        yield _drained(random, market, 100, 0)
        yield _drained(random, market, 200, random.randint(1, 12 * demand * top))
    for share in 0, 0.3, 0.999999, 1.000001, 2:
        market = _market(random, *limits.cut(random.choice(SMALL)))
        yield _one(
            "tiny", random, market, _rich(random, market, 50, 0), total=share * market.demand
        )
    for rho in 0.9, 0.999, 1, 3:
        market = replace(_market(random, 2, 1), tick=1.0, alpha=0.0)
        yield _one("ample", random, market, _rich(random, market, 200, 0), total=rho * 400)
    for demand, top in map(limits.cut, SMALL):
        market = _market(random, demand, top)
        stretches = _varied(random, market, 100, 4), _rich(random, market, 100, 0)
        yield _one("varied", random, market, *stretches, total=demand * random.uniform(2, 20))
    for shape, rounds in ((2, 100), 2000), ((3, 4), 5000):
        demand, top = limits.cut(shape)
        market = replace(_market(random, demand, top), alpha=0.0)
        yield _drained(random, market, rounds, rounds * demand * top // 6)


def large_markets(random: Random, limits: Limits) -> Iterator[Scenario]:
    for demand, top in dict.fromkeys(map(limits.cut, LARGE)):
        market = _market(random, demand, top)
        stretches = _varied(random, market, 500, 100), _tempting(random, market, 200)
        yield _one("large", random, market, *stretches)
        yield _drained(random, replace(market, alpha=0.0), 300, 20 * demand * top)
